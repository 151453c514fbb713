#include "trace.h"

#include "core/base/shape.h"
#include "core/shared/text.h"
#include "dispatch.h"
#include "queue.h"

#include <inttypes.h>

const char *trace_operation_name(ag_op op)
{
#define NAME(ID, name, ...) [AG_OP_##ID] = #name,
    static const char names[][16] = {[AG_OP_WHERE] = "where", AG_OPERATIONS(NAME)};
#undef NAME
    return *names[op] ? names[op] : NULL;
}

const char *trace_reduction_name(ag_reduction reduction)
{
    static const char *const names[] = {
        [AG_REDUCE_ADD] = "sum",     [AG_REDUCE_MULTIPLY] = "prod", [AG_REDUCE_MINIMUM] = "min",
        [AG_REDUCE_MAXIMUM] = "max", [AG_REDUCE_ARGMIN] = "argmin", [AG_REDUCE_ARGMAX] = "argmax",
    };
    return names[reduction];
}

const char *trace_distribution_name(ag_distribution distribution)
{
    static const char *const names[] = {"uniform", "normal", "integers"};
    return names[distribution];
}

void trace_list_name(char *step, const char *name, int *listed)
{
    enum { MOST_LISTED = 12 };
    if (!name || *listed > MOST_LISTED)
        return;
    text_append(step, TRACE_STEP_BYTES, "%s %s", *listed ? "," : ":",
                *listed < MOST_LISTED ? name : "...");
    ++*listed;
}

static void describe_elementwise(const ag_elementwise_job *job, char *step)
{
    text_append(step, TRACE_STEP_BYTES, "%s %s %s", job->reduction ? "reduction" : "elementwise",
                ag_type(job->output.dtype)->name, shape_format(job->ndim, job->shape).text);
    int listed = 0;
    for (int i = 0; i < job->map.count; i++)
        trace_list_name(step, trace_operation_name(job->map.nodes[i].op), &listed);
    if (job->reduction)
        text_append(step, TRACE_STEP_BYTES, "%s %s", listed ? "," : ":",
                    trace_reduction_name(job->reduction));
}

static void describe_matmul(const ag_matmul_job *job, char *step)
{
    text_append(step, TRACE_STEP_BYTES, "matmul %s %s @ %s, batch %" PRId64,
                ag_type(job->c.dtype)->name, shape_format(AG_SHAPE(job->m, job->k)).text,
                shape_format(AG_SHAPE(job->k, job->n)).text,
                shape_size(job->batch_ndim, job->batch));
}

static void describe_fft(const ag_fft_job *job, char *step)
{
    static const char *const names[] = {
        [AG_FFT_FORWARD] = "fft",
        [AG_FFT_BACKWARD] = "ifft",
        [AG_FFT_FROM_REAL] = "rfft",
        [AG_FFT_TO_REAL] = "irfft",
    };
    text_append(step, TRACE_STEP_BYTES, "%s %s %s, batch %" PRId64, names[job->kind],
                ag_type(job->dtype)->name, shape_format(job->rank, job->lengths).text,
                job->outer * job->inner);
}

static void describe_linalg(const ag_linalg_job *job, char *step)
{
    static const char names[][17] = {
        [AG_ROUTINE_LU] = "lu_factor",      [AG_ROUTINE_LU_SOLVE] = "lu_solve",
        [AG_ROUTINE_SOLVE] = "solve",       [AG_ROUTINE_TRIANGULAR_SOLVE] = "solve_triangular",
        [AG_ROUTINE_INV] = "inv",           [AG_ROUTINE_DET] = "det",
        [AG_ROUTINE_CHOLESKY] = "cholesky", [AG_ROUTINE_QR] = "qr",
        [AG_ROUTINE_EIGH] = "eigh",         [AG_ROUTINE_SVD] = "svd",
        [AG_ROUTINE_EIG] = "eig",
    };
    text_append(step, TRACE_STEP_BYTES, "%s %s %s, batch %" PRId64, names[job->routine],
                ag_type(job->a.dtype)->name, shape_format(AG_SHAPE(job->m, job->n)).text,
                job->batch);
}

static void describe(char *step, const char *name, ag_dtype dtype, int ndim, const int64_t *shape)
{
    text_append(step, TRACE_STEP_BYTES, "%s %s %s", name, ag_type(dtype)->name,
                shape_format(ndim, shape).text);
}

static void describe_scan(const ag_scan_job *job, char *step)
{
    describe(step, job->combine == AG_REDUCE_ADD ? "cumsum" : "cumprod", job->dtype,
             AG_SHAPE(job->outer, job->length, job->inner));
}

static void describe_sort(const ag_sort_job *job, char *step)
{
    describe(step, job->positions.buffer ? "argsort" : "sort", job->dtype,
             AG_SHAPE(job->rows, job->length));
}

static void describe_search(const ag_search_job *job, char *step)
{
    describe(step, "searchsorted", job->dtype, AG_SHAPE(job->count));
}

static void describe_gather(const ag_gather_job *job, char *step)
{
    describe(step, "take", job->source.dtype, job->ndim, job->shape);
}

static void describe_scatter(const ag_scatter_job *job, char *step)
{
    describe(step, "scatter", job->values.dtype, AG_SHAPE(job->count, job->width));
}

static void describe_compact(const ag_compact_job *job, char *step)
{
    describe(step, "compact", job->dtype, AG_SHAPE(job->count));
}

static void describe_count(const ag_count_job *job, char *step)
{
    describe(step, "bincount", job->dtype, AG_SHAPE(job->bins));
}

static void describe_random(const ag_random_job *job, char *step)
{
    describe(step, trace_distribution_name(job->distribution), job->dtype, AG_SHAPE(job->count));
}

static void describe_dct(const ag_dct_job *job, char *step)
{
    text_append(step, TRACE_STEP_BYTES, "%s type %d %s %s", job->is_sine ? "dst" : "dct", job->type,
                ag_type(job->dtype)->name,
                shape_format(AG_SHAPE(job->outer, job->length, job->inner)).text);
}

static void describe_convolve(const ag_convolve_job *job, char *step)
{
    text_append(step, TRACE_STEP_BYTES, "convolve %s %s with %s", ag_type(job->dtype)->name,
                shape_format(job->ndim, job->a_shape).text,
                shape_format(job->ndim, job->b_shape).text);
}

static void describe_filter(const ag_filter_job *job, char *step)
{
    describe(step, "filter", job->dtype, AG_SHAPE(job->rows, job->length));
}

void trace_job(const ag_queue *queue, ag_domain domain, const void *job, const char *implementation)
{
    char step[TRACE_STEP_BYTES] = "", who[TRACE_STEP_BYTES] = "";
#define DESCRIBE(ID, slot, name)                                                                   \
    if (domain == AG_DOMAIN_##ID)                                                                  \
        describe_##slot(job, step);
    DOMAINS(DESCRIBE)
#undef DESCRIBE
    text_append(who, TRACE_STEP_BYTES, "%s", implementation);
    if (queue->remark)
        text_append(who, TRACE_STEP_BYTES, ", %s", queue->remark);
    queue->trace(queue->trace_data, step, who);
}

void trace_copy(const ag_queue *queue, uint64_t bytes)
{
    char step[TRACE_STEP_BYTES];
    snprintf(step, sizeof step, "copy %" PRIu64 " bytes", bytes);
    queue->trace(queue->trace_data, step, queue->context.info->backend);
}
