/* A group's share of a pass. */
#ifndef FFT_TILE_H
#define FFT_TILE_H

#include "factors.h"
#include "plugins/portable/kernels/fft/fft_pass.h"

typedef struct fft_tile {
    uint32_t lines, group_size;
} fft_tile;

/* For a form that is complete but for its lines. */
fft_tile choose_tile(const fft_engine *engine, const fft_form *form, const fft_radices *radices,
                     int64_t line_count);

/* For a kernel that needs as many registers again as its values do: halves those of a thread, on a
 * device that has none to spare. */
fft_tile make_room(const fft_engine *engine, fft_tile tile);

/* As choose_tile, for the tuned kernel on a plan for the generic one, whose job is small. */
fft_tile choose_small_tile(const fft_engine *engine, const fft_form *form, int64_t line_count);

/* For a pass that joins so many rows, in a stage of this radix. */
fft_tile choose_joining_tile(const fft_engine *engine, uint32_t length, uint32_t radix,
                             uint32_t rows);

#endif
