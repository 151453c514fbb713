/* Products that are large enough for a device's matrix units, where float32 must still be float32.
 *
 * The rows of a and the columns of b repeat with two prime periods, so that the reference has few
 * sums to make. One row and one column are like no other, and hold whatever is exceptional. */
#include "groups.h"

#include <string.h>

enum { ROWS = 397, COLUMNS = 392, ROW_PERIOD = 37, COLUMN_PERIOD = 41, LIMIT = 16 };

/* How a line's numbers are drawn. */
typedef enum drawing {
    ANY,
    POSITIVE,
    WIDE,      /* over 30 orders of magnitude */
    SUBNORMAL, /* or not much more */
    TINY,      /* so that products are subnormal */
    LARGE,
    BYTES,
    SHORTS,    /* whole numbers of 15 bits, and mostly zeros */
    ONE_ONE,   /* as in a permutation */
    ANY_FLOAT, /* of every exponent, and the ends of the range */
    ONE_INF,
    ONE_NAN,
    ONE_LARGEST,
} drawing;

typedef struct trial {
    ag_dtype dtype;
    const char *name;
    drawing a, b;
    drawing odd_row, odd_column; /* default: as the others */
    bool is_exact;
    const layout *a_layout, *b_layout, *c_layout; /* default: dense */
    const char *mirrored;                         /* text that makes a product of a alone */
    int64_t batch, side, depth;                   /* default: none, ROWS and COLUMNS, and enough */
    bool scales;                                  /* the call is gemm */
} trial;

static real draw_power(checker *c, int least, int most)
{
    real fraction = random_between(c, 1, 2) * (random_below(c, 2) ? 1 : -1);
    return ldexpl(fraction, least + (int)random_below(c, most - least + 1));
}

static real draw_number(checker *c, ag_dtype dtype, drawing how, bool is_chosen)
{
    int top = facts_of(dtype)->exponent, bottom = 3 - top - facts_of(dtype)->digits;
    switch (how) {
    case POSITIVE:
        return random_between(c, 0, 1);
    case WIDE:
        return draw_power(c, -50, 50);
    case SUBNORMAL:
        return draw_power(c, bottom, bottom + (int)random_below(c, facts_of(dtype)->digits + 2));
    case TINY:
        return draw_power(c, -top / 2 - 8, -top / 2);
    case LARGE:
        return draw_power(c, top / 4 - 4, top / 4 - 3);
    case BYTES:
        return (real)(random_below(c, 33) - 16);
    case SHORTS:
        return is_chosen || random_below(c, 400) == 0 ? (real)random_below(c, 1 << 15) : 0;
    case ONE_ONE:
        return is_chosen;
    case ANY_FLOAT:
        return random_below(c, 9) ? draw_power(c, bottom, top - 2) : largest(dtype);
    case ONE_INF:
        return is_chosen ? INFINITY : random_between(c, -1, 1);
    case ONE_NAN:
        return is_chosen ? NAN : random_between(c, -1, 1);
    case ONE_LARGEST:
        return is_chosen ? largest(dtype) : 0;
    default:
        return random_between(c, -1, 1);
    }
}

/* The distinct lines of an operand, of which the odd one is the last. */
typedef struct lines {
    const value *values;
    int64_t period, count, depth;
} lines;

static lines draw_lines(checker *c, ag_dtype dtype, lines x, drawing usual, drawing odd)
{
    value *values = allocate(c, (x.period + 1) * x.depth, sizeof *values);
    for (int64_t i = 0; i <= x.period; i++) {
        drawing how = i == x.period && odd ? odd : usual;
        for (int64_t k = 0, chosen = random_below(c, x.depth); k < x.depth; k++) {
            real re = draw_number(c, dtype, how, k == chosen);
            real im = is_complex(dtype) ? draw_number(c, dtype, how, false) : 0;
            values[i * x.depth + k] = rounded(dtype, make_value(re, im));
        }
    }
    x.values = values;
    return x;
}

/* `line` runs on through the batch. */
static int64_t find_line(const lines *x, int64_t line)
{
    return line == x->count / 2 ? x->period : line % x->period;
}

static tensor *new_matrices(checker *c, const trial *t, int64_t rows, int64_t columns)
{
    const int64_t shape[] = {t->batch, rows, columns};
    return new_tensor(c, t->dtype, t->batch ? 3 : 2, shape + !t->batch);
}

