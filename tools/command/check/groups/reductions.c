/* Most data is such that every order of adding or multiplying gives the same result, so that one
 * lost or repeated element shows. Rounding error has cases of its own. */
#include "groups.h"

typedef enum kind { SUM, PROD, MEAN, VAR, STD, ANY, ALL, COUNT, MIN, MAX, ARGMIN, ARGMAX } kind;

static const struct {
    const char *name;
    ag_status (*call)(const ag_array *x, const ag_reduce_options *options, ag_array **out);
} kinds[] = {
    {"sum", ag_sum}, {"prod", ag_prod}, {"mean", ag_mean},     {"var", ag_var},
    {"std", ag_std}, {"any", ag_any},   {"all", ag_all},       {"count_nonzero", ag_count_nonzero},
    {"min", ag_min}, {"max", ag_max},   {"argmin", ag_argmin}, {"argmax", ag_argmax},
};

typedef enum data { TAME, WITH_NAN, INFINITE, ROUNDING, TENTHS, OUTLIER } data;

typedef struct reduction {
    kind kind;
    ag_dtype dtype;
    extents form;
    unsigned axes; /* a bit for each */
    const layout *layout;
    data data;
    bool keepdims;
    double ddof;
    ag_dtype computed;
} reduction;

static ag_dtype result_type(const checker *c, const reduction *r)
{
    ag_dtype t = r->computed ? r->computed : r->dtype;
    switch (r->kind) {
    case SUM:
    case PROD:
        return is_inexact(t) || r->computed ? t : facts_of(t)->kind == 'u' ? AG_U64 : AG_I64;
    case MEAN:
    case VAR:
    case STD:
        t = is_inexact(t) ? t : narrowed(c, AG_F64);
        return r->kind == MEAN ? t : facts_of(t)->part;
    case ANY:
    case ALL:
        return AG_BOOL;
    case MIN:
    case MAX:
        return t;
    default:
        return AG_I64;
    }
}

static bool seeks_least(kind k)
{
    return k == MIN || k == ARGMIN;
}

/* One of `count` values that go into a result. */
static value sample(checker *c, const reduction *r, int64_t count)
{
    bool rare = random_below(c, count) == 0;
    real small = (real)random_below(c, 9) - 3, other = (real)random_below(c, 5) - 2;
    if (r->data == WITH_NAN && rare)
        return is_complex(r->dtype) ? make_value(small, NAN) : NAN;
    if (r->data == INFINITE)
        return seeks_least(r->kind) ? INFINITY : -INFINITY;
    if (r->data == ROUNDING || r->data == TENTHS)
        return r->data == TENTHS ? 0.1L : random_between(c, 1000, 1001);
    switch (r->kind) {
    case PROD:
        if (!is_inexact(r->dtype))
            return r->dtype == AG_BOOL ? !rare : (real)(random_bits(c) | 1);
        return (rare ? 2 : 1) * (is_complex(r->dtype) && other < 0 ? I : small < 0 ? -1 : 1);
    case ANY:
    case ALL:
        return rare == (r->kind == ANY);
    case SUM:
        return is_inexact(r->dtype) ? make_value(small, other) : (real)random_bits(c);
    case MIN:
    case MAX:
    case ARGMIN:
    case ARGMAX: /* The extreme comes about twice, so ties are common. */
        small = (real)random_below(c, count / 2 + 2) + 1;
        return r->dtype == AG_BOOL ? rare
                                   : make_value(seeks_least(r->kind) ? small : -small, other);
    default:
        return make_value(small, other);
    }
}

static bool beats(kind k, value v, value best)
{
    if (has_nan(v) || has_nan(best))
        return !has_nan(best);
    real ahead = creall(v) == creall(best) ? cimagl(v) - cimagl(best) : creall(v) - creall(best);
    return seeks_least(k) ? ahead < 0 : ahead > 0;
}

