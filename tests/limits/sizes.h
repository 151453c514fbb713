/* Making large texts, and holding a test to little memory. */
#ifndef TESTS_LIMITS_SIZES_H
#define TESTS_LIMITS_SIZES_H

#include "tests/support/support.h"

/* A text that grows with a count: `opening` so many times, `middle`, and `closing` so many times.
 * Each `#` in the two that repeat stands for the number of the repeat. */
typedef struct pattern {
    const char *opening, *middle, *closing;
} pattern;

/* For the caller to free. */
char *pattern_text(pattern p, int count);

/* From now on, allocations beyond so many more MiB fail, even those that are never touched.
 * Sanitizers need more than that for themselves, so under them this does nothing. */
void allow_mebibytes(int more);

#endif
