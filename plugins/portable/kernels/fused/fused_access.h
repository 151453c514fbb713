/* How a fused kernel reaches its elements: folds, and pieces that move in one access. */
#include "../vectors.h"

#define AG_BUFFER(type, number) AG_AT(type, buffer##number, p.word[number])

/* Narrow elements stay in words until they are used, because unpacking waits for the load, and
 * would hold back the next. */
#define AG_UNPACK_PIECE(type, piece, k) AG_UNPACK(type, (piece).lane, (k) * sizeof(type))

/* For a lane that the compiler does not know. */
#define AG_PICK_OF_2(piece, k) ((k)&1 ? (piece).lane[1] : (piece).lane[0])
#define AG_PICK_OF_4(piece, k)                                                                     \
    ((k)&2 ? (k)&1 ? (piece).lane[3] : (piece).lane[2] : AG_PICK_OF_2(piece, k))

/* The folds of group.h. A near one takes what is less than one extent out of range. */

AG_INLINE ag_offset ag_at_most(ag_offset i, ag_offset last)
{
    return i < last ? i : last;
}

AG_INLINE ag_offset ag_clamp_near(ag_offset i, ag_offset extent)
{
    return ag_at_most(i > 0 ? i : 0, extent - 1);
}

AG_INLINE ag_offset ag_wrap_near(ag_offset i, ag_offset extent)
{
    return i < 0 ? i + extent : i >= extent ? i - extent : i;
}

AG_INLINE ag_offset ag_reflect_near(ag_offset i, ag_offset extent)
{
    return ag_at_most(i < 0 ? -i : i, 2 * extent - 2 - i);
}

AG_INLINE ag_offset ag_symmetric_near(ag_offset i, ag_offset extent)
{
    return ag_at_most(i < 0 ? -1 - i : i, 2 * extent - 1 - i);
}

AG_INLINE ag_offset ag_wrap(ag_offset i, ag_offset extent)
{
    return ag_wrap_near(i % extent, extent);
}

AG_INLINE ag_offset ag_reflect(ag_offset i, ag_offset extent)
{
    return ag_reflect_near(ag_wrap(i, 2 * extent - 2), extent);
}

AG_INLINE ag_offset ag_symmetric(ag_offset i, ag_offset extent)
{
    return ag_symmetric_near(ag_wrap(i, 2 * extent), extent);
}

AG_INLINE ag_offset ag_clamp_gathered(i64 i, ag_offset extent)
{
    return i < 0 ? 0 : i < extent ? (ag_offset)i : extent - 1;
}

AG_INLINE ag_offset ag_wrap_gathered(i64 i, ag_offset extent)
{
    if (i < -extent || i >= extent)
        i %= extent;
    return (ag_offset)(i < 0 ? i + extent : i);
}
