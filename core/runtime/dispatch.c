#include "dispatch.h"

#include "queue.h"
#include "trace.h"

#define DOMAIN_NAME(ID, slot, name) [AG_DOMAIN_##ID] = (name),
static const char *const domain_names[] = {DOMAINS(DOMAIN_NAME)};
#undef DOMAIN_NAME

static bool has_slot(const ag_plugin *slots, ag_domain domain)
{
#define HAS_SLOT(ID, slot, name) [AG_DOMAIN_##ID] = slots->slot != NULL,
    return (const bool[]){DOMAINS(HAS_SLOT)}[domain];
#undef HAS_SLOT
}

static const char *own_implementation(const device *d, ag_domain domain)
{
    const ag_plugin *slots = &d->plugin->slots;
    if (slots->implementation)
        return slots->implementation(d->handle, domain);
    return has_slot(slots, domain) ? d->info.backend : NULL;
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
    *name = own ? own : device_takes_kernels(d) && portable_open() ? "portable" : "nothing";
    return AG_OK;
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
    case AG_DOMAIN_SCATTER:
        return true;
    case AG_DOMAIN_DCT:
        return IS_IN_PLACE(ag_dct_job);
    case AG_DOMAIN_FILTER:
        return IS_IN_PLACE(ag_filter_job);
    default:
        return false;
    }
#undef IS_IN_PLACE
}

static bool can_start_again(const ag_queue *queue, ag_domain domain, const void *job)
{
    return !queue->job_has_begun || !changes_its_input(domain, job);
}

static const char *implementation_name(const ag_queue *queue, const ag_plugin *slots,
                                       ag_domain domain)
{
    const char *name =
        slots == queue->slots ? own_implementation(queue->device, domain) : "portable";
    return name ? name : queue->context.info->backend;
}

static inline ag_status call_slot(ag_queue *queue, const ag_plugin *slots, ag_domain domain,
                                  const void *job)
{
    /* A hint is no reason to pass a plugin over, so it gets the job without. */
    ag_matmul_job unhinted;
    if (slots == queue->slots && domain == AG_DOMAIN_MATMUL &&
        ((const ag_matmul_job *)job)->is_hermitian) {
        unhinted = *(const ag_matmul_job *)job;
        unhinted.is_hermitian = 0;
        job = &unhinted;
    }
    if (slots == queue->slots && !abi_allows(queue->abi_limits, domain, job))
        return AG_DECLINED;
    if (slots == queue->slots)
        queue_note_work(queue, false);
#define CALL(ID, slot, name)                                                                       \
    case AG_DOMAIN_##ID:                                                                           \
        return slots->slot(&queue->context, job);
    switch (domain) {
        DOMAINS(CALL)
    }
#undef CALL
    return AG_DECLINED;
}

static inline ag_status offer(ag_queue *queue, const ag_plugin *slots, ag_domain domain,
                              const void *job)
{
    /* A product or an FFT shows the copies that it makes. The rest may run thousands of jobs. */
    bool hides_steps = domain != AG_DOMAIN_MATMUL && domain != AG_DOMAIN_FFT;
    queue->remark = NULL;
    queue->job_has_begun = false;
    queue->depth += hides_steps;
    ag_status status = call_slot(queue, slots, domain, job);
    queue->depth -= hides_steps;
    if (status == AG_OK && queue->trace && queue->depth == 0)
        trace_job(queue, domain, job, implementation_name(queue, slots, domain));
    return status;
}

static ag_status report_unserved(const ag_queue *queue, ag_domain domain)
{
    const char *why = !device_takes_kernels(queue->device) ? "its plugin runs no portable kernels"
                      : !queue->portable                   ? portable_failure()
                                                           : "no portable kernel takes it";
    return FAIL(AG_ERR_UNSUPPORTED, "nothing on %s can run %s: %s", queue->context.info->id,
                domain_names[domain], why);
}

static ag_status walk(ag_queue *queue, const ag_plugin *const *list, ag_domain domain,
                      const void *job, bool is_nested);

