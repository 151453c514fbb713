/* Counting the values of an array of indices. */
#include "arrays.h"

#include <inttypes.h>

/* A minlength from TELLING_LENGTH up is taken for the likely length. Otherwise the guess is small,
 * as its counts are read back. */
enum { TELLING_LENGTH = 16, GUESSED_BINS = 1024 };

static lazy *add_count_job(graph *g, lazy *indices, lazy *weights, int64_t bins)
{
    if (!indices)
        return NULL;
    ag_count_job job = {sizeof job, weights ? weights->dtype : AG_I64, .count = indices->shape[0],
                        .bins = bins};
    if (job.count == 0)
        return lazy_fill(g, number_int(0), job.dtype, 1, &bins);
    const job_input inputs[] = {{&job.indices, make_contiguous(g, lazy_cast(g, indices, AG_I64))},
                                {&job.weights, weights}};
    return lazy_job(g, AG_DOMAIN_COUNT, &job, weights ? 2 : 1, inputs,
                    (job_result){&job.totals, job.dtype, 1, &job.bins, RESULT_APART});
}

/* Counts into a guessed number of bins, and one more for all other values, and waits. Gives NULL
 * with no failure if there were such values. A good guess saves a pass over x. */
static lazy *count_by_guess(graph *g, const ag_array *x, int64_t minlength)
{
    int64_t guess = minlength >= TELLING_LENGTH ? minlength : GUESSED_BINS, spare[GUESSED_BINS + 1];
    lazy *indices = read_indices(g, "bincount", x);
    bool is_narrow = indices && indices->dtype == AG_I32;
    indices = lazy_cast(g, indices, is_narrow ? AG_U32 : AG_U64); /* so a negative one is large */
    lazy *counts =
        add_count_job(g, APPLY(MINIMUM, indices, weak_integer(g, guess)), NULL, guess + 1);
    graph_keep_only(g, 1, &counts);

    int64_t used = guess + 1 - minlength;
    lazy *tail = in_range(g, counts, 0, minlength, guess + 1);
    if (!graph_check(g, fetch(g, tail, spare, used * sizeof *spare)) || spare[used - 1] > 0)
        return NULL;
    while (used > 0 && spare[used - 1] == 0)
        used--;
    return in_range(g, counts, 0, 0, minlength + used);
}

/* Raises *bins past x's greatest value, and waits. Lets go of all that the graph holds. */
static ag_status find_bins(graph *g, const ag_array *x, int64_t *bins)
{
    int64_t least = 0, greatest = 0;
    lazy *indices = read_indices(g, "bincount", x);
    lazy *extremes[] = {lazy_cast(g, lazy_reduce(g, REDUCE_MIN, indices, NULL), AG_I64),
                        lazy_cast(g, lazy_reduce(g, REDUCE_MAX, indices, NULL), AG_I64)};
    graph_keep_only(g, 2, extremes);
    TRY(fetch(g, extremes[0], &least, sizeof least));
    TRY(fetch(g, extremes[1], &greatest, sizeof greatest));
    if (least < 0)
        return FAIL(AG_ERR_INDEX, "bincount takes no negative value, such as %" PRId64, least);
    if (greatest == INT64_MAX)
        return FAIL(AG_ERR_SHAPE, "bincount cannot have so many bins");
    *bins = greatest < *bins ? *bins : greatest + 1;
    return AG_OK;
}

/* As with other indices, a check holds until they are written. A replay would not repeat it. */
static bool is_known_to_fit(graph *g, const ag_array *x, int64_t bins)
{
    interval known = graph_bounds(g, read_indices(g, "bincount", x));
    if (x->shape[0] == 0 || (known.least >= 0 && known.greatest < (double)bins))
        return true;
    const char *remedy = "give minlength, and clip the values to it in the same call";
    if (!graph_check(g, graph_check_host(g, "finding the length of a bincount", remedy)))
        return false;
    const storage *s = graph_memory_of(g, x);
    return s && s->has_no_negative && !s->is_fixed && s->checked_extent <= bins;
}

static void note_fit(const ag_array *x, int64_t bins)
{
    if (!array_covers_storage(x))
        return;
    x->storage->checked_extent = bins;
    x->storage->has_no_negative = true;
}

static lazy *count_values(graph *g, const ag_array *x, const ag_bincount_options *options)
{
    int64_t bins = options->minlength;
    if (!is_known_to_fit(g, x, bins)) {
        bool can_guess = g->status == AG_OK && !options->weights && bins < INT32_MAX;
        lazy *counts = can_guess ? count_by_guess(g, x, bins) : NULL;
        if (!counts && (g->status != AG_OK || !graph_check(g, find_bins(g, x, &bins))))
            return NULL;
        note_fit(x, counts ? counts->shape[0] : bins);
        if (counts)
            return counts;
    }
    lazy *weights = NULL;
    if (options->weights) {
        ag_dtype dtype = dtype_on_device(g->queue->context.info, AG_F64);
        weights = make_contiguous(g, lazy_cast(g, lazy_array(g, options->weights), dtype));
    }
    return add_count_job(g, read_indices(g, "bincount", x), weights, bins);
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
