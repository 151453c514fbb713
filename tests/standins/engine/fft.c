#include "fft.h"

#include <complex.h>
#include <fftw3.h>
#include <float.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { WORK_AREA_ALIGNMENT = 256, MOST_WORK_BYTES = 1 << 20 };

/* The input or output of a plan. Shapes are padded in front to FFT_MAX_RANK axes. */
typedef struct side {
    element_type type;
    int64_t shape[FFT_MAX_RANK], steps[FFT_MAX_RANK], distance;
    bool packed;
    device_address address;
} side;

struct fft_plan {
    tracked handle;
    bool spoils_every_input, allocates_work, made;
    struct stream *stream;
    device_address work_area;
    size_t work_bytes;
    int lengths[FFT_MAX_RANK];
    int64_t batch;
    side in, out;
    int direction;
};

static outcome check_plan(const fft_plan *plan)
{
    return handle_check_current(plan, "FFT plan");
}

fft_plan *fft_create(bool spoils_every_input)
{
    fft_plan *plan = handle_create("FFT plan", sizeof *plan);
    plan->spoils_every_input = spoils_every_input;
    plan->allocates_work = true;
    return plan;
}

outcome fft_destroy(fft_plan *plan)
{
    ENSURE(check_plan(plan));
    return handle_destroy(plan, "FFT plan");
}

outcome fft_set_auto_allocation(fft_plan *plan, bool on)
{
    ENSURE(check_plan(plan));
    if (plan->made)
        return complain(BAD_VALUE, "automatic allocation is chosen after the FFT plan is made");
    plan->allocates_work = on;
    return DONE;
}

static int64_t count_of(const int64_t *shape)
{
    return shape[0] * shape[1] * shape[2];
}

/* Packed real rows are padded to the size of the complex ones, where the two share memory. */
static void pack(side *s, bool in_place)
{
    int64_t row = in_place && !is_complex(s->type) ? 2 * (s->shape[2] / 2 + 1) : s->shape[2];
    s->steps[2] = 1;
    s->steps[1] = row;
    s->steps[0] = row * s->shape[1];
    s->distance = s->steps[0] * s->shape[0];
}

static outcome lay_out(const fft_plan *plan, int rank, fft_layout layout, bool halved, side *s)
{
    for (int d = 0; d < FFT_MAX_RANK; d++)
        s->shape[d] = plan->lengths[d];
    if (halved)
        s->shape[2] = s->shape[2] / 2 + 1;
    s->packed = !layout.embedding;
    if (s->packed)
        return DONE;
    if (layout.stride < 1 || layout.distance < 1)
        return complain(BAD_VALUE, "an FFT's stride or distance is not positive");

    s->distance = layout.distance;
    s->steps[2] = layout.stride;
    for (int d = 2, given = rank - 1; given > 0; d--, given--) {
        if (layout.embedding[given] < s->shape[d])
            return complain(BAD_VALUE, "an FFT's embedding is smaller than its data");
        s->steps[d - 1] = s->steps[d] * layout.embedding[given];
    }
    return DONE;
}

outcome fft_make(fft_plan *plan, const fft_request *request, size_t *work_bytes)
{
    ENSURE(check_plan(plan));
    if (plan->made || !request->types.in)
        return complain(BAD_VALUE, "an FFT plan is made twice, or with an unknown type");
    if (request->rank < 1 || request->rank > FFT_MAX_RANK || request->batch < 1)
        return complain(BAD_VALUE, "an FFT of rank %d and batch %lld", request->rank,
                        request->batch);
    for (int d = 0, given = request->rank - FFT_MAX_RANK; d < FFT_MAX_RANK; d++, given++) {
        long long length = given < 0 ? 1 : request->lengths[given];
        if (length < 1 || length > INT_MAX)
            return complain(BAD_VALUE, "an FFT of length %lld", length);
        plan->lengths[d] = (int)length;
    }
    plan->batch = request->batch;
    plan->in = (side){.type = request->types.in};
    plan->out = (side){.type = request->types.out};
    ENSURE(lay_out(plan, request->rank, request->in, !is_complex(plan->out.type), &plan->in));
    ENSURE(lay_out(plan, request->rank, request->out, !is_complex(plan->in.type), &plan->out));

    /* Some real plans need no work area: here, those of a single small power of two. */
    int64_t count = count_of(plan->out.shape) * plan->batch;
    bool needs_none = count <= 64 && powerof2(count);
    plan->work_bytes = needs_none ? 0 : MIN(count * element_bytes(plan->out.type), MOST_WORK_BYTES);
    *work_bytes = plan->work_bytes;
    plan->made = true;
    return DONE;
}

outcome fft_set_stream(fft_plan *plan, struct stream *s)
{
    ENSURE(check_plan(plan));
    ENSURE(stream_check(s));
    plan->stream = s;
    return DONE;
}

outcome fft_set_work_area(fft_plan *plan, const void *address)
{
    ENSURE(check_plan(plan));
    plan->work_area = (uintptr_t)address;
    return DONE;
}

static uint64_t extent_of(const side *s, int64_t batch)
{
    int64_t last = (batch - 1) * s->distance;
    for (int d = 0; d < FFT_MAX_RANK; d++)
        last += (s->shape[d] - 1) * s->steps[d];
    return (last + 1) * element_bytes(s->type);
}

typedef enum movement { LOAD, SPOIL, STORE } movement;

/* Moves a side's elements from or to `full`, which has every point of every transform. A real
 * result takes in the imaginary part, which is zero only if the input was Hermitian: the real
 * libraries' results are undefined otherwise. */
