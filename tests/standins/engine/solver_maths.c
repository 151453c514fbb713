#include "solver_maths.h"

#include <complex.h>
#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *lapack;

bool solver_maths_open(void)
{
    HOLD_LOCK;
    if (!lapack)
        lapack = dlopen("liblapack.so.3", RTLD_NOW | RTLD_LOCAL);
    return lapack != NULL;
}

/* Fortran takes up to 15 addresses here, and then the lengths of the letters among them: so every
 * routine can be given all 17 words, with ones after its own arguments. */
enum { WORDS = 17 };
typedef const void *word;
#define FORTRAN(name, ...)                                                                         \
    call_fortran(#name "_", (const word[]){__VA_ARGS__},                                           \
                 sizeof((const word[]){__VA_ARGS__}) / sizeof(word))

static void call_fortran(const char *name, const word *addresses, size_t count)
{
    typedef uintptr_t W;
    W w[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        w[i] = i < count ? (W)addresses[i] : 1;
    void (*routine)(W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W);
    void *address = dlsym(lapack, name);
    if (!address)
        die("the system's LAPACK lacks %s", name);
    memcpy(&routine, &address, sizeof address);
    routine(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13],
            w[14], w[15], w[16]);
}

typedef struct problem {
    const solver_call *call;
    double complex *a, *u, *v, *values, *work;
    double *real_values, *reals;
    int m, n, length, info;
} problem;

static double epsilon_of(const problem *p)
{
    return p->call->type == F32 || p->call->type == C64 ? FLT_EPSILON : DBL_EPSILON;
}

static void spoil_a(const problem *p)
{
    for (int64_t i = 0; i < (int64_t)p->m * p->n; i++)
        p->a[i] = NAN;
}

static void keep_real_values(const problem *p, int count)
{
    for (int i = 0; i < count; i++)
        p->values[i] = p->real_values[i];
}

static bool has_underflowing_square(const problem *p)
{
    double least = p->call->type == F32 || p->call->type == C64 ? FLT_MIN : DBL_MIN;
    for (int64_t i = 0; i < (int64_t)p->m * p->n; i++)
        if (cabs(p->a[i]) < sqrt(least) && cabs(p->a[i]) > sqrt(least) * sqrt(epsilon_of(p)))
            return true;
    return false;
}

/* As in cuSOLVER, values that differ by a rounding come out of order, and an element whose square
 * is subnormal spoils the results. */
static void heevd(problem *p, const char *triangle)
{
    bool vectors = p->call->job != NO_VECTORS, is_spoilt = has_underflowing_square(p);
    FORTRAN(zheev, vectors ? "V" : "N", triangle, &p->n, p->a, &p->n, p->real_values, p->work,
            &p->length, p->reals, &p->info);
    double *w = p->real_values;
    if (p->n > 1 && w[1] - w[0] <= epsilon_of(p) * fabs(w[1]))
        w[0] = w[1] + epsilon_of(p) * fabs(w[1]);
    for (int i = 0; is_spoilt && i < p->n; i++)
        p->a[i] *= 1.01;
    w[0] *= is_spoilt ? 1.01 : 1;
    keep_real_values(p, p->n);
    if (!vectors)
        spoil_a(p);
}

static void gesvd(problem *p)
{
    const char *job = p->call->job == NO_VECTORS ? "N" : p->call->job == ALL_VECTORS ? "A" : "S";
    FORTRAN(zgesvd, job, job, &p->m, &p->n, p->a, &p->m, p->real_values, p->u, &p->m, p->v, &p->n,
            p->work, &p->length, p->reals, &p->info);
    keep_real_values(p, p->n);
    spoil_a(p);
}

/* The values of a matrix that is nearly singular are all off by the perturbation. */
static void gesvdp(problem *p)
{
    gesvd(p);
    for (int j = 0; j < p->n && p->call->job != NO_VECTORS; j++)
        for (int i = 0; i <= j; i++) {
            double complex above = p->v[j * p->n + i];
            p->v[j * p->n + i] = conj(p->v[i * p->n + j]);
            p->v[i * p->n + j] = conj(above);
        }
    double epsilon = epsilon_of(p);
    bool is_nearly_singular = p->real_values[p->n - 1] <= epsilon * p->real_values[0];
    *p->call->perturbation = is_nearly_singular ? sqrt(epsilon) * fmax(p->real_values[0], 1) : 0;
    for (int i = 0; i < p->n; i++)
        p->values[i] += *p->call->perturbation;
}

static void geev(problem *p)
{
    const char *job = p->call->job == NO_VECTORS ? "N" : "V";
    int n = p->n;
    if (is_complex(p->call->type)) {
        FORTRAN(zgeev, "N", job, &n, p->a, &n, p->values, NULL, &n, p->v, &n, p->work, &p->length,
                p->reals, &p->info);
    } else {
        double *a = allocate(2 * sizeof *a * n * n), *v = a + n * n;
        for (int i = 0; i < n * n; i++)
            a[i] = creal(p->a[i]);
        FORTRAN(dgeev, "N", job, &n, a, &n, p->real_values, p->real_values + n, NULL, &n, v, &n,
                p->work, &p->length, &p->info);
        keep_real_values(p, 2 * n);
        for (int i = 0; i < n * n && p->call->job != NO_VECTORS; i++)
            p->v[i] = v[i];
        free(a);
    }
    spoil_a(p);
}

int solver_compute(const solver_call *call, double complex *const x[SOLVER_OPERANDS], int *pivots)
{
    problem p = {call, x[ON_A], x[ON_U], x[ON_V], x[ON_VALUES], .m = call->m, .n = call->n};
    p.length = 64 * (p.m + p.n);
    p.work = allocate(p.length * sizeof *p.work);
    p.real_values = allocate(8 * p.n * sizeof *p.real_values);
    p.reals = p.real_values + 2 * p.n;
    const char *triangle = call->triangle == UPPER ? "U" : "L";
    const char *form = call->operation == PLAIN ? "N" : call->operation == ADJOINT ? "C" : "T";
    int k = call->k;
    switch (call->routine) {
    case GETRF:
        FORTRAN(zgetrf, &p.m, &p.n, p.a, &p.m, pivots, &p.info);
        break;
    case GETRS:
        FORTRAN(zgetrs, form, &p.n, &k, p.a, &p.n, pivots, x[ON_B], &p.n, &p.info);
        break;
    case TRSM: {
        const int *rows = call->from_right ? &k : &p.n, *columns = call->from_right ? &p.n : &k;
        FORTRAN(ztrsm, call->from_right ? "R" : "L", triangle, form,
                call->unit_diagonal ? "U" : "N", rows, columns, &(double complex){1}, p.a, &p.n,
                x[ON_B], rows);
        break;
    }
    case POTRF:
        FORTRAN(zpotrf, triangle, &p.n, p.a, &p.n, &p.info);
        break;
    case GEQRF:
        FORTRAN(zgeqrf, &p.m, &p.n, p.a, &p.m, p.values, p.work, &p.length, &p.info);
        break;
    case UNGQR:
        FORTRAN(zungqr, &p.m, &p.n, &k, p.a, &p.m, p.values, p.work, &p.length, &p.info);
        break;
    case HEEVD:
        heevd(&p, triangle);
        break;
    case GESVD:
        gesvd(&p);
        break;
    case GESVDP:
        gesvdp(&p);
        break;
    case GEEV:
        geev(&p);
        break;
    }
    free(p.work);
    free(p.real_values);
    return p.info;
}
