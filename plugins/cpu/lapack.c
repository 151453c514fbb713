/* Linear algebra through the system's LAPACK. */
#include "buffers.h"
#include "fork.h"
#include "maths.h"
#include "plugins/common/headroom.h"
#include "plugins/common/library.h"
#include "plugins/common/linalg/driver.h"
#include "plugins/common/linalg/formula.h"
#include "threads.h"

#include <float.h>
#include <limits.h>
#include <pthread.h>

enum {
    SERIAL_ELEMENTS = 64 * 64, /* OpenBLAS mostly keeps to one thread up to here */
    CALL_COST = 4096,          /* in the units of threads_worth */
};

/* Fortran takes everything by address, and then the length of each letter. */
typedef const int *integer;
typedef const char *letter;
#define MATRIX(name) void *name, integer name##_leading
#define WORK(name) void *name, integer name##_length

/* A real and a complex routine differ where the complex one needs a real work area too. */
typedef struct routines {
    void (*getrf)(integer m, integer n, MATRIX(a), int *pivots, int *info);
    void (*getrs)(letter form, integer n, integer sides, MATRIX(a), int *pivots, MATRIX(b),
                  int *info, size_t);
    void (*trsm)(letter side, letter triangle, letter form, letter diagonal, integer m, integer n,
                 const void *alpha, MATRIX(a), MATRIX(b), size_t, size_t, size_t, size_t);
    void (*potrf)(letter triangle, integer n, MATRIX(a), int *info, size_t);
    void (*geqrf)(integer m, integer n, MATRIX(a), void *taus, WORK(work), int *info);
    void (*ungqr)(integer m, integer n, integer k, MATRIX(a), void *taus, WORK(work), int *info);
    union {
        void (*real)(letter job, letter triangle, integer n, MATRIX(a), void *values, WORK(work),
                     WORK(integers), int *info, size_t, size_t);
        void (*complex)(letter job, letter triangle, integer n, MATRIX(a), void *values, WORK(work),
                        WORK(reals), WORK(integers), int *info, size_t, size_t);
    } heevd;
    union {
        void (*real)(letter job, integer m, integer n, MATRIX(a), void *values, MATRIX(u),
                     MATRIX(vh), WORK(work), void *integers, int *info, size_t);
        void (*complex)(letter job, integer m, integer n, MATRIX(a), void *values, MATRIX(u),
                        MATRIX(vh), WORK(work), void *reals, void *integers, int *info, size_t);
    } gesdd;
    union {
        void (*real)(letter left_job, letter right_job, integer n, MATRIX(a), void *real_parts,
                     void *imaginary_parts, MATRIX(left), MATRIX(right), WORK(work), int *info,
                     size_t, size_t);
        void (*complex)(letter left_job, letter right_job, integer n, MATRIX(a), void *values,
                        MATRIX(left), MATRIX(right), WORK(work), void *reals, int *info, size_t,
                        size_t);
    } geev;
} routines;

typedef struct functions {
    routines of_type[4];            /* from AG_F32 on */
    void (*set_threads)(int count); /* OpenBLAS alone */
} functions;

