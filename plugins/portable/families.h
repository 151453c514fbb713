/* The families of portable kernels. */
#ifndef PORTABLE_FAMILIES_H
#define PORTABLE_FAMILIES_H

#include "core/shared/portable_abi.h"

/* As maths slots, which take every job. The eigen family has EIGH, SVD and EIG, and the factor
 * family the other routines. */
ag_status portable_elementwise(ag_context *context, const ag_elementwise_job *job);
ag_status portable_matmul(ag_context *context, const ag_matmul_job *job);
ag_status portable_fft(ag_context *context, const ag_fft_job *job);
ag_status portable_factor(ag_context *context, const ag_linalg_job *job);
ag_status portable_eigen(ag_context *context, const ag_linalg_job *job);

/* Whether a job is within the family's limits in routing.c. */
bool factor_is_preferred(ag_context *context, const ag_linalg_job *job);
bool eigen_is_preferred(const ag_device *device, const ag_linalg_job *job);

/* Each declines the jobs that are outside them. */
ag_status preferred_product(ag_context *context, const ag_matmul_job *job);
ag_status preferred_fft(ag_context *context, const ag_fft_job *job);

/* The families whose kernels take ends: see fused/ends.h. */
extern const struct fusing_family matmul_fusing, fft_fusing, dct_fusing, filter_fusing;

/* Each shows the visitor its generic modules, for the types that the target has. */
ag_status elementwise_modules(module_visitor *visitor);
ag_status matmul_modules(module_visitor *visitor);
ag_status fft_modules(module_visitor *visitor);
ag_status factor_modules(module_visitor *visitor);
ag_status eigen_modules(module_visitor *visitor);

/* Each frees what its family keeps for the queue. */
void portable_elementwise_trim(ag_context *context);
void portable_fft_trim(ag_context *context);

#endif
