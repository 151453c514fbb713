/* The kernel for many products of small matrices, along one batch axis. It is part of the baseline
 * module. A module of its own defines these:
 *
 * SHAPE                       the initialiser of a matmul_small_shape
 * SMALL_ELEMENTS              of local memory
 * SMALL_WIDTH                 the elements that are moved at once, with which every unit starts
 * SMALL_ROWS, SMALL_COLUMNS   of a thread's patch */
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
                /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): all were summed */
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
    units own = own_work(&task, task.batches);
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
    else if (order == 8)
        multiply_each(&task, p, own.end - own.first, 8, 8, 8);
    else
        multiply_each(&task, p, own.end - own.first, task.m, task.n, task.k);
}

#else

/* The group copies the stretches of memory that a unit's a and b lie in to local memory. Each
 * thread then makes a patch of one product, and c goes back the same way. */

#ifdef SHAPE
#define IF_FIXED_UNROLL AG_UNROLL
#define DIVIDE(index, divisor, inverse) ((u32)(index) / (u32)(divisor))
#else
#define SHAPE task.small
#define SMALL_ELEMENTS (MATMUL_SMALL_BYTES / sizeof(SUM))
#define SMALL_WIDTH 1
#define SMALL_ROWS MATMUL_SMALL_PATCH
#define SMALL_COLUMNS MATMUL_SMALL_PATCH
#define IF_FIXED_UNROLL AG_NO_UNROLL
#define DIVIDE(index, divisor, inverse) ag_mul_high_u32(2 * (index), inverse)
#endif

#if SMALL_WIDTH > 1
#define MOVE_IN(operand, values, from) AG_LOAD_RUN(END_OF(operand), values, POSITION(operand, from))
#else
#define MOVE_IN(operand, values, from) ((values)[0] = READ(operand, from))
#endif

#define MOVES_IN_FLIGHT 4
#define MOVE_STEP (GROUP_SIZE * SMALL_WIDTH)

typedef struct AG_ALIGNED(SMALL_WIDTH * sizeof(ELEMENT)) small_packet {
    ELEMENT at[SMALL_WIDTH];
} small_packet;

/* A unit's part of an operand. */
typedef struct stretch {
    matmul_staging staging;
    AG_GLOBAL ELEMENT *at;
    u32 length;
    u32 most; /* the length in a full unit, or more */
    b8 is_b;
} stretch;

ALWAYS_INLINE stretch find_stretch(AG_GLOBAL const char *buffer, const matmul_matrix *x,
                                   matmul_staging staging, i64 first, i32 count, i32 slots,
                                   i32 missing_rows)
{
    b8 is_shared = staging.batch == 0;
    stretch s;
    s.staging = staging;
    s.is_b = false;
    s.at = AG_AT(ELEMENT, buffer, x->offset) + first * x->batch[0];
    s.length =
        (is_shared ? 0 : count - 1) * staging.size + staging.extent - missing_rows * (i32)x->row;
    s.most = (is_shared ? 1 : slots) * staging.size;
    return s;
}

ALWAYS_INLINE u32 staged_place(const stretch *s, u32 index)
{
    u32 matrix = DIVIDE(index, s->staging.size, s->staging.by_size);
    u32 line = DIVIDE(index - matrix * s->staging.size, s->staging.line, s->staging.by_line);
    return s->staging.base + index + matrix * s->staging.matrix_gap + line * s->staging.line_gap;
}

/* Whether the packet that is a thread's in the group's move from `start` on is whole. */
ALWAYS_INLINE b8 has_packet(const stretch *s, u32 start)
{
    return start < s->most && start + (AG_LOCAL_ID + 1) * SMALL_WIDTH <= s->length;
}

/* The elements after the last whole packet go to the first threads. */
ALWAYS_INLINE u32 own_loose_element(const stretch *s)
{
    return s->length / SMALL_WIDTH * SMALL_WIDTH + AG_LOCAL_ID;
}

ALWAYS_INLINE ELEMENT fetch_element(const stretch *s, u32 index END_PARAMETERS)
{
    return s->is_b ? READ(b, s->at + index) : READ(a, s->at + index);
}

