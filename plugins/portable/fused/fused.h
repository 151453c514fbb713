/* Fused groups: the group_* and job_* slots of portable_tables.
 *
 * Planning turns a group into a program, which is all that gets compiled (program.h), and into the
 * parameters of its launch. The write_* files turn a program into source. */
#ifndef FUSED_FUSED_H
#define FUSED_FUSED_H

#include "core/shared/portable_abi.h"

ag_status fused_plan(const ag_device *device, const group *fused, bool is_one_job,
                     group_plan **made);
void fused_free(group_plan *plan);
ag_status fused_run(ag_context *context, group_plan *plan, const group_arguments *arguments);
ag_status fused_reduce(ag_context *context, const group_plan *plan, const ag_elementwise_job *job);

bool fused_job_takes_ends(ag_domain domain);
ag_status fused_job_plan(const ag_device *device, ag_domain domain, const void *job,
                         job_end ends[END_COUNT], job_plan **made, group_plan **order);
void fused_job_free(job_plan *plan);
ag_status fused_job_run(ag_context *context, job_plan *plan, const void *job, const void *sequel,
                        const group_arguments ends[END_COUNT]);

#endif
