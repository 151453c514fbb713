#include "dispatch.h"

#include "queue.h"
#include "trace.h"

static const char *const domain_names[] = {
    [AG_DOMAIN_ELEMENTWISE] = "elementwise work",
    [AG_DOMAIN_MATMUL] = "this matrix product",
    [AG_DOMAIN_FFT] = "this FFT",
};

static ag_status offer(const ag_plugin *slots, ag_context *context, ag_domain domain,
                       const void *job)
{
    switch (domain) {
    case AG_DOMAIN_ELEMENTWISE:
        return slots->elementwise ? slots->elementwise(context, job) : AG_DECLINED;
    case AG_DOMAIN_MATMUL:
        return slots->matmul ? slots->matmul(context, job) : AG_DECLINED;
    default:
        return slots->fft ? slots->fft(context, job) : AG_DECLINED;
    }
}

static const char *own_implementation(const device *d, ag_domain domain)
{
    const ag_plugin *slots = &d->plugin->slots;
    if (slots->implementation)
        return slots->implementation(d->handle, domain);
    bool has_slot = domain == AG_DOMAIN_ELEMENTWISE ? slots->elementwise != NULL
                    : domain == AG_DOMAIN_MATMUL    ? slots->matmul != NULL
                                                    : slots->fft != NULL;
    return has_slot ? d->info.backend : NULL;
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

ag_status dispatch_nested(ag_queue *queue, ag_domain domain, const void *job)
{
    const portable_tables *portable = takes_kernels(queue->device) ? queue->portable : NULL;
    const ag_plugin *list[] = {
        portable ? &portable->preferred : NULL,
        queue->slots,
        portable ? &portable->general : NULL,
    };
    for (size_t i = 0; i < ARRAY_LENGTH(list); i++) {
        ag_status status = list[i] ? offer(list[i], &queue->context, domain, job) : AG_DECLINED;
        if (status == AG_DECLINED)
            continue;
        if (status == AG_OK && queue->trace) {
            const char *name =
                list[i] == queue->slots ? own_implementation(queue->device, domain) : "portable";
            trace_job(queue, domain, job, name ? name : queue->context.info->backend);
        }
        return status;
    }
    return report_unserved(queue, domain);
}

ag_status dispatch(ag_queue *queue, ag_domain domain, const void *job)
{
    TRY(queue_enter(queue));
    ag_status status = dispatch_nested(queue, domain, job);
    if (status == AG_ERR_NO_MEMORY) {
        queue_trim(queue);
        status = dispatch_nested(queue, domain, job);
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
