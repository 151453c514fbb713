/* A group's plan, and the steps that make it. */
#ifndef FUSED_PLANNER_H
#define FUSED_PLANNER_H

#include "fused.h"
#include "program.h"

enum {
    MOST_NUMBERS = 1024, /* more would fit no device's arguments */
    NO_SOURCE = -1,
};

struct group_plan {
    const group *fused;
    program *code;
    generic_run generic;
    reduction_order orders[MOST_STAGES];
    int64_t partial_bytes;
    void *kernels[MOST_STAGES];                   /* NULL until they are found */
    uint16_t scalar_words[GROUP_MAX_SCALARS + 1]; /* where each starts, and so the last ends */
    uint32_t parameter_bytes;
    uint64_t parameters[]; /* ag_parameters, of which a run fills in the first words */
};

/* What an index_base stands for in this group. */
typedef struct base_origin {
    const affine *index; /* of its first user */
    int source;          /* a buffer; or, from GROUP_MAX_BUFFERS on, a draw; or none */
    int bytes;           /* of an element */
    bool is_stored;
    int lowest, highest;     /* displacements */
    uint8_t overlapped_axes; /* along which another base of its stencil lies just before it */
} base_origin;

typedef struct planner {
    const ag_device *device;
    const group *fused;
    program *code;
    reduction_order orders[MOST_STAGES];
    bool has_reuse; /* among neighbouring points, which the kernels of plain jobs lack */
    int live_words; /* of a thread's totals */
    int64_t band;   /* its tiles along the last axis but one */
    int number_count;
    int64_t numbers[MOST_NUMBERS];
    base_origin origins[];
} planner;

/* indices.c */

/* Whether every count and index fits 32 bits, with room to spare. */
bool has_short_indices(const group *fused);

/* How far an index moves, or may move, in one step along an axis. */
int64_t distance_along(const group *fused, const affine *index, int axis);

/* Fills in the coordinates, the bases, and the indices of values and stores. Needs the wide axis.
 */
void find_bases(planner *p);

/* The alignment of a base's best displacement, in the first tile along the wide axis. */
int base_alignment(const planner *p, int base);

/* Starts each base where it is best aligned, once the tile is known. */
void align_bases(planner *p);

/* tiling.c: what both kinds of planner weigh. All is of the first stage's tile, as it stands. */

/* Bounds the code of a kernel, and so the time to compile it: the cost of all of a thread's points.
 */
enum { CODE_BUDGET = 2560 };

/* Sums over the values that vary along some of the given axes. */
typedef struct tile_load {
    int cost;  /* as in cost.h */
    int words; /* of the elements that it reads */
    int bytes; /* that it reads from memory, and not from a cache */
} tile_load;

tile_load weigh_tile(const planner *p, unsigned axes);

/* The tiles that cover the axes from `first` up to `end`. */
int64_t count_tiles(const planner *p, const stage_form *stage, int first, int end);

/* Sets the tile's lanes: as many as make accesses wide, up to `most`. */
void choose_width(planner *p, int most, bool may_be_ragged);

/* Doubles the tile along whichever of `candidates` lets its points share the most of the work that
 * varies along `axes`. False if that would save less than `least_percent`. */
bool grow_tile(planner *p, unsigned candidates, unsigned axes, int least_percent);

/* Says how many groups should share a unit's registers, where a compiler would choose badly. */
void share_registers(planner *p);

/* Groups enough to keep every compute unit busy. */
int64_t groups_a_wave(const planner *p);

/* One launch that gives each output all its terms. */
void leave_unsplit(const round_form *round, int64_t lanes, work_split *work);

/* tile_map.c and tile_reduction.c: each chooses the wide axis, finds the bases, and fills in the
 * stages and their orders. */
void tile_map(planner *p);
void tile_reduction(planner *p);

/* The group-local memory in which a thread hands on its totals. */
int tree_bytes(const program *code, const stage_form *stage);

static inline int64_t power_of_2_from(int64_t least)
{
    return least > 1 ? (int64_t)2 << (63 - __builtin_clzll(least - 1)) : 1;
}

#endif
