/* Packing operands of any layout into bricks, with zeros beyond their edges.
 *
 * A float32 is packed as three bfloat16 parts, whose sum it is exactly. A brick of small values is
 * first scaled by a power of two, so that even the parts of a subnormal number are normal. */
#include "../atomics.h"
#include "matmul_element.h"
#include "matmul_pass.h"

#if defined(AG_USES_F16) || defined(AG_USES_BF16)
#define AG_TILE_TYPE ELEMENT
#define STORED ELEMENT
#define PARTS 1
#elif defined(AG_USES_F64)
#define AG_TILE_TYPE f64
#define STORED f64
#define PARTS 1
#else
#define AG_TILE_TYPE bf16
#define STORED f32
#define PARTS 3
#endif

/* A brick is an array of chunks, by step along k, part and line. */
#define AG_TILE_PITCH (PARTS * PANEL)
#include "../matrix_tiles.h"

#define IS_ROOMY (AG_TILE_LOCAL_BYTES >= 128 << 10)
#define BRICK_CHUNKS (BRICK_DEPTH / AG_CHUNK * AG_TILE_PITCH)

#if defined(AG_USES_C64) || defined(AG_USES_C128)
#define REALS 2
#else
#define REALS 1
#endif

/* Whether some bricks are beyond the units. Only NVIDIA's are known to keep bfloat16's subnormals.
 */
#if PARTS == 3 || (defined(AG_USES_BF16) && AG_MATRIX_UNIT != AG_MMA && AG_MATRIX_UNIT != AG_WGMMA)
#define HAS_RANGES 1
#else
#define HAS_RANGES 0
#endif

#define UNITS_PARAMETERS OPERAND_PARAMETERS, AG_GLOBAL char *scratch, matmul_pass pass

/* An operand of one product, as lines that run along k. */
typedef struct lines {
    AG_GLOBAL const ELEMENT *start;
    i64 count, line_step, k_step;
    bool is_b, along_k, has_runs;
} lines;

ALWAYS_INLINE lines find_lines(const matmul_task *task, const matmul_pass *pass, const product *p,
                               bool is_b)
{
    lines x = {is_b ? p->b : p->a,
               is_b ? task->n * REALS : task->m,
               is_b ? task->b.column : task->a.row,
               is_b ? task->b.row : task->a.column,
               is_b,
               (is_b ? pass->b.along_k : pass->a.along_k) != 0,
               (is_b ? pass->b.has_runs : pass->a.has_runs) != 0};
    return x;
}

/* The values of a chunk, before they are packed. */
typedef struct AG_ALIGNED(16) __attribute__((may_alias)) loaded_chunk {
    STORED at[AG_CHUNK];
} loaded_chunk;

/* An element x + iy of b stands for the rows (x, y) and (-y, x). */
ALWAYS_INLINE loaded_chunk load_chunk(const lines *x, i64 line, i64 k, i64 end_k)
{
    AG_GLOBAL const ELEMENT *first =
        x->start + (x->is_b ? (u64)line / REALS : line) * x->line_step + (u64)k / REALS * x->k_step;
    i32 count = line < x->count ? (i32)at_most(end_k - k, AG_CHUNK) : 0;
    loaded_chunk chunk;
    if (x->has_runs && count == AG_CHUNK) {
        chunk = *(AG_GLOBAL const loaded_chunk *)first;
    } else {
        AG_UNROLL
        for (i32 i = 0; i < AG_CHUNK; i += REALS) {
            ELEMENT element = NARROW(SUM_ZERO);
            if (i < count)
                element = first[i / REALS * x->k_step];
#if REALS == 2
            chunk.at[i] = element.re;
            chunk.at[i + 1] = element.im;
#else
            chunk.at[i] = element;
#endif
        }
    }
#if REALS == 2
    AG_UNROLL
    for (i32 i = 0; i < (x->is_b ? AG_CHUNK : 0); i += 2) {
        STORED re = chunk.at[i], im = chunk.at[i + 1];
        chunk.at[i] = line & 1 ? im : re;
        chunk.at[i + 1] = line & 1 ? re : -im;
    }
#endif
    return chunk;
}

/* Where a numbered chunk lies among a panel's, so that neighbouring threads read neighbours. */
typedef struct chunk_place {
    u32 line, step;
} chunk_place;

ALWAYS_INLINE chunk_place place_chunk(const lines *x, u32 number, u32 steps_in_a_row)
{
    u32 steps = x->along_k ? steps_in_a_row : 1;
    chunk_place place = {number / steps % PANEL, number / (steps * PANEL) * steps + number % steps};
    return place;
}

#define OWN_CHUNKS (PANEL * BRICK_DEPTH / AG_CHUNK / PACK_THREADS)
#define POWER_BITS(exponent) ((u32)(127 + (exponent)) << 23)

