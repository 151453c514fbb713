/* A job's index space, cut into boxes. A box's elements are worked on as one contiguous block. */
#ifndef CPU_TILES_H
#define CPU_TILES_H

#include <anygpu/jobs.h>

typedef struct tiling {
    int ndim;
    const int64_t *shape;
    int64_t extents[AG_MAX_DIMS]; /* of a tile that meets no edge */
    int outermost;                /* a block runs over the axes from this one on, and round */
} tiling;

typedef struct tile {
    int64_t start[AG_MAX_DIMS], extents[AG_MAX_DIMS];
} tile;

/* Starts with tiles of one element. */
void tiling_begin(tiling *t, const ag_elementwise_job *job);

/* Lengthens one axis as far as tiles of `most` elements allow. Returns whether it is whole. */
bool tiling_grow(tiling *t, int axis, int64_t most);

/* The number of tiles along the axes from `first` up to `end`. */
int64_t tiling_count(const tiling *t, int first, int end);

/* Moves a tile, on those axes alone, to the place with this index. */
void tile_move(const tiling *t, int first, int end, int64_t index, tile *box);

/* The address of an operand's tile, if it lies in memory as a block does; else NULL. */
void *tile_in_place(const tiling *t, const tile *box, const ag_operand *x);

/* A block that holds a copy of an input's tile, and keeps it while the next tiles are the same. */
typedef struct tile_copy {
    void *block;
    int64_t offset, count; /* of what it holds; a count of 0 for nothing */
} tile_copy;

/* An input's tile as a block: in place if possible, else in the copy. */
const void *tile_read(const tiling *t, const tile *box, const ag_operand *x, tile_copy *copy);

void tile_write(const tiling *t, const tile *box, const ag_operand *x, const void *block);

#endif