static tensor *spread_lines(checker *c, const trial *t, const lines *x, bool are_rows)
{
    int64_t rows = are_rows ? x->count : x->depth, columns = are_rows ? x->depth : x->count;
    tensor *out = new_matrices(c, t, rows, columns);
    for (int64_t i = 0; i < out->size; i++) {
        int64_t row = i / columns % rows, column = i % columns;
        int64_t line = i / (rows * columns) * x->count + (are_rows ? row : column);
        out->values[i] = x->values[find_line(x, line) * x->depth + (are_rows ? column : row)];
    }
    return out;
}

/* An error may also be half of the least subnormal number for each term. */
static tensor *multiply_lines(checker *c, const trial *t, const lines *a, const lines *b,
                              bool conjugates)
{
    int64_t width = b->period + 1, count = (a->period + 1) * width;
    value *sums = allocate(c, count, sizeof *sums);
    real *gauges = allocate(c, count, sizeof *gauges);
    real floor = least_normal(is_double(t->dtype) ? AG_F64 : AG_F32) / LIMIT;
    for (int64_t i = 0; i < count; i++) {
        const value *x = a->values + i / width * a->depth, *y = b->values + i % width * a->depth;
        real re = 0, im = 0;
        for (int64_t k = 0; k < a->depth; k++) {
            real xr = creall(x[k]), xi = cimagl(x[k]), yr = creall(y[k]);
            real yi = conjugates ? -cimagl(y[k]) : cimagl(y[k]);
            re += xr * yr - xi * yi;
            im += is_complex(t->dtype) ? xr * yi + xi * yr : 0;
            gauges[i] += (fabsl(xr) + fabsl(xi)) * (fabsl(yr) + fabsl(yi)) + floor;
        }
        sums[i] = make_value(re, im);
    }

    tensor *out = new_matrices(c, t, a->count, b->count);
    out->gauges = allocate(c, out->size, sizeof *out->gauges);
    for (int64_t i = 0; i < out->size; i++) {
        int64_t column = i / (a->count * b->count) * b->count + i % b->count;
        int64_t sum = find_line(a, i / b->count) * width + find_line(b, column);
        out->values[i] = sums[sum];
        out->gauges[i] = t->is_exact ? 0 : gauges[sum];
    }
    return out;
}

/* out = 2 * a @ b - out / 2 */
static tensor *run_gemm(checker *c, const trial *t, const tensor *a, const tensor *b,
                        const tensor *product)
{
    tensor *out = random_tensor(c, t->dtype, product->ndim, product->shape);
    place(c, out, t->c_layout);
    ag_gemm_options options = {
        .size = sizeof options, .alpha = AG_REAL_VALUE(2), .beta = AG_REAL_VALUE(-0.5)};
    expect_ok(c, ag_gemm(a->array, b->array, &options, overwrite(out)));
    out->gauges = product->gauges;
    for (int64_t i = 0; i < out->size; i++) {
        out->gauges[i] = 2 * out->gauges[i] + cabsl(out->values[i]);
        out->values[i] = 2 * product->values[i] - out->values[i] / 2;
    }
    return out;
}

/* Enough work for each compute unit. */
static int64_t choose_depth(const checker *c)
{
    int64_t units = c->device->type == AG_DEVICE_GPU ? c->device->compute_units : 0;
    return 8 * (9 + 4 * (units < 160 ? units : 160));
}

static void run(checker *c, trial t)
{
    t.a_layout = t.a_layout ? t.a_layout : &DENSE;
    t.b_layout = t.b_layout ? t.b_layout : &DENSE;
    t.c_layout = t.c_layout ? t.c_layout : &DENSE;
    if (!begin_case(c, t.dtype, "%s", t.name))
        return;
    int64_t depth = t.depth ? t.depth : choose_depth(c);
    lines rows = {NULL, ROW_PERIOD, t.side ? t.side : ROWS, depth};
    lines columns = {NULL, COLUMN_PERIOD, t.side ? t.side : COLUMNS, depth};
    rows = draw_lines(c, t.dtype, rows, t.a, t.odd_row);
    columns = t.mirrored ? rows : draw_lines(c, t.dtype, columns, t.b, t.odd_column);
    tensor *out = multiply_lines(c, &t, &rows, &columns, t.mirrored && strstr(t.mirrored, "conj"));

    tensor *a = spread_lines(c, &t, &rows, true);
    place(c, a, t.a_layout);
    if (t.mirrored) {
        expect_ok(c, ag_eval(c->queue, t.mirrored, AG_ARGS(AG_ARRAY("a", a->array)),
                             result(c, out, t.c_layout)));
    } else {
        tensor *b = spread_lines(c, &t, &columns, false);
        place(c, b, t.b_layout);
        if (t.scales)
            out = run_gemm(c, &t, a, b, out);
        else
            expect_ok(c, ag_matmul(a->array, b->array, result(c, out, t.c_layout)));
    }
    /* A plain sum drifts with the root of its length, and the split's has far fewer terms. */
    bool is_split = facts_of(t.dtype)->part == AG_F32 && strstr(c->servers, "matrix units") &&
                    !t.odd_row && !t.odd_column;
    /* cuBLAS keeps a half type's sum in the matrix unit, which cuts it off after every 16 terms. So
     * its errors all have one sign, and add up. */
    bool is_cut = ag_dtype_size(t.dtype) == 2 && strstr(c->servers, "cuBLAS");
    double drift = is_cut ? (double)depth / 16 : sqrt((double)depth);
    expect_gauged(c, out, LIMIT + (is_split ? 0 : drift));
}

