/* The product on matrix units. A group makes a tile of PANEL x PANEL sums from packed bricks, which
 * stream through group-local memory in stages. The module defines ELEMENT, AG_MATRIX_UNIT and
 * GROUP_SIZE.
 *
 * Of the nine products of two float32s' parts, the six largest are taken. The units add those of
 * one stage, the smallest first, and the running sum is kept outside them, where it rounds to
 * nearest.
 */
#include "matmul_pack.h"

#include "../matrix/matrix_copies.h"
#include "matmul_stores.h"

#define TEAMS (GROUP_SIZE / AG_TILE_LANES)
#define TEAMS_ACROSS (TEAMS == 1 ? 1 : TEAMS == 4 ? 2 : TEAMS <= 32 ? 4 : TEAMS == 64 ? 8 : 16)
#define TEAM_ROWS (PANEL * TEAMS_ACROSS / TEAMS)
#define TEAM_COLUMNS (PANEL / TEAMS_ACROSS)
#define TILES_DOWN (TEAM_ROWS / AG_TILE_ROWS)
#define TILES_ACROSS (TEAM_COLUMNS / AG_TILE_COLUMNS)
#define OWN_SUMS (TILES_DOWN * TILES_ACROSS * AG_TILE_SUMS)

/* A stage has DEPTH steps of k. PENDING stages are still on their way when another is used. */
#define DEPTH ((AG_TILE_BITS == 64 ? 8 : PARTS == 3 ? 16 : 32) * (IS_ROOMY ? 2 : 1))
#if PARTS == 3 || !defined(AG_COPIES_ARE_ASYNCHRONOUS)
#define PENDING 0
#elif AG_TILE_BITS == 64 && IS_ROOMY
#define PENDING 2
#else
#define PENDING 1
#endif
#define COPIES_LATE (PENDING > 0) /* they then start while the units are busy */
#define STAGES (PENDING + 2)
#define STEPS (DEPTH / AG_TILE_DEPTH)
#define STEP_CHUNKS (AG_TILE_DEPTH / AG_CHUNK * AG_TILE_PITCH)
#define SLAB_CHUNKS (STEPS * STEP_CHUNKS) /* of one operand */
#define SLAB_BYTES (SLAB_CHUNKS * AG_CHUNK * AG_TILE_BITS / 8)
#define OWN_COPIES (2 * SLAB_BYTES / 16 / GROUP_SIZE)

#define BAND 16 /* see place_in_bands */

/* What a group works on. */
typedef struct unit_tile {
    u32 down, across, batch, split;
    u32 first, bricks;    /* of its panels' bricks */
    u32 a_brick, b_brick; /* the first of those, in the scratch memory */
    u32 top, left;        /* of the thread's team, within the tile */
} unit_tile;

ALWAYS_INLINE unit_tile find_unit_tile(const matmul_pass *pass)
{
    u32 down = pass->a.panels, across = pass->b.panels, bricks = pass->bricks;
    u32 matrix = AG_GROUP_ID / (down * across), team = TEAMS > 1 ? AG_TILE_TEAM : 0;
    tile_place place = place_in_bands(AG_GROUP_ID % (down * across), down, across, BAND);
    unit_tile t = {place.down, place.across, matrix % pass->batches, matrix / pass->batches};
    t.first = at_most(t.split * pass->split_bricks, bricks);
    t.bricks = at_most(bricks - t.first, pass->split_bricks);
    t.a_brick = (t.batch % pass->a.matrices * down + t.down) * bricks + t.first;
    t.b_brick = (t.batch % pass->b.matrices * across + t.across) * bricks + t.first;
    t.b_brick += pass->b.first_brick;
    t.top = team / TEAMS_ACROSS * TEAM_ROWS;
    t.left = team % TEAMS_ACROSS * TEAM_COLUMNS;
    return t;
}

/* A thread's sums by one number, and how far each lies from its first. */
#define OWN_SUM(i) sums[(i) / AG_TILE_SUMS].at[(i) % AG_TILE_SUMS]
#define ROW_OF(i)                                                                                  \
    ((i) / AG_TILE_SUMS / TILES_ACROSS * AG_TILE_ROWS + AG_TILE_ROW((i) % AG_TILE_SUMS))
