/* The public elementwise functions. */
#include "compose.h"
#include "core/runtime/dispatch.h"

#include <anygpu/create.h>
#include <anygpu/elementwise.h>

static bool are_alike_and_dense(const ag_array *a, const ag_array *b)
{
    return a->queue == b->queue && shape_equal(a->ndim, a->shape, b->ndim, b->shape) &&
           ag_array_size(b) > 0 && ag_array_size(b) > 0 && !b->storage->is_lost && array_is_contiguous(b);
}

static bool can_write_over(const ag_array *out, const ag_array *x)
{
    return !array_overlaps(out, x) || (out->storage == x->storage && out->offset == x->offset);
}

static bool is_one_dense_job(const ag_array *a, const ag_array *b, ag_dtype result,
                             const ag_array *given)
{
    if (!result || a->dtype != b->dtype || !are_alike_and_dense(a, b) || !are_alike_and_dense(b, a))
        return false;
    return !given ||
           (given->dtype == result && are_alike_and_dense(a, given) &&
            !ag_array_is_read_only(given) && can_write_over(given, a) && can_write_over(given, b));
}

/* The job that the scheduler would make of such arrays. Going straight to it saves most of what a
 * small call costs beyond the launch. */
static ag_status run_dense(ag_op op, const ag_array *a, const ag_array *b, const ag_array *result)
{
    const ag_operand inputs[] = {{array_address(a), a->dtype, {1}},
                                 {array_address(b), b->dtype, {1}}};
    int input_count = a == b ? 1 : 2;
    ag_node nodes[3] = {{AG_OP_INPUT, a->dtype, {0}}, {AG_OP_INPUT, b->dtype, {1}}};
    nodes[input_count] = (ag_node){op, result->dtype, {0, input_count - 1}};
    ag_elementwise_job job = {
        .size = sizeof job,
        .ndim = 1,
        .shape = {ag_array_size(a)},
        .output = {array_address(result), result->dtype, {1}},
        .inputs = inputs,
        .input_count = input_count,
        .map = {nodes, input_count + 1},
    };
    return dispatch(a->queue, AG_DOMAIN_ELEMENTWISE, &job);
}

static ag_status apply_dense(ag_op op, const ag_array *a, const ag_array *b, ag_dtype dtype,
                             ag_array **out)
{
    if (*out)
        return run_dense(op, a, b, *out);
    ag_array *made;
    TRY(array_new(a->queue, dtype, a->ndim, a->shape, &made));
    ag_status status = run_dense(op, a, b, made);
    if (status == AG_OK)
        *out = made;
    else
        ag_array_release(made);
    return status;
}

static ag_status apply(ag_op op, const ag_array *a, const ag_array *b, ag_array **out)
{
    REQUIRE(a);
    REQUIRE(b);
    graph g;
    graph_begin(&g, a->queue);
    ag_dtype result = native_result_type(op, a->dtype);
    if (out && graph_is_direct(&g) && is_one_dense_job(a, b, result, *out))
        return graph_end(&g, apply_dense(op, a, b, result, out));
    return deliver_one(&g, lazy_apply(&g, op, lazy_array(&g, a), lazy_array(&g, b)), out);
}

#define DEFINE_1(ID, name)                                                                         \
    ag_status ag_##name(const ag_array *x, ag_array **out)                                         \
    {                                                                                              \
        REQUIRE(x);                                                                                \
        return apply(AG_OP_##ID, x, x, out);                                                       \
    }
#define DEFINE_2(ID, name)                                                                         \
    ag_status ag_##name(const ag_array *a, const ag_array *b, ag_array **out)                      \
    {                                                                                              \
        return apply(AG_OP_##ID, a, b, out);                                                       \
    }
#define DEFINE(ID, name, arity, ...) DEFINE_##arity(ID, name)
AG_OPERATIONS(DEFINE)

ag_status ag_angle(const ag_array *x, ag_array **out)
{
    REQUIRE(x);
    graph g;
    graph_begin(&g, x->queue);
    return deliver_one(&g, lazy_angle(&g, lazy_array(&g, x)), out);
}

ag_status ag_where(const ag_array *condition, const ag_array *a, const ag_array *b, ag_array **out)
{
    REQUIRE(condition);
    graph g;
    graph_begin(&g, condition->queue);
    lazy *chosen = lazy_where(&g, lazy_array(&g, condition), lazy_array(&g, a), lazy_array(&g, b));
    return deliver_one(&g, chosen, out);
}

ag_status ag_clip(const ag_array *x, const ag_array *min, const ag_array *max, ag_array **out)
{
    REQUIRE(x);
    graph g;
    graph_begin(&g, x->queue);
    lazy *low = min ? lazy_array(&g, min) : NULL, *high = max ? lazy_array(&g, max) : NULL;
    return deliver_one(&g, lazy_clip(&g, lazy_array(&g, x), low, high), out);
}

ag_status ag_astype(const ag_array *x, ag_dtype dtype, ag_array **out)
{
    REQUIRE(x);
    graph g;
    graph_begin(&g, x->queue);
    return deliver_one(&g, lazy_cast(&g, lazy_array(&g, x), dtype ? dtype : x->dtype), out);
}

ag_status ag_copy(const ag_array *x, ag_array **out)
{
    return ag_astype(x, AG_DTYPE_DEFAULT, out);
}
