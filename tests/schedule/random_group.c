#include "random_group.h"

#include "core/shared/hash.h"

#include <stdlib.h>

int64_t sample_pick(sample *s, int64_t count)
{
    s->state += UINT64_C(0x2545f4914f6cdd1d);
    return count > 1 ? (int64_t)(hash_word(hash_word(1, s->state), 2) % count) : 0;
}

static bool one_in(sample *s, int count)
{
    return sample_pick(s, count) == 0;
}

static unsigned axes_below(int ndim)
{
    return (1U << ndim) - 1;
}

static int64_t extent_of(const sample *s, int variable)
{
    return variable < FIRST_COORDINATE ? s->fused.shape[variable]
                                       : s->coordinates[variable - FIRST_COORDINATE].extent;
}

static unsigned axes_of(const sample *s, int variable)
{
    return variable < FIRST_COORDINATE ? 1U << variable
                                       : s->coordinates[variable - FIRST_COORDINATE].axes;
}

static int64_t index_end(const sample *s, const affine *index)
{
    int64_t end = index->offset + 1;
    for (int i = 0; i < index->count; i++)
        if (index->steps[i] > 0)
            end += index->steps[i] * (extent_of(s, index->variables[i]) - 1);
    return end;
}

sample *sample_new(uint64_t seed, int ndim, const int64_t *shape, int kept_ndim)
{
    sample *s = calloc(1, sizeof *s);
    s->state = hash_word(0, seed);
    s->fused = (group){.ndim = ndim,
                       .kept_ndim = kept_ndim,
                       .values = s->values,
                       .indices = s->indices,
                       .coordinates = s->coordinates,
                       .buffers = s->buffers,
                       .stores = s->stores,
                       .draws = s->draws};
    for (int d = 0; d < ndim; d++)
        s->fused.shape[d] = shape[d];
    return s;
}

int sample_buffer(sample *s, ag_dtype dtype)
{
    int b = s->fused.buffer_count++;
    s->buffers[b].dtype = dtype;
    return s->memory[b] = b;
}

int sample_overwrite(sample *s, int read_buffer, ag_dtype dtype)
{
    int b = sample_buffer(s, dtype);
    s->memory[b] = s->memory[read_buffer];
    s->buffers[b].is_in_place = true;
    for (int other = 0; other < b; other++)
        if (s->memory[other] == s->memory[b] && !s->buffers[other].is_written)
            s->buffers[b].overwrites |= 1U << other;
    return b;
}

int sample_coordinate(sample *s, fold_mode mode, int64_t extent, int variable, int64_t offset,
                      int64_t step)
{
    s->coordinates[s->fused.coordinate_count] =
        (coordinate){mode, extent, -1, variable, offset, step, axes_of(s, variable)};
    return FIRST_COORDINATE + s->fused.coordinate_count++;
}

int sample_gathered_coordinate(sample *s, fold_mode mode, int64_t extent, int value)
{
    s->coordinates[s->fused.coordinate_count] =
        (coordinate){mode, extent, value, .axes = s->values[value].axes};
    return FIRST_COORDINATE + s->fused.coordinate_count++;
}

static void depend_on(group_value *v, const group_value *other)
{
    v->axes |= other->axes;
    v->pass = other->pass > v->pass ? other->pass : v->pass;
}

static int add_value(sample *s, group_value v)
{
    for (int a = 0; a < v.arg_count; a++)
        depend_on(&v, &s->values[v.args[a]]);
    s->values[s->fused.value_count] = v;
    return s->fused.value_count++;
}

static int add_index(sample *s, affine index)
{
    s->indices[s->fused.index_count] = index;
    return s->fused.index_count++;
}

static int add_indexed_value(sample *s, group_value v, affine index)
{
    v.index = add_index(s, index);
    for (int i = 0; i < index.count; i++) {
        int variable = index.variables[i];
        v.axes |= axes_of(s, variable);
        while (variable >= FIRST_COORDINATE) {
            const coordinate *c = &s->coordinates[variable - FIRST_COORDINATE];
            if (c->value >= 0)
                depend_on(&v, &s->values[c->value]);
            variable = c->value >= 0 ? 0 : c->variable;
        }
    }
    return add_value(s, v);
}

