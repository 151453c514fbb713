/* What a function of the language is given, and how it reads its arguments. */
#ifndef TABLE_CALL_H
#define TABLE_CALL_H

#include "table.h"

#include <anygpu/anygpu.h>

/* A function that succeeds has given its result in one of two ways. */
typedef struct call {
    heap *heap;
    const function *function;
    value *args[MAX_PARAMETERS]; /* by parameter; NULL where none was given */
    ag_array **out;              /* for a new handle, from a public function */
    value result;                /* for anything else: several results are a tuple */
    uint32_t
        scalar_parameters; /* a bit for each that only became a scalar, as TAKES_SCALARS says */

    /* About the whole text. */
    bool allow_tf32;
    bool text_assigns; /* to elements, so that arrays may change */
    uint64_t *draws;   /* how many random draws came before */
} call;

static inline graph *call_graph(const call *c)
{
    return &c->heap->graph;
}

static inline ag_queue *call_queue(const call *c)
{
    return call_graph(c)->queue;
}

/* Delivers what a lazy function returned, which may be NULL. */
static inline ag_status call_return(call *c, lazy *x)
{
    return value_of_lazy(c->heap, x, &c->result);
}

ag_status call_return_tuple(call *c, int count, lazy *const *items);
ag_status call_return_shape(call *c, int ndim, const int64_t *shape);

/* Whether the argument was given, and is not None. */
static inline bool arg_given(const call *c, int index)
{
    return c->args[index] && c->args[index]->kind != VALUE_NONE;
}

/* Sets the message "`axis` must be an integer, not a float". */
void arg_complain(const call *c, int index, const char *wanted, const value *got);
#define FAIL_ARG(c, index, wanted, got) (arg_complain(c, index, wanted, got), AG_ERR_ARGUMENT)

/* An array, or a number that stays weak. */
static inline ag_status arg_operand(call *c, int index, lazy **x)
{
    return value_to_operand(c->heap, c->args[index], x);
}

/* An array, made of whatever stands for one. */
ag_status arg_array(call *c, int index, lazy **x);

/* The first argument, of a function that assigns to it. It is also the result. */
ag_status arg_target(call *c, lazy **x);

/* Leaves *x as it is where the argument was not given, or is None. */
ag_status arg_optional_array(call *c, int index, lazy **x);

/* The items of a tuple or list, or an array's rows, as arrays in a new sequence that is not sealed.
 */
ag_status arg_arrays(call *c, int index, sequence **arrays);

/* The first two arguments as arrays. */
ag_status arg_two_arrays(call *c, lazy **a, lazy **b);

/* As arg_array, but flattened where the argument at `axis` is None. */
ag_status arg_array_for_axis(call *c, int index, int axis, const ag_array **x);

typedef struct integers {
    int count;
    int64_t items[AG_MAX_DIMS];
} integers;

typedef struct axis_list {
    const int *axes; /* `items`, or NULL where none were given */
    int count;
    int items[AG_MAX_DIMS];
} axis_list;

/* These leave the default in their result where an optional argument was not given, or is None.
 * A 0-d array serves as a number, and one integer as a list of one. */
ag_status arg_number(call *c, int index, ag_number *number);
ag_status arg_real(call *c, int index, double *real);
ag_status arg_bool(call *c, int index, bool *truth);
ag_status arg_integer(call *c, int index, int64_t *integer);
ag_status arg_integers(call *c, int index, integers *list);
ag_status arg_axis(call *c, int index, int *axis);
ag_status arg_axes(call *c, int index, axis_list *list);
ag_status arg_dtype(call *c, int index, ag_dtype *dtype);

/* For options that point to a number: *given becomes `real` where there is one. */
ag_status arg_optional_real(call *c, int index, double *real, const double **given);

/* For options that point to their axis: *given is `axis`, or NULL where there is none. */
ag_status arg_optional_axis(call *c, int index, int *axis, const int **given);

/* The two items of a tuple or list. To read one as an argument, store it in the argument's place.
 */
ag_status arg_pair(call *c, int index, const char *wanted, value pair[2]);

/* One of several strings, given as its place among them. */
ag_status arg_choice(call *c, int index, int count, const char *const *choices, int *choice);

#endif
