/* Writing a task into a group. Each node is asked for its element at an index, which it turns into
 * indices of its inputs, until a stored node is reached and loaded. So views cost nothing. */
#include "core/base/number.h"
#include "core/shared/hash.h"
#include "planner.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* What gives a value gives this after a misfit, and passes it on. */
enum { FAILED = -1 };

typedef struct emitter {
    planner *p;
    draft *d;
    group *g;
    int position;
    misfit misfit;
    int largest, largest_size; /* the finished node that took the most values */
} emitter;

static int fail(emitter *e, int kind)
{
    if (e->misfit.kind == FITS)
        e->misfit = (misfit){kind, kind == MISFIT_SIZE ? e->largest : NO_NODE};
    return FAILED;
}

/* Whether one more item fits an array of the draft. */
static bool has_room(emitter *e, void *items, int count, size_t item_bytes, int limit)
{
    if (count >= limit)
        fail(e, MISFIT_SIZE);
    else if (!arena_grow(&e->p->scratch, items, count, item_bytes))
        fail(e, MISFIT_NO_MEMORY);
    return e->misfit.kind == FITS;
}

#define HAS_ROOM(e, items, count, limit) has_room(e, &(items), count, sizeof *(items), limit)

/* The memo */

static int *memo_bucket(const planner *p, int serial, int id, const affine *index)
{
    uint64_t hash =
        hash_word((uint64_t)serial << 32 | (uint32_t)id, index->offset * 31 + index->steps[0]);
    return &p->memo_buckets[hash & (p->memo_room - 1)];
}

static void memo_link(planner *p, int at)
{
    memo_entry *entry = &p->memo[at];
    int *bucket = memo_bucket(p, entry->serial, entry->node, &entry->index);
    entry->next = *bucket;
    *bucket = at;
}

static bool memo_grow(planner *p)
{
    int room = p->memo_room ? 4 * p->memo_room : 16;
    memo_entry *entries = realloc(p->memo, room * sizeof *entries);
    p->memo = entries ? entries : p->memo;
    int *buckets;
    if (!entries || !TAKE(&p->scratch, buckets, room))
        return false;
    p->memo_buckets = memset(buckets, -1, room * sizeof *buckets);
    p->memo_room = room;
    for (int at = 0; at < p->memo_count; at++)
        memo_link(p, at);
    return true;
}

static int memo_find(const emitter *e, int id, const affine *index)
{
    const planner *p = e->p;
    int serial = e->d->serial;
    for (int at = p->memo_room ? *memo_bucket(p, serial, id, index) : -1; at >= 0;
         at = p->memo[at].next)
        if (p->memo[at].node == id && p->memo[at].serial == serial &&
            affine_equal(&p->memo[at].index, index))
            return p->memo[at].value;
    return FAILED;
}

static int memo_add(emitter *e, int id, const affine *index, int value)
{
    planner *p = e->p;
    if (value == FAILED)
        return FAILED;
    if (p->memo_count == p->memo_room && !memo_grow(p))
        return fail(e, MISFIT_NO_MEMORY);
    p->memo[p->memo_count] = (memo_entry){e->d->serial, id, value, 0, *index};
    memo_link(p, p->memo_count++);
    return value;
}

void memo_rewind(planner *p, int count)
{
    while (p->memo_count > count) {
        const memo_entry *entry = &p->memo[--p->memo_count];
        *memo_bucket(p, entry->serial, entry->node, &entry->index) = entry->next;
    }
}

/* The parts of a group */

static int add_index(emitter *e, const affine *index)
{
    group *g = e->g;
    if (!HAS_ROOM(e, g->indices, g->index_count, UINT16_MAX))
        return FAILED;
    g->indices[g->index_count] = *index;
    return g->index_count++;
}

static int variable_pass(const group *g, int variable)
{
    if (variable < FIRST_COORDINATE)
        return 0;
    const coordinate *c = &g->coordinates[variable - FIRST_COORDINATE];
    return c->value >= 0 ? g->values[c->value].pass : variable_pass(g, c->variable);
}