#define RUN(dtype_, ...) run(c, (trial){.dtype = dtype_, .name = __VA_ARGS__})

static void try_layouts(checker *c, ag_dtype dtype)
{
    RUN(dtype, "gemm of transposes, into a padded one", .a_layout = &PADDED_TRANSPOSED,
        .b_layout = &TRANSPOSED, .c_layout = &PADDED_TRANSPOSED, .scales = true);
    RUN(dtype, "odd depth, flipped and strided", .a_layout = &FLIPPED, .b_layout = &STRIDED,
        .c_layout = &SHIFTED, .depth = choose_depth(c) + 5);
    RUN(dtype, "a @ a.T", .mirrored = "a @ a.T", .a_layout = &TRANSPOSED, .side = COLUMNS);
    if (is_complex(dtype))
        RUN(dtype, "a @ conj(a).T", .mirrored = "a @ conj(a).T");
}

static void try_exactness(checker *c)
{
    RUN(AG_F32, "times a permutation", WIDE, ONE_ONE, .is_exact = true);
    RUN(AG_C64, "a permutation times", ONE_ONE, WIDE, .is_exact = true);
    RUN(AG_F32, "small whole numbers", BYTES, BYTES, .is_exact = true);
    RUN(AG_F32, "whole numbers of 15 bits", SHORTS, BYTES, .is_exact = true);
}

static void try_range(checker *c)
{
    RUN(AG_F32, "positive numbers", POSITIVE, POSITIVE);
    RUN(AG_F32, "30 orders of magnitude", WIDE, WIDE);
    RUN(AG_C64, "30 orders of magnitude, times ordinary numbers", WIDE);
    RUN(AG_F32, "an infinity and a NaN", .odd_row = ONE_INF, .odd_column = ONE_NAN);
    RUN(AG_F32, "an infinity times zeros", .b = ONE_ONE, .odd_row = ONE_INF);
    RUN(AG_F32, "the largest float, and overflow", .b = BYTES, .odd_row = ONE_LARGEST);
    RUN(AG_C64, "a NaN", .odd_column = ONE_NAN, .b_layout = &TRANSPOSED);
    RUN(AG_F16, "an infinity and a NaN", .odd_row = ONE_INF, .odd_column = ONE_NAN);
    if (flushes_subnormals(c, AG_F32))
        return;
    RUN(AG_BF16, "a row of subnormals", .b = LARGE, .odd_row = SUBNORMAL);
    RUN(AG_F32, "subnormal factors", SUBNORMAL, LARGE);
    RUN(AG_F32, "subnormal products", TINY, TINY);
    RUN(AG_F32, "subnormals, permuted", SUBNORMAL, ONE_ONE, .is_exact = true);
    RUN(AG_F32, "every exponent, permuted", .b = ONE_ONE, .odd_row = ANY_FLOAT, .is_exact = true);
}

void check_products(checker *c)
{
    RUN(AG_F32, "dense");
    if (c->quick)
        return;
    RUN(AG_F16, "dense");
    RUN(AG_F64, "dense");
    const ag_dtype types[] = {AG_F16, AG_F32, AG_C64, AG_C128};
    for (size_t i = 0; i < ARRAY_LENGTH(types); i++)
        try_layouts(c, types[i]);
    RUN(AG_BF16, "a batch", .batch = 5, .side = 136, .scales = true);
    RUN(AG_F32, "a batch of a @ a.mT", .mirrored = "a @ a.mT", .batch = 2);
    RUN(AG_F16, "a long sum", .side = 88, .depth = 20011, .scales = true);
    try_exactness(c);
    try_range(c);
}
