/* The public elementwise functions. */
#include "core/runtime/dispatch.h"
#include "lazy.h"
#include "result.h"

#include <anygpu/create.h>
#include <anygpu/elementwise.h>

static bool are_alike_and_dense(const ag_array *a, const ag_array *b)
{
    return a->queue == b->queue && a->dtype == b->dtype &&
           shape_equal(a->ndim, a->shape, b->ndim, b->shape) && array_is_contiguous(a) &&
           array_is_contiguous(b) && ag_array_size(a) > 0;
}

/* The job that the graph would make of such arrays and a new output. Going straight to it saves a
 * third of the host's work, which is most of what a small call costs beyond the launch. */
static ag_status apply_dense(ag_op op, const ag_array *a, const ag_array *b, ag_dtype result,
                             ag_array **out)
{
    ag_array *target;
    TRY(array_new(a->queue, result, a->ndim, a->shape, &target));
    const ag_operand inputs[] = {{array_address(a), a->dtype, {1}},
                                 {array_address(b), b->dtype, {1}}};
    int input_count = a == b ? 1 : 2;
    ag_node nodes[3] = {{AG_OP_INPUT, a->dtype, {0}}, {AG_OP_INPUT, b->dtype, {1}}};
    nodes[input_count] = (ag_node){op, result, {0, input_count - 1}};
    ag_elementwise_job job = {
        .size = sizeof job,
        .ndim = 1,
        .shape = {ag_array_size(a)},
        .output = {array_address(target), result, {1}},
        .inputs = inputs,
        .input_count = input_count,
        .map = {nodes, input_count + 1},
    };
    return result_end(out, target, dispatch(a->queue, AG_DOMAIN_ELEMENTWISE, &job));
}

static ag_status apply(ag_op op, const ag_array *a, const ag_array *b, ag_array **out)
{
    REQUIRE(a);
    REQUIRE(b);
    ag_dtype result = native_result_type(op, a->dtype);
    if (result && out && !*out && are_alike_and_dense(a, b))
        return apply_dense(op, a, b, result, out);

    graph g;
    graph_begin(&g, a->queue);
    lazy *first = lazy_array(&g, a), *second = b == a ? first : lazy_array(&g, b);
    return graph_end(&g, lazy_store(&g, lazy_apply(&g, op, first, second), out));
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
    return graph_end(&g, lazy_store(&g, lazy_angle(&g, lazy_array(&g, x)), out));
}

ag_status ag_where(const ag_array *condition, const ag_array *a, const ag_array *b, ag_array **out)
{
    REQUIRE(condition);
    graph g;
    graph_begin(&g, condition->queue);
    lazy *chosen = lazy_where(&g, lazy_array(&g, condition), lazy_array(&g, a), lazy_array(&g, b));
    return graph_end(&g, lazy_store(&g, chosen, out));
}

ag_status ag_clip(const ag_array *x, const ag_array *min, const ag_array *max, ag_array **out)
{
    REQUIRE(x);
    graph g;
    graph_begin(&g, x->queue);
    lazy *low = min ? lazy_array(&g, min) : NULL, *high = max ? lazy_array(&g, max) : NULL;
    return graph_end(&g, lazy_store(&g, lazy_clip(&g, lazy_array(&g, x), low, high), out));
}

ag_status ag_astype(const ag_array *x, ag_dtype dtype, ag_array **out)
{
    REQUIRE(x);
    graph g;
    graph_begin(&g, x->queue);
    return graph_end(
        &g, lazy_store(&g, lazy_cast(&g, lazy_array(&g, x), dtype ? dtype : x->dtype), out));
}

ag_status ag_copy(const ag_array *x, ag_array **out)
{
    return ag_astype(x, AG_DTYPE_DEFAULT, out);
}
