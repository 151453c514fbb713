#include "elements.h"

#include <complex.h>
#include <math.h>

enum { HALF_SIGN = 0x8000 };

size_t element_bytes(element_type type)
{
    static const size_t bytes[] = {
        [F16] = 2, [BF16] = 2, [F32] = 4, [F64] = 8, [C64] = 8, [C128] = 16};
    return bytes[type];
}

bool is_complex(element_type type)
{
    return type == C64 || type == C128;
}

double round_to_bits(double value, int bits)
{
    int exponent;
    double fraction = frexp(value, &exponent);
    return isfinite(value) ? ldexp(rint(ldexp(fraction, bits)), exponent - bits) : value;
}

typedef struct half_format {
    int fraction_bits, least_exponent;
    unsigned infinity;
} half_format;

static half_format format_of(element_type type)
{
    return type == F16 ? (half_format){10, -14, 0x7C00} : (half_format){7, -126, 0x7F80};
}

static double from_half(half_format f, uint16_t bits)
{
    unsigned magnitude = bits & ~HALF_SIGN;
    int binades = (int)(magnitude >> f.fraction_bits);
    binades -= binades > 0; /* subnormals have the spacing of the first normal numbers */
    double value = ldexp(magnitude - ((unsigned)binades << f.fraction_bits),
                         binades + f.least_exponent - f.fraction_bits);
    if (magnitude >= f.infinity)
        value = magnitude == f.infinity ? INFINITY : NAN;
    return bits & HALF_SIGN ? -value : value;
}

static uint16_t to_half(half_format f, double value)
{
    if (isnan(value))
        return HALF_SIGN - 1;
    double magnitude = fmin(fabs(value), 0x1p200);
    int exponent = (int)fmax(logb(magnitude), f.least_exponent);
    double bits = ldexp(exponent - f.least_exponent, f.fraction_bits) +
                  rint(ldexp(magnitude, f.fraction_bits - exponent));
    return (uint16_t)fmin(bits, f.infinity) | (signbit(value) ? HALF_SIGN : 0);
}

double complex element_load(element_type type, const void *data, int64_t index)
{
    switch (type) {
    case F32:
        return ((const float *)data)[index];
    case F64:
        return ((const double *)data)[index];
    case C64:
        return ((const float complex *)data)[index];
    case C128:
        return ((const double complex *)data)[index];
    default:
        return from_half(format_of(type), ((const uint16_t *)data)[index]);
    }
}

void element_store(element_type type, void *data, int64_t index, double complex value)
{
    if (type == F32)
        ((float *)data)[index] = (float)creal(value);
    else if (type == F64)
        ((double *)data)[index] = creal(value);
    else if (type == C64)
        ((float complex *)data)[index] = (float complex)value;
    else if (type == C128)
        ((double complex *)data)[index] = value;
    else
        ((uint16_t *)data)[index] = to_half(format_of(type), creal(value));
}
