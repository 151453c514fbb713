/* Rewrites a group's values as terms. A coordinate that gathers, or that folds too often for boxes,
 * becomes integer arithmetic, and a load at such a coordinate becomes a gather. */
#include "lower_terms.h"

#include "core/shared/cost.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Upper bounds on the terms that compute one coordinate, and that add one to an index. */
enum { TERMS_OF_COORDINATE = 12, TERMS_OF_STEP = 8 };

typedef struct rewriter {
    term_graph *g;
    const group *fused;
    double pieces[GROUP_MAX_COORDINATES]; /* a bound on the affine ones; infinite for a gather */
    int coordinate_terms[GROUP_MAX_COORDINATES]; /* NO_TERM until one is asked for */
    uint16_t value_terms[GROUP_MAX_VALUES];
} rewriter;

static const coordinate *coordinate_of(const group *fused, int variable)
{
    return &fused->coordinates[variable - FIRST_COORDINATE];
}

static int64_t variable_extent(const group *fused, int variable)
{
    return variable < FIRST_COORDINATE ? fused->shape[variable]
                                       : coordinate_of(fused, variable)->extent;
}

axis_set coordinate_axes(const group *fused, const affine *index)
{
    axis_set axes = 0;
    for (int i = 0; i < index->count; i++)
        if (index->variables[i] >= FIRST_COORDINATE)
            axes |= coordinate_of(fused, index->variables[i])->axes;
    return axes;
}

axis_set index_axes(const group *fused, const affine *index)
{
    axis_set axes = coordinate_axes(fused, index);
    for (int i = 0; i < index->count && index->variables[i] < FIRST_COORDINATE; i++)
        axes |= 1U << index->variables[i];
    return axes;
}

/* An element is both read and written at one point alone, so neither index can leave out an axis.
 * Indices with the same steps are then equal or disjoint, and addresses differ by multiples of 64.
 */
overlap overlap_of(const group *fused, const group_store *store, int buffer, const affine *index)
{
    const group_buffer *written = &fused->buffers[store->buffer];
    const affine *stored = &fused->indices[store->index];
    if (!written->is_in_place || (written->overwrites && !(written->overwrites >> buffer & 1)) ||
        (index_axes(fused, index) & index_axes(fused, stored)) != all_axes(fused))
        return OVERLAP_NONE;
    int bytes = ag_type(written->dtype)->bytes;
    if (ag_type(fused->buffers[buffer].dtype)->bytes != bytes || !has_same_steps(index, stored))
        return OVERLAP_PARTLY;
    return (index->offset - stored->offset) * bytes % 64 ? OVERLAP_NONE : OVERLAP_EXACTLY;
}

static void widen(int64_t first, int64_t last, int64_t *least, int64_t *most)
{
    *least += first < last ? first : last;
    *most += first < last ? last : first;
}

void source_range(const term_graph *g, const term *t, const box *within, int64_t *least,
                  int64_t *most)
{
    const affine *index = &t->source.index;
    *least = *most = index->offset;
    for (int i = 0; i < index->count; i++) {
        int variable = index->variables[i];
        bool is_axis = variable < FIRST_COORDINATE;
        int64_t start = is_axis ? within->start[variable] : 0;
        int64_t end = is_axis ? within->end[variable] : variable_extent(g->fused, variable);
        widen(start * index->steps[i], (end - 1) * index->steps[i], least, most);
    }
    if (t->value.kind == TERM_GATHER)
        widen(0, (t->extent - 1) * t->stride, least, most);
}

static double count_pieces(const rewriter *r, const coordinate *c)
{
    if (c->value >= 0)
        return INFINITY;
    double length = (double)variable_extent(r->fused, c->variable);
    double first = (double)c->offset, last = first + (double)c->step * (length - 1);
    double period = (double)c->extent, low = fmin(first, last), high = fmax(first, last);
    double own = c->mode == FOLD_CLAMP ? 1 + (low < 0) + (high >= period)
                 : c->mode == FOLD_REFLECT
                     ? floor(high / (period - 1)) - floor(low / (period - 1)) + 1
                     : floor(high / period) - floor(low / period) + 1;
    return c->variable < FIRST_COORDINATE ? own : own * r->pieces[c->variable - FIRST_COORDINATE];
}

static bool needs_arithmetic(const rewriter *r, const group_value *v)
{
    if (v->kind == GROUP_SCALAR || v->kind == GROUP_APPLY || v->kind == GROUP_REDUCE)
        return false;
    const affine *index = &r->fused->indices[v->index];
    double boxes = 1;
    for (int i = 0; i < index->count; i++)
        if (index->variables[i] >= FIRST_COORDINATE)
            boxes *= r->pieces[index->variables[i] - FIRST_COORDINATE];
    return boxes > r->g->most_boxes;
}

