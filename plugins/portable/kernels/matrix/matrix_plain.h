/* Matrix tiles with no matrix unit. A half type needs scalar.h first. */
#define AG_TILE_LANES 1
#define AG_TILE_ROWS 2
#define AG_TILE_COLUMNS 2
#define AG_TILE_DEPTH AG_CHUNK
#define AG_TILE_SUMS 4
#define AG_LANE_ROW 0
#define AG_LANE_COLUMN 0
#define AG_TILE_ROW(i) ((i) / 2)
#define AG_TILE_COLUMN(i) ((i) % 2)
AG_DEFINE_TILE_SUMS(ag_tile_sum at[AG_TILE_SUMS])

#if AG_TILE_BITS == 64
#define AG_TILE_MAD(a, b, sum) AG_MAD(f64, a, b, sum)
#else
#define AG_TILE_WIDEN_f16 ag_widen_f16
#define AG_TILE_WIDEN_bf16(x) ag_with_bits_f32((u32)(x) << 16)
#define AG_TILE_WIDEN AG_PASTE(AG_TILE_WIDEN_, AG_TILE_TYPE)
#define AG_TILE_MAD(a, b, sum) AG_MAD(f32, AG_TILE_WIDEN(a), AG_TILE_WIDEN(b), sum)
#endif

typedef AG_LOCAL const ag_chunk *ag_tile_a;
typedef ag_tile_a ag_tile_b;
#define ag_tile_load_a(chunks) (chunks)
#define ag_tile_load_b(chunks) (chunks)

ALWAYS_INLINE void ag_tile_multiply(ag_tile_sums *sums, ag_tile_a a, ag_tile_b b, bool adds)
{
    if (!adds)
        ag_tile_clear(sums);
    for (i32 k = 0; k < AG_TILE_DEPTH; k++) {
        AG_UNROLL
        for (i32 i = 0; i < AG_TILE_SUMS; i++)
            sums->at[i] =
                AG_TILE_MAD(a[AG_TILE_ROW(i)].at[k], b[AG_TILE_COLUMN(i)].at[k], sums->at[i]);
    }
}
