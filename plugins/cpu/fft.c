/* The FFT slot: one pass for each axis, with its lines shared among threads in groups.
 *
 * FFTW only ever sees contiguous, aligned lines. Others are staged in a worker's own memory, where
 * its estimated plans do far better than on long strides. Scaling follows while a group is cached.
 */
#include "buffers.h"
#include "fftw.h"
#include "maths.h"
#include "plugins/common/headroom.h"
#include "plugins/common/operands.h"
#include "strided.h"
#include "threads.h"

#include <math.h>
#include <string.h>

enum {
    GROUP_BYTES = 16 << 10,    /* of short lines */
    MAX_GROUP_BYTES = 8 << 20, /* of long ones */
    ACROSS_LINES = 16,         /* strided lines are moved together, to use whole cache lines */
    THREADED_LENGTH = 1 << 16, /* from here on FFTW's own threads gain on one transform */
};

/* The input or output of a pass, of shape (outer, length, inner). */
typedef struct side {
    char *data;
    int64_t length;
    int bytes;
    int64_t step;   /* from one line to the next, where inner is 1 and that is not the length */
    bool is_staged; /* for whole groups; a short last one always is */
} side;

typedef struct pass {
    fftw_problem problem; /* of one group */
    const fftw_plan *plan;
    side input, output;
    int64_t lines, inner, groups;
    double scale;
    int workers;
    char *staging;
} pass;

static int64_t group_bytes(const pass *p, const side *s)
{
    return p->problem.count * s->length * s->bytes;
}

static int64_t staging_bytes(const pass *p, const side *s)
{
    return s->is_staged || p->lines % p->problem.count ? whole_lines(group_bytes(p, s)) : 0;
}

static int64_t worker_bytes(const pass *p)
{
    return staging_bytes(p, &p->input) + staging_bytes(p, &p->output);
}

/* Copies lines to the staging memory, or back from it. */
static void move_lines(const pass *p, const side *s, int64_t first, int64_t count, char *staged,
                       bool back)
{
    for (int64_t line = first, run; line < first + count; line += run) {
        int64_t outer = line / p->inner, across = line % p->inner;
        run = first + count - line;
        run = p->inner == 1 && !s->step ? run : min_i64(run, p->inner - across);
        int64_t step = s->step ? s->step : s->length * p->inner;
        char *array = s->data + (outer * step + across) * s->bytes;
        char *stage = staged + (line - first) * s->length * s->bytes;
        if (p->inner == 1)
            memcpy(back ? array : stage, back ? stage : array, run * s->length * s->bytes);
        else if (back)
            strided_copy(array, stage, s->bytes, (copy_axis){run, 1, s->length},
                         (copy_axis){s->length, p->inner, 1});
        else
            strided_copy(stage, array, s->bytes, (copy_axis){run, s->length, 1},
                         (copy_axis){s->length, 1, p->inner});
    }
}

/* A NaN in one of these could otherwise spread through FFTW's arithmetic. */
static void clear_ignored_parts(const pass *p, char *bins)
{
    int bytes = p->input.bytes;
    for (int64_t line = 0; line < p->problem.count; line++, bins += p->input.length * bytes) {
        memset(bins + bytes / 2, 0, bytes / 2);
        if (p->problem.length % 2 == 0)
            memset(bins + p->input.length * bytes - bytes / 2, 0, bytes / 2);
    }
}

static void scale_group(const pass *p, void *data)
{
    int64_t bytes = group_bytes(p, &p->output);
    if (p->problem.dtype == AG_C128) {
        double *x = data, scale = p->scale;
        for (int64_t i = 0; i < bytes / 8; i++)
            x[i] *= scale;
    } else {
        float *x = data, scale = (float)p->scale;
        for (int64_t i = 0; i < bytes / 4; i++)
            x[i] *= scale;
    }
}

static void transform_group(const pass *p, int64_t group, char *staging)
{
    int64_t first = group * p->problem.count, count = min_i64(p->problem.count, p->lines - first);
    bool is_short = count < p->problem.count;
    bool stages_input = is_short || p->input.is_staged;
    bool stages_output = is_short || p->output.is_staged;
    char *input = stages_input ? staging : p->input.data + group * group_bytes(p, &p->input);
    char *output = stages_output ? staging + staging_bytes(p, &p->input)
                                 : p->output.data + group * group_bytes(p, &p->output);

    if (is_short)
        memset(input, 0, group_bytes(p, &p->input));
    if (stages_input)
        move_lines(p, &p->input, first, count, input, false);
    if (p->problem.kind == AG_FFT_TO_REAL)
        clear_ignored_parts(p, input);
    fftw_run(p->plan, input, output);
    if (p->scale != 1)
        scale_group(p, output);
    if (stages_output)
        move_lines(p, &p->output, first, count, output, true);
}

