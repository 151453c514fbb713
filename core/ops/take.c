/* Indexing by an array. */
#include "indexing.h"

#include <inttypes.h>

lazy *read_indices(graph *g, const char *name, const ag_array *indices)
{
    lazy *given = lazy_array(g, indices);
    if (given && dtype_is_inexact(given->dtype) && ag_array_size(indices) > 0)
        graph_check(g, FAIL(AG_ERR_TYPE, "%s needs integers, not %s: cast them with astype", name,
                            ag_type(given->dtype)->name));
    if (given && given->dtype == AG_U64)
        given = APPLY(MINIMUM, given, weak_integer(g, INT64_MAX));
    bool is_narrow = given && dtype_promote(given->dtype, AG_I32) == AG_I32;
    return lazy_cast(g, given, is_narrow ? AG_I32 : AG_I64);
}

/* `first` is x with its axis cut to one element, and broadcasts with the indices. */
static lazy *gather(graph *g, lazy *x, int axis, const ag_array *first, lazy *indices,
                    ag_take_mode mode)
{
    return lazy_gather(g, first, indices, x->shape[axis], x->strides[axis],
                       mode == AG_TAKE_CLIP ? FOLD_CLAMP : FOLD_WRAP);
}

lazy *take_along(graph *g, lazy *x, lazy *indices, int axis, ag_take_mode mode)
{
    if (!x)
        return NULL;
    const ag_array first = array_range(x, axis, 0, 1);
    return gather(g, x, axis, &first, indices, mode);
}

lazy *lazy_take(graph *g, lazy *x, lazy *indices, int axis, ag_take_mode mode)
{
    if (!x || !indices || !graph_check(g, shape_check_ndim(x->ndim - 1 + indices->ndim)))
        return NULL;
    ag_array first = *x, spread = *indices;
    for (first.ndim = axis; first.ndim < axis + indices->ndim; first.ndim++)
        first.shape[first.ndim] = 1;
    for (int d = axis + 1; d < x->ndim; d++) {
        first.shape[first.ndim] = x->shape[d];
        first.strides[first.ndim++] = x->strides[d];
        spread.shape[spread.ndim] = 1;
        spread.strides[spread.ndim++] = 0;
    }
    return gather(g, x, axis, &first, &spread, mode);
}

lazy *take_or_fill(graph *g, lazy *x, lazy *indices, int axis, ag_number fill)
{
    if (!x || !indices)
        return NULL;
    ag_array layout = *x;
    layout.shape[axis] = indices->shape[0];
    lazy *padding = lazy_fill(g, fill, x->dtype, x->ndim, layout.shape);
    if (x->shape[axis] == 0)
        return padding;
    lazy *is_inside = APPLY(LESS, indices, weak_integer(g, x->shape[axis]));
    return lazy_where(g, with_trailing_axes(g, is_inside, x->ndim - 1 - axis),
                      lazy_take(g, x, indices, axis, AG_TAKE_CLIP), padding);
}

/* Reduces whether each index is out of range, and waits for the answer. */
static ag_status search_for_bad(graph *g, const ag_array *given, int64_t extent, reduce_kind kind,
                                void *answer, size_t bytes)
{
    lazy *indices = read_indices(g, "take", given);
    lazy *is_bad = APPLY(LOGICAL_OR, APPLY(LESS, indices, weak_integer(g, -extent)),
                         APPLY(GREATER_EQUAL, indices, weak_integer(g, extent)));
    lazy *found = lazy_reduce(g, kind, is_bad, NULL);
    graph_keep_only(g, 1, &found);
    return fetch(g, found, answer, bytes);
}

/* Tables of indices are mostly made once and used often, so a check holds until they are written.
 * Memory that others know may change unseen. */
static bool was_checked(const storage *s, int64_t extent)
{
    int64_t checked = s->checked_extent;
    return checked && checked <= extent && !s->is_fixed;
}

