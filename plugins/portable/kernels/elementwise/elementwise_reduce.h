/* output = finish(reduce(map(inputs))). The module also defines:
 *
 * AG_KEPT_NDIM       the axes before the reduced ones
 * AG_ACROSS          1 where chunks lie along a kept axis, 0 along a reduced one
 * AG_SETS            the outputs that a thread takes at once; with several, one round is all
 * AG_ORDER_MATTERS   1 where the bits depend on the order in which values are joined
 *
 * 2^lane_bits threads share an output, and join their sums in a tree. A long reduction is split
 * among groups, which then write partial results for a second launch to reduce.
 *
 * The bytecode joins values in just this order (elementwise/bytecode_layout.c), for the same bits.
 */
#include "elementwise_totals.h"

#define AG_RESULTS (AG_ACROSS ? AG_WIDTH : 1) /* of a set */
#define AG_TOTALS (AG_ACROSS || AG_ORDER_MATTERS ? AG_WIDTH : 1)

/* What a thread loads at once for one output: some whole chunks, and maybe the ragged end. */
typedef struct ag_round {
    ag_chunks chunks[AG_CHUNKS];
    bool is_whole[AG_CHUNKS];
    ag_values rest[AG_WIDTH];
    u32 rest_count;
} ag_round;

/* Where the whole chunks end, among the items before `end`. */
AG_INLINE ag_count ag_whole_end(const ag_parameters *p, ag_count end)
{
    return AG_IS_RAGGED && end == (ag_count)p->items ? end - 1 : end;
}

/* Loads the items from `first` on, `lanes` apart, and before `end`. */
AG_INLINE void ag_load_round(const ag_parameters *p, ag_place output, ag_count first, u32 lanes,
                             ag_count end, bool is_full, ag_round *r AG_BUFFER_PARAMETERS)
{
    ag_count whole_end = ag_whole_end(p, end);
    AG_EACH (c, AG_CHUNKS) {
        ag_count item = first + c * lanes;
        ag_place place = ag_advance(p, output, AG_KEPT_NDIM, AG_NDIM, item);
        r->is_whole[c] = is_full || item < whole_end;
        if (r->is_whole[c])
            ag_load(p, place, &r->chunks[c] AG_BUFFERS);
    }

    r->rest_count = 0;
#if AG_IS_RAGGED
    ag_count distance = whole_end - first;
    if (!is_full && whole_end < end && distance < lanes * AG_CHUNKS && !(distance & (lanes - 1))) {
        ag_place place = ag_advance(p, output, AG_KEPT_NDIM, AG_NDIM, whole_end);
        r->rest_count = (u32)ag_left(p, place, AG_WIDE_AXIS);
        AG_EACH (lane, AG_WIDTH - 1)
            if (lane < r->rest_count)
                r->rest[lane] = ag_read(p, ag_in_chunk(p, place, lane) AG_BUFFERS);
    }
#endif
}

AG_INLINE void ag_append_lane(const ag_parameters *p, ag_values values, u32 lane, ag_total *totals)
{
    totals[lane % AG_TOTALS] = ag_append(totals[lane % AG_TOTALS], AG_TERM(values));
}

AG_INLINE void ag_append_round(const ag_parameters *p, const ag_round *r, ag_total *totals)
{
    AG_EACH (c, AG_CHUNKS) {
        if (!r->is_whole[c])
            continue;
        AG_EACH (lane, AG_WIDTH)
            ag_append_lane(p, ag_lane(&r->chunks[c], lane), lane, totals);
    }
#if AG_IS_RAGGED
    if (r->rest_count > 0) {
        AG_EACH (lane, AG_WIDTH - 1)
            if (lane < r->rest_count)
                ag_append_lane(p, r->rest[lane], lane, totals);
    }
#endif
}

/* Summing a round's values among themselves first keeps the chain of roundings short. A product
 * rounds as much in any order. */
AG_INLINE void ag_gather(const ag_parameters *p, const ag_round *r, ag_total *totals)
{
#if AG_ORDER_MATTERS && !AG_IS_SCALED
    ag_total sums[AG_WIDTH];
    AG_EACH (lane, AG_WIDTH)
        sums[lane] = AG_IDENTITY;
    ag_append_round(p, r, sums);
    AG_EACH (lane, AG_WIDTH)
        if (r->is_whole[0] || lane < r->rest_count)
            totals[lane] = ag_join(totals[lane], sums[lane]);
#else
    ag_append_round(p, r, totals);
#endif
}

AG_INLINE void ag_gather_items(const ag_parameters *p, const ag_place *outputs, ag_count item,
                               u32 lanes, ag_count end,
                               ag_total totals[AG_SETS][AG_TOTALS] AG_BUFFER_PARAMETERS)
{
    ag_round rounds[AG_SETS];
#if AG_SETS == 1 && AG_CHUNKS > 4
    /* With a condition on each of so many loads, compilers wait for one before they start the next.
     */
    AG_NO_UNROLL
    for (; item + lanes * (AG_CHUNKS - 1) < ag_whole_end(p, end); item += lanes * AG_CHUNKS) {
        ag_load_round(p, outputs[0], item, lanes, end, true, rounds AG_BUFFERS);
        ag_gather(p, rounds, totals[0]);
    }
#endif
    AG_NO_UNROLL
    for (; item < end; item += lanes * AG_CHUNKS) {
        AG_EACH (set, AG_SETS)
            ag_load_round(p, outputs[set], item, lanes, end, false, &rounds[set] AG_BUFFERS);
        AG_EACH (set, AG_SETS)
            ag_gather(p, &rounds[set], totals[set]);
#if AG_SETS > 1 || AG_CHUNKS > 4
        break; /* there is no other */
#endif
    }
}

