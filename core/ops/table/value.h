/* The values of the expression language, and the conversions between them. None ever changes. */
#ifndef TABLE_VALUE_H
#define TABLE_VALUE_H

#include "core/ops/compose.h"

/* Limits on one tuple or list, counting those inside it. All the tuples and lists that a run makes
 * last until its end, so together they may have no more items than one. */
enum { MAX_SEQUENCE_DEPTH = 32, MAX_SEQUENCE_ITEMS = 1 << 20 };

/* Stands in for Python's unbounded integers, so that `2**64 - 1` has a value. Its size stays below
 * 2^WIDE_BITS, so that adding or negating cannot overflow. */
__extension__ typedef __int128 wide_int;
enum { WIDE_BITS = 126 };

/* For a number that is whole. */
static inline wide_int number_wide_value(const ag_number *whole)
{
    if (whole->kind == AG_NUMBER_BOOL)
        return whole->integer != 0;
    return whole->kind == AG_NUMBER_UINT ? (wide_int)(uint64_t)whole->integer : whole->integer;
}

/* Part of a text; not terminated. */
typedef struct span {
    const char *start;
    int length;
} span;

typedef enum value_kind {
    VALUE_ABSENT,
    VALUE_NONE,
    VALUE_ELLIPSIS,
    VALUE_NUMBER,
    VALUE_WIDE, /* an integer that no 64-bit type holds */
    VALUE_ARRAY,
    VALUE_DTYPE,
    VALUE_STRING,
    VALUE_TUPLE,
    VALUE_LIST,
    VALUE_SLICE, /* a sequence of start, stop and step */
} value_kind;

typedef struct value {
    value_kind kind;
    bool is_literal; /* a number that depends on the text alone */
    uint8_t formula; /* how a number follows from the arguments: see graph/formulas.h */
    union {
        ag_number number;
        wide_int wide;
        lazy *array; /* never weak */
        ag_dtype dtype;
        span string;
        const struct sequence *sequence;
    };
} value;

typedef struct sequence {
    struct sequence *older;
    int count;
    int depth, total; /* with the sequences inside it */
    bool holds_arrays;
    int holders; /* it holds its items while it has any */
    value items[];
} sequence;

/* Where the values of one evaluation live. */
typedef struct heap {
    graph graph;
    sequence *newest;
    int item_count; /* of all its sequences */
} heap;

void heap_begin(heap *h, ag_queue *queue);

/* Frees its sequences. The graph is ended apart. */
void heap_free(heap *h);

/* The graph holds a new array only until the step that made it is over. To last longer, a value is
 * retained. */
void value_retain(const value *v);
void value_release(const value *v);

static inline value value_of_number(ag_number number)
{
    return (value){.kind = VALUE_NUMBER, .number = number};
}

static inline bool value_is_number(const value *v)
{
    return v->kind == VALUE_NUMBER || v->kind == VALUE_WIDE;
}

static inline bool value_is_sequence(const value *v)
{
    return v->kind == VALUE_TUPLE || v->kind == VALUE_LIST;
}

/* Whether it stands for an array that is not 0-d. */
static inline bool value_has_axes(const value *v)
{
    return value_is_sequence(v) || (v->kind == VALUE_ARRAY && v->array->ndim > 0);
}

value value_of_integer(wide_int integer);

/* Gives an integer or a bool as such; false for any other value. */
bool value_get_integer(const value *v, wide_int *integer);

/* What the value is, for a message: "a string". */
const char *value_describe(const value *v);

/* Takes what a lazy function returned, which may be NULL. A weak number gets its default type. */
ag_status value_of_lazy(heap *h, lazy *x, value *result);

/* Takes over a handle that was just made. */
ag_status value_adopt(heap *h, ag_array *x, value *result);

/* A sequence is made by filling in the items of a new one, and then sealing it. */
ag_status sequence_new(heap *h, int64_t count, sequence **made);
ag_status sequence_seal(sequence *made, value_kind kind, value *result);

/* The operand of an elementwise function: numbers stay weak, and sequences become arrays. */
ag_status value_to_operand(heap *h, const value *v, lazy **x);

/* As NumPy's asarray. */
ag_status value_to_array(heap *h, const value *v, ag_dtype dtype, value *result);

/* The same with its own type. */
ag_status value_get_array(heap *h, const value *v, const ag_array **array);

/* What iterating gives: a sequence's items, or an array's views along its first axis. */
ag_status value_items(heap *h, const value *v, const sequence **items);

/* Turns a 0-d array into a plain number, which waits for the device. Leaves other values alone. */
ag_status value_fetch_number(heap *h, value *v);

#endif
