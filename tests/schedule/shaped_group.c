#include "shaped_group.h"

static bool one_in(sample *s, int count)
{
    return sample_pick(s, count) == 0;
}

static unsigned all_axes(const sample *s)
{
    return (1U << s->fused.ndim) - 1;
}

static unsigned kept_axes(const sample *s)
{
    return (1U << s->fused.kept_ndim) - 1;
}

/* Half of them are whole chunks. */
static int64_t any_extent(sample *s, int64_t least, int64_t most)
{
    int64_t extent = least + sample_pick(s, most - least + 1);
    return one_in(s, 2) ? extent : (extent + 3) / 4 * 4;
}

static affine sorted(affine index)
{
    for (int i = 1; i < index.count; i++) {
        for (int k = i; k > 0 && index.variables[k - 1] > index.variables[k]; k--) {
            affine before = index;
            index.variables[k] = before.variables[k - 1], index.steps[k] = before.steps[k - 1];
            index.variables[k - 1] = before.variables[k], index.steps[k - 1] = before.steps[k];
        }
    }
    return index;
}

/* An array over the domain: in C order, or with the kept axes fastest. */
static affine lay_out(const sample *s, int64_t margin, bool is_across)
{
    int ndim = s->fused.ndim;
    affine index = {.count = ndim};
    int64_t step = 1;
    for (int i = ndim - 1; i >= 0; i--) {
        int axis = is_across ? (i + s->fused.kept_ndim) % ndim : i;
        index.variables[axis] = axis;
        index.steps[axis] = step;
        index.offset += margin * step;
        step *= s->fused.shape[axis] + 2 * margin;
    }
    return index;
}

/* Weighs each term, so that no two can change places unseen. */
static int mix(sample *s, int sum, int term)
{
    if (sum < 0)
        return term;
    int three = sample_scalar(s, s->values[sum].dtype, 3);
    return sample_apply(s, AG_OP_ADD, sample_apply(s, AG_OP_MULTIPLY, sum, three), term);
}

/* Its points reach into a margin, or through folds. */
static int load_stencil(sample *s, ag_dtype dtype, bool is_across)
{
    int64_t reach = 1 + sample_pick(s, 2), margin = one_in(s, 2) ? 0 : one_in(s, 2) ? reach : 4;
    int buffer = sample_buffer(s, dtype), sum = -1;
    fold_mode mode = sample_pick(s, 4);
    for (int axis = 0; axis < s->fused.ndim; axis++) {
        for (int64_t shift = -reach; shift <= reach; shift++) {
            affine index = lay_out(s, margin, is_across);
            if (margin)
                index.offset += shift * index.steps[axis];
            else if (shift)
                index.variables[axis] = sample_coordinate(s, one_in(s, 20) ? FOLD_CLAMP : mode,
                                                          s->fused.shape[axis], axis, shift, 1);
            if (!one_in(s, 8) || sum < 0)
                sum = mix(s, sum, sample_load(s, buffer, sorted(index)));
        }
    }
    return sum;
}

/* Several neighbouring fields at each point of some axes. */
static int load_record(sample *s, ag_dtype dtype, unsigned axes)
{
    int64_t fields = 1 + sample_pick(s, 8), offset = one_in(s, 3) ? sample_pick(s, 4) : 0;
    int buffer = sample_buffer(s, dtype), sum = -1;
    affine index = sample_contiguous(s, axes);
    for (int t = 0; t < index.count; t++)
        index.steps[t] *= fields;
    for (index.offset = offset; index.offset < offset + fields; index.offset++)
        sum = mix(s, sum, sample_load(s, buffer, index));
    return sum;
}

static int load_any(sample *s, ag_dtype dtype, bool is_across)
{
    int64_t choice = sample_pick(s, 8);
    if (choice < 2)
        return load_stencil(s, dtype, is_across);
    if (choice == 2)
        return load_record(s, dtype, (unsigned)sample_pick(s, all_axes(s) + 1));
    affine index = lay_out(s, 0, is_across);
    index.offset = choice == 3;
    return sample_load(s, sample_buffer(s, dtype), index);
}

static void store_new(sample *s, int value, affine index)
{
    sample_store(s, sample_buffer(s, s->values[value].dtype), value, index);
}

static void store_over_all_axes(sample *s, int value, bool is_across)
{
    affine index = lay_out(s, one_in(s, 3) ? 2 : 0, is_across);
    if (one_in(s, 2) || ag_type(s->values[value].dtype)->kind == 'f') {
        store_new(s, value, index);
        return;
    }
    int old = sample_buffer(s, s->values[value].dtype);
    value = mix(s, value, sample_load(s, old, index));
    sample_store(s, sample_overwrite(s, old, s->values[value].dtype), value, index);
}

static void set_scalar(sample *s, int scalar, ag_dtype dtype, double number)
{
    s->scalars[scalar] =
        dtype == AG_F32 ? (ag_scalar){.f32 = {(float)number}} : (ag_scalar){.f64 = {number}};
}

static int make_term(sample *s, int value, ag_dtype dtype)
{
    if (ag_type(dtype)->kind != 'f')
        return value;
    int scale = sample_scalar(s, dtype, 0);
    set_scalar(s, s->values[scale].source, dtype, 0.1);
    return sample_apply(s, AG_OP_MULTIPLY, scale, value);
}

