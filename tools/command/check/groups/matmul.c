/* As in the BLAS test suite, an element's error is measured against its sum in absolute values. */
#include "groups.h"

#include <string.h>

enum { LIMIT = 16 };

typedef struct product {
    ag_dtype dtype;
    int64_t m, n, k;
    const layout *a, *b, *c; /* default: dense */
    extents a_batch, b_batch;
    double alpha, beta; /* with an alpha, the call is gemm */
} product;

static void dot(ag_dtype dtype, const value *a, const value *b, int64_t k, value *sum, real *gauge)
{
    real re = 0, im = 0, magnitude = 0;
    uint64_t whole = 0;
    if (is_complex(dtype)) {
        for (int64_t i = 0; i < k; i++, a++, b++) {
            real ar = creall(*a), ai = cimagl(*a), br = creall(*b), bi = cimagl(*b);
            re += ar * br - ai * bi;
            im += ar * bi + ai * br;
            magnitude += (fabsl(ar) + fabsl(ai)) * (fabsl(br) + fabsl(bi));
        }
    } else if (is_inexact(dtype) || dtype == AG_BOOL) {
        for (int64_t i = 0; i < k; i++, a++, b++) {
            real term = creall(*a) * creall(*b);
            re += term;
            magnitude += fabsl(term);
        }
    } else {
        for (int64_t i = 0; i < k; i++, a++, b++)
            whole += low_bits(creall(*a)) * low_bits(creall(*b));
        re = (real)wrapped(dtype, whole);
    }
    *sum = make_value(re, im);
    *gauge = magnitude;
}

static tensor *swap_last_axes(checker *c, const tensor *x)
{
    tensor *turned = tensor_like(c, x);
    int64_t rows = x->shape[x->ndim - 2], columns = x->shape[x->ndim - 1], size = rows * columns;
    turned->shape[x->ndim - 2] = columns;
    turned->shape[x->ndim - 1] = rows;
    for (int64_t i = 0; i < x->size; i++)
        turned->values[i - i % size + i % columns * rows + i % size / columns] = x->values[i];
    return turned;
}

/* Of operands with two axes or more. */
static tensor *reference_product(checker *c, const tensor *a, const tensor *b)
{
    int ndim = a->ndim > b->ndim ? a->ndim : b->ndim;
    int64_t shape[AG_MAX_DIMS], index[AG_MAX_DIMS] = {0}, k = a->shape[a->ndim - 1];
    for (int d = 1; d <= ndim; d++) {
        int64_t of_a = d <= a->ndim ? a->shape[a->ndim - d] : 1;
        int64_t of_b = d <= b->ndim ? b->shape[b->ndim - d] : 1;
        shape[ndim - d] = d == 1 || (d > 2 && of_a == 1) ? of_b : of_a;
    }
    tensor *out = new_tensor(c, a->dtype, ndim, shape), *columns = swap_last_axes(c, b);
    out->gauges = allocate(c, out->size, sizeof *out->gauges);
    for (int64_t i = 0; i < out->size; i++, next_index(ndim, shape, index)) {
        int64_t start[AG_MAX_DIMS];
        memcpy(start, index, sizeof start);
        start[ndim - 1] = 0;
        const value *row = element_at(a, ndim, start);
        start[ndim - 2] = index[ndim - 1];
        dot(a->dtype, row, element_at(columns, ndim, start), k, &out->values[i], &out->gauges[i]);
    }
    return out;
}

static tensor *operand(checker *c, ag_dtype dtype, extents batch, int64_t rows, int64_t columns)
{
    batch.shape[batch.ndim++] = rows;
    batch.shape[batch.ndim++] = columns;
    tensor *x = random_tensor(c, dtype, batch.ndim, batch.shape);
    for (int64_t i = 0; dtype == AG_BOOL && i < x->size; i++) /* or every sum would be true */
        x->values[i] = random_below(c, 6) == 0;
    return x;
}

static ag_number number_for(ag_dtype dtype, double v)
{
    if (is_complex(dtype))
        return *AG_COMPLEX_VALUE(v, -v / 2);
    return is_inexact(dtype) ? *AG_REAL_VALUE(v) : *AG_INT_VALUE(v);
}