static void move(const fft_plan *p, const side *s, char *data, movement how, double complex *full)
{
    const int *n = p->lengths;
    for (int64_t row = 0; row < p->batch * n[0] * n[1]; row++, full += n[2]) {
        int64_t start = row / n[1] / n[0] * s->distance + row / n[1] % n[0] * s->steps[0] +
                        row % n[1] * s->steps[1];
        for (int64_t i = 0, index = start; i < s->shape[2]; i++, index += s->steps[2])
            if (how == LOAD)
                full[i] = element_load(s->type, data, index);
            else if (how == SPOIL)
                memset(data + index * element_bytes(s->type), GARBAGE, element_bytes(s->type));
            else
                element_store(s->type, data, index,
                              is_complex(s->type) ? full[i] : creal(full[i]) + cimag(full[i]));
    }
}

static void mirror(const int *n, double complex *points)
{
    for (int64_t x = 0; x < n[0]; x++)
        for (int64_t y = 0; y < n[1]; y++) {
            double complex *row = points + (x * n[1] + y) * n[2];
            double complex *opposite =
                points + ((n[0] - x) % n[0] * n[1] + (n[1] - y) % n[1]) * n[2];
            for (int64_t z = n[2] / 2 + 1; z < n[2]; z++)
                row[z] = conj(opposite[n[2] - z]);
        }
}

/* The libraries take some batches of real signals two at a time, as the parts of one complex
 * signal. Here, those of an odd length and those with gaps get their partner's rounding errors and
 * NaN. */
static void mix_pairs(const fft_plan *p, int64_t count, double complex *full)
{
    const side *reals = is_complex(p->in.type) ? &p->out : &p->in;
    if (is_complex(reals->type) || (p->lengths[2] % 2 == 0 && reals->steps[2] == 1))
        return;
    double rounding = reals->type == F32 ? FLT_EPSILON : DBL_EPSILON;
    for (int64_t member = 0; member + 1 < p->batch; member += 2)
        for (int64_t i = member * count; i < (member + 1) * count; i++) {
            double complex first = full[i];
            full[i] += rounding * full[i + count];
            full[i + count] += rounding * first;
        }
}

static void transform(const fft_plan *p, char *in, char *out)
{
    int64_t count = (int64_t)p->lengths[0] * p->lengths[1] * p->lengths[2];
    double complex *full = allocate(p->batch * count * sizeof *full);
    move(p, &p->in, in, LOAD, full);
    if (in != out && (p->spoils_every_input || !is_complex(p->out.type)))
        move(p, &p->in, in, SPOIL, full);

    fftw_plan fftw = fftw_plan_dft(FFT_MAX_RANK, p->lengths, full, full, p->direction,
                                   FFTW_ESTIMATE | FFTW_UNALIGNED);
    for (double complex *points = full; points < full + p->batch * count; points += count) {
        if (!is_complex(p->out.type))
            mirror(p->lengths, points);
        fftw_execute_dft(fftw, points, points);
    }
    fftw_destroy_plan(fftw);
    mix_pairs(p, count, full);
    move(p, &p->out, out, STORE, full);
    free(full);
}

typedef struct execution {
    const fft_plan *original;
    fft_plan plan; /* as it was at the call */
} execution;

static outcome run_execution(int device, void *data)
{
    const execution *e = data;
    const fft_plan *p = &e->plan;
    char *in = memory_view(device, p->in.address, extent_of(&p->in, p->batch));
    char *out = memory_view(device, p->out.address, extent_of(&p->out, p->batch));
    char *work = memory_view(device, p->work_area, p->work_bytes);
    if (!in || !out || (p->work_area && !work))
        return complain(FAULT, "memory was freed before an FFT that uses it had run");
    if (!e->original->handle.kind)
        return complain(FAULT, "an FFT plan was destroyed before its work had run");
    if (work)
        memset(work, GARBAGE, p->work_bytes);
    transform(p, in, out);
    if (work)
        memset(work, GARBAGE, p->work_bytes);
    return DONE;
}

/* Real data too must be aligned like the complex type. */
static outcome place(const fft_plan *plan, side *s, const void *address, bool in_place)
{
    if (s->packed)
        pack(s, in_place);
    s->address = (uintptr_t)address;
    size_t alignment = element_bytes(s->type) * (is_complex(s->type) ? 1 : 2);
    return memory_check(current_device(), s->address, extent_of(s, plan->batch), alignment,
                        s == &plan->in ? "an FFT's input" : "an FFT's output");
}

outcome fft_execute(fft_plan *plan, fft_types types, const void *in, void *out, int direction)
{
    ENSURE(check_plan(plan));
    if (!plan->made || types.in != plan->in.type || types.out != plan->out.type)
        return complain(BAD_VALUE, "an FFT plan is not made for this kind of transform");
    if (direction != FFT_FORWARD && direction != FFT_INVERSE)
        return complain(BAD_VALUE, "an FFT has the direction %d", direction);
    if (plan->work_bytes && !plan->work_area && !plan->allocates_work)
        return complain(NO_WORK_AREA, "an FFT plan has no work area");

    execution e = {plan, *plan};
    e.plan.direction = direction;
    if (!plan->work_bytes)
        e.plan.work_area = 0;
    if (e.plan.work_area)
        ENSURE(memory_check(current_device(), plan->work_area, plan->work_bytes,
                            WORK_AREA_ALIGNMENT, "an FFT's work area"));
    ENSURE(place(&e.plan, &e.plan.in, in, in == out));
    ENSURE(place(&e.plan, &e.plan.out, out, in == out));
    return stream_enqueue(plan->stream, run_execution, &e, sizeof e);
}
