/* Distinct values, membership, and sorting by several keys. */
#include "indexing.h"
#include "linalg/results.h"

/* The order of a matrix's rows, in which the first column counts most. */
static lazy *argsort_by_columns(graph *g, lazy *rows)
{
    if (!rows)
        return NULL;
    const graph outer = scope_begin(g);
    lazy *order = lazy_arange(g, rows->shape[0]);
    for (int64_t k = rows->shape[1] - 1; order && k >= 0; k--) {
        lazy *keys = at_index(g, rows, 1, k);
        bool is_first = k == rows->shape[1] - 1;
        lazy *moves = lazy_argsort(g, is_first ? keys : take_rows(g, keys, order));
        order = is_first ? moves : take_rows(g, order, moves);
        graph_keep_only(g, 1, &order);
    }
    return scope_end(g, outer, order);
}

/* True at each sorted element, or row, that differs from the one before. */
static lazy *mark_firsts(graph *g, lazy *sorted, bool merges_nans)
{
    if (!sorted)
        return NULL;
    const graph outer = scope_begin(g);
    lazy *later = in_range(g, sorted, 0, 1, AG_OPEN), *earlier = in_range(g, sorted, 0, 0, -1);
    lazy *differs = APPLY(NOT_EQUAL, later, earlier);
    if (merges_nans && dtype_is_inexact(sorted->dtype))
        differs = APPLY(LOGICAL_AND, differs, APPLY1(LOGICAL_NOT, APPLY1(ISNAN, earlier)));
    if (sorted->ndim > 1)
        differs = reduce_along(g, REDUCE_ANY, differs, 1, false);
    lazy *first = lazy_fill(g, number_int(1), AG_BOOL, AG_SHAPE(sorted->shape[0] > 0));
    return scope_end(g, outer, lazy_concatenate(g, first, differs, 0));
}

enum { VALUES, INDICES, INVERSE, COUNTS, UNIQUE_RESULTS };

/* `items` is a vector, or a matrix whose rows are compared. */
static ag_status find_unique(graph *g, lazy *items, bool merges_nans, sizing s, delivery *found)
{
    TRY(g->status);
    const int64_t count = items->shape[0];
    lazy *order = NULL;
    if (items->ndim > 1 || found[INDICES].out || found[INVERSE].out)
        order = items->ndim > 1 ? argsort_by_columns(g, items) : lazy_argsort(g, items);
    lazy *sorted = order ? take_rows(g, items, order) : lazy_sort(g, items);
    lazy *is_first = mark_firsts(g, sorted, merges_nans);
    if (!sizing_settle(g, &s, is_first))
        return g->status;
    found[VALUES].value = lazy_compress(g, is_first, sorted, 0, s);
    if (found[INDICES].out)
        found[INDICES].value = lazy_extract(g, is_first, order, (sizing){.length = s.length});
    if (found[COUNTS].out && s.length < INT64_MAX) {
        lazy *starts = lazy_flatnonzero(g, is_first, (sizing){s.length + 1, number_int(count)});
        found[COUNTS].value = lazy_differences(g, starts, 0);
    }
    if (found[INVERSE].out) {
        lazy *ranks = APPLY(SUBTRACT, lazy_cumsum(g, is_first), weak_integer(g, 1));
        found[INVERSE].value = lazy_fill(g, number_int(0), AG_I64, 1, &count);
        TRY(scatter_rows(g, found[INVERSE].value, order, ranks, AG_UPDATE_ASSIGN, true));
    }
    return g->status;
}

static ag_status find_unique_slices(graph *g, lazy *x, int axis, sizing s, delivery *found)
{
    lazy *moved = lazy_move_axes(g, x, 1, &axis, AG_ITEMS_(int, 0));
    TRY(g->status);
    ag_array layout = *moved;
    int64_t width = shape_size(moved->ndim - 1, moved->shape + 1);
    TRY(find_unique(g, lazy_reshape(g, moved, AG_SHAPE(moved->shape[0], width)), false, s, found));
    if (!found[VALUES].value)
        return g->status;
    layout.shape[0] = found[VALUES].value->shape[0];
    lazy *values = lazy_reshape(g, found[VALUES].value, layout.ndim, layout.shape);
    found[VALUES].value = lazy_move_axes(g, values, 1, AG_ITEMS_(int, 0), &axis);
    return g->status;
}

