/* matmul through the system's CBLAS. */
#include "fork.h"
#include "maths.h"
#include "plugins/common/blas_layout.h"
#include "plugins/common/library.h"
#include "plugins/common/operands.h"
#include "threads.h"

#include <limits.h>
#include <pthread.h>

enum { COLUMN_MAJOR = 102, AS_STORED = 111, TRANSPOSED = 112 };

enum {
    TINY_VOLUME = 32, /* m * n * k up to which the portable kernel is faster on a batch */
    /* OpenBLAS keeps to one thread below these, so threads go to the batch. */
    SERIAL_GEMM_VOLUME = 1 << 18,
    SERIAL_GEMV_VOLUME = 1 << 12,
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
    void (*set_threads)(int count); /* OpenBLAS alone */
} cblas;

#define SYMBOL(name)                                                                               \
    {                                                                                              \
        "cblas_" #name, offsetof(cblas, name), false                                               \
    }
static const library_symbol symbols[] = {
    SYMBOL(sgemm), SYMBOL(dgemm), SYMBOL(cgemm),
    SYMBOL(zgemm), SYMBOL(sgemv), SYMBOL(dgemv),
    SYMBOL(cgemv), SYMBOL(zgemv), {"openblas_set_num_threads", offsetof(cblas, set_threads), true},
};

static cblas blas;
static const char *found_name;

/* One at a time, since a libblas may open and yet lack the C interface. */
static void open_blas(void)
{
    static const char *const files[] = {"libopenblas.so.0", "libflexiblas.so.3", "libblis.so.4",
                                        "libcblas.so.3", "libblas.so.3"};
    for (size_t i = 0; i < ARRAY_LENGTH(files) && !found_name; i++) {
        library lib;
        if (library_open("blas", true, (const char *[]){files[i], NULL}, &lib) == AG_OK &&
            library_bind(&lib, symbols, ARRAY_LENGTH(symbols), &blas) == AG_OK)
            found_name = blas.set_threads ? "OpenBLAS" : "CBLAS";
    }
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

typedef struct batch {
    const ag_matmul_job *job;
    const blas_gemm *gemm;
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

/* A column c is op(a) times a vector, and a row c is the transpose of op(b) times one. */
static void call_gemv(const batch *all, const void *a, const void *b, void *c)
{
    const blas_gemm *g = all->gemm;
    bool is_row = g->n > 1;
    const blas_matrix *matrix = is_row ? &g->b : &g->a, *vector = is_row ? &g->a : &g->b;
    bool transposed = matrix->transposed != is_row;
    int length = is_row ? g->n : g->m;
    int x_stride = vector->transposed != is_row ? vector->leading : 1;
#define CALL(gemv, alpha, beta)                                                                    \
    gemv(COLUMN_MAJOR, form(transposed), transposed ? g->k : length, transposed ? length : g->k,   \
         alpha, is_row ? b : a, matrix->leading, is_row ? a : b, x_stride, beta, c,                \
         is_row ? g->c.leading : 1)
    BY_TYPE(all->job, gemv, CALL);
#undef CALL
}

static bool has_vector(const blas_gemm *gemm)
{
    return gemm->m == 1 || gemm->n == 1;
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
    for (int64_t i = first; i < end; i++)
        (has_vector(g) ? call_gemv : call_gemm)(all, matrix_at(all, &g->a, i),
                                                matrix_at(all, &g->b, i), matrix_at(all, &g->c, i));
}

static double volume(const ag_matmul_job *job)
{
    return (double)job->m * (double)job->n * (double)job->k;
}

static ag_status multiply_batch(ag_context *context, const ag_matmul_job *job,
                                const blas_gemm *gemm, void *data)
{
    (void)context, (void)data;
    int workers = 1;
    if (volume(job) <= (has_vector(gemm) ? SERIAL_GEMV_VOLUME : SERIAL_GEMM_VOLUME))
        workers = threads_worth(min_i64(gemm->count, BLAS_MAX_CALLERS),
                                (double)gemm->count * (volume(job) / 4 + 512));
    threads_share(workers, gemm->count, multiply_some, &(batch){job, gemm});
    return AG_OK;
}

ag_status blas_matmul(ag_context *context, const ag_matmul_job *job)
{
    ag_dtype dtype = job->c.dtype;
    if (dtype != AG_F32 && dtype != AG_F64 && dtype != AG_C64 && dtype != AG_C128)
        return AG_DECLINED;
    if ((job->batch_ndim > 0 && volume(job) <= TINY_VOLUME) || !blas_name())
        return AG_DECLINED;
    /* An OpenBLAS that is built on OpenMP would hang there, as we would. */
    if (fork_made_this_process() && blas.set_threads)
        blas.set_threads(1);
    return blas_run_matmul(context, job, INT_MAX, multiply_batch, NULL);
}
