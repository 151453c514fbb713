/* Chooses the layout of temporaries, and the slabs in which the domain is run to keep them small.
 */
#include "lower_terms.h"

#include "core/shared/cost.h"

#include <math.h>
#include <stdlib.h>

/* A temporary that would take more slabs than the first is computed again instead, if it can be. */
enum { MOST_SLABS_BY_CHOICE = 256, MOST_SLABS = 1024 };

double temporary_limit(const term_graph *g)
{
    enum { LEAST_BYTES = 1 << 21, LEAST_LAUNCHES = 8 };
    double largest = 0;
    for (int i = 0; i < g->count; i++) {
        const term *t = &g->terms[i];
        bool reads = t->value.kind == GROUP_LOAD || t->value.kind == TERM_GATHER;
        if (!reads || t->source.place == NO_PLACE || is_draw(t))
            continue;
        int64_t least, most;
        source_range(g, t, &g->domain, &least, &most);
        largest =
            fmax(largest, fmin((double)(most - least + 1), box_points(&g->domain, t->value.axes)));
    }
    for (int s = 0; s < g->fused->store_count; s++)
        largest = fmax(largest, box_points(&g->domain, index_axes(g->fused, store_index(g, s))));
    return fmax(largest * sizeof(ag_scalar),
                fmax(LEAST_BYTES, LEAST_LAUNCHES * launch_bytes(g->device)));
}

bool fits_in_slabs(const term_graph *g, const term *t, double limit)
{
    double slabs = 1;
    for (int d = 0; d < g->fused->kept_ndim; d++)
        if (axis_set_has(t->value.axes, d))
            slabs = fmax(slabs, fmin((double)g->fused->shape[d], MOST_SLABS_BY_CHOICE));
    return bytes_of(t, &t->needed) <= limit * slabs;
}

static void add_distances(const group *fused, const affine *index, uint64_t *distances)
{
    for (int i = 0; index_axes(fused, index) == all_axes(fused) && i < index->count; i++) {
        const affine one = {0, {1}, {index->variables[i]}, 1};
        axis_set axes = index_axes(fused, &one);
        if (axes)
            distances[31 - __builtin_clz(axes)] += llabs(index->steps[i]);
    }
}

void sort_axes(const uint64_t *distances, int ndim, int *order)
{
    for (int d = 0; d < ndim; d++) {
        int at = d;
        for (; at > 0 && distances[order[at - 1]] < distances[d]; at--)
            order[at] = order[at - 1];
        order[at] = d;
    }
}

/* Temporaries are laid out like the arrays that cover the whole domain. */
static void choose_axis_order(term_graph *g)
{
    const group *fused = g->fused;
    uint64_t distances[AG_MAX_DIMS] = {0};
    for (int i = 0; i < fused->value_count; i++)
        if (fused->values[i].kind == GROUP_LOAD || fused->values[i].kind == GROUP_DRAW)
            add_distances(fused, &fused->indices[fused->values[i].index], distances);
    for (int s = 0; s < fused->store_count; s++)
        add_distances(fused, &fused->indices[fused->stores[s].index], distances);
    sort_axes(distances, fused->ndim, g->axis_order);
}

static double largest_temporary(const term_graph *g, int axis, int64_t width)
{
    double largest = 0;
    for (int i = 0; i < g->count; i++) {
        const term *t = &g->terms[i];
        if (!t->is_needed)
            continue;
        box part = t->needed;
        if (part.end[axis] - part.start[axis] > width)
            part.end[axis] = part.start[axis] + width;
        if (t->is_kept && t->store == NO_STORE)
            largest = fmax(largest, bytes_of(t, &part));
        if (is_draw(t)) {
            int64_t least, most;
            source_range(g, t, &part, &least, &most);
            largest = fmax(largest, (double)(most - least + 1) * ag_type(t->value.dtype)->bytes);
        }
    }
    return largest;
}

/* Halves the slabs along each kept axis for as long as that helps, and takes the best axis. */
static void narrow_slabs_to_limit(term_graph *g, double limit)
{
    g->slab_axis = 0;
    g->slab_width = g->domain.end[0];
    double whole = largest_temporary(g, 0, g->slab_width), best = whole;
    for (int d = 0; d < g->fused->kept_ndim && best > limit; d++) {
        int64_t width = g->fused->shape[d];
        double bytes = whole;
        for (int slabs = 1; slabs < MOST_SLABS && bytes > limit; slabs *= 2) {
            double halved = largest_temporary(g, d, (width + 1) / 2);
            if (halved > 0.75 * bytes)
                break;
            bytes = halved;
            width = (width + 1) / 2;
        }
        if (bytes < best) {
            best = bytes;
            g->slab_axis = d;
            g->slab_width = width;
        }
    }
}

/* The bytes at each point of the domain that its jobs pass over; 0 if only one job does so. */
static double bytes_shared_by_jobs(const term_graph *g)
{
    const group *fused = g->fused;
    double bytes = 0;
    int jobs = 0;
    uint64_t places_read = 0;
    for (const term *t = g->terms; t < g->terms + g->count; t++) {
        bool is_whole = t->value.axes == all_axes(fused);
        uint64_t place = t->value.kind == GROUP_LOAD ? UINT64_C(1) << (t->source.place + 1) : 0;
        jobs += t->value.kind == GROUP_REDUCE || (is_whole && (t->is_kept || is_draw(t)));
        if (is_whole && (t->is_kept || place & ~places_read))
            bytes += ag_type(t->value.dtype)->bytes;
        places_read |= is_whole ? place : 0;
    }
    for (int s = 0; s < fused->store_count; s++) {
        const term *t = &g->terms[g->stored[s]];
        if (t->store != s && index_axes(fused, store_index(g, s)) == all_axes(fused)) {
            jobs++;
            bytes += ag_type(t->value.dtype)->bytes;
        }
    }
    return jobs > 1 ? bytes : 0;
}

/* On a CPU, the jobs of a narrow slab find each other's data in the cache. A slab's width can
 * change the order of a sum, so it must not depend on the number of threads. */
static void narrow_slabs_to_cache(term_graph *g)
{
    enum { CACHE_BYTES = 12 << 20 };
    const group *fused = g->fused;
    if (g->device->type != AG_DEVICE_CPU || !fused->kept_ndim || g->axis_order[0] != 0 ||
        g->slab_axis != 0)
        return;
    double bytes = bytes_shared_by_jobs(g) * box_points(&g->domain, all_axes(fused));
    double slabs = floor(bytes / CACHE_BYTES);
    double width = ceil((double)fused->shape[0] / fmax(fmin(slabs, MOST_SLABS), 1));
    g->slab_width = (int64_t)fmin(width, (double)g->slab_width);
}

void choose_slabs(term_graph *g, double limit)
{
    choose_axis_order(g);
    narrow_slabs_to_limit(g, limit);
    narrow_slabs_to_cache(g);
}
