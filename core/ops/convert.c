/* Making an array of a value, copying one, and changing its type. */
#include "core/graph/repeat.h"
#include "table/call.h"

static lazy *build_cast(graph *g, const void *dtype, lazy *const *arrays)
{
    return lazy_cast(g, arrays[0], *(const ag_dtype *)dtype);
}

ag_status ag_astype(const ag_array *x, ag_dtype dtype, ag_array **out)
{
    REQUIRE(x);
    dtype = dtype ? dtype : x->dtype;
    return graph_call(build_cast, &dtype, sizeof dtype, 1, &x, out);
}

ag_status ag_copy(const ag_array *x, ag_array **out)
{
    return ag_astype(x, AG_DTYPE_DEFAULT, out);
}

static ag_status run_astype(call *c)
{
    lazy *x;
    ag_dtype dtype = AG_DTYPE_DEFAULT;
    TRY(arg_array(c, 0, &x));
    TRY(arg_dtype(c, 1, &dtype));
    return value_to_array(c->heap, c->args[0], dtype, &c->result);
}

static ag_status run_asarray(call *c)
{
    ag_dtype dtype = c->function->variant;
    TRY(arg_dtype(c, 1, &dtype));
    if (dtype)
        TRY(dtype_check(ag_queue_device(call_queue(c)), dtype));
    bool copies = false;
    TRY(arg_bool(c, 2, &copies));
    TRY(value_to_array(c->heap, c->args[0], dtype, &c->result));
    return copies ? call_return(c, lazy_copy(call_graph(c), c->result.array)) : AG_OK;
}

#define TYPE_ROW(ID, tag, name, ...)                                                               \
    {name "(x): Converts to this type", run_asarray, AS_FUNCTION, AG_##ID},

const function convert_functions[] = {
    {"astype(x dtype * copy?): Converts to another type", run_astype, AS_EITHER, 0},
    {"array(object|a|obj dtype? * copy?): Makes a new array of a list, a number or an array",
     run_asarray, AS_FUNCTION, 0},
    {"asarray(a|object|obj dtype? * copy?): As array, but with no copy of what is one already",
     run_asarray, AS_FUNCTION | MAKES_VIEW, 0},
    {"copy(a): A copy", run_asarray, AS_EITHER, 0},
    AG_TYPES(TYPE_ROW){0},
};
