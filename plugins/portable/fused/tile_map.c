/* Laying threads over a group that has no reduction. */
#include "planner.h"

#include "core/shared/cost.h"

enum {
    BYTES_IN_FLIGHT = 32, /* for each thread: fewer leave the memory idle */
    MOST_SETS = 8,
    SHORTEST_ROW = 16, /* in chunks: if a thread takes several rows, they must fill transactions */
    CACHED_BYTES = 16 << 20, /* of the planes that a stencil spans */
    BAND_BYTES = 1 << 20,
    RAGGED_ROW = 128, /* in elements, so that few threads have the slow ends */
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

/* A small group is quickest with its arithmetic spread over the whole device. Long rows start where
 * the first store is aligned. */
static void choose_chunk(planner *p)
{
    program *code = p->code;
    int most = CHUNK_BYTES;
    int64_t points = shape_size(p->code->ndim, p->fused->shape);
    int cost = weigh_tile(p, EVERY_AXIS).cost;
    while (most > 1 && most * cost > LIGHT_COST && p->code->draw_count == 0 &&
           points / most < (int64_t)p->device->compute_units * p->code->group_size)
        most /= 2;
    bool may_be_ragged =
        code->ndim == 1 || (code->ndim > 1 && p->fused->shape[code->wide_axis] >= RAGGED_ROW);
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
    while (count_groups(p) >= 2 * groups_a_wave(p)) {
        const uint8_t *tile = code->stages[0].tile;
        int least_percent = tile_points(tile, slow_axes) < USUAL_ROWS     ? USEFUL_PERCENT
                            : tile_points(tile, EVERY_AXIS) <= USUAL_ROWS ? 2 * USEFUL_PERCENT
                                                                          : GREAT_PERCENT;
        if (!grow_tile(p, slow_axes, EVERY_AXIS, least_percent))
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
    while (stage->sets * bytes < BYTES_IN_FLIGHT && stage->sets < MOST_SETS &&
           2 * stage->sets * points <= MOST_POINTS && 2 * stage->sets * load.cost <= CODE_BUDGET &&
           count_groups(p) >= 2 * groups_a_wave(p))
        stage->sets *= 2;
}

/* A stencil that reaches into other planes finds them in the cache only if they are small. */
static void choose_bands(planner *p)
{
    stage_form *stage = &p->code->stages[0];
    int ndim = p->code->ndim, bytes = 0;
    if (ndim < 3)
        return;
    int planes = stage->tile[ndim - 3];
    for (int b = 0; b < p->code->base_count; b++) {
        if (p->origins[b].overlapped_axes >> (ndim - 3) & 1) {
            bytes = (int)max_i64(bytes, p->origins[b].bytes);
            planes++;
        }
    }
    int64_t plane_bytes = shape_size(2, p->fused->shape + ndim - 2) * bytes;
    stage->has_bands = plane_bytes > max_i64(BAND_BYTES, CACHED_BYTES / planes);
    if (stage->has_bands)
        p->band = divide_up(count_tiles(p, stage, ndim - 2, ndim - 1),
                            divide_up(plane_bytes, BAND_BYTES));
}

/* A stencil, a table of pairs, or a function of fewer axes than the result has. */
static bool has_reuse(const planner *p)
{
    const program *code = p->code;
    for (int b = 0; b < code->base_count; b++)
        if (p->origins[b].overlapped_axes)
            return true;
    if (code->stages[0].clamped_axes && weigh_tile(p, EVERY_AXIS).bytes == 0)
        return true;
    EACH_VALUE (value, code)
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
    choose_chunk(p);
    choose_rows(p);
    choose_bands(p);
    if (!stage->is_ragged && !stage->has_bands)
        choose_sets(p);
    p->has_reuse = has_reuse(p);

    reduction_order *order = &p->orders[0];
    order->round = (round_form){LAYOUT_MAP, 1, 1, stage->sets, code->group_size, false};
    order->work.items = 1;
    order->work.outputs = count_tiles(p, stage, 0, code->ndim);
    if (stage->has_bands) {
        int64_t rows = count_tiles(p, stage, code->ndim - 2, code->ndim - 1);
        order->work.outputs = order->work.outputs / rows * divide_up(rows, p->band) * p->band;
    }
    leave_unsplit(&order->round, 1, &order->work);
}
