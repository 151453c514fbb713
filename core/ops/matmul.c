/* Matrix products, as jobs for the matmul slot. */
#include "core/base/simplify.h"
#include "core/graph/repeat.h"
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "table/call.h"

#include <sys/param.h>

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
static void lay_out(const ag_array *x, int batch_ndim, bool has_rows, bool has_columns,
                    ag_operand *to)
{
    to->dtype = x->dtype;
    array_broadcast_strides(x, batch_ndim + has_rows + has_columns, to->strides);
    if (!has_rows) {
        to->strides[batch_ndim + 1] = to->strides[batch_ndim];
        to->strides[batch_ndim] = 0;
    }
}

static bool are_adjoints(const graph *g, lazy *a, lazy *b)
{
    if (a->ndim < 2 || a->ndim != b->ndim)
        return false;
    ag_array turned = *b;
    for (int last = b->ndim - 1, i = 0; i < 2; i++) {
        turned.shape[last - i] = b->shape[last - 1 + i];
        turned.strides[last - i] = b->strides[last - 1 + i];
    }
    return memcmp(a->shape, turned.shape, a->ndim * sizeof *a->shape) == 0 &&
           (graph_is_conjugate(g, a, &turned) || graph_is_conjugate(g, &turned, a));
}

/* `addend` is what beta multiplies, or NULL. All have the job's type. */
static lazy *multiply(graph *g, product *p, lazy *a, lazy *b, lazy *addend)
{
    ag_matmul_job *job = &p->job;
    if (g->status != AG_OK || !graph_check(g, shape_check(p->ndim, p->shape, a->dtype)))
        return NULL;
    ag_array c = {.dtype = a->dtype, .ndim = p->ndim};
    memcpy(c.shape, p->shape, sizeof c.shape);
    shape_contiguous_strides(c.ndim, c.shape, c.strides);
    lay_out(a, job->batch_ndim, p->has_rows, true, &job->a);
    lay_out(b, job->batch_ndim, true, p->has_columns, &job->b);
    lay_out(&c, job->batch_ndim, p->has_rows, p->has_columns, &job->c);
    simplify_matmul(job);
    job->is_hermitian = job->m == job->n && are_adjoints(g, a, b);
    job->reads_c = addend != NULL;
    job->beta = addend ? job->beta : (ag_scalar){{0}};
    const job_input inputs[] = {{&job->a.at, a}, {&job->b.at, b}, {&job->c.at, addend}};
    const job_result result = {&job->c.at, c.dtype, c.ndim, c.shape,
                               addend ? RESULT_UPDATES : RESULT_APART};
    return lazy_job(g, AG_DOMAIN_MATMUL, job, addend ? 3 : 2, inputs, result);
}

typedef struct gemm_request {
    ag_number alpha, beta;
    bool allow_tf32, adds;
} gemm_request;

/* Among other work on a GPU, a batch of tiny products costs a launch and little else. As plain
 * nodes it can share that launch. */
static bool is_better_written_out(const graph *g, const product *p, const gemm_request *r)
{
    enum { LONGEST_SIDE = 8, LEAST_RESULTS = 256, MOST_WORK = 1 << 22 };
    const ag_matmul_job *job = &p->job;
    double results =
        (double)shape_size(job->batch_ndim, job->batch) * (double)job->m * (double)job->n;
    bool is_plain =
        !r->adds && number_real_part(&r->alpha) == 1 && number_imag_part(&r->alpha) == 0;
    return job->k > 0 && job->k <= LONGEST_SIDE && MIN(job->m, job->n) <= LONGEST_SIDE &&
           results >= LEAST_RESULTS && results * (double)job->k <= MOST_WORK && is_plain &&
           job->batch_ndim + 3 <= AG_MAX_DIMS && !graph_is_direct(g) &&
           dispatch_takes_groups(g->queue);
}

