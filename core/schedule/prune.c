/* Bringing drafts to the form that group.h promises. A node that only its own group uses loses its
 * store, and so never gets memory. */
#include "planner.h"

#include <stdlib.h>

enum { UNUSED = -1 };

/* New numbers for the parts of a group. While it is marked, 0 says that one is used. */
typedef struct numbering {
    int16_t values[GROUP_MAX_VALUES], coordinates[GROUP_MAX_COORDINATES];
    int16_t buffers[GROUP_MAX_BUFFERS], scalars[GROUP_MAX_SCALARS], draws[GROUP_MAX_DRAWS];
} numbering;

static void mark_variable(const group *g, int variable, numbering *n)
{
    if (variable < FIRST_COORDINATE)
        return;
    const coordinate *c = &g->coordinates[variable - FIRST_COORDINATE];
    n->coordinates[variable - FIRST_COORDINATE] = 0;
    if (c->value >= 0)
        n->values[c->value] = 0;
    else
        mark_variable(g, c->variable, n);
}

static void mark_index(const group *g, int index, numbering *n)
{
    for (int i = 0; i < g->indices[index].count; i++)
        mark_variable(g, g->indices[index].variables[i], n);
}

/* The numbers that a value's `source` is one of, or NULL. */
static int16_t *sources_of(const group_value *v, numbering *n)
{
    return v->kind == GROUP_LOAD                                ? n->buffers
           : v->kind == GROUP_DRAW                              ? n->draws
           : v->kind == GROUP_SCALAR || v->kind == GROUP_REDUCE ? n->scalars
                                                                : NULL;
}

static void mark_used(const group *g, numbering *n)
{
    memset(n->values, UNUSED, g->value_count * sizeof *n->values);
    memset(n->coordinates, UNUSED, sizeof *n - offsetof(numbering, coordinates));
    for (const group_store *s = g->stores; s < g->stores + g->store_count; s++) {
        n->values[s->value] = n->buffers[s->buffer] = 0;
        mark_index(g, s->index, n);
    }
    for (int i = g->value_count - 1; i >= 0; i--) {
        const group_value *v = &g->values[i];
        if (n->values[i] == UNUSED)
            continue;
        for (int a = 0; a < v->arg_count; a++)
            n->values[v->args[a]] = 0;
        if (value_has_index(v))
            mark_index(g, v->index, n);
        if (sources_of(v, n))
            sources_of(v, n)[v->source] = 0;
        if (v->kind == GROUP_DRAW)
            n->scalars[g->draws[v->source].scalar] = 0;
    }
}

/* Moves the used items together, numbers them, and counts them. */
static int compact(void *items, size_t item_bytes, int count, int16_t *numbers)
{
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (numbers[i] == UNUSED)
            continue;
        if (kept < i)
            memcpy((char *)items + kept * item_bytes, (char *)items + i * item_bytes, item_bytes);
        numbers[i] = kept++;
    }
    return kept;
}

#define COMPACT(items, count, numbers) compact(items, sizeof *(items), count, numbers)

static int renumber_variable(int variable, const numbering *n)
{
    return variable < FIRST_COORDINATE
               ? variable
               : FIRST_COORDINATE + n->coordinates[variable - FIRST_COORDINATE];
}

static uint16_t move_index(group *g, const affine *from, const numbering *n)
{
    affine *to = &g->indices[g->index_count];
    *to = *from;
    for (int i = 0; i < to->count; i++)
        to->variables[i] = renumber_variable(to->variables[i], n);
    return g->index_count++;
}

