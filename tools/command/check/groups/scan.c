/* Running sums and products. */
#include "groups.h"
#include "lines.h"

typedef enum combination { SUM, PRODUCT } combination;

static ag_status run(combination how, const ag_array *x, int axis, ag_dtype dtype, ag_array **out)
{
    return (how == SUM ? ag_cumsum : ag_cumprod)(
        x, AG_OPTIONS(ag_scan_options, .axis = AXIS_OPTION(axis), .dtype = dtype), out);
}

static value combined(combination how, ag_dtype dtype, value a, value b)
{
    if (is_inexact(dtype) && !is_complex(dtype))
        return how == SUM ? creall(a) + creall(b) : creall(a) * creall(b);
    if (is_complex(dtype) || dtype == AG_BOOL)
        return how == SUM ? a + b : a * b;
    uint64_t x = low_bits(creall(a)), y = low_bits(creall(b));
    return (real)wrapped(dtype, how == SUM ? x + y : x * y);
}

static tensor *scanned(checker *c, combination how, const tensor *x, int axis, ag_dtype dtype)
{
    tensor *out = axis == FLATTENED ? new_tensor(c, dtype, 1, &x->size)
                                    : new_tensor(c, dtype, x->ndim, x->shape);
    lines l = lines_of(x, axis);
    for (int64_t line = 0; line < l.count; line++)
        for (int64_t i = 0; i < l.length; i++) {
            int64_t at = on_line(l, line, i);
            value next = rounded(dtype, x->values[at]);
            out->values[at] = i ? combined(how, dtype, out->values[at - l.step], next) : next;
        }
    return out;
}

/* Small whole terms, or factors of 8 and 1/8 in turn along each line: no order of work
 * rounds these, so that one lost element shows in a line of any length. */
static tensor *exact_input(checker *c, combination how, ag_dtype dtype, extents e, int axis)
{
    tensor *x = random_tensor(c, dtype, e.ndim, e.shape);
    lines l = lines_of(x, axis);
    for (int64_t i = 0; i < x->size && dtype != AG_BOOL; i++) {
        value *v = &x->values[i];
        if (!is_inexact(dtype))
            *v = (real)wrapped(dtype, low_bits(creall(*v)) | (how == PRODUCT));
        else if (how == SUM)
            *v = make_value(roundl(8 * creall(*v)), roundl(8 * cimagl(*v)));
        else
            *v = copysignl(i / l.step % l.length % 2 ? 8 : 0.125, creall(*v)) *
                 (cimagl(*v) > 0 ? I : 1);
    }
    return x;
}

static ag_dtype default_type(ag_dtype dtype)
{
    return is_inexact(dtype) ? dtype : facts_of(dtype)->kind == 'u' ? AG_U64 : AG_I64;
}

static void scan_as(checker *c, combination how, ag_dtype dtype, ag_dtype asked, extents e,
                    int axis, const layout *lying)
{
    if (!begin_case(c, dtype, "%s of %s %s %s%s%s", how == SUM ? "cumsum" : "cumprod", lying->name,
                    show_list(e.ndim, e.shape).text, AXIS_TEXT(axis), asked ? " as " : "",
                    asked ? ag_dtype_name(asked) : ""))
        return;
    tensor *x = exact_input(c, how, dtype, e, axis);
    tensor *out = scanned(c, how, x, axis, asked ? asked : default_type(dtype));
    expect_ok(c, run(how, place(c, x, lying), axis, asked, result(c, out, lying)));
    expect_gauged(c, out, 0);
}

static void sums(checker *c, ag_dtype dtype, extents e, int axis)
{
    scan_as(c, SUM, dtype, dtype, e, axis, &DENSE);
}

/* Terms of one sign are the worst for a running total: its errors do not cancel. */
static void rounding(checker *c, ag_dtype dtype, extents e)
{
    enum { LIMIT = 128 };
    if (!begin_case(c, dtype, "rounding in cumsum of %s", show_list(e.ndim, e.shape).text))
        return;
    tensor *x = new_tensor(c, dtype, e.ndim, e.shape);
    for (int64_t i = 0; i < x->size; i++)
        x->values[i] = rounded(dtype, random_between(c, 0.09, 0.11));
    tensor *out = scanned(c, SUM, x, 0, dtype), *again = tensor_like(c, out);
    expect_ok(c, run(SUM, place(c, x, &DENSE), 0, dtype, result(c, out, NULL)));
    expect_gauged(c, out, LIMIT);
    expect_ok(c, run(SUM, x->array, 0, dtype, result(c, again, NULL)));
    expect_same(c, out, again);
}

