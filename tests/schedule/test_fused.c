/* Runs seeded groups as fused kernels on the selected device. Integers must match a plain
 * interpreter, and sums of fractions must have the bits of the lowered jobs.
 * ANYGPU_TEST_SEEDS=FIRST,COUNT picks the groups. */
#include "core/runtime/array.h"
#include "core/runtime/queue.h"
#include "core/schedule/lower.h"
#include "sample_memory.h"
#include "shaped_group.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

static ag_queue *queue;
static int first_seed, seed_count;

static void open_device(void)
{
    read_seeds(12, &first_seed, &seed_count);
    assert_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .compile = AG_COMPILE_EAGER), &queue));
}

static void close_device(void)
{
    ag_queue_release(queue);
}

/* Plans for a device so small that these groups take the forms of large ones. NULL if declined. */
static group_plan *plan_for_small_device(sample *s, int seed)
{
    ag_device info = *queue->context.info;
    info.compute_units = 1 + (uint32_t)sample_pick(s, 2);
    info.max_group_size = seed % 3 ? 16 : info.max_group_size;
    group_plan *plan = NULL;
    printf("# seed %d\n", seed);
    fflush(stdout);
    ag_status status = queue->portable->group_plan(&info, &s->fused, false, &plan);
    ck_assert_msg(status == AG_OK || status == AG_DECLINED, "%s", ag_error_message());
    return plan;
}

static void run_kernel(const sample *s, group_plan *plan, const sample_memory *memory)
{
    assert_ok(queue_enter(queue));
    const group_arguments arguments = {memory->addresses, s->scalars};
    assert_ok(queue_leave(queue, queue->portable->group_run(&queue->context, plan, &arguments)));
}

static void run_jobs(const sample *s, const group_plan *plan, const sample_memory *memory)
{
    lowering *jobs;
    assert_ok(lowering_new(queue->context.info, &s->fused, plan, &jobs));
    assert_ok(queue_enter(queue));
    const group_arguments arguments = {memory->addresses, s->scalars};
    assert_ok(queue_leave(queue, lowering_run(queue, jobs, &arguments)));
    lowering_free(jobs);
}

/* Frees the sample, and says whether it had a plan. */
static bool check_sample(sample *s, int seed, bool against_jobs)
{
    group_plan *plan = plan_for_small_device(s, seed);
    if (plan) {
        sample_memory memory;
        sample_memory_fill(&memory, s, queue);
        if (against_jobs) {
            run_jobs(s, plan, &memory);
            sample_memory_expect_and_refill(&memory, s, queue);
        } else {
            sample_memory_expect_interpreted(&memory, s, queue);
        }
        run_kernel(s, plan, &memory);
        ck_assert_msg(sample_memory_is_as_expected(&memory, s), "seed %d differs", seed);
        sample_memory_free(&memory, s);
        queue->portable->group_free(plan);
    }
    free(s);
    return plan != NULL;
}

START_TEST(random_groups_match_the_interpreter)
{
    int planned = 0;
    for (int seed = first_seed; seed < first_seed + seed_count; seed++)
        planned += check_sample(sample_random(seed), seed, false);
    ck_assert_int_gt(2 * planned, seed_count);
}
END_TEST

START_TEST(shaped_groups_match_the_interpreter)
{
    for (int seed = first_seed; seed < first_seed + seed_count; seed++)
        ck_assert(check_sample(sample_shaped(seed, seed % 7 < 5 ? AG_I32 : AG_I64), seed, false));
}
END_TEST

/* Its planes are too large for a cache, so threads take them in bands. */
START_TEST(a_stencil_over_large_planes_matches_the_interpreter)
{
    enum { ROWS = 1031, COLUMNS = 1024, PLANE = ROWS * COLUMNS };
    sample *s = sample_new(1, AG_SHAPE(4, ROWS, COLUMNS), 3);
    int buffer = sample_buffer(s, AG_I32);
    affine index = sample_contiguous(s, 7);
    int below = sample_load(s, buffer, index);
    index.offset = PLANE;
    int difference = sample_apply(s, AG_OP_SUBTRACT, sample_load(s, buffer, index), below);
    sample_store(s, sample_buffer(s, AG_I32), difference, sample_contiguous(s, 7));
    ck_assert(check_sample(s, 0, false));
}
END_TEST

START_TEST(sums_have_the_bits_of_the_lowered_jobs)
{
    bool has_float64 = queue->context.info->features & AG_FEATURE_FLOAT64;
    for (int seed = first_seed; seed < first_seed + seed_count; seed++) {
        ag_dtype dtype = has_float64 && seed % 7 == 6 ? AG_F64 : AG_F32;
        if (seed % 4 != 0)
            ck_assert(check_sample(sample_shaped(seed, dtype), seed, true));
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fused kernels");
    const TTest *tests[] = {random_groups_match_the_interpreter,
                            shaped_groups_match_the_interpreter,
                            a_stencil_over_large_planes_matches_the_interpreter,
                            sums_have_the_bits_of_the_lowered_jobs};
    const char *names[] = {"random", "shaped", "planes", "bits"};
    for (size_t i = 0; i < ARRAY_LENGTH(tests); i++) {
        TCase *each = tcase_create(names[i]);
        tcase_set_timeout(each, 900);
        tcase_add_checked_fixture(each, open_device, close_device);
        tcase_add_test(each, tests[i]);
        suite_add_tcase(suite, each);
    }
    return suite;
}
