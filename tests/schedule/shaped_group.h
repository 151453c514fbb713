/* Seeded groups in the shapes that fused kernels have forms for: stencils, records, long sums, rows
 * that are passed over several times, and pairs. */
#ifndef TESTS_SHAPED_GROUP_H
#define TESTS_SHAPED_GROUP_H

#include "random_group.h"

/* With AG_I32 or AG_I64, sample_interpret can run it. With AG_F32 or AG_F64, its terms are
 * fractions whose sums show their order. All its buffers hold integers, or the bits of its results.
 */
sample *sample_shaped(uint64_t seed, ag_dtype term_type);

#endif
