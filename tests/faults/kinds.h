/* The kinds of fault that are swept here. */
#ifndef FAULTS_KINDS_H
#define FAULTS_KINDS_H

#include "sweep.h"

extern const fault_kind device_memory;

#endif
