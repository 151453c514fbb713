/* The CUDA Toolkit's libraries. */
#ifndef CUDA_TOOLKIT_H
#define CUDA_TOOLKIT_H

#include "plugins/common/library.h"

typedef enum component { NVRTC, CUBLAS, CUFFT, CUSOLVER, COMPONENTS } component;

/* Opens the one that best suits the driver and the cards. `only` is a major version, or 0. */
ag_status open_component(component which, int only, library *lib);

#endif
