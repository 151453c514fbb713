#include "driver.h"

#include "determinant.h"

#include <limits.h>

/* One job on its way through the library. `call` keeps its fields from one routine to the next. */
typedef struct drive {
    const ag_linalg_job *job;
    const lapack_library *library;
    ag_context *context;
    ag_dtype dtype;
    workbench bench;
    guard guard;
    lapack_call call;
} drive;

static ag_status run(drive *d, lapack_routine routine)
{
    int held = d->bench.held_count;
    d->call.routine = routine;
    ag_status status = d->library->run(&d->bench, &d->call);
    workbench_release(&d->bench, held);
    return status;
}

static ag_status measure(drive *d, reading how, scaling s)
{
    return guard_job(&d->guard, &d->bench, d->job, how, s);
}

/* Layouts */

static matrices result(const drive *d, int slot, ag_dtype dtype, int64_t rows, int64_t columns)
{
    return matrices_at(d->job->results[slot], dtype, d->job->batch, rows, columns);
}

static ag_status new_row(drive *d, ag_dtype dtype, int64_t length, matrices *x)
{
    return workbench_matrices(&d->bench, dtype, d->job->batch, 1, length, x);
}

/* With a spare column at the end, into which OpenBLAS's complex SVD reads. */
static ag_status new_in_columns(drive *d, int64_t rows, int64_t columns, matrices *x)
{
    ag_address at;
    uint64_t elements = (uint64_t)(d->job->batch * columns + 1) * rows;
    TRY(workbench_bytes(&d->bench, elements * ag_type(d->dtype)->bytes, &at));
    *x = matrices_transposed(matrices_at(at, d->dtype, d->job->batch, columns, rows));
    return AG_OK;
}

/* Where the library works on what becomes a result, or its transpose: in place if it can. */
static ag_status place_for(drive *d, matrices final, matrices *x)
{
    *x = final;
    bool is_in_columns = final.operand.strides[1] == 1 || final.rows == 1;
    return is_in_columns ? AG_OK : new_in_columns(d, final.rows, final.columns, x);
}

static ag_status store(const drive *d, matrices to, matrices from, unscaling how)
{
    return guard_store(&d->guard, to, from, how, BAND_WHOLE);
}

static ag_status shift_pivots(const drive *d, matrices to, matrices from, int shift)
{
    FORMULA(f);
    term pivot = term_read(f, from);
    return formula_store(d->context, f, to, TERM(f, ADD, pivot, term_like(f, pivot, shift)));
}

/* LU, and the solvers */

/* Into call.a and call.pivots, which are in place. */
static ag_status factor(drive *d)
{
    TRY(measure(d, READ_WHOLE, SCALE_FOR_PRODUCTS));
    TRY(guard_load(&d->guard, d->call.a, false));
    return run(d, GETRF);
}

static ag_status make_room_for_lu(drive *d)
{
    TRY(new_in_columns(d, d->job->n, d->job->n, &d->call.a));
    return new_row(d, AG_I32, d->job->n, &d->call.pivots);
}

static ag_status lu(drive *d)
{
    const ag_linalg_job *job = d->job;
    matrices factors = result(d, 0, d->dtype, job->m, job->n);
    d->call.pivots = result(d, 1, AG_I32, 1, min_i64(job->m, job->n));
    TRY(place_for(d, factors, &d->call.a));
    TRY(factor(d));
    TRY(guard_report(&d->guard, &d->call.statuses, false));
    TRY(shift_pivots(d, d->call.pivots, d->call.pivots, -1));
    return store(d, factors, d->call.a, STORE_LU);
}

static ag_status determinant(drive *d)
{
    TRY(make_room_for_lu(d));
    TRY(factor(d));
    return determinant_store(&d->bench, &d->guard, d->job, d->call.a, d->call.pivots, 1);
}

/* With call.a ready, and its statuses in the info. */
static ag_status substitute(drive *d, lapack_routine routine)
{
    bool inverts = d->job->routine == AG_ROUTINE_INV;
    matrices x = result(d, 0, d->dtype, d->job->n, inverts ? d->job->n : d->job->sides), work = x;
    if (!d->call.from_right)
        TRY(place_for(d, x, &work));
    d->call.b = d->call.from_right ? matrices_transposed(work) : work;
    TRY(inverts ? matrices_identity(d->context, work)
                : guard_load_sides(&d->guard, work, job_b(d->job)));
    TRY(guard_report(&d->guard, &d->call.statuses, false));
    TRY(run(d, routine));
    return store(d, x, work, inverts ? STORE_OVER_UNIT : STORE_AS_IS);
}

