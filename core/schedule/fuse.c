/* Putting stored nodes into groups. Nodes come in the order that they were made. Each joins an
 * earlier group that runs over the same domain, if it needs that group's values only at the point
 * where they are computed. Otherwise it begins a group. */
#include "core/shared/cost.h"
#include "planner.h"

#include <sys/param.h>

enum {
    GROUPS_TO_TRY = 8, /* which keeps the time linear */
    MOST_UNROLLED_POINTS = 16,
};

static ag_status add_draft(planner *p, const draft *d)
{
    if (!GROW(&p->scratch, p->drafts, p->draft_count) ||
        !(p->drafts[p->draft_count] = arena_copy(&p->scratch, d, sizeof *d)))
        return FAIL_NO_MEMORY();
    p->draft_count++;
    return AG_OK;
}

static void note_read(planner *p, int id, int position)
{
    p->facts[id].last_reader = MAX(p->facts[id].last_reader, position);
}

static ag_status add_job(planner *p, int id)
{
    const node *n = node_at(p, id);
    for (int i = 0; i < n->input_count; i++)
        note_read(p, inputs_of(p, id)[i].node, p->draft_count);
    for (int i = 0; i < n->job.result_count; i++)
        p->facts[id + 1 + i].draft = p->draft_count;
    return add_draft(p, &(draft){.job = id});
}

static void note_task(planner *p, const task *t, int position)
{
    const draft *d = p->drafts[position];
    p->facts[t->node].draft = MAX(p->facts[t->node].draft, position);
    for (int b = 0; b < d->fused.buffer_count; b++)
        if (!d->fused.buffers[b].is_written)
            note_read(p, d->buffer_nodes[b], position);
}

static int64_t extent_along(const group *g, axis_set axes)
{
    int64_t count = 1;
    for (int d = 0; d < g->ndim; d++)
        count *= axis_set_has(axes, d) ? g->shape[d] : 1;
    return count;
}

/* Whether a kernel can go over its rows again once they are reduced. One work-group then has all of
 * a row, so there must be enough rows to fill the device, or little work. A row that is too long
 * for a GPU's registers must come from a cache. */
static bool can_pass_again(const ag_device *device, const draft *d)
{
    enum { FEW_POINTS = 1 << 15, LONG_ROW = 1 << 18 };
    enum { COLUMNS_A_UNIT = 32, LONGEST_HELD_ROW = 1 << 15, CACHED_POINTS = 1 << 23 };
    const group *g = &d->fused;
    int64_t length = extent_along(g, d->reduced), rows = extent_along(g, ~d->reduced);
    int64_t units = device->compute_units;
    bool are_trailing = (d->reduced | (d->reduced - 1)) == all_axes(g);
    if (rows * length <= FEW_POINTS)
        return true;
    bool is_cached = device->type == AG_DEVICE_CPU || rows * length <= CACHED_POINTS;
    int64_t longest = is_cached ? LONG_ROW : LONGEST_HELD_ROW;
    return are_trailing ? length <= SHORT_ROW || (length <= longest && rows >= units)
                        : length <= SHORT_COLUMN && rows >= COLUMNS_A_UNIT * units;
}

static bool passes_again(const draft *d, const group *before)
{
    const group *g = &d->fused;
    for (const group_value *v = g->values + before->value_count; v < g->values + g->value_count;
         v++)
        if (v->pass > (v->kind == GROUP_REDUCE) &&
            (v->kind == GROUP_REDUCE || v->axes & d->reduced))
            return true;
    for (int i = before->store_count; i < g->store_count; i++)
        if (g->values[g->stores[i].value].pass &&
            affine_axes(g, &g->indices[g->stores[i].index]) & d->reduced)
            return true;
    return false;
}

static bool assigns_safely(const planner *p, const draft *d, const task *t)
{
    return node_at(p, t->node)->kind != NODE_ASSIGN ||
           draft_overwrites_safely(d, inputs_of(p, t->node)->node, t->node);
}

