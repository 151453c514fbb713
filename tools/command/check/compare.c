#include "compare.h"

#include <inttypes.h>

static double part_error(const checker *c, ag_dtype dtype, real got, real exact)
{
    if (isnan(got) || isnan(exact))
        return isnan(got) && isnan(exact) ? 0 : INFINITY;
    if (got == 0 && flushes_subnormals(c, dtype) && exact != 0 &&
        fabsl(exact) < least_normal(dtype))
        return 0;
    if (!signbit(got) != !signbit(exact))
        return INFINITY;
    if (exact == 0 || isinf(exact))
        return got == exact ? 0 : INFINITY;
    return (double)steps_between(dtype, got, exact);
}

double ulp_error(const checker *c, ag_dtype dtype, value got, value exact)
{
    if (!is_inexact(dtype))
        return got == rounded(dtype, exact) ? 0 : INFINITY;
    double error = part_error(c, dtype, creall(got), creall(exact));
    if (is_complex(dtype))
        error = fmax(error, part_error(c, dtype, cimagl(got), cimagl(exact)));
    return error;
}

double ulp_error_at(const checker *c, ag_dtype dtype, real got, real exact, real scale)
{
    double strict = part_error(c, dtype, got, exact);
    if (!isfinite(got) || !isfinite(exact) || !isfinite(scale))
        return strict;
    real resolution = spacing(dtype, fminl(scale, largest(dtype)));
    return fmin(strict, (double)(fabsl(got - exact) / resolution));
}

typedef double measure_fn(const checker *c, const tensor *t, int64_t i, value got);

static double measure_ulps(const checker *c, const tensor *t, int64_t i, value got)
{
    return ulp_error(c, t->dtype, got, t->values[i]);
}

static double gauged_part(ag_dtype dtype, real got, real exact, real gauge)
{
    if (!isfinite(got) || !isfinite(exact)) {
        real stored = creall(rounded(dtype, exact));
        return got == stored || (isnan(got) && isnan(stored)) ? 0 : INFINITY;
    }
    real error = fabsl(got - exact) - (is_half(dtype) ? spacing(dtype, got) / 2 : 0);
    return error <= 0 ? 0 : (double)(error / (gauge * epsilon(is_half(dtype) ? AG_F32 : dtype)));
}

static double measure_gauged(const checker *c, const tensor *t, int64_t i, value got)
{
    if (!is_inexact(t->dtype))
        return measure_ulps(c, t, i, got);
    value exact = t->values[i];
    real gauge = t->gauges ? t->gauges[i] : cabsl(exact);
    double error = gauged_part(t->dtype, creall(got), creall(exact), gauge);
    if (is_complex(t->dtype))
        error = fmax(error, gauged_part(t->dtype, cimagl(got), cimagl(exact), gauge));
    return error;
}

static void compare(checker *c, const tensor *t, measure_fn *measure, double limit,
                    const char *unit)
{
    const value *got = fetch(c, t);
    if (!got)
        return;
    double worst = 0;
    int64_t at = 0, wrong = 0;
    for (int64_t i = 0; i < t->size; i++) {
        double error = measure(c, t, i, got[i]);
        error = isnan(error) ? INFINITY : error;
        wrong += error > limit;
        if (error > worst) {
            worst = error;
            at = i;
        }
    }
    if (!is_within(c, worst, limit, unit))
        expect(c, false,
               "%" PRId64 " of %" PRId64 " are wrong; element %" PRId64
               " is %s, not %s (%.3g %s, limit %.3g)",
               wrong, t->size, at, show(t->dtype, got[at]).text,
               show(t->dtype, rounded(t->dtype, t->values[at])).text, worst, unit, limit);
}

void expect_exact(checker *c, const tensor *t)
{
    expect_ulps(c, t, 0);
}

void expect_ulps(checker *c, const tensor *t, double limit)
{
    compare(c, t, measure_ulps, limit, "ULP");
}

void expect_gauged(checker *c, const tensor *t, double limit)
{
    compare(c, t, measure_gauged, limit, "eps");
}

void expect_same(checker *c, const tensor *a, const tensor *b)
{
    const value *first = fetch(c, a), *second = fetch(c, b);
    for (int64_t i = 0; first && second && i < a->size; i++)
        if (ulp_error(c, a->dtype, first[i], second[i]) != 0)
            expect(c, false, "element %" PRId64 " was %s, and then %s", i,
                   show(a->dtype, first[i]).text, show(a->dtype, second[i]).text);
}
