/* Sorting, medians and searches. */
#include "core/expr/call.h"

enum { VALUES, POSITIONS };

/* Every kind of sort is the stable one. */
static ag_status run_sort(call *c)
{
    const ag_array *x;
    int axis, kind = 0;
    bool is_stable = true;
    ag_sort_options options = {.size = sizeof options};
    TRY(arg_optional_axis(c, 1, &axis, &options.axis));
    TRY(arg_choice(c, 2, AG_LIST(const char *, "stable", "quicksort", "mergesort", "heapsort"),
                   &kind));
    TRY(arg_bool(c, 3, &is_stable));
    TRY(arg_array_for_axis(c, 0, 1, &x));
    return (c->function->variant == VALUES ? ag_sort : ag_argsort)(x, &options, c->out);
}

static ag_status run_median(call *c)
{
    const ag_array *x;
    axis_list axes;
    ag_reduce_options options = {.size = sizeof options};
    TRY(arg_axes(c, 1, &axes));
    TRY(arg_bool(c, 2, &options.keepdims));
    TRY(arg_array(c, 0, &x));
    options.axes = axes.axes;
    options.axis_count = axes.count;
    return ag_median(x, &options, c->out);
}

static ag_status run_searchsorted(call *c)
{
    const ag_array *sorted, *values;
    int side = 0;
    TRY(arg_choice(c, 2, AG_LIST(const char *, "left", "right"), &side));
    TRY(arg_array(c, 0, &sorted));
    TRY(arg_array(c, 1, &values));
    return ag_searchsorted(sorted, values, AG_OPTIONS(ag_search_options, .right = side), c->out);
}

const function sort_functions[] = {
    {"sort", "a|x axis? kind? * stable?", run_sort, AS_FUNCTION, VALUES},
    {"argsort", "a|x axis? kind? * stable?", run_sort, AS_EITHER, POSITIONS},
    {"median", "a axis? * keepdims?", run_median, AS_FUNCTION, 0},
    {"searchsorted", "a|x1 v|x2 side?", run_searchsorted, AS_EITHER, 0},
    {0},
};
