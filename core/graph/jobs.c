/* Public jobs as nodes. */
#include "lazy.h"
#include "work.h"

static uint16_t field_of(const void *job, const ag_address *field)
{
    return (uint16_t)((const char *)field - (const char *)job);
}

ag_status graph_add_job(graph *g, ag_domain domain, const void *job, int input_count,
                        const job_input *inputs, int result_count, const job_result *results,
                        lazy **values)
{
    node n = {.kind = NODE_JOB, .op = domain, .input_count = input_count};
    n.job.result_count = result_count;
    for (int i = 0; i < result_count; i++) {
        values[i] = new_value(g, results[i].dtype, results[i].ndim, results[i].shape);
        n.job.fields[i] = field_of(job, results[i].field);
    }
    if (g->status != AG_OK || !values[0]->storage)
        return g->status;

    /* The job has the strides of its inputs, so they must be read from their own storages. */
    operand *views;
    TRY(work_reserve_inputs(g->work, input_count, &views));
    for (int i = 0; i < input_count; i++) {
        lazy *x = inputs[i].array;
        TRY(work_read(g->work, x, x->ndim, x->shape, &views[i]));
        views[i].field = field_of(job, inputs[i].field);
    }
    int id, first_new = g->work->list.node_count;
    TRY(work_add_node(g->work, &n, job, &id));
    for (int i = 0; i < result_count; i++) {
        node result = node_like(NODE_RESULT, 0, values[i], 0);
        result.result.job = id;
        result.result.place = i;
        result.result.memory = results[i].memory;
        if (id >= first_new)
            complete_node(g, values[i], &result);
        else
            bind_node(g, values[i], id + 1 + i);
    }
    /* A job that lacks its results must never be found again. */
    if (g->status != AG_OK && id >= first_new)
        g->work->list.nodes[id].op = UINT8_MAX;
    return g->status;
}

lazy *lazy_job(graph *g, ag_domain domain, const void *job, int input_count,
               const job_input *inputs, job_result result)
{
    lazy *value;
    return graph_check(g, graph_add_job(g, domain, job, input_count, inputs, 1, &result, &value))
               ? value
               : NULL;
}