ag_status ag_unique(const ag_array *x, const ag_unique_options *options, ag_array **out,
                    ag_array **out_indices, ag_array **out_inverse, ag_array **out_counts)
{
    REQUIRE(x);
    ag_unique_options chosen;
    sizing s;
    int axis = 0;
    TRY(options_read(options, &chosen, sizeof chosen));
    TRY(sizing_read(AG_OPTIONS(ag_length_options, .length = chosen.length, .fill = chosen.fill),
                    &s));
    if (chosen.axis)
        TRY(axis_resolve(*chosen.axis, x->ndim, &axis));
    delivery found[] = {{NULL, out}, {NULL, out_indices}, {NULL, out_inverse}, {NULL, out_counts}};
    graph g;
    graph_begin(&g, x->queue);
    if (chosen.axis && x->ndim > 1) {
        graph_check(&g, find_unique_slices(&g, x, axis, s, found));
    } else {
        graph_check(&g, find_unique(&g, as_vector(&g, x), !chosen.keeps_nans, s, found));
        found[INVERSE].value = lazy_reshape(&g, found[INVERSE].value, x->ndim, x->shape);
    }
    return deliver(&g, UNIQUE_RESULTS, found);
}

/* A few candidates are quicker to compare with than to sort, and the work then fuses. */
static lazy *lazy_isin(graph *g, lazy *x, lazy *among)
{
    enum { FEW = 32 };
    if (!x || !(among = as_vector(g, among)))
        return NULL;
    if (among->shape[0] <= FEW && x->ndim < AG_MAX_DIMS)
        return reduce_along(g, REDUCE_ANY, APPLY(EQUAL, with_axis(g, x, -1), among), -1, false);
    if (among->shape[0] == 0)
        return lazy_fill(g, number_int(0), AG_BOOL, x->ndim, x->shape);
    lazy *sorted = lazy_sort(g, among);
    /* No type holds both uint64 and a signed type. A value that this cast changes equals none. */
    bool are_whole = dtype_is_integer(x->dtype) && dtype_is_integer(among->dtype);
    lazy *sought = are_whole ? lazy_cast(g, x, among->dtype) : x;
    return APPLY(EQUAL, x, take_rows(g, sorted, lazy_search(g, sorted, sought, false)));
}

ag_status ag_isin(const ag_array *x, const ag_array *among, ag_array **out)
{
    RETURN_BUILT(x, lazy_isin(g, x, lazy_array(g, among)), out);
}

#define WANTS(result) (1 << (result))

static ag_status return_unique(call *c, int wanted, ag_unique_options options, int size_at)
{
    lazy *x;
    sizing s;
    results r;
    ag_array **outs[UNIQUE_RESULTS] = {NULL};
    TRY(arg_array(c, 0, &x));
    TRY(arg_sizing(c, size_at, &s));
    options.size = sizeof options;
    options.length = s.length == BY_DATA ? NULL : &s.length;
    options.fill = &s.fill;
    TRY(results_begin(c, __builtin_popcount(wanted), 0, &r));
    for (int i = 0, next = 0; i < UNIQUE_RESULTS; i++)
        outs[i] = wanted & WANTS(i) ? r.outs[next++] : NULL;
    return results_end(c, &r, ag_unique(x, &options, outs[0], outs[1], outs[2], outs[3]));
}

static ag_status run_unique(call *c)
{
    ag_unique_options options = {0};
    int wanted = WANTS(VALUES), axis;
    bool merges_nans = true;
    for (int i = INDICES; i < UNIQUE_RESULTS; i++) {
        bool is_wanted = false;
        TRY(arg_bool(c, i, &is_wanted));
        wanted |= is_wanted ? WANTS(i) : 0;
    }
    TRY(arg_optional_axis(c, 4, &axis, &options.axis));
    TRY(arg_bool(c, 5, &merges_nans));
    options.keeps_nans = !merges_nans;
    return return_unique(c, wanted, options, 6);
}