static value combined(kind k, ag_dtype dtype, const value *values, int64_t count)
{
    value total = k == PROD;
    uint64_t whole = k == PROD;
    for (int64_t i = 0; i < count; i++) {
        if (is_inexact(dtype)) {
            total = k == PROD ? total * values[i] : total + values[i];
            continue;
        }
        uint64_t term = low_bits(creall(values[i]));
        whole = k == PROD ? whole * term : whole + term;
    }
    return is_inexact(dtype) ? total : whole;
}

static real variance(const value *values, int64_t count, double ddof)
{
    value mean = combined(SUM, AG_C128, values, count) / count;
    real total = 0;
    for (int64_t i = 0; i < count; i++)
        total += creall((values[i] - mean) * conjl(values[i] - mean));
    return total / (count - ddof);
}

static value reduce(const reduction *r, ag_dtype dtype, const value *values, int64_t count)
{
    int64_t best = 0, nonzero = 0;
    for (int64_t i = 0; i < count && r->kind >= ANY; i++) {
        nonzero += values[i] != 0;
        best = beats(r->kind, values[i], values[best]) ? i : best;
    }
    switch (r->kind) {
    case SUM:
    case PROD:
        return combined(r->kind, dtype, values, count);
    case MEAN:
        return combined(SUM, dtype, values, count) / count;
    case VAR:
        return variance(values, count, r->ddof);
    case STD:
        return sqrtl(variance(values, count, r->ddof));
    case ALL:
        return nonzero == count;
    case ANY:
    case COUNT:
        return nonzero;
    case MIN:
    case MAX:
        return values[best];
    default:
        return best;
    }
}

/* Fills x, and the expected result. Returns how many values go into each of its elements. */
static int64_t make_data(checker *c, const reduction *r, tensor *x, tensor *out)
{
    int64_t count = out->size ? x->size / out->size : 0, index[AG_MAX_DIMS] = {0};
    value *sorted = allocate(c, x->size, sizeof *sorted);
    for (int64_t i = 0; i < x->size; i++, next_index(x->ndim, x->shape, index)) {
        int64_t kept = 0, within = 0;
        for (int d = 0; d < x->ndim; d++) {
            int64_t *position = r->axes >> d & 1 ? &within : &kept;
            *position = *position * x->shape[d] + index[d];
        }
        value v = r->data == OUTLIER && within == 0 ? 1e7L : sample(c, r, count);
        sorted[kept * count + within] = x->values[i] = rounded(x->dtype, v);
    }
    for (int64_t i = 0; i < out->size; i++)
        out->values[i] = reduce(r, out->dtype, sorted + i * count, count);
    return count;
}

/* In epsilons of the result. A tree's error grows with its depth. */
static double limit_of(const reduction *r, int64_t count)
{
    if (r->data == ROUNDING || r->data == TENTHS || r->kind == VAR || r->kind == STD)
        return 4 + log2((double)count + 1);
    return r->kind == MEAN ? 3 : 0;
}

static void run(checker *c, reduction r)
{
    static const char *const data_names[] = {"",           " with NaN",  " of infinities",
                                             " near 1000", " of tenths", " after an outlier"};
    int axes[AG_MAX_DIMS], axis_count = 0;
    int64_t listed[AG_MAX_DIMS];
    extents kept = {0};
    for (int d = 0; d < r.form.ndim; d++) {
        bool reduced = r.axes >> d & 1;
        if (reduced) {
            listed[axis_count] = d;
            axes[axis_count++] = d % 2 ? d - r.form.ndim : d;
        }
        if (!reduced || r.keepdims)
            kept.shape[kept.ndim++] = reduced ? 1 : r.form.shape[d];
    }
    r.layout = r.layout ? r.layout : &DENSE;
    if (!begin_case(c, r.dtype, "%s of %s %s%s over %s", kinds[r.kind].name, r.layout->name,
                    show_list(r.form.ndim, r.form.shape).text, data_names[r.data],
                    show_list(axis_count, listed).text))
        return;

    tensor *x = new_tensor(c, r.dtype, r.form.ndim, r.form.shape);
    tensor *out = new_tensor(c, result_type(c, &r), kept.ndim, kept.shape);
    int64_t count = make_data(c, &r, x, out);
    ag_reduce_options options = {sizeof options, axes, axis_count, r.keepdims, r.computed, r.ddof};
    expect_ok(c, kinds[r.kind].call(place(c, x, r.layout), &options, result(c, out, &DENSE)));
    expect_gauged(c, out, limit_of(&r, count));
    if (r.data != ROUNDING)
        return;
    tensor *again = tensor_like(c, out);
    expect_ok(c, kinds[r.kind].call(x->array, &options, result(c, again, &DENSE)));
    expect_same(c, out, again);
}