ALWAYS_INLINE void fetch_packet(small_packet *to, const stretch *s, u32 start END_PARAMETERS)
{
#if HAS_PROLOGUE(a)
    if (!s->is_b) {
        MOVE_IN(a, to->at, s->at + start + AG_LOCAL_ID * SMALL_WIDTH);
        return;
    }
#endif
#if HAS_PROLOGUE(b)
    if (s->is_b) {
        MOVE_IN(b, to->at, s->at + start + AG_LOCAL_ID * SMALL_WIDTH);
        return;
    }
#endif
    *to = ((AG_GLOBAL const small_packet *)s->at + AG_LOCAL_ID)[start / SMALL_WIDTH];
}

ALWAYS_INLINE void fetch_packets(small_packet *held, const stretch *s, u32 start END_PARAMETERS)
{
    AG_UNROLL
    for (u32 i = 0; i < MOVES_IN_FLIGHT; i++, start += MOVE_STEP) {
        if (has_packet(s, start))
            fetch_packet(&held[i], s, start END_ARGUMENTS);
    }
}

ALWAYS_INLINE void stash_packets(AG_LOCAL SUM *stage, const small_packet *held, const stretch *s,
                                 u32 start)
{
    AG_UNROLL
    for (u32 i = 0; i < MOVES_IN_FLIGHT; i++, start += MOVE_STEP) {
        AG_UNROLL
        for (u32 j = 0; j < SMALL_WIDTH; j++) {
            if (has_packet(s, start))
                stage[staged_place(s, start + AG_LOCAL_ID * SMALL_WIDTH + j)] =
                    WIDEN(held[i].at[j]);
        }
    }
}

ALWAYS_INLINE void stage_loose_element(AG_LOCAL SUM *stage, const stretch *s END_PARAMETERS)
{
    u32 index = own_loose_element(s);
    if (SMALL_WIDTH > 1 && index < s->length)
        stage[staged_place(s, index)] = widened(fetch_element(s, index END_ARGUMENTS));
}

ALWAYS_INLINE void stage_in(AG_LOCAL SUM *stage, const stretch *a, const stretch *b END_PARAMETERS)
{
    u32 most = a->most > b->most ? a->most : b->most;
    IF_FIXED_UNROLL
    for (u32 start = 0; start < most; start += MOVES_IN_FLIGHT * MOVE_STEP) {
        small_packet a_held[MOVES_IN_FLIGHT], b_held[MOVES_IN_FLIGHT];
        fetch_packets(a_held, a, start END_ARGUMENTS);
        fetch_packets(b_held, b, start END_ARGUMENTS);
        stash_packets(stage, a_held, a, start);
        stash_packets(stage, b_held, b, start);
    }
    stage_loose_element(stage, a END_ARGUMENTS);
    stage_loose_element(stage, b END_ARGUMENTS);
}

ALWAYS_INLINE void stage_out(const matmul_task *task, const stretch *c,
                             AG_LOCAL const SUM *stage END_PARAMETERS)
{
    IF_FIXED_UNROLL
    for (u32 start = 0; start < c->most; start += MOVE_STEP) {
        if (!has_packet(c, start))
            continue;
        u32 index = start + AG_LOCAL_ID * SMALL_WIDTH;
        AG_GLOBAL small_packet *to = (AG_GLOBAL small_packet *)(c->at + index);
        small_packet result;
        AG_UNROLL
        for (u32 j = 0; j < SMALL_WIDTH; j++)
            result.at[j] = NARROW(SUM_ZERO);
        if (!IS_FUSED && task->reads_c)
            result = *to;
        AG_UNROLL
        for (u32 j = 0; j < SMALL_WIDTH; j++)
            result.at[j] = finished(task, stage[staged_place(c, index + j)], result.at[j]);
#if !AG_HAS_EPILOGUE
        *to = result;
#elif SMALL_WIDTH > 1
        AG_STORE_RUN(POSITION(c, c->at + index), result.at);
#else
        WRITE(c->at + index, result.at[0]);
#endif
    }
    u32 index = own_loose_element(c);
    if (SMALL_WIDTH > 1 && index < c->length)
        WRITE(c->at + index,
              finished(task, stage[staged_place(c, index)],
                       !IS_FUSED && task->reads_c ? c->at[index] : NARROW(SUM_ZERO)));
}