static ag_status drop_unused(planner *p, draft *d)
{
    group *g = &d->fused;
    numbering n;
    mark_used(g, &n);
    COMPACT(d->buffer_nodes, g->buffer_count, n.buffers);
    g->buffer_count = COMPACT(g->buffers, g->buffer_count, n.buffers);
    g->value_count = COMPACT(g->values, g->value_count, n.values);
    g->coordinate_count = COMPACT(g->coordinates, g->coordinate_count, n.coordinates);
    g->scalar_count = COMPACT(d->scalars, g->scalar_count, n.scalars);
    g->draw_count = COMPACT(g->draws, g->draw_count, n.draws);

    const affine *indices = g->indices;
    if (!TAKE(&p->scratch, g->indices, g->index_count))
        return FAIL_NO_MEMORY();
    g->index_count = d->reduction_count = 0;
    for (group_value *v = g->values; v < g->values + g->value_count; v++) {
        for (int a = 0; a < v->arg_count; a++)
            v->args[a] = n.values[v->args[a]];
        v->source = sources_of(v, &n) ? sources_of(v, &n)[v->source] : 0;
        v->index = value_has_index(v) ? move_index(g, &indices[v->index], &n) : 0;
        d->reduction_count += v->kind == GROUP_REDUCE;
    }
    for (group_store *s = g->stores; s < g->stores + g->store_count; s++)
        *s = (group_store){n.buffers[s->buffer], n.values[s->value],
                           move_index(g, &indices[s->index], &n)};
    for (int i = 0; i < g->coordinate_count; i++) {
        coordinate *c = &g->coordinates[i];
        c->value = c->value >= 0 ? n.values[c->value] : -1;
        c->variable = renumber_variable(c->variable, &n);
    }
    for (int i = 0; i < g->draw_count; i++)
        g->draws[i].scalar = n.scalars[g->draws[i].scalar];
    return AG_OK;
}

/* How far one step along each axis moves through memory. A gather could go anywhere. */
static void add_distances(const group *g, const affine *index, double *distances)
{
    for (int i = 0; i < index->count; i++) {
        int variable = index->variables[i];
        double distance = (double)llabs(index->steps[i]);
        while (variable >= FIRST_COORDINATE) {
            const coordinate *c = &g->coordinates[variable - FIRST_COORDINATE];
            distance *= (double)llabs(c->step);
            variable = c->variable;
        }
        distances[variable] += distance;
    }
}

/* Kept axes, then reduced ones, each by falling distance: in the stores, or else in the loads. */
static void order_axes(const draft *d, int *order)
{
    const group *g = &d->fused;
    double distances[AG_MAX_DIMS] = {0};
    for (int i = 0; !d->reduced && i < g->store_count; i++)
        add_distances(g, &g->indices[g->stores[i].index], distances);
    for (int i = 0; d->reduced && i < g->value_count; i++)
        if (g->values[i].kind == GROUP_LOAD || g->values[i].kind == GROUP_DRAW)
            add_distances(g, &g->indices[g->values[i].index], distances);
    for (int axis = 0; axis < g->ndim; axis++) {
        int at = axis;
        for (; at > 0; at--) {
            int by_kind = axis_set_has(d->reduced, order[at - 1]) - axis_set_has(d->reduced, axis);
            if (by_kind < 0 || (by_kind == 0 && distances[order[at - 1]] >= distances[axis]))
                break;
            order[at] = order[at - 1];
        }
        order[at] = axis;
    }
}

static bool can_merge(const draft *d, int outer, int inner)
{
    const group *g = &d->fused;
    if (axis_set_has(d->reduced, outer) != axis_set_has(d->reduced, inner))
        return false;
    for (const coordinate *c = g->coordinates; c && c < g->coordinates + g->coordinate_count; c++)
        if (c->value < 0 && (c->variable == outer || c->variable == inner))
            return false;
    for (const affine *a = g->indices; a < g->indices + g->index_count; a++)
        if (affine_step(a, outer) != affine_step(a, inner) * g->shape[inner])
            return false;
    return true;
}

static uint8_t renumber_axes(unsigned axes, int ndim, const int *numbers)
{
    unsigned renumbered = 0;
    for (int axis = 0; axis < ndim; axis++)
        renumbered |= axis_set_has(axes, axis) << numbers[axis];
    return renumbered;
}

