/* The convention for results holds where a call has several, and where a matrix is bad. */
#include "tests/support/support.h"

#include <math.h>

static ag_queue *q;

static void open_cpu(void)
{
    q = open_queue("cpu");
}

START_TEST(a_bad_matrix_leaves_the_output_as_it_was)
{
    ag_array *a = evaluate(q, "[[[2.0]], [[0.0]]]"), *out = evaluate(q, "full((2, 1, 1), 7.0)");
    ag_array *none = NULL;
    assert_fails(ag_inv(a, &out, NULL), AG_ERR_LINALG, "matrix [1] is singular");
    assert_values(out, AG_LIST(double, 7, 7));
    assert_fails(ag_solve(a, a, &none, NULL), AG_ERR_LINALG, "in solve");
    ck_assert_ptr_null(none);
    ag_array_release(a), ag_array_release(out);
}
END_TEST

START_TEST(one_unfit_output_leaves_the_others_as_they_were)
{
    ag_array *a = evaluate(q, "eye(2)"), *values = evaluate(q, "zeros(2)"), *info = NULL;
    ag_array *vectors = evaluate(q, "zeros((2, 3))");
    assert_fails(ag_eigh(a, NULL, &values, &vectors, &info), AG_ERR_SHAPE, "(2, 3)");
    assert_values(values, AG_LIST(double, 0, 0));
    ck_assert_ptr_null(info);
    ag_array_release(a), ag_array_release(values), ag_array_release(vectors);
}
END_TEST

START_TEST(outputs_may_be_inputs_views_and_of_other_types)
{
    ag_array *a = evaluate(q, "[[2.0, 4], [0, 4]]"), *view, *info = evaluate(q, "int8(9)");
    assert_ok(ag_matrix_transpose(a, &view));
    assert_ok(ag_inv(a, &view, &info));
    assert_values(a, AG_LIST(double, 0.5, 0, -0.5, 0.25));
    assert_values(info, AG_LIST(double, 0));
    assert_ok(ag_inv(a, &a, &info));
    assert_values(a, AG_LIST(double, 2, 0, 4, 4));
    ag_array_release(a), ag_array_release(view), ag_array_release(info);
}
END_TEST

START_TEST(results_are_computed_before_an_input_is_overwritten)
{
    ag_array *a = evaluate(q, "[[2.0, 0], [0, 4]]"), *b = evaluate(q, "[2.0, 8]"), *misfit = NULL;
    assert_ok(ag_lstsq(a, b, NULL, &b, &misfit, NULL, NULL, NULL));
    assert_values(b, AG_LIST(double, 1, 2));
    assert_values(misfit, AG_LIST(double, 0));
    ag_array_release(a), ag_array_release(b), ag_array_release(misfit);
}
END_TEST

START_TEST(a_first_power_is_a_copy)
{
    ag_array *a = evaluate(q, "[[3]]"), *power = NULL;
    assert_ok(ag_matrix_power(a, 1, &power, NULL));
    assert_ok(ag_negative(power, &power));
    assert_values(a, AG_LIST(double, 3));
    ag_array_release(a), ag_array_release(power);
}
END_TEST

START_TEST(a_loop_allocates_in_its_first_pass_alone)
{
    ag_array *a = evaluate(q, "eye(40) + ones((3, 40, 40))"), *out = NULL, *info = NULL;
    ag_queue_info first = {.size = sizeof first}, last = first;
    for (int pass = 0; pass < 4; pass++) {
        assert_ok(ag_inv(a, &out, &info));
        assert_ok(ag_pinv(a, NULL, &out, &info));
        assert_ok(ag_queue_describe(q, pass == 0 ? &first : &last));
    }
    ck_assert_uint_eq(last.device_allocations, first.device_allocations);
    ck_assert_uint_eq(last.bytes_in_use, first.bytes_in_use);
    ag_array_release(a), ag_array_release(out), ag_array_release(info);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    ag_queue *other = open_queue("cpu");
    ag_array *a = evaluate(q, "eye(2)"), *foreign = evaluate(other, "eye(2)"), *out = NULL;
    const double not_a_number = NAN;
    assert_fails(ag_inv(NULL, &out, NULL), AG_ERR_ARGUMENT, "NULL");
    assert_fails(ag_solve(a, foreign, &out, NULL), AG_ERR_ARGUMENT, "another queue");
    assert_fails(ag_inv(a, &foreign, NULL), AG_ERR_ARGUMENT, "another queue");
    assert_fails(ag_tensordot(a, foreign, 1, NULL, NULL, &out), AG_ERR_ARGUMENT, "another queue");
    assert_fails(ag_lu_solve(a, a, a, NULL, &out, NULL), AG_ERR_TYPE, "integer pivots");
    assert_fails(
        ag_solve_triangular(a, a, AG_OPTIONS(ag_triangular_options, .trans = 3), &out, NULL),
        AG_ERR_ARGUMENT, "ag_trans");
    assert_fails(ag_cond(a, AG_OPTIONS(ag_matrix_norm_options, .ord = 9), &out), AG_ERR_ARGUMENT,
                 "ag_matrix_ord");
    assert_fails(ag_vector_norm(a, AG_OPTIONS(ag_vector_norm_options, .ord = &not_a_number), &out),
                 AG_ERR_ARGUMENT, "NaN");
    ck_assert_ptr_null(out);
    ag_array_release(a), ag_array_release(foreign), ag_queue_release(other);
}
END_TEST

static void close_cpu(void)
{
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(ag_queue_describe(q, &usage));
    ck_assert_uint_eq(usage.bytes_in_use, 0);
    ag_queue_release(q);
}

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("linalg results", &tests);
    tcase_add_checked_fixture(tests, open_cpu, close_cpu);
    tcase_add_test(tests, a_bad_matrix_leaves_the_output_as_it_was);
    tcase_add_test(tests, one_unfit_output_leaves_the_others_as_they_were);
    tcase_add_test(tests, outputs_may_be_inputs_views_and_of_other_types);
    tcase_add_test(tests, results_are_computed_before_an_input_is_overwritten);
    tcase_add_test(tests, a_first_power_is_a_copy);
    tcase_add_test(tests, a_loop_allocates_in_its_first_pass_alone);
    tcase_add_test(tests, bad_arguments_are_refused);
    return suite;
}
