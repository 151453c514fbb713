/* OpenMP loops, built for this very processor. */
#include "rivals.h"

#include <stddef.h>

static void add(const operands *o)
{
    const float *restrict x = o->x, *restrict y = o->y;
    float *restrict out = o->out;
    int64_t n = o->columns;
#pragma omp parallel for simd schedule(static)
    for (int64_t i = 0; i < n; i++)
        out[i] = x[i] + y[i];
}

static void saxpy(const operands *o)
{
    const float *restrict x = o->x;
    float *restrict out = o->out;
    int64_t n = o->columns;
#pragma omp parallel for simd schedule(static)
    for (int64_t i = 0; i < n; i++)
        out[i] = SCALE * x[i] + out[i];
}

static void stencil(const operands *o)
{
    const float *restrict x = o->x;
    float *restrict out = o->out;
    int64_t rows = o->rows, width = o->columns;
#pragma omp parallel for schedule(static)
    for (int64_t i = 1; i < rows - 1; i++) {
#pragma omp simd
        for (int64_t at = i * width + 1; at < (i + 1) * width - 1; at++) {
            float around = x[at - width] + x[at - 1] + x[at + 1] + x[at + width];
            out[at] = x[at] + SCALE * (around - 4 * x[at]);
        }
    }
}

const rival rivals[] = {
    {"add", "OpenMP", add},
    {"saxpy", "OpenMP", saxpy},
    {"stencil", "OpenMP", stencil},
    {NULL, NULL, NULL},
};

/* Sizes that stream from memory, and that stay in the caches. */
const problem problems[] = {
    {"add", 1, 10000000},    {"saxpy", 1, 1 << 25},   {"saxpy", 1, 1 << 20},
    {"stencil", 6000, 6000}, {"stencil", 1000, 1000}, {NULL, 0, 0},
};

const char rival_device[] = "cpu";

bool rivals_wait(void)
{
    return true;
}
