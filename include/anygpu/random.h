/* Random numbers from Philox4x32-10, a counter-based generator: element i of a result, in C order,
 * depends only on the seed, the stream, `offset + i` and the distribution. For those, uniform
 * numbers and integers have the same bits on every device and in every release.
 *
 * A draw that sets no option takes the next stream of its queue's generator, and so gives new
 * numbers each time. The system seeds that generator, unless ANYGPU_SEED is set. */
#ifndef ANYGPU_RANDOM_H
#define ANYGPU_RANDOM_H

#include "base.h"

AG_BEGIN_DECLS

typedef struct ag_random_options {
    size_t size;
    uint64_t seed;
    uint64_t stream; /* each is independent of the others: one for each rank, say, or each step */
    uint64_t offset; /* the elements of the stream to pass over */
    bool seeded;     /* use these three even if all are 0 */
} ag_random_options;

/* Restarts the queue's generator. The same seed gives the same later draws, on any queue. */
AG_API ag_status ag_queue_seed(ag_queue *queue, uint64_t seed);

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

/* With mean 1, in a real floating type: -log(1 - u) of the uniform numbers. */
AG_API ag_status ag_random_exponential(ag_queue *queue, ag_dtype dtype, int ndim,
                                       const int64_t *shape, const ag_random_options *options,
                                       ag_array **out);

/* The integers from 0 to count - 1 in random order, as int64. */
AG_API ag_status ag_random_permutation(ag_queue *queue, int64_t count,
                                       const ag_random_options *options, ag_array **out);

typedef struct ag_choice_options {
    size_t size;
    const ag_random_options *random;
    const ag_array *probabilities; /* of each integer; waits, to check that they add up to 1 */
    bool without_replacement;
} ag_choice_options;

/* Integers from 0 to count - 1, as int64. ag_take makes a sample of an array from them. */
AG_API ag_status ag_random_choice(ag_queue *queue, int64_t count, int ndim, const int64_t *shape,
                                  const ag_choice_options *options, ag_array **out);

AG_END_DECLS

#endif
