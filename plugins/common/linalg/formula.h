/* Builds elementwise jobs over a batch of matrices.
 *
 *     FORMULA(f);
 *     term x = term_read(f, from);
 *     return formula_store(context, f, to, TERM(f, MULTIPLY, x, term_like(f, x, 2)));
 *
 * Numbers, bands and ramps are arguments of the kernel, so changing them compiles nothing. */
#ifndef LINALG_FORMULA_H
#define LINALG_FORMULA_H

#include "matrices.h"

/* A value for each element, by its place in a formula. */
typedef int term;

enum { MAX_TERMS = 64 };

typedef struct formula {
    int count; /* over MAX_TERMS where too many were asked for */
    ag_node nodes[MAX_TERMS];
    union {
        ag_operand input;
        ag_scalar scalar;
    } leaves[MAX_TERMS];
} formula;

/* Declares a pointer to an empty formula, which lasts to the end of the block. */
#define FORMULA(name)                                                                              \
    formula name##_terms;                                                                          \
    formula *const name = &name##_terms;                                                           \
    name->count = 0

/* A real number as an element of a 32-bit or 64-bit integer type, or a real or complex one. NaN
 * fills both parts. */
ag_scalar scalar_of(ag_dtype dtype, double value);

/* Extents of 1 are broadcast. */
term term_read(formula *f, matrices x);
term term_scalar(formula *f, ag_dtype dtype, ag_scalar value);
term term_number(formula *f, ag_dtype dtype, double value);
/* A number of the type of another term. */
term term_like(formula *f, term other, double value);
/* The int64 start + matrix * batch_step + row * row_step + column * column_step. */
term term_ramp(formula *f, int64_t start, int64_t batch_step, int64_t row_step,
               int64_t column_step);
term term_in_band(formula *f, band b);
term term_on_diagonal(formula *f);

/* An operation of operations.h, on one of the types listed for it: TERM(f, SQRT, x) or
 * TERM(f, ADD, x, y). The second argument is cast to the type of the first. */
#define TERM(f, ID, ...) term_apply(f, AG_OP_##ID, (const term[2]){__VA_ARGS__})
term term_apply(formula *f, ag_op op, const term arguments[2]);
/* `otherwise` is cast to the type of `then`. */
term term_where(formula *f, term condition, term then, term otherwise);
/* These two return the term itself where they would change nothing. */
term term_cast(formula *f, term x, ag_dtype dtype);
term term_conjugate(formula *f, term x);

/* to = value, with a cast. `to` overlaps nothing that is read, unless it is the very same view. */
ag_status formula_store(ag_context *context, formula *f, matrices to, term value);

/* Stands for the reduced `value` in a reduction's finish, which may use only it and numbers. */
term term_total(formula *f, term value);

/* Reduces `value`, of `rows` by `columns`, along the rows where `to` has a row for each, and
 * otherwise over each whole matrix. Then to = finish, with a cast. Not for the ARG forms. */
ag_status formula_reduce(ag_context *context, formula *f, matrices to, ag_reduction reduction,
                         int64_t rows, int64_t columns, term value, term finish);

#endif
