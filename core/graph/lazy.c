#include "lazy.h"

#include "core/runtime/queue.h"
#include "repeat.h"
#include "work.h"

const node_list *graph_nodes(const graph *g)
{
    return &g->work->list;
}

lazy *new_value(graph *g, ag_dtype dtype, int ndim, const int64_t *shape)
{
    ag_array *x;
    if (g->status != AG_OK)
        return NULL;
    return lazy_adopt(g, array_new_pending(g->queue, dtype, ndim, shape, &x), &x) ? x : NULL;
}

lazy *bind_node(graph *g, lazy *x, int id)
{
    if (!x || !graph_check(g, work_touch(g->work, x)))
        return NULL;
    x->storage->node = id;
    return x;
}

node node_like(node_kind kind, int op, const ag_array *x, int input_count)
{
    node n = {.kind = kind, .op = op, .dtype = x->dtype, .ndim = x->ndim, input_count};
    for (int d = 0; d < x->ndim; d++)
        n.shape[d] = x->shape[d];
    return n;
}

lazy *complete_node(graph *g, lazy *x, node *n)
{
    int id;
    return g->status == AG_OK && graph_check(g, work_add_node(g->work, n, NULL, &id))
               ? bind_node(g, x, id)
               : NULL;
}

operand *reserve_inputs(graph *g, int count)
{
    operand *inputs;
    return graph_check(g, work_reserve_inputs(g->work, count, &inputs)) ? inputs : NULL;
}

bool read_input(graph *g, lazy *x, const ag_array *like, operand *view)
{
    const node_list *list = &g->work->list;
    if (g->status != AG_OK || !graph_check(g, work_read(g->work, x, like->ndim, like->shape, view)))
        return false;
    const node *last_write = &list->nodes[view->node];
    if (last_write->kind != NODE_ASSIGN)
        return true;
    operand region = *node_inputs(list, last_write);
    region.node = view->node;
    if (memcmp(&region, view, sizeof region) == 0)
        *view = node_inputs(list, last_write)[1];
    return true;
}

static lazy *weak_number(graph *g, ag_number number, bool is_argument, int id)
{
    if (g->status != AG_OK || !graph_check(g, number_check(&number)))
        return NULL;
    const ag_array weak = {.queue = g->queue,
                           .dtype = dtype_on_device(g->queue->context.info, number_dtype(&number)),
                           .is_weak = true,
                           .is_argument = is_argument,
                           .formula = id,
                           .number = number};
    return lazy_view(g, &weak);
}

lazy *lazy_number(graph *g, ag_number number)
{
    return weak_number(g, number, false, 0);
}

lazy *lazy_argument(graph *g, ag_number number)
{
    return weak_number(g, number, true, 0);
}

lazy *lazy_formula(graph *g, ag_number number, int id)
{
    return weak_number(g, number, true, id);
}

lazy *copy_view(graph *g, lazy *x, const operand *view)
{
    if (operand_covers(&g->work->list, view))
        return bind_node(g, x, view->node);
    operand *input = reserve_inputs(g, 1);
    if (!input)
        return NULL;
    *input = *view;
    node n = node_like(NODE_COPY, 0, x, 1);
    return complete_node(g, x, &n);
}

static operand broadcast_view(int id, const ag_array *like)
{
    operand view = {.node = id, .ndim = like->ndim};
    for (int d = 0; d < like->ndim; d++)
        view.shape[d] = like->shape[d];
    return view;
}

static lazy *fill(graph *g, const ag_number *number, bool is_constant, ag_dtype dtype, int ndim,
                  const int64_t *shape)
{
    ag_scalar scalar;
    int id;
    lazy *x = new_value(g, dtype, ndim, shape);
    if (!x || !graph_check(g, number_to_scalar(number, dtype, &scalar)))
        return NULL;
    if (!x->storage)
        return x;
    if (!graph_check(g, work_add_scalar(g->work, dtype, scalar, is_constant, &id)))
        return NULL;
    operand view = broadcast_view(id, x);
    return copy_view(g, x, &view);
}

