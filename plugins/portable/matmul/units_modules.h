/* Which matrix units a device has, and the modules that use them. */
#ifndef MATMUL_UNITS_MODULES_H
#define MATMUL_UNITS_MODULES_H

#include "plugins/portable/launch.h"

/* As kernels/matrix_tiles.h describes them. */
#define MATRIX_UNITS(X) X(MMA) X(WGMMA) X(MFMA) X(WMMA3) X(WMMA4) X(XMX8) X(XMX16)
#define UNIT_ID(name) UNIT_##name,
typedef enum matrix_unit { NO_UNIT, MATRIX_UNITS(UNIT_ID) } matrix_unit;
#undef UNIT_ID

/* A module's key. */
typedef struct units_form {
    uint8_t dtype, unit;
} units_form;

/* Has NO_UNIT where the device has none that pay for the type. */
units_form units_form_of(const ag_device *device, ag_dtype dtype);

static inline bool is_nvidia_unit(matrix_unit unit)
{
    return unit == UNIT_MMA || unit == UNIT_WGMMA;
}

uint32_t units_group_size(const units_form *form);

/* Points at `form`. */
module_recipe units_recipe(const units_form *form);

#endif