#define COLUMN_OF(i)                                                                               \
    ((i) / AG_TILE_SUMS % TILES_ACROSS * AG_TILE_COLUMNS + AG_TILE_COLUMN((i) % AG_TILE_SUMS))

#if PARTS == 1

/* `ranges` are those of the stage's two bricks, if the module has any. The caller ends the run of
 * products. */
ALWAYS_INLINE void multiply_stage(ag_tile_sums *sums, AG_LOCAL const ag_chunk *a,
                                  AG_LOCAL const ag_chunk *b, const brick_range *ranges)
{
#if HAS_RANGES
    if (ranges[0].largest + ranges[1].largest != 0) {
        AG_NO_UNROLL
        for (u32 k = 0; k < DEPTH; k++) {
            u32 step = k / AG_CHUNK * AG_TILE_PITCH;
            AG_LOCAL const bf16 *rows = a[step + AG_LANE_ROW].at + k % AG_CHUNK;
            AG_LOCAL const bf16 *columns = b[step + AG_LANE_COLUMN].at + k % AG_CHUNK;
            AG_UNROLL
            for (i32 i = 0; i < OWN_SUMS; i++)
                OWN_SUM(i) = AG_MAD(f32, WIDEN(rows[ROW_OF(i) * AG_CHUNK]),
                                    WIDEN(columns[COLUMN_OF(i) * AG_CHUNK]), OWN_SUM(i));
        }
        return;
    }
#endif
    ag_tiles_begin();
    AG_UNROLL
    for (i32 k = 0; k < SLAB_CHUNKS; k += STEP_CHUNKS) {
        ag_tile_b columns[TILES_ACROSS];
        AG_UNROLL
        for (i32 j = 0; j < TILES_ACROSS; j++)
            columns[j] = ag_tile_load_b(b + k + j * AG_TILE_COLUMNS);
        AG_UNROLL
        for (i32 i = 0; i < TILES_DOWN; i++) {
            ag_tile_a rows = ag_tile_load_a(a + k + i * AG_TILE_ROWS);
            AG_UNROLL
            for (i32 j = 0; j < TILES_ACROSS; j++)
                ag_tile_multiply(&sums[i * TILES_ACROSS + j], rows, columns[j], true);
        }
    }
}

#else

/* The tiles side by side whose products are interleaved. */
#define ABREAST (TILES_ACROSS > 1 ? 2 : 1)

ALWAYS_INLINE void multiply_parts(ag_tile_sums *terms, ag_tile_a rows[STEPS][PARTS],
                                  ag_tile_b columns[STEPS][PARTS][ABREAST])
{
    ag_tiles_begin();
    AG_UNROLL
    for (i32 rank = PARTS - 1; rank >= 0; rank--) {
        AG_UNROLL
        for (i32 n = 0; n < PARTS * STEPS * ABREAST; n++) {
            i32 part = n / (STEPS * ABREAST), step = n / ABREAST % STEPS, j = n % ABREAST;
            if (part <= rank)
                ag_tile_multiply(&terms[j], rows[step][part], columns[step][rank - part][j],
                                 rank < PARTS - 1 || n >= ABREAST);
        }
    }
    ag_tiles_end(terms, ABREAST);
}