/* The product as sums of elementwise products, over the axes (batch, m, k, n). */
static lazy *write_out(graph *g, const product *p, lazy *a, lazy *b)
{
    ag_dtype dtype = a->dtype, wide = dtype_is_half(dtype) ? AG_F32 : dtype;
    a = p->has_rows ? a : with_axis(g, a, 0);
    b = p->has_columns ? b : with_axis(g, b, 1);
    if (g->status != AG_OK)
        return NULL;
    lazy *left = lazy_cast(g, with_axis(g, a, a->ndim), wide);
    lazy *right = lazy_cast(g, with_axis(g, b, b->ndim - 2), wide);
    lazy *terms = lazy_map(g, AG_OP_MULTIPLY, wide, left, right, NULL);
    lazy *sums = lazy_combine(g, AG_REDUCE_ADD, terms, 1U << (p->job.batch_ndim + 1));
    return lazy_reshape(g, lazy_cast(g, sums, dtype), p->ndim, p->shape);
}

static ag_status read_factor(const ag_number *factor, ag_dtype dtype, ag_scalar *scalar)
{
    double real = number_real_part(factor);
    if (!dtype_is_inexact(dtype) && !number_is_whole(factor) && real != __builtin_trunc(real))
        return FAIL(AG_ERR_TYPE, "alpha and beta must be whole numbers for a product of %s",
                    ag_type(dtype)->name);
    return number_to_scalar(factor, dtype_is_half(dtype) ? AG_F32 : dtype, scalar);
}

static ag_status plan_product(const gemm_request *r, lazy *const *arrays, ag_dtype dtype,
                              product *p)
{
    TRY(measure(arrays[0], arrays[1], p));
    TRY(read_factor(&r->alpha, dtype, &p->job.alpha));
    TRY(read_factor(&r->beta, dtype, &p->job.beta));
    return r->adds ? array_check_output(arrays[2], arrays[0]->queue, dtype, p->ndim, p->shape)
                   : AG_OK;
}

/* The arrays are a and b, and what beta multiplies if the product adds. */
static lazy *build_product(graph *g, const void *request, lazy *const *arrays)
{
    const gemm_request *r = request;
    lazy *a = arrays[0], *b = arrays[1], *c = r->adds ? arrays[2] : NULL;
    product p = {.job = {.size = sizeof p.job, .allow_tf32 = r->allow_tf32}};
    ag_dtype dtype = dtype_on_device(g->queue->context.info, dtype_promote(a->dtype, b->dtype));
    if (!graph_check(g, plan_product(r, arrays, dtype, &p)))
        return NULL;
    if (is_better_written_out(g, &p, r))
        return write_out(g, &p, lazy_cast(g, a, dtype), lazy_cast(g, b, dtype));
    bool job_adds = c && p.job.k > 0 && c->dtype == dtype;
    lazy *result = p.job.k == 0 ? lazy_fill(g, number_int(0), dtype, p.ndim, p.shape)
                                : multiply(g, &p, lazy_cast(g, a, dtype), lazy_cast(g, b, dtype),
                                           job_adds ? lazy_copy(g, c) : NULL);
    return c && !job_adds ? APPLY(ADD, result, APPLY(MULTIPLY, c, lazy_argument(g, r->beta)))
                          : result;
}

ag_status ag_gemm(const ag_array *a, const ag_array *b, const ag_gemm_options *options,
                  ag_array **out)
{
    REQUIRE(a);
    REQUIRE(b);
    ag_gemm_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    gemm_request r;
    memset(&r, 0, sizeof r); /* its bytes are compared */
    r.alpha.integer = 1;
    r.allow_tf32 = chosen.allow_tf32;
    if (chosen.alpha)
        TRY(number_copy(chosen.alpha, &r.alpha));
    if (chosen.beta)
        TRY(number_copy(chosen.beta, &r.beta));
    r.adds = out && (number_real_part(&r.beta) != 0 || number_imag_part(&r.beta) != 0);
    if (r.adds && !*out)
        return FAIL(AG_ERR_ARGUMENT, "a beta other than 0 needs an output array to add to");
    lazy *arrays[] = {a, b, r.adds ? *out : NULL};
    return graph_call(build_product, &r, sizeof r, 2 + r.adds, arrays, out);
}

