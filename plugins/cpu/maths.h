/* cpu.so's maths slots, and the name of what serves each: NULL where the library is absent. */
#ifndef CPU_MATHS_H
#define CPU_MATHS_H

#include "plugins/common/host.h"
#include "threads.h"

ag_status interpreter_elementwise(ag_context *context, const ag_elementwise_job *job);
const char *interpreter_name(void);

/* OpenBLAS has buffers for only so many calls at once in the whole process, and crashes beyond
 * them. A thread takes a turn around its calls of BLAS or LAPACK, and waits if all are taken. */
enum { BLAS_MAX_CALLERS = 32 };
void blas_take_turn(void);
void blas_end_turn(void);

/* The address space that so many callers may need. OpenBLAS waits for ever where it lacks that, so
 * it is reserved around their calls. */
uint64_t blas_headroom(int callers);

/* For calls so large that the library uses threads: runs them all from this one. */
void blas_run_alone(int64_t count, threads_share_fn *work, void *data);

ag_status blas_matmul(ag_context *context, const ag_matmul_job *job);
const char *blas_name(void);

ag_status fftw_fft(ag_context *context, const ag_fft_job *job);
const char *fftw_name(void);

ag_status lapack_linalg(ag_context *context, const ag_linalg_job *job);
const char *lapack_name(void);

#endif
