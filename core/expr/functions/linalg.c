/* Factorisations and solvers. With `info=True`, one that can fail gives its info as a last result.
 */
#include "core/expr/call.h"

enum { MAX_RESULTS = 5 };

/* The arrays that a function is to make: `outs` is for its call, and ends with the info's. */
typedef struct results {
    int count;
    ag_array *arrays[MAX_RESULTS];
    ag_array **outs[MAX_RESULTS], **info;
} results;

/* `info` is the place of that parameter, or 0 where there is none. */
static ag_status results_begin(call *c, int count, int info, results *r)
{
    bool has_info = false;
    if (info)
        TRY(arg_bool(c, info, &has_info));
    *r = (results){.count = count + has_info};
    for (int i = 0; i < count; i++)
        r->outs[i] = r->count == 1 ? c->out : &r->arrays[i];
    r->info = has_info ? &r->arrays[count] : NULL;
    return AG_OK;
}

static ag_status results_pack(call *c, results *r, ag_status status)
{
    sequence *tuple = NULL;
    if (status == AG_OK)
        status = sequence_new(call_heap(c), r->count, &tuple);
    for (int i = 0; i < r->count; i++) {
        if (status == AG_OK)
            status = value_adopt(call_heap(c), r->arrays[i], &tuple->items[i]);
        else
            ag_array_release(r->arrays[i]);
    }
    return status == AG_OK ? sequence_seal(tuple, VALUE_TUPLE, &c->result) : status;
}

static ag_status results_end(call *c, results *r, ag_status status)
{
    return r->count == 1 ? status : results_pack(c, r, status);
}

static bool is_scipy(const call *c)
{
    return c->function->flags & AS_SCIPY_LINALG;
}

typedef enum plain_function { INV, SVDVALS, EIGVALS, EIG, LU_FACTOR, DET, SLOGDET } plain_function;

/* The functions that take matrices and no options. */
static ag_status run_plain(call *c)
{
    plain_function which = c->function->variant;
    const ag_array *a;
    results r;
    bool has_two = which == EIG || which == LU_FACTOR || which == SLOGDET;
    TRY(results_begin(c, 1 + has_two, which < DET, &r));
    TRY(arg_array(c, 0, &a));
    switch (which) {
    case INV:
        return results_end(c, &r, ag_inv(a, r.outs[0], r.info));
    case SVDVALS:
        return results_end(c, &r, ag_svdvals(a, r.outs[0], r.info));
    case LU_FACTOR:
        return results_end(c, &r, ag_lu_factor(a, r.outs[0], r.outs[1], r.info));
    case DET:
        return ag_det(a, c->out);
    case SLOGDET:
        return results_end(c, &r, ag_slogdet(a, r.outs[0], r.outs[1]));
    default:
        return results_end(c, &r, ag_eig(a, r.outs[0], r.outs[1], r.info));
    }
}

/* SciPy's is always in double precision, so that it overflows less. */
static ag_status run_scipy_det(call *c)
{
    lazy *a;
    TRY(arg_array(c, 0, &a));
    ag_dtype wide =
        dtype_on_device(ag_queue_device(call_queue(c)), dtype_promote(a->dtype, AG_F64));
    TRY(value_to_array(call_heap(c), c->args[0], wide, c->args[0]));
    return run_plain(c);
}

static ag_status run_solve(call *c)
{
    const ag_array *a, *b;
    results r;
    TRY(results_begin(c, 1, 2, &r));
    TRY(arg_array(c, 0, &a));
    TRY(arg_array(c, 1, &b));
    return results_end(c, &r, ag_solve(a, b, r.outs[0], r.info));
}

/* SciPy's 0, 1, 2 or 'N', 'T', 'C'. */
static ag_status arg_trans(call *c, int index, ag_trans *trans)
{
    int choice = AG_TRANS_NONE;
    if (c->args[index] && c->args[index]->kind == VALUE_STRING)
        TRY(arg_choice(c, index, AG_LIST(const char *, "N", "T", "C"), &choice));
    else
        TRY(arg_axis(c, index, &choice));
    if (choice < AG_TRANS_NONE || choice > AG_TRANS_ADJOINT)
        return FAIL(AG_ERR_ARGUMENT, "`trans` must be 0, 1 or 2, not %d", choice);
    *trans = choice;
    return AG_OK;
}

