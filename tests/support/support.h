/* What the Check programs share. Check forks for each test, so tests open their own devices. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "core/shared/macros.h"

#include <anygpu/anygpu.h>
#include <check.h>
#include <string.h>

/* Each program defines this. Its results are printed as TAP. */
Suite *test_suite(void);

/* A new suite with one case, whose tests have a generous time limit. */
Suite *suite_with_case(const char *name, TCase **tests);

#define assert_ok(call) ck_assert_msg((call) == AG_OK, "%s: %s", #call, ag_error_message())

/* The call fails with this status, and a message that holds these words. */
#define assert_fails(call, status, words)                                                          \
    do {                                                                                           \
        ck_assert_int_eq(call, status);                                                            \
        ck_assert_msg(strstr(ag_error_message(), words), "\"%s\" lacks \"%s\"",                    \
                      ag_error_message(), words);                                                  \
    } while (0)

ag_queue *open_queue(const char *selector);

/* The seeds that ANYGPU_TEST_SEEDS=FIRST,COUNT picks, or else the usual count from 1 on. */
void read_seeds(int usual_count, int *first, int *count);

/* The value of an expression with no arguments. */
ag_array *evaluate(ag_queue *queue, const char *text);

/* x holds exactly these real values, in C order: assert_values(x, AG_LIST(double, 1, 2)). */
void assert_values(const ag_array *x, int count, const double *expected);

/* assert_shape(x, AG_SHAPE(2, 3)) */
void assert_shape(const ag_array *x, int ndim, const int64_t *expected);

#endif
