#include "reference.h"

#include "inputs.h"
#include "tools/command/check/dft.h"

#include <string.h>

enum { A, B, C };

static double real_at(const bench_case *what, int input, int64_t position)
{
    return input_part(what, input, 0, position);
}

static double complex complex_at(const bench_case *what, int input, int64_t position)
{
    return input_part(what, input, 0, position) + I * input_part(what, input, 1, position);
}

expectation expect_input(const bench_case *what, int64_t position)
{
    return (expectation){real_at(what, A, position), 0, 1};
}

expectation expect_add(const bench_case *what, int64_t position)
{
    return (expectation){real_at(what, A, position) + real_at(what, B, position), 1, 1};
}

expectation expect_add_transposed(const bench_case *what, int64_t position)
{
    int64_t side = what->shape[0], opposite = position % side * side + position / side;
    return (expectation){real_at(what, A, position) + real_at(what, B, opposite), 1, 1};
}

expectation expect_fused(const bench_case *what, int64_t position)
{
    double a = real_at(what, A, position), b = real_at(what, B, position);
    return (expectation){exp(-a * a) * sin(b) + 0.5 * real_at(what, C, position), 1, 1};
}

/* The inputs are uniform, so the mean square of each part is a third. */
static expectation of_terms(double complex total, int64_t terms)
{
    return (expectation){total, sqrt((double)terms / 3), terms};
}

static expectation strided_sum(const bench_case *what, int64_t first, int64_t step, int64_t count)
{
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += real_at(what, A, first + i * step);
    return of_terms(total, count);
}

expectation expect_row_sum(const bench_case *what, int64_t position)
{
    return strided_sum(what, position * last_extent(what), 1, last_extent(what));
}

expectation expect_column_sum(const bench_case *what, int64_t position)
{
    return strided_sum(what, position, what->shape[1], what->shape[0]);
}

expectation expect_distance(const bench_case *what, int64_t position)
{
    (void)position;
    double total = 0;
    int64_t size = case_size(what);
    for (int64_t i = 0; i < size; i++) {
        double difference = real_at(what, A, i) - real_at(what, B, i);
        total += difference * difference;
    }
    return (expectation){total, total, size};
}

expectation expect_matmul(const bench_case *what, int64_t position)
{
    int64_t side = last_extent(what), row = position / side;
    int64_t column = row / side * side * side + position % side;
    double complex total = 0;
    for (int64_t k = 0; k < side; k++)
        total += complex_at(what, A, row * side + k) * complex_at(what, B, k * side + column);
    return of_terms(total, side);
}

static double complex twiddle(int64_t index, int64_t bin, int64_t n)
{
    return cexp(-2 * M_PI * I * (double)(index * bin % n) / (double)n);
}

enum { RUN = 4096 };

/* One bin of the transform of `rank` axes from `start`. `near` has the first RUN twiddles of the
 * last axis. */
static double complex bin_of(const bench_case *what, int64_t start, int rank, const int64_t *shape,
                             const int64_t *bins, const double complex *near)
{
    double complex total = 0;
    int64_t n = shape[0], inner = 1;
    for (int d = 1; d < rank; d++)
        inner *= shape[d];
    for (int64_t i = 0; i<n; i += rank> 1 ? 1 : RUN) {
        double complex part = 0;
        if (rank > 1)
            part = bin_of(what, start + i * inner, rank - 1, shape + 1, bins + 1, near);
        for (int64_t j = 0; rank == 1 && j < RUN && i + j < n; j++)
            part += complex_at(what, A, start + i + j) * near[j];
        total += part * twiddle(i, bins[0], n);
    }
    return total;
}

static expectation transform(const bench_case *what, int rank, int64_t position)
{
    const int64_t *shape = what->shape + case_ndim(what) - rank;
    int64_t bins[MAX_CASE_DIMS] = {0}, points = 1;
    for (int d = rank - 1; d >= 0; d--) {
        int64_t extent = d == rank - 1 && !is_complex(what->dtype) ? shape[d] / 2 + 1 : shape[d];
        bins[d] = position % extent;
        position /= extent;
        points *= shape[d];
    }
    double complex near[RUN];
    for (int64_t j = 0; j < RUN && j < last_extent(what); j++)
        near[j] = twiddle(j, bins[rank - 1], last_extent(what));
    return of_terms(bin_of(what, position * points, rank, shape, bins, near), points);
}

expectation expect_fft(const bench_case *what, int64_t position)
{
    return transform(what, 1, position);
}

expectation expect_ifft(const bench_case *what, int64_t position)
{
    int64_t n = last_extent(what), bin = position % n;
    expectation mirrored = transform(what, 1, position - bin + (n - bin) % n);
    return (expectation){mirrored.value / (double)n, mirrored.gauge / (double)n, mirrored.terms};
}

expectation expect_fftn(const bench_case *what, int64_t position)
{
    return transform(what, case_ndim(what), position);
}

expectation expect_filter(const bench_case *what, int64_t position)
{
    int64_t n = last_extent(what), place = position % n;
    checker c = {.tally = &(tally){0}};
    tensor *row = new_tensor(&c, what->dtype, AG_SHAPE(n));
    for (int64_t i = 0; i < n; i++)
        row->values[i] = complex_at(what, A, position - place + i);
    dft(&c, row, 0, -1);
    for (int64_t bin = 0; bin < n; bin++)
        row->values[bin] *= complex_at(what, B, bin);
    dft(&c, row, 0, 1);
    expectation filtered = {(double complex)(row->values[place] / n), 1, n};
    end_case(&c);
    return filtered;
}

expectation expect_dct(const bench_case *what, int64_t position)
{
    int64_t n = last_extent(what), bin = position % n;
    double total = 0;
    for (int64_t i = 0; i < n; i++)
        total += 2 * real_at(what, A, position - bin + i) * creal(twiddle(2 * i + 1, bin, 4 * n));
    return of_terms(total, n);
}

int64_t first_wrong_sum(const bench_case *what, const float *result)
{
    double total = 0;
    for (int64_t i = 0, size = case_size(what); i < size; i++) {
        total += real_at(what, A, i);
        if (!(fabs(result[i] - total) <= ERROR_LIMIT * FLT_EPSILON * of_terms(0, i + 1).gauge))
            return i;
    }
    return -1;
}

static uint64_t fingerprint(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    uint64_t mixed = bits * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ mixed >> 32;
}

/* Where they rise but are not the input's values, the last is blamed. */
int64_t first_unsorted(const bench_case *what, const float *result)
{
    int64_t size = case_size(what);
    uint64_t balance = 0;
    for (int64_t i = 0; i < size; i++) {
        if (i > 0 && !(result[i - 1] <= result[i]))
            return i;
        balance += fingerprint(result[i]) - fingerprint((float)real_at(what, A, i));
    }
    return balance ? size - 1 : -1;
}
