/* The choice of FFT kernel, and its limits on a device. */
#include "engine.h"

#include "plugins/portable/kernels/fft/fft_pass.h"
#include "plugins/portable/launch.h"
#include "plugins/portable/tiles.h"

enum { MAX_GENERIC_PRIME = 13 };

/* Smaller jobs do not repay modules of their own. Larger ones would need too many groups. */
#define MIN_TUNED_VALUES ((int64_t)1 << 19)
#define MAX_TUNED_VALUES ((int64_t)1 << 32)

fft_engine choose_engine(const ag_device *device, ag_dtype dtype, int64_t values)
{
    bool tuned = usual_group_size(device) >= MIN_TUNED_GROUP_SIZE && values >= MIN_TUNED_VALUES &&
                 values < MAX_TUNED_VALUES;
    return (fft_engine){device, dtype, tuned};
}

uint32_t most_held(const fft_engine *engine)
{
    return values_in(engine, tiles_of(engine->device)->fft_most_bytes);
}

uint32_t usual_held(const fft_engine *engine)
{
    return values_in(engine, tiles_of(engine->device)->fft_usual_bytes);
}

uint32_t largest_group(const fft_engine *engine)
{
    return min_i64(tiles_of(engine->device)->fft_most_threads, engine->device->max_group_size);
}

uint32_t largest_prime(const fft_engine *engine)
{
    /* In double precision such a butterfly is crowded, but still beats a convolution. */
    uint32_t held = tiles_of(engine->device)->fft_most_bytes / ag_type(AG_C64)->bytes;
    return max_i64(MAX_GENERIC_PRIME, engine->tuned ? held : 0);
}

uint32_t least_lines(const fft_engine *engine)
{
    return on_host(engine) ? values_in(engine, 2 * FFT_HOST_VECTOR_BYTES) : 1;
}

/* The tuned kernel can do with local memory for half, and some gaps. */
uint32_t tile_capacity(const fft_engine *engine)
{
    if (!engine->tuned)
        return values_in(engine, FFT_TILE_BYTES(on_host(engine)));
    return min_i64((int64_t)largest_group(engine) * most_held(engine),
                   values_in(engine, tile_local_bytes(engine->device) / 9 * 16));
}
