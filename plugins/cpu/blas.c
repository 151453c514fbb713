/* matmul through the system's CBLAS. */
#include "fork.h"
#include "maths.h"
#include "plugins/common/blas_layout.h"
#include "plugins/common/headroom.h"
#include "plugins/common/library.h"
#include "plugins/common/operands.h"
#include "threads.h"

#include <limits.h>
#include <pthread.h>

enum { COLUMN_MAJOR = 102, AS_STORED = 111, TRANSPOSED = 112 };

enum {
    /* OpenBLAS keeps to one thread below these, so threads go to the batch. */
    SERIAL_GEMM_VOLUME = 1 << 18,
    SERIAL_GEMV_VOLUME = 1 << 12,
    /* Each of its gemm calls takes a lock, for which shorter ones would mostly wait. */
    CONTENDED_PRODUCTS = 1 << 15,
};

/* Real factors are passed by value, and complex ones by address. */
#define GEMM(factor)                                                                               \
    (int order, int a_form, int b_form, int m, int n, int k, factor alpha, const void *a,          \
     int a_leading, const void *b, int b_leading, factor beta, void *c, int c_leading)
#define GEMV(factor)                                                                               \
    (int order, int form, int rows, int columns, factor alpha, const void *a, int leading,         \
     const void *x, int x_stride, factor beta, void *y, int y_stride)

typedef struct cblas {
    void(*sgemm) GEMM(float);
    void(*dgemm) GEMM(double);
    void(*cgemm) GEMM(const void *);
    void(*zgemm) GEMM(const void *);
    void(*sgemv) GEMV(float);
    void(*dgemv) GEMV(double);
    void(*cgemv) GEMV(const void *);
    void(*zgemv) GEMV(const void *);
    void (*set_threads)(int count); /* these two are OpenBLAS's alone */
    int (*kind_of_threads)(void);
} cblas;

#define SYMBOL(name)                                                                               \
    {                                                                                              \
        "cblas_" #name, offsetof(cblas, name), false                                               \
    }
static const library_symbol symbols[] = {
    SYMBOL(sgemm),
    SYMBOL(dgemm),
    SYMBOL(cgemm),
    SYMBOL(zgemm),
    SYMBOL(sgemv),
    SYMBOL(dgemv),
    SYMBOL(cgemv),
    SYMBOL(zgemv),
    {"openblas_set_num_threads", offsetof(cblas, set_threads), true},
    {"openblas_get_parallel", offsetof(cblas, kind_of_threads), true},
};

static cblas blas;
static const char *found_name;

static void open_blas(void)
{
    static const char *const files[] = {"libopenblas.so.0", "libflexiblas.so.3", "libblis.so.4",
                                        "libcblas.so.3",    "libblas.so.3",      NULL};
    if (library_open_blas("blas", files, symbols, ARRAY_LENGTH(symbols), &blas) == AG_OK)
        found_name = blas.set_threads ? "OpenBLAS" : "CBLAS";
    if (found_name)
        fork_watch();
    else
        host_log(AG_LOG_INFO, "no BLAS for the CPU: %s", host->error_message());
}

const char *blas_name(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_blas);
    return found_name;
}

static sem_t turns;

static void count_turns(void)
{
    sem_init(&turns, 0, BLAS_MAX_CALLERS);
}

void blas_take_turn(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_turns);
    threads_wait_for(&turns);
}

void blas_end_turn(void)
{
    sem_post(&turns);
}

uint64_t blas_headroom(int callers)
{
    return callers * BLAS_BUFFER_BYTES + (callers - 1) * THREAD_HEAP_BYTES;
}

void blas_run_alone(int64_t count, threads_share_fn *work, void *data)
{
    enum { POSIX_THREADS = 1 }; /* with OpenMP's, it shares our team */
    if (blas_name() && blas.kind_of_threads && blas.kind_of_threads() == POSIX_THREADS)
        threads_give_way(count, work, data);
    else
        work(data, 0, 0, count);
}

typedef struct batch {
    const ag_matmul_job *job;
    const blas_gemm *gemm;
    bool by_vector;
    blas_gemv gemv;
} batch;

