/* The user's own kernels: one source for every device. docs/kernels.md describes its language.
 *
 *     AG_KERNEL void saxpy(ag_position i, float a, AG_GLOBAL const float *x, AG_GLOBAL float *y)
 *     {
 *         y[i] = a * x[i] + y[i];
 *     } */
#ifndef ANYGPU_KERNEL_H
#define ANYGPU_KERNEL_H

#include "eval.h"

AG_BEGIN_DECLS

/* A counted handle. It holds the queue that made it, and serves every queue of that device. */
typedef struct ag_kernel ag_kernel;

/* Builds the kernel of that name, unless memory, a pack or the disk cache has it. All the kernels
 * of one source are built together. An error in the source is AG_ERR_COMPILE, with its line. */
AG_API ag_status ag_kernel_create(ag_queue *queue, const char *source, const char *name,
                                  ag_kernel **kernel);

/* Releasing is safe while launches are queued. NULL is ignored. */
AG_API ag_kernel *ag_kernel_retain(ag_kernel *kernel);
AG_API void ag_kernel_release(ag_kernel *kernel);

/* Runs the kernel once for each position in `shape`, on its arrays' queue.
 *
 *     ag_kernel_launch(saxpy, AG_SHAPE(n),
 *                      AG_ARGS(AG_REAL("a", 2), AG_ARRAY("x", x), AG_ARRAY("y", y)));
 *
 * An argument goes to the parameter that it names, or with a NULL name to the one at its own place.
 * A pointer takes an array of exactly its type, and sees it in C order: a strided view is copied
 * for it, and copied back unless the pointer is const. So is a const array that overlaps one that
 * is not; two that are not const may not overlap. Nothing checks the kernel's subscripts. */
AG_API ag_status ag_kernel_launch(const ag_kernel *kernel, int ndim, const int64_t *shape,
                                  int arg_count, const ag_arg *args);

AG_END_DECLS

#endif
