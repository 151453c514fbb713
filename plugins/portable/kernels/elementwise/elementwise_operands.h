/* What the elementwise kernels share: their parameters, and how they reach their operands.
 *
 * The module defines, from a kernel_form (see elementwise/form.h):
 *
 * AG_GROUP_SIZE, AG_NDIM, AG_OPERANDS, AG_SCALARS, AG_HAS_LONG_INDEX, AG_REDUCES
 * AG_WIDTH, AG_WIDE_AXIS   a thread takes chunks of so many neighbours along that axis...
 * AG_CHUNKS                ...and loads so many chunks before it uses the first
 * AG_IS_RAGGED             1 where rows are not whole chunks; in a map, they go on in the next
 * AG_STREAMS               1 where chunks have 16 bytes, and are read once and too many to cache
 * AG_STEP(axis)            the elements in one step along an axis
 * AG_INPUTS(X)             X(operand, type, access) for each input; the output is operand 0
 * AG_OUTPUT_TYPE, AG_HAS_WIDE_OUTPUT
 *
 * After this file it defines ag_map and, with a reduction, ag_finish. */
#include "elementwise_common.h"

/* elementwise/parameters.c packs this, word by word. */
typedef struct ag_parameters {
    i64 start[AG_OPERANDS]; /* a byte offset, or a ramp's first value */
    i64 stride[AG_NDIM][AG_OPERANDS];
    i64 extent[AG_NDIM];
    u64 divisor[AG_NDIM]; /* for the steps of an axis */
    u64 groups;           /* of all launches */
    u64 outputs, items;   /* in chunks: the results, and what goes into each */
    u64 lane_bits, splits, items_per_split;
    u64 first_group;
    u64 scalar[AG_SCALARS][2]; /* the last is a reduction's identity */
} ag_parameters;

#define AG_SCALAR(type, index)                                                                     \
    AG_PASTE(AG_PASTE(ag_, type), _from_bits)(p->scalar[index][0], p->scalar[index][1])

/* Where an element is: its index on each axis, and its offset in each operand. Offsets wrap, since
 * they are worked out for lanes beyond the edge too. */
typedef struct ag_place {
    ag_count index[AG_NDIM];
    ag_count offset[AG_OPERANDS];
    ag_count number; /* in C order; only ag_place_of sets it */
} ag_place;

AG_INLINE ag_place ag_origin(void)
{
    ag_place place = {{0}, {0}, 0};
    return place;
}

AG_INLINE ag_place ag_move(const ag_parameters *p, ag_place place, int axis, ag_count distance)
{
    place.index[axis] += distance;
    AG_EACH (o, AG_OPERANDS)
        place.offset[o] += distance * (ag_count)p->stride[axis][o];
    return place;
}

/* Moves by a count of steps through the axes from `first` up to `end`, in C order. */
AG_INLINE ag_place ag_advance(const ag_parameters *p, ag_place place, int first, int end,
                              ag_count steps)
{
    AG_UNROLL
    for (int axis = AG_NDIM - 1; axis >= 0; axis--) {
        if (axis < first || axis >= end)
            continue;
        ag_count length = ((ag_count)p->extent[axis] + AG_STEP(axis) - 1) / AG_STEP(axis);
#if AG_HAS_LONG_INDEX
        ag_count rest = axis == first ? 0 : steps / length;
#else
        ag_count rest = axis == first ? 0 : ag_divide_short(steps, p->divisor[axis]);
#endif
        place = ag_move(p, place, axis, (steps - rest * length) * AG_STEP(axis));
        steps = rest;
    }
    return place;
}

/* For steps of one element. */
AG_INLINE ag_place ag_place_of(const ag_parameters *p, ag_count number)
{
    ag_place place = ag_advance(p, ag_origin(), 0, AG_NDIM, number);
    place.number = number;
    return place;
}

/* A lane of the chunk that starts at a place. */
AG_INLINE ag_place ag_in_chunk(const ag_parameters *p, ag_place place, u32 lane)
{
#if AG_IS_RAGGED && !AG_REDUCES
    return ag_place_of(p, place.number + lane);
#else
    return ag_move(p, place, AG_WIDE_AXIS, lane);
#endif
}

/* The elements from a place to the end of an axis. */
AG_INLINE ag_count ag_left(const ag_parameters *p, ag_place place, int axis)
{
    return (ag_count)p->extent[axis] - place.index[axis];
}

/* Input buffers, as parameters and as arguments. A ramp's is there, but never read. */
#define AG_BUFFER_PARAMETER(o, type, access) , AG_GLOBAL const char *buffer##o
#define AG_BUFFER_ARGUMENT(o, type, access) , buffer##o
#define AG_BUFFER_PARAMETERS AG_INPUTS(AG_BUFFER_PARAMETER)
#define AG_BUFFERS AG_INPUTS(AG_BUFFER_ARGUMENT)

#define AG_ELEMENT(o, type, place) AG_AT(type, buffer##o, p->start[o])[(ag_offset)(place).offset[o]]

