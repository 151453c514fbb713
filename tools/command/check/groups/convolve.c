/* A direct sum's error is measured against the sum of its terms' magnitudes, and that of anything
 * which may have gone through an FFT against the root mean square of those. */
#include "groups.h"
#include "tools/command/check/dft.h"

#include <stdlib.h>
#include <string.h>

enum { EPSILONS = 16, FILTER_EPSILONS_PER_BIT = 6 };

typedef struct convolution {
    ag_dtype dtype;
    extents a, b;
    ag_convolve_mode mode;
    ag_convolve_method method;
    bool correlates, has_nan;
    const layout *in, *out;
} convolution;

/* Returns the result's extent on one axis, and where it starts in the full result. */
static int64_t kept_part(const convolution *v, int axis, int64_t *start)
{
    int64_t m = v->a.shape[axis], n = v->b.shape[axis], full = m + n - 1;
    bool is_like_b = v->mode == AG_CONVOLVE_SAME && v->a.ndim == 1 && n > m;
    int64_t kept = v->mode == AG_CONVOLVE_FULL    ? full
                   : v->mode == AG_CONVOLVE_VALID ? llabs(m - n) + 1
                   : is_like_b                    ? n
                                                  : m;
    *start = (full - kept + (is_like_b && v->correlates)) / 2;
    return kept;
}

/* The element of a that meets b's at `j` in the result's at `i`, or NULL. */
static const value *partner(const tensor *a, const int64_t *start, const int64_t *i,
                            const int64_t *j)
{
    int64_t index[AG_MAX_DIMS];
    for (int d = 0; d < a->ndim; d++) {
        index[d] = i[d] + start[d] - j[d];
        if (index[d] < 0 || index[d] >= a->shape[d])
            return NULL;
    }
    return element_at(a, a->ndim, index);
}

static value add_term(ag_dtype dtype, value sum, value x, value y)
{
    if (is_inexact(dtype) || dtype == AG_BOOL)
        return is_complex(dtype) ? sum + x * y : creall(sum) + creall(x) * creall(y);
    uint64_t term = (uint64_t)(integer)creall(x) * (uint64_t)(integer)creall(y);
    return (real)wrapped(dtype, (integer)creall(sum) + term);
}

static tensor *reference(checker *c, const convolution *v, const tensor *a, const tensor *b)
{
    int64_t shape[AG_MAX_DIMS], start[AG_MAX_DIMS], i[AG_MAX_DIMS] = {0}, j[AG_MAX_DIMS] = {0};
    for (int d = 0; d < a->ndim; d++)
        shape[d] = kept_part(v, d, &start[d]);
    tensor *y = new_tensor(c, v->dtype, a->ndim, shape);
    y->gauges = allocate(c, y->size, sizeof *y->gauges);
    real power = 0;
    for (int64_t k = 0; k < y->size; k++, next_index(y->ndim, shape, i)) {
        for (int64_t l = 0; l < b->size; l++, next_index(b->ndim, b->shape, j)) {
            const value *x = partner(a, start, i, j);
            if (!x)
                continue;
            value weight = v->correlates ? conjl(b->values[b->size - 1 - l]) : b->values[l];
            y->values[k] = add_term(v->dtype, y->values[k], *x, weight);
            y->gauges[k] += cabsl(*x * weight);
        }
        if (v->dtype == AG_BOOL)
            y->values[k] = y->values[k] != 0;
        power += isnan(y->gauges[k]) ? 0 : y->gauges[k] * y->gauges[k];
    }
    bool is_direct =
        v->method == AG_CONVOLVE_DIRECT || (v->method == AG_CONVOLVE_AUTO && y->ndim == 1);
    for (int64_t k = 0; k < y->size && !is_direct; k++)
        y->gauges[k] = fmaxl(y->gauges[k], sqrtl(power / y->size));
    return y;
}

