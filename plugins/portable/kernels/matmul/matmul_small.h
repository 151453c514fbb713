/* The kernel for many products of small matrices, along one batch axis. It is part of the baseline
 * module. A unit is `slots` products. */
#include "matmul_element.h"

#if GROUP_SIZE == 1

ALWAYS_INLINE void multiply_each(const matmul_task *task, product p, i64 count, u32 m, u32 n, u32 k)
{
    for (; count > 0; count--) {
        SUM sums[MATMUL_HOST_SMALL][MATMUL_HOST_SMALL];
        for (u32 i = 0; i < m; i++) {
            for (u32 j = 0; j < n; j++) {
                sums[i][j] = SUM_ZERO;
                for (u32 step = 0; step < k; step++)
                    sums[i][j] = multiply_add(WIDEN(p.a[i * task->a.row + step * task->a.column]),
                                              WIDEN(p.b[step * task->b.row + j * task->b.column]),
                                              sums[i][j]);
            }
        }
        if (task->scales || task->reads_c) {
            for (u32 i = 0; i < m * n; i++)
                store_total(task, &p, i / n, i % n, sums[i / n][i % n]);
        } else {
            for (u32 i = 0; i < m; i++)
                for (u32 j = 0; j < n; j++)
                    p.c[i * task->c.row + j * task->c.column] = NARROW(sums[i][j]);
        }
        p.a += task->a.batch[0];
        p.b += task->b.batch[0];
        p.c += task->c.batch[0];
    }
}

/* Square matrices of floating types get loops of a constant length. */
AG_KERNEL(matmul_small, GROUP_SIZE)(MATMUL_PARAMETERS)
{
    units own = own_units(task.batches, task.units_per_group * task.slots);
    product p = FIND_PRODUCT(own.first, 0);
#ifdef REAL
    i64 order = task.m == task.k && task.n == task.k ? task.k : 0;
#else
    i64 order = 0;
#endif
    if (order == 2)
        multiply_each(&task, p, own.end - own.first, 2, 2, 2);
    else if (order == 3)
        multiply_each(&task, p, own.end - own.first, 3, 3, 3);
    else if (order == 4)
        multiply_each(&task, p, own.end - own.first, 4, 4, 4);
    else
        multiply_each(&task, p, own.end - own.first, task.m, task.n, task.k);
}

#else

/* The group copies the stretches of memory that a unit's a and b lie in to local memory, as they
 * are, in aligned packets. Each thread then makes a patch of one product, and c goes back the same
 * way. */

#define SMALL_PACKET ((i32)(16 / sizeof(SUM)))
#define SMALL_BANKS ((u32)(128 / sizeof(SUM)))
#define SMALL_ELEMENTS (MATMUL_SMALL_BYTES / (u32)sizeof(SUM))
#define PACKETS_IN_FLIGHT 3

typedef struct AG_ALIGNED(SMALL_PACKET * sizeof(ELEMENT)) small_packet {
    ELEMENT at[SMALL_PACKET];
} small_packet;

/* Gaps keep rows and matrices whose length is a power of two out of each other's banks. */
AG_FN u32 spaced(u32 index)
{
    return index + index / SMALL_BANKS;
}

/* Elements `first` to `end`, counted from the start of a packet that lies at `base` in the stage.
 */
typedef struct stretch {
    AG_GLOBAL ELEMENT *at;
    i32 base, first, end;
} stretch;

ALWAYS_INLINE stretch find_stretch(AG_GLOBAL const char *buffer, const matmul_matrix *x, i64 batch,
                                   i32 count, i32 rows, i32 columns, i32 base)
{
    i64 start = x->offset / (i64)sizeof(ELEMENT) + batch * x->batch[0];
    stretch s;
    s.base = base;
    s.first = (u32)start % SMALL_PACKET;
    s.at = (AG_GLOBAL ELEMENT *)buffer + (start - s.first);
    s.end = s.first + (count - 1) * (i32)x->batch[0] + (rows - 1) * (i32)x->row +
            (columns - 1) * (i32)x->column + 1;
    return s;
}