#define RUN(kind_, dtype_, ...)                                                                    \
    run(c, (reduction){.kind = kind_, .dtype = dtype_, .form = __VA_ARGS__})

enum { FIRST = 1, SECOND = 2, THIRD = 4, EVERY = 255 };

/* Lengths on both sides of a group's size, and long enough to need a second stage. */
static void whole_arrays(checker *c, kind k, data d)
{
    static const int64_t lengths[] = {2, 31, 256, 257, 4099, 65536, 300007};
    for (size_t i = 0; i < ARRAY_LENGTH(lengths); i++)
        RUN(k, AG_F32, EXTENTS(lengths[i]), EVERY, .data = d);
}

static void rows_and_columns(checker *c, kind k, data d)
{
    static const int64_t sides[][2] = {{3, 40003}, {40003, 3},  {9001, 8},
                                       {67, 129},  {1500, 128}, {70, 1028}};
    for (size_t i = 0; i < ARRAY_LENGTH(sides); i++)
        for (unsigned axis = FIRST; axis <= SECOND; axis++)
            RUN(k, AG_F32, EXTENTS(sides[i][0], sides[i][1]), axis, .data = d);
}

static void axis_patterns(checker *c)
{
    for (unsigned axes = 0; axes < 8; axes++)
        RUN(SUM, AG_F32, EXTENTS(13, 21, 35), axes, .keepdims = axes % 2);
    RUN(SUM, AG_F32, EXTENTS(2, 3, 2, 3, 2, 2, 3, 5), 0xa5, &PADDED);
    RUN(SUM, AG_F32, EXTENTS(13, 21, 35), FIRST | THIRD, &STRIDED);
    RUN(SUM, AG_F32, EXTENTS(13, 21, 35), SECOND, &FORTRAN);
    RUN(SUM, AG_F32, EXTENTS(30011), EVERY, &SHIFTED);
    RUN(SUM, AG_F32, EXTENTS(67, 129), SECOND, &FLIPPED);
    RUN(ARGMAX, AG_F32, EXTENTS(67, 129), EVERY, &TRANSPOSED);
    RUN(ARGMAX, AG_F32, EXTENTS(4099), EVERY, &FLIPPED);
    RUN(ARGMAX, AG_F32, EXTENTS(13, 21, 35), FIRST | THIRD, .keepdims = true);
}

static void kinds_and_types(checker *c)
{
    static const struct {
        kind kind;
        ag_dtype dtype;
    } pairs[] = {
        {SUM, AG_I8},   {SUM, AG_U64},  {SUM, AG_F16},   {SUM, AG_C128},    {PROD, AG_I32},
        {PROD, AG_C64}, {MEAN, AG_I16}, {MEAN, AG_BF16}, {VAR, AG_C64},     {STD, AG_F64},
        {ANY, AG_F32},  {ALL, AG_BOOL}, {COUNT, AG_U16}, {MIN, AG_U32},     {MAX, AG_I64},
        {MIN, AG_C64},  {MAX, AG_F16},  {ARGMIN, AG_U8}, {ARGMAX, AG_BOOL}, {ARGMIN, AG_C128},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++)
        RUN(pairs[i].kind, pairs[i].dtype, EXTENTS(40, 1000), SECOND, .ddof = pairs[i].kind == STD);
    RUN(SUM, AG_I32, EXTENTS(40, 1000), SECOND, .computed = AG_I8);
    for (data d = TAME; d <= INFINITE; d++) {
        RUN(MIN, AG_F32, EXTENTS(40, 1000), SECOND, .data = d);
        RUN(MAX, AG_F32, EXTENTS(40, 1000), SECOND, .data = d);
    }
}