/* Lays the task's axes along some of a group's, in order, and unrolls the rest. */
static bool match_axes(const task *t, const group *g, axis_set among, int64_t most_points,
                       axis_map *axes, axis_set *reduced)
{
    int64_t points = 1;
    *reduced = 0;
    for (int d = 0; d < t->ndim; d++) {
        int next = among ? __builtin_ctz(among) : UNROLLED;
        axes->to[d] = next != UNROLLED && g->shape[next] == t->shape[d] ? next : UNROLLED;
        if (axes->to[d] != UNROLLED) {
            among &= among - 1;
            *reduced |= axis_set_has(t->reduced, d) << next;
        } else if (axis_set_has(t->reduced, d) || (points *= t->shape[d]) > most_points) {
            return false;
        }
    }
    return among == 0;
}

/* Gives AG_DECLINED, with the group as it was, where the task does not fit. */
static ag_status try_axes(planner *p, int position, const task *t, axis_set among,
                          int64_t most_points)
{
    draft *d = p->drafts[position];
    axis_map axes;
    axis_set reduced;
    if (!match_axes(t, &d->fused, among, most_points, &axes, &reduced) ||
        (reduced && d->reduced && reduced != d->reduced))
        return AG_DECLINED;
    const draft before = *d;
    int memo_count = p->memo_count;
    d->reduced |= reduced;
    misfit m = emit_task(p, d, position, t, &axes);
    if (m.kind == FITS && assigns_safely(p, d, t) &&
        (!passes_again(d, &before.fused) || can_pass_again(p->device, d))) {
        note_task(p, t, position);
        return AG_OK;
    }
    *d = before;
    d->is_full |= m.kind == MISFIT_SIZE;
    memo_rewind(p, memo_count);
    return m.kind == MISFIT_NO_MEMORY ? FAIL_NO_MEMORY() : AG_DECLINED;
}

/* A task that uses the group's values may also be its epilogue, or unroll short axes to fit it. */
static ag_status try_group(planner *p, int position, const task *t, bool uses_it)
{
    const draft *d = p->drafts[position];
    if (d->job != NO_NODE || d->is_full)
        return AG_DECLINED;
    int64_t most_points = uses_it ? MOST_UNROLLED_POINTS : 1;
    axis_set all = all_axes(&d->fused), kept = all & ~d->reduced;
    ag_status status = try_axes(p, position, t, all, most_points);
    if (status == AG_DECLINED && uses_it && kept != all && !t->reduced && !d->is_full)
        status = try_axes(p, position, t, kept, most_points);
    return status;
}

/* Whether one kernel for both saves reading a buffer twice, or a launch that counts. */
static bool gains_from_joining(const planner *p, const draft *d, const draft *alone)
{
    if ((double)shape_size(alone->fused.ndim, alone->fused.shape) * 4 < launch_bytes(p->device))
        return true;
    for (int b = 0; b < alone->fused.buffer_count; b++)
        if (draft_find_buffer(d, alone->buffer_nodes[b]) >= 0)
            return true;
    return false;
}

/* `alone` is the task in a group of its own, which shows what it reads. An assignment comes after
 * the value that it changes, and not before any reader of that. */
static ag_status join_a_group(planner *p, const task *t, const draft *alone)
{
    int producer = -1, earliest = 0;
    for (int b = 0; b < alone->fused.buffer_count; b++)
        if (!alone->fused.buffers[b].is_written)
            producer = MAX(producer, p->facts[alone->buffer_nodes[b]].draft);
    if (node_at(p, t->node)->kind == NODE_ASSIGN) {
        const node_facts *base = &p->facts[inputs_of(p, t->node)->node];
        earliest = MAX(base->draft + 1, base->last_reader);
    }
    ag_status status = producer >= earliest ? try_group(p, producer, t, true) : AG_DECLINED;
    earliest = MAX(MAX(earliest, producer + 1), p->draft_count - GROUPS_TO_TRY);
    for (int at = p->draft_count - 1; status == AG_DECLINED && at >= earliest; at--)
        if (gains_from_joining(p, p->drafts[at], alone))
            status = try_group(p, at, t, false);
    return status;
}

