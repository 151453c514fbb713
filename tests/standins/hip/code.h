/* Reading hiprtc's output: an ELF code object. */
#ifndef STANDINS_HIP_CODE_H
#define STANDINS_HIP_CODE_H

#include "tests/standins/engine/modules.h"

code_reader read_hip_code;

#endif