/* One element of an input. */
#define AG_READ_STRIDED(o, type, place) AG_ELEMENT(o, const type, place)
#define AG_READ_WIDE AG_READ_STRIDED
#define AG_READ_PACKED AG_READ_STRIDED
#define AG_READ_UNALIGNED AG_READ_STRIDED
#define AG_READ_SAME AG_READ_STRIDED
#define AG_READ_TILED AG_READ_STRIDED
#define AG_READ_RAMP(o, type, place) (p->start[o] + (ag_offset)(place).offset[o])

/* A chunk of one operand, aligned so that it moves as a whole. A PACKED one stays in words until it
 * is used, because unpacking waits for the load, and would hold back the next. */
#define AG_CHUNK_TYPE(o, type, access)                                                             \
    typedef struct AG_ALIGNED(sizeof(type) * AG_WIDTH > 16 ? 16 : sizeof(type) * AG_WIDTH) {       \
        AG_BY_PACKING_##access(u32 word[sizeof(type) * AG_WIDTH / 4], type lane[AG_WIDTH]);        \
    } ag_chunk##o;
#define AG_BY_PACKING_PACKED(words, lanes) words
#define AG_BY_PACKING_STRIDED(words, lanes) lanes
#define AG_BY_PACKING_WIDE AG_BY_PACKING_STRIDED
#define AG_BY_PACKING_UNALIGNED AG_BY_PACKING_STRIDED
#define AG_BY_PACKING_SAME AG_BY_PACKING_STRIDED
#define AG_BY_PACKING_TILED AG_BY_PACKING_STRIDED
#define AG_BY_PACKING_RAMP AG_BY_PACKING_STRIDED
AG_CHUNK_TYPE(0, AG_OUTPUT_TYPE, WIDE)
AG_INPUTS(AG_CHUNK_TYPE)

#define AG_CHUNK(o, type, place) (*(AG_GLOBAL ag_chunk##o *)&AG_ELEMENT(o, type, place))

/* An element of each input, and a chunk of each. */
#define AG_VALUE_FIELD(o, type, access) type x##o;
#define AG_CHUNK_FIELD(o, type, access) ag_chunk##o x##o;
typedef struct ag_values {
    AG_INPUTS(AG_VALUE_FIELD)
    char never_empty;
} ag_values;
typedef struct ag_chunks {
    AG_INPUTS(AG_CHUNK_FIELD)
    char never_empty;
} ag_chunks;

AG_INLINE ag_values ag_read(const ag_parameters *p, ag_place place AG_BUFFER_PARAMETERS)
{
    ag_values values;
#define AG_READ(o, type, access) values.x##o = AG_READ_##access(o, type, place);
    AG_INPUTS(AG_READ)
    return values;
}

#if AG_STREAMS && defined(__CUDA_ARCH__) && defined(AG_ON_CUDA)
#define AG_LOAD_WIDE(o, type)                                                                      \
    uint4 words##o = __ldcs((const uint4 *)&AG_CHUNK(o, type, place));                             \
    memcpy(&chunks->x##o, &words##o, sizeof words##o);
#else
#define AG_LOAD_WIDE(o, type) chunks->x##o = AG_CHUNK(o, type, place);
#endif
#define AG_LOAD_PACKED AG_LOAD_WIDE
#define AG_LOAD_LANES(o, value)                                                                    \
    AG_EACH (lane, AG_WIDTH)                                                                       \
        chunks->x##o.lane[lane] = value;
#define AG_LOAD_UNALIGNED(o, type) AG_LOAD_LANES(o, (&AG_ELEMENT(o, const type, place))[lane])
#define AG_LOAD_SAME(o, type) AG_LOAD_LANES(o, AG_READ_SAME(o, type, place))
#define AG_LOAD_STRIDED(o, type)                                                                   \
    AG_LOAD_LANES(o, AG_READ_STRIDED(o, type, ag_in_chunk(p, place, lane)))
#define AG_LOAD_RAMP(o, type) AG_LOAD_LANES(o, AG_READ_RAMP(o, type, ag_in_chunk(p, place, lane)))
#define AG_LOAD_TILED(o, type) /* comes through group-local memory */
#define AG_LOAD(o, type, access) AG_LOAD_##access(o, type)

/* For a place with a whole chunk left. */
AG_INLINE void ag_load(const ag_parameters *p, ag_place place,
                       ag_chunks *chunks AG_BUFFER_PARAMETERS)
{
    AG_INPUTS(AG_LOAD);
}

#define AG_LANE(o, type, access)                                                                   \
    values.x##o = AG_BY_PACKING_##access(AG_UNPACK(type, chunks->x##o.word, lane * sizeof(type)),  \
                                         chunks->x##o.lane[lane]);

AG_INLINE ag_values ag_lane(const ag_chunks *chunks, u32 lane)
{
    ag_values values;
    AG_INPUTS(AG_LANE)
    return values;
}
