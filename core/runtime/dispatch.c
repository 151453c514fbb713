#include "dispatch.h"

#include "queue.h"
#include "trace.h"

#define DOMAIN_NAME(ID, slot, name) [AG_DOMAIN_##ID] = (name),
static const char *const domain_names[] = {DOMAINS(DOMAIN_NAME)};
#undef DOMAIN_NAME

static ag_status offer(const ag_plugin *slots, ag_context *context, ag_domain domain,
                       const void *job)
{
#define OFFER(ID, slot, name)                                                                      \
    if (domain == AG_DOMAIN_##ID && slots->slot)                                                   \
        return slots->slot(context, job);
    DOMAINS(OFFER)
#undef OFFER
    return AG_DECLINED;
}

static const char *own_implementation(const device *d, ag_domain domain)
{
    const ag_plugin *slots = &d->plugin->slots;
    if (slots->implementation)
        return slots->implementation(d->handle, domain);
#define HAS_SLOT(ID, slot, name) [AG_DOMAIN_##ID] = slots->slot != NULL,
    const bool has_slot[] = {DOMAINS(HAS_SLOT)};
#undef HAS_SLOT
    return has_slot[domain] ? d->info.backend : NULL;
}

static bool takes_kernels(const device *d)
{
    return d->plugin->slots.launch && d->info.dialect != AG_DIALECT_NONE;
}

ag_status ag_device_implementation(const ag_device *info, ag_domain domain, const char **name)
{
    REQUIRE(info);
    REQUIRE(name);
    if ((unsigned)domain >= ARRAY_LENGTH(domain_names))
        return FAIL(AG_ERR_ARGUMENT, "%d is not a domain", (int)domain);
    device *d = device_of(info);
    TRY(device_open(d));
    const char *own = own_implementation(d, domain);
    *name = own ? own : takes_kernels(d) && portable_open() ? "portable" : "nothing";
    return AG_OK;
}

static ag_status report_unserved(const ag_queue *queue, ag_domain domain)
{
    const char *why = !takes_kernels(queue->device) ? "its plugin runs no portable kernels"
                      : !queue->portable            ? portable_failure()
                                                    : "no portable kernel takes it";
    return FAIL(AG_ERR_UNSUPPORTED, "nothing on %s can run %s: %s", queue->context.info->id,
                domain_names[domain], why);
}

static ag_status walk_implementations(ag_queue *queue, ag_domain domain, const void *job)
{
    const portable_tables *portable = takes_kernels(queue->device) ? queue->portable : NULL;
    const ag_plugin *list[] = {
        portable ? &portable->preferred : NULL,
        queue->slots,
        portable ? &portable->general : NULL,
    };
    /* A product or an FFT shows the copies that it makes. The rest may run thousands of jobs. */
    bool hides_steps = domain != AG_DOMAIN_MATMUL && domain != AG_DOMAIN_FFT;
    const char *outer_remark = queue->remark;
    ag_status status = AG_DECLINED;
    for (size_t i = 0; i < ARRAY_LENGTH(list) && status == AG_DECLINED; i++) {
        if (!list[i])
            continue;
        queue->remark = NULL;
        queue->depth += hides_steps;
        status = offer(list[i], &queue->context, domain, job);
        queue->depth -= hides_steps;
        if (status == AG_OK && queue->trace && queue->depth == 0) {
            const char *name =
                list[i] == queue->slots ? own_implementation(queue->device, domain) : "portable";
            trace_job(queue, domain, job, name ? name : queue->context.info->backend);
        }
    }
    queue->remark = outer_remark;
    return status == AG_DECLINED ? report_unserved(queue, domain) : status;
}

ag_status dispatch_nested(ag_queue *queue, ag_domain domain, const void *job)
{
    queue->job_has_begun = true;
    return walk_implementations(queue, domain, job);
}

static bool writes_over_an_input(const ag_elementwise_job *job)
{
    for (int i = 0; i < job->input_count; i++)
        if (job->inputs[i].at.buffer == job->output.at.buffer)
            return true;
    return false;
}

/* Whether a job may overwrite what it reads, and so cannot start again once it has begun. */
static bool changes_its_input(ag_domain domain, const void *job)
{
#define IS_IN_PLACE(type) (((const type *)job)->input.buffer == ((const type *)job)->output.buffer)
    switch (domain) {
    case AG_DOMAIN_ELEMENTWISE:
        return writes_over_an_input(job);
    case AG_DOMAIN_MATMUL:
        return ((const ag_matmul_job *)job)->reads_c;
    case AG_DOMAIN_FFT:
        return ((const ag_fft_job *)job)->may_spoil_input || IS_IN_PLACE(ag_fft_job);
    case AG_DOMAIN_SCAN:
        return IS_IN_PLACE(ag_scan_job);
    case AG_DOMAIN_DCT:
        return IS_IN_PLACE(ag_dct_job);
    case AG_DOMAIN_FILTER:
        return IS_IN_PLACE(ag_filter_job);
    default:
        return false;
    }
#undef IS_IN_PLACE
}

ag_status dispatch(ag_queue *queue, ag_domain domain, const void *job)
{
    TRY(queue_enter(queue));
    queue->job_has_begun = false;
    ag_status status = walk_implementations(queue, domain, job);
    if (status == AG_ERR_NO_MEMORY) {
        queue_trim(queue);
        if (!queue->job_has_begun || !changes_its_input(domain, job))
            status = walk_implementations(queue, domain, job);
    }
    return queue_leave(queue, status);
}

ag_status dispatch_copy(ag_queue *queue, ag_address to, ag_address from, uint64_t bytes)
{
    TRY(queue_enter(queue));
    ag_status status = queue->slots->copy(queue->context.queue, &to, &from, bytes);
    if (status == AG_OK && queue->trace)
        trace_copy(queue, bytes);
    return queue_leave(queue, status);
}
