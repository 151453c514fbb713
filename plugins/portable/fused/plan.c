/* Making a group's plan: its program, and all of its parameters that do not change between runs. */
#include "planner.h"

#include "core/shared/cost.h"
#include "plugins/portable/elementwise/parameters.h"

#include <stdlib.h>
#include <string.h>

enum {
    DRAW_WORDS = 3,
    RADIX_NUMBERS = 3,
    GRID_NUMBERS = 7 + 2 * RADIX_NUMBERS, /* of an ag_grid, without its axes */
    PARTIAL_PADDING = 16,                 /* keeps each reduction's partial results aligned */
};

bool can_compile(const ag_device *device, const group *fused)
{
    for (const group_value *v = fused->values; v < fused->values + fused->value_count; v++)
        if (v->kind == GROUP_REDUCE && v->op == AG_REDUCE_MULTIPLY)
            return false;
    return device->dialect != AG_DIALECT_HOST;
}

bool has_reduction(const group *fused)
{
    for (const group_value *v = fused->values; v < fused->values + fused->value_count; v++)
        if (v->kind == GROUP_REDUCE)
            return true;
    return false;
}

static bool reads_scalar(const group_value *value)
{
    return value->kind == GROUP_SCALAR || value->kind == GROUP_REDUCE;
}

/* The words are the buffers' offsets, the scalars, and then what the draws need besides. */
static void place_scalars(const group *fused, scalar_places *places)
{
    uint16_t *words = places->words;
    bool is_double[GROUP_MAX_SCALARS] = {false};
    for (const group_value *v = fused->values; v < fused->values + fused->value_count; v++)
        if (reads_scalar(v))
            is_double[v->source] |=
                (v->kind == GROUP_REDUCE ? fused->values[v->args[0]].dtype : v->dtype) == AG_C128;
    for (int i = 0; i < fused->draw_count; i++)
        is_double[fused->draws[i].scalar] = true;
    places->count = fused->scalar_count;
    words[0] = fused->buffer_count;
    for (int i = 0; i < fused->scalar_count; i++)
        words[i + 1] = words[i] + 1 + is_double[i];
}

/* Copies the structure, all but its indices. */
static void begin_program(planner *p)
{
    const uint16_t *scalar_words = p->scalars.words;
    const group *fused = p->fused;
    program *code = p->code;
    code->group_size = usual_group_size(p->device);
    code->ndim = fused->ndim;
    code->kept_ndim = fused->kept_ndim;
    code->has_long_index = !has_short_indices(fused);
    code->stage_count = 1;
    code->value_count = fused->value_count;
    code->buffer_count = fused->buffer_count;
    code->store_count = fused->store_count;
    code->draw_count = fused->draw_count;
    code->word_count = scalar_words[fused->scalar_count];
    for (stage_form *stage = code->stages; stage < code->stages + MOST_STAGES; stage++) {
        memset(stage->tile, 1, sizeof stage->tile);
        stage->sets = stage->chunks = 1;
    }
    for (int i = 0; i < fused->buffer_count; i++)
        code->has_in_place |= fused->buffers[i].is_in_place;
    for (int i = 0; i < fused->value_count; i++) {
        const group_value *v = &fused->values[i];
        uint16_t from = reads_scalar(v) ? scalar_words[v->source] : v->source;
        code->values[i] = (program_value){v->kind,
                                          v->op,
                                          v->dtype,
                                          v->axes,
                                          v->pass,
                                          v->arg_count,
                                          {v->args[0], v->args[1], v->args[2]},
                                          from,
                                          {0, 0}};
        code->types |= TYPE_BIT(v->dtype);
    }
    for (int i = 0; i < fused->draw_count; i++) {
        const group_draw *draw = &fused->draws[i];
        code->draws[i] = (program_draw){draw->distribution, draw->dtype, scalar_words[draw->scalar],
                                        code->word_count};
        code->word_count += DRAW_WORDS;
    }
}

