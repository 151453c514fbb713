/* What the tests of users' kernels share. They run on the device that DEVICE_SELECTOR names. */
#ifndef TESTS_KERNELS_FIXTURE_H
#define TESTS_KERNELS_FIXTURE_H

#include "tests/support/support.h"

#define SAXPY                                                                                      \
    "AG_KERNEL void saxpy(ag_position i, float a, AG_GLOBAL const float *x, AG_GLOBAL float *y)\n" \
    "{\n"                                                                                          \
    "    y[i] = a * x[i] + y[i];\n"                                                                \
    "}\n"

extern ag_queue *queue;

/* A checked fixture. Closing releases all that these functions gave. */
void open_queues(void);
void close_queues(void);

ag_kernel *kernel_from(const char *source, const char *name);

/* The value of an expression, and a view. Expressions run on the CPU, which compiles none. */
ag_array *array(const char *text);
ag_array *sliced(const ag_array *x, int count, const ag_index *index);

/* `condition` holds for all of x, as in assert_all(y, "x == 2 * arange(5)"). */
void assert_all(const ag_array *x, const char *condition);

ag_status launch_saxpy(const ag_kernel *saxpy, double a, const ag_array *x, const ag_array *y);

/* A file's text, for the caller to free. */
char *read_text(const char *path);

uint64_t kernels_compiled(void);

#endif
