/* Results that must not depend on the order of work, and the special values of the Array API
 * standard, on the device that DEVICE_SELECTOR picks. */
#include "tests/support/support.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static ag_queue *queue;

static void open_device(void)
{
    queue = open_queue(NULL);
}

static void close_device(void)
{
    ag_queue_release(queue);
}

/* The text must give nothing but true. */
__attribute__((format(printf, 1, 2))) static void assert_holds(const char *format, ...)
{
    char text[1024];
    va_list args;
    va_start(args, format);
    ck_assert_int_lt(vsnprintf(text, sizeof text, format, args), sizeof text);
    va_end(args);
    bool holds = false;
    ag_array *truths = evaluate(queue, text), *all = NULL;
    assert_ok(ag_all(truths, NULL, &all));
    assert_ok(ag_download(all, &holds, sizeof holds));
    ck_assert_msg(holds, "%s", text);
    ag_array_release(truths);
    ag_array_release(all);
}

/* Products */

/* Lines lie along the middle axis, and their length is a multiple of 4. They are short and long,
 * contiguous and side by side. */
static const struct block {
    const char *type, *unit;
    int power; /* 2^power is in range, and its square is not */
    int outer, length, inner;
} blocks[] = {
    {"float32", "-1", 100, 1, 200000, 1}, {"float32", "-1", 100, 2, 9000, 3},
    {"float32", "-1", 100, 1, 4400, 40},  {"float64", "-1", 1000, 37, 12, 1},
    {"bfloat16", "-1", 100, 2, 9000, 1},  {"float16", "-1", 14, 1, 4400, 40},
    {"complex64", "1j", 100, 2, 9000, 3}, {"complex128", "1j", 1000, 2, 9000, 1},
};

/* The claim may use the block's places `i`, and `like`, which has its type, `unit` and `big`. */
static void assert_holds_in(const struct block *b, const char *claim)
{
    assert_holds("i = copy(broadcast_to(arange(%d)[:, None], (%d, %d, %d)));"
                 "like = empty(0, %s); unit = %s; big = 2.0**%d; %s",
                 b->length, b->outer, b->length, b->inner, b->type, b->unit, b->power, claim);
}

START_TEST(a_zero_among_factors_that_overflow_gives_zero)
{
    assert_holds("prod(arange(1000.0)) == 0");
    assert_holds("x = arange(20000, dtype=float32); [prod(x[::-1]) == 0, all(cumprod(x) == 0)]");
}
END_TEST

START_TEST(tiny_and_huge_factors_in_turn_cancel)
{
    assert_holds_in(
        &blocks[_i],
        "x = take(array([unit * big, unit / big], like.dtype), i % 2);"
        "turns = array([unit * big, unit * unit, unit * unit * unit * big, 1], x.dtype);"
        "[all(prod(x, 1) == 1), all(cumprod(x, 1) == take(turns, i % 4))]");
}
END_TEST

/* Each running product is in range, but the product of a run of neighbours is not. */
START_TEST(a_running_product_may_cross_the_whole_range)
{
    assert_holds_in(
        &blocks[_i],
        "x = take(array([big, big, 1 / big, 1 / big], like.dtype), i % 4); x = where(i == 0, 1, x);"
        "all(cumprod(x, 1) == take(array([1, big, 1, 1 / big], x.dtype), i % 4))");
}
END_TEST

START_TEST(a_product_that_is_out_of_range_or_undefined_stays_so)
{
    assert_holds("i = arange(1, 5000, dtype=float32);"
                 "x = stack([i, -i, -1 / i, where(i == 7, 0, where(i == 4000, inf, i))]);"
                 "p = stack([prod(x, 1), cumprod(x, 1)[:, -1]], 1);"
                 "[p[0] == inf, p[1] == -inf, 1 / p[2] == -inf, isnan(p[3])]");
}
END_TEST

