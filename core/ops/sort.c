/* Sorting, and what is built on it: selections and searches. */
#include "indexing.h"

#include <inttypes.h>

typedef enum sort_result { VALUES, POSITIONS } sort_result;

/* Along the last axis of real numbers or integers. */
static lazy *sort_real_rows(graph *g, lazy *x, sort_result wanted)
{
    lazy *input = x ? make_contiguous(g, lazy_cast(g, x, widened_type(x->dtype))) : NULL;
    if (!input)
        return NULL;
    const ag_sort_job job = {
        .size = sizeof job,
        .dtype = input->dtype,
        .bits = 8 * ag_type(dtype_is_half(x->dtype) ? AG_F32 : x->dtype)->bytes,
        .rows = shape_size(input->ndim - 1, input->shape),
        .length = input->shape[input->ndim - 1],
    };
    const job_result values = {&job.values, input->dtype, x->ndim, x->shape, RESULT_APART};
    const job_result positions = {&job.positions, AG_I64, x->ndim, x->shape, RESULT_APART};
    lazy *result = lazy_job(g, AG_DOMAIN_SORT, &job, JOB_INPUTS({&job.input, input}),
                            wanted == POSITIONS ? positions : values);
    return wanted == POSITIONS ? result : lazy_cast(g, result, x->dtype);
}

/* Sorts by each key in turn, from the least significant. NumPy puts those with a NaN last: first
 * where it is the imaginary part, then the real one, then both. */
static lazy *argsort_complex_rows(graph *g, lazy *z)
{
    int last = z->ndim - 1;
    lazy *real = APPLY1(REAL, z), *imag = APPLY1(IMAG, z);
    lazy *kind = APPLY(MULTIPLY, lazy_cast(g, APPLY1(ISNAN, real), AG_I32), weak_integer(g, 2));
    kind = APPLY(ADD, kind, APPLY1(ISNAN, imag));
    lazy *order = sort_real_rows(g, imag, POSITIONS), *const keys[] = {real, kind};
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        lazy *moves =
            sort_real_rows(g, take_along(g, keys[i], order, last, AG_TAKE_CLIP), POSITIONS);
        order = take_along(g, order, moves, last, AG_TAKE_CLIP);
    }
    return order;
}

static lazy *sort_rows(graph *g, lazy *x, sort_result wanted)
{
    if (!x || !dtype_is_complex(x->dtype))
        return sort_real_rows(g, x, wanted);
    lazy *order = argsort_complex_rows(g, x);
    return wanted == POSITIONS ? order : take_along(g, x, order, x->ndim - 1, AG_TAKE_CLIP);
}

/* Reversing twice keeps equal values in their order. */
static lazy *sort_rows_downward(graph *g, lazy *x, sort_result wanted)
{
    lazy *result = lazy_flip(g, sort_rows(g, lazy_flip(g, x, -1), wanted), -1);
    if (!result || wanted == VALUES)
        return result;
    return APPLY(SUBTRACT, weak_integer(g, x->shape[x->ndim - 1] - 1), result);
}

lazy *lazy_sort(graph *g, lazy *x)
{
    return sort_rows(g, x, VALUES);
}

/* A sorted array is partitioned at every place, so `kth` is only checked. */
static ag_status sort(sort_result wanted, const ag_array *x, int kth_count, const int64_t *kth,
                      const ag_sort_options *options, ag_array **out)
{
    REQUIRE(x);
    ag_sort_options chosen;
    int axis;
    TRY(options_read(options, &chosen, sizeof chosen));
    TRY(axis_resolve(chosen.axis ? *chosen.axis : -1, x->ndim, &axis));
    for (int i = 0; i < kth_count; i++)
        if (kth[i] < -x->shape[axis] || kth[i] >= x->shape[axis])
            return FAIL(AG_ERR_INDEX, "kth is %" PRId64 ", out of range for an axis of %" PRId64,
                        kth[i], x->shape[axis]);
    graph g;
    graph_begin(&g, x->queue);
    lazy *result = swap_axes(&g, lazy_array(&g, x), axis, -1);
    result = (chosen.descending ? sort_rows_downward : sort_rows)(&g, result, wanted);
    return deliver_one(&g, swap_axes(&g, result, axis, -1), out);
}

ag_status ag_sort(const ag_array *x, const ag_sort_options *options, ag_array **out)
{
    return sort(VALUES, x, 0, NULL, options, out);
}

ag_status ag_argsort(const ag_array *x, const ag_sort_options *options, ag_array **out)
{
    return sort(POSITIONS, x, 0, NULL, options, out);
}

ag_status ag_partition(const ag_array *x, int64_t kth, const ag_sort_options *options,
                       ag_array **out)
{
    return sort(VALUES, x, 1, &kth, options, out);
}

ag_status ag_argpartition(const ag_array *x, int64_t kth, const ag_sort_options *options,
                          ag_array **out)
{
    return sort(POSITIONS, x, 1, &kth, options, out);
}

