/* Planning elementwise work that has no reduction. */
#include "parameters.h"

#include "plugins/portable/families.h"

enum {
    BYTES_A_THREAD = 32, /* of all operands: fewer in flight leave the memory idle */
    MOST_CHUNKS = 8,
    MOST_SINGLE_LOADS = 8, /* for a chunk that cannot be read at once */
};

static void choose_chunks(kernel_form *form, const ag_elementwise_job *job)
{
    int last = job->ndim - 1, copies = form_copies(job);
    traffic moved = traffic_along(job, last);
    if (moved.widest_bytes < WORD_BYTES && copies * moved.widest_bytes < CHUNK_BYTES)
        copies *= 2; /* narrow elements gain more from longer loads than the code costs */
    form_widen(form, job, last, (int)min_i64(copies, CHUNK_BYTES >> bits_of(moved.widest_bytes)));
    if (form->accesses[0] != ACCESS_WIDE)
        form_widen(form, job, last, 1); /* each piece of a chunk would be a memory transaction */
    else if (form->width > MOST_SINGLE_LOADS && form_reads(form, ACCESS_STRIDED))
        form_widen(form, job, last, MOST_SINGLE_LOADS);

    int wanted = form_reads(form, ACCESS_STRIDED) ? 2 * BYTES_A_THREAD : BYTES_A_THREAD;
    int elements = form->width, most = (int)min_i64(copies, MOST_CHUNKS * form->width);
    for (; elements < most && elements * moved.bytes < wanted; elements *= 2)
        form->chunks *= 2;
}

static ag_status run_flat(ag_context *context, const ag_elementwise_job *job)
{
    kernel_form form;
    form_begin(&form, context->info, job, LAYOUT_MAP);
    choose_chunks(&form, job);
    int64_t size = shape_size(job->ndim, job->shape);
    int group_bits = bits_of(form.group_size * form.chunks * form.width);
    work_split work = {
        .groups = ((size - 1) >> group_bits) + 1,
        .outputs = size >> bits_of(form.width),
        .items = size & (form.width - 1),
    };
    return run_planned(context, &(planned_job){job, &form, work, NULL, 0});
}

ag_status portable_elementwise(ag_context *context, const ag_elementwise_job *job)
{
    if (job->reduction)
        return run_reduction(context, job);
    ag_status status = repeat_launch(context, job);
    if (status != AG_DECLINED)
        return status;
    int axis = transposed_axis(job, context->info);
    return axis >= 0 ? run_tiled(context, job, axis) : run_flat(context, job);
}
