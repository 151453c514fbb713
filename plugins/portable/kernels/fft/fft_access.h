/* How a pass loads and stores the values of its lines. All that surrounds the butterflies happens
 * here: real signals, the twiddles between passes, Bluestein's factors, direction and scale. */
#ifndef FFT_ACCESS_H
#define FFT_ACCESS_H

#include "fft_cosines.h"

/* Every FFT kernel takes these. */
#define FFT_PARAMETERS                                                                             \
    AG_GLOBAL const char *in_buffer, AG_GLOBAL char *out_buffer, AG_GLOBAL const COMPLEX *tables,  \
        AG_GLOBAL const char *response_buffer, fft_pass pass, REAL scale, REAL middle_scale

/* A pass that stores may run in place, so its barriers order device memory too. */
#if defined(AG_ON_OPENCL) && !AG_EPILOGUE_REDUCES
#define PASS_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define PASS_BARRIER() AG_BARRIER()
#endif

/* Only a tuned module has the code of a cosine transform, or joins rows. */
#ifndef FORM
#define JOINS_ROWS 0
#define ADDS_BINS 0
#define LOADED_COSINES 0
#define STORED_COSINES 0
#endif

/* One of several passes tests its direction at run time. Without that branch, NVIDIA's compiler
 * puts loads off until their pass twiddles are worked out, and a long FFT takes a tenth longer. */
#if IS_WHOLE
#define DIRECTION(pass, field) FORM_OF(pass).field
#else
#define DIRECTION(pass, field) (pass)->form.field
#endif

typedef struct access {
    const fft_pass *pass;
    IN_SPACE const char *in;
    OUT_SPACE char *out;
    AG_GLOBAL const COMPLEX *tables;
    REAL scale, middle_scale;
    AG_GLOBAL const char *response;
    INDEX tile; /* tuned kernel: the one that the group is at */
#if ADDS_BINS
    ag_totals *totals;
#endif
} access;

/* The first parameter and argument of the helpers that reach the arrays. */
#define ACCESS_PARAMETER const access *io AG_ENDS_PARAMETERS
#define ACCESS(io) io AG_ENDS_ARGUMENTS

#define FFT_ACCESS(in, out, tile)                                                                  \
    {                                                                                              \
        &pass, in, out, tables, scale, middle_scale, response_buffer + pass.response_offset, tile  \
    }

typedef struct line {
    INDEX signal;  /* its number, where inner is 1; that of a joined row as it is spread */
    INDEX in, out; /* where its signal starts in the arrays */
#if AG_HAS_MIDDLE
    INDEX middle; /* and in the array between two transforms, which is never stored */
#endif
    PLACE first_in, first_out; /* the positions of its value 0 in the signal */
    INDEX turn;                /* see pass_twiddle */
} line;

/* Rows that a tile joins are neighbours on the columns' side, and far apart on the other. */
ALWAYS_INLINE INDEX spread_row(const fft_pass *pass, INDEX number)
{
    INDEX rows = FORM_OF(pass).lines, rest = pass->column_rest, tile = number / rows;
    return tile / rest * (rest * rows) + tile % rest + number % rows * rest;
}

