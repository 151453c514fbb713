/* What tests may ask of the stand-in for libnvidia-opencl, and tell it. */
#ifndef STANDINS_CUDA_OPENCL_H
#define STANDINS_CUDA_OPENCL_H

#include "tests/standins/engine/engine.h"

typedef struct opencl_state {
    _Atomic int contexts_made, builds;
    _Atomic int live_contexts[MAX_DEVICES];
    _Atomic bool is_card_full; /* no context can be made */
} opencl_state;

extern opencl_state standin_opencl;

#endif
