/* Joining, repeating, rolling and masking: rearrangements that copy. The views are in array.h. */
#ifndef ANYGPU_REARRANGE_H
#define ANYGPU_REARRANGE_H

#include "base.h"

AG_BEGIN_DECLS

/* ag_concatenate(AG_ARRAYS(a, b), 0, &joined) */
#define AG_ARRAYS(...) AG_LIST(const ag_array *, __VA_ARGS__)

AG_API ag_status ag_concatenate(int count, const ag_array *const *arrays, int axis, ag_array **out);
AG_API ag_status ag_stack(int count, const ag_array *const *arrays, int axis, ag_array **out);

typedef struct ag_repeat_options {
    size_t size;
    const int *axis; /* default: of the flattened array */
    /* One for each element along the axis, in place of `times`. Waits, to learn their sum. */
    const ag_array *counts;
    const int64_t *length; /* cuts or pads the axis to this length, and does not wait */
    const ag_number *fill; /* pads it; default 0 */
} ag_repeat_options;

/* 1 2 becomes 1 1 2 2 in ag_repeat, and 1 2 1 2 in ag_tile, whose counts are for the last axes. */
AG_API ag_status ag_repeat(const ag_array *x, int64_t times, const ag_repeat_options *options,
                           ag_array **out);
AG_API ag_status ag_tile(const ag_array *x, int count, const int64_t *times, ag_array **out);

/* Shifts axes[i] by shifts[i]. NULL axes roll the flattened array. */
AG_API ag_status ag_roll(const ag_array *x, int count, const int64_t *shifts, const int *axes,
                         ag_array **out);

/* Zero what lies above (tril) or below (triu) diagonal `k` of the last two axes. */
AG_API ag_status ag_tril(const ag_array *x, int64_t k, ag_array **out);
AG_API ag_status ag_triu(const ag_array *x, int64_t k, ag_array **out);

typedef enum ag_pad_mode {
    AG_PAD_CONSTANT = 0,
    AG_PAD_EDGE = 1,      /* 1 1 | 1 2 3 */
    AG_PAD_REFLECT = 2,   /* 3 2 | 1 2 3 */
    AG_PAD_SYMMETRIC = 3, /* 2 1 | 1 2 3 */
    AG_PAD_WRAP = 4,      /* 2 3 | 1 2 3 */
} ag_pad_mode;

typedef struct ag_pad_options {
    size_t size;
    ag_pad_mode mode;
    const ag_number *value; /* of a constant pad; default 0 */
} ag_pad_options;

/* The widths are one for every side; or before and after, for all axes or for each in turn. */
AG_API ag_status ag_pad(const ag_array *x, int count, const int64_t *widths,
                        const ag_pad_options *options, ag_array **out);

AG_END_DECLS

#endif
