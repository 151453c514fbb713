#include "shades.h"

#include "tools/command/digits.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct value_range {
    double least, greatest; /* of those that are finite */
    bool is_whole;
} value_range;

static value_range find_range(const host_array *array, int64_t count)
{
    value_range r = {INFINITY, -INFINITY, true};
    for (int64_t i = 0; i < count; i++) {
        double x = element_part(array, i, 0);
        if (!isfinite(x))
            continue;
        r.least = fmin(r.least, x);
        r.greatest = fmax(r.greatest, x);
        r.is_whole &= x == rint(x);
    }
    return r;
}

/* The sample that is white where values are kept as they are, or 0 where they are stretched. */
static int choose_white(ag_dtype dtype, value_range r, const write_options *options)
{
    if (options->stretches || dtype == AG_BOOL)
        return 0;
    if (dtype == AG_U8 || dtype == AG_U16)
        return dtype == AG_U8 ? UINT8_MAX : UINT16_MAX;
    if (options->white)
        return options->white;
    if (!r.is_whole || r.least < 0 || r.greatest > UINT16_MAX)
        return 0;
    return r.greatest > UINT8_MAX ? UINT16_MAX : UINT8_MAX;
}

/* From black at the least value to white at the greatest; or from 0 to 1 where they are equal. */
static double stretch(double x, value_range r)
{
    if (!(r.least < r.greatest))
        return UINT8_MAX * x;
    /* In halves, so that the range cannot overflow. */
    return UINT8_MAX * ((x / 2 - r.least / 2) / (r.greatest / 2 - r.least / 2));
}

static void warn_of_losses(const char *path, value_range r, int white, int64_t clipped)
{
    const char *remedy = "--stretch fits the values between black and white";
    if (clipped)
        command_warn("%s: %" PRId64 " values are clipped to the picture's scale of 0 to %d; %s",
                     path, clipped, white, remedy);
    else if (!r.is_whole && r.greatest < white / 10.0)
        command_warn(
            "%s is dark, as its values reach only %g on the picture's scale of 0 to %d; %s", path,
            r.greatest, white, remedy);
}

int shade(const host_array *array, const char *path, const write_options *options,
          host_array *samples)
{
    int64_t count = (int64_t)(array->bytes / ag_dtype_size(array->dtype)), clipped = 0;
    value_range range = find_range(array, count);
    int white = choose_white(array->dtype, range, options);
    *samples = *array;
    samples->dtype = white == UINT16_MAX ? AG_U16 : AG_U8;
    samples->bytes = count * ag_dtype_size(samples->dtype);
    samples->data = malloc(samples->bytes + 1);
    if (!samples->data)
        return format_out_of_memory(path);
    for (int64_t i = 0; i < count; i++) {
        double x = element_part(array, i, 0), wanted = rint(white ? x : stretch(x, range));
        double sample = fmin(fmax(wanted, 0), white ? white : UINT8_MAX); /* NaN is black */
        clipped += sample != wanted;
        if (samples->dtype == AG_U16)
            ((uint16_t *)samples->data)[i] = (uint16_t)sample;
        else
            ((uint8_t *)samples->data)[i] = (uint8_t)sample;
    }
    if (white)
        warn_of_losses(path, range, white, clipped);
    return EXIT_DONE;
}
