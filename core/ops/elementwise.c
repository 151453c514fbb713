/* The public elementwise functions. */
#include "lazy.h"

#include <anygpu/create.h>
#include <anygpu/elementwise.h>

static ag_status apply(ag_op op, const ag_array *a, const ag_array *b, ag_array **out)
{
    REQUIRE(a);
    REQUIRE(b);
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