START_TEST(a_product_reaches_both_ends_of_the_range)
{
    assert_holds(
        "x = array([[2.0**-149, 2.0**127, 2.0**-127], [2.0**127, 2.0**127, 2.0**-127],"
        " [2.0**-149, 2.0**-149, 2.0**127]], float32); y = array([2.0**-149, 2.0**127, 0]);"
        "[prod(x, 1) == y, cumprod(x, 1)[:, -1] == y]");
    assert_holds("x = array([[5e-324, 2.0**1023, 2.0**-1023], [2.0**1023, 2.0**1023, 2.0**-1023],"
                 " [5e-324, 5e-324, 2.0**1023]]); y = array([5e-324, 2.0**1023, 0]);"
                 "[prod(x, 1) == y, cumprod(x, 1)[:, -1] == y]");
}
END_TEST

/* Sums */

/* Terms of many sizes, of which a fifth are zeros: positive at first, and then of each sign in
 * turn. */
START_TEST(a_running_sum_never_steps_against_its_term)
{
    assert_holds_in(
        &blocks[_i],
        "r = random(i.shape, seed=1); size = where(r < 0.2, 0, r**60);"
        "x = astype(-unit * copysign(size, cos(i * 0.0005)), like.dtype);"
        "y = cumsum(x, 1); step = diff(y.real + y.imag, axis=1); term = (x.real + x.imag)[:, 1:];"
        "(step == 0) | (sign(step) == sign(term))");
}
END_TEST

START_TEST(huge_terms_spoil_no_running_sum_before_them)
{
    assert_holds("i = arange(50000); x = where(i == 30001, 1e30, where(i == 30002, -1e30, 1.0));"
                 "(cumsum(astype(x, float32)) == i + 1)[:30001]");
}
END_TEST

/* Special values */

static const double samples[] = {0.0,  -0.0, 1,        -1,        0.5, 2,   4,
                                 -0.5, -2,   INFINITY, -INFINITY, NAN, -NAN};

/* Sets of the samples. */
enum {
    PLUS_0 = 1 << 0,
    MINUS_0 = 1 << 1,
    ONE = 1 << 2,
    MINUS_ONE = 1 << 3,
    POSITIVE = ONE | 7 << 4,
    NEGATIVE = MINUS_ONE | 3 << 7,
    PLUS_INF = 1 << 9,
    MINUS_INF = 1 << 10,
    NANS = 3 << 11,
    ZEROS = PLUS_0 | MINUS_0,
    INFS = PLUS_INF | MINUS_INF,
    NONZERO = POSITIVE | NEGATIVE,
    FINITE = ZEROS | NONZERO,
};

/* Signs that the standard leaves open, or that are those of the cosine and sine of b. */
enum { OPEN_RE = 1, OPEN_IM = 2, TURNED_RE = 4, TURNED_IM = 8, TURNED = TURNED_RE | TURNED_IM };

/* f(a + bj) = re + im j */
typedef struct special_case {
    const char *function;
    int a, b;
    double re, im;
    int signs;
} special_case;

#define INF INFINITY
#define CASE(function, a, b, ...)                                                                  \
    {                                                                                              \
        function, a, b, .re = __VA_ARGS__                                                          \
    }

