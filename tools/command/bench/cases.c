#include "cases.h"

#include "reference.h"
#include "residuals.h"
#include "tools/command/command.h"

int case_ndim(const bench_case *what)
{
    int ndim = 0;
    while (ndim < MAX_CASE_DIMS && what->shape[ndim])
        ndim++;
    return ndim;
}

int64_t case_size(const bench_case *what)
{
    int64_t size = 1;
    for (int d = 0; d < case_ndim(what); d++)
        size *= what->shape[d];
    return size;
}

int64_t last_extent(const bench_case *what)
{
    return what->shape[case_ndim(what) - 1];
}

#define CALL(name, call)                                                                           \
    static ag_status name(const operands *o, ag_array **out)                                       \
    {                                                                                              \
        const ag_array *a = o->inputs[0];                                                          \
        return call;                                                                               \
    }
CALL(copy, ag_copy(a, out))
CALL(add, ag_add(a, o->inputs[1], out))
CALL(sum, ag_sum(a, NULL, out))
CALL(sum_columns, ag_sum(a, AG_OPTIONS(ag_reduce_options, AG_AXES(0)), out))
CALL(sum_rows, ag_sum(a, AG_OPTIONS(ag_reduce_options, AG_AXES(1)), out))
CALL(matmul, ag_matmul(a, o->inputs[1], out))
CALL(inv, ag_inv(a, out, out + 1))
CALL(solve, ag_solve(a, o->inputs[1], out, out + 1))
CALL(cholesky, ag_cholesky(a, NULL, out, out + 1))
CALL(qr, ag_qr(a, NULL, out, out + 1))
CALL(eigh, ag_eigh(a, NULL, out, out + 1, out + 2))
CALL(svd, ag_svd(a, NULL, out, out + 1, out + 2, out + 3))
CALL(ifft, ag_ifft(a, NULL, out))
CALL(fft, ag_fft(a, NULL, out))
CALL(fft2, ag_fft2(a, NULL, out))
CALL(rfftn, ag_rfftn(a, NULL, out))
CALL(cumsum, ag_cumsum(a, NULL, out))
CALL(sort, ag_sort(a, NULL, out))
CALL(upload, ag_upload(o->queue, o->host, ag_array_size(a) * ag_dtype_size(ag_array_dtype(a)),
                       ag_array_dtype(a), ag_array_ndim(a), ag_array_shape(a), out))

/* Gives the array itself, for its size and type. */
static ag_status download(const operands *o, ag_array **out)
{
    *out = ag_array_retain(o->inputs[0]);
    return ag_download(*out, o->host, ag_array_size(*out) * ag_dtype_size(ag_array_dtype(*out)));
}

#define FLOPS(name, share_of_cube)                                                                 \
    static double name(const bench_case *what)                                                     \
    {                                                                                              \
        return (share_of_cube)*pow((double)what->shape[0], 3);                                     \
    }
FLOPS(matmul_flops, is_complex(what->dtype) ? 8 : 2)
FLOPS(solve_flops, 2.0 / 3 + 2.0 * what->sides / what->shape[0])
FLOPS(cholesky_flops, 1.0 / 3)
FLOPS(qr_flops, 8.0 / 3)

#define FUSED "exp(-a*a)*sin(b) + 0.5*c"
#define MATMUL(dtype, side)                                                                        \
    "a @ b", 2, dtype, {side, side}, matmul, expect_matmul, .flops = matmul_flops

#define MATMULS(count, side)                                                                       \
    "a @ b", 2, AG_F32, {count, side, side}, matmul, .expect = expect_matmul
#define INVERSES(count, side)                                                                      \
    "inv(a)", 1, AG_F32, {count, side, side}, inv, .residual = inv_residual

