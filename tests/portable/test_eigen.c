/* The portable eigensolvers and SVD, at the sizes and on the matrices where their methods change.
 */
#include "common.h"

#include <anygpu/jobs.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef double complex number;

static const ag_dtype types[] = {AG_F32, AG_C64, AG_F64, AG_C128};

/* A batch of matrices on the host. */
typedef struct batch {
    number *at;
    int64_t count, rows, columns;
} batch;

#define AT(x, k, i, j) ((x).at[((k) * (x).rows + (i)) * (x).columns + (j)])

/* An element of a matrix of n columns, from a random number. */
typedef number pattern(int64_t i, int64_t j, int64_t n, number r);

#define PATTERN(name, expression)                                                                  \
    static number name(int64_t i, int64_t j, int64_t n, number r)                                  \
    {                                                                                              \
        (void)i, (void)j, (void)n, (void)r;                                                        \
        return expression;                                                                         \
    }
PATTERN(dense, r)
PATTERN(poisoned, i == 0 && j == 0 ? INFINITY : r)
PATTERN(rank_two, 1 + (double)(i % 2 * (j % 2)))
/* Every eigenvalue of one block is one of the next too, so that merges deflate by rotations. */
PATTERN(twin_blocks, i == j ? 2 : llabs(i - j) == 1 ? (i + j + 1) % 16 ? 1 : 1e-7 : 0)
/* Its columns' squares underflow in float32. */
PATTERN(steep, r *pow(1e-36, (double)(i + j) / (double)(2 * n)))
/* Unitary, so no shift from its corner tells its eigenvalues apart. */
PATTERN(cycle, i == (j + 1) % n)
/* Hessenberg form leaves it cut in two. */
PATTERN(reducible, i >= n / 3 && j < n / 3 ? 0 : r)
PATTERN(defective, i == j + 1 || i == j)

/* Each batch has one of each, so the bad matrix is among good ones. */
enum { POISONED = 1 };
static pattern *const spectral_patterns[] = {dense, poisoned, rank_two, twin_blocks, steep, cycle};
static pattern *const general_patterns[] = {dense, poisoned,  rank_two, steep,
                                            cycle, reducible, defective};

static bool is_complex(ag_dtype dtype)
{
    return ag_type(dtype)->kind == 'c';
}

static double epsilon(ag_dtype dtype)
{
    return dtype == AG_F32 || dtype == AG_C64 ? FLT_EPSILON : DBL_EPSILON;
}

/* Releases the array. A vector for each matrix becomes a row. */
static batch take(ag_array *x)
{
    const int64_t *shape = ag_array_shape(x);
    int last = ag_array_ndim(x) - 1;
    batch result = {allocate(ag_array_size(x), sizeof(number)), shape[0], last == 2 ? shape[1] : 1,
                    shape[last]};
    void *elements = download_all(x);
    for (int64_t i = 0; i < ag_array_size(x); i++)
        result.at[i] = element_value(ag_array_dtype(x), elements, i);
    free(elements);
    ag_array_release(x);
    return result;
}

static void set_element(ag_dtype dtype, char *elements, int64_t index, number x)
{
    ag_scalar value = {.f64 = {creal(x), cimag(x)}};
    if (epsilon(dtype) == FLT_EPSILON)
        value = (ag_scalar){.f32 = {(float)creal(x), (float)cimag(x)}};
    memcpy(elements + index * ag_type(dtype)->bytes, &value, ag_type(dtype)->bytes);
}

static ag_array *make_matrices(ag_queue *queue, ag_dtype dtype, pattern *const *patterns,
                               int64_t count, int64_t m, int64_t n)
{
    void *elements = random_elements(dtype, count * m * n);
    for (int64_t at = 0; at < count * m * n; at++) {
        number r = element_value(dtype, elements, at);
        set_element(dtype, elements, at, patterns[at / (m * n)](at / n % m, at % n, n, r));
    }
    ag_array *a = NULL;
    assert_ok(ag_upload(queue, elements, count * m * n * ag_type(dtype)->bytes, dtype,
                        AG_SHAPE(count, m, n), &a));
    free(elements);
    return a;
}

