/* Laying threads over a group that reduces, which fixes the order of its sums. There are three
 * forms: rows that stay in registers between passes, pairwise work that is bound by arithmetic, and
 * streaming, which is planned as a plain reduction is. */
#include "planner.h"

#include "plugins/portable/elementwise/bytecode.h"

enum {
    BYTES_A_ROUND = 128, /* that a thread loads at once: fewer leave the memory idle */
    MOST_CHUNKS = 16,
    FEW_CHUNKS = 4, /* in a round that needs no more for the memory's sake */
    MOST_SETS = 4,
    MOST_ROUNDS = 64, /* bounds the chain of roundings in one total */
    TREE_BYTES_A_THREAD = 64,
    SHORT_RUN_BYTES = 64, /* less wastes part of a memory transaction */
    SHORT_RUN = 16,       /* the same, in elements of a usual size */
    FEWEST_SEATS = 4,     /* the results of a group that joins splits, so that it reads runs */

    USUAL_HELD_WORDS = 16, /* of a row, in the registers of one thread */
    MOST_HELD_WORDS = 128,
    MOST_HELD_CHUNKS = 32,

    MOST_HOISTED_WORDS = 64,
    PAIRWISE_ITEMS = 8, /* of a thread, to repay the tree at the end */
    USEFUL_PERCENT = 2, /* of a tile's work, that doubling it should save */
    LAUNCH_COST = 2048, /* of a thread's work that takes as long as a second launch */
};

/* Positive where an index runs along the kept axis, and negative along the reduced one. */
static int vote_of(const group *fused, int index, int reduced_axis)
{
    int64_t kept = distance_along(fused, &fused->indices[index], fused->kept_ndim - 1);
    int64_t reduced = distance_along(fused, &fused->indices[index], reduced_axis);
    return !kept || !reduced ? 0 : kept <= reduced ? 1 : -1;
}

/* Threads lie along the axis that is closest in memory. A reduced one that is too short for a
 * memory transaction leaves the choice to the next. */
static bool lies_across(const group *fused)
{
    int kept = fused->kept_ndim, axis = fused->ndim - 1, votes = 0;
    if (kept == 0 || kept == fused->ndim)
        return kept > 0;
    if (axis > kept && fused->shape[axis] < SHORT_RUN && fused->shape[kept - 1] >= SHORT_RUN / 2)
        axis--;
    for (const group_value *v = fused->values; v < fused->values + fused->value_count; v++)
        if (reads_elements(v->kind))
            votes += vote_of(fused, v->index, axis) * ag_type(v->dtype)->bytes;
    for (const group_store *s = fused->stores; s < fused->stores + fused->store_count; s++)
        votes += vote_of(fused, s->index, axis) * ag_type(fused->buffers[s->buffer].dtype)->bytes;
    return votes >= 0;
}

/* Stores over all axes go beside the last reductions, unless they need those. */
static void count_passes(program *code)
{
    EACH_VALUE (value, code)
        code->pass_count = max_i64(code->pass_count, value->pass);
    code->store_pass = code->pass_count - 1;
    for (const program_store *s = code->stores; s < code->stores + code->store_count; s++)
        if (stores_over_all_axes(code, s))
            code->store_pass = max_i64(code->store_pass, code->values[s->value].pass);
}

static bool counts_terms(const group *fused, const affine *index)
{
    int64_t step = 1;
    bool counts = index->offset == 0 && index->count == fused->ndim - fused->kept_ndim;
    for (int t = (int)index->count - 1; t >= 0 && counts; t--) {
        counts = index->variables[t] == fused->kept_ndim + t && index->steps[t] == step;
        step *= fused->shape[fused->kept_ndim + t];
    }
    return counts;
}

void find_rising_positions(planner *p)
{
    const group *fused = p->fused;
    int count = 0;
    for (const group_value *v = fused->values; v < fused->values + fused->value_count; v++) {
        if (v->kind != GROUP_REDUCE)
            continue;
        const group_value *position = &fused->values[v->args[1]];
        if (finds_position(v->op) && position->kind == GROUP_IOTA &&
            counts_terms(fused, &fused->indices[position->index]))
            p->code->rising_positions |= 1U << count;
        count++;
    }
}

