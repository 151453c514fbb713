/* Where a thread's lanes lie among the elements, and how the interpreter reaches its operands. */

#define AG_COUNT_WORDS (AG_HAS_LONG_INDEX ? 2 : 1)
#define AG_PLAIN_WORDS (3 + AG_COUNT_WORDS) /* of an operand with no terms */

typedef struct ag_place {
    ag_count row[BC_CHUNKS], column[BC_CHUNKS]; /* of each chunk's first lane */
    ag_count columns;                           /* of the grid */
    u32 present;                                /* the lanes that are in use */
} ag_place;

AG_CALLED u64 ag_divide_long(u64 n, u64 divisor)
{
    return n / divisor;
}

AG_INLINE ag_count ag_divide(const bytecode_parameters *p, ag_count n, u64 divisor)
{
    return AG_HAS_LONG_INDEX && p->is_long ? ag_divide_long(n, divisor)
                                           : ag_divide_short(n, divisor);
}

/* A chunk lies along a row of its tile, and goes on in the next if the tile is narrow. */
#define AG_ROW_IN_TILE(p, lane) ((lane) >> (p)->column_bits)
#define AG_COLUMN_IN_TILE(p, lane) ((lane) & ((1U << (p)->column_bits) - 1))

AG_INLINE void ag_find_present(const bytecode_parameters *p, ag_count rows, ag_place *place)
{
    bool is_whole = true;
    AG_EACH (c, BC_CHUNKS)
        is_whole &= (place->row[c] + AG_ROW_IN_TILE(p, AG_WIDTH - 1U) < rows) &
                    (place->column[c] + AG_COLUMN_IN_TILE(p, AG_WIDTH - 1U) < place->columns);
    place->present = AG_EVERY_LANE;
    if (is_whole)
        return;
    AG_EACH (i, AG_LANES)
        if (place->row[i / AG_WIDTH] + AG_ROW_IN_TILE(p, i % AG_WIDTH) >= rows ||
            place->column[i / AG_WIDTH] + AG_COLUMN_IN_TILE(p, i % AG_WIDTH) >= place->columns)
            place->present &= ~(1U << i);
}

/* A group's lanes cover whole tiles, which it takes in C order. */
AG_INLINE void ag_locate(const bytecode_parameters *p, bytecode_grid grid, ag_count group,
                         ag_place *place)
{
    AG_EACH (c, BC_CHUNKS) {
        ag_count tile =
            group * (AG_GROUP_SIZE * AG_LANES >> p->tile_bits) + (ag_first_lane(c) >> p->tile_bits);
        ag_count down = ag_divide(p, tile, p->tiles_a_row_divisor);
        ag_count along = tile - down * (ag_count)p->tiles_a_row;
        u32 lane = ag_first_lane(c) & ((1U << p->tile_bits) - 1);
        place->row[c] = down * (ag_count)grid.row_pitch + AG_ROW_IN_TILE(p, lane);
        place->column[c] = along * (ag_count)grid.column_pitch + AG_COLUMN_IN_TILE(p, lane);
    }
    place->columns = (ag_count)grid.columns;
    ag_find_present(p, (ag_count)grid.rows, place);
}

AG_INLINE void ag_take_step(const bytecode_parameters *p, ag_place *place)
{
    AG_EACH (c, BC_CHUNKS) {
        place->row[c] += (ag_count)p->row_step;
        place->column[c] += (ag_count)p->column_step;
    }
    ag_find_present(p, (ag_count)p->elements.rows, place);
}

AG_INLINE ag_count ag_count_at(const bytecode_parameters *p, i32 at)
{
    return AG_HAS_LONG_INDEX ? (ag_count)ag_long_word(p, at) : p->code[at];
}

AG_INLINE i32 ag_operand_words(u32 header)
{
    return AG_PLAIN_WORDS + BC_FIELD(header, BC_TERMS) * (2 + AG_COUNT_WORDS);
}