static size_t parameter_bytes(const program *code)
{
    size_t grid = GRID_NUMBERS + (code->ndim + 1) * RADIX_NUMBERS;
    size_t numbers = code->stage_count * grid + code->ndim + code->number_count;
    return (code->word_count + (code->has_long_index ? numbers : (numbers + 1) / 2)) *
           sizeof(uint64_t);
}

static bool fits_device(const planner *p)
{
    const program *code = p->code;
    size_t other_arguments = (code->buffer_count + 2 + 2 * code->has_one_kernel) * sizeof(uint64_t);
    return p->number_count < MOST_NUMBERS &&
           parameter_bytes(code) + other_arguments <= p->device->max_argument_bytes &&
           (uint32_t)tree_bytes(code, code->stages) * code->group_size +
                   code->has_one_kernel * CHUNK_BYTES <=
               p->device->local_memory_bytes;
}

/* Writes numbers, each as wide as the kernel's indices. */
typedef struct packer {
    char *next;
    bool is_long;
} packer;

static void pack(packer *to, int64_t number)
{
    int32_t narrow = (int32_t)number;
    size_t bytes = to->is_long ? sizeof number : sizeof narrow;
    memcpy(to->next, to->is_long ? (const void *)&number : &narrow, bytes);
    to->next += bytes;
}

static void pack_radix(packer *to, int64_t base)
{
    uint64_t divisor = to->is_long ? 0 : pack_divisor(base);
    pack(to, base);
    pack(to, (uint32_t)divisor);
    pack(to, (int64_t)(divisor >> 32));
}

static int64_t padded_results(const planner *p)
{
    int64_t results = shape_size(p->code->kept_ndim, p->fused->shape) * p->orders[0].work.splits;
    return divide_up(results, PARTIAL_PADDING) * PARTIAL_PADDING;
}

static void pack_grid(packer *to, const planner *p, int number)
{
    const program *code = p->code;
    const stage_form *stage = &code->stages[number];
    const work_split *work = &p->orders[number].work;
    int64_t results = shape_size(code->kept_ndim, p->fused->shape);
    int64_t splits = p->orders[0].work.splits;
    pack(to, work->outputs);
    pack(to, work->items);
    pack(to, work->items_per_split);
    pack(to, work->lane_bits);
    pack(to, stage->is_across ? 1 : splits);
    pack(to, stage->is_across ? results : 1);
    pack(to, code->stage_count > 1 ? padded_results(p) : 0);
    pack_radix(to, stage->is_across ? work->groups / work->splits : work->splits);
    pack_radix(to, stage->has_bands ? p->band : 1);
    for (int axis = 0; axis <= code->ndim; axis++) {
        int64_t tiles = axis < code->ndim ? count_tiles(p, stage, axis, axis + 1) : 1;
        pack_radix(to,
                   stage->has_bands && axis == code->ndim - 2 ? divide_up(tiles, p->band) : tiles);
    }
}

void pack_draws(const planner *p, uint64_t *words)
{
    const program *code = p->code;
    for (int i = 0; i < code->draw_count; i++) {
        const group_draw *draw = &p->fused->draws[i];
        uint64_t *own = words + code->draws[i].blocks;
        own[0] = draw->offset / draws_a_block(draw->distribution, draw->dtype);
        own[1] = draw->low;
        own[2] = draw->span;
    }
}

static void pack_parameters(const planner *p, uint64_t *words)
{
    const program *code = p->code;
    pack_draws(p, words);
    packer to = {(char *)(words + code->word_count), code->has_long_index};
    for (int stage = 0; stage < code->stage_count; stage++)
        pack_grid(&to, p, stage);
    for (int axis = 0; axis < code->ndim; axis++)
        pack(&to, p->fused->shape[axis]);
    for (int i = 0; i < code->number_count; i++)
        pack(&to, p->numbers[i]);
}

