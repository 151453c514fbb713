/* Finding and keeping the elements that a mask picks. */
#include "indexing.h"

static ag_status set_length(sizing *s, int64_t length)
{
    s->length = length;
    return length < 0 ? FAIL(AG_ERR_ARGUMENT, "a result's size cannot be negative") : AG_OK;
}

ag_status sizing_read(const ag_length_options *options, sizing *s)
{
    ag_length_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    *s = (sizing){.length = BY_DATA};
    if (chosen.fill)
        TRY(number_copy(chosen.fill, &s->fill));
    return chosen.length ? set_length(s, *chosen.length) : AG_OK;
}

ag_status arg_sizing(call *c, int index, sizing *s)
{
    *s = (sizing){.length = BY_DATA};
    TRY(arg_integer(c, index, &s->length));
    TRY(arg_number(c, index + 1, &s->fill));
    return arg_given(c, index) ? set_length(s, s->length) : AG_OK;
}

bool sizing_settle(graph *g, sizing *s, lazy *mask)
{
    if (!mask || s->length != BY_DATA)
        return g->status == AG_OK;
    const graph outer = scope_begin(g);
    lazy *count = scope_end(g, outer, lazy_reduce(g, REDUCE_COUNT_NONZERO, mask, NULL));
    return graph_check(g, fetch_for(g, "a result whose length depends on data",
                                    "give `size`; for x[mask], use extract or where", count,
                                    &s->length, sizeof s->length));
}

static lazy *as_mask(graph *g, lazy *x)
{
    return make_contiguous(g, lazy_cast(g, x, AG_BOOL));
}

/* With no source, gives places. */
static lazy *compact(graph *g, lazy *mask, lazy *source, sizing s)
{
    mask = as_mask(g, mask);
    if (!sizing_settle(g, &s, mask))
        return NULL;
    ag_compact_job job = {.size = sizeof job,
                          .count = ag_array_size(mask),
                          .length = s.length,
                          .dtype = source ? source->dtype : AG_I64};
    if (job.count == 0)
        return lazy_fill(g, s.fill, job.dtype, 1, &job.length);
    graph_check(g, number_to_scalar(&s.fill, job.dtype, &job.fill));
    const job_input inputs[] = {{&job.mask, mask}, {&job.source, make_contiguous(g, source)}};
    return lazy_job(g, AG_DOMAIN_COMPACT, &job, source ? 2 : 1, inputs,
                    (job_result){&job.output, job.dtype, 1, &job.length, RESULT_APART});
}

lazy *lazy_flatnonzero(graph *g, lazy *mask, sizing s)
{
    return compact(g, mask, NULL, s);
}

lazy *lazy_extract(graph *g, lazy *mask, lazy *x, sizing s)
{
    if (!mask || !x)
        return NULL;
    if (ag_array_size(mask) != ag_array_size(x))
        return REFUSE(AG_ERR_SHAPE, "a condition of shape %s cannot pick from the shape %s",
                      shape_format(mask->ndim, mask->shape).text,
                      shape_format(x->ndim, x->shape).text);
    return compact(g, mask, x, s);
}

lazy *lazy_compress(graph *g, lazy *mask, lazy *x, int axis, sizing s)
{
    if (!x || x->ndim == 1)
        return lazy_extract(g, mask, x, s);
    lazy *places = lazy_flatnonzero(g, mask, (sizing){s.length, number_int(x->shape[axis])});
    return take_or_fill(g, x, places, axis, s.fill);
}

lazy *unravel_axis(graph *g, lazy *places, int ndim, const int64_t *shape, int axis)
{
    if (axis < ndim - 1)
        places = APPLY(FLOOR_DIVIDE, places,
                       weak_integer(g, shape_size(ndim - axis - 1, shape + axis + 1)));
    return axis > 0 ? APPLY(REMAINDER, places, weak_integer(g, shape[axis])) : places;
}

/* Gives a vector of indices for each axis. */
static ag_status find_nonzero(graph *g, lazy *x, sizing s, lazy **indices)
{
    if (x->ndim == 0)
        return FAIL(AG_ERR_SHAPE, "a 0-d array has no indices: reshape it to a vector");
    const bool marks_padding = s.length != BY_DATA && x->ndim > 1;
    lazy *places = lazy_flatnonzero(g, x, marks_padding ? (sizing){s.length, number_int(-1)} : s);
    for (int d = 0; d < x->ndim; d++) {
        indices[d] = unravel_axis(g, places, x->ndim, x->shape, d);
        if (marks_padding)
            indices[d] = lazy_where(g, APPLY(LESS, places, weak_integer(g, 0)),
                                    lazy_fill(g, s.fill, AG_I64, 0, NULL), indices[d]);
    }
    return g->status;
}

