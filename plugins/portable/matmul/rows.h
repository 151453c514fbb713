/* Products with a short k whose rows an epilogue reduces: kernels/matmul/matmul_rows.h. */
#ifndef MATMUL_ROWS_H
#define MATMUL_ROWS_H

#include "plugins/portable/fused/ends.h"

/* Whether the kernel takes the job with this epilogue, whose splits it then sets. */
bool rows_answer(const ag_device *device, const ag_matmul_job *job, end_offer *epilogue);

ag_status rows_multiply(ag_context *context, const ag_matmul_job *job, const job_ends *ends);

#endif
