/* Indexing by an array. */
#include "arrays.h"

#include <inttypes.h>

lazy *read_indices(graph *g, const char *name, const ag_array *indices)
{
    lazy *given = lazy_array(g, indices);
    if (given && dtype_is_inexact(given->dtype) && ag_array_size(indices) > 0)
        graph_check(g, FAIL(AG_ERR_TYPE, "%s needs integers, not %s: cast them with astype", name,
                            ag_type(given->dtype)->name));
    if (given && given->dtype == AG_U64)
        given = APPLY(MINIMUM, given, weak_integer(g, INT64_MAX));
    return lazy_cast(g, given, AG_I64);
}

/* Drops extents of 1, and merges the axes that both operands run through evenly. */
static void merge_axes(ag_gather_job *job)
{
    int64_t *from = job->source.strides, *by = job->indices.strides;
    int ndim = 0;
    for (int d = 0; d < job->ndim; d++) {
        int64_t extent = job->shape[d];
        if (extent == 1)
            continue;
        if (ndim && from[ndim - 1] == from[d] * extent && by[ndim - 1] == by[d] * extent)
            extent *= job->shape[--ndim];
        job->shape[ndim] = extent;
        from[ndim] = from[d];
        by[ndim++] = by[d];
    }
    job->shape[0] = ndim ? job->shape[0] : 1;
    job->ndim = ndim ? ndim : 1;
}

/* `source` and `indices` broadcast together. The source is x, with its axis cut to one element. */
static lazy *gathered(graph *g, const ag_array *x, int axis, const ag_array *source,
                      const ag_array *indices, ag_take_mode mode, ag_array *const *out)
{
    ag_array layout = *source;
    if (!graph_check(g, shape_broadcast(&layout.ndim, layout.shape, indices->ndim, indices->shape)))
        return NULL;
    lazy *result = result_array(g, out, &layout, x, indices);
    if (!result)
        return NULL;
    ag_gather_job job = {.size = sizeof job,
                         .ndim = layout.ndim,
                         .stride = x->strides[axis],
                         .output = array_address(result->array),
                         .extent = x->shape[axis],
                         .wraps = mode != AG_TAKE_CLIP};
    memcpy(job.shape, layout.shape, sizeof job.shape);
    array_to_operand(source, job.ndim, &job.source);
    array_to_operand(indices, job.ndim, &job.indices);
    merge_axes(&job);
    return filled_by(g, result, AG_DOMAIN_GATHER, &job);
}

lazy *taken_along(graph *g, lazy *x, lazy *indices, int axis, ag_take_mode mode,
                  ag_array *const *out)
{
    const ag_array *whole = lazy_computed(g, x), *places = lazy_computed(g, indices);
    if (!whole || !places)
        return NULL;
    ag_array first = array_range(whole, axis, 0, 1);
    return gathered(g, whole, axis, &first, places, mode, out);
}

lazy *taken(graph *g, lazy *x, lazy *indices, int axis, ag_take_mode mode, ag_array *const *out)
{
    const ag_array *whole = lazy_computed(g, x), *places = lazy_computed(g, indices);
    if (!whole || !places || !graph_check(g, shape_check_ndim(whole->ndim - 1 + places->ndim)))
        return NULL;
    ag_array first = *whole, spread = *places;
    for (first.ndim = axis; first.ndim < axis + places->ndim; first.ndim++)
        first.shape[first.ndim] = 1;
    for (int d = axis + 1; d < whole->ndim; d++) {
        first.shape[first.ndim] = whole->shape[d];
        first.strides[first.ndim++] = whole->strides[d];
        spread.shape[spread.ndim] = 1;
        spread.strides[spread.ndim++] = 0;
    }
    return gathered(g, whole, axis, &first, &spread, mode, out);
}