lazy *lazy_fill(graph *g, ag_number number, ag_dtype dtype, int ndim, const int64_t *shape)
{
    return fill(g, &number, false, dtype, ndim, shape);
}

lazy *lazy_iota(graph *g, int ndim, const int64_t *shape, int64_t first, const int64_t *strides)
{
    lazy *x = new_value(g, AG_I64, ndim, shape);
    if (!x || !x->storage)
        return x;
    operand view = broadcast_view(IOTA, x);
    view.offset = first;
    for (int d = 0; d < ndim; d++)
        view.strides[d] = shape[d] > 1 ? strides[d] : 0;
    return copy_view(g, x, &view);
}

lazy *lazy_copy(graph *g, lazy *x)
{
    if (!x || x->is_weak)
        return lazy_cast(g, x, x ? x->dtype : AG_DTYPE_DEFAULT);
    operand view;
    lazy *copy = new_value(g, x->dtype, x->ndim, x->shape);
    if (!copy || !copy->storage)
        return copy;
    return read_input(g, x, x, &view) ? copy_view(g, copy, &view) : NULL;
}

static lazy *cast_number(graph *g, lazy *x, ag_dtype dtype)
{
    lazy *cast = fill(g, &x->number, !x->is_argument, dtype, 0, NULL);
    if (cast && x->formula)
        formulas_add_use(graph_formulas(g),
                         (formula_use){x->formula, dtype, 0, graph_node_of(g, cast)->scalar});
    return cast;
}

lazy *lazy_cast(graph *g, lazy *x, ag_dtype dtype)
{
    if (x && x->is_weak)
        return cast_number(g, x, dtype);
    return !x || x->dtype == dtype ? x : lazy_map(g, AG_OP_CAST, dtype, x, NULL, NULL);
}

/* The value of a node whose inputs all have its shape, with those inputs in place. */
static lazy *begin_broadcast(graph *g, ag_dtype dtype, int count, lazy *const *args)
{
    int ndim = args[0]->ndim;
    int64_t shape[AG_MAX_DIMS];
    memcpy(shape, args[0]->shape, sizeof shape);
    for (int i = 1; i < count && g->status == AG_OK; i++)
        if (args[i]->ndim && !shape_equal(ndim, shape, args[i]->ndim, args[i]->shape))
            graph_check(g, shape_broadcast(&ndim, shape, args[i]->ndim, args[i]->shape));
    lazy *x = new_value(g, dtype, ndim, shape);
    operand *inputs = x && x->storage ? reserve_inputs(g, count) : NULL;
    for (int i = 0; inputs && i < count; i++)
        read_input(g, args[i], x, &inputs[i]);
    return g->status == AG_OK ? x : NULL;
}

lazy *lazy_map(graph *g, ag_op op, ag_dtype dtype, lazy *a, lazy *b, lazy *c)
{
    int count = c ? 3 : b ? 2 : 1;
    lazy *x = a ? begin_broadcast(g, dtype, count, (lazy *[]){a, b, c}) : NULL;
    if (!x || !x->storage)
        return x;
    node n = node_like(NODE_MAP, op, x, count);
    return complete_node(g, x, &n);
}

lazy *lazy_gather(graph *g, lazy *first, lazy *indices, int64_t extent, int64_t stride,
                  fold_mode mode)
{
    if (!first || !indices)
        return NULL;
    lazy *x = begin_broadcast(g, first->dtype, 2, (lazy *[]){first, indices});
    if (!x || !x->storage)
        return x;
    /* The gather reaches beyond this view, so it must be of the storage's own node. */
    work_read(g->work, first, x->ndim, x->shape, reserve_inputs(g, 2));
    node n = node_like(NODE_GATHER, mode, x, 2);
    n.gather.extent = extent;
    n.gather.stride = stride;
    return complete_node(g, x, &n);
}

