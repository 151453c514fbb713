/* numpy.fft, as jobs on contiguous data over runs of neighbouring axes. */
#include "core/graph/repeat.h"
#include "core/runtime/queue.h"
#include "transform.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool is_real(const transform *t)
{
    return t->kind == AG_FFT_FROM_REAL || t->kind == AG_FFT_TO_REAL;
}

static ag_status read_axes(const ag_array *x, const ag_fft_options *o, transform *t, int *axes,
                           int *rank)
{
    if (o->length_count < 0 || (o->length_count && !o->lengths))
        return FAIL(AG_ERR_ARGUMENT, "the count of lengths is %d, with no such list",
                    o->length_count);
    *rank = t->default_rank != ALL_AXES ? t->default_rank : o->lengths ? o->length_count : x->ndim;
    if (o->axes || o->axis_count)
        *rank = o->axis_count;
    if (*rank > x->ndim || (*rank == 0 && is_real(t)))
        return FAIL(AG_ERR_SHAPE, "this transform cannot run over %d axes of the shape %s", *rank,
                    shape_format(x->ndim, x->shape).text);
    if (t->default_rank == 1 && *rank != 1)
        return FAIL(AG_ERR_ARGUMENT, "this transform takes one axis, not %d: use its N-D form",
                    *rank);
    if (o->lengths && o->length_count != *rank)
        return FAIL(AG_ERR_ARGUMENT, "there are %d lengths for %d axes", o->length_count, *rank);
    int last_axes[AG_MAX_DIMS];
    for (int i = 0; i < *rank; i++)
        last_axes[i] = i - *rank;
    return axes_resolve(*rank, o->axes || o->axis_count ? o->axes : last_axes, x->ndim, &t->axes,
                        axes);
}

ag_status transform_read(const ag_array *x, const ag_fft_options *options, transform *t)
{
    ag_fft_options o;
    int axes[AG_MAX_DIMS], rank;
    TRY(options_read(options, &o, sizeof o));
    TRY(read_axes(x, &o, t, axes, &rank));
    if ((unsigned)o.norm > AG_NORM_FORWARD)
        return FAIL(AG_ERR_ARGUMENT, "%d is not a norm", (int)o.norm);
    if (t->kind == AG_FFT_FROM_REAL && dtype_is_complex(x->dtype))
        return FAIL(AG_ERR_TYPE, "this FFT takes real input, not %s: use fft",
                    ag_type(x->dtype)->name);
    t->dtype = dtype_is_inexact(x->dtype) ? dtype_promote(x->dtype, AG_C64)
                                          : dtype_on_device(x->queue->context.info, AG_C128);
    t->ndim = x->ndim;
    t->real_axis = is_real(t) ? axes[rank - 1] : -1;
    memcpy(t->signal, x->shape, sizeof t->signal);

    double points = 1;
    for (int i = 0; i < rank; i++) {
        int64_t *length = &t->signal[axes[i]];
        if (o.lengths)
            *length = o.lengths[i] == -1 ? *length : o.lengths[i];
        else if (t->kind == AG_FFT_TO_REAL && axes[i] == t->real_axis)
            *length = *length > INT64_MAX / 2 ? INT64_MAX : 2 * (*length - 1);
        if (*length < 1)
            return FAIL(AG_ERR_SHAPE,
                        "a transform needs a length of at least 1, but axis %d has %" PRId64,
                        axes[i], *length);
        points *= (double)*length;
    }
    memcpy(t->spectrum, t->signal, sizeof t->spectrum);
    if (is_real(t))
        t->spectrum[t->real_axis] = t->signal[t->real_axis] / 2 + 1;

    bool is_inverse = (t->kind == AG_FFT_BACKWARD || t->kind == AG_FFT_TO_REAL) != t->is_hermitian;
    bool is_divided = is_inverse == (o.norm == AG_NORM_BACKWARD);
    t->scale = o.norm == AG_NORM_ORTHO ? 1 / sqrt(points) : is_divided ? 1 / points : 1;
    return shape_check(t->ndim, t->spectrum, t->dtype);
}

static ag_dtype input_type(const transform *t)
{
    return t->kind == AG_FFT_FROM_REAL ? dtype_part(t->dtype) : t->dtype;
}

static const int64_t *input_shape(const transform *t)
{
    return t->kind == AG_FFT_FROM_REAL ? t->signal : t->spectrum;
}

