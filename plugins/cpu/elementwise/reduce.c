/* Elementwise jobs with a reduction.
 *
 * The tiles that lead to the same outputs are combined element by element, as a tree, and the block
 * that results is folded in halves. Where outputs are too few to occupy many threads, their tiles
 * are split into parts, whose results are combined in a second pass. The shape alone fixes all of
 * this, so the bits do not depend on the number of threads. */
#include "../buffers.h"
#include "../strided.h"
#include "../threads.h"
#include "interpreter.h"
#include "machine.h"
#include "plugins/common/operands.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAF_BLOCKS = 8,      /* combined in sequence at each leaf of the tree */
    MIN_PART_TILES = 16,  /* enough to repay a part's fold */
    WANTED_TASKS = 256,   /* enough for any machine's threads */
    SHORT_ROW_BYTES = 64, /* rows this short are folded side by side */
};

typedef struct reduction {
    interpreter *interpreter;
    program finish;
    loop_fn *combine;
    contest_fn *contest; /* for the ARG forms alone */
    product_fn *product; /* for real and complex products alone, with `unscale` */
    loop_fn *unscale;
    int bytes; /* of a value */

    int kept_ndim;
    int64_t kept_tiles, reduced_tiles;
    int64_t kept_size, reduced_size; /* of a whole tile */
    bool in_rows;                    /* blocks are [kept][reduced], not [reduced][kept] */
    int64_t parts, part_tiles;
    int levels;
    int64_t level_bytes;
    char *part_results;
} reduction;

/* Values that are partly reduced. Their tags are positions for the ARG forms, and exponents for a
 * product, where a block that is fresh from the map has none. */
typedef struct partial {
    char *values;
    int64_t *tags;
} partial;

static bool has_tags(const reduction *r)
{
    return r->contest || r->product;
}

static partial partial_from(const reduction *r, partial p, int64_t index)
{
    return (partial){p.values + index * r->bytes, has_tags(r) ? p.tags + index : NULL};
}

static void combine(const reduction *r, partial into, partial from, int64_t count)
{
    if (r->contest)
        r->contest(into.values, into.tags, from.values, from.tags, count);
    else if (r->product)
        r->product(into.values, into.tags, from.values, from.tags, count);
    else
        r->combine(into.values, into.values, from.values, NULL, count);
}

/* Copies `count` values, and pads them to `width` with ones that change nothing. */
static void assign(const reduction *r, partial to, partial from, int64_t count, int64_t width)
{
    memcpy(to.values, from.values, count * r->bytes);
    if (r->product)
        memset(to.tags, 0, width * sizeof(int64_t));
    if (has_tags(r) && from.tags)
        memcpy(to.tags, from.tags, count * sizeof(int64_t));
    if (count == width)
        return;
    partial padding = partial_from(r, to, count);
    strided_fill(padding.values, &r->interpreter->job->identity, r->bytes, width - count);
    if (r->contest)
        strided_fill(padding.tags, &(int64_t){INT64_MAX}, sizeof(int64_t), width - count);
}

/* Combines a series of blocks pairwise. Each level holds more of them than the one above it. */
typedef struct tree {
    const reduction *reduction;
    char *memory;
    int64_t width, added;
    int height;
} tree;

static partial tree_level(const tree *t, int level)
{
    char *values = t->memory + level * t->reduction->level_bytes;
    return (partial){values, (int64_t *)(values + t->reduction->level_bytes / 2)};
}

static void merge_top(tree *t)
{
    t->height--;
    combine(t->reduction, tree_level(t, t->height - 1), tree_level(t, t->height), t->width);
}

/* A block may be short of the tree's width. */
static void tree_add(tree *t, partial block, int64_t count)
{
    if (t->added++ % LEAF_BLOCKS == 0)
        assign(t->reduction, tree_level(t, t->height++), block, count, t->width);
    else
        combine(t->reduction, tree_level(t, t->height - 1), block, count);
    for (int64_t done = t->added; done % (2 * LEAF_BLOCKS) == 0; done /= 2)
        merge_top(t);
}

/* Leaves every level but the first free. */
static partial tree_total(tree *t)
{
    while (t->height > 1)
        merge_top(t);
    return tree_level(t, 0);
}

/* Halves `length` runs of `width` until at most `goal` are left, and returns how many are. */
static int64_t fold(const reduction *r, partial p, int64_t length, int64_t width, int64_t goal)
{
    while (length > goal) {
        int64_t pairs = length / 2;
        length -= pairs;
        combine(r, p, partial_from(r, p, length * width), pairs * width);
    }
    return length;
}