static ag_status check_range(graph *g, const ag_array *given, lazy *indices, int64_t extent)
{
    lazy *is_bad = APPLY(LOGICAL_OR, APPLY(LESS, indices, weak_integer(g, -extent)),
                         APPLY(GREATER_EQUAL, indices, weak_integer(g, extent)));
    bool has_bad = false;
    TRY(fetch(g, reduced(g, REDUCE_ANY, is_bad, NULL), &has_bad, sizeof has_bad));
    if (!has_bad)
        return AG_OK;
    int64_t place = 0, index = 0;
    TRY(fetch(g, reduced(g, REDUCE_ARGMAX, is_bad, NULL), &place, sizeof place));
    lazy *culprit = at_index(g, as_vector(g, lazy_array(g, given)), 0, place);
    TRY(fetch(g, lazy_cast(g, culprit, AG_I64), &index, sizeof index));
    bool is_negative = index < 0 && given->dtype != AG_U64;
    return FAIL(AG_ERR_INDEX,
                "the index %s%" PRIu64 ", at place %" PRId64
                " among the indices, is out of range for an axis of %" PRId64,
                is_negative ? "-" : "", is_negative ? -(uint64_t)index : (uint64_t)index, place,
                extent);
}

/* The gather itself wraps or clips them. */
static lazy *checked_indices(graph *g, const char *name, const ag_array *given, int64_t extent,
                             ag_take_mode mode)
{
    lazy *indices = read_indices(g, name, given);
    if (!indices || ag_array_size(given) == 0)
        return indices;
    if (mode == AG_TAKE_RAISE || extent == 0)
        return graph_check(g, check_range(g, given, indices, extent)) ? indices : NULL;
    if (mode == AG_TAKE_WRAP && given->dtype == AG_U64)
        return lazy_cast(g, APPLY(REMAINDER, lazy_array(g, given), weak_integer(g, extent)),
                         AG_I64);
    return indices;
}

static ag_status read_options(const ag_take_options *options, ag_take_options *chosen)
{
    TRY(options_read(options, chosen, sizeof *chosen));
    if ((unsigned)chosen->mode > AG_TAKE_CLIP)
        return FAIL(AG_ERR_ARGUMENT, "%d is not an ag_take_mode", (int)chosen->mode);
    return AG_OK;
}

ag_status ag_take(const ag_array *x, const ag_array *indices, const ag_take_options *options,
                  ag_array **out)
{
    REQUIRE(x);
    REQUIRE(indices);
    ag_take_options chosen;
    int axis = 0;
    TRY(read_options(options, &chosen));
    if (chosen.axis)
        TRY(axis_resolve(*chosen.axis, x->ndim, &axis));
    graph g;
    graph_begin(&g, x->queue);
    int64_t extent = chosen.axis ? x->shape[axis] : ag_array_size(x);
    lazy *places = checked_indices(&g, "take", indices, extent, chosen.mode);
    lazy *source = chosen.axis ? lazy_array(&g, x) : as_vector(&g, lazy_array(&g, x));
    return deliver(&g, DELIVERIES({taken(&g, source, places, axis, chosen.mode, out), out}));
}

ag_status ag_take_along_axis(const ag_array *x, const ag_array *indices,
                             const ag_take_options *options, ag_array **out)
{
    REQUIRE(x);
    REQUIRE(indices);
    ag_take_options chosen;
    int axis;
    TRY(read_options(options, &chosen));
    TRY(axis_resolve(chosen.axis ? *chosen.axis : -1, x->ndim, &axis));
    if (indices->ndim != x->ndim)
        return FAIL(AG_ERR_SHAPE, "take_along_axis needs as many axes in the indices, %s, as in %s",
                    shape_format(indices->ndim, indices->shape).text,
                    shape_format(x->ndim, x->shape).text);
    graph g;
    graph_begin(&g, x->queue);
    lazy *places = checked_indices(&g, "take_along_axis", indices, x->shape[axis], chosen.mode);
    return deliver(
        &g, DELIVERIES({taken_along(&g, lazy_array(&g, x), places, axis, chosen.mode, out), out}));
}
