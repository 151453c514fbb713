/* The reference Fourier transform, in long double. */
#ifndef CHECK_DFT_H
#define CHECK_DFT_H

#include "tensor.h"

/* Transforms t's values along an axis, in place, by exp(sign * 2 pi i jk / n). Does not scale. */
void dft(checker *c, tensor *t, int axis, int sign);

#endif