static int add_value(emitter *e, group_value v, const affine *index, int count, const int *args)
{
    group *g = e->g;
    if (!HAS_ROOM(e, g->values, g->value_count, GROUP_MAX_VALUES))
        return FAILED;
    for (; v.arg_count < count; v.arg_count++) {
        const group_value *arg = &g->values[v.args[v.arg_count] = args[v.arg_count]];
        v.axes |= arg->axes;
        v.pass = MAX(v.pass, arg->pass);
    }
    if (index) {
        v.index = add_index(e, index);
        v.axes |= affine_axes(g, index);
        for (int i = 0; i < index->count; i++)
            v.pass = MAX(v.pass, variable_pass(g, index->variables[i]));
    }
    g->values[g->value_count] = v;
    return e->misfit.kind == FITS ? g->value_count++ : FAILED;
}

static int add_apply(emitter *e, ag_op op, ag_dtype dtype, int count, const int *args)
{
    return add_value(e, (group_value){GROUP_APPLY, op, dtype, .source = 0}, NULL, count, args);
}

static int add_scalar_source(emitter *e, scalar_source source)
{
    draft *d = e->d;
    for (int i = 0; i < e->g->scalar_count; i++)
        if (d->scalars[i].place == source.place &&
            memcmp(d->scalars[i].constant.bits, source.constant.bits, sizeof(ag_scalar)) == 0)
            return i;
    if (!HAS_ROOM(e, d->scalars, e->g->scalar_count, GROUP_MAX_SCALARS))
        return FAILED;
    d->scalars[e->g->scalar_count] = source;
    return e->g->scalar_count++;
}

static int add_scalar(emitter *e, ag_dtype dtype, scalar_source source)
{
    group_value v = {GROUP_SCALAR, 0, dtype, .source = add_scalar_source(e, source)};
    return add_value(e, v, NULL, 0, NULL);
}

static int add_buffer(emitter *e, int id, bool is_written)
{
    group *g = e->g;
    int found = draft_find_buffer(e->d, id);
    if (found >= 0)
        return found;
    if (!HAS_ROOM(e, g->buffers, g->buffer_count, GROUP_MAX_BUFFERS) ||
        !HAS_ROOM(e, e->d->buffer_nodes, g->buffer_count, GROUP_MAX_BUFFERS))
        return FAILED;
    g->buffers[g->buffer_count] =
        (group_buffer){node_at(e->p, id)->dtype, .is_written = is_written};
    e->d->buffer_nodes[g->buffer_count] = id;
    return g->buffer_count++;
}

static int add_load(emitter *e, int id, const affine *index)
{
    if (e->p->facts[id].draft >= e->position)
        return fail(e, MISFIT_ORDER);
    group_value v = {GROUP_LOAD, 0, node_at(e->p, id)->dtype, .source = add_buffer(e, id, false)};
    return add_value(e, v, index, 0, NULL);
}

static int add_draw(emitter *e, const node *n, const affine *index)
{
    group *g = e->g;
    group_draw draw = n->draw;
    draw.scalar = add_scalar_source(e, (scalar_source){.place = draw.scalar});
    int at = 0;
    while (at < g->draw_count && g->draws[at].scalar != draw.scalar)
        at++;
    if (at == g->draw_count && HAS_ROOM(e, g->draws, g->draw_count, GROUP_MAX_DRAWS))
        g->draws[g->draw_count++] = draw;
    return add_value(e, (group_value){GROUP_DRAW, 0, n->dtype, .source = at}, index, 0, NULL);
}

static bool add_coordinate(emitter *e, coordinate c, affine *variable)
{
    group *g = e->g;
    int at = 0;
    for (const coordinate *old = g->coordinates; at < g->coordinate_count; at++, old++)
        if (old->mode == c.mode && old->extent == c.extent && old->value == c.value &&
            old->variable == c.variable && old->offset == c.offset && old->step == c.step)
            break;
    if (at == g->coordinate_count) {
        if (!HAS_ROOM(e, g->coordinates, g->coordinate_count, GROUP_MAX_COORDINATES))
            return false;
        g->coordinates[g->coordinate_count++] = c;
    }
    *variable = affine_of_variable(FIRST_COORDINATE + at);
    return true;
}

