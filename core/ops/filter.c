/* ifft(fft(x) * response). However it is written, it becomes one job, which need not store the
 * spectrum. */
#include "transform.h"

#include <math.h>

/* The forward transform along rows that a factor is all of, if t undoes it. Otherwise NULL. */
static const node *find_forward_fft(const node_list *list, const transform *t,
                                    const operand *factor)
{
    if (!operand_covers(list, factor) || list->nodes[factor->node].kind != NODE_RESULT)
        return NULL;
    const node *n = &list->nodes[list->nodes[factor->node].result.job];
    if (n->op != AG_DOMAIN_FFT)
        return NULL;
    ag_fft_job job;
    memcpy(&job, node_job(list, n), sizeof job);
    int64_t length = t->signal[t->ndim - 1];
    bool is_undone = job.kind == AG_FFT_FORWARD && job.rank == 1 && job.inner == 1 &&
                     job.lengths[0] == length &&
                     fabs(job.scale * t->scale * (double)length - 1) < 1e-12;
    return is_undone ? n : NULL;
}

/* Without the leading axes that it repeats along. */
static operand distinct_rows(operand response)
{
    for (int d = 0; d < response.ndim - 1 && response.strides[d] == 0; d++)
        response.shape[d] = 1;
    return response;
}

lazy *fuse_filter(graph *g, const transform *t, lazy *product)
{
    const node *n = graph_node_of(g, product);
    if (!n || n->kind != NODE_MAP || n->op != AG_OP_MULTIPLY || t->kind != AG_FFT_BACKWARD ||
        t->ndim == 0 || t->axes != 1U << (t->ndim - 1) ||
        !shape_equal(n->ndim, n->shape, t->ndim, t->signal))
        return NULL;
    const node_list *list = graph_nodes(g);
    const operand *factors = node_inputs(list, n);
    int side = find_forward_fft(list, t, &factors[0]) ? 0 : 1;
    const node *forward = find_forward_fft(list, t, &factors[side]);
    if (!forward)
        return NULL;

    const operand rows = distinct_rows(factors[!side]);
    lazy *signal = lazy_operand(g, *node_inputs(list, forward)), *response = lazy_operand(g, rows);
    int64_t length = t->signal[t->ndim - 1];
    const ag_filter_job job = {.size = sizeof job,
                               .dtype = t->dtype,
                               .rows = ag_array_size(product) / length,
                               .responses = operand_size(&rows) / length,
                               .length = length};
    return lazy_job(g, AG_DOMAIN_FILTER, &job,
                    JOB_INPUTS({&job.response, response}, {&job.input, signal}),
                    (job_result){&job.output, t->dtype, t->ndim, t->signal, RESULT_MAY_REPLACE});
}

ag_status ag_fft_filter(const ag_array *x, const ag_array *response, const ag_fft_options *options,
                        ag_array **out)
{
    REQUIRE(x);
    REQUIRE(response);
    graph whole, *g = &whole;
    graph_begin(g, x->queue);
    ag_array *made = NULL;
    lazy *spectrum = lazy_adopt(g, ag_fft(x, options, &made), &made);
    lazy *product = APPLY(MULTIPLY, spectrum, lazy_array(g, response));
    return graph_end(g, product ? ag_ifft(product, options, out) : g->status);
}