/* One value for each of the `kept` outputs of a tree's blocks. */
static partial fold_tree(tree *t, int64_t kept)
{
    const reduction *r = t->reduction;
    partial total = tree_total(t);
    int64_t length = r->reduced_size;
    if (r->in_rows && kept > 1) {
        for (int64_t row = 0; row < kept && r->reduced_size * r->bytes > SHORT_ROW_BYTES; row++)
            length = fold(r, partial_from(r, total, row * r->reduced_size), r->reduced_size, 1,
                          SHORT_ROW_BYTES / r->bytes);
        partial turned = tree_level(t, 1);
        copy_axis rows = {length, kept, 1}, columns = {kept, 1, r->reduced_size};
        strided_copy(turned.values, total.values, r->bytes, rows, columns);
        if (has_tags(r))
            strided_copy(turned.tags, total.tags, sizeof(int64_t), rows, columns);
        total = turned;
    }
    fold(r, total, length, kept, 1);
    return total;
}

/* A worker's spare memory holds the finishing program's strips, and then its tree. */
static void begin(const reduction *r, worker *w, int index)
{
    worker_begin(w, r->interpreter, index);
    program_prepare(&r->finish, w->spare, r->kept_size);
}

static tree new_tree(const reduction *r, const worker *w, int64_t width)
{
    char *memory = w->spare + r->finish.strip_count * STRIP_BYTES;
    return (tree){.reduction = r, .memory = memory, .width = width};
}

/* Moves to a tile of the outputs, and returns how many it has. */
static int64_t move_to_outputs(const reduction *r, int64_t index, tile *box)
{
    tile_move(&r->interpreter->tiles, 0, r->kept_ndim, index, box);
    return shape_size(r->kept_ndim, box->extents);
}

static void write_outputs(const reduction *r, const worker *w, tile *box, partial result)
{
    const interpreter *it = r->interpreter;
    for (int d = r->kept_ndim; d < it->tiles.ndim; d++) {
        box->start[d] = 0;
        box->extents[d] = 1;
    }
    const void *input = r->contest ? (void *)result.tags : result.values;
    int64_t count = shape_size(r->kept_ndim, box->extents);
    if (r->product)
        r->unscale(result.values, result.values, result.tags, NULL, count);
    const void *values = program_run(&r->finish, w->spare, &input, count, w->result);
    tile_write(&it->tiles, box, &it->job->output, values);
}

static int64_t part_result_bytes(const reduction *r)
{
    return whole_lines(r->kept_size * r->bytes) +
           (has_tags(r) ? whole_lines(r->kept_size * sizeof(int64_t)) : 0);
}

static partial part_result(const reduction *r, int64_t task)
{
    char *values = r->part_results + task * part_result_bytes(r);
    return (partial){values, (int64_t *)(values + whole_lines(r->kept_size * r->bytes))};
}

/* Whether a block's extreme is at least as good as `leader`, which it then replaces. Finding that
 * costs a fraction of a contest, and few blocks pass. */
static bool may_lead(const tree *t, const char *values, int64_t count, ag_scalar *leader)
{
    const reduction *r = t->reduction;
    char *extremes = tree_level(t, t->height).values;
    int64_t length = divide_up(count, 2); /* the middle value may be in both halves */
    r->combine(extremes, values, values + (count - length) * r->bytes, NULL, length);
    for (int64_t pairs; (pairs = length / 2) > 0; length -= pairs)
        r->combine(extremes, extremes, extremes + (length - pairs) * r->bytes, NULL, pairs);
    int64_t winner = 1, challenger = 0;
    r->contest(leader, &winner, extremes, &challenger, 1);
    return winner == challenger;
}

/* A task is one part of one tile of the outputs. */
static void reduce_task(const reduction *r, worker *w, int64_t task)
{
    const interpreter *it = r->interpreter;
    tile box;
    int64_t kept = move_to_outputs(r, task / r->parts, &box);
    tree t = new_tree(r, w, kept * r->reduced_size);

    _Alignas(16) ag_scalar leader = it->job->identity;
    int64_t first = task % r->parts * r->part_tiles;
    for (int64_t i = first; i < min_i64(first + r->part_tiles, r->reduced_tiles); i++) {
        tile_move(&it->tiles, r->kept_ndim, it->tiles.ndim, i, &box);
        partial block = {(char *)worker_evaluate(w, &box, NULL), NULL};
        int64_t count = shape_size(it->tiles.ndim, box.extents);
        if (r->contest && kept == 1 && r->reduced_tiles > 1 &&
            !may_lead(&t, block.values, count, &leader))
            continue;
        if (r->contest)
            block.tags = (int64_t *)worker_read(w, &box, it->job->input_count - 1);
        tree_add(&t, block, count);
    }

    partial result = fold_tree(&t, kept);
    if (r->parts == 1)
        write_outputs(r, w, &box, result);
    else
        assign(r, part_result(r, task), result, kept, kept);
}

static void reduce_tasks(void *data, int index, int64_t first, int64_t end)
{
    worker w;
    begin(data, &w, index);
    for (int64_t task = first; task < end; task++)
        reduce_task(data, &w, task);
}

static void join_parts(const reduction *r)
{
    worker w;
    begin(r, &w, 0);
    for (int64_t i = 0; i < r->kept_tiles; i++) {
        tile box;
        tree t = new_tree(r, &w, move_to_outputs(r, i, &box));
        for (int64_t part = 0; part < r->parts; part++)
            tree_add(&t, part_result(r, i * r->parts + part), t.width);
        write_outputs(r, &w, &box, tree_total(&t));
    }
}

