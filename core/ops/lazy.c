/* The graph and its values, apart from typing (promote.c) and running (fuse.c). */
#include "lazy.h"

#include "core/runtime/queue.h"
#include "fuse.h"

#include <stdlib.h>

void graph_begin(graph *g, ag_queue *queue)
{
    g->queue = queue;
    g->status = AG_OK;
    g->newest = NULL;
    g->walks = 0;
    g->used = 0;
}

static void free_value(graph *g, lazy *x)
{
    ag_array_release(x->owned);
    if ((uintptr_t)x - (uintptr_t)g->first_values >= sizeof g->first_values)
        free(x);
}

ag_status graph_end(graph *g, ag_status status)
{
    for (lazy *x = g->newest, *older; x; x = older) {
        older = x->older;
        free_value(g, x);
    }
    g->newest = NULL;
    return status;
}

/* Arguments are older than their users, so one pass from the newest both marks and sweeps. */
size_t graph_collect(graph *g, size_t count, lazy *const *live)
{
    size_t kept = 0;
    unsigned walk = ++g->walks;
    for (size_t i = 0; i < count; i++)
        if (live[i])
            live[i]->visit = walk;
    for (lazy **link = &g->newest, *x; (x = *link);) {
        if (x->visit != walk) {
            *link = x->older;
            free_value(g, x);
            continue;
        }
        for (int i = 0; !lazy_is_leaf(x) && i < 3 && x->args[i]; i++)
            x->args[i]->visit = walk;
        link = &x->older;
        kept++;
    }
    return kept;
}

bool graph_check(graph *g, ag_status status)
{
    if (g->status == AG_OK)
        g->status = status;
    return g->status == AG_OK;
}

static lazy *new_value(graph *g, ag_op op, ag_dtype dtype, int ndim, const int64_t *shape)
{
    if (g->status != AG_OK)
        return NULL;
    lazy *x = g->used < (int)ARRAY_LENGTH(g->first_values) ? &g->first_values[g->used++]
                                                           : malloc(sizeof *x);
    if (!x) {
        graph_check(g, FAIL_NO_MEMORY());
        return NULL;
    }
    x->op = op;
    x->dtype = dtype;
    x->ndim = ndim;
    for (int d = 0; d < ndim; d++)
        x->shape[d] = shape[d];
    x->owned = NULL;
    x->is_new = x->is_weak = false;
    x->cost = (lazy_cost){1, op == AG_OP_INPUT, op == AG_OP_SCALAR};
    x->visit = 0;
    x->older = g->newest;
    g->newest = x;
    return x;
}

lazy *lazy_array(graph *g, const ag_array *x)
{
    if (g->status != AG_OK ||
        !graph_check(g, x ? array_check_queue(x, g->queue)
                          : FAIL(AG_ERR_ARGUMENT, "an array argument is NULL")))
        return NULL;
    lazy *value = new_value(g, AG_OP_INPUT, x->dtype, x->ndim, x->shape);
    if (value)
        value->array = x;
    return value;
}

lazy *lazy_adopt(graph *g, ag_array *x)
{
    lazy *value = lazy_array(g, x);
    if (value)
        value->owned = x;
    else
        ag_array_release(x);
    return value;
}

lazy *lazy_adopt_new(graph *g, ag_array *x)
{
    lazy *value = lazy_adopt(g, x);
    if (value)
        value->is_new = true;
    return value;
}

lazy *lazy_view(graph *g, const lazy *x, ag_array *view)
{
    bool is_new = view->block != x->array->block ||
                  (x->is_new && ag_array_size(view) == ag_array_size(x->array));
    return (is_new ? lazy_adopt_new : lazy_adopt)(g, view);
}

lazy *lazy_number(graph *g, ag_number number)
{
    if (g->status != AG_OK || !graph_check(g, number_check(&number)))
        return NULL;
    ag_dtype dtype = dtype_on_device(g->queue->context.info, number_dtype(&number));
    lazy *value = new_value(g, AG_OP_SCALAR, dtype, 0, NULL);
    if (value) {
        value->is_weak = true;
        value->number = number;
    }
    return value;
}

lazy *lazy_fill(graph *g, ag_number number, ag_dtype dtype, int ndim, const int64_t *shape)
{
    ag_scalar scalar;
    if (g->status != AG_OK || !graph_check(g, dtype_check(g->queue->context.info, dtype)) ||
        !graph_check(g, shape_check(ndim, shape, dtype)) ||
        !graph_check(g, number_to_scalar(&number, dtype, &scalar)))
        return NULL;
    lazy *value = new_value(g, AG_OP_SCALAR, dtype, ndim, shape);
    if (value)
        value->scalar = scalar;
    return value;
}

lazy *lazy_ramp(graph *g, int ndim, const int64_t *shape, int64_t first, const int64_t *strides)
{
    if (g->status != AG_OK || !graph_check(g, shape_check(ndim, shape, AG_BOOL)))
        return NULL;
    ag_array ramp = {.queue = g->queue, .offset = first, .dtype = AG_I64, .ndim = ndim}, *shared;
    for (int d = 0; d < ndim; d++) {
        ramp.shape[d] = shape[d];
        ramp.strides[d] = strides[d];
    }
    return graph_check(g, array_share(&ramp, &shared)) ? lazy_adopt(g, shared) : NULL;
}

lazy *lazy_node(graph *g, ag_op op, ag_dtype dtype, lazy *a, lazy *b, lazy *c)
{
    lazy *x = a ? new_value(g, op, dtype, a->ndim, a->shape) : NULL;
    if (!x)
        return NULL;
    x->args[0] = a;
    x->args[1] = b;
    x->args[2] = c;
    for (int i = 0; i < 3 && x->args[i]; i++) {
        const lazy *arg = x->args[i];
        if (!shape_equal(x->ndim, x->shape, arg->ndim, arg->shape) &&
            !graph_check(g, shape_broadcast(&x->ndim, x->shape, arg->ndim, arg->shape)))
            return NULL;
        x->cost.nodes += arg->cost.nodes;
        x->cost.inputs += arg->cost.inputs;
        x->cost.scalars += arg->cost.scalars;
    }
    return graph_check(g, fuse_limit(g, x)) ? x : NULL;
}

lazy *lazy_cast(graph *g, lazy *x, ag_dtype dtype)
{
    if (!x)
        return NULL;
    if (x->is_weak)
        return lazy_fill(g, x->number, dtype, 0, NULL);
    if (x->dtype == dtype)
        return x;
    if (!graph_check(g, dtype_check(g->queue->context.info, dtype)))
        return NULL;
    return lazy_node(g, AG_OP_CAST, dtype, x, NULL, NULL);
}

const ag_array *lazy_computed(graph *g, lazy *x)
{
    const ag_array *array = NULL;
    return graph_check(g, lazy_force(g, x, &array)) ? array : NULL;
}

lazy *lazy_reshape(graph *g, lazy *x, int ndim, const int64_t *shape)
{
    const ag_array *whole = lazy_computed(g, x);
    ag_array *view;
    return whole && graph_check(g, ag_reshape(whole, ndim, shape, &view)) ? lazy_view(g, x, view)
                                                                          : NULL;
}
