/* Fused groups: the group_* slots of portable_tables.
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

#endif