AG_FN b8 has_packet(stretch s, i32 index)
{
    return index >= s.first && index + SMALL_PACKET <= s.end;
}

/* For the first threads, an element of a ragged end of the stretch; else -1. */
ALWAYS_INLINE i32 own_loose_element(stretch s)
{
    i32 id = AG_LOCAL_ID, start = id < SMALL_PACKET ? 0 : s.end & -SMALL_PACKET;
    i32 index = start + id % SMALL_PACKET;
    b8 is_loose =
        id < 2 * SMALL_PACKET && !has_packet(s, start) && (start > 0 || id < SMALL_PACKET);
    return is_loose && index >= s.first && index < s.end ? index : -1;
}

ALWAYS_INLINE void fetch_packets(small_packet *held, stretch s, i32 index)
{
    AG_UNROLL
    for (i32 i = 0; i < PACKETS_IN_FLIGHT; i++, index += GROUP_SIZE * SMALL_PACKET) {
        if (has_packet(s, index))
            held[i] = *(AG_GLOBAL const small_packet *)(s.at + index);
    }
}

ALWAYS_INLINE void stash_packets(AG_LOCAL SUM *stage, const small_packet *held, stretch s,
                                 i32 index)
{
    AG_UNROLL
    for (i32 i = 0; i < PACKETS_IN_FLIGHT; i++, index += GROUP_SIZE * SMALL_PACKET) {
        AG_LOCAL SUM *to = stage + spaced(s.base + index);
        AG_UNROLL
        for (i32 j = 0; j < SMALL_PACKET; j++) {
            if (has_packet(s, index))
                to[j] = WIDEN(held[i].at[j]);
        }
    }
}

ALWAYS_INLINE void stage_in(AG_LOCAL SUM *stage, stretch a, stretch b)
{
    AG_NO_UNROLL
    for (i32 index = AG_LOCAL_ID * SMALL_PACKET; index < a.end || index < b.end;
         index += PACKETS_IN_FLIGHT * GROUP_SIZE * SMALL_PACKET) {
        small_packet a_held[PACKETS_IN_FLIGHT], b_held[PACKETS_IN_FLIGHT];
        fetch_packets(a_held, a, index);
        fetch_packets(b_held, b, index);
        stash_packets(stage, a_held, a, index);
        stash_packets(stage, b_held, b, index);
    }
    i32 in_a = own_loose_element(a), in_b = own_loose_element(b);
    if (in_a >= 0)
        stage[spaced(a.base + in_a)] = WIDEN(a.at[in_a]);
    if (in_b >= 0)
        stage[spaced(b.base + in_b)] = WIDEN(b.at[in_b]);
}

ALWAYS_INLINE void stage_out(const matmul_task *task, stretch c, AG_LOCAL const SUM *stage)
{
    AG_NO_UNROLL
    for (i32 index = AG_LOCAL_ID * SMALL_PACKET; index < c.end;
         index += GROUP_SIZE * SMALL_PACKET) {
        if (!has_packet(c, index))
            continue;
        AG_GLOBAL small_packet *to = (AG_GLOBAL small_packet *)(c.at + index);
        small_packet result;
        AG_UNROLL
        for (i32 j = 0; j < SMALL_PACKET; j++)
            result.at[j] = NARROW(SUM_ZERO);
        if (task->reads_c)
            result = *to;
        AG_UNROLL
        for (i32 j = 0; j < SMALL_PACKET; j++)
            result.at[j] = finished(task, stage[spaced(index) + j], result.at[j]);
        *to = result;
    }
    i32 loose = own_loose_element(c);
    if (loose >= 0)
        c.at[loose] =
            finished(task, stage[spaced(loose)], task->reads_c ? c.at[loose] : NARROW(SUM_ZERO));
}