static void run(checker *c, convolution v)
{
    static const char *const modes[] = {"full", "same", "valid", "same as first"};
    static const char *const methods[] = {"", ", direct", ", by FFT", ", fastest"};
    v.in = v.in ? v.in : &DENSE;
    if (!begin_case(c, v.dtype, "%s %s %s%s with %s, %s%s", v.correlates ? "correlate" : "convolve",
                    v.in->name, show_list(v.a.ndim, v.a.shape).text, v.has_nan ? " and a NaN" : "",
                    show_list(v.b.ndim, v.b.shape).text, modes[v.mode], methods[v.method]))
        return;
    tensor *a = random_tensor(c, v.dtype, v.a.ndim, v.a.shape);
    tensor *b = random_tensor(c, v.dtype, v.b.ndim, v.b.shape);
    if (v.has_nan)
        a->values[a->size / 2] = b->values[1] = NAN;
    tensor *y = reference(c, &v, a, b);
    const ag_convolve_options options = {sizeof options, v.mode, v.method};
    place(c, a, v.in);
    place(c, b, v.in);
    expect_ok(c, (v.correlates ? ag_correlate : ag_convolve)(a->array, b->array, &options,
                                                             result(c, y, v.out)));
    expect_gauged(c, y, EPSILONS);
}

#define RUN(dtype_, ...) run(c, (convolution){.dtype = dtype_, .a = __VA_ARGS__})

static void modes_and_shapes(checker *c, ag_dtype dtype, ag_convolve_method method)
{
    static const extents pairs[][2] = {
        {EXTENTS(1), EXTENTS(1)},
        {EXTENTS(9), EXTENTS(4)},
        {EXTENTS(4), EXTENTS(9)},
        {EXTENTS(5), EXTENTS(12)},
        {EXTENTS(40), EXTENTS(40)},
        {EXTENTS(1100), EXTENTS(37)},
        {EXTENTS(17, 30), EXTENTS(4, 5)},
        {EXTENTS(3, 2), EXTENTS(8, 11)},
        {EXTENTS(6, 300), EXTENTS(1, 9)},
        {EXTENTS(50, 1), EXTENTS(7, 1)},
        {EXTENTS(5, 6, 7), EXTENTS(3, 1, 4)},
        {EXTENTS(3, 4, 3, 5), EXTENTS(2, 2, 3, 2)},
        {EXTENTS(3, 10), EXTENTS(6, 2)}, /* neither covers the other */
    };
    for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++)
        for (ag_convolve_mode mode = AG_CONVOLVE_FULL; mode <= AG_CONVOLVE_SAME_AS_FIRST; mode++)
            for (int correlates = 0; correlates < 2; correlates++)
                if (mode != AG_CONVOLVE_VALID || i + 1 < ARRAY_LENGTH(pairs))
                    RUN(dtype, pairs[i][0], pairs[i][1], mode, method, correlates,
                        .out = correlates ? &DENSE : NULL);
}