/* Joins the totals of a chunk's lanes, where they belong to one result. */
AG_INLINE void ag_fold(ag_total *totals)
{
    AG_UNROLL
    for (u32 half_width = AG_TOTALS / 2; half_width >= AG_RESULTS; half_width /= 2) {
        AG_EACH (i, AG_TOTALS / 2)
            if (i < half_width)
                totals[i] = ag_join(totals[i], totals[i + half_width]);
    }
}

/* Partial results lie as elementwise/reduce.c reads them: in the order that their own reduction
 * likes, with rows padded to whole chunks, and all tags after all values. */
AG_INLINE void ag_write_partial(const ag_parameters *p, AG_GLOBAL char *partials, u64 result,
                                u64 split, ag_total total)
{
    u64 results = p->outputs * AG_RESULTS, padded_splits = (p->splits + 15) / 16 * 16;
    u64 at = AG_ACROSS ? split * results + result : result * padded_splits + split;
#ifdef AG_TAG
    AG_AT(AG_VALUE_TYPE, partials, 0)[at] = total.value;
    AG_AT(i64, partials, results * padded_splits * sizeof total.value)[at] = AG_TAG(total);
#else
    AG_AT(AG_VALUE_TYPE, partials, 0)[at] = total;
#endif
}

AG_INLINE void ag_write_results(const ag_parameters *p, AG_GLOBAL char *buffer0, ag_place place,
                                const ag_total *totals)
{
    ag_chunk0 results;
    AG_EACH (i, AG_RESULTS)
        results.lane[i] = ag_finish(p, AG_REDUCED(totals[i]));
#if AG_HAS_WIDE_OUTPUT
    AG_CHUNK(0, AG_OUTPUT_TYPE, place) = results;
#else
    AG_EACH (i, AG_RESULTS)
        AG_ELEMENT(0, AG_OUTPUT_TYPE, ag_in_chunk(p, place, i)) = results.lane[i];
#endif
}

#define AG_EACH_RESULT(set, i)                                                                     \
    AG_EACH (set, AG_SETS)                                                                         \
        AG_EACH (i, AG_RESULTS)

AG_KERNEL(ag_elementwise, AG_GROUP_SIZE)
(const ag_parameters parameters, AG_GLOBAL char *buffer0 AG_BUFFER_PARAMETERS,
 AG_GLOBAL char *partials)
{
    AG_SHARED ag_total tree[AG_SETS][AG_RESULTS][AG_GROUP_SIZE];
    const ag_parameters *p = &parameters;
    const u32 thread = AG_LOCAL_ID, lane_bits = (u32)p->lane_bits;
    const u32 lanes = 1U << lane_bits, seats = AG_GROUP_SIZE >> lane_bits;
    const u32 lane = AG_ACROSS ? (thread << lane_bits) / AG_GROUP_SIZE : thread & (lanes - 1);
    const u32 seat = AG_ACROSS ? thread & (seats - 1) : thread >> lane_bits;
    const ag_count splits = AG_SETS > 1 ? 1 : (ag_count)p->splits, outputs = (ag_count)p->outputs;

    const ag_count group = (ag_count)p->first_group + AG_GROUP_ID;
    ag_count block = group, split = 0;
    if (splits > 1) {
        ag_count blocks = (ag_count)p->groups / splits;
        block = AG_ACROSS ? group % blocks : group / splits;
        split = AG_ACROSS ? group / blocks : group % splits;
    }
    ag_count first_output = block * seats * AG_SETS + seat;
    ag_count begin = split * (ag_count)p->items_per_split;
    ag_count end = split == splits - 1 ? (ag_count)p->items : begin + (ag_count)p->items_per_split;

    /* Sets beyond the last output repeat it, so that all can go in step. */
    ag_place places[AG_SETS];
    ag_total totals[AG_SETS][AG_TOTALS];
    AG_EACH (set, AG_SETS) {
        ag_count output = first_output + set * seats;
        places[set] = ag_advance(p, ag_origin(), 0, AG_KEPT_NDIM,
                                 set == 0 || output < outputs ? output : outputs - 1);
        AG_EACH (i, AG_TOTALS)
            totals[set][i] = AG_IDENTITY;
    }
    if (first_output < outputs)
        ag_gather_items(p, places, begin + lane, lanes, end, totals AG_BUFFERS);
    AG_EACH (set, AG_SETS)
        ag_fold(totals[set]);

    /* At each level the upper half of the lanes that are left hands its totals down. */
    AG_NO_UNROLL
    for (u32 half_lanes = lanes / 2; half_lanes > 0; half_lanes /= 2) {
        u32 partner = thread + half_lanes * (AG_ACROSS ? seats : 1);
        AG_EACH_RESULT (set, i)
            if (lane >= half_lanes && lane < 2 * half_lanes)
                tree[set][i][thread] = totals[set][i];
        AG_BARRIER();
        AG_EACH_RESULT (set, i)
            if (lane < half_lanes)
                totals[set][i] = ag_join(totals[set][i], tree[set][i][partner]);
    }

    AG_EACH (set, AG_SETS) {
        u64 output = first_output + set * seats;
        if (output >= outputs || lane != 0)
            continue;
        if (splits == 1)
            ag_write_results(p, buffer0, places[set], totals[set]);
        AG_EACH (i, AG_RESULTS)
            if (splits > 1)
                ag_write_partial(p, partials, output * AG_RESULTS + i, split, totals[set][i]);
    }
}
