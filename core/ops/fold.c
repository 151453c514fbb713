#include "fold.h"

#include "core/shared/properties.h"

#include <math.h>

typedef struct pair {
    double re, im;
} pair;

static value of_bool(bool truth)
{
    return value_of_number((ag_number){.kind = AG_NUMBER_BOOL, .integer = truth});
}

static value of_pair(pair z)
{
    return value_of_number((ag_number){.kind = AG_NUMBER_COMPLEX, .real = z.re, .imag = z.im});
}

static bool has_kind(const value *v, ag_number_kind kind)
{
    return v->kind == VALUE_NUMBER && v->number.kind == kind;
}

static pair to_pair(const value *v)
{
    if (v->kind == VALUE_WIDE)
        return (pair){(double)v->wide, 0};
    return (pair){number_real_part(&v->number), number_imag_part(&v->number)};
}

static ag_status undefined_for(const char *numbers)
{
    return FAIL(AG_ERR_TYPE, "this operator is not defined for %s", numbers);
}

static ag_status division_by_zero(void)
{
    return FAIL(AG_ERR_ARGUMENT, "a plain number is divided by zero");
}

static ag_status too_large(void)
{
    return FAIL(AG_ERR_ARGUMENT, "this integer would exceed %d bits; make one operand a float",
                WIDE_BITS);
}

/* With none of the three, the numbers are unordered. */
static value compare(ag_op op, bool less, bool equal, bool greater)
{
    switch (op) {
    case AG_OP_EQUAL:
        return of_bool(equal);
    case AG_OP_NOT_EQUAL:
        return of_bool(!equal);
    case AG_OP_LESS:
        return of_bool(less);
    case AG_OP_LESS_EQUAL:
        return of_bool(less || equal);
    case AG_OP_GREATER:
        return of_bool(greater);
    default:
        return of_bool(greater || equal);
    }
}

