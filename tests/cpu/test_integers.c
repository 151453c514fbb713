/* BLAS and LAPACK are called with 32-bit integers. The first on the path here has 64-bit ones. */
#include "plugins/common/blas_layout.h"
#include "tests/support/support.h"

#include <dlfcn.h>

START_TEST(a_library_with_64_bit_integers_is_passed_over)
{
    ag_queue *queue = open_queue("cpu");
    ag_array *x = evaluate(queue, "a = 2 * eye(200); sum(solve(a, a @ a))");
    assert_values(x, AG_LIST(double, 400));
    ck_assert_ptr_nonnull(dlopen(ILP64_BLAS, RTLD_NOW | RTLD_NOLOAD));
    ag_array_release(x);
    ag_queue_release(queue);
}
END_TEST

/* The reference gemv steps through a vector with an int. */
START_TEST(a_vector_that_spans_more_than_an_int_is_left_to_gemm)
{
    enum { SHORT = 40000, LONG = 50000 };
    int64_t n = _i ? LONG : SHORT;
    blas_gemm strided_x = {2, 1, n, 1, .a.leading = 2, .b = {.transposed = true, .leading = n}};
    blas_gemm strided_y = {1, n, 2, 1, .a.leading = 1, .b.leading = 2, .c.leading = n};
    blas_gemv gemv;
    ck_assert(blas_as_gemv(&strided_x, &gemv) == (n == SHORT));
    ck_assert(blas_as_gemv(&strided_y, &gemv) == (n == SHORT));
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("BLAS integers", &tests);
    tcase_add_test(tests, a_library_with_64_bit_integers_is_passed_over);
    tcase_add_loop_test(tests, a_vector_that_spans_more_than_an_int_is_left_to_gemm, 0, 2);
    return suite;
}