static misfit emit_alone(planner *p, const task *t, draft *d)
{
    *d = (draft){.job = NO_NODE, .serial = ++p->serials};
    axis_map axes;
    for (int axis = 0; axis < t->ndim; axis++) {
        axes.to[axis] = t->shape[axis] > 1 ? d->fused.ndim : UNROLLED;
        if (t->shape[axis] == 1)
            continue;
        d->reduced |= axis_set_has(t->reduced, axis) << d->fused.ndim;
        d->fused.shape[d->fused.ndim++] = t->shape[axis];
    }
    return emit_task(p, d, p->draft_count, t, &axes);
}

static ag_status place_node(planner *p, int id);

static ag_status store_first(planner *p, int id, store_reason reason)
{
    node_facts *facts = &p->facts[id];
    bool is_placed = facts->reason != NOT_STORED;
    facts->is_free = false;
    if (is_placed)
        return AG_OK;
    facts->reason = reason;
    return place_node(p, id);
}

static ag_status place_task(planner *p, const task *t)
{
    draft alone;
    for (int memo_count;;) {
        memo_count = p->memo_count;
        misfit m = emit_alone(p, t, &alone);
        if (m.kind == FITS && assigns_safely(p, &alone, t))
            break;
        memo_rewind(p, memo_count);
        if (m.kind == MISFIT_NO_MEMORY)
            return FAIL_NO_MEMORY();
        if (m.kind == FITS)
            TRY(store_first(p, inputs_of(p, t->node)[1].node, STORED_FOR_OVERLAP));
        else if (m.culprit != NO_NODE)
            TRY(store_first(p, m.culprit,
                            m.kind == MISFIT_SIZE ? STORED_FOR_SIZE : STORED_FOR_INDEXING));
        else
            return FAIL(AG_ERR_UNSUPPORTED, "one operation is too large for a kernel");
    }
    alone.is_full |= p->facts[t->node].is_kept_apart;
    ag_status status = p->facts[t->node].is_kept_apart ? AG_DECLINED : join_a_group(p, t, &alone);
    if (status != AG_DECLINED)
        return status;
    TRY(add_draft(p, &alone));
    note_task(p, t, p->draft_count - 1);
    return AG_OK;
}

/* Parts of one shape share a kernel anyway, and large ones each repay their own. Otherwise one
 * kernel chooses the part for each element. So it does for a few parts that take turns in memory,
 * whose own kernels would write misaligned runs. */
static bool is_stored_by_parts(const planner *p, const node *n, const operand *parts)
{
    enum { FEW_PARTS = 4 };
    bool are_alike = true, take_turns = shape_size(n->axis, n->shape) > 1;
    for (int i = 1; i < n->input_count; i++)
        are_alike &= parts[i].shape[n->axis] == parts[0].shape[n->axis];
    if (are_alike || n->input_count > MOST_SELECTED_PARTS)
        return true;
    return !(take_turns && n->input_count <= FEW_PARTS) &&
           (double)node_bytes(n) / n->input_count > 4 * launch_bytes(p->device);
}

static ag_status place_node(planner *p, int id)
{
    const node *n = node_at(p, id);
    const operand *inputs = inputs_of(p, id);
    task t = {id, -1, 0, n->ndim, n->shape, 0};
    if (n->kind == NODE_JOIN && is_stored_by_parts(p, n, inputs)) {
        for (t.part = 0; t.part < n->input_count; t.start += inputs[t.part++].shape[n->axis]) {
            t.shape = inputs[t.part].shape;
            TRY(place_task(p, &t));
        }
        return AG_OK;
    }
    if (n->kind == NODE_ASSIGN || (n->kind == NODE_REDUCE && !p->facts[id].is_unrolled)) {
        t.ndim = inputs->ndim;
        t.shape = inputs->shape;
        t.reduced = n->kind == NODE_REDUCE ? n->axes : 0;
    }
    return place_task(p, &t);
}

ag_status fuse(planner *p)
{
    for (int id = 0; id < p->list->node_count; id++) {
        node_kind kind = node_at(p, id)->kind;
        if (p->facts[id].reason && kind != NODE_MEMORY && kind != NODE_RESULT)
            TRY(kind == NODE_JOB ? add_job(p, id) : place_node(p, id));
    }
    return AG_OK;
}
