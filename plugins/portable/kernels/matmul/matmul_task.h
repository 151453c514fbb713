/* What the matmul kernels and their launcher agree on. Plain C, since both include it. */
#ifndef MATMUL_TASK_H
#define MATMUL_TASK_H

#define MATMUL_BATCH_AXES 7

/* The sizes of the baseline kernels, on the host and elsewhere, for sums of so many bytes. */
/* clang-format off */
#define MATMUL_TILE_ROWS(on_host, bytes)     ((on_host) ? 96 : 32)
#define MATMUL_TILE_COLUMNS(on_host, bytes)  ((on_host) ? 512 / (bytes) : 32)
#define MATMUL_TILE_DEPTH(on_host, bytes)    ((on_host) ? 512 / (bytes) : 128 / (bytes))
#define MATMUL_PATCH_ROWS(on_host, bytes)    ((on_host) ? 3 : 2)
#define MATMUL_PATCH_COLUMNS(on_host, bytes) ((on_host) ? 128 / (bytes) : 2)
#define MATMUL_RUN(on_host, bytes)           ((on_host) ? 128 / (bytes) : 4)
/* clang-format on */

/* matmul_small has so much local memory, and gives each thread a square patch of that side. On the
 * host it takes matrices with no longer side than the last. */
#define MATMUL_SMALL_BYTES (25 << 10)
#define MATMUL_SMALL_PATCH 4
#define MATMUL_HOST_SMALL 8

/* Of a tile in matmul_brief. */
#define MATMUL_BRIEF_SIDE 16

/* The offset is in bytes, and the strides in elements. */
typedef struct matmul_matrix {
    long offset, row, column;
    long batch[MATMUL_BATCH_AXES];
} matmul_matrix;

/* How matmul_small lays an operand out in local memory. Its matrices lie `size` apart in device
 * memory, and are copied as they are, but for gaps that spread them over the banks. */
typedef struct matmul_staging {
    int base;
    int size, extent; /* the extent is from a matrix's first element to its last */
    int matrix_gap;
    int line, line_gap;        /* a gap follows so many elements of a matrix */
    int batch, row, column;    /* strides in local memory */
    unsigned by_size, by_line; /* 2^31 over those, plus 1 */
} matmul_staging;

typedef struct matmul_small_shape {
    int m, n, k;
    int slots; /* the products in a unit */
    matmul_staging a, b, c;
} matmul_small_shape;

typedef struct matmul_task {
    matmul_matrix a, b, c;
    long m, n, k;
    long batches;
    long batch_shape[MATMUL_BATCH_AXES]; /* the fastest axis first */
    unsigned long alpha[2], beta[2];

    /* The sum over k is cut into `splits` ranges of `split_depth`. If there are several, their sums
     * go to a (split, batch, m, n) array in place of c, and matmul_gather adds them. */
    long splits, split_depth;
    long split_columns;   /* that a group of matmul_rows takes */
    long units_per_group; /* a baseline kernel's group takes so many units of work in a row */
    long first_group;     /* of this launch, where the work takes several */

    /* In the kernels without tiles, `lanes` threads share each sum: a power of two. */
    unsigned lanes;
    unsigned lanes_adjoin; /* they are neighbours; else neighbours work on different sums */

    unsigned batch_ndim;
    unsigned scales;    /* alpha is not 1 */
    unsigned reads_c;   /* beta is not 0 */
    unsigned c_packets; /* c's rows are made of aligned packets */

    matmul_small_shape small;
    int missing_rows; /* that the last a and c of its batch lack */
} matmul_task;

#endif