ag_status ag_matmul(const ag_array *a, const ag_array *b, ag_array **out)
{
    return ag_gemm(a, b, NULL, out);
}

lazy *lazy_matmul(graph *g, lazy *a, lazy *b)
{
    ag_array *made = NULL;
    return a && b ? lazy_adopt(g, ag_matmul(a, b, &made), &made) : NULL;
}

static ag_gemm_options gemm_options(const call *c)
{
    return (ag_gemm_options){.size = sizeof(ag_gemm_options), .allow_tf32 = c->allow_tf32};
}

static ag_status run_matmul(call *c)
{
    const ag_array *a, *b;
    ag_gemm_options options = gemm_options(c);
    TRY(arg_two_arrays(c, &a, &b));
    return ag_gemm(a, b, &options, c->out);
}

/* Accumulates in a copy of the addend. */
static ag_status add_product(call *c, const ag_array *a, const ag_array *b, const ag_array *addend,
                             const ag_gemm_options *options)
{
    product p = {0};
    TRY(measure(a, b, &p));
    graph *g = call_graph(c);
    TRY(call_return(c, lazy_copy(g, lazy_broadcast(g, addend, p.ndim, p.shape))));
    ag_array *sum = (ag_array *)c->result.array;
    return ag_gemm(a, b, options, &sum);
}

/* Gives the first `count` arguments the type that they promote to. */
static ag_status promote_arguments(call *c, int count)
{
    ag_dtype dtype = AG_BOOL;
    for (int i = 0; i < count; i++) {
        lazy *x;
        TRY(arg_array(c, i, &x));
        dtype = dtype_promote(dtype, x->dtype);
    }
    dtype = dtype_on_device(ag_queue_device(call_queue(c)), dtype);
    for (int i = 0; i < count; i++)
        TRY(value_to_array(c->heap, c->args[i], dtype, c->args[i]));
    return AG_OK;
}

static ag_status run_gemm(call *c)
{
    const ag_array *a, *b, *addend;
    ag_number alpha = number_int(1), beta = number_int(0);
    TRY(arg_number(c, 3, &alpha));
    TRY(arg_number(c, 4, &beta));
    bool adds = number_real_part(&beta) != 0 || number_imag_part(&beta) != 0;
    if (adds && !arg_given(c, 2))
        return FAIL(AG_ERR_ARGUMENT, "a `beta` other than 0 needs a `c`");
    if (arg_given(c, 2))
        TRY(promote_arguments(c, 3));
    TRY(arg_two_arrays(c, &a, &b));

    ag_gemm_options options = gemm_options(c);
    options.alpha = &alpha;
    if (!adds)
        return ag_gemm(a, b, &options, c->out);
    options.beta = &beta;
    TRY(arg_array(c, 2, &addend));
    return add_product(c, a, b, addend, &options);
}

static ag_status run_dot(call *c)
{
    const ag_array *a, *b;
    TRY(arg_two_arrays(c, &a, &b));
    if (a->ndim == 0 || b->ndim == 0)
        return ag_multiply(a, b, c->out);
    if (b->ndim <= 2)
        return run_matmul(c);
    return ag_tensordot(a, b, 1, (int[]){-1}, (int[]){-2}, c->out);
}

const function matmul_functions[] = {
    {"@(x1 x2): As matmul", run_matmul, AS_INFIX, 0},
    {"matmul(x1 x2): The matrix product, x1 @ x2", run_matmul, AS_FUNCTION | IN_NUMPY_LINALG, 0},
    {"gemm(a b c? alpha? beta?): alpha * a @ b + beta * c", run_gemm, AS_FUNCTION, 0},
    {"dot(a b): The product of numbers, vectors or matrices", run_dot, AS_EITHER, 0},
    {0},
};
