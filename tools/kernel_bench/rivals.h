/* The hand-written code that users' kernels are timed against. Each program links one such file. */
#ifndef KERNEL_BENCH_RIVALS_H
#define KERNEL_BENCH_RIVALS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SCALE 0.25f

/* Arrays are float32 and contiguous, and their rows are a multiple of four long. */
typedef struct operands {
    int64_t rows, columns;
    const float *x, *y;
    float *out;
} operands;

/* add:     out = x + y
 * saxpy:   out = SCALE * x + out
 * stencil: out = x + SCALE * (the four neighbours - 4 * x), off the edges alone */
typedef struct rival {
    const char *kernel, *style;
    void (*run)(const operands *o);
} rival;

typedef struct problem {
    const char *kernel;
    int64_t rows, columns;
} problem;

/* Both end with a NULL kernel. */
extern const rival rivals[];
extern const problem problems[];

/* Selects the device whose memory the rivals use. */
extern const char rival_device[];

/* False if their work failed. */
bool rivals_wait(void);

#ifdef __cplusplus
}
#endif

#endif