AG_INLINE ag_count ag_first_element(const ag_place *place, u32 chunk)
{
    return place->row[chunk] * place->columns + place->column[chunk];
}

/* The offsets of every `spacing`th lane in the operand at `at`. They wrap for absent lanes. */
AG_INLINE void ag_find_offsets(const bytecode_parameters *p, i32 at, const ag_place *place,
                               u32 spacing, ag_count *offsets)
{
    ag_count numbers[AG_LANES], step = ag_count_at(p, at + 3);
    AG_UNROLL
    for (u32 i = 0; i < AG_LANES; i += spacing) {
        ag_count in_chunk =
            AG_ROW_IN_TILE(p, i % AG_WIDTH) * place->columns + AG_COLUMN_IN_TILE(p, i % AG_WIDTH);
        numbers[i] = ag_first_element(place, i / AG_WIDTH) + in_chunk;
        offsets[i] = numbers[i] * step;
    }
    i32 end = at + ag_operand_words(p->code[at]);
    AG_NO_UNROLL
    for (i32 term = at + AG_PLAIN_WORDS; term < end; term += 2 + AG_COUNT_WORDS) {
        u64 divisor = ag_long_word(p, term);
        ag_count stride = ag_count_at(p, term + 2);
        AG_UNROLL
        for (u32 i = 0; i < AG_LANES; i += spacing)
            offsets[i] += ag_divide(p, numbers[i], divisor) * stride;
    }
}

/* clang-format off */
#define AG_PACKED_TYPE(size_bits, type)                                                            \
    typedef struct AG_ALIGNED(AG_WIDTH << size_bits) { type lane[AG_WIDTH]; } ag_packed_##type;
AG_SIZES(AG_PACKED_TYPE)

#define AG_EACH_INPUT(X)                                                                           \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
/* clang-format on */
#define AG_INPUT_PARAMETER(index) , AG_GLOBAL const char *input##index
#define AG_INPUT_ARGUMENT(index) , input##index
#define AG_INPUT_PARAMETERS AG_EACH_INPUT(AG_INPUT_PARAMETER)
#define AG_INPUTS AG_EACH_INPUT(AG_INPUT_ARGUMENT)

AG_INLINE AG_GLOBAL const char *ag_input(u32 which AG_INPUT_PARAMETERS)
{
#define AG_INPUT_CASE(index)                                                                       \
    case index:                                                                                    \
        return input##index;
    switch (which) {
        AG_EACH_INPUT(AG_INPUT_CASE)
    }
    return input0;
}

/* A chunk of the plain operand at `at`. */
#define AG_PLAIN_CHUNK(buffer, at, chunk)                                                          \
    (*(AG_GLOBAL ag_chunk *)(AG_AT(ag_cell, buffer, ag_long_word(p, (at) + 1)) +                   \
                             ag_first_element(place, chunk)))

#define AG_ELEMENT(type, lane) (AG_AT(type, buffer, start) + (ag_offset)offsets[lane])
#define AG_PACKED(type, chunk) (*(AG_GLOBAL ag_packed_##type *)AG_ELEMENT(type, (chunk)*AG_WIDTH))

#define AG_LOAD_CHUNKS(size_bits, type)                                                            \
    case size_bits:                                                                                \
        AG_EACH (c, BC_CHUNKS) {                                                                   \
            ag_packed_##type packed = AG_PACKED(type, c);                                          \
            AG_EACH (i, AG_WIDTH)                                                                  \
                to->lane[c * AG_WIDTH + i] = ag_cell_of_##type(packed.lane[i]);                    \
        }                                                                                          \
        break;

#define AG_LOAD_LANES(size_bits, type)                                                             \
    case size_bits:                                                                                \
        AG_EACH (i, AG_LANES)                                                                      \
            if (place->present >> i & 1)                                                           \
                to->lane[i] = ag_cell_of_##type(*AG_ELEMENT(const type, i));                       \
        break;

