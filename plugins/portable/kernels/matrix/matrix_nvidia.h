/* Matrix tiles on NVIDIA's tensor cores. In every form a warp holds 16 rows of results: four
 * neighbouring lanes share two rows that are 8 apart, and take their columns in pairs. */
#include "matrix_ptx.h"

#define AG_LANE_ROW (AG_TILE_LANE / 32 * 16 + AG_TILE_LANE % 32 / 4)
#define AG_LANE_COLUMN (AG_TILE_LANE % 4 * 2)
#define AG_TILE_ROW(i) ((i) / 2 % 2 * 8)
#define AG_TILE_COLUMN(i) ((i) / 4 * 8 + (i) % 2)

/* NVRTC builds for sm_90a, which has wgmma and more local memory. The driver's compiler cannot. */
#if AG_MATRIX_UNIT == AG_WGMMA && defined(AG_ON_CUDA)
#define AG_ON_SM_90A 1
#define AG_TILE_LOCAL_BYTES (227 << 10)
#else
#define AG_TILE_LOCAL_BYTES (48 << 10)
#endif

#if AG_TILE_BITS == 64

#define AG_TILE_LANES 32
#define AG_TILE_ROWS 16
#define AG_TILE_COLUMNS 8
#define AG_TILE_DEPTH 8
#define AG_TILE_SUMS 4
AG_DEFINE_TILE_SUMS(ag_tile_sum at[AG_TILE_SUMS])

/* A lane takes two neighbours along k where the unit expects them 4 apart, in a and b alike. */
typedef struct AG_ALIGNED(16) __attribute__((may_alias)) ag_tile_b {
    f64 at[2];
} ag_tile_b;

typedef struct ag_tile_a {
    ag_tile_b rows[2];
} ag_tile_a;

ALWAYS_INLINE ag_tile_b ag_tile_load_b(AG_LOCAL const ag_chunk *chunks)
{
    return ((AG_LOCAL const ag_tile_b *)chunks)[AG_TILE_LANE];
}

ALWAYS_INLINE ag_tile_a ag_tile_load_a(AG_LOCAL const ag_chunk *chunks)
{
    ag_tile_a a;
    a.rows[0] = ag_tile_load_b(chunks);
    a.rows[1] = ag_tile_load_b(chunks + 8);
    return a;
}

ALWAYS_INLINE void ag_tile_multiply(ag_tile_sums *sums, ag_tile_a a, ag_tile_b b, bool adds)
{
    if (!adds)
        ag_tile_clear(sums);
#if AG_MATRIX_UNIT == AG_WGMMA
    ag_ptx_mma_m16n8k8(sums->at, a.rows[0].at[0], a.rows[1].at[0], a.rows[0].at[1], a.rows[1].at[1],
                       b.at[0], b.at[1]);
#else
    AG_UNROLL
    for (i32 i = 0; i < 4; i++)
        ag_ptx_mma_m8n8k4(sums->at + i % 2 * 2, a.rows[i % 2].at[i / 2], b.at[i / 2]);
#endif
}

#elif defined(AG_ON_SM_90A)

#define AG_TILES_ARE_ASYNCHRONOUS 1
#define AG_TILE_LANES 128
#define AG_TILE_ROWS 64
#define AG_TILE_COLUMNS 128
#define AG_TILE_DEPTH 16
#define AG_TILE_SUMS 64
AG_DEFINE_TILE_SUMS(ag_tile_sum at[AG_TILE_SUMS])

/* The unit reads the memory itself. A descriptor has the address, and the distances between blocks
 * of 8 chunks along k and across it, all in units of 16 bytes. */
typedef u64 ag_tile_a, ag_tile_b;

ALWAYS_INLINE ag_tile_a ag_tile_load_a(const ag_chunk *chunks)
{
    return (u64)8 << 32 | (AG_TILE_PITCH << 16 | AG_LOCAL_ADDRESS(chunks) / 16);
}
#define ag_tile_load_b ag_tile_load_a

#define ag_tile_multiply(sums, a, b, adds)                                                         \
    AG_PASTE(ag_ptx_wgmma_, AG_TILE_TYPE)((sums)->at, a, b, adds)
#define ag_tiles_begin ag_ptx_wgmma_fence
#define ag_tiles_publish ag_ptx_proxy_fence

ALWAYS_INLINE void ag_tiles_end(ag_tile_sums *sums, i32 count)
{
    ag_ptx_wgmma_wait();
    AG_UNROLL
    for (i32 i = 0; i < count * AG_TILE_SUMS; i++)
        ag_ptx_pin(&sums[i / AG_TILE_SUMS].at[i % AG_TILE_SUMS]);
}

#else

#define AG_TILE_LANES 32
#define AG_TILE_ROWS 16
#define AG_TILE_COLUMNS 16
#define AG_TILE_DEPTH 16
#define AG_TILE_SUMS 8
AG_DEFINE_TILE_SUMS(ag_tile_sum at[AG_TILE_SUMS])

typedef ag_chunk_words ag_tile_a, ag_tile_b;

/* Each lane names a chunk, and 8 lanes fill one word of all. */
ALWAYS_INLINE ag_tile_a ag_tile_load(AG_LOCAL const ag_chunk *chunks, u32 line, u32 along_k)
{
    ag_tile_a words;
    ag_ptx_load_matrices(words.at, AG_LOCAL_ADDRESS(chunks + line + along_k * AG_TILE_PITCH));
    return words;
}
#define ag_tile_load_a(chunks) ag_tile_load(chunks, AG_TILE_LANE % 16, AG_TILE_LANE / 16)
#define ag_tile_load_b(chunks)                                                                     \
    ag_tile_load(chunks, AG_TILE_LANE / 16 * 8 + AG_TILE_LANE % 8, AG_TILE_LANE / 8 % 2)

ALWAYS_INLINE void ag_tile_multiply(ag_tile_sums *sums, ag_tile_a a, ag_tile_b b, bool adds)
{
    if (!adds)
        ag_tile_clear(sums);
    AG_PASTE(ag_ptx_mma_, AG_TILE_TYPE)(sums->at, a.at, b.at[0], b.at[1]);
    AG_PASTE(ag_ptx_mma_, AG_TILE_TYPE)(sums->at + 4, a.at, b.at[2], b.at[3]);
}

#endif
