/* Where a group's lines are one run of an array, the tuned kernel may copy that run through local
 * memory, so that device memory is touched in order whatever order the butterflies want.
 *
 * STAGED_IN, STAGED_OUT      the array's pitch, or 0 if it is not staged
 * IN_ELEMENT, OUT_ELEMENT    what that counts: REAL or COMPLEX */
#ifndef FFT_STAGING_H
#define FFT_STAGING_H

#include "fft_access.h"

/* Of the elements of the group's lines, those that exist. */
ALWAYS_INLINE u32 elements_in_run(const fft_pass *pass, u32 pitch)
{
    INDEX left = (INDEX)pass->line_count - (INDEX)AG_GROUP_ID * LINES;
    return (left < LINES ? (u32)left : LINES) * pitch;
}

ALWAYS_INLINE u32 staged_place(u32 element, u32 pitch)
{
    return element + element / pitch * (STAGED_PITCH(pitch) - pitch);
}

/* Returns where loads find the input. Spare lines are zero. */
ALWAYS_INLINE IN_SPACE const char *stage_input(const fft_pass *pass, AG_GLOBAL const char *in,
                                               AG_LOCAL char *shared)
{
#if STAGED_IN
    u32 count = elements_in_run(pass, STAGED_IN), thread = AG_LOCAL_ID % GROUP_SIZE;
    AG_GLOBAL const IN_ELEMENT *own =
        (AG_GLOBAL const IN_ELEMENT *)in + (INDEX)AG_GROUP_ID * (LINES * STAGED_IN) + thread;
    AG_UNROLL
    for (u32 start = 0; start < LINES * STAGED_IN; start += GROUP_SIZE) {
        IN_ELEMENT value = {0};
        if (start + thread < count)
            value = own[start];
        if (start + thread < LINES * STAGED_IN)
            ((AG_LOCAL IN_ELEMENT *)shared)[staged_place(start + thread, STAGED_IN)] = value;
    }
    PASS_BARRIER();
    return shared;
#else
    return in;
#endif
}

/* Where stores put the output. */
ALWAYS_INLINE OUT_SPACE char *stage_output(AG_GLOBAL char *out, AG_LOCAL char *shared)
{
#if STAGED_OUT
    return shared;
#else
    return out;
#endif
}

ALWAYS_INLINE void flush_output(const fft_pass *pass, AG_GLOBAL char *out,
                                AG_LOCAL const char *shared)
{
#if STAGED_OUT
    u32 count = elements_in_run(pass, STAGED_OUT), thread = AG_LOCAL_ID % GROUP_SIZE;
    AG_GLOBAL OUT_ELEMENT *own =
        (AG_GLOBAL OUT_ELEMENT *)out + (INDEX)AG_GROUP_ID * (LINES * STAGED_OUT) + thread;
    AG_BARRIER();
    AG_UNROLL
    for (u32 start = 0; start < LINES * STAGED_OUT; start += GROUP_SIZE)
        if (start + thread < count)
            own[start] =
                ((AG_LOCAL const OUT_ELEMENT *)shared)[staged_place(start + thread, STAGED_OUT)];
#endif
}

#endif