/* Where beta is 0 the output starts as NaN, which must not be read. */
static void gemm(checker *c, const product *p, const tensor *a, const tensor *b, tensor *out)
{
    ag_number alpha = number_for(p->dtype, p->alpha), beta = number_for(p->dtype, p->beta);
    value turn = is_complex(p->dtype) ? make_value(1, -0.5) : 1;
    tensor *old = random_tensor(c, p->dtype, out->ndim, out->shape);
    ag_gemm_options options = {.size = sizeof options, .alpha = &alpha, .beta = &beta};
    if (p->beta != 0)
        place(c, old, p->c);
    else
        result(c, old, p->c);
    expect_ok(c, ag_gemm(a->array, b->array, &options, overwrite(old)));
    for (int64_t i = 0; i < out->size; i++) {
        out->gauges[i] = fabs(p->alpha) * out->gauges[i] + cabsl(p->beta * old->values[i]);
        old->values[i] = turn * (p->alpha * out->values[i] + p->beta * old->values[i]);
    }
    old->gauges = out->gauges;
    expect_gauged(c, old, LIMIT);
}

static void run(checker *c, product p)
{
    p.a = p.a ? p.a : &DENSE;
    p.b = p.b ? p.b : &DENSE;
    p.c = p.c ? p.c : &DENSE;
    char scaling[40] = "";
    if (p.alpha != 0)
        snprintf(scaling, sizeof scaling, ", alpha %g, beta %g", p.alpha, p.beta);
    if (!begin_case(c, p.dtype, "%s %s%ldx%ld @ %s %s%ldx%ld into %s%s", p.a->name,
                    p.a_batch.ndim ? show_list(p.a_batch.ndim, p.a_batch.shape).text : "",
                    (long)p.m, (long)p.k, p.b->name,
                    p.b_batch.ndim ? show_list(p.b_batch.ndim, p.b_batch.shape).text : "",
                    (long)p.k, (long)p.n, p.c->name, scaling))
        return;
    tensor *a = operand(c, p.dtype, p.a_batch, p.m, p.k),
           *b = operand(c, p.dtype, p.b_batch, p.k, p.n);
    tensor *out = reference_product(c, a, b);
    place(c, a, p.a);
    place(c, b, p.b);
    if (p.alpha != 0) {
        gemm(c, &p, a, b, out);
        return;
    }
    expect_ok(c, ag_matmul(a->array, b->array, result(c, out, p.c)));
    expect_gauged(c, out, LIMIT);
}

#define RUN(dtype_, ...) run(c, (product){.dtype = dtype_, .m = __VA_ARGS__})

static void every_type(checker *c)
{
    for (EACH_TYPE(dtype)) {
        RUN(dtype, 37, 66, 35);
        RUN(dtype, 70, 1, 130);
        RUN(dtype, 3, 70, 45, &TRANSPOSED);
        RUN(dtype, 4, 4, 4, .a_batch = EXTENTS(50), .b_batch = EXTENTS(50));
        if (dtype == AG_BOOL || (!is_inexact(dtype) && facts_of(dtype)->bits == 64))
            continue;
        RUN(dtype, 33, 20, 19, .alpha = 3, .beta = 2);
        RUN(dtype, 33, 20, 19, .alpha = 2);
    }
}

static void shapes(checker *c, ag_dtype dtype)
{
    static const int64_t sizes[][3] = {
        {1, 1, 1},    {2, 3, 1},      {16, 16, 16},   {17, 17, 17},  {31, 33, 64},  {64, 64, 7},
        {65, 63, 33}, {129, 127, 40}, {1, 1, 50021},  {1, 700, 300}, {700, 1, 300}, {3000, 4, 5},
        {5, 3000, 4}, {4, 5, 9001},   {20, 19, 3001}, {200, 150, 1}, {3, 3, 0},     {0, 4, 5},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        const int64_t *s = sizes[i];
        RUN(dtype, s[0], s[1], s[2]);
        RUN(dtype, s[0], s[1], s[2], &TRANSPOSED, &TRANSPOSED, .alpha = -0.75, .beta = 1);
    }
}