/* A second stage must finish a result only once, and hold partial results of any size. */
static void long_reductions(checker *c)
{
    RUN(MEAN, AG_F32, EXTENTS(100003), EVERY);
    RUN(STD, AG_F32, EXTENTS(20011, 4), FIRST, .ddof = 1);
    RUN(PROD, AG_F32, EXTENTS(100003), EVERY);
    RUN(MAX, AG_I8, EXTENTS(3001, 32), FIRST);
    RUN(ANY, AG_BOOL, EXTENTS(300007), EVERY);
    RUN(SUM, AG_BF16, EXTENTS(5003, 16), FIRST);
    RUN(ARGMIN, AG_C128, EXTENTS(20011, 3), FIRST);
}

static void nothing_to_reduce(checker *c)
{
    RUN(SUM, AG_F32, EXTENTS(0, 5), FIRST);
    RUN(SUM, AG_F32, EXTENTS(0, 5), SECOND);
    RUN(PROD, AG_F32, EXTENTS(0), EVERY);
    RUN(SUM, AG_F32, {0}, EVERY);
    if (!begin_case(c, AG_F32, "an empty array has no extremes"))
        return;
    const ag_array *empty = place(c, new_tensor(c, AG_F32, AG_SHAPE(3, 0)), &DENSE);
    for (kind k = MIN; k <= ARGMAX; k++)
        expect_status(c, kinds[k].call(empty, NULL, array_slot(c)), AG_ERR_SHAPE);
}

static void error_growth(checker *c)
{
    for (data d = ROUNDING; d <= TENTHS; d++) {
        RUN(SUM, AG_F32, EXTENTS(1 << 20), EVERY, .data = d);
        RUN(SUM, AG_F32, EXTENTS(200003, 3), FIRST, .data = d);
        RUN(SUM, AG_F32, EXTENTS(3, 100003), SECOND, .data = d);
    }
    RUN(SUM, AG_F16, EXTENTS(40, 10000), SECOND, .data = TENTHS);
    RUN(VAR, AG_F32, EXTENTS(40, 1000), SECOND, .data = ROUNDING);
    RUN(VAR, AG_F32, EXTENTS(20011, 3), FIRST, .data = ROUNDING);
    RUN(STD, AG_F32, EXTENTS(100003), EVERY, .data = OUTLIER);
    /* A GPU cuts these into blocks. */
    RUN(VAR, AG_C128, EXTENTS((1 << 21) + 77), EVERY, .data = ROUNDING);
    RUN(VAR, AG_C128, EXTENTS(32771, 64), FIRST, .data = ROUNDING);
}

void check_reductions(checker *c)
{
    RUN(SUM, AG_F32, EXTENTS(40009), EVERY);
    RUN(SUM, AG_F32, EXTENTS(700, 36), FIRST);
    RUN(SUM, AG_F32, EXTENTS(701, 8), SECOND);
    RUN(ARGMAX, AG_F32, EXTENTS(3, 5003), SECOND);
    if (c->quick)
        return;
    whole_arrays(c, SUM, TAME);
    whole_arrays(c, SUM, WITH_NAN);
    rows_and_columns(c, SUM, TAME);
    for (data d = TAME; d <= INFINITE; d++) {
        whole_arrays(c, ARGMAX, d);
        rows_and_columns(c, ARGMAX, d);
    }
    axis_patterns(c);
    kinds_and_types(c);
    long_reductions(c);
    nothing_to_reduce(c);
    error_growth(c);
}
