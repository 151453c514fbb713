/* Turns a job into views, and hands its batch in parts to the solver for its routine. */
#include "plugins/portable/families.h"
#include "plugins/portable/routing.h"
#include "solvers.h"

/* Of the matrices solved together. It bounds the working memory, and the threads of a launch. */
enum { MAX_PART_ELEMENTS = 1 << 24 };

static eigenproblem describe_svd(const ag_linalg_job *job)
{
    ag_dtype dtype = job->a.dtype;
    int64_t k = min_i64(job->m, job->n);
    matrices u = matrices_at(job->results[0], dtype, job->batch, job->m, job->full ? job->m : k);
    matrices vh = matrices_at(job->results[2], dtype, job->batch, job->full ? job->n : k, job->n);
    bool is_tall = job->m >= job->n;
    return (eigenproblem){
        .routine = job->routine,
        .a = is_tall ? job_a(job) : matrices_transposed(job_a(job)),
        .values = matrices_at(job->results[1], real_type_of(dtype), job->batch, 1, k),
        .left = is_tall ? u : matrices_transposed(vh),
        .right = is_tall ? matrices_transposed(vh) : u,
        .info = job_info(job),
    };
}

static eigenproblem describe(const ag_linalg_job *job)
{
    if (job->routine == AG_ROUTINE_SVD)
        return describe_svd(job);
    bool is_hermitian = job->routine == AG_ROUTINE_EIGH;
    ag_dtype dtype = is_hermitian ? job->a.dtype : complex_type_of(job->a.dtype);
    return (eigenproblem){
        .routine = job->routine,
        .a = job_a(job),
        .upper = is_hermitian && job->upper,
        .values = matrices_at(job->results[0], is_hermitian ? real_type_of(dtype) : dtype,
                              job->batch, 1, job->n),
        .right = matrices_at(job->results[1], dtype, job->batch, job->n, job->n),
        .info = job_info(job),
    };
}

eigenproblem eigenproblem_some(eigenproblem p, int64_t first, int64_t count)
{
    matrices *views[] = {&p.a, &p.values, &p.left, &p.right, &p.info};
    for (size_t i = 0; i < ARRAY_LENGTH(views); i++) {
        if (is_wanted(*views[i]))
            *views[i] = matrices_some(*views[i], first, count);
    }
    return p;
}

static ag_status solve(ag_context *context, const eigenproblem *p)
{
    workbench bench = {.context = context};
    ag_status status = p->routine == AG_ROUTINE_EIGH  ? hermitian_solve(&bench, p)
                       : p->routine == AG_ROUTINE_SVD ? singular_solve(&bench, p)
                                                      : general_solve(&bench, p);
    workbench_release(&bench, 0);
    return status;
}

ag_status portable_eigen(ag_context *context, const ag_linalg_job *job)
{
    eigenproblem whole = describe(job);
    int64_t elements =
        whole.a.rows * (is_wanted(whole.left) ? whole.left.columns : whole.a.columns);
    int64_t parts = divide_up(job->batch, max_i64(MAX_PART_ELEMENTS / elements, 1));
    int64_t count = divide_up(job->batch, parts);
    for (int64_t first = 0; first < job->batch; first += count) {
        eigenproblem part = eigenproblem_some(whole, first, min_i64(count, job->batch - first));
        TRY(solve(context, &part));
    }
    return AG_OK;
}

bool eigen_is_preferred(const ag_device *device, const ag_linalg_job *job)
{
    const linalg_routing *limits = &routing_of(device)->linalg;
    eigenproblem p = describe(job);
    int64_t order = p.a.rows;
    if (job->routine == AG_ROUTINE_EIG)
        return order <= limits->eig_order;
    if (job->routine == AG_ROUTINE_SVD)
        return (order <= limits->svd_order && jacobi_fits(device, &p)) ||
               (!is_wanted(p.left) && p.a.columns <= limits->svd_values_order) ||
               (limits->least_large_svd && p.a.columns >= limits->least_large_svd);
    bool are_many = job->a.dtype == AG_F32 && job->batch >= limits->many_matrices;
    return order <= limits->eigh_order || (are_many && order <= limits->many_eigh_order) ||
           (order >= limits->least_blocked_eigh && order <= limits->most_blocked_eigh);
}