static int add_number(sample *s, ag_dtype dtype, int64_t number)
{
    s->scalars[s->fused.scalar_count].bits[0] =
        dtype == AG_I32 ? (uint32_t)number : (uint64_t)number;
    return s->fused.scalar_count++;
}

int sample_scalar(sample *s, ag_dtype dtype, int64_t number)
{
    return add_value(
        s, (group_value){GROUP_SCALAR, .dtype = dtype, .source = add_number(s, dtype, number)});
}

static void cover(sample *s, int buffer, const affine *index)
{
    int64_t bytes = index_end(s, index) * ag_type(s->buffers[buffer].dtype)->bytes;
    if (bytes > s->memory_bytes[s->memory[buffer]])
        s->memory_bytes[s->memory[buffer]] = bytes;
}

int sample_load(sample *s, int buffer, affine index)
{
    cover(s, buffer, &index);
    return add_indexed_value(
        s, (group_value){GROUP_LOAD, .dtype = s->buffers[buffer].dtype, .source = buffer}, index);
}

/* Once there are two draws, they are read again. */
int sample_draw(sample *s, affine index)
{
    int d = s->fused.draw_count < 2 ? s->fused.draw_count++ : (int)sample_pick(s, 2);
    group_draw *draw = &s->draws[d];
    if (!draw->count) {
        *draw = (group_draw){AG_DISTRIBUTION_INTEGERS,    AG_I64,   add_number(s, AG_I64, 7 + d),
                             .offset = sample_pick(s, 9), .low = 3, .span = 1000};
        s->scalars[draw->scalar].bits[1] = 5;
    }
    if (index_end(s, &index) > draw->count)
        draw->count = index_end(s, &index);
    return add_indexed_value(s, (group_value){GROUP_DRAW, .dtype = AG_I64, .source = d}, index);
}

static int convert(sample *s, int value, ag_dtype dtype)
{
    if (s->values[value].dtype == dtype)
        return value;
    return add_value(
        s, (group_value){GROUP_APPLY, AG_OP_CAST, dtype, .arg_count = 1, .args = {value}});
}

int sample_select(sample *s, affine index, int negative, int otherwise)
{
    ag_dtype dtype = s->values[negative].dtype;
    otherwise = convert(s, otherwise, dtype);
    return add_indexed_value(
        s, (group_value){GROUP_SELECT, 0, dtype, .arg_count = 2, .args = {negative, otherwise}},
        index);
}

int sample_apply(sample *s, ag_op op, int a, int b)
{
    ag_dtype dtype = s->values[a].dtype;
    b = convert(s, b, dtype);
    return add_value(s, (group_value){GROUP_APPLY, op, dtype, .arg_count = 2, .args = {a, b}});
}

affine sample_contiguous(const sample *s, unsigned axes)
{
    affine index = {.count = __builtin_popcount(axes)};
    int64_t step = 1;
    for (int d = s->fused.ndim - 1, i = (int)index.count; d >= 0; d--) {
        if (!(axes >> d & 1))
            continue;
        index.variables[--i] = d;
        index.steps[i] = step;
        step *= s->fused.shape[d];
    }
    return index;
}

int sample_reduce(sample *s, ag_reduction op, int value)
{
    ag_dtype dtype = s->values[value].dtype;
    int64_t most = dtype == AG_I32 ? INT32_MAX : INT64_MAX;
    int64_t identity = op == AG_REDUCE_ADD ? 0 : op == AG_REDUCE_MAXIMUM ? -most - 1 : most;
    group_value v = {GROUP_REDUCE,    op,
                     dtype,           .arg_count = 1,
                     .args = {value}, .source = add_number(s, dtype, identity)};
    unsigned kept = axes_below(s->fused.kept_ndim);
    if (op == AG_REDUCE_ARGMIN) {
        v.dtype = AG_I64;
        v.args[v.arg_count++] =
            add_indexed_value(s, (group_value){GROUP_IOTA, .dtype = AG_I64},
                              sample_contiguous(s, axes_below(s->fused.ndim) & ~kept));
    }
    int reduction = add_value(s, v);
    s->values[reduction].axes &= kept;
    s->values[reduction].pass++;
    return reduction;
}

