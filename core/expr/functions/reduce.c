/* The reductions. */
#include "core/expr/call.h"

/* Takes the place of each parameter that the function has; the others are 0. */
static ag_status reduce(call *c, int dtype, int ddof, int keepdims)
{
    ag_reduce_options options = {.size = sizeof options};
    lazy *x;
    axis_list axes;
    TRY(arg_array(c, 0, &x));
    TRY(arg_axes(c, 1, &axes));
    options.axes = axes.axes;
    options.axis_count = axes.count;
    if (dtype)
        TRY(arg_dtype(c, dtype, &options.dtype));
    if (ddof)
        TRY(arg_real(c, ddof, &options.ddof));
    TRY(arg_bool(c, keepdims, &options.keepdims));
    return call_return(c, lazy_reduce(call_graph(c), c->function->variant, x, &options));
}

#define PLAIN "a|x axis? * keepdims?", run_plain
static ag_status run_plain(call *c)
{
    return reduce(c, 0, 0, 2);
}

#define TYPED "a|x axis? dtype? * keepdims?", run_typed
static ag_status run_typed(call *c)
{
    return reduce(c, 2, 0, 3);
}

#define SPREAD "a|x axis? dtype? * ddof|correction? keepdims?", run_spread
static ag_status run_spread(call *c)
{
    return reduce(c, 2, 3, 4);
}

const function reduce_functions[] = {
    {"sum", TYPED, AS_EITHER, REDUCE_SUM},
    {"prod", TYPED, AS_EITHER, REDUCE_PROD},
    {"mean", TYPED, AS_EITHER, REDUCE_MEAN},
    {"var", SPREAD, AS_EITHER, REDUCE_VAR},
    {"std", SPREAD, AS_EITHER, REDUCE_STD},
    {"any", PLAIN, AS_EITHER, REDUCE_ANY},
    {"all", PLAIN, AS_EITHER, REDUCE_ALL},
    {"count_nonzero", PLAIN, AS_FUNCTION, REDUCE_COUNT_NONZERO},
    {"min|amin", PLAIN, AS_EITHER, REDUCE_MIN},
    {"max|amax", PLAIN, AS_EITHER, REDUCE_MAX},
    {"argmin", PLAIN, AS_EITHER, REDUCE_ARGMIN},
    {"argmax", PLAIN, AS_EITHER, REDUCE_ARGMAX},
    {0},
};