static ag_status run_standard_unique(call *c)
{
    const ag_unique_options options = {.keeps_nans = true};
    return return_unique(c, WANTS(VALUES) | c->function->variant, options, 1);
}

static ag_status run_isin(call *c)
{
    graph *g = call_graph(c);
    lazy *x, *among;
    bool inverts = false, is_unique = false;
    TRY(arg_two_arrays(c, &x, &among));
    TRY(arg_bool(c, 2, &is_unique));
    TRY(arg_bool(c, 3, &inverts));
    lazy *found = lazy_isin(g, x, among);
    return call_return(c, inverts ? APPLY1(LOGICAL_NOT, found) : found);
}

enum { UNION, INTERSECTION, DIFFERENCE, SYMMETRIC_DIFFERENCE };

static lazy *keep_members(graph *g, lazy *x, lazy *among, bool are_kept)
{
    lazy *found = lazy_isin(g, x, among);
    return lazy_extract(g, are_kept ? found : APPLY1(LOGICAL_NOT, found), x,
                        (sizing){.length = BY_DATA});
}

static ag_status run_set_operation(call *c)
{
    graph *g = call_graph(c);
    const int operation = c->function->variant;
    lazy *a, *b;
    TRY(arg_two_arrays(c, &a, &b));
    lazy *kept = operation == UNION ? a : keep_members(g, a, b, operation == INTERSECTION);
    lazy *others =
        as_vector(g, operation == SYMMETRIC_DIFFERENCE ? keep_members(g, b, a, false) : b);
    if (operation == INTERSECTION)
        others = in_range(g, others, 0, 0, 0); /* for their type */
    if (operation != DIFFERENCE)
        kept = lazy_concatenate(g, as_vector(g, kept), others, 0);
    TRY(g->status);
    return ag_unique(kept, NULL, c->out, NULL, NULL, NULL);
}

static ag_status run_lexsort(call *c)
{
    graph *g = call_graph(c);
    lazy *keys;
    TRY(arg_array(c, 0, &keys));
    if (keys->ndim != 2)
        return FAIL(AG_ERR_SHAPE, "lexsort takes several vectors of one length, not the shape %s",
                    shape_format(keys->ndim, keys->shape).text);
    return call_return(c, argsort_by_columns(g, swap_axes(g, lazy_flip(g, keys, 0), 0, 1)));
}

#define STANDARD(name, help, wanted)                                                               \
    {                                                                                              \
        "unique_" name "(x * size? fill_value?): " help, run_standard_unique, AS_FUNCTION, wanted  \
    }

const function set_functions[] = {
    {"unique(ar return_index? return_inverse? return_counts? axis? * equal_nan? size? "
     "fill_value?): The distinct values, sorted",
     run_unique, AS_FUNCTION, 0},
    STANDARD("values", "The distinct values, sorted, with each NaN kept", 0),
    STANDARD("counts", "The distinct values, and how often each occurs", WANTS(COUNTS)),
    STANDARD("inverse", "The distinct values, and each element's place among them", WANTS(INVERSE)),
    STANDARD("all", "The distinct values, first indices, inverse and counts",
             WANTS(INDICES) | WANTS(INVERSE) | WANTS(COUNTS)),
    {"isin(element|x1 test_elements|x2 assume_unique? invert?): Whether each is among the others",
     run_isin, AS_FUNCTION, 0},
    {"union1d(ar1 ar2): The distinct values of either", run_set_operation, AS_FUNCTION, UNION},
    {"intersect1d(ar1 ar2): The distinct values of both", run_set_operation, AS_FUNCTION,
     INTERSECTION},
    {"setdiff1d(ar1 ar2): The distinct values of the first alone", run_set_operation, AS_FUNCTION,
     DIFFERENCE},
    {"setxor1d(ar1 ar2): The distinct values of just one", run_set_operation, AS_FUNCTION,
     SYMMETRIC_DIFFERENCE},
    {"lexsort(keys): The indices that sort by several keys, of which the last counts most",
     run_lexsort, AS_FUNCTION, 0},
    {0},
};