lazy *lazy_combine(graph *g, ag_reduction kind, lazy *x, axis_set axes)
{
    if (!x)
        return NULL;
    int64_t shape[AG_MAX_DIMS];
    for (int d = 0; d < x->ndim; d++) {
        if (x->shape[d] == 1)
            axes &= ~(1U << d);
        shape[d] = axis_set_has(axes, d) ? 1 : x->shape[d];
    }
    bool finds_position = kind == AG_REDUCE_ARGMIN || kind == AG_REDUCE_ARGMAX;
    if (finds_position && !axes)
        return lazy_fill(g, number_int(0), AG_I64, x->ndim, shape);
    lazy *result = new_value(g, finds_position ? AG_I64 : x->dtype, x->ndim, shape);
    if (!result || !result->storage)
        return result;
    operand *input = reserve_inputs(g, 1);
    node n = node_like(NODE_REDUCE, kind, result, 1);
    n.axes = axes;
    return input && read_input(g, x, x, input) ? complete_node(g, result, &n) : NULL;
}

lazy *lazy_fold(graph *g, lazy *x, fold_mode mode, const int64_t *shifts, const int64_t *shape,
                lazy *outside)
{
    lazy *result = x ? new_value(g, x->dtype, x->ndim, shape) : NULL;
    operand *inputs = result ? reserve_inputs(g, 2) : NULL;
    if (!inputs || !read_input(g, x, x, &inputs[0]) ||
        (outside && !read_input(g, outside, outside, &inputs[1])))
        return NULL;
    node n = node_like(NODE_FOLD, mode, result, outside ? 2 : 1);
    for (int d = 0; d < x->ndim; d++)
        n.shifts[d] = shifts[d];
    return complete_node(g, result, &n);
}

lazy *lazy_join(graph *g, int count, lazy *const *parts, int axis, const ag_array *joined)
{
    lazy *x = new_value(g, joined->dtype, joined->ndim, joined->shape);
    if (!x || !x->storage)
        return x;
    operand *inputs = reserve_inputs(g, count);
    node n = node_like(NODE_JOIN, 0, x, 0);
    n.axis = axis;
    for (int i = 0; inputs && i < count; i++)
        if (parts[i]->shape[axis] > 0)
            read_input(g, parts[i], parts[i], &inputs[n.input_count++]);
    return inputs ? complete_node(g, x, &n) : NULL;
}

const node *graph_node_of(const graph *g, lazy *x)
{
    bool is_whole = x && x->storage && x->storage->node != NO_NODE && array_covers_storage(x);
    return is_whole ? &g->work->list.nodes[x->storage->node] : NULL;
}

storage *graph_memory_of(const graph *g, lazy *x)
{
    if (!x->storage || x->storage->node == x->storage->leaf)
        return x->storage;
    for (int i = 0; i < g->work->storage_count; i++) {
        storage *s = g->work->storages[i];
        if (s->leaf == x->storage->node && s->node == s->leaf)
            return s;
    }
    return NULL;
}

/* Each axis of x must run along one of its node's, from the start. */
bool graph_is_conjugate(const graph *g, lazy *x, lazy *y)
{
    if (!x->storage || !y->storage || x->storage->node == NO_NODE || x->offset != 0)
        return false;
    const node *n = &g->work->list.nodes[x->storage->node];
    if (n->kind != NODE_MAP || n->op != AG_OP_CONJ)
        return false;
    const operand *source = node_inputs(&g->work->list, n);
    if (source->node != y->storage->node || source->offset * ag_type(y->dtype)->bytes != y->offset)
        return false;
    int64_t strides[AG_MAX_DIMS];
    shape_contiguous_strides(n->ndim, n->shape, strides);
    for (int d = 0; d < x->ndim; d++) {
        int axis = 0;
        while (axis < n->ndim && (strides[axis] != x->strides[d] || n->shape[axis] != x->shape[d]))
            axis++;
        if (x->shape[d] > 1 && (axis == n->ndim || source->strides[axis] != y->strides[d]))
            return false;
    }
    return true;
}

lazy *lazy_operand(graph *g, operand view)
{
    const node *n = &g->work->list.nodes[view.node];
    lazy *x = new_value(g, n->dtype, view.ndim, view.shape);
    view.field = 0;
    return x ? copy_view(g, x, &view) : NULL;
}
