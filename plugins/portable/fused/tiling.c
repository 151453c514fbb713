/* Weighing and growing the tile of points that a thread takes. */
#include "planner.h"

#include "core/shared/cost.h"

#include <stdlib.h>

enum {
    GROUPS_A_UNIT = 4,     /* that a compute unit holds at once */
    MOST_SINGLE_LOADS = 4, /* for a chunk that cannot be read at once */
    SECTOR_BYTES = 32,     /* the least that a cache moves */
    FEWEST_TILES = 4,      /* along an axis, or much of the last one might be empty */
};

static bool varies_everywhere(const program *code, unsigned axes)
{
    return axes == (1U << code->ndim) - 1;
}

/* How many times a load's sectors are fetched, where it is contiguous along another axis than the
 * one that threads lie along. */
static int fetches_of(const planner *p, int base)
{
    const base_origin *origin = &p->origins[base];
    const affine *index = origin->index;
    int wide = p->code->wide_axis;
    if (distance_along(p->fused, index, wide) * origin->bytes < SECTOR_BYTES)
        return 1;
    for (int axis = 0; axis < p->code->ndim; axis++)
        if (distance_along(p->fused, index, axis) == 1)
            return (int)max_i64(1, SECTOR_BYTES / origin->bytes / p->code->stages[0].tile[axis]);
    return 1;
}

static void weigh_element(const planner *p, const program_value *value, tile_load *load)
{
    const uint8_t *tile = p->code->stages[0].tile;
    const index_base *base = &program_bases(p->code)[value->index.base];
    const base_origin *origin = &p->origins[value->index.base];
    bool is_behind = base->is_contiguous && value->index.displacement != origin->lowest;
    unsigned shared_axes = origin->overlapped_axes | is_behind << p->code->wide_axis;
    int elements = tile_points(tile, value->axes & ~shared_axes);
    if (value->kind == GROUP_DRAW) {
        load->cost += elements * DRAW_COST;
        return;
    }
    load->cost += elements * LOAD_COST * fetches_of(p, value->index.base);
    load->words += (int)divide_up((int64_t)elements * origin->bytes, WORD_BYTES);
    if (varies_everywhere(p->code, value->axes) && base->stencil == value->index.base && !is_behind)
        load->bytes += tile_points(tile, value->axes) * origin->bytes;
}

tile_load weigh_tile(const planner *p, unsigned axes)
{
    const program *code = p->code;
    tile_load load = {0};
    EACH_VALUE (value, code) {
        const program_value *first = &code->values[value->args[0]];
        unsigned varying = value->kind == GROUP_REDUCE ? first->axes : value->axes;
        if (!(varying & axes))
            continue;
        int cost = value->kind == GROUP_APPLY ? operation_cost(value->op, first->dtype) : 2;
        if (reads_elements(value->kind))
            weigh_element(p, value, &load);
        else
            load.cost += cost * tile_points(code->stages[0].tile, varying);
    }
    return load;
}

int64_t count_tiles(const planner *p, const stage_form *stage, int first, int end)
{
    int64_t tiles = 1;
    for (int axis = first; axis < end; axis++)
        tiles *= divide_up(p->fused->shape[axis] + (axis == p->code->wide_axis ? stage->lead : 0),
                           stage->tile[axis]);
    return tiles;
}

/* The most lanes that a base allows. A chunk that is stored in pieces costs a transaction for each.
 */
static int width_allowed(const planner *p, int number, int width, bool has_stream)
{
    const index_base *base = &program_bases(p->code)[number];
    const base_origin *origin = &p->origins[number];
    if (origin->source >= GROUP_MAX_BUFFERS)
        return width;
    /* A strided read is worst in wide chunks, which matters unless it is small beside a stream. */
    unsigned axes = base_axes(base);
    if ((varies_everywhere(p->code, axes) || (axes & reduced_axes(p->code) && !has_stream)) &&
        !(base->followed_axes >> p->code->wide_axis & 1)) {
        for (int t = 0; t < base->count; t++)
            if (base->variables[t] == p->code->wide_axis)
                return 1; /* strided */
    }
    int alignment = base->is_contiguous ? base_alignment(p, number) : 1;
    if (alignment * origin->bytes >= CHUNK_BYTES)
        return width;
    return (int)min_i64(width,
                        origin->is_stored ? alignment : max_i64(alignment, MOST_SINGLE_LOADS));
}

