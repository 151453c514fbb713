/* output = finish(reduce(map(inputs))). The module also defines:
 *
 * AG_KEPT_NDIM               the axes before the reduced ones
 * AG_VALUE_TYPE, AG_COMBINE  the map's type, and the scalar function that joins two, or that says
 *                            which is the better where AG_POSITION names the field of positions
 * AG_ACROSS                  1 where chunks lie along a kept axis, 0 along a reduced one
 *
 * 2^lane_bits threads share an output, and join their sums in a tree. A long reduction is split
 * among groups, which then write partial results for a second launch to reduce.
 *
 * The bytecode joins values in just this order (elementwise/bytecode_layout.c), for the same bits.
 */

#define AG_RESULTS (AG_ACROSS ? AG_WIDTH : 1) /* of a thread */
#define AG_MAY_BE_RAGGED (AG_WIDTH > 1 && !AG_ACROSS && AG_KEPT_NDIM == AG_NDIM - 1)

#ifdef AG_POSITION

typedef struct ag_total {
    AG_VALUE_TYPE value;
    i64 position;
} ag_total;

AG_INLINE ag_total ag_total_of(AG_VALUE_TYPE value, i64 position)
{
    ag_total total;
    total.value = value;
    total.position = position;
    return total;
}

AG_INLINE ag_total ag_join(ag_total a, ag_total b)
{
    bool takes_b =
        AG_REPLACES(AG_COMBINE, AG_VALUE_TYPE, b.value, a.value, b.position < a.position);
    return ag_total_of(takes_b ? b.value : a.value, takes_b ? b.position : a.position);
}

#define AG_IDENTITY ag_total_of(AG_SCALAR(AG_VALUE_TYPE, AG_SCALARS - 1), (i64)(~(u64)0 >> 1))
#define AG_TERM(values) ag_total_of(ag_map(p, values), (values).AG_POSITION)
#define AG_REDUCED(total) (total).position

#else

typedef AG_VALUE_TYPE ag_total;
#define ag_join AG_COMBINE
#define AG_IDENTITY AG_SCALAR(AG_VALUE_TYPE, AG_SCALARS - 1)
#define AG_TERM(values) ag_map(p, values)
#define AG_REDUCED(total) (total)

#endif

/* Adds AG_CHUNKS items to a thread's totals: from `first` on, `lanes` apart, and before `end`. */
AG_INLINE void ag_gather(const ag_parameters *p, ag_place output, ag_count first, ag_count lanes,
                         ag_count end, ag_total *totals AG_BUFFER_PARAMETERS)
{
    ag_chunks chunks[AG_CHUNKS];
    ag_count left[AG_CHUNKS]; /* elements, from the start of each chunk on */
    bool has_ragged = false;
    AG_UNROLL
    for (int c = 0; c < AG_CHUNKS; c++) {
        ag_count item = first + c * lanes;
        ag_place place = ag_advance(p, output, AG_KEPT_NDIM, AG_NDIM, item);
        left[c] = item >= end ? 0 : AG_MAY_BE_RAGGED ? ag_left(p, place, AG_WIDE_AXIS) : AG_WIDTH;
        has_ragged |= left[c] > 0 && left[c] < AG_WIDTH;
        if (left[c] >= AG_WIDTH)
            ag_load(p, place, &chunks[c] AG_BUFFERS);
    }

#if AG_MAY_BE_RAGGED
    /* The end of the row, if it is short of a chunk, is read element by element. */
    if (has_ragged) {
        ag_place place = ag_advance(p, output, AG_KEPT_NDIM, AG_NDIM, end - 1);
        AG_UNROLL
        for (int lane = 0; lane < AG_WIDTH - 1; lane++) {
            ag_values values = ag_read(p, place AG_BUFFERS);
            AG_UNROLL
            for (int c = 0; c < AG_CHUNKS; c++)
                if (left[c] < AG_WIDTH)
                    ag_set_lane(&chunks[c], lane, values);
            place = ag_move(p, place, AG_WIDE_AXIS, ag_left(p, place, AG_WIDE_AXIS) > 1);
        }
    }
#endif

    /* Summing these among themselves first keeps the chain of roundings short. */
    AG_UNROLL
    for (u32 lane = 0; lane < AG_WIDTH; lane++) {
        ag_total sum = AG_IDENTITY;
        AG_UNROLL
        for (int c = 0; c < AG_CHUNKS; c++) {
            if (lane >= left[c])
                continue;
            ag_values values = ag_lane(&chunks[c], lane);
            sum = ag_join(sum, AG_TERM(values));
        }
        if (lane < left[0])
            totals[lane] = ag_join(totals[lane], sum);
    }
}

