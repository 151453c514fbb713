/* Which FFT kernel runs, and what one of its groups can hold. */
#ifndef FFT_ENGINE_H
#define FFT_ENGINE_H

#include "plugins/common/operands.h"

enum { MIN_TUNED_GROUP_SIZE = 64 };

typedef struct fft_engine {
    const ag_device *device;
    ag_dtype dtype; /* complex */
    bool tuned;
} fft_engine;

/* For a job of so many values. */
fft_engine choose_engine(const ag_device *device, ag_dtype dtype, int64_t values);

static inline bool on_host(const fft_engine *engine)
{
    return engine->device->dialect == AG_DIALECT_HOST;
}

static inline uint32_t values_in(const fft_engine *engine, uint32_t bytes)
{
    return bytes / ag_type(engine->dtype)->bytes;
}

/* The values that a thread of the tuned kernel holds: at most, and where there is a choice. */
uint32_t most_held(const fft_engine *engine);
uint32_t usual_held(const fft_engine *engine);

uint32_t largest_group(const fft_engine *engine);

/* No butterfly has a prime factor beyond this. */
uint32_t largest_prime(const fft_engine *engine);

/* The fewest lines in a tile, and the most values. */
uint32_t least_lines(const fft_engine *engine);
uint32_t tile_capacity(const fft_engine *engine);

#endif
