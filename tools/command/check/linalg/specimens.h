/* Matrices that are hard on purpose, in families that suit each routine. */
#ifndef CHECK_LINALG_SPECIMENS_H
#define CHECK_LINALG_SPECIMENS_H

#include "matrix.h"

/* What a specimen is made for. */
typedef struct mould {
    ag_dtype dtype;
    int64_t rows, columns;
    enum structure { GENERAL, HERMITIAN, DEFINITE } structure;
} mould;

/* The i-th of n singular values or eigenvalues. */
typedef real spectrum_fn(int64_t i, int64_t n, real eps);

typedef struct specimen {
    const char *name;
    spectrum_fn *spectrum; /* between random unitary matrices; or else */
    matrix (*make)(checker *c, const mould *shape);
    int extreme; /* 1: scaled to near overflow; -1: to near underflow */
} specimen;

typedef struct family {
    enum structure structure;
    int count;
    const specimen *members; /* the first is dense and benign */
} family;

extern const family BENIGN, INVERTIBLE, TRIANGULAR, POSITIVE_DEFINITE, ANY_HERMITIAN, ANY_SQUARE,
    ANY_RANK;

/* No singular value is small without being zero, but for rounding and the columns' units. */
extern const family FULL_RANK, CLEAR_RANK, CLEAR_HERMITIAN_RANK;

/* With entries that the type can hold. */
matrix make_specimen(checker *c, const specimen *kind, const mould *shape);

/* A power of two that leaves room for a factor of 1 / epsilon before overflow or underflow. */
real extreme_scale(ag_dtype dtype, int direction);

#endif
