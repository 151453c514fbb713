#include "factors.h"

#include "plugins/portable/launch.h"

enum {
    MIN_TUNED_GROUP_SIZE = 64,
    MAX_LOCAL_BYTES = 48 << 10,
    THREAD_BYTES = 256,       /* of values, that a thread of the tuned kernel holds at most */
    USUAL_TILE_BYTES = 16384, /* enough work for a group */
    /* Lines that do not lie along memory are taken side by side, in runs of so many bytes: */
    BEST_RUN_BYTES = 256,
    GOOD_RUN_BYTES = 64, /* each of several passes reaches this */
    LEAST_RUN = 4,       /* lines; a single pass may go down to this */
};

/* Smaller jobs do not repay modules of their own. Larger ones would need too many groups. */
#define MIN_TUNED_VALUES ((int64_t)1 << 19)
#define MAX_TUNED_VALUES ((int64_t)1 << 32)

static const int primes[] = {13, 11, 7, 5, 3, 2};

fft_engine choose_engine(const ag_device *device, ag_dtype dtype, int64_t values)
{
    bool tuned = usual_group_size(device) >= MIN_TUNED_GROUP_SIZE && values >= MIN_TUNED_VALUES &&
                 values < MAX_TUNED_VALUES;
    return (fft_engine){device, dtype, tuned};
}

bool is_smooth(int64_t length)
{
    for (size_t i = 0; i < ARRAY_LENGTH(primes); i++)
        while (length % primes[i] == 0)
            length /= primes[i];
    return length == 1;
}

int64_t convolution_length(int64_t length)
{
    int64_t needed = 2 * length - 1, power = 8;
    while (power < needed)
        power *= 2;
    if (power / 8 * 5 >= needed)
        return power / 8 * 5;
    return power / 4 * 3 >= needed ? power / 4 * 3 : power;
}

uint32_t local_bytes(const ag_device *device)
{
    return min_i64(device->local_memory_bytes, MAX_LOCAL_BYTES);
}

static bool on_host(const fft_engine *engine)
{
    return engine->device->dialect == AG_DIALECT_HOST;
}

static uint32_t values_in(const fft_engine *engine, uint32_t bytes)
{
    return bytes / ag_type(engine->dtype)->bytes;
}

static uint32_t least_lines(const fft_engine *engine)
{
    return on_host(engine) ? values_in(engine, 2 * FFT_HOST_VECTOR_BYTES) : 1;
}

/* The most values in a tile. The tuned kernel can do with local memory for half, and some gaps. */
static uint32_t tile_capacity(const fft_engine *engine)
{
    if (!engine->tuned)
        return values_in(engine, FFT_TILE_BYTES(on_host(engine)));
    uint32_t bytes = usual_group_size(engine->device) * THREAD_BYTES;
    while (bytes / 16 * 9 > local_bytes(engine->device))
        bytes /= 2;
    return values_in(engine, bytes);
}

int64_t inner_class(int64_t inner)
{
    return inner <= 2 ? inner : LEAST_RUN;
}

/* Deals the prime factors out, each to the shortest pass so far. Fails if one grows too long. */
static bool deal_factors(int64_t length, int count, int64_t limit, uint32_t *lengths)
{
    for (int pass = 0; pass < count; pass++)
        lengths[pass] = 1;
    for (size_t i = 0; i < ARRAY_LENGTH(primes); i++) {
        for (; length % primes[i] == 0; length /= primes[i]) {
            uint32_t *shortest = lengths;
            for (int pass = 1; pass < count; pass++)
                shortest = lengths[pass] < *shortest ? &lengths[pass] : shortest;
            *shortest *= primes[i];
            if (*shortest > limit)
                return false;
        }
    }
    return true;
}

int choose_passes(const fft_engine *engine, int64_t length, int64_t inner,
                  uint32_t lengths[MAX_PASSES])
{
    uint32_t capacity = tile_capacity(engine);
    if (deal_factors(length, 1, capacity / max_i64(inner_class(inner), least_lines(engine)),
                     lengths))
        return 1;
    for (int count = 2; count <= MAX_PASSES; count++)
        if (deal_factors(length, count, capacity / values_in(engine, GOOD_RUN_BYTES), lengths))
            return count;
    return 0;
}

bool is_one_pass(const fft_engine *engine, int64_t length, int64_t inner)
{
    uint32_t lengths[MAX_PASSES];
    return is_smooth(length) && choose_passes(engine, length, inner, lengths) == 1;
}

static void take_radix(fft_radices *radices, uint32_t *length, uint32_t radix)
{
    for (; *length % radix == 0; *length /= radix)
        radices->radix[radices->count++] = radix;
}

/* Powers of two come first, in the fewest stages and the most even. */
fft_radices choose_radices(const fft_engine *engine, uint32_t length)
{
    fft_radices radices = {0};
    int most_bits = !engine->tuned ? 3 : engine->dtype == AG_C64 ? 5 : 4;
    int bits = __builtin_ctz(length);
    length >>= bits;
    for (int stages = divide_up(bits, most_bits); stages > 0; stages--) {
        int taken = divide_up(bits, stages);
        radices.radix[radices.count++] = 1 << taken;
        bits -= taken;
    }
    if (engine->tuned) {
        take_radix(&radices, &length, 15);
        take_radix(&radices, &length, 9);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(primes); i++)
        take_radix(&radices, &length, primes[i]);
    return radices;
}

uint32_t choose_lines(const fft_engine *engine, const fft_form *form, int64_t line_count)
{
    int64_t wanted = values_in(engine, USUAL_TILE_BYTES) / form->length;
    if (form->load_across || form->store_across)
        wanted = max_i64(wanted, values_in(engine, BEST_RUN_BYTES));
    wanted = min_i64(wanted, tile_capacity(engine) / form->length);
    if (!engine->tuned) {
        /* A small job is spread over the device, even in short runs. */
        int64_t share = divide_up(line_count, on_host(engine) ? 1 : engine->device->compute_units);
        wanted = min_i64(wanted, min_i64(2 * share - 1, FFT_TILE_LINES));
    }
    uint32_t lines = least_lines(engine);
    while (2 * (int64_t)lines <= wanted)
        lines *= 2;
    return lines;
}
