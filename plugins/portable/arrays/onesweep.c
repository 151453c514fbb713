/* Sorting long rows with one launch for each digit. arrays_onesweep.h has the method. */
#include "sort.h"

/* Places have 32 bits. Then there are also few enough tiles for each to have a group of its own. */
bool can_sort_in_sweeps(const ag_device *device, const ag_sort_job *job)
{
    return looks_back(device) && job->length <= LONGEST_SWEPT &&
           job->rows * job->length <= UINT32_MAX;
}

static ag_status sweep(ag_context *context, const ag_sort_job *job, scratches *scratch)
{
    enum { COUNTING_GROUPS_PER_UNIT = 8, FEW_PER_UNIT = 2048 };
    static const char *const kernels[2][2] = {{"sweep_keys", "sweep_few_keys"},
                                              {"sweep_pairs", "sweep_few_pairs"}};
    const int bytes = ag_type(job->dtype)->bytes, passes = (int)divide_up(job->bits, SWEEP_BITS);
    const int64_t count = job->rows * job->length, units = max_i64(context->info->compute_units, 1);
    const bool has_positions = job->positions.buffer;
    const bool is_small = count <= units * FEW_PER_UNIT;
    const arrays_module module = {PART_ONESWEEP, unsigned_of(bytes)};
    sweep_task task = {
        .order = order_for(job->dtype, passes * SWEEP_BITS),
        .input = job->input.offset,
        .rows = job->rows,
        .length = job->length,
        .tile = SWEEP_ITEMS(bytes, has_positions, is_small) * SWEEP_DIGITS,
        .passes = passes,
        .writes_keys = job->values.buffer != NULL,
    };
    task.tiles = divide_up(job->length, task.tile);
    task.span = (int)divide_up(job->rows * task.tiles, units * COUNTING_GROUPS_PER_UNIT);

    ag_address values = job->values, spare_keys, positions = job->positions, spare_positions,
               header;
    TRY(scratches_add(context, scratch, count * bytes, &spare_keys));
    if (!task.writes_keys)
        TRY(scratches_add(context, scratch, count * bytes, &values));
    if (has_positions)
        TRY(scratches_add(context, scratch, count * 4, &spare_positions));
    else
        positions = spare_positions = spare_keys; /* a buffer that goes unused must still be one */
    task.values = values.offset;
    task.positions = positions.offset;
    const int64_t zeroed = (int64_t)sizeof(sweep_header) + job->rows * bytes * SWEEP_DIGITS * 4;
    TRY(scratches_add_links(context, module, scratch,
                            zeroed + job->rows * task.tiles * SWEEP_DIGITS * 4, zeroed, &header));

    TRY(arrays_launch(context, module, "count_all_digits",
                      (item_range){job->rows * divide_up(task.tiles, task.span), 1},
                      ARGUMENTS(BUFFER_ARGUMENT(job->input.buffer), BUFFER_ARGUMENT(header.buffer),
                                VALUE_ARGUMENT(task))));
    for (; task.pass < passes; task.pass++)
        TRY(arrays_launch(
            context, module, kernels[has_positions][is_small],
            (item_range){job->rows * task.tiles, 1},
            ARGUMENTS(BUFFER_ARGUMENT(job->input.buffer), BUFFER_ARGUMENT(values.buffer),
                      BUFFER_ARGUMENT(spare_keys.buffer), BUFFER_ARGUMENT(positions.buffer),
                      BUFFER_ARGUMENT(spare_positions.buffer), BUFFER_ARGUMENT(header.buffer),
                      VALUE_ARGUMENT(task))));
    return AG_OK;
}

ag_status sort_in_sweeps(ag_context *context, const ag_sort_job *job)
{
    scratches scratch = {0};
    return scratches_release(context, &scratch, sweep(context, job, &scratch));
}
