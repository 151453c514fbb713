/* Scatters whose indices have been sorted, so that each row of the target has one run of them.
 * `order` has the row of the values that each came with. */

#ifdef AG_USES_U32

AG_KERNEL(write_keys, GROUP_SIZE)
(AG_GLOBAL const char *indices, AG_GLOBAL char *keys, scatter_task task)
{
    FOR_EACH_ITEM (row, task.items) {
        if (task.extent >> 31)
            AG_AT(i64, keys, 0)[row] = index_at(indices, row, task);
        else
            AG_AT(i32, keys, 0)[row] = (i32)index_at(indices, row, task);
    }
}

AG_KERNEL(assign_runs, GROUP_SIZE)(SCATTER_BUFFERS, AG_GLOBAL const i64 *order, scatter_task task)
{
    FOR_EACH_ITEM (item, task.items) {
        i64 at = item, column = take_digit(&at, task.width), index = index_at(indices, at, task);
        if (at + 1 == task.count || index_at(indices, at + 1, task) != index)
            assign_element(values, target, index * task.width + column, order[at], column, task);
    }
}

#endif

/* Where the total is kept of a block that lies within one run. */
ALWAYS_INLINE i64 block_place(int level, i64 at, i64 column, scatter_task task)
{
    return ((task.count >> RUN_BITS * level) + (at >> RUN_BITS * level)) * task.width + column;
}

/* The highest level at which a block starts here, and has only this index. */
ALWAYS_INLINE int whole_level(AG_GLOBAL const char *indices, i64 at, i64 index, scatter_task task)
{
    int level = 0;
    for (i64 size = 1 << RUN_BITS; level < task.levels; level++, size <<= RUN_BITS)
        if (at & (size - 1) || at + size > task.count ||
            index_at(indices, at + size - 1, task) != index)
            break;
    return level;
}

/* A thread walks a run, or with `writes_level` a block, in the longest steps that it can. */
AG_KERNEL(combine_runs, GROUP_SIZE)
(SCATTER_BUFFERS, AG_GLOBAL const i64 *order, AG_GLOBAL ELEMENT *totals, scatter_task task)
{
    const int shift = task.writes_level ? RUN_BITS * (task.levels + 1) : 0;
    FOR_EACH_ITEM (item, task.items) {
        i64 block = item, column = take_digit(&block, task.width), start = block << shift;
        const i64 end = task.writes_level ? (block + 1) << shift : task.count;
        const i64 index = index_at(indices, start, task);
        if (task.writes_level ? index_at(indices, end - 1, task) != index
                              : start > 0 && index_at(indices, start - 1, task) == index)
            continue;
        ELEMENT total = AG_PASTE(AG_PASTE(ag_, ELEMENT), _from_bits)(0, 0);
        for (i64 at = start; at < end && index_at(indices, at, task) == index;) {
            int level = whole_level(indices, at, index, task);
            ELEMENT term = level ? totals[block_place(level, at, column, task)]
                                 : VALUE_OF(ELEMENT, order[at], column);
            total = at == start ? term : combined(total, term, task);
            at += 1L << RUN_BITS * level;
        }
        AG_GLOBAL ELEMENT *to = TARGET(ELEMENT) + index * task.width + column;
        if (task.writes_level)
            totals[block_place(task.levels + 1, start, column, task)] = total;
        else
            *to = combined(*to, total, task);
    }
}
