/* Sorting and searching, which share an order. arrays_sort.h and arrays_radix.h have the methods.
 */
#include "sort.h"

static key_order order_of(ag_dtype dtype)
{
    if (dtype == AG_F32 || dtype == AG_C64)
        return (key_order){.sign = 1UL << 31, .greatest = 0xffUL << 23, .flip = 1UL << 31};
    if (dtype == AG_F64 || dtype == AG_C128)
        return (key_order){.sign = 1UL << 63, .greatest = 0x7ffUL << 52, .flip = 1UL << 63};
    return (key_order){.greatest = UINT64_MAX,
                       .flip = dtype == AG_I32   ? 1UL << 31
                               : dtype == AG_I64 ? 1UL << 63
                                                 : 0};
}

/* A buffer that a kernel will not touch must still be one. */
static void *buffer_or(ag_address wanted, void *unused)
{
    return wanted.buffer ? wanted.buffer : unused;
}

/* Segments are as long as leaves enough of them to fill the device. */
static void cut_rows(sort_task *task, const ag_device *device, int64_t tile)
{
    enum { SEGMENTS_PER_UNIT = 8 };
    int64_t tiles = task->rows * divide_up(task->length, tile);
    int64_t share = divide_up(tiles, max_i64(device->compute_units, 1) * SEGMENTS_PER_UNIT);
    task->span = min_i64(share, LONGEST_SEGMENT / tile) * tile;
    task->segments = divide_up(task->length, task->span);
}

/* Until the last digit, positions are kept as one or two planes of 32-bit words. */
static int position_words(int64_t length)
{
    return length > UINT32_MAX ? 2 : 1;
}

/* Keys with their positions, as they stand between two digits. */
typedef struct sort_stage {
    ag_address keys, positions;
} sort_stage;

static ag_status sort_by_digit(ag_context *context, arrays_module module, sort_task task,
                               const sort_stage *from, const sort_stage *to,
                               const ag_scan_job *scan)
{
    task.keys_from = from->keys.offset;
    task.keys_to = to->keys.offset;
    task.positions_from = from->positions.offset;
    task.positions_to = to->positions.offset;
    const item_range segments = {task.rows * task.segments, 1};
    const ag_argument keys_from = BUFFER_ARGUMENT(from->keys.buffer);
    const ag_argument keys_to = BUFFER_ARGUMENT(to->keys.buffer);
    const ag_argument counts = BUFFER_ARGUMENT(scan->input.buffer);
    TRY(arrays_launch(context, module, "count_digits", segments,
                      ARGUMENTS(keys_from, counts, VALUE_ARGUMENT(task))));
    TRY(portable_scan(context, scan));
    if (!task.writes_positions)
        return arrays_launch(context, module, "move_keys_alone", segments,
                             ARGUMENTS(keys_from, keys_to, counts, VALUE_ARGUMENT(task)));
    for (; task.is_high_word < position_words(task.length); task.is_high_word++) {
        TRY(arrays_launch(context, module, "move_with_positions", segments,
                          ARGUMENTS(keys_from, keys_to, counts,
                                    BUFFER_ARGUMENT(from->positions.buffer),
                                    BUFFER_ARGUMENT(to->positions.buffer), VALUE_ARGUMENT(task))));
        task.positions_from += task.rows * task.length * 4;
        task.positions_to += task.is_last ? 0 : task.rows * task.length * 4;
    }
    return AG_OK;
}

/* The digits take the data to and fro between scratch memory and the results, where it ends. */
static ag_status sort_long_rows(ag_context *context, const ag_sort_job *job, arrays_module module,
                                sort_task task, scratches *scratch)
{
    int digit_bits = DIGIT_BITS(group_size_of(module, context->info));
    int64_t count = job->rows * job->length, key_bytes = count * ag_type(job->dtype)->bytes;
    sort_stage stages[2] = {{job->values, job->positions}};
    if (!job->values.buffer)
        TRY(scratches_add(context, scratch, key_bytes, &stages[0].keys));
    TRY(scratches_add(context, scratch, key_bytes, &stages[1].keys));
    if (task.writes_positions)
        TRY(scratches_add(context, scratch, count * position_words(job->length) * 4,
                          &stages[1].positions));
    ag_scan_job scan = {.size = sizeof scan,
                        .combine = AG_REDUCE_ADD,
                        .dtype = AG_U64,
                        .outer = job->rows << digit_bits,
                        .length = task.segments,
                        .inner = 1};
    TRY(scratches_add(context, scratch, scan.outer * scan.length * 8, &scan.input));
    scan.output = scan.input;

    sort_stage from = {job->input, stages[1].positions};
    for (int left = (int)divide_up(task.bits, digit_bits); left > 0; left--) {
        int width = (task.bits - task.shift) / left;
        const sort_stage *to = &stages[(left - 1) % 2];
        task.mask = (1 << width) - 1;
        task.is_last = left == 1;
        TRY(sort_by_digit(context, module, task, &from, to, &scan));
        task.shift += width;
        from = *to;
    }
    return AG_OK;
}

/* Flipping the sign of a narrow integer puts its own bits in order too. */
key_order order_for(ag_dtype dtype, int bits)
{
    key_order order = order_of(dtype);
    order.flip |= order.flip ? 1UL << (bits - 1) : 0;
    return order;
}

ag_status portable_sort(ag_context *context, const ag_sort_job *job)
{
    enum { LONGEST_COUNTED = 48 };
    if (job->rank_count)
        return select_ranks(context, job);
    int bytes = ag_type(job->dtype)->bytes;
    const arrays_module module = {PART_SORT, unsigned_of(bytes)};
    uint32_t group_size = group_size_of(module, context->info);
    int64_t tile = (int64_t)SORT_ITEMS(bytes, group_size) * group_size;
    sort_task task = {
        .order = order_for(job->dtype, job->bits),
        .keys_from = job->input.offset,
        .keys_to = job->values.offset,
        .positions_to = job->positions.offset,
        .rows = job->rows,
        .length = job->length,
        .bits = job->bits,
        .writes_keys = job->values.buffer != NULL,
        .writes_positions = job->positions.buffer != NULL,
    };
    if (job->length > tile && can_sort_in_sweeps(context->info, job))
        return sort_in_sweeps(context, job);
    if (job->length > tile) {
        cut_rows(&task, context->info, tile);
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
