/* Packing a job as the ag_parameters of elementwise_operands.h, and launching it. */
#include "parameters.h"

#include "core/shared/cost.h"
#include "plugins/portable/zeroed.h"

#include <string.h>

/* For n under 2^31, n / d is (mul_high(n, multiplier) + n) >> shift. */
uint64_t pack_divisor(uint64_t d)
{
    uint64_t shift = d > 1 ? 64 - __builtin_clzll(d - 1) : 0;
    uint64_t multiplier = ((((uint64_t)1 << shift) - d) << 32) / d + 1;
    return shift << 32 | multiplier;
}

int pack_operands(uint64_t *words, const ag_elementwise_job *job)
{
    int operands = job->input_count + 1, ndim = job->ndim;
    uint64_t *strides = words + operands, *extents = strides + ndim * operands;
    for (int o = 0; o < operands; o++) {
        const ag_operand *x = job_operand(job, o);
        words[o] = x->at.offset;
        for (int d = 0; d < ndim; d++)
            strides[d * operands + o] = x->strides[d];
    }
    for (int d = 0; d < ndim; d++)
        extents[d] = job->shape[d];
    return (int)(extents + ndim - words);
}

double job_cost(const ag_elementwise_job *job)
{
    const ag_node *nodes = job->map.nodes;
    int cost = LOAD_COST; /* of storing or reducing the result */
    for (const ag_node *node = nodes; node < nodes + job->map.count; node++)
        if (node->op == AG_OP_INPUT)
            cost += LOAD_COST;
        else if (node->op != AG_OP_SCALAR)
            cost += operation_cost(node->op, nodes[node->args[0]].dtype);
    return (double)shape_size(job->ndim, job->shape) * cost;
}

ag_status launch_packed(ag_context *context, const packed_launch *launch,
                        const ag_elementwise_job *job, const planned_job *plan)
{
    int64_t *first_group = (int64_t *)(launch->words + launch->word_count);
    ag_scalar *scalars = (ag_scalar *)(first_group + 1);
    for (int i = 0; i < job->scalar_count; i++)
        scalars[i] = job->scalars[i];
    scalars[job->scalar_count] = job->identity;
    size_t bytes =
        (launch->word_count + 1) * sizeof(uint64_t) + (job->scalar_count + 1) * sizeof *scalars;

    /* A buffer that the kernel will not touch must still be one. */
    const ag_operand *unused = &job->output;
    ag_argument arguments[MAX_OPERANDS + 4];
    arguments[0] = (ag_argument){AG_ARGUMENT_VALUE, bytes, launch->words};
    arguments[1] = BUFFER_ARGUMENT(job->output.at.buffer);
    int count = 2;
    for (const ag_operand *x = job->inputs; count < job->input_count + 2; x++)
        arguments[count++] = BUFFER_ARGUMENT((x->at.buffer ? x : unused)->at.buffer);
    void *zeroed = unused->at.buffer;
    if (job->reduction)
        arguments[count++] = BUFFER_ARGUMENT((plan->partials ? plan->partials : unused)->at.buffer);
    if (job->reduction && has_device_fences(context->info)) {
        if (plan->last_lanes)
            TRY(zeroed_memory(context, &zeroed));
        arguments[count++] = BUFFER_ARGUMENT(zeroed);
        arguments[count++] = VALUE_ARGUMENT(plan->last_lanes);
    }
    return zeroed_check(context, launch_in_slices(context, launch->kernel, launch->line,
                                                  first_group, arguments, count));
}

ag_status launch_specialised(ag_context *context, void *kernel, const planned_job *plan)
{
    const kernel_form *form = plan->form;
    const ag_elementwise_job *job = plan->job;
    uint64_t words[PARAMETER_WORDS(MAX_OPERANDS, AG_MAX_DIMS, AG_MAX_SCALARS)];
    int count = pack_operands(words, job);
    for (int d = 0; d < job->ndim; d++)
        words[count++] =
            d == 0 || form->has_long_index ? 0 : pack_divisor(form_axis_steps(form, job, d));
    memcpy(words + count, &plan->work, sizeof plan->work);
    count += sizeof plan->work / sizeof *words;

    group_line line = {plan->work.groups, form->group_size,
                       job_cost(job) / (double)plan->work.groups};
    packed_launch launch = {kernel, line, count, words};
    if (form->layout == LAYOUT_MAP)
        remember_launch(context, &launch, job);
    return launch_packed(context, &launch, job, plan);
}
