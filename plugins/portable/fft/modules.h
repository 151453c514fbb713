/* The modules that hold the FFT kernels. */
#ifndef FFT_MODULES_H
#define FFT_MODULES_H

#include "factors.h"
#include "plugins/portable/kernels/fft/fft_pass.h"
#include "plugins/portable/launch.h"

/* A module's key. The generic module has the type alone. */
typedef struct fft_module {
    fft_form form;
    fft_radices radices;
    uint8_t dtype;
    uint16_t group_size;
} fft_module;

fft_module generic_module(const fft_engine *engine);

/* Whether threads that go along a line with this radix would touch too little memory together. */
bool is_scattered(ag_dtype dtype, uint32_t length, uint32_t radix);

/* Points at `module`. */
module_recipe fft_recipe(const fft_module *module);

#endif