ALWAYS_INLINE void multiply_stage(ag_tile_sums *sums, AG_LOCAL const ag_chunk *a,
                                  AG_LOCAL const ag_chunk *b, const brick_range *ranges)
{
    f32 unscale = ranges[0].unscale * ranges[1].unscale;
    AG_UNROLL
    for (i32 left = 0; left < TILES_ACROSS; left += ABREAST) {
        ag_tile_b columns[STEPS][PARTS][ABREAST];
        AG_UNROLL
        for (i32 n = 0; n < STEPS * PARTS * ABREAST; n++) {
            i32 step = n / (PARTS * ABREAST), part = n / ABREAST % PARTS, j = n % ABREAST;
            columns[step][part][j] = ag_tile_load_b(b + step * STEP_CHUNKS + part * PANEL +
                                                    (left + j) * AG_TILE_COLUMNS);
        }
        AG_UNROLL
        for (i32 i = 0; i < TILES_DOWN; i++) {
            ag_tile_a rows[STEPS][PARTS];
            AG_UNROLL
            for (i32 n = 0; n < STEPS * PARTS; n++)
                rows[n / PARTS][n % PARTS] = ag_tile_load_a(a + n / PARTS * STEP_CHUNKS +
                                                            n % PARTS * PANEL + i * AG_TILE_ROWS);
            ag_tile_sums terms[ABREAST];
            multiply_parts(terms, rows, columns);
            AG_UNROLL
            for (i32 n = 0; n < ABREAST * AG_TILE_SUMS; n++) {
                f32 *sum = &OWN_SUM((i * TILES_ACROSS + left) * AG_TILE_SUMS + n);
                *sum = AG_MAD(f32, terms[n / AG_TILE_SUMS].at[n % AG_TILE_SUMS], unscale, *sum);
            }
        }
    }
}

#endif

/* A stage is a slab of a, then one of b. The pointers have the thread's own offset. */
ALWAYS_INLINE void start_stage(ag_copy *copies, AG_LOCAL char *stage, AG_GLOBAL const char *a,
                               AG_GLOBAL const char *b)
{
    AG_UNROLL
    for (i32 i = 0; i < OWN_COPIES; i++)
        ag_copy_start(&copies[i], stage + i * GROUP_SIZE * 16,
                      (i < OWN_COPIES / 2 ? a : b) + i % (OWN_COPIES / 2) * GROUP_SIZE * 16);
}

ALWAYS_INLINE void finish_stage(const ag_copy *copies, AG_LOCAL char *stage)
{
    AG_UNROLL
    for (i32 i = 0; i < OWN_COPIES; i++)
        ag_copy_finish(&copies[i], stage + i * GROUP_SIZE * 16);
}

ALWAYS_INLINE void multiply_on_units(ag_tile_sums *sums, const matmul_pass *pass,
                                     const unit_tile *t, AG_GLOBAL const char *scratch,
                                     AG_LOCAL ag_chunk *stages)
{
    const i64 brick_bytes = BRICK_CHUNKS * sizeof(ag_chunk);
    AG_GLOBAL const char *a = scratch + t->a_brick * brick_bytes + AG_LOCAL_ID * 16;
    AG_GLOBAL const char *b = scratch + t->b_brick * brick_bytes + AG_LOCAL_ID * 16;
    AG_GLOBAL const brick_range *ranges = AG_AT(const brick_range, scratch, pass->ranges);
    AG_LOCAL char *own = (AG_LOCAL char *)stages + AG_LOCAL_ID * 16;
    i32 slabs = t->bricks * (BRICK_DEPTH / DEPTH);
    ag_copy copies[OWN_COPIES];

    AG_UNROLL
    for (i32 slab = 0; slab < STAGES - 1; slab++, a += SLAB_BYTES, b += SLAB_BYTES) {
        if (slab < slabs) {
            start_stage(copies, own + slab * 2 * SLAB_BYTES, a, b);
            finish_stage(copies, own + slab * 2 * SLAB_BYTES);
        }
        ag_copies_commit();
    }
    u32 used = 0, idle = STAGES - 1;
    AG_NO_UNROLL
    for (i32 slab = 0; slab < slabs; slab++, a += SLAB_BYTES, b += SLAB_BYTES) {
        brick_range pair[2];
#if HAS_RANGES
        pair[0] = ranges[t->a_brick + (u32)slab / (BRICK_DEPTH / DEPTH)];
        pair[1] = ranges[t->b_brick + (u32)slab / (BRICK_DEPTH / DEPTH)];
#endif
        ag_copies_wait(PENDING);
        ag_tiles_publish();
        AG_BARRIER();
        bool has_more = slab + STAGES - 1 < slabs;
        AG_LOCAL const ag_chunk *stage = stages + used * 2 * SLAB_CHUNKS;
        if (has_more && !COPIES_LATE)
            start_stage(copies, own + idle * 2 * SLAB_BYTES, a, b);
        multiply_stage(sums, stage + t->top, stage + SLAB_CHUNKS + t->left, pair);
        if (has_more && COPIES_LATE)
            start_stage(copies, own + idle * 2 * SLAB_BYTES, a, b);
        ag_copies_commit();
        if (PARTS == 1)
            ag_tiles_end(sums, TILES_DOWN * TILES_ACROSS);
        if (has_more)
            finish_stage(copies, own + idle * 2 * SLAB_BYTES);
        idle = used;
        used = used + 1 == STAGES ? 0 : used + 1;
    }
}

