/* Matrix tiles on Intel's XMX units, through cl_intel_subgroup_matrix_multiply_accumulate. A lane
 * holds a column of b and of the result, and its share of k for each of a's 8 rows. */
#if AG_MATRIX_UNIT == AG_XMX8
#define AG_TILE_LANES 8
typedef i32 __attribute__((may_alias)) ag_lane_share;
typedef int8 ag_tile_a;
#else
#define AG_TILE_LANES 16
typedef i16 ag_lane_share;
typedef short8 ag_tile_a;
#endif
typedef int8 ag_tile_b;

#define AG_TILE_ROWS 8
#define AG_TILE_COLUMNS AG_TILE_LANES
#define AG_TILE_DEPTH 16
#define AG_TILE_SUMS 8
#define AG_LANE_ROW 0
#define AG_LANE_COLUMN AG_TILE_LANE
#define AG_TILE_ROW(i) (i)
#define AG_TILE_COLUMN(i) 0
AG_DEFINE_TILE_SUMS(float8 at)

#define AG_TILE_TEAM get_sub_group_id() /* which takes one register for all lanes */
#define AG_TILE_KERNEL(name, group_size)                                                           \
    __kernel __attribute__((reqd_work_group_size(group_size, 1, 1)))                               \
    __attribute__((intel_reqd_sub_group_size(AG_TILE_LANES))) void name

/* A compiler that builds for no GPU in particular does not declare it. */
#define AG_INSTRUCTION_f16 intel_sub_group_f16_f16_matrix_mad_k16
#define AG_INSTRUCTION_bf16 intel_sub_group_bf16_bf16_matrix_mad_k16
#define AG_INSTRUCTION AG_PASTE(AG_INSTRUCTION_, AG_TILE_TYPE)
#ifdef AG_ON_OPENCL
__attribute__((overloadable, convergent)) float8 AG_INSTRUCTION(ag_tile_a a, ag_tile_b b, float8 c);
#endif

ALWAYS_INLINE ag_tile_a ag_tile_load_a(AG_LOCAL const ag_chunk *chunks)
{
    const u32 sharers = AG_TILE_LANES / 2; /* of a chunk */
    AG_LOCAL const ag_lane_share *own =
        (AG_LOCAL const ag_lane_share *)chunks +
        (AG_TILE_LANE / sharers * AG_TILE_PITCH * sharers + AG_TILE_LANE % sharers);
    ag_tile_a a;
    AG_UNROLL
    for (i32 row = 0; row < AG_TILE_ROWS; row++)
        a[row] = own[row * sharers];
    return a;
}

ALWAYS_INLINE ag_tile_b ag_tile_load_b(AG_LOCAL const ag_chunk *chunks)
{
    AG_LOCAL const ag_chunk_words *own = (AG_LOCAL const ag_chunk_words *)chunks + AG_TILE_LANE;
    ag_tile_b b;
    AG_UNROLL
    for (i32 i = 0; i < 8; i++)
        b[i] = (i32)own[i / 4 * AG_TILE_PITCH].at[i % 4];
    return b;
}

ALWAYS_INLINE void ag_tile_multiply(ag_tile_sums *sums, ag_tile_a a, ag_tile_b b, bool adds)
{
    if (!adds)
        ag_tile_clear(sums);
    sums->at = AG_INSTRUCTION(a, b, sums->at);
}
