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
#ifndef LOADED_COSINES
#define LOADED_COSINES 0
#define STORED_COSINES 0
#endif

typedef struct access {
    const fft_pass *pass;
    IN_SPACE const char *in;
    OUT_SPACE char *out;
    AG_GLOBAL const COMPLEX *tables;
    REAL scale;
    AG_GLOBAL const char *response;
} access;

#define FFT_ACCESS(in, out)                                                                        \
    {                                                                                              \
        &pass, in, out, tables, scale, response_buffer + pass.response_offset                      \
    }

typedef struct line {
    INDEX signal;              /* its number, where inner is 1 */
    INDEX in, out;             /* where its signal starts in the arrays */
    PLACE first_in, first_out; /* the positions of its value 0 in the signal */
    INDEX turn;                /* see pass_twiddle */
} line;

/* Lines are numbered by (outer, first_in, inner). */
ALWAYS_INLINE line find_line(const fft_pass *pass, INDEX number)
{
    INDEX inner = pass->inner, spacing = pass->spacing, done = pass->done;
    INDEX outer = number / inner / spacing;
    line l;
    l.signal = outer;
    l.in = outer * pass->in_pitch * inner + number % inner;
    l.out = outer * pass->out_pitch * inner + number % inner;
    INDEX first = number / inner % spacing, k = first % done, kept = FORM_OF(pass).returns ? 0 : k;
    l.first_in = first;
    l.first_out = (first - kept) * FORM_OF(pass).length + kept;
    l.turn = k * pass->still_to_do;
    return l;
}

/* The line's signal as that of a cosine transform. */
ALWAYS_INLINE cosine_line as_cosines(const access *io, const line *l, REAL scale)
{
    const fft_pass *pass = io->pass;
    cosine_line c = {(IN_SPACE const REAL *)io->in + l->in,
                     (OUT_SPACE REAL *)io->out + l->out,
                     (PLACE)FORM_OF(pass).cosine_length,
                     (PLACE)pass->inner,
                     FORM_OF(pass).cosines,
                     scale,
                     io->tables,
                     pass->cosine_circle};
    return c;
}

/* Where the pass returns: the factor for value 0 of a line's spectrum. */
ALWAYS_INLINE AG_GLOBAL const COMPLEX *find_response(const access *io, const line *l)
{
    const fft_pass *pass = io->pass;
    INDEX rows = FORM_OF(pass).convolves ? 1 : pass->responses;
    INDEX row = rows == 1 ? 0 : l->signal < rows ? l->signal : l->signal % rows;
    return (AG_GLOBAL const COMPLEX *)io->response + row * (INDEX)pass->count + l->first_in;
}

/* Value r of that spectrum, filtered and ready for the way back, which is a forward transform of
 * conjugates. Bluestein's response comes conjugated. */
