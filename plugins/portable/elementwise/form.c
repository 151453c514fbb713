/* What the planners of maps, tiles and reductions share in choosing a form. */
#include "form.h"

#include "core/shared/cost.h"

#include <stdlib.h>
#include <string.h>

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
    form->width = form->chunks = form->sets = 1;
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
    type_set types = has_tags(form) ? TYPE_BIT(AG_I64) : 0;
    for (int i = 0; i < form->map_count + form->finish_count; i++)
        types |= TYPE_BIT(form->nodes[i].dtype);
    return types;
}

int form_copies(const ag_elementwise_job *job)
{
    enum { MOST_COPIES = 32, CODE_BUDGET = 512 };
    const ag_node *nodes = job->map.nodes;
    int cost = 0, copies = MOST_COPIES;
    for (const ag_node *node = nodes; node < nodes + job->map.count; node++)
        if (operation_of(node->op)->arity > 0)
            cost += operation_cost(node->op, nodes[node->args[0]].dtype);
    while (copies > 1 && copies * cost > CODE_BUDGET)
        copies /= 2;
    return copies;
}

traffic traffic_along(const ag_elementwise_job *job, int axis)
{
    traffic t = {1, 0};
    for (int o = job->reduction ? 1 : 0; o <= job->input_count; o++) {
        const ag_operand *x = job_operand(job, o);
        int bytes = x->at.buffer && x->strides[axis] ? ag_type(x->dtype)->bytes : 0;
        t = (traffic){(int)max_i64(t.widest_bytes, bytes), t.bytes + bytes};
    }
    return t;
}

static bool starts_aligned(const ag_operand *x, int width)
{
    return (x->at.offset & (width * ag_type(x->dtype)->bytes - 1)) == 0;
}

bool has_aligned_rows(const ag_elementwise_job *job, const ag_operand *x, int axis, int width)
{
    int64_t positions = 0;
    for (int d = 0; d < job->ndim; d++)
        positions |= d == axis ? 0 : x->strides[d];
    return x->strides[axis] == 1 && (positions & (width - 1)) == 0 && starts_aligned(x, width);
}

static operand_access access_in_rows(const ag_elementwise_job *job, const ag_operand *x, int axis,
                                     int width)
{
    if (has_aligned_rows(job, x, axis, width))
        return ACCESS_WIDE;
    return x->strides[axis] == 1   ? ACCESS_UNALIGNED
           : x->strides[axis] == 0 ? ACCESS_SAME
                                   : ACCESS_STRIDED;
}

/* Each row must then go on where the last one ended. */
static operand_access access_over_rows(const ag_elementwise_job *job, const ag_operand *x,
                                       int width)
{
    int last = job->ndim - 1;
    for (int d = 0; d < last; d++)
        if (x->strides[d] != x->strides[d + 1] * job->shape[d + 1])
            return ACCESS_STRIDED;
    if (x->strides[last] == 1)
        return starts_aligned(x, width) ? ACCESS_WIDE : ACCESS_UNALIGNED;
    return x->strides[last] == 0 ? ACCESS_SAME : ACCESS_STRIDED;
}

static operand_access choose_access(const kernel_form *form, const ag_elementwise_job *job, int o)
{
    const ag_operand *x = job_operand(job, o);
    int width = form->width, bytes = ag_type(x->dtype)->bytes;
    if (width == 1)
        return ACCESS_STRIDED;
    operand_access access = form->is_ragged && !job->reduction
                                ? access_over_rows(job, x, width)
                                : access_in_rows(job, x, form->wide_axis, width);
    bool is_packed =
        access == ACCESS_WIDE && o > 0 && bytes < WORD_BYTES && width * bytes >= WORD_BYTES;
    return is_packed ? ACCESS_PACKED : access;
}

void form_widen(kernel_form *form, const ag_elementwise_job *job, int axis, int width)
{
    form->width = width;
    form->wide_axis = width > 1 ? axis : 0;
    /* A map's last row needs no care: what follows its last whole chunk always goes apart. */
    form->is_ragged = (job->reduction || axis > 0) && job->shape[axis] & (width - 1);
    for (int o = 0; o < form->operand_count; o++)
        if (form->accesses[o] != ACCESS_RAMP && form->accesses[o] != ACCESS_TILED)
            form->accesses[o] = choose_access(form, job, o);
}

int form_step(const kernel_form *form, int axis)
{
    if (form->layout != LAYOUT_TILED)
        return form->reduction && axis == form->wide_axis ? form->width : 1;
    return axis == form->ndim - 1   ? form->tile_columns
           : axis == form->ndim - 2 ? form->tile_rows
                                    : 1;
}

int64_t form_axis_steps(const kernel_form *form, const ag_elementwise_job *job, int axis)
{
    int step = form_step(form, axis);
    return (job->shape[axis] + step - 1) >> bits_of(step);
}

int64_t form_steps(const kernel_form *form, const ag_elementwise_job *job, int first, int end)
{
    int64_t steps = 1;
    for (int d = first; d < end; d++)
        steps *= form_axis_steps(form, job, d);
    return steps;
}
