/* Types are checked on empty arrays, which compile nothing. */
#include "groups.h"

#include <string.h>

#define REFUSED AG_DTYPE_DEFAULT

static bool holds(ag_dtype wide, ag_dtype narrow)
{
    const type_facts *w = facts_of(wide), *n = facts_of(narrow);
    if (is_inexact(narrow))
        return w->digits >= n->digits && w->exponent >= n->exponent &&
               is_complex(wide) >= is_complex(narrow);
    if (is_inexact(wide)) /* NumPy takes float64 to hold any integer. */
        return w->digits >= n->digits || is_double(wide);
    return lowest(wide) <= lowest(narrow) && largest(wide) >= largest(narrow);
}

/* The least type that holds both. */
static ag_dtype common(ag_dtype a, ag_dtype b)
{
    static const ag_dtype rising[] = {AG_BOOL, AG_I8,  AG_U8,  AG_I16,  AG_U16, AG_I32, AG_U32,
                                      AG_I64,  AG_U64, AG_F16, AG_BF16, AG_F32, AG_F64, AG_C64};
    for (size_t i = 0; i < ARRAY_LENGTH(rising); i++)
        if (holds(rising[i], a) && holds(rising[i], b))
            return rising[i];
    return AG_C128;
}

static ag_dtype floating(ag_dtype t)
{
    return is_inexact(t) ? t : common(t, AG_F16);
}

static ag_dtype counting(ag_dtype t)
{
    return t == AG_BOOL ? AG_I8 : t;
}

static ag_dtype averaging(ag_dtype t)
{
    return is_inexact(t) ? t : AG_F64;
}

static ag_dtype summing(ag_dtype t)
{
    return is_inexact(t) ? t : facts_of(t)->kind == 'u' ? AG_U64 : AG_I64;
}

#define RULE(name, expression)                                                                     \
    static ag_dtype name(ag_dtype a, ag_dtype b)                                                   \
    {                                                                                              \
        ag_dtype t = common(a, b);                                                                 \
        (void)t;                                                                                   \
        return expression;                                                                         \
    }
/* clang-format off */
RULE(same, t)
RULE(truth, AG_BOOL)
RULE(position, AG_I64)
RULE(not_bool, t == AG_BOOL ? REFUSED : t)
RULE(number, counting(t))
RULE(ordered, is_complex(t) ? REFUSED : counting(t))
RULE(ratio, averaging(t))
RULE(inexact, t == AG_BF16 ? t : common(floating(a), floating(b)))
RULE(real_only, is_complex(t) ? REFUSED : inexact(a, b))
RULE(whole, is_complex(t) ? REFUSED : t)
RULE(nearest, t == AG_BOOL ? AG_F16 : t)
RULE(part, facts_of(t)->part)
RULE(sign_bit, is_complex(t) ? REFUSED : AG_BOOL)
RULE(bits, is_inexact(t) ? REFUSED : t)
RULE(shift, is_inexact(t) ? REFUSED : counting(t))
RULE(total, summing(t))
RULE(spread, facts_of(averaging(t))->part)
RULE(spectrum, common(averaging(t), AG_C64))
RULE(with_int, t == AG_BOOL ? AG_I64 : t)
RULE(with_complex, is_inexact(t) ? common(t, AG_C64) : AG_C128)

/* Each name in a row is put for the %s of its pattern. */
static const struct family {
    const char *pattern, *names;
    ag_dtype (*rule)(ag_dtype a, ag_dtype b);
} families[] = {
    {"%s(x, y)", "add multiply maximum minimum", same},
    {"%s(x, y)", "subtract", not_bool},
    {"%s(x, y)", "divide", ratio},
    {"%s(x, y)", "floor_divide remainder fmod", ordered},
    {"%s(x, y)", "power pow", number},
    {"%s(x, y)", "hypot logaddexp arctan2 atan2 copysign nextafter", real_only},
    {"%s(x, y)", "equal not_equal less less_equal greater greater_equal "
                 "logical_and logical_or logical_xor", truth},
    {"%s(x, y)", "bitwise_and bitwise_or bitwise_xor", bits},
    {"%s(x, y)", "left_shift right_shift bitwise_left_shift bitwise_right_shift", shift},
    {"%s(x, x, y)", "where clip", same},
    {"%s([x, y])", "concatenate stack", same},
    {"%s(x, y)", "vecdot outer", same},
    {"%s(x, y.T)", "matmul", same},
    {"%s(x)", "negative positive sign", not_bool},
    {"%s(x)", "square reciprocal conj", number},
    {"%s(x)", "sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh arcsin arccos "
              "arctan arcsinh arccosh arctanh asin acos atan asinh acosh atanh", inexact},
    {"%s(x)", "cbrt erf erfc", real_only},
    {"%s(x)", "floor ceil trunc", whole},
    {"%s(x)", "round", nearest},
    {"%s(x)", "abs real imag", part},
    {"%s(x)", "isfinite isinf isnan logical_not", truth},
    {"%s(x)", "signbit", sign_bit},
    {"%s(x)", "invert bitwise_invert", bits},
    {"%s(x, axis=1)", "sum prod", total},
    {"%s(x, axis=1)", "mean", ratio},
    {"%s(x, axis=1)", "var std", spread},
    {"%s(x, axis=1)", "min max", same},
    {"%s(x, axis=1)", "any all", truth},
    {"%s(x, axis=1)", "argmin argmax count_nonzero", position},
    {"%s(x)", "fft ifft", spectrum},
    {"%s(x, True)", "add", same},
    {"%s(x, 1)", "add", with_int},
    {"%s(x, 1.5)", "add", ratio},
    {"%s(x, 1j)", "add", with_complex},
};
/* clang-format on */