/* clang-format off */
static const bench_case gpu_cases[] = {
    {"copy", "copy(a)", 1, AG_F32, {1 << 27}, copy, .expect = expect_input},
    {"add", "a + b", 2, AG_F32, {1 << 27}, add, .expect = expect_add},
    {"fused", FUSED, 3, AG_F32, {1 << 27}, .expect = expect_fused},
    {"add-transposed", "a + b.T", 2, AG_F32, {8192, 8192},
     .expect = expect_add_transposed},
    {"sum", "sum(a)", 1, AG_F32, {1 << 27}, sum, .expect = expect_row_sum},
    {"sum-columns", "sum(a, axis=0)", 1, AG_F32, {1 << 20, 128}, sum_columns,
     .expect = expect_column_sum},
    {"sum-rows", "sum(a, axis=1)", 1, AG_F32, {1 << 24, 8}, sum_rows,
     .expect = expect_row_sum},
    {"sum-fused", "sum((a-b)**2)", 2, AG_F32, {1 << 27}, .expect = expect_distance},
    {"small-add", "a + b", 2, AG_F32, {1024}, add, .expect = expect_add},
    {"first-result", FUSED, 3, AG_F32, {1024}, .expect = expect_fused, .timing = TIME_FIRST,
     .has_no_rate = true},
    {"process", FUSED, 3, AG_F32, {1024}, .expect = expect_fused, .timing = TIME_PROCESS,
     .has_no_rate = true},
    {"add-bytecode", "a + b", 2, AG_F32, {1 << 27}, add, expect_add, .timing = TIME_GENERIC},
    {"fused-bytecode", FUSED, 3, AG_F32, {1 << 27}, .expect = expect_fused, .timing = TIME_GENERIC},
    {"upload", "upload(a)", 1, AG_F32, {1 << 27}, upload, expect_input,
     .route = FROM_HOST},
    {"download", "download(a)", 1, AG_F32, {1 << 27}, download, expect_input, .route = TO_HOST},
    {"matmul-f32", MATMUL(AG_F32, 4096)},
    {"matmul-f64", MATMUL(AG_F64, 4096)},
    {"matmul-f16", MATMUL(AG_F16, 4096)},
    {"matmul-c64", MATMUL(AG_C64, 4096)},
    {"matmul-3x3", MATMULS(1 << 22, 3)},
    {"matmul-4x4", MATMULS(1 << 22, 4)},
    {"matmul-16x16", MATMULS(1 << 18, 16)},
    {"inv-3x3", INVERSES(1 << 22, 3)},
    {"inv-4x4", INVERSES(1 << 22, 4)},
    {"inv-16x16", INVERSES(1 << 18, 16)},
    {"eigh-3x3", "eigh(a)", 1, AG_F32, {1 << 14, 3, 3}, eigh, .residual = eigh_residual,
     .structure = SYMMETRIC},
    {"solve", "solve(a, b)", 2, AG_F64, {4096, 4096}, solve, .residual = solve_residual,
     .flops = solve_flops, .sides = 16},
    {"cholesky", "cholesky(a)", 1, AG_F64, {4096, 4096}, cholesky, .residual = cholesky_residual,
     .flops = cholesky_flops, .structure = DEFINITE},
    {"qr", "qr(a)", 1, AG_F64, {4096, 4096}, qr, .residual = qr_residual, .flops = qr_flops},
    {"eigh", "eigh(a)", 1, AG_F64, {2048, 2048}, eigh, .residual = eigh_residual,
     .structure = SYMMETRIC, .has_no_rate = true},
    {"svd", "svd(a)", 1, AG_F64, {2048, 2048}, svd, .residual = svd_residual, .has_no_rate = true},
    {"fft-batch", "fft(a)", 1, AG_C64, {1 << 16, 1024}, fft, .expect = expect_fft},
    {"fft-long", "fft(a)", 1, AG_C64, {1 << 26}, fft, .expect = expect_fft},
    {"fft2", "fft2(a)", 1, AG_C64, {8192, 8192}, fft2, .expect = expect_fftn},
    {"rfftn", "rfftn(a)", 1, AG_F32, {512, 512, 512}, rfftn, .expect = expect_fftn},
    {"ifft-batch", "ifft(a)", 1, AG_C64, {1 << 16, 1024}, ifft, .expect = expect_ifft},
    {"fft-prime", "fft(a)", 1, AG_C64, {1 << 16, 1009}, fft, .expect = expect_fft},
    {"filter", "ifft(fft(a) * b)", 2, AG_C64, {1 << 16, 1024}, .expect = expect_filter,
     .b_is_row = true},
    {"dct", "dct(a)", 1, AG_F32, {1 << 16, 1024}, .expect = expect_dct},
    {"cumsum", "cumsum(a)", 1, AG_F32, {1 << 27}, cumsum, .first_wrong = first_wrong_sum},
    {"sort", "sort(a)", 1, AG_F32, {1 << 26}, sort, .first_wrong = first_unsorted,
     .has_no_rate = true},
};

static const bench_case cpu_cases[] = {
    {"copy", "copy(a)", 1, AG_F32, {1 << 25}, copy, expect_input, .reuses_output = true},
    {"add-into", "a + b", 2, AG_F32, {1 << 25}, add, expect_add, .reuses_output = true},
    {"fused", FUSED, 3, AG_F32, {1 << 25}, .expect = expect_fused},
    {"sum", "sum(a)", 1, AG_F32, {1 << 25}, sum, .expect = expect_row_sum},
    {"process", FUSED, 3, AG_F32, {1024}, .expect = expect_fused, .timing = TIME_PROCESS,
     .has_no_rate = true},
    {"matmul-3x3", MATMULS(1 << 20, 3)},
    {"inv-3x3", INVERSES(1 << 20, 3)},
    {"matmul-f32", MATMUL(AG_F32, 2048)},
    {"fft-batch", "fft(a)", 1, AG_C64, {8192, 1024}, fft, .expect = expect_fft},
};
/* clang-format on */

/* The median of five, and the best of seven. */
const bench_table gpu_table = {"gpu", gpu_cases, ARRAY_LENGTH(gpu_cases), 5, 2};
const bench_table cpu_table = {"cpu", cpu_cases, ARRAY_LENGTH(cpu_cases), MAX_BATCHES, 0};
