/* Indexing by arrays and masks, for the functions that are built on it. */
#ifndef OPS_INDEXING_H
#define OPS_INDEXING_H

#include "arrays.h"

/* take.c */

/* As read_indices, for a gather or a scatter that wraps them unless the mode is to clip. Where it
 * is to raise, this waits, unless they were checked before. */
lazy *check_indices(graph *g, const char *name, lazy *given, int64_t extent, ag_take_mode mode);

/* NumPy's take, on a checked axis and with such indices. */
lazy *lazy_take(graph *g, lazy *x, lazy *indices, int axis, ag_take_mode mode);

/* Along the first axis, where indices are clipped. */
static inline lazy *take_rows(graph *g, lazy *x, lazy *indices)
{
    return lazy_take(g, x, indices, 0, AG_TAKE_CLIP);
}

/* By a vector of indices, of which those past the end give `fill`. */
lazy *take_or_fill(graph *g, lazy *x, lazy *indices, int axis, ag_number fill);

ag_status take_mode_check(ag_take_mode mode);
ag_status arg_take_mode(call *c, int index, ag_take_mode *mode);

/* masks.c */

/* The length of a result that depends on data, and what pads it. */
typedef struct sizing {
    int64_t length; /* or BY_DATA */
    ag_number fill;
} sizing;

enum { BY_DATA = -1 };

ag_status sizing_read(const ag_length_options *options, sizing *s);

/* From the parameters `size` and `fill_value`, in that order. */
ag_status arg_sizing(call *c, int index, sizing *s);

/* Makes a length that is BY_DATA the number of truths in a mask, which waits. */
bool sizing_settle(graph *g, sizing *s, lazy *mask);

/* x's elements where the mask is true, both flattened. */
lazy *lazy_extract(graph *g, lazy *mask, lazy *x, sizing s);

/* The slices along an axis where a vector is true. */
lazy *lazy_compress(graph *g, lazy *mask, lazy *x, int axis, sizing s);

/* The places of a mask's truths, when it is flattened. */
lazy *lazy_flatnonzero(graph *g, lazy *mask, sizing s);

/* The index along one axis of each place in a flattened array. */
lazy *unravel_axis(graph *g, lazy *places, int ndim, const int64_t *shape, int axis);

ag_status run_nonzero(call *c);

/* selection.c */

/* The elements that a subscript with arrays picks. The view's axes from `first` on, `count` of
 * them, are indexed: all by one mask, or else each by checked indices, which broadcast together. */
typedef struct selection {
    lazy *view;
    int first, count;
    lazy *mask, *indices[AG_MAX_DIMS];
    ag_take_mode mode;
    bool is_unique; /* no element is picked twice */
} selection;

/* Every axis indexed, as many added, and an ellipsis. */
enum { MAX_INDICES = 2 * AG_MAX_DIMS + 1 };

ag_status selection_of(graph *g, lazy *x, int count, const ag_subscript *items, ag_take_mode mode,
                       selection *s);

/* Turns a mask into indices, which waits. Gives the shape of the elements that are picked. */
ag_status selection_measure(graph *g, selection *s, int *ndim, int64_t *shape);

/* Checked int64 indices, from 0 to below the extent. */
lazy *bring_into_range(graph *g, lazy *index, int64_t extent, ag_take_mode mode);

/* For a measured one: the sum of its indices times their strides, in units of `unit` elements. It
 * broadcasts over the indices' axes and `trailing` more. */
lazy *selection_offsets(graph *g, const selection *s, int64_t unit, int trailing);

lazy *selection_read(graph *g, selection s);

/* scatter.c */

/* Whether `from` may be written to `to` by `=`, or else by `+=` and its kin. */
ag_status check_assignment(lazy *to, lazy *from, bool is_augmented);

/* As `=` has it, leading axes of length 1 may be dropped. */
lazy *broadcast_assigned(graph *g, lazy *from, int ndim, const int64_t *shape);

ag_status selection_write(graph *g, selection s, lazy *values, ag_update update);

/* Writes the values to x's rows at a vector of indices, which are in range. */
ag_status scatter_rows(graph *g, lazy *x, lazy *indices, lazy *values, ag_update update,
                       bool is_unique);

#endif
