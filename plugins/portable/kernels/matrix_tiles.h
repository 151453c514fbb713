/* Matrix tiles: small products that a team of threads makes together, on the device's matrix units.
 * The module defines these first:
 *
 * AG_MATRIX_UNIT   one of the numbers below. Without it, each thread makes plain products
 * AG_TILE_TYPE     of the factors: f16 or bf16, which are summed in f32; or f64, on NVIDIA's units
 * AG_TILE_PITCH    see below
 *
 * Both factors lie in group-local memory as chunks: the 8 neighbours along k of one row of a, or of
 * one column of b. The chunks of neighbouring rows or columns adjoin, and those of the next 8 steps
 * of k lie AG_TILE_PITCH chunks further on. A tile starts at a multiple of 128 bytes.
 *
 * AG_TILE_LANES                             the threads of a team, which make each call together
 * AG_TILE_TEAM                              the team's number in the group
 * AG_TILE_ROWS, AG_TILE_COLUMNS, AG_TILE_DEPTH   the sides of one product
 * AG_TILE_SUMS                              the results that each thread holds, in an ag_tile_sums
 * AG_LANE_ROW, AG_LANE_COLUMN               where in the tile the thread's at[0] lies
 * AG_TILE_ROW(i), AG_TILE_COLUMN(i)         how far from there its at[i] does: constants
 * ag_tile_load_a(chunks), ag_tile_load_b    give an ag_tile_a or ag_tile_b, which may still refer
 *                                           to the memory
 * ag_tile_multiply(sums, a, b, adds)        sums = a @ b, plus the old sums if `adds`
 * ag_tiles_begin(), ag_tiles_end(sums, count)   enclose a run of products into an array of sums,
 *                                           which nothing else may touch meanwhile
 * ag_tiles_publish()                        comes between a thread's writes of factors and the
 *                                           barrier that hands them over
 * AG_TILE_KERNEL                            AG_KERNEL, for a kernel with tiles
 * AG_TILE_LOCAL_BYTES                       the group-local memory that such a kernel may declare
 *
 * The units' additions may round toward zero, and some take subnormal factors for zeros. */
#ifndef AG_MATRIX_TILES_H
#define AG_MATRIX_TILES_H

#include "indexing.h"

#define AG_MMA 1   /* NVIDIA, from sm_80 on */
#define AG_WGMMA 2 /* sm_90 alone */
#define AG_MFMA 3  /* AMD's CDNA 2 and later */
#define AG_WMMA3 4 /* RDNA 3 */
#define AG_WMMA4 5 /* RDNA 4 */
#define AG_XMX8 6  /* Intel, with 8 lanes to a thread */
#define AG_XMX16 7

#define AG_CHUNK 8
#define AG_TILE_BITS_f16 16
#define AG_TILE_BITS_bf16 16
#define AG_TILE_BITS_f64 64
#define AG_TILE_BITS AG_PASTE(AG_TILE_BITS_, AG_TILE_TYPE)
#define AG_TILE_LANE (AG_LOCAL_ID % AG_TILE_LANES)

#if AG_TILE_BITS == 64
typedef f64 ag_tile_sum;
#else
typedef f32 ag_tile_sum;
#endif

typedef struct AG_ALIGNED(16) ag_chunk {
    AG_TILE_TYPE at[AG_CHUNK];
} ag_chunk;

/* A chunk of a half type, in the pairs that registers hold. */
typedef struct AG_ALIGNED(16) __attribute__((may_alias)) ag_chunk_words {
    u32 at[AG_CHUNK / 2];
} ag_chunk_words;

#define AG_DEFINE_TILE_SUMS(member)                                                                \
    typedef struct ag_tile_sums {                                                                  \
        member;                                                                                    \
    } ag_tile_sums;                                                                                \
    ALWAYS_INLINE void ag_tile_clear(ag_tile_sums *sums)                                           \
    {                                                                                              \
        AG_UNROLL                                                                                  \
        for (i32 i = 0; i < AG_TILE_SUMS; i++)                                                     \
            sums->at[i] = 0;                                                                       \
    }

#if AG_MATRIX_UNIT == AG_MMA || AG_MATRIX_UNIT == AG_WGMMA
#include "matrix/matrix_nvidia.h"
#elif AG_MATRIX_UNIT == AG_MFMA || AG_MATRIX_UNIT == AG_WMMA3 || AG_MATRIX_UNIT == AG_WMMA4
#include "matrix/matrix_amd.h"
#elif AG_MATRIX_UNIT == AG_XMX8 || AG_MATRIX_UNIT == AG_XMX16
#include "matrix/matrix_intel.h"
#else
#include "matrix/matrix_plain.h"
#endif

#ifndef AG_TILES_ARE_ASYNCHRONOUS
#define ag_tiles_begin() ((void)0)
#define ag_tiles_end(sums, count) ((void)0)
#define ag_tiles_publish() ((void)0)
#endif

#ifndef AG_TILE_TEAM
#define AG_TILE_TEAM (AG_LOCAL_ID / AG_TILE_LANES)
#endif

#ifndef AG_TILE_KERNEL
#define AG_TILE_KERNEL AG_KERNEL
#endif

#ifndef AG_TILE_LOCAL_BYTES
#define AG_TILE_LOCAL_BYTES (32 << 10)
#endif

#endif
