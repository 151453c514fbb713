/* Indexing by arrays, and padding. */
#include "groups.h"
#include "lines.h"

#include <string.h>

static const char *const take_modes[] = {"raise", "wrap", "clip"};

static int64_t in_range(value index, int64_t extent, ag_take_mode mode)
{
    if (mode == AG_TAKE_CLIP)
        return (int64_t)fminl(fmaxl(creall(index), 0), extent - 1);
    return (int64_t)(((integer)creall(index) % extent + extent) % extent);
}

/* Where the mode allows it, half of them are anywhere in their type. */
static tensor *random_indices(checker *c, ag_dtype dtype, extents e, int64_t extent,
                              ag_take_mode mode)
{
    tensor *indices = random_tensor(c, dtype, e.ndim, e.shape);
    int64_t least = lowest(dtype) < 0 ? -extent : 0;
    for (int64_t i = 0; i < indices->size; i++)
        if (mode == AG_TAKE_RAISE || i % 2)
            indices->values[i] = least + random_below(c, extent - least);
        else if (i < 4)
            indices->values[i] = i ? lowest(dtype) : largest(dtype);
    return indices;
}

typedef struct taking {
    ag_dtype dtype, index_type;
    extents from, by;
    int axis;
    ag_take_mode mode;
    const layout *lying;
} taking;

static bool begin_taking(checker *c, const char *name, const taking *t)
{
    return begin_case(c, t->dtype, "%s from %s %s %s by %s %s, %s", name, t->lying->name,
                      show_list(t->from.ndim, t->from.shape).text, AXIS_TEXT(t->axis),
                      ag_dtype_name(t->index_type), show_list(t->by.ndim, t->by.shape).text,
                      take_modes[t->mode]);
}

#define TAKE_OPTIONS(t) AG_OPTIONS(ag_take_options, .axis = AXIS_OPTION((t).axis), .mode = (t).mode)

static void take(checker *c, taking t)
{
    if (!begin_taking(c, "take", &t))
        return;
    tensor *x = random_tensor(c, t.dtype, t.from.ndim, t.from.shape);
    lines from = lines_of(x, t.axis);
    tensor *indices = random_indices(c, t.index_type, t.by, from.length, t.mode);
    extents e = t.axis == FLATTENED ? t.by : (extents){0};
    for (int d = 0; d < x->ndim && t.axis != FLATTENED; d++)
        for (int k = 0; k < (d == t.axis ? t.by.ndim : 1); k++)
            e.shape[e.ndim++] = d == t.axis ? t.by.shape[k] : x->shape[d];
    tensor *out = new_tensor(c, t.dtype, e.ndim, e.shape);
    const lines to = {from.count, indices->size, from.step};
    for (int64_t line = 0; line < to.count; line++)
        for (int64_t i = 0; i < to.length; i++)
            out->values[on_line(to, line, i)] =
                x->values[on_line(from, line, in_range(indices->values[i], from.length, t.mode))];
    expect_ok(c, ag_take(place(c, x, t.lying), place(c, indices, &DENSE), TAKE_OPTIONS(t),
                         result(c, out, &DENSE)));
    expect_exact(c, out);
}

static void take_along(checker *c, taking t)
{
    if (!begin_taking(c, "take_along_axis", &t))
        return;
    tensor *x = random_tensor(c, t.dtype, t.from.ndim, t.from.shape);
    tensor *indices = random_indices(c, t.index_type, t.by, x->shape[t.axis], t.mode);
    int64_t shape[AG_MAX_DIMS], index[AG_MAX_DIMS] = {0}, source[AG_MAX_DIMS];
    for (int d = 0; d < x->ndim; d++)
        shape[d] = d == t.axis || x->shape[d] == 1 ? t.by.shape[d] : x->shape[d];
    tensor *out = new_tensor(c, t.dtype, x->ndim, shape);
    for (int64_t i = 0; i < out->size; i++, next_index(x->ndim, shape, index)) {
        memcpy(source, index, sizeof index);
        source[t.axis] = in_range(*element_at(indices, x->ndim, index), x->shape[t.axis], t.mode);
        out->values[i] = *element_at(x, x->ndim, source);
    }
    expect_ok(c, ag_take_along_axis(place(c, x, t.lying), place(c, indices, &DENSE),
                                    TAKE_OPTIONS(t), result(c, out, &DENSE)));
    expect_exact(c, out);
}

enum { EXTENT = 3001 };