lazy *take_ranks(graph *g, lazy *rows, lazy *ranks)
{
    if (!rows || !ranks)
        return NULL;
    if (dtype_is_complex(rows->dtype) ||
        !selection_pays(g->queue, rows->shape[0], rows->shape[1], ranks->shape[0]))
        return take_along(g, lazy_sort(g, rows), with_axis(g, ranks, 0), 1, AG_TAKE_CLIP);
    lazy *input = make_contiguous(g, lazy_cast(g, rows, widened_type(rows->dtype)));
    return lazy_cast(g, lazy_select(g, input, make_contiguous(g, ranks)), rows->dtype);
}

static lazy *search_sorted(graph *g, lazy *x, lazy *values, bool right)
{
    if (!x || !values)
        return NULL;
    ag_dtype dtype =
        dtype_on_device(g->queue->context.info, dtype_promote(x->dtype, values->dtype));
    const ag_array *among =
        make_contiguous(g, lazy_cast(g, lazy_cast(g, x, dtype), widened_type(dtype)));
    const ag_array *sought =
        make_contiguous(g, lazy_cast(g, lazy_cast(g, values, dtype), widened_type(dtype)));
    if (!among || !sought)
        return NULL;
    if (among->shape[0] == 0)
        return lazy_fill(g, number_int(0), AG_I64, sought->ndim, sought->shape);
    const ag_search_job job = {
        .size = sizeof job,
        .dtype = among->dtype,
        .right = right,
        .length = among->shape[0],
        .count = ag_array_size(sought),
    };
    return lazy_job(g, AG_DOMAIN_SEARCH, &job,
                    JOB_INPUTS({&job.sorted, among}, {&job.values, sought}),
                    (job_result){&job.places, AG_I64, sought->ndim, sought->shape, RESULT_APART});
}

ag_status ag_searchsorted(const ag_array *sorted, const ag_array *values,
                          const ag_search_options *options, ag_array **out)
{
    REQUIRE(sorted);
    REQUIRE(values);
    ag_search_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    if (sorted->ndim != 1)
        return FAIL(AG_ERR_SHAPE, "searchsorted searches a vector, not the shape %s",
                    shape_format(sorted->ndim, sorted->shape).text);
    graph g;
    graph_begin(&g, sorted->queue);
    if (chosen.sorter && !shape_equal(1, sorted->shape, chosen.sorter->ndim, chosen.sorter->shape))
        graph_check(&g, FAIL(AG_ERR_SHAPE, "`sorter` must be as long as the vector"));
    if (chosen.sorter)
        sorted = lazy_take(
            &g, sorted, check_indices(&g, "sorter", chosen.sorter, sorted->shape[0], AG_TAKE_RAISE),
            0, AG_TAKE_RAISE);
    lazy *places = search_sorted(&g, lazy_array(&g, sorted), lazy_array(&g, values), chosen.right);
    return deliver_one(&g, places, out);
}

/* Every kind of sort is the stable one. */
static ag_status run_sort(call *c)
{
    const ag_array *x;
    int axis, kind = 0;
    bool is_stable = true;
    ag_sort_options options = {.size = sizeof options};
    TRY(arg_optional_axis(c, 1, &axis, &options.axis));
    TRY(arg_choice(c, 2, AG_LIST(const char *, "stable", "quicksort", "mergesort", "heapsort"),
                   &kind));
    TRY(arg_bool(c, 3, &is_stable));
    TRY(arg_bool(c, 4, &options.descending));
    TRY(arg_array_for_axis(c, 0, 1, &x));
    return sort(c->function->variant, x, 0, NULL, &options, c->out);
}

static ag_status run_partition(call *c)
{
    const ag_array *x;
    int axis;
    integers kth;
    ag_sort_options options = {.size = sizeof options};
    TRY(arg_integers(c, 1, &kth));
    TRY(arg_optional_axis(c, 2, &axis, &options.axis));
    TRY(arg_array_for_axis(c, 0, 2, &x));
    return sort(c->function->variant, x, kth.count, kth.items, &options, c->out);
}

static ag_status run_searchsorted(call *c)
{
    const ag_array *sorted, *values, *sorter = NULL;
    int side = 0;
    TRY(arg_choice(c, 2, AG_LIST(const char *, "left", "right"), &side));
    TRY(arg_two_arrays(c, &sorted, &values));
    TRY(arg_optional_array(c, 3, &sorter));
    return ag_searchsorted(sorted, values,
                           AG_OPTIONS(ag_search_options, .right = side, .sorter = sorter), c->out);
}

const function sort_functions[] = {
    {"sort(a|x axis? kind? * stable? descending?): The values in rising order", run_sort,
     AS_FUNCTION, VALUES},
    {"argsort(a|x axis? kind? * stable? descending?): The indices that would sort an array",
     run_sort, AS_EITHER, POSITIONS},
    {"partition(a kth axis?): The values, with none greater before place kth and none less after",
     run_partition, AS_FUNCTION, VALUES},
    {"argpartition(a kth axis?): The indices that would partition an array", run_partition,
     AS_EITHER, POSITIONS},
    {"searchsorted(a|x1 v|x2 side? sorter?): Where each of v belongs in the sorted vector a",
     run_searchsorted, AS_EITHER, 0},
    {0},
};
