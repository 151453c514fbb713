/* Where a group's lines are one run of an array, the tuned kernel may copy that run through local
 * memory, so that device memory is touched in order whatever order the butterflies want.
 *
 * STAGED_IN, STAGED_OUT      the array's pitch, or 0 if it is not staged
 * IN_ELEMENT, OUT_ELEMENT    what that counts: REAL or COMPLEX */
#ifndef FFT_STAGING_H
#define FFT_STAGING_H

#include "fft_access.h"

/* Of the tile's lines, those that exist. */
ALWAYS_INLINE u32 lines_in_tile(const access *io)
{
    INDEX left = (INDEX)io->pass->line_count - io->tile * LINES;
    return left < LINES ? (u32)left : LINES;
}

ALWAYS_INLINE u32 staged_place(u32 element, u32 pitch)
{
    return element + element / pitch * (STAGED_PITCH(pitch) - pitch);
}

/* Where loads find the input, and where stores put the output. */
#if STAGED_IN
#define STAGED_INPUT(in, shared) shared
#else
#define STAGED_INPUT(in, shared) in
#endif

#if STAGED_OUT
#define STAGED_OUTPUT(out, shared) shared
#else
#define STAGED_OUTPUT(out, shared) out
#endif

/* Spare lines are zero. */
ALWAYS_INLINE void stage_input(ACCESS_PARAMETER, AG_GLOBAL const char *in, AG_LOCAL char *shared)
{
#if STAGED_IN
    u32 count = lines_in_tile(io) * STAGED_IN, thread = AG_LOCAL_ID % GROUP_SIZE;
    INDEX own = io->tile * (LINES * STAGED_IN) + thread;
    AG_UNROLL
    for (u32 start = 0; start < LINES * STAGED_IN; start += GROUP_SIZE) {
        IN_ELEMENT value = {0};
        if (start + thread < count)
#if !HAS_PROLOGUE
            value = ((AG_GLOBAL const IN_ELEMENT *)in + own)[start];
#elif IN_REALS
            value = FROM_PROLOGUE_REAL(own + start);
#else
            value = FROM_PROLOGUE_COMPLEX(own + start);
#endif
        if (start + thread < LINES * STAGED_IN)
            ((AG_LOCAL IN_ELEMENT *)shared)[staged_place(start + thread, STAGED_IN)] = value;
    }
    PASS_BARRIER();
#endif
}

#if !AG_EPILOGUE_REDUCES
ALWAYS_INLINE void flush_output(ACCESS_PARAMETER, AG_GLOBAL char *out, AG_LOCAL const char *shared)
{
#if STAGED_OUT
    u32 count = lines_in_tile(io) * STAGED_OUT, thread = AG_LOCAL_ID % GROUP_SIZE;
    INDEX own = io->tile * (LINES * STAGED_OUT) + thread;
    AG_BARRIER();
    AG_UNROLL
    for (u32 start = 0; start < LINES * STAGED_OUT; start += GROUP_SIZE) {
        if (start + thread >= count)
            continue;
        OUT_ELEMENT value =
            ((AG_LOCAL const OUT_ELEMENT *)shared)[staged_place(start + thread, STAGED_OUT)];
#if !AG_HAS_EPILOGUE
        ((AG_GLOBAL OUT_ELEMENT *)out + own)[start] = value;
#elif OUT_REALS
        TO_EPILOGUE_REAL(own + start, value);
#else
        TO_EPILOGUE_COMPLEX(own + start, value);
#endif
    }
#endif
}
#endif

#endif
