/* output = map(inputs). Neighbouring threads take neighbouring chunks. */

AG_CHUNK_TYPE(0, AG_OUTPUT_TYPE, WIDE)

AG_KERNEL(ag_elementwise, AG_GROUP_SIZE)
(const ag_parameters parameters, AG_GLOBAL char *buffer0 AG_BUFFER_PARAMETERS)
{
    const ag_parameters *p = &parameters;
    for (ag_count group = AG_GROUP_ID; group < (ag_count)p->groups; group += AG_GROUP_COUNT) {
        ag_count first = group * (AG_GROUP_SIZE * AG_CHUNKS) + AG_LOCAL_ID;
        ag_place places[AG_CHUNKS];
        ag_chunks chunks[AG_CHUNKS];
        bool is_whole[AG_CHUNKS], has_ragged = false;
        AG_UNROLL
        for (int c = 0; c < AG_CHUNKS; c++) {
            ag_count chunk = first + c * AG_GROUP_SIZE;
            places[c] = ag_advance(p, ag_origin(), 0, AG_NDIM, chunk);
            bool exists = chunk < (ag_count)p->outputs;
            is_whole[c] =
                exists && (AG_WIDTH == 1 || ag_left(p, places[c], AG_WIDE_AXIS) >= AG_WIDTH);
            has_ragged |= exists && !is_whole[c];
            if (is_whole[c])
                ag_load(p, places[c], &chunks[c] AG_BUFFERS);
        }

        AG_UNROLL
        for (int c = 0; c < AG_CHUNKS; c++) {
            if (!is_whole[c])
                continue;
            ag_chunk0 result;
            AG_UNROLL
            for (int lane = 0; lane < AG_WIDTH; lane++)
                result.lane[lane] = ag_map(p, ag_lane(&chunks[c], lane));
            *(AG_GLOBAL ag_chunk0 *)&AG_ELEMENT(0, AG_OUTPUT_TYPE, places[c]) = result;
        }

#if AG_WIDTH > 1
        /* The end of a row that is short of a chunk goes element by element. */
        AG_NO_UNROLL
        for (int c = 0; has_ragged && c < AG_CHUNKS; c++) {
            ag_count chunk = first + c * AG_GROUP_SIZE;
            ag_place place = ag_advance(p, ag_origin(), 0, AG_NDIM, chunk);
            ag_count left = chunk < (ag_count)p->outputs ? ag_left(p, place, AG_WIDE_AXIS) : 0;
            AG_NO_UNROLL
            for (; left > 0 && left < AG_WIDTH; left--) {
                AG_ELEMENT(0, AG_OUTPUT_TYPE, place) = ag_map(p, ag_read(p, place AG_BUFFERS));
                place = ag_move(p, place, AG_WIDE_AXIS, 1);
            }
        }
#endif
    }
}
