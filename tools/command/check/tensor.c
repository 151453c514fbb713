#include "tensor.h"

#include <inttypes.h>
#include <string.h>

enum { GUARD_ELEMENTS = 1024 };

const layout DENSE = {.name = "dense"};
const layout SHIFTED = {.name = "misaligned", .shift = 1};
const layout PADDED = {.name = "padded", .padding = 1};
const layout STRIDED = {.name = "strided", .gap = 1, .padding = 1};
const layout FLIPPED = {.name = "flipped", .flipped = true};
const layout TRANSPOSED = {.name = "transposed", .order = ORDER_LAST_TWO_SWAPPED};
const layout PADDED_TRANSPOSED = {
    .name = "padded and transposed", .order = ORDER_LAST_TWO_SWAPPED, .padding = 3, .shift = 1};
const layout FORTRAN = {.name = "Fortran-ordered", .order = ORDER_REVERSED};

void next_index(int ndim, const int64_t *shape, int64_t *index)
{
    for (int d = ndim - 1; d >= 0 && ++index[d] == shape[d]; d--)
        index[d] = 0;
}

value *element_at(const tensor *t, int ndim, const int64_t *index)
{
    int64_t position = 0;
    for (int d = 0; d < t->ndim; d++)
        position = position * t->shape[d] + (t->shape[d] == 1 ? 0 : index[ndim - t->ndim + d]);
    return &t->values[position];
}

list_text show_list(int count, const int64_t *items)
{
    list_text shown = {"("};
    for (int i = 0; i <= count; i++) {
        size_t used = strlen(shown.text), room = sizeof shown.text - used;
        if (i < count)
            snprintf(shown.text + used, room, "%s%" PRId64, i ? ", " : "", items[i]);
        else
            snprintf(shown.text + used, room, ")");
    }
    return shown;
}

/* The byte offset in the base of the element at an index. */
static size_t offset_of(const tensor *t, const int64_t *index)
{
    int64_t position = t->origin;
    for (int d = 0; d < t->ndim; d++)
        position += index[d] * t->strides[d];
    return (size_t)position * ag_dtype_size(t->dtype);
}

static size_t bytes_of(const ag_array *x)
{
    return (size_t)ag_array_size(x) * ag_dtype_size(ag_array_dtype(x));
}

static unsigned char *download(checker *c, const ag_array *x)
{
    unsigned char *bytes = allocate(c, bytes_of(x), 1);
    return expect_ok(c, ag_download(x, bytes, bytes_of(x))) ? bytes : NULL;
}

static void expect_untouched(checker *c, const tensor *t)
{
    unsigned char *now = download(c, t->base);
    if (!now)
        return;
    size_t size = ag_dtype_size(t->dtype), total = bytes_of(t->base), first = 0;
    int64_t index[AG_MAX_DIMS] = {0};
    for (int64_t i = 0; t->is_written && i < t->size; i++, next_index(t->ndim, t->shape, index))
        memcpy(now + offset_of(t, index), t->image + offset_of(t, index), size);
    if (memcmp(now, t->image, total) == 0)
        return;
    while (now[first] == t->image[first])
        first++;
    expect(c, false, "%s, %" PRId64 " elements from its first",
           t->is_written ? "wrote outside the output" : "changed an input",
           (int64_t)(first / size) - t->origin);
}

static void finish_tensor(checker *c, void *data)
{
    tensor *t = data;
    if (t->base)
        expect_untouched(c, t);
    ag_array_release(t->array);
    ag_array_release(t->base);
}

tensor *new_tensor(checker *c, ag_dtype dtype, int ndim, const int64_t *shape)
{
    tensor *t = allocate(c, 1, sizeof *t);
    *t = (tensor){.dtype = dtype, .ndim = ndim, .size = 1};
    for (int d = 0; d < ndim; d++)
        t->size *= t->shape[d] = shape[d];
    t->values = allocate(c, t->size, sizeof *t->values);
    return t;
}

tensor *tensor_like(checker *c, const tensor *t)
{
    tensor *copy = new_tensor(c, t->dtype, t->ndim, t->shape);
    memcpy(copy->values, t->values, t->size * sizeof *t->values);
    return copy;
}

tensor *random_tensor(checker *c, ag_dtype dtype, int ndim, const int64_t *shape)
{
    tensor *t = new_tensor(c, dtype, ndim, shape);
    for (int64_t i = 0; i < t->size; i++) {
        real re = is_inexact(dtype)  ? random_between(c, -1, 1)
                  : dtype == AG_BOOL ? (real)random_below(c, 2)
                                     : (real)random_bits(c);
        real im = is_complex(dtype) ? random_between(c, -1, 1) : 0;
        t->values[i] = rounded(dtype, make_value(re, im));
    }
    return t;
}

tensor *tensor_of(checker *c, ag_dtype dtype, int ndim, const int64_t *shape, int count,
                  const double *values)
{
    tensor *t = new_tensor(c, dtype, ndim, shape);
    for (int64_t i = 0; i < t->size; i++)
        t->values[i] = rounded(dtype, values[i % count]);
    return t;
}

