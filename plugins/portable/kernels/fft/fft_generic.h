/* The FFT kernels that take their sizes at run time, and are right at any GROUP_SIZE. A tile is
 * loaded into local memory in digit-reversed order, so that each stage can work in place. The
 * way back runs the transposed stages in reverse, and so ends in that order. */
#include "fft_butterflies.h"
#include "fft_turn.h"

#ifdef AG_ON_HOST
#define TILE_BUNDLES (FFT_TILE_BYTES(1) / sizeof(bundle))
#define LOAD_BATCH 1
#else
#define TILE_BUNDLES (FFT_TILE_BYTES(0) / sizeof(bundle))
#define LOAD_BATCH 4
#endif

/* Gaps keep strides that are powers of two off a single bank, or cache set. */
#define PADDED(index) ((index) + (index) / 16 + (index) / 256)

/* For dividing numbers below 2^16. */
typedef struct divisor {
    u32 value, reciprocal;
} divisor;

AG_FN divisor make_divisor(u32 value)
{
    divisor d = {value, 0x80000000U / value + 1};
    return d;
}

AG_FN u32 divide(u32 number, divisor d)
{
    return ag_mul_high_u32(2 * number, d.reciprocal);
}

/* A group's lines. Bundles lie by position first, then by line. */
typedef struct tile {
    AG_LOCAL bundle *bundles;
    AG_LOCAL const line *lines;
    u32 line_count; /* that exist */
    divisor width;  /* the bundles at one position */
} tile;

ALWAYS_INLINE AG_LOCAL bundle *find_bundle(const tile *t, u32 position, u32 which)
{
    u32 index = position * t->width.value + which;
    return t->bundles + PADDED(index);
}

ALWAYS_INLINE COMPLEX lane_of(bundle b, u32 lane)
{
    (void)lane;
    return make_complex(LANE(b.re, lane), LANE(b.im, lane));
}

typedef struct spot {
    u32 position, which;
} spot;

/* Numbers the bundles at `positions` positions, across the lines first or along them first. */
ALWAYS_INLINE spot find_spot(const tile *t, u32 number, divisor positions, b8 across)
{
    divisor faster = across ? t->width : positions;
    u32 slow = divide(number, faster), fast = number - slow * faster.value;
    spot s = {across ? slow : fast, across ? fast : slow};
    return s;
}

/* Where a value lies before the stages, and after those of the way back. */
ALWAYS_INLINE u32 reversed(const access *io, u32 position)
{
    return ((AG_GLOBAL const u32 *)(io->tables + io->pass->order))[position];
}

/* Lines that do not exist stand on the last one, so that loads need no branch. */
ALWAYS_INLINE line line_at(const tile *t, u32 which, u32 lane)
{
    u32 index = which * LANES + lane;
    return t->lines[index < t->line_count ? index : t->line_count - 1];
}

ALWAYS_INLINE bundle load_bundle(const access *io, const tile *t, spot s)
{
    lanes re = {0}, im = {0};
    AG_UNROLL
    for (u32 lane = 0; lane < LANES; lane++) {
        line l = line_at(t, s.which, lane);
        COMPLEX value = load_value(io, &l, s.position);
        if (io->pass->form.is_later)
            value = multiply(value, pass_twiddle(io, &l, s.position));
        LANE(re, lane) = value.re;
        LANE(im, lane) = value.im;
    }
    return make_bundle(re, im);
}

/* A thread starts `batch` loads before it waits for one. */
ALWAYS_INLINE void load_tile(const access *io, const tile *t, u32 batch)
{
    divisor positions = make_divisor(io->pass->form.length);
    u32 count = positions.value * t->width.value;
    AG_FOR_EACH (first, count, batch * GROUP_SIZE) {
        bundle loaded[LOAD_BATCH];
        AG_LOCAL bundle *places[LOAD_BATCH];
        AG_UNROLL
        for (u32 i = 0; i < LOAD_BATCH; i++) {
            if (i >= batch)
                break;
            u32 number = first + i * GROUP_SIZE;
            spot s = find_spot(t, number < count ? number : first, positions,
                               io->pass->form.load_across);
            loaded[i] = load_bundle(io, t, s);
            places[i] = find_bundle(t, reversed(io, s.position), s.which);
        }
        AG_UNROLL
        for (u32 i = 0; i < LOAD_BATCH; i++)
            if (i < batch)
                *places[i] = loaded[i];
    }
}

