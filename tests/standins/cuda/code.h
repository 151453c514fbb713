/* Reading NVRTC's output: a cubin or PTX. */
#ifndef STANDINS_CUDA_CODE_H
#define STANDINS_CUDA_CODE_H

#include "tests/standins/engine/modules.h"

code_reader read_cuda_code;

/* 90 for a device whose target is sm_90. */
int capability_of(int device);

/* For tests: as cuCtxCreate, whose parameters differ between toolkits. */
void push_other_context(int device);

#endif
