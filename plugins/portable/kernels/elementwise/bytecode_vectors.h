/* The interpreter's values, and the slots that keep them. The module defines:
 *
 * AG_GROUP_SIZE, AG_HAS_LONG_INDEX
 * AG_CELL_BYTES     of its widest type: 4, 8 or 16
 * AG_WIDTH          the lanes in a chunk
 * AG_SHARED_SLOTS   the slots that lie in group-local memory; the others are slower */

#define AG_LANES (BC_CHUNKS * AG_WIDTH)
#define AG_EVERY_LANE ((1U << AG_LANES) - 1) /* as a mask */
#define AG_CHUNK_LANES ((1U << AG_WIDTH) - 1)

/* The bits of a cell beyond those of its element mean nothing. */

typedef struct AG_ALIGNED(16) u128 {
    u64 low, high;
} u128;

#if AG_CELL_BYTES == 16
typedef u128 ag_cell;
AG_INLINE ag_cell ag_cell_of_words(u64 low, u64 high)
{
    ag_cell cell = {low, high};
    return cell;
}
#define AG_LOW(cell) (cell).low
#define AG_HIGH(cell) (cell).high
#else
#if AG_CELL_BYTES == 8
typedef u64 ag_cell;
#else
typedef u32 ag_cell;
#endif
#define ag_cell_of_words(low, high) ((ag_cell)(low))
#define AG_LOW(cell) (cell)
#define AG_HIGH(cell) 0
#endif

#define AG_FROM_CELL(type, cell) ag_##type##_from_bits(AG_LOW(cell), AG_HIGH(cell))

/* clang-format off */
#define AG_TO_CELL(type, low, high)                                                                \
    AG_INLINE ag_cell ag_cell_of_##type(type x) { return ag_cell_of_words(low, high); }
AG_TO_CELL(b8, x, 0)
AG_TO_CELL(i8, x, 0)
AG_TO_CELL(i16, x, 0)
AG_TO_CELL(i32, x, 0)
AG_TO_CELL(i64, x, 0)
AG_TO_CELL(u8, x, 0)
AG_TO_CELL(u16, x, 0)
AG_TO_CELL(u32, x, 0)
AG_TO_CELL(u64, x, 0)
AG_TO_CELL(u128, x.low, x.high)
AG_TO_CELL(f16, x, 0)
AG_TO_CELL(bf16, x, 0)
AG_TO_CELL(f32, ag_bits_of_f32(x), 0)
AG_IF_F64(AG_TO_CELL(f64, ag_bits_of_f64(x), 0))
AG_IF_C64(AG_TO_CELL(c64, ag_bits_of_f32(x.re) | (u64)ag_bits_of_f32(x.im) << 32, 0))
AG_IF_C128(AG_TO_CELL(c128, ag_bits_of_f64(x.re), ag_bits_of_f64(x.im)))

/* X(size bits, type) for each size of element that a cell holds. */
#define AG_SMALL_SIZES(X) X(0, u8) X(1, u16) X(2, u32)
#if AG_CELL_BYTES == 16
#define AG_SIZES(X) AG_SMALL_SIZES(X) X(3, u64) X(4, u128)
#define ag_u128_from_bits ag_cell_of_words
#elif AG_CELL_BYTES == 8
#define AG_SIZES(X) AG_SMALL_SIZES(X) X(3, u64)
#else
#define AG_SIZES(X) AG_SMALL_SIZES(X)
#endif
/* clang-format on */

typedef struct AG_ALIGNED(AG_CELL_BYTES *AG_WIDTH) ag_chunk {
    ag_cell lane[AG_WIDTH];
} ag_chunk;

typedef struct ag_vector {
    ag_cell lane[AG_LANES];
} ag_vector;

AG_INLINE u64 ag_long_word(const bytecode_parameters *p, i32 at)
{
    return p->code[at] | (u64)p->code[at + 1] << 32;
}

/* Fills a vector with the number at *pc, and moves past it. */
AG_INLINE void ag_fetch_number(const bytecode_parameters *p, i32 *pc, ag_vector *to)
{
    ag_cell cell = ag_cell_of_words(AG_CELL_BYTES == 4 ? p->code[*pc] : ag_long_word(p, *pc),
                                    ag_long_word(p, *pc + 2));
    *pc += AG_CELL_BYTES / 4;
    AG_EACH (i, AG_LANES)
        to->lane[i] = cell;
}

/* A group's lanes are numbered so that neighbouring threads have neighbouring chunks. */
AG_INLINE u32 ag_first_lane(u32 chunk)
{
    return (chunk * AG_GROUP_SIZE + AG_LOCAL_ID) * AG_WIDTH;
}

typedef struct ag_slots {
    AG_LOCAL ag_chunk *shared; /* this thread's first of [slot][chunk][thread] */
    ag_chunk *own;             /* [slot - AG_SHARED_SLOTS][chunk] */
} ag_slots;

#define AG_SHARED_CHUNK(slots, slot, chunk)                                                        \
    ((slots).shared + (slot)*BC_CHUNKS * AG_GROUP_SIZE)[(chunk)*AG_GROUP_SIZE]
#define AG_OWN_CHUNK(slots, slot, chunk) ((slots).own + ((slot)-AG_SHARED_SLOTS) * BC_CHUNKS)[chunk]

AG_INLINE void ag_set_chunk(ag_vector *v, u32 chunk, ag_chunk value)
{
    AG_EACH (i, AG_WIDTH)
        v->lane[chunk * AG_WIDTH + i] = value.lane[i];
}

AG_INLINE ag_chunk ag_get_chunk(const ag_vector *v, u32 chunk)
{
    ag_chunk value;
    AG_EACH (i, AG_WIDTH)
        value.lane[i] = v->lane[chunk * AG_WIDTH + i];
    return value;
}

AG_INLINE void ag_keep(ag_slots slots, u32 slot, const ag_vector *v)
{
    if (slot < AG_SHARED_SLOTS) {
        AG_EACH (c, BC_CHUNKS)
            AG_SHARED_CHUNK(slots, slot, c) = ag_get_chunk(v, c);
    } else {
        AG_EACH (c, BC_CHUNKS)
            AG_OWN_CHUNK(slots, slot, c) = ag_get_chunk(v, c);
    }
}

/* For a slot in group-local memory. */
AG_INLINE void ag_keep_lanes(ag_slots slots, u32 slot, const ag_vector *v, u32 lanes)
{
    AG_EACH (i, AG_LANES)
        if (lanes >> i & 1)
            AG_SHARED_CHUNK(slots, slot, i / AG_WIDTH).lane[i % AG_WIDTH] = v->lane[i];
}

/* Gives each of these lanes the cell that lies `distance` lanes further on in the group's slot. */
AG_INLINE void ag_fetch_partners(ag_slots slots, u32 slot, u32 lanes, u32 distance, ag_vector *to)
{
    AG_LOCAL ag_cell *cells = (AG_LOCAL ag_cell *)&AG_SHARED_CHUNK(slots, slot, 0) + distance;
    AG_EACH (i, AG_LANES)
        if (lanes >> i & 1)
            to->lane[i] = cells[i / AG_WIDTH * AG_GROUP_SIZE * AG_WIDTH + i % AG_WIDTH];
}
