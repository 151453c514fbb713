/* What the kernels for matrix units and their launcher agree on. Plain C, since both include it.
 *
 * They see a complex product as a real one with twice the columns and twice the depth. The operands
 * are first packed into bricks, of PANEL rows of a or columns of b, and BRICK_DEPTH steps of k. A
 * panel's bricks follow each other. */
#ifndef MATMUL_PASS_H
#define MATMUL_PASS_H

#define PANEL 128
#define BRICK_DEPTH 64
#define PACK_THREADS 256

/* Of a result whose lower triangle is the mirror image of the upper, or the conjugate of that. */
typedef enum mirroring { NOT_MIRRORED, SYMMETRIC, HERMITIAN } mirroring;

/* What packing learns of a brick. */
typedef struct brick_range {
    float largest; /* magnitude in float32, or else 0; infinite if the units cannot take it */
    float unscale; /* turns its packed values into the true ones */
} brick_range;

typedef struct pass_operand {
    long first_line; /* row of a or column of b, in the real product */
    int panels;
    int matrices;    /* that are packed: 1 if the batch shares it */
    int first_brick; /* in the scratch memory */
    int along_k;     /* k is the axis that is closest in memory, */
    int has_runs;    /* and its lines are made of aligned runs of 16 bytes */
    int unused;
} pass_operand;

/* A block of c and a stretch of k, whose bricks fit the scratch memory together. */
typedef struct matmul_pass {
    pass_operand a, b;
    long first_batch;
    long first_k, end_k; /* in the real product */
    long ranges, sums;   /* where those lie in the scratch memory, in bytes */
    int batches;
    int bricks; /* of a panel */

    /* Each tile's bricks are shared among `splits` groups. With several splits or passes, their
     * sums are kept in a (split, batch, row, column) array, for matmul_join. */
    int splits, split_bricks;
    int keeps_sums;
    int continues; /* that array has the sums of earlier passes */

    int mirrors; /* a mirroring: only the upper triangle is then computed */
    int unused;
} matmul_pass;

#endif
