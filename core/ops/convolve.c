/* Convolution and correlation: one direct job, or a product of spectra, which that job may repair.
 */
#include "arrays.h"

#include <sys/param.h>

/* Sets the job's shapes, and which part of the full convolution it makes. */
static ag_status place_result(lazy *a, lazy *b, ag_convolve_mode mode, bool correlates,
                              ag_convolve_job *job)
{
    bool a_covers = true, b_covers = true, is_empty = false;
    job->ndim = a->ndim;
    for (int d = 0; d < a->ndim && a->ndim == b->ndim; d++) {
        int64_t m = a->shape[d], n = b->shape[d];
        a_covers &= m >= n;
        b_covers &= n >= m;
        is_empty |= m == 0 || n == 0;
        /* NumPy swaps two vectors to have the longer first, and then reverses a correlation. */
        bool swaps = mode == AG_CONVOLVE_SAME && a->ndim == 1 && n > m;
        job->start[d] = mode == AG_CONVOLVE_FULL    ? 0
                        : mode == AG_CONVOLVE_VALID ? MIN(m, n) - 1
                        : swaps                     ? (m - !correlates) / 2
                                                    : (n - 1) / 2;
        job->shape[d] = mode == AG_CONVOLVE_FULL    ? m + n - 1
                        : mode == AG_CONVOLVE_VALID ? MAX(m, n) - job->start[d]
                        : swaps                     ? n
                                                    : m;
    }
    const char *need = a->ndim != b->ndim ? "equally many axes"
                       : is_empty         ? "values in both arrays"
                       : mode == AG_CONVOLVE_VALID && !a_covers && !b_covers
                           ? "one array as large as the other on every axis, for the mode 'valid'"
                           : NULL;
    if (need)
        return FAIL(AG_ERR_SHAPE, "a convolution needs %s, but the shapes are %s and %s", need,
                    shape_format(a->ndim, a->shape).text, shape_format(b->ndim, b->shape).text);
    return shape_check(job->ndim, job->shape, job->dtype);
}

/* An even length with only small factors, at most a seventh more than is needed if that is long. */
static int64_t fast_length(int64_t needed)
{
    int64_t step = 2;
    while (step * 16 < needed)
        step *= 2;
    int64_t steps = (needed + step - 1) / step;
    return step * (steps + (steps == 11 || steps == 13));
}

typedef struct spectra {
    int rank, axes[AG_MAX_DIMS];
    int64_t lengths[AG_MAX_DIMS];
    double points;
} spectra;

/* An axis on which either array has one value needs no transform. On the others, what wraps around
 * may land anywhere outside the result. */
static void plan_spectra(lazy *a, lazy *b, const ag_convolve_job *job, spectra *s)
{
    s->rank = 0;
    s->points = 1;
    for (int d = 0; d < job->ndim; d++) {
        int64_t length = a->shape[d] + b->shape[d] - 1;
        if (a->shape[d] > 1 && b->shape[d] > 1) {
            length = fast_length(MAX(length - job->start[d], job->start[d] + job->shape[d]));
            s->axes[s->rank] = d;
            s->lengths[s->rank++] = length;
        }
        s->points *= (double)length;
    }
}

/* Costs are counted in terms of a direct sum of real numbers. */
static bool fft_is_faster(const ag_device *info, const ag_convolve_job *job, int64_t terms,
                          const spectra *s)
{
    enum { TERMS_PER_POINT = 1000, TERMS_TO_START_PER_UNIT = 8000000 };
    enum { HOST_TERMS_PER_POINT = 300, HOST_TERMS_TO_START = 200000 };
    double points = s->points, sums = (double)shape_size(job->ndim, job->shape);
    double cost =
        info->dialect == AG_DIALECT_HOST
            ? HOST_TERMS_PER_POINT * points + HOST_TERMS_TO_START
            : TERMS_PER_POINT * points + (double)TERMS_TO_START_PER_UNIT * info->compute_units;
    /* Complex numbers make a term four times dearer, and an FFT twice. */
    return sums * (double)terms * (dtype_is_complex(job->dtype) ? 2 : 1) > cost;
}

typedef ag_status transform_fn(const ag_array *x, const ag_fft_options *options, ag_array **out);

static lazy *apply_transform(graph *g, transform_fn *transform, lazy *x, const spectra *s)
{
    const ag_fft_options options = {sizeof options, s->axes, s->rank, s->lengths, s->rank, 0};
    return CALL_PUBLIC(transform, x, &options);
}

static lazy *zero_nonfinite(graph *g, lazy *x)
{
    return lazy_where(g, APPLY1(ISFINITE, x), x, weak_integer(g, 0));
}

