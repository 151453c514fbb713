/* output = map(inputs). Neighbouring threads take neighbouring chunks of the elements in C order.
 * `outputs` counts the whole chunks, and `items` the elements after them. */

AG_KERNEL(ag_elementwise, AG_GROUP_SIZE)
(const ag_parameters parameters, AG_GLOBAL char *buffer0 AG_BUFFER_PARAMETERS)
{
    const ag_parameters *p = &parameters;
    const ag_count whole_chunks = (ag_count)p->outputs;
    const ag_count group = (ag_count)p->first_group + AG_GROUP_ID;
    ag_count first = group * (AG_GROUP_SIZE * AG_CHUNKS) + AG_LOCAL_ID;
    ag_place places[AG_CHUNKS];
    ag_chunks chunks[AG_CHUNKS];
    AG_EACH (c, AG_CHUNKS) {
        places[c] = ag_place_of(p, (first + c * AG_GROUP_SIZE) * AG_WIDTH);
        if (first + c * AG_GROUP_SIZE < whole_chunks)
            ag_load(p, places[c], &chunks[c] AG_BUFFERS);
    }

    AG_EACH (c, AG_CHUNKS) {
        if (first + c * AG_GROUP_SIZE >= whole_chunks)
            continue;
        ag_chunk0 result;
        AG_EACH (lane, AG_WIDTH)
            result.lane[lane] = ag_map(p, ag_lane(&chunks[c], lane));
        AG_CHUNK(0, AG_OUTPUT_TYPE, places[c]) = result;
    }

#if AG_WIDTH > 1
    AG_NO_UNROLL
    for (u32 i = AG_LOCAL_ID; group == 0 && i < (u32)p->items; i += AG_GROUP_SIZE) {
        ag_place place = ag_place_of(p, whole_chunks * AG_WIDTH + i);
        AG_ELEMENT(0, AG_OUTPUT_TYPE, place) = ag_map(p, ag_read(p, place AG_BUFFERS));
    }
#endif
}