static void layouts(checker *c)
{
    const layout *all[] = {&DENSE, &TRANSPOSED, &PADDED, &PADDED_TRANSPOSED, &STRIDED, &FLIPPED};
    for (size_t a = 0; a < ARRAY_LENGTH(all); a++)
        for (size_t b = 0; b < ARRAY_LENGTH(all); b++) {
            const layout *out = all[(a + b) % ARRAY_LENGTH(all)];
            RUN(AG_F32, 35, 21, 18, all[a], all[b], out);
            RUN(AG_F32, 35, 1, 40, all[a], all[b], out, .alpha = 0.5, .beta = 1.25);
        }
}

static void batches(checker *c)
{
    RUN(AG_F32, 18, 20, 9, .a_batch = EXTENTS(5));
    RUN(AG_F32, 18, 20, 9, .b_batch = EXTENTS(5), .alpha = 1, .beta = -1);
    RUN(AG_F32, 18, 20, 9, .a_batch = EXTENTS(3, 1), .b_batch = EXTENTS(4));
    RUN(AG_F32, 5, 1, 9, &PADDED, &FORTRAN, .a_batch = EXTENTS(2, 3, 4),
        .b_batch = EXTENTS(2, 1, 4));
    RUN(AG_F32, 3, 3, 3, .a_batch = EXTENTS(0), .b_batch = EXTENTS(1));
    RUN(AG_F32, 2, 2, 2, .a_batch = EXTENTS(65537), .b_batch = EXTENTS(65537));
}

/* Enough work for the tuned kernels, and at the end enough tiles for every compute unit. */
static void large_products(checker *c)
{
    RUN(AG_F32, 260, 264, 252);
    RUN(AG_F32, 259, 263, 251, &TRANSPOSED, &PADDED_TRANSPOSED, .alpha = 0.75, .beta = 1.25);
    RUN(AG_F32, 68, 72, 3500);
    RUN(AG_F16, 264, 256, 264, &DENSE, &TRANSPOSED);
    RUN(AG_F64, 260, 264, 252, &TRANSPOSED);
    RUN(AG_C64, 260, 264, 252);
    RUN(AG_C128, 257, 259, 253);
    RUN(AG_I32, 260, 264, 252);
    int64_t count = c->device->compute_units / 4 + 1;
    RUN(AG_F32, 132, 136, 4 * (240 / count + 9), .a_batch = EXTENTS(count),
        .b_batch = EXTENTS(count));
}

static void into_own_input(checker *c)
{
    if (!begin_case(c, AG_F32, "x = x @ x"))
        return;
    tensor *x = random_tensor(c, AG_F32, AG_SHAPE(2, 99, 99)), *square = reference_product(c, x, x);
    place(c, x, &DENSE);
    expect_ok(c, ag_matmul(x->array, x->array, overwrite(x)));
    x->values = square->values;
    x->gauges = square->gauges;
    expect_gauged(c, x, LIMIT);
}

/* The same values under another shape. */
static tensor *reshaped(checker *c, const tensor *x, int ndim, const int64_t *shape)
{
    tensor *same = new_tensor(c, x->dtype, ndim, shape);
    memcpy(same->values, x->values, x->size * sizeof *x->values);
    same->gauges = x->gauges;
    return same;
}

static void vectors(checker *c)
{
    enum { ROWS = 23, LENGTH = 301 };
    if (!begin_case(c, AG_C64, "products of vectors: matmul, vecdot and outer"))
        return;
    tensor *a = random_tensor(c, AG_C64, AG_SHAPE(ROWS, LENGTH)), *conjugate = tensor_like(c, a);
    tensor *v = random_tensor(c, AG_C64, AG_SHAPE(LENGTH));
    const tensor *column = reshaped(c, v, AG_SHAPE(LENGTH, 1)),
                 *row = reshaped(c, v, AG_SHAPE(1, LENGTH));
    for (int64_t i = 0; i < a->size; i++)
        conjugate->values[i] = conjl(a->values[i]);
    place(c, a, &DENSE);
    place(c, v, &DENSE);

    tensor *out = reshaped(c, reference_product(c, a, column), AG_SHAPE(ROWS));
    expect_ok(c, ag_matmul(a->array, v->array, result(c, out, &DENSE)));
    expect_gauged(c, out, LIMIT);
    out = reshaped(c, reference_product(c, row, column), 0, NULL);
    expect_ok(c, ag_matmul(v->array, v->array, result(c, out, NULL)));
    expect_gauged(c, out, LIMIT);
    out = reshaped(c, reference_product(c, conjugate, column), AG_SHAPE(ROWS));
    expect_ok(c, ag_vecdot(a->array, v->array, -1, result(c, out, &DENSE)));
    expect_gauged(c, out, LIMIT);
    out = reference_product(c, column, row);
    expect_ok(c, ag_outer(v->array, v->array, result(c, out, &DENSE)));
    expect_gauged(c, out, LIMIT);
    expect_status(c, ag_matmul(a->array, a->array, array_slot(c)), AG_ERR_SHAPE);
}

