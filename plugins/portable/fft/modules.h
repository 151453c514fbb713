/* The modules that hold the FFT kernels. */
#ifndef FFT_MODULES_H
#define FFT_MODULES_H

#include "factors.h"
#include "plugins/portable/launch.h"

/* A module's key. The generic module has the type alone. */
typedef struct fft_module {
    fft_form form;
    fft_radices radices;
    uint8_t dtype;
    uint16_t group_size;
} fft_module;

fft_module generic_module(const fft_engine *engine);
fft_module tuned_module(const fft_engine *engine, const fft_form *form, fft_radices radices);

/* Points at `module`. */
module_recipe fft_recipe(const fft_module *module);

#endif
