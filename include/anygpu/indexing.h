/* Masks, and arrays of indices of any integer type. No index ever reaches memory outside its array.
 */
#ifndef ANYGPU_INDEXING_H
#define ANYGPU_INDEXING_H

#include "array.h"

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

/* Writes the values, which broadcast, to where ag_take_along_axis would read. */
AG_API ag_status ag_put_along_axis(ag_array *x, const ag_array *indices, const ag_array *values,
                                   const ag_take_options *options);

/* One item of a subscript: an array of indices or a mask, or else `index`. */
typedef struct ag_subscript {
    const ag_array *array;
    ag_index index;
} ag_subscript;

/* x[rows, 1:] is AG_SUBSCRIPT(AG_BY(rows), AG_BY_INDEX(AG_RANGE(1, AG_OPEN, 1))). */
#define AG_SUBSCRIPT(...) AG_LIST(ag_subscript, __VA_ARGS__)
#define AG_BY(array) AG_VALUE_(ag_subscript, array, AG_ALL)
#define AG_BY_INDEX(...) AG_VALUE_(ag_subscript, NULL, __VA_ARGS__)

/* How a value is written. The others are NumPy's add.at and its kin. */
typedef enum ag_update {
    AG_UPDATE_ASSIGN = 0, /* where an index repeats, its last value wins */
    AG_UPDATE_ADD = 1,
    AG_UPDATE_MULTIPLY = 2,
    AG_UPDATE_MINIMUM = 3,
    AG_UPDATE_MAXIMUM = 4,
} ag_update;

typedef struct ag_subscript_options {
    size_t size;
    ag_take_mode mode;
    ag_update update; /* for ag_setitem */
} ag_subscript_options;

/* x[...], by NumPy's rules of advanced indexing. A mask waits, to learn the result's length. */
AG_API ag_status ag_getitem(const ag_array *x, int count, const ag_subscript *items,
                            const ag_subscript_options *options, ag_array **out);

/* x[...] = values, which broadcast. One device gives the same bits every time. A mask waits, unless
 * it is the only array and all the elements that it picks get the same values. */
AG_API ag_status ag_setitem(ag_array *x, int count, const ag_subscript *items,
                            const ag_array *values, const ag_subscript_options *options);

/* For a result whose length depends on data. By default the call waits, once, to learn it. */
typedef struct ag_length_options {
    size_t size;
    const int64_t *length; /* cuts or pads the result to this length, and does not wait */
    const ag_number *fill; /* pads it; default 0 */
} ag_length_options;

/* The indices of the elements that are not zero, in C order, as int64. The shape is (axes, length)
 * from ag_nonzero, and (length, axes) from ag_argwhere. */
AG_API ag_status ag_nonzero(const ag_array *x, const ag_length_options *options, ag_array **out);
AG_API ag_status ag_argwhere(const ag_array *x, const ag_length_options *options, ag_array **out);

/* A vector of x's elements where the condition, of the same size, is not zero. */
AG_API ag_status ag_extract(const ag_array *condition, const ag_array *x,
                            const ag_length_options *options, ag_array **out);

typedef struct ag_bincount_options {
    size_t size;
    const ag_array *weights; /* to add up, as float64, in place of counting */
    int64_t minlength;
} ag_bincount_options;

/* How often each of 0 to max(x) occurs in a vector, as int64. Waits to learn that length, unless x
 * is known to lie below minlength. A negative value is AG_ERR_INDEX. */
AG_API ag_status ag_bincount(const ag_array *x, const ag_bincount_options *options, ag_array **out);

AG_END_DECLS

#endif