/* A thread's rows and columns, which interleave with the others'. Those past the edge repeat the
 * first, so nothing needs a guard. */
typedef struct small_patch {
    i32 slot, rows[MATMUL_SMALL_PATCH], columns[MATMUL_SMALL_PATCH];
    SUM sums[MATMUL_SMALL_PATCH][MATMUL_SMALL_PATCH];
} small_patch;

#define FOR_PATCH(i)                                                                               \
    AG_UNROLL                                                                                      \
    for (i32 i = 0; i < MATMUL_SMALL_PATCH; i++)

ALWAYS_INLINE void place_patch(small_patch *p, u32 m, u32 n)
{
    u32 down = (m + MATMUL_SMALL_PATCH - 1) / MATMUL_SMALL_PATCH;
    u32 across = (n + MATMUL_SMALL_PATCH - 1) / MATMUL_SMALL_PATCH;
    i64 rest = AG_LOCAL_ID;
    u32 x = take_digit(&rest, across), y = take_digit(&rest, down);
    p->slot = rest;
    FOR_PATCH(i)
    {
        p->rows[i] = y + i * down < m ? y + i * down : y;
        p->columns[i] = x + i * across < n ? x + i * across : x;
    }
}

ALWAYS_INLINE void multiply_small_patch(const matmul_task *task, small_patch *p,
                                        AG_LOCAL const SUM *stage, stretch a, stretch b, i32 depth)
{
    i32 in_a = a.base + a.first + p->slot * (i32)task->a.batch[0];
    i32 in_b = b.base + b.first + p->slot * (i32)task->b.batch[0];
    FOR_PATCH(i)
    FOR_PATCH(j)
    p->sums[i][j] = SUM_ZERO;
    AG_NO_UNROLL
    for (; depth > 0; depth--, in_a += (i32)task->a.column, in_b += (i32)task->b.row) {
        SUM from_b[MATMUL_SMALL_PATCH];
        FOR_PATCH(j)
        from_b[j] = stage[spaced(in_b + p->columns[j] * (i32)task->b.column)];
        FOR_PATCH(i)
        {
            SUM from_a = stage[spaced(in_a + p->rows[i] * (i32)task->a.row)];
            FOR_PATCH(j)
            p->sums[i][j] = multiply_add(from_a, from_b[j], p->sums[i][j]);
        }
    }
}

/* Strides are not negative, and c has no gaps. A group takes one unit. */
AG_KERNEL(matmul_small, GROUP_SIZE)(MATMUL_PARAMETERS)
{
    AG_SHARED SUM stage[SMALL_ELEMENTS + SMALL_ELEMENTS / SMALL_BANKS];
    i64 first = (i64)AG_GROUP_ID * task.slots;
    i32 count = at_most(task.batches - first, task.slots), m = task.m, n = task.n, k = task.k;
    stretch a = find_stretch(a_buffer, &task.a, first, count, m, k, 0);
    stretch b = find_stretch(b_buffer, &task.b, first, count, k, n,
                             (a.end + SMALL_PACKET - 1) & -SMALL_PACKET);
    stage_in(stage, a, b);
    AG_BARRIER();

    small_patch p;
    place_patch(&p, m, n);
    if (p.slot < count)
        multiply_small_patch(&task, &p, stage, a, b, k);
    AG_BARRIER();

    stretch c = find_stretch(c_buffer, &task.c, first, count, m, n, 0);
    if (p.slot < count) {
        i32 in_c = c.first + p.slot * (i32)task.c.batch[0];
        FOR_PATCH(i)
        FOR_PATCH(j)
        stage[spaced(in_c + p.rows[i] * (i32)task.c.row + p.columns[j] * (i32)task.c.column)] =
            p.sums[i][j];
    }
    AG_BARRIER();
    stage_out(&task, c, stage);
}

#endif
