/* Building packs of kernels ahead of time. */
#ifndef ANYGPU_PRECOMPILE_H
#define ANYGPU_PRECOMPILE_H

#include "base.h"

#endif