/* The elements between the rows of x, where one job can read them as they lie; else 0. */
static int64_t row_step(const transform *t, const ag_array *x)
{
    int last = t->ndim - 1;
    if ((unsigned)last >= AG_MAX_DIMS || t->axes != 1U << last || x->strides[last] != 1)
        return 0;
    int64_t step = input_shape(t)[last], rows = 1;
    for (int d = last - 1; d >= 0; rows *= x->shape[d--]) {
        if (x->shape[d] > 1 && rows == 1)
            step = x->strides[d];
        if (x->shape[d] > 1 && x->strides[d] != step * rows)
            return 0;
    }
    return step > 0 ? step : 0;
}

lazy *transform_input(graph *g, const transform *t, lazy *x)
{
    const int64_t *shape = input_shape(t), no_shifts[AG_MAX_DIMS] = {0};
    for (int d = 0; x && d < t->ndim; d++)
        x = x->shape[d] > shape[d] ? in_range(g, x, d, 0, shape[d]) : x;
    if (x && t->is_hermitian && dtype_is_complex(x->dtype))
        x = APPLY1(CONJ, x);
    x = lazy_cast(g, x, input_type(t));
    if (!x || shape_equal(x->ndim, x->shape, t->ndim, shape))
        return x;
    if (ag_array_size(x) == 0)
        return lazy_fill(g, number_int(0), x->dtype, t->ndim, shape);
    lazy *zero = lazy_cast(g, weak_integer(g, 0), x->dtype);
    return lazy_fold(g, x, FOLD_CLAMP, no_shifts, shape, zero);
}

/* Takes the axis `last` out of the set, with as many of those just before it as one job can run. */
static ag_fft_job take_run(const transform *t, ag_fft_kind kind, int last, axis_set *left)
{
    int first = last;
    while (first > 0 && last - first + 1 < AG_MAX_FFT_RANK && axis_set_has(*left, first - 1))
        first--;
    ag_fft_job job = {
        .size = sizeof job,
        .kind = kind,
        .dtype = t->dtype,
        .outer = shape_size(first, t->spectrum),
        .inner = shape_size(t->ndim - last - 1, t->spectrum + last + 1),
        .scale = 1,
    };
    for (int d = 0; d < AG_MAX_DIMS; d++) {
        if (d < first || d > last)
            continue;
        job.lengths[job.rank++] = t->signal[d];
        *left &= ~(1U << d);
    }
    return job;
}

/* Lists the jobs in order. A real one comes first or last, so that the others can run in place. A
 * backward transform has them in reverse, and so begins where a forward one ends. */
static int plan_jobs(const transform *t, ag_fft_job *jobs)
{
    axis_set left = t->axes;
    int count = 0;
    if (is_real(t))
        jobs[count++] = take_run(t, t->kind, t->real_axis, &left);
    bool is_forward = t->kind == AG_FFT_FORWARD || t->kind == AG_FFT_FROM_REAL;
    for (int d = t->ndim - 1; d >= 0; d--)
        if (axis_set_has(left, d))
            jobs[count++] = take_run(t, is_forward ? AG_FFT_FORWARD : AG_FFT_BACKWARD, d, &left);
    for (int i = 0; !is_forward && i < count / 2; i++) {
        ag_fft_job earlier = jobs[i];
        jobs[i] = jobs[count - 1 - i];
        jobs[count - 1 - i] = earlier;
    }
    if (count)
        jobs[count - 1].scale = t->scale;
    return count;
}

static lazy *add_jobs(graph *g, const transform *t, lazy *x)
{
    ag_fft_job jobs[AG_MAX_DIMS];
    int count = plan_jobs(t, jobs);
    if (!x || count == 0)
        return x;
    int64_t step = array_is_contiguous(x) ? 0 : row_step(t, x);
    jobs[0].input_step = step;
    x = step ? x : make_contiguous(g, x);
    for (const ag_fft_job *job = jobs; job < jobs + count; job++) {
        bool is_complex = job->kind == AG_FFT_FORWARD || job->kind == AG_FFT_BACKWARD;
        job_result result = {&job->output, t->dtype, t->ndim, t->spectrum,
                             is_complex ? RESULT_MAY_REPLACE : RESULT_APART};
        if (job->kind == AG_FFT_TO_REAL) {
            result.dtype = dtype_part(t->dtype);
            result.shape = t->signal;
        }
        x = lazy_job(g, AG_DOMAIN_FFT, job, JOB_INPUTS({&job->input, x}), result);
    }
    return x;
}

