/* Plants the fault that PLANTED_FAULT names, to show that check and bench can fail. The linker
 * sends the command's calls of ag_NAME to __wrap_ag_NAME. Needs --jobs 1. */
#include <anygpu/anygpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WRAP(name) __typeof__(ag_##name) __real_ag_##name, __wrap_ag_##name
WRAP(add);
WRAP(argsort);
WRAP(cholesky);
WRAP(cumsum);
WRAP(eigh);
WRAP(eigvals);
WRAP(eval);
WRAP(fft);
WRAP(inv);
WRAP(lstsq);
WRAP(matmul);
WRAP(qr);
WRAP(random_uniform);
WRAP(solve);
WRAP(sort);
WRAP(subtract);
WRAP(sum);
WRAP(svdvals);
WRAP(take);
WRAP(upload);
WRAP(vector_norm);

static ag_array *latest_upload; /* in a check, the array around the latest output */

static bool is_planted(const char *name)
{
    const char *fault = getenv("PLANTED_FAULT");
    return fault && strcmp(fault, name) == 0;
}

static ag_status rewrite(const ag_array *x, const char *text, ag_array **out)
{
    return __real_ag_eval(ag_array_queue(x), text, AG_ARGS(AG_ARRAY("x", x)), out);
}

ag_status __wrap_ag_upload(ag_queue *queue, const void *data, size_t bytes, ag_dtype dtype,
                           int ndim, const int64_t *shape, ag_array **out)
{
    ag_status status = __real_ag_upload(queue, data, bytes, dtype, ndim, shape, out);
    latest_upload = *out;
    return status;
}

ag_status __wrap_ag_subtract(const ag_array *a, const ag_array *b, ag_array **out)
{
    if (is_planted("unwritten"))
        return AG_OK;
    ag_status status = __real_ag_subtract(a, b, out);
    ag_array *spoilt = NULL;
    if (is_planted("overrun"))
        ag_slice(latest_upload, AG_INDEX(AG_AT(-1024)), &spoilt);
    if (is_planted("changed input"))
        ag_slice(b, AG_INDEX(AG_AT(0)), &spoilt);
    if (spoilt)
        rewrite(spoilt, "zeros_like(x)", &spoilt);
    ag_array_release(spoilt);
    return status;
}

ag_status __wrap_ag_eval(ag_queue *queue, const char *text, int arg_count, const ag_arg *args,
                         ag_array **out)
{
    static const char right[] = "cbrt(x)";
    const char *wrong = is_planted("inexact")       ? "cbrt(x) * 1.000001"
                        : is_planted("zero's sign") ? "cbrt(x) + 0"
                                                    : NULL;
    const char *found = wrong ? strstr(text, right) : NULL;
    char changed[8192];
    if (found)
        snprintf(changed, sizeof changed, "%.*s%s%s", (int)(found - text), text, wrong,
                 found + strlen(right));
    return __real_ag_eval(queue, found ? changed : text, arg_count, args, out);
}

ag_status __wrap_ag_sum(const ag_array *x, const ag_reduce_options *options, ag_array **out)
{
    if (is_planted("lost terms") && ag_array_ndim(x) == 1)
        return rewrite(x, "sum(x[:-9])", out);
    return __real_ag_sum(x, options, out);
}

ag_status __wrap_ag_matmul(const ag_array *a, const ag_array *b, ag_array **out)
{
    ag_array *coarse = NULL;
    if (is_planted("tf32") && ag_array_dtype(a) == AG_F32)
        rewrite(a, "astype(x, float16)", &coarse);
    ag_status status = __real_ag_matmul(coarse ? coarse : a, b, out);
    ag_array_release(coarse);
    return status;
}

ag_status __wrap_ag_fft(const ag_array *x, const ag_fft_options *options, ag_array **out)
{
    ag_status status = __real_ag_fft(x, options, out);
    return is_planted("twiddles") ? rewrite(*out, "x * exp(1e-5j)", out) : status;
}

ag_status __wrap_ag_add(const ag_array *a, const ag_array *b, ag_array **out)
{
    if (is_planted("crash"))
        _Exit(EXIT_FAILURE);
    return is_planted("wrong sum") ? ag_maximum(a, b, out) : __real_ag_add(a, b, out);
}

/* Rewrites a result in its place. */
static ag_status spoil(ag_status status, const char *fault, const char *text, ag_array **out)
{
    return status == AG_OK && is_planted(fault) && out ? rewrite(*out, text, out) : status;
}