static ag_status run_solve_triangular(call *c)
{
    const ag_array *a, *b;
    ag_triangular_options options = {.size = sizeof options};
    results r;
    TRY(arg_trans(c, 2, &options.trans));
    TRY(arg_bool(c, 3, &options.lower));
    TRY(arg_bool(c, 4, &options.unit_diagonal));
    TRY(results_begin(c, 1, 5, &r));
    TRY(arg_array(c, 0, &a));
    TRY(arg_array(c, 1, &b));
    return results_end(c, &r, ag_solve_triangular(a, b, &options, r.outs[0], r.info));
}

static ag_status run_lu_solve(call *c)
{
    const ag_array *lu, *pivots, *b;
    ag_lu_solve_options options = {.size = sizeof options};
    value pair[2];
    results r;
    TRY(arg_pair(c, 0, "the pair that lu_factor gives", pair));
    TRY(arg_trans(c, 2, &options.trans));
    TRY(results_begin(c, 1, 3, &r));
    TRY(arg_array(c, 1, &b));
    TRY(value_get_array(call_heap(c), &pair[0], &lu));
    TRY(value_get_array(call_heap(c), &pair[1], &pivots));
    return results_end(c, &r, ag_lu_solve(lu, pivots, b, &options, r.outs[0], r.info));
}

/* NumPy has `upper`, and SciPy `lower`. Each is false by default. */
static ag_status run_cholesky(call *c)
{
    const ag_array *a;
    ag_hermitian_options options = {.size = sizeof options, .upper = is_scipy(c)};
    results r;
    if (arg_given(c, 1) && arg_given(c, 3))
        return FAIL(AG_ERR_ARGUMENT, "give `upper` or `lower`, not both");
    TRY(arg_bool(c, 3, &options.upper));
    bool lower = !options.upper;
    TRY(arg_bool(c, 1, &lower));
    options.upper = !lower;
    TRY(results_begin(c, 1, 2, &r));
    TRY(arg_array(c, 0, &a));
    return results_end(c, &r, ag_cholesky(a, &options, r.outs[0], r.info));
}

/* Takes SciPy's (factor, lower), or with no prefix a lower factor alone. */
static ag_status run_cho_solve(call *c)
{
    const ag_array *factor, *b;
    bool lower = true;
    results r;
    if (c->args[0]->kind == VALUE_TUPLE || is_scipy(c)) {
        value pair[2];
        TRY(arg_pair(c, 0, "the pair (factor, lower)", pair));
        *c->args[0] = pair[1];
        TRY(arg_bool(c, 0, &lower));
        *c->args[0] = pair[0];
    }
    TRY(results_begin(c, 1, 2, &r));
    TRY(arg_array(c, 0, &factor));
    TRY(arg_array(c, 1, &b));
    const ag_hermitian_options *options = AG_OPTIONS(ag_hermitian_options, .upper = !lower);
    return results_end(c, &r, ag_cho_solve(factor, b, options, r.outs[0], r.info));
}

static ag_status find_eigenpairs(call *c, bool upper, bool has_vectors, int info)
{
    const ag_array *a;
    results r;
    TRY(results_begin(c, 1 + has_vectors, info, &r));
    TRY(arg_array(c, 0, &a));
    const ag_hermitian_options *options = AG_OPTIONS(ag_hermitian_options, .upper = upper);
    return results_end(c, &r, ag_eigh(a, options, r.outs[0], r.outs[1], r.info));
}

enum { EIGVALSH, EIGH };

static ag_status run_eigh(call *c)
{
    int triangle = 0;
    TRY(arg_choice(c, 1, AG_LIST(const char *, "L", "U"), &triangle));
    return find_eigenpairs(c, triangle, c->function->variant == EIGH, 2);
}

static ag_status run_scipy_eigh(call *c)
{
    bool lower = true, values_only = c->function->variant == EIGVALSH;
    if (arg_given(c, 1))
        return FAIL(AG_ERR_ARGUMENT, "generalised eigenproblems are not supported: leave out `b`");
    TRY(arg_bool(c, 2, &lower));
    TRY(arg_bool(c, 4, &values_only));
    return find_eigenpairs(c, !lower, !values_only, 3);
}