ALWAYS_INLINE void respond_in_tile(const access *io, const tile *t)
{
    divisor positions = make_divisor(io->pass->form.length);
    AG_FOR_EACH (number, positions.value * t->width.value, GROUP_SIZE) {
        spot s = find_spot(t, number, positions, 1);
        bundle b = *find_bundle(t, s.position, s.which);
        AG_UNROLL
        for (u32 lane = 0; lane < LANES; lane++) {
            line l = line_at(t, s.which, lane);
            COMPLEX value = respond(io, find_response(io, &l), s.position, lane_of(b, lane));
            LANE(b.re, lane) = value.re;
            LANE(b.im, lane) = value.im;
        }
        *find_bundle(t, s.position, s.which) = b;
    }
}

ALWAYS_INLINE bundle find_result(const access *io, const tile *t, u32 position, u32 which)
{
    return *find_bundle(t, io->pass->form.returns ? reversed(io, position) : position, which);
}

ALWAYS_INLINE void store_tile(const access *io, const tile *t)
{
    const fft_form *form = &io->pass->form;
    b8 in_pairs = form->sink == FFT_PAIR_BINS;
    u32 count = form->unchirps && io->pass->spacing == 1 ? io->pass->count : form->length;
    divisor positions = make_divisor(in_pairs ? count / 2 + 1 : count);
    AG_FOR_EACH (number, positions.value * t->width.value, GROUP_SIZE) {
        spot s = find_spot(t, number, positions, form->store_across);
        bundle b = find_result(io, t, s.position, s.which), opposite = b;
        if (in_pairs && s.position > 0)
            opposite = find_result(io, t, count - s.position, s.which);
        AG_UNROLL
        for (u32 lane = 0; lane < LANES; lane++) {
            if (s.which * LANES + lane >= t->line_count)
                break;
            line l = t->lines[s.which * LANES + lane];
            if (in_pairs)
                store_opposites(io, &l, s.position, lane_of(b, lane), lane_of(opposite, lane));
            else
                store_value(io, &l, s.position, lane_of(b, lane));
        }
    }
}

/* stage_N joins N transforms of length `done` into one, all over the tile. */
#define DEFINE_STAGE(radix)                                                                        \
    ALWAYS_INLINE void stage_##radix(const tile *t, AG_GLOBAL const COMPLEX *twiddles, u32 length, \
                                     divisor done, b8 back)                                        \
    {                                                                                              \
        AG_FOR_EACH (slot, length / radix * t->width.value, GROUP_SIZE) {                          \
            u32 j = divide(slot, t->width), which = slot - j * t->width.value;                     \
            u32 block = divide(j, done), k = j - block * done.value;                               \
            u32 first = block * done.value * radix + k;                                            \
            bundle v[radix];                                                                       \
            AG_UNROLL                                                                              \
            for (u32 r = 0; r < radix; r++) {                                                      \
                v[r] = *find_bundle(t, first + r * done.value, which);                             \
                if (r > 0 && done.value > 1 && !back)                                              \
                    v[r] = twiddle(v[r], twiddles[r * done.value + k]);                            \
            }                                                                                      \
            butterfly_##radix(v);                                                                  \
            AG_UNROLL                                                                              \
            for (u32 r = 0; r < radix; r++) {                                                      \
                if (r > 0 && done.value > 1 && back)                                               \
                    v[r] = twiddle(v[r], twiddles[r * done.value + k]);                            \
                *find_bundle(t, first + r * done.value, which) = v[r];                             \
            }                                                                                      \
        }                                                                                          \
    }

#define GENERIC_RADICES(X) X(2) X(3) X(4) X(5) X(7) X(8) X(11) X(13)
GENERIC_RADICES(DEFINE_STAGE)

#define RUN_STAGE(n)                                                                               \
    if (radix == n)                                                                                \
        stage_##n(t, twiddles, length, make_divisor(back ? length / span / n : span), back);

