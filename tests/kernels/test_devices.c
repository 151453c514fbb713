/* One source gives the same results on every device. */
#include "fixture.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static ag_kernel *kernel_in_file(const char *variable, const char *name)
{
    char *source = read_text(getenv(variable));
    ag_kernel *made = kernel_from(source, name);
    free(source);
    return made;
}

static ag_kernel *kernel(const char *name)
{
    return kernel_in_file("TESTED_KERNELS", name);
}

static ag_kernel *cooperating_kernel(const char *name)
{
    return kernel_in_file("COOPERATING_KERNELS", name);
}

/* The array is longer than the launch, so that a position beyond it shows. */
static void assert_covers(const ag_kernel *count, int ndim, const int64_t *shape)
{
    int64_t size = 1;
    for (int d = 0; d < ndim; d++)
        size *= shape[d];
    char text[128];
    snprintf(text, sizeof text, "ones(%" PRId64 " + 2000, int32)", size);
    ag_array *out = array(text);
    assert_ok(ag_kernel_launch(count, ndim, shape,
                               AG_ARGS(AG_INT("rows", shape[ndim > 1 ? ndim - 2 : 0]),
                                       AG_INT("columns", shape[ndim - 1]), AG_ARRAY("out", out))));
    snprintf(text, sizeof text, "i = arange(x.size); x == 1 + i * (i < %" PRId64 ")", size);
    assert_all(out, text);
}

/* Enough positions for a GPU's threads to take several each. */
static int64_t many(void)
{
    return 17000 * (int64_t)ag_queue_device(queue)->compute_units;
}

START_TEST(each_position_runs_once)
{
    ag_kernel *line = kernel("count_1"), *plane = kernel("count_2"), *block = kernel("count_3");
    const int64_t lengths[] = {0, 1, 255, 257, 1025, many() + 1};
    for (size_t i = 0; i < ARRAY_LENGTH(lengths); i++)
        assert_covers(line, 1, &lengths[i]);
    const int64_t planes[][2] = {
        {1, 1}, {4, 0}, {1, 700}, {700, 1}, {5, 3}, {13, 131}, {many() / 300 | 1, 301}};
    for (size_t i = 0; i < ARRAY_LENGTH(planes); i++)
        assert_covers(plane, 2, planes[i]);
    const int64_t blocks[][3] = {{1, 1, 1},   {300, 3, 3}, {3, 1, 300},
                                 {5, 67, 19}, {0, 2, 2},   {many() / 350, 19, 21}};
    for (size_t i = 0; i < ARRAY_LENGTH(blocks); i++)
        assert_covers(block, 3, blocks[i]);
}
END_TEST

START_TEST(each_group_runs_once_beyond_the_limits_of_a_grid)
{
    ag_kernel *groups = kernel("count_groups");
    assert_covers(groups, AG_SHAPE(3, 5, 7));
    assert_covers(groups, AG_SHAPE(1, 65537, 1));
    assert_covers(groups, AG_SHAPE(65537, 1, 1));
}
END_TEST

START_TEST(positions_go_beyond_32_bits)
{
    ag_array *out = array("zeros(4, int64)");
    int64_t count = (INT64_C(1) << 33) + 5;
    assert_ok(ag_kernel_launch(kernel("mark_last"), AG_SHAPE(count),
                               AG_ARGS(AG_INT("last", count - 2), AG_ARRAY("out", out))));
    assert_all(out, "x == [2**33 + 3, 2**33 + 4, 0, 0]");
}
END_TEST

START_TEST(nothing_is_contracted)
{
    ag_array *y = array("full(1000, -1, float32)");
    double a = 1 + 0x1p-13;
    assert_ok(launch_saxpy(kernel("saxpy"), a, array("full(1000, 1 + 2**-13, float32)"), y));
    assert_all(y, "x == 2**-12");
}
END_TEST

START_TEST(views_keep_their_offsets_and_strides)
{
    ag_kernel *saxpy = kernel("saxpy");
    ag_array *x = array("arange(10, dtype=float32)"), *y = array("ones(6, float32)");
    assert_ok(launch_saxpy(saxpy, 2, sliced(x, AG_INDEX(AG_RANGE(7, 10, 1))),
                           sliced(y, AG_INDEX(AG_RANGE(1, 4, 1)))));
    assert_all(y, "x == [1, 15, 17, 19, 1, 1]");
    assert_ok(launch_saxpy(saxpy, 100, sliced(x, AG_INDEX(AG_RANGE(AG_OPEN, 6, -1))),
                           sliced(y, AG_INDEX(AG_RANGE(0, 6, 2)))));
    assert_all(y, "x == [901, 15, 817, 19, 701, 1]");
}
END_TEST