void sample_store(sample *s, int buffer, int value, affine index)
{
    cover(s, buffer, &index);
    s->buffers[buffer].is_written = true;
    value = convert(s, value, s->buffers[buffer].dtype);
    s->stores[s->fused.store_count++] = (group_store){buffer, value, add_index(s, index)};
}

/* Random groups. Values wait on a list until something uses them, so that all lead to a store. */

enum { MOST_STATES = 4, FREE_BUFFERS = 3 };

/* Memory that is read and then overwritten at one index. */
typedef struct state {
    int buffer, narrow_buffer;
    affine index;
    bool is_read;
} state;

typedef struct maker {
    sample *s;
    bool is_wide;     /* no array covers the domain, which is too large for a temporary */
    int pieces, wide; /* one in this many indices has a coordinate, and folds many times */
    int unused[GROUP_MAX_VALUES], unused_count;
    state states[MOST_STATES];
    int state_count, reduction_count;
} maker;

static ag_dtype any_type(sample *s)
{
    return one_in(s, 3) ? AG_I32 : AG_I64;
}

static int any_value(maker *m)
{
    if (m->unused_count && !one_in(m->s, 4))
        return m->unused[--m->unused_count];
    return (int)sample_pick(m->s, m->s->fused.value_count);
}

/* An axis, or a coordinate that follows it. */
static int any_variable(maker *m, int axis)
{
    sample *s = m->s;
    int variable = axis;
    while (m->pieces && one_in(s, m->pieces) && s->fused.coordinate_count < 36) {
        int64_t length = extent_of(s, variable), step = one_in(s, 4) ? sample_pick(s, 6) - 3 : 1;
        int64_t extent =
            one_in(s, m->wide) ? 2 + sample_pick(s, 3) : 2 + length - sample_pick(s, 3);
        int64_t offset = sample_pick(s, 7) - 3 + (step < 0 ? length : 0);
        if (s->fused.value_count && one_in(s, 8))
            variable = sample_gathered_coordinate(s, sample_pick(s, 2), extent, any_value(m));
        else
            variable =
                sample_coordinate(s, sample_pick(s, 4), extent, variable, offset, step ? step : 3);
    }
    return variable;
}

/* Lays the variables out in memory in any order and direction, with no element twice. */
static affine any_layout(sample *s, int count, const int *variables)
{
    affine index = {.count = count, .offset = one_in(s, 2) ? 0 : sample_pick(s, 20)};
    for (int i = 0; i < count; i++) {
        int at = i;
        for (; at > 0 && index.variables[at - 1] > variables[i]; at--)
            index.variables[at] = index.variables[at - 1];
        index.variables[at] = variables[i];
    }
    int first = count && one_in(s, 3) ? (int)sample_pick(s, count) : 0;
    int64_t step = one_in(s, 6) ? 2 : 1;
    for (int n = count - 1; n >= 0; n--) {
        int i = (n + first) % count;
        int64_t extent = extent_of(s, index.variables[i]);
        index.steps[i] = one_in(s, 8) ? -step : step;
        index.offset += index.steps[i] < 0 ? step * (extent - 1) : 0;
        step *= extent + one_in(s, 6);
    }
    return index;
}

static affine any_index(maker *m)
{
    sample *s = m->s;
    int variables[AG_MAX_DIMS], count = 0;
    int left_out = m->is_wide ? (int)sample_pick(s, 2) * (s->fused.ndim - 1) : -1;
    for (int d = 0; d < s->fused.ndim; d++)
        if (d != left_out && !one_in(s, 5))
            variables[count++] = any_variable(m, d);
    return any_layout(s, count, variables);
}

static affine any_store_index(maker *m, int ndim, bool may_wrap)
{
    sample *s = m->s;
    int variables[AG_MAX_DIMS];
    for (int d = 0; d < ndim; d++) {
        int64_t extent = s->fused.shape[d];
        bool wraps = may_wrap && one_in(s, 4) && s->fused.coordinate_count < GROUP_MAX_COORDINATES;
        variables[d] =
            wraps ? sample_coordinate(s, FOLD_WRAP, extent, d, sample_pick(s, extent), 1) : d;
    }
    return any_layout(s, ndim, variables);
}