static lazy *stack_nonzero(graph *g, lazy *x, sizing s, int axis)
{
    lazy *indices[AG_MAX_DIMS];
    if (!x)
        return NULL;
    if (x->ndim == 0 && axis == 1)
        return in_range(g, stack_nonzero(g, with_axis(g, x, 0), s, axis), 1, 0, 0);
    return graph_check(g, find_nonzero(g, x, s, indices))
               ? CALL_PUBLIC(ag_stack, x->ndim, indices, axis)
               : NULL;
}

static ag_status deliver_nonzero(const ag_array *x, const ag_length_options *options, int axis,
                                 ag_array **out)
{
    REQUIRE(x);
    sizing s;
    TRY(sizing_read(options, &s));
    graph g;
    graph_begin(&g, x->queue);
    return deliver_one(&g, stack_nonzero(&g, lazy_array(&g, x), s, axis), out);
}

ag_status ag_nonzero(const ag_array *x, const ag_length_options *options, ag_array **out)
{
    return deliver_nonzero(x, options, 0, out);
}

ag_status ag_argwhere(const ag_array *x, const ag_length_options *options, ag_array **out)
{
    return deliver_nonzero(x, options, 1, out);
}

ag_status ag_extract(const ag_array *condition, const ag_array *x, const ag_length_options *options,
                     ag_array **out)
{
    REQUIRE(x);
    sizing s;
    TRY(sizing_read(options, &s));
    graph g;
    graph_begin(&g, x->queue);
    return deliver_one(&g, lazy_extract(&g, lazy_array(&g, condition), lazy_array(&g, x), s), out);
}

ag_status run_nonzero(call *c)
{
    lazy *x, *indices[AG_MAX_DIMS];
    sizing s;
    TRY(arg_array(c, 0, &x));
    TRY(arg_sizing(c, 1, &s));
    TRY(find_nonzero(call_graph(c), x, s, indices));
    return call_return_tuple(c, x->ndim, indices);
}

enum { FLAT, STACKED };

static ag_status run_places(call *c)
{
    graph *g = call_graph(c);
    lazy *x;
    sizing s;
    TRY(arg_array(c, 0, &x));
    TRY(arg_sizing(c, 1, &s));
    return call_return(c, c->function->variant == FLAT ? lazy_flatnonzero(g, x, s)
                                                       : stack_nonzero(g, x, s, 1));
}

static ag_status run_extract(call *c)
{
    lazy *condition, *x;
    sizing s;
    TRY(arg_two_arrays(c, &condition, &x));
    TRY(arg_sizing(c, 2, &s));
    return call_return(c, lazy_extract(call_graph(c), condition, x, s));
}

/* As in NumPy, a condition may be shorter than the axis. */
static ag_status run_compress(call *c)
{
    graph *g = call_graph(c);
    lazy *condition, *x;
    int axis = 0;
    sizing s;
    TRY(arg_two_arrays(c, &condition, &x));
    TRY(arg_axis(c, 2, &axis));
    TRY(arg_sizing(c, 3, &s));
    x = arg_given(c, 2) ? x : as_vector(g, x);
    TRY(g->status);
    TRY(axis_resolve(axis, x->ndim, &axis));
    if (condition->ndim != 1 || condition->shape[0] > x->shape[axis])
        return FAIL(AG_ERR_SHAPE, "the condition must be a vector, and no longer than the axis");
    x = in_range(g, x, axis, 0, condition->shape[0]);
    return call_return(c, lazy_compress(g, condition, x, axis, s));
}

const function mask_functions[] = {
    {"nonzero(a|x * size? fill_value?): For each axis, the indices of what is not zero",
     run_nonzero, AS_EITHER, 0},
    {"flatnonzero(a * size? fill_value?): The places of what is not zero, when flattened",
     run_places, AS_FUNCTION, FLAT},
    {"argwhere(a * size? fill_value?): A row of indices for each element that is not zero",
     run_places, AS_FUNCTION, STACKED},
    {"extract(condition arr * size? fill_value?): The elements where a condition holds",
     run_extract, AS_FUNCTION, 0},
    {"compress(condition a axis? * size? fill_value?): The slices where a condition holds",
     run_compress, AS_FUNCTION, 0},
    {0},
};
