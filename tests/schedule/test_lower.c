/* Lowers groups, and runs their jobs on the CPU. Every job is held to the rules of jobs.h on its
 * way there, and the results to those of a plain interpreter. */
#include "core/base/simplify.h"
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "core/schedule/lower.h"
#include "sample_memory.h"
#include "tests/support/support.h"

#include <stdlib.h>

/* Unlike ck_assert, this costs nothing when it holds. */
#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (void)ck_abort_msg("seed %d: %s", current_seed, #condition))

static ag_queue *queue;
static int current_seed;
static const group *current_group;

/* What the last run did. */
static struct {
    int jobs, elementwise, gathers, draws, ordered;
    uint64_t most_temporary_bytes, bytes_before;
} seen;

static void note_memory(void)
{
    uint64_t bytes = queue->pool.bytes_in_use - seen.bytes_before;
    if (bytes > seen.most_temporary_bytes)
        seen.most_temporary_bytes = bytes;
}

static void check_program(ag_program program)
{
    bool is_used[AG_MAX_NODES] = {false};
    EXPECT(program.count > 0);
    for (int i = program.count - 1; i >= 0; i--) {
        const ag_node *node = &program.nodes[i];
        EXPECT(is_used[i] || i == program.count - 1);
        int arity = node->op == AG_OP_CAST ? 1 : node->op == AG_OP_WHERE ? 3 : 2;
        for (int a = 0; node->op > AG_OP_SCALAR && a < arity; a++) {
            EXPECT(node->args[a] < i);
            is_used[node->args[a]] = true;
        }
    }
}

/* The samples' buffers are either read and written at the same elements, or not the same memory. */
static void check_job(const ag_elementwise_job *job)
{
    note_memory();
    check_program(job->map);
    if (job->reduction)
        check_program(job->finish);
    for (const ag_operand *x = job->inputs; x < job->inputs + job->input_count; x++)
        if (x->at.buffer == job->output.at.buffer)
            EXPECT(!job->reduction && x->dtype == job->output.dtype &&
                   x->at.offset == job->output.at.offset &&
                   memcmp(x->strides, job->output.strides, job->ndim * sizeof(int64_t)) == 0);
}

static ag_status watch_elementwise(ag_context *context, const ag_elementwise_job *job)
{
    (void)context;
    seen.elementwise++;
    check_job(job);
    for (int d = 0; d < job->ndim; d++)
        EXPECT(job->shape[d] > 1 || (job->ndim == 1 && job->shape[d] == 1));
    return AG_DECLINED;
}

static ag_status watch_gather(ag_context *context, const ag_gather_job *job)
{
    (void)context;
    seen.gathers++;
    note_memory();
    EXPECT(job->indices.at.buffer && job->indices.dtype == AG_I64);
    EXPECT(job->output.buffer != job->source.at.buffer);
    EXPECT(job->output.buffer != job->indices.at.buffer);
    return AG_DECLINED;
}

static ag_status watch_random(ag_context *context, const ag_random_job *job)
{
    (void)context, (void)job;
    seen.draws++;
    note_memory();
    return AG_DECLINED;
}

static ag_status reduce_in_order(ag_context *context, const group_plan *plan,
                                 const ag_elementwise_job *given)
{
    const group *fused = current_group;
    seen.ordered++;
    EXPECT(plan == (const void *)fused && given->ndim == fused->ndim);
    EXPECT(given->reduced_ndim == fused->ndim - fused->kept_ndim);
    for (int d = fused->kept_ndim; d < fused->ndim; d++)
        EXPECT(given->shape[d] == fused->shape[d]);
    ag_elementwise_job job = *given;
    ag_operand inputs[AG_MAX_INPUTS];
    job.inputs = memcpy(inputs, given->inputs, job.input_count * sizeof *inputs);
    simplify_elementwise(&job, inputs);
    return dispatch_nested(queue_of(context), AG_DOMAIN_ELEMENTWISE, &job);
}

static void open_watched_queue(void)
{
    static const ag_plugin watcher = {
        .elementwise = watch_elementwise, .gather = watch_gather, .random = watch_random};
    static portable_tables portable;
    queue = open_queue("cpu");
    portable = *queue->portable;
    portable.group_reduce = reduce_in_order;
    queue->portable = &portable;
    for (int domain = 0; domain < MAX_DOMAINS; domain++) {
        const ag_plugin **list = queue->implementations[domain];
        memmove(list + 1, list, sizeof queue->implementations[domain] - sizeof(const ag_plugin *));
        list[0] = &watcher;
    }
}

