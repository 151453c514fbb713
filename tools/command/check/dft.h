/* The reference Fourier transform, in long double. */
#ifndef CHECK_DFT_H
#define CHECK_DFT_H

#include "tensor.h"

/* Transforms t's values along an axis, in place, by exp(sign * 2 pi i jk / n). Does not scale. */
void dft(checker *c, tensor *t, int axis, int sign);

/* Has every error in t measured against the root mean square of its values. */
void gauge_by_mean_square(checker *c, tensor *t);

#endif