/* clang-format off */
static const special_case special_cases[] = {
    CASE("acos", ZEROS, PLUS_0, M_PI_2, -0.0),
    CASE("acos", ZEROS, NANS, M_PI_2, NAN),
    CASE("acos", FINITE, PLUS_INF, M_PI_2, -INF),
    CASE("acos", NONZERO | NANS, NANS, NAN, NAN),
    CASE("acos", MINUS_INF, POSITIVE, M_PI, -INF),
    CASE("acos", PLUS_INF, POSITIVE, 0, -INF),
    CASE("acos", MINUS_INF, PLUS_INF, 3 * M_PI_4, -INF),
    CASE("acos", PLUS_INF, PLUS_INF, M_PI_4, -INF),
    CASE("acos", INFS, NANS, NAN, INF, OPEN_IM),
    CASE("acos", NANS, FINITE, NAN, NAN),
    CASE("acos", NANS, PLUS_INF, NAN, -INF),

    CASE("acosh", ZEROS, PLUS_0, 0, M_PI_2),
    CASE("acosh", FINITE, PLUS_INF, INF, M_PI_2),
    CASE("acosh", NONZERO | NANS, NANS, NAN, NAN),
    CASE("acosh", PLUS_0, NANS, NAN, M_PI_2, OPEN_IM),
    CASE("acosh", MINUS_INF, POSITIVE, INF, M_PI),
    CASE("acosh", PLUS_INF, POSITIVE, INF, 0),
    CASE("acosh", MINUS_INF, PLUS_INF, INF, 3 * M_PI_4),
    CASE("acosh", PLUS_INF, PLUS_INF, INF, M_PI_4),
    CASE("acosh", INFS, NANS, INF, NAN),
    CASE("acosh", NANS, FINITE, NAN, NAN),
    CASE("acosh", NANS, PLUS_INF, INF, NAN),

    CASE("asinh", PLUS_0, PLUS_0, 0, 0),
    CASE("asinh", POSITIVE, PLUS_INF, INF, M_PI_2),
    CASE("asinh", FINITE | NANS, NANS, NAN, NAN),
    CASE("asinh", PLUS_INF, POSITIVE, INF, 0),
    CASE("asinh", PLUS_INF, PLUS_INF, INF, M_PI_4),
    CASE("asinh", NANS, PLUS_0, NAN, 0),
    CASE("asinh", NANS, NONZERO, NAN, NAN),
    CASE("asinh", NANS, PLUS_INF, INF, NAN, OPEN_RE),

    CASE("atanh", PLUS_0, PLUS_0, 0, 0),
    CASE("atanh", PLUS_0 | PLUS_INF, NANS, 0, NAN),
    CASE("atanh", ONE, PLUS_0, INF, 0),
    CASE("atanh", POSITIVE | PLUS_INF, PLUS_INF, 0, M_PI_2),
    CASE("atanh", NONZERO | NANS, NANS, NAN, NAN),
    CASE("atanh", PLUS_INF, POSITIVE, 0, M_PI_2),
    CASE("atanh", NANS, FINITE, NAN, NAN),
    CASE("atanh", NANS, PLUS_INF, 0, M_PI_2, OPEN_RE),

    CASE("cosh", PLUS_0, PLUS_0, 1, 0),
    CASE("cosh", PLUS_0, PLUS_INF | NANS, NAN, 0, OPEN_IM),
    CASE("cosh", NONZERO, PLUS_INF | NANS, NAN, NAN),
    CASE("cosh", PLUS_INF, PLUS_0, INF, 0),
    CASE("cosh", PLUS_INF, NONZERO, INF, INF, TURNED),
    CASE("cosh", PLUS_INF, PLUS_INF, INF, NAN, OPEN_RE),
    CASE("cosh", PLUS_INF, NANS, INF, NAN),
    CASE("cosh", NANS, ZEROS, NAN, 0, OPEN_IM),
    CASE("cosh", NANS, NONZERO | NANS, NAN, NAN),

    CASE("sinh", PLUS_0, PLUS_0, 0, 0),
    CASE("sinh", PLUS_0, PLUS_INF | NANS, 0, NAN, OPEN_RE),
    CASE("sinh", POSITIVE, PLUS_INF | NANS, NAN, NAN),
    CASE("sinh", PLUS_INF, PLUS_0, INF, 0),
    CASE("sinh", PLUS_INF, POSITIVE, INF, INF, TURNED),
    CASE("sinh", PLUS_INF, PLUS_INF | NANS, INF, NAN, OPEN_RE),
    CASE("sinh", NANS, PLUS_0, NAN, 0),
    CASE("sinh", NANS, NONZERO | NANS, NAN, NAN),

    CASE("tanh", PLUS_0, PLUS_0, 0, 0),
    CASE("tanh", NONZERO, PLUS_INF | NANS, NAN, NAN),
    CASE("tanh", PLUS_0, PLUS_INF | NANS, 0, NAN),
    CASE("tanh", PLUS_INF, POSITIVE, 1, 0),
    CASE("tanh", MINUS_INF, NEGATIVE, -1, -0.0),
    CASE("tanh", PLUS_INF, PLUS_INF | NANS, 1, 0, OPEN_IM),
    CASE("tanh", NANS, PLUS_0, NAN, 0),
    CASE("tanh", NANS, NONZERO | NANS, NAN, NAN),
    CASE("tan", POSITIVE, PLUS_INF, 0, 1),

    CASE("exp", ZEROS, PLUS_0, 1, 0),
    CASE("exp", FINITE, PLUS_INF | NANS, NAN, NAN),
    CASE("exp", PLUS_INF, PLUS_0, INF, 0),
    CASE("exp", MINUS_INF, FINITE, 0, 0, TURNED),
    CASE("exp", PLUS_INF, NONZERO, INF, INF, TURNED),
    CASE("exp", MINUS_INF, PLUS_INF | NANS, 0, 0, OPEN_RE | OPEN_IM),
    CASE("exp", PLUS_INF, PLUS_INF | NANS, INF, NAN, OPEN_RE),
    CASE("exp", NANS, PLUS_0, NAN, 0),
    CASE("exp", NANS, NONZERO | INFS | NANS, NAN, NAN),

    CASE("expm1", ZEROS, PLUS_0, 0, 0),
    CASE("expm1", FINITE, PLUS_INF | NANS, NAN, NAN),
    CASE("expm1", PLUS_INF, PLUS_0, INF, 0),
    CASE("expm1", MINUS_INF, FINITE, -1, 0, TURNED_IM),
    CASE("expm1", PLUS_INF, NONZERO, INF, INF, TURNED),
    CASE("expm1", MINUS_INF, PLUS_INF | NANS, -1, 0, OPEN_IM),
    CASE("expm1", PLUS_INF, PLUS_INF | NANS, INF, NAN, OPEN_RE),
    CASE("expm1", NANS, PLUS_0, NAN, 0),
    CASE("expm1", NANS, NONZERO | INFS | NANS, NAN, NAN),

    CASE("log", MINUS_0, PLUS_0, -INF, M_PI),
    CASE("log", PLUS_0, PLUS_0, -INF, 0),
    CASE("log1p", MINUS_ONE, PLUS_0, -INF, 0),
#define LOGARITHM(name)                                                                            \
    CASE(name, FINITE, PLUS_INF, INF, M_PI_2),                                                     \
    CASE(name, FINITE | NANS, NANS, NAN, NAN),                                                     \
    CASE(name, MINUS_INF, POSITIVE, INF, M_PI),                                                    \
    CASE(name, PLUS_INF, POSITIVE, INF, 0),                                                        \
    CASE(name, MINUS_INF, PLUS_INF, INF, 3 * M_PI_4),                                              \
    CASE(name, PLUS_INF, PLUS_INF, INF, M_PI_4),                                                   \
    CASE(name, INFS, NANS, INF, NAN),                                                              \
    CASE(name, NANS, FINITE, NAN, NAN),                                                            \
    CASE(name, NANS, PLUS_INF, INF, NAN)
    LOGARITHM("log"),
    LOGARITHM("log1p"),

    CASE("sqrt", ZEROS, PLUS_0, 0, 0),
    CASE("sqrt", FINITE | INFS | NANS, PLUS_INF, INF, INF),
    CASE("sqrt", FINITE | NANS, NANS, NAN, NAN),
    CASE("sqrt", MINUS_INF, POSITIVE, 0, INF),
    CASE("sqrt", PLUS_INF, POSITIVE, INF, 0),
    CASE("sqrt", MINUS_INF, NANS, NAN, INF, OPEN_IM),
    CASE("sqrt", PLUS_INF, NANS, INF, NAN),
    CASE("sqrt", NANS, FINITE, NAN, NAN),

    CASE("sign", ZEROS, ZEROS, 0, 0),
    CASE("sign", NANS, FINITE | INFS | NANS, NAN, NAN),
    CASE("sign", FINITE | INFS, NANS, NAN, NAN),
};
/* clang-format on */