/* Transforms the lines of a tile. All threads must have met since it was loaded. */
ALWAYS_INLINE void transform_tile(const access *io, const tile *t, b8 back)
{
    AG_GLOBAL const COMPLEX *twiddles = io->tables + io->pass->twiddles;
    u32 length = io->pass->form.length;
    u64 radices = back ? io->pass->radices_back : io->pass->radices;
    for (u32 span = 1; span < length; radices >>= 4) {
        u32 radix = radices & 15;
        GENERIC_RADICES(RUN_STAGE)
        span *= radix;
        AG_BARRIER();
    }
}

/* Most time goes to loads and stores, so the usual kinds get loops of their own, from which the
 * compiler drops the tests of the form. */
ALWAYS_INLINE void load_any_tile(const access *io, const tile *t)
{
    fft_pass pass = *io->pass;
    access own = *io;
    own.pass = &pass;
    b8 is_plain = pass.form.source == FFT_COMPLEX && !pass.form.chirps;
    /* NOLINTBEGIN(bugprone-branch-clone): each copy knows its own form. */
    if (is_plain && !pass.form.is_later)
        load_tile(&own, t, LOAD_BATCH);
    else if (is_plain && LOAD_BATCH > 1)
        load_tile(&own, t, LOAD_BATCH);
    else
        load_tile(io, t, 1);
    /* NOLINTEND(bugprone-branch-clone) */
}

ALWAYS_INLINE void store_any_tile(const access *io, const tile *t)
{
    fft_pass pass = *io->pass;
    access own = *io;
    own.pass = &pass;
    if (pass.form.sink == FFT_COMPLEX && !pass.form.unchirps)
        store_tile(&own, t);
    else
        store_tile(io, t);
}

AG_KERNEL(fft_generic, GROUP_SIZE)(FFT_PARAMETERS)
{
    AG_SHARED bundle bundles[PADDED(TILE_BUNDLES)];
    AG_SHARED line lines[FFT_TILE_LINES];
    access io = FFT_ACCESS(in_buffer + pass.in_offset, out_buffer + pass.out_offset, 0);
    tile t = {bundles, lines, 0, make_divisor(pass.form.lines / LANES)};

    units own = own_units(blocks_in(pass.line_count, pass.form.lines), pass.tiles_per_group);
    for (i64 unit = own.first; unit < own.end; unit++) {
        i64 first_line = unit * pass.form.lines;
        t.line_count = at_most(pass.line_count - first_line, pass.form.lines);
        AG_FOR_EACH (i, t.line_count, GROUP_SIZE)
            lines[i] = find_line(&pass, first_line + i);
        AG_BARRIER();
        load_any_tile(&io, &t);
        for (u32 way = 0; way <= pass.form.returns; way++) {
            if (way)
                respond_in_tile(&io, &t);
            PASS_BARRIER();
            transform_tile(&io, &t, way);
        }
        store_any_tile(&io, &t);
        PASS_BARRIER();
    }
}

/* Makes FFT_PAIR_BINS, in place or not, where no one group had a whole signal. A line is
 * one pair of opposite bins. */
AG_KERNEL(fft_make_bins, GROUP_SIZE)(FFT_PARAMETERS)
{
    access io = FFT_ACCESS(in_buffer + pass.in_offset, out_buffer + pass.out_offset, 0);
    units own = own_units(blocks_in(pass.line_count, pass.form.lines), pass.tiles_per_group);
    for (i64 unit = own.first; unit < own.end; unit++) {
        i64 first_line = unit * pass.form.lines;
        u32 count = at_most(pass.line_count - first_line, pass.form.lines);
        AG_FOR_EACH (i, count, GROUP_SIZE) {
            line l = find_line(&pass, first_line + i);
            AG_GLOBAL const COMPLEX *values = (AG_GLOBAL const COMPLEX *)io.in + l.in;
            i64 k = l.first_in, opposite = k ? pass.count - k : 0;
            store_opposites(&io, &l, k, values[k * pass.inner], values[opposite * pass.inner]);
        }
    }
}
