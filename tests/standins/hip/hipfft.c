/* libhipfft, whose handles are pointers. */
#include "maths.h"

#define FFT(name) hipfft##name
#define CONSTANT(name) HIPFFT_##name
#define SPOILS_EVERY_INPUT true
#define handle_of(plan) ((hipfftHandle)(plan))
#define plan_of(handle) ((fft_plan *)(handle))
typedef hipStream_t vendor_stream;
#include "tests/standins/twins/fft.h"
