/* How a pass loads and stores the values of its lines. All that surrounds the butterflies happens
 * here: real signals, the twiddles between passes, Bluestein's factors, direction and scale. */
#ifndef FFT_ACCESS_H
#define FFT_ACCESS_H

#include "fft_cosines.h"

/* Every FFT kernel takes these. */
#define FFT_PARAMETERS                                                                             \
    AG_GLOBAL const char *in_buffer, AG_GLOBAL char *out_buffer, AG_GLOBAL const COMPLEX *tables,  \
        AG_GLOBAL const char *response_buffer, fft_pass pass, REAL scale

/* A pass may run in place, so its barriers order device memory too. */
#ifdef AG_ON_OPENCL
#define PASS_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define PASS_BARRIER() AG_BARRIER()
#endif

/* Only a tuned module has the code of a cosine transform. */
#ifndef COSINE_TYPE
#define COSINE_TYPE 0
#endif

typedef struct access {
    const fft_pass *pass;
    AG_GLOBAL const char *in;
    AG_GLOBAL char *out;
    AG_GLOBAL const COMPLEX *tables;
    REAL scale;
    AG_GLOBAL const char *response;
    b8 is_returning; /* generic kernel: it loads the conjugate spectrum that it stored before */
} access;

#define FFT_ACCESS                                                                                 \
    {                                                                                              \
        &pass, in_buffer + pass.in_offset, out_buffer + pass.out_offset, tables, scale,            \
            response_buffer + pass.response_offset, 0                                              \
    }

typedef struct line {
    INDEX in, out;             /* where its signal starts in the arrays */
    INDEX first_in, first_out; /* the positions of its value 0 in the signal */
    INDEX turn;                /* its value r is loaded times root r * turn */
} line;

/* Lines are numbered by (outer, first_in, inner). */
ALWAYS_INLINE line find_line(const fft_pass *pass, INDEX number)
{
    INDEX inner = pass->inner, spacing = pass->spacing, done = pass->done;
    INDEX outer = number / inner / spacing;
    line l;
    l.in = outer * pass->in_pitch * inner + number % inner;
    l.out = outer * pass->out_pitch * inner + number % inner;
    l.first_in = number / inner % spacing;
    INDEX k = l.first_in % done;
    l.first_out = (l.first_in - k) * pass->form.length + k;
    l.turn = k * pass->still_to_do;
    return l;
}

/* The pass's line as that of a cosine transform, whose FFT is this one pass. */
ALWAYS_INLINE cosine_line as_cosines(const access *io, const line *l)
{
    const fft_pass *pass = io->pass;
    u32 length = pass->form.length;
    u32 n = COSINE_TYPE > 1 ? 2 * length : pass->form.cosines.is_sine ? length - 1 : length + 1;
    cosine_line c = {(AG_GLOBAL const REAL *)io->in + l->in,
                     (AG_GLOBAL REAL *)io->out + l->out,
                     n,
                     (INDEX)pass->inner,
                     pass->form.cosines,
                     1,
                     io->tables,
                     pass->cosine_circle};
    return c;
}

/* What a line's spectrum is multiplied by, where the pass returns. */
ALWAYS_INLINE AG_GLOBAL const COMPLEX *find_response(const access *io, const line *l)
{
    INDEX count = io->pass->response_count;
    INDEX first = count == io->pass->form.length ? 0 : l->in < count ? l->in : l->in % count;
    return (AG_GLOBAL const COMPLEX *)io->response + first;
}

/* The spectrum of a real signal's pairs, from that of the signal, and back: mixes bin k with its
 * opposite, where w is root k or its conjugate. Gives twice the result, in both. */
ALWAYS_INLINE void mix_opposites(COMPLEX *bin, COMPLEX *opposite, COMPLEX w)
{
    COMPLEX even = make_complex(bin->re + opposite->re, bin->im - opposite->im);
    COMPLEX odd = multiply(make_complex(bin->im + opposite->im, opposite->re - bin->re), w);
    *bin = make_complex(even.re + odd.re, even.im + odd.im);
    *opposite = make_complex(even.re - odd.re, odd.im - even.im);
}

ALWAYS_INLINE COMPLEX read_bins(const access *io, const line *l, INDEX position)
{
    const fft_pass *pass = io->pass;
    AG_GLOBAL const COMPLEX *bins = (AG_GLOBAL const COMPLEX *)io->in + l->in;
    INDEX other = pass->in_count - position;
    if (pass->form.source == FFT_ODD_BINS) {
        COMPLEX bin = bins[(INDEX)((position < other ? position : other) * pass->inner)];
        return make_complex(bin.re, position == 0 ? 0 : position < other ? bin.im : -bin.im);
    }
    cosine_line c = as_cosines(io, l);
    COMPLEX bin = COSINE_TYPE ? get_bin(&c, position) : bins[position * (INDEX)pass->inner];
    COMPLEX opposite =
        COSINE_TYPE ? get_bin(&c, pass->form.length - position) : bins[other * (INDEX)pass->inner];
    if (position == 0)
        bin.im = opposite.im = 0;
    COMPLEX w = unit_root(io->tables, pass->real_circle, position);
    mix_opposites(&bin, &opposite, make_complex(-w.re, w.im));
    return bin;
}

