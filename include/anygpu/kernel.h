/* The user's own kernels. */
#ifndef ANYGPU_KERNEL_H
#define ANYGPU_KERNEL_H

#include "base.h"

#endif
