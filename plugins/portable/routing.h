/* The limits between a device's maths libraries and the portable kernels. Within them a job goes to
 * the portable kernels first. A limit of zero takes no job. */
#ifndef PORTABLE_ROUTING_H
#define PORTABLE_ROUTING_H

#include <anygpu/plugin.h>

/* A side is the greatest of m, n and k. */
typedef struct matmul_routing {
    /* Batches of any length: up to a side, for real and complex types, or up to an m * n * k. */
    int64_t batch_side, complex_batch_side, batch_volume;
    /* Batches from this length on: up to a side in any kernel, and up to one in matmul_small. */
    int64_t long_batch, tiny_side, small_side;
    bool takes_small_float32; /* as far as matmul_small goes */
    /* Products with few results, from so many multiplications on; and among those, matrices times
     * a vector from this many rows and columns on. */
    int64_t streamed_work, streamed_side;
    /* On matrix units: float32 and complex64 wherever the card's units suit them; and symmetric
     * results in double precision, from this side and depth on. */
    bool takes_split_float32;
    int64_t mirrored_side;
} matmul_routing;

typedef struct fft_routing {
    int64_t unplanned_values; /* up to so many values, lengths that are no power of two */
    /* The rest are for the tuned kernel. */
    int largest_quick_prime; /* lengths with a larger factor */
    bool takes_extra_work;   /* scaled, to real, odd real, or across memory */
    bool takes_joined_rows;  /* long columns, of which the pass along rows takes a butterfly */
    int64_t long_length;     /* powers of two from here on, in complex64 */
    /* The library takes a line of so many bytes in one pass. Where we take more, the work that is
     * fused into ours must save as much. */
    int64_t one_pass_bytes;
} fft_routing;

/* An order is the greatest size of a matrix, or of its right-hand sides. */
typedef struct linalg_routing {
    int64_t factor_order;
    /* If the specialised kernels can be had, and take so many rows: up to so many columns, and for
     * substitution from so many right-hand sides on. */
    int64_t lu_columns, qr_columns, cholesky_order, sweep_sides;
    int64_t complex_lu_columns; /* but for inv, much of which is substitution */
    int64_t eig_order, eigh_order;
    int64_t many_matrices, many_eigh_order; /* in float32, from so many matrices on */
    int64_t least_blocked_eigh, most_blocked_eigh;
    int64_t svd_order;                         /* if the Jacobi kernel holds it */
    int64_t least_large_svd, svd_values_order; /* of the shorter side; the second with no vectors */
    /* Batches of more than short_batch + order / order_a_matrix, under filling_order; but for real
     * eigh up to batched_eigh_order. Here an order is the shorter side. */
    int64_t short_batch, order_a_matrix, filling_order, batched_eigh_order;
} linalg_routing;

typedef struct routing {
    matmul_routing matmul;
    fft_routing fft;
    linalg_routing linalg;
} routing;

const routing *routing_of(const ag_device *device);

/* Whether a library would spend more on its calls, one for each matrix, than on the work. */
bool routing_is_long_batch(const ag_device *device, const ag_linalg_job *job);

#endif