/* Lines are numbered by (outer, first_in, inner). */
ALWAYS_INLINE line find_line(const fft_pass *pass, INDEX number)
{
    INDEX inner = pass->inner, spacing = pass->spacing, done = pass->done;
    INDEX outer = number / inner / spacing;
    line l;
    INDEX row = JOINS_ROWS ? spread_row(pass, outer) : outer;
    l.signal = row;
    l.in = (FORM_OF(pass).joins_in ? outer : row) * pass->in_pitch * inner + number % inner;
    l.out = (FORM_OF(pass).joins_out ? outer : row) * pass->out_pitch * inner + number % inner;
#if AG_HAS_MIDDLE
    l.middle = row * pass->middle_pitch * inner + number % inner;
#endif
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
    cosine_line c = {(IN_SPACE const REAL *)io->in,
                     (OUT_SPACE REAL *)io->out,
                     l->in,
                     l->out,
                     (PLACE)FORM_OF(pass).cosine_length,
                     (PLACE)pass->inner,
                     FORM_OF(pass).cosines,
                     scale,
                     io->tables,
                     pass->cosine_circle};
    return c;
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

/* Value k of the spectrum of a real signal's pairs, from its bins k and count - k. */
ALWAYS_INLINE COMPLEX join_bins(const access *io, PLACE k, COMPLEX bin, COMPLEX opposite)
{
    if (k == 0)
        bin.im = opposite.im = 0;
    COMPLEX w = unit_root(io->tables, io->pass->real_circle, k);
    mix_opposites(&bin, &opposite, make_complex(-w.re, w.im));
    return bin;
}

ALWAYS_INLINE REAL read_real(ACCESS_PARAMETER, const line *l, PLACE position)
{
    cosine_line c = as_cosines(io, l, 1);
    return LOADED_COSINES ? get_sample(COSINES(&c), position)
                          : READ(REAL, io->in, l->in, position * c.stride);
}

ALWAYS_INLINE COMPLEX read_bin(ACCESS_PARAMETER, const line *l, PLACE k)
{
    cosine_line c = as_cosines(io, l, 1);
    return LOADED_COSINES ? get_bin(COSINES(&c), k) : READ(COMPLEX, io->in, l->in, k * c.stride);
}

ALWAYS_INLINE COMPLEX read_from_bins(ACCESS_PARAMETER, const line *l, PLACE position)
{
    const fft_pass *pass = io->pass;
    PLACE other = (PLACE)pass->count - position;
    if (FORM_OF(pass).source == FFT_HALF_BINS) {
        COMPLEX bin = read_bin(ACCESS(io), l, position < other ? position : other);
        b8 is_real = position == 0 || position == other;
        return make_complex(bin.re, is_real ? 0 : position < other ? bin.im : -bin.im);
    }
    COMPLEX bin = read_bin(ACCESS(io), l, position), opposite = read_bin(ACCESS(io), l, other);
    return join_bins(io, position, bin, opposite);
}

ALWAYS_INLINE COMPLEX read_value(ACCESS_PARAMETER, const line *l, PLACE r, PLACE position)
{
    const fft_pass *pass = io->pass;
    cosine_line c = as_cosines(io, l, 1);
    if (LOADED_COSINES == 4)
        return get_turned(COSINES(&c), position);
    if (FORM_OF(pass).source == FFT_COMPLEX)
        return READ(COMPLEX, io->in, l->in,
                    l->first_in * c.stride + r * ((PLACE)pass->spacing * c.stride));
    if (FORM_OF(pass).source == FFT_REAL)
        return make_complex(read_real(ACCESS(io), l, position), 0);
    if (FORM_OF(pass).source == FFT_REAL_PAIRS)
        return make_complex(read_real(ACCESS(io), l, 2 * position),
                            read_real(ACCESS(io), l, 2 * position + 1));
    return read_from_bins(ACCESS(io), l, position);
}

/* A backward transform is a forward one between two of these. */
ALWAYS_INLINE COMPLEX conjugate_if(COMPLEX value, b8 conjugates)
{
    return make_complex(value.re, conjugates ? -value.im : value.im);
}

ALWAYS_INLINE COMPLEX scaled(COMPLEX value, REAL scale, b8 conjugates)
{
    return make_complex(value.re * scale, value.im * (conjugates ? -scale : scale));
}

/* What value r of the line is multiplied by, where other passes came before. */
ALWAYS_INLINE COMPLEX pass_twiddle(const access *io, const line *l, u32 r)
{
    return unit_root(io->tables, io->pass->circle, r * l->turn);
}

/* Value r of the line, without that. */
ALWAYS_INLINE COMPLEX load_value(ACCESS_PARAMETER, const line *l, PLACE r)
{
    const fft_pass *pass = io->pass;
    PLACE position = l->first_in + r * (PLACE)pass->spacing;
    if (FORM_OF(pass).chirps && position >= (PLACE)pass->count)
        return make_complex(0, 0);
    COMPLEX value = read_value(ACCESS(io), l, r, position);
    value.im = DIRECTION(pass, conjugates_in) ? -value.im : value.im;
    return FORM_OF(pass).chirps ? multiply(value, (io->tables + pass->chirp)[position]) : value;
}

ALWAYS_INLINE COMPLEX unchirped(const access *io, COMPLEX value, PLACE position)
{
    const fft_pass *pass = io->pass;
    return FORM_OF(pass).unchirps ? multiply(conjugate(value), (io->tables + pass->chirp)[position])
                                  : value;
}

ALWAYS_INLINE void write_real(ACCESS_PARAMETER, const line *l, PLACE position, REAL value)
{
    cosine_line c = as_cosines(io, l, 1);
    if (STORED_COSINES)
        put_sample(COSINES(&c), position, value);
    else
        WRITE(REAL, io->out, l->out, position * c.stride, value);
}

ALWAYS_INLINE void write_bin(ACCESS_PARAMETER, const line *l, PLACE k, COMPLEX bin, REAL scale)
{
    cosine_line c = as_cosines(io, l, scale);
    if (STORED_COSINES)
        put_bin(COSINES(&c), k, bin);
    else
        WRITE(COMPLEX, io->out, l->out, k * c.stride, scaled(bin, scale, 0));
}

ALWAYS_INLINE void store_value(ACCESS_PARAMETER, const line *l, PLACE r, COMPLEX value)
{
    const fft_pass *pass = io->pass;
    PLACE spacing = FORM_OF(pass).returns ? 1 : pass->done, position = l->first_out + r * spacing;
    if (FORM_OF(pass).sink == FFT_HALF_BINS) {
        if (position <= (PLACE)pass->count / 2)
            write_bin(ACCESS(io), l, position, unchirped(io, value, position), io->scale);
        return;
    }
    if (FORM_OF(pass).unchirps && position >= (PLACE)pass->count)
        return;
    value = scaled(unchirped(io, value, position), io->scale, DIRECTION(pass, conjugates_out));

    cosine_line c = as_cosines(io, l, 1);
    if (STORED_COSINES == 4) {
        put_turned(COSINES(&c), position, value);
    } else if (FORM_OF(pass).sink == FFT_COMPLEX) {
        WRITE(COMPLEX, io->out, l->out, l->first_out * c.stride + r * (spacing * c.stride), value);
    } else if (FORM_OF(pass).sink == FFT_REAL) {
        write_real(ACCESS(io), l, position, value.re);
    } else {
        write_real(ACCESS(io), l, 2 * position, value.re);
        write_real(ACCESS(io), l, 2 * position + 1, value.im);
    }
}

/* Twice the bins k and count - k, from the values there. */
ALWAYS_INLINE void make_bins(const access *io, PLACE k, COMPLEX *value, COMPLEX *opposite)
{
    *value = unchirped(io, *value, k);
    *opposite = unchirped(io, *opposite, k ? (PLACE)io->pass->count - k : 0);
    mix_opposites(value, opposite, unit_root(io->tables, io->pass->real_circle, k));
}

/* Takes what that gives. */
ALWAYS_INLINE void write_bins(ACCESS_PARAMETER, const line *l, PLACE k, COMPLEX bin,
                              COMPLEX opposite)
{
    PLACE other = (PLACE)io->pass->count - k;
    if (other != k)
        write_bin(ACCESS(io), l, other, opposite, io->scale * DIGITS(0.5));
    write_bin(ACCESS(io), l, k, bin, io->scale * DIGITS(0.5));
}

/* For FFT_PAIR_BINS, in place of store_value: takes values k and count - k of a whole signal, for k
 * up to half of that count. Value `count` is value 0. */
ALWAYS_INLINE void store_opposites(ACCESS_PARAMETER, const line *l, PLACE k, COMPLEX value,
                                   COMPLEX opposite)
{
    make_bins(io, k, &value, &opposite);
    write_bins(ACCESS(io), l, k, value, opposite);
}

#endif
