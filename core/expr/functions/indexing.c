/* Indexing by arrays, counting, padding and windows. */
#include "core/expr/call.h"

enum { TAKE, TAKE_ALONG };

static ag_status run_take(call *c)
{
    const ag_array *x, *indices;
    int axis, mode = AG_TAKE_RAISE;
    ag_take_options options = {.size = sizeof options};
    TRY(arg_optional_axis(c, 2, &axis, &options.axis));
    TRY(arg_choice(c, 3, AG_LIST(const char *, "raise", "wrap", "clip"), &mode));
    options.mode = mode;
    TRY(arg_array(c, 1, &indices));
    TRY(arg_array_for_axis(c, 0, 2, &x));
    return (c->function->variant == TAKE ? ag_take : ag_take_along_axis)(x, indices, &options,
                                                                         c->out);
}

static ag_status run_bincount(call *c)
{
    const ag_array *x;
    ag_bincount_options options = {.size = sizeof options};
    TRY(arg_integer(c, 2, &options.minlength));
    TRY(arg_array(c, 0, &x));
    if (arg_given(c, 1))
        TRY(arg_array(c, 1, &options.weights));
    return ag_bincount(x, &options, c->out);
}

/* A number, a pair, or for each axis a pair or a number in brackets. */
static ag_status read_widths(call *c, int *count, int64_t *widths)
{
    const value whole = *c->args[1];
    bool is_nested = value_is_sequence(&whole) && whole.sequence->depth > 1;
    int parts = is_nested ? whole.sequence->count : 1;
    for (*count = 0; *count < 2 * parts; *count += 2) {
        integers pair;
        *c->args[1] = is_nested ? whole.sequence->items[*count / 2] : whole;
        TRY(arg_integers(c, 1, &pair));
        if (pair.count < 1 || pair.count > 2 || parts > AG_MAX_DIMS)
            return FAIL(AG_ERR_SHAPE, "`pad_width` is a number, a pair, or a pair for each axis");
        widths[*count] = pair.items[0];
        widths[*count + 1] = pair.items[pair.count - 1];
    }
    return AG_OK;
}

static ag_status run_pad(call *c)
{
    const ag_array *x;
    int count, mode = AG_PAD_CONSTANT;
    int64_t widths[2 * AG_MAX_DIMS];
    ag_number constant = number_int(0);
    TRY(read_widths(c, &count, widths));
    TRY(arg_choice(c, 2, AG_LIST(const char *, "constant", "edge", "reflect", "symmetric", "wrap"),
                   &mode));
    TRY(arg_number(c, 3, &constant));
    TRY(arg_array(c, 0, &x));
    const ag_pad_options options = {sizeof options, mode, arg_given(c, 3) ? &constant : NULL};
    return ag_pad(x, count, widths, &options, c->out);
}

static ag_status run_sliding_window_view(call *c)
{
    const ag_array *x;
    integers windows;
    axis_list axes;
    TRY(arg_integers(c, 1, &windows));
    TRY(arg_axes(c, 2, &axes));
    if (axes.axes && axes.count != windows.count)
        return FAIL(AG_ERR_SHAPE, "`window_shape` and `axis` must be as long");
    TRY(arg_array(c, 0, &x));
    return ag_sliding_window_view(x, windows.count, windows.items, axes.axes, c->out);
}

const function indexing_functions[] = {
    {"take", "a|x indices axis? * mode?", run_take, AS_EITHER, TAKE},
    {"take_along_axis", "arr|x indices axis? * mode?", run_take, AS_FUNCTION, TAKE_ALONG},
    {"bincount", "x weights? minlength?", run_bincount, AS_FUNCTION, 0},
    {"pad", "array pad_width mode? * constant_values?", run_pad, AS_FUNCTION, 0},
    {"sliding_window_view", "x window_shape axis?", run_sliding_window_view,
     AS_FUNCTION | MAKES_VIEW, 0},
    {0},
};
