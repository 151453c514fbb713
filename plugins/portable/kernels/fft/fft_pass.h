/* What the FFT kernels and their launcher agree on. Plain C, since both include it.
 *
 * An array holds (outer, pitch, inner) values, and so outer * inner signals. A transform of length
 * N is one or more passes of Stockham's algorithm, whose lengths multiply to N. Each pass sees a
 * signal as N / length lines, and transforms every line inside one work-group.
 *
 * A transform along rows may also take one butterfly of the transform down their columns, which is
 * then shorter and wider: see fft_joining.h. */
#ifndef FFT_PASS_H
#define FFT_PASS_H

/* The generic kernel's tile, in bytes of complex values, and the most lines in it. */
#define FFT_TILE_BYTES(on_host) ((on_host) ? 131072 : 16384)
#define FFT_TILE_LINES 128

/* The host transforms as many lines at once as this holds reals. */
#define FFT_HOST_VECTOR_BYTES 16

/* Of the totals of one thread, if its group is to join them. */
#define FFT_MOST_JOINED_BYTES 16

/* Staged lines lie at an odd pitch, which spreads them over the banks of local memory. */
#define STAGED_PITCH(pitch) ((pitch) | 1)

/* How a signal's complex values lie in an array. */
enum fft_storage {
    FFT_COMPLEX,
    FFT_REAL,       /* the real parts alone */
    FFT_REAL_PAIRS, /* each is two reals in a row: an even real signal, at half its length */
    FFT_PAIR_BINS,  /* they are the spectrum of such pairs; the array has that of the reals */
    FFT_HALF_BINS,  /* those up to the middle are there; the rest are their conjugates */
};

/* A cosine or sine transform, where the type is not 0. */
typedef struct fft_cosines {
    unsigned type, is_sine, orthogonalizes;
} fft_cosines;

/* What the tuned kernel has compiled in. */
typedef struct fft_form {
    unsigned length, lines; /* of a group's tile; lines is a power of two if it is taken across */
    unsigned count;         /* the pass's, if it is the only tuned one; else 0 */
    unsigned source, sink;  /* fft_storage */
    unsigned load_across, store_across;     /* neighbouring threads take neighbouring lines */
    unsigned has_inner;                     /* inner is not 1 */
    unsigned is_huge;                       /* an array has 2^31 reals or more */
    unsigned is_later;                      /* other passes came before */
    unsigned conjugates_in, conjugates_out; /* which makes a backward transform */
    unsigned chirps;    /* Bluestein: loads are multiplied by the chirp, and zero beyond it */
    unsigned unchirps;  /* and stores are conjugated, multiplied by it, and dropped beyond it */
    unsigned returns;   /* the spectrum meets a response or fused work, and starts its way back */
    unsigned filters;   /* the job is a filter */
    unsigned convolves; /* that response is Bluestein's, which comes conjugated */
    unsigned middle;    /* the fft_storage of the values that the fused work takes */
    unsigned turns_forward;       /* it lies between a backward transform and a forward one */
    unsigned joins_in, joins_out; /* a tile's rows go through a butterfly on that side */
    unsigned in_pairs, out_pairs; /* the FFT_COMPLEX values of that array are pairs of reals */
    unsigned in_pitch, out_pitch; /* the pass's, where they follow from its count; else 0 */
    /* An epilogue reduces along each row of the output, or down each column. A thread takes so many
     * neighbouring terms of a tile. */
    unsigned row_terms, column_terms;
    unsigned adds_bins;    /* the columns' terms are FFT_PAIR_BINS, and are not staged */
    unsigned joins_totals; /* of a row's threads, so that it has one split */
    /* The pitch of an array whose lines are copied through local memory, in one run; else 0. */
    unsigned staged_in, staged_out;
    /* Tuned kernel: the input or the output is the real signal of this transform. */
    unsigned loads_cosines, stores_cosines, cosine_length;
    fft_cosines cosines;
} fft_form;

/* The roots of unity of some order, as a table of every 2^shift-th one. The entry before them holds
 * the angle between two neighbours. The only pass of a tuned transform has no shift. */
typedef struct fft_circle {
    long table, shift;
} fft_circle;

/* Tables are placed by their index among the complex values of the tables' buffer. */
typedef struct fft_pass {
    long in_offset, out_offset; /* in bytes */
    long in_pitch, middle_pitch, out_pitch, inner;
    long count; /* a signal's complex values, without Bluestein's padding */
    long line_count, tiles_per_group;
    long spacing;           /* N / length: between the positions that a line is loaded from */
    long done;              /* the product of earlier passes' lengths: likewise for stores */
    long still_to_do;       /* and that of later ones */
    fft_circle circle;      /* of order N */
    fft_circle real_circle; /* of the real signal's length, for FFT_PAIR_BINS */
    fft_circle cosine_circle;
    long chirp;
    long column_rest,
        column_roots; /* where rows are joined: their columns' length / lines; its roots */
    long response_offset, responses; /* in bytes; and its rows, which signals use in a cycle */
    long twiddles; /* at r * d + k, for a stage of radix R after d: root r * k of order d * R */
    long twiddles_back; /* tuned kernel: those of the radices in reverse */
    long order;         /* generic kernel: the u32 place in a line where each value starts */
    /* Generic kernel: four bits a stage, the first lowest; and the same in reverse. */
    unsigned long radices, radices_back;
    fft_form form;
} fft_pass;

#endif
