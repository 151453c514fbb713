/* What happens to the values where a pass turns back: they meet a response, or the fused work
 * between two transforms of opposite directions. The way back is a forward transform again. */
#ifndef FFT_TURN_H
#define FFT_TURN_H

#include "fft_access.h"

#if AG_HAS_MIDDLE

/* These round as the stores of one transform and the loads of the next would. MIDDLE_REALS says
 * that the array between those holds reals, which the transforms take in pairs. */
ALWAYS_INLINE COMPLEX run_middle(ACCESS_PARAMETER, const line *l, PLACE position, COMPLEX value)
{
    PLACE stride = io->pass->inner;
#if MIDDLE_REALS
    INDEX first = l->middle + 2 * position * stride;
    return make_complex(AG_MIDDLE(first, value.re), AG_MIDDLE(first + stride, value.im));
#else
    return AG_MIDDLE(l->middle + position * stride, value);
#endif
}

ALWAYS_INLINE COMPLEX before_middle(const access *io, COMPLEX value)
{
    return scaled(value, io->middle_scale, tuned_form.turns_forward);
}

ALWAYS_INLINE COMPLEX after_middle(COMPLEX value)
{
    return conjugate_if(value, !tuned_form.turns_forward);
}

/* Value r of the line, ready for the way back. */
ALWAYS_INLINE COMPLEX turn_value(ACCESS_PARAMETER, const line *l, PLACE r, COMPLEX value)
{
    PLACE position = l->first_in + r * (PLACE)io->pass->spacing;
    return after_middle(run_middle(ACCESS(io), l, position, before_middle(io, value)));
}

/* The same for FFT_PAIR_BINS, with values k and count - k as in store_opposites. */
ALWAYS_INLINE void turn_opposites(ACCESS_PARAMETER, const line *l, PLACE k, COMPLEX *value,
                                  COMPLEX *opposite)
{
    PLACE other = COUNT - k;
    REAL scale = io->middle_scale * DIGITS(0.5);
    mix_opposites(value, opposite, unit_root(io->tables, io->pass->real_circle, k));
    COMPLEX bin = run_middle(ACCESS(io), l, k, scaled(*value, scale, 0));
    COMPLEX far = other == k ? bin : run_middle(ACCESS(io), l, other, scaled(*opposite, scale, 0));
    *value = conjugate(join_bins(io, k, bin, far));
    *opposite = conjugate(join_bins(io, k ? other : 0, far, bin));
}

#else

/* Where the factor for the line's value 0 lies in the response. */
ALWAYS_INLINE INDEX find_response(const access *io, const line *l)
{
    const fft_pass *pass = io->pass;
    INDEX rows = FORM_OF(pass).convolves ? 1 : pass->responses;
    INDEX row = rows == 1 ? 0 : l->signal < rows ? l->signal : l->signal % rows;
    return row * (INDEX)pass->count + l->first_in;
}

/* Value r of that line, filtered and ready for the way back. Bluestein's response comes conjugated.
 */
ALWAYS_INLINE COMPLEX respond(ACCESS_PARAMETER, INDEX start, PLACE r, COMPLEX value)
{
    const fft_pass *pass = io->pass;
#if FILTERS && AG_HAS_PROLOGUE_0
    COMPLEX w = AG_LOAD(0, 0, start + r * (PLACE)pass->spacing);
#else
    COMPLEX w = ((AG_GLOBAL const COMPLEX *)io->response + start)[r * (PLACE)pass->spacing];
#endif
    return multiply(conjugate(value), conjugate_if(w, !FORM_OF(pass).convolves));
}

#endif

#endif