START_TEST(an_input_that_overlaps_an_output_is_read_as_it_was)
{
    ag_array *x = array("arange(3001, dtype=float32)");
    assert_ok(launch_saxpy(kernel("saxpy"), 1, sliced(x, AG_INDEX(AG_RANGE(0, -1, 1))),
                           sliced(x, AG_INDEX(AG_RANGE(1, AG_OPEN, 1)))));
    assert_all(x, "x == maximum(2 * arange(3001) - 1, 0)");
}
END_TEST

START_TEST(groups_share_local_memory_across_barriers)
{
    ag_array *x = array("reshape(arange(45 * 1230, dtype=float32) % 7, (45, 1230))");
    ag_array *turned = array("zeros((1230, 45), float32)");
    assert_ok(ag_kernel_launch(kernel("transpose"), AG_SHAPE(3, 62),
                               AG_ARGS(AG_INT("rows", 45), AG_INT("columns", 1230),
                                       AG_ARRAY("in", x), AG_ARRAY("out", turned))));
    assert_all(turned, "x.T == reshape(arange(45 * 1230) % 7, (45, 1230))");

    ag_kernel *dot = kernel("dot");
    ag_array *y = array("arange(1230, dtype=float32)"), *out = array("zeros(45, float32)");
    assert_ok(ag_kernel_launch(
        dot, AG_SHAPE(45),
        AG_ARGS(AG_INT("n", 1230), AG_ARRAY("x", x), AG_ARRAY("y", y), AG_ARRAY("out", out))));
    assert_all(out, "x == reshape(arange(45 * 1230) % 7, (45, 1230)) @ arange(1230)");

    ag_array *none = array("zeros(0, float32)");
    assert_ok(ag_kernel_launch(
        dot, AG_SHAPE(45),
        AG_ARGS(AG_INT("n", 0), AG_ARRAY("x", none), AG_ARRAY("y", none), AG_ARRAY("out", out))));
    assert_all(out, "x == 0");
}
END_TEST

START_TEST(numbers_of_every_type_arrive)
{
    ag_array *out = array("zeros(17)");
    const ag_number top = {AG_NUMBER_UINT, INT64_MIN, 0, 0};
    assert_ok(ag_kernel_launch(
        kernel("numbers"), AG_SHAPE(17),
        AG_ARGS(AG_INT("b", 2), AG_INT("i8", -128), AG_INT("i16", -300), AG_INT("i32", -70000),
                AG_INT("i64", -5000000000), AG_INT("u8", 255), AG_INT("u16", 65535),
                AG_INT("u32", 4000000000), {"u64", NULL, &top}, AG_REAL("f16", 1.5),
                AG_REAL("bf16", -2.5), AG_INT("f32", 3), AG_REAL("f64", 0.1),
                AG_COMPLEX("c64", 4, 5), AG_COMPLEX("c128", 0.6, 0.7), AG_ARRAY("out", out))));
    assert_all(out, "x == [1, -128, -300, -70000, -5e9, 255, 65535, 4e9, 2.0**63, 3, 1.5, -2.5, "
                    "0.1, 4, 5, 0.6, 0.7]");
}
END_TEST

START_TEST(small_and_complex_elements_round_as_the_librarys_do)
{
    ag_array *flags = array("arange(99) % 3 == 0"), *halves = array("float16(arange(99))");
    ag_array *brains = array("bfloat16(arange(99))"),
             *z = array("complex64(arange(99) / (7 + 3j))");
    assert_ok(ag_kernel_launch(kernel("elements"), AG_SHAPE(99),
                               AG_ARGS(AG_ARRAY("flags", flags), AG_ARRAY("halves", halves),
                                       AG_ARRAY("brains", brains), AG_ARRAY("z", z))));
    assert_all(flags, "x == (arange(99) % 3 != 0)");
    assert_all(halves, "x == float16(arange(99)) / 3");
    assert_all(brains, "x == bfloat16(arange(99)) / 3");
    assert_all(z, "x == square(complex64(arange(99) / (7 + 3j)))");
}
END_TEST

