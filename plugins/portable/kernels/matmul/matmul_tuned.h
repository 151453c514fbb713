/* The register-tiled matmul kernel. A group makes one square tile of c, and each thread holds
 * PATCH_ROWS by PATCH_COLUMNS of its sums. While one slab of a and b is multiplied out of local
 * memory, the next is on its way through registers. The module defines:
 *
 * TILE, DEPTH                    a slab is TILE rows of a, or columns of b, by DEPTH steps of k
 * PATCH_ROWS, PATCH_COLUMNS      multiples of PACKET
 * PACKET                         the sums in 16 bytes
 * FETCH_WIDTH                    PACKET where a and b are made of aligned packets, else 1
 * A_ALONG_K, B_ALONG_K           whether k is the axis that is closest in memory */
#include "matmul_element.h"

#define THREADS_DOWN (TILE / PATCH_ROWS)
#define THREADS_ACROSS (TILE / PATCH_COLUMNS)
#define GROUP_SIZE (THREADS_DOWN * THREADS_ACROSS)
#define FETCHES (TILE * DEPTH / FETCH_WIDTH / GROUP_SIZE)
#define PITCH (TILE / PACKET + 1) /* in packets; the odd one spreads a column over the banks */
#define SLAB (DEPTH * PITCH)

/* Runs of this many threads lie side by side, one run below the other: so neighbours read few
 * different packets. */
#define NEIGHBOURS_ACROSS 8

/* Tiles are taken in bands of this height, so that groups which run together share a and b. */
#define BAND 8

typedef struct AG_ALIGNED(16) packet {
    SUM at[PACKET];
} packet;

typedef struct AG_ALIGNED(PACKET * sizeof(ELEMENT)) stored_packet {
    ELEMENT at[PACKET];
} stored_packet;

typedef struct AG_ALIGNED(FETCH_WIDTH * sizeof(ELEMENT)) fetched {
    ELEMENT at[FETCH_WIDTH];
} fetched;

/* One thread's part in moving a's or b's slabs. Its side is the axis that is not k. */
typedef struct mover {
    AG_GLOBAL const ELEMENT *next;
    i64 fetch_step, slab_step;
    i32 side, k;   /* of its first fetch, within a slab */
    i32 side_left; /* from there to the matrix's edge */
    fetched held[FETCHES];
} mover;

/* How far apart a thread's fetches lie, on each axis. */
#define SIDE_APART(along_k) ((along_k) ? GROUP_SIZE / (DEPTH / FETCH_WIDTH) : 0)
#define K_APART(along_k) ((along_k) ? 0 : GROUP_SIZE / (TILE / FETCH_WIDTH))

ALWAYS_INLINE void start_mover(mover *m, b8 along_k, AG_GLOBAL const ELEMENT *corner, i64 side_step,
                               i64 k_step, i64 side_left)
{
    u32 first = AG_LOCAL_ID * FETCH_WIDTH;
    m->side = along_k ? first / DEPTH : first % TILE;
    m->k = along_k ? first % DEPTH : first / TILE;
    m->side_left = (i32)at_most(side_left, TILE) - m->side;
    m->next = corner + m->side * side_step + m->k * k_step;
    m->fetch_step = SIDE_APART(along_k) * side_step + K_APART(along_k) * k_step;
    m->slab_step = DEPTH * k_step;
}

/* Reads the next slab, of which `depth` steps exist. */
ALWAYS_INLINE void fetch_slab(mover *m, b8 along_k, i32 depth)
{
    AG_UNROLL
    for (i32 i = 0; i < FETCHES; i++) {
        AG_UNROLL
        for (i32 j = 0; j < FETCH_WIDTH; j++)
            m->held[i].at[j] = NARROW(SUM_ZERO);
        if (i * SIDE_APART(along_k) < m->side_left && m->k + i * K_APART(along_k) < depth)
            m->held[i] = *(AG_GLOBAL const fetched *)(m->next + i * m->fetch_step);
    }
    m->next += m->slab_step;
}

ALWAYS_INLINE void stash_slab(const mover *m, b8 along_k, AG_LOCAL packet *slab)
{
    AG_LOCAL SUM *first = (AG_LOCAL SUM *)(slab + m->k * PITCH) + m->side;
    AG_UNROLL
    for (i32 i = 0; i < FETCHES; i++) {
        AG_LOCAL SUM *to = first + i * (SIDE_APART(along_k) + K_APART(along_k) * PITCH * PACKET);
        packet wide;
        AG_UNROLL
        for (i32 j = 0; j < FETCH_WIDTH; j++)
            wide.at[j] = WIDEN(m->held[i].at[j]);
        if (FETCH_WIDTH == PACKET && !along_k) {
            *(AG_LOCAL packet *)to = wide;
        } else {
            AG_UNROLL
            for (i32 j = 0; j < FETCH_WIDTH; j++)
                to[j * PITCH * PACKET] = wide.at[j];
        }
    }
}

/* A thread's values of a and b for one step of k. Its packets interleave with the others'. */
typedef struct factors {
    packet a[PATCH_ROWS / PACKET], b[PATCH_COLUMNS / PACKET];
} factors;

ALWAYS_INLINE void read_factors(factors *f, AG_LOCAL const packet *a, AG_LOCAL const packet *b)
{
    AG_UNROLL
    for (i32 i = 0; i < PATCH_ROWS / PACKET; i++)
        f->a[i] = a[i * THREADS_DOWN];
    AG_UNROLL
    for (i32 j = 0; j < PATCH_COLUMNS / PACKET; j++)
        f->b[j] = b[j * THREADS_ACROSS];
}

