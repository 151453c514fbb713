#include "number.h"

#include "dtype.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

ag_status number_check(const ag_number *number)
{
    REQUIRE(number);
    if ((unsigned)number->kind > AG_NUMBER_COMPLEX)
        return FAIL(AG_ERR_ARGUMENT, "%d is not a kind of number", (int)number->kind);
    return AG_OK;
}

ag_status number_copy(const ag_number *given, ag_number *copy)
{
    TRY(number_check(given));
    copy->kind = given->kind;
    copy->integer = number_is_whole(given) ? given->integer : 0;
    copy->real = number_is_whole(given) ? 0 : given->real;
    copy->imag = number_imag_part(given);
    return AG_OK;
}

double number_real_part(const ag_number *number)
{
    switch (number->kind) {
    case AG_NUMBER_INT:
        return (double)number->integer;
    case AG_NUMBER_UINT:
        return (double)(uint64_t)number->integer;
    case AG_NUMBER_BOOL:
        return number->integer != 0;
    default:
        return number->real;
    }
}

double number_imag_part(const ag_number *number)
{
    return number->kind == AG_NUMBER_COMPLEX ? number->imag : 0;
}

ag_dtype number_dtype(const ag_number *number)
{
    switch (number->kind) {
    case AG_NUMBER_INT:
    case AG_NUMBER_UINT:
        return number_fits(number, AG_I64) ? AG_I64 : AG_U64;
    case AG_NUMBER_BOOL:
        return AG_BOOL;
    case AG_NUMBER_REAL:
        return AG_F64;
    default:
        return AG_C128;
    }
}

static uint64_t largest(ag_dtype integer)
{
    return UINT64_MAX >> (64 - 8 * ag_type(integer)->bytes + (ag_type(integer)->kind == 'i'));
}

static int64_t least(ag_dtype integer)
{
    return ag_type(integer)->kind == 'i' ? -(int64_t)largest(integer) - 1 : 0;
}

bool number_fits(const ag_number *number, ag_dtype dtype)
{
    if (!dtype_is_integer(dtype) || !number_is_integer(number))
        return true;
    if (number->kind == AG_NUMBER_INT && number->integer < 0)
        return number->integer >= least(dtype);
    return (uint64_t)number->integer <= largest(dtype);
}

static uint64_t saturate(double value, ag_dtype integer)
{
    if (isnan(value))
        return 0;
    if (value >= (double)largest(integer))
        return largest(integer);
    if (value <= (double)least(integer))
        return (uint64_t)least(integer);
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

/* Rounds to the nearest 16-bit float that has so many bits of fraction. */
static uint64_t half_bits(double value, int fraction_bits)
{
    int bias = (1 << (14 - fraction_bits)) - 1;
    int sign = signbit(value) ? 0x8000 : 0, infinity = (2 * bias + 1) << fraction_bits;
    if (isnan(value))
        return sign | infinity | 1 << (fraction_bits - 1);
    if (fabs(value) >= ldexp(1, bias + 1))
        return sign | infinity;
    int exponent = fabs(value) < ldexp(1, 1 - bias) ? 1 - bias : ilogb(value);
    int significand = (int)rint(ldexp(fabs(value), fraction_bits - exponent));
    return sign | (((exponent + bias - 1) << fraction_bits) + significand);
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host must store as GPUs do");

ag_status number_to_scalar(const ag_number *number, ag_dtype dtype, ag_scalar *scalar)
{
    const ag_type_info *type = ag_type(dtype);
    double real = number_real_part(number), imag = number_imag_part(number);
    if (!number_fits(number, dtype)) {
        uint64_t bits = (uint64_t)number->integer;
        return FAIL(AG_ERR_TYPE, "the integer %s%" PRIu64 " is out of range for %s",
                    real < 0 ? "-" : "", real < 0 ? -bits : bits, type->name);
    }
    if (imag != 0 && dtype != AG_BOOL && !dtype_is_complex(dtype))
        return FAIL(AG_ERR_TYPE, "a complex number cannot become %s", type->name);

    *scalar = (ag_scalar){{0}};
    if (dtype == AG_BOOL) {
        scalar->bits[0] = real != 0 || imag != 0;
    } else if (dtype_is_integer(dtype)) {
        uint64_t bits =
            number_is_integer(number) ? (uint64_t)number->integer : saturate(real, dtype);
        memcpy(scalar, &bits, type->bytes);
    } else if (dtype_is_half(dtype)) {
        scalar->bits[0] = half_bits(real, dtype == AG_F16 ? 10 : 7);
    } else if (dtype_part(dtype) == AG_F32) {
        scalar->f32[0] = (float)real;
        scalar->f32[1] = dtype == AG_C64 ? (float)imag : 0;
    } else {
        scalar->f64[0] = real;
        scalar->f64[1] = dtype == AG_C128 ? imag : 0;
    }
    return AG_OK;
}
