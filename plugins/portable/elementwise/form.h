/* How an elementwise job runs: the form of its kernel, and the shape of its launch. */
#ifndef ELEMENTWISE_FORM_H
#define ELEMENTWISE_FORM_H

#include "plugins/common/operands.h"
#include "plugins/portable/launch.h"
#include "plugins/portable/source.h"

#define SPECIALISED_KERNEL "ag_elementwise"

enum { MAX_OPERANDS = AG_MAX_INPUTS + 1, CHUNK_BYTES = 16, WORD_BYTES = 4 };

/* The partial results in one round of a thread that joins them. */
enum { PARTIAL_CHUNKS = 8 };

typedef enum layout { LAYOUT_MAP, LAYOUT_TILED, LAYOUT_ALONG, LAYOUT_ACROSS } layout;

/* How a kernel reaches an operand. */
typedef enum operand_access {
    ACCESS_STRIDED,   /* element by element */
    ACCESS_WIDE,      /* a chunk at once */
    ACCESS_PACKED,    /* the same, for an input whose elements share words */
    ACCESS_UNALIGNED, /* element by element, from one address for the chunk */
    ACCESS_SAME,      /* one element serves a chunk */
    ACCESS_TILED,     /* through group-local memory */
    ACCESS_RAMP,
} operand_access;

/* All that is compiled into a kernel, and so its key: it has no padding, and ends with the nodes
 * that are in use. Sizes, strides and scalars are arguments. The output is operand 0. */
typedef struct kernel_form {
    uint8_t layout, reduction;
    uint8_t ndim, kept_ndim, has_long_index;
    uint8_t width, wide_axis, is_ragged, chunks, sets, positions_rise;
    uint8_t operand_count;
    uint8_t streams, reads_exponents; /* of partial products, as the last input */
    uint16_t tile_rows, tile_columns;
    uint16_t scalar_count, group_size;
    uint16_t map_count, finish_count;
    uint8_t dtypes[MAX_OPERANDS], accesses[MAX_OPERANDS];
    ag_node nodes[2 * AG_MAX_NODES]; /* the map's, then the finish's */
} kernel_form;

/* As ag_parameters has them. */
typedef struct work_split {
    int64_t groups, outputs, items, lane_bits, splits, items_per_split;
} work_split;

/* What a thread of a reduction loads at once: for each of `sets` outputs, `chunks` of `width`. */
typedef struct round_form {
    layout layout;
    int width, chunks, sets, group_size;
    bool has_tags;
} round_form;

/* All that decides the order in which one launch joins the terms of a result. */
typedef struct reduction_order {
    round_form round;
    work_split work;
} reduction_order;

/* One launch, in either form. */
typedef struct planned_job {
    const ag_elementwise_job *job;
    const kernel_form *form;
    work_split work;
    /* Where a split reduction writes its values and tags, over the kept axes and the splits;
     * otherwise NULL. */
    const ag_operand *partials;
    /* If not 0, the last group of a specialised kernel joins those, with so many lanes for each. */
    uint32_t last_lanes;
} planned_job;

typedef struct operation {
    const char *name; /* of a row of AG_OPERATIONS */
    int arity;        /* the arguments that are nodes */
} operation;

const operation *operation_of(int op);

/* What joins two values, or says which is the better. */
ag_op combining_operation(ag_reduction reduction);

static inline int bits_of(int64_t power_of_2)
{
    return __builtin_ctzll(power_of_2);
}

static inline int64_t power_of_2_from(int64_t least)
{
    return least > 1 ? (int64_t)2 << (63 - __builtin_clzll(least - 1)) : 1;
}

static inline const ag_operand *job_operand(const ag_elementwise_job *job, int index)
{
    return index == 0 ? &job->output : &job->inputs[index - 1];
}

static inline bool finds_position(ag_reduction reduction)
{
    return reduction == AG_REDUCE_ARGMIN || reduction == AG_REDUCE_ARGMAX;
}

static inline ag_dtype reduced_type(const ag_elementwise_job *job)
{
    return job->map.nodes[job->map.count - 1].dtype;
}

/* Whether a reduction's bits depend on the order in which it joins its values. */
static inline bool depends_on_order(ag_reduction reduction, ag_dtype dtype)
{
    char kind = ag_type(dtype)->kind;
    return (kind == 'f' || kind == 'c') && !finds_position(reduction);
}

static inline bool order_matters(const kernel_form *form)
{
    return depends_on_order(form->reduction, form->nodes[form->map_count - 1].dtype);
}

/* Whether it is a product that carries an exponent, so as to overflow in no order. */
static inline bool is_scaled(const kernel_form *form)
{
    return form->reduction == AG_REDUCE_MULTIPLY && order_matters(form);
}

