#include "form.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 16 };

const operation *operation_of(int op)
{
#define ROW(ID, name, arity, ...) [AG_OP_##ID] = {#name, arity},
    static const operation operations[] = {
        [AG_OP_CAST] = {NULL, 1}, [AG_OP_WHERE] = {NULL, 3}, AG_OPERATIONS(ROW)};
#undef ROW
    return &operations[op];
}

ag_op combining_operation(ag_reduction reduction)
{
    static const ag_op combiners[] = {
        [AG_REDUCE_ADD] = AG_OP_ADD,         [AG_REDUCE_MULTIPLY] = AG_OP_MULTIPLY,
        [AG_REDUCE_MINIMUM] = AG_OP_MINIMUM, [AG_REDUCE_MAXIMUM] = AG_OP_MAXIMUM,
        [AG_REDUCE_ARGMIN] = AG_OP_LESS,     [AG_REDUCE_ARGMAX] = AG_OP_GREATER,
    };
    return combiners[reduction];
}

/* 32 bits must hold every count and offset, with room for the lanes beyond the edge. */
static bool needs_long_index(const ag_elementwise_job *job)
{
    const int64_t limit = INT32_MAX / 2;
    for (int o = 0; o <= job->input_count; o++) {
        int64_t reach = 0;
        for (int d = 0; d < job->ndim; d++)
            reach += (job->shape[d] - 1) * llabs(job_operand(job, o)->strides[d]);
        if (reach > limit)
            return true;
    }
    return shape_size(job->ndim, job->shape) > limit;
}

void form_begin(kernel_form *form, const ag_device *device, const ag_elementwise_job *job,
                layout kind)
{
    memset(form, 0, offsetof(kernel_form, nodes));
    form->layout = kind;
    form->reduction = job->reduction;
    form->ndim = job->ndim;
    form->kept_ndim = job->ndim - job->reduced_ndim;
    form->has_long_index = needs_long_index(job);
    form->width = form->chunks = form->tile = 1;
    form->operand_count = job->input_count + 1;
    form->scalar_count = job->scalar_count;
    form->group_size = usual_group_size(device);
    for (int o = 0; o < form->operand_count; o++) {
        form->dtypes[o] = job_operand(job, o)->dtype;
        form->accesses[o] = job_operand(job, o)->at.buffer ? ACCESS_STRIDED : ACCESS_RAMP;
    }
    form->map_count = job->map.count;
    memcpy(form->nodes, job->map.nodes, job->map.count * sizeof(ag_node));
    if (job->reduction) {
        form->finish_count = job->finish.count;
        memcpy(form->nodes + job->map.count, job->finish.nodes,
               job->finish.count * sizeof(ag_node));
    }
}

type_set form_types(const kernel_form *form)
{
    type_set types = finds_position(form->reduction) ? TYPE_BIT(AG_I64) : 0;
    for (int i = 0; i < form->map_count + form->finish_count; i++)
        types |= TYPE_BIT(form->nodes[i].dtype);
    return types;
}

/* Roughly the instructions of a node, in tens. */
static int node_weight(const ag_node *node)
{
    const ag_type_info *type = ag_type(node->dtype);
    bool is_function = node->op >= AG_OP_SQRT && node->op <= AG_OP_ARCTANH;
    bool divides = node->op >= AG_OP_DIVIDE && node->op <= AG_OP_POWER;
    if (!is_function && !divides)
        return 0;
    return (is_function ? 4 : 2) * (type->kind == 'c' ? 4 : 1) * (type->bytes >= 8 ? 2 : 1);
}

int form_copies(const ag_elementwise_job *job)
{
    enum { MOST_COPIES = 16, CODE_BUDGET = 96, NODES_A_WEIGHT = 4 };
    int weight = job->map.count / NODES_A_WEIGHT, copies = MOST_COPIES;
    for (int i = 0; i < job->map.count; i++)
        weight += node_weight(&job->map.nodes[i]);
    while (copies > 1 && copies * weight > CODE_BUDGET)
        copies /= 2;
    return copies;
}

static bool has_aligned_chunks(const ag_elementwise_job *job, const ag_operand *x, int axis,
                               int width)
{
    int64_t positions = 0;
    for (int d = 0; d < job->ndim; d++)
        positions |= d == axis ? 0 : x->strides[d];
    return x->strides[axis] == 1 && (positions & (width - 1)) == 0 &&
           (x->at.offset & (width * ag_type(x->dtype)->bytes - 1)) == 0;
}

/* Threads that finish a ragged row take far longer, so there must be few of them. In a
 * reduction, that row must be all that goes into one result. */
static bool suits_rows(const kernel_form *form, int64_t length, int width)
{
    if ((length & (width - 1)) == 0)
        return true;
    if (form->reduction && (form->layout == LAYOUT_ACROSS || form->kept_ndim < form->ndim - 1))
        return false;
    return form->ndim == 1 || length >= 64 * width;
}

void form_widen(kernel_form *form, const ag_elementwise_job *job, int axis, int most)
{
    int first = job->reduction ? 1 : 0, width = most;
    for (int o = first; o < form->operand_count; o++) {
        const ag_operand *x = job_operand(job, o);
        if (x->at.buffer && x->strides[axis])
            width = min_i64(width, CHUNK_BYTES >> __builtin_ctz(ag_type(x->dtype)->bytes));
    }
    if (width == 1 || !suits_rows(form, job->shape[axis], width))
        return;
    for (int o = first; o < form->operand_count; o++) {
        const ag_operand *x = job_operand(job, o);
        if (x->at.buffer && x->strides[axis] && !has_aligned_chunks(job, x, axis, width))
            return;
    }
    form->width = width;
    form->wide_axis = axis;
    for (int o = first; o < form->operand_count; o++)
        if (form->accesses[o] != ACCESS_RAMP)
            form->accesses[o] = job_operand(job, o)->strides[axis] ? ACCESS_WIDE : ACCESS_SAME;
}

int64_t form_axis_steps(const kernel_form *form, const ag_elementwise_job *job, int axis)
{
    int step = form->layout == LAYOUT_TILED ? (axis >= form->ndim - 2 ? form->tile : 1)
                                            : (axis == form->wide_axis ? form->width : 1);
    return (job->shape[axis] + step - 1) >> __builtin_ctz(step);
}

int64_t form_steps(const kernel_form *form, const ag_elementwise_job *job, int first, int end)
{
    int64_t steps = 1;
    for (int d = first; d < end; d++)
        steps *= form_axis_steps(form, job, d);
    return steps;
}
