/* Choosing the lines that a group takes, and its number of threads. */
#include "tile.h"

#include "plugins/portable/launch.h"

enum {
    GROUP_GRAIN = 32,
    USUAL_TILE_BYTES = 16384, /* enough work for a group */
    BEST_RUN_BYTES = 256, /* of lines that do not lie along memory, and are taken side by side */
};

/* The largest power of two that is wanted and fits. */
static uint32_t usual_lines(const fft_engine *engine, const fft_form *form, int64_t most)
{
    int64_t wanted = values_in(engine, USUAL_TILE_BYTES) / form->length;
    if (form->load_across || form->store_across)
        wanted = max_i64(wanted, values_in(engine, BEST_RUN_BYTES));
    wanted = min_i64(min_i64(wanted, most), tile_capacity(engine) / form->length);
    uint32_t lines = least_lines(engine);
    while (2 * (int64_t)lines <= wanted)
        lines *= 2;
    return lines;
}

/* The lines that a group's threads can take, with about `held` values each. */
static uint32_t lines_for(const fft_radices *radices, uint32_t length, uint32_t group_size,
                          uint32_t held)
{
    for (int i = 0; i < radices->count; i++)
        held = max_i64(held, radices->radix[i]);
    uint32_t values = held;
    for (int i = 0; i < radices->count; i++)
        values = min_i64(values, (held + held / 8) / radices->radix[i] * radices->radix[i]);
    return values * group_size / length;
}

/* The values that threads handle for each line, those of the idle ones included. */
static double work_per_line(const fft_radices *radices, uint32_t length, fft_tile tile)
{
    int64_t work = 0;
    for (int i = 0; i < radices->count; i++) {
        int64_t round = (int64_t)tile.group_size * radices->radix[i];
        work += divide_up((int64_t)length * tile.lines, round) * round;
    }
    return (double)work / tile.lines;
}

/* The smallest group that holds these lines, or else the largest. */
static fft_tile tile_of_lines(const fft_engine *engine, const fft_radices *radices, uint32_t length,
                              uint32_t lines)
{
    uint32_t size = MIN_TUNED_GROUP_SIZE;
    while (size + GROUP_GRAIN <= largest_group(engine) &&
           lines_for(radices, length, size, usual_held(engine)) < lines)
        size += GROUP_GRAIN;
    return (fft_tile){lines, size};
}

/* Any number of lines may lie along memory: takes that which leaves the fewest threads idle. */
static fft_tile tile_along(const fft_engine *engine, const fft_radices *radices, uint32_t length)
{
    const double worthwhile = 0.95; /* a larger group must save this much */
    uint32_t held = usual_held(engine);
    uint32_t most_lines = values_in(engine, 2 * USUAL_TILE_BYTES) / length;
    fft_tile best = tile_of_lines(engine, radices, length, 1);
    for (uint32_t size = best.group_size; size <= usual_group_size(engine->device);
         size += GROUP_GRAIN) {
        fft_tile tile = {min_i64(lines_for(radices, length, size, held), most_lines), size};
        if (tile.lines > best.lines &&
            (size == best.group_size || work_per_line(radices, length, tile) <
                                            worthwhile * work_per_line(radices, length, best)))
            best = tile;
    }
    return best;
}

fft_tile choose_tile(const fft_engine *engine, const fft_form *form, const fft_radices *radices,
                     int64_t line_count)
{
    if (!engine->tuned) {
        /* A small job is spread over the device, even in short runs. */
        int64_t share = divide_up(line_count, on_host(engine) ? 1 : engine->device->compute_units);
        return (fft_tile){usual_lines(engine, form, min_i64(2 * share - 1, FFT_TILE_LINES)),
                          usual_group_size(engine->device)};
    }
    if (form->load_across || form->store_across)
        return tile_of_lines(engine, radices, form->length, usual_lines(engine, form, INT64_MAX));
    return tile_along(engine, radices, form->length);
}

fft_tile make_room(const fft_engine *engine, fft_tile tile)
{
    if (most_held(engine) >= 2 * usual_held(engine))
        return tile;
    if (tile.lines > 1)
        return (fft_tile){tile.lines / 2, tile.group_size};
    return (fft_tile){1, min_i64(2 * tile.group_size, largest_group(engine))};
}

static uint32_t group_size_for(int64_t threads, uint32_t most)
{
    return max_i64(MIN_TUNED_GROUP_SIZE,
                   min_i64(divide_up(threads, GROUP_GRAIN) * GROUP_GRAIN, most));
}

/* A module's key may not depend on the device's units, or no pack would hold it. */
fft_tile choose_small_tile(const fft_engine *engine, const fft_form *form, int64_t line_count)
{
    enum { ENOUGH_GROUPS = 128, HELD = 8 };
    int64_t most = max_i64(line_count / ENOUGH_GROUPS, GROUP_GRAIN * HELD / form->length);
    uint32_t lines = usual_lines(engine, form, most);
    return (fft_tile){
        lines, group_size_for(lines * form->length / HELD, usual_group_size(engine->device))};
}

fft_tile choose_joining_tile(const fft_engine *engine, uint32_t length, uint32_t radix,
                             uint32_t rows)
{
    int64_t butterflies = length / radix, most = largest_group(engine);
    int64_t rounds = max_i64(divide_up(butterflies, most), usual_held(engine) / (rows * radix));
    return (fft_tile){rows, group_size_for(divide_up(butterflies, rounds), most)};
}
