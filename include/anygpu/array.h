/* Arrays, and the views that share their memory. An array's type and layout never change. */
#ifndef ANYGPU_ARRAY_H
#define ANYGPU_ARRAY_H

#include "base.h"

AG_BEGIN_DECLS

/* Releasing does not wait, and is safe while work on the array is queued. NULL is ignored. */
AG_API ag_array *ag_array_retain(ag_array *x);
AG_API void ag_array_release(ag_array *x);

/* Pointers that these return live as long as the array. Of NULL they give 0 or NULL. */
AG_API ag_queue *ag_array_queue(const ag_array *x);
AG_API ag_dtype ag_array_dtype(const ag_array *x);
AG_API int ag_array_ndim(const ag_array *x);
AG_API const int64_t *ag_array_shape(const ag_array *x);
AG_API const int64_t *ag_array_strides(const ag_array *x); /* in elements */
AG_API int64_t ag_array_size(const ag_array *x);           /* in elements */

typedef enum ag_index_kind {
    AG_INDEX_RANGE = 0,    /* start:stop:step */
    AG_INDEX_AT = 1,       /* start; drops the axis */
    AG_INDEX_NEW_AXIS = 2, /* None */
    AG_INDEX_ELLIPSIS = 3, /* ... */
} ag_index_kind;

/* One item of a NumPy subscript. Negative positions count from the end. */
typedef struct ag_index {
    ag_index_kind kind;
    int64_t start, stop, step;
} ag_index;

#define AG_OPEN INT64_MIN /* a start or stop that is left out */
#define AG_RANGE(start, stop, step)                                                                \
    AG_VALUE_(ag_index, AG_INDEX_RANGE, (int64_t)(start), (int64_t)(stop), (int64_t)(step))
#define AG_ALL AG_RANGE(AG_OPEN, AG_OPEN, 1)
#define AG_AT(position) AG_VALUE_(ag_index, AG_INDEX_AT, (int64_t)(position), 0, 0)
#define AG_NEW_AXIS AG_VALUE_(ag_index, AG_INDEX_NEW_AXIS, 0, 0, 0)
#define AG_ELLIPSIS AG_VALUE_(ag_index, AG_INDEX_ELLIPSIS, 0, 0, 0)
#define AG_INDEX(...) AG_LIST(ag_index, __VA_ARGS__)

/* x[2, 1::2] is ag_slice(x, AG_INDEX(AG_AT(2), AG_RANGE(1, AG_OPEN, 2)), &view). */
AG_API ag_status ag_slice(const ag_array *x, int count, const ag_index *index, ag_array **view);

/* One extent may be -1. A view where the strides allow one, else a copy. */
AG_API ag_status ag_reshape(const ag_array *x, int ndim, const int64_t *shape, ag_array **view);

/* NULL axes reverse the order of all. */
AG_API ag_status ag_transpose(const ag_array *x, int count, const int *axes, ag_array **view);

/* Swaps the last two axes. */
AG_API ag_status ag_matrix_transpose(const ag_array *x, ag_array **view);

/* NULL axes flip all. */
AG_API ag_status ag_flip(const ag_array *x, int count, const int *axes, ag_array **view);

/* A view that repeats elements cannot be written into. */
AG_API ag_status ag_broadcast_to(const ag_array *x, int ndim, const int64_t *shape,
                                 ag_array **view);

/* Drops the two axes, and appends the diagonal that lies `offset` above the main one. */
AG_API ag_status ag_diagonal(const ag_array *x, int64_t offset, int axis1, int axis2,
                             ag_array **view);

/* Shortens each of the axes to the number of places that its window can take, and appends an axis
 * for each window. NULL axes are all, in order. Windows that overlap cannot be written into. */
AG_API ag_status ag_sliding_window_view(const ag_array *x, int count, const int64_t *windows,
                                        const int *axes, ag_array **view);

AG_END_DECLS

#endif