ALWAYS_INLINE COMPLEX respond(const fft_pass *pass, AG_GLOBAL const COMPLEX *response, PLACE r,
                              COMPLEX value)
{
    COMPLEX w = response[r * (PLACE)pass->spacing];
    return multiply(conjugate(value), FORM_OF(pass).convolves ? w : conjugate(w));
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

ALWAYS_INLINE REAL read_real(const access *io, const line *l, PLACE position)
{
    cosine_line c = as_cosines(io, l, 1);
    return LOADED_COSINES ? get_sample(&c, position) : c.in[position * c.stride];
}

ALWAYS_INLINE COMPLEX read_bin(const access *io, const line *l, PLACE k)
{
    cosine_line c = as_cosines(io, l, 1);
    return LOADED_COSINES ? get_bin(&c, k)
                          : ((IN_SPACE const COMPLEX *)io->in + l->in)[k * c.stride];
}

ALWAYS_INLINE COMPLEX read_from_bins(const access *io, const line *l, PLACE position)
{
    const fft_pass *pass = io->pass;
    PLACE other = (PLACE)pass->count - position;
    if (FORM_OF(pass).source == FFT_HALF_BINS) {
        COMPLEX bin = read_bin(io, l, position < other ? position : other);
        b8 is_real = position == 0 || position == other;
        return make_complex(bin.re, is_real ? 0 : position < other ? bin.im : -bin.im);
    }
    COMPLEX bin = read_bin(io, l, position), opposite = read_bin(io, l, other);
    if (position == 0)
        bin.im = opposite.im = 0;
    COMPLEX w = unit_root(io->tables, pass->real_circle, position);
    mix_opposites(&bin, &opposite, make_complex(-w.re, w.im));
    return bin;
}

ALWAYS_INLINE COMPLEX read_value(const access *io, const line *l, PLACE r, PLACE position)
{
    const fft_pass *pass = io->pass;
    cosine_line c = as_cosines(io, l, 1);
    if (LOADED_COSINES == 4)
        return get_turned(&c, position);
    if (FORM_OF(pass).source == FFT_COMPLEX)
        return ((IN_SPACE const COMPLEX *)io->in +
                l->in)[l->first_in * c.stride + r * ((PLACE)pass->spacing * c.stride)];
    if (FORM_OF(pass).source == FFT_REAL)
        return make_complex(read_real(io, l, position), 0);
    if (FORM_OF(pass).source == FFT_REAL_PAIRS)
        return make_complex(read_real(io, l, 2 * position), read_real(io, l, 2 * position + 1));
    return read_from_bins(io, l, position);
}

/* What value r of the line is multiplied by, where other passes came before. */
ALWAYS_INLINE COMPLEX pass_twiddle(const access *io, const line *l, u32 r)
{
    return unit_root(io->tables, io->pass->circle, r * l->turn);
}

/* Value r of the line, without that. */
ALWAYS_INLINE COMPLEX load_value(const access *io, const line *l, PLACE r)
{
    const fft_pass *pass = io->pass;
    PLACE position = l->first_in + r * (PLACE)pass->spacing;
    if (FORM_OF(pass).chirps && position >= (PLACE)pass->count)
        return make_complex(0, 0);
    COMPLEX value = read_value(io, l, r, position);
    value.im = pass->conjugates_in ? -value.im : value.im;
    return FORM_OF(pass).chirps ? multiply(value, (io->tables + pass->chirp)[position]) : value;
}

ALWAYS_INLINE COMPLEX unchirped(const access *io, COMPLEX value, PLACE position)
{
    const fft_pass *pass = io->pass;
    return FORM_OF(pass).unchirps ? multiply(conjugate(value), (io->tables + pass->chirp)[position])
                                  : value;
}

ALWAYS_INLINE void write_real(const access *io, const line *l, PLACE position, REAL value)
{
    cosine_line c = as_cosines(io, l, 1);
    if (STORED_COSINES)
        put_sample(&c, position, value);
    else
        c.out[position * c.stride] = value;
}

ALWAYS_INLINE void write_bin(const access *io, const line *l, PLACE k, COMPLEX bin, REAL scale)
{
    cosine_line c = as_cosines(io, l, scale);
    if (STORED_COSINES)
        put_bin(&c, k, bin);
    else
        ((OUT_SPACE COMPLEX *)io->out + l->out)[k * c.stride] =
            make_complex(bin.re * scale, bin.im * scale);
}

ALWAYS_INLINE void store_value(const access *io, const line *l, PLACE r, COMPLEX value)
{
    const fft_pass *pass = io->pass;
    PLACE spacing = FORM_OF(pass).returns ? 1 : pass->done, position = l->first_out + r * spacing;
    if (FORM_OF(pass).sink == FFT_HALF_BINS) {
        if (position <= (PLACE)pass->count / 2)
            write_bin(io, l, position, unchirped(io, value, position), io->scale);
        return;
    }
    if (FORM_OF(pass).unchirps && position >= (PLACE)pass->count)
        return;
    value = unchirped(io, value, position);
    value.re *= io->scale;
    value.im *= pass->conjugates_out ? -io->scale : io->scale;

    cosine_line c = as_cosines(io, l, 1);
    if (STORED_COSINES == 4) {
        put_turned(&c, position, value);
    } else if (FORM_OF(pass).sink == FFT_COMPLEX) {
        ((OUT_SPACE COMPLEX *)io->out +
         l->out)[l->first_out * c.stride + r * (spacing * c.stride)] = value;
    } else if (FORM_OF(pass).sink == FFT_REAL) {
        write_real(io, l, position, value.re);
    } else {
        write_real(io, l, 2 * position, value.re);
        write_real(io, l, 2 * position + 1, value.im);
    }
}

/* For FFT_PAIR_BINS, in place of store_value: takes values k and count - k of a whole signal, for k
 * up to half of that count. Value `count` is value 0. */
ALWAYS_INLINE void store_opposites(const access *io, const line *l, PLACE k, COMPLEX value,
                                   COMPLEX opposite)
{
    const fft_pass *pass = io->pass;
    PLACE other = (PLACE)pass->count - k;
    value = unchirped(io, value, k);
    opposite = unchirped(io, opposite, k ? other : 0);
    mix_opposites(&value, &opposite, unit_root(io->tables, pass->real_circle, k));
    write_bin(io, l, other, opposite, io->scale * DIGITS(0.5));
    write_bin(io, l, k, value, io->scale * DIGITS(0.5));
}

#endif
