/* Matrix tiles on AMD's units. All make a 16 x 16 x 16 product in one wave, whose lanes take the
 * rows of a, and the columns of b and of the result, 16 at a time. */
#define AG_TILE_ROWS 16
#define AG_TILE_COLUMNS 16
#define AG_TILE_DEPTH 16
#define AG_TILE_SUMS (256 / AG_TILE_LANES)
#define AG_LANE_COLUMN (AG_TILE_LANE % 16)
#define AG_TILE_COLUMN(i) 0

/* A lane holds AG_LANE_FACTORS neighbours along k. */
#if AG_MATRIX_UNIT == AG_MFMA
#define AG_TILE_LANES 64
#define AG_LANE_FACTORS 4
#define AG_LANE_ROW (AG_TILE_LANE / 16 * 4)
#define AG_TILE_ROW(i) (i)
#define AG_INSTRUCTION_f16(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#define AG_INSTRUCTION_bf16(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, c, 0, 0, 0)
#elif AG_MATRIX_UNIT == AG_WMMA3
#define AG_TILE_LANES 32
#define AG_LANE_FACTORS 16 /* so both halves of the wave hold the same */
#define AG_LANE_ROW (AG_TILE_LANE / 16)
#define AG_TILE_ROW(i) (2 * (i))
#define AG_INSTRUCTION_f16 __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#define AG_INSTRUCTION_bf16 __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32
#else
#define AG_TILE_LANES 32
#define AG_LANE_FACTORS 8 /* which the unit takes in another order, but the same for a and b */
#define AG_LANE_ROW (AG_TILE_LANE / 16 * 8)
#define AG_TILE_ROW(i) (i)
#define AG_INSTRUCTION_f16 __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#define AG_INSTRUCTION_bf16 __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12
#endif
AG_DEFINE_TILE_SUMS(f32 at __attribute__((vector_size(4 * AG_TILE_SUMS))))

typedef _Float16 ag_factors_f16 __attribute__((vector_size(2 * AG_LANE_FACTORS)));
typedef short ag_factors_bf16 __attribute__((vector_size(2 * AG_LANE_FACTORS)));
typedef AG_PASTE(ag_factors_, AG_TILE_TYPE) ag_tile_a, ag_tile_b;

ALWAYS_INLINE ag_tile_a ag_tile_load_a(const ag_chunk *chunks)
{
    enum { AT_ONCE = AG_LANE_FACTORS < AG_CHUNK ? AG_LANE_FACTORS : AG_CHUNK };
    ag_tile_a factors;
    u32 first = AG_TILE_LANE / 16 * AG_LANE_FACTORS % AG_TILE_DEPTH;
    AG_UNROLL
    for (u32 i = 0; i < AG_LANE_FACTORS; i += AT_ONCE) {
        const ag_chunk *chunk = chunks + AG_TILE_LANE % 16 + (first + i) / AG_CHUNK * AG_TILE_PITCH;
        __builtin_memcpy((u16 *)&factors + i,
                         __builtin_assume_aligned(chunk->at + first % AG_CHUNK, 2 * AT_ONCE),
                         2 * AT_ONCE);
    }
    return factors;
}
#define ag_tile_load_b ag_tile_load_a

ALWAYS_INLINE void ag_tile_multiply(ag_tile_sums *sums, ag_tile_a a, ag_tile_b b, bool adds)
{
    if (!adds)
        ag_tile_clear(sums);
    sums->at = AG_PASTE(AG_INSTRUCTION_, AG_TILE_TYPE)(a, b, sums->at);
}