/* SciPy's default is the complete form. So is its R alone, which comes in a tuple of one. */
static ag_status run_qr(call *c)
{
    enum { REDUCED, COMPLETE, R_ALONE, MODES };
    static const char *const modes[][MODES] = {{"reduced", "complete", "r"},
                                               {"economic", "full", "r"}};
    const ag_array *a;
    int mode = is_scipy(c) ? COMPLETE : REDUCED;
    results r;
    TRY(arg_choice(c, 1, MODES, modes[is_scipy(c)], &mode));
    TRY(results_begin(c, mode == R_ALONE ? 1 : 2, 0, &r));
    TRY(arg_array(c, 0, &a));
    bool is_complete = mode == R_ALONE ? is_scipy(c) : mode == COMPLETE;
    const ag_qr_options *options = AG_OPTIONS(ag_qr_options, .complete = is_complete);
    if (mode != R_ALONE)
        return results_end(c, &r, ag_qr(a, options, r.outs[0], r.outs[1]));
    return is_scipy(c) ? results_pack(c, &r, ag_qr(a, options, NULL, &r.arrays[0]))
                       : ag_qr(a, options, NULL, c->out);
}

static ag_status run_svd(call *c)
{
    const ag_array *a;
    bool is_full = true, has_vectors = true;
    results r;
    TRY(arg_bool(c, 1, &is_full));
    TRY(arg_bool(c, 2, &has_vectors));
    TRY(results_begin(c, has_vectors ? 3 : 1, 3, &r));
    TRY(arg_array(c, 0, &a));
    if (!has_vectors)
        return results_end(c, &r, ag_svdvals(a, r.outs[0], r.info));
    const ag_svd_options *options = AG_OPTIONS(ag_svd_options, .thin = !is_full);
    return results_end(c, &r, ag_svd(a, options, r.outs[0], r.outs[1], r.outs[2], r.info));
}

/* Points *limit at `number` where the argument was given. */
static ag_status arg_limit(call *c, int index, double *number, const double **limit)
{
    *number = 0;
    if (arg_given(c, index))
        *limit = number;
    return arg_real(c, index, number);
}

/* pinv's second parameter is a relative limit, and matrix_rank's an absolute one. */
enum { PINV, MATRIX_RANK };

static ag_status run_ranked(call *c)
{
    const ag_array *a;
    bool is_pinv = c->function->variant == PINV;
    ag_rank_options options = {.size = sizeof options};
    double rtol, atol;
    results r;
    TRY(arg_limit(c, is_pinv ? 1 : 3, &rtol, &options.rtol));
    TRY(arg_limit(c, is_pinv ? 3 : 1, &atol, &options.atol));
    TRY(arg_bool(c, 2, &options.hermitian));
    TRY(results_begin(c, 1, 4, &r));
    TRY(arg_array(c, 0, &a));
    ag_array row = *a;
    if (!is_pinv && a->ndim < 2)
        array_reshape_in_place(&row, AG_SHAPE(1, ag_array_size(a)));
    return results_end(c, &r,
                       (is_pinv ? ag_pinv : ag_matrix_rank)(&row, &options, r.outs[0], r.info));
}

/* SciPy adds its two limits, where ag_pinv takes the greater. */
static ag_status run_scipy_pinv(call *c)
{
    const ag_array *a;
    ag_rank_options options = {.size = sizeof options};
    double rtol, atol = 0;
    results r;
    TRY(arg_real(c, 1, &atol));
    TRY(arg_limit(c, 2, &rtol, &options.rtol));
    if (atol != 0 && rtol != 0)
        return FAIL(AG_ERR_ARGUMENT, "give `atol` or `rtol`, not both");
    options.atol = atol != 0 ? &atol : NULL;
    TRY(results_begin(c, 1, 3, &r));
    TRY(arg_array(c, 0, &a));
    return results_end(c, &r, ag_pinv(a, &options, r.outs[0], r.info));
}

/* NumPy and SciPy give no residuals unless the system is tall and has full rank. */
static ag_status drop_residuals(graph *g, const ag_array *a, results *r)
{
    int64_t rank;
    TRY(fetch(g, r->arrays[2], &rank, sizeof rank));
    if (rank < a->shape[1] || a->shape[0] <= a->shape[1]) {
        r->arrays[1]->ndim = 1;
        r->arrays[1]->shape[0] = 0;
    }
    return AG_OK;
}

