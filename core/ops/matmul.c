/* Matrix products, as jobs for the matmul slot. */
#include "core/base/simplify.h"
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "lazy.h"
#include "result.h"

#include <anygpu/create.h>
#include <anygpu/products.h>

/* The job's sizes, and the result's shape, which lacks the unit axis that a vector gets. */
typedef struct product {
    ag_matmul_job job;
    bool has_rows, has_columns;
    int ndim;
    int64_t shape[AG_MAX_DIMS];
} product;

static ag_status measure(const ag_array *a, const ag_array *b, product *p)
{
    if (a->ndim == 0 || b->ndim == 0)
        return FAIL(AG_ERR_SHAPE, "matmul takes no 0-d arrays: scale with multiply");
    ag_matmul_job *job = &p->job;
    p->has_rows = a->ndim > 1;
    p->has_columns = b->ndim > 1;
    job->m = p->has_rows ? a->shape[a->ndim - 2] : 1;
    job->n = p->has_columns ? b->shape[b->ndim - 1] : 1;
    job->k = a->shape[a->ndim - 1];
    bool fits = job->k == b->shape[b->ndim - 1 - p->has_columns];
    if (!fits ||
        shape_broadcast(&job->batch_ndim, job->batch, a->ndim - 1 - p->has_rows, a->shape) ||
        shape_broadcast(&job->batch_ndim, job->batch, b->ndim - 1 - p->has_columns, b->shape))
        return FAIL(AG_ERR_SHAPE, "matmul cannot multiply the shapes %s and %s: %s",
                    shape_format(a->ndim, a->shape).text, shape_format(b->ndim, b->shape).text,
                    fits ? ag_error_message() : "the inner extents differ");

    for (p->ndim = 0; p->ndim < job->batch_ndim; p->ndim++)
        p->shape[p->ndim] = job->batch[p->ndim];
    if (p->has_rows)
        p->shape[p->ndim++] = job->m;
    if (p->has_columns)
        p->shape[p->ndim++] = job->n;
    return AG_OK;
}

/* x with strides over the batch, the rows and the columns, of which it may lack any. */
static ag_operand matrices_of(const ag_array *x, int batch_ndim, bool has_rows, bool has_columns)
{
    ag_operand operand;
    array_to_operand(x, batch_ndim + has_rows + has_columns, &operand);
    if (!has_rows) {
        operand.strides[batch_ndim + 1] = operand.strides[batch_ndim];
        operand.strides[batch_ndim] = 0;
    }
    return operand;
}

static ag_status multiply(product *p, const ag_array *a, const ag_array *b, const ag_array *c)
{
    ag_matmul_job *job = &p->job;
    if (ag_array_size(c) == 0)
        return AG_OK;
    job->a = matrices_of(a, job->batch_ndim, p->has_rows, true);
    job->b = matrices_of(b, job->batch_ndim, true, p->has_columns);
    job->c = matrices_of(c, job->batch_ndim, p->has_rows, p->has_columns);
    simplify_matmul(job);
    return dispatch(c->queue, AG_DOMAIN_MATMUL, job);
}

/* *out = scaled + beta * *out, where no slot can do the sum. */
static ag_status accumulate(graph *g, lazy *scaled, const ag_number *beta, ag_array **out)
{
    lazy *old = lazy_apply(g, AG_OP_MULTIPLY, lazy_array(g, *out), lazy_number(g, *beta));
    return lazy_store(g, lazy_apply(g, AG_OP_ADD, scaled, old), out);
}

static ag_status read_factor(const ag_number *factor, ag_dtype dtype, ag_scalar *scalar)
{
    TRY(number_check(factor));
    double real = number_real_part(factor);
    if (!dtype_is_inexact(dtype) && !number_is_whole(factor) && real != __builtin_trunc(real))
        return FAIL(AG_ERR_TYPE, "alpha and beta must be whole numbers for a product of %s",
                    ag_type(dtype)->name);
    return number_to_scalar(factor, dtype_is_half(dtype) ? AG_F32 : dtype, scalar);
}

static ag_status gemm(graph *g, const ag_array *a, const ag_array *b,
                      const ag_gemm_options *options, ag_array **out)
{
    product p = {.job = {.size = sizeof p.job, .allow_tf32 = options->allow_tf32}};
    ag_dtype dtype = dtype_on_device(g->queue->context.info, dtype_promote(a->dtype, b->dtype));
    TRY(array_check_queue(b, g->queue));
    TRY(measure(a, b, &p));
    TRY(read_factor(options->alpha, dtype, &p.job.alpha));
    TRY(read_factor(options->beta, dtype, &p.job.beta));
    if (!out)
        return AG_OK;
    bool adds = number_real_part(options->beta) != 0 || number_imag_part(options->beta) != 0;
    if (adds && !*out)
        return FAIL(AG_ERR_ARGUMENT, "a beta other than 0 needs an output array to add to");
    TRY(result_check(out, g->queue, dtype, p.ndim, p.shape));
    if (p.job.k == 0) {
        lazy *zeros = lazy_fill(g, number_int(0), dtype, p.ndim, p.shape);
        return adds ? accumulate(g, zeros, options->beta, out) : lazy_store(g, zeros, out);
    }

    TRY(lazy_force(g, lazy_cast(g, lazy_array(g, a), dtype), &a));
    TRY(lazy_force(g, lazy_cast(g, lazy_array(g, b), dtype), &b));
    bool is_direct =
        *out && (*out)->dtype == dtype && !array_overlaps(a, *out) && !array_overlaps(b, *out);
    p.job.reads_c = adds && is_direct;
    if (!p.job.reads_c)
        p.job.beta = (ag_scalar){{0}};
    ag_array *target;
    TRY(result_begin(out, is_direct, g->queue, dtype, p.ndim, p.shape, &target));
    ag_status status = multiply(&p, a, b, target);
    if (status == AG_OK && adds && !is_direct)
        return accumulate(g, lazy_adopt(g, target), options->beta, out);
    return result_end(out, target, status);
}

ag_status ag_gemm(const ag_array *a, const ag_array *b, const ag_gemm_options *options,
                  ag_array **out)
{
    REQUIRE(a);
    REQUIRE(b);
    const ag_number zero = number_int(0), one = number_int(1);
    ag_gemm_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    chosen.alpha = chosen.alpha ? chosen.alpha : &one;
    chosen.beta = chosen.beta ? chosen.beta : &zero;
    graph g;
    graph_begin(&g, a->queue);
    return graph_end(&g, gemm(&g, a, b, &chosen, out));
}

ag_status ag_matmul(const ag_array *a, const ag_array *b, ag_array **out)
{
    return ag_gemm(a, b, NULL, out);
}
