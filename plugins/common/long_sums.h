/* Products with a long inner axis. A sum that adds its terms one by one drifts in proportion to
 * their number, so the axis is cut into ranges, whose sums are added as a tree. */
#ifndef COMMON_LONG_SUMS_H
#define COMMON_LONG_SUMS_H

#include "host.h"

/* An inner axis up to this length is left whole. */
enum { LONGEST_WHOLE_SUM = 1 << 14 };

/* The ranges to cut the inner axis into, for code that already shares each sum among so many
 * accumulators. It is 1 for integers, and their sums never take over an eighth as many elements as
 * the operands. */
int64_t long_sum_count_ranges(const ag_matmul_job *job, int64_t accumulators);

/* Runs a job whose c may be float32 where a and b are of a half type. */
typedef ag_status long_sum_fn(ag_context *context, const ag_matmul_job *job, void *data);

/* Runs the job with its ranges as one more batch axis. Declines if there is no room for that. */
ag_status long_sum_multiply(ag_context *context, const ag_matmul_job *job, int64_t ranges,
                            long_sum_fn *multiply, void *data);

#endif
