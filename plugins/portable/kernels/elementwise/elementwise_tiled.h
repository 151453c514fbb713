/* output = map(inputs), where the TILED inputs run down the columns. A group reads a tile of each
 * along its own order, and turns it round in group-local memory. Both extents are whole chunks. */

#define AG_ROW_AXIS (AG_NDIM - 2)
#define AG_COLUMN_AXIS (AG_NDIM - 1)
#define AG_ROWS AG_STEP(AG_ROW_AXIS) /* of a tile */
#define AG_COLUMNS AG_STEP(AG_COLUMN_AXIS)
#define AG_PASS (AG_GROUP_SIZE * AG_WIDTH) /* the elements that the group takes at once */
#define AG_PASSES (AG_ROWS * AG_COLUMNS / AG_PASS)

#define AG_IF_TILED(code) code
#define AG_IF_STRIDED(code)
#define AG_IF_WIDE(code)
#define AG_IF_PACKED(code)
#define AG_IF_UNALIGNED(code)
#define AG_IF_SAME(code)
#define AG_IF_RAMP(code)

/* The padding spreads a row over the banks. */
#define AG_DECLARE_TILE(o, type, access)                                                           \
    AG_IF_##access(AG_SHARED type tile##o[AG_COLUMNS][AG_ROWS + 1];)
#define AG_READ_COLUMN(o, type, access) AG_IF_##access(down.x##o = AG_CHUNK(o, type, place);)
#define AG_FILL_TILE(o, type, access)                                                              \
    AG_IF_##access(tile##o[column][row + lane] = down.x##o.lane[lane];)
#define AG_TAKE_FROM_TILE(o, type, access)                                                         \
    AG_IF_##access(values.x##o = tile##o[column + lane][row];)

/* The group covers a tile's lines in passes. These give a thread's line, and its chunk's place. */

AG_INLINE u32 ag_line(u32 pass, u32 length)
{
    return length > AG_PASS ? pass / (length / AG_PASS)
                            : pass * (AG_PASS / length) + AG_LOCAL_ID * AG_WIDTH / length;
}

AG_INLINE u32 ag_in_line(u32 pass, u32 length)
{
    return AG_LOCAL_ID * AG_WIDTH % length + pass * AG_PASS % length;
}

AG_INLINE ag_place ag_in_tile(const ag_parameters *p, ag_place corner, u32 row, u32 column)
{
    return ag_move(p, ag_move(p, corner, AG_ROW_AXIS, row), AG_COLUMN_AXIS, column);
}

AG_INLINE u32 ag_at_most(ag_count value, u32 limit)
{
    return value < limit ? (u32)value : limit;
}

AG_KERNEL(ag_elementwise, AG_GROUP_SIZE)
(const ag_parameters parameters, AG_GLOBAL char *buffer0 AG_BUFFER_PARAMETERS)
{
    AG_INPUTS(AG_DECLARE_TILE)
    const ag_parameters *p = &parameters;
    const ag_count group = (ag_count)p->first_group + AG_GROUP_ID;
    ag_place corner = ag_advance(p, ag_origin(), 0, AG_NDIM, group);
    u32 rows = ag_at_most(ag_left(p, corner, AG_ROW_AXIS), AG_ROWS);
    u32 columns = ag_at_most(ag_left(p, corner, AG_COLUMN_AXIS), AG_COLUMNS);

    /* Threads beyond the edge repeat its chunk, so that no branch holds the loads apart. */
    AG_EACH (pass, AG_PASSES) {
        u32 row = ag_in_line(pass, AG_ROWS), column = ag_line(pass, AG_ROWS);
        ag_place place = ag_in_tile(p, corner, ag_at_most(row, rows - AG_WIDTH),
                                    ag_at_most(column, columns - 1));
        ag_chunks down;
        AG_INPUTS(AG_READ_COLUMN)
        AG_EACH (lane, AG_WIDTH) {
            AG_INPUTS(AG_FILL_TILE)
        }
    }
    AG_BARRIER();

    AG_NO_UNROLL
    for (u32 first = 0; first < AG_PASSES; first += AG_CHUNKS) {
        ag_chunks chunks[AG_CHUNKS];
        AG_EACH (c, AG_CHUNKS) {
            u32 row = ag_line(first + c, AG_COLUMNS), column = ag_in_line(first + c, AG_COLUMNS);
            if (row < rows && column < columns)
                ag_load(p, ag_in_tile(p, corner, row, column), &chunks[c] AG_BUFFERS);
        }
        AG_EACH (c, AG_CHUNKS) {
            u32 row = ag_line(first + c, AG_COLUMNS), column = ag_in_line(first + c, AG_COLUMNS);
            if (row >= rows || column >= columns)
                continue;
            ag_chunk0 result;
            AG_EACH (lane, AG_WIDTH) {
                ag_values values = ag_lane(&chunks[c], lane);
                AG_INPUTS(AG_TAKE_FROM_TILE)
                result.lane[lane] = ag_map(p, values);
            }
            AG_CHUNK(0, AG_OUTPUT_TYPE, ag_in_tile(p, corner, row, column)) = result;
        }
    }
}