static void add_store(emitter *e, int id, const affine *index, int value)
{
    group *g = e->g;
    group_store store = {add_buffer(e, id, true), value, add_index(e, index)};
    if (HAS_ROOM(e, g->stores, g->store_count, GROUP_MAX_STORES))
        g->stores[g->store_count++] = store;
}

/* Index maps */

static int64_t modulo(int64_t value, int64_t period)
{
    return value % period + (value % period < 0 ? period : 0);
}

/* Brings an index into an axis. It takes a coordinate only where it may cross an end. */
static bool fold_index(emitter *e, affine *index, fold_mode mode, int64_t extent)
{
    interval range = affine_range(e->g, index);
    if (extent == 1 || (mode == FOLD_CLAMP && (range.greatest <= 0 || range.least >= extent - 1))) {
        *index = (affine){.offset = extent > 1 && range.greatest > 0 ? extent - 1 : 0};
        return true;
    }
    if (range.least >= 0 && range.greatest < extent)
        return true;
    if (mode != FOLD_CLAMP) {
        int64_t period = mode == FOLD_WRAP ? extent : 2 * extent - 2 * (mode == FOLD_REFLECT);
        int64_t phase = modulo(range.least, period), reach = range.greatest - range.least;
        if (phase + reach < extent) {
            index->offset += phase - range.least;
            return true;
        }
        if (index->count == 0) {
            index->offset = period - phase - (mode == FOLD_SYMMETRIC);
            return true;
        }
    }
    if (index->count > 1)
        return fail(e, MISFIT_INDEX), false;
    coordinate c = {mode,
                    extent,
                    -1,
                    index->variables[0],
                    index->offset,
                    index->steps[0],
                    affine_axes(e->g, index)};
    return add_coordinate(e, c, index);
}

/* `below` where index < bound, and else `from_on`. */
static int add_select(emitter *e, affine index, int64_t bound, int below, int from_on)
{
    if (e->misfit.kind != FITS)
        return FAILED;
    index.offset -= bound;
    interval range = affine_range(e->g, &index);
    if (range.greatest < 0 || range.least >= 0)
        return range.greatest < 0 ? below : from_on;
    if (index.count > 1)
        return fail(e, MISFIT_INDEX);
    group_value v = {GROUP_SELECT, 0, e->g->values[below].dtype, .source = 0};
    return add_value(e, v, &index, 2, (int[]){below, from_on});
}

/* Nodes */

static int emit_node(emitter *e, int id, const affine *flat);

/* The operand's element at an index on each of its axes. */
static int emit_element(emitter *e, const operand *x, const affine *at)
{
    affine flat;
    return affine_ravel(x->ndim, at, x->offset, x->strides, &flat) ? emit_node(e, x->node, &flat)
                                                                   : fail(e, MISFIT_INDEX);
}

static bool follow(emitter *e, const operand *x, const affine *flat, affine *followed)
{
    return affine_follow(e->g, flat, x->ndim, x->shape, x->offset, x->strides, followed) ||
           (fail(e, MISFIT_INDEX), false);
}

/* The operand's element number `flat`. */
static int emit_operand(emitter *e, const operand *x, const affine *flat)
{
    affine followed;
    return follow(e, x, flat, &followed) ? emit_node(e, x->node, &followed) : FAILED;
}

static int emit_map(emitter *e, const node *n, const operand *inputs, const affine *flat)
{
    int args[3];
    for (int i = 0; i < n->input_count; i++)
        if ((args[i] = emit_operand(e, &inputs[i], flat)) == FAILED)
            return FAILED;
    return add_apply(e, n->op, n->dtype, n->input_count, args);
}

