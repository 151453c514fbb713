/* Lazy values as batches of matrices. */
#ifndef LINALG_MATRICES_H
#define LINALG_MATRICES_H

#include "core/ops/compose.h"

#include <float.h>

static inline int64_t rows_of(lazy *x)
{
    return x->shape[x->ndim - 2];
}

static inline int64_t columns_of(lazy *x)
{
    return x->shape[x->ndim - 1];
}

/* These two are for values of a working type. */
static inline bool is_single(lazy *x)
{
    return dtype_part(x->dtype) == AG_F32;
}

static inline double epsilon_of(lazy *x)
{
    return is_single(x) ? FLT_EPSILON : DBL_EPSILON;
}

/* The type that linear algebra on such values computes in. */
ag_dtype working_type(const graph *g, ag_dtype dtype);

typedef enum matrix_form { ANY_MATRIX, SQUARE_MATRIX } matrix_form;

/* The caller's matrices as they are, or an error that names the function. */
lazy *check_matrices(graph *g, const char *name, const ag_array *a, matrix_form form);

/* The same, in their working type. */
lazy *read_matrices(graph *g, const char *name, const ag_array *a, matrix_form form);

typedef struct linear_system {
    lazy *a, *b;    /* of one working type, and both matrices */
    bool is_vector; /* b was, and now is one column */
} linear_system;

linear_system read_system(graph *g, const char *name, const ag_array *a, matrix_form form,
                          const ag_array *b);

lazy *transpose(graph *g, lazy *x);
lazy *conjugate(graph *g, lazy *x);
lazy *conjugate_transpose(graph *g, lazy *x);

/* True on the diagonal of an n by n matrix. */
lazy *on_diagonal(graph *g, int64_t n);

/* A normal power of two near each magnitude, to divide by with no rounding. */
lazy *power_of_two_near(graph *g, lazy *magnitudes);

#endif