/* How far a step along an axis moves through the inputs' memory. */
static double distance(const ag_elementwise_job *job, int axis)
{
    double bytes = 0;
    for (const ag_operand *x = job->inputs; x < job->inputs + job->input_count; x++)
        if (x->at.buffer)
            bytes += (double)llabs(x->strides[axis]) * ag_type(x->dtype)->bytes;
    return bytes;
}

/* Tiles grow along whichever group's next axis is closer in memory, and stop at the first that does
 * not fit. So a tile that an edge cuts short is the first part of a whole one. */
static void choose_tiles(reduction *r)
{
    const ag_elementwise_job *job = r->interpreter->job;
    tiling *tiles = &r->interpreter->tiles;
    int kept = r->kept_ndim - 1, reduced = job->ndim - 1, closest = -1;
    while (kept >= 0 || reduced >= r->kept_ndim) {
        bool takes_kept =
            reduced < r->kept_ndim || (kept >= 0 && distance(job, kept) < distance(job, reduced));
        int axis = takes_kept ? kept-- : reduced--;
        closest = closest < 0 ? axis : closest;
        if (!tiling_grow(tiles, axis, BLOCK_BYTES / r->interpreter->widest_bytes))
            break;
    }
    r->kept_tiles = tiling_count(tiles, 0, r->kept_ndim);
    r->reduced_tiles = tiling_count(tiles, r->kept_ndim, job->ndim);
    r->kept_size = shape_size(r->kept_ndim, tiles->extents);
    r->reduced_size = shape_size(job->reduced_ndim, tiles->extents + r->kept_ndim);
    r->in_rows = closest >= r->kept_ndim && r->reduced_tiles == 1;
    tiles->outermost = r->in_rows ? 0 : r->kept_ndim;
}

static void choose_parts(reduction *r)
{
    int64_t wanted = divide_up(WANTED_TASKS, r->kept_tiles);
    r->part_tiles = max_i64(MIN_PART_TILES, divide_up(r->reduced_tiles, wanted));
    r->parts = divide_up(r->reduced_tiles, r->part_tiles);
    r->levels = 3;
    for (int64_t leaves = max_i64(r->part_tiles, r->parts) / LEAF_BLOCKS; leaves > 1; leaves /= 2)
        r->levels++;
}

static void choose_loops(reduction *r, const ag_elementwise_job *job)
{
    static const ag_op operations[] = {
        [AG_REDUCE_ADD] = AG_OP_ADD,         [AG_REDUCE_MULTIPLY] = AG_OP_MULTIPLY,
        [AG_REDUCE_MINIMUM] = AG_OP_MINIMUM, [AG_REDUCE_MAXIMUM] = AG_OP_MAXIMUM,
        [AG_REDUCE_ARGMIN] = AG_OP_MINIMUM,  [AG_REDUCE_ARGMAX] = AG_OP_MAXIMUM,
    };
    const loop_set *loops = machine_loops();
    ag_dtype dtype = job->map.nodes[job->map.count - 1].dtype;
    r->bytes = ag_type(dtype)->bytes;
    r->combine = loops->operations[operations[job->reduction]][dtype];
    r->contest = job->reduction == AG_REDUCE_ARGMIN   ? loops->argmin[dtype]
                 : job->reduction == AG_REDUCE_ARGMAX ? loops->argmax[dtype]
                                                      : NULL;
    r->product = job->reduction == AG_REDUCE_MULTIPLY ? loops->products[dtype] : NULL;
    r->unscale = loops->unscale[dtype];
}

ag_status reduce_run(interpreter *it, cpu_queue *queue)
{
    const ag_elementwise_job *job = it->job;
    reduction r;
    r.interpreter = it;
    r.kept_ndim = job->ndim - job->reduced_ndim;
    choose_loops(&r, job);
    if (r.product)
        it->widest_bytes = max_i64(it->widest_bytes, sizeof(int64_t));
    choose_tiles(&r);
    choose_parts(&r);
    /* After the tiles are chosen, so that the type of the output does not change the sum. */
    program_compile(&r.finish, job->finish, job->scalars);
    it->widest_bytes = max_i64(it->widest_bytes, r.finish.widest_bytes);
    r.level_bytes = (has_tags(&r) ? 2 : 1) * interpreter_block_bytes(it);

    int64_t tasks = r.kept_tiles * r.parts;
    int workers = threads_worth(tasks, interpreter_cost(it));
    TRY(interpreter_allocate(it, queue, workers,
                             r.finish.strip_count * STRIP_BYTES + r.levels * r.level_bytes,
                             r.parts > 1 ? tasks * part_result_bytes(&r) : 0));
    r.part_results = it->memory + workers * it->worker_bytes;
    threads_share(workers, tasks, reduce_tasks, &r);
    if (r.parts > 1)
        join_parts(&r);
    return AG_OK;
}