static bool agrees(double got, double expected, bool has_open_sign)
{
    if (isnan(expected))
        return isnan(got);
    if (!has_open_sign && !signbit(got) != !signbit(expected))
        return false;
    return fabs(got) == fabs(expected) || fabs(fabs(got / expected) - 1) < 1e-6;
}

enum { SAMPLES = ARRAY_LENGTH(samples) };

static void assert_special_case(const special_case *c, const ag_array *pairs)
{
    char text[64];
    double results[SAMPLES][SAMPLES][2];
    ag_array *y = NULL;
    snprintf(text, sizeof text, "astype(%s(z), complex128)", c->function);
    assert_ok(ag_eval(queue, text, AG_ARGS(AG_ARRAY("z", pairs)), &y));
    assert_ok(ag_download(y, results, sizeof results));
    ag_array_release(y);
    for (int a = 0; a < SAMPLES; a++)
        for (int b = 0; b < SAMPLES; b++) {
            if (!(c->a >> a & c->b >> b & 1))
                continue;
            double re = c->signs & TURNED_RE ? copysign(c->re, cos(samples[b])) : c->re;
            double im = c->signs & TURNED_IM ? copysign(c->im, sin(samples[b])) : c->im;
            const double *got = results[a][b];
            ck_assert_msg(agrees(got[0], re, c->signs & OPEN_RE) &&
                              agrees(got[1], im, c->signs & OPEN_IM),
                          "%s(%g%+gj) is %g%+gj, not %g%+gj", c->function, samples[a], samples[b],
                          got[0], got[1], re, im);
        }
}

