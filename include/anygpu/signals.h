/* Cosine and sine transforms, convolution and filtering, as SciPy has them. */
#ifndef ANYGPU_SIGNALS_H
#define ANYGPU_SIGNALS_H

#include "fft.h"

#endif
