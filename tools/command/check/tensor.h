/* An array as the host knows it, and its twin on the device.
 *
 * The twin is a view inside a larger array that is full of poison (NaN, for floats). That array
 * moves only by whole copies, which need no kernel. When the case ends, every byte of it that was
 * not given out for writing must be as it was. */
#ifndef CHECK_TENSOR_H
#define CHECK_TENSOR_H

#include "checker.h"

typedef enum axis_order { ORDER_C, ORDER_LAST_TWO_SWAPPED, ORDER_REVERSED } axis_order;

/* Where a view's elements lie. Its axes are counted as they lie in memory. */
typedef struct layout {
    const char *name;
    axis_order order;
    int shift;   /* elements from an aligned address to the first */
    int padding; /* unused positions at the end of every axis */
    int gap;     /* unused elements after each one on the last axis */
    bool flipped;
} layout;

extern const layout DENSE, SHIFTED, PADDED, STRIDED, FLIPPED, TRANSPOSED, PADDED_TRANSPOSED,
    FORTRAN;

/* A shape that can stand in a table. */
typedef struct extents {
    int ndim;
    int64_t shape[AG_MAX_DIMS];
} extents;

#define EXTENTS(...)                                                                               \
    {                                                                                              \
        AG_COUNT_(int64_t, __VA_ARGS__),                                                           \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

typedef struct tensor {
    ag_dtype dtype;
    int ndim;
    int64_t shape[AG_MAX_DIMS], size;
    value *values; /* in C order: what an input holds, or what a result should */
    real *gauges;  /* optional, for results: the magnitude that each error is measured against */

    ag_array *array;
    ag_array *base;       /* NULL for a result that the library allocates */
    unsigned char *image; /* what was uploaded to the base */
    int64_t origin, strides[AG_MAX_DIMS];
    bool is_written;
} tensor;

/* These live on the host alone, until the case ends. */
tensor *new_tensor(checker *c, ag_dtype dtype, int ndim, const int64_t *shape);
tensor *tensor_like(checker *c, const tensor *t);

/* Any integers, or floats between -1 and 1. */
tensor *random_tensor(checker *c, ag_dtype dtype, int ndim, const int64_t *shape);

/* tensor_of(c, AG_F32, AG_SHAPE(2), AG_LIST(double, 1, 2)) */
tensor *tensor_of(checker *c, ag_dtype dtype, int ndim, const int64_t *shape, int count,
                  const double *values);

/* Puts t's values on the device, as an input. */
ag_array *place(checker *c, tensor *t, const layout *how);

/* The `out` for a call that should give t: a view full of poison, or with no layout a new array. */
ag_array **result(checker *c, tensor *t, const layout *how);

/* The `out` for a call that writes over an input. Set t's values to the new ones afterwards. */
ag_array **overwrite(tensor *t);

/* What the device holds for t, in C order. NULL where that or the case has failed. */
const value *fetch(checker *c, const tensor *t);

/* Steps through a shape in C order. After the last index it starts again. */
void next_index(int ndim, const int64_t *shape, int64_t *index);

/* The element of t at an index of `ndim` axes, to which t is broadcast. */
value *element_at(const tensor *t, int ndim, const int64_t *index);

typedef struct list_text {
    char text[120];
} list_text;

/* "(2, 3)" */
list_text show_list(int count, const int64_t *items);

#endif
