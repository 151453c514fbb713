/* Writes the jobs of a planned graph, slab by slab. A store in place waits until nothing else will
 * read what it overwrites. Where stores wait for each other, one goes through a temporary. */
#include "lower_terms.h"

#include <limits.h>
#include <stdlib.h>

typedef struct emitter {
    term_graph *g;
    step_list *list;

    /* Of the current slab. */
    box slab;
    int next_place;
    uint8_t drawn;                /* a bit for each draw that is in its temporary */
    uint32_t pending;             /* a bit for each store that is not made yet */
    int stored[GROUP_MAX_STORES]; /* its term, or the spare that loads it from a temporary */

    /* Of the current sweep: the stores that one, and that two unfinished jobs would miss. */
    uint32_t read_once, read_twice;
    int best_to_stage, best_cost;
} emitter;

static view store_view(const group *fused, int s)
{
    const group_store *store = &fused->stores[s];
    return (view){store->buffer, fused->buffers[store->buffer].dtype, fused->indices[store->index]};
}

static void find_reads(term_graph *g)
{
    const group *fused = g->fused;
    for (int i = 0; i < g->count; i++) {
        term *t = &g->terms[i];
        bool loads = t->value.kind == GROUP_LOAD || t->value.kind == TERM_GATHER;
        if (is_draw(t))
            t->draws = 1U << (t->source.place - FIRST_TEMPORARY);
        for (int s = 0; loads && !t->draws && t->source.place != NO_PLACE && s < fused->store_count;
             s++) {
            /* A gather's index is incomplete, so it is taken to meet the store if it can. */
            const group_store *store = &fused->stores[s];
            bool gathers = t->value.kind == TERM_GATHER;
            affine index = gathers ? fused->indices[store->index] : t->source.index;
            overlap found = overlap_of(fused, store, t->source.place, &index);
            t->reads |= (uint32_t)(found != OVERLAP_NONE) << s;
            t->clashes |= (uint32_t)(found == OVERLAP_PARTLY || (gathers && found)) << s;
        }
        for (int a = 0; a < t->value.arg_count; a++) {
            const term *arg = &g->terms[t->value.args[a]];
            if (arg->is_kept)
                continue;
            t->reads |= arg->reads;
            t->clashes |= t->value.kind == TERM_GATHER ? arg->reads : arg->clashes;
            t->draws |= arg->draws;
        }
    }
}

/* The next step acquires it. */
static ag_status new_temporary(emitter *e, const term *t, view *made)
{
    int64_t strides[AG_MAX_DIMS], size = 1, bytes = ag_type(t->value.dtype)->bytes;
    if (box_points(&t->needed, t->value.axes) * (double)bytes >= 0x1p62)
        return FAIL(AG_ERR_NO_MEMORY, "an intermediate result is too large for any memory");
    for (int i = e->g->fused->ndim - 1; i >= 0; i--) {
        int d = e->g->axis_order[i];
        strides[d] = size;
        size *= axis_set_has(t->value.axes, d) ? t->needed.end[d] - t->needed.start[d] : 1;
    }
    *made = (view){e->next_place++, t->value.dtype, {0}};
    affine *index = &made->index;
    for (int d = 0; d < e->g->fused->ndim; d++) {
        if (!axis_set_has(t->value.axes, d))
            continue;
        index->offset -= t->needed.start[d] * strides[d];
        index->variables[index->count] = d;
        index->steps[index->count++] = strides[d];
    }
    e->list->acquired_bytes = size * bytes;
    return AG_OK;
}

/* Draws all that the slab reads of these draws, unless that has been done. */
static ag_status emit_draws(emitter *e, unsigned draws)
{
    term_graph *g = e->g;
    uint64_t acquired_bytes = e->list->acquired_bytes;
    for (unsigned bits = draws & ~e->drawn; bits; bits &= bits - 1) {
        int d = __builtin_ctz(bits);
        int64_t first = INT64_MAX, last = -1, least, most;
        for (const term *t = g->terms; t < g->terms + g->count; t++) {
            if (!t->is_needed || !is_draw(t) || t->source.place != FIRST_TEMPORARY + d)
                continue;
            source_range(g, t, &t->needed, &least, &most);
            first = least < first ? least : first;
            last = most > last ? most : last;
        }
        if (last < 0)
            continue;
        const group_draw *draw = &g->fused->draws[d];
        first = first < 0 ? 0 : first;
        int64_t count = (last < draw->count ? last + 1 : draw->count) - first;
        g->first_drawn[d] = first;
        e->list->acquired_bytes = count * ag_type(draw->dtype)->bytes;
        TRY(steps_add_random(
            e->list, draw, first, count,
            &(placed_operand){.place = FIRST_TEMPORARY + d, .dtype = draw->dtype}));
    }
    e->drawn |= draws;
    e->list->acquired_bytes = acquired_bytes;
    return AG_OK;
}

