/* The lowering of a group that is one elementwise job, which is most of them, and must be quick. */
#include "lower_terms.h"

#include <string.h>

enum { IN_MAP = 1, IN_FINISH = 2 };

/* Notes which of the job's two programs use each value, and gives its size. False if the group has
 * anything that the job cannot hold. */
static bool divide_into_programs(const group *fused, uint8_t *programs, job_size *size)
{
    if (fused->store_count != 1 || fused->coordinate_count || fused->value_count > AG_MAX_NODES)
        return false;
    const group_store *store = fused->stores;
    bool reduces = fused->values[store->value].pass > 0, has_met_reduction = false;
    if (reduces && index_axes(fused, &fused->indices[store->index]) & reduced_axes(fused))
        return false;
    memset(programs, 0, fused->value_count);
    programs[store->value] = reduces ? IN_FINISH : IN_MAP;
    *size = (job_size){0};
    for (int i = fused->value_count - 1; i >= 0; i--) {
        const group_value *v = &fused->values[i];
        int uses = programs[i] == (IN_MAP | IN_FINISH) ? 2 : programs[i] != 0;
        size->nodes += uses;
        if (v->kind == GROUP_SCALAR) {
            size->scalars += uses;
        } else if (v->kind == GROUP_APPLY) {
            for (int a = 0; a < v->arg_count; a++)
                programs[v->args[a]] |= programs[i];
        } else if (v->kind == GROUP_REDUCE && !has_met_reduction) {
            has_met_reduction = true;
            programs[v->args[0]] |= IN_MAP;
            size->inputs += v->arg_count > 1;
        } else if ((v->kind == GROUP_LOAD || v->kind == GROUP_IOTA) && programs[i] <= IN_MAP) {
            size->inputs += uses;
        } else {
            return false;
        }
    }
    return true;
}

/* Whether the store writes over a load that is not laid out as it is, which jobs.h forbids. */
static bool may_clash(const group *fused)
{
    for (int i = 0; fused->buffers[fused->stores->buffer].is_in_place && i < fused->value_count;
         i++) {
        const group_value *v = &fused->values[i];
        if (v->kind == GROUP_LOAD && overlap_of(fused, fused->stores, v->source,
                                                &fused->indices[v->index]) == OVERLAP_PARTLY)
            return true;
    }
    return false;
}

static placed_operand operand_of(const group *fused, const group_value *v)
{
    return operand_along_axes(v->kind == GROUP_IOTA ? NO_PLACE : v->source, v->dtype,
                              &fused->indices[v->index]);
}

/* Returns the reduction, if the group has one. */
static const group_value *list_program(const group *fused, const uint8_t *programs, int program,
                                       job_draft *draft)
{
    const group_value *reduction = NULL;
    uint16_t nodes[AG_MAX_NODES];
    for (int i = 0; i < fused->value_count; i++) {
        const group_value *v = &fused->values[i];
        if (v->kind == GROUP_REDUCE) {
            reduction = v;
            nodes[i] = 0;
        } else if (!(programs[i] & program)) {
            continue;
        } else if (v->kind == GROUP_APPLY) {
            ag_node node = {v->op, v->dtype, {0}};
            for (int a = 0; a < v->arg_count; a++)
                node.args[a] = nodes[v->args[a]];
            nodes[i] = draft_node(draft, node);
        } else if (v->kind == GROUP_SCALAR) {
            nodes[i] = draft_scalar(draft, v->dtype, (scalar_source){v->source, 0});
        } else {
            const placed_operand input = operand_of(fused, v);
            nodes[i] = draft_input(draft, &input);
        }
    }
    return reduction;
}

static ag_status add_only_job(const group *fused, const uint8_t *programs, step_list *list)
{
    const group_store *store = fused->stores;
    job_draft draft;
    draft_begin(&draft);
    draft.ndim = fused->ndim;
    memcpy(draft.shape, fused->shape, sizeof draft.shape);
    draft.output = operand_along_axes(store->buffer, fused->buffers[store->buffer].dtype,
                                      &fused->indices[store->index]);
    const group_value *reduction = list_program(fused, programs, IN_MAP, &draft);
    if (reduction) {
        placed_operand position;
        if (reduction->arg_count > 1)
            position = operand_of(fused, &fused->values[reduction->args[1]]);
        draft.reduced_ndim = fused->ndim - fused->kept_ndim;
        draft_reduce(&draft, reduction, reduction->arg_count > 1 ? &position : NULL);
        list_program(fused, programs, IN_FINISH, &draft);
    }
    return steps_add_elementwise(list, &draft);
}

static bool is_one_elementwise_job(const ag_device *device, const group *fused, uint8_t *programs)
{
    job_size size;
    return divide_into_programs(fused, programs, &size) &&
           job_size_fits(device, size, fused->ndim) && !may_clash(fused);
}

static bool is_contiguous(const group *fused, const affine *index)
{
    int64_t stride = 1;
    bool is_so = index->count == fused->ndim && !has_coordinates(index);
    for (int d = fused->ndim - 1; is_so && d >= 0; stride *= fused->shape[d--])
        is_so = index->steps[d] == stride;
    return is_so;
}

static bool is_one_gather_or_draw(const group *fused)
{
    const group_store *store = fused->stores;
    const group_value *first = fused->values, *last = &fused->values[store->value];
    if (fused->store_count != 1 || !is_contiguous(fused, &fused->indices[store->index]))
        return false;
    if (fused->value_count == 1)
        return first->kind == GROUP_DRAW && is_contiguous(fused, &fused->indices[first->index]);
    return fused->value_count == 2 && fused->coordinate_count == 1 &&
           fused->coordinates->value == 0 && first->kind == GROUP_LOAD && first->dtype == AG_I64 &&
           last->kind == GROUP_LOAD && last->axes == all_axes(fused) &&
           !fused->buffers[store->buffer].is_in_place;
}

bool group_is_one_job(const group *fused)
{
    uint8_t programs[AG_MAX_NODES];
    return is_one_elementwise_job(NULL, fused, programs) || is_one_gather_or_draw(fused);
}

static ag_status add_many_jobs(const ag_device *device, const group *fused, step_list *list)
{
    term_graph *g;
    TRY(term_graph_new(device, fused, &g));
    plan_terms(g);
    ag_status status = emit_terms(g, list);
    term_graph_free(g);
    return status;
}

ag_status lowering_new(const ag_device *device, const group *fused, const group_plan *order,
                       lowering **made)
{
    uint8_t programs[AG_MAX_NODES];
    step_list list = {.order = order};
    ag_status status = is_one_elementwise_job(device, fused, programs)
                           ? add_only_job(fused, programs, &list)
                           : add_many_jobs(device, fused, &list);
    return steps_end(&list, status, made);
}