/* Releases the statuses. */
static void check_failure(ag_array *info, const batch *results, int result_count)
{
    int32_t *statuses = download_all(info);
    for (int64_t k = 0; k < ag_array_size(info); k++)
        ck_assert_int_eq(statuses[k], k == POISONED ? AG_INFO_NOT_FINITE : AG_INFO_OK);
    free(statuses);
    ag_array_release(info);
    for (const batch *x = results; x < results + result_count; x++) {
        bool all_nan = true;
        for (int64_t i = 0; i < x->rows * x->columns; i++)
            all_nan = all_nan && isnan(creal(AT(*x, POISONED, 0, i)));
        ck_assert(all_nan);
    }
}

static double frobenius_norm(batch a, int64_t k)
{
    double squares = 0;
    for (int64_t i = 0; i < a.rows * a.columns; i++)
        squares += creal(AT(a, k, 0, i) * conj(AT(a, k, 0, i)));
    return sqrt(squares);
}

/* The norm of a x - y diag(values), over the columns that have a value. */
static double residual(batch a, batch x, batch y, batch values, int64_t k)
{
    double squares = 0;
    for (int64_t i = 0; i < a.rows; i++) {
        for (int64_t j = 0; j < values.columns; j++) {
            number sum = -AT(y, k, i, j) * AT(values, k, 0, j);
            for (int64_t l = 0; l < a.columns; l++)
                sum += AT(a, k, i, l) * AT(x, k, l, j);
            squares += creal(sum * conj(sum));
        }
    }
    return sqrt(squares);
}

/* The norm of x^H x - I, or of its diagonal alone. */
static double departure(batch x, int64_t k, bool lengths_only)
{
    double squares = 0;
    for (int64_t i = 0; i < x.columns; i++) {
        for (int64_t j = lengths_only ? i : 0; j <= i; j++) {
            number sum = -(i == j);
            for (int64_t l = 0; l < x.rows; l++)
                sum += conj(AT(x, k, l, i)) * AT(x, k, l, j);
            squares += (i == j ? 1 : 2) * creal(sum * conj(sum));
        }
    }
    return sqrt(squares);
}

/* Tighter than LAPACK's limits, which are for any method. */
#define assert_small(error, a, k, dtype)                                                           \
    do {                                                                                           \
        double ratio = (error) / (epsilon(dtype) * (double)((a).rows + (a).columns));              \
        ck_assert_msg(ratio < 5, "%s is %g epsilon for matrix %d of %s %dx%d", #error, ratio,      \
                      (int)(k), ag_type(dtype)->name, (int)(a).rows, (int)(a).columns);            \
    } while (0)

/* The values are in order, and those found without vectors are the same. */
static void check_values(batch a, batch values, batch alone, int64_t k, int order, ag_dtype dtype)
{
    double difference = 0;
    bool is_sorted = true;
    for (int64_t j = 0; j < values.columns; j++) {
        difference += cabs(AT(values, k, 0, j) - AT(alone, k, 0, j)) / (double)values.columns;
        if (j > 0)
            is_sorted &= order * creal(AT(values, k, 0, j) - AT(values, k, 0, j - 1)) >= 0 &&
                         order * creal(AT(alone, k, 0, j) - AT(alone, k, 0, j - 1)) >= 0;
    }
    ck_assert(is_sorted);
    assert_small(difference / (frobenius_norm(a, k) + DBL_MIN), a, k, dtype);
}

/* Frees x. */
static batch adjoint(batch x)
{
    batch result = {allocate(x.count * x.rows * x.columns, sizeof(number)), x.count, x.columns,
                    x.rows};
    for (int64_t k = 0; k < x.count; k++)
        for (int64_t i = 0; i < x.rows; i++)
            for (int64_t j = 0; j < x.columns; j++)
                AT(result, k, j, i) = conj(AT(x, k, i, j));
    free(x.at);
    return result;
}

static void free_batches(batch *batches, int count)
{
    for (int i = 0; i < count; i++)
        free(batches[i].at);
}

static void check_eigh(ag_queue *queue, ag_dtype dtype, int64_t n)
{
    ag_array *input =
        make_matrices(queue, dtype, spectral_patterns, ARRAY_LENGTH(spectral_patterns), n, n);
    ag_array *values = NULL, *vectors = NULL, *alone = NULL, *info = NULL;
    assert_ok(ag_eigvalsh(input, NULL, &alone, &info));
    assert_ok(ag_eigh(input, NULL, &values, &vectors, &info));
    batch all[] = {take(values), take(vectors), take(alone), take(input)};
    batch w = all[0], v = all[1], a = all[3];
    check_failure(info, all, 3);
    for (int64_t k = 0; k < a.count; k++) {
        if (k == POISONED)
            continue;
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = i; j < n; j++)
                AT(a, k, i, j) = i == j ? creal(AT(a, k, i, i)) : conj(AT(a, k, j, i));
        assert_small(residual(a, v, v, w, k) / frobenius_norm(a, k), a, k, dtype);
        assert_small(departure(v, k, false), a, k, dtype);
        check_values(a, w, all[2], k, 1, dtype);
    }
    free_batches(all, ARRAY_LENGTH(all));
}

