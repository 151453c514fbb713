/* Index arithmetic for kernels that cut a line of work into units. */
#ifndef AG_INDEXING_H
#define AG_INDEXING_H

/* For a helper that must see its caller's constants, or keep its caller's arrays in registers. */
#define ALWAYS_INLINE AG_FN __attribute__((always_inline))

AG_FN i64 at_most(i64 value, i64 limit)
{
    return value < limit ? value : limit;
}

AG_FN i64 blocks_in(i64 count, u32 block)
{
    return (count + block - 1) / block;
}

/* A run of units. */
typedef struct units {
    i64 first, end;
} units;

/* This group's share of `count` units. */
AG_FN units own_units(i64 count, i64 per_group)
{
    units run = {AG_GROUP_ID * per_group, at_most((AG_GROUP_ID + 1) * per_group, count)};
    return run;
}

/* Divides *index, which is not negative, and returns the remainder. */
ALWAYS_INLINE i64 take_digit(i64 *index, i64 base)
{
    if (base == 1)
        return 0;
    i64 whole = *index;
    if (whole < base)
        *index = 0;
    else
        *index = whole >> 32 ? whole / base : (i64)((u32)whole / (u32)base);
    return whole - *index * base;
}

#endif
