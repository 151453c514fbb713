/* output = map(inputs), where the TILED inputs run down the columns. A group reads a square tile of
 * each along its own order, and turns it round in group-local memory. */

#define AG_ROW_AXIS (AG_NDIM - 2)
#define AG_COLUMN_AXIS (AG_NDIM - 1)
#define AG_LINES (AG_GROUP_SIZE / AG_TILE) /* of a tile that the group covers at once */

#define AG_IF_TILED(code) code
#define AG_IF_STRIDED(code)
#define AG_IF_RAMP(code)

/* The padding spreads a column over the banks. */
#define AG_DECLARE_TILE(o, type, access)                                                           \
    AG_IF_##access(AG_SHARED type tile##o[AG_TILE][AG_TILE + 1];)
#define AG_FILL_TILE(o, type, access)                                                              \
    AG_IF_##access(tile##o[column][along] = AG_READ_TILED(o, type, place);)
#define AG_TAKE_FROM_TILE(o, type, access) AG_IF_##access(values.x##o = tile##o[along][row];)

AG_INLINE ag_place ag_in_tile(const ag_parameters *p, ag_place corner, u32 row, u32 column)
{
    return ag_move(p, ag_move(p, corner, AG_ROW_AXIS, row), AG_COLUMN_AXIS, column);
}

AG_KERNEL(ag_elementwise, AG_GROUP_SIZE)
(const ag_parameters parameters, AG_GLOBAL char *buffer0 AG_BUFFER_PARAMETERS)
{
    AG_INPUTS(AG_DECLARE_TILE)
    const ag_parameters *p = &parameters;
    const u32 along = AG_LOCAL_ID % AG_TILE, line = AG_LOCAL_ID / AG_TILE;
    for (ag_count group = AG_GROUP_ID; group < (ag_count)p->groups; group += AG_GROUP_COUNT) {
        ag_place corner = ag_advance(p, ag_origin(), 0, AG_NDIM, group);
        ag_count rows = ag_left(p, corner, AG_ROW_AXIS),
                 columns = ag_left(p, corner, AG_COLUMN_AXIS);

        /* Lanes beyond the edge repeat its element, so that no branch holds the loads apart. */
        u32 last_row = (u32)(rows < AG_TILE ? rows : AG_TILE) - 1;
        u32 last_column = (u32)(columns < AG_TILE ? columns : AG_TILE) - 1;
        AG_UNROLL
        for (u32 pass = 0; pass < AG_TILE / AG_LINES; pass++) {
            u32 column = line + pass * AG_LINES;
            ag_place place = ag_in_tile(p, corner, along < last_row ? along : last_row,
                                        column < last_column ? column : last_column);
            AG_INPUTS(AG_FILL_TILE)
        }
        AG_BARRIER();

        AG_NO_UNROLL
        for (u32 first = line; first < AG_TILE; first += AG_LINES * AG_CHUNKS) {
            ag_chunks chunks[AG_CHUNKS];
            AG_UNROLL
            for (int c = 0; c < AG_CHUNKS; c++) {
                u32 row = first + c * AG_LINES;
                if (row <= last_row && along <= last_column)
                    ag_load(p, ag_in_tile(p, corner, row, along), &chunks[c] AG_BUFFERS);
            }
            AG_UNROLL
            for (int c = 0; c < AG_CHUNKS; c++) {
                u32 row = first + c * AG_LINES;
                if (row > last_row || along > last_column)
                    continue;
                ag_values values = ag_lane(&chunks[c], 0);
                AG_INPUTS(AG_TAKE_FROM_TILE)
                AG_ELEMENT(0, AG_OUTPUT_TYPE, ag_in_tile(p, corner, row, along)) =
                    ag_map(p, values);
            }
        }
        AG_BARRIER();
    }
}
