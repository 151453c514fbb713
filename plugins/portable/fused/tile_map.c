/* Laying threads over a group that has no reduction. */
#include "planner.h"

#include "core/shared/cost.h"

enum {
    BYTES_IN_FLIGHT = 32, /* for each thread: fewer leave the memory idle */
    MOST_SETS = 8,
    SHORTEST_ROW = 16, /* in chunks: if a thread takes several rows, they must fill transactions */
    STRIP_CHUNKS = 32,
    RAGGED_ROW = 256, /* in elements, so that few threads have the slow ends */
    USUAL_ROWS = 4,
    USEFUL_PERCENT = 3, /* of a tile's work, that doubling it should save */
    GREAT_PERCENT = 20, /* the same beyond the usual rows, since more take many registers */
    LIGHT_COST = 64,    /* of a chunk, which then takes less time than a load */
};

static int64_t count_groups(const planner *p)
{
    const stage_form *stage = &p->code->stages[0];
    return count_tiles(p, stage, 0, p->code->ndim) / ((int64_t)p->code->group_size * stage->sets);
}

/* A small group is quickest with its arithmetic spread over the whole device. */
static void choose_lanes_of_map(planner *p)
{
    program *code = p->code;
    int most = CHUNK_BYTES;
    int64_t points = shape_size(p->code->ndim, p->fused->shape);
    int cost = weigh_tile(p, EVERY_AXIS).cost;
    while (most > 1 && most * cost > LIGHT_COST && p->code->draw_count == 0 &&
           points / most < (int64_t)p->device->compute_units * p->code->group_size)
        most /= 2;
    bool may_be_ragged =
        code->ndim == 1 || (code->ndim > 1 && p->fused->shape[code->wide_axis] >= knob("KRAG", RAGGED_ROW));
    const base_origin *first_store = &p->origins[code->stores[0].index.base];
    if (may_be_ragged)
        code->stages[0].lead = first_store->index->offset & (CHUNK_BYTES / first_store->bytes - 1);
    choose_width(p, most, may_be_ragged);
}

static void choose_rows(planner *p)
{
    const program *code = p->code;
    unsigned slow_axes = (1U << code->wide_axis) - 1;
    if (count_tiles(p, code->stages, code->wide_axis, code->ndim) < SHORTEST_ROW)
        return;
    if (knob("KR1", 0)) { // KNOB
        for (int k = 1; k <= 2 && k < code->ndim; k++) { int r = knob(k == 1 ? "KR1" : "KR2", 1); // KNOB
            p->code->stages[0].tile[code->wide_axis - k] = r; p->code->stages[0].clamped_axes |= (r > 1) << (code->wide_axis - k); } // KNOB
        return; } // KNOB
    while (count_groups(p) >= 2 * groups_a_wave(p)) {
        bool has_few = tile_points(code->stages[0].tile, slow_axes) < USUAL_ROWS;
        if (!grow_tile(p, slow_axes, EVERY_AXIS, has_few ? USEFUL_PERCENT : GREAT_PERCENT))
            break;
    }
}

static void choose_sets(planner *p)
{
    stage_form *stage = &p->code->stages[0];
    tile_load load = weigh_tile(p, EVERY_AXIS);
    int points = tile_points(stage->tile, EVERY_AXIS);
    /* Even a thread that only writes should repay the finding of its place. */
    int bytes = load.bytes ? load.bytes : WORD_BYTES * points;
    while (!stage->is_ragged && stage->sets * bytes < knob("KB", BYTES_IN_FLIGHT) && stage->sets < MOST_SETS &&
           2 * stage->sets * points <= MOST_POINTS && 2 * stage->sets * load.cost <= CODE_BUDGET &&
           count_groups(p) >= 2 * groups_a_wave(p))
        stage->sets *= 2;
}

/* Where a stencil reaches along the last axis but one, a group that covers several rows of a strip
 * finds their neighbours in its own cache. */
static void choose_strips(planner *p)
{
    stage_form *stage = &p->code->stages[0];
    int ndim = p->code->ndim;
    p->strip = knob("KSTRIP", STRIP_CHUNKS);
    if (ndim < 3 || stage->sets > 1 || count_tiles(p, stage, ndim - 1, ndim) <= 2 * p->strip)
        return;
    for (int b = 0; b < p->code->base_count; b++)
        stage->has_strips |= p->origins[b].overlapped_axes >> (ndim - 2) & 1;
}

/* A stencil, or a function of fewer axes than the result has. */
static bool has_reuse(const planner *p)
{
    const program *code = p->code;
    for (int b = 0; b < code->base_count; b++)
        if (p->origins[b].overlapped_axes)
            return true;
    for (const program_value *value = code->values; value < code->values + code->value_count;
         value++)
        if (value->kind == GROUP_APPLY && code->stages[0].clamped_axes & ~value->axes &&
            operation_cost(value->op, code->values[value->args[0]].dtype) > LOAD_COST)
            return true;
    return false;
}

void tile_map(planner *p)
{
    program *code = p->code;
    stage_form *stage = &code->stages[0];
    code->wide_axis = code->ndim ? code->ndim - 1 : 0;
    find_bases(p);
    choose_lanes_of_map(p);
    choose_rows(p);
    choose_sets(p);
    choose_strips(p);
    p->has_reuse = has_reuse(p);

    reduction_order *order = &p->orders[0];
    order->round = (round_form){LAYOUT_MAP, 1, 1, stage->sets, code->group_size, false};
    order->work.items = 1;
    order->work.outputs = count_tiles(p, stage, 0, code->ndim);
    if (stage->has_strips) {
        int64_t row = count_tiles(p, stage, code->wide_axis, code->ndim);
        order->work.outputs = order->work.outputs / row * divide_up(row, p->strip) * p->strip;
    }
    leave_unsplit(&order->round, 1, &order->work);
}