static int emit_gather(emitter *e, const node *n, const operand *inputs, const affine *flat)
{
    affine index, chosen = {0};
    if (!follow(e, &inputs[0], flat, &index))
        return FAILED;
    if (n->gather.extent > 1 && n->gather.stride != 0) {
        int value = emit_operand(e, &inputs[1], flat);
        if (value == FAILED)
            return FAILED;
        coordinate c = {n->op, n->gather.extent, value, .axes = e->g->values[value].axes};
        if (!add_coordinate(e, c, &chosen))
            return FAILED;
    }
    return affine_add(&index, &chosen, n->gather.stride) ? emit_node(e, inputs[0].node, &index)
                                                         : fail(e, MISFIT_INDEX);
}

static int emit_fold(emitter *e, const node *n, const operand *inputs, affine *at)
{
    const operand *x = &inputs[0];
    bool has_outside = n->input_count > 1;
    int outside = has_outside ? emit_element(e, &inputs[1], at) : 0;
    affine *folded;
    if (!TAKE(&e->p->scratch, folded, n->ndim))
        return fail(e, MISFIT_NO_MEMORY);
    for (int d = 0; d < n->ndim; d++) {
        at[d].offset -= n->shifts[d];
        interval range = affine_range(e->g, &at[d]);
        if (has_outside && (range.greatest < 0 || range.least >= x->shape[d]))
            return outside;
    }
    for (int d = 0; d < n->ndim; d++) {
        folded[d] = at[d];
        if (!fold_index(e, &folded[d], n->op, x->shape[d]))
            return FAILED;
    }
    int value = emit_element(e, x, folded);
    for (int d = 0; has_outside && d < n->ndim; d++)
        value = add_select(e, at[d], 0, outside, add_select(e, at[d], x->shape[d], value, outside));
    return value;
}

static int emit_join(emitter *e, const node *n, const operand *inputs, affine *at)
{
    const affine along = at[n->axis];
    interval range = affine_range(e->g, &along);
    int value = FAILED, selected = 0;
    int64_t start = 0;
    for (const operand *x = inputs; start <= range.greatest; start += x++->shape[n->axis]) {
        if (start + x->shape[n->axis] <= range.least)
            continue;
        if (++selected > MOST_SELECTED_PARTS)
            return fail(e, MISFIT_INDEX);
        at[n->axis] = along;
        at[n->axis].offset -= start;
        if (!fold_index(e, &at[n->axis], FOLD_CLAMP, x->shape[n->axis]))
            return FAILED;
        int part = emit_element(e, x, at);
        if ((value = selected == 1 ? part : add_select(e, along, start, value, part)) == FAILED)
            return FAILED;
    }
    return value;
}

static scalar_source identity_of(ag_reduction kind, ag_dtype dtype)
{
    bool is_least = kind == AG_REDUCE_MINIMUM || kind == AG_REDUCE_ARGMIN;
    double far = is_least ? INFINITY : -INFINITY; /* saturates in an integer type */
    ag_number number = {AG_NUMBER_COMPLEX, 0, far, dtype_is_complex(dtype) ? far : 0};
    if (kind == AG_REDUCE_ADD || kind == AG_REDUCE_MULTIPLY)
        number = number_int(kind == AG_REDUCE_MULTIPLY);
    else if (dtype == AG_BOOL)
        number = number_int(is_least);
    scalar_source source = {.place = -1};
    number_to_scalar(&number, dtype, &source.constant);
    return source;
}

/* Steps the indices on some axes through their values, in C order. False after the last. */
static bool next_point(affine *at, int ndim, const int64_t *shape, axis_set axes)
{
    for (int d = ndim - 1; d >= 0; d--) {
        if (!axis_set_has(axes, d))
            continue;
        if (++at[d].offset < shape[d])
            return true;
        at[d].offset = 0;
    }
    return false;
}

