/* Products on the device's matrix units, as kernels/matmul/matmul_units.h makes them. */
#ifndef MATMUL_UNITS_H
#define MATMUL_UNITS_H

#include "plan.h"
#include "plugins/portable/fused/ends.h"
#include "units_modules.h"

/* Whether the device has units for the job, on which it is faster than in our other kernels. */
bool units_suit(const ag_device *device, const ag_matmul_job *job);

/* Whether the result is known to be symmetric or Hermitian, so that the units compute half of it.
 */
bool units_compute_half(const ag_matmul_job *job);

/* Runs a job that suits the units; `ends` may be NULL. Declines if their module cannot be had, or
 * gave a wrong answer on this device. */
ag_status units_multiply(ag_context *context, const ag_matmul_job *job, const job_ends *ends);

/* The same with a given module, which has not been checked. */
ag_status units_multiply_with(ag_context *context, const units_form *form, const ag_matmul_job *job,
                              const job_ends *ends);

/* Tries a module on a product with a known answer, once for each device. AG_DECLINED if it fails.
 */
ag_status units_check(ag_context *context, const units_form *form);

#endif
