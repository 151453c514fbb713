/* Public jobs as nodes. */
#include "lazy.h"
#include "work.h"

/* The bytes after a field, up to a multiple of `alignment`. */
#define PADDING(ID, slot, field, alignment)                                                        \
    {                                                                                              \
        AG_DOMAIN_##ID, offsetof(any_job, slot.field) + sizeof(((any_job *)0)->slot.field),        \
            alignment                                                                              \
    }

/* Jobs are hashed and compared as bytes, and a compiler may leave anything in their padding. */
static void copy_with_zero_padding(ag_domain domain, const void *job, any_job *copy)
{
    static const struct {
        uint16_t domain, start, alignment;
    } paddings[] = {
        PADDING(MATMUL, matmul, batch_ndim, 8),
        PADDING(MATMUL, matmul, allow_tf32, 8),
        PADDING(FFT, fft, may_spoil_input, 4),
        PADDING(LINALG, linalg, routine, 8),
        PADDING(LINALG, linalg, full, 8),
        PADDING(SORT, sort, dtype, 8),
        PADDING(SORT, sort, bits, 8),
        PADDING(SEARCH, search, right, 8),
        PADDING(COUNT, count, dtype, 8),
        PADDING(DCT, dct, orthogonalizes, 8),
        PADDING(CONVOLVE, convolve, repairs, 8),
        PADDING(FILTER, filter, dtype, 8),
        PADDING(SCATTER, scatter, indices.dtype, 8),
        PADDING(SCATTER, scatter, values.dtype, 8),
        PADDING(SCATTER, scatter, is_unique, 8),
        PADDING(COMPACT, compact, dtype, 8),
    };
    memcpy(copy, job, *(const size_t *)job);
    for (size_t i = 0; i < ARRAY_LENGTH(paddings); i++)
        if (paddings[i].domain == domain)
            memset((char *)copy + paddings[i].start, 0,
                   -paddings[i].start & (paddings[i].alignment - 1));
}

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
    any_job copy;
    copy_with_zero_padding(domain, job, &copy);
    TRY(work_add_node(g->work, &n, &copy, &id));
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
