#include "solver.h"

#include "solver_maths.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { WORK_AREA_ALIGNMENT = 16 };

struct solver {
    tracked handle;
    struct stream *stream;
};

outcome solver_create(solver **created)
{
    if (current_device() == NO_DEVICE)
        return complain(BAD_CONTEXT, "a solver handle is made with no current context");
    if (!solver_maths_open())
        return NOT_SUPPORTED;
    *created = handle_create("solver handle", sizeof **created);
    return DONE;
}

static outcome solver_check(const solver *library)
{
    return handle_check_current(library, "solver handle");
}

outcome solver_destroy(solver *library)
{
    ENSURE(solver_check(library));
    return handle_destroy(library, "solver handle");
}

outcome solver_set_stream(solver *library, struct stream *s)
{
    ENSURE(solver_check(library));
    ENSURE(stream_check(s));
    library->stream = s;
    return DONE;
}

static bool has_sides(const solver_call *call)
{
    return call->routine == GETRS || call->routine == TRSM;
}

static outcome check_form(const solver_call *call)
{
    solver_routine routine = call->routine;
    bool has_triangle = routine == TRSM || routine == POTRF || routine == HEEVD;
    if (!call->type || (has_sides(call) && !call->operation) || (routine >= HEEVD && !call->job) ||
        (has_triangle && !call->triangle))
        return complain(BAD_VALUE, "a solver option is none of this vendor's constants");
    if (call->m < 1 || call->n < 1 || call->k < 0)
        return complain(BAD_VALUE, "a solver is given an empty matrix");
    bool must_be_tall = routine == UNGQR || routine == GESVD || routine == GESVDP;
    if ((must_be_tall && call->m < call->n) || (routine == UNGQR && call->k > call->n))
        return complain(BAD_VALUE, "this routine needs m >= n >= k");
    return DONE;
}

outcome solver_work_bytes(const solver *library, const solver_call *call, uint64_t *bytes)
{
    ENSURE(solver_check(library));
    ENSURE(check_form(call));
    /* More than the pool rounds up to, and different for each routine. */
    *bytes = has_sides(call) ? 0 : 16 * (call->m + (call->routine + 2) * call->n + 300);
    return DONE;
}

/* Operands. One that the routine lacks has no rows. */

typedef struct operand {
    solver_array array;
    int64_t rows, columns;
    element_type type;
    bool is_read, is_written;
} operand;

static void describe(const solver_call *c, operand x[SOLVER_OPERANDS])
{
    solver_routine routine = c->routine;
    element_type real = c->type == C64 ? F32 : c->type == C128 ? F64 : c->type;
    bool is_svd = routine == GESVD || routine == GESVDP,
         has_vectors = c->job > NO_VECTORS || routine == GESVDP;
    int64_t values = routine == UNGQR ? c->k : routine >= GEQRF ? MIN(c->m, c->n) : 0;
    if (routine == GEEV && real == c->type)
        values *= 2;

    int64_t b_rows = c->from_right ? c->k : c->n, b_columns = c->from_right ? c->n : c->k;
    int64_t u_rows = is_svd && has_vectors ? c->m : 0,
            v_rows = routine >= GESVD && has_vectors ? c->n : 0;
    element_type values_type = is_svd || routine == HEEVD ? real : c->type;
    x[ON_A] = (operand){c->a, c->m, c->n, c->type, true, !has_sides(c)};
    x[ON_B] = (operand){c->b, has_sides(c) ? b_rows : 0, b_columns, c->type, true, true};
    x[ON_U] = (operand){c->u, u_rows, c->job == ALL_VECTORS ? c->m : c->n, c->type, false, true};
    x[ON_V] = (operand){c->v, v_rows, c->n, c->type, false, true};
    x[ON_VALUES] =
        (operand){{c->values, values}, values, 1, values_type, routine == UNGQR, routine != UNGQR};
}

static uint64_t extent_of(const operand *x)
{
    return ((x->columns - 1) * x->array.leading + x->rows) * element_bytes(x->type);
}

static uint64_t pivot_bytes(const solver_call *call)
{
    return call->routine <= GETRS ? MIN(call->m, call->n) * sizeof(int) : 0;
}

/* Running */

static void *view(int device, const void *address, uint64_t bytes, bool *is_live)
{
    char *data = bytes ? memory_view(device, (uintptr_t)address, bytes) : NULL;
    *is_live &= data || !bytes;
    return data;
}

