/* Planning and running a job with its ends. */
#include "end_plan.h"
#include "plugins/portable/arrays/arrays.h"
#include "plugins/portable/count/count.h"
#include "plugins/portable/families.h"

#include <stdlib.h>

/* The families whose kernels take ends. */
static const fusing_family *family_of(ag_domain domain)
{
    switch (domain) {
    case AG_DOMAIN_MATMUL:
        return &matmul_fusing;
    case AG_DOMAIN_FFT:
        return &fft_fusing;
    case AG_DOMAIN_DCT:
        return &dct_fusing;
    case AG_DOMAIN_FILTER:
        return &filter_fusing;
    case AG_DOMAIN_SCAN:
        return &scan_fusing;
    case AG_DOMAIN_COUNT:
        return &count_fusing;
    default:
        return NULL;
    }
}

bool fused_job_takes_ends(ag_domain domain)
{
    return family_of(domain) != NULL;
}

void fused_job_free(job_plan *plan)
{
    for (found_kernel *next; plan->kernels; plan->kernels = next) {
        next = plan->kernels->next;
        free(plan->kernels);
    }
    for (int i = 0; i < END_COUNT; i++)
        free(plan->ends[i]);
    fused_free(plan->order);
    free(plan);
}

static ag_status plan_order(const ag_device *device, const job_end *epilogue,
                            const end_offer *offer, group_plan **order)
{
    int64_t terms_a_split = offer->terms_a_split ? offer->terms_a_split : offer->terms;
    if (!offer->is_taken || offer->reduction == END_MAPS ||
        (offer->is_order_free && terms_a_split >= offer->terms))
        return AG_OK;
    return plan_in_splits(device, epilogue->fused, terms_a_split, order);
}

static ag_status plan_ends(const ag_device *device, job_end *ends, const end_offer *offers,
                           job_plan *plan)
{
    size_t bytes = MOST_OWN_ARGUMENT_BYTES;
    TRY(plan_order(device, &ends[EPILOGUE], &offers[EPILOGUE], &plan->order));
    for (int i = 0; i < END_COUNT; i++) {
        if (!offers[i].is_taken) {
            ends[i].fused = NULL;
            continue;
        }
        TRY(plan_end(device, &ends[i], &offers[i], i == EPILOGUE ? plan->order : NULL,
                     &plan->ends[i]));
        bytes += plan->ends[i]->parameter_bytes + ends[i].fused->buffer_count * sizeof(void *);
    }
    return bytes <= device->max_argument_bytes ? AG_OK : AG_DECLINED;
}

ag_status fused_job_plan(const ag_device *device, ag_domain domain, const void *job,
                         job_end ends[END_COUNT], job_plan **made, group_plan **order)
{
    end_offer offers[END_COUNT];
    bool has_offer = false, takes_any = false;
    for (int i = 0; i < END_COUNT; i++) {
        offers[i] = offer_end(device, &ends[i]);
        has_offer |= offers[i].is_offered;
    }
    if (has_offer)
        family_of(domain)->choose(device, job, offers);
    for (int i = 0; i < END_COUNT; i++)
        takes_any |= offers[i].is_taken &= offers[i].is_offered;
    if (!takes_any || (ends[MIDDLE].fused && !offers[MIDDLE].is_taken))
        return AG_DECLINED;

    job_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return FAIL_NO_MEMORY();
    plan->family = family_of(domain);
    ag_status status = plan_ends(device, ends, offers, plan);
    if (status != AG_OK) {
        fused_job_free(plan);
        return status;
    }
    *made = plan;
    *order = plan->order;
    return AG_OK;
}

/* The heavy kernel stands for the first stage of the epilogue's own plan. */
static ag_status run_in_splits(ag_context *context, const void *job, job_ends *ends)
{
    group_plan *order = ends->plan->order;
    ag_scratch *partials;
    TRY(host->scratch_acquire(context, order->partial_bytes, &partials));
    ends->partials = partials;
    ag_status status = ends->plan->family->run(context, job, ends);
    if (status == AG_OK)
        status = launch_stages(context, order, 1, &ends->arguments[EPILOGUE], partials);
    host->scratch_release(context, partials);
    return status;
}

ag_status fused_job_run(ag_context *context, job_plan *plan, const void *job, const void *sequel,
                        const group_arguments ends[END_COUNT])
{
    if (!ends)
        return plan->family->run(context, job, NULL);
    for (int i = 0; i < END_COUNT; i++) {
        end_plan *end = plan->ends[i];
        if (end)
            bind_words(end->code, &end->scalars, &ends[i], end->parameters);
    }
    job_ends bound = {plan, ends, sequel, NULL};
    if (plan->order && plan->order->partial_bytes)
        return run_in_splits(context, job, &bound);
    return plan->family->run(context, job, &bound);
}
