/* The hand-written code that users' kernels are timed against. A kernel's function is exported
 * under the name that programs.py gives it.
 *
 * add:     y = x + b
 * saxpy:   y = SCALE * x + y
 * stencil: y = x + SCALE * (the four neighbours - 4 * x), off the edges alone */
#ifndef NATIVE_BY_HAND_H
#define NATIVE_BY_HAND_H

#include <stdbool.h>
#include <stdint.h>

#define SCALE 0.25f

/* Arrays are float32 and contiguous. n, their length or a square's side, is a multiple of four. */
typedef struct operands {
    int64_t n;
    float *y;
    const float *x, *b;
} operands;

typedef void kernel_fn(const operands *o);

#ifdef __cplusplus
extern "C" {
#endif

kernel_fn add_openmp, saxpy_openmp, stencil_openmp;
kernel_fn saxpy_cuda, saxpy_cuda_float4, stencil_cuda, stencil_cuda_rows, stencil_cuda_float4;

/* Waits for the last call. Returns false if any failed. */
bool repeat(kernel_fn *kernel, const operands *o, int calls);

#ifdef __cplusplus
}
#endif

#endif
