/* The names that cuBLAS and cuSOLVER give to element types. */
#ifndef STANDINS_CUDA_DATA_TYPES_H
#define STANDINS_CUDA_DATA_TYPES_H

#include "tests/standins/engine/elements.h"

#include <library_types.h>

static inline element_type type_of(cudaDataType type)
{
    static const element_type types[] = {
        [CUDA_R_16F] = F16, [CUDA_R_16BF] = BF16, [CUDA_R_32F] = F32,
        [CUDA_R_64F] = F64, [CUDA_C_32F] = C64,   [CUDA_C_64F] = C128,
    };
    return (size_t)type < LENGTH_OF(types) ? types[type] : UNKNOWN_TYPE;
}

#endif
