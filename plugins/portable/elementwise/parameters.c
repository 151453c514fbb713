/* Packing a job as the ag_parameters of elementwise_operands.h, and launching it. */
#include "form.h"

#include <string.h>

enum {
    MAX_WORDS =
        (MAX_OPERANDS + 2) * (AG_MAX_DIMS + 1) + sizeof(work_split) / 8 + 2 * (AG_MAX_SCALARS + 1)
};

/* For n under 2^31, n / d is (mul_high(n, multiplier) + n) >> shift. */
uint64_t pack_divisor(uint64_t d)
{
    uint64_t shift = d > 1 ? 64 - __builtin_clzll(d - 1) : 0;
    uint64_t multiplier = ((((uint64_t)1 << shift) - d) << 32) / d + 1;
    return shift << 32 | multiplier;
}

static uint64_t *append(uint64_t *word, const void *data, size_t bytes)
{
    if (bytes)
        memcpy(word, data, bytes);
    return word + bytes / sizeof *word;
}

ag_status launch_specialised(ag_context *context, void *kernel, const planned_job *plan)
{
    const kernel_form *form = plan->form;
    const ag_elementwise_job *job = plan->job;
    uint64_t words[MAX_WORDS], *word = words;
    for (int o = 0; o < form->operand_count; o++)
        *word++ = job_operand(job, o)->at.offset;
    for (int d = 0; d < job->ndim; d++)
        for (int o = 0; o < form->operand_count; o++)
            *word++ = job_operand(job, o)->strides[d];
    for (int d = 0; d < job->ndim; d++)
        *word++ = job->shape[d];
    for (int d = 0; d < job->ndim; d++)
        *word++ = d == 0 || form->has_long_index ? 0 : pack_divisor(form_axis_steps(form, job, d));
    word = append(word, &plan->work, sizeof plan->work);
    word = append(word, job->scalars, job->scalar_count * sizeof *job->scalars);
    word = append(word, &job->identity, sizeof job->identity);

    /* A buffer that the kernel will not touch must still be one. */
    void *const *unused = &job->output.at.buffer;
    ag_argument arguments[MAX_OPERANDS + 2];
    int count = 0;
    arguments[count++] = (ag_argument){AG_ARGUMENT_VALUE, (word - words) * sizeof *word, words};
    for (int o = 0; o < form->operand_count; o++) {
        void *const *buffer = &job_operand(job, o)->at.buffer;
        arguments[count++] = BUFFER_ARGUMENT(*(*buffer ? buffer : unused));
    }
    if (job->reduction)
        arguments[count++] =
            BUFFER_ARGUMENT(*(plan->partials ? &plan->partials->at.buffer : unused));

    return launch_kernel(context, kernel, plan->work.groups, form->group_size, arguments, count);
}
