/* The plan cache's cap in bytes, with plans that only claim a size. */
#include "plugins/common/plan_cache.h"
#include "tests/support/support.h"

enum { MIB = 1 << 20, CAP_MIB = 256, PLANS = 100 };

static void count_out(void *live, void *plan)
{
    (void)plan;
    --*(int *)live;
}

static int plans_kept(uint64_t bytes_each)
{
    int live = 0;
    plan_cache cache = {count_out, &live, NULL};
    for (int key = 0; key < PLANS; key++) {
        live++;
        ck_assert_int_eq(plan_cache_add(&cache, &key, sizeof key, &cache, bytes_each), AG_OK);
    }
    int kept = live, newest = PLANS - 1, oldest = 0;
    ck_assert_ptr_nonnull(plan_cache_find(&cache, &newest, sizeof newest));
    ck_assert((plan_cache_find(&cache, &oldest, sizeof oldest) != NULL) == (kept == PLANS));
    plan_cache_clear(&cache);
    ck_assert_int_eq(live, 0);
    return kept;
}

START_TEST(the_newest_plans_stay_within_the_cap)
{
    ck_assert_int_eq(plans_kept(MIB), PLANS);
    ck_assert_int_eq(plans_kept(8UL * MIB), CAP_MIB / 8);
    ck_assert_int_eq(plans_kept((uint64_t)CAP_MIB * MIB), PLAN_CACHE_PINNED);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("plan cache", &tests);
    tcase_add_test(tests, the_newest_plans_stay_within_the_cap);
    return suite;
}