/* clang-format off */
#define SYMBOL(dtype, field, name) {#name "_", offsetof(functions, of_type[dtype - AG_F32].field), false}
#define SYMBOLS(dtype, t, ungqr_name, heevd_name)                                                  \
    SYMBOL(dtype, getrf, t##getrf), SYMBOL(dtype, getrs, t##getrs), SYMBOL(dtype, trsm, t##trsm),  \
    SYMBOL(dtype, potrf, t##potrf), SYMBOL(dtype, geqrf, t##geqrf),                                \
    SYMBOL(dtype, ungqr, ungqr_name), SYMBOL(dtype, heevd, heevd_name),                            \
    SYMBOL(dtype, gesdd, t##gesdd), SYMBOL(dtype, geev, t##geev)
static const library_symbol symbols[] = {
    SYMBOLS(AG_F32, s, sorgqr, ssyevd),
    SYMBOLS(AG_F64, d, dorgqr, dsyevd),
    SYMBOLS(AG_C64, c, cungqr, cheevd),
    SYMBOLS(AG_C128, z, zungqr, zheevd),
    {"openblas_set_num_threads", offsetof(functions, set_threads), true},
};
/* clang-format on */

static functions lapack;
static const char *found_name;

static void open_lapack(void)
{
    static const char *const files[] = {"libopenblas.so.0", "libflexiblas.so.3", "liblapack.so.3",
                                        NULL};
    if (library_open_blas("lapack", files, symbols, ARRAY_LENGTH(symbols), &lapack) == AG_OK)
        found_name = "LAPACK";
    if (found_name)
        fork_watch();
    else
        host_log(AG_LOG_INFO, "no LAPACK for the CPU: %s", host->error_message());
}

const char *lapack_name(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_lapack);
    return found_name;
}

/* One matrix */

/* With a length of -1, a routine only writes the length that it wants into `work`. */
typedef struct work_areas {
    void *work, *reals, *integers;
    int length, real_count, integer_count;
} work_areas;

#define WORK_OF(w) (w)->work, &(w)->length

static const routines *routines_for(const lapack_call *call)
{
    return &lapack.of_type[call->a.operand.dtype - AG_F32];
}

static void heevd(const lapack_call *call, lapack_arguments x, const work_areas *w)
{
    const routines *in = routines_for(call);
    letter job = call->vectors ? "V" : "N";
    if (is_complex_type(call->a.operand.dtype))
        in->heevd.complex(job, "L", &x.n, x.a, &x.n, x.values, WORK_OF(w), w->reals, &w->real_count,
                          w->integers, &w->integer_count, x.status, 1, 1);
    else
        in->heevd.real(job, "L", &x.n, x.a, &x.n, x.values, WORK_OF(w), w->integers,
                       &w->integer_count, x.status, 1, 1);
}

static void gesdd(const lapack_call *call, lapack_arguments x, const work_areas *w)
{
    const routines *in = routines_for(call);
    char job = lapack_svd_job(call);
    if (is_complex_type(call->a.operand.dtype))
        in->gesdd.complex(&job, &x.m, &x.n, x.a, &x.m, x.values, x.u, &x.m, x.vh, &x.n, WORK_OF(w),
                          w->reals, w->integers, x.status, 1);
    else
        in->gesdd.real(&job, &x.m, &x.n, x.a, &x.m, x.values, x.u, &x.m, x.vh, &x.n, WORK_OF(w),
                       w->integers, x.status, 1);
}

static void geev(const lapack_call *call, lapack_arguments x, const work_areas *w)
{
    const routines *in = routines_for(call);
    letter job = call->vectors ? "V" : "N";
    char *imaginary = (char *)x.values + (size_t)x.n * ag_type(call->a.operand.dtype)->bytes;
    if (is_complex_type(call->a.operand.dtype))
        in->geev.complex("N", job, &x.n, x.a, &x.n, x.values, NULL, &x.n, x.u, &x.n, WORK_OF(w),
                         w->reals, x.status, 1, 1);
    else
        in->geev.real("N", job, &x.n, x.a, &x.n, x.values, imaginary, NULL, &x.n, x.u, &x.n,
                      WORK_OF(w), x.status, 1, 1);
}

static void run_one(const lapack_call *call, int64_t index, const work_areas *w)
{
    const routines *in = routines_for(call);
    lapack_arguments x = lapack_arguments_of(call, index);
    letter triangle = call->upper ? "U" : "L", form = call->transposed ? "T" : "N";
    ag_scalar one = scalar_of(call->a.operand.dtype, 1);
    int unused;
    switch (call->routine) {
    case GETRF:
        in->getrf(&x.m, &x.n, x.a, &x.m, x.pivots, x.status);
        break;
    case GETRS:
        in->getrs(form, &x.n, &x.b_columns, x.a, &x.n, x.pivots, x.b, &x.n, &unused, 1);
        break;
    case TRSM:
        in->trsm(call->from_right ? "R" : "L", triangle, form, call->unit_diagonal ? "U" : "N",
                 &x.b_rows, &x.b_columns, &one, x.a, &x.n, x.b, &x.b_rows, 1, 1, 1, 1);
        break;
    case POTRF:
        in->potrf(triangle, &x.n, x.a, &x.n, x.status, 1);
        break;
    case GEQRF:
        in->geqrf(&x.m, &x.n, x.a, &x.m, x.values, WORK_OF(w), &unused);
        break;
    case UNGQR:
        in->ungqr(&x.m, &x.n, &x.k, x.a, &x.m, x.values, WORK_OF(w), &unused);
        break;
    case HEEVD:
        heevd(call, x, w);
        break;
    case GESVD:
        gesdd(call, x, w);
        break;
    case GEEV:
        geev(call, x, w);
        break;
    }
}

/* The batch */

typedef struct batch {
    const lapack_call *call;
    work_areas lengths;
    char *memory; /* each worker's areas, one after another */
    int64_t work_bytes, real_bytes, integer_bytes;
} batch;

/* The least that LAPACK documents for the routine's real area, or where that has none, its main
 * one. */
static double least_reals(const lapack_call *call)
{
    double m = (double)call->a.rows, n = (double)call->a.columns;
    if (!call->vectors || call->routine == GEEV)
        return 7 * n;
    if (call->routine == HEEVD)
        return 2 * n * n + 6 * n + 1;
    return n * (is_complex_type(call->a.operand.dtype) ? 2 * m + 5 * n + 5 : 4 * n + 7);
}

/* Declines where LAPACK's integers cannot count them. */
static ag_status size_areas(batch *all)
{
    const lapack_call *call = all->call;
    ag_dtype dtype = call->a.operand.dtype;
    if (call->routine < GEQRF)
        return AG_OK;
    if (least_reals(call) + (double)call->a.rows * 128 > INT_MAX)
        return AG_DECLINED;

    ag_scalar answer = {{0}}, unused[2];
    run_one(call, 0, &(work_areas){&answer, &unused[0], &unused[1], -1, -1, -1});
    /* A float32 may have rounded it down. */
    double length =
        real_type_of(dtype) == AG_F32 ? answer.f32[0] * (1 + (double)FLT_EPSILON) : answer.f64[0];
    if (length < 1 || length > INT_MAX)
        return AG_DECLINED;

    work_areas *w = &all->lengths;
    w->length = (int)length;
    w->real_count = is_complex_type(dtype) ? (int)least_reals(call) : 0;
    w->integer_count = 8 * (int)call->a.columns;
    all->work_bytes = whole_lines((int64_t)w->length * ag_type(dtype)->bytes);
    all->real_bytes = whole_lines((int64_t)w->real_count * ag_type(real_type_of(dtype))->bytes);
    all->integer_bytes = whole_lines(w->integer_count * (int64_t)sizeof(int));
    return AG_OK;
}

static int64_t worker_bytes(const batch *all)
{
    return all->work_bytes + all->real_bytes + all->integer_bytes;
}

static void run_some(void *data, int worker, int64_t first, int64_t end)
{
    const batch *all = data;
    work_areas areas = all->lengths;
    char *memory = all->memory + worker * worker_bytes(all);
    areas.work = memory;
    areas.reals = memory + all->work_bytes;
    areas.integers = memory + all->work_bytes + all->real_bytes;
    blas_take_turn();
    for (int64_t i = first; i < end; i++)
        run_one(all->call, i, &areas);
    blas_end_turn();
}

static int64_t most_elements(const lapack_call *call)
{
    return max_i64(call->a.rows * call->a.columns, call->b.rows * call->b.columns);
}

static int workers_for(const lapack_call *call)
{
    int64_t elements = most_elements(call);
    double cost = (double)(elements * min_i64(call->a.rows, call->a.columns)) + CALL_COST;
    return threads_worth(min_i64(call->a.batch, BLAS_MAX_CALLERS), (double)call->a.batch * cost);
}

static ag_status run_batch(workbench *bench, const lapack_call *call)
{
    batch all = {.call = call};
    TRY(size_areas(&all));
    bool is_large = most_elements(call) > SERIAL_ELEMENTS;
    int workers = is_large ? 1 : workers_for(call);
    ag_address memory;
    TRY(workbench_bytes(bench, workers * worker_bytes(&all), &memory));
    all.memory = address_pointer(memory);
    if (!headroom_reserve(blas_headroom(workers)))
        return AG_DECLINED;
    if (is_large)
        blas_run_alone(call->a.batch, run_some, &all);
    else
        threads_share(workers, call->a.batch, run_some, &all);
    headroom_release(blas_headroom(workers));
    return AG_OK;
}

ag_status lapack_linalg(ag_context *context, const ag_linalg_job *job)
{
    if (!lapack_name())
        return AG_DECLINED;
    /* An OpenBLAS that is built on OpenMP would hang there, as we would. */
    if (fork_made_this_process() && lapack.set_threads)
        lapack.set_threads(1);
    return lapack_drive(context, job, &(lapack_library){.run = run_batch});
}