int tree_bytes(const program *code, const stage_form *stage)
{
    int bytes = 0;
    EACH_VALUE (value, code)
        bytes += value->kind == GROUP_REDUCE ? total_bytes(code, value) : 0;
    return bytes * stage->sets * tile_points(stage->tile, kept_axes(code));
}

static bool has_room_to_double(const planner *p)
{
    int64_t room =
        min_i64(TREE_BYTES_A_THREAD, p->device->local_memory_bytes / p->code->group_size);
    return 2 * (int64_t)tree_bytes(p->code, p->code->stages) <= room;
}

static bool has_ordered_sums(const program *code)
{
    EACH_VALUE (value, code)
        if (value->kind == GROUP_REDUCE && depends_on_order(value->op, value->dtype))
            return true;
    return false;
}

/* Each lane may have totals of its own, and the bytecode must be able to follow them. */
static int most_lanes(const planner *p)
{
    const program *code = p->code;
    int most = CHUNK_BYTES, bytes = tree_bytes(code, code->stages);
    if (has_ordered_sums(code)) {
        bool is_long = shape_size(code->ndim, p->fused->shape) > INT32_MAX / 2;
        interpreter machine = interpreter_with(p->device, code->types | TYPE_BIT(AG_I64),
                                               code->has_long_index || is_long, INT64_MAX);
        most = interpreter_lanes(&machine);
    }
    while (most > 1 && most * bytes > min_i64(TREE_BYTES_A_THREAD,
                                              p->device->local_memory_bytes / code->group_size))
        most /= 2;
    return most;
}

/* The order of the first stage, with its outputs and items as the tile now stands. */
static reduction_order *describe_order(planner *p)
{
    const program *code = p->code;
    const stage_form *stage = code->stages;
    bool has_positions = false;
    EACH_VALUE (value, code)
        has_positions |= value->kind == GROUP_REDUCE && finds_position(value->op);
    /* The bytecode's rounds are powers of 2, which makes no difference where there is only one. */
    p->orders[0].round = (round_form){stage->is_across ? LAYOUT_ACROSS : LAYOUT_ALONG,
                                      stage_width(code, stage),
                                      (int)power_of_2_from(stage->chunks),
                                      stage->sets,
                                      code->group_size,
                                      has_positions};
    p->orders[0].work.outputs = count_tiles(p, stage, 0, code->kept_ndim);
    p->orders[0].work.items = count_tiles(p, stage, code->kept_ndim, code->ndim);
    return p->orders;
}

static bool can_double(const planner *p, int cost)
{
    const stage_form *stage = p->code->stages;
    int tiles = 2 * stage->sets * stage->chunks;
    return tiles * tile_points(stage->tile, EVERY_AXIS) <= MOST_POINTS &&
           tiles * cost <= CODE_BUDGET;
}

/* Where a large group's rows are too short to fill a round, a thread takes several. */
static void choose_sets(planner *p, int64_t lanes, int wanted_bytes)
{
    stage_form *stage = p->code->stages;
    tile_load load = weigh_tile(p, reduced_axes(p->code));
    int64_t groups = describe_order(p)->work.outputs * lanes / p->code->group_size;
    while (stage->sets < MOST_SETS &&
           2 * stage->sets * stage->chunks * load.bytes <= wanted_bytes &&
           can_double(p, load.cost) && has_room_to_double(p) &&
           groups / stage->sets >= 2 * groups_a_wave(p))
        stage->sets *= 2;
}

/* Resident rows */

