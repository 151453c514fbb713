/* Arrays of indices, of any integer type. No index ever reaches memory outside its array. */
#ifndef ANYGPU_INDEXING_H
#define ANYGPU_INDEXING_H

#include "base.h"

AG_BEGIN_DECLS

/* What an index out of range does. */
typedef enum ag_take_mode {
    /* Negative ones count from the end. The call waits, and one that is still out of range is
     * AG_ERR_INDEX, whose message names the first. */
    AG_TAKE_RAISE = 0,
    AG_TAKE_WRAP = 1, /* modulo the extent; does not wait */
    AG_TAKE_CLIP = 2, /* the nearer end; does not wait */
} ag_take_mode;

typedef struct ag_take_options {
    size_t size;
    /* Default: of the flattened array for take, and the last for take_along_axis. */
    const int *axis;
    ag_take_mode mode;
} ag_take_options;

/* The indices' axes take the place of the chosen one. */
AG_API ag_status ag_take(const ag_array *x, const ag_array *indices, const ag_take_options *options,
                         ag_array **out);

/* The indices have as many axes as x, and broadcast with it on all but the chosen one. */
AG_API ag_status ag_take_along_axis(const ag_array *x, const ag_array *indices,
                                    const ag_take_options *options, ag_array **out);

typedef struct ag_bincount_options {
    size_t size;
    const ag_array *weights; /* to add up, as float64, in place of counting */
    int64_t minlength;
} ag_bincount_options;

/* How often each of 0 to max(x) occurs in a vector, as int64. Waits, to learn that length; a
 * negative value is AG_ERR_INDEX. */
AG_API ag_status ag_bincount(const ag_array *x, const ag_bincount_options *options, ag_array **out);

AG_END_DECLS

#endif
