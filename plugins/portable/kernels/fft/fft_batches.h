/* Running an end on the values of one butterfly, a batch at a time. It is for plain complex values,
 * which may be pairs of reals; the host answers no other end with a batch. */
#ifndef FFT_BATCHES_H
#define FFT_BATCHES_H

#include "fft_access.h"

#if FILTERS && defined(AG_BATCH_1)
#define INPUT_BATCH AG_BATCH_1
#elif !FILTERS && defined(AG_BATCH_0)
#define INPUT_BATCH AG_BATCH_0
#endif

#define BATCHED_0 COMPLEX
#define BATCHED_1 REAL

/* The RADIX values of `v` lie `step` apart, from `first` after the start of their signal. `pairs`
 * is the digit 0 or 1. They move round their array, so that the loop need not be unrolled for them
 * to stay in registers. */
#define RUN_BATCHES(which, pairs, v, signal, start, first, step)                                   \
    RUN_BATCHES_OF(which, pairs, v, signal, start, first, step)
#define RUN_BATCHES_OF(which, pairs, v, signal, start, first, step)                                \
    AG_BATCH_LOOP_##which for (i32 done = 0; done < RADIX; done += AG_BATCH_##which)               \
    {                                                                                              \
        COMPLEX batch[AG_BATCH_##which];                                                           \
        i32 places[AG_BATCH_##which];                                                              \
        AG_UNROLL                                                                                  \
        for (i32 i = 0; i < AG_BATCH_##which; i++) {                                               \
            batch[i] = (v)[i];                                                                     \
            places[i] = ((i32)(first) + (done + i) * (i32)(step)) * (1 + pairs);                   \
        }                                                                                          \
        AG_RUN_BATCH(which, (BATCHED_##pairs *)batch, signal, (start) * (1 + pairs), places);      \
        AG_UNROLL                                                                                  \
        for (i32 i = 0; i < RADIX; i++)                                                            \
            (v)[i] = i + AG_BATCH_##which < RADIX                                                  \
                         ? (v)[(i + AG_BATCH_##which) % RADIX]                                     \
                         : batch[(i + AG_BATCH_##which) % RADIX % AG_BATCH_##which];               \
    }

#endif