/* Some read only half of each element, as `real` does. */
static int load_state(maker *m)
{
    state *from = &m->states[sample_pick(m->s, m->state_count)];
    affine index = from->index;
    from->is_read = true;
    if (from->narrow_buffer < 0 || one_in(m->s, 2))
        return sample_load(m->s, from->buffer, index);
    index.offset = 2 * index.offset + sample_pick(m->s, 2);
    for (int i = 0; i < index.count; i++)
        index.steps[i] *= 2;
    return sample_load(m->s, from->narrow_buffer, index);
}

static int any_leaf(maker *m)
{
    sample *s = m->s;
    int64_t choice = sample_pick(s, 16);
    if (choice < 3 && s->fused.scalar_count < 70)
        return sample_scalar(s, any_type(s), sample_pick(s, 19) - 9);
    if (choice == 3)
        return add_indexed_value(s, (group_value){GROUP_IOTA, .dtype = AG_I64}, any_index(m));
    if (choice == 4)
        return sample_draw(s, any_index(m));
    if (choice < 10 && m->state_count)
        return load_state(m);
    return sample_load(s, (int)sample_pick(s, FREE_BUFFERS), any_index(m));
}

static int any_reduction(maker *m, int value)
{
    static const ag_reduction kinds[] = {AG_REDUCE_ADD, AG_REDUCE_ADD, AG_REDUCE_MAXIMUM,
                                         AG_REDUCE_ARGMIN};
    m->reduction_count++;
    return sample_reduce(m->s, kinds[sample_pick(m->s, 4)], value);
}

static int any_combination(maker *m)
{
    static const ag_op ops[] = {AG_OP_ADD,      AG_OP_ADD,         AG_OP_SUBTRACT,
                                AG_OP_MULTIPLY, AG_OP_BITWISE_XOR, AG_OP_FMOD};
    sample *s = m->s;
    int a = any_value(m);
    if (s->fused.kept_ndim < s->fused.ndim && m->reduction_count < 12 && one_in(s, 5))
        return any_reduction(m, a);
    int b = one_in(s, 2) ? any_leaf(m) : any_value(m);
    if (!m->pieces || !s->fused.ndim || !one_in(s, m->pieces + 2))
        return sample_apply(s, ops[sample_pick(s, 6)], a, b);
    int variable = any_variable(m, (int)sample_pick(s, s->fused.ndim));
    int64_t step = one_in(s, 2) ? 1 : -1 - sample_pick(s, 2);
    int64_t offset = -step * sample_pick(s, extent_of(s, variable) + 1);
    return sample_select(s, (affine){offset, {step}, {variable}, 1}, a, b);
}

static void add_states(maker *m)
{
    sample *s = m->s;
    m->state_count = m->is_wide || one_in(s, 2) ? 0 : 1 + (int)sample_pick(s, MOST_STATES);
    for (int i = 0; i < m->state_count; i++) {
        state *added = &m->states[i];
        *added = (state){sample_buffer(s, any_type(s)), -1,
                         any_store_index(m, s->fused.ndim, m->pieces), false};
        if (s->buffers[added->buffer].dtype == AG_I64 && one_in(s, 4)) {
            added->narrow_buffer = sample_buffer(s, AG_I32);
            s->memory[added->narrow_buffer] = added->buffer;
        }
    }
}

static void add_store(maker *m, int value)
{
    sample *s = m->s;
    const state *over = m->state_count ? &m->states[--m->state_count] : NULL;
    if (over && over->is_read) {
        int buffer = sample_overwrite(s, over->buffer, s->buffers[over->buffer].dtype);
        s->buffers[buffer].overwrites *= !one_in(s, 4);
        sample_store(s, buffer, value, over->index);
        return;
    }
    if (m->is_wide && s->values[value].axes >> s->fused.kept_ndim)
        value = any_reduction(m, value);
    bool is_kept = !(s->values[value].axes >> s->fused.kept_ndim) && (m->is_wide || !one_in(s, 6));
    sample_store(s, sample_buffer(s, one_in(s, 5) ? any_type(s) : s->values[value].dtype), value,
                 any_store_index(m, is_kept ? s->fused.kept_ndim : s->fused.ndim, m->pieces));
}

