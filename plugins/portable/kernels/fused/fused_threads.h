/* A fused kernel's parameters, and where each of its threads works. The module defines
 * AG_GROUP_SIZE, AG_HAS_LONG_INDEX, AG_NDIM, AG_STAGES, AG_WORDS and AG_NUMBERS.
 *
 * The domain is cut into tiles. An output is a tile of the kept axes, and an item is one of the
 * reduced axes; both are numbered in C order. */
#include "../elementwise/elementwise_common.h"

/* A base to divide by, with its multiplier and shift for ag_divide_short. */
typedef struct ag_radix {
    ag_count base, multiplier, shift;
} ag_radix;

typedef struct ag_grid {
    ag_offset outputs, items, items_per_split;
    ag_offset lane_bits;                /* 2^this threads share an output */
    ag_count result_pitch, split_pitch; /* among the partial results of a split reduction */
    ag_count partial_count;             /* of each reduction, with padding */
    ag_radix groups;                    /* the blocks of outputs if across, else the splits */
    ag_radix band;                      /* its tiles along the last axis but one */
    ag_radix tiles[AG_NDIM + 1];        /* along each axis; or there, the bands */
} ag_grid;

/* fused/plan.c packs this. */
typedef struct ag_parameters {
    u64 word[AG_WORDS];
    ag_grid grid[AG_STAGES];
#if AG_NDIM
    ag_offset extent[AG_NDIM];
#endif
    ag_offset number[AG_NUMBERS];
} ag_parameters;

/* Divides *number, and returns the remainder. */
AG_INLINE ag_offset ag_take_digit(ag_offset *number, ag_radix radix)
{
    ag_count whole = (ag_count)*number;
#if AG_HAS_LONG_INDEX
    ag_count rest = whole / radix.base;
#else
    ag_count rest = ag_divide_short(whole, (u64)radix.shift << 32 | radix.multiplier);
#endif
    *number = (ag_offset)rest;
    return (ag_offset)(whole - rest * radix.base);
}

typedef struct ag_thread {
    u32 id;            /* in its group */
    u32 lane, lanes;   /* among the threads that share its output */
    u32 lane_distance; /* between their ids */
    i32 seats;         /* the outputs that the group takes at once */
    ag_offset output;  /* its first, which may lie past the end */
    ag_offset split;
    ag_offset first_item, end; /* it takes every `lanes`th, and none if it has no output */
} ag_thread;

/* The lane bits are negative unless they are compiled in. */
AG_INLINE ag_thread ag_place_thread(const ag_grid *grid, ag_offset group, bool is_across, i32 sets,
                                    i32 known_lane_bits)
{
    ag_thread me;
    u32 lane_bits = (u32)(known_lane_bits < 0 ? grid->lane_bits : known_lane_bits);
    me.id = AG_LOCAL_ID;
    me.lanes = 1U << lane_bits;
    me.seats = AG_GROUP_SIZE >> lane_bits;
    me.lane = is_across ? (me.id << lane_bits) / AG_GROUP_SIZE : me.id & (me.lanes - 1);
    me.lane_distance = is_across ? me.seats : 1;
    i32 seat = is_across ? me.id & (me.seats - 1) : me.id >> lane_bits;

    ag_offset fast = ag_take_digit(&group, grid->groups);
    me.output = (is_across ? fast : group) * me.seats * sets + seat;
    me.split = is_across ? group : fast;
    ag_offset begin = me.split * grid->items_per_split, end = begin + grid->items_per_split;
    me.first_item = begin + (i32)me.lane;
    me.end = me.output >= grid->outputs ? 0 : end < grid->items ? end : grid->items;
    return me;
}
