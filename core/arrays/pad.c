/* Padding: the array is copied into the middle, and then each axis in turn gets its borders. */
#include "arrays.h"
#include "core/ops/result.h"

/* The element that stands at each of `count` places from `first` on, where the array's own are 0 to
 * extent - 1. */
static lazy *sources(graph *g, ag_pad_mode mode, int64_t first, int64_t count, int64_t extent)
{
    lazy *places = lazy_ramp(g, AG_SHAPE(count), first, AG_ITEMS_(int64_t, 1));
    if (mode == AG_PAD_EDGE || extent == 1)
        return lazy_clip(g, places, weak_integer(g, 0), weak_integer(g, extent - 1));
    if (mode == AG_PAD_WRAP)
        return APPLY(REMAINDER, places, weak_integer(g, extent));
    bool repeats_edge = mode == AG_PAD_SYMMETRIC;
    int64_t period = 2 * (extent - !repeats_edge);
    lazy *phase = APPLY(REMAINDER, places, weak_integer(g, period));
    return APPLY(MINIMUM, phase, APPLY(SUBTRACT, weak_integer(g, period - repeats_edge), phase));
}

/* `slab` is whole along this axis, and `extent` of it from `before` on is already right. */
static ag_status fill_borders(graph *g, const ag_array *slab, int axis, int64_t before,
                              int64_t extent, const ag_pad_options *options)
{
    const ag_array middle = array_range(slab, axis, before, extent);
    const int64_t starts[] = {0, before + extent}, ends[] = {before, slab->shape[axis]};
    for (int side = 0; side < 2; side++) {
        int64_t width = ends[side] - starts[side];
        ag_array border = array_range(slab, axis, starts[side], width), *to = &border;
        if (width == 0)
            continue;
        lazy *values = options->mode == AG_PAD_CONSTANT
                           ? lazy_fill(g, *options->value, slab->dtype, border.ndim, border.shape)
                           : taken(g, lazy_array(g, &middle),
                                   sources(g, options->mode, starts[side] - before, width, extent),
                                   axis, AG_TAKE_CLIP, NULL);
        TRY(lazy_store(g, values, &to));
    }
    return AG_OK;
}

static ag_status pad_into(graph *g, const ag_array *padded, const ag_array *x,
                          const int64_t *before, const ag_pad_options *options)
{
    ag_array slab = *padded;
    for (int d = 0; d < x->ndim; d++)
        slab = array_range(&slab, d, before[d], x->shape[d]);
    TRY(array_assign(&slab, x));
    for (int d = 0; d < x->ndim; d++) {
        slab = array_range(&slab, d, -before[d], padded->shape[d]);
        TRY(fill_borders(g, &slab, d, before[d], x->shape[d], options));
    }
    return AG_OK;
}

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
    ag_scalar unused;
    TRY(options_read(options, &chosen, sizeof chosen));
    if ((unsigned)chosen.mode > AG_PAD_WRAP)
        return FAIL(AG_ERR_ARGUMENT, "%d is not an ag_pad_mode", (int)chosen.mode);
    if (chosen.value && chosen.mode != AG_PAD_CONSTANT)
        return FAIL(AG_ERR_ARGUMENT, "only a constant pad takes a value");
    chosen.value = chosen.value ? chosen.value : &zero;
    TRY(number_check(chosen.value));
    TRY(number_to_scalar(chosen.value, x->dtype, &unused));
    int64_t before[AG_MAX_DIMS];
    ag_array layout = *x;
    TRY(measure(x, count, widths, chosen.mode, before, &layout));

    graph g;
    graph_begin(&g, x->queue);
    lazy *padded = result_array(&g, out, &layout, x, NULL);
    if (padded && ag_array_size(padded->array) > 0)
        graph_check(&g, pad_into(&g, padded->array, x, before, &chosen));
    return deliver(&g, DELIVERIES({padded, out}));
}
