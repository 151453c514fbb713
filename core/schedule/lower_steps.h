/* The stored form of a lowering: a list of steps, each a public job whose operands are offsets from
 * numbered places, and whose scalars are named by number. */
#ifndef SCHEDULE_LOWER_STEPS_H
#define SCHEDULE_LOWER_STEPS_H

#include "lower.h"

/* The places are the group's buffers from 0, and then the temporaries. An iota has none. */
enum { NO_PLACE = -1, FIRST_TEMPORARY = GROUP_MAX_BUFFERS };

/* An operand before its place has an address. The offset and the strides count elements. */
typedef struct placed_operand {
    int place;
    ag_dtype dtype;
    int64_t offset, strides[AG_MAX_DIMS];
} placed_operand;

/* One of the group's scalars, or an int64 of the lowering's own. */
enum { LITERAL = -1 };
typedef struct scalar_source {
    int scalar;
    int64_t literal;
} scalar_source;

typedef struct job_size {
    int nodes, inputs, scalars;
} job_size;

/* An elementwise job that is being listed. Its size goes on counting when its arrays are full. */
typedef struct job_draft {
    int ndim, reduced_ndim;
    int64_t shape[AG_MAX_DIMS];
    placed_operand output;
    ag_reduction reduction;
    int identity;   /* among the group's scalars */
    int first_node; /* of the program that is being listed: the map, or then the finish */
    job_size size;
    ag_node nodes[AG_MAX_NODES];
    placed_operand inputs[AG_MAX_INPUTS];
    int input_nodes[AG_MAX_INPUTS];
    scalar_source scalars[AG_MAX_SCALARS];
} job_draft;

/* Whether a device takes a job of this size. With no device, whether jobs.h allows it. */
bool job_size_fits(const ag_device *info, job_size size, int ndim);

/* Empties all but the axes and the output. */
void draft_begin(job_draft *draft);

/* These three return the number of a node in the current program. */
int draft_node(job_draft *draft, ag_node node);
int draft_input(job_draft *draft, const placed_operand *input);
int draft_scalar(job_draft *draft, ag_dtype dtype, scalar_source source);

/* Ends the map, and begins the finish, whose node 0 is the reduced value. `position` is NULL except
 * for the ARG forms. */
void draft_reduce(job_draft *draft, const group_value *reduction, const placed_operand *position);

/* A lowering that is being written. Starts zeroed, but for `order`. */
typedef struct step_list {
    const group_plan *order;
    lowering *jobs;
    size_t capacity;
    uint64_t acquired_bytes; /* if not 0, the next step's output is a new temporary of this size */
} step_list;

ag_status steps_add_elementwise(step_list *list, const job_draft *draft);

/* `job` has its axes, stride, extent and mode. The output is contiguous. */
ag_status steps_add_gather(step_list *list, const ag_gather_job *job, const placed_operand *output,
                           const placed_operand *source, const placed_operand *indices);

/* Draws `count` elements from `first` on into a contiguous output. */
ag_status steps_add_random(step_list *list, const group_draw *draw, int64_t first, int64_t count,
                           const placed_operand *output);

/* Hands the lowering over if `status` is AG_OK, and else frees it. */
ag_status steps_end(step_list *list, ag_status status, lowering **made);

#endif