/* CALL(function, alpha, beta), with the routine for the job's type. */
#define BY_TYPE(job, routine, CALL)                                                                \
    ((job)->c.dtype == AG_F32   ? CALL(blas.s##routine, (job)->alpha.f32[0], (job)->beta.f32[0])   \
     : (job)->c.dtype == AG_F64 ? CALL(blas.d##routine, (job)->alpha.f64[0], (job)->beta.f64[0])   \
     : (job)->c.dtype == AG_C64 ? CALL(blas.c##routine, &(job)->alpha, &(job)->beta)               \
                                : CALL(blas.z##routine, &(job)->alpha, &(job)->beta))

static int form(bool transposed)
{
    return transposed ? TRANSPOSED : AS_STORED;
}

static void call_gemm(const batch *all, const void *a, const void *b, void *c)
{
    const blas_gemm *g = all->gemm;
#define CALL(gemm, alpha, beta)                                                                    \
    gemm(COLUMN_MAJOR, form(g->a.transposed), form(g->b.transposed), g->m, g->n, g->k, alpha, a,   \
         g->a.leading, b, g->b.leading, beta, c, g->c.leading)
    BY_TYPE(all->job, gemm, CALL);
#undef CALL
}

static void call_gemv(const batch *all, const void *a, const void *b, void *c)
{
    const blas_gemv *v = &all->gemv;
#define CALL(gemv, alpha, beta)                                                                    \
    gemv(COLUMN_MAJOR, form(v->transposed), v->rows, v->columns, alpha, v->is_row ? b : a,         \
         v->leading, v->is_row ? a : b, v->x_stride, beta, c, v->y_stride)
    BY_TYPE(all->job, gemv, CALL);
#undef CALL
}

static void *matrix_at(const batch *all, const blas_matrix *x, int64_t index)
{
    return (char *)address_pointer(x->at) + index * x->step * ag_type(all->job->c.dtype)->bytes;
}

static void multiply_some(void *data, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const batch *all = data;
    const blas_gemm *g = all->gemm;
    blas_take_turn();
    for (int64_t i = first; i < end; i++)
        (all->by_vector ? call_gemv : call_gemm)(
            all, matrix_at(all, &g->a, i), matrix_at(all, &g->b, i), matrix_at(all, &g->c, i));
    blas_end_turn();
}

static double volume(const ag_matmul_job *job)
{
    return (double)job->m * (double)job->n * (double)job->k;
}

static ag_status multiply_batch(ag_context *context, const ag_matmul_job *job,
                                const blas_gemm *gemm, void *data)
{
    (void)context, (void)data;
    batch all = {.job = job, .gemm = gemm};
    all.by_vector = blas_as_gemv(gemm, &all.gemv);
    if (volume(job) > (all.by_vector ? SERIAL_GEMV_VOLUME : SERIAL_GEMM_VOLUME)) {
        blas_run_alone(gemm->count, multiply_some, &all);
        return AG_OK;
    }
    double products = volume(job) * (is_complex_type(job->c.dtype) ? 4 : 1);
    int workers = 1;
    if (all.by_vector || products >= CONTENDED_PRODUCTS)
        workers = threads_worth(min_i64(gemm->count, BLAS_MAX_CALLERS),
                                (double)gemm->count * (volume(job) / 4 + 512));
    uint64_t for_others = blas_headroom(workers) - blas_headroom(1);
    bool shares = workers > 1 && headroom_reserve(for_others);
    threads_share(shares ? workers : 1, gemm->count, multiply_some, &all);
    if (shares)
        headroom_release(for_others);
    return AG_OK;
}

/* Counts copies of all three operands, since a product cannot be declined once it has begun. */
static uint64_t headroom_for(const ag_matmul_job *job)
{
    int64_t count = shape_size(job->batch_ndim, job->batch);
    uint64_t elements = count * (job->m * job->k + job->k * job->n + job->m * job->n);
    return blas_headroom(1) + elements * ag_type(job->c.dtype)->bytes;
}

ag_status blas_matmul(ag_context *context, const ag_matmul_job *job)
{
    ag_dtype dtype = job->c.dtype;
    if (dtype != AG_F32 && dtype != AG_F64 && dtype != AG_C64 && dtype != AG_C128)
        return AG_DECLINED;
    if (!blas_name())
        return AG_DECLINED;
    /* An OpenBLAS that is built on OpenMP would hang there, as we would. */
    if (fork_made_this_process() && blas.set_threads)
        blas.set_threads(1);
    uint64_t headroom = headroom_for(job);
    if (!headroom_reserve(headroom))
        return AG_DECLINED;
    ag_status status = blas_run_matmul(context, job, INT_MAX, multiply_batch, NULL);
    headroom_release(headroom);
    return status;
}