/* Factoring [a b] leaves only U to solve with. */
static ag_status solve_appended(drive *d)
{
    const int64_t n = d->job->n, sides = d->job->sides;
    lapack_call *call = &d->call;
    TRY(new_in_columns(d, n, n + sides, &call->a));
    TRY(new_row(d, AG_I32, n, &call->pivots));
    matrices square = matrices_block(call->a, 0, 0, n, n),
             rest = matrices_block(call->a, 0, n, n, sides);
    TRY(measure(d, READ_WHOLE, SCALE_FOR_PRODUCTS));
    TRY(guard_load(&d->guard, square, false));
    TRY(guard_load_sides(&d->guard, rest, job_b(d->job)));
    TRY(run(d, GETRF));
    TRY(guard_report(&d->guard, &call->statuses, false));

    matrices x = result(d, 0, d->dtype, n, sides);
    TRY(matrices_copy(d->context, x, rest));
    call->a = square;
    call->upper = true;
    call->transposed = call->from_right = sides > 1;
    call->b = call->from_right ? matrices_transposed(x) : x;
    TRY(run(d, TRSM));
    return store(d, x, x, STORE_AS_IS);
}

static ag_status solve(drive *d)
{
    if (d->library->appends_sides && d->job->routine == AG_ROUTINE_SOLVE)
        return solve_appended(d);
    TRY(make_room_for_lu(d));
    TRY(factor(d));
    return substitute(d, GETRS);
}

/* The statuses become the place of the first zero in call.a's diagonal, counting from 1. */
static ag_status find_zero_pivots(const drive *d)
{
    FORMULA(f);
    term x = term_read(f, matrices_diagonal(d->call.a));
    term is_zero = TERM(f, EQUAL, x, term_like(f, x, 0));
    term place = term_ramp(f, 1, 0, 0, 1), none = term_like(f, place, (double)d->job->n + 1);
    term candidate = term_where(f, is_zero, place, none);
    term status = TERM(f, REMAINDER, term_total(f, candidate), none);
    return formula_reduce(d->context, f, d->call.statuses, AG_REDUCE_MINIMUM, 1, d->job->n,
                          candidate, status);
}

static ag_status lu_solve(drive *d)
{
    const ag_linalg_job *job = d->job;
    TRY(make_room_for_lu(d));
    TRY(measure(d, READ_WHOLE, SCALE_NEVER)); /* L's diagonal cannot be scaled */
    TRY(guard_load(&d->guard, d->call.a, false));
    TRY(shift_pivots(d, d->call.pivots, matrices_at(job->pivots, AG_I32, job->batch, 1, job->n),
                     1));
    TRY(find_zero_pivots(d));
    d->call.transposed = job->transposed;
    return substitute(d, GETRS);
}

/* Nothing is transposed in memory: x in rows solves the transposed system from the right. */
static ag_status triangular_solve(drive *d)
{
    const ag_linalg_job *job = d->job;
    lapack_call *call = &d->call;
    bool is_in_rows = job->a.strides[1] != 1;
    call->from_right = job->sides > 1;
    call->transposed = is_in_rows != call->from_right;
    call->upper = job->upper != is_in_rows;
    call->unit_diagonal = job->unit_diagonal;
    TRY(new_in_columns(d, job->n, job->n, &call->a));
    TRY(measure(d, job->unit_diagonal ? READ_UNIT_TRIANGLE : READ_TRIANGLE, SCALE_FOR_PRODUCTS));
    TRY(guard_load(&d->guard, is_in_rows ? matrices_transposed(call->a) : call->a, false));
    TRY(find_zero_pivots(d));
    return substitute(d, TRSM);
}

/* Cholesky and QR */

/* Read in columns, the result is the other factor of the transposed matrix: so it needs no copy. */
static ag_status cholesky(drive *d)
{
    const ag_linalg_job *job = d->job;
    matrices factors = result(d, 0, d->dtype, job->n, job->n), work = factors;
    if (!job->upper && d->library->is_slow_on_upper) {
        TRY(place_for(d, factors, &work));
        d->call.a = work;
    } else {
        d->call.a = matrices_transposed(work);
        d->call.upper = !job->upper;
    }
    TRY(measure(d, READ_HERMITIAN_HALF, SCALE_FOR_PRODUCTS));
    TRY(guard_load(&d->guard, work, false));
    TRY(run(d, POTRF));
    TRY(guard_report(&d->guard, &d->call.statuses, false));
    band kept = job->upper ? BAND_UPPER(0) : BAND_LOWER(0);
    return guard_store(&d->guard, factors, work, STORE_TIMES_ROOT, kept);
}