#if PARTS == 3

/* Whether the units can take all of the group's bricks, with no sum near overflow: neither a scaled
 * one of a stage, nor the true one over all of k. */
ALWAYS_INLINE bool fits_units(const matmul_task *task, const matmul_pass *pass, const unit_tile *t,
                              AG_GLOBAL const char *scratch, AG_LOCAL u32 *misfits)
{
    AG_GLOBAL const brick_range *ranges = AG_AT(const brick_range, scratch, pass->ranges);
    const f32 limit = ag_with_bits_f32(POWER_BITS(126));
    if (AG_LOCAL_ID == 0)
        *misfits = 0;
    AG_BARRIER();
    AG_FOR_EACH (i, t->bricks, GROUP_SIZE) {
        brick_range a = ranges[t->a_brick + i], b = ranges[t->b_brick + i];
        f32 term = a.largest * b.largest;
        if (!(term * (f32)(task->k * REALS) < limit &&
              term * BRICK_DEPTH < limit * a.unscale * b.unscale))
            ag_local_or_u32(misfits, 1);
    }
    AG_BARRIER();
    bool fits = *misfits == 0;
    AG_BARRIER();
    return fits;
}

#define PLAIN_DEPTH 16
#define PLAIN_CHUNKS                                                                               \
    (PANEL * PLAIN_DEPTH / AG_CHUNK / GROUP_SIZE) /* a thread's, of one operand                    \
                                                   */

ALWAYS_INLINE void fetch_plain(loaded_chunk *chunks, const lines *x, i64 line, i64 k, i64 end_k)
{
    AG_UNROLL
    for (i32 i = 0; i < PLAIN_CHUNKS; i++) {
        chunk_place at = place_chunk(x, i * GROUP_SIZE + AG_LOCAL_ID, PLAIN_DEPTH / AG_CHUNK);
        chunks[i] = load_chunk(x, line + at.line, k + at.step * AG_CHUNK, end_k);
    }
}

ALWAYS_INLINE void stash_plain(const loaded_chunk *chunks, const lines *x, AG_LOCAL f32 *slab)
{
    AG_UNROLL
    for (i32 i = 0; i < PLAIN_CHUNKS; i++) {
        chunk_place at = place_chunk(x, i * GROUP_SIZE + AG_LOCAL_ID, PLAIN_DEPTH / AG_CHUNK);
        AG_UNROLL
        for (i32 k = 0; k < AG_CHUNK; k++)
            slab[(at.step * AG_CHUNK + k) * PANEL + at.line] = chunks[i].at[k];
    }
}

/* The plain product, from the operands themselves: one fused multiply-add after another. */
ALWAYS_INLINE void multiply_plainly(ag_tile_sums *sums, const matmul_task *task,
                                    const matmul_pass *pass, const unit_tile *t, const product *p,
                                    AG_LOCAL f32 *slabs)
{
    lines a = find_lines(task, pass, p, false), b = find_lines(task, pass, p, true);
    i64 row = pass->a.first_line + t->down * PANEL, column = pass->b.first_line + t->across * PANEL;
    i64 k = pass->first_k + (i64)t->first * BRICK_DEPTH;
    i64 end_k = at_most(k + (i64)t->bricks * BRICK_DEPTH, pass->end_k);
    loaded_chunk of_a[PLAIN_CHUNKS], of_b[PLAIN_CHUNKS];
    fetch_plain(of_a, &a, row, k, end_k);
    fetch_plain(of_b, &b, column, k, end_k);
    AG_NO_UNROLL
    for (; k < end_k; k += PLAIN_DEPTH) {
        AG_BARRIER();
        stash_plain(of_a, &a, slabs);
        stash_plain(of_b, &b, slabs + PLAIN_DEPTH * PANEL);
        fetch_plain(of_a, &a, row, k + PLAIN_DEPTH, end_k);
        fetch_plain(of_b, &b, column, k + PLAIN_DEPTH, end_k);
        AG_BARRIER();
        _Pragma("unroll 4") for (i32 step = 0; step < PLAIN_DEPTH; step++)
        {
            AG_LOCAL const f32 *rows = slabs + step * PANEL + t->top + AG_LANE_ROW;
            AG_LOCAL const f32 *columns =
                slabs + (PLAIN_DEPTH + step) * PANEL + t->left + AG_LANE_COLUMN;
            AG_UNROLL
            for (i32 i = 0; i < OWN_SUMS; i++)
                OWN_SUM(i) = AG_MAD(f32, rows[ROW_OF(i)], columns[COLUMN_OF(i)], OWN_SUM(i));
        }
    }
}