/* A thread's rows and columns, which interleave with the others'. Those past the edge repeat the
 * first, so nothing needs a guard. */
typedef struct small_patch {
    i32 slot, rows[SMALL_ROWS], columns[SMALL_COLUMNS];
    SUM sums[SMALL_ROWS][SMALL_COLUMNS];
} small_patch;

#define FOR_PATCH(i, count)                                                                        \
    AG_UNROLL                                                                                      \
    for (i32 i = 0; i < (count); i++)

ALWAYS_INLINE void place_patch(small_patch *p, u32 m, u32 n)
{
    u32 down = (m + SMALL_ROWS - 1) / SMALL_ROWS, across = (n + SMALL_COLUMNS - 1) / SMALL_COLUMNS;
    u32 x = AG_LOCAL_ID % across, y = AG_LOCAL_ID / across % down;
    p->slot = AG_LOCAL_ID / across / down;
    FOR_PATCH (i, SMALL_ROWS)
        p->rows[i] = (i + 1) * down <= m || y + i * down < m ? y + i * down : y;
    FOR_PATCH (j, SMALL_COLUMNS)
        p->columns[j] = (j + 1) * across <= n || x + j * across < n ? x + j * across : x;
}

ALWAYS_INLINE void multiply_small_patch(small_patch *p, AG_LOCAL const SUM *stage, matmul_staging a,
                                        matmul_staging b, i32 depth)
{
    AG_LOCAL const SUM *in_a = stage + a.base + p->slot * a.batch;
    AG_LOCAL const SUM *in_b = stage + b.base + p->slot * b.batch;
    FOR_PATCH (i, SMALL_ROWS)
        FOR_PATCH (j, SMALL_COLUMNS)
            p->sums[i][j] = SUM_ZERO;
    IF_FIXED_UNROLL
    for (i32 k = 0; k < depth; k++, in_a += a.column, in_b += b.row) {
        SUM from_b[SMALL_COLUMNS];
        FOR_PATCH (j, SMALL_COLUMNS)
            from_b[j] = in_b[p->columns[j] * b.column];
        FOR_PATCH (i, SMALL_ROWS) {
            SUM from_a = in_a[p->rows[i] * a.row];
            FOR_PATCH (j, SMALL_COLUMNS)
                p->sums[i][j] = multiply_add(from_a, from_b[j], p->sums[i][j]);
        }
    }
}

/* A group takes one unit. c has no gaps in device memory. */
AG_KERNEL(matmul_small, GROUP_SIZE)(MATMUL_PARAMETERS)
{
    AG_SHARED SUM stage[SMALL_ELEMENTS];
    const matmul_small_shape shape = SHAPE;
    i64 first = (task.first_group + AG_GROUP_ID) * shape.slots;
    i32 count = at_most(task.batches - first, shape.slots);
    i32 missing_rows = first + count == task.batches ? task.missing_rows : 0;
    stretch a = find_stretch(a_buffer, &task.a, shape.a, first, count, shape.slots, missing_rows);
    stretch b = find_stretch(b_buffer, &task.b, shape.b, first, count, shape.slots, 0);
    b.is_b = true;
    stage_in(stage, &a, &b END_ARGUMENTS);
    AG_BARRIER();

    small_patch p;
    place_patch(&p, shape.m, shape.n);
    if (p.slot < count)
        multiply_small_patch(&p, stage, shape.a, shape.b, shape.k);
    AG_BARRIER();

    if (p.slot < count) {
        AG_LOCAL SUM *in_c = stage + p.slot * shape.c.batch;
        FOR_PATCH (i, SMALL_ROWS)
            FOR_PATCH (j, SMALL_COLUMNS)
                in_c[p.rows[i] * shape.c.row + p.columns[j] * shape.c.column] = p.sums[i][j];
    }
    AG_BARRIER();
    stretch c = find_stretch(c_buffer, &task.c, shape.c, first, count, shape.slots, missing_rows);
    stage_out(&task, &c, stage END_ARGUMENTS);
}

#endif
