/* numpy.fft, as jobs on contiguous data over runs of neighbouring axes. */
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "lazy.h"
#include "result.h"
#include "transform.h"

#include <anygpu/create.h>
#include <anygpu/elementwise.h>
#include <anygpu/fft.h>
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

static bool conjugates_input(const transform *t, const ag_array *x)
{
    return t->is_hermitian && dtype_is_complex(x->dtype);
}

/* The elements between the rows of x, where one job can read them as they lie; else 0. */
static int64_t row_step(const transform *t, const ag_array *x)
{
    int last = t->ndim - 1;
    if ((unsigned)last >= AG_MAX_DIMS || t->axes != 1U << last || x->dtype != input_type(t) ||
        conjugates_input(t, x) || x->strides[last] != 1 || x->shape[last] < input_shape(t)[last])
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

ag_status transform_prepare(const transform *t, const ag_array *x, ag_array **prepared)
{
    bool conjugates = conjugates_input(t, x);
    const int64_t *shape = input_shape(t);
    ag_dtype dtype = input_type(t);
    if (x->dtype == dtype && shape_equal(x->ndim, x->shape, t->ndim, shape) &&
        array_is_contiguous(x) && !conjugates)
        return AG_OK;

    TRY(array_new(x->queue, dtype, t->ndim, shape, prepared));
    ag_array from = *x, to = **prepared, *place = &to;
    for (int d = 0; d < t->ndim; d++)
        from.shape[d] = to.shape[d] = x->shape[d] < shape[d] ? x->shape[d] : shape[d];
    if (!shape_equal(t->ndim, to.shape, t->ndim, shape))
        TRY(ag_zeros(x->queue, dtype, t->ndim, shape, prepared));
    return conjugates ? ag_conj(&from, &place) : array_assign(&to, &from);
}

/* Takes the axis `last` out of the set, with as many of those just before it as one job can run. */
static ag_fft_job take_run(const transform *t, ag_fft_kind kind, int last, axis_set *left)
{
    int first = last, most = kind == AG_FFT_TO_REAL ? 1 : AG_MAX_FFT_RANK;
    while (first > 0 && last - first + 1 < most && axis_set_has(*left, first - 1))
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

/* Lists the jobs in order. A real one comes first or last, so that the others can run in place. */
static int plan_jobs(const transform *t, ag_fft_job *jobs)
{
    axis_set left = t->axes;
    ag_fft_job real_job = {0};
    int count = 0;
    if (is_real(t))
        real_job = take_run(t, t->kind, t->real_axis, &left);
    if (t->kind == AG_FFT_FROM_REAL)
        jobs[count++] = real_job;
    bool is_forward = t->kind == AG_FFT_FORWARD || t->kind == AG_FFT_FROM_REAL;
    for (int d = t->ndim - 1; d >= 0; d--)
        if (axis_set_has(left, d))
            jobs[count++] = take_run(t, is_forward ? AG_FFT_FORWARD : AG_FFT_BACKWARD, d, &left);
    if (t->kind == AG_FFT_TO_REAL)
        jobs[count++] = real_job;
    if (count)
        jobs[count - 1].scale = t->scale;
    return count;
}

/* `spare` is the input where that is a temporary, and may become one. */
static ag_status run_jobs(const transform *t, const ag_array *input, int64_t step, ag_array **spare,
                          const ag_array *output)
{
    ag_fft_job jobs[AG_MAX_DIMS];
    int count = plan_jobs(t, jobs);
    if (count == 0)
        return array_assign(output, input);
    jobs[0].input_step = step == input_shape(t)[t->ndim - 1] ? 0 : step;
    const ag_array *between = output;
    if (t->kind == AG_FFT_TO_REAL && count > 1) {
        if (!*spare)
            TRY(array_new(input->queue, t->dtype, t->ndim, t->spectrum, spare));
        between = *spare;
    }
    for (int i = 0; i < count; i++) {
        const ag_array *from = i == 0 ? input : between, *to = i == count - 1 ? output : between;
        jobs[i].input = array_address(from);
        jobs[i].output = array_address(to);
        jobs[i].may_spoil_input = from == *spare;
        TRY(dispatch(input->queue, AG_DOMAIN_FFT, &jobs[i]));
    }
    return AG_OK;
}

static bool can_write_into(const transform *t, const ag_array *out, ag_dtype dtype,
                           const ag_array *input)
{
    bool is_in_place = !is_real(t) && out->block == input->block && out->offset == input->offset;
    return out->dtype == dtype && array_is_contiguous(out) &&
           (!array_overlaps(input, out) || is_in_place);
}

static ag_dtype result_type(const transform *t)
{
    return t->kind == AG_FFT_TO_REAL ? dtype_part(t->dtype) : t->dtype;
}

static const int64_t *result_shape(const transform *t)
{
    return t->kind == AG_FFT_TO_REAL ? t->signal : t->spectrum;
}

ag_status transform_target(const transform *t, const ag_array *input, ag_array *spare,
                           ag_array *const *out, ag_array **target)
{
    bool is_direct = *out && can_write_into(t, *out, result_type(t), input);
    if (is_direct || !spare || is_real(t))
        return result_begin(out, is_direct, input->queue, result_type(t), t->ndim, result_shape(t),
                            target);
    *target = ag_array_retain(spare);
    return AG_OK;
}

static ag_status compute(const transform *t, const ag_array *x, ag_array **spare, ag_array **out)
{
    const int64_t *shape = result_shape(t);
    ag_dtype dtype = result_type(t);
    TRY(result_check(out, x->queue, dtype, t->ndim, shape));
    if (shape_size(t->ndim, shape) == 0)
        return ag_zeros(x->queue, dtype, t->ndim, shape, out);

    int64_t step = *out && array_overlaps(x, *out) ? 0 : row_step(t, x);
    if (!step)
        TRY(transform_prepare(t, x, spare));
    const ag_array *input = *spare ? *spare : x;
    ag_array *target;
    TRY(transform_target(t, input, *spare, out, &target));
    ag_status status = run_jobs(t, input, step, spare, target);
    if (status == AG_OK && t->is_hermitian && t->kind != AG_FFT_TO_REAL)
        status = ag_conj(target, &target);
    return result_end(out, target, status);
}

static ag_status fft(transform t, const ag_array *x, const ag_fft_options *options, ag_array **out)
{
    REQUIRE(x);
    TRY(transform_read(x, options, &t));
    if (!out)
        return AG_OK;
    /* As in NumPy, one transform to real keeps the type of a half input. */
    bool narrows =
        t.kind == AG_FFT_TO_REAL && dtype_is_half(x->dtype) && t.axes == 1U << t.real_axis;
    ag_array *spare = NULL, *wide = NULL;
    ag_status status = compute(&t, x, &spare, narrows ? &wide : out);
    if (wide)
        status = ag_astype(wide, x->dtype, out);
    ag_array_release(wide);
    ag_array_release(spare);
    return status;
}

#define DEFINE(name, ID, hermitian, rank)                                                          \
    ag_status ag_##name(const ag_array *x, const ag_fft_options *options, ag_array **out)          \
    {                                                                                              \
        transform t = {.kind = AG_FFT_##ID, .is_hermitian = hermitian, .default_rank = rank};      \
        return fft(t, x, options, out);                                                            \
    }
#define DEFINE_FORMS(name, ID, hermitian)                                                          \
    DEFINE(name, ID, hermitian, 1)                                                                 \
    DEFINE(name##2, ID, hermitian, 2)                                                              \
    DEFINE(name##n, ID, hermitian, ALL_AXES)

DEFINE_FORMS(fft, FORWARD, false)
DEFINE_FORMS(ifft, BACKWARD, false)
DEFINE_FORMS(rfft, FROM_REAL, false)
DEFINE_FORMS(irfft, TO_REAL, false)
DEFINE_FORMS(hfft, TO_REAL, true)
DEFINE_FORMS(ihfft, FROM_REAL, true)
