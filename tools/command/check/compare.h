/* Measures of error, and checks of a whole result by each. A NaN matches any NaN, and no number. */
#ifndef CHECK_COMPARE_H
#define CHECK_COMPARE_H

#include "tensor.h"

/* ULPs from the correctly rounded `exact` to `got`. Infinite where `exact` is a zero, an infinity
 * or NaN and `got` is not the same, sign included; so too for any wrong integer. */
double ulp_error(const checker *c, ag_dtype dtype, value got, value exact);

/* The difference in ULPs of `scale`, where cancellation makes that the result's true resolution. */
double ulp_error_at(const checker *c, ag_dtype dtype, real got, real exact, real scale);

void expect_exact(checker *c, const tensor *t);
void expect_ulps(checker *c, const tensor *t, double limit);

/* For sums: errors in units of epsilon times each element's gauge. The half types are held to
 * float32's epsilon, and one rounding. Integers must be exact, and zeros may have either sign. */
void expect_gauged(checker *c, const tensor *t, double limit);

/* Both results are the same, to the bit. */
void expect_same(checker *c, const tensor *a, const tensor *b);

#endif
