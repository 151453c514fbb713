/* A fused group: elementwise work and reductions that run as one kernel. The scheduler makes
 * groups. portable.so compiles them, and the core can lower any of them to the public jobs.
 *
 * A group is a scalar program that runs at every point of a domain. It names no memory and no
 * number: each run is given an address for each buffer, and the scalars. */
#ifndef SHARED_GROUP_H
#define SHARED_GROUP_H

#include <anygpu/plugin.h>

enum {
    GROUP_MAX_VALUES = 1024,
    GROUP_MAX_COORDINATES = 48,
    GROUP_MAX_BUFFERS = 32,
    GROUP_MAX_SCALARS = 96,
    GROUP_MAX_STORES = 32,
    GROUP_MAX_REDUCTIONS = 16,
    GROUP_MAX_DRAWS = 8,
};

/* Index variables are numbered: the domain's axes from 0, and the coordinates from here. */
enum { FIRST_COORDINATE = AG_MAX_DIMS };

/* offset + the sum of step times variable, in elements. Variables rise, no step is 0, and the
 * unused terms are zeros, so equal functions have equal bytes. */
typedef struct affine {
    int64_t offset;
    int64_t steps[AG_MAX_DIMS];
    uint8_t variables[AG_MAX_DIMS];
    int64_t count;
} affine;

/* How any integer is brought into the range from 0 to extent - 1, as in NumPy's pad. */
typedef enum fold_mode {
    FOLD_CLAMP,
    FOLD_WRAP,
    FOLD_REFLECT,   /* 2 1 | 0 1 2 3 | 2 1 */
    FOLD_SYMMETRIC, /* 1 0 | 0 1 2 3 | 3 2 */
} fold_mode;

/* An index variable that is not an axis: a roll, a pad, a part of a concatenation, or a gather. */
typedef struct coordinate {
    fold_mode mode;
    int64_t extent; /* at least 2 */
    /* A gather folds this value, an int32 or int64, by clamping or wrapping. Else it is -1. */
    int value;
    /* Otherwise offset + step * variable is folded, where that is an axis or an earlier coordinate.
     */
    int variable;
    int64_t offset, step;
    uint8_t axes; /* a bit for each axis that it varies along */
} coordinate;

typedef enum group_value_kind {
    GROUP_SCALAR, /* scalars[source] */
    GROUP_IOTA,   /* the index, as an int64 */
    GROUP_LOAD,   /* the element of buffers[source] at the index */
    GROUP_DRAW,   /* the element of draws[source] at the index */
    GROUP_APPLY,  /* the ag_op `op` on `args`, typed as in an ag_node; no input and no scalar */
    GROUP_SELECT, /* args[0] where the index, which has one term, is negative; else args[1] */
    /* The ag_reduction `op` of args[0] over all the reduced axes, whose identity is
     * scalars[source]. The ARG forms take each term's position from args[1], which is an iota. */
    GROUP_REDUCE,
} group_value_kind;

/* It uses only earlier values, through coordinates too. Every value can be computed at every point:
 * no index leaves its buffer, even in the argument that a select does not take. */
typedef struct group_value {
    uint8_t kind, op, dtype;
    uint8_t axes;      /* a bit for each axis that it varies along */
    uint8_t pass;      /* the most reductions on one path to it, itself included */
    uint8_t arg_count; /* the rest of `args` are 0 */
    uint16_t args[3];
    uint16_t source;
    uint16_t index; /* into the group's `indices`, for the kinds that have one */
} group_value;

/* Each buffer is either read or written. All loads see memory as it was before the group ran. */
typedef struct group_buffer {
    ag_dtype dtype;
    bool is_written;
    /* Whether a written buffer is the same memory as one that is read. Then an element that is both
     * read and written is so at one point alone, by a store that runs over all the axes. */
    bool is_in_place;
    /* If it is in place: a bit for each read buffer that is that memory. 0 says any may be. */
    uint32_t overwrites;
} group_buffer;

/* Its index varies along all the axes, or along just the kept ones, as its value then does at most.
 * It may hold coordinates that wrap an axis. No element is stored twice. */
typedef struct group_store {
    uint16_t buffer, value, index;
} group_store;

/* The elements of an ag_random_job that is never stored. */
typedef struct group_draw {
    ag_distribution distribution;
    ag_dtype dtype;
    int scalar; /* whose two words are the seed and the stream */
    uint64_t offset, low, span;
    int64_t count;
} group_draw;

/* The kept axes come first, then the reduced ones. Within each set, axes that can be merged are
 * merged, extents of 1 are dropped, and the one that is closest in memory is last. There may be no
 * axis at all. There are reduced axes only if some value reduces. Every value leads to a store. */
typedef struct group {
    int ndim, kept_ndim;
    int64_t shape[AG_MAX_DIMS];
    int value_count, index_count, coordinate_count, buffer_count, store_count, draw_count;
    int scalar_count;
    group_value *values;
    affine *indices;
    coordinate *coordinates;
    group_buffer *buffers;
    group_store *stores;
    group_draw *draws;
} group;

/* What one run of a group works on. Each address is a multiple of 64 bytes from its buffer's start,
 * and may lie before it where all the indices make up for that. */
typedef struct group_arguments {
    const ag_address *buffers;
    const ag_scalar *scalars;
} group_arguments;

/* How portable.so runs a group. It depends on the group and the device alone. */
typedef struct group_plan group_plan;

/* The groups that can be fused into a job, its ends, are numbered: first a prologue for each of its
 * first inputs, and then the epilogue. A middle leads from the job's result to the input of a
 * second job of its domain, the sequel, whose result the epilogue then takes. */
enum { MOST_PROLOGUES = 2, EPILOGUE = MOST_PROLOGUES, MIDDLE, END_COUNT };

/* An end shares one temporary with its job, through the buffer `link`. A prologue only stores that,
 * and does not reduce. An epilogue loads it through one value. Either way, the index visits each
 * element once, by steps that are positive and with no coordinate. A middle is an epilogue whose
 * one store has the index and the type of that load. */
typedef struct job_end {
    const group *fused; /* or NULL */
    int link;
    const void *sequel; /* of a middle */
} job_end;

/* How portable.so runs a job with its ends. It depends on them and the device alone. */
typedef struct job_plan job_plan;

#endif