/* The first of the list lacked memory. Frees what is idle, and tries it again, then the rest. */
__attribute__((cold)) static ag_status recover(ag_queue *queue, const ag_plugin *const *list,
                                               ag_domain domain, const void *job, bool is_nested)
{
    bool is_intact = can_start_again(queue, domain, job);
    if (is_nested)
        queue_reclaim_in_slot(queue);
    else
        queue_reclaim(queue);
    if (!is_intact)
        return AG_ERR_NO_MEMORY;

    ag_status status = offer(queue, *list, domain, job);
    if (status == AG_DECLINED)
        return walk(queue, list + 1, domain, job, is_nested);
    if (status != AG_ERR_NO_MEMORY || !list[1] || !can_start_again(queue, domain, job))
        return status;

    log_message(AG_LOG_INFO, "%s; the next implementation takes over", ag_error_message());
    status = walk(queue, list + 1, domain, job, is_nested);
    if (status == AG_OK || status == AG_ERR_DEVICE)
        return status;
    return FAIL(AG_ERR_NO_MEMORY, "%s had too little memory for %s, and nothing took over: %s",
                implementation_name(queue, *list, domain), domain_names[domain],
                ag_error_message());
}

/* The list ends with NULL. */
static ag_status walk(ag_queue *queue, const ag_plugin *const *list, ag_domain domain,
                      const void *job, bool is_nested)
{
    for (; *list; list++) {
        ag_status status = offer(queue, *list, domain, job);
        if (status == AG_ERR_NO_MEMORY)
            return recover(queue, list, domain, job, is_nested);
        if (status != AG_DECLINED)
            return status;
    }
    return report_unserved(queue, domain);
}

bool dispatch_takes_groups(const ag_queue *queue)
{
    return device_takes_kernels(queue->device) && queue->portable && queue->portable->group_plan &&
           !queue->slots->elementwise;
}

void dispatch_prepare(ag_queue *queue)
{
    const portable_tables *portable = device_takes_kernels(queue->device) ? queue->portable : NULL;
    const ag_plugin *tables[] = {portable ? &portable->preferred : NULL, queue->slots,
                                 portable ? &portable->general : NULL};
    for (ag_domain domain = 0; domain < ARRAY_LENGTH(domain_names); domain++) {
        const ag_plugin **next = queue->implementations[domain];
        for (size_t i = 0; i < ARRAY_LENGTH(tables); i++)
            if (tables[i] && has_slot(tables[i], domain))
                *next++ = tables[i];
    }
    queue->abi_limits = abi_limits_of(queue->slots->abi);
}

ag_status dispatch_nested(ag_queue *queue, ag_domain domain, const void *job)
{
    const char *outer_remark = queue->remark;
    ag_status status = walk(queue, queue->implementations[domain], domain, job, true);
    queue->remark = outer_remark;
    queue->job_has_begun = true;
    return status;
}

ag_status dispatch_locked(ag_queue *queue, ag_domain domain, const void *job)
{
    return walk(queue, queue->implementations[domain], domain, job, false);
}

ag_status dispatch(ag_queue *queue, ag_domain domain, const void *job)
{
    TRY(queue_enter(queue));
    return queue_leave(queue, dispatch_locked(queue, domain, job));
}

ag_status dispatch_copy_locked(ag_queue *queue, ag_address to, ag_address from, uint64_t bytes)
{
    queue_note_work(queue, false);
    TRY(queue->slots->copy(queue->context.queue, &to, &from, bytes));
    if (queue->trace && queue->depth == 0)
        trace_copy(queue, bytes);
    return AG_OK;
}

ag_status dispatch_copy(ag_queue *queue, ag_address to, ag_address from, uint64_t bytes)
{
    TRY(queue_enter(queue));
    if (queue->profile)
        profile_begin(queue);
    ag_status status = dispatch_copy_locked(queue, to, from, bytes);
    if (queue->profile)
        profile_end(queue, 2 * bytes);
    return queue_leave(queue, status);
}