#endif

/* The strips take the place of the stages. */
#define STRIP_FITS(rows) ((rows)*STRIP_PITCH * SUM_BYTES <= STAGES * 2 * SLAB_BYTES)
#define STRIP_ROWS (STRIP_FITS(128) ? 128 : STRIP_FITS(64) ? 64 : 32)

ALWAYS_INLINE void store_tile(const ag_tile_sums *sums, const matmul_task *task,
                              const matmul_pass *pass, const unit_tile *t, AG_GLOBAL ELEMENT *c,
                              i64 origin, AG_GLOBAL char *scratch,
                              AG_LOCAL ag_tile_sum *memory AG_ENDS_PARAMETERS)
{
    AG_NO_UNROLL
    for (u32 top = 0; top < PANEL; top += STRIP_ROWS) {
        AG_BARRIER();
        AG_UNROLL
        for (i32 tiles = 0; tiles < TILES_DOWN; tiles++) {
            u32 row = t->top + tiles * AG_TILE_ROWS - top;
            if (STRIP_ROWS < PANEL && row >= STRIP_ROWS)
                continue;
            AG_LOCAL ag_tile_sum *first =
                memory + ((row + AG_LANE_ROW) * STRIP_PITCH + t->left + AG_LANE_COLUMN);
            AG_UNROLL
            for (i32 i = 0; i < OWN_SUMS / TILES_DOWN; i++)
                first[ROW_OF(i) * STRIP_PITCH + COLUMN_OF(i)] =
                    OWN_SUM(tiles * (OWN_SUMS / TILES_DOWN) + i);
        }
        AG_BARRIER();
        strip s = {memory, STRIP_ROWS, GROUP_SIZE, t->batch, t->down * PANEL + top, t->across};
        if (pass->keeps_sums)
            keep_strip(scratch, pass, &s, t->split);
        else
            store_strip(task, pass, &s, c, origin AG_ENDS_ARGUMENTS);
    }
}

AG_TILE_KERNEL(matmul_units, GROUP_SIZE)(UNITS_PARAMETERS AG_ENDS_PARAMETERS)
{
    AG_SHARED AG_ALIGNED(128) ag_chunk stages[STAGES * 2 * SLAB_CHUNKS];
    unit_tile t = find_unit_tile(&pass);
    if (is_mirrored(&pass, t.down * PANEL, t.across))
        return;

    product p = FIND_PRODUCT(pass.first_batch + t.batch, 0);
    ag_tile_sums sums[TILES_DOWN * TILES_ACROSS];
    AG_UNROLL
    for (i32 i = 0; i < TILES_DOWN * TILES_ACROSS; i++)
        ag_tile_clear(&sums[i]);
#if PARTS == 3
    if (!fits_units(&task, &pass, &t, scratch, (AG_LOCAL u32 *)stages))
        multiply_plainly(sums, &task, &pass, &t, &p, (AG_LOCAL f32 *)stages);
    else
#endif
        multiply_on_units(sums, &pass, &t, scratch, stages);

    AG_GLOBAL ELEMENT *c = AG_AT(ELEMENT, c_buffer, task.c.offset);
    store_tile(sums, &task, &pass, &t, c, p.c - c, scratch,
               (AG_LOCAL ag_tile_sum *)stages AG_ENDS_ARGUMENTS);
}
