/* Reading the input and writing the output, which a tuned module may leave to fused work.
 *
 * Each macro takes an array, where a signal starts in it, and a place from there. The module
 * defines IN_PAIRS and OUT_PAIRS, which say that a complex value stands for two of the operand's
 * reals, and IN_REALS and OUT_REALS, which say that the array is read or written as reals. */
#ifndef FFT_OPERANDS_H
#define FFT_OPERANDS_H

#include "../fused/fused_ends.h"
#include "fft_numbers.h"

/* A filter's first input is its response. */
#if FILTERS
#define INPUT_END 1
#define HAS_PROLOGUE AG_HAS_PROLOGUE_1
#else
#define INPUT_END 0
#define HAS_PROLOGUE AG_HAS_PROLOGUE_0
#endif

#if HAS_PROLOGUE
ALWAYS_INLINE COMPLEX run_prologue(INDEX position AG_ENDS_PARAMETERS)
{
#if IN_PAIRS
    REAL pair[2];
    AG_LOAD_RUN(INPUT_END, pair, 2 * position);
    return make_complex(pair[0], pair[1]);
#elif IN_REALS
    return make_complex(AG_LOAD(INPUT_END, 0, position), 0);
#else
    return AG_LOAD(INPUT_END, 0, position);
#endif
}
#endif

#if AG_HAS_EPILOGUE && !AG_EPILOGUE_REDUCES
ALWAYS_INLINE void run_epilogue(INDEX position, COMPLEX value AG_ENDS_PARAMETERS)
{
#if OUT_PAIRS
    REAL pair[2] = {value.re, value.im};
    AG_STORE_RUN(2 * position, pair);
#elif OUT_REALS
    AG_STORE(0, position, value.re);
#else
    AG_STORE(0, position, value);
#endif
}
#endif

#define FROM_PROLOGUE_COMPLEX(position) run_prologue(position AG_ENDS_ARGUMENTS)
#define FROM_PROLOGUE_REAL(position) FROM_PROLOGUE_COMPLEX(position).re
#define TO_EPILOGUE_COMPLEX(position, value) run_epilogue(position, value AG_ENDS_ARGUMENTS)
#define TO_EPILOGUE_REAL(position, value) TO_EPILOGUE_COMPLEX(position, make_complex(value, 0))

/* A staged array meets its end where it is copied: see fft_staging.h. */
#if HAS_PROLOGUE && !STAGED_IN
#define READ(type, array, start, place) FROM_PROLOGUE_##type((start) + (place))
#else
#define READ(type, array, start, place) ((IN_SPACE const type *)(array) + (start))[place]
#endif

#if AG_HAS_EPILOGUE && !AG_EPILOGUE_REDUCES && !STAGED_OUT
#define WRITE(type, array, start, place, value) TO_EPILOGUE_##type((start) + (place), value)
#else
#define WRITE(type, array, start, place, value) ((OUT_SPACE type *)(array) + (start))[place] = value
#endif

#endif