ALWAYS_INLINE COMPLEX read_value(const access *io, const line *l, u32 r, INDEX position)
{
    const fft_pass *pass = io->pass;
    AG_GLOBAL const REAL *reals = (AG_GLOBAL const REAL *)io->in + l->in;
    INDEX inner = pass->inner, at = l->first_in * inner + r * (pass->spacing * inner);
    cosine_line c = as_cosines(io, l);
    if (COSINE_TYPE == 1 || COSINE_TYPE == 2)
        return make_complex(get_sample(&c, 2 * position), get_sample(&c, 2 * position + 1));
    if (COSINE_TYPE == 4)
        return get_turned(&c, position);
    if (pass->form.source == FFT_COMPLEX)
        return ((AG_GLOBAL const COMPLEX *)io->in)[l->in + at];
    if (pass->form.source == FFT_REAL)
        return make_complex(reals[at], 0);
    if (pass->form.source == FFT_REAL_PAIRS)
        return make_complex(reals[2 * at], reals[2 * at + inner]);
    return read_bins(io, l, position);
}

ALWAYS_INLINE COMPLEX load_value(const access *io, const line *l, u32 r)
{
    const fft_pass *pass = io->pass;
    INDEX position = l->first_in + r * pass->spacing;
    if (pass->form.chirps && position >= (INDEX)pass->in_count)
        return make_complex(0, 0);
    COMPLEX value = read_value(io, l, r, position);
    if (io->is_returning)
        return multiply(value, conjugate(find_response(io, l)[position]));
    if (pass->form.is_later)
        return multiply(value, unit_root(io->tables, pass->circle, r * l->turn));
    value.im = pass->conjugates_in ? -value.im : value.im;
    return pass->form.chirps ? multiply(value, io->tables[pass->chirp + position]) : value;
}

ALWAYS_INLINE void store_value(const access *io, const line *l, u32 r, COMPLEX value)
{
    const fft_pass *pass = io->pass;
    INDEX position = l->first_out + r * pass->done;
    if (pass->form.cuts && position >= (INDEX)pass->out_count)
        return;
    if (pass->form.weights)
        value = multiply(conjugate(value), io->tables[pass->weights + position]);
    value.re *= io->scale;
    value.im *= pass->conjugates_out ? -io->scale : io->scale;

    AG_GLOBAL REAL *reals = (AG_GLOBAL REAL *)io->out + l->out;
    INDEX inner = pass->inner, at = l->first_out * inner + r * (pass->done * inner);
    cosine_line c = as_cosines(io, l);
    if (COSINE_TYPE == 3) {
        put_sample(&c, 2 * position, value.re);
        put_sample(&c, 2 * position + 1, value.im);
    } else if (COSINE_TYPE == 4) {
        put_turned(&c, position, value);
    } else if (pass->form.sink == FFT_COMPLEX) {
        ((AG_GLOBAL COMPLEX *)io->out)[l->out + at] = value;
    } else if (pass->form.sink == FFT_REAL) {
        reals[at] = value.re;
    } else {
        reals[2 * at] = value.re;
        reals[2 * at + inner] = value.im;
    }
}

/* For FFT_EVEN_BINS, in place of store_value: takes values k and out_count - k of a whole signal,
 * for k up to half of that count. Value out_count is value 0. */
ALWAYS_INLINE void store_opposites(const access *io, const line *l, INDEX k, COMPLEX value,
                                   COMPLEX opposite)
{
    const fft_pass *pass = io->pass;
    AG_GLOBAL COMPLEX *bins = (AG_GLOBAL COMPLEX *)io->out + l->out;
    REAL scale = io->scale * DIGITS(0.5);
    mix_opposites(&value, &opposite, unit_root(io->tables, pass->real_circle, k));
    if (COSINE_TYPE) {
        cosine_line c = as_cosines(io, l);
        c.scale = scale;
        put_bin(&c, pass->form.length - k, opposite);
        put_bin(&c, k, value);
        return;
    }
    bins[(INDEX)((pass->out_count - k) * pass->inner)] =
        make_complex(opposite.re * scale, opposite.im * scale);
    bins[k * (INDEX)pass->inner] = make_complex(value.re * scale, value.im * scale);
}

#endif