static int add_term(rewriter *r, group_value value)
{
    term *t = &r->g->terms[r->g->count];
    t->value = value;
    t->store = NO_STORE;
    t->reduction = NO_TERM;
    for (int a = 0; a < value.arg_count && value.kind != GROUP_REDUCE; a++)
        t->value.axes |= r->g->terms[value.args[a]].value.axes;
    return r->g->count++;
}

static int add_literal(rewriter *r, int64_t literal)
{
    int t = add_term(r, (group_value){.kind = GROUP_SCALAR, .dtype = AG_I64});
    r->g->terms[t].scalar = (scalar_source){LITERAL, literal};
    return t;
}

static int add_binary(rewriter *r, ag_op op, int a, int b)
{
    ag_dtype dtype = op == AG_OP_LESS ? AG_BOOL : AG_I64;
    return add_term(r, (group_value){GROUP_APPLY, op, dtype, .arg_count = 2, .args = {a, b}});
}

static int add_with_literal(rewriter *r, ag_op op, int a, int64_t literal)
{
    bool changes_nothing = op == AG_OP_ADD ? literal == 0 : op == AG_OP_MULTIPLY && literal == 1;
    return changes_nothing ? a : add_binary(r, op, a, add_literal(r, literal));
}

static int add_load(rewriter *r, view source)
{
    int t = add_term(r, (group_value){.kind = GROUP_LOAD,
                                      .dtype = source.dtype,
                                      .axes = index_axes(r->fused, &source.index)});
    r->g->terms[t].source = source;
    return t;
}

static int add_gathered_index(rewriter *r, const coordinate *c)
{
    int t = r->value_terms[c->value];
    if (r->g->terms[t].value.dtype == AG_I64)
        return t;
    return add_term(r, (group_value){GROUP_APPLY, AG_OP_CAST, AG_I64, .arg_count = 1, .args = {t}});
}

static int add_fold(rewriter *r, const coordinate *c, int unfolded)
{
    if (c->mode == FOLD_CLAMP)
        return add_with_literal(r, AG_OP_MINIMUM, add_with_literal(r, AG_OP_MAXIMUM, unfolded, 0),
                                c->extent - 1);
    if (c->mode == FOLD_WRAP)
        return add_with_literal(r, AG_OP_REMAINDER, unfolded, c->extent);
    bool repeats_edge = c->mode == FOLD_SYMMETRIC;
    int64_t period = 2 * (c->extent - !repeats_edge);
    int phase = add_with_literal(r, AG_OP_REMAINDER, unfolded, period);
    int back = add_binary(r, AG_OP_SUBTRACT, add_literal(r, period - repeats_edge), phase);
    return add_binary(r, AG_OP_MINIMUM, phase, back);
}

static int add_coordinate(rewriter *r, int variable)
{
    int *known = &r->coordinate_terms[variable - FIRST_COORDINATE];
    if (*known != NO_TERM)
        return *known;
    const coordinate *c = coordinate_of(r->fused, variable);
    int unfolded;
    if (c->value >= 0) {
        unfolded = add_gathered_index(r, c);
    } else if (c->variable < FIRST_COORDINATE) {
        unfolded = add_load(r, (view){NO_PLACE, AG_I64, {c->offset, {c->step}, {c->variable}, 1}});
    } else {
        unfolded = add_with_literal(r, AG_OP_MULTIPLY, add_coordinate(r, c->variable), c->step);
        unfolded = add_with_literal(r, AG_OP_ADD, unfolded, c->offset);
    }
    return *known = add_fold(r, c, unfolded);
}

/* Takes the coordinates out of an index, and returns the term of their sum. */
static int take_coordinates(rewriter *r, affine *index)
{
    int sum = NO_TERM;
    while (has_coordinates(index)) {
        int64_t last = --index->count;
        int product = add_with_literal(r, AG_OP_MULTIPLY, add_coordinate(r, index->variables[last]),
                                       index->steps[last]);
        sum = sum == NO_TERM ? product : add_binary(r, AG_OP_ADD, sum, product);
    }
    return sum;
}

static int add_index(rewriter *r, affine index)
{
    int sum = take_coordinates(r, &index);
    return index.count ? add_binary(r, AG_OP_ADD, sum, add_load(r, (view){NO_PLACE, AG_I64, index}))
                       : add_with_literal(r, AG_OP_ADD, sum, index.offset);
}