static ag_status run_lstsq(call *c)
{
    const ag_array *a, *b;
    ag_rank_options options = {.size = sizeof options};
    double rtol;
    results r;
    TRY(arg_limit(c, 2, &rtol, &options.rtol));
    if (rtol < 0) /* NumPy's old way to ask for the default */
        options.rtol = NULL;
    TRY(results_begin(c, 4, 3, &r));
    TRY(arg_array(c, 0, &a));
    TRY(arg_array(c, 1, &b));
    ag_status status = ag_lstsq(a, b, &options, r.outs[0], r.outs[1], r.outs[2], r.outs[3], r.info);
    if (status == AG_OK && is_scipy(c) && b->ndim == 1)
        r.arrays[1]->ndim--; /* a vector's residual is a number there */
    if (status == AG_OK && !r.info && a->ndim == 2 && b->ndim <= 2)
        status = drop_residuals(call_graph(c), a, &r);
    return results_end(c, &r, status);
}

static ag_status run_matrix_power(call *c)
{
    const ag_array *a;
    int64_t power = 0;
    results r;
    TRY(arg_integer(c, 1, &power));
    TRY(results_begin(c, 1, 2, &r));
    TRY(arg_array(c, 0, &a));
    return results_end(c, &r, ag_matrix_power(a, power, r.outs[0], r.info));
}

const function linalg_functions[] = {
    {"solve", "a b * info?", run_solve, AS_FUNCTION, 0},
    {"inv", "a|x * info?", run_plain, AS_FUNCTION, INV},
    {"det", "a|x", run_plain, AS_FUNCTION, DET},
    {"slogdet", "a|x", run_plain, AS_FUNCTION, SLOGDET},
    {"lu_factor", "a * info?", run_plain, AS_FUNCTION, LU_FACTOR},
    {"lu_solve", "lu_and_piv b trans? * info?", run_lu_solve, AS_FUNCTION, 0},
    {"solve_triangular", "a b trans? lower? unit_diagonal? * info?", run_solve_triangular,
     AS_FUNCTION, 0},
    {"cholesky", "a|x * lower? info? upper?", run_cholesky, AS_FUNCTION, 0},
    {"cho_solve", "c_and_lower b * info?", run_cho_solve, AS_FUNCTION, 0},
    {"qr", "a|x mode?", run_qr, AS_FUNCTION, 0},
    {"eigh", "a|x UPLO? * info?", run_eigh, AS_FUNCTION, EIGH},
    {"eigvalsh", "a|x UPLO? * info?", run_eigh, AS_FUNCTION, EIGVALSH},
    {"svd", "a|x full_matrices? compute_uv? * info?", run_svd, AS_FUNCTION, 0},
    {"svdvals", "a|x * info?", run_plain, AS_FUNCTION, SVDVALS},
    {"eig", "a|x * info?", run_plain, AS_FUNCTION, EIG},
    {"eigvals", "a|x * info?", run_plain, AS_FUNCTION, EIGVALS},
    {"lstsq", "a b rcond|cond? * info?", run_lstsq, AS_FUNCTION, 0},
    {"pinv", "a|x rcond|rtol? hermitian? * atol? info?", run_ranked, AS_FUNCTION, PINV},
    {"matrix_rank", "A|x tol|atol? hermitian? * rtol? info?", run_ranked, AS_FUNCTION, MATRIX_RANK},
    {"matrix_power", "a|x n * info?", run_matrix_power, AS_FUNCTION, 0},
    {"det", "a", run_scipy_det, AS_SCIPY_LINALG, DET},
    {"cholesky", "a lower? * info?", run_cholesky, AS_SCIPY_LINALG, 0},
    {"cho_solve", "c_and_lower b * info?", run_cho_solve, AS_SCIPY_LINALG, 0},
    {"qr", "a * mode?", run_qr, AS_SCIPY_LINALG, 0},
    {"eigh", "a b? * lower? info? eigvals_only?", run_scipy_eigh, AS_SCIPY_LINALG, EIGH},
    {"eigvalsh", "a b? * lower? info?", run_scipy_eigh, AS_SCIPY_LINALG, EIGVALSH},
    {"lstsq", "a b cond? * info?", run_lstsq, AS_SCIPY_LINALG, 0},
    {"pinv", "a * atol? rtol? info?", run_scipy_pinv, AS_SCIPY_LINALG, 0},
    {0},
};
