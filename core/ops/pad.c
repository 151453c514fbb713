/* Padding, and windows. */
#include "arrays.h"

static ag_status measure(const ag_array *x, int count, const int64_t *widths, ag_pad_mode mode,
                         int64_t *before, ag_array *layout)
{
    if (count != 1 && count != 2 && count != 2 * x->ndim)
        return FAIL(AG_ERR_SHAPE, "pad takes one width, two, or two for each axis of %s, not %d",
                    shape_format(x->ndim, x->shape).text, count);
    for (int d = 0; d < x->ndim; d++) {
        const int64_t *pair = count > 2 ? widths + 2 * d : widths;
        int64_t after = pair[count > 1], *extent = &layout->shape[d];
        before[d] = pair[0];
        if (before[d] < 0 || after < 0)
            return FAIL(AG_ERR_ARGUMENT, "pad takes no negative width");
        if (__builtin_add_overflow(*extent, before[d], extent) ||
            __builtin_add_overflow(*extent, after, extent))
            return FAIL(AG_ERR_SHAPE, "the padded size overflows");
        if (x->shape[d] == 0 && *extent > 0 && mode != AG_PAD_CONSTANT)
            return FAIL(AG_ERR_SHAPE, "axis %d is empty, so only a constant can pad it", d);
    }
    return AG_OK;
}

ag_status ag_pad(const ag_array *x, int count, const int64_t *widths, const ag_pad_options *options,
                 ag_array **out)
{
    REQUIRE(x);
    if (x->ndim)
        REQUIRE(widths);
    const ag_number zero = number_int(0);
    ag_pad_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    if ((unsigned)chosen.mode > AG_PAD_WRAP)
        return FAIL(AG_ERR_ARGUMENT, "%d is not an ag_pad_mode", (int)chosen.mode);
    if (chosen.value && chosen.mode != AG_PAD_CONSTANT)
        return FAIL(AG_ERR_ARGUMENT, "only a constant pad takes a value");
    chosen.value = chosen.value ? chosen.value : &zero;
    TRY(number_check(chosen.value));
    int64_t before[AG_MAX_DIMS];
    ag_array layout = *x;
    TRY(measure(x, count, widths, chosen.mode, before, &layout));

    graph g;
    graph_begin(&g, x->queue);
    static const fold_mode folds[] = {[AG_PAD_CONSTANT] = FOLD_CLAMP,
                                      [AG_PAD_EDGE] = FOLD_CLAMP,
                                      [AG_PAD_REFLECT] = FOLD_REFLECT,
                                      [AG_PAD_SYMMETRIC] = FOLD_SYMMETRIC,
                                      [AG_PAD_WRAP] = FOLD_WRAP};
    if (ag_array_size(x) == 0)
        return deliver_one(&g, lazy_fill(&g, *chosen.value, x->dtype, x->ndim, layout.shape), out);
    lazy *outside =
        chosen.mode == AG_PAD_CONSTANT ? lazy_fill(&g, *chosen.value, x->dtype, 0, NULL) : NULL;
    lazy *padded =
        lazy_fold(&g, lazy_array(&g, x), folds[chosen.mode], before, layout.shape, outside);
    return deliver_one(&g, padded, out);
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
    int64_t widths[2 * AG_MAX_DIMS] = {0};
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

const function pad_functions[] = {
    {"pad(array pad_width mode? * constant_values?): Extends the edges of each axis", run_pad,
     AS_FUNCTION, 0},
    {"sliding_window_view(x window_shape axis?): A view of every window of a shape",
     run_sliding_window_view, AS_FUNCTION | IN_STRIDE_TRICKS | MAKES_VIEW, 0},
    {0},
};
