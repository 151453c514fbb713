/* The families of portable kernels, as maths slots. */
#ifndef PORTABLE_FAMILIES_H
#define PORTABLE_FAMILIES_H

#include <anygpu/plugin.h>

/* These take every job. */
ag_status portable_elementwise(ag_context *context, const ag_elementwise_job *job);
ag_status portable_matmul(ag_context *context, const ag_matmul_job *job);
ag_status portable_fft(ag_context *context, const ag_fft_job *job);

/* Frees the queue's FFT plans, which are portable.so's only state. */
void portable_fft_trim(ag_context *context);

#endif
