/* The modules that hold the matmul kernels. */
#ifndef MATMUL_MODULES_H
#define MATMUL_MODULES_H

#include "plugins/portable/launch.h"
#include "plugins/portable/tiles.h"

enum { PACKET_BYTES = 16 };

/* A module's key. The baseline module has the type alone. */
typedef struct matmul_form {
    uint8_t dtype;
    matmul_tiling tiling;
    uint8_t a_width, b_width;
    bool a_along_k, b_along_k;
    bool is_transposed; /* only where that matters, which is to prologues */
} matmul_form;

/* The size of the type that products are added in. */
int matmul_sum_bytes(ag_dtype dtype);

matmul_tiling matmul_tiling_of(const ag_device *device, ag_dtype dtype, tile_kind kind);
uint32_t matmul_threads(matmul_tiling tiling);
bool matmul_tiling_suits(const ag_device *device, ag_dtype dtype, matmul_tiling tiling);

matmul_form matmul_baseline_form(ag_dtype dtype);

/* The tuned form that takes operands of any strides and alignment. */
matmul_form matmul_any_layout_form(const ag_device *device, ag_dtype dtype);

/* Points at `form`. */
module_recipe matmul_recipe(const matmul_form *form);

#endif
