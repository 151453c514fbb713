/* output = finish(reduce(map(inputs))). The module also defines:
 *
 * AG_KEPT_NDIM       the axes before the reduced ones
 * AG_ACROSS          1 where chunks lie along a kept axis, 0 along a reduced one
 * AG_SETS            the outputs that a thread takes at once; with several, one round is all
 * AG_ORDER_MATTERS   1 where the bits depend on the order in which values are joined
 *
 * 2^lane_bits threads share an output, and join their sums in a tree. A long reduction is split
 * among groups, which then write partial results. The last group to finish reduces those, in rounds
 * of AG_PARTIAL_CHUNKS, if `last_lanes` is not 0. Otherwise a second launch does.
 *
 * The bytecode joins values in just this order (elementwise/bytecode_layout.c), for the same bits.
 */
#include "../atomics.h"
#include "../subgroups.h"
#include "elementwise_totals.h"

AG_DEFINE_SHUFFLES(ag_total)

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
#define AG_PADDED_SPLITS ((p->splits + 15) / 16 * 16)
#define AG_PARTIAL(type, start, result, split)                                                     \
    AG_AT(type, partials, start)                                                                   \
    [AG_ACROSS ? (split)*p->outputs * AG_RESULTS + (result) : (result)*AG_PADDED_SPLITS + (split)]
#define AG_PARTIAL_VALUE(result, split) AG_PARTIAL(AG_VALUE_TYPE, 0, result, split)
#define AG_PARTIAL_TAG(result, split)                                                              \
    AG_PARTIAL(i64, p->outputs *AG_RESULTS *AG_PADDED_SPLITS * sizeof(AG_VALUE_TYPE), result, split)

AG_INLINE void ag_write_partial(const ag_parameters *p, AG_GLOBAL char *partials, u64 result,
                                u64 split, ag_total total)
{
#ifdef AG_TAG
    AG_PARTIAL_VALUE(result, split) = total.value;
    AG_PARTIAL_TAG(result, split) = AG_TAG(total);
#else
    AG_PARTIAL_VALUE(result, split) = total;
#endif
}