static void cross_products(checker *c, ag_dtype dtype)
{
    enum { COUNT = 50 };
    if (!begin_case(c, dtype, "cross of columns with one column"))
        return;
    tensor *a = random_tensor(c, dtype, AG_SHAPE(3, COUNT)), *out = tensor_like(c, a);
    tensor *b = random_tensor(c, dtype, AG_SHAPE(3, 1));
    out->gauges = allocate(c, out->size, sizeof *out->gauges);
    for (int64_t i = 0; i < out->size; i++) {
        int64_t next = (i + COUNT) % out->size, last = (i + 2 * COUNT) % out->size;
        dot(dtype, (value[]){a->values[next], -a->values[last]},
            (value[]){b->values[last / COUNT], b->values[next / COUNT]}, 2, &out->values[i],
            &out->gauges[i]);
    }
    expect_ok(c, ag_cross(place(c, a, &DENSE), place(c, b, &DENSE), 0, result(c, out, &DENSE)));
    expect_gauged(c, out, LIMIT);
}

static void contractions(checker *c)
{
    if (!begin_case(c, AG_F32, "tensordot over the nearest axes, and over chosen ones"))
        return;
    tensor *a = random_tensor(c, AG_F32, AG_SHAPE(7, 4, 5)),
           *b = random_tensor(c, AG_F32, AG_SHAPE(4, 5, 6));
    tensor *out =
        reference_product(c, reshaped(c, a, AG_SHAPE(7, 20)), reshaped(c, b, AG_SHAPE(20, 6)));
    tensor *again = reshaped(c, out, out->ndim, out->shape), *turned = swap_last_axes(c, b);
    expect_ok(c, ag_tensordot(place(c, a, &DENSE), place(c, b, &DENSE), 2, NULL, NULL,
                              result(c, out, &DENSE)));
    expect_gauged(c, out, LIMIT);
    expect_ok(c, ag_tensordot(a->array, place(c, turned, &DENSE), 2, (int[]){-1, 1}, (int[]){2, 0},
                              result(c, again, NULL)));
    expect_gauged(c, again, LIMIT);
}

static void traces(checker *c, int64_t offset)
{
    enum { COUNT = 3, ROWS = 9, COLUMNS = 6 };
    if (!begin_case(c, AG_F32, "trace at offset %ld", (long)offset))
        return;
    tensor *a = random_tensor(c, AG_F32, AG_SHAPE(COUNT, ROWS, COLUMNS));
    tensor *out = new_tensor(c, AG_F32, AG_SHAPE(COUNT));
    out->gauges = allocate(c, COUNT, sizeof *out->gauges);
    for (int64_t i = 0; i < a->size; i++)
        if (i % COLUMNS - i / COLUMNS % ROWS == offset) {
            out->values[i / (ROWS * COLUMNS)] += a->values[i];
            out->gauges[i / (ROWS * COLUMNS)] += cabsl(a->values[i]);
        }
    expect_ok(c, ag_trace(place(c, a, &DENSE), offset, result(c, out, &DENSE)));
    expect_gauged(c, out, LIMIT);
}

void check_matmul(checker *c)
{
    RUN(AG_F32, 35, 67, 19, &DENSE, &PADDED_TRANSPOSED);
    RUN(AG_F32, 40, 1, 300, .alpha = 2, .beta = 0.5);
    RUN(AG_C64, 3, 5, 20, .a_batch = EXTENTS(7), .b_batch = EXTENTS(7));
    if (c->quick)
        return;
    every_type(c);
    shapes(c, AG_F32);
    shapes(c, AG_C128);
    layouts(c);
    batches(c);
    large_products(c);
    into_own_input(c);
    vectors(c);
    cross_products(c, AG_C64);
    cross_products(c, AG_I32);
    contractions(c);
    for (int64_t offset = -4; offset <= 8; offset += 4)
        traces(c, offset);
}
