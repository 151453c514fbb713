/* Running a step's job, which may have to be split into the jobs that slots take. */
#include "core/base/simplify.h"
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "steps.h"

/* Where no slot takes a filter, its three steps run in the output. */
static ag_status run_filter_in_steps(ag_queue *queue, const ag_filter_job *job)
{
    ag_fft_job fft = {.size = sizeof fft,
                      .kind = AG_FFT_FORWARD,
                      .dtype = job->dtype,
                      .rank = 1,
                      .lengths = {job->length},
                      .outer = job->rows,
                      .inner = 1,
                      .input = job->input,
                      .output = job->output,
                      .scale = 1};
    TRY(dispatch_locked(queue, AG_DOMAIN_FFT, &fft));

    int64_t period = job->responses * job->length;
    ag_operand inputs[] = {{job->output, job->dtype, {period, 1}},
                           {job->response, job->dtype, {0, 1}}};
    const ag_node nodes[] = {{AG_OP_INPUT, job->dtype, {0}},
                             {AG_OP_INPUT, job->dtype, {1}},
                             {AG_OP_MULTIPLY, job->dtype, {0, 1}}};
    ag_elementwise_job product = {.size = sizeof product,
                                  .ndim = 2,
                                  .shape = {job->rows / job->responses, period},
                                  .output = inputs[0],
                                  .inputs = inputs,
                                  .input_count = ARRAY_LENGTH(inputs),
                                  .map = {nodes, ARRAY_LENGTH(nodes)}};
    simplify_elementwise(&product, inputs);
    TRY(dispatch_locked(queue, AG_DOMAIN_ELEMENTWISE, &product));

    fft.kind = AG_FFT_BACKWARD;
    fft.input = job->output;
    fft.scale = 1 / (double)job->length;
    return dispatch_locked(queue, AG_DOMAIN_FFT, &fft);
}

/* Slots go to real along one axis only. The others go first, in place if the input may be spoilt.
 */
static ag_status run_to_real_in_steps(ag_queue *queue, const ag_fft_job *job)
{
    ag_fft_job others = *job, last = *job;
    int64_t length = job->lengths[--others.rank];
    others.kind = AG_FFT_BACKWARD;
    others.lengths[others.rank] = 0;
    others.inner *= length / 2 + 1;
    others.scale = 1;
    last.rank = 1;
    memset(last.lengths, 0, sizeof last.lengths);
    last.lengths[0] = length;
    last.outer *= shape_size(others.rank, others.lengths);
    last.may_spoil_input = true;

    block *between = NULL;
    if (!job->may_spoil_input)
        TRY(queue_acquire(queue, last.outer * others.inner * ag_type(job->dtype)->bytes, &between));
    others.output = last.input = between ? (ag_address){between->memory.buffer, 0} : job->input;
    ag_status status = dispatch_locked(queue, AG_DOMAIN_FFT, &others);
    if (status == AG_OK)
        status = dispatch_locked(queue, AG_DOMAIN_FFT, &last);
    if (between)
        pool_release(queue, between);
    return status;
}

ag_status run_job(ag_queue *queue, ag_domain domain, const void *job)
{
    const ag_fft_job *fft = job;
    if (domain == AG_DOMAIN_FFT && fft->kind == AG_FFT_TO_REAL && fft->rank > 1)
        return run_to_real_in_steps(queue, fft);
    ag_status status = dispatch_locked(queue, domain, job);
    if (status == AG_ERR_UNSUPPORTED && domain == AG_DOMAIN_FILTER)
        return run_filter_in_steps(queue, job);
    return status;
}
