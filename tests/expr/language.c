/* What texts mean. The tests of the command compare every function with NumPy's. */
#include "fixture.h"

#include <math.h>

static const struct {
    const char *text;
    ag_dtype dtype;
    int count;
    const double *values;
} cases[] = {
    /* Literals. */
    {"[0x_ff, 0o17, 0b101, 1_000, 00]", AG_I64, VALUES(255, 15, 5, 1000, 0)},
    {"[1., .5, 1e3, 1_0.2_5E-1, 01.5, 1e999]", AG_F64, VALUES(1, .5, 1000, 1.025, 1.5, INFINITY)},
    {"[pi, e, -inf, np.nan]", AG_F64, VALUES(M_PI, M_E, -INFINITY, NAN)},
    {"[True, False]", AG_BOOL, VALUES(1, 0)},
    {"[True, 2, 2.5]", AG_F64, VALUES(1, 2, 2.5)},
    {"(2.5J * 1j).real", AG_F64, VALUES(-2.5)},
    {"9223372036854775808", AG_U64, VALUES(0x1p63)},
    {"-9223372036854775808", AG_I64, VALUES(-0x1p63)},
    {"[[1, 2], arange(2) * 2.5]", AG_F64, VALUES(1, 2, 0, 2.5)},
    {"[[], []].shape", AG_I64, VALUES(2, 0)},

    /* Precedence. */
    {"[1 + 2 * 3, 7 - 2 - 1, -2 ** 2, 2 ** 3 ** 2, 2 * 7 // 4 % 2]", AG_I64,
     VALUES(7, 4, -4, 512, 1)},
    {"[1 << 2 + 1, 6 & 3 << 1, 1 | 2 ^ 3 & 5, ~1 + 1, 1 | 2 == 3]", AG_I64, VALUES(8, 6, 3, -1, 1)},
    {"2 ** -1 * 4", AG_F64, VALUES(2)},
    {"[1, 2] + [[1, 0], [0, 2]] @ [3, 4] * 2", AG_I64, VALUES(7, 18)},

    /* Python's arithmetic on plain numbers. */
    {"[-7 // 2, -7 % 2, 7 % -2, True + True, ~True, -1 >> 200]", AG_I64,
     VALUES(-4, 1, -1, 2, -2, -1)},
    {"[7 / 2, -7.5 // 2, -7.5 % 2, 1 // 0.1]", AG_F64, VALUES(3.5, -4, 0.5, 9)},
    {"[True & False, 2**53 + 1 > 2.0**53, nan != nan, 1j**2 == -1]", AG_BOOL, VALUES(0, 1, 1, 1)},
    {"((-4) ** 0.5).imag", AG_F64, VALUES(2)},
    {"2**64 - 2**63", AG_U64, VALUES(0x1p63)},
    {"float32([1]) / 2**70", AG_F32, VALUES(0x1p-70)},
    {"[int(-2.7), int(sqrt(17)), len([5, 6])]", AG_I64, VALUES(-2, 4, 2)},

    /* Operators leave numbers weak, and functions make them strong. */
    {"float32([1]) * (1 / 2)", AG_F32, VALUES(0.5)},
    {"float32([1]) * sqrt(4)", AG_F64, VALUES(2)},
    {"float32([1]) * float(sqrt(4))", AG_F32, VALUES(2)},
    {"int8([100]) * 2", AG_I8, VALUES(-56)},
    {"int8([100]) * add(1, 1)", AG_I64, VALUES(200)},

    /* A literal exponent keeps the type of the general power. */
    {"int8([3]) ** 2", AG_I8, VALUES(9)},
    {"int8([3]) ** 2.0", AG_F64, VALUES(9)},
    {"int8([4]) ** 0.5", AG_F64, VALUES(2)},
    {"[True] ** 2", AG_I64, VALUES(1)},
    {"float16([4]) ** -1", AG_F16, VALUES(0.25)},

    /* Types. */
    {"zeros(1, 'f2')", AG_F16, VALUES(0)},
    {"ones(1, dtype=\"bfloat16\")", AG_BF16, VALUES(1)},
    {"arange(1).astype(float)", AG_F64, VALUES(0)},
    {"full(1, 3, np.uint8([]).dtype)", AG_U8, VALUES(3)},
    {"asarray(300).astype(uint8)", AG_U8, VALUES(44)},

    /* Subscripts and tuples. */
    {"x = arange(7); n = x.size; x[:n//2]", AG_I64, VALUES(0, 1, 2)},
    {"arange(7)[-2::-2]", AG_I64, VALUES(5, 3, 1)},
    {"arange(3)[-2**70:2**70]", AG_I64, VALUES(0, 1, 2)},
    {"zeros((2, 3, 4))[None, ..., 0, newaxis].shape", AG_I64, VALUES(1, 2, 3, 1)},
    {"x = [4, 9, 2]; x[argmax(x)]", AG_I64, VALUES(9)},
    {"s = (2, 3, 4); s[::-1] + s[:-2] + (s[-1],) + s[5:]", AG_I64, VALUES(4, 3, 2, 2, 4)},

    /* Statements. */
    {"a = 1\n\n b = a + 1 # two; really\r\n a = b * \\\n 3;; (a,\n b,)\n", AG_I64, VALUES(6, 2)},
    {"a, b = 1, 2; (a, b) = b, a; c, = [a]; [c, b]", AG_I64, VALUES(2, 1)},
    {"top, bottom = eye(2); bottom", AG_F64, VALUES(0, 1)},
    {"y = 3", AG_I64, VALUES(3)},
    {"e = 2; sum = sum([e, e]); sum", AG_I64, VALUES(4)},

    /* Prefixes. */
    {"numpy.fft.fft([1, 1]).real + fft.ifft([2, 0]).real", AG_F64, VALUES(3, 1)},
    {"fft = fft([1, 1]); fft.real.sum()", AG_F64, VALUES(2)},
    {"np.linalg.diagonal(arange(8).reshape(2, 2, 2))", AG_I64, VALUES(0, 3, 4, 7)},
    {"diagonal(arange(8).reshape(2, 2, 2))", AG_I64, VALUES(0, 6, 1, 7)},

    /* What NumPy lacks. */
    {"gemm(eye(2), [[1, 2], [3, 4]], [10, 20], alpha=2, beta=-1)", AG_F64,
     VALUES(-8, -16, -4, -12)},
    {"gemm(eye(1), eye(1), [[nan]], 3)", AG_F64, VALUES(3)},
    {"gemm(int8([1, 2]), int8([3, 4]), float32(0.5), beta=1)", AG_F32, VALUES(11.5)},
    {"[erf(0), erfc(0)]", AG_F64, VALUES(0, 1)},
};

