#include "affine.h"

#include <stdlib.h>

static bool add_term(affine *sum, int variable, int64_t step)
{
    int at = 0, count = (int)sum->count;
    while (at < count && sum->variables[at] < variable)
        at++;
    if (at == count || sum->variables[at] != variable) {
        if (count == AG_MAX_DIMS)
            return false;
        for (int i = count++; i > at; i--) {
            sum->variables[i] = sum->variables[i - 1];
            sum->steps[i] = sum->steps[i - 1];
        }
        sum->variables[at] = variable;
        sum->steps[at] = 0;
    }
    sum->steps[at] += step;
    if (sum->steps[at] == 0) {
        for (count--; at < count; at++) {
            sum->variables[at] = sum->variables[at + 1];
            sum->steps[at] = sum->steps[at + 1];
        }
        sum->variables[count] = 0;
        sum->steps[count] = 0;
    }
    sum->count = count;
    return true;
}

bool affine_add(affine *sum, const affine *term, int64_t factor)
{
    sum->offset += term->offset * factor;
    for (int i = 0; factor && i < term->count; i++)
        if (!add_term(sum, term->variables[i], term->steps[i] * factor))
            return false;
    return true;
}

int64_t affine_step(const affine *a, int variable)
{
    for (int i = 0; i < a->count; i++)
        if (a->variables[i] == variable)
            return a->steps[i];
    return 0;
}

unsigned affine_axes(const group *g, const affine *a)
{
    unsigned axes = 0;
    for (int i = 0; i < a->count; i++) {
        int v = a->variables[i];
        axes |= v < FIRST_COORDINATE ? 1U << v : g->coordinates[v - FIRST_COORDINATE].axes;
    }
    return axes;
}

static int64_t extent_of(const group *g, int variable)
{
    return variable < FIRST_COORDINATE ? g->shape[variable]
                                       : g->coordinates[variable - FIRST_COORDINATE].extent;
}

interval affine_range(const group *g, const affine *a)
{
    interval range = {a->offset, a->offset};
    for (int i = 0; i < a->count; i++)
        *(a->steps[i] < 0 ? &range.least : &range.greatest) +=
            a->steps[i] * (extent_of(g, a->variables[i]) - 1);
    return range;
}

static int64_t common_divisor(int64_t divisor, const affine *a)
{
    for (int i = 0; i < a->count; i++)
        for (int64_t step = llabs(a->steps[i]), rest; step; step = rest) {
            rest = divisor % step;
            divisor = step;
        }
    return divisor;
}

bool affine_are_disjoint(const group *g, const affine *a, const affine *b)
{
    interval first = affine_range(g, a), second = affine_range(g, b);
    if (first.greatest < second.least || second.greatest < first.least)
        return true;
    int64_t divisor = common_divisor(common_divisor(0, a), b);
    return divisor > 1 && (a->offset - b->offset) % divisor != 0;
}

static void unravel_number(int64_t number, int ndim, const int64_t *shape, int64_t *digits)
{
    for (int d = ndim - 1; d > 0; number /= shape[d--])
        digits[d] = number % shape[d];
    digits[0] = number;
}

/* One step of each variable shows how it moves the indices. If no index can then leave its axis,
 * nothing ever carries, and so that holds for every step. */
bool affine_unravel(const group *g, const affine *flat, int ndim, const int64_t *shape,
                    affine *indices)
{
    if (ndim == 0)
        return true;
    int64_t start[AG_MAX_DIMS], next[AG_MAX_DIMS];
    unravel_number(flat->offset, ndim, shape, start);
    for (int d = 0; d < ndim; d++)
        indices[d] = (affine){.offset = start[d]};
    for (int i = 0; i < flat->count; i++) {
        unravel_number(flat->offset + flat->steps[i], ndim, shape, next);
        for (int d = 0; d < ndim; d++)
            if (next[d] != start[d])
                add_term(&indices[d], flat->variables[i], next[d] - start[d]);
    }
    for (int d = 0; d < ndim; d++) {
        interval range = affine_range(g, &indices[d]);
        if (range.least < 0 || range.greatest >= shape[d])
            return false;
    }
    return true;
}

bool affine_ravel(int ndim, const affine *indices, int64_t offset, const int64_t *strides,
                  affine *flat)
{
    *flat = (affine){.offset = offset};
    for (int d = 0; d < ndim; d++)
        if (!affine_add(flat, &indices[d], strides[d]))
            return false;
    return true;
}

/* Not inlined, to keep its large frame out of the recursion that follows views. */
__attribute__((noinline)) bool affine_follow(const group *g, const affine *flat, int ndim,
                                             const int64_t *shape, int64_t offset,
                                             const int64_t *strides, affine *followed)
{
    int64_t extents[AG_MAX_DIMS], steps[AG_MAX_DIMS];
    int runs = 0;
    for (int d = 0; d < ndim; d++) {
        if (shape[d] == 1)
            continue;
        bool continues = runs > 0 && steps[runs - 1] == strides[d] * shape[d];
        extents[runs - continues] = shape[d] * (continues ? extents[runs - 1] : 1);
        runs += !continues;
        steps[runs - 1] = strides[d];
    }
    if (runs <= 1)
        return affine_ravel(runs, flat, offset, steps, followed);
    affine indices[AG_MAX_DIMS];
    return affine_unravel(g, flat, runs, extents, indices) &&
           affine_ravel(runs, indices, offset, steps, followed);
}
