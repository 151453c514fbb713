/* FFTW, opened at run time: plans for runs of contiguous one-dimensional transforms. */
#ifndef CPU_FFTW_H
#define CPU_FFTW_H

#include "queue.h"

/* `count` transforms, each directly after the last, from one array to another. */
typedef struct fftw_problem {
    int64_t length, count;
    ag_fft_kind kind;
    ag_dtype dtype;
    int64_t threads;
} fftw_problem;

typedef struct fftw_plan fftw_plan;

/* Whether FFTW is there in the precision of this complex type. */
bool fftw_has(ag_dtype dtype);

/* The address space that planning this, or running its plan once, may take. FFTW aborts where it
 * lacks memory, so that is reserved first. */
uint64_t fftw_headroom(const fftw_problem *problem);

/* The plan belongs to the queue's cache. Declines what FFTW cannot plan, or has no room to. */
ag_status fftw_find_plan(cpu_queue *queue, const fftw_problem *problem, const fftw_plan **found);

/* Both arrays are aligned to FFTW_ALIGNMENT. Only AG_FFT_TO_REAL spoils the input. Several threads
 * may run one plan at once. */
void fftw_run(const fftw_plan *plan, void *input, void *output);
enum { FFTW_ALIGNMENT = 32 };

#endif
