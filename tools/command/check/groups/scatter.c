/* Writing through indices, selecting by masks, and running extremes. */
#include "groups.h"

typedef struct scattering {
    ag_update update;
    ag_dtype dtype;
    int64_t extent, count, width;
} scattering;

static value updated(ag_update update, value old, value term)
{
    if (update == AG_UPDATE_ADD || update == AG_UPDATE_MULTIPLY)
        return update == AG_UPDATE_ADD ? old + term : old * term;
    bool is_less = creall(term) < creall(old);
    return update == AG_UPDATE_ASSIGN || is_less == (update == AG_UPDATE_MINIMUM) ? term : old;
}

/* Sums and products of these are exact in any order. */
static tensor *exact_terms(checker *c, scattering s)
{
    tensor *terms = random_tensor(c, s.dtype, AG_SHAPE(s.count, s.width));
    for (int64_t i = 0; i < terms->size; i++)
        if (s.update == AG_UPDATE_ADD || s.update == AG_UPDATE_MULTIPLY)
            terms->values[i] = rounded(s.dtype, random_below(c, 3) ? 1 : -1);
    return terms;
}

/* A third of the indices are the same, and half count from the end. */
static tensor *repeating_indices(checker *c, scattering s)
{
    tensor *indices = new_tensor(c, s.width == 1 ? AG_I32 : AG_I64, AG_SHAPE(s.count));
    for (int64_t i = 0; i < s.count; i++)
        indices->values[i] = (i % 3 ? random_below(c, s.extent) : s.extent / 2) - i % 2 * s.extent;
    return indices;
}

/* Where term i goes. */
static int64_t cell_of(scattering s, const tensor *indices, int64_t i)
{
    int64_t row = ((int64_t)creall(indices->values[i / s.width]) + s.extent) % s.extent;
    return row * s.width + i % s.width;
}

static bool begin_scatter(checker *c, const char *name, scattering s)
{
    return begin_case(c, s.dtype, "%s %ld rows of %ld into %ld", name, (long)s.count, (long)s.width,
                      (long)s.extent);
}

static void scatter(checker *c, scattering s, const layout *lying)
{
    static const char *const names[] = {"assign", "add", "multiply", "minimum", "maximum"};
    if (!begin_scatter(c, names[s.update], s))
        return;
    tensor *x = exact_terms(c, (scattering){s.update, s.dtype, 0, s.extent, s.width});
    tensor *terms = exact_terms(c, s), *indices = repeating_indices(c, s);
    place(c, x, lying);
    expect_ok(
        c, ag_setitem(*overwrite(x), AG_SUBSCRIPT(AG_BY(place(c, indices, &SHIFTED))),
                      place(c, terms, &PADDED),
                      AG_OPTIONS(ag_subscript_options, .mode = AG_TAKE_WRAP, .update = s.update)));
    for (int64_t i = 0; i < terms->size; i++) {
        value *cell = &x->values[cell_of(s, indices, i)];
        *cell = rounded(s.dtype, updated(s.update, *cell, terms->values[i]));
    }
    expect_exact(c, x);
}

/* Each row of the sums has terms of its own magnitude. */
static void rounded_sums(checker *c, scattering s)
{
    if (!begin_scatter(c, "rounding in adding", s))
        return;
    tensor *terms = random_tensor(c, s.dtype, AG_SHAPE(s.count, s.width)), *sums[2];
    tensor *indices = repeating_indices(c, s),
           *exact = new_tensor(c, s.dtype, AG_SHAPE(s.extent, s.width));
    exact->gauges = allocate(c, exact->size, sizeof(real));
    for (int64_t i = 0; i < terms->size; i++) {
        const int64_t cell = cell_of(s, indices, i);
        terms->values[i] *= ldexpl(1, (int)(cell / s.width * 29 % 160) - 80);
        exact->values[cell] += terms->values[i];
        exact->gauges[cell] += cabsl(terms->values[i]);
    }
    place(c, indices, &DENSE);
    place(c, terms, &DENSE);
    for (int run = 0; run < 2; run++) {
        sums[run] = new_tensor(c, s.dtype, AG_SHAPE(s.extent, s.width));
        place(c, sums[run], &DENSE);
        expect_ok(c, ag_setitem(*overwrite(sums[run]), AG_SUBSCRIPT(AG_BY(indices->array)),
                                terms->array,
                                AG_OPTIONS(ag_subscript_options, .mode = AG_TAKE_WRAP,
                                           .update = AG_UPDATE_ADD)));
    }
    expect_same(c, sums[0], sums[1]);
    sums[0]->values = exact->values;
    sums[0]->gauges = exact->gauges;
    expect_gauged(c, sums[0], 16);
}

