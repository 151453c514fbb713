/* Cutting a transform into passes, and a pass into the stages of one tile. */
#ifndef FFT_FACTORS_H
#define FFT_FACTORS_H

#include "plugins/common/operands.h"
#include "plugins/portable/kernels/fft/fft_pass.h"

enum { MAX_PASSES = 16, MAX_STAGES = 12 };

/* Which kernel runs, on what. */
typedef struct fft_engine {
    const ag_device *device;
    ag_dtype dtype;
    bool tuned;
} fft_engine;

typedef struct fft_radices {
    uint8_t count, radix[MAX_STAGES];
} fft_radices;

/* For a job of so many values. */
fft_engine choose_engine(const ag_device *device, ag_dtype dtype, int64_t values);

/* Whether the butterflies cover all of its prime factors. */
bool is_smooth(int64_t length);

/* A smooth length that holds Bluestein's convolution. */
int64_t convolution_length(int64_t length);

/* `inner`, reduced to what choose_passes can tell apart. */
int64_t inner_class(int64_t inner);

/* Cuts a smooth length into the fewest passes that access memory well, and returns their number. */
int choose_passes(const fft_engine *engine, int64_t length, int64_t inner,
                  uint32_t lengths[MAX_PASSES]);

/* Whether one group transforms a whole signal, with no convolution. */
bool is_one_pass(const fft_engine *engine, int64_t length, int64_t inner);

fft_radices choose_radices(const fft_engine *engine, uint32_t length);

/* The lines in a tile, for a form that is otherwise complete. */
uint32_t choose_lines(const fft_engine *engine, const fft_form *form, int64_t line_count);

/* The local memory that a tuned kernel may declare. */
uint32_t local_bytes(const ag_device *device);

#endif
