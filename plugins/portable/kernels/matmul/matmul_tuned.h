/* The register-tiled matmul kernel. A group makes one tile of c, and each thread holds a patch of
 * its sums. While one slab of a and b is multiplied out of local memory, the next is on its way
 * through registers. The module defines these, all sizes being powers of two:
 *
 * TILE_ROWS, TILE_COLUMNS        no more than the group has threads
 * DEPTH                          the steps of k in a slab: from 4 to a quarter of the threads
 * PATCH_ROWS, PATCH_COLUMNS      multiples of PACKET
 * TEAMS                          that each make the whole tile, from an even share of a slab's
 * steps PACKET                         the sums in 16 bytes A_ALONG_K, A_WIDTH, B_...      see
 * matmul_slab.h */
#include "matmul_element.h"

#define THREADS_DOWN (TILE_ROWS / PATCH_ROWS)
#define THREADS_ACROSS (TILE_COLUMNS / PATCH_COLUMNS)
#define TEAM_SIZE (THREADS_DOWN * THREADS_ACROSS)
#define GROUP_SIZE (TEAMS * TEAM_SIZE)
#define TEAM_DEPTH (DEPTH / TEAMS)

/* The packets for one step of k in local memory. The odd one spreads a column over the banks. */
#define PITCH(side) (side / PACKET + 1)

#define BAND 8 /* see place_in_bands */

typedef struct AG_ALIGNED(16) packet {
    SUM at[PACKET];
} packet;

typedef struct AG_ALIGNED(PACKET * sizeof(ELEMENT)) stored_packet {
    ELEMENT at[PACKET];
} stored_packet;

#define OPERAND a
#define SIDE TILE_ROWS
#define ALONG_K A_ALONG_K
#define WIDTH A_WIDTH
#include "matmul_slab.h"

#define OPERAND b
#define SIDE TILE_COLUMNS
#define ALONG_K B_ALONG_K
#define WIDTH B_WIDTH
#include "matmul_slab.h"

/* Puts the slabs in hand into local memory, and asks for the next. That comes before the barrier,
 * where no compiler can delay it. */
ALWAYS_INLINE void pass_slabs_on(a_mover *a, b_mover *b, AG_LOCAL packet *a_slabs,
                                 AG_LOCAL packet *b_slabs, u32 first_k, i32 depth END_PARAMETERS)
{
    a_stash(a, a_slabs + first_k * PITCH(TILE_ROWS));
    b_stash(b, b_slabs + first_k * PITCH(TILE_COLUMNS));
    a_fetch(a, depth END_ARGUMENTS);
    b_fetch(b, depth END_ARGUMENTS);
    AG_BARRIER();
}

/* A thread's values of a and b for one step of k. Its packets interleave with the others'. */
typedef struct factors {
    packet a[PATCH_ROWS / PACKET], b[PATCH_COLUMNS / PACKET];
} factors;

ALWAYS_INLINE void read_factors(factors *f, AG_LOCAL const packet *a, AG_LOCAL const packet *b,
                                u32 k)
{
    AG_UNROLL
    for (i32 i = 0; i < PATCH_ROWS / PACKET; i++)
        f->a[i] = (a + k * PITCH(TILE_ROWS))[i * THREADS_DOWN];
    AG_UNROLL
    for (i32 j = 0; j < PATCH_COLUMNS / PACKET; j++)
        f->b[j] = (b + k * PITCH(TILE_COLUMNS))[j * THREADS_ACROSS];
}

/* Goes to and fro, so that each product shares a register with the one before. */
ALWAYS_INLINE void multiply_factors(SUM sums[PATCH_ROWS][PATCH_COLUMNS], const factors *f)
{
    AG_UNROLL
    for (i32 i = 0; i < PATCH_ROWS; i++) {
        AG_UNROLL
        for (i32 step = 0; step < PATCH_COLUMNS; step++) {
            i32 j = i % 2 ? PATCH_COLUMNS - 1 - step : step;
            sums[i][j] = multiply_add(f->a[i / PACKET].at[i % PACKET],
                                      f->b[j / PACKET].at[j % PACKET], sums[i][j]);
        }
    }
}