/* Each stays in its own line, and reaches nothing before it. */
static void special_values(checker *c, combination how, int64_t length, int axis)
{
    static const real specials[] = {NAN, INFINITY, -INFINITY, -0.0L, 0, NAN, 1};
    enum { LINES = ARRAY_LENGTH(specials) };
    if (!begin_case(c, AG_F32, "special values in %s of %ld on axis %d",
                    how == SUM ? "cumsum" : "cumprod", (long)length, axis))
        return;
    tensor *x = new_tensor(c, AG_F32, AG_SHAPE(axis ? LINES : length, axis ? length : LINES));
    for (int line = 0; line < LINES; line++)
        for (int64_t i = 0, odd_one = random_below(c, length); i < length; i++)
            x->values[on_line(lines_of(x, axis), line, i)] = i == odd_one ? specials[line]
                                                             : how == SUM ? -0.0L
                                                                          : -1;
    tensor *out = scanned(c, how, x, axis, AG_F32);
    expect_ok(c, run(how, place(c, x, &DENSE), axis, AG_F32, result(c, out, &DENSE)));
    expect_exact(c, out);
}

static void overlaps(checker *c)
{
    enum { LENGTH = 20011 };
    if (!begin_case(c, AG_F32, "cumsum over its input, and one place after it"))
        return;
    tensor *x = exact_input(c, SUM, AG_F32, (extents)EXTENTS(LENGTH), 0);
    place(c, x, &DENSE);
    value *totals = scanned(c, SUM, x, 0, AG_F32)->values, *terms = x->values;
    ag_array **earlier = array_slot(c), **later = array_slot(c);
    expect_ok(c, ag_slice(x->array, AG_INDEX(AG_RANGE(0, -1, 1)), earlier));
    expect_ok(c, ag_slice(x->array, AG_INDEX(AG_RANGE(1, AG_OPEN, 1)), later));
    expect_ok(c, run(SUM, x->array, 0, AG_F32, overwrite(x)));
    x->values = totals;
    expect_exact(c, x);

    expect_ok(c, ag_diff(x->array, 1, 0, earlier));
    expect_ok(c, run(SUM, *earlier, 0, AG_F32, later));
    for (int64_t i = 1; i < LENGTH; i++)
        totals[i] -= terms[0];
    totals[0] = terms[1];
    expect_gauged(c, x, 0);
}

static void fused(checker *c, extents e, int axis)
{
    if (!begin_case(c, AG_F32, "work around a cumsum of %s", show_list(e.ndim, e.shape).text))
        return;
    tensor *x = exact_input(c, SUM, AG_F32, e, axis), *y = exact_input(c, SUM, AG_F32, e, axis);
    tensor *terms = tensor_like(c, x);
    for (int64_t i = 0; i < x->size; i++)
        terms->values[i] = x->values[i] * y->values[i];
    tensor *out = scanned(c, SUM, terms, axis, AG_F32);
    for (int64_t i = 0; i < x->size; i++)
        out->values[i] -= y->values[i];
    expect_ok(c, ag_eval(c->queue, "cumsum(x * y, axis) - y",
                         AG_ARGS(AG_ARRAY("x", place(c, x, &DENSE)),
                                 AG_ARRAY("y", place(c, y, &DENSE)), AG_INT("axis", axis)),
                         result(c, out, &DENSE)));
    expect_gauged(c, out, 0);
}

static tensor *differences(checker *c, const tensor *x, int axis)
{
    int64_t shape[AG_MAX_DIMS];
    for (int d = 0; d < x->ndim; d++)
        shape[d] = x->shape[d] - (d == axis && x->shape[d] > 0);
    tensor *out = new_tensor(c, x->dtype, x->ndim, shape);
    lines from = lines_of(x, axis), to = lines_of(out, axis);
    for (int64_t line = 0; line < to.count; line++)
        for (int64_t i = 0; i < to.length; i++) {
            const value *pair = &x->values[on_line(from, line, i)];
            out->values[on_line(to, line, i)] = rounded(x->dtype, pair[from.step] - pair[0]);
        }
    return out;
}

static void diff(checker *c, ag_dtype dtype, int order, int axis)
{
    if (!begin_case(c, dtype, "diff of order %d on axis %d", order, axis))
        return;
    tensor *x = exact_input(c, SUM, dtype, (extents)EXTENTS(13, 67), axis);
    tensor *out = tensor_like(c, x);
    for (int i = 0; i < order; i++)
        out = differences(c, out, axis);
    expect_ok(c, ag_diff(place(c, x, &DENSE), order, axis, result(c, out, &DENSE)));
    expect_gauged(c, out, 0);
}

