/* What the factor kernels and their launcher agree on. Plain C, since both include it. */
#ifndef FACTOR_TASK_H
#define FACTOR_TASK_H

/* The most columns in a panel that several groups share, and the bytes of a group's note on it. */
#define FACTOR_PANEL 32
#define FACTOR_NOTE_BYTES(element_bytes) (FACTOR_PANEL * (element_bytes) + 16)

/* The elements that a group takes at a time, in the kernels that pass over whole matrices. */
#define FACTOR_STRETCH 4096

/* The columns in which a group swaps rows. */
#define FACTOR_SWAP_COLUMNS(group_size) ((group_size) < 8 ? 1024 : (group_size) / 8)

/* On the host, a group's tiles lie on its thread's stack. */
#define FACTOR_HOST_TILE_BYTES (60 << 10)

/* The offset is in bytes, and the strides in elements. */
typedef struct factor_operand {
    long offset, batch, row, column;
    long exists;
} factor_operand;

/* The elements whose column less their row is in this range. */
typedef struct factor_band {
    long lowest, highest;
} factor_band;

/* A substitution with one triangle. */
enum { FACTOR_SWEEP_NONE, FACTOR_SWEEP_UNIT, FACTOR_SWEEP_DIVIDING };

/* When the pivots that are given are applied to the right-hand sides. */
enum { FACTOR_SWAPS_NONE, FACTOR_SWAPS_FIRST, FACTOR_SWAPS_UNDONE_LAST };

/* What makes a status positive: the first such element of the diagonal. */
enum { FACTOR_FAULT_NONE, FACTOR_FAULT_ZERO, FACTOR_FAULT_NAN };

/* The bits that are kept free below overflow, by scaling a matrix that needs it. Elimination takes
 * few, since scaling costs a matrix its least elements. */
enum { FACTOR_UNSCALED = 0, FACTOR_ELIMINATION_HEADROOM = 8, FACTOR_REFLECTION_HEADROOM = 24 };

/* Each kernel says which of these it reads. */
typedef struct factor_task {
    factor_operand a, b;         /* inputs */
    factor_operand x, y, z;      /* outputs */
    factor_operand pivots, info; /* int32; only their batch strides are read */
    long batch, m, n, sides;
    factor_band band; /* of a: the rest is not read */
    long first_row;   /* a's place in the matrix that the pivots count in */

    long first_group, units; /* of this launch; and of work, in all launches */
    long units_per_group;    /* on the host */
    long parts, part_size;   /* each matrix makes so many units */

    /* A team of `lanes` threads works on a tile in local memory, `across` of them along its rows,
     * or `sides_across` along those of the right-hand sides. All are powers of two. */
    int lanes, across, sides_across;
    int tile_rows, pitch, tile_size;

    int step;
    int headroom, fault;
    int eliminates, finds_determinant, swaps, forward, backward;
    int conjugates, conjugates_weights, unit_diagonal, unscales;
    int is_in_place; /* a copy that leaves its band alone, unless it gives NaN */
} factor_task;

#endif
