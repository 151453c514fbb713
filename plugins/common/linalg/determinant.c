/* Each factor is split into a power of 2 and a mantissa near 1. The exponents are summed, and the
 * mantissas multiplied in runs too short to overflow; the products are the next level's factors. */
#include "determinant.h"

#include <float.h>
#include <math.h>

enum { RUN = 64, MAX_LEVELS = 5 /* for 2^30 factors */ };

typedef struct product {
    matrices factors;   /* a row of them, with room to the end of its last run */
    matrices exponents; /* a sum for each level so far */
} product;

static term exponent_of(formula *f, term x)
{
    term size = TERM(f, ABS, x);
    term is_zero = TERM(f, EQUAL, size, term_like(f, size, 0));
    return term_where(f, is_zero, size, TERM(f, ROUND, TERM(f, LOG2, size)));
}

/* In two steps, since 2 to the whole exponent may not be a number. */
static term times_power_of_2(formula *f, term x, term exponent)
{
    term half = TERM(f, FLOOR, TERM(f, MULTIPLY, exponent, term_like(f, exponent, 0.5)));
    x = TERM(f, MULTIPLY, x, TERM(f, EXP2, half));
    return TERM(f, MULTIPLY, x, TERM(f, EXP2, TERM(f, SUBTRACT, exponent, half)));
}

static ag_status new_factors(workbench *bench, ag_dtype dtype, int64_t batch, int64_t count,
                             matrices *factors)
{
    TRY(workbench_matrices(bench, dtype, batch, 1, divide_up(count, RUN) * RUN, factors));
    factors->columns = count;
    return AG_OK;
}

/* U's diagonal, negated where rows were swapped; all zeros for a singular matrix. */
static ag_status load_factors(const guard *g, matrices to, matrices lu, matrices pivots,
                              int first_row)
{
    FORMULA(f);
    term x = term_read(f, matrices_diagonal(lu)), row = term_ramp(f, first_row, 0, 0, 1);
    term stayed = TERM(f, EQUAL, row, term_read(f, pivots));
    x = term_where(f, stayed, x, TERM(f, NEGATIVE, x));
    term status = term_read(f, g->info);
    term is_regular = TERM(f, EQUAL, status, term_like(f, status, 0));
    return formula_store(g->context, f, to, term_where(f, is_regular, x, term_like(f, x, 0)));
}

static ag_status multiply_runs(workbench *bench, product *p)
{
    matrices x = p->factors;
    ag_dtype dtype = x.operand.dtype;
    FORMULA(f);
    term exponent = exponent_of(f, term_read(f, x));
    matrices sum = matrices_block(p->exponents, 0, p->exponents.columns++, 1, 1);
    TRY(formula_reduce(bench->context, f, sum, AG_REDUCE_ADD, 1, x.columns, exponent,
                       term_total(f, exponent)));

    matrices runs = {x.operand, x.batch, divide_up(x.columns, RUN), RUN};
    runs.operand.strides[1] = RUN;
    TRY(new_factors(bench, dtype, x.batch, runs.rows, &p->factors));
    term factor = term_read(f, runs), place = term_ramp(f, 0, 0, RUN, 1);
    term exists = TERM(f, LESS, place, term_like(f, place, (double)x.columns));
    factor = term_where(f, exists, factor, term_like(f, factor, 1));
    factor = times_power_of_2(f, factor, TERM(f, NEGATIVE, exponent_of(f, factor)));
    return formula_reduce(bench->context, f, matrices_transposed(p->factors), AG_REDUCE_MULTIPLY,
                          runs.rows, RUN, factor, term_total(f, factor));
}

static term total_exponent(formula *f, const guard *g, const product *p)
{
    term total = TERM(f, ROUND, TERM(f, LOG2, term_read(f, g->units)));
    total = TERM(f, MULTIPLY, total, term_like(f, total, (double)g->a.rows));
    for (int64_t level = 0; level < p->exponents.columns; level++)
        total = TERM(f, ADD, total, term_read(f, matrices_block(p->exponents, 0, level, 1, 1)));
    return total;
}

/* A part at a time, so that one that overflows does not make the other NaN. */
static ag_status store_value(const guard *g, const product *p, matrices to, int part)
{
    FORMULA(f);
    term exponent = total_exponent(f, g, p);
    double limit = 2 * (real_type_of(to.operand.dtype) == AG_F32 ? FLT_MAX_EXP : DBL_MAX_EXP) - 8;
    exponent = TERM(f, MINIMUM, exponent, term_like(f, exponent, limit));
    exponent = TERM(f, MAXIMUM, exponent, term_like(f, exponent, -limit));
    term x = times_power_of_2(f, term_read(f, matrices_part(p->factors, part)), exponent);
    return formula_store(g->context, f, matrices_part(to, part), guard_nan_if_failed(g, f, x));
}

static ag_status store_sign(const guard *g, const product *p, matrices to)
{
    FORMULA(f);
    term sign = TERM(f, SIGN, term_read(f, p->factors));
    return formula_store(g->context, f, to, guard_nan_if_failed(g, f, sign));
}

static ag_status store_logarithm(const guard *g, const product *p, matrices to)
{
    FORMULA(f);
    term exponent = total_exponent(f, g, p);
    term whole = TERM(f, MULTIPLY, exponent, term_like(f, exponent, M_LN2));
    term sum = TERM(f, ADD, whole, TERM(f, LOG, TERM(f, ABS, term_read(f, p->factors))));
    return formula_store(g->context, f, to, guard_nan_if_failed(g, f, sum));
}

ag_status determinant_store(workbench *bench, const guard *g, const ag_linalg_job *job, matrices lu,
                            matrices pivots, int first_row)
{
    ag_dtype dtype = lu.operand.dtype, real = real_type_of(dtype);
    product p;
    TRY(new_factors(bench, dtype, lu.batch, lu.rows, &p.factors));
    TRY(workbench_matrices(bench, real, lu.batch, 1, MAX_LEVELS, &p.exponents));
    p.exponents.columns = 0;
    TRY(load_factors(g, p.factors, lu, pivots, first_row));
    do
        TRY(multiply_runs(bench, &p));
    while (p.factors.columns > 1);

    TRY(guard_report(g, NULL, false));
    for (int part = 0; job->results[0].buffer && part <= is_complex_type(dtype); part++)
        TRY(store_value(g, &p, matrices_at(job->results[0], dtype, lu.batch, 1, 1), part));
    if (job->results[1].buffer)
        TRY(store_sign(g, &p, matrices_at(job->results[1], dtype, lu.batch, 1, 1)));
    if (job->results[2].buffer)
        TRY(store_logarithm(g, &p, matrices_at(job->results[2], real, lu.batch, 1, 1)));
    return AG_OK;
}
