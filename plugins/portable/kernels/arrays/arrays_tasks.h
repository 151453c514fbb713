/* What the host tells the kernels that scan, sort, index and draw. Offsets are in bytes. */
#ifndef AG_ARRAYS_TASKS_H
#define AG_ARRAYS_TASKS_H

/* The elements of a tile that one thread holds. Odd counts keep threads off each other's banks. */
#define SCAN_ITEMS(bytes) (64 / (bytes) + 1)
#define SCAN_THREAD_BYTES(bytes)                                                                   \
    ((SCAN_ITEMS(bytes) + 2) * (bytes)) /* of local memory, at most                                \
                                         */
#define SORT_ITEMS(bytes, group_size) ((group_size) == 1 ? 4096 : (bytes) == 4 ? 21 : 9)
#define SORT_THREAD_BYTES 184 /* of local memory, at most */

/* The neighbouring lines that one thread scans together. */
#define SCAN_WIDTH(group_size) ((group_size) == 1 ? 128 : 1)

#define COUNTING_TILE 1024
#define DIGIT_BITS(group_size) ((group_size) == 1 ? 8 : 6)
#define LONGEST_SEGMENT 0xffff /* of a sort, whose counters have 16 bits */

#define GATHER_ITEMS(group_size) ((group_size) == 1 ? 1 : 4)

/* Items 0 to count - 1, of which a group takes `batch` at a time. */
typedef struct item_range {
    long count, batch;
} item_range;

/* Each line is cut into `segments` of `span` elements. Where there are several, one launch writes
 * their totals, and once those are scanned another starts each segment from them. The scanned
 * totals lie `scanned` places after the others. */
typedef struct scan_task {
    item_range items;
    long input, output;
    long outer, length, inner, span, segments, scanned;
    int multiplies, writes_totals, is_of_totals, unused;
} scan_task;

/* Sums runs of values: those between `bounds` if there are any, with the help of the sums of whole
 * chunks; else the chunks themselves. */
typedef struct runs_task {
    item_range items;
    long output, chunk;
    int has_bounds, unused;
} runs_task;

/* How bits are put in order. A float is negated if it has the `sign`, and is NaN if the rest is
 * over the `greatest`. Any other number has the bits in `flip` flipped. */
typedef struct key_order {
    unsigned long sign, greatest, flip;
} key_order;

typedef struct sort_task {
    key_order order;
    long keys_from, keys_to, positions_from, positions_to;
    long rows, length, span, segments; /* a long row has `segments` of `span` elements */
    int bits, shift, mask;             /* of the key; and its digit that this launch sorts by */
    int writes_keys, writes_positions;
    int is_last, is_high_word; /* of the digits; of the positions, which follows their low one */
    int unused;
} sort_task;

typedef struct search_task {
    item_range items;
    key_order order;
    long sorted, values, places, length;
    int is_complex, right;
} search_task;

typedef struct gather_axis {
    long extent, source_stride, index_stride;
} gather_axis;

typedef struct gather_task {
    item_range items;
    long source, indices, output, stride, extent;
    long run; /* for gather_runs: the fastest axis, which is then not among the others */
    gather_axis outer, inner[7]; /* the fastest is inner[0] */
    int inner_axes, bytes, wraps, unused;
} gather_task;

/* An item is one block of the generator. */
typedef struct random_task {
    item_range items;
    unsigned long seed, stream, first_block, low, span;
    long output, count;
    int skipped; /* elements of the first block */
    int bytes, is_bfloat, is_normal;
} random_task;

#define FOR_EACH_ITEM(item, range)                                                                 \
    for (i64 first_ = AG_GROUP_ID * (range).batch; first_ < (range).count;                         \
         first_ += AG_GROUP_COUNT * (range).batch)                                                 \
        for (i64 item = first_ + AG_LOCAL_ID;                                                      \
             item < at_most(first_ + (range).batch, (range).count); item += GROUP_SIZE)

#endif
