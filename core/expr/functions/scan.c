/* Running sums and products, and differences. */
#include "core/expr/call.h"

enum { SUMS, PRODUCTS };

static ag_status run_scan(call *c)
{
    const ag_array *x;
    int axis;
    ag_scan_options options = {.size = sizeof options};
    TRY(arg_optional_axis(c, 1, &axis, &options.axis));
    TRY(arg_dtype(c, 2, &options.dtype));
    TRY(arg_array(c, 0, &x));
    return (c->function->variant == SUMS ? ag_cumsum : ag_cumprod)(x, &options, c->out);
}

static ag_status run_diff(call *c)
{
    const ag_array *x;
    int64_t order = 1;
    int axis = -1;
    TRY(arg_integer(c, 1, &order));
    TRY(arg_axis(c, 2, &axis));
    TRY(arg_array(c, 0, &x));
    return ag_diff(x, order, axis, c->out);
}

const function scan_functions[] = {
    {"cumsum|cumulative_sum", "a|x axis? dtype?", run_scan, AS_EITHER, SUMS},
    {"cumprod|cumulative_prod", "a|x axis? dtype?", run_scan, AS_EITHER, PRODUCTS},
    {"diff", "a|x n? axis?", run_diff, AS_FUNCTION, 0},
    {0},
};