/* Joins the terms in a balanced tree. A sum starts from zero, as a long one does. */
static int emit_unrolled(emitter *e, const node *n, const operand *x, affine *at)
{
    ag_op op = n->op == AG_REDUCE_ADD       ? AG_OP_ADD
               : n->op == AG_REDUCE_MINIMUM ? AG_OP_MINIMUM
                                            : AG_OP_MAXIMUM;
    int totals[8], height = 0; /* of runs whose lengths are falling powers of two */
    bool has_more = true;
    for (unsigned count = 1; has_more; count++) {
        totals[height++] = emit_element(e, x, at);
        has_more = next_point(at, x->ndim, x->shape, n->axes);
        for (unsigned bits = count; height > 1 && (!has_more || !(bits & 1)); bits >>= 1) {
            height--;
            totals[height - 1] = add_apply(e, op, n->dtype, 2, &totals[height - 1]);
        }
        if (e->misfit.kind != FITS)
            return FAILED;
    }
    if (op != AG_OP_ADD || !dtype_is_inexact(n->dtype))
        return totals[0];
    totals[1] = add_scalar(e, n->dtype, identity_of(AG_REDUCE_ADD, n->dtype));
    return add_apply(e, op, n->dtype, 2, totals);
}

/* A node that is no long reduction, whether it is stored or not. */
static int compute(emitter *e, int id, const affine *flat)
{
    const node *n = node_at(e->p, id);
    const operand *inputs = inputs_of(e->p, id);
    switch (n->kind) {
    case NODE_SCALAR:
        return add_scalar(e, n->dtype, (scalar_source){.place = n->scalar});
    case NODE_DRAW:
        return add_draw(e, n, flat);
    case NODE_COPY:
        return emit_operand(e, inputs, flat);
    case NODE_MAP:
        return emit_map(e, n, inputs, flat);
    case NODE_GATHER:
        return emit_gather(e, n, inputs, flat);
    default:
        break;
    }
    affine *at;
    if (!TAKE(&e->p->scratch, at, n->ndim))
        return fail(e, MISFIT_NO_MEMORY);
    if (!affine_unravel(e->g, flat, n->ndim, n->shape, at))
        return fail(e, MISFIT_INDEX);
    return (n->kind == NODE_FOLD   ? emit_fold
            : n->kind == NODE_JOIN ? emit_join
                                   : emit_unrolled)(e, n, inputs, at);
}

/* Computes a node inside its user, and notes whether storing it would cure a misfit. */
static int inline_node(emitter *e, int id, const affine *flat)
{
    int before = e->g->value_count, value = compute(e, id, flat);
    int size = e->g->value_count - before;
    if (node_at(e->p, id)->kind == NODE_SCALAR)
        return value;
    if (value == FAILED && e->misfit.culprit == NO_NODE)
        e->misfit.culprit = id;
    if (value != FAILED && size >= e->largest_size) {
        e->largest = id;
        e->largest_size = size;
    }
    return value;
}

static int emit_node(emitter *e, int id, const affine *flat)
{
    if (e->misfit.kind != FITS)
        return FAILED;
    int value = memo_find(e, id, flat);
    if (value != FAILED)
        return value;
    if (id == IOTA)
        value = add_value(e, (group_value){GROUP_IOTA, 0, AG_I64, .source = 0}, flat, 0, NULL);
    else if (e->p->facts[id].reason && !e->p->facts[id].is_free)
        value = add_load(e, id, flat);
    else
        value = inline_node(e, id, flat);
    return memo_add(e, id, flat, value);
}

/* Tasks */

static affine contiguous_index(int ndim, const int64_t *shape, const affine *at)
{
    int64_t strides[AG_MAX_DIMS];
    affine flat;
    shape_contiguous_strides(ndim, shape, strides);
    for (int d = 0; d < ndim; d++)
        strides[d] *= shape[d] > 1;
    affine_ravel(ndim, at, 0, strides, &flat);
    return flat;
}

static int emit_reduction(emitter *e, const node *n, const operand *x, const affine *at)
{
    int args[2] = {emit_element(e, x, at)}, count = 1;
    if (args[0] == FAILED)
        return FAILED;
    if (n->op == AG_REDUCE_ARGMIN || n->op == AG_REDUCE_ARGMAX) {
        int64_t terms[AG_MAX_DIMS];
        for (int d = 0; d < x->ndim; d++)
            terms[d] = axis_set_has(n->axes, d) ? x->shape[d] : 1;
        affine position = contiguous_index(x->ndim, terms, at);
        args[count++] = emit_node(e, IOTA, &position);
    }
    int identity = add_scalar_source(e, identity_of(n->op, e->g->values[args[0]].dtype));
    if (e->d->reduction_count++ == GROUP_MAX_REDUCTIONS)
        return fail(e, MISFIT_SIZE);
    group_value v = {GROUP_REDUCE, n->op, n->dtype, .source = identity};
    int value = add_value(e, v, NULL, count, args);
    if (value != FAILED) {
        e->g->values[value].axes &= ~e->d->reduced;
        e->g->values[value].pass++;
    }
    return value;
}

