/* Planning histograms. kernels/count/ says how they give the same bits on every run. */
#include "count.h"

#include "core/shared/cost.h"
#include "plugins/common/operands.h"
#include "plugins/portable/kernels/count/count_task.h"
#include "plugins/portable/source.h"
#include "plugins/portable/zeroed.h"

enum {
    MOST_LOCAL_WORDS = 8192,
    GROUPS_A_UNIT = 4,
    MOST_COPIES = 8,        /* of a bin, among which threads that meet one value are shared */
    LONGEST_SPAN = 1 << 30, /* so that a cell cannot overflow */
    HASHED_SPAN = 1 << 16,  /* after which other values may have become frequent */
    ELEMENTS_A_CELL = 4,    /* that repay clearing it and adding it to its bin */
    MOST_WINDOWS = 8,
    REPAYS_WINDOWS = 1 << 20, /* elements */
    CACHED_BYTES = 16 << 20,  /* of bins */
    HOST_SPAN = 1 << 16,      /* that repays the waking of a thread */
    MOST_HOST_PARTS = 16,
};

#define ARGUMENTS(...) (ag_argument[]){__VA_ARGS__}, AG_COUNT_(ag_argument, __VA_ARGS__)

/* Modules. A key is the type of the totals, with counts unsigned. */

static int64_t local_words(const ag_device *device)
{
    int64_t words = MOST_LOCAL_WORDS;
    while (words * (int64_t)sizeof(uint32_t) >= device->local_memory_bytes && words > 8)
        words /= 2;
    return words;
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    ag_dtype dtype = *(const ag_dtype *)key;
    source s;
    source_begin(&s, device, TYPE_BIT(dtype));
    source_printf(&s, "#define ELEMENT %s\n#define IS_WEIGHTED %d\n", ag_type(dtype)->tag,
                  dtype != AG_U64);
    source_printf(&s, "#define GROUP_SIZE %u\n#define LOCAL_WORDS %d\n", usual_group_size(device),
                  (int)local_words(device));
    source_include(&s, device->dialect == AG_DIALECT_HOST ? "count_host.h" : "count_tally.h");
    return source_finish(&s, text);
}

static module_recipe recipe_of(ag_dtype totals)
{
    static const ag_dtype keys[] = {AG_U64, AG_F32, AG_F64};
    static const char *const builtins[] = {"count_u64", "count_f32", "count_f64"};
    int which = totals == AG_F64 ? 2 : totals == AG_F32;
    return (module_recipe){&keys[which], sizeof *keys, write_source, builtins[which], NULL};
}

/* Weights are float32 only where there is no float64. */
ag_status count_modules(module_visitor *visitor)
{
    bool has_doubles = visitor->target->features & AG_FEATURE_FLOAT64;
    module_recipe counts = recipe_of(AG_I64), sums = recipe_of(has_doubles ? AG_F64 : AG_F32);
    TRY(visitor->visit(visitor, &counts));
    return visitor->visit(visitor, &sums);
}

static count_task begin_task(const ag_count_job *job)
{
    return (count_task){job->indices.offset, job->weights.offset, job->totals.offset, job->count,
                        .bins = job->bins};
}

/* On the host */

static ag_status count_parts(ag_context *context, const ag_count_job *job, count_task task,
                             ag_address parts)
{
    module_recipe recipe = recipe_of(job->dtype);
    void *weights = job->weights.buffer ? job->weights.buffer : job->indices.buffer;
    task.totals = parts.offset;
    task.span = divide_up(job->count, task.parts);
    return launch_groups(context, &recipe, "count_part", task.parts, 1,
                         ARGUMENTS(BUFFER_ARGUMENT(job->indices.buffer), BUFFER_ARGUMENT(weights),
                                   BUFFER_ARGUMENT(parts.buffer), VALUE_ARGUMENT(task)));
}

/* The parts do not depend on the number of threads, so neither do the bits. */
static ag_status count_on_host(ag_context *context, const ag_count_job *job)
{
    count_task task = begin_task(job);
    task.parts = (int)min_i64(job->count / max_i64(HOST_SPAN, ELEMENTS_A_CELL * job->bins) + 1,
                              MOST_HOST_PARTS);
    if (task.parts == 1)
        return count_parts(context, job, task, job->totals);

    ag_scratch *parts;
    TRY(host->scratch_acquire(context, task.parts * job->bins * ag_type(job->dtype)->bytes,
                              &parts));
    ag_status status = count_parts(context, job, task, (ag_address){parts->buffer, 0});
    module_recipe recipe = recipe_of(job->dtype);
    task.span = HOST_SPAN;
    if (status == AG_OK)
        status =
            launch_groups(context, &recipe, "join_parts", divide_up(job->bins, task.span), 1,
                          ARGUMENTS(BUFFER_ARGUMENT(parts->buffer),
                                    BUFFER_ARGUMENT(job->totals.buffer), VALUE_ARGUMENT(task)));
    host->scratch_release(context, parts);
    return status;
}

/* On other devices */

/* Reading the input again is quicker than atomics that miss local memory, or miss the cache too. So
 * the bins may be cut into a few windows, with a launch for each. */
static int64_t count_windows(const ag_count_job *job, int64_t cells, int cell_words)
{
    int64_t local_windows = divide_up(job->bins, cells);
    if (job->count < REPAYS_WINDOWS)
        return 1;
    if (job->weights.buffer && local_windows <= MOST_WINDOWS)
        return local_windows;
    int64_t bytes = job->bins * (job->weights.buffer ? cell_words : 2) * (int64_t)sizeof(uint32_t);
    return min_i64(divide_up(bytes, CACHED_BYTES), MOST_WINDOWS);
}