/* The output is placed as an input, so that any write to it fails the case. */
static void out_of_range(checker *c, ag_dtype index_type, real index)
{
    if (!begin_case(c, index_type, "index %.0Lf in an axis of %d", index, EXTENT))
        return;
    const extents e = EXTENTS(EXTENT);
    tensor *x = random_tensor(c, AG_F32, 1, e.shape), *out = random_tensor(c, AG_F32, 1, e.shape);
    tensor *indices = random_indices(c, index_type, e, EXTENT, AG_TAKE_RAISE);
    indices->values[1234] = indices->values[2999] = index;
    place(c, x, &DENSE);
    place(c, indices, &DENSE);
    place(c, out, &DENSE);
    for (int along = 0; along <= 1; along++) {
        ag_status status =
            (along ? ag_take_along_axis : ag_take)(x->array, indices->array, NULL, &out->array);
        expect_status(c, status, AG_ERR_INDEX);
        const char *message = ag_error_message();
        expect(c, strstr(message, format_text(c, "index %.0Lf, at place 1234 ", index)),
               "named another index: %s", message);
    }
}

static void over_inputs(checker *c)
{
    if (!begin_case(c, AG_I64, "take over its source and its indices"))
        return;
    tensor *x = random_indices(c, AG_I64, (extents)EXTENTS(EXTENT), EXTENT, AG_TAKE_RAISE);
    tensor *out = tensor_like(c, x);
    for (int64_t i = 0; i < EXTENT; i++)
        out->values[i] = x->values[in_range(x->values[i], EXTENT, AG_TAKE_RAISE)];
    place(c, x, &DENSE);
    expect_ok(c, ag_take(x->array, x->array, NULL, overwrite(x)));
    x->values = out->values;
    expect_exact(c, x);
}

static void takes(checker *c)
{
    static const ag_dtype sizes[] = {AG_BOOL, AG_F16, AG_F32, AG_I64, AG_C128};
    static const ag_dtype index_types[] = {AG_I8, AG_I64, AG_U64};
    const extents block = EXTENTS(7, 31, 12), list = EXTENTS(300), none = EXTENTS(0), one = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++)
        take(c, (taking){sizes[i], AG_I64, block, list, 1, AG_TAKE_WRAP, &SHIFTED});
    /* Long runs of neighbours have a kernel of their own, and move in pieces as wide as can be. */
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++)
        for (int64_t run = 128; run <= 131; run++) {
            const extents rows = EXTENTS(3, 9, run), few = EXTENTS(2, 5);
            take(c, (taking){sizes[i], AG_I64, rows, few, 1, AG_TAKE_WRAP, &DENSE});
            take(c, (taking){sizes[i], AG_I64, rows, few, 1, AG_TAKE_CLIP, &SHIFTED});
        }
    for (ag_take_mode mode = AG_TAKE_RAISE; mode <= AG_TAKE_CLIP; mode++) {
        for (size_t i = 0; i < ARRAY_LENGTH(index_types); i++)
            take(c, (taking){AG_F32, index_types[i], block, list, 2, mode, &DENSE});
        take(c, (taking){AG_F32, AG_I64, block, none, 1, mode, &DENSE});
        take_along(c, (taking){AG_F32, AG_I64, block, EXTENTS(7, 50, 12), 1, mode, &DENSE});
    }
    for (int axis = 0; axis < 3; axis++) {
        take(c, (taking){AG_F32, AG_I64, block, EXTENTS(3, 5), axis, AG_TAKE_CLIP, &FLIPPED});
        take(c, (taking){AG_F32, AG_I64, block, one, axis, AG_TAKE_CLIP, &STRIDED});
        take_along(c, (taking){AG_F32, AG_I64, block, block, axis, AG_TAKE_CLIP, &FORTRAN});
    }
    take(c, (taking){AG_F32, AG_I64, block, list, FLATTENED, AG_TAKE_WRAP, &TRANSPOSED});
    take(c, (taking){AG_F32, AG_I64, one, list, FLATTENED, AG_TAKE_WRAP, &DENSE});
    take(c, (taking){AG_F32, AG_I64, EXTENTS(0, 5), list, 1, AG_TAKE_WRAP, &DENSE});
    take_along(
        c, (taking){AG_F32, AG_I64, EXTENTS(1, 31, 12), EXTENTS(4, 1, 9), 2, AG_TAKE_WRAP, &DENSE});
    out_of_range(c, AG_I64, -EXTENT - 1);
    out_of_range(c, AG_I64, 0x1p32L);
    out_of_range(c, AG_I64, lowest(AG_I64));
    out_of_range(c, AG_U64, largest(AG_U64));
    over_inputs(c);
}

