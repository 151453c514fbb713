/* Counting with no atomics, and so with the same bits on every run: the indices are sorted, and
 * each bin is then one run of them. */
#include "modules.h"

#include <math.h>

static ag_operand vector_at(ag_address at, ag_dtype dtype)
{
    return (ag_operand){at, dtype, {1}};
}

/* A vector of 0, 1, 2... where `from` has no buffer. */
static ag_status copy_as(ag_context *context, scratches *scratch, ag_address from, int64_t count,
                         ag_dtype dtype, ag_address *to)
{
    TRY(scratches_add(context, scratch, count * ag_type(dtype)->bytes, to));
    const ag_operand source = vector_at(from, AG_I64), copy = vector_at(*to, dtype);
    return operand_copy(context, 1, &count, &copy, &source);
}

static ag_status measure_runs(ag_context *context, const ag_count_job *job, ag_address bounds)
{
    static const ag_node nodes[] = {
        {AG_OP_INPUT, AG_I64, {0}}, {AG_OP_INPUT, AG_I64, {1}}, {AG_OP_SUBTRACT, AG_I64, {0, 1}}};
    const ag_operand ends[] = {vector_at((ag_address){bounds.buffer, sizeof(int64_t)}, AG_I64),
                               vector_at(bounds, AG_I64)};
    const ag_elementwise_job lengths = {
        .size = sizeof lengths,
        .ndim = 1,
        .shape = {job->bins},
        .output = vector_at(job->totals, AG_I64),
        .inputs = ends,
        .input_count = ARRAY_LENGTH(ends),
        .map = {nodes, ARRAY_LENGTH(nodes)},
    };
    return host->elementwise(context, &lengths);
}

/* With chunks of about the root of the count, no thread adds more than three times that many. */
static ag_status weigh_runs(ag_context *context, const ag_count_job *job, ag_address order,
                            ag_address bounds, scratches *scratch)
{
    int bytes = ag_type(job->dtype)->bytes;
    int64_t chunk = (int64_t)sqrt((double)job->count), whole_chunks = job->count / chunk;
    ag_address chunks;
    ag_gather_job sorted = {.size = sizeof sorted,
                            .ndim = 1,
                            .shape = {job->count},
                            .source = {job->weights, job->dtype, {0}},
                            .indices = vector_at(order, AG_I64),
                            .stride = 1,
                            .extent = job->count};
    TRY(scratches_add(context, scratch, job->count * bytes, &sorted.output));
    TRY(scratches_add(context, scratch, whole_chunks * bytes, &chunks));
    TRY(portable_gather(context, &sorted));

    const arrays_module module = {PART_SCAN, job->dtype};
    for (int has_bounds = 0; has_bounds <= 1; has_bounds++) {
        ag_address to = has_bounds ? job->totals : chunks;
        int64_t runs = has_bounds ? job->bins : whole_chunks;
        const runs_task task = {.items = items_of(context->info, runs, divide_up(job->count, runs)),
                                .output = to.offset,
                                .chunk = chunk,
                                .has_bounds = has_bounds};
        TRY(arrays_launch(context, module, "sum_runs", task.items,
                          ARGUMENTS(BUFFER_ARGUMENT(sorted.output.buffer),
                                    BUFFER_ARGUMENT(bounds.buffer), BUFFER_ARGUMENT(chunks.buffer),
                                    BUFFER_ARGUMENT(to.buffer), VALUE_ARGUMENT(task))));
    }
    return AG_OK;
}

static ag_status count(ag_context *context, const ag_count_job *job, scratches *scratch)
{
    ag_dtype keys = job->bins < UINT32_MAX ? AG_U32 : AG_U64;
    ag_sort_job sort = {.size = sizeof sort, .dtype = keys, .rows = 1, .length = job->count};
    TRY(copy_as(context, scratch, job->indices, job->count, keys, &sort.input));
    TRY(scratches_add(context, scratch, job->count * ag_type(keys)->bytes, &sort.values));
    if (job->weights.buffer)
        TRY(scratches_add(context, scratch, job->count * 8, &sort.positions));
    sort.bits = 64 - __builtin_clzl((job->bins - 1) | 1);
    TRY(portable_sort(context, &sort));

    ag_search_job bounds = {.size = sizeof bounds,
                            .dtype = keys,
                            .length = job->count,
                            .count = job->bins + 1,
                            .sorted = sort.values};
    TRY(copy_as(context, scratch, (ag_address){0}, bounds.count, keys, &bounds.values));
    TRY(scratches_add(context, scratch, bounds.count * 8, &bounds.places));
    TRY(portable_search(context, &bounds));
    return job->weights.buffer ? weigh_runs(context, job, sort.positions, bounds.places, scratch)
                               : measure_runs(context, job, bounds.places);
}

ag_status portable_count(ag_context *context, const ag_count_job *job)
{
    scratches scratch = {0};
    return scratches_release(context, &scratch, count(context, job, &scratch));
}