ALWAYS_INLINE void multiply_factors(SUM sums[PATCH_ROWS][PATCH_COLUMNS], const factors *f)
{
    AG_UNROLL
    for (i32 i = 0; i < PATCH_ROWS; i++) {
        AG_UNROLL
        for (i32 j = 0; j < PATCH_COLUMNS; j++)
            sums[i][j] = multiply_add(f->a[i / PACKET].at[i % PACKET],
                                      f->b[j / PACKET].at[j % PACKET], sums[i][j]);
    }
}

ALWAYS_INLINE void store_packet(const matmul_task *task, const product *p, i64 row, i64 column,
                                const SUM *sums)
{
    stored_packet result;
    AG_UNROLL
    for (i32 j = 0; j < PACKET; j++)
        result.at[j] = NARROW(times_alpha(task, sums[j]));
    *(AG_GLOBAL stored_packet *)(p->c + row * task->c.row + column) = result;
}

/* `top` and `left` place the thread's first sum. */
ALWAYS_INLINE void store_patch(const matmul_task *task, const product *p, i64 top, i64 left,
                               SUM sums[PATCH_ROWS][PATCH_COLUMNS])
{
    /* Rows move up to the first in turn, which keeps the code short and the sums in registers. */
    AG_NO_UNROLL
    for (i32 i = 0; i < PATCH_ROWS; i++) {
        i64 row = top + i / PACKET * THREADS_DOWN * PACKET + i % PACKET;
        AG_UNROLL
        for (i32 j = 0; j < PATCH_COLUMNS; j++) {
            i64 column = left + j / PACKET * THREADS_ACROSS * PACKET + j % PACKET;
            b8 inside = row < task->m && column < task->n;
            if (inside && !task->c_packets)
                store_sum(task, p, row, column, sums[0][j]);
            else if (inside && j % PACKET == 0)
                store_packet(task, p, row, column, &sums[0][j]);
        }
        AG_UNROLL
        for (i32 j = 0; j < (PATCH_ROWS - 1) * PATCH_COLUMNS; j++)
            sums[j / PATCH_COLUMNS][j % PATCH_COLUMNS] =
                sums[j / PATCH_COLUMNS + 1][j % PATCH_COLUMNS];
    }
}

AG_KERNEL(matmul_tuned, GROUP_SIZE)(MATMUL_PARAMETERS)
{
    AG_SHARED packet a_slabs[2 * SLAB], b_slabs[2 * SLAB];

    u32 down = (task.m + TILE - 1) / TILE, across = (task.n + TILE - 1) / TILE;
    u32 tile = AG_GROUP_ID % (down * across);
    u32 band_top = tile / (BAND * across) * BAND, band_height = at_most(down - band_top, BAND);
    u32 in_band = tile - band_top * across;
    i64 top = (i64)(band_top + in_band % band_height) * TILE;
    i64 left = (i64)(in_band / band_height) * TILE;
    i64 split = AG_GROUP_ID / (down * across), batch = take_digit(&split, task.batches);
    product p = FIND_PRODUCT(batch, split);

    u32 run = AG_LOCAL_ID / NEIGHBOURS_ACROSS;
    u32 y = run % THREADS_DOWN;
    u32 x = run / THREADS_DOWN * NEIGHBOURS_ACROSS + AG_LOCAL_ID % NEIGHBOURS_ACROSS;

    SUM sums[PATCH_ROWS][PATCH_COLUMNS];
    AG_UNROLL
    for (i32 i = 0; i < PATCH_ROWS * PATCH_COLUMNS; i++)
        sums[i / PATCH_COLUMNS][i % PATCH_COLUMNS] = SUM_ZERO;

    mover a, b;
    start_mover(&a, A_ALONG_K, p.a + top * task.a.row, task.a.row, task.a.column, task.m - top);
    start_mover(&b, B_ALONG_K, p.b + left * task.b.column, task.b.column, task.b.row,
                task.n - left);
    i32 depth = p.depth;
    fetch_slab(&a, A_ALONG_K, depth);
    fetch_slab(&b, B_ALONG_K, depth);
    stash_slab(&a, A_ALONG_K, a_slabs);
    stash_slab(&b, B_ALONG_K, b_slabs);
    AG_BARRIER();

    factors f[2];
    read_factors(&f[0], a_slabs + y, b_slabs + x);
    u32 slab = 0;
    do {
        depth -= DEPTH;
        fetch_slab(&a, A_ALONG_K, depth);
        fetch_slab(&b, B_ALONG_K, depth);
        AG_UNROLL
        for (i32 k = 1; k < DEPTH; k++) {
            read_factors(&f[k % 2], a_slabs + slab + k * PITCH + y, b_slabs + slab + k * PITCH + x);
            multiply_factors(sums, &f[(k - 1) % 2]);
        }
        slab = SLAB - slab;
        stash_slab(&a, A_ALONG_K, a_slabs + slab);
        stash_slab(&b, B_ALONG_K, b_slabs + slab);
        AG_BARRIER();
        read_factors(&f[0], a_slabs + slab + y, b_slabs + slab + x);
        multiply_factors(sums, &f[1]);
    } while (depth > 0);

    store_patch(&task, &p, top + y * PACKET, left + x * PACKET, sums);
}
