/* Building a module's source with the host's C++ compiler. */
#ifndef STANDINS_HOST_BUILD_H
#define STANDINS_HOST_BUILD_H

#include "kernel_abi.h"

/* `kernel_list` has a STANDIN_KERNEL(name) for each kernel, in the order of the signatures. */
standin_describe_function *build_for_host(const char *source, const char *kernel_list);

#endif
