/* Matrices on the host, in long double. All last until the case ends. */
#ifndef CHECK_LINALG_MATRIX_H
#define CHECK_LINALG_MATRIX_H

#include "tools/command/check/tensor.h"

typedef struct matrix {
    int64_t rows, columns;
    value *values; /* row by row */
} matrix;

#define AT(a, row, column) ((a).values[(row) * (a).columns + (column)])
#define EACH_ENTRY(a, i, j)                                                                        \
    for (int64_t i = 0; i < (a).rows; i++)                                                         \
        for (int64_t j = 0; j < (a).columns; j++)

static inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* A long double's range holds the square of any double. */
static inline real abs_squared(value v)
{
    return creall(v) * creall(v) + cimagl(v) * cimagl(v);
}

matrix zero_matrix(checker *c, int64_t rows, int64_t columns);
matrix identity(checker *c, int64_t n);

/* Each part of each entry is between -1 and 1. Nothing is rounded to the type. */
matrix random_matrix(checker *c, ag_dtype dtype, int64_t rows, int64_t columns);

matrix product(checker *c, matrix a, matrix b);
matrix difference(checker *c, matrix a, matrix b);
matrix scaled(checker *c, matrix a, value factor);
matrix transposed(checker *c, matrix a);
matrix adjoint(checker *c, matrix a);

/* The first rows and columns. */
matrix corner(checker *c, matrix a, int64_t rows, int64_t columns);

/* The diagonal, and what lies above or below it. */
matrix triangle(checker *c, matrix a, bool upper);

/* a times the diagonal matrix of `factors`. */
matrix scaled_columns(checker *c, matrix a, const value *factors);

/* The largest sum of absolute values in a column: NaN if there is one. */
real one_norm(matrix a);
real frobenius_norm(matrix a);
value trace_of(matrix a);

void swap_rows(matrix a, int64_t first, int64_t second);

/* a = (I - factor v v^H) a, for a column v. */
void reflect(checker *c, matrix a, matrix v, value factor);

#endif
