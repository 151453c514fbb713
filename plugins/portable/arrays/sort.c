/* Sorting and searching, which share an order. arrays_sort.h has the method. */
#include "modules.h"

static key_order order_of(ag_dtype dtype)
{
    if (dtype == AG_F32 || dtype == AG_C64)
        return (key_order){.infinity = 0xffUL << 23};
    if (dtype == AG_F64 || dtype == AG_C128)
        return (key_order){.infinity = 0x7ffUL << 52};
    return (key_order){.flip = dtype == AG_I32 ? 1UL << 31 : dtype == AG_I64 ? 1UL << 63 : 0};
}

/* A buffer that a kernel will not touch must still be one. */
static void *buffer_or(ag_address wanted, void *unused)
{
    return wanted.buffer ? wanted.buffer : unused;
}

/* Each digit takes the keys from the result to tiles in scratch memory, and back. The positions go
 * to and fro between two places, and end in the result. */
static ag_status sort_long_rows(ag_context *context, const ag_sort_job *job, arrays_module module,
                                sort_task task, scratches *scratch)
{
    int64_t count = job->rows * job->length, key_bytes = count * ag_type(job->dtype)->bytes;
    int64_t run_count = job->rows * task.tiles * DIGIT_VALUES;
    ag_address from = job->input, keys = job->values, tiled, origins, positions[2], counts, ends;
    if (!keys.buffer)
        TRY(scratches_add(context, scratch, key_bytes, &keys));
    TRY(scratches_add(context, scratch, key_bytes, &tiled));
    TRY(scratches_add(context, scratch, task.writes_positions * count * 2, &origins));
    TRY(scratches_add(context, scratch, task.writes_positions * count * 8, &positions[1]));
    TRY(scratches_add(context, scratch, run_count * 8, &counts));
    TRY(scratches_add(context, scratch, run_count * 2, &ends));
    positions[0] = task.writes_positions ? job->positions : positions[1];
    const item_range tiles = {job->rows * task.tiles, 1};
    const ag_scan_job scan = {
        sizeof scan, AG_REDUCE_ADD, AG_U64, job->rows, task.tiles * DIGIT_VALUES,
        1,           counts,        counts};

    for (int left = (task.bits - 1) / DIGIT_BITS; left >= 0; left--) {
        const ag_address *earlier = &positions[!(left % 2)], *later = &positions[left % 2];
        task.keys_from = from.offset;
        task.positions_from = earlier->offset;
        task.positions_to = later->offset;
        TRY(arrays_launch(context, module,
                          task.writes_positions ? "sort_tiles" : "sort_tiles_of_keys", tiles,
                          ARGUMENTS(BUFFER_ARGUMENT(from.buffer), BUFFER_ARGUMENT(tiled.buffer),
                                    BUFFER_ARGUMENT(origins.buffer), BUFFER_ARGUMENT(counts.buffer),
                                    BUFFER_ARGUMENT(ends.buffer), VALUE_ARGUMENT(task))));
        TRY(portable_scan(context, &scan));
        if (job->values.buffer || left > 0)
            TRY(arrays_launch(context, module, "scatter_keys", tiles,
                              ARGUMENTS(BUFFER_ARGUMENT(tiled.buffer),
                                        BUFFER_ARGUMENT(counts.buffer),
                                        BUFFER_ARGUMENT(ends.buffer), BUFFER_ARGUMENT(keys.buffer),
                                        VALUE_ARGUMENT(task))));
        if (task.writes_positions)
            TRY(arrays_launch(
                context, module, "scatter_positions", tiles,
                ARGUMENTS(BUFFER_ARGUMENT(tiled.buffer), BUFFER_ARGUMENT(counts.buffer),
                          BUFFER_ARGUMENT(ends.buffer), BUFFER_ARGUMENT(origins.buffer),
                          BUFFER_ARGUMENT(earlier->buffer), BUFFER_ARGUMENT(later->buffer),
                          VALUE_ARGUMENT(task))));
        task.shift += DIGIT_BITS;
        from = keys;
    }
    return AG_OK;
}

/* Flipping the sign of a narrow integer puts its own bits in order too. */
static key_order order_for(const ag_sort_job *job)
{
    key_order order = order_of(job->dtype);
    order.flip |= order.flip ? 1UL << (job->bits - 1) : 0;
    return order;
}

ag_status portable_sort(ag_context *context, const ag_sort_job *job)
{
    enum { LONGEST_COUNTED = 48 };
    int bytes = ag_type(job->dtype)->bytes;
    uint32_t group_size = usual_group_size(context->info);
    int64_t tile = (int64_t)SORT_ITEMS(bytes, group_size) * group_size;
    const arrays_module module = {PART_SORT, unsigned_of(bytes)};
    const sort_task task = {
        .order = order_for(job),
        .keys_from = job->input.offset,
        .keys_to = job->values.offset,
        .positions_to = job->positions.offset,
        .rows = job->rows,
        .length = job->length,
        .tiles = divide_up(job->length, tile),
        .bits = job->bits,
        .writes_keys = job->values.buffer != NULL,
        .writes_positions = job->positions.buffer != NULL,
    };
    if (task.tiles > 1) {
        scratches scratch = {0};
        return scratches_release(context, &scratch,
                                 sort_long_rows(context, job, module, task, &scratch));
    }
    void *values = buffer_or(job->values, job->positions.buffer);
    void *positions = buffer_or(job->positions, values);
    bool counts = job->length <= LONGEST_COUNTED;
    return arrays_launch(context, module, counts ? "sort_by_counting" : "sort_rows",
                         (item_range){job->rows, (counts ? COUNTING_TILE : tile) / job->length},
                         ARGUMENTS(BUFFER_ARGUMENT(job->input.buffer), BUFFER_ARGUMENT(values),
                                   BUFFER_ARGUMENT(positions), VALUE_ARGUMENT(task)));
}

ag_status portable_search(ag_context *context, const ag_search_job *job)
{
    enum { WORK = 64 };
    const ag_type_info *type = ag_type(job->dtype);
    const search_task task = {
        .items = items_of(context->info, job->count, WORK),
        .order = order_of(job->dtype),
        .sorted = job->sorted.offset,
        .values = job->values.offset,
        .places = job->places.offset,
        .length = job->length,
        .is_complex = type->kind == 'c',
        .right = job->right,
    };
    const arrays_module module = {PART_SORT, unsigned_of(type->bytes >> task.is_complex)};
    return arrays_launch(context, module, "search_sorted", task.items,
                         ARGUMENTS(BUFFER_ARGUMENT(job->sorted.buffer),
                                   BUFFER_ARGUMENT(job->values.buffer),
                                   BUFFER_ARGUMENT(job->places.buffer), VALUE_ARGUMENT(task)));
}