generic_run describe_generic_run(const planner *p)
{
    const program *code = p->code;
    generic_run run = {code->types, code->has_long_index, shape_size(code->ndim, p->fused->shape),
                       0};
    EACH_VALUE (v, code)
        run.bytes_a_point += v->axes ? ag_type(v->dtype)->bytes : 0;
    return run;
}

static double estimate_group_cost(const planner *p)
{
    const program *code = p->code;
    int cost = LOAD_COST * code->store_count;
    EACH_VALUE (v, code)
        if (v->kind == GROUP_APPLY)
            cost += v->axes ? operation_cost(v->op, code->values[v->args[0]].dtype) : 0;
        else
            cost += v->kind == GROUP_DRAW ? DRAW_COST : v->kind == GROUP_SCALAR ? 0 : LOAD_COST;
    return (double)shape_size(code->ndim, p->fused->shape) * cost /
           (double)p->orders[0].work.groups;
}

/* The plan, its parameters and its program are one allocation. */
static ag_status finish_plan(const planner *p, group_plan **made)
{
    size_t bytes = parameter_bytes(p->code), code_bytes = program_recipe(p->code).key_bytes;
    group_plan *plan = calloc(1, sizeof *plan + bytes + code_bytes);
    if (!plan)
        return FAIL_NO_MEMORY();
    plan->code = memcpy((char *)plan->parameters + bytes, p->code, code_bytes);
    plan->generic = describe_generic_run(p);
    plan->group_cost = estimate_group_cost(p);
    plan->parameter_bytes = bytes;
    memcpy(plan->orders, p->orders, sizeof plan->orders);
    plan->scalars = p->scalars;
    if (p->code->stage_count > 1) {
        plan->partial_count = padded_results(p);
        plan->partial_bytes = plan->partial_count * tree_bytes(p->code, &p->code->stages[1]);
    }
    pack_parameters(p, plan->parameters);
    *made = plan;
    return AG_OK;
}

static ag_status make_plan(planner *p, bool is_one_job, group_plan **made)
{
    if (has_reduction(p->fused))
        tile_reduction(p);
    else
        tile_map(p);
    share_registers(p);
    align_bases(p);
    p->code->number_count = p->number_count + 1; /* C has no empty arrays */
    if ((is_one_job && !p->has_reuse) || !fits_device(p))
        return AG_DECLINED;
    return finish_plan(p, made);
}

planner *planner_new(const ag_device *device, const group *fused)
{
    size_t most_bases = fused->value_count + fused->store_count;
    planner *p = calloc(1, sizeof *p + most_bases * sizeof(base_origin));
    program *code = calloc(1, sizeof *code + fused->value_count * sizeof(program_value) +
                                  most_bases * sizeof(index_base));
    if (!p || !code) {
        free(code);
        free(p);
        return NULL;
    }
    p->device = device;
    p->fused = fused;
    p->code = code;
    place_scalars(fused, &p->scalars);
    begin_program(p);
    return p;
}

void planner_free(planner *p)
{
    if (p)
        free(p->code);
    free(p);
}

static ag_status plan_group(const ag_device *device, const group *fused, bool is_one_job,
                            int64_t terms_a_split, group_plan **made)
{
    if (!can_compile(device, fused))
        return AG_DECLINED;
    planner *p = planner_new(device, fused);
    if (!p)
        return FAIL_NO_MEMORY();
    p->terms_a_split = terms_a_split;
    ag_status status = make_plan(p, is_one_job, made);
    planner_free(p);
    return status;
}

ag_status fused_plan(const ag_device *device, const group *fused, bool is_one_job,
                     group_plan **made)
{
    return plan_group(device, fused, is_one_job, 0, made);
}

ag_status plan_in_splits(const ag_device *device, const group *fused, int64_t terms_a_split,
                         group_plan **made)
{
    return plan_group(device, fused, false, terms_a_split, made);
}

void fused_free(group_plan *plan)
{
    free(plan);
}
