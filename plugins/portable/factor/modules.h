/* The modules that hold the factor kernels. */
#ifndef FACTOR_MODULES_H
#define FACTOR_MODULES_H

#include "plugins/portable/launch.h"

typedef enum factor_kind {
    TEAM_KERNELS, /* those that between them run every job */
    /* The rest keep matrices in registers. These are for small ones, and generic... */
    TINY_KERNELS,
    ROW_KERNEL,
    /* ...and these for large ones, and specialised. */
    LU_STRIPS,
    QR_STRIPS,
    SQUARE_CHOLESKY,
    SQUARE_SWEEP,
} factor_kind;

enum { MAX_TINY_ORDER = 4 };

/* A module's key. */
typedef struct factor_form {
    uint8_t dtype, kind;
    uint8_t width, height; /* of what a thread holds */
    uint32_t group_size;
} factor_form;

/* The module of a kind for matrices with so many rows. Its group size is 0 if the device has none.
 */
factor_form factor_form_for(const ag_device *device, ag_dtype dtype, factor_kind kind,
                            int64_t rows);

/* The greatest order that a form of the square kernels takes; 0 for no form. */
int64_t factor_square_order(factor_form form);

/* The elements that a group of the team kernels has for its tiles. */
int64_t factor_tile_elements(const ag_device *device, ag_dtype dtype);

/* Points at `form`. */
module_recipe factor_recipe(const factor_form *form);

/* Whether the device suits the form, and its module is built or can be. */
bool factor_form_is_available(ag_context *context, factor_form form);

#endif
