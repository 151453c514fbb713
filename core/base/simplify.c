#include "simplify.h"

#include <stdlib.h>

typedef struct layout {
    int64_t *shape;
    ag_operand *operands[AG_MAX_INPUTS + 1];
    int count;
    int first_leader, leader_count; /* the operands whose memory order decides the axes' */
} layout;

static void swap(int64_t *values, int i, int j)
{
    int64_t held = values[i];
    values[i] = values[j];
    values[j] = held;
}

static void swap_axes(const layout *l, int i, int j)
{
    swap(l->shape, i, j);
    for (int o = 0; o < l->count; o++)
        swap(l->operands[o]->strides, i, j);
}

static uint64_t distance_in_memory(const layout *l, int axis)
{
    uint64_t distance = 0;
    for (int o = l->first_leader; o < l->first_leader + l->leader_count; o++)
        if (l->operands[o]->at.buffer)
            distance += llabs(l->operands[o]->strides[axis]);
    return distance;
}

static bool can_merge(const layout *l, int outer, int inner)
{
    for (int o = 0; o < l->count; o++)
        if (l->operands[o]->strides[outer] != l->operands[o]->strides[inner] * l->shape[inner])
            return false;
    return true;
}

/* Simplifies the axes from `first` up to `end`, moves them down to `place`, and returns their new
 * end. */
static int simplify_group(const layout *l, int first, int end, int place)
{
    int sorted_end = place;
    for (int d = first; d < end; d++) {
        if (l->shape[d] == 1)
            continue;
        int at = sorted_end++;
        if (at != d)
            swap_axes(l, at, d);
        for (; at > place && distance_in_memory(l, at - 1) < distance_in_memory(l, at); at--)
            swap_axes(l, at - 1, at);
    }

    int merged_end = place;
    for (int d = place; d < sorted_end; d++) {
        if (merged_end > place && can_merge(l, merged_end - 1, d))
            l->shape[d] *= l->shape[--merged_end];
        if (merged_end != d)
            swap_axes(l, merged_end, d);
        merged_end++;
    }
    return merged_end;
}

void simplify_elementwise(ag_elementwise_job *job, ag_operand *inputs)
{
    layout l;
    l.shape = job->shape;
    l.count = job->input_count + 1;
    l.first_leader = job->reduction ? 1 : 0;
    l.leader_count = job->reduction ? job->input_count : 1;
    l.operands[0] = &job->output;
    for (int i = 0; i < job->input_count; i++)
        l.operands[i + 1] = &inputs[i];

    int first_reduced = job->ndim - job->reduced_ndim;
    int kept = simplify_group(&l, 0, first_reduced, 0);
    job->ndim = simplify_group(&l, first_reduced, job->ndim, kept);
    job->reduced_ndim = job->ndim - kept;
    if (job->ndim == 0) {
        job->ndim = 1;
        job->shape[0] = 1;
        for (int o = 0; o < l.count; o++)
            l.operands[o]->strides[0] = 1;
    }
}

/* Whether the last batch axis goes on where the operand's rows end. */
static bool continues_rows(const ag_matmul_job *job, const ag_operand *x, int last, int rows)
{
    return job->m == 1 || x->strides[last] == x->strides[rows] * job->m;
}

void simplify_matmul(ag_matmul_job *job)
{
    layout l = {job->batch, {&job->c, &job->a, &job->b}, 3, 0, 1};
    int rows = job->batch_ndim;
    int ndim = simplify_group(&l, 0, rows, 0), last = ndim - 1;
    int new_rows = rows;
    if (ndim > 0 && job->b.strides[last] == 0 && continues_rows(job, &job->a, last, rows) &&
        continues_rows(job, &job->c, last, rows)) {
        if (job->m == 1)
            new_rows = last;
        job->m *= job->batch[--ndim];
    }
    for (int o = 0; o < l.count; o++) {
        int64_t *strides = l.operands[o]->strides;
        strides[ndim] = strides[l.operands[o] == &job->b ? rows : new_rows];
        strides[ndim + 1] = strides[rows + 1];
    }
    job->batch_ndim = ndim;
}