static pair pair_multiply(pair a, pair b)
{
    return (pair){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* Smith's method, which does not overflow on the way. */
static pair pair_divide(pair a, pair b)
{
    if (fabs(b.re) < fabs(b.im))
        return pair_divide((pair){a.im, -a.re}, (pair){b.im, -b.re});
    double ratio = b.im / b.re, divisor = b.re + b.im * ratio;
    return (pair){(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
}

/* Small whole exponents multiply, so that 1j**2 is exactly -1. */
static pair pair_power(pair a, pair b)
{
    const pair one = {1, 0};
    if (b.im == 0 && b.re == floor(b.re) && fabs(b.re) <= 100) {
        pair product = one;
        for (int n = (int)fabs(b.re); n; n /= 2, a = pair_multiply(a, a))
            product = n % 2 ? pair_multiply(product, a) : product;
        return b.re < 0 ? pair_divide(one, product) : product;
    }
    double size = hypot(a.re, a.im), angle = atan2(a.im, a.re);
    if (size == 0)
        return (pair){0, 0};
    double length = pow(size, b.re), phase = angle * b.re;
    if (b.im != 0) {
        length /= exp(angle * b.im);
        phase += b.im * log(size);
    }
    return (pair){length * cos(phase), length * sin(phase)};
}

static ag_status fold_complex(ag_op op, pair a, pair b, value *result)
{
    if ((op == AG_OP_DIVIDE && b.re == 0 && b.im == 0) ||
        (op == AG_OP_POWER && a.re == 0 && a.im == 0 && (b.re < 0 || b.im != 0)))
        return division_by_zero();
    switch (op) {
    case AG_OP_ADD:
        *result = of_pair((pair){a.re + b.re, a.im + b.im});
        break;
    case AG_OP_SUBTRACT:
        *result = of_pair((pair){a.re - b.re, a.im - b.im});
        break;
    case AG_OP_MULTIPLY:
        *result = of_pair(pair_multiply(a, b));
        break;
    case AG_OP_DIVIDE:
        *result = of_pair(pair_divide(a, b));
        break;
    case AG_OP_POWER:
        *result = of_pair(pair_power(a, b));
        break;
    case AG_OP_EQUAL:
    case AG_OP_NOT_EQUAL:
        *result = compare(op, false, a.re == b.re && a.im == b.im, false);
        break;
    default:
        return undefined_for("complex numbers");
    }
    return AG_OK;
}

/* Has the divisor's sign. */
static double real_remainder(double a, double b)
{
    double rest = fmod(a, b);
    if (rest == 0)
        return copysign(0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

static double real_floor_divide(double a, double b)
{
    double rest = fmod(a, b);
    double quotient = rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));
    return quotient == 0 ? copysign(0, a / b) : quotient;
}

static ag_status fold_real(ag_op op, double a, double b, value *result)
{
    if ((operation_is(op, FAMILY_QUOTIENT) && b == 0) ||
        (op == AG_OP_POWER && a == 0 && b < 0 && isfinite(b)))
        return division_by_zero();
    double real;
    switch (op) {
    case AG_OP_ADD:
        real = a + b;
        break;
    case AG_OP_SUBTRACT:
        real = a - b;
        break;
    case AG_OP_MULTIPLY:
        real = a * b;
        break;
    case AG_OP_DIVIDE:
        real = a / b;
        break;
    case AG_OP_FLOOR_DIVIDE:
        real = real_floor_divide(a, b);
        break;
    case AG_OP_REMAINDER:
        real = real_remainder(a, b);
        break;
    case AG_OP_POWER:
        real = pow(a, b);
        if (!isfinite(a) || !isfinite(b) || isfinite(real))
            break;
        if (isnan(real))
            return fold_complex(op, (pair){a, 0}, (pair){b, 0}, result);
        return FAIL(AG_ERR_ARGUMENT, "this power of plain numbers is too large for a float");
    default:
        return undefined_for("floats");
    }
    *result = value_of_number(number_real(real));
    return AG_OK;
}

/* False on overflow. */
static bool integer_power(wide_int base, wide_int exponent, wide_int *power)
{
    for (*power = 1; exponent; exponent /= 2) {
        if (exponent % 2 && __builtin_mul_overflow(*power, base, power))
            return false;
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base))
            return false;
    }
    return true;
}

static ag_status fold_integers(ag_op op, wide_int a, wide_int b, value *result)
{
    if (op == AG_OP_DIVIDE || (op == AG_OP_POWER && b < 0))
        return fold_real(op, (double)a, (double)b, result);
    if (operation_is(op, FAMILY_QUOTIENT) && b == 0)
        return division_by_zero();
    if ((op == AG_OP_LEFT_SHIFT || op == AG_OP_RIGHT_SHIFT) && b < 0)
        return FAIL(AG_ERR_ARGUMENT, "a plain number is shifted by a negative count");

    const wide_int limit = (wide_int)1 << WIDE_BITS;
    int shift = b < WIDE_BITS ? (int)b : WIDE_BITS;
    bool fits = true;
    wide_int n;
    switch (op) {
    case AG_OP_ADD:
        n = a + b;
        break;
    case AG_OP_SUBTRACT:
        n = a - b;
        break;
    case AG_OP_MULTIPLY:
        fits = !__builtin_mul_overflow(a, b, &n);
        break;
    case AG_OP_FLOOR_DIVIDE:
        n = a / b - (a % b != 0 && (a < 0) != (b < 0));
        break;
    case AG_OP_REMAINDER:
        n = a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
        break;
    case AG_OP_POWER:
        fits = integer_power(a, b, &n);
        break;
    case AG_OP_LEFT_SHIFT:
        fits = !__builtin_mul_overflow(a, (wide_int)1 << shift, &n);
        break;
    case AG_OP_RIGHT_SHIFT:
        n = a >> shift;
        break;
    default:
        n = op == AG_OP_BITWISE_AND ? a & b : op == AG_OP_BITWISE_OR ? a | b : a ^ b;
    }
    if (!fits || n >= limit || n <= -limit)
        return too_large();
    *result = value_of_integer(n);
    return AG_OK;
}

/* The real part, without rounding 64-bit integers where the host can avoid it. */
static long double exact_real(const value *v)
{
    wide_int integer;
    return value_get_integer(v, &integer) ? (long double)integer : v->number.real;
}

static ag_status fold_numbers(ag_op op, const value *a, const value *b, value *result)
{
    wide_int i, j;
    if (has_kind(a, AG_NUMBER_COMPLEX) || has_kind(b, AG_NUMBER_COMPLEX))
        return fold_complex(op, to_pair(a), to_pair(b), result);
    if (!value_get_integer(a, &i) || !value_get_integer(b, &j)) {
        if (!operation_is(op, FAMILY_COMPARISON))
            return fold_real(op, to_pair(a).re, to_pair(b).re, result);
        long double x = exact_real(a), y = exact_real(b);
        *result = compare(op, y > x, x == y, x > y);
    } else if (operation_is(op, FAMILY_COMPARISON)) {
        *result = compare(op, j > i, i == j, i > j);
    } else {
        TRY(fold_integers(op, i, j, result));
        bool is_logic = operation_is(op, FAMILY_BITWISE);
        if (is_logic && has_kind(a, AG_NUMBER_BOOL) && has_kind(b, AG_NUMBER_BOOL))
            result->number.kind = AG_NUMBER_BOOL;
    }
    return AG_OK;
}

ag_status fold_binary(ag_op op, const value *a, const value *b, value *result)
{
    TRY(fold_numbers(op, a, b, result));
    result->is_literal = a->is_literal && b->is_literal;
    return AG_OK;
}

ag_status fold_unary(ag_op op, const value *x, value *result)
{
    wide_int i;
    if (value_get_integer(x, &i)) {
        *result = value_of_integer(op == AG_OP_INVERT ? ~i : op == AG_OP_NEGATIVE ? -i : i);
    } else if (op == AG_OP_INVERT) {
        return undefined_for("floats or complex numbers");
    } else {
        *result = *x;
        if (op == AG_OP_NEGATIVE) {
            result->number.real = -x->number.real;
            result->number.imag = has_kind(x, AG_NUMBER_COMPLEX) ? -x->number.imag : 0;
        }
    }
    result->is_literal = x->is_literal;
    return AG_OK;
}

bool fold_again(ag_op op, const ag_number *a, const ag_number *b, ag_number *result)
{
    value first = value_of_number(*a), second = value_of_number(b ? *b : *a), folded;
    ag_status status =
        b ? fold_binary(op, &first, &second, &folded) : fold_unary(op, &first, &folded);
    if (status != AG_OK || folded.kind != VALUE_NUMBER)
        return false;
    *result = folded.number;
    return true;
}