/* A large domain is run in slabs. */
static sample *any_domain(uint64_t seed, bool is_large, bool is_wide)
{
    sample *s = sample_new(seed, 0, NULL, 0);
    group *fused = &s->fused;
    fused->ndim = is_large ? 2 : (int)sample_pick(s, 5);
    int least_kept = is_large, most_kept = is_wide ? 1 : fused->ndim;
    fused->kept_ndim =
        one_in(s, 2) ? most_kept : least_kept + (int)sample_pick(s, most_kept - least_kept + 1);
    int64_t longest = fused->ndim > 2 ? 6 : one_in(s, 8) ? 100 : 12;
    int64_t shortest = is_wide ? 530 : is_large ? 900 : 2;
    for (int d = 0; d < fused->ndim; d++)
        fused->shape[d] = shortest + sample_pick(s, longest);
    return s;
}

sample *sample_random(uint64_t seed)
{
    bool is_large = seed % 250 == 249;
    maker m = {.is_wide = seed % 500 == 499};
    sample *s = m.s = any_domain(seed, is_large, m.is_wide);
    m.pieces = one_in(s, 3) ? 0 : 3 + (int)sample_pick(s, 8);
    m.wide = one_in(s, 2) ? 4 : 100;
    for (int b = 0; b < FREE_BUFFERS; b++)
        sample_buffer(s, any_type(s));
    add_states(&m);
    int64_t most = is_large ? 24 : one_in(s, 25) ? 880 : one_in(s, 2) ? 30 : 6;
    int64_t count = 1 + sample_pick(s, most),
            store_count = one_in(s, 2) ? 1 : 1 + sample_pick(s, 4);
    while (s->fused.value_count + 2 * m.unused_count < count) {
        int value = s->fused.value_count && !one_in(s, 5) ? any_combination(&m) : any_leaf(&m);
        m.unused[m.unused_count++] = value;
    }
    while (m.unused_count > store_count) {
        int last = m.unused[--m.unused_count];
        m.unused[m.unused_count - 1] =
            sample_apply(s, AG_OP_ADD, m.unused[m.unused_count - 1], last);
    }
    while (m.unused_count || s->fused.store_count < store_count)
        add_store(&m, m.unused_count ? m.unused[--m.unused_count] : any_value(&m));
    if (!m.reduction_count && s->fused.kept_ndim < s->fused.ndim)
        sample_store(s, sample_buffer(s, AG_I64), any_reduction(&m, any_value(&m)),
                     any_store_index(&m, s->fused.kept_ndim, false));
    return s;
}

/* The interpreter. For each kept point it runs the reduced ones once for each pass. */

typedef struct interpreter {
    const sample *s;
    void *const *before;
    const int64_t *const *drawn;
    int64_t point[AG_MAX_DIMS];
    int64_t values[GROUP_MAX_VALUES], extremes[GROUP_MAX_VALUES];
} interpreter;

static int64_t fold(const coordinate *c, int64_t x)
{
    int64_t last = c->extent - 1, repeat = c->mode == FOLD_SYMMETRIC;
    if (c->mode == FOLD_CLAMP)
        return x < 0 ? 0 : x > last ? last : x;
    if (c->mode == FOLD_WRAP)
        return (x % c->extent + c->extent) % c->extent;
    while (x < 0 || x > last)
        x = x < 0 ? -x - repeat : 2 * last + repeat - x;
    return x;
}

static int64_t variable_at(const interpreter *in, int variable)
{
    if (variable < FIRST_COORDINATE)
        return in->point[variable];
    const coordinate *c = &in->s->coordinates[variable - FIRST_COORDINATE];
    return fold(c, c->value >= 0 ? in->values[c->value]
                                 : c->offset + c->step * variable_at(in, c->variable));
}

