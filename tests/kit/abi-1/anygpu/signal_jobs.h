/* The jobs of signals.h. Part of plugin.h; jobs.h has the rules. */
#ifndef ANYGPU_SIGNAL_JOBS_H
#define ANYGPU_SIGNAL_JOBS_H

#include "jobs.h"

AG_BEGIN_DECLS

typedef struct ag_dct_job {
    size_t size;
} ag_dct_job;

typedef struct ag_convolve_job {
    size_t size;
} ag_convolve_job;

typedef struct ag_filter_job {
    size_t size;
} ag_filter_job;

AG_END_DECLS

#endif