void choose_width(planner *p, int most, bool may_be_ragged)
{
    program *code = p->code;
    int wide = code->wide_axis, widest_bytes = 1, block = 1, width = most;
    bool has_stream = weigh_tile(p, EVERY_AXIS).bytes > 0;
    for (int b = 0; b < code->base_count; b++) {
        const base_origin *origin = &p->origins[b];
        unsigned axes = base_axes(&program_bases(code)[b]);
        bool is_epilogue = origin->is_stored && !varies_everywhere(code, axes);
        if (origin->source == NO_SOURCE || !(axes >> wide & 1) || is_epilogue)
            continue;
        widest_bytes = (int)max_i64(widest_bytes, origin->bytes);
        if (origin->source >= GROUP_MAX_BUFFERS)
            block = (int)max_i64(block, CHUNK_BYTES / origin->bytes);
        width = width_allowed(p, b, width, has_stream);
    }
    width = (int)min_i64(width, max_i64(block, CHUNK_BYTES / widest_bytes));

    int64_t extent = code->ndim ? p->fused->shape[wide] : 1;
    int cost = weigh_tile(p, 1U << wide).cost;
    while (width > 1 &&
           (width * cost > CODE_BUDGET || width > extent || (extent % width && !may_be_ragged)))
        width /= 2;
    code->stages[0].tile[wide] = width;
    code->stages[0].lead %= width;
    code->stages[0].is_ragged = extent % width != 0 || code->stages[0].lead != 0;
}

bool grow_tile(planner *p, unsigned candidates, unsigned axes, int least_percent)
{
    stage_form *stage = &p->code->stages[0];
    int apart = 2 * weigh_tile(p, axes).cost, best = -1;
    int best_cost = (int)min_i64(CODE_BUDGET, (int64_t)apart * (100 - least_percent) / 100);
    if (2 * tile_points(stage->tile, EVERY_AXIS) > MOST_POINTS)
        return false;
    for (int axis = 0; axis < p->code->ndim; axis++) {
        int64_t extent = p->fused->shape[axis], doubled = 2 * (int64_t)stage->tile[axis];
        if (!(candidates >> axis & 1) || (extent % doubled && extent < FEWEST_TILES * doubled))
            continue;
        stage->tile[axis] *= 2;
        int cost = weigh_tile(p, axes).cost;
        stage->tile[axis] /= 2;
        if (cost < best_cost) {
            best = axis;
            best_cost = cost;
        }
    }
    if (best < 0)
        return false;
    stage->tile[best] *= 2;
    stage->clamped_axes |= 1U << best;
    return true;
}

/* Left alone, a compiler saves registers by delaying loads, even where too few are then in flight.
 * A limit is safe only while what must stay in registers is well within it. */
void share_registers(planner *p)
{
    enum { REGISTERS = 256, SPARE = 32, FEW_WORDS = 32, MOST_POINT_COST = 256, FEWEST_GROUPS = 2 };
    stage_form *stage = &p->code->stages[0];
    tile_load load = weigh_tile(p, EVERY_AXIS);
    int words = load.words * stage->sets * stage->chunks;
    if (stage->is_resident || load.bytes == 0 || words < FEW_WORDS || words > REGISTERS ||
        p->live_words + SPARE > REGISTERS / GROUPS_A_UNIT ||
        load.cost > MOST_POINT_COST * tile_points(stage->tile, EVERY_AXIS))
        return;
    /* Groups that are split to make one wave must all fit at once. */
    const work_split *work = &p->orders[0].work;
    bool is_one_wave = work->splits > 1 && work->groups <= groups_a_wave(p);
    int groups = REGISTERS / (words + (is_one_wave ? 0 : p->live_words) + SPARE);
    stage->groups_a_unit = max_i64(FEWEST_GROUPS, min_i64(groups, GROUPS_A_UNIT));
}

int64_t groups_a_wave(const planner *p)
{
    return (int64_t)p->device->compute_units * GROUPS_A_UNIT;
}
