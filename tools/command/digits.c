#include "digits.h"

#include <anygpu/jobs.h>
#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef union element {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint32_t u32;
    float f32[2];
    double f64[2];
} element;

static element element_at(const host_array *array, int64_t index)
{
    size_t bytes = ag_dtype_size(array->dtype);
    element e = {.f64 = {0, 0}};
    memcpy(&e, (const char *)array->data + index * bytes, bytes);
    return e;
}

static int64_t signed_value(element e, int bytes)
{
    return bytes == 1 ? (int64_t)e.i8 : bytes == 2 ? e.i16 : bytes == 4 ? e.i32 : e.i64;
}

static uint64_t unsigned_value(element e, int bytes)
{
    return (uint64_t)signed_value(e, bytes) & UINT64_MAX >> (64 - 8 * bytes);
}

static double half_value(uint16_t half)
{
    int exponent = half >> 10 & 31, fraction = half & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return half >> 15 ? -size : size;
}

double element_part(const host_array *array, int64_t index, int part)
{
    const ag_type_info *type = ag_type(array->dtype);
    element e = element_at(array, index);
    switch (array->dtype) {
    case AG_F16:
        return half_value(e.i16);
    case AG_BF16:
        return (element){.u32 = (uint32_t)(uint16_t)e.i16 << 16}.f32[0];
    case AG_F32:
    case AG_C64:
        return e.f32[part];
    case AG_F64:
    case AG_C128:
        return e.f64[part];
    default:
        return type->kind == 'i' ? (double)signed_value(e, type->bytes)
                                 : (double)unsigned_value(e, type->bytes);
    }
}

word integer_digits(const host_array *array, int64_t index)
{
    const ag_type_info *type = ag_type(array->dtype);
    element e = element_at(array, index);
    word w;
    if (type->kind == 'i')
        snprintf(w.text, sizeof w.text, "%" PRId64, signed_value(e, type->bytes));
    else
        snprintf(w.text, sizeof w.text, "%" PRIu64, unsigned_value(e, type->bytes));
    return w;
}

/* A binary floating-point format. */
typedef struct precision {
    int bits;         /* of the significand, with the hidden one */
    int min_exponent; /* of the least normal number, as frexp gives it */
} precision;

static precision precision_of(ag_dtype dtype)
{
    if (dtype == AG_F16 || dtype == AG_BF16)
        return dtype == AG_F16 ? (precision){11, -13} : (precision){8, -125};
    return dtype == AG_F32 || dtype == AG_C64 ? (precision){24, -125} : (precision){53, -1021};
}

static bool reads_back(const char *text, double x, precision p)
{
    int exponent;
    double read = strtod(text, NULL);
    frexp(read, &exponent);
    exponent = (exponent > p.min_exponent ? exponent : p.min_exponent) - p.bits;
    return ldexp(rint(ldexp(read, -exponent)), exponent) == x;
}

/* At a power of two the gap away from zero is the wider one, so digits that were rounded that way
 * may read back where the nearest do not. */
static bool try_digits(double x, precision p, int decimals, word *w)
{
    int exponent;
    snprintf(w->text, sizeof w->text, "%.*e", decimals, x);
    if (reads_back(w->text, x, p))
        return true;
    if (fabs(frexp(x, &exponent)) != 0.5)
        return false;
    fesetround(x > 0 ? FE_UPWARD : FE_DOWNWARD);
    snprintf(w->text, sizeof w->text, "%.*e", decimals, x);
    fesetround(FE_TONEAREST);
    return reads_back(w->text, x, p);
}

word shortest_digits(double x, ag_dtype dtype)
{
    precision p = precision_of(dtype);
    word best, tried;
    int too_few = -1, enough = p.bits * 3 / 10 + 1;
    try_digits(x, p, enough, &best);
    while (enough - too_few > 1) {
        int decimals = (too_few + enough + 1) / 2;
        if (try_digits(x, p, decimals, &tried)) {
            best = tried;
            enough = decimals;
        } else {
            too_few = decimals;
        }
    }
    return best;
}

word positional_digits(double x, ag_dtype dtype)
{
    static const char zeros[] = "0000000000000000";
    const char *sign = signbit(x) ? "-" : "";
    word shortest = shortest_digits(fabs(x), dtype), w;
    char *digits = shortest.text, *mark = strchr(digits, 'e');
    int whole = (int)strtol(mark + 1, NULL, 10) + 1; /* digits before the point */
    *mark = '\0';
    if (digits[1] == '.')
        memmove(digits + 1, digits + 2, strlen(digits + 1));
    int count = (int)strlen(digits);
    if (whole <= 0)
        snprintf(w.text, sizeof w.text, "%s0.%.*s%.17s", sign, -whole, zeros, digits);
    else if (whole >= count)
        snprintf(w.text, sizeof w.text, "%s%.17s%.*s.", sign, digits, whole - count, zeros);
    else
        snprintf(w.text, sizeof w.text, "%s%.*s.%.17s", sign, whole, digits, digits + whole);
    return w;
}

word real_digits(double x, ag_dtype dtype, double large, const char *plus)
{
    double size = fabs(x);
    word digits = !isfinite(x) ? (isnan(x) ? (word){"nan"} : (word){"inf"})
                  : size == 0 || (size >= 1e-4 && size < large) ? positional_digits(size, dtype)
                                                                : shortest_digits(size, dtype);
    word w;
    snprintf(w.text, sizeof w.text, "%s%.40s%s", signbit(x) && !isnan(x) ? "-" : plus, digits.text,
             digits.text[strlen(digits.text) - 1] == '.' ? "0" : "");
    return w;
}
