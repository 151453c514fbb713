/* Factoring a length into passes, and a pass into stages. */
#include "factors.h"

#include "plugins/portable/launch.h"

enum {
    MAX_RADIX = 32,
    FREE_STAGES = 3, /* whose exchanges hide behind the traffic of device memory */
    LEAST_RUN = 4, /* lines that do not lie along memory are taken side by side: so many at least */
};

static const uint32_t primes[] = {31, 29, 23, 19, 17, 13, 11, 7, 5, 3, 2};

/* Passes */

bool is_smooth(const fft_engine *engine, int64_t length)
{
    uint32_t largest = largest_prime(engine);
    for (size_t i = 0; i < ARRAY_LENGTH(primes); i++)
        while (primes[i] <= largest && length % primes[i] == 0)
            length /= primes[i];
    return length == 1;
}

int64_t padded_length(const fft_engine *engine, int64_t length)
{
    static const int sixteenths[] = {10, 12, 16}; /* a tighter fit would lose accuracy */
    if (is_smooth(engine, length))
        return length;
    int64_t needed = 2 * length - 1, unit = 1;
    while (16 * unit < needed)
        unit *= 2;
    const int *count = sixteenths;
    while (*count * unit < needed)
        count++;
    return *count * unit;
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
        if (deal_factors(length, count, capacity / LEAST_RUN, lengths))
            return count;
    return 0;
}

bool is_one_pass(const fft_engine *engine, int64_t length, int64_t inner)
{
    uint32_t lengths[MAX_PASSES];
    return choose_passes(engine, padded_length(engine, length), inner, lengths) == 1;
}

/* Stages */

static void take_radix(fft_radices *radices, uint32_t *length, uint32_t radix)
{
    for (; *length % radix == 0; *length /= radix)
        radices->radix[radices->count++] = radix;
}

/* Powers of two come first, in the fewest stages and the most even. */
static fft_radices generic_radices(uint32_t length)
{
    enum { MOST_BITS = 3 };
    fft_radices radices = {0};
    int bits = __builtin_ctz(length);
    length >>= bits;
    for (int stages = divide_up(bits, MOST_BITS); stages > 0; stages--) {
        int taken = divide_up(bits, stages);
        radices.radix[radices.count++] = 1 << taken;
        bits -= taken;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(primes); i++)
        take_radix(&radices, &length, primes[i]);
    return radices;
}

/* Writes `length` as `count` falling factors up to `largest`, each as small as it can be. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_STAGES. */
static bool split_evenly(uint32_t length, int count, uint32_t largest, uint8_t *factors)
{
    if (count == 0)
        return length == 1;
    for (*factors = 2; *factors <= largest; ++*factors)
        if (length % *factors == 0 &&
            split_evenly(length / *factors, count - 1, *factors, factors + 1))
            return true;
    return false;
}

/* Odd radices come first, where their strides meet all banks of local memory. */
static fft_radices fewest_radices(uint32_t length, uint32_t held)
{
    fft_radices radices = {0};
    uint32_t largest = min_i64(held, MAX_RADIX);
    for (size_t i = 0; primes[i] > largest; i++)
        take_radix(&radices, &length, primes[i]);
    uint8_t factors[MAX_STAGES];
    int count = 0;
    while (!split_evenly(length, count, largest, factors))
        count++;
    for (int parity = 1; parity >= 0; parity--)
        for (int i = 0; i < count; i++)
            if (factors[i] % 2 == parity)
                radices.radix[radices.count++] = factors[i];
    return radices;
}

/* Smaller radices leave registers for more groups at once. */
fft_radices choose_radices(const fft_engine *engine, uint32_t length, bool has_more_stages)
{
    if (!engine->tuned)
        return generic_radices(length);
    fft_radices smaller = fewest_radices(length, usual_held(engine));
    return !has_more_stages && smaller.count <= FREE_STAGES
               ? smaller
               : fewest_radices(length, most_held(engine));
}

fft_radices reverse_radices(fft_radices radices)
{
    fft_radices reversed = {.count = radices.count};
    for (int i = 0; i < radices.count; i++)
        reversed.radix[i] = radices.radix[radices.count - 1 - i];
    return reversed;
}

/* The fewest rows that leave a pass with long runs, or else the most that leave one pass. A thread
 * of the last stage holds a butterfly of each row. */
uint32_t choose_joined_rows(const fft_engine *engine, int64_t row_length, int64_t column_length)
{
    enum { GOOD_RUN_BYTES = 64, MOST_ROWS = 8 };
    int64_t tile = (int64_t)usual_group_size(engine->device) * most_held(engine);
    int64_t good_length = tile / values_in(engine, GOOD_RUN_BYTES);
    if (!engine->tuned || column_length <= good_length || 2 * row_length > tile ||
        !is_smooth(engine, row_length) || !is_smooth(engine, column_length))
        return 1;
    fft_radices radices = choose_radices(engine, row_length, false);
    uint32_t last = radices.count < 2 ? 0 : radices.radix[radices.count - 1], best = 1;
    if (!last || row_length / last < MIN_TUNED_GROUP_SIZE / 2)
        return 1;
    for (uint32_t rows = 2; rows <= MOST_ROWS && column_length / best > good_length; rows++)
        if (column_length % rows == 0 && rows * row_length <= tile &&
            rows * last <= most_held(engine) &&
            is_one_pass(engine, column_length / rows, LEAST_RUN))
            best = rows;
    return best;
}
