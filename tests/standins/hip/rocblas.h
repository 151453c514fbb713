/* rocBLAS, which is beneath both hipBLAS and hipSOLVER. */
#ifndef STANDINS_HIP_ROCBLAS_H
#define STANDINS_HIP_ROCBLAS_H

#include "tests/standins/engine/engine.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* rocBLAS starts on any card, and ends the process at the first product if it has no kernels. */
static inline void before_product(void)
{
    static const char anchor;
    Dl_info self;
    dladdr(&anchor, &self);
    int folder_length = (int)(strrchr(self.dli_fname, '/') - self.dli_fname);
    char *kernels = text_of("%.*s/rocblas/library/TensileLibrary_lazy_%s.dat", folder_length,
                            self.dli_fname, device_target(current_device()));
    if (access(kernels, R_OK) != 0)
        die("rocBLAS cannot read %s", kernels);
    free(kernels);
}

#endif
