/* `ifft(fft(a) * h)` in a text: what runs, and that it cannot be told from its three steps. */
#include "tests/expr/fixture.h"

static ag_status run(const char *text, ag_array *a, ag_array *h, ag_array **out)
{
    memset(&steps, 0, sizeof steps);
    return ag_eval(queue, text, AG_ARGS(AG_ARRAY("a", a), AG_ARRAY("h", h)), out);
}

/* With the response exp(-2 pi i k / n), a filter moves a signal one place on. */
static ag_array *delay_of_4(void)
{
    return array("array([1, -1j, -1, 1j], dtype=complex64)");
}

static const char *const one_kernel[] = {
    "ifft(fft(a) * h)",
    "np.fft.ifft(h * np.fft.fft(a))",
    "ifft(fft(a, axis=-1) * h, axis=1)",
    "ifft(fft(a, 4) * h[None])",
};

START_TEST(it_is_one_step)
{
    ag_array *a = array("arange(8).reshape(2, 4).astype(complex64)"), *y = NULL, *re = NULL;
    assert_ok(run(one_kernel[_i], a, delay_of_4(), &y));
    ck_assert_str_eq(steps.text, "filter complex64 (2, 4) [portable]\n");
    assert_ok(ag_real(keep(y), &re));
    assert_values(keep(re), AG_LIST(double, 3, 0, 1, 2, 7, 4, 5, 6));
}
END_TEST

START_TEST(the_result_may_replace_either_input)
{
    ag_array *inputs[] = {array("arange(4).astype(complex64)"), delay_of_4()}, *re = NULL;
    assert_ok(run("ifft(fft(a) * h)", inputs[0], inputs[1], &inputs[_i]));
    assert_ok(ag_real(inputs[_i], &re));
    assert_values(keep(re), AG_LIST(double, 3, 0, 1, 2));
}
END_TEST

/* A signal and a response. */
static const char *const others[][2] = {
    {"arange(17).astype(complex64)", "arange(17).astype(complex64)"},
    {"arange(2**15).astype(complex64)", "ones(2**15, dtype=complex64)"},
    {"arange(6, dtype=float32) / 7", "arange(6) / 3"},
    {"arange(6)", "eye(6)"},
    {"zeros((0, 6))", "ones(6)"},
};

START_TEST(where_one_kernel_cannot_serve_the_three_steps_give_their_own_bits)
{
    ag_array *a = array(others[_i][0]), *h = array(others[_i][1]), *same = NULL;
    assert_ok(run("x = ifft(fft(a) * h); f = fft(a); y = ifft(f * h); "
                  "all(x == y) & (x.size == y.size)",
                  a, h, &same));
    ck_assert_ptr_null(strstr(steps.text, "filter"));
    assert_values(keep(same), AG_LIST(double, 1));
}
END_TEST

START_TEST(a_response_may_be_too_large_for_one_kernel)
{
    ag_array *a = array("arange(4).astype(complex64)"), *h = delay_of_4();
    for (int terms = 1; terms < 190; terms++) {
        char *text = repeat_around(terms, "", "ifft(fft(a) * (h", " * ones(4)[:]"), whole[4096];
        snprintf(whole, sizeof whole, "%s)).real", text);
        free(text);
        ag_array *y = NULL;
        assert_ok(run(whole, a, h, &y));
        assert_values(y, AG_LIST(double, 3, 0, 1, 2));
        ag_array_release(y);
    }
}
END_TEST

START_TEST(each_step_fails_at_its_own_place)
{
    ag_array *a = array("ones(4)"), *h = array("ones(3)"), *y = NULL;
    assert_fails(run("ifft(fft(a, 0) * h)", a, h, &y), AG_ERR_SHAPE, "column 6");
    assert_fails(run("ifft(fft(a) * h)", a, h, &y), AG_ERR_SHAPE, "column 13");
    assert_fails(run("ifft(fft(a) * a, 0)", a, h, &y), AG_ERR_SHAPE, "column 1:");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_fixture("filter", &tests);
    tcase_add_loop_test(tests, it_is_one_step, 0, ARRAY_LENGTH(one_kernel));
    tcase_add_loop_test(tests, the_result_may_replace_either_input, 0, 2);
    tcase_add_loop_test(tests, where_one_kernel_cannot_serve_the_three_steps_give_their_own_bits, 0,
                        ARRAY_LENGTH(others));
    tcase_add_test(tests, a_response_may_be_too_large_for_one_kernel);
    tcase_add_test(tests, each_step_fails_at_its_own_place);
    return suite;
}