#define PATCH_COLUMN(j) ((j) / PACKET * THREADS_ACROSS * PACKET + (j) % PACKET)

/* Finishes a row of the patch, `width` elements at a time. All of c's that it needs are read before
 * any is written, so that the waits overlap. */
ALWAYS_INLINE void store_row(const matmul_task *task, AG_GLOBAL ELEMENT *c, i64 step, i32 columns,
                             const SUM *sums, i32 width END_PARAMETERS)
{
    stored_packet results[PATCH_COLUMNS / PACKET];
    AG_UNROLL
    for (i32 j = 0; j < PATCH_COLUMNS; j++)
        results[j / PACKET].at[j % PACKET] = NARROW(SUM_ZERO);
    AG_UNROLL
    for (i32 j = 0; j < PATCH_COLUMNS; j += width) {
        if (!IS_FUSED && task->reads_c && PATCH_COLUMN(j) < columns && width > 1)
            results[j / PACKET] = *(AG_GLOBAL const stored_packet *)(c + PATCH_COLUMN(j));
        else if (!IS_FUSED && task->reads_c && PATCH_COLUMN(j) < columns)
            results[j / PACKET].at[j % PACKET] = c[PATCH_COLUMN(j) * step];
    }
    AG_UNROLL
    for (i32 j = 0; j < PATCH_COLUMNS; j++)
        results[j / PACKET].at[j % PACKET] =
            finished(task, sums[j], results[j / PACKET].at[j % PACKET]);
    AG_UNROLL
    for (i32 j = 0; j < PATCH_COLUMNS; j += width) {
        if (PATCH_COLUMN(j) < columns && width > 1)
#if AG_HAS_EPILOGUE
            AG_STORE_RUN(POSITION(c, c + PATCH_COLUMN(j)), results[j / PACKET].at);
#else
            *(AG_GLOBAL stored_packet *)(c + PATCH_COLUMN(j)) = results[j / PACKET];
#endif
        else if (PATCH_COLUMN(j) < columns)
            WRITE(c + PATCH_COLUMN(j) * step, results[j / PACKET].at[j % PACKET]);
    }
}

/* `top` and `left` place the thread's first sum. */
ALWAYS_INLINE void store_patch(const matmul_task *task, const product *p, i64 top, i64 left,
                               SUM sums[PATCH_ROWS][PATCH_COLUMNS] END_PARAMETERS)
{
    /* Rows move up to the first in turn, which keeps the code short and the sums in registers. */
    AG_NO_UNROLL
    for (i32 i = 0; i < PATCH_ROWS; i++) {
        i64 row = top + i / PACKET * THREADS_DOWN * PACKET + i % PACKET;
        i32 columns = row < task->m ? at_most(task->n - left, TILE_COLUMNS) : 0;
        AG_GLOBAL ELEMENT *c = p->c + row * task->c.row + left * task->c.column;
        if (task->splits > 1) {
            AG_UNROLL
            for (i32 j = 0; j < PATCH_COLUMNS; j++) {
                if (PATCH_COLUMN(j) < columns)
                    p->partial[row * task->n + left + PATCH_COLUMN(j)] = sums[0][j];
            }
        } else if (PACKET > 1 && task->c_packets) {
            store_row(task, c, 1, columns, sums[0], PACKET END_ARGUMENTS);
        } else {
            store_row(task, c, task->c.column, columns, sums[0], 1 END_ARGUMENTS);
        }
        AG_UNROLL
        for (i32 j = 0; j < (PATCH_ROWS - 1) * PATCH_COLUMNS; j++)
            sums[j / PATCH_COLUMNS][j % PATCH_COLUMNS] =
                sums[j / PATCH_COLUMNS + 1][j % PATCH_COLUMNS];
    }
}