START_TEST(maths_functions_exist_under_both_names)
{
    const double x = 0.375, y = 2.5;
    const double expected[] = {
        acos(x),  acosh(y),    asin(x),      asinh(x),   atan(x),    atanh(x),   cbrt(x),
        ceil(x),  cos(x),      cosh(x),      erf(x),     erfc(x),    exp(x),     exp2(x),
        expm1(x), fabs(x),     floor(y),     log(x),     log10(x),   log1p(x),   log2(x),
        rint(y),  round(y),    sin(x),       sinh(x),    sqrt(x),    tan(x),     tanh(x),
        trunc(y), atan2(x, y), -x,           fmax(x, y), fmin(x, y), fmod(y, x), hypot(x, y),
        x,        pow(x, y),   fma(x, y, y),
    };
    float values[2 * ARRAY_LENGTH(expected)];
    ag_array *out = array("zeros(76, float32)"), *facts = array("zeros(2, int32)");
    assert_ok(ag_kernel_launch(
        kernel("maths"), AG_SHAPE(1),
        AG_ARGS(AG_REAL("x", x), AG_REAL("y", y), AG_ARRAY("out", out), AG_ARRAY("facts", facts))));
    assert_ok(ag_download(out, values, sizeof values));
    for (size_t i = 0; i < ARRAY_LENGTH(values); i++) /* OpenCL allows 16 ULP */
        ck_assert_double_eq_tol(values[i], expected[i / 2], 0x1p-19 * fabs(expected[i / 2]));
    assert_all(facts, "x == 1");
}
END_TEST

START_TEST(the_users_names_clash_with_nothing)
{
    ag_array *out = array("zeros(3, float32)");
    assert_ok(ag_kernel_launch(kernel("step"), AG_SHAPE(3),
                               AG_ARGS(AG_INT("kernel", 1), AG_ARRAY("new", out),
                                       AG_ARRAY("class", array("float32([1, 2, 3])")))));
    assert_all(out, "x == [18, 0, 36]");
}
END_TEST

static bool compiles_with_nvrtc(void)
{
    const char *compiler = NULL;
    assert_ok(ag_device_compiler(ag_queue_device(queue), &compiler));
    return strstr(compiler, "NVRTC") != NULL;
}

START_TEST(a_kernel_may_be_defined_in_each_branch_of_a_condition)
{
    ag_array *out = array("zeros(2, int32)");
    assert_ok(ag_kernel_launch(kernel("dialect"), AG_SHAPE(2), AG_ARGS(AG_ARRAY("out", out))));
    ag_dialect dialect = ag_queue_device(queue)->dialect;
    assert_all(out, compiles_with_nvrtc() || dialect == AG_DIALECT_HIP ? "x == 1" : "x == 2");
}
END_TEST

/* From the block of code in the manual that begins with this head. */
static ag_kernel *kernel_in_manual(const char *head, const char *name)
{
    char *manual = read_text(getenv("KERNELS_MANUAL")), *block = strstr(manual, head);
    ck_assert_ptr_nonnull(block);
    block[strcspn(block, "`")] = '\0';
    ag_kernel *made = kernel_from(block, name);
    free(manual);
    return made;
}

START_TEST(the_manuals_kernels_work)
{
    ag_array *x = array("float32(arange(3)[:, None] * arange(700))");
    ag_array *sums = array("zeros(3, float32)");
    assert_ok(
        ag_kernel_launch(kernel_in_manual("AG_GROUP_KERNEL void row_sums", "row_sums"), AG_SHAPE(3),
                         AG_ARGS(AG_INT("n", 700), AG_ARRAY("x", x), AG_ARRAY("sums", sums))));
    assert_all(sums, "x == arange(3) * 699 * 350");

    ag_array *old = array("float32([[0, 1, 2, 0], [4, 8, 0, 16], [0, 32, 64, 0]])");
    ag_array *new = array("zeros((3, 4), float32)");
    assert_ok(ag_kernel_launch(kernel_in_manual("AG_KERNEL void diffuse", "diffuse"),
                               AG_SHAPE(1, 2),
                               AG_ARGS(AG_INT("width", 4), AG_REAL("rate", 0.25),
                                       AG_ARRAY("old", old), AG_ARRAY("new", new))));
    assert_all(new, "x == [[0, 0, 0, 0], [0, 9.25, 22.5, 0], [0, 0, 0, 0]]");
}
END_TEST

