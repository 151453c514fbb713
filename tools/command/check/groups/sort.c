/* Sorting, searching, medians and quantiles. */
#include "groups.h"
#include "lines.h"

#include <stdlib.h>

static int compare_parts(real a, real b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static int nan_rank(value v)
{
    return 2 * !!isnan(creall(v)) + !!isnan(cimagl(v));
}

static int compare_values(value a, value b)
{
    int order = nan_rank(a) - nan_rank(b);
    order = order ? order : compare_parts(creall(a), creall(b));
    return order ? order : compare_parts(cimagl(a), cimagl(b));
}

/* Of pointers into one array, so that equal values keep their order. */
static int compare_stably(const void *first, const void *second)
{
    const value *a = *(const value *const *)first, *b = *(const value *const *)second;
    int order = compare_values(*a, *b);
    return order ? order : (a > b) - (a < b);
}

typedef struct ordering {
    tensor *values, *positions;
} ordering;

static ordering sorted(checker *c, const tensor *x, int axis)
{
    ordering o = {tensor_like(c, x), new_tensor(c, AG_I64, x->ndim, x->shape)};
    lines l = lines_of(x, axis);
    const value **order = allocate(c, l.length, sizeof *order);
    for (int64_t line = 0; line < l.count && l.length; line++) {
        const value *first = &x->values[on_line(l, line, 0)];
        for (int64_t i = 0; i < l.length; i++)
            order[i] = first + i * l.step;
        qsort(order, l.length, sizeof *order, compare_stably);
        for (int64_t i = 0; i < l.length; i++) {
            int64_t position = (order[i] - first) / l.step;
            o.values->values[on_line(l, line, i)] = *order[i];
            o.positions->values[on_line(l, line, i)] = position;
        }
    }
    return o;
}

typedef enum pattern { RANDOM, TIES, CONSTANT, FALLING, FEW_BITS, PATTERNS } pattern;
static const char *const pattern_names[] = {"random", "tied", "constant", "falling", "sparse"};

static real tied_part(checker *c, ag_dtype dtype)
{
    const real ends[] = {lowest(dtype), largest(dtype), 0, 1, -1};
    if (!is_inexact(dtype) || random_below(c, 2))
        return ends[random_below(c, ARRAY_LENGTH(ends))];
    const real specials[] = {NAN, INFINITY, 0, least_normal(dtype)};
    return copysignl(specials[random_below(c, ARRAY_LENGTH(specials))], random_between(c, -1, 1));
}

static tensor *specimen(checker *c, ag_dtype dtype, extents e, pattern kind)
{
    tensor *x = random_tensor(c, dtype, e.ndim, e.shape);
    for (int64_t i = 0; i < x->size; i++) {
        value *v = &x->values[i];
        if (kind == TIES && random_below(c, 4)) {
            real re = tied_part(c, dtype);
            *v = make_value(re, is_complex(dtype) ? tied_part(c, dtype) : 0);
        } else if (kind == CONSTANT) {
            *v = is_inexact(dtype) ? NAN : largest(dtype); /* as a tile's padding is */
        } else if (kind == FALLING) {
            *v = (real)(x->size - 3 * i);
        } else if (kind == FEW_BITS) {
            *v = (real)(random_bits(c) & 0xf0f00); /* so that some digits never vary */
        }
        *v = rounded(dtype, *v);
    }
    return x;
}

static void sort_laid(checker *c, ag_dtype dtype, extents e, int axis, pattern kind,
                      const layout *lying)
{
    if (!begin_case(c, dtype, "sort of %s %s %s on axis %d", pattern_names[kind], lying->name,
                    show_list(e.ndim, e.shape).text, axis))
        return;
    tensor *x = specimen(c, dtype, e, kind);
    ordering o = sorted(c, x, axis);
    const ag_sort_options *options = AG_OPTIONS(ag_sort_options, .axis = axis == -1 ? NULL : &axis);
    expect_ok(c, ag_sort(place(c, x, lying), options, result(c, o.values, lying)));
    expect_exact(c, o.values);
    begin_part(c, "argsort");
    expect_ok(c, ag_argsort(x->array, options, result(c, o.positions, lying)));
    expect_exact(c, o.positions);
}

static void sort_rows(checker *c, ag_dtype dtype, int64_t rows, int64_t length, pattern kind)
{
    sort_laid(c, dtype, (extents)EXTENTS(rows, length), -1, kind, &DENSE);
}

static void in_place(checker *c, int64_t length)
{
    if (!begin_case(c, AG_I64, "sort and argsort of %ld over their input", (long)length))
        return;
    for (int positions = 0; positions <= 1; positions++) {
        tensor *x = specimen(c, AG_I64, (extents)EXTENTS(length), TIES);
        ordering o = sorted(c, x, 0);
        place(c, x, &DENSE);
        expect_ok(c, (positions ? ag_argsort : ag_sort)(x->array, NULL, overwrite(x)));
        x->values = (positions ? o.positions : o.values)->values;
        expect_exact(c, x);
    }
}

/* Over the axes from `first` to `last`. The first line of an inexact type has a NaN. */
static void median(checker *c, ag_dtype dtype, extents e, int first, int last, bool keepdims)
{
    if (!begin_case(c, dtype, "median of %s on axes %d to %d", show_list(e.ndim, e.shape).text,
                    first, last))
        return;
    int axes[AG_MAX_DIMS], ndim = 0;
    int64_t shape[AG_MAX_DIMS], merged[3] = {1, 1, 1};
    for (int d = 0; d < e.ndim; d++) {
        bool is_reduced = d >= first && d <= last;
        merged[(d >= first) + (d > last)] *= e.shape[d];
        axes[d] = first + d;
        if (!is_reduced || keepdims)
            shape[ndim++] = is_reduced ? 1 : e.shape[d];
    }
    tensor *x = specimen(c, dtype, e, RANDOM), *block = new_tensor(c, dtype, 3, merged);
    tensor *out = new_tensor(c, is_inexact(dtype) ? dtype : narrowed(c, AG_F64), ndim, shape);
    if (is_inexact(dtype) && out->size > 1 && x->size > 0)
        x->values[0] = NAN;
    block->values = x->values;
    const value *order = sorted(c, block, 1).values->values;
    lines l = lines_of(block, 1);
    for (int64_t line = 0; line < l.count; line++) {
        out->values[line] = NAN;
        if (l.length > 0 && !has_nan(order[on_line(l, line, l.length - 1)]))
            out->values[line] = (order[on_line(l, line, (l.length - 1) / 2)] +
                                 order[on_line(l, line, l.length / 2)]) /
                                2;
    }
    expect_ok(c, ag_median(place(c, x, &DENSE),
                           AG_OPTIONS(ag_reduce_options, .axes = axes,
                                      .axis_count = last - first + 1, .keepdims = keepdims),
                           result(c, out, &DENSE)));
    expect_exact(c, out);
}

/* Long enough for a GPU to select, and not sort. */
enum { SELECTED = (1 << 19) + 77 };

/* The ranks are spread evenly, so that with ties some fall among the zeros and the NaNs. */
static void few_of_sorted(checker *c, ag_dtype dtype, int64_t length, int64_t count, pattern kind)
{
    if (!begin_case(c, dtype, "%ld ranks of %s %ld", (long)count, pattern_names[kind],
                    (long)length))
        return;
    tensor *x = specimen(c, dtype, (extents)EXTENTS(length), kind);
    tensor *ranks = new_tensor(c, AG_I64, 1, &count), *out = new_tensor(c, dtype, 1, &count);
    const value *order = sorted(c, x, 0).values->values;
    for (int64_t i = 0; i < count; i++) {
        int64_t rank = (count - 1 - i) * (length - 1) / (count - 1);
        ranks->values[i] = i % 2 ? rank - length : rank;
        out->values[i] = order[rank];
    }
    expect_ok(c, ag_eval(c->queue, "sort(x)[k]",
                         AG_ARGS(AG_ARRAY("x", place(c, x, &SHIFTED)),
                                 AG_ARRAY("k", place(c, ranks, &DENSE))),
                         result(c, out, &DENSE)));
    expect_exact(c, out);
}

/* With a length of 8 m + 5, the quarters fall on values, and the other eighths halfway between. */
static void quantiles(checker *c, ag_dtype dtype, int64_t rows, int64_t length)
{
    enum { COUNT = 9 };
    if (!begin_case(c, dtype, "quantiles of (%ld, %ld)", (long)rows, (long)length))
        return;
    tensor *x = new_tensor(c, dtype, AG_SHAPE(rows, length));
    tensor *q = new_tensor(c, AG_F32, AG_SHAPE(COUNT));
    tensor *lower = new_tensor(c, dtype, AG_SHAPE(COUNT, rows)), *linear = tensor_like(c, lower);
    for (int64_t i = 0; i < x->size; i++)
        x->values[i] = i == length + 1 ? NAN : (real)(random_below(c, 1 << 20) - (1 << 19));
    const value *order = sorted(c, x, 1).values->values;
    for (int64_t i = 0; i < lower->size; i++) {
        const int64_t which = i / rows, eighths = which * (length - 1), row = i % rows;
        const value *at = order + row * length + eighths / 8;
        q->values[which] = (real)which / 8;
        lower->values[i] = row == 1 ? NAN : at[0];
        linear->values[i] = row == 1 ? NAN : (at[0] + at[eighths % 8 != 0]) / 2;
    }
    ag_quantile_options options = {.size = sizeof options, .axes = (int[]){1}, .axis_count = 1};
    expect_ok(c, ag_quantile(place(c, x, &DENSE), place(c, q, &DENSE), &options,
                             result(c, linear, &DENSE)));
    expect_gauged(c, linear, 0);
    begin_part(c, "lower");
    options.method = AG_QUANTILE_LOWER;
    expect_ok(c, ag_quantile(x->array, q->array, &options, result(c, lower, &DENSE)));
    expect_exact(c, lower);
}

static void selections(checker *c)
{
    few_of_sorted(c, AG_F32, SELECTED, 32, TIES);
    few_of_sorted(c, AG_I64, SELECTED, 3, RANDOM);
    quantiles(c, AG_F32, 64, 8197);
    quantiles(c, AG_F32, 3, 13);
    quantiles(c, AG_F64, 3, 20005);
    /* A CPU selects in shorter rows too. */
    for (pattern kind = RANDOM; kind < PATTERNS; kind++) {
        few_of_sorted(c, AG_F64, 5003, 32, kind);
        few_of_sorted(c, AG_F64, 20011, 7, kind);
        few_of_sorted(c, AG_I32, 20011, 2, kind);
    }
    median(c, AG_I16, (extents)EXTENTS(2, 20000), 1, 1, false);
}

static void search(checker *c, ag_dtype dtype, int64_t length, extents e)
{
    if (!begin_case(c, dtype, "searchsorted of %s in %ld", show_list(e.ndim, e.shape).text,
                    (long)length))
        return;
    tensor *among = sorted(c, specimen(c, dtype, (extents)EXTENTS(length), TIES), 0).values;
    tensor *sought = specimen(c, dtype, e, TIES);
    place(c, among, &SHIFTED);
    place(c, sought, &DENSE);
    for (int right = 0; right <= 1; right++) {
        tensor *out = new_tensor(c, AG_I64, e.ndim, e.shape);
        for (int64_t i = 0; i < out->size; i++)
            for (int64_t j = 0; j < length; j++)
                out->values[i] += compare_values(among->values[j], sought->values[i]) < right;
        expect_ok(c, ag_searchsorted(among->array, sought->array,
                                     AG_OPTIONS(ag_search_options, .right = right),
                                     result(c, out, &DENSE)));
        expect_exact(c, out);
    }
}

static void shapes(checker *c, ag_dtype dtype)
{
    static const int64_t short_rows[] = {1, 2, 3, 8, 15, 16, 17, 32, 33, 48, 49, 64, 100, 129};
    for (size_t i = 0; i < ARRAY_LENGTH(short_rows); i++)
        sort_rows(c, dtype, 9000 / short_rows[i], short_rows[i], TIES);
    /* A tile is a small multiple of a group's size. */
    for (int64_t edge = 256; edge <= 4352; edge += 256)
        for (int64_t length = edge - 1; length <= edge + 1; length++)
            sort_rows(c, dtype, edge <= 2048 ? 3 : 1, length, TIES);
    for (pattern kind = RANDOM; kind < PATTERNS; kind++) {
        sort_rows(c, dtype, 11, 700, kind);
        sort_rows(c, dtype, 3, 9001, kind);
    }
    sort_rows(c, dtype, 1, dtype == AG_F32 ? 300001 : 150001, RANDOM);
}

void check_sort(checker *c)
{
    sort_rows(c, AG_F32, 1, 9001, TIES);
    sort_rows(c, AG_F32, 25, 200, TIES);
    sort_rows(c, AG_F32, 150, 9, TIES);
    search(c, AG_F32, 300, (extents)EXTENTS(3, 100));
    few_of_sorted(c, AG_F32, 16411, 9, TIES);
    if (c->quick)
        return;
    for (EACH_TYPE(dtype)) {
        sort_rows(c, dtype, 2, 5003, TIES);
        sort_rows(c, dtype, 9, 301, TIES);
        sort_rows(c, dtype, 60, 21, TIES);
        search(c, dtype, 257, (extents)EXTENTS(300));
    }
    shapes(c, AG_F32);
    shapes(c, AG_I64);
    for (int axis = -2; axis <= 0; axis += 2) {
        sort_laid(c, AG_F32, (extents)EXTENTS(7, 45, 33), axis, TIES, &DENSE);
        sort_laid(c, AG_F32, (extents)EXTENTS(2, 0, 3), axis, TIES, &DENSE);
    }
    sort_laid(c, AG_F32, (extents)EXTENTS(5000, 3), 0, TIES, &DENSE);
    sort_laid(c, AG_C64, (extents)EXTENTS(90, 5), 0, TIES, &DENSE);
    sort_laid(c, AG_F32, (extents)EXTENTS(2, 5000), -1, TIES, &SHIFTED);
    sort_laid(c, AG_F32, (extents)EXTENTS(30, 50), -1, TIES, &FLIPPED);
    in_place(c, 500);
    in_place(c, 9001);
    for (int first = 0; first < 3; first++)
        for (int last = first; last < 3; last++)
            median(c, AG_F32, (extents)EXTENTS(9, 40, 21), first, last, first == 1);
    median(c, AG_F32, (extents)EXTENTS(3, 0), 1, 1, false);
    median(c, AG_I16, (extents)EXTENTS(3, 500), 1, 1, false);
    median(c, AG_F32, (extents){0}, 0, -1, false);
    selections(c);
    search(c, AG_F32, 0, (extents)EXTENTS(5));
    search(c, AG_F32, 1, (extents){0});
    search(c, AG_F32, 9, (extents)EXTENTS(2, 0));
}