/* Lets go of all that the graph holds. */
static ag_status find_bad_index(graph *g, const ag_array *given, int64_t extent)
{
    bool has_bad = false;
    TRY(search_for_bad(g, given, extent, REDUCE_ANY, &has_bad, sizeof has_bad));
    if (!has_bad)
        return AG_OK;
    int64_t place = 0, index = 0;
    TRY(search_for_bad(g, given, extent, REDUCE_ARGMAX, &place, sizeof place));
    lazy *culprit = at_index(g, as_vector(g, lazy_array(g, given)), 0, place);
    TRY(fetch(g, lazy_cast(g, culprit, AG_I64), &index, sizeof index));
    bool is_negative = index < 0 && given->dtype != AG_U64;
    return FAIL(AG_ERR_INDEX,
                "the index %s%" PRIu64 ", at place %" PRId64
                " among the indices, is out of range for an axis of %" PRId64,
                is_negative ? "-" : "", is_negative ? -(uint64_t)index : (uint64_t)index, place,
                extent);
}

/* A text that assigns sees copies of its arguments, so what they were copied from is marked too. */
ag_status check_range(graph *g, const ag_array *given, int64_t extent, range_search *search)
{
    TRY(graph_check_host(g, "checking the range of indices",
                         "use a function that takes mode='wrap' or mode='clip', such as take"));
    storage *source = graph_memory_of(g, given);
    if (source && was_checked(source, extent))
        return AG_OK;
    if (source)
        storage_retain(source);
    graph inner;
    graph_begin(&inner, g->queue);
    ag_status status = graph_end(&inner, search(&inner, given, extent));
    if (status == AG_OK && array_covers_storage(given))
        (source ? source : given->storage)->checked_extent = given->storage->checked_extent =
            extent;
    if (source)
        storage_release(g->queue, source);
    return status;
}

lazy *check_indices(graph *g, const char *name, lazy *given, int64_t extent, ag_take_mode mode)
{
    lazy *indices = given ? read_indices(g, name, given) : NULL;
    if (!indices || ag_array_size(given) == 0)
        return indices;
    if (mode == AG_TAKE_RAISE || extent == 0)
        return graph_check(g, check_range(g, given, extent, find_bad_index)) ? indices : NULL;
    if (mode == AG_TAKE_WRAP && given->dtype == AG_U64)
        return lazy_cast(g, APPLY(REMAINDER, lazy_array(g, given), weak_integer(g, extent)),
                         AG_I64);
    return indices;
}

ag_status take_mode_check(ag_take_mode mode)
{
    if ((unsigned)mode > AG_TAKE_CLIP)
        return FAIL(AG_ERR_ARGUMENT, "%d is not an ag_take_mode", (int)mode);
    return AG_OK;
}

static ag_status read_options(const ag_take_options *options, ag_take_options *chosen)
{
    TRY(options_read(options, chosen, sizeof *chosen));
    return take_mode_check(chosen->mode);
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
    lazy *places = check_indices(&g, "take", indices, extent, chosen.mode);
    lazy *source = chosen.axis ? lazy_array(&g, x) : as_vector(&g, lazy_array(&g, x));
    return deliver_one(&g, lazy_take(&g, source, places, axis, chosen.mode), out);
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
    lazy *places = check_indices(&g, "take_along_axis", indices, x->shape[axis], chosen.mode);
    return deliver_one(&g, take_along(&g, lazy_array(&g, x), places, axis, chosen.mode), out);
}

ag_status arg_take_mode(call *c, int index, ag_take_mode *mode)
{
    int choice = AG_TAKE_RAISE;
    TRY(arg_choice(c, index, AG_LIST(const char *, "raise", "wrap", "clip"), &choice));
    *mode = choice;
    return AG_OK;
}

enum { TAKE, TAKE_ALONG };

static ag_status run_take(call *c)
{
    const ag_array *x, *indices;
    int axis;
    ag_take_options options = {.size = sizeof options};
    TRY(arg_optional_axis(c, 2, &axis, &options.axis));
    TRY(arg_take_mode(c, 3, &options.mode));
    TRY(arg_array(c, 1, &indices));
    TRY(arg_array_for_axis(c, 0, 2, &x));
    return (c->function->variant == TAKE ? ag_take : ag_take_along_axis)(x, indices, &options,
                                                                         c->out);
}

const function take_functions[] = {
    {"take(a|x indices axis? * mode?): The elements at some indices along an axis", run_take,
     AS_EITHER, TAKE},
    {"take_along_axis(arr|x indices axis? * mode?): As take, with each row's own indices", run_take,
     AS_FUNCTION, TAKE_ALONG},
    {0},
};