static void check_svd(ag_queue *queue, ag_dtype dtype, int64_t m, int64_t n, bool thin)
{
    ag_array *input =
        make_matrices(queue, dtype, spectral_patterns, ARRAY_LENGTH(spectral_patterns), m, n);
    ag_array *left = NULL, *values = NULL, *right = NULL, *alone = NULL, *info = NULL;
    ag_svd_options options = {.size = sizeof options, .thin = thin};
    assert_ok(ag_svdvals(input, &alone, &info));
    assert_ok(ag_svd(input, &options, &left, &values, &right, &info));
    batch all[] = {take(left), take(values), adjoint(take(right)), take(alone), take(input)};
    batch u = all[0], s = all[1], v = all[2], a = all[4];
    check_failure(info, all, 4);
    for (int64_t k = 0; k < a.count; k++) {
        if (k == POISONED)
            continue;
        assert_small(residual(a, v, u, s, k) / (frobenius_norm(a, k) + DBL_MIN), a, k, dtype);
        assert_small(departure(u, k, false), a, k, dtype);
        assert_small(departure(v, k, false), a, k, dtype);
        check_values(a, s, all[3], k, -1, dtype);
        ck_assert(creal(AT(s, k, 0, s.columns - 1)) >= 0);
    }
    free_batches(all, ARRAY_LENGTH(all));
}

/* Each eigenpair is exactly real, or exactly the conjugate of its neighbour. */
static void check_pairs(batch w, batch v, int64_t k)
{
    bool is_exact = true;
    for (int64_t j = 0; j < w.columns; j++) {
        int64_t partner = j + (cimag(AT(w, k, 0, j)) > 0);
        ck_assert_int_lt(partner, w.columns);
        is_exact &= AT(w, k, 0, j) == conj(AT(w, k, 0, partner));
        for (int64_t i = 0; i < v.rows; i++)
            is_exact &= AT(v, k, i, j) == conj(AT(v, k, i, partner));
        j = partner;
    }
    ck_assert(is_exact);
}

/* The sums of the eigenvalues and of their squares are traces, so none is missing or doubled. */
static void check_traces(batch a, batch w, int64_t k, ag_dtype dtype)
{
    number first = 0, second = 0;
    for (int64_t i = 0; i < a.rows; i++) {
        first += AT(a, k, i, i) - AT(w, k, 0, i);
        second -= AT(w, k, 0, i) * AT(w, k, 0, i);
        for (int64_t j = 0; j < a.rows; j++)
            second += AT(a, k, i, j) * AT(a, k, j, i);
    }
    double norm = frobenius_norm(a, k);
    assert_small(cabs(first) / norm, a, k, dtype);
    assert_small(cabs(second) / (norm * norm), a, k, dtype);
}

static void check_eig(ag_queue *queue, ag_dtype dtype, int64_t n)
{
    ag_array *input =
        make_matrices(queue, dtype, general_patterns, ARRAY_LENGTH(general_patterns), n, n);
    ag_array *values = NULL, *vectors = NULL, *alone = NULL, *info = NULL;
    assert_ok(ag_eigvals(input, &alone, &info));
    assert_ok(ag_eig(input, &values, &vectors, &info));
    batch all[] = {take(values), take(vectors), take(alone), take(input)};
    batch w = all[0], v = all[1], a = all[3];
    check_failure(info, all, 3);
    for (int64_t k = 0; k < a.count; k++) {
        if (k == POISONED)
            continue;
        assert_small(residual(a, v, v, w, k) / frobenius_norm(a, k), a, k, dtype);
        assert_small(departure(v, k, true), a, k, dtype);
        check_traces(a, w, k, dtype);
        check_traces(a, all[2], k, dtype);
        if (!is_complex(dtype))
            check_pairs(w, v, k);
    }
    free_batches(all, ARRAY_LENGTH(all));
}

/* Either side of where Jacobi's method ends for each type, of a block of reflectors, and of a level
 * of merges. */
static const int64_t orders[] = {1, 2, 3, 4, 7, 22, 23, 32, 33, 45, 47, 64, 65, 66, 97};