static ag_status qr(drive *d)
{
    int64_t m = d->job->m, n = d->job->n, k = min_i64(m, n), inner = d->job->full ? m : k;
    bool forms_q = d->job->results[0].buffer != NULL;
    matrices work;
    TRY(new_in_columns(d, m, forms_q ? max_i64(n, inner) : n, &work));
    TRY(new_row(d, d->dtype, k, &d->call.values));
    d->call.a = matrices_block(work, 0, 0, m, n);
    TRY(measure(d, READ_WHOLE, SCALE_FOR_SQUARES));
    TRY(guard_load(&d->guard, d->call.a, false));
    TRY(guard_report(&d->guard, NULL, false));
    TRY(run(d, GEQRF));
    TRY(guard_store(&d->guard, result(d, 1, d->dtype, inner, n),
                    matrices_block(work, 0, 0, inner, n), STORE_TIMES_UNIT, BAND_UPPER(0)));
    if (!forms_q)
        return AG_OK;
    d->call.a = matrices_block(work, 0, 0, m, inner);
    TRY(run(d, UNGQR));
    return store(d, result(d, 0, d->dtype, m, inner), d->call.a, STORE_AS_IS);
}

/* Eigenvalues and singular values */

static ag_status iterate(drive *d, lapack_routine routine)
{
    TRY(run(d, routine));
    return guard_report(&d->guard, &d->call.statuses, true);
}

static ag_status eigh(drive *d)
{
    const ag_linalg_job *job = d->job;
    lapack_call *call = &d->call;
    call->values = result(d, 0, real_type_of(d->dtype), 1, job->n);
    call->vectors = job->results[1].buffer != NULL;
    TRY(new_in_columns(d, job->n, job->n, &call->a));
    TRY(measure(d, READ_HERMITIAN_HALF, SCALE_TO_ONE));
    TRY(guard_load(&d->guard, job->upper ? matrices_transposed(call->a) : call->a, job->upper));
    TRY(iterate(d, HEEVD));
    TRY(store(d, call->values, call->values, STORE_TIMES_UNIT));
    return call->vectors ? store(d, result(d, 1, d->dtype, job->n, job->n), call->a, STORE_AS_IS)
                         : AG_OK;
}

/* A matrix that is not tall goes as its transpose, whose U and V^H in columns are its own V^H and U
 * in rows. */
static ag_status svd(drive *d)
{
    const ag_linalg_job *job = d->job;
    lapack_call *call = &d->call;
    int64_t m = job->m, n = job->n, k = min_i64(m, n);
    bool flips = m <= n;
    matrices u = result(d, 0, d->dtype, m, job->full ? m : k);
    matrices vh = result(d, 2, d->dtype, job->full ? n : k, n);
    matrices left = flips ? matrices_transposed(vh) : u,
             right = flips ? matrices_transposed(u) : vh;
    call->values = result(d, 1, real_type_of(d->dtype), 1, k);
    call->vectors = job->results[0].buffer != NULL;
    call->full = job->full;
    TRY(new_in_columns(d, max_i64(m, n), k, &call->a));
    if (call->vectors) {
        TRY(place_for(d, left, &call->u));
        TRY(place_for(d, right, &call->vh));
    }
    TRY(measure(d, READ_WHOLE, SCALE_TO_ONE));
    TRY(guard_load(&d->guard, flips ? matrices_transposed(call->a) : call->a, false));
    TRY(iterate(d, GESVD));
    TRY(store(d, call->values, call->values, STORE_TIMES_UNIT));
    if (!call->vectors)
        return AG_OK;
    TRY(store(d, left, call->u, STORE_AS_IS));
    return store(d, right, call->vh, STORE_AS_IS);
}

/* One part of a real matrix's eigenvectors. The first of a conjugate pair has the positive
 * imaginary value; its column holds the real part, and the next one the imaginary part. */