/* Reads the operand at *pc, moves past it, and returns its slot. */
AG_INLINE u32 ag_load(const bytecode_parameters *p, i32 *pc, const ag_place *place,
                      ag_vector *to AG_INPUT_PARAMETERS)
{
    u32 header = p->code[*pc], size = BC_FIELD(header, BC_SIZE_BITS);
    AG_GLOBAL const char *buffer = ag_input(BC_FIELD(header, BC_INPUT) AG_INPUTS);
    i64 start = (i64)ag_long_word(p, *pc + 1);
    ag_count offsets[AG_LANES];
    AG_EACH (i, AG_LANES)
        to->lane[i] = ag_cell_of_u8(0);
    if (BC_FIELD(header, BC_IS_CHUNKED) && place->present == AG_EVERY_LANE) {
        ag_find_offsets(p, *pc, place, AG_WIDTH, offsets);
        switch (size) {
            AG_SIZES(AG_LOAD_CHUNKS)
        }
    } else {
        ag_find_offsets(p, *pc, place, 1, offsets);
        switch (size) {
            AG_SIZES(AG_LOAD_LANES)
#if AG_CELL_BYTES > 4
        case BC_RAMP:
            AG_EACH (i, AG_LANES)
                to->lane[i] = ag_cell_of_u64((u64)start + (u64)(ag_offset)offsets[i]);
#endif
        }
    }
    *pc += ag_operand_words(header);
    return BC_FIELD(header, BC_SLOT);
}

/* The same for a plain operand, with every lane present. */
AG_INLINE u32 ag_load_plain(const bytecode_parameters *p, i32 *pc, const ag_place *place,
                            ag_vector *to, AG_GLOBAL const char *buffer)
{
    i32 at = *pc;
    *pc += AG_PLAIN_WORDS;
    AG_EACH (c, BC_CHUNKS)
        ag_set_chunk(to, c, AG_PLAIN_CHUNK(buffer, at, c));
    return BC_FIELD(p->code[at], BC_SLOT);
}

#define AG_STORE_CHUNKS(size_bits, type)                                                           \
    case size_bits:                                                                                \
        AG_EACH (c, BC_CHUNKS) {                                                                   \
            ag_packed_##type packed;                                                               \
            AG_EACH (i, AG_WIDTH)                                                                  \
                packed.lane[i] = AG_FROM_CELL(type, from->lane[c * AG_WIDTH + i]);                 \
            AG_PACKED(type, c) = packed;                                                           \
        }                                                                                          \
        break;

#define AG_STORE_LANES(size_bits, type)                                                            \
    case size_bits:                                                                                \
        AG_EACH (i, AG_LANES)                                                                      \
            if (place->present >> i & 1)                                                           \
                *AG_ELEMENT(type, i) = AG_FROM_CELL(type, from->lane[i]);                          \
        break;

/* Writes the operand at `at`. */
AG_INLINE void ag_store(const bytecode_parameters *p, i32 at, const ag_place *place,
                        const ag_vector *from, AG_GLOBAL char *buffer)
{
    u32 header = p->code[at], size = BC_FIELD(header, BC_SIZE_BITS);
    i64 start = (i64)ag_long_word(p, at + 1);
    ag_count offsets[AG_LANES];
    if (BC_FIELD(header, BC_IS_PLAIN) && place->present == AG_EVERY_LANE) {
        AG_EACH (c, BC_CHUNKS)
            AG_PLAIN_CHUNK(buffer, at, c) = ag_get_chunk(from, c);
    } else if (BC_FIELD(header, BC_IS_CHUNKED) && place->present == AG_EVERY_LANE) {
        ag_find_offsets(p, at, place, AG_WIDTH, offsets);
        switch (size) {
            AG_SIZES(AG_STORE_CHUNKS)
        }
    } else {
        ag_find_offsets(p, at, place, 1, offsets);
        switch (size) {
            AG_SIZES(AG_STORE_LANES)
        }
    }
}