#if HAS_RANGES
/* `extremes` gets the bits of the greatest magnitude, and those of the least but zero, less 1. */
ALWAYS_INLINE brick_range measure_brick(const loaded_chunk *chunks, AG_LOCAL u32 *extremes)
{
    if (AG_LOCAL_ID < 2)
        extremes[AG_LOCAL_ID] = 0 - AG_LOCAL_ID;
    AG_BARRIER();
    u32 greatest = 0, least = ~0U;
    AG_UNROLL
    for (i32 i = 0; i < OWN_CHUNKS * AG_CHUNK; i++) {
        STORED value = chunks[i / AG_CHUNK].at[i % AG_CHUNK];
#if PARTS == 3
        u32 size = ag_bits_of_f32(value) & 0x7fffffffU;
#else
        u32 size = (value & 0x7fffU) << 16;
#endif
        greatest = size > greatest ? size : greatest;
        least = size - 1 < least ? size - 1 : least;
    }
    ag_local_max_u32(extremes, greatest);
    ag_local_min_u32(extremes + 1, least);
    AG_BARRIER();
    greatest = extremes[0];
    least = extremes[1];

    /* Unscaled, no product of two leading parts may be subnormal, and no part may round to Inf. */
    bool is_scaled = PARTS == 3 && greatest < POWER_BITS(30);
    bool fits = PARTS == 3 ? is_scaled || (least >= POWER_BITS(-62) && greatest < POWER_BITS(127))
                           : least + 1 >= POWER_BITS(-126) || greatest == 0;
    brick_range range = {ag_with_bits_f32(fits ? (PARTS == 3 ? greatest : 0) : POWER_BITS(128)),
                         ag_with_bits_f32(POWER_BITS(is_scaled ? -23 : 0))};
    return range;
}
#endif

#if PARTS == 3
/* Each part is what the earlier ones left, rounded to nearest. */
ALWAYS_INLINE void store_parts(AG_GLOBAL ag_chunk *to, loaded_chunk chunk, f32 scale)
{
    AG_UNROLL
    for (i32 i = 0; i < AG_CHUNK; i++)
        chunk.at[i] *= scale;
    AG_UNROLL
    for (i32 part = 0; part < PARTS; part++) {
        ag_chunk_words words = {{0}};
        AG_UNROLL
        for (i32 i = 0; i < AG_CHUNK; i++) {
            u32 leading = (ag_bits_of_f32(chunk.at[i]) + 0x8000) & 0xffff0000U;
            chunk.at[i] -= ag_with_bits_f32(leading);
            words.at[i / 2] |= i % 2 ? leading : leading >> 16;
        }
        *(AG_GLOBAL ag_chunk_words *)(to + part * PANEL) = words;
    }
}
#endif

/* A group for each brick of a, and then of b. */
AG_KERNEL(matmul_pack, PACK_THREADS)(UNITS_PARAMETERS)
{
    bool is_b = pass.b.first_brick > 0 && AG_GROUP_ID >= (u32)pass.b.first_brick;
    u32 first_brick = is_b ? pass.b.first_brick : 0, panels = is_b ? pass.b.panels : pass.a.panels;
    u32 bricks = pass.bricks, matrix = (AG_GROUP_ID - first_brick) / (panels * bricks);
    product p = FIND_PRODUCT(pass.first_batch + matrix, 0);
    lines x = find_lines(&task, &pass, &p, is_b);

    u32 number = (AG_GROUP_ID - first_brick) % (panels * bricks);
    u32 panel = x.along_k ? number / bricks : number % panels;
    u32 along = x.along_k ? number % bricks : number / panels;
    u32 brick = first_brick + (matrix * panels + panel) * bricks + along;
    i64 line = (is_b ? pass.b.first_line : pass.a.first_line) + (i64)panel * PANEL;
    i64 k = pass.first_k + (i64)along * BRICK_DEPTH;

    loaded_chunk chunks[OWN_CHUNKS];
    u32 places[OWN_CHUNKS];
    AG_UNROLL
    for (i32 i = 0; i < OWN_CHUNKS; i++) {
        chunk_place at = place_chunk(&x, i * PACK_THREADS + AG_LOCAL_ID, 4);
        chunks[i] = load_chunk(&x, line + at.line, k + at.step * AG_CHUNK, pass.end_k);
        places[i] = at.step * AG_TILE_PITCH + at.line;
    }

#if HAS_RANGES
    AG_SHARED u32 extremes[2];
    brick_range range = measure_brick(chunks, extremes);
    if (AG_LOCAL_ID == 0)
        AG_AT(brick_range, scratch, pass.ranges)[brick] = range;
#endif
    AG_GLOBAL ag_chunk *packed = (AG_GLOBAL ag_chunk *)scratch + (i64)brick * BRICK_CHUNKS;
    AG_UNROLL
    for (i32 i = 0; i < OWN_CHUNKS; i++) {
#if PARTS == 3
        store_parts(packed + places[i], chunks[i],
                    ag_with_bits_f32(2 * POWER_BITS(0) - ag_bits_of_f32(range.unscale)));
#else
        *(AG_GLOBAL loaded_chunk *)(packed + places[i]) = chunks[i];
#endif
    }
}
