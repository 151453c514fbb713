/* Writing to an array, which gives its storage a new node. */
#include "lazy.h"
#include "work.h"

/* Whether fused work for an element of x reads the region's node anywhere but at the element that
 * it replaces. `is_aligned` says that x's index is the region's. It gives up when the budget is
 * spent. */
static bool reads_elsewhere(const node_list *list, const operand *x, bool is_aligned,
                            const operand *region, int *budget)
{
    if (x->node <= region->node || --*budget < 0)
        return x->node == region->node && !(is_aligned && memcmp(x, region, sizeof *x) == 0);
    const node *n = &list->nodes[x->node];
    is_aligned &= (n->kind == NODE_MAP || n->kind == NODE_COPY) && operand_covers(list, x);
    for (int i = 0; n->kind != NODE_REDUCE && i < n->input_count; i++)
        if (reads_elsewhere(list, &node_inputs(list, n)[i], is_aligned, region, budget))
            return true;
    return false;
}

/* Finds the C-contiguous array, of all of a node, in which a view is a box, and where that starts.
 * The view has no axis of extent 1. */
static bool find_frame(const node *whole, const operand *box, operand *frame, int64_t *starts)
{
    int64_t outer = node_size(whole), offset = box->offset;
    *frame = *box;
    frame->offset = 0;
    for (int d = 0; d < box->ndim; outer = box->strides[d++]) {
        if (box->strides[d] < 1 || box->shape[d] == 1 || outer % box->strides[d] != 0)
            return false;
        frame->shape[d] = outer / box->strides[d];
        starts[d] = offset / box->strides[d];
        offset %= box->strides[d];
        if (starts[d] + box->shape[d] > frame->shape[d])
            return false;
    }
    return outer == 1;
}

/* Most of an array is better replaced as a whole, with its old border, where the new part reads its
 * old neighbours, as a stencil does, or where the old values are one number. A write in place would
 * then take a second kernel. Gives false for any other assignment. */
static bool replace_whole(graph *g, const ag_array *to, const operand *region, const operand *value)
{
    enum { NODES_TO_SEARCH = 128 };
    const node_list *list = &g->work->list;
    const node *old = &list->nodes[region->node];
    operand frame, *inputs;
    node n = {.kind = NODE_FOLD, .op = FOLD_CLAMP, .dtype = to->dtype, .ndim = to->ndim, 2};
    int budget = NODES_TO_SEARCH;
    bool is_fill = old->kind == NODE_COPY && node_inputs(list, old)->node != IOTA &&
                   list->nodes[node_inputs(list, old)->node].kind == NODE_SCALAR;
    if (work_must_keep_memory(g->work, to->storage) || 2 * operand_size(region) <= node_size(old) ||
        !find_frame(old, region, &frame, n.shifts) ||
        !(is_fill || reads_elsewhere(list, value, true, region, &budget)))
        return false;
    if ((inputs = reserve_inputs(g, 2))) {
        inputs[0] = *value;
        inputs[1] = frame;
        memcpy(n.shape, frame.shape, sizeof n.shape);
        complete_node(g, to, &n);
    }
    return true;
}

/* A value that is a view of the very node that changes gets a node of its own, which the scheduler
 * can store first if the two overlap. */
static bool give_own_node(graph *g, const ag_array *to, operand *value)
{
    lazy *copy = new_value(g, to->dtype, to->ndim, to->shape);
    operand *input = copy ? reserve_inputs(g, 1) : NULL;
    if (!input)
        return false;
    *input = *value;
    node n = node_like(NODE_COPY, 0, copy, 1);
    return complete_node(g, copy, &n) && read_input(g, copy, to, value);
}

static ag_status assign_part(graph *g, const ag_array *to, lazy *from)
{
    operand region, value, *inputs;
    TRY(work_read(g->work, to, to->ndim, to->shape, &region));
    if (!read_input(g, from, to, &value) || memcmp(&region, &value, sizeof region) == 0 ||
        replace_whole(g, to, &region, &value) ||
        (value.node == region.node && !give_own_node(g, to, &value)) ||
        !(inputs = reserve_inputs(g, 2)))
        return g->status;
    inputs[0] = region;
    inputs[1] = value;
    node n = {.kind = NODE_ASSIGN, .dtype = to->dtype, .ndim = 1, .input_count = 2};
    n.shape[0] = node_size(&g->work->list.nodes[region.node]);
    complete_node(g, to, &n);
    return g->status;
}

ag_status graph_assign(graph *g, const ag_array *to, lazy *from)
{
    if (!from || ag_array_size(to) == 0)
        return g->status;
    g->work->must_flush |= to->storage->is_fixed;
    if (!array_covers_storage(to))
        return assign_part(g, to, from);
    operand view;
    if (!read_input(g, from, to, &view) || !copy_view(g, to, &view))
        return g->status;
    to->storage->is_lost = false;
    return AG_OK;
}