/* Whether a reduction keeps a tag beside each value: an int64 position or exponent. */
static inline bool has_tags(const kernel_form *form)
{
    return finds_position(form->reduction) || is_scaled(form);
}

/* A form that takes one element at a time. */
void form_begin(kernel_form *form, const ag_device *device, const ag_elementwise_job *job,
                layout kind);

/* Those of its nodes, and of its tags. */
type_set form_types(const kernel_form *form);

/* How many copies of the map a thread should hold: fewer, the more code it is. */
int form_copies(const ag_elementwise_job *job);

/* The sizes of the types that are read or written along an axis: the widest, and their sum. */
typedef struct traffic {
    int widest_bytes, bytes;
} traffic;

traffic traffic_along(const ag_elementwise_job *job, int axis);

/* Whether an operand runs along an axis, with each row starting at a multiple of the width. */
bool has_aligned_rows(const ag_elementwise_job *job, const ag_operand *x, int axis, int width);

/* Makes chunks along an axis, and chooses how to reach each operand that is not tiled. */
void form_widen(kernel_form *form, const ag_elementwise_job *job, int axis, int width);

/* Whether some input's chunks are read in this way. */
static inline bool form_reads(const kernel_form *form, operand_access access)
{
    for (int o = 1; o < form->operand_count; o++)
        if (form->accesses[o] == access)
            return true;
    return false;
}

/* The elements in one step of the kernel along an axis. */
int form_step(const kernel_form *form, int axis);

/* The steps of the kernel along an axis, and through the axes from `first` up to `end`. */
int64_t form_axis_steps(const kernel_form *form, const ag_elementwise_job *job, int axis);
int64_t form_steps(const kernel_form *form, const ag_elementwise_job *job, int first, int end);

/* generate.c */

/* The specialised module, which points at the form. */
module_recipe form_recipe(const kernel_form *form);

/* Writes the expression that applies an operation to variables, of which the first has the type
 * `from`. */
void write_application(source *s, ag_op op, ag_dtype dtype, ag_dtype from, const char *const *args);

/* Gives any value of a program as a node, with the op AG_OP_INPUT where it applies none. */
typedef ag_node node_reader(const void *program, int index);

/* Where a node rounds float32 arithmetic on two float16s, which some devices do in one instruction,
 * gives the name of that operation's ag_half_ function, and those two. Otherwise NULL. */
const char *find_half_arithmetic(node_reader *read, const void *program, int index, int *operands);

/* policy.c */

/* A run that bytecode could do in place of a specialised kernel. */
typedef struct generic_run {
    type_set types;
    bool has_long_index;
    int64_t points;
    int bytes_a_point; /* of all the values that it moves or computes */
} generic_run;

/* For a kernel that is not ready: whether the queue's policy would rather have that run. */
bool prefers_bytecode(ag_context *context, const module_recipe *recipe, const generic_run *run);

/* The specialised kernel, or AG_DECLINED where bytecode should run. */
ag_status find_specialised(ag_context *context, const planned_job *plan, void **kernel);

/* Launches the one or the other. */
ag_status run_planned(ag_context *context, const planned_job *plan);

/* tiled.c. The axis is one along which an input is contiguous while the output is not, or -1 where
 * tiles would not help. */
int transposed_axis(const ag_elementwise_job *job, const ag_device *device);
ag_status run_tiled(ag_context *context, const ag_elementwise_job *given, int axis);

/* reduce_plan.c */

/* Fills in the form. */
work_split plan_reduction(kernel_form *form, const ag_device *device,
                          const ag_elementwise_job *job);

/* The threads that should share an output. Outputs lie in rows of `row` chunks. */
int64_t choose_lanes(const round_form *round, const ag_device *device, const work_split *work,
                     int64_t row);

/* Fills in the rest of `work` from its outputs and items, which it splits if they are long. */
void split_work(const round_form *round, const ag_device *device, int64_t lanes, work_split *work);

/* The same where they are not to be split. */
void leave_unsplit(const round_form *round, int64_t lanes, work_split *work);

round_form round_of(const kernel_form *form);

/* Whether the last group of a split reduction to finish should join the partial results, in place
 * of a second launch. If so, gives its order. */
bool plan_last_group(const ag_device *device, const reduction_order *first, int64_t results,
                     reduction_order *last);

/* reduce.c */

ag_status run_reduction(ag_context *context, const ag_elementwise_job *job);

/* As bytecode, with one order for each launch. The job's axes need not be simplified. */
ag_status run_reduction_in_order(ag_context *context, const ag_elementwise_job *job,
                                 const reduction_order *orders);

#endif
