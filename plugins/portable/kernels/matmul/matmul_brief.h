/* The kernel for products that are over in a few microseconds, and so wait on latency. It is part
 * of the baseline module. Each thread makes one element of a small tile, adding in the order of k
 * as the tuned kernel does, and a slab is so deep that few trips to memory follow each other. */
#include "matmul_element.h"

#if GROUP_SIZE == MATMUL_BRIEF_SIDE * MATMUL_BRIEF_SIDE

#define BRIEF_PACKET (16 / (i32)sizeof(SUM))
#define BRIEF_DEPTH (32 * BRIEF_PACKET)
#define BRIEF_FETCHES (BRIEF_DEPTH / MATMUL_BRIEF_SIDE)
/* The odd packet spreads the lines over the banks. */
#define BRIEF_PITCH (BRIEF_DEPTH / BRIEF_PACKET + 1)

typedef struct AG_ALIGNED(16) brief_packet {
    SUM at[BRIEF_PACKET];
} brief_packet;

/* A thread's part in moving an operand: it stays on one line, which is a row of a or a column of b.
 */
typedef struct brief_mover {
    AG_GLOBAL const ELEMENT *next;
    i64 fetch_step;
    i32 place, k; /* of its line in the tile, and of its first fetch in a slab */
    ELEMENT held[BRIEF_FETCHES];
} brief_mover;

/* Neighbouring threads follow the axis that is contiguous. Lines past the edge repeat the last. */
ALWAYS_INLINE void start_brief_mover(brief_mover *m, AG_GLOBAL const ELEMENT *corner, i64 line_step,
                                     i64 k_step, i32 lines)
{
    i32 fast = AG_LOCAL_ID % MATMUL_BRIEF_SIDE, slow = AG_LOCAL_ID / MATMUL_BRIEF_SIDE;
    m->place = k_step == 1 ? slow : fast;
    m->k = k_step == 1 ? fast : slow;
    m->next = corner + (m->place < lines ? m->place : lines - 1) * line_step + m->k * k_step;
    m->fetch_step = MATMUL_BRIEF_SIDE * k_step;
}

/* `depth` steps of k are left; zeros stand for the rest. */
#define FETCH_BRIEF_SLAB(operand, depth)                                                           \
    AG_UNROLL                                                                                      \
    for (i32 i = 0; i < BRIEF_FETCHES; i++, (operand).next += (operand).fetch_step) {              \
        (operand).held[i] = NARROW(SUM_ZERO);                                                      \
        if (i * MATMUL_BRIEF_SIDE < (depth) - (operand).k)                                         \
            (operand).held[i] = READ(operand, (operand).next);                                     \
    }

ALWAYS_INLINE void stash_brief_slab(const brief_mover *m, AG_LOCAL brief_packet *slab)
{
    AG_UNROLL
    for (i32 i = 0; i < BRIEF_FETCHES; i++) {
        u32 k = m->k + i * MATMUL_BRIEF_SIDE;
        slab[m->place * BRIEF_PITCH + k / BRIEF_PACKET].at[k % BRIEF_PACKET] = WIDEN(m->held[i]);
    }
}

/* Goes on to a multiple of the side, through zeros. */
ALWAYS_INLINE SUM multiply_lines(AG_LOCAL const brief_packet *a, AG_LOCAL const brief_packet *b,
                                 i32 depth, SUM sum)
{
    for (i32 done = 0; done < depth; done += MATMUL_BRIEF_SIDE) {
        AG_UNROLL
        for (i32 i = 0; i < MATMUL_BRIEF_SIDE / BRIEF_PACKET; i++, a++, b++) {
            brief_packet from_a = *a, from_b = *b;
            AG_UNROLL
            for (i32 j = 0; j < BRIEF_PACKET; j++)
                sum = multiply_add(from_a.at[j], from_b.at[j], sum);
        }
    }
    return sum;
}

/* A group takes one tile. */
AG_KERNEL(matmul_brief, GROUP_SIZE)(MATMUL_PARAMETERS)
{
    AG_SHARED brief_packet a_slab[MATMUL_BRIEF_SIDE * BRIEF_PITCH];
    AG_SHARED brief_packet b_slab[MATMUL_BRIEF_SIDE * BRIEF_PITCH];
    u32 across = ((u32)task.n + MATMUL_BRIEF_SIDE - 1) / MATMUL_BRIEF_SIDE;
    u32 down = ((u32)task.m + MATMUL_BRIEF_SIDE - 1) / MATMUL_BRIEF_SIDE;
    u32 group = (u32)task.first_group + AG_GROUP_ID, matrix = group / across / down;
    i32 left = group % across * MATMUL_BRIEF_SIDE, top = group / across % down * MATMUL_BRIEF_SIDE;
    product p = FIND_PRODUCT(matrix % (u32)task.batches, matrix / (u32)task.batches);

    brief_mover a, b;
    start_brief_mover(&a, p.a + top * task.a.row, task.a.row, task.a.column, task.m - top);
    start_brief_mover(&b, p.b + left * task.b.column, task.b.column, task.b.row, task.n - left);
    /* Four neighbours make a square, and so share each packet that they read in pairs. */
    i32 row = AG_LOCAL_ID / (2 * MATMUL_BRIEF_SIDE) * 2 + AG_LOCAL_ID / 2 % 2;
    i32 column = AG_LOCAL_ID / 4 % (MATMUL_BRIEF_SIDE / 2) * 2 + AG_LOCAL_ID % 2;
    SUM sum = SUM_ZERO;
    /* Each round asks for a slab, and multiplies the one before. */
    for (i32 depth = p.depth, ready = 0;; depth -= BRIEF_DEPTH) {
        if (depth > 0) {
            FETCH_BRIEF_SLAB(a, depth)
            FETCH_BRIEF_SLAB(b, depth)
        }
        sum = multiply_lines(a_slab + row * BRIEF_PITCH, b_slab + column * BRIEF_PITCH, ready, sum);
        if (depth <= 0)
            break;
        ready = depth < BRIEF_DEPTH ? depth : BRIEF_DEPTH;
        AG_BARRIER();
        stash_brief_slab(&a, a_slab);
        stash_brief_slab(&b, b_slab);
        AG_BARRIER();
    }
    if (top + row < task.m && left + column < task.n)
        store_sum(&task, &p, top + row, left + column, sum END_ARGUMENTS);
}

#endif
