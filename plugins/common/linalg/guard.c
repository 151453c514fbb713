#include "guard.h"

#include <math.h>

static band band_read(const guard *g)
{
    int64_t gap = g->reading == READ_UNIT_TRIANGLE;
    return g->reading == READ_WHOLE ? BAND_WHOLE : g->upper ? BAND_UPPER(gap) : BAND_LOWER(-gap);
}

static bool is_hermitian(const guard *g)
{
    return g->reading == READ_HERMITIAN || g->reading == READ_HERMITIAN_HALF;
}

/* Measuring. It is done on the exponents' bits, as integers: so the unit is exact on every device,
 * and NaN and Inf, whose exponent is the greatest, both give an infinite one. */

typedef struct float_format {
    ag_dtype bits_type;
    int fraction_bits, bias;
    /* The greatest exponent that each scaling leaves, and the least that is not lifted. */
    int product_ceiling, square_ceiling, floor;
} float_format;

static const float_format *format_of(ag_dtype dtype)
{
    static const float_format single = {AG_I32, 23, 127, 104, 44, -20};
    static const float_format twice = {AG_I64, 52, 1023, 970, 480, -200};
    return real_type_of(dtype) == AG_F32 ? &single : &twice;
}

/* The bits of 2 to a power. */
static term power_bits(formula *f, const float_format *format, int exponent)
{
    return term_number(f, format->bits_type, ldexp(exponent + format->bias, format->fraction_bits));
}

static term exponent_bits(formula *f, matrices x, int part, band read)
{
    const float_format *format = format_of(x.operand.dtype);
    x = matrices_part(x, part);
    x.operand.dtype = format->bits_type;
    term bits = term_read(f, x);
    bits = TERM(f, BITWISE_AND, bits, power_bits(f, format, format->bias + 1));
    if (band_is_whole(read))
        return bits;
    term is_read = term_in_band(f, read);
    return term_where(f, is_read, bits, term_like(f, bits, 0));
}

static term unit_bits(formula *f, const guard *g, term largest)
{
    const float_format *format = format_of(g->a.operand.dtype);
    const int ceilings[] = {[SCALE_NEVER] = format->bias + 1,
                            [SCALE_FOR_PRODUCTS] = format->product_ceiling,
                            [SCALE_FOR_SQUARES] = format->square_ceiling,
                            [SCALE_TO_ONE] = 0};
    scaling s = g->reading == READ_UNIT_TRIANGLE ? SCALE_NEVER : g->scaling;
    int floor = s == SCALE_NEVER ? -format->bias : s == SCALE_TO_ONE ? 0 : format->floor;

    term one = power_bits(f, format, 0), infinity = power_bits(f, format, format->bias + 1);
    term excess = TERM(f, SUBTRACT, largest, power_bits(f, format, ceilings[s]));
    term lowered = TERM(f, MAXIMUM, one, TERM(f, ADD, one, excess));
    term is_tiny = TERM(f, LESS, largest, power_bits(f, format, floor));
    term unit = term_where(f, is_tiny, largest, lowered);
    /* The bias is odd, so this gives a power of 4. It and its reciprocal are normal numbers. */
    unit = TERM(f, MINIMUM, unit, power_bits(f, format, format->bias - 1));
    unit = TERM(f, BITWISE_OR, unit, power_bits(f, format, 1 - format->bias));
    return term_where(f, TERM(f, EQUAL, largest, infinity), infinity, unit);
}

ag_status guard_measure(guard *g, workbench *bench)
{
    ag_dtype dtype = g->a.operand.dtype;
    TRY(workbench_matrices(bench, real_type_of(dtype), g->a.batch, 1, 1, &g->units));
    FORMULA(f);
    term bits = exponent_bits(f, g->a, 0, band_read(g));
    if (is_complex_type(dtype)) {
        band strict = g->upper ? BAND_UPPER(1) : BAND_LOWER(-1);
        term imaginary = exponent_bits(f, g->a, 1, is_hermitian(g) ? strict : band_read(g));
        bits = TERM(f, MAXIMUM, bits, imaginary);
    }
    matrices as_bits = g->units;
    as_bits.operand.dtype = format_of(dtype)->bits_type;
    return formula_reduce(g->context, f, as_bits, AG_REDUCE_MAXIMUM, g->a.rows, g->a.columns, bits,
                          unit_bits(f, g, term_total(f, bits)));
}