/* The most words that one point carries from a pass into a later one. */
static int count_held_words(const program *code)
{
    uint8_t first[GROUP_MAX_VALUES], last[GROUP_MAX_VALUES] = {0};
    for (int v = 0; v < code->value_count; v++)
        first[v] = code->store_pass;
    for (const program_store *s = code->stores; s < code->stores + code->store_count; s++)
        last[s->value] = code->store_pass;
    int held[GROUP_MAX_REDUCTIONS] = {0}, most = 1;
    for (int v = code->value_count - 1; v >= 0; v--) {
        const program_value *value = &code->values[v];
        int pass = value->kind == GROUP_REDUCE ? value->pass - 1 : first[v];
        for (int k = 0; k < value->arg_count; k++) {
            first[value->args[k]] = min_i64(first[value->args[k]], pass);
            last[value->args[k]] = max_i64(last[value->args[k]], pass);
        }
        for (int k = first[v]; k < last[v] && value->axes & reduced_axes(code); k++) {
            held[k] += (int)divide_up(ag_type(value->dtype)->bytes, WORD_BYTES);
            most = (int)max_i64(most, held[k]);
        }
    }
    return most;
}

/* 1, 2, 3, 4, 6, 8, 12 and so on: few forms, of which none wastes much. */
static int64_t round_up_chunks(int64_t chunks)
{
    int64_t power = power_of_2_from(chunks);
    return chunks > 2 && 4 * chunks <= 3 * power ? 3 * power / 4 : power;
}

/* Enough that each holds little, while neighbouring threads still read a run of memory. */
static int64_t choose_resident_lanes(planner *p, int64_t chunk_words, int64_t chunk_bytes)
{
    const work_split *work = &describe_order(p)->work;
    int64_t size = p->code->group_size, run = divide_up(SHORT_RUN_BYTES, chunk_bytes), lanes = 1;
    bool is_across = p->code->stages[0].is_across;
    for (; lanes < size && lanes < work->items; lanes *= 2) {
        bool leaves_units_idle = work->outputs * lanes < p->device->compute_units * size;
        int64_t words = divide_up(work->items, lanes) * chunk_words;
        bool holds_too_much = words > USUAL_HELD_WORDS;
        bool is_scattered = !is_across && 2 * lanes <= run && 2 * lanes <= work->items;
        int64_t least_seats = words > 2 * USUAL_HELD_WORDS ? divide_up(run, 2) : run;
        bool would_scatter = is_across && size / lanes < 2 * min_i64(least_seats, work->outputs);
        if (!leaves_units_idle && !is_scattered && (!holds_too_much || would_scatter))
            break;
    }
    return lanes;
}

static bool try_resident(planner *p)
{
    stage_form *stage = p->code->stages;
    tile_load load = weigh_tile(p, reduced_axes(p->code));
    int64_t points = tile_points(stage->tile, EVERY_AXIS);
    int64_t chunk_words = points * count_held_words(p->code);
    int64_t lanes = choose_resident_lanes(p, chunk_words, max_i64(load.bytes, points));
    int64_t chunks = round_up_chunks(divide_up(p->orders[0].work.items, lanes));
    if (chunks > MOST_HELD_CHUNKS || chunks * points > MOST_POINTS ||
        chunks * chunk_words > MOST_HELD_WORDS ||
        (chunks > 1 && chunks * load.cost > 2 * CODE_BUDGET))
        return false;
    stage->is_resident = true;
    stage->chunks = chunks;
    while (round_up_chunks(stage->whole_chunks + 1) < chunks)
        stage->whole_chunks++;
    choose_sets(p, lanes, USUAL_HELD_WORDS * WORD_BYTES);
    reduction_order *order = describe_order(p);
    leave_unsplit(&order->round, lanes, &order->work);
    return true;
}

/* Pairwise work */

static bool is_pairwise(const planner *p)
{
    const program *code = p->code;
    EACH_VALUE (value, code)
        if (value->kind == GROUP_DRAW && value->axes & reduced_axes(code))
            return false;
    return code->kept_ndim > 0 && weigh_tile(p, reduced_axes(code)).bytes == 0;
}

