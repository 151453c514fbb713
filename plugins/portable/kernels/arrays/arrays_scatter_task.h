/* What the host tells the kernels that scatter and compact. Offsets are in bytes. */
#ifndef AG_ARRAYS_SCATTER_TASK_H
#define AG_ARRAYS_SCATTER_TASK_H

#include "arrays_tasks.h"

/* As ag_reduction numbers them. */
enum { SCATTER_ASSIGN, SCATTER_ADD, SCATTER_MULTIPLY, SCATTER_MINIMUM, SCATTER_MAXIMUM };

/* A block of a sorted scatter has 2^RUN_BITS blocks of the level below. */
#define RUN_BITS 5

/* The steps of a scatter with atomics. All must finish one before any begins the next. */
enum { PHASE_CLEAR, PHASE_COMPARE, PHASE_WRITE, PHASE_FINISH };

#define GROUP_SUMS 1536 /* at most */

typedef struct scatter_task {
    item_range items;
    long indices, values, target;
    long count, extent, width, row_stride, column_stride;
    /* For extremes, how bits are put in order: a float's sign, or else the bits to flip; and how
     * many NaNs there are of each sign. */
    unsigned long sign, flip, nans;
    int index_bytes, bytes, wraps, combine;
    int first_phase, last_phase;
    int levels, writes_level; /* of blocks whose totals are known; whether it adds the next */
    int sum_bits;             /* of a term in fixed point */
    int group_sums;           /* the 64-bit words that each group adds to in its own memory, or 0 */
} scatter_task;

/* The elements of a mask that a thread takes at once. */
#define COMPACT_ITEMS 16

/* Each of `groups` takes `span` elements, which are whole tiles. */
typedef struct compact_task {
    long mask, source, output;
    long count, length, span;
    unsigned long fill[2];
    int groups, bytes, has_source, unused;
} compact_task;

#endif
