/* One call of a routine on a batch of specimens, and the verdict on each matrix.
 *
 * A routine says how it is called and how one matrix's results are judged. Batches, layouts, `info`
 * and bad matrices are the same for all, and are handled here. */
#ifndef CHECK_LINALG_TRIAL_H
#define CHECK_LINALG_TRIAL_H

#include "specimens.h"

/* LAPACK's thresholds for its scaled residuals. */
enum { FACTOR_LIMIT = 30, SVD_LIMIT = 50, EIGEN_LIMIT = 60 };

enum { MAX_RESULTS = 4, MAX_VARIANTS = 12, NO_AXIS = -1 };

typedef struct trial trial;

enum trait {
    RECTANGULAR = 1 << 0,
    TAKES_B = 1 << 1,
    NO_INFO = 1 << 2,        /* a bad matrix is no error */
    NEEDS_PIVOTS = 1 << 3,   /* a zero column is a flaw */
    TAKES_SINGULAR = 1 << 4, /* but the results are still judged */
    TAKES_INF = 1 << 5,      /* only NaN is a flaw */
    NO_FLAWS = 1 << 6,
    NO_EMPTY = 1 << 7,
    INFO_OF_A = 1 << 8,     /* b's batch does not broadcast over it */
    COMPOSED = 1 << 9,      /* of other routines and elementwise kernels, so a few cases will do */
    ALWAYS_TRIED = 1 << 10, /* though composed, and so costly to compile, in a quick run too */
};

typedef struct routine {
    const char *name;
    const family *family;
    ag_status (*call)(trial *t);
    void (*judge)(trial *t, matrix a, const matrix *results);
    unsigned traits;
    int64_t largest; /* the order of its one large case; 0 for none */
    const char *variants[MAX_VARIANTS];
    /* Optional. What the device is given for a, with NaN where it must not read. May change a. */
    matrix (*store)(trial *t, matrix a);
} routine;

typedef enum flaw { FLAWLESS, NOT_FINITE, ZERO_COLUMN } flaw;

/* A tensor as a batch of matrices, vectors or numbers. */
typedef struct stack {
    tensor *tensor;
    extents batch;
    int64_t rows, columns;
} stack;

struct trial {
    const routine *routine;
    ag_dtype dtype;
    int64_t m, n;
    extents batch;
    int first; /* the first matrix's place in the family; the others follow it round */
    int variant;
    int64_t sides;          /* NO_AXIS where b is a vector */
    const extents *b_batch; /* NULL: as a's. A vector needs one of no axes */
    const layout *in, *out; /* a NULL `out` lets the call allocate */
    bool overwrites;        /* a result goes into an argument of its shape, if there is one */
    bool omits_info;
    flaw flaw; /* of the last matrix, and of the one three before it */

    /* For the call */
    checker *c;
    const ag_array *a_array, *b_array;
    ag_array **info;

    /* For the judge */
    matrix b;
    const specimen *kind;
    const char *place;

    stack a_stack, b_stack, info_stack, results[MAX_RESULTS];
    int result_count;
};

void run_trial(checker *c, trial t);

/* The `out` for the next result. The judge gets a vector as one column. */
ag_array **next_result(trial *t, ag_dtype dtype, int64_t rows, int64_t columns);

/* The same for one that b's batch does not broadcast over. */
ag_array **next_result_of_a(trial *t, ag_dtype dtype, int64_t rows, int64_t columns);

/* Fills what lies beyond a triangle with NaN. */
matrix masked(checker *c, matrix a, bool upper);

/* For `store`: the lower triangle in even variants and the upper in odd ones, with imaginary parts
 * on the diagonal that must be ignored. */
matrix store_hermitian(trial *t, matrix a);
const ag_hermitian_options *hermitian_options(trial *t);

/* These name the matrix where they fail. An error is counted in roundings of `gauge`: half an
 * epsilon each under FACTOR_LIMIT, and a whole one under the others, as LAPACK has it. */
bool expect_that(trial *t, bool condition, const char *complaint);
void expect_small(trial *t, const char *what, real error, real gauge, int limit);
void expect_close(trial *t, const char *what, matrix got, matrix wanted, real gauge, int limit);
void expect_orthonormal(trial *t, const char *what, matrix columns, int limit);
void expect_values(trial *t, matrix got, const real *wanted, real gauge, int limit);

/* |b - a x| / (|a| |x|), for each column. */
void expect_solution(trial *t, matrix a, matrix x);

static inline ag_dtype real_type(const trial *t)
{
    return facts_of(t->dtype)->part;
}

#endif