/* Several kept points share what is read of the reduced side, and hold their own in registers. */
static void grow_pairwise_tile(planner *p)
{
    const program *code = p->code;
    unsigned reduced = reduced_axes(code);
    for (;;) {
        const work_split *work = &describe_order(p)->work;
        int64_t lanes = divide_up(work->items, PAIRWISE_ITEMS);
        if (code->store_pass > 0)
            lanes = min_i64(lanes, code->group_size);
        int hoisted = weigh_tile(p, EVERY_AXIS).words - weigh_tile(p, reduced).words;
        if (work->outputs * lanes < groups_a_wave(p) * code->group_size ||
            2 * hoisted > MOST_HOISTED_WORDS || !has_room_to_double(p) ||
            !grow_tile(p, kept_axes(code), reduced, USEFUL_PERCENT))
            return;
    }
}

static void plan_pairwise(planner *p)
{
    stage_form *stage = p->code->stages;
    grow_pairwise_tile(p);
    p->has_reuse = stage->clamped_axes != 0;
    int cost = weigh_tile(p, reduced_axes(p->code)).cost;
    while (stage->chunks < FEW_CHUNKS && can_double(p, 4 * cost))
        stage->chunks *= 2;

    reduction_order *order = describe_order(p);
    work_split *work = &order->work;
    int64_t size = p->code->group_size, lanes = 1, wave = groups_a_wave(p) * size;
    int64_t most_items = has_ordered_sums(p->code) ? MOST_ROUNDS * stage->chunks : work->items;
    for (; lanes < size && 2 * lanes * stage->chunks <= work->items; lanes *= 2) {
        bool is_short = work->items < 4 * lanes * PAIRWISE_ITEMS;
        bool fills_device = work->outputs * lanes >= (is_short ? wave / 3 : wave);
        bool is_scattered = !stage->is_across && lanes < SHORT_RUN;
        if (fills_device && !is_scattered && work->items <= lanes * most_items)
            break;
    }
    leave_unsplit(&order->round, lanes, work);
    bool is_long = work->items > lanes * most_items || work->groups < p->device->compute_units;
    if (is_long && p->code->store_pass == 0)
        split_work(&order->round, p->device, lanes, work);
}

/* Streaming */

static int64_t tiles_a_row(const planner *p, const stage_form *stage)
{
    int kept = p->code->kept_ndim;
    return kept ? count_tiles(p, stage, kept - 1, kept) : 1;
}

/* A small group whose threads have much to do is spread over the units that would be idle. */
static void spread_work(planner *p, int64_t lanes)
{
    work_split *work = &p->orders[0].work;
    int64_t blocks = work->groups / work->splits, items = divide_up(work->items, lanes);
    int cost = weigh_tile(p, reduced_axes(p->code)).cost;
    if (2 * work->groups > p->device->compute_units ||
        (work->splits == 1 && items * cost <= LAUNCH_COST))
        return;
    stage_form *stage = p->code->stages;
    items = divide_up(items, p->device->compute_units / blocks);
    while (stage->chunks > 1 && stage->chunks / 2 >= items)
        stage->chunks /= 2;
    describe_order(p);
    work->items_per_split = divide_up(items, stage->chunks) * stage->chunks * lanes;
    work->splits = divide_up(work->items, work->items_per_split);
    work->groups = blocks * work->splits;
}

