/* Counting the values of an array of indices. */
#include "arrays.h"

#include <inttypes.h>

static ag_status count_bins(graph *g, lazy *indices, int64_t *bins)
{
    int64_t least = 0, greatest = 0;
    lazy *highest = reduced(g, REDUCE_MAX, indices, NULL);
    TRY(fetch(g, reduced(g, REDUCE_MIN, indices, NULL), &least, sizeof least));
    TRY(fetch(g, highest, &greatest, sizeof greatest));
    if (least < 0)
        return FAIL(AG_ERR_INDEX, "bincount takes no negative value, such as %" PRId64, least);
    if (greatest == INT64_MAX)
        return FAIL(AG_ERR_SHAPE, "bincount cannot have so many bins");
    *bins = greatest < *bins ? *bins : greatest + 1;
    return AG_OK;
}

static lazy *counted(graph *g, const ag_array *x, const ag_bincount_options *options,
                     ag_array *const *out)
{
    ag_array layout = {.dtype = AG_I64, .ndim = 1, .shape = {options->minlength}};
    const ag_array *weights = NULL;
    if (options->weights) {
        layout.dtype = dtype_on_device(g->queue->context.info, AG_F64);
        weights = packed(g, lazy_cast(g, lazy_array(g, options->weights), layout.dtype));
    }
    const ag_array *indices = packed(g, read_indices(g, "bincount", x));
    if (x->shape[0] == 0)
        return lazy_fill(g, number_int(0), layout.dtype, 1, layout.shape);
    if (!indices || !graph_check(g, count_bins(g, lazy_array(g, indices), layout.shape)))
        return NULL;
    lazy *totals = result_array(g, out, &layout, indices, weights);
    if (!totals)
        return NULL;
    const ag_count_job job = {
        .size = sizeof job,
        .dtype = layout.dtype,
        .count = x->shape[0],
        .bins = layout.shape[0],
        .indices = array_address(indices),
        .weights = weights ? array_address(weights) : (ag_address){0},
        .totals = array_address(totals->array),
    };
    return filled_by(g, totals, AG_DOMAIN_COUNT, &job);
}

ag_status ag_bincount(const ag_array *x, const ag_bincount_options *options, ag_array **out)
{
    REQUIRE(x);
    ag_bincount_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    const ag_array *weights = chosen.weights ? chosen.weights : x;
    if (x->ndim != 1 || !shape_equal(1, x->shape, weights->ndim, weights->shape))
        return FAIL(AG_ERR_SHAPE, "bincount takes a vector, and weights as long, not the shape %s",
                    x->ndim != 1 ? shape_format(x->ndim, x->shape).text
                                 : shape_format(weights->ndim, weights->shape).text);
    if (chosen.weights && dtype_is_complex(weights->dtype))
        return FAIL(AG_ERR_TYPE, "bincount takes no complex weights");
    if (chosen.minlength < 0)
        return FAIL(AG_ERR_ARGUMENT, "minlength cannot be negative");
    graph g;
    graph_begin(&g, x->queue);
    return deliver(&g, DELIVERIES({counted(&g, x, &chosen, out), out}));
}