/* A gather job folds one gathered index itself. Any other coordinates are summed for it. */
static int add_gather(rewriter *r, view source)
{
    affine *index = &source.index, rest = *index;
    const coordinate *last = coordinate_of(r->fused, index->variables[--rest.count]);
    int64_t stride = index->steps[rest.count], least = 0, most = last->extent - 1;
    bool is_plain = last->value >= 0 && !has_coordinates(&rest);
    int indices;
    if (is_plain) {
        indices = add_gathered_index(r, last);
        *index = rest;
    } else {
        stride = 1;
        most = 0;
        for (int i = 0; i < index->count; i++)
            if (index->variables[i] >= FIRST_COORDINATE)
                widen(0, (variable_extent(r->fused, index->variables[i]) - 1) * index->steps[i],
                      &least, &most);
        indices = add_with_literal(r, AG_OP_ADD, take_coordinates(r, index), -least);
        index->offset += least;
    }
    int gather = add_term(r, (group_value){.kind = TERM_GATHER,
                                           .dtype = source.dtype,
                                           .axes = index_axes(r->fused, index),
                                           .arg_count = 1,
                                           .args = {indices}});
    term *t = &r->g->terms[gather];
    t->source = source;
    t->stride = stride;
    t->extent = most - least + 1;
    t->wraps = is_plain && last->mode == FOLD_WRAP;
    return gather;
}

static int add_value(rewriter *r, group_value v)
{
    for (int a = 0; a < v.arg_count; a++)
        v.args[a] = r->value_terms[v.args[a]];
    if (v.kind == GROUP_SCALAR || v.kind == GROUP_APPLY || v.kind == GROUP_REDUCE) {
        int t = add_term(r, v);
        r->g->terms[t].scalar.scalar = v.source;
        return t;
    }
    const affine *index = &r->fused->indices[v.index];
    bool is_computed = needs_arithmetic(r, &v);
    if (v.kind == GROUP_SELECT && is_computed) {
        int is_first = add_with_literal(r, AG_OP_LESS, add_index(r, *index), 0);
        return add_term(r, (group_value){GROUP_APPLY, AG_OP_WHERE, v.dtype, .arg_count = 3,
                                         .args = {is_first, v.args[0], v.args[1]}});
    }
    if (v.kind == GROUP_SELECT) {
        int t = add_term(r, v);
        r->g->terms[t].source = (view){NO_PLACE, AG_I64, *index};
        return t;
    }
    int place = v.kind == GROUP_IOTA   ? NO_PLACE
                : v.kind == GROUP_DRAW ? FIRST_TEMPORARY + v.source
                                       : v.source;
    const view source = {place, v.dtype, *index};
    if (!is_computed)
        return add_load(r, source);
    return v.kind == GROUP_IOTA ? add_index(r, *index) : add_gather(r, source);
}

/* Each box is a launch, which is weighed against the bytes of computed indices. */
static int most_boxes(const term_graph *g)
{
    enum { FEWEST = 32, MOST = 256, INDEX_BYTES = 16 };
    double launches =
        box_points(&g->domain, all_axes(g->fused)) * INDEX_BYTES / launch_bytes(g->device);
    return (int)fmin(FEWEST + launches, MOST);
}

ag_status term_graph_new(const ag_device *device, const group *fused, term_graph **made)
{
    term_graph *g = malloc(sizeof *g);
    if (!g)
        return FAIL_NO_MEMORY();
    g->device = device;
    g->fused = fused;
    g->count = 0;
    g->walk = 0;
    memset(g->first_drawn, 0, sizeof g->first_drawn);
    for (int d = 0; d < AG_MAX_DIMS; d++) {
        g->domain.start[d] = 0;
        g->domain.end[d] = d < fused->ndim ? fused->shape[d] : 1;
    }
    g->most_boxes = most_boxes(g);

    rewriter r = {.g = g, .fused = fused};
    for (int c = 0; c < fused->coordinate_count; c++) {
        r.pieces[c] = count_pieces(&r, &fused->coordinates[c]);
        r.coordinate_terms[c] = NO_TERM;
    }
    size_t added = 0;
    for (int i = 0; i < fused->value_count; i++)
        if (needs_arithmetic(&r, &fused->values[i]))
            added += TERMS_OF_STEP * fused->indices[fused->values[i].index].count;
    size_t capacity = fused->value_count + fused->store_count + 1 + added +
                      (added ? TERMS_OF_COORDINATE * fused->coordinate_count : 0);
    g->terms = calloc(capacity, sizeof *g->terms);
    g->walk_stack = malloc(capacity * sizeof *g->walk_stack);
    g->box_stack = malloc((capacity + fused->coordinate_count) * sizeof *g->box_stack);
    if (!g->terms || !g->walk_stack || !g->box_stack) {
        term_graph_free(g);
        return FAIL_NO_MEMORY();
    }

    for (int i = 0; i < fused->value_count; i++)
        r.value_terms[i] = add_value(&r, fused->values[i]);
    for (int s = 0; s < fused->store_count; s++)
        g->stored[s] = r.value_terms[fused->stores[s].value];
    *made = g;
    return AG_OK;
}

void term_graph_free(term_graph *g)
{
    free(g->terms);
    free(g->walk_stack);
    free(g->box_stack);
    free(g);
}