static void shapes(checker *c, ag_dtype dtype)
{
    static const extents blocks[] = {
        EXTENTS(1500, 1), EXTENTS(3001, 2),    EXTENTS(1111, 7),    EXTENTS(600, 15),
        EXTENTS(257, 64), EXTENTS(33, 1000),   EXTENTS(3, 9001),    EXTENTS(5, 131, 9),
        EXTENTS(0, 3),    EXTENTS(2, 4500, 3), EXTENTS(2, 3, 0, 2),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(blocks); i++)
        for (int axis = 0; axis < blocks[i].ndim; axis++)
            sums(c, dtype, blocks[i], axis);
    /* A tile is a small multiple of a group's size. */
    for (int64_t edge = 256; edge <= 4352; edge += 256)
        for (int64_t length = edge - 1; length <= edge + 1; length++)
            sums(c, dtype, (extents)EXTENTS(2, length), -1);
    /* Tiles that look back are longer. */
    for (int64_t length = 2 * 21 * 256; length <= 43 * 256 + 1; length += length % 256 ? 255 : 1)
        sums(c, dtype, (extents)EXTENTS(2, length), -1);
    sums(c, dtype, (extents)EXTENTS(2, 26001, 7), 1);
}

static void types(checker *c)
{
    const extents block = EXTENTS(3, 4099);
    for (EACH_TYPE(dtype))
        for (combination how = SUM; how <= PRODUCT; how++)
            for (int axis = 0; axis < 2; axis++)
                scan_as(c, how, dtype, AG_DTYPE_DEFAULT, block, axis, &DENSE);
    for (combination how = SUM; how <= PRODUCT; how++) {
        scan_as(c, how, AG_I8, AG_I8, block, 1, &DENSE);
        scan_as(c, how, AG_U32, AG_U32, block, 1, &DENSE);
        scan_as(c, how, AG_BOOL, AG_BOOL, block, 0, &DENSE);
    }
    scan_as(c, PRODUCT, AG_F32, AG_F32, (extents)EXTENTS(100003), 0, &DENSE);
    scan_as(c, PRODUCT, AG_I64, AG_I64, (extents)EXTENTS(20011), 0, &DENSE);
    scan_as(c, SUM, AG_F16, AG_F32, block, 1, &DENSE);
}

void check_scan(checker *c)
{
    sums(c, AG_F32, (extents)EXTENTS(2, 9001), 1);
    scan_as(c, PRODUCT, AG_F32, AG_F32, (extents)EXTENTS(301, 5), 0, &SHIFTED);
    sums(c, AG_F32, (extents)EXTENTS(40009), 0);
    if (c->quick)
        return;
    types(c);
    shapes(c, AG_F32);
    shapes(c, AG_I64);
    sums(c, AG_C128, (extents)EXTENTS(200001), 0);
    sums(c, AG_F32, (extents){0}, FLATTENED);
    sums(c, AG_F32, (extents)EXTENTS(3, 0), FLATTENED);
    scan_as(c, SUM, AG_F32, AG_F32, (extents)EXTENTS(3, 9001), 1, &SHIFTED);
    scan_as(c, SUM, AG_F32, AG_F32, (extents)EXTENTS(70, 90), 1, &TRANSPOSED);
    scan_as(c, SUM, AG_F32, AG_F32, (extents)EXTENTS(70, 90), FLATTENED, &FLIPPED);
    rounding(c, AG_F32, (extents)EXTENTS(500000));
    rounding(c, AG_F32, (extents)EXTENTS(50000, 3));
    rounding(c, AG_F16, (extents)EXTENTS(50000));
    for (combination how = SUM; how <= PRODUCT; how++)
        for (int axis = 0; axis < 2; axis++) {
            special_values(c, how, 100, axis);
            special_values(c, how, 20000, axis);
        }
    overlaps(c);
    fused(c, (extents)EXTENTS(3, 30011), 1);
    fused(c, (extents)EXTENTS(301, 70), 1);
    fused(c, (extents)EXTENTS(9001, 3), 0);
    fused(c, (extents)EXTENTS(301, 70), 0);
    diff(c, AG_F32, 0, 0);
    diff(c, AG_F32, 1, 1);
    diff(c, AG_F32, 14, 0);
    diff(c, AG_U8, 3, 0);
    diff(c, AG_BOOL, 2, 1);
}