/* Folds a place outside an axis back, one reflection or turn at a time. -1 is the constant. */
static int64_t pad_source(ag_pad_mode mode, int64_t at, int64_t extent)
{
    while (at < 0 || at >= extent) {
        if (mode == AG_PAD_CONSTANT)
            return -1;
        if (mode == AG_PAD_EDGE || extent == 1)
            return at < 0 ? 0 : extent - 1;
        if (mode == AG_PAD_WRAP)
            at += at < 0 ? extent : -extent;
        else if (mode == AG_PAD_REFLECT)
            at = at < 0 ? -at : 2 * (extent - 1) - at;
        else
            at = at < 0 ? -1 - at : 2 * extent - 1 - at;
    }
    return at;
}

static void pad(checker *c, ag_pad_mode mode, extents e, int count, const int64_t *widths)
{
    static const char *const modes[] = {"constant", "edge", "reflect", "symmetric", "wrap"};
    if (!begin_case(c, AG_F32, "%s pad of %s by %s", modes[mode], show_list(e.ndim, e.shape).text,
                    show_list(count, widths).text))
        return;
    int64_t shape[AG_MAX_DIMS], index[AG_MAX_DIMS] = {0}, source[AG_MAX_DIMS];
    for (int d = 0; d < e.ndim; d++)
        shape[d] = widths[2 * d % count] + e.shape[d] + widths[(2 * d + 1) % count];
    tensor *x = random_tensor(c, AG_F32, e.ndim, e.shape);
    tensor *out = new_tensor(c, AG_F32, e.ndim, shape);
    const ag_number constant = {.kind = AG_NUMBER_INT, .integer = 7};
    for (int64_t i = 0; i < out->size; i++, next_index(e.ndim, shape, index)) {
        bool is_constant = false;
        for (int d = 0; d < e.ndim; d++) {
            source[d] = pad_source(mode, index[d] - widths[2 * d % count], e.shape[d]);
            is_constant |= source[d] < 0;
        }
        out->values[i] = is_constant ? constant.integer : *element_at(x, e.ndim, source);
    }
    const ag_pad_options *options = AG_OPTIONS(ag_pad_options, .mode = mode,
                                               .value = mode == AG_PAD_CONSTANT ? &constant : NULL);
    expect_ok(c, ag_pad(place(c, x, &DENSE), count, widths, options, result(c, out, &DENSE)));
    expect_exact(c, out);
}

static void windows(checker *c, const layout *lying)
{
    enum { ROWS = 9, COLUMNS = 40, HIGH = 3, WIDE = 5 };
    if (!begin_case(c, AG_F32, "sliding windows over a %s matrix", lying->name))
        return;
    tensor *x = random_tensor(c, AG_F32, AG_SHAPE(ROWS, COLUMNS));
    tensor *out = new_tensor(c, AG_F32, AG_SHAPE(ROWS - HIGH + 1, COLUMNS - WIDE + 1, WIDE, HIGH));
    int64_t at[4] = {0};
    for (int64_t i = 0; i < out->size; i++, next_index(4, out->shape, at))
        out->values[i] = x->values[(at[0] + at[3]) * COLUMNS + at[1] + at[2]];
    ag_array **view = array_slot(c);
    expect_ok(c, ag_sliding_window_view(place(c, x, lying), AG_LIST(int64_t, WIDE, HIGH),
                                        AG_ITEMS_(int, -1, 0), view));
    expect_ok(c, ag_copy(*view, result(c, out, &DENSE)));
    expect_exact(c, out);
    expect(c, ag_negative(out->array, view) != AG_OK, "wrote into windows that overlap");
}

void check_indexing(checker *c)
{
    take(c, (taking){AG_F32, AG_I64, EXTENTS(50, 9), EXTENTS(300), 0, AG_TAKE_CLIP, &DENSE});
    out_of_range(c, AG_I64, EXTENT);
    if (c->quick)
        return;
    takes(c);
    for (ag_pad_mode mode = AG_PAD_CONSTANT; mode <= AG_PAD_WRAP; mode++) {
        pad(c, mode, (extents)EXTENTS(5, 41), AG_LIST(int64_t, 13, 22, 0, 3));
        pad(c, mode, (extents)EXTENTS(1, 2), AG_LIST(int64_t, 4, 5));
    }
    pad(c, AG_PAD_REFLECT, (extents)EXTENTS(4, 5, 6), AG_LIST(int64_t, 2));
    pad(c, AG_PAD_CONSTANT, (extents)EXTENTS(0, 3), AG_LIST(int64_t, 2));
    pad(c, AG_PAD_EDGE, (extents){0}, AG_LIST(int64_t, 2));
    windows(c, &DENSE);
    windows(c, &FLIPPED);
}