static void expect_type(checker *c, const char *text, const ag_array *x, const ag_array *y,
                        ag_dtype wanted)
{
    ag_array *got = NULL;
    ag_status status = ag_eval(c->queue, text, AG_ARGS(AG_ARRAY("x", x), AG_ARRAY("y", y)), &got);
    wanted = narrowed(c, wanted);
    expect(c, wanted ? ag_array_dtype(got) == wanted : status == AG_ERR_TYPE,
           "of %s and %s gives %s, not %s", ag_dtype_name(ag_array_dtype(x)),
           ag_dtype_name(ag_array_dtype(y)),
           got ? ag_dtype_name(ag_array_dtype(got)) : ag_error_message(),
           wanted ? ag_dtype_name(wanted) : "a type error");
    ag_array_release(got);
}

static void result_type(checker *c, const struct family *f, const char *name, int length)
{
    if (!begin_case(c, AG_DTYPE_DEFAULT, "the type of %.*s%s", length, name, f->pattern + 2))
        return;
    const char *text = format_text(c, "%.*s%s", length, name, f->pattern + 2);
    ag_array **empty[AG_C128 + 1];
    for (EACH_TYPE(t)) {
        empty[t] = array_slot(c);
        if (device_has(c, t) && !expect_ok(c, ag_empty(c->queue, t, AG_SHAPE(0, 2), empty[t])))
            return;
    }
    for (EACH_TYPE(a))
        for (EACH_TYPE(b))
            if (*empty[a] && *empty[b] && (a == b || strchr(f->pattern, 'y')))
                expect_type(c, text, *empty[a], *empty[b], f->rule(a, b));
}

typedef struct mixed_case {
    const char *text;
    ag_dtype x_type, y_type, type;
    real x[3], y[3], wanted[3];
} mixed_case;

/* clang-format off */
static const mixed_case mixed_cases[] = {
    {"x - y", AG_I8, AG_U8, AG_I16, {-128, 127, 0}, {255, 0, 128}, {-383, 127, -128}},
    {"(x < y) * 2 + (x == y)", AG_I64, AG_U64, AG_I64,
     {-1, 0x1p62L + 1, 0x1p62L}, {0x1p64L - 1, 0x1p62L, 0x1p62L}, {2, 0, 1}},
    {"x + y", AG_F16, AG_BF16, AG_F32, {0x1p-10L, 1025, 1}, {256, 0x1p20L, 0}, {256 + 0x1p-10L, 0x1p20L + 1025, 1}},
    {"x / y + sqrt(y)", AG_I32, AG_U8, AG_F64, {1, -7, 5}, {4, 16, 0}, {2.25L, 3.5625L, INFINITY}},
    {"x * 0.1 + y", AG_F32, AG_BOOL, AG_F32, {1, 8, 0}, {0, 0, 1}, {0.1L, 0.8L, 1}},
};
/* clang-format on */

static void mixed(checker *c, const mixed_case *m)
{
    if (!begin_case(c, AG_DTYPE_DEFAULT, "%s of %s and %s", m->text, ag_dtype_name(m->x_type),
                    ag_dtype_name(m->y_type)))
        return;
    tensor *x = new_tensor(c, m->x_type, AG_SHAPE(3)), *y = new_tensor(c, m->y_type, AG_SHAPE(3));
    tensor *out = new_tensor(c, narrowed(c, m->type), AG_SHAPE(3));
    for (int i = 0; i < 3; i++) {
        x->values[i] = m->x[i];
        y->values[i] = m->y[i];
        out->values[i] = m->wanted[i];
    }
    place(c, x, &DENSE);
    place(c, y, &DENSE);
    expect_ok(c,
              ag_eval(c->queue, m->text, AG_ARGS(AG_ARRAY("x", x->array), AG_ARRAY("y", y->array)),
                      result(c, out, NULL)));
    expect_exact(c, out);
}

void check_promotion(checker *c)
{
    for (const struct family *f = families; f < families + ARRAY_LENGTH(families); f++)
        for (const char *name = f->names; *name; name += strspn(name, " ")) {
            int length = (int)strcspn(name, " ");
            result_type(c, f, name, length);
            name += length;
        }
    for (size_t i = 0; i < (c->quick ? 1 : ARRAY_LENGTH(mixed_cases)); i++)
        mixed(c, &mixed_cases[i]);
}