/* Of both signs, and beyond 32 bits. Each occurs twice but the first, which is 77. */
#define UPDATES                                                                                    \
    "t = (arange(1500) * 7919 % 1009 - 500) * (2**33 + 5); v = concatenate([[77], t, t]); "

static ag_array *array_to_update(const char *type)
{
    char text[80];
    snprintf(text, sizeof text, "array([0, 0, 0, 0, 0, -1, -1, 0, 0]).astype(%s)", type);
    return array(text);
}

static void assert_updated(const ag_array *x)
{
    assert_all(x, UPDATES "v = v.astype(x.dtype); (x[0] == sum(v, dtype=x.dtype)) & "
                          "(x[1] == minimum(min(v), 0)) & (x[2] == max(v)) & "
                          "(x[3:] == array([77, 60, -61, 7, 9, 2]).astype(x.dtype))");
}

START_TEST(atomics_lose_no_update)
{
    ag_array *x = array(UPDATES "v"), *a = array_to_update("int32"), *b = array_to_update("uint32");
    ag_array *c = array_to_update("int64"), *d = array_to_update("uint64");
    assert_ok(ag_kernel_launch(cooperating_kernel("update"), AG_SHAPE(3001),
                               AG_ARGS(AG_ARRAY("x", x), AG_ARRAY("a", a), AG_ARRAY("b", b),
                                       AG_ARRAY("c", c), AG_ARRAY("d", d))));
    ag_array *e = array_to_update("int32"), *f = array_to_update("uint32");
    assert_ok(ag_kernel_launch(
        cooperating_kernel("update_local"), AG_SHAPE(1),
        AG_ARGS(AG_INT("n", 3001), AG_ARRAY("x", x), AG_ARRAY("a", e), AG_ARRAY("b", f))));
    const ag_array *const all[] = {a, b, c, d, e, f};
    for (size_t i = 0; i < ARRAY_LENGTH(all); i++)
        assert_updated(all[i]);
}
END_TEST

START_TEST(sub_groups_agree_with_loops_over_their_lanes)
{
    ag_array *x = array("i = arange(448); int32(i * 7919 % 1009 - 500 * (i > 100))");
    ag_array *out = array("zeros(448, int32)");
    assert_ok(ag_kernel_launch(cooperating_kernel("exchange"), AG_SHAPE(1),
                               AG_ARGS(AG_INT("n", 448), AG_ARRAY("x", x), AG_ARRAY("out", out))));
    assert_all(out, "x == 127");
}
END_TEST

START_TEST(vectors_move_at_any_offset)
{
    ag_array *x = array("arange(402, dtype=float32) - 1"), *y = array("zeros(402, float16)");
    for (int first = 0; first < 2; first++) {
        ag_array *part = sliced(y, AG_INDEX(AG_RANGE(first, first + 400, 1)));
        assert_ok(
            ag_kernel_launch(cooperating_kernel("reverse_vectors"), AG_SHAPE(100),
                             AG_ARGS(AG_ARRAY("x", sliced(x, AG_INDEX(AG_RANGE(first, 402, 1)))),
                                     AG_ARRAY("y", part))));
        assert_all(part, first ? "x == arange(400) ^ 3" : "x == (arange(400) ^ 3) - 1");
    }
    assert_all(y, "x[-1] == 0");
}
END_TEST

START_TEST(the_manuals_cooperating_kernels_work)
{
    ag_array *bytes = array("uint8(arange(40000) ** 2 % 251)"),
             *counts = array("zeros(256, uint32)");
    assert_ok(ag_kernel_launch(
        kernel_in_manual("AG_GROUP_KERNEL void count_bytes", "count_bytes"), AG_SHAPE(3),
        AG_ARGS(AG_INT("n", 40000), AG_ARRAY("x", bytes), AG_ARRAY("counts", counts))));
    assert_all(counts, "x == bincount(arange(40000) ** 2 % 251, minlength=256)");

    assert_ok(ag_kernel_launch(kernel_in_manual("AG_KERNEL void invert", "invert"), AG_SHAPE(2500),
                               AG_ARGS(AG_ARRAY("pixels", bytes))));
    assert_all(bytes, "x == 255 - arange(40000) ** 2 % 251");

    ag_array *x = array("float32(arange(3)[:, None] - abs(arange(700) - 411))"),
             *peaks = array("zeros(3, float32)");
    assert_ok(ag_kernel_launch(
        kernel_in_manual("AG_GROUP_KERNEL void row_peaks", "row_peaks"), AG_SHAPE(3),
        AG_ARGS(AG_INT("n", 700), AG_ARRAY("x", x), AG_ARRAY("peaks", peaks))));
    assert_all(peaks, "x == arange(3)");
}
END_TEST

