/* Single elements of each case's result, in double, by position in C order. */
#ifndef BENCH_REFERENCE_H
#define BENCH_REFERENCE_H

#include "cases.h"

expectation expect_input(const bench_case *what, int64_t position);
expectation expect_add(const bench_case *what, int64_t position);
expectation expect_add_transposed(const bench_case *what, int64_t position);
expectation expect_fused(const bench_case *what, int64_t position);
expectation expect_row_sum(const bench_case *what, int64_t position);
expectation expect_column_sum(const bench_case *what, int64_t position);
expectation expect_distance(const bench_case *what, int64_t position);
expectation expect_matmul(const bench_case *what, int64_t position);

/* Along the last axis, and along all. A real input gives half of the last. */
expectation expect_fft(const bench_case *what, int64_t position);
expectation expect_ifft(const bench_case *what, int64_t position);
expectation expect_fftn(const bench_case *what, int64_t position);

/* Along the last axis. */
expectation expect_filter(const bench_case *what, int64_t position);
expectation expect_dct(const bench_case *what, int64_t position);

/* These judge all of a float32 vector. */
int64_t first_wrong_sum(const bench_case *what, const float *result);
int64_t first_unsorted(const bench_case *what, const float *result);

#endif
