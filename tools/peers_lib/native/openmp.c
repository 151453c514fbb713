/* OpenMP loops, built for this very processor. */
#include "by_hand.h"

void add_openmp(const operands *o)
{
    const float *restrict x = o->x, *restrict b = o->b;
    float *restrict y = o->y;
    int64_t n = o->n;
#pragma omp parallel for simd schedule(static)
    for (int64_t i = 0; i < n; i++)
        y[i] = x[i] + b[i];
}

void saxpy_openmp(const operands *o)
{
    const float *restrict x = o->x;
    float *restrict y = o->y;
    int64_t n = o->n;
#pragma omp parallel for simd schedule(static)
    for (int64_t i = 0; i < n; i++)
        y[i] = SCALE * x[i] + y[i];
}

void stencil_openmp(const operands *o)
{
    const float *restrict x = o->x;
    float *restrict y = o->y;
    int64_t width = o->n;
#pragma omp parallel for schedule(static)
    for (int64_t i = 1; i < width - 1; i++) {
#pragma omp simd
        for (int64_t at = i * width + 1; at < (i + 1) * width - 1; at++) {
            float around = x[at - width] + x[at - 1] + x[at + 1] + x[at + width];
            y[at] = x[at] + SCALE * (around - 4 * x[at]);
        }
    }
}

bool repeat(kernel_fn *kernel, const operands *o, int calls)
{
    for (int i = 0; i < calls; i++)
        kernel(o);
    return true;
}