START_TEST(texts_have_their_values)
{
    ag_array *x = array(cases[_i].text);
    ck_assert_msg(ag_array_dtype(x) == cases[_i].dtype, "%s is %s", cases[_i].text,
                  ag_dtype_name(ag_array_dtype(x)));
    assert_values(x, cases[_i].count, cases[_i].values);
}
END_TEST

START_TEST(arguments_are_weak_and_hide_constants)
{
    ag_array *y = NULL;
    assert_ok(
        ag_eval(queue, "x[:n] * e + pi * 0 + fft.real",
                AG_ARGS(AG_ARRAY("x", array("float32([1, 2, 3])")), AG_INT("n", 2),
                        AG_REAL("e", 0.5), AG_ARRAY("fft", array("complex64(1)")), AG_INT("nn", 3)),
                &y));
    ck_assert_int_eq(ag_array_dtype(keep(y)), AG_F32);
    assert_values(y, VALUES(1.5, 2));
}
END_TEST

START_TEST(long_texts_work)
{
    static const struct {
        int count;
        const char *before, *middle, *after;
        double value;
    } texts[] = {
        {10000, "", "x", " + x", 10001},
        {10000, "", "x", " + 1", 10001},
        {200, "(", "x", " + 1)", 201},
        {200, "abs(", "x", ")", 1},
        {200, "-", "x", "", 1},
        {10000, "", "x", ".T", 1},
        {5000, "x = x + 1;", "x", "", 5001},
        {60, "x = x + x;", "x", "", 0x1p60},
    };
    ag_array *x = array("[1.0]");
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        char *text =
            repeat_around(texts[i].count, texts[i].before, texts[i].middle, texts[i].after);
        ag_array *y = NULL;
        assert_ok(ag_eval(queue, text, AG_ARGS(AG_ARRAY("x", x)), &y));
        assert_values(keep(y), VALUES(texts[i].value));
        free(text);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_fixture("language", &tests);
    tcase_add_loop_test(tests, texts_have_their_values, 0, ARRAY_LENGTH(cases));
    tcase_add_test(tests, arguments_are_weak_and_hide_constants);
    tcase_add_test(tests, long_texts_work);
    return suite;
}