static void transfer(const operand *x, char *data, double complex *dense, bool stores)
{
    for (int64_t j = 0; j < x->columns; j++)
        for (int64_t i = 0; i < x->rows; i++, dense++)
            if (stores)
                element_store(x->type, data, j * x->array.leading + i, *dense);
            else
                *dense = element_load(x->type, data, j * x->array.leading + i);
}

static outcome check_input(const solver_call *call, const double complex *a, const int *pivots)
{
    for (int64_t i = 0; call->routine == GETRS && i < call->n; i++)
        if (pivots[i] < 1 || pivots[i] > call->n)
            return complain(FAULT, "the pivot %d is not a row, counting from 1", pivots[i]);
    for (int64_t i = 0; call->routine >= HEEVD && i < call->m * call->n; i++)
        if (!isfinite(creal(a[i])) || !isfinite(cimag(a[i])))
            return complain(FAULT, "an iteration may never end on a matrix that is not finite");
    return DONE;
}

static outcome run_call(int device, void *data)
{
    const solver_call *call = data;
    operand x[SOLVER_OPERANDS];
    char *views[SOLVER_OPERANDS];
    bool is_live = true;
    describe(call, x);
    for (int i = 0; i < SOLVER_OPERANDS; i++)
        views[i] = view(device, x[i].array.address, x[i].rows ? extent_of(&x[i]) : 0, &is_live);
    int *pivots = view(device, call->pivots, pivot_bytes(call), &is_live);
    int *info = view(device, call->info, call->info ? sizeof *info : 0, &is_live);
    char *work = view(device, call->work, call->work_bytes, &is_live);
    if (!is_live)
        return complain(FAULT, "a solver call reaches memory that is not a live allocation");
    if (work)
        memset(work, GARBAGE, call->work_bytes);

    double complex *dense[SOLVER_OPERANDS];
    for (int i = 0; i < SOLVER_OPERANDS; i++) {
        dense[i] = allocate((x[i].rows * (x[i].columns + 1) + 1) * sizeof(double complex));
        if (x[i].is_read)
            transfer(&x[i], views[i], dense[i], false);
    }
    outcome result = check_input(call, dense[ON_A], pivots);
    int status = result == DONE ? solver_compute(call, dense, pivots) : 0;
    if (info)
        *info = status;
    for (int i = 0; i < SOLVER_OPERANDS; i++) {
        if (x[i].is_written)
            transfer(&x[i], views[i], dense[i], true);
        free(dense[i]);
    }
    return result;
}

static outcome check_range(const void *address, uint64_t bytes, uint64_t alignment,
                           const char *what)
{
    return bytes ? memory_check(current_device(), (uintptr_t)address, bytes, alignment, what)
                 : DONE;
}

static outcome check_operands(const solver_call *call)
{
    operand x[SOLVER_OPERANDS];
    describe(call, x);
    for (const operand *o = x; o < x + SOLVER_OPERANDS; o++) {
        if (o->array.leading < o->rows)
            return complain(BAD_VALUE,
                            "a matrix of %" PRId64 " rows has a leading dimension of %" PRId64,
                            o->rows, o->array.leading);
        ENSURE(check_range(o->array.address, o->rows ? extent_of(o) : 0, element_bytes(o->type),
                           "a solver's operand"));
    }
    ENSURE(check_range(call->pivots, pivot_bytes(call), sizeof(int), "a solver's pivots"));
    return check_range(call->work, call->work_bytes, WORK_AREA_ALIGNMENT, "a solver's work area");
}

static outcome enqueue(struct stream *s, const solver_call *call)
{
    ENSURE(check_operands(call));
    return stream_enqueue(s, run_call, call, sizeof *call);
}

outcome solver_enqueue(solver *library, const solver_call *call)
{
    uint64_t needed;
    ENSURE(solver_work_bytes(library, call, &needed));
    if (call->work_bytes < needed)
        return complain(BAD_VALUE, "a work area of %" PRIu64 " bytes, where %" PRIu64 " are needed",
                        call->work_bytes, needed);
    ENSURE(check_range(call->info, sizeof(int), sizeof(int), "a solver's info"));
    ENSURE(enqueue(library->stream, call));
    return call->routine == GESVDP ? stream_wait(library->stream) : DONE;
}

outcome solver_enqueue_in_blas(blas *library, const solver_call *call)
{
    ENSURE(blas_check(library));
    ENSURE(check_form(call));
    return solver_maths_open() ? enqueue(library->stream, call) : NOT_SUPPORTED;
}
