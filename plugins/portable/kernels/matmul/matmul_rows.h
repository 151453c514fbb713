/* The kernel for a product with a short k whose rows an epilogue reduces. A thread keeps its rows
 * of a in registers, and takes the columns of b in turn from local memory. The module defines
 * these:
 *
 * GROUP_SIZE, OWN_ROWS   the threads of a group, and the rows of each
 * TEAMS                  that share the columns among them, where the order is free
 * DEPTH                  k, rounded up to a multiple of PACKET
 * COLUMNS                of b, that local memory holds
 * COLUMNS_AT_ONCE        whose sums a thread makes side by side
 * PACKET                 the sums in 16 bytes
 * A_WIDTH                PACKET where a's rows are made of aligned ones, else 1 */
#include "matmul_element.h"

/* The odd packet spreads the columns over the banks. */
#define PITCH (DEPTH / PACKET + 1)
#define LOADS_AT_ONCE (4 * COLUMNS_AT_ONCE * OWN_ROWS)
#define TEAM_SIZE (GROUP_SIZE / TEAMS)

typedef struct AG_ALIGNED(16) packet {
    SUM at[PACKET];
} packet;

typedef struct AG_ALIGNED(A_WIDTH * sizeof(ELEMENT)) fetched {
    ELEMENT at[A_WIDTH];
} fetched;

ALWAYS_INLINE void read_row(SUM *row, AG_GLOBAL const ELEMENT *from, i64 step,
                            i32 depth END_PARAMETERS)
{
    AG_UNROLL
    for (i32 k = 0; k < DEPTH; k += A_WIDTH) {
        /* Only the last packets can lie past the end. They repeat the first. */
        b8 exists = k + 2 * PACKET <= DEPTH || k < depth;
        AG_GLOBAL const ELEMENT *at = from + (exists ? k * (A_WIDTH > 1 ? 1 : step) : 0);
        fetched piece;
#if A_WIDTH == 1
        piece.at[0] = READ(a, at);
#elif HAS_PROLOGUE(a)
        AG_LOAD_RUN(END_OF(a), piece.at, POSITION(a, at));
#else
        piece = *(AG_GLOBAL const fetched *)at;
#endif
        AG_UNROLL
        for (i32 j = 0; j < A_WIDTH; j++)
            row[k + j] = widened(exists ? piece.at[j] : NARROW(SUM_ZERO));
    }
}

/* Zeros stand for what b lacks. */
ALWAYS_INLINE void stage_columns(const matmul_task *task, AG_LOCAL packet *stage,
                                 AG_GLOBAL const ELEMENT *from, i32 columns END_PARAMETERS)
{
    b8 is_along_k = task->b.row == 1;
    AG_NO_UNROLL
    for (u32 first = 0; first < COLUMNS * DEPTH; first += LOADS_AT_ONCE * GROUP_SIZE) {
        AG_UNROLL
        for (u32 j = 0; j < LOADS_AT_ONCE; j++) {
            u32 i = first + j * GROUP_SIZE + AG_LOCAL_ID;
            i32 column = is_along_k ? i / DEPTH : i % COLUMNS,
                k = is_along_k ? i % DEPTH : i / COLUMNS;
            ELEMENT value = NARROW(SUM_ZERO);
            if (column < columns && k < (i32)task->k)
                value = READ(b, from + column * task->b.column + k * task->b.row);
            if (i < COLUMNS * DEPTH)
                stage[column * PITCH + k / PACKET].at[k % PACKET] = WIDEN(value);
        }
    }
}

ALWAYS_INLINE void multiply_columns(SUM sums[COLUMNS_AT_ONCE][OWN_ROWS], SUM rows[OWN_ROWS][DEPTH],
                                    AG_LOCAL const packet *columns)
{
    AG_UNROLL
    for (i32 k = 0; k < DEPTH; k += PACKET) {
        AG_UNROLL
        for (i32 c = 0; c < COLUMNS_AT_ONCE; c++) {
            packet from_b = columns[c * PITCH + k / PACKET];
            AG_UNROLL
            for (i32 i = 0; i < PACKET * OWN_ROWS; i++) {
                i32 r = i % OWN_ROWS, j = i / OWN_ROWS;
                sums[c][r] =
                    multiply_add(rows[r][k + j], from_b.at[j], k + j > 0 ? sums[c][r] : SUM_ZERO);
            }
        }
    }
}

/* A group takes a block of rows through one split of the columns. Rows past the edge repeat the
 * last. */
AG_KERNEL(matmul_rows, GROUP_SIZE)(MATMUL_PARAMETERS)
{
    AG_SHARED packet stage[COLUMNS * PITCH];
#if TEAMS > 1
    AG_SHARED ag_totals handed[TEAM_SIZE];
#endif
    i64 rest = AG_GROUP_ID;
    i32 top = take_digit(&rest, blocks_in(task.m, TEAM_SIZE * OWN_ROWS)) * TEAM_SIZE * OWN_ROWS;
    i32 batch = take_digit(&rest, task.batches), split = rest;
    product p = FIND_PRODUCT(batch, 0);
    i32 team = TEAMS > 1 ? AG_LOCAL_ID / TEAM_SIZE : 0, seat = AG_LOCAL_ID - team * TEAM_SIZE;

    SUM rows[OWN_ROWS][DEPTH];
    ag_totals totals[OWN_ROWS];
    i32 results[OWN_ROWS];
    AG_UNROLL
    for (i32 r = 0; r < OWN_ROWS; r++) {
        i32 row = at_most(top + r * TEAM_SIZE + seat, task.m - 1);
        read_row(rows[r], p.a + row * task.a.row, task.a.column, task.k END_ARGUMENTS);
        results[r] = batch * (i32)task.m + row;
        totals[r] = AG_NO_TERMS();
    }

    i32 end = at_most((split + 1) * task.split_columns, task.n);
    for (i32 left = split * (i32)task.split_columns; left < end; left += COLUMNS) {
        i32 columns = at_most(end - left, COLUMNS);
        AG_BARRIER();
        stage_columns(&task, stage, p.b + left * task.b.column, columns END_ARGUMENTS);
        AG_BARRIER();
        AG_NO_UNROLL
        for (i32 first = team * COLUMNS_AT_ONCE; first < columns;
             first += TEAMS * COLUMNS_AT_ONCE) {
            SUM sums[COLUMNS_AT_ONCE][OWN_ROWS];
            multiply_columns(sums, rows, stage + first * PITCH);
            AG_UNROLL
            for (i32 c = 0; c < COLUMNS_AT_ONCE; c++) {
                if (c > 0 && first + c >= columns)
                    continue;
                AG_UNROLL
                for (i32 r = 0; r < OWN_ROWS; r++)
                    totals[r] = AG_ADD_TERM_AT(totals[r], results[r], left + first + c,
                                               finished(&task, sums[c][r], NARROW(SUM_ZERO)));
            }
        }
    }
    AG_UNROLL
    for (i32 r = 0; r < OWN_ROWS; r++) {
#if TEAMS > 1
        for (i32 other = 1; other < TEAMS; other++) {
            if (team == other)
                handed[seat] = totals[r];
            AG_BARRIER();
            if (team == 0)
                totals[r] = AG_JOIN_TOTALS(totals[r], handed[seat]);
            AG_BARRIER();
        }
#endif
        if (team == 0 && top + r * TEAM_SIZE + seat < task.m)
            AG_STORE_TOTALS(totals[r], results[r], split);
    }
}