/* An axis that merges with the next leaves its steps to that one. */
static void simplify_axes(draft *d)
{
    group *g = &d->fused;
    int order[AG_MAX_DIMS], numbers[AG_MAX_DIMS], ndim = 0;
    int64_t shape[AG_MAX_DIMS] = {0};
    axis_set merged = 0;
    order_axes(d, order);
    for (int i = 0; i < g->ndim; i++) {
        bool merges = i > 0 && can_merge(d, order[i - 1], order[i]);
        merged |= merges ? 1U << order[i - 1] : 0;
        ndim += !merges;
        shape[ndim - 1] = g->shape[order[i]] * (merges ? shape[ndim - 1] : 1);
        numbers[order[i]] = ndim - 1;
    }

    for (affine *a = g->indices; a < g->indices + g->index_count; a++) {
        affine renumbered = {.offset = a->offset};
        for (int i = 0; i < a->count; i++) {
            int v = a->variables[i];
            affine term = affine_of_variable(v < FIRST_COORDINATE ? numbers[v] : v);
            if (v >= FIRST_COORDINATE || !axis_set_has(merged, v))
                affine_add(&renumbered, &term, a->steps[i]);
        }
        *a = renumbered;
    }
    for (int i = 0; i < g->coordinate_count; i++) {
        coordinate *c = &g->coordinates[i];
        c->axes = renumber_axes(c->axes, g->ndim, numbers);
        if (c->value < 0 && c->variable < FIRST_COORDINATE)
            c->variable = numbers[c->variable];
    }
    for (int i = 0; i < g->value_count; i++)
        g->values[i].axes = renumber_axes(g->values[i].axes, g->ndim, numbers);
    d->reduced = renumber_axes(d->reduced, g->ndim, numbers);
    g->ndim = ndim;
    g->kept_ndim = ndim - __builtin_popcount(d->reduced);
    memcpy(g->shape, shape, sizeof shape);
}

static ag_status prune_group(planner *p, draft *d, bool *is_needed)
{
    group *g = &d->fused;
    int kept = 0;
    for (int i = 0; i < g->store_count; i++)
        if (is_needed[d->buffer_nodes[g->stores[i].buffer]])
            g->stores[kept++] = g->stores[i];
    g->store_count = kept;
    if ((d->is_dropped = kept == 0))
        return AG_OK;
    TRY(drop_unused(p, d));
    d->reduced = d->reduction_count ? d->reduced : 0;
    simplify_axes(d);
    for (int b = 0; b < g->buffer_count; b++) {
        int id = d->buffer_nodes[b];
        is_needed[id] = true;
        if (g->buffers[b].is_written && node_at(p, id)->kind == NODE_ASSIGN)
            is_needed[inputs_of(p, id)->node] = true;
    }
    return AG_OK;
}

static void prune_job(const planner *p, draft *d, bool *is_needed)
{
    const node *n = node_at(p, d->job);
    d->is_dropped = true;
    for (int i = 0; i < n->job.result_count; i++)
        d->is_dropped &= !is_needed[d->job + 1 + i];
    for (int i = 0; !d->is_dropped && i < n->input_count; i++)
        is_needed[inputs_of(p, d->job)[i].node] = true;
}

void remove_dropped_drafts(planner *p)
{
    int kept = 0;
    for (int i = 0; i < p->draft_count; i++)
        if (!p->drafts[i]->is_dropped)
            p->drafts[kept++] = p->drafts[i];
    p->draft_count = kept;
}

ag_status prune(planner *p)
{
    bool *is_needed;
    if (!TAKE(&p->scratch, is_needed, p->list->node_count))
        return FAIL_NO_MEMORY();
    for (int i = 0; i < p->list->terminal_count; i++)
        if (p->list->terminals[i].value != NO_NODE)
            is_needed[p->list->terminals[i].value] = true;
    for (int i = p->draft_count - 1; i >= 0; i--) {
        if (p->drafts[i]->job != NO_NODE)
            prune_job(p, p->drafts[i], is_needed);
        else
            TRY(prune_group(p, p->drafts[i], is_needed));
    }
    remove_dropped_drafts(p);
    return AG_OK;
}
