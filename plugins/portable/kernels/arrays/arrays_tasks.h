/* What the host tells the kernels that scan, sort, index and draw. Offsets are in bytes. */
#ifndef AG_ARRAYS_TASKS_H
#define AG_ARRAYS_TASKS_H

/* The elements of a tile that one thread holds. Odd counts keep threads off each other's banks, and
 * these let lines whose length is a power of two nearly fill a tile. */
#define SCAN_ITEMS(bytes) (64 / (bytes) + 1)
#define SORT_ITEMS(bytes, group_size) ((group_size) == 1 ? 4096 : 64 / (bytes) + 1)

/* The neighbouring lines that one thread scans together. */
#define SCAN_WIDTH(group_size) ((group_size) == 1 ? 128 : 1)

#define COUNTING_TILE 1024
#define DIGIT_BITS 8
#define DIGIT_VALUES 256

/* Items 0 to count - 1, of which a group takes `batch` at a time. */
typedef struct item_range {
    long count, batch;
} item_range;

/* Each line is cut into `segments` of `span` elements. Where there are several, one launch writes
 * their totals, and once those are scanned another starts each segment from them. */
typedef struct scan_task {
    item_range items;
    long input, output;
    long outer, length, inner, span, segments;
    int multiplies, writes_totals;
} scan_task;

/* Sums runs of values: those between `bounds` if there are any, with the help of the sums of whole
 * chunks; else the chunks themselves. */
typedef struct runs_task {
    item_range items;
    long output, chunk;
    int has_bounds, unused;
} runs_task;

/* How bits are put in order: a float has an `infinity`, and a signed integer a bit to `flip`. */
typedef struct key_order {
    unsigned long infinity, flip;
} key_order;

typedef struct sort_task {
    key_order order;
    long keys_from, keys_to, positions_from, positions_to;
    long rows, length, tiles; /* tiles: of one row */
    int shift, bits;          /* of the key, that this launch sorts by */
    int writes_keys, writes_positions;
} sort_task;

typedef struct search_task {
    item_range items;
    key_order order;
    long sorted, values, places, length;
    int is_complex, right;
} search_task;

/* The fastest axis is first. */
typedef struct gather_task {
    item_range items;
    long source, indices, output, stride;
    long shape[8], source_strides[8], index_strides[8];
    int ndim, bytes;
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
