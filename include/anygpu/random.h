/* Random numbers from Philox4x32-10, a counter-based generator: there is no state, and element i of
 * a result, in C order, depends only on the seed, the stream, `offset + i` and the distribution.
 * Uniform numbers and integers have the same bits on every device and in every release. */
#ifndef ANYGPU_RANDOM_H
#define ANYGPU_RANDOM_H

#include "base.h"

AG_BEGIN_DECLS

typedef struct ag_random_options {
    size_t size;
    uint64_t seed;
    uint64_t stream; /* each is independent of the others: one for each rank, say, or each step */
    uint64_t offset; /* the elements of the stream to pass over */
} ag_random_options;

/* From 0 up to but not including 1, in a real floating type. */
AG_API ag_status ag_random_uniform(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                                   const ag_random_options *options, ag_array **out);

/* With mean 0 and variance 1, in a real floating type. Devices differ by their rounding. */
AG_API ag_status ag_random_normal(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                                  const ag_random_options *options, ag_array **out);

/* From `low` up to but not including `high`, each equally likely. A NULL low is 0, and a NULL high
 * lies just past the type's greatest value. */
AG_API ag_status ag_random_integers(ag_queue *queue, const ag_number *low, const ag_number *high,
                                    ag_dtype dtype, int ndim, const int64_t *shape,
                                    const ag_random_options *options, ag_array **out);

AG_END_DECLS

#endif