ag_status guard_job(guard *g, workbench *bench, const ag_linalg_job *job, reading how, scaling s)
{
    *g = (guard){.context = bench->context,
                 .a = job_a(job),
                 .info = job_info(job),
                 .scaling = s,
                 .reading = how,
                 .upper = job->upper};
    return guard_measure(g, bench);
}

/* Loading */

static term over_unit(formula *f, term x, term unit)
{
    return TERM(f, MULTIPLY, x, TERM(f, RECIPROCAL, unit));
}

ag_status guard_load(const guard *g, matrices to, bool conjugated)
{
    FORMULA(f);
    term unit = term_read(f, g->units), x = term_read(f, g->a);
    term is_used = TERM(f, ISFINITE, unit), on_diagonal = term_on_diagonal(f);
    if (g->reading == READ_HERMITIAN) {
        term mirrored = term_conjugate(f, term_read(f, matrices_transposed(g->a)));
        x = term_where(f, term_in_band(f, band_read(g)), x, mirrored);
    } else if (g->reading != READ_WHOLE) {
        is_used = TERM(f, LOGICAL_AND, is_used, term_in_band(f, band_read(g)));
    }
    if (is_hermitian(g) && is_complex_type(g->a.operand.dtype))
        x = term_where(f, on_diagonal, term_cast(f, TERM(f, REAL, x), g->a.operand.dtype), x);
    x = over_unit(f, conjugated ? term_conjugate(f, x) : x, unit);
    return formula_store(g->context, f, to, term_where(f, is_used, x, on_diagonal));
}

ag_status guard_load_sides(const guard *g, matrices to, matrices b)
{
    FORMULA(f);
    term x = term_read(f, b);
    return formula_store(g->context, f, to, over_unit(f, x, term_read(f, g->units)));
}

/* Results */

ag_status guard_report(const guard *g, const matrices *statuses, bool iterates)
{
    FORMULA(f);
    term ok = term_number(f, AG_I32, AG_INFO_OK), status = statuses ? term_read(f, *statuses) : ok;
    if (statuses && iterates) {
        term converged = TERM(f, EQUAL, status, ok);
        status = term_where(f, converged, ok, term_like(f, ok, AG_INFO_NO_CONVERGENCE));
    }
    term is_finite = TERM(f, ISFINITE, term_read(f, g->units));
    return formula_store(g->context, f, g->info,
                         term_where(f, is_finite, status, term_like(f, ok, AG_INFO_NOT_FINITE)));
}

static term nan_unless(const guard *g, formula *f, ag_op compares_with_ok, term value)
{
    term status = term_read(f, g->info);
    term is_good =
        term_apply(f, compares_with_ok, (const term[2]){status, term_like(f, status, AG_INFO_OK)});
    return term_where(f, is_good, value, term_like(f, value, NAN));
}

term guard_nan_if_failed(const guard *g, formula *f, term value)
{
    return nan_unless(g, f, AG_OP_EQUAL, value);
}

static term unscaled(formula *f, term x, term unit, unscaling how)
{
    switch (how) {
    case STORE_AS_IS:
        break;
    case STORE_CONJUGATED:
        return term_conjugate(f, x);
    case STORE_TIMES_UNIT:
        return TERM(f, MULTIPLY, x, unit);
    case STORE_TIMES_ROOT:
        return TERM(f, MULTIPLY, x, TERM(f, SQRT, unit));
    case STORE_OVER_UNIT:
        return over_unit(f, x, unit);
    case STORE_LU: {
        term in_u = term_in_band(f, BAND_UPPER(0));
        return term_where(f, in_u, TERM(f, MULTIPLY, x, unit), x);
    }
    }
    return x;
}

ag_status guard_store(const guard *g, matrices to, matrices from, unscaling how, band kept)
{
    FORMULA(f);
    term x = term_read(f, from);
    x = unscaled(f, x, term_read(f, g->units), how);
    if (!band_is_whole(kept)) {
        term is_kept = term_in_band(f, kept);
        x = term_where(f, is_kept, x, term_like(f, x, 0));
    }
    ag_op is_good = how == STORE_LU ? AG_OP_GREATER_EQUAL : AG_OP_EQUAL;
    return formula_store(g->context, f, to, nan_unless(g, f, is_good, x));
}