static void close_queue(void)
{
    ag_queue_release(queue);
}

static void run_lowered(const sample *s, const ag_device *info, bool has_order,
                        const ag_address *addresses)
{
    lowering *jobs;
    current_group = &s->fused;
    assert_ok(lowering_new(info, &s->fused, has_order ? (const void *)&s->fused : NULL, &jobs));
    memset(&seen, 0, sizeof seen);
    seen.jobs = lowering_job_count(jobs);
    seen.bytes_before = queue->pool.bytes_in_use;
    assert_ok(queue_enter(queue));
    assert_ok(
        queue_leave(queue, lowering_run(queue, jobs, &(group_arguments){addresses, s->scalars})));
    EXPECT(queue->pool.bytes_in_use == seen.bytes_before);
    EXPECT(seen.jobs == 1 || info->max_argument_bytes || !group_is_one_job(&s->fused));
    lowering_free(jobs);
}

/* Frees the sample. */
static void check_sample(sample *s, const ag_device *info, bool has_order)
{
    sample_memory memory;
    sample_memory_fill(&memory, s, queue);
    sample_memory_expect_interpreted(&memory, s, queue);
    run_lowered(s, info, has_order, memory.addresses);
    EXPECT(sample_memory_is_as_expected(&memory, s));
    sample_memory_free(&memory, s);
    free(s);
}

static int count_jobs(sample *s)
{
    check_sample(s, queue->context.info, false);
    return seen.jobs;
}

enum { BATCHES = 4 };

/* LOWER_SEEDS sets how many there are in each batch. */
START_TEST(random_groups_match_the_interpreter)
{
    const char *given = getenv("LOWER_SEEDS");
    int count = given ? (int)strtol(given, NULL, 10) : 750, ordered = 0, gathers = 0;
    for (current_seed = _i * count; current_seed < (_i + 1) * count; current_seed++) {
        ag_device info = *queue->context.info;
        info.type = current_seed % 3 ? AG_DEVICE_CPU : AG_DEVICE_GPU;
        info.max_argument_bytes = current_seed % 7 ? 0 : 640;
        check_sample(sample_random(current_seed), &info, current_seed % 2);
        ordered += seen.ordered;
        gathers += seen.gathers;
    }
    ck_assert(ordered > 0 && gathers > 0);
}
END_TEST

static int load_whole(sample *s, unsigned axes)
{
    return sample_load(s, sample_buffer(s, AG_I64), sample_contiguous(s, axes));
}

static void store_whole(sample *s, int value, unsigned axes)
{
    sample_store(s, sample_buffer(s, AG_I64), value, sample_contiguous(s, axes));
}

static void store_over(sample *s, int load, int value)
{
    const group_value *v = &s->values[load];
    sample_store(s, sample_overwrite(s, v->source, AG_I64), value, s->indices[v->index]);
}

START_TEST(plain_groups_are_one_job)
{
    sample *s = sample_new(1, AG_SHAPE(100), 1);
    store_whole(s, load_whole(s, 1), 1);
    ck_assert(group_is_one_job(&s->fused));
    ck_assert(count_jobs(s) == 1 && seen.elementwise == 0);

    s = sample_new(2, AG_SHAPE(100), 1);
    store_whole(s, sample_draw(s, sample_contiguous(s, 1)), 1);
    ck_assert(group_is_one_job(&s->fused));
    ck_assert(count_jobs(s) == 1 && seen.draws == 1);

    s = sample_new(3, AG_SHAPE(100), 1);
    int place = sample_gathered_coordinate(s, FOLD_WRAP, 20, load_whole(s, 1));
    store_whole(s, sample_load(s, sample_buffer(s, AG_I64), (affine){0, {3}, {place}, 1}), 1);
    ck_assert(group_is_one_job(&s->fused));
    ck_assert(count_jobs(s) == 1 && seen.gathers == 1);

    s = sample_new(4, AG_SHAPE(9, 50), 1);
    int three = sample_scalar(s, AG_I64, 3);
    int sum = sample_reduce(s, AG_REDUCE_ADD, sample_apply(s, AG_OP_ADD, load_whole(s, 3), three));
    store_whole(s, sample_apply(s, AG_OP_MULTIPLY, sum, three), 1);
    ck_assert(group_is_one_job(&s->fused));
    ck_assert_int_eq(count_jobs(s), 1);

    s = sample_new(5, AG_SHAPE(100), 1);
    int strided = sample_load(s, sample_buffer(s, AG_I64), (affine){0, {2}, {0}, 1});
    store_over(s, strided, strided);
    ck_assert(count_jobs(s) == 1 && seen.elementwise == 0);
}
END_TEST

