/* Padding. */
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
