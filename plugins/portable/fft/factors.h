/* Cutting a transform into passes, and a pass into the stages of one tile. */
#ifndef FFT_FACTORS_H
#define FFT_FACTORS_H

#include "engine.h"

enum { MAX_PASSES = 16, MAX_STAGES = 12 };

typedef struct fft_radices {
    uint8_t count, radix[MAX_STAGES];
} fft_radices;

/* Whether the engine's butterflies cover all of its prime factors. */
bool is_smooth(const fft_engine *engine, int64_t length);

/* What the passes transform: a smooth length itself, or one that holds Bluestein's convolution. */
int64_t padded_length(const fft_engine *engine, int64_t length);

/* `inner`, reduced to what choose_passes can tell apart. */
int64_t inner_class(int64_t inner);

/* Cuts a smooth length into the fewest passes that access memory well, and returns their number. */
int choose_passes(const fft_engine *engine, int64_t length, int64_t inner,
                  uint32_t lengths[MAX_PASSES]);

/* Whether one group transforms a whole signal, padded if it must be. */
bool is_one_pass(const fft_engine *engine, int64_t length, int64_t inner);

/* A pass has more stages than these if it returns, or makes FFT_PAIR_BINS. */
fft_radices choose_radices(const fft_engine *engine, uint32_t length, bool has_more_stages);

fft_radices reverse_radices(fft_radices radices);

/* The radix that a tuned pass along rows takes from the transform down their columns, as in
 * kernels/fft/fft_joining.h; or 1. Both lengths count complex values. */
uint32_t choose_joined_rows(const fft_engine *engine, int64_t row_length, int64_t column_length);

#endif