/* Whether the operand fills a run of memory from its offset on, with its axes in this order. */
static bool is_contiguous_in_some_order(const emitter *e, const placed_operand *x, const box *b,
                                        int *order)
{
    int ndim = e->g->fused->ndim;
    uint64_t distances[AG_MAX_DIMS] = {0};
    for (int d = 0; d < ndim; d++)
        distances[d] = llabs(x->strides[d]);
    sort_axes(distances, ndim, order);
    int64_t size = 1;
    for (int i = ndim - 1; i >= 0; i--) {
        int64_t length = b->end[order[i]] - b->start[order[i]];
        if (length > 1 && x->strides[order[i]] != size)
            return false;
        size *= length;
    }
    return true;
}

/* Makes a spare term read a temporary. */
static int load_from(term_graph *g, int spare, const view *home)
{
    term *t = &g->terms[g->count + spare];
    t->is_kept = t->is_computed = true;
    t->value.dtype = home->dtype;
    t->home = *home;
    return g->count + spare;
}

static ag_status emit_gather(emitter *e, const term *t, const view *output, const box *b)
{
    term_graph *g = e->g;
    const placed_operand to = operand_in_box(g, output, b);
    int order[AG_MAX_DIMS];
    if (!is_contiguous_in_some_order(e, &to, b, order)) {
        view staged;
        TRY(new_temporary(e, t, &staged));
        TRY(emit_gather(e, t, &staged, b));
        return emit_boxes(g, load_from(g, g->fused->store_count, &staged), false, output, b,
                          e->list);
    }
    const term *by = &g->terms[t->value.args[0]];
    const placed_operand from = source_in_box(g, t, b);
    const placed_operand at =
        by->is_kept ? operand_in_box(g, &by->home, b) : source_in_box(g, by, b);
    placed_operand source = from, indices = at;
    ag_gather_job job = {.size = sizeof job,
                         .ndim = g->fused->ndim,
                         .stride = t->stride,
                         .extent = t->extent,
                         .wraps = t->wraps};
    for (int d = 0; d < job.ndim; d++) {
        job.shape[d] = b->end[order[d]] - b->start[order[d]];
        source.strides[d] = from.strides[order[d]];
        indices.strides[d] = at.strides[order[d]];
    }
    return steps_add_gather(e->list, &job, &to, &source, &indices);
}

static bool can_draw_into(emitter *e, const term *t, const view *output, const box *b)
{
    if (t->value.kind != GROUP_LOAD || !is_draw(t) || has_coordinates(&t->source.index) ||
        !has_same_steps(&t->source.index, &output->index))
        return false;
    const placed_operand to = operand_in_box(e->g, output, b);
    int order[AG_MAX_DIMS];
    return is_contiguous_in_some_order(e, &to, b, order);
}

/* Computes a term wherever it is needed. */
static ag_status emit_term(emitter *e, int number, const view *output)
{
    term_graph *g = e->g;
    const term *t = &g->terms[number];
    box b = box_along(&t->needed, t->value.axes);
    if (can_draw_into(e, t, output, &b)) {
        const placed_operand to = operand_in_box(g, output, &b);
        return steps_add_random(e->list, &g->fused->draws[t->source.place - FIRST_TEMPORARY],
                                operand_in_box(g, &t->source, &b).offset,
                                (int64_t)box_points(&b, t->value.axes), &to);
    }
    TRY(emit_draws(e, t->draws));
    if (t->value.kind == TERM_GATHER)
        return emit_gather(e, t, output, &b);
    for (int d = g->fused->kept_ndim; t->reduction != NO_TERM && d < g->fused->ndim; d++) {
        b.start[d] = 0;
        b.end[d] = g->fused->shape[d];
    }
    return emit_boxes(g, number, true, output, &b, e->list);
}

static ag_status emit_into_temporary(emitter *e, int number, view *home)
{
    TRY(new_temporary(e, &e->g->terms[number], home));
    return emit_term(e, number, home);
}

/* Whether the store's job computes its term, and does not just copy it. */
static bool store_computes(const emitter *e, int s)
{
    const term *t = &e->g->terms[e->stored[s]];
    return !t->is_kept || (t->store == s && !t->is_computed);
}

static ag_status emit_store(emitter *e, int s)
{
    term_graph *g = e->g;
    term *t = &g->terms[e->stored[s]];
    const view output = store_view(g->fused, s);
    e->pending &= ~(1U << s);
    if (t->is_kept && store_computes(e, s)) {
        t->is_computed = true;
        t->home = output;
        return emit_term(e, e->stored[s], &output);
    }
    const box b = box_along(&e->slab, index_axes(g->fused, &output.index));
    TRY(emit_draws(e, t->is_kept ? 0 : t->draws));
    return emit_boxes(g, e->stored[s], false, &output, &b, e->list);
}

