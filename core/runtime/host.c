/* The tables through which plugins call the core. */
#include "core/loader/host.h"

#include "core/base/simplify.h"
#include "dispatch.h"
#include "kernel_cache.h"
#include "queue.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static ag_status fail(ag_status status, const char *message)
{
    return FAIL(status, "%s", message);
}

static void log_line(ag_log_level level, const char *message)
{
    log_message(level, "%s", message);
}

static bool list_has(const char *list, const char *word)
{
    while (*list) {
        size_t length = strcspn(list, ", ");
        if (length == strlen(word) && strncasecmp(list, word, length) == 0)
            return true;
        list += length + strspn(list + length, ", ");
    }
    return false;
}

static bool is_disabled(const char *library, bool is_maths)
{
    const char *list = getenv("ANYGPU_DISABLE");
    return list && (list_has(list, library) || (is_maths && list_has(list, "libraries")));
}

static ag_status scratch_acquire(ag_context *context, uint64_t bytes, ag_scratch **scratch)
{
    block *acquired;
    TRY(pool_acquire(queue_of(context), bytes, &acquired));
    *scratch = &acquired->memory;
    return AG_OK;
}

static void scratch_release(ag_context *context, ag_scratch *scratch)
{
    if (scratch)
        pool_release(queue_of(context), (block *)scratch);
}

static ag_status run_elementwise(ag_context *context, const ag_elementwise_job *given)
{
    ag_elementwise_job job;
    ag_operand inputs[AG_MAX_INPUTS];
    TRY(options_read(given, &job, sizeof job));
    if (job.input_count > AG_MAX_INPUTS)
        return FAIL(AG_ERR_ARGUMENT, "a job has at most %d inputs", AG_MAX_INPUTS);
    for (int i = 0; i < job.input_count; i++)
        inputs[i] = job.inputs[i];
    job.size = sizeof job;
    job.inputs = inputs;
    simplify_elementwise(&job, inputs);
    return dispatch_nested(queue_of(context), AG_DOMAIN_ELEMENTWISE, &job);
}

static ag_status run_matmul(ag_context *context, const ag_matmul_job *given)
{
    ag_matmul_job job;
    TRY(options_read(given, &job, sizeof job));
    job.size = sizeof job;
    simplify_matmul(&job);
    return dispatch_nested(queue_of(context), AG_DOMAIN_MATMUL, &job);
}

const ag_host host_services = {
    .size = sizeof(ag_host),
    .fail = fail,
    .error_message = ag_error_message,
    .log = log_line,
    .is_disabled = is_disabled,
    .scratch_acquire = scratch_acquire,
    .scratch_release = scratch_release,
    .elementwise = run_elementwise,
    .matmul = run_matmul,
};

static ag_status launch_kernel(ag_context *context, void *kernel, const ag_launch *launch)
{
    ag_queue *queue = queue_of(context);
    if (queue->is_rehearsing)
        return REHEARSED;
    queue_note_work(queue, true);
    TRY(queue->slots->launch(context->queue, kernel, launch));
    queue->job_has_begun = true;
    return AG_OK;
}

static ag_status upload_table(ag_context *context, const ag_address *to, const void *from,
                              size_t bytes)
{
    ag_queue *queue = queue_of(context);
    TRY(queue_check_uncaptured(queue));
    return queue_note_wait(queue, queue->slots->upload(context->queue, to, from, bytes, true));
}

static ag_status upload_static(ag_context *context, const ag_address *to, const void *from,
                               size_t bytes)
{
    ag_queue *queue = queue_of(context);
    if (queue->is_rehearsing)
        return REHEARSED;
    TRY(queue_check_uncaptured(queue));
    return queue_note_wait(queue, queue->slots->upload(context->queue, to, from, bytes, false));
}

static ag_status download_now(ag_context *context, void *to, const ag_address *from, size_t bytes)
{
    ag_queue *queue = queue_of(context);
    TRY(queue_check_uncaptured(queue));
    TRY(queue_note_wait(queue, queue->slots->download(context->queue, to, from, bytes)));
    return queue_wait_locked(queue);
}

static ag_status run_linalg(ag_context *context, const ag_linalg_job *job)
{
    return dispatch_nested(queue_of(context), AG_DOMAIN_LINALG, job);
}

static ag_status run_fft(ag_context *context, const ag_fft_job *job)
{
    return dispatch_nested(queue_of(context), AG_DOMAIN_FFT, job);
}

static ag_compile_policy compile_policy(ag_context *context)
{
    return queue_of(context)->compile;
}

static void explain(ag_context *context, const char *remark)
{
    queue_of(context)->remark = remark;
}

static portable_state *queue_state(ag_context *context)
{
    return &queue_of(context)->portable_state;
}

static portable_device_state *device_state(ag_context *context)
{
    return &queue_of(context)->device->portable_state;
}

const portable_services host_portable_services = {
    .kernel_find = kernel_find,
    .kernel_find_ready = kernel_find_ready,
    .kernel_is_available = kernel_is_available,
    .kernel_note_lack = kernel_note_lack,
    .compile_policy = compile_policy,
    .launch = launch_kernel,
    .upload = upload_table,
    .upload_static = upload_static,
    .download = download_now,
    .linalg = run_linalg,
    .fft = run_fft,
    .explain = explain,
    .queue_state = queue_state,
    .device_state = device_state,
};
