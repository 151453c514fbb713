/* A queue that notes its steps, and arrays that are released when the test ends. */
#ifndef TESTS_EXPR_FIXTURE_H
#define TESTS_EXPR_FIXTURE_H

#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

#define VALUES(...) AG_LIST(double, __VA_ARGS__)

/* A program may change these before its tests run. */
static ag_queue_options queue_options = {.size = sizeof queue_options, .selector = "cpu"};
static ag_queue *queue;
static struct {
    int count;
    char text[4096];
} steps;
static ag_array *kept[64];
static size_t kept_count;

static void record_step(void *data, const char *step, const char *implementation)
{
    (void)data;
    size_t used = strlen(steps.text);
    snprintf(steps.text + used, sizeof steps.text - used, "%s [%s]\n", step, implementation);
    steps.count++;
}

static void set_up(void)
{
    queue_options.trace = record_step;
    assert_ok(ag_queue_open(&queue_options, &queue));
}

static ag_queue_info usage(void)
{
    ag_queue_info info = {.size = sizeof info};
    assert_ok(ag_queue_describe(queue, &info));
    return info;
}

static void tear_down(void)
{
    while (kept_count)
        ag_array_release(kept[--kept_count]);
    assert_ok(ag_queue_trim(queue));
    ck_assert_uint_eq(usage().bytes_in_use, 0);
    ag_queue_release(queue);
}

static inline ag_array *keep(ag_array *x)
{
    ck_assert_uint_lt(kept_count, ARRAY_LENGTH(kept));
    return kept[kept_count++] = x;
}

static inline void forget_steps(void)
{
    memset(&steps, 0, sizeof steps);
}

#define assert_steps(wanted)                                                                       \
    ck_assert_msg(steps.count == (wanted), "%d steps, not %d:\n%.1500s", steps.count, wanted,      \
                  steps.text)

/* Its making does not count among the steps. */
static inline ag_array *array(const char *text)
{
    ag_array *x = keep(evaluate(queue, text));
    assert_ok(ag_queue_flush(queue));
    forget_steps();
    return x;
}

static inline ag_array *slice(const ag_array *x, int count, const ag_index *indices)
{
    ag_array *view = NULL;
    assert_ok(ag_slice(x, count, indices, &view));
    return keep(view);
}

/* A vector in the caller's memory. */
static inline ag_array *wrap(double *data, int64_t length)
{
    ag_array *x = NULL;
    assert_ok(ag_array_wrap(queue, data, AG_F64, AG_SHAPE(length), NULL, &x));
    return keep(x);
}

/* `before` and `after`, each `count` times, around `middle`. The caller frees it. */
static inline char *repeat_around(int count, const char *before, const char *middle,
                                  const char *after)
{
    char *text = malloc(count * (strlen(before) + strlen(after)) + strlen(middle) + 1), *end = text;
    for (int i = 0; i < count; i++)
        end = stpcpy(end, before);
    end = stpcpy(end, middle);
    for (int i = 0; i < count; i++)
        end = stpcpy(end, after);
    return text;
}

static inline Suite *suite_with_fixture(const char *name, TCase **tests)
{
    Suite *suite = suite_with_case(name, tests);
    tcase_add_checked_fixture(*tests, set_up, tear_down);
    return suite;
}

#endif