/* Leaves the store with only a copy to make. */
static ag_status stage_store(emitter *e, int s)
{
    term *t = &e->g->terms[e->stored[s]];
    view staged;
    TRY(emit_into_temporary(e, e->stored[s], &staged));
    if (t->is_kept) {
        t->is_computed = true;
        t->home = staged;
    } else {
        e->stored[s] = load_from(e->g, s, &staged);
    }
    return AG_OK;
}

static void note_reads(emitter *e, const term *t)
{
    e->read_twice |= e->read_once & t->reads;
    e->read_once |= t->reads;
}

static void note_all_reads(emitter *e)
{
    const term_graph *g = e->g;
    e->read_once = e->read_twice = 0;
    for (const term *t = g->terms; t < g->terms + g->count; t++)
        if (t->is_needed && t->is_kept && !t->is_computed)
            note_reads(e, t);
    for (int s = 0; s < g->fused->store_count; s++)
        if (e->pending >> s & 1 && !g->terms[e->stored[s]].is_kept)
            note_reads(e, &g->terms[e->stored[s]]);
}

/* Makes a store whose inputs are ready, if nothing is in its way. Else it is a candidate for
 * staging: first if it must be, and then the narrowest that holds up another store. */
static ag_status try_store(emitter *e, int s, bool *has_progressed)
{
    enum { HOLDS_UP_NO_STORE = 100 };
    const term *t = &e->g->terms[e->stored[s]];
    bool computes = store_computes(e, s);
    uint32_t bit = 1U << s, reads = computes ? t->reads : 0;
    bool clashes = computes && t->clashes & bit;
    if (!clashes && !((e->read_twice | (e->read_once & ~reads)) & bit)) {
        *has_progressed = true;
        return emit_store(e, s);
    }
    int cost = ag_type(t->value.dtype)->bytes + (reads & e->pending & ~bit ? 0 : HOLDS_UP_NO_STORE);
    cost = clashes ? 0 : cost;
    if (computes && cost < e->best_cost) {
        e->best_cost = cost;
        e->best_to_stage = s;
    }
    return AG_OK;
}

static bool is_unavailable(const term *t)
{
    return t->is_kept ? t->is_needed && !t->is_computed : t->is_waiting;
}

/* Emits all that can be emitted now, or else stages one store. */
static ag_status sweep(emitter *e)
{
    term_graph *g = e->g;
    bool has_progressed = false;
    e->best_cost = INT_MAX;
    note_all_reads(e);
    for (int i = 0; i < g->count; i++) {
        term *t = &g->terms[i];
        t->is_waiting = false;
        for (int a = 0; t->is_needed && a < t->value.arg_count; a++)
            t->is_waiting |= is_unavailable(&g->terms[t->value.args[a]]);
        if (!t->is_needed || !t->is_kept || t->is_computed || t->is_waiting)
            continue;
        if (t->store != NO_STORE) {
            TRY(try_store(e, t->store, &has_progressed));
            continue;
        }
        TRY(emit_into_temporary(e, i, &t->home));
        t->is_computed = has_progressed = true;
    }
    for (int s = 0; s < g->fused->store_count; s++)
        if (e->pending >> s & 1 && !is_unavailable(&g->terms[e->stored[s]]))
            TRY(try_store(e, s, &has_progressed));
    return has_progressed ? AG_OK : stage_store(e, e->best_to_stage);
}

static ag_status emit_slab(emitter *e)
{
    term_graph *g = e->g;
    find_needed_boxes(g, &e->slab);
    e->next_place = FIRST_TEMPORARY + g->fused->draw_count;
    e->drawn = 0;
    for (int i = 0; i < g->count; i++)
        g->terms[i].is_computed = false;
    for (int s = 0; s < g->fused->store_count; s++) {
        e->stored[s] = g->stored[s];
        e->pending |= 1U << s;
    }
    while (e->pending)
        TRY(sweep(e));
    return AG_OK;
}

ag_status emit_terms(term_graph *g, step_list *list)
{
    emitter e = {.g = g, .list = list, .slab = g->domain};
    find_reads(g);
    int64_t length = g->domain.end[g->slab_axis];
    for (int64_t start = 0; start < length; start += g->slab_width) {
        e.slab.start[g->slab_axis] = start;
        e.slab.end[g->slab_axis] = length - start < g->slab_width ? length : start + g->slab_width;
        TRY(emit_slab(&e));
    }
    return AG_OK;
}
