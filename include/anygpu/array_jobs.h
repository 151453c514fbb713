/* The jobs that scan, sort, index and draw random numbers. Part of plugin.h; jobs.h has the rules.
 */
#ifndef ANYGPU_ARRAY_JOBS_H
#define ANYGPU_ARRAY_JOBS_H

#include "jobs.h"

AG_BEGIN_DECLS

/* Running sums or products along the middle axis. Both are C-contiguous, of shape (outer, length,
 * inner), and either do not overlap or are at one address. */
typedef struct ag_scan_job {
    size_t size;
    ag_reduction combine; /* AG_REDUCE_ADD or AG_REDUCE_MULTIPLY */
    ag_dtype dtype;       /* of 32 bits or more */
    int64_t outer, length, inner;
    ag_address input, output;
} ag_scan_job;

/* A stable sort of each row, in sort.h's order. All are C-contiguous, of shape (rows, length), and
 * do not overlap. An output that is not wanted has no buffer. */
typedef struct ag_sort_job {
    size_t size;
    ag_dtype dtype; /* an integer or real type of 32 or 64 bits */
    int64_t rows, length;
    ag_address input;
    ag_address values, positions; /* the positions are int64 */
    int bits; /* all of the type's, or for integers a width that holds every value */
    /* With a count, which is at most AG_MAX_RANKS, only the values at these places of each sorted
     * row are wanted: `values` has the shape (rows, rank_count). The ranks are int64, and are
     * clipped. Rows are shorter than 2^31. */
    ag_address ranks;
    int64_t rank_count;
} ag_sort_job;

enum { AG_MAX_RANKS = 32 };

/* places[i] = how many of `sorted` come before values[i], or with `right`, do not come after it.
 * All are contiguous vectors; the places are int64. */
typedef struct ag_search_job {
    size_t size;
    ag_dtype dtype; /* of 32 bits or more */
    bool right;
    int64_t length, count; /* of sorted, and of the values */
    ag_address sorted, values, places;
} ag_search_job;

/* Each element of the output is that of `source`, moved on by its index times `stride` elements.
 * The indices are int64. One outside 0 to extent - 1 is taken modulo the extent if `wraps`, else as
 * the nearer end. The output is C-contiguous, and overlaps nothing. */
typedef struct ag_gather_job {
    size_t size;
    int ndim;
    int64_t shape[AG_MAX_DIMS];
    ag_operand source, indices;
    int64_t stride;
    ag_address output;
    int64_t extent;
    bool wraps;
} ag_gather_job;

/* Row i of the values goes to row indices[i] of the target, a C-contiguous matrix of shape (extent,
 * width) that overlaps nothing. Indices are brought into range as in a gather. Where they repeat,
 * the last row wins, or all are combined; either way every run gives the same bits. */
typedef struct ag_scatter_job {
    size_t size;
    int64_t count, extent, width;
    ag_operand indices; /* a contiguous vector of int32 or int64 */
    ag_operand values;  /* of shape (count, width), and of the target's type */
    ag_address target;
    /* AG_REDUCE_NONE assigns. Adding, multiplying, the minimum and the maximum take in the target's
     * own value, and need a type of 32 bits or more. */
    ag_reduction combine;
    bool wraps;
    bool is_unique; /* no row is named twice */
} ag_scatter_job;

/* The elements of `source` where the mask is true, in order; with no source, their positions as
 * int64. All are contiguous vectors. The output takes the first `length`, and `fill` after them. */
typedef struct ag_compact_job {
    size_t size;
    int64_t count, length;
    ag_address mask, source, output;
    ag_scalar fill;
    ag_dtype dtype; /* of the source and the output */
} ag_compact_job;

/* totals[b] = the sum of the weights whose index is b. All are contiguous vectors; the indices are
 * int64, from 0 to bins - 1. With no buffer, each weight is 1. */
typedef struct ag_count_job {
    size_t size;
    ag_dtype dtype; /* of the weights and the totals: AG_F32 or AG_F64, or with no weights AG_I64 */
    int64_t count, bins;
    ag_address indices, weights, totals;
} ag_count_job;

typedef enum ag_distribution {
    AG_DISTRIBUTION_UNIFORM = 0,
    AG_DISTRIBUTION_NORMAL = 1,
    AG_DISTRIBUTION_INTEGERS = 2,
} ag_distribution;

/* Fills a contiguous vector as random.h says, with the bits that the manual specifies. */
typedef struct ag_random_job {
    size_t size;
    ag_distribution distribution;
    ag_dtype dtype;
    uint64_t seed, stream, offset;
    uint64_t low, span; /* integers: from low to low + span, both included, modulo 2^64 */
    int64_t count;
    ag_address output;
} ag_random_job;

AG_END_DECLS

#endif
