/* The generic factor kernels, for the type ELEMENT. */
#include "module.h"

#define AG_ON_HOST 1
#define GROUP_SIZE 1
#include "plugins/portable/kernels/dialect.h"

const builtin_kernel AG_PASTE(AG_PASTE(factor_, ELEMENT), _kernels)[] = {
    {0},
};