static int reduce_any(sample *s, int term)
{
    static const ag_reduction kinds[] = {AG_REDUCE_ADD, AG_REDUCE_MAXIMUM, AG_REDUCE_ARGMIN};
    ag_dtype dtype = s->values[term].dtype;
    if (ag_type(dtype)->kind != 'f')
        return sample_reduce(s, kinds[sample_pick(s, 3)], term);
    return sample_reduce(s, AG_REDUCE_ADD, term);
}

static sample *new_domain(uint64_t seed, int kept_ndim, int reduced_ndim, int64_t kept_size,
                          int64_t reduced_size)
{
    sample *s = sample_new(seed, 0, NULL, kept_ndim);
    s->fused.ndim = kept_ndim + reduced_ndim;
    for (int axis = 0; axis < s->fused.ndim; axis++) {
        bool is_kept = axis < kept_ndim;
        int64_t *size = is_kept ? &kept_size : &reduced_size;
        bool is_last = axis == (is_kept ? kept_ndim : s->fused.ndim) - 1;
        s->fused.shape[axis] =
            is_last ? any_extent(s, 2 + *size / 2, 2 + *size) : any_extent(s, 2, 18);
        *size /= s->fused.shape[axis];
    }
    return s;
}

static sample *make_map(uint64_t seed, ag_dtype dtype)
{
    int ndim = 1 + (int)(seed / 4 % 3);
    sample *s = new_domain(seed, ndim, 0, ndim == 1 ? 3000 : ndim == 2 ? 8000 : 40000, 1);
    int value = mix(s, load_stencil(s, dtype, false), load_any(s, dtype, false));
    for (int64_t count = 1 + sample_pick(s, 2); count > 0; count--)
        store_over_all_axes(s, value, false);
    return s;
}

static sample *make_sums(uint64_t seed, ag_dtype dtype, ag_dtype term_type)
{
    int64_t kept_size = 1 << seed / 12 % 11;
    sample *s = new_domain(seed, (int)(seed / 4 % 3), 1 + (seed % 5 == 0), kept_size,
                           (seed % 7 ? 60000 : 4000) / kept_size);
    bool is_across = one_in(s, 2);
    int value = load_any(s, dtype, is_across), result = -1;
    for (int64_t count = 1 + sample_pick(s, 3); count > 0; count--) {
        int total = reduce_any(s, make_term(s, value, term_type));
        result = result < 0 ? total : sample_apply(s, AG_OP_ADD, result, total);
        value = count > 1 ? mix(s, value, load_any(s, dtype, is_across)) : value;
    }
    if (one_in(s, 2))
        store_over_all_axes(s, value, is_across);
    if (one_in(s, 2))
        result = sample_apply(s, AG_OP_ADD, result, load_record(s, dtype, kept_axes(s)));
    store_new(s, result, sample_contiguous(s, kept_axes(s)));
    return s;
}

static sample *make_rows(uint64_t seed, ag_dtype dtype, ag_dtype term_type)
{
    int64_t length = 4 << seed / 4 % 12;
    sample *s = new_domain(seed, seed % 9 != 0, 1 + (seed % 5 == 0), 20000 / length, length);
    bool is_across = one_in(s, 3);
    int value = make_term(s, load_any(s, dtype, is_across), term_type), total = -1;
    for (int64_t passes = 1 + sample_pick(s, 3); passes > 0; passes--) {
        total = reduce_any(s, value);
        value = sample_apply(s, AG_OP_SUBTRACT, value, total);
    }
    value = sample_apply(s, AG_OP_ADD, value, load_record(s, dtype, all_axes(s) & ~kept_axes(s)));
    store_over_all_axes(s, value, is_across);
    if (one_in(s, 2))
        store_new(s, total, sample_contiguous(s, kept_axes(s)));
    return s;
}

static sample *make_pairs(uint64_t seed, ag_dtype dtype, ag_dtype term_type)
{
    int64_t kept_size = 16 << seed / 4 % 7;
    sample *s = new_domain(seed, 1 + (seed % 5 == 0), 1, kept_size, 100000 / kept_size);
    int own = load_record(s, dtype, kept_axes(s));
    int other = load_record(s, dtype, all_axes(s) & ~kept_axes(s));
    int pair = sample_apply(s, AG_OP_BITWISE_XOR, own, other);
    for (int64_t count = 1 + sample_pick(s, 3); count > 0; count--) {
        store_new(s, reduce_any(s, make_term(s, pair, term_type)),
                  sample_contiguous(s, kept_axes(s)));
        pair = count > 1 ? mix(s, pair, other) : pair;
    }
    return s;
}

sample *sample_shaped(uint64_t seed, ag_dtype term_type)
{
    ag_dtype dtype = ag_type(term_type)->bytes == 4 ? AG_I32 : AG_I64;
    switch (seed % 4) {
    case 0:
        return make_map(seed, dtype);
    case 1:
        return make_sums(seed, dtype, term_type);
    case 2:
        return make_rows(seed, dtype, term_type);
    default:
        return make_pairs(seed, dtype, term_type);
    }
}