static void transform_groups(void *data, int worker, int64_t first, int64_t end)
{
    const pass *p = data;
    for (int64_t group = first; group < end; group++)
        transform_group(p, group, p->staging + worker * worker_bytes(p));
}

static void choose_groups(pass *p)
{
    int64_t n = p->problem.length, line_bytes = n * ag_type(p->problem.dtype)->bytes;
    int64_t count = max_i64(1, GROUP_BYTES / line_bytes);
    if (p->inner > 1)
        count =
            max_i64(count, min_i64(min_i64(ACROSS_LINES, p->inner), MAX_GROUP_BYTES / line_bytes));
    if (count > 8)
        count -= count % 8; /* keeps every group aligned */
    p->problem.count = min_i64(count, p->lines);
    p->groups = divide_up(p->lines, p->problem.count);

    double cost = (double)p->lines * (double)n * (2 + log2((double)n));
    bool is_few_and_long = n >= THREADED_LENGTH && p->groups < threads_available();
    p->workers = is_few_and_long ? 1 : threads_worth(p->groups, cost);
    p->problem.threads = is_few_and_long ? threads_worth(n, cost / (double)p->groups) : 1;
}

static bool suits_fftw(const pass *p, const side *s)
{
    return p->inner == 1 && !s->step && (uintptr_t)s->data % FFTW_ALIGNMENT == 0 &&
           (p->groups == 1 || group_bytes(p, s) % FFTW_ALIGNMENT == 0);
}

/* The last axis goes from the input to the output, and then the others are done in place. */
static ag_status plan_pass(cpu_queue *queue, const ag_fft_job *job, int axis, pass *p)
{
    bool is_first = axis == job->rank - 1;
    int64_t n = job->lengths[axis], shape[AG_MAX_FFT_RANK];
    memcpy(shape, job->lengths, sizeof shape);
    if (job->kind == AG_FFT_FROM_REAL)
        shape[job->rank - 1] = shape[job->rank - 1] / 2 + 1;

    int bytes = ag_type(job->dtype)->bytes;
    ag_fft_kind kind = job->kind == AG_FFT_FROM_REAL && !is_first ? AG_FFT_FORWARD : job->kind;
    *p = (pass){
        .problem = {.length = n, .kind = kind, .dtype = job->dtype},
        .input = {.data = address_pointer(is_first ? job->input : job->output),
                  .length = kind == AG_FFT_TO_REAL ? n / 2 + 1 : n,
                  .bytes = kind == AG_FFT_FROM_REAL ? bytes / 2 : bytes,
                  .step = job->input_step},
        .output = {.data = address_pointer(job->output),
                   .length = shape[axis],
                   .bytes = kind == AG_FFT_TO_REAL ? bytes / 2 : bytes},
        .inner = job->inner * shape_size(job->rank - 1 - axis, shape + axis + 1),
        .scale = axis == 0 ? job->scale : 1,
    };
    p->lines = job->outer * shape_size(axis, shape) * p->inner;
    choose_groups(p);
    p->output.is_staged = !suits_fftw(p, &p->output);
    p->input.is_staged = !suits_fftw(p, &p->input) || p->input.data == p->output.data ||
                         (kind == AG_FFT_TO_REAL && !job->may_spoil_input);
    return fftw_find_plan(queue, &p->problem, &p->plan);
}

static uint64_t headroom_for(const pass *p)
{
    return p->workers * fftw_headroom(&p->problem) + (p->workers - 1) * THREAD_HEAP_BYTES;
}

static ag_status run_passes(pass *passes, int rank, char *staging)
{
    int64_t headroom = 0;
    for (int axis = 0; axis < rank; axis++)
        headroom = max_i64(headroom, (int64_t)headroom_for(&passes[axis]));
    if (!headroom_reserve(headroom))
        return AG_DECLINED;
    for (int axis = rank - 1; axis >= 0; axis--) {
        pass *p = &passes[axis];
        p->staging = staging;
        if (p->problem.threads > 1)
            threads_give_way(p->groups, transform_groups, p);
        else
            threads_share(p->workers, p->groups, transform_groups, p);
    }
    headroom_release(headroom);
    return AG_OK;
}

ag_status fftw_fft(ag_context *context, const ag_fft_job *job)
{
    if (!fftw_has(job->dtype))
        return AG_DECLINED;

    pass passes[AG_MAX_FFT_RANK];
    int64_t bytes = 1;
    for (int axis = 0; axis < job->rank; axis++) {
        TRY(plan_pass(context->queue, job, axis, &passes[axis]));
        bytes = max_i64(bytes, passes[axis].workers * worker_bytes(&passes[axis]));
    }
    ag_scratch *scratch = NULL;
    TRY(host->scratch_acquire(context, bytes, &scratch));
    ag_status status = run_passes(passes, job->rank, scratch->buffer);
    host->scratch_release(context, scratch);
    return status;
}