/* Gives team 0 the sums of all, a packet at a time. */
ALWAYS_INLINE void join_teams(SUM sums[PATCH_ROWS][PATCH_COLUMNS], AG_LOCAL packet *shared)
{
    AG_UNROLL
    for (i32 i = 0; i < (TEAMS > 1 ? PATCH_ROWS * PATCH_COLUMNS : 0); i += PACKET) {
        SUM *own = &sums[i / PATCH_COLUMNS][i % PATCH_COLUMNS];
        AG_BARRIER();
        AG_UNROLL
        for (i32 j = 0; j < PACKET; j++)
            shared[AG_LOCAL_ID].at[j] = own[j];
        AG_BARRIER();
        for (u32 other = AG_LOCAL_ID < TEAM_SIZE ? 1 : TEAMS; other < TEAMS; other++) {
            AG_UNROLL
            for (i32 j = 0; j < PACKET; j++)
                own[j] = ADD(own[j], shared[other * TEAM_SIZE + AG_LOCAL_ID].at[j]);
        }
    }
}

typedef struct tile {
    i64 top, left, batch, split;
} tile;

ALWAYS_INLINE tile find_tile(const matmul_task *task)
{
    u32 down = blocks_in(task->m, TILE_ROWS), across = blocks_in(task->n, TILE_COLUMNS);
    u32 group = (u32)task->first_group + AG_GROUP_ID, matrix = group / (down * across);
    tile_place place = place_in_bands(group % (down * across), down, across, BAND);
    tile t = {(i64)place.down * TILE_ROWS, (i64)place.across * TILE_COLUMNS,
              matrix % (u32)task->batches, matrix / (u32)task->batches};
    return t;
}

AG_KERNEL(matmul_tuned, GROUP_SIZE)(MATMUL_PARAMETERS)
{
    AG_SHARED packet a_slabs[2 * DEPTH * PITCH(TILE_ROWS)],
        b_slabs[2 * DEPTH * PITCH(TILE_COLUMNS)];
    tile t = find_tile(&task);
    product p = FIND_PRODUCT(t.batch, t.split);

    /* Four neighbours make a square, and so share each packet that they read in pairs. */
    u32 team = TEAMS > 1 ? AG_LOCAL_ID / TEAM_SIZE : 0;
    u32 square = (AG_LOCAL_ID - team * TEAM_SIZE) / 4;
    u32 x = square % (THREADS_ACROSS / 2) * 2 + AG_LOCAL_ID % 2;
    u32 y = square / (THREADS_ACROSS / 2) * 2 + AG_LOCAL_ID / 2 % 2;

    SUM sums[PATCH_ROWS][PATCH_COLUMNS];
    AG_UNROLL
    for (i32 i = 0; i < PATCH_ROWS * PATCH_COLUMNS; i++)
        sums[i / PATCH_COLUMNS][i % PATCH_COLUMNS] = SUM_ZERO;

    a_mover a;
    b_mover b;
    a_start(&a, p.a + t.top * task.a.row, task.a.row, task.a.column, task.m - t.top);
    b_start(&b, p.b + t.left * task.b.column, task.b.column, task.b.row, task.n - t.left);
    i32 depth = p.depth; /* from the start of the slab that is fetched last */
    a_fetch(&a, depth END_ARGUMENTS);
    b_fetch(&b, depth END_ARGUMENTS);
    depth -= DEPTH;
    pass_slabs_on(&a, &b, a_slabs, b_slabs, 0, depth END_ARGUMENTS);

    factors f[2];
    AG_LOCAL const packet *own_a = a_slabs + team * TEAM_DEPTH * PITCH(TILE_ROWS) + y;
    AG_LOCAL const packet *own_b = b_slabs + team * TEAM_DEPTH * PITCH(TILE_COLUMNS) + x;
    u32 first_k = 0; /* of the slab in use, within the two */
    read_factors(&f[0], own_a, own_b, 0);
    do {
        AG_UNROLL
        for (i32 k = 1; k < TEAM_DEPTH; k++) {
            read_factors(&f[k % 2], own_a, own_b, first_k + k);
            multiply_factors(sums, &f[(k - 1) % 2]);
        }
        first_k = DEPTH - first_k;
        depth -= DEPTH;
        pass_slabs_on(&a, &b, a_slabs, b_slabs, first_k, depth END_ARGUMENTS);
        read_factors(&f[0], own_a, own_b, first_k);
        multiply_factors(sums, &f[1]);
    } while (depth > -DEPTH);

    join_teams(sums, a_slabs);
    if (team == 0)
        store_patch(&task, &p, t.top + y * PACKET, t.left + x * PACKET, sums END_ARGUMENTS);
}