/* The circular convolution, over the axes and lengths of s. */
static lazy *multiply_spectra(graph *g, lazy *a, lazy *b, const spectra *s)
{
    bool is_complex = a && dtype_is_complex(a->dtype);
    transform_fn *forward = is_complex ? ag_fftn : ag_rfftn;
    a = apply_transform(g, forward, a, s);
    b = apply_transform(g, forward, b, s);
    return apply_transform(g, is_complex ? ag_ifftn : ag_irfftn, APPLY(MULTIPLY, a, b), s);
}

/* The length of the blocks that a long last axis is cut into, if its filter is far shorter and no
 * other axis needs a transform. Otherwise 0. */
static int64_t block_length(const ag_convolve_job *job, int64_t taps, const spectra *s)
{
    enum { SHORTEST_BLOCK = 2048, TAPS_A_BLOCK = 4, LEAST_BLOCKS = 16 };
    int last = job->ndim - 1;
    if (s->rank > 1 || s->axes[0] != last || job->ndim == AG_MAX_DIMS || job->start[last] >= taps)
        return 0;
    int64_t length = SHORTEST_BLOCK;
    while (length / TAPS_A_BLOCK < taps && length <= job->shape[last] / LEAST_BLOCKS)
        length *= 2;
    return length <= job->shape[last] / LEAST_BLOCKS ? length : 0;
}

/* Overlap-save: each block starts with the values that its filter still reaches, and what wraps
 * around lands on those. A block can go to its spectrum and back in one kernel. Gives the job's
 * range of the last axis. */
static lazy *convolve_in_blocks(graph *g, lazy *signal, lazy *filter, const ag_convolve_job *job,
                                int64_t length)
{
    int last = job->ndim - 1;
    int64_t overlap = filter->shape[last] - 1, step = (length - overlap) / 2 * 2;
    int64_t blocks = (job->shape[last] + step - 1) / step;
    int64_t shifts[AG_MAX_DIMS] = {0}, shape[AG_MAX_DIMS];
    memcpy(shape, signal->shape, sizeof shape);
    shifts[last] = overlap - job->start[last];
    shape[last] = (blocks - 1) * step + length;
    lazy *zero = lazy_cast(g, weak_integer(g, 0), signal->dtype);
    lazy *x = lazy_fold(g, signal, FOLD_CLAMP, shifts, shape, zero);
    x = CALL_PUBLIC(ag_sliding_window_view, x, 1, &length, &last);
    x = CALL_PUBLIC(ag_slice, x, AG_INDEX(AG_ELLIPSIS, AG_RANGE(0, shape[last], step), AG_ALL));

    const spectra s = {.rank = 1, .axes = {last + 1}, .lengths = {length}};
    x = multiply_spectra(g, x, with_axis(g, filter, last), &s);
    x = in_range(g, x, last + 1, overlap, overlap + step);
    if (!x)
        return NULL;
    memcpy(shape, x->shape, sizeof shape);
    shape[last] = blocks * step;
    return in_range(g, lazy_reshape(g, x, job->ndim, shape), last, 0, job->shape[last]);
}

/* For a job that repairs, a and b are read as it describes. */
static lazy *convolve_by_fft(graph *g, lazy *a, lazy *b, const ag_convolve_job *job,
                             const spectra *s)
{
    int last = job->ndim - 1;
    bool swaps = b->shape[last] > a->shape[last];
    int64_t length = block_length(job, (swaps ? a : b)->shape[last], s);
    a = job->repairs ? zero_nonfinite(g, a) : a;
    b = job->repairs ? zero_nonfinite(g, b) : b;
    if (!a || !b)
        return NULL;
    lazy *x = length ? convolve_in_blocks(g, swaps ? b : a, swaps ? a : b, job, length)
                     : multiply_spectra(g, a, b, s);
    for (int d = 0; d < job->ndim - (length > 0); d++)
        x = in_range(g, x, d, job->start[d], job->start[d] + job->shape[d]);
    return x;
}

/* `estimate` is what a job that repairs starts from. */
static lazy *sum_directly(graph *g, lazy *a, lazy *b, lazy *estimate, ag_convolve_job *job)
{
    memcpy(job->a_shape, a->shape, a->ndim * sizeof *a->shape);
    memcpy(job->b_shape, b->shape, b->ndim * sizeof *b->shape);
    const job_input inputs[] = {{&job->a, make_contiguous(g, a)},
                                {&job->b, make_contiguous(g, b)},
                                {&job->output, lazy_copy(g, estimate)}};
    const job_result result = {&job->output, job->dtype, job->ndim, job->shape,
                               estimate ? RESULT_UPDATES : RESULT_APART};
    return lazy_job(g, AG_DOMAIN_CONVOLVE, job, estimate ? 3 : 2, inputs, result);
}