static ag_status store_paired_vectors(const drive *d, matrices to, int part)
{
    const int64_t n = d->job->n;
    FORMULA(f);
    term own = term_read(f, d->call.u), zero = term_like(f, own, 0);
    term neighbour = term_read(f, matrices_block(d->call.u, 0, part ? 1 : -1, n, n));
    term imaginary = term_read(f, matrices_block(d->call.values, 1, 0, 1, n));
    term is_first = TERM(f, GREATER, imaginary, zero), is_second = TERM(f, LESS, imaginary, zero);
    term x = part ? term_where(f, is_second, TERM(f, NEGATIVE, own),
                               term_where(f, is_first, neighbour, zero))
                  : term_where(f, is_second, neighbour, own);
    return formula_store(d->context, f, matrices_part(to, part),
                         guard_nan_if_failed(&d->guard, f, x));
}

static ag_status store_real_eig(const drive *d, matrices values, matrices vectors)
{
    for (int part = 0; part < 2; part++) {
        matrices row = matrices_block(d->call.values, part, 0, 1, d->job->n);
        TRY(store(d, matrices_part(values, part), row, STORE_TIMES_UNIT));
        if (d->call.vectors)
            TRY(store_paired_vectors(d, vectors, part));
    }
    return AG_OK;
}

static ag_status eig(drive *d)
{
    const int64_t n = d->job->n;
    lapack_call *call = &d->call;
    bool is_real = !is_complex_type(d->dtype);
    matrices values = call->values = result(d, 0, complex_type_of(d->dtype), 1, n);
    matrices vectors = result(d, 1, complex_type_of(d->dtype), n, n);
    call->vectors = d->job->results[1].buffer != NULL;
    if (is_real)
        TRY(workbench_matrices(&d->bench, d->dtype, values.batch, 2, n, &call->values));
    if (call->vectors) {
        /* With room for the end columns' neighbours, which are read and not used. */
        TRY(new_in_columns(d, n, n + 2, &call->u));
        call->u = matrices_block(call->u, 0, 1, n, n);
    }
    TRY(new_in_columns(d, n, n, &call->a));
    TRY(measure(d, READ_WHOLE, SCALE_FOR_SQUARES));
    TRY(guard_load(&d->guard, call->a, false));
    TRY(iterate(d, GEEV));
    if (is_real)
        return store_real_eig(d, values, vectors);
    TRY(store(d, values, values, STORE_TIMES_UNIT));
    return call->vectors ? store(d, vectors, call->u, STORE_AS_IS) : AG_OK;
}

ag_status lapack_drive(ag_context *context, const ag_linalg_job *job, const lapack_library *library)
{
    static ag_status (*const routines[])(drive *) = {
        [AG_ROUTINE_LU] = lu,
        [AG_ROUTINE_LU_SOLVE] = lu_solve,
        [AG_ROUTINE_SOLVE] = solve,
        [AG_ROUTINE_TRIANGULAR_SOLVE] = triangular_solve,
        [AG_ROUTINE_INV] = solve,
        [AG_ROUTINE_DET] = determinant,
        [AG_ROUTINE_CHOLESKY] = cholesky,
        [AG_ROUTINE_QR] = qr,
        [AG_ROUTINE_EIGH] = eigh,
        [AG_ROUTINE_SVD] = svd,
        [AG_ROUTINE_EIG] = eig,
    };
    if (job->m > INT_MAX || job->n > INT_MAX || job->sides > INT_MAX)
        return AG_DECLINED;
    drive d = {.job = job,
               .library = library,
               .context = context,
               .dtype = job->a.dtype,
               .bench.context = context,
               .call.statuses = job_info(job)};
    ag_status status = routines[job->routine](&d);
    workbench_release(&d.bench, 0);
    return status;
}

/* For the libraries */

static void *pointer_to(const matrices *x, int64_t index)
{
    return x->operand.at.buffer ? address_pointer(matrices_some(*x, index, 1).operand.at) : NULL;
}

lapack_arguments lapack_arguments_of(const lapack_call *call, int64_t index)
{
    return (lapack_arguments){
        .m = call->a.rows,
        .n = call->a.columns,
        .k = call->values.columns,
        .b_rows = call->b.rows,
        .b_columns = call->b.columns,
        .a = pointer_to(&call->a, index),
        .b = pointer_to(&call->b, index),
        .values = pointer_to(&call->values, index),
        .u = pointer_to(&call->u, index),
        .vh = pointer_to(&call->vh, index),
        .pivots = pointer_to(&call->pivots, index),
        .status = pointer_to(&call->statuses, index),
    };
}