/* Each fills or splits the direct kernel's tiles in another way. */
static void tilings(checker *c, ag_dtype dtype)
{
    static const struct {
        extents a, b;
        ag_convolve_mode mode;
    } cases[] = {
        {EXTENTS(9001), EXTENTS(39), AG_CONVOLVE_SAME},        /* several tiles */
        {EXTENTS(1500), EXTENTS(1100), AG_CONVOLVE_FULL},      /* several steps */
        {EXTENTS(150001), EXTENTS(150000), AG_CONVOLVE_VALID}, /* many slices */
        {EXTENTS(20030), EXTENTS(20000), AG_CONVOLVE_VALID},
        {EXTENTS(70, 300), EXTENTS(7, 5), AG_CONVOLVE_SAME},
        {EXTENTS(90, 100), EXTENTS(70, 80), AG_CONVOLVE_VALID},
        {EXTENTS(300, 40), EXTENTS(1, 30), AG_CONVOLVE_VALID},    /* many short rows */
        {EXTENTS(200, 33), EXTENTS(90, 1), AG_CONVOLVE_FULL},     /* down the columns */
        {EXTENTS(40, 50, 3), EXTENTS(5, 4, 1), AG_CONVOLVE_SAME}, /* colours */
        {EXTENTS(17, 18, 19), EXTENTS(3, 4, 5), AG_CONVOLVE_FULL},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        RUN(dtype, cases[i].a, cases[i].b, cases[i].mode, AG_CONVOLVE_DIRECT);
}

/* Each places the axes of the kernel for small filters in another way. */
static void small_filters(checker *c, ag_dtype dtype)
{
    static const struct {
        extents a, b;
        ag_convolve_mode mode;
    } cases[] = {
        {EXTENTS(9000), EXTENTS(9), AG_CONVOLVE_SAME},
        {EXTENTS(3, 2100), EXTENTS(1, 6), AG_CONVOLVE_FULL},
        {EXTENTS(70, 100), EXTENTS(1, 33), AG_CONVOLVE_VALID},
        {EXTENTS(70, 130), EXTENTS(16, 2), AG_CONVOLVE_FULL},
        {EXTENTS(2, 50, 60), EXTENTS(1, 11, 11), AG_CONVOLVE_SAME},
        {EXTENTS(60, 8, 9), EXTENTS(6, 1, 1), AG_CONVOLVE_VALID},
        {EXTENTS(50, 40, 3), EXTENTS(3, 5, 1), AG_CONVOLVE_SAME},
        {EXTENTS(2, 4, 35, 50), EXTENTS(1, 3, 5, 3), AG_CONVOLVE_FULL},
        {EXTENTS(5, 2, 1500), EXTENTS(3, 1, 2), AG_CONVOLVE_SAME},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        for (int has_nan = 0; has_nan <= (dtype == AG_F32); has_nan++)
            RUN(dtype, cases[i].a, cases[i].b, cases[i].mode, AG_CONVOLVE_DIRECT,
                .has_nan = has_nan);
}

static void bad_arguments(checker *c)
{
    if (!begin_case(c, AG_F32, "convolutions that are not defined are errors"))
        return;
    const ag_array *wide = place(c, random_tensor(c, AG_F32, AG_SHAPE(2, 3)), &DENSE);
    const ag_array *tall = place(c, random_tensor(c, AG_F32, AG_SHAPE(3, 2)), &DENSE);
    const ag_array *empty = place(c, random_tensor(c, AG_F32, AG_SHAPE(0, 2)), &DENSE);
    const ag_array *vector = place(c, random_tensor(c, AG_F32, AG_SHAPE(4)), &DENSE);
    const ag_convolve_options valid = {sizeof valid, AG_CONVOLVE_VALID, AG_CONVOLVE_AUTO};
    expect_status(c, ag_convolve(wide, tall, &valid, array_slot(c)), AG_ERR_SHAPE);
    expect_status(c, ag_convolve(wide, empty, NULL, array_slot(c)), AG_ERR_SHAPE);
    expect_status(c, ag_correlate(wide, vector, NULL, array_slot(c)), AG_ERR_SHAPE);
    expect_status(c, ag_fft_filter(wide, vector, NULL, array_slot(c)), AG_ERR_SHAPE);
}

static void filter(checker *c, ag_dtype dtype, extents signal, extents response, bool in_place)
{
    if (!begin_case(c, dtype, "filter %s by %s%s", show_list(signal.ndim, signal.shape).text,
                    show_list(response.ndim, response.shape).text, in_place ? ", in place" : ""))
        return;
    tensor *x = random_tensor(c, dtype, signal.ndim, signal.shape);
    tensor *h = random_tensor(c, dtype, response.ndim, response.shape);
    place(c, x, &SHIFTED);
    place(c, h, &SHIFTED);
    tensor *y = in_place ? x : tensor_like(c, x);
    memmove(y->values, x->values, x->size * sizeof *x->values);
    int64_t index[AG_MAX_DIMS] = {0}, length = y->shape[y->ndim - 1];
    dft(c, y, y->ndim - 1, -1);
    for (int64_t i = 0; i < y->size; i++, next_index(y->ndim, y->shape, index))
        y->values[i] *= *element_at(h, y->ndim, index) / (real)length;
    dft(c, y, y->ndim - 1, 1);
    gauge_by_mean_square(c, y);
    expect_ok(
        c, ag_fft_filter(x->array, h->array, NULL, in_place ? overwrite(x) : result(c, y, &DENSE)));
    expect_gauged(c, y, FILTER_EPSILONS_PER_BIT * (1 + log2((double)length)));
}

#define FILTER(dtype, signal, response, in_place)                                                  \
    filter(c, dtype, (extents)signal, (extents)response, in_place)

static void filters(checker *c, ag_dtype dtype)
{
    static const int64_t lengths[] = {1, 2, 3, 16, 100, 149, 1024, 2048, 20000};
    for (size_t i = 0; i < ARRAY_LENGTH(lengths); i++)
        FILTER(dtype, EXTENTS(5, lengths[i]), EXTENTS(lengths[i]), i % 2);
    FILTER(dtype, EXTENTS(300, 24), EXTENTS(300, 24), false);
    FILTER(dtype, EXTENTS(4, 3, 24), EXTENTS(1, 3, 24), false);
    FILTER(dtype, EXTENTS(4, 3, 24), EXTENTS(4, 1, 24), false);
    FILTER(dtype, EXTENTS(4, 24), EXTENTS(4, 1), true);
}

void check_convolve(checker *c)
{
    RUN(AG_F32, EXTENTS(9, 40), EXTENTS(3, 4), AG_CONVOLVE_SAME, AG_CONVOLVE_DIRECT);
    RUN(AG_F32, EXTENTS(20, 30), EXTENTS(9, 15), AG_CONVOLVE_SAME, AG_CONVOLVE_DIRECT);
    FILTER(AG_C64, EXTENTS(3, 60), EXTENTS(60), false);
    if (c->quick)
        return;
    for (ag_convolve_method method = AG_CONVOLVE_AUTO; method <= AG_CONVOLVE_FASTEST; method++) {
        modes_and_shapes(c, AG_F32, method);
        for (EACH_TYPE(dtype))
            RUN(dtype, EXTENTS(5, 70), EXTENTS(2, 6), .method = method, .correlates = true);
        RUN(AG_F32, EXTENTS(9, 20), EXTENTS(3, 4), .method = method, .in = &STRIDED,
            .out = &PADDED);
        RUN(AG_F32, EXTENTS(9, 20), EXTENTS(3, 4), .method = method, .in = &SHIFTED,
            .out = &SHIFTED);
        RUN(AG_F32, EXTENTS(3000), EXTENTS(900), .method = method);
    }
    modes_and_shapes(c, AG_C64, AG_CONVOLVE_FFT);
    RUN(AG_F32, EXTENTS(8, 40), EXTENTS(3, 5), .method = AG_CONVOLVE_DIRECT, .has_nan = true);
    RUN(AG_C64, EXTENTS(3000), EXTENTS(1200), .method = AG_CONVOLVE_FASTEST, .has_nan = true);
    /* Long enough to be taken in blocks. */
    RUN(AG_F32, EXTENTS(40001), EXTENTS(12), AG_CONVOLVE_SAME, AG_CONVOLVE_FFT);
    RUN(AG_C64, EXTENTS(7), EXTENTS(33000), AG_CONVOLVE_VALID, AG_CONVOLVE_FFT, .correlates = true);
    RUN(AG_F32, EXTENTS(1, 33000), EXTENTS(2, 9), AG_CONVOLVE_FULL, AG_CONVOLVE_FFT);
    static const ag_dtype of_each_size[] = {AG_F32, AG_I64, AG_C128};
    for (size_t i = 0; i < ARRAY_LENGTH(of_each_size); i++) {
        tilings(c, of_each_size[i]);
        small_filters(c, of_each_size[i]);
    }
    filters(c, AG_C64);
    filters(c, AG_C128);
    /* Enough values for the tuned kernels. */
    FILTER(AG_C64, EXTENTS(513, 1024), EXTENTS(1024), false);
    FILTER(AG_C128, EXTENTS(487, 3, 360), EXTENTS(3, 360), true);
    FILTER(AG_C64, EXTENTS(32769, 16), EXTENTS(32769, 16), false);
    bad_arguments(c);
}
