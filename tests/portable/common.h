/* What the sweeps of the portable kernels share. */
#ifndef TESTS_PORTABLE_COMMON_H
#define TESTS_PORTABLE_COMMON_H

#include "tests/support/support.h"

#include <complex.h>

typedef long double complex exact;

/* On the device that DEVICE_SELECTOR names, after making sure that no library would do the work. */
ag_queue *open_portable_queue(ag_domain domain);

/* Random elements, for the caller to free: any integer, or a float of about unit size. */
void *random_elements(ag_dtype dtype, int64_t count);

/* Integers are read as unsigned. */
exact element_value(ag_dtype dtype, const void *elements, int64_t index);

/* Never NULL. The caller frees it. */
void *allocate(int64_t count, size_t bytes);
void *download_all(const ag_array *x);

#endif
