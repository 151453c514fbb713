/* ifft(fft(x) * response), as one job where a slot takes it, and else as those three steps. */
#include "core/ops/compose.h"
#include "core/ops/result.h"
#include "core/ops/transform.h"
#include "core/runtime/dispatch.h"

#include <anygpu/elementwise.h>
#include <anygpu/signals.h>

/* Whether the response is whole rows that repeat down the signal, and leaves its type alone. */
static bool is_one_job(const transform *t, const ag_array *response)
{
    int first = 0, ndim = response->ndim;
    while (first < ndim - 1 && response->shape[first] == 1)
        first++;
    return ndim >= 1 && ndim <= t->ndim && t->axes == 1U << (t->ndim - 1) &&
           shape_equal(ndim - first, response->shape + first, ndim - first,
                       t->signal + t->ndim - ndim + first) &&
           dtype_promote(t->dtype, response->dtype) == t->dtype &&
           shape_size(t->ndim, t->signal) > 0;
}

/* `spare` is the input, where that is a temporary. */
static ag_status run_job(const transform *t, const ag_array *input, ag_array *spare,
                         const ag_array *given, ag_array **out)
{
    graph g;
    graph_begin(&g, input->queue);
    const ag_array *response = packed(&g, lazy_cast(&g, lazy_array(&g, given), t->dtype));
    ag_array *none = NULL, *target;
    bool spoils_response = response && *out && array_overlaps(*out, response);
    if (!response ||
        !graph_check(&g, transform_target(t, input, spare, spoils_response ? &none : out, &target)))
        return graph_end(&g, g.status);
    int64_t length = t->signal[t->ndim - 1];
    const ag_filter_job job = {
        .size = sizeof job,
        .dtype = t->dtype,
        .rows = ag_array_size(input) / length,
        .responses = ag_array_size(response) / length,
        .length = length,
        .input = array_address(input),
        .response = array_address(response),
        .output = array_address(target),
    };
    return graph_end(&g, result_end(out, target, dispatch(g.queue, AG_DOMAIN_FILTER, &job)));
}

static ag_status run_steps(const ag_array *x, const ag_array *response,
                           const ag_fft_options *options, ag_array **out)
{
    ag_array *spectrum = NULL, *product = NULL;
    ag_status status = ag_fft(x, options, &spectrum);
    if (status == AG_OK)
        status = ag_multiply(spectrum, response, &product);
    ag_array_release(spectrum);
    if (status == AG_OK)
        status = ag_ifft(product, options, out);
    ag_array_release(product);
    return status;
}

ag_status ag_fft_filter(const ag_array *x, const ag_array *response, const ag_fft_options *options,
                        ag_array **out)
{
    REQUIRE(x);
    REQUIRE(response);
    transform t = {.default_rank = 1};
    TRY(transform_read(x, options, &t));
    if (!out || !is_one_job(&t, response))
        return run_steps(x, response, options, out);
    TRY(result_check(out, x->queue, t.dtype, t.ndim, t.signal));
    ag_array *spare = NULL;
    ag_status status = transform_prepare(&t, x, &spare);
    const ag_array *input = spare ? spare : x;
    if (status == AG_OK)
        status = run_job(&t, input, spare, response, out);
    if (status == AG_ERR_UNSUPPORTED)
        status = run_steps(input, response, options, out);
    ag_array_release(spare);
    return status;
}