START_TEST(a_periodic_stencil_takes_nine_boxes_and_no_memory)
{
    sample *s = sample_new(1, AG_SHAPE(40, 50), 2);
    int sum = load_whole(s, 3);
    for (int shift = -1; shift <= 1; shift += 2) {
        int row = sample_coordinate(s, FOLD_WRAP, 40, 0, shift, 1);
        int column = sample_coordinate(s, FOLD_WRAP, 50, 1, shift, 1);
        sum = sample_apply(s, AG_OP_ADD, sum, sample_load(s, 0, (affine){0, {1, 50}, {1, row}, 2}));
        sum = sample_apply(s, AG_OP_ADD, sum,
                           sample_load(s, 0, (affine){0, {50, 1}, {0, column}, 2}));
    }
    store_whole(s, sum, 3);
    ck_assert_int_le(count_jobs(s), 9);
    ck_assert_uint_eq(seen.most_temporary_bytes, 0);
}
END_TEST

START_TEST(a_very_wide_pad_is_a_gather)
{
    sample *s = sample_new(1, AG_SHAPE(5000), 1);
    int place = sample_coordinate(s, FOLD_REFLECT, 3, 0, -2000, 1);
    store_whole(s, sample_load(s, sample_buffer(s, AG_I64), (affine){0, {1}, {place}, 1}), 1);
    ck_assert(count_jobs(s) == 2 && seen.gathers == 1);
}
END_TEST

START_TEST(stores_in_place_are_ordered_and_a_cycle_stages_one)
{
    for (int has_cycle = 0; has_cycle <= 1; has_cycle++) {
        sample *s = sample_new(1, AG_SHAPE(100), 1);
        int x = load_whole(s, 1), v = load_whole(s, 1);
        store_over(s, v, sample_apply(s, AG_OP_MULTIPLY, v, has_cycle ? x : v));
        store_over(s, x, sample_apply(s, AG_OP_ADD, x, v));
        ck_assert_int_eq(count_jobs(s), 2 + has_cycle);
    }
}
END_TEST

START_TEST(a_table_of_pairs_is_never_stored_whole)
{
    enum { N = 1200 };
    sample *s = sample_new(1, AG_SHAPE(N, N), 1);
    int x = load_whole(s, 1), y = load_whole(s, 2), pair = sample_apply(s, AG_OP_SUBTRACT, x, y);
    for (int i = 0; i < 4; i++)
        pair = sample_apply(s, AG_OP_FMOD, sample_apply(s, AG_OP_MULTIPLY, pair, x), y);
    store_whole(s, sample_reduce(s, AG_REDUCE_ADD, pair), 1);
    store_whole(s, sample_reduce(s, AG_REDUCE_MAXIMUM, pair), 1);
    count_jobs(s);
    ck_assert_uint_gt(seen.most_temporary_bytes, 0);
    ck_assert_uint_lt(seen.most_temporary_bytes, N * N * sizeof(int64_t) / 4);
}
END_TEST

START_TEST(a_cpu_passes_over_large_arrays_in_slabs)
{
    enum { ROWS = 1501, COLUMNS = 1103 };
    sample *s = sample_new(1, AG_SHAPE(ROWS, COLUMNS), 1);
    int x = load_whole(s, 3);
    int shifted = sample_apply(s, AG_OP_SUBTRACT, x, sample_reduce(s, AG_REDUCE_MAXIMUM, x));
    store_over(s, x, shifted);
    ck_assert_int_eq(count_jobs(s), 2 * 2);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("lowering", &tests);
    tcase_add_checked_fixture(tests, open_watched_queue, close_queue);
    tcase_add_test(tests, plain_groups_are_one_job);
    tcase_add_test(tests, a_periodic_stencil_takes_nine_boxes_and_no_memory);
    tcase_add_test(tests, a_very_wide_pad_is_a_gather);
    tcase_add_test(tests, stores_in_place_are_ordered_and_a_cycle_stages_one);
    tcase_add_test(tests, a_table_of_pairs_is_never_stored_whole);
    tcase_add_test(tests, a_cpu_passes_over_large_arrays_in_slabs);
    tcase_add_loop_test(tests, random_groups_match_the_interpreter, 0, BATCHES);
    return suite;
}