/* Chooses the window, the span and the copies, for cells of so many words. */
static void share_out(const ag_device *device, const ag_count_job *job, int cell_words,
                      count_task *task)
{
    int64_t tile = COUNT_ITEMS * usual_group_size(device), cells = local_words(device) / cell_words;
    task->window = divide_up(job->bins, count_windows(job, cells, cell_words));
    bool is_hashed = task->window > cells;
    int64_t span = divide_up(job->count, max_i64(1, device->compute_units) * GROUPS_A_UNIT);
    span = min_i64(max_i64(span, min_i64(task->window, cells)),
                   is_hashed ? HASHED_SPAN : LONGEST_SPAN);
    task->span = divide_up(span, tile) * tile;

    cells = min_i64(min_i64(cells, task->span / ELEMENTS_A_CELL), MOST_COPIES * task->window);
    task->copy_bits = is_hashed ? -1 : 0;
    while (!is_hashed && task->window << (task->copy_bits + 1) <= cells)
        task->copy_bits++;
}

/* The kernel takes three buffers, and the task. */
static ag_status launch_pass(ag_context *context, const ag_count_job *job, const job_ends *ends,
                             void *kernel, int cell_words, count_task task, void *second,
                             void *third)
{
    share_out(context->info, job, cell_words, &task);
    for (; task.first_bin < job->bins; task.first_bin += task.window) {
        task.window = min_i64(task.window, job->bins - task.first_bin);
        TRY(ends_launch(context, ends, WITH_ALL_ENDS, kernel, divide_up(job->count, task.span),
                        usual_group_size(context->info),
                        ARGUMENTS(BUFFER_ARGUMENT(job->indices.buffer), BUFFER_ARGUMENT(second),
                                  BUFFER_ARGUMENT(third), VALUE_ARGUMENT(task))));
    }
    return AG_OK;
}

static ag_status zero_words(ag_context *context, ag_address at, ag_dtype dtype, int64_t count)
{
    const ag_operand words = operand_contiguous(at, dtype, 1, &count);
    return operand_zero(context, 1, &count, &words);
}

static ag_status count_indices(ag_context *context, const ag_count_job *job, const job_ends *ends)
{
    module_recipe recipe = recipe_of(job->dtype);
    void *kernel, *zeroed = job->totals.buffer;
    TRY(ends_find_kernel(context, ends, WITH_ALL_ENDS, &recipe, "count_indices", &kernel));
    count_task task = begin_task(job);
    task.finishes =
        has_device_fences(context->info) && job->bins < ZEROED_BYTES / (int64_t)sizeof(int64_t);
    TRY(task.finishes ? zeroed_memory(context, &zeroed)
                      : zero_words(context, job->totals, AG_I64, job->bins));
    return launch_pass(context, job, ends, kernel, 1, task, job->totals.buffer, zeroed);
}

static ag_status sum_weights(ag_context *context, const ag_count_job *job, const job_ends *ends,
                             void *work)
{
    static const struct {
        const char *name;
        int cell_words;
    } passes[] = {{"find_exponents", 1}, {"add_weights", SUM_WORDS}};
    module_recipe recipe = recipe_of(job->dtype);
    uint32_t group_size = usual_group_size(context->info);
    count_task task = begin_task(job);
    task.top_bit = 126 - (64 - __builtin_clzll(job->count)); /* the sign is bit 127 */
    for (size_t i = 0; i < ARRAY_LENGTH(passes); i++) {
        void *kernel;
        TRY(ends_find_kernel(context, ends, WITH_ALL_ENDS, &recipe, passes[i].name, &kernel));
        if (i == 0)
            TRY(zero_words(context, (ag_address){work, 0}, AG_U32, (SUM_WORDS + 1) * job->bins));
        TRY(launch_pass(context, job, ends, kernel, passes[i].cell_words, task, job->weights.buffer,
                        work));
    }
    return launch_groups(context, &recipe, "round_sums", divide_up(job->bins, group_size),
                         group_size,
                         ARGUMENTS(BUFFER_ARGUMENT(work), BUFFER_ARGUMENT(job->totals.buffer),
                                   VALUE_ARGUMENT(task)));
}

static ag_status run_count(ag_context *context, const void *any_job, const job_ends *ends)
{
    const ag_count_job *job = any_job;
    if (context->info->dialect == AG_DIALECT_HOST)
        return count_on_host(context, job);
    if (!job->weights.buffer)
        return count_indices(context, job, ends);
    ag_scratch *work;
    TRY(host->scratch_acquire(context, (SUM_WORDS + 1) * job->bins * sizeof(uint32_t), &work));
    ag_status status = sum_weights(context, job, ends, work->buffer);
    host->scratch_release(context, work);
    return status;
}

ag_status portable_count(ag_context *context, const ag_count_job *job)
{
    return run_count(context, job, NULL);
}

/* With weights there are two passes, so a prologue would run twice. */
static void choose_ends(const ag_device *device, const void *any_job, end_offer offers[END_COUNT])
{
    const ag_count_job *job = any_job;
    double worth_storing = 3 * sizeof(int64_t) * operations_per_byte(device);
    for (int i = 0; i < MOST_PROLOGUES; i++) {
        offers[i].is_taken = !job->weights.buffer || offers[i].cost < worth_storing;
        offers[i].run = COUNT_RUN;
    }
}

const fusing_family count_fusing = {choose_ends, run_count};
