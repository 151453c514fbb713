/* What the host tells the kernels that scan, sort, index and draw. Offsets are in bytes. */
#ifndef AG_ARRAYS_TASKS_H
#define AG_ARRAYS_TASKS_H

/* The elements of a tile that one thread holds. Odd counts keep threads off each other's banks. */
#define SCAN_ITEMS(bytes) (64 / (bytes) + 1)
/* A tile that looks back waits, so others must keep more of the memory's traffic under way. */
#define SEGMENT_ITEMS(bytes, looks_back) ((looks_back) ? (176 / (bytes)-2) | 1 : SCAN_ITEMS(bytes))
#define SCAN_THREAD_BYTES(bytes) ((SCAN_ITEMS(bytes) + 2) * (bytes) + 8) /* of local memory */
#define SORT_ITEMS(bytes, group_size) ((group_size) == 1 ? 4096 : (bytes) == 4 ? 21 : 9)
#define SORT_THREAD_BYTES 184 /* of local memory, at most */

/* The neighbouring lines that one thread scans together. */
#define SCAN_WIDTH(group_size) ((group_size) == 1 ? 128 : 1)

#define COUNTING_TILE 1024
#define DIGIT_BITS(group_size) ((group_size) == 1 ? 8 : 6)
#define LONGEST_SEGMENT 0xffff /* of a sort, whose counters have 16 bits */

/* Onesweep. Small tiles give short rows more groups, which end sooner. */
#define SWEEP_BITS 8
#define SWEEP_DIGITS (1 << SWEEP_BITS)
#define SWEEP_ITEMS(bytes, has_positions, is_small)                                                \
    ((is_small) ? 8 : 144 / ((bytes) + 4 * (has_positions)))
/* A link counts in 30 bits, the last tile's padding included. */
#define LONGEST_SWEPT ((1 << 30) - (1 << 14))

#define MOST_RANKS 32
#define SELECT_BITS 12
#define SELECT_BINS (1 << SELECT_BITS)

#define MOST_WOVEN_BYTES 60 /* of the lines that lie side by side in a tile */
#define LINKS_START 16      /* u64s, so that the counter of tiles has a cache line to itself */

#define GATHER_ITEMS(group_size) ((group_size) == 1 ? 1 : 4)

/* Items 0 to count - 1, of which a group takes `batch` at a time. */
typedef struct item_range {
    long count, batch;
} item_range;

/* A long line is cut into `segments` of `span` elements. Where tiles look back, each line has so
 * many `links`. Elsewhere one launch writes the segments' totals, and once those are scanned
 * another starts each segment from them. The scanned totals lie `scanned` places after the others.
 */
typedef struct scan_task {
    item_range items;
    long input, output;
    long outer, length, inner, span, segments, scanned, links;
    int multiplies, writes_totals, is_of_totals;
    int ahead; /* how many elements further on a tile prefetches */
} scan_task;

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

typedef struct sweep_task {
    key_order order;
    long input, values, positions;
    long rows, length, tiles; /* a row has so many tiles */
    int tile, span;           /* elements in a tile, and tiles that one group counts */
    int passes, pass, writes_keys, unused;
} sweep_task;

/* Starts as zeros. */
typedef struct sweep_header {
    unsigned taken[8]; /* tiles, in each pass */
    unsigned varying;  /* a bit for each pass whose digit differs within some row */
    unsigned unused[23];
} sweep_header;

typedef struct select_task {
    key_order order;
    long input, ranks, values;
    long rows, length, span, segments, most_kept;
    int rank_count;
    int first_width, width; /* of the digits, in bits */
    int top;                /* the bits of a key that are not yet known */
} select_task;

/* How a long row's selection stands between launches. */
typedef struct selection {
    unsigned counts[SELECT_BINS];
    unsigned long prefixes[MOST_RANKS];
    unsigned rests[MOST_RANKS];
    unsigned stage, kept, unused[30];
} selection;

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
    int inner_axes, bytes, wraps, rounds;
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
