/* Random inputs that never travel: each element is a hash of its position, which the device and the
 * host work out alike. */
#ifndef BENCH_INPUTS_H
#define BENCH_INPUTS_H

#include "cases.h"

#define HASH_FIRST 0x7feb352dU
#define HASH_SECOND 0x846ca68bU
#define HASH_SCALE 4.6e-10 /* takes an int32 to just inside -1 to 1, filling the mantissa */

/* Each part of each input has a stream of its own. */
static inline uint32_t stream_start(int input, int part)
{
    return (uint32_t)(2 * input + part + 1) << 28;
}

static inline double hashed(ag_dtype dtype, uint32_t h)
{
    h = (h ^ (h >> 16)) * HASH_FIRST;
    h = (h ^ (h >> 15)) * HASH_SECOND;
    int32_t number = (int32_t)(h ^ (h >> 16));
    if (dtype == AG_F64 || dtype == AG_C128)
        return number * HASH_SCALE;
    float single = (float)number * (float)HASH_SCALE;
    return dtype == AG_F32 || dtype == AG_C64 ? single : (double)creall(rounded(dtype, single));
}

static inline double input_part(const bench_case *what, int input, int part, int64_t position)
{
    if (part && what->dtype != AG_C64 && what->dtype != AG_C128)
        return 0;
    return hashed(what->dtype, stream_start(input, part) + (uint32_t)position);
}

/* On failure too, the caller releases what was made. */
ag_status make_inputs(operands *o);
void release_inputs(operands *o);

#endif
