/* cpu.so's maths slots, and the name of what serves each: NULL where the library is absent. */
#ifndef CPU_MATHS_H
#define CPU_MATHS_H

#include "plugins/common/host.h"

ag_status interpreter_elementwise(ag_context *context, const ag_elementwise_job *job);
const char *interpreter_name(void);

enum { BLAS_MAX_CALLERS = 32 }; /* OpenBLAS has buffers for only so many calls at once */

ag_status blas_matmul(ag_context *context, const ag_matmul_job *job);
const char *blas_name(void);

ag_status fftw_fft(ag_context *context, const ag_fft_job *job);
const char *fftw_name(void);

ag_status lapack_linalg(ag_context *context, const ag_linalg_job *job);
const char *lapack_name(void);

#endif