static lazy *read_operand(graph *g, const ag_array *x, bool mirrors, ag_dtype dtype)
{
    ag_array *flipped = NULL;
    /* In the wider type, so that sums of extents cannot overflow. */
    if (!graph_check(g, shape_check(x->ndim, x->shape, dtype)))
        return NULL;
    lazy *values = lazy_array(g, x);
    if (values && mirrors)
        values = lazy_adopt(g, ag_flip(x, 0, NULL, &flipped), &flipped);
    values = lazy_cast(g, values, dtype);
    if (mirrors && dtype_is_complex(x->dtype))
        values = APPLY1(CONJ, values);
    return x->ndim ? values : as_vector(g, values);
}

static ag_status convolve(const ag_array *first, const ag_array *second,
                          const ag_convolve_options *options, ag_array **out, bool correlates)
{
    REQUIRE(first);
    REQUIRE(second);
    ag_convolve_options o;
    TRY(options_read(options, &o, sizeof o));
    if ((unsigned)o.mode > AG_CONVOLVE_SAME_AS_FIRST || (unsigned)o.method > AG_CONVOLVE_FASTEST)
        return FAIL(AG_ERR_ARGUMENT, "a convolution has no mode %d, or no method %d", (int)o.mode,
                    (int)o.method);
    const ag_device *info = first->queue->context.info;
    ag_dtype dtype = dtype_on_device(info, dtype_promote(first->dtype, second->dtype));
    /* A count of truths must not wrap to zero. */
    ag_convolve_job job = {sizeof job, .dtype = dtype == AG_BOOL ? AG_I64 : widened_type(dtype)};

    graph whole, *g = &whole;
    graph_begin(g, first->queue);
    lazy *a = read_operand(g, first, false, job.dtype);
    lazy *b = read_operand(g, second, correlates, job.dtype);
    if (!a || !b || !graph_check(g, place_result(a, b, o.mode, correlates, &job)) || !out)
        return graph_end(g, g->status);

    bool swaps = ag_array_size(second) > ag_array_size(first);
    spectra s;
    plan_spectra(a, b, &job, &s);
    bool has_choice =
        o.method == AG_CONVOLVE_FASTEST || (o.method == AG_CONVOLVE_AUTO && job.ndim > 1);
    bool uses_fft =
        s.rank > 0 && dtype_is_inexact(dtype) &&
        (has_choice ? fft_is_faster(info, &job, ag_array_size(swaps ? first : second), &s)
                    : o.method == AG_CONVOLVE_FFT);
    job.repairs = uses_fft && has_choice;
    lazy *result = uses_fft ? convolve_by_fft(g, a, b, &job, &s) : NULL;
    if (!uses_fft || (result && job.repairs))
        result = sum_directly(g, swaps ? b : a, swaps ? a : b, result, &job);
    return deliver_one(g, lazy_cast(g, result, dtype), out);
}

ag_status ag_convolve(const ag_array *a, const ag_array *b, const ag_convolve_options *options,
                      ag_array **out)
{
    return convolve(a, b, options, out, false);
}

ag_status ag_correlate(const ag_array *a, const ag_array *b, const ag_convolve_options *options,
                       ag_array **out)
{
    return convolve(a, b, options, out, true);
}

enum { CONVOLVE, CORRELATE };

static ag_status run_convolve(call *c)
{
    static const char *const modes[] = {"full", "same", "valid"};
    static const char *const methods[] = {"auto", "direct", "fft"};
    const ag_array *a, *b;
    TRY(arg_two_arrays(c, &a, &b));
    bool correlates = c->function->variant == CORRELATE, is_scipy = c->function->flags & IN_SIGNAL;
    int mode = correlates && !is_scipy && a->ndim <= 1 ? AG_CONVOLVE_VALID : AG_CONVOLVE_FULL;
    int method = AG_CONVOLVE_AUTO;
    TRY(arg_choice(c, 2, ARRAY_LENGTH(modes), modes, &mode));
    TRY(arg_choice(c, 3, ARRAY_LENGTH(methods), methods, &method));
    if (method == AG_CONVOLVE_AUTO && (is_scipy || arg_given(c, 3)))
        method = AG_CONVOLVE_FASTEST;
    if (is_scipy && mode == AG_CONVOLVE_SAME)
        mode = AG_CONVOLVE_SAME_AS_FIRST;
    const ag_convolve_options options = {sizeof options, mode, method};
    return (correlates ? ag_correlate : ag_convolve)(a, b, &options, c->out);
}

const function convolve_functions[] = {
    {"convolve(a|in1 v|in2 mode? method?): The convolution of two arrays", run_convolve,
     AS_FUNCTION, CONVOLVE},
    {"correlate(a|in1 v|in2 mode? method?): The cross-correlation of two arrays", run_convolve,
     AS_FUNCTION, CORRELATE},
    {"convolve(a|in1 v|in2 mode? method?): As convolve, with SciPy's defaults", run_convolve,
     IN_SIGNAL, CONVOLVE},
    {"correlate(a|in1 v|in2 mode? method?): As correlate, with SciPy's defaults", run_convolve,
     IN_SIGNAL, CORRELATE},
    {0},
};