START_TEST(eigh_at_each_edge)
{
    ag_queue *queue = open_portable_queue(AG_DOMAIN_LINALG);
    for (size_t i = 0; i < ARRAY_LENGTH(orders); i++)
        check_eigh(queue, types[_i], orders[i]);
    check_eigh(queue, types[_i], 139); /* whose first steps take several groups */
    ag_queue_release(queue);
}
END_TEST

START_TEST(svd_at_each_edge)
{
    static const int64_t shapes[][2] = {{5, 1}, {16, 5}, {17, 5}, {64, 6}, {65, 6}, {70, 49}};
    ag_queue *queue = open_portable_queue(AG_DOMAIN_LINALG);
    for (size_t i = 0; i < ARRAY_LENGTH(orders); i++)
        check_svd(queue, types[_i], orders[i], orders[i], false);
    for (size_t i = 0; i < 4 * ARRAY_LENGTH(shapes); i++)
        check_svd(queue, types[_i], shapes[i / 4][i % 2], shapes[i / 4][1 - i % 2], i % 4 < 2);
    ag_queue_release(queue);
}
END_TEST

/* In one kernel; in one window on the host; and in sweeps that cross one, two and three windows. */
START_TEST(eig_at_each_edge)
{
    static const int64_t general_orders[] = {1, 2, 3, 8, 9, 30, 65, 95, 96, 97, 161};
    ag_queue *queue = open_portable_queue(AG_DOMAIN_LINALG);
    for (size_t i = 0; i < ARRAY_LENGTH(general_orders); i++)
        check_eig(queue, types[_i], general_orders[i]);
    ag_queue_release(queue);
}
END_TEST

/* Without balancing, the rounding of the large elements would swamp the eigenvalues, which are 2
 * cos(k pi / (n + 1)). */
START_TEST(balancing_undoes_bad_scaling)
{
    int64_t n = _i ? 100 : 7;
    ag_queue *queue = open_portable_queue(AG_DOMAIN_LINALG);
    float *elements = allocate(n * n, sizeof *elements);
    for (int64_t i = 0; i + 1 < n; i++) {
        elements[i * n + i + 1] = i % 2 ? 0x1p20F : 0x1p-20F;
        elements[(i + 1) * n + i] = 1 / elements[i * n + i + 1];
    }
    ag_array *a = NULL, *values = NULL;
    assert_ok(ag_upload(queue, elements, n * n * sizeof *elements, AG_F32, AG_SHAPE(1, n, n), &a));
    assert_ok(ag_eigvals(a, &values, NULL));
    batch w = take(values);
    for (int64_t k = 1; k <= n; k++) {
        double nearest = INFINITY;
        for (int64_t j = 0; j < n; j++)
            nearest = fmin(nearest, cabs(w.at[j] - 2 * cos((double)k * M_PI / (double)(n + 1))));
        ck_assert_double_lt(nearest, 1e-4);
    }
    free(w.at);
    free(elements);
    ag_array_release(a);
    ag_queue_release(queue);
}
END_TEST

/* More elements than are solved together. Each matrix is its number in the batch, all over. */
START_TEST(a_large_batch_goes_in_parts)
{
    ag_queue *queue = open_portable_queue(AG_DOMAIN_LINALG);
    ag_array *error = evaluate(queue, "k = arange(270001, dtype=float32)[:, None];"
                                      "s = svdvals(broadcast_to(k[:, None], (270001, 64, 1)));"
                                      "sum(~(abs(s - 8 * k) <= k * 1e-4))");
    assert_values(error, AG_LIST(double, 0));
    ag_array_release(error);
    ag_queue_release(queue);
}
END_TEST

Suite *test_suite(void)
{
    /* Elsewhere each type costs minutes of compiling, and the conformance suite has them all. */
    const char *selector = getenv("DEVICE_SELECTOR");
    int type_count = selector && strcmp(selector, "cpu") == 0 ? ARRAY_LENGTH(types) : 1;
    TCase *tests;
    Suite *suite = suite_with_case("portable eigensolvers", &tests);
    tcase_add_loop_test(tests, eigh_at_each_edge, 0, type_count);
    tcase_add_loop_test(tests, svd_at_each_edge, 0, type_count);
    tcase_add_loop_test(tests, eig_at_each_edge, 0, type_count);
    tcase_add_loop_test(tests, balancing_undoes_bad_scaling, 0, 2);
    tcase_add_test(tests, a_large_batch_goes_in_parts);
    return suite;
}