ag_status __wrap_ag_solve(const ag_array *a, const ag_array *b, ag_array **out, ag_array **info)
{
    return spoil(__real_ag_solve(a, b, out, info), "loose solve", "x * 1.001", out);
}

ag_status __wrap_ag_inv(const ag_array *a, ag_array **out, ag_array **info)
{
    return spoil(__real_ag_inv(a, out, info), "silent info", "zeros_like(x)", info);
}

ag_status __wrap_ag_cholesky(const ag_array *a, const ag_hermitian_options *options, ag_array **out,
                             ag_array **info)
{
    return __real_ag_cholesky(a, is_planted("wrong triangle") ? NULL : options, out, info);
}

ag_status __wrap_ag_qr(const ag_array *a, const ag_qr_options *options, ag_array **q, ag_array **r)
{
    ag_status status = __real_ag_qr(a, options, q, r);
    status = spoil(spoil(status, "long columns", "x * 1.001", q), "long columns", "x / 1.001", r);
    return spoil(spoil(status, "other signs", "-x", q), "other signs", "-x", r);
}

ag_status __wrap_ag_eigh(const ag_array *a, const ag_hermitian_options *options, ag_array **values,
                         ag_array **vectors, ag_array **info)
{
    ag_status status = __real_ag_eigh(a, options, values, vectors, info);
    return spoil(spoil(status, "falling", "x[..., ::-1]", values), "falling", "x[..., ::-1]",
                 vectors);
}

ag_status __wrap_ag_svdvals(const ag_array *a, ag_array **out, ag_array **info)
{
    if (is_planted("squared"))
        return rewrite(a, "sqrt(abs(eigvalsh(x.mT @ x, info=True)[0]))[..., ::-1]", out);
    return __real_ag_svdvals(a, out, info);
}

ag_status __wrap_ag_eigvals(const ag_array *a, ag_array **out, ag_array **info)
{
    return spoil(__real_ag_eigvals(a, out, info), "one eigenvalue", "x[..., :1] + 0 * x", out);
}

ag_status __wrap_ag_lstsq(const ag_array *a, const ag_array *b, const ag_rank_options *options,
                          ag_array **out, ag_array **residuals, ag_array **rank, ag_array **s,
                          ag_array **info)
{
    const ag_rank_options unscaled = {.size = sizeof unscaled, .rtol = &(double){1e-6}};
    return __real_ag_lstsq(a, b, is_planted("units") ? &unscaled : options, out, residuals, rank, s,
                           info);
}

ag_status __wrap_ag_vector_norm(const ag_array *x, const ag_vector_norm_options *options,
                                ag_array **out)
{
    if (is_planted("overflow"))
        return rewrite(x, "sqrt(sum(x * x, axis=-1, keepdims=True))", out);
    return __real_ag_vector_norm(x, options, out);
}

ag_status __wrap_ag_cumsum(const ag_array *x, const ag_scan_options *options, ag_array **out)
{
    return spoil(__real_ag_cumsum(x, options, out), "lost carry",
                 "concatenate([x[..., :3000], x[..., 3000:] - x[..., 2999:3000]], -1)", out);
}

ag_status __wrap_ag_sort(const ag_array *x, const ag_sort_options *options, ag_array **out)
{
    return spoil(__real_ag_sort(x, options, out), "lost element",
                 "concatenate([x[..., :1], x[..., :-1]], -1)", out);
}

ag_status __wrap_ag_argsort(const ag_array *x, const ag_sort_options *options, ag_array **out)
{
    if (is_planted("unstable"))
        return rewrite(x, "x.shape[-1] - 1 - argsort(x[..., ::-1])", out);
    return __real_ag_argsort(x, options, out);
}

ag_status __wrap_ag_take(const ag_array *x, const ag_array *indices, const ag_take_options *options,
                         ag_array **out)
{
    const ag_take_options clipped = {.size = sizeof clipped, .mode = AG_TAKE_CLIP};
    return __real_ag_take(x, indices, is_planted("silent index") && !options ? &clipped : options,
                          out);
}

ag_status __wrap_ag_random_uniform(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                                   const ag_random_options *options, ag_array **out)
{
    ag_random_options changed = options ? *options : (ag_random_options){.size = sizeof changed};
    changed.seed &= UINT32_MAX;
    return __real_ag_random_uniform(queue, dtype, ndim, shape,
                                    is_planted("short seed") ? &changed : options, out);
}