AG_INLINE ag_total ag_read_partial(const ag_parameters *p, AG_GLOBAL char *partials, u64 result,
                                   u64 split)
{
#ifdef AG_TAG
    return ag_total_of(AG_PARTIAL_VALUE(result, split), AG_PARTIAL_TAG(result, split));
#else
    return AG_PARTIAL_VALUE(result, split);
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

/* A thread's place among the `lanes` that share an output. */
typedef struct ag_seat {
    u32 lane, lanes, distance; /* between the numbers of those threads */
    u32 number, count;         /* of the outputs that the group takes at once */
} ag_seat;

AG_INLINE ag_seat ag_take_seat(u32 lane_bits)
{
    ag_seat me;
    me.lanes = 1U << lane_bits;
    me.count = AG_GROUP_SIZE >> lane_bits;
    me.distance = AG_ACROSS ? me.count : 1;
    me.lane = AG_ACROSS ? (AG_LOCAL_ID << lane_bits) / AG_GROUP_SIZE : AG_LOCAL_ID & (me.lanes - 1);
    me.number = AG_ACROSS ? AG_LOCAL_ID & (me.count - 1) : AG_LOCAL_ID >> lane_bits;
    return me;
}

/* Leaves in lane 0 the joins of the first `count` totals. At each level the upper half of the lanes
 * that are left hands its totals down: through `tree`, until they all lie in one sub-group. */
AG_INLINE void ag_join_lanes(ag_seat me, u32 count, ag_total totals[][AG_TOTALS],
                             AG_LOCAL ag_total *tree)
{
#define AG_HELD(i) totals[(i) / AG_RESULTS][(i) % AG_RESULTS]
    u32 left = me.lanes;
    AG_NO_UNROLL
    for (; left > 1 && left * me.distance > AG_SUBGROUP_SIZE; left /= 2) {
        AG_EACH (i, count)
            if (me.lane >= left / 2 && me.lane < left)
                tree[i * AG_GROUP_SIZE + AG_LOCAL_ID] = AG_HELD(i);
        AG_BARRIER();
        u32 partner = AG_LOCAL_ID + left / 2 * me.distance;
        AG_EACH (i, count)
            if (me.lane < left / 2)
                AG_HELD(i) = ag_join(AG_HELD(i), tree[i * AG_GROUP_SIZE + partner]);
    }
    if (AG_SUBGROUP_SIZE == 1 || left == 1 || !ag_any(me.lane == 0))
        return;
    AG_NO_UNROLL
    for (; left > 1; left /= 2) {
        AG_EACH (i, count)
            AG_HELD(i) =
                ag_join(AG_HELD(i), ag_shuffle_down_ag_total(AG_HELD(i), left / 2 * me.distance));
    }
}

#ifdef AG_HAS_DEVICE_FENCES

#define AG_LAST_GROUP_PARAMETERS , AG_GLOBAL u32 *counter, u32 last_lanes

/* In the order that ag_gather would take them, one to a chunk. */
AG_INLINE void ag_join_partials(const ag_parameters *p, AG_GLOBAL char *buffer0,
                                AG_GLOBAL char *partials, u32 lanes, AG_LOCAL ag_total *tree)
{
    const ag_seat me = ag_take_seat(ag_count_lanes(lanes - 1));
    const u32 splits = me.number < p->outputs * AG_RESULTS ? (u32)p->splits : 0;
    ag_total total[1][AG_TOTALS];
    total[0][0] = AG_IDENTITY;
    AG_NO_UNROLL
    for (u32 first = me.lane; first < splits; first += lanes * AG_PARTIAL_CHUNKS) {
        ag_total terms[AG_PARTIAL_CHUNKS], sum = AG_IS_SCALED ? total[0][0] : AG_IDENTITY;
        AG_EACH (c, AG_PARTIAL_CHUNKS)
            terms[c] = ag_read_partial(p, partials, me.number,
                                       first + c * lanes < splits ? first + c * lanes : first);
        AG_EACH (c, AG_PARTIAL_CHUNKS)
            if (first + c * lanes < splits)
                sum = ag_join(sum, terms[c]);
        total[0][0] = AG_IS_SCALED ? sum : ag_join(total[0][0], sum);
    }
    ag_join_lanes(me, 1, total, tree);
    if (me.lane == 0 && splits > 0) {
        ag_place place = ag_advance(p, ag_origin(), 0, AG_KEPT_NDIM, me.number / AG_RESULTS);
        AG_ELEMENT(0, AG_OUTPUT_TYPE, ag_in_chunk(p, place, me.number % AG_RESULTS)) =
            ag_finish(p, AG_REDUCED(total[0][0]));
    }
}

#else
#define AG_LAST_GROUP_PARAMETERS
#endif

AG_KERNEL(ag_elementwise, AG_GROUP_SIZE)
(const ag_parameters parameters, AG_GLOBAL char *buffer0 AG_BUFFER_PARAMETERS,
 AG_GLOBAL char *partials AG_LAST_GROUP_PARAMETERS)
{
    AG_SHARED ag_total tree[AG_SETS * AG_RESULTS * AG_GROUP_SIZE];
    const ag_parameters *p = &parameters;
    const ag_seat me = ag_take_seat((u32)p->lane_bits);
    const u32 lane = me.lane, seats = me.count;
    const ag_count splits = AG_SETS > 1 ? 1 : (ag_count)p->splits, outputs = (ag_count)p->outputs;

    const ag_count group = (ag_count)p->first_group + AG_GROUP_ID;
    ag_count block = group, split = 0;
    if (splits > 1) {
        ag_count blocks = (ag_count)p->groups / splits;
        block = AG_ACROSS ? group % blocks : group / splits;
        split = AG_ACROSS ? group / blocks : group % splits;
    }
    ag_count first_output = block * seats * AG_SETS + me.number;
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
        ag_gather_items(p, places, begin + lane, me.lanes, end, totals AG_BUFFERS);
    AG_EACH (set, AG_SETS)
        ag_fold(totals[set]);
    ag_join_lanes(me, AG_SETS * AG_RESULTS, totals, tree);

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

#if defined(AG_HAS_DEVICE_FENCES) && AG_SETS == 1
    AG_SHARED u32 flag;
    if (last_lanes > 0 && ag_is_last_group(counter, (u32)p->groups, &flag))
        ag_join_partials(p, buffer0, partials, last_lanes, tree);
#endif
}
