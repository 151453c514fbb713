/* The OpenCL contexts in which the driver compiles. One takes about 500 MiB of its card and some
 * tenths of a second to make, so it serves a burst of compiles and is then destroyed. */
#ifndef CUDA_DRIVER_CONTEXTS_H
#define CUDA_DRIVER_CONTEXTS_H

#include "plugins/common/opencl/api.h"

typedef struct opencl_card {
    cl_platform_id platform;
    cl_device_id id;
    int capability;
    uint8_t uuid[CL_UUID_SIZE_KHR];

    /* These belong to driver_contexts.c. */
    int users;
    cl_context context;
    struct opencl_card *next; /* that has a context */
} opencl_card;

/* Between these, card->context is valid. Any number of threads may hold it. */
ag_status context_acquire(opencl_card *card);
void context_release(opencl_card *card);

#endif