/* The target is placed as an input, so that any write to it fails the case. */
static void out_of_range(checker *c)
{
    if (!begin_case(c, AG_F32, "assign past the end"))
        return;
    tensor *x = random_tensor(c, AG_F32, AG_SHAPE(9));
    tensor *indices = tensor_of(c, AG_I64, AG_SHAPE(9), AG_LIST(double, 3, 0, 9));
    place(c, x, &DENSE);
    expect_status(c,
                  ag_setitem(x->array, AG_SUBSCRIPT(AG_BY(place(c, indices, &DENSE))),
                             place(c, random_tensor(c, AG_F32, AG_SHAPE(9)), &DENSE), NULL),
                  AG_ERR_INDEX);
}

/* A length of -1 is the number of truths. */
static void compact(checker *c, ag_dtype dtype, int64_t count, int percent, int64_t length)
{
    enum { FILL = 1 };
    if (!begin_case(c, dtype, "extract %d%% of %ld into %ld", percent, (long)count, (long)length))
        return;
    tensor *x = random_tensor(c, dtype, 1, &count), *mask = new_tensor(c, AG_BOOL, 1, &count);
    int64_t truths = 0;
    for (int64_t i = 0; i < count; i++)
        truths += (int64_t)(mask->values[i] = random_below(c, 100) < percent);
    const int64_t size = length < 0 ? truths : length;
    tensor *kept = new_tensor(c, dtype, 1, &size),
           *places = new_tensor(c, AG_I64, AG_SHAPE(1, size));
    for (int64_t i = 0, k = 0; k < size; i++) {
        if (i < count && mask->values[i] == 0)
            continue;
        kept->values[k] = i < count ? x->values[i] : FILL;
        places->values[k++] = i < count ? i : FILL;
    }
    const ag_length_options *options = AG_OPTIONS(
        ag_length_options, .length = length < 0 ? NULL : &length, .fill = AG_INT_VALUE(FILL));
    place(c, mask, percent == 50 ? &DENSE : &SHIFTED);
    expect_ok(c, ag_extract(mask->array, place(c, x, &DENSE), options, result(c, kept, NULL)));
    expect_exact(c, kept);
    begin_part(c, "nonzero");
    expect_ok(c, ag_nonzero(mask->array, options, result(c, places, NULL)));
    expect_exact(c, places);
}

static void running_maximum(checker *c, int64_t length)
{
    if (!begin_case(c, AG_F32, "cummax of %ld", (long)length))
        return;
    tensor *x = random_tensor(c, AG_F32, 1, &length), *out = tensor_like(c, x);
    for (int64_t i = 0; i < length; i++) {
        x->values[i] = rounded(AG_F32, x->values[i] * i);
        out->values[i] =
            updated(AG_UPDATE_MAXIMUM, i ? out->values[i - 1] : x->values[0], x->values[i]);
    }
    expect_ok(c, ag_cummax(place(c, x, &DENSE), 0, result(c, out, &DENSE)));
    expect_exact(c, out);
}

void check_scatter(checker *c)
{
    scatter(c, (scattering){AG_UPDATE_ASSIGN, AG_F32, 50, 300, 1}, &DENSE);
    scatter(c, (scattering){AG_UPDATE_ADD, AG_F32, 900, 5000, 1}, &DENSE);
    compact(c, AG_F32, 20011, 50, -1);
    out_of_range(c);
    if (c->quick)
        return;
    static const ag_dtype types[] = {AG_I32, AG_I64, AG_F32, AG_F64, AG_C64, AG_C128};
    static const int64_t sizes[][3] = {
        {7, 999, 2}, {999, 20011, 1}, {9, 500, 35}, {270000, 700, 1}};
    for (const ag_dtype *dtype = types; dtype < types + ARRAY_LENGTH(types); dtype++)
        for (size_t k = 0; k < ARRAY_LENGTH(sizes) - (*dtype > AG_F32); k++) {
            scattering s = {AG_UPDATE_ASSIGN, *dtype, sizes[k][0], sizes[k][1], sizes[k][2]};
            ag_update last = is_complex(*dtype) ? AG_UPDATE_ADD : AG_UPDATE_MAXIMUM;
            for (; s.update <= (k == 3 ? AG_UPDATE_ADD : last); s.update++)
                scatter(c, s, k == 0 && *dtype == AG_F32 ? &FLIPPED : &DENSE);
            if (is_inexact(*dtype))
                rounded_sums(c, s);
        }
    static const ag_dtype widths[] = {AG_BOOL, AG_F16, AG_F32, AG_I64, AG_C128};
    for (size_t i = 0; i < ARRAY_LENGTH(widths); i++) {
        compact(c, widths[i], 4099, 90, 3000);
        compact(c, widths[i], 30000, 3, 20000);
    }
    compact(c, AG_F32, 200003, 100, -1);
    compact(c, AG_F32, 200003, 50, 777);
    compact(c, AG_F32, 1, 0, 50000);
    compact(c, AG_F32, 20011, 0, -1);
    running_maximum(c, 61);
}