/* The roll that a part is all of, if that rolls unfinished work. */
static const node *rolled_part(const emitter *e, const operand *part)
{
    const planner *p = e->p;
    if (!operand_covers(p->list, part) || p->facts[part->node].reason)
        return NULL;
    const node *n = node_at(p, part->node);
    const operand *x = node_inputs(p->list, n);
    bool is_roll = n->kind == NODE_FOLD && n->op == FOLD_WRAP && operand_size(x) == node_size(n);
    return is_roll && x->node != IOTA && !p->facts[x->node].reason ? n : NULL;
}

/* A roll moves to the store, so that parts which are rolled in different ways, as in a lattice
 * Boltzmann step, are still computed at one point and share their work. */
static int emit_part(emitter *e, const operand *part, affine *at)
{
    const node *roll = rolled_part(e, part);
    affine flat = contiguous_index(part->ndim, part->shape, at), rolled[AG_MAX_DIMS];
    if (!roll || !affine_unravel(e->g, &flat, roll->ndim, roll->shape, rolled))
        return emit_element(e, part, at);
    for (int d = 0; d < roll->ndim; d++)
        if (rolled[d].count > 1)
            return emit_element(e, part, at);
    int value = emit_element(e, node_inputs(e->p->list, roll), rolled);
    for (int d = 0; d < roll->ndim && value != FAILED; d++) {
        rolled[d].offset += roll->shifts[d];
        if (!fold_index(e, &rolled[d], FOLD_WRAP, roll->shape[d]))
            return FAILED;
    }
    flat = contiguous_index(roll->ndim, roll->shape, rolled);
    return value == FAILED || affine_unravel(e->g, &flat, part->ndim, part->shape, at)
               ? value
               : fail(e, MISFIT_INDEX);
}

static void emit_point(emitter *e, const task *t, const affine *point)
{
    const node *n = node_at(e->p, t->node);
    const operand *inputs = inputs_of(e->p, t->node);
    affine at[AG_MAX_DIMS], index;
    memcpy(at, point, t->ndim * sizeof *at);
    int value;
    if (t->part >= 0) {
        value = emit_part(e, &inputs[t->part], at);
        at[n->axis].offset += t->start;
        index = contiguous_index(n->ndim, n->shape, at);
    } else if (n->kind == NODE_ASSIGN) {
        value = emit_element(e, &inputs[1], at);
        affine_ravel(t->ndim, at, inputs[0].offset, inputs[0].strides, &index);
    } else {
        index = contiguous_index(n->ndim, n->shape, at);
        value = t->reduced ? emit_reduction(e, n, inputs, at) : compute(e, t->node, &index);
        value = memo_add(e, t->node, &index, value);
    }
    if (value != FAILED)
        add_store(e, t->node, &index, value);
}

misfit emit_task(planner *p, draft *d, int position, const task *t, const axis_map *axes)
{
    emitter e = {p, d, &d->fused, position, {FITS, NO_NODE}, NO_NODE, 1};
    affine at[AG_MAX_DIMS];
    axis_set unrolled = 0;
    for (int axis = 0; axis < t->ndim; axis++) {
        unrolled |= (axes->to[axis] == UNROLLED) << axis;
        at[axis] = axes->to[axis] == UNROLLED ? (affine){0} : affine_of_variable(axes->to[axis]);
    }
    do
        emit_point(&e, t, at);
    while (e.misfit.kind == FITS && next_point(at, t->ndim, t->shape, unrolled));
    return e.misfit;
}