static int64_t index_at(const interpreter *in, int number)
{
    const affine *index = &in->s->indices[number];
    int64_t sum = index->offset;
    for (int i = 0; i < index->count; i++)
        sum += index->steps[i] * variable_at(in, index->variables[i]);
    return sum;
}

static uint64_t operate(ag_op op, int64_t a, int64_t b)
{
    switch (op) {
    case AG_OP_ADD:
        return (uint64_t)a + b;
    case AG_OP_SUBTRACT:
        return (uint64_t)a - b;
    case AG_OP_MULTIPLY:
        return (uint64_t)a * b;
    case AG_OP_BITWISE_XOR:
        return a ^ b;
    case AG_OP_FMOD:
        return b == 0 || b == -1 ? 0 : a % b;
    default:
        return a;
    }
}

static int64_t narrow(uint64_t bits, ag_dtype dtype)
{
    return dtype == AG_I32 ? (int32_t)bits : (int64_t)bits;
}

static uint64_t value_at(const interpreter *in, const group_value *v)
{
    const void *memory = v->kind == GROUP_LOAD ? in->before[in->s->memory[v->source]] : NULL;
    switch (v->kind) {
    case GROUP_SCALAR:
        return in->s->scalars[v->source].bits[0];
    case GROUP_IOTA:
        return index_at(in, v->index);
    case GROUP_LOAD:
        return v->dtype == AG_I32 ? ((const int32_t *)memory)[index_at(in, v->index)]
                                  : ((const int64_t *)memory)[index_at(in, v->index)];
    case GROUP_DRAW:
        return in->drawn[v->source][index_at(in, v->index)];
    case GROUP_SELECT:
        return in->values[v->args[index_at(in, v->index) >= 0]];
    default:
        return operate(v->op, in->values[v->args[0]], in->values[v->args[1]]);
    }
}

static void accumulate(interpreter *in, int i, bool is_first)
{
    const group_value *v = &in->s->values[i];
    int64_t x = in->values[v->args[0]], *so_far = &in->values[i];
    if (v->op == AG_REDUCE_ADD) {
        *so_far = is_first ? x : narrow((uint64_t)*so_far + x, v->dtype);
    } else if (v->op == AG_REDUCE_MAXIMUM) {
        *so_far = is_first || x > *so_far ? x : *so_far;
    } else if (is_first || x < in->extremes[i]) {
        in->extremes[i] = x;
        *so_far = in->values[v->args[1]];
    }
}

static bool advance(interpreter *in, int first_axis, int end_axis)
{
    for (int d = end_axis - 1; d >= first_axis; d--) {
        if (++in->point[d] < in->s->fused.shape[d])
            return true;
        in->point[d] = 0;
    }
    return false;
}

static void run_pass(interpreter *in, int pass, void *const *after)
{
    const group *fused = &in->s->fused;
    bool is_first = true;
    do {
        for (int i = 0; i < fused->value_count; i++) {
            const group_value *v = &fused->values[i];
            if (v->kind == GROUP_REDUCE && v->pass == pass + 1)
                accumulate(in, i, is_first);
            else if (v->kind != GROUP_REDUCE && v->pass <= pass)
                in->values[i] = narrow(value_at(in, v), v->dtype);
        }
        for (int i = 0; after && i < fused->store_count; i++) {
            const group_store *store = &fused->stores[i];
            int bytes = ag_type(fused->buffers[store->buffer].dtype)->bytes;
            memcpy((char *)after[in->s->memory[store->buffer]] + index_at(in, store->index) * bytes,
                   &in->values[store->value], bytes);
        }
        is_first = false;
    } while (advance(in, fused->kept_ndim, fused->ndim));
}

void sample_interpret(const sample *s, void *const *before, const int64_t *const *drawn,
                      void *const *after)
{
    interpreter in = {.s = s, .before = before, .drawn = drawn};
    int passes = 0;
    for (int i = 0; i < s->fused.value_count; i++)
        passes = s->values[i].pass > passes ? s->values[i].pass : passes;
    do {
        for (int pass = 0; pass <= passes; pass++)
            run_pass(&in, pass, pass == passes ? after : NULL);
    } while (advance(&in, 0, s->fused.kept_ndim));
}