static lazy *build_transform(graph *g, const void *request, lazy *const *arrays)
{
    const transform *t = request;
    lazy *x = arrays[0], *input = transform_input(g, t, x), *result = fuse_filter(g, t, input);
    result = result ? result : add_jobs(g, t, input);
    if (t->is_hermitian && t->kind != AG_FFT_TO_REAL)
        result = APPLY1(CONJ, result);
    /* As in NumPy, one transform to real keeps the type of a half input. */
    if (t->kind == AG_FFT_TO_REAL && dtype_is_half(x->dtype) && t->axes == 1U << t->real_axis)
        result = lazy_cast(g, result, x->dtype);
    return result;
}

/* A function's form is its ag_fft_kind, plus any of these. */
enum { KIND_BITS = 15, HERMITIAN = 16, TWO_D = 32, N_D = 64 };

SHARED_BODY static ag_status fft(const ag_array *x, const ag_fft_options *options, ag_array **out,
                                 int form)
{
    REQUIRE(x);
    transform t = {.kind = form & KIND_BITS, .is_hermitian = form & HERMITIAN};
    t.default_rank = form & N_D ? ALL_AXES : form & TWO_D ? 2 : 1;
    TRY(transform_read(x, options, &t));
    return graph_call(build_transform, &t, sizeof t, 1, &x, out);
}

/* X(name, form, the modules of its 2-D and N-D forms, help) */
#define FAMILIES(X)                                                                                \
    X(fft, AG_FFT_FORWARD, IN_BOTH_FFTS, "The Fourier transform")                                  \
    X(ifft, AG_FFT_BACKWARD, IN_BOTH_FFTS, "The inverse Fourier transform")                        \
    X(rfft, AG_FFT_FROM_REAL, IN_BOTH_FFTS, "The half spectrum of real values")                    \
    X(irfft, AG_FFT_TO_REAL, IN_BOTH_FFTS, "Real values from a half spectrum")                     \
    X(hfft, AG_FFT_TO_REAL | HERMITIAN, IN_SCIPY_FFT, "The spectrum of half a Hermitian signal")   \
    X(ihfft, AG_FFT_FROM_REAL | HERMITIAN, IN_SCIPY_FFT, "The inverse of hfft")

#define DEFINE(name, form)                                                                         \
    ag_status ag_##name(const ag_array *x, const ag_fft_options *options, ag_array **out)          \
    {                                                                                              \
        return fft(x, options, out, form);                                                         \
    }
#define DEFINE_FORMS(name, form, ...)                                                              \
    DEFINE(name, form) DEFINE(name##2, (form) | TWO_D) DEFINE(name##n, (form) | N_D)
FAMILIES(DEFINE_FORMS)

ag_status read_fft_options(call *c, int first, fft_arguments *read)
{
    static const char *const norms[] = {
        [AG_NORM_BACKWARD] = "backward", [AG_NORM_ORTHO] = "ortho", [AG_NORM_FORWARD] = "forward"};
    int norm = AG_NORM_BACKWARD;
    read->lengths.count = 0;
    TRY(arg_integers(c, first, &read->lengths));
    TRY(arg_axes(c, first + 1, &read->axes));
    TRY(arg_choice(c, first + 2, ARRAY_LENGTH(norms), norms, &norm));
    read->options = (ag_fft_options){.size = sizeof read->options,
                                     .axes = read->axes.axes,
                                     .axis_count = read->axes.count,
                                     .lengths = arg_given(c, first) ? read->lengths.items : NULL,
                                     .length_count = read->lengths.count,
                                     .norm = norm};
    return AG_OK;
}

static ag_status run_transform(call *c)
{
    const ag_array *x;
    fft_arguments read;
    TRY(read_fft_options(c, 1, &read));
    TRY(arg_array(c, 0, &x));
    return fft(x, &read.options, c->out, c->function->variant);
}

#define ROW(synopsis, modules, form) {synopsis, run_transform, AS_FUNCTION | (modules), form},
#define ROWS(name, form, modules, help)                                                            \
    ROW(#name "(a|x n? axis? norm?): " help, IN_BOTH_FFTS, form)                                   \
    ROW(#name "2(a|x s? axes? norm?): As " #name ", in 2-D", modules, (form) | TWO_D)              \
    ROW(#name "n(a|x s? axes? norm?): As " #name ", in N-D", modules, (form) | N_D)

const function fft_functions[] = {FAMILIES(ROWS){0}};
