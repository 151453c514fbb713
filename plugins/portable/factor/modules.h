/* The modules that hold the factor kernels. All are generic. */
#ifndef FACTOR_MODULES_H
#define FACTOR_MODULES_H

#include "plugins/portable/launch.h"

enum {
    TEAM_KERNELS = 0, /* those that between them run every job */
    TINY_KERNELS = 4,
    MAX_ROW_KERNEL = 32,
};

/* A module's key. */
typedef struct factor_form {
    uint8_t dtype;
    /* TEAM_KERNELS, or the largest order of kernels that keep matrices in registers: TINY_KERNELS,
     * or a greater power of two for factor_rows. */
    uint8_t width;
} factor_form;

/* Whether the device can run a module. */
bool factor_form_suits(const ag_device *device, factor_form form);

uint32_t factor_group_size(const ag_device *device, factor_form form);

/* The elements that a group of the team kernels has for its tiles. */
int64_t factor_tile_elements(const ag_device *device, ag_dtype dtype);

/* Points at `form`. */
module_recipe factor_recipe(const factor_form *form);

#endif
