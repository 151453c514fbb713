#include "trace.h"

#include "core/arrays/describe.h"
#include "core/signals/describe.h"
#include "dispatch.h"
#include "queue.h"
#include "shape.h"
#include "text.h"

#include <inttypes.h>

enum { LISTED_OPERATIONS = 12 };

static void describe_elementwise(const ag_elementwise_job *job, char *step)
{
#define NAME(ID, name, ...) [AG_OP_##ID] = #name,
    static const char *const op_names[] = {[AG_OP_WHERE] = "where", AG_OPERATIONS(NAME)};
#undef NAME
    static const char *const reduction_names[] = {
        [AG_REDUCE_ADD] = "sum",     [AG_REDUCE_MULTIPLY] = "prod", [AG_REDUCE_MINIMUM] = "min",
        [AG_REDUCE_MAXIMUM] = "max", [AG_REDUCE_ARGMIN] = "argmin", [AG_REDUCE_ARGMAX] = "argmax",
    };
    text_append(step, STEP_BYTES, "%s %s %s", job->reduction ? "reduction" : "elementwise",
                ag_type(job->output.dtype)->name, shape_format(job->ndim, job->shape).text);
    int listed = 0;
    for (int i = 0; i < job->map.count && listed <= LISTED_OPERATIONS; i++) {
        const char *name = op_names[job->map.nodes[i].op];
        if (!name)
            continue;
        text_append(step, STEP_BYTES, "%s %s", listed ? "," : ":",
                    listed < LISTED_OPERATIONS ? name : "...");
        listed++;
    }
    if (job->reduction)
        text_append(step, STEP_BYTES, "%s %s", listed ? "," : ":", reduction_names[job->reduction]);
}

static void describe_matmul(const ag_matmul_job *job, char *step)
{
    text_append(step, STEP_BYTES, "matmul %s %s @ %s, batch %" PRId64, ag_type(job->c.dtype)->name,
                shape_format(AG_SHAPE(job->m, job->k)).text,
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
    text_append(step, STEP_BYTES, "%s %s %s, batch %" PRId64, names[job->kind],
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
    text_append(step, STEP_BYTES, "%s %s %s, batch %" PRId64, names[job->routine],
                ag_type(job->a.dtype)->name, shape_format(AG_SHAPE(job->m, job->n)).text,
                job->batch);
}

void trace_job(const ag_queue *queue, ag_domain domain, const void *job, const char *implementation)
{
    char step[STEP_BYTES] = "", who[STEP_BYTES] = "";
#define DESCRIBE(ID, slot, name)                                                                   \
    if (domain == AG_DOMAIN_##ID)                                                                  \
        describe_##slot(job, step);
    DOMAINS(DESCRIBE)
#undef DESCRIBE
    text_append(who, STEP_BYTES, "%s", implementation);
    if (queue->remark)
        text_append(who, STEP_BYTES, ", %s", queue->remark);
    queue->trace(queue->trace_data, step, who);
}

void trace_copy(const ag_queue *queue, uint64_t bytes)
{
    char step[STEP_BYTES];
    snprintf(step, sizeof step, "copy %" PRIu64 " bytes", bytes);
    queue->trace(queue->trace_data, step, queue->context.info->backend);
}