START_TEST(complex_functions_have_the_special_values_of_the_standard)
{
    double doubles[SAMPLES][SAMPLES][2];
    float floats[SAMPLES][SAMPLES][2];
    for (int a = 0; a < SAMPLES; a++)
        for (int b = 0; b < SAMPLES; b++) {
            floats[a][b][0] = (float)(doubles[a][b][0] = samples[a]);
            floats[a][b][1] = (float)(doubles[a][b][1] = samples[b]);
        }
    ag_array *pairs = NULL;
    assert_ok(ag_upload(queue, _i ? (void *)doubles : floats, _i ? sizeof doubles : sizeof floats,
                        _i ? AG_C128 : AG_C64, AG_SHAPE(SAMPLES, SAMPLES), &pairs));
    for (size_t i = 0; i < ARRAY_LENGTH(special_cases); i++)
        assert_special_case(&special_cases[i], pairs);
    ag_array_release(pairs);
}
END_TEST

START_TEST(signs_of_zero_are_the_standards_in_text)
{
    assert_holds("z = stack([expm1(complex(-0.0, 0.0)), tanh(complex(inf, 2))]);"
                 "[z == array([0, 1]), ~signbit(z.real), ~signbit(z.imag)]");
    assert_holds("x = array([-0.0]); signbit(stack([expm1(x), log1p(x)]))");
}
END_TEST

START_TEST(a_power_of_one_half_is_not_quite_a_square_root)
{
    assert_holds("y = array([-0.0, -inf, 9, -1], float32) ** 0.5;"
                 "[1 / y[0] == inf, y[1] == inf, y[2] == 3, isnan(y[3])]");
}
END_TEST

START_TEST(a_complex_power_of_infinity_is_zero_or_infinite)
{
    assert_holds("z = stack([complex(inf, nan), complex(nan, -inf)]);"
                 "[z ** -0.5 == 0, isinf(z ** 0.5), z ** (-1.5 + 1j) == 0]");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("numerics", &tests);
    tcase_add_checked_fixture(tests, open_device, close_device);
    tcase_add_test(tests, a_zero_among_factors_that_overflow_gives_zero);
    tcase_add_loop_test(tests, tiny_and_huge_factors_in_turn_cancel, 0, ARRAY_LENGTH(blocks));
    tcase_add_loop_test(tests, a_running_product_may_cross_the_whole_range, 0,
                        ARRAY_LENGTH(blocks));
    tcase_add_test(tests, a_product_that_is_out_of_range_or_undefined_stays_so);
    tcase_add_test(tests, a_product_reaches_both_ends_of_the_range);
    tcase_add_loop_test(tests, a_running_sum_never_steps_against_its_term, 0, ARRAY_LENGTH(blocks));
    tcase_add_test(tests, huge_terms_spoil_no_running_sum_before_them);
    tcase_add_loop_test(tests, complex_functions_have_the_special_values_of_the_standard, 0, 2);
    tcase_add_test(tests, signs_of_zero_are_the_standards_in_text);
    tcase_add_test(tests, a_power_of_one_half_is_not_quite_a_square_root);
    tcase_add_test(tests, a_complex_power_of_infinity_is_zero_or_infinite);
    return suite;
}