/* How to cut a view out of a base: a run of it, reshaped to a block, sliced and transposed. */
typedef struct carving {
    int64_t first, length;
    int64_t block[AG_MAX_DIMS];
    ag_index slices[AG_MAX_DIMS];
    int axes[AG_MAX_DIMS];
} carving;

/* Also works out t's origin and strides. Each order is its own inverse. */
static carving plan_view(tensor *t, const layout *how)
{
    carving cut = {.first = GUARD_ELEMENTS + how->shift, .length = 1};
    int last = t->ndim - 1;
    t->origin = cut.first;
    for (int d = last; d >= 0; d--) {
        bool swapped = how->order == ORDER_LAST_TWO_SWAPPED && last > 0 && d >= last - 1;
        int axis = how->order == ORDER_REVERSED ? last - d : swapped ? 2 * last - 1 - d : d;
        int64_t step = d == last ? 1 + how->gap : 1, span = t->shape[axis] * step;
        bool flipped = how->flipped && span > 0;
        cut.axes[d] = axis;
        cut.block[d] = span + how->padding;
        cut.slices[d] = flipped ? (ag_index)AG_RANGE(span - step, AG_OPEN, -step)
                                : (ag_index)AG_RANGE(0, span, step);
        t->strides[axis] = (flipped ? -step : step) * cut.length;
        t->origin += flipped ? (span - step) * cut.length : 0;
        cut.length *= cut.block[d];
    }
    return cut;
}

static ag_status carve(checker *c, tensor *t, const carving *cut)
{
    ag_array **run = array_slot(c), **block = array_slot(c), **sliced = array_slot(c);
    ag_status status =
        ag_slice(t->base, AG_INDEX(AG_RANGE(cut->first, cut->first + cut->length, 1)), run);
    if (status == AG_OK)
        status = ag_reshape(*run, t->ndim, cut->block, block);
    if (status == AG_OK)
        status = ag_slice(*block, t->ndim, cut->slices, sliced);
    return status ? status : ag_transpose(*sliced, t->ndim, cut->axes, &t->array);
}

/* Each base has a poison of its own, so that copying one over another shows. */
static void poison(checker *c, ag_dtype dtype, unsigned char *image, size_t bytes)
{
    unsigned char mark = (unsigned char)(0x81 + random_below(c, 0x7e));
    memset(image, is_inexact(dtype) ? 0xff : 0xa5, bytes);
    for (size_t i = 0, step = (size_t)facts_of(dtype)->bits / 8; i < bytes; i += step)
        image[i] = mark;
}

static void create_twin(checker *c, tensor *t, const layout *how, bool with_values)
{
    carving cut = plan_view(t, how);
    int64_t length = cut.first + cut.length + GUARD_ELEMENTS, index[AG_MAX_DIMS] = {0};
    size_t bytes = (size_t)length * ag_dtype_size(t->dtype);
    t->image = allocate(c, bytes, 1);
    poison(c, t->dtype, t->image, bytes);
    for (int64_t i = 0; with_values && i < t->size; i++, next_index(t->ndim, t->shape, index))
        encode(t->dtype, t->values[i], t->image + offset_of(t, index));
    if (expect_ok(c, ag_upload(c->queue, t->image, bytes, t->dtype, 1, &length, &t->base)))
        expect_ok(c, carve(c, t, &cut));
}

ag_array *place(checker *c, tensor *t, const layout *how)
{
    create_twin(c, t, how, true);
    defer(c, finish_tensor, t);
    return t->array;
}

ag_array **result(checker *c, tensor *t, const layout *how)
{
    if (how)
        create_twin(c, t, how, false);
    else
        plan_view(t, &DENSE);
    t->origin = how ? t->origin : 0;
    defer(c, finish_tensor, t);
    return overwrite(t);
}

ag_array **overwrite(tensor *t)
{
    t->is_written = true;
    return &t->array;
}

static bool expect_form(checker *c, const tensor *t)
{
    const ag_array *x = t->array;
    if (!expect(c, x != NULL, "gave no array"))
        return false;
    list_text shape = show_list(ag_array_ndim(x), ag_array_shape(x));
    list_text wanted = show_list(t->ndim, t->shape);
    return expect(c, ag_array_dtype(x) == t->dtype, "gave %s, not %s",
                  ag_dtype_name(ag_array_dtype(x)), ag_dtype_name(t->dtype)) &&
           expect(c, strcmp(shape.text, wanted.text) == 0, "gave shape %s, not %s", shape.text,
                  wanted.text);
}

const value *fetch(checker *c, const tensor *t)
{
    if (c->case_failed || c->part_failed || !expect_form(c, t))
        return NULL;
    const unsigned char *bytes = download(c, t->base ? t->base : t->array);
    if (!bytes)
        return NULL;
    value *values = allocate(c, t->size, sizeof *values);
    int64_t index[AG_MAX_DIMS] = {0};
    for (int64_t i = 0; i < t->size; i++, next_index(t->ndim, t->shape, index))
        values[i] = decode(t->dtype, bytes + offset_of(t, index));
    return values;
}