static void plan_streaming(planner *p)
{
    stage_form *stage = p->code->stages;
    tile_load load = weigh_tile(p, reduced_axes(p->code));
    const work_split *work = &describe_order(p)->work;
    bool is_small =
        work->outputs * work->items < groups_a_wave(p) * p->code->group_size * FEW_CHUNKS;
    int most = is_small || load.bytes == 0 ? FEW_CHUNKS : MOST_CHUNKS;
    while (stage->chunks < most && 2 * stage->chunks * load.bytes <= BYTES_A_ROUND &&
           can_double(p, 2 * load.cost))
        stage->chunks *= 2;

    /* A sum over all pairs, which a plain job would read as if it came from memory. */
    p->has_reuse = load.bytes == 0 && load.words > 0;
    reduction_order *order = describe_order(p);
    int64_t lanes = choose_lanes(&order->round, p->device, work, tiles_a_row(p, stage));
    bool can_split = p->code->store_pass == 0;
    while (!can_split && lanes < p->code->group_size &&
           work->items > lanes * stage->chunks * (stage->is_across ? MOST_ROUNDS : 1))
        lanes *= 2;
    while (stage->chunks >= 2 * divide_up(work->items, lanes))
        stage->chunks /= 2;
    if (work->items <= lanes * stage->chunks)
        choose_sets(p, lanes, BYTES_A_ROUND);
    describe_order(p);
    if (!can_split) {
        leave_unsplit(&order->round, lanes, &order->work);
        return;
    }
    split_work(&order->round, p->device, lanes, &order->work);
    spread_work(p, lanes);
}

/* The order of a heavy kernel that has the group as its epilogue. */
static void plan_given_splits(planner *p)
{
    reduction_order *order = describe_order(p);
    work_split *work = &order->work;
    leave_unsplit(&order->round, 1, work);
    work->items_per_split = min_i64(p->terms_a_split, work->items);
    work->splits = divide_up(work->items, work->items_per_split);
    work->groups *= work->splits;
}

static void plan_second_stage(planner *p)
{
    program *code = p->code;
    stage_form *stage = &code->stages[code->stage_count++];
    reduction_order *order = &p->orders[1];
    stage->is_across = code->stages[0].is_across;
    stage->chunks = PARTIAL_CHUNKS;
    int64_t results = count_tiles(p, stage, 0, code->kept_ndim);
    code->has_one_kernel =
        !p->terms_a_split && plan_last_group(p->device, p->orders, results, order);
    if (code->has_one_kernel)
        return;
    order->round = p->orders[0].round;
    order->round.width = order->round.sets = 1;
    order->round.chunks = stage->chunks;
    order->work.outputs = results;
    order->work.items = p->orders[0].work.splits;
    int64_t lanes = choose_lanes(&order->round, p->device, &order->work, order->work.outputs);
    while (lanes < code->group_size && order->work.items > lanes * stage->chunks * MOST_ROUNDS)
        lanes *= 2;
    /* A heavy kernel leaves many splits, whatever the number of results. */
    while (p->terms_a_split && lanes * FEWEST_SEATS < code->group_size &&
           order->work.items > lanes * stage->chunks &&
           results * lanes < (int64_t)p->device->compute_units * code->group_size)
        lanes *= 2;
    leave_unsplit(&order->round, lanes, &order->work);
}

void tile_reduction(planner *p)
{
    program *code = p->code;
    stage_form *stage = code->stages;
    stage->is_across = lies_across(p->fused);
    code->wide_axis = max_i64(0, (stage->is_across ? code->kept_ndim : code->ndim) - 1);
    find_bases(p);
    count_passes(code);
    find_rising_positions(p);

    bool has_passes = code->store_pass > 0, has_pairs = is_pairwise(p);
    bool is_one_row = !stage->is_across && code->ndim == code->kept_ndim + 1;
    if (!has_pairs && !p->terms_a_split)
        choose_width(p, most_lanes(p), is_one_row && !has_passes);
    bool is_resident = has_passes && try_resident(p);
    if (p->terms_a_split)
        plan_given_splits(p);
    else if (!is_resident)
        (has_pairs ? plan_pairwise : plan_streaming)(p);
    if (p->orders[0].work.splits > 1)
        plan_second_stage(p);
    p->live_words = tree_bytes(code, stage) / WORD_BYTES;

    /* Known lanes make offsets constant. They are compiled in where that adds few forms. */
    for (int i = 0; i < code->stage_count; i++) {
        int lanes = 1 << p->orders[i].work.lane_bits;
        if (is_resident || lanes == 1 || lanes == code->group_size)
            code->stages[i].lanes = lanes;
    }
}
