/* Counting the values of an array of indices. */
#include "arrays.h"

#include <inttypes.h>

static ag_status count_bins(graph *g, lazy *indices, int64_t *bins)
{
    int64_t least = 0, greatest = 0;
    lazy *extremes[] = {lazy_cast(g, lazy_reduce(g, REDUCE_MIN, indices, NULL), AG_I64),
                        lazy_cast(g, lazy_reduce(g, REDUCE_MAX, indices, NULL), AG_I64)};
    TRY(fetch(g, extremes[0], &least, sizeof least));
    TRY(fetch(g, extremes[1], &greatest, sizeof greatest));
    if (least < 0)
        return FAIL(AG_ERR_INDEX, "bincount takes no negative value, such as %" PRId64, least);
    if (greatest == INT64_MAX)
        return FAIL(AG_ERR_SHAPE, "bincount cannot have so many bins");
    *bins = greatest < *bins ? *bins : greatest + 1;
    return AG_OK;
}

static lazy *count_values(graph *g, const ag_array *x, const ag_bincount_options *options)
{
    ag_count_job job = {sizeof job, AG_I64, .count = x->shape[0], .bins = options->minlength};
    lazy *indices = read_indices(g, "bincount", x), *weights = NULL;
    if (options->weights) {
        job.dtype = dtype_on_device(g->queue->context.info, AG_F64);
        weights = make_contiguous(g, lazy_cast(g, lazy_array(g, options->weights), job.dtype));
    }
    if (job.count == 0)
        return lazy_fill(g, number_int(0), job.dtype, 1, &job.bins);
    const job_input inputs[] = {{&job.indices, make_contiguous(g, lazy_cast(g, indices, AG_I64))},
                                {&job.weights, weights}};
    graph_check(g, count_bins(g, indices, &job.bins));
    return lazy_job(g, AG_DOMAIN_COUNT, &job, weights ? 2 : 1, inputs,
                    (job_result){&job.totals, job.dtype, 1, &job.bins, RESULT_APART});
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
    return deliver_one(&g, count_values(&g, x, &chosen), out);
}

static ag_status run_bincount(call *c)
{
    const ag_array *x;
    ag_bincount_options options = {.size = sizeof options};
    TRY(arg_integer(c, 2, &options.minlength));
    TRY(arg_array(c, 0, &x));
    if (arg_given(c, 1))
        TRY(arg_array(c, 1, &options.weights));
    return ag_bincount(x, &options, c->out);
}

const function count_functions[] = {
    {"bincount(x weights? minlength?): How often each integer from 0 occurs", run_bincount,
     AS_FUNCTION, 0},
    {0},
};