/* Partial results lie as elementwise/reduce.c reads them: in the order that their own reduction
 * likes, with rows padded to whole chunks, and all positions after all values. */
AG_INLINE void ag_write_partial(const ag_parameters *p, AG_GLOBAL char *partials, u64 result,
                                u64 split, ag_total total)
{
    u64 results = p->outputs * AG_RESULTS, padded_splits = (p->splits + 15) / 16 * 16;
    u64 at = AG_ACROSS ? split * results + result : result * padded_splits + split;
#ifdef AG_POSITION
    AG_AT(AG_VALUE_TYPE, partials, 0)[at] = total.value;
    AG_AT(i64, partials, results * padded_splits * sizeof total.value)[at] = total.position;
#else
    AG_AT(AG_VALUE_TYPE, partials, 0)[at] = total;
#endif
}

AG_KERNEL(ag_elementwise, AG_GROUP_SIZE)
(const ag_parameters parameters, AG_GLOBAL char *buffer0 AG_BUFFER_PARAMETERS,
 AG_GLOBAL char *partials)
{
    AG_SHARED ag_total tree[AG_RESULTS][AG_GROUP_SIZE];
    const ag_parameters *p = &parameters;
    const u32 thread = AG_LOCAL_ID, lane_bits = (u32)p->lane_bits;
    const u32 lanes = 1U << lane_bits, seats = AG_GROUP_SIZE >> lane_bits;
    const u32 lane = AG_ACROSS ? thread / seats : thread & (lanes - 1);
    const u32 seat = AG_ACROSS ? thread & (seats - 1) : thread >> lane_bits;
    const ag_count splits = (ag_count)p->splits, items = (ag_count)p->items;

    for (ag_count group = AG_GROUP_ID; group < (ag_count)p->groups; group += AG_GROUP_COUNT) {
        ag_count block = group, split = 0;
        if (splits > 1) {
            ag_count blocks = (ag_count)p->groups / splits;
            block = AG_ACROSS ? group % blocks : group / splits;
            split = AG_ACROSS ? group / blocks : group % splits;
        }
        ag_count output = block * seats + seat;
        bool exists = output < (ag_count)p->outputs;
        ag_place place = ag_advance(p, ag_origin(), 0, AG_KEPT_NDIM, output);
        ag_count begin = split * (ag_count)p->items_per_split;
        ag_count end = split == splits - 1 ? items : begin + (ag_count)p->items_per_split;

        ag_total totals[AG_WIDTH];
        AG_UNROLL
        for (int i = 0; i < AG_WIDTH; i++)
            totals[i] = AG_IDENTITY;
        AG_NO_UNROLL
        for (ag_count item = begin + lane; exists && item < end; item += lanes * AG_CHUNKS)
            ag_gather(p, place, item, lanes, end, totals AG_BUFFERS);
        AG_UNROLL
        for (int half_width = AG_WIDTH / 2; half_width >= AG_RESULTS; half_width /= 2) {
            AG_UNROLL
            for (int i = 0; i < AG_WIDTH / 2; i++)
                if (i < half_width)
                    totals[i] = ag_join(totals[i], totals[i + half_width]);
        }

        /* In each round the upper half of the lanes that are left hands its totals down. */
        for (u32 half_lanes = lanes / 2; half_lanes > 0; half_lanes /= 2) {
            AG_UNROLL
            for (int i = 0; i < AG_RESULTS; i++)
                if (lane >= half_lanes && lane < 2 * half_lanes)
                    tree[i][thread] = totals[i];
            AG_BARRIER();
            AG_UNROLL
            for (int i = 0; i < AG_RESULTS; i++)
                if (lane < half_lanes)
                    totals[i] =
                        ag_join(totals[i], tree[i][thread + half_lanes * (AG_ACROSS ? seats : 1)]);
        }

        AG_UNROLL
        for (int i = 0; i < AG_RESULTS; i++) {
            if (!exists || lane != 0)
                continue;
            if (splits > 1)
                ag_write_partial(p, partials, (u64)output * AG_RESULTS + i, split, totals[i]);
            else
                AG_ELEMENT(0, AG_OUTPUT_TYPE, ag_move(p, place, AG_WIDE_AXIS, i)) =
                    ag_finish(p, AG_REDUCED(totals[i]));
        }
        AG_BARRIER();
    }
}