static void assert_refused(const char *source, const char *words)
{
    dup2(STDERR_FILENO, STDOUT_FILENO); /* ocloc prints when it fails, which would spoil the TAP */
    ag_kernel *made = NULL;
    assert_fails(ag_kernel_create(queue, source, "k", &made), AG_ERR_COMPILE, words);
    ck_assert_ptr_null(made);
}

START_TEST(a_compilers_error_has_the_users_line)
{
    assert_refused(SAXPY "#if 0\n" SAXPY "#endif\n"
                         "AG_KERNEL void k(ag_position i,\n"
                         "                 AG_GLOBAL float *y) {\n"
                         "    y[i] = missing;\n"
                         "}",
                   compiles_with_nvrtc() ? "<source>(13)" : "<source>:13:");
}
END_TEST

START_TEST(the_compiler_confirms_the_signature)
{
    assert_refused("#if 1\ntypedef int T;\n#else\ntypedef float T;\n#endif\n"
                   "AG_KERNEL void k(ag_position i, T a, AG_GLOBAL float *y) { y[i] = a; }",
                   "<source>");
    assert_refused("AG_KERNEL void k(ag_position i, AG_GLOBAL const float *x, AG_GLOBAL float *y)"
                   "{ x[i] = y[i]; }",
                   "<source>");
    assert_refused("AG_GROUP_KERNEL void k(ag_position i, AG_GLOBAL float *y,"
                   "                       AG_LOCAL float a[8192], AG_LOCAL bool b[1]) {}",
                   "ag_local_memory_must_fit_in_32_KiB");
}
END_TEST

START_TEST(what_would_differ_between_devices_is_refused)
{
    assert_refused(
        "AG_KERNEL void k(ag_position i, AG_GLOBAL float *y) { ag_atomic_add(y, 1.5f); }",
        "<source>");
    assert_refused(
        "AG_KERNEL void k(ag_position i, AG_GLOBAL float *y) { y[i] = ag_subgroup_sum(y[i]); }",
        "only an AG_GROUP_KERNEL can use ag_subgroup_sum");
    assert_refused("AG_KERNEL void k(ag_position i, AG_GLOBAL float *y) { float v[3]; "
                   "AG_LOAD_VECTOR(float, 3, v, y); }",
                   "ag_a_vector_is_a_power_of_2");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("kernels on a device", &tests);
    tcase_add_checked_fixture(tests, open_queues, close_queues);
    tcase_add_test(tests, each_position_runs_once);
    tcase_add_test(tests, each_group_runs_once_beyond_the_limits_of_a_grid);
    const char *selector = getenv("DEVICE_SELECTOR");
    if (getenv("DEVICE_IS_REAL") || (selector && strcmp(selector, "cpu") == 0))
        tcase_add_test(tests, positions_go_beyond_32_bits); /* minutes on a stand-in */
    tcase_add_test(tests, nothing_is_contracted);
    tcase_add_test(tests, views_keep_their_offsets_and_strides);
    tcase_add_test(tests, an_input_that_overlaps_an_output_is_read_as_it_was);
    tcase_add_test(tests, groups_share_local_memory_across_barriers);
    tcase_add_test(tests, numbers_of_every_type_arrive);
    tcase_add_test(tests, small_and_complex_elements_round_as_the_librarys_do);
    tcase_add_test(tests, maths_functions_exist_under_both_names);
    tcase_add_test(tests, the_users_names_clash_with_nothing);
    tcase_add_test(tests, a_kernel_may_be_defined_in_each_branch_of_a_condition);
    tcase_add_test(tests, the_manuals_kernels_work);
    tcase_add_test(tests, atomics_lose_no_update);
    tcase_add_test(tests, sub_groups_agree_with_loops_over_their_lanes);
    tcase_add_test(tests, vectors_move_at_any_offset);
    tcase_add_test(tests, the_manuals_cooperating_kernels_work);
    tcase_add_test(tests, what_would_differ_between_devices_is_refused);
    tcase_add_test(tests, a_compilers_error_has_the_users_line);
    tcase_add_test(tests, the_compiler_confirms_the_signature);
    return suite;
}
