/* A group's plan, and the steps that make it. */
#ifndef FUSED_PLANNER_H
#define FUSED_PLANNER_H

#include "fused.h"
#include "program.h"

enum {
    MOST_NUMBERS = 1024, /* more would fit no device's arguments */
    NO_SOURCE = -1,
};

/* The word where each scalar starts, and so the last ends. */
typedef struct scalar_places {
    int count;
    uint16_t words[GROUP_MAX_SCALARS + 1];
} scalar_places;

struct group_plan {
    program *code;
    generic_run generic;
    reduction_order orders[MOST_STAGES];
    double group_cost; /* in the first stage; the second only joins its results */
    int64_t partial_count, partial_bytes; /* the count is of each reduction, with padding */
    void *kernels[MOST_STAGES];           /* NULL until they are found */
    scalar_places scalars;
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
    scalar_places scalars;
    int64_t terms_a_split; /* that one thread must add in turn, or 0 where the order is open */
    reduction_order orders[MOST_STAGES];
    bool has_reuse; /* among neighbouring points, which the kernels of plain jobs lack */
    int live_words; /* of a thread's totals */
    int64_t band;   /* its tiles along the last axis but one */
    int number_count;
    int64_t numbers[MOST_NUMBERS];
    base_origin origins[];
} planner;

/* plan.c */

/* Has the group's structure in its program, all but the indices. NULL if memory ran out. */
planner *planner_new(const ag_device *device, const group *fused);
void planner_free(planner *p);

bool can_compile(const ag_device *device, const group *fused);
bool has_reduction(const group *fused);
generic_run describe_generic_run(const planner *p);

/* Writes the words that no run changes. */
void pack_draws(const planner *p, uint64_t *words);

/* Plans a reduction of one pass, in which each thread adds so many terms in turn. */
ag_status plan_in_splits(const ag_device *device, const group *fused, int64_t terms_a_split,
                         group_plan **made);

/* run.c */

/* Writes the buffers' offsets and the scalars. */
void bind_words(const program *code, const scalar_places *scalars, const group_arguments *given,
                uint64_t *words);

/* AG_DECLINED where the policy would rather have the public jobs. */
ag_status find_stage_kernels(ag_context *context, group_plan *plan);

/* Launches the stages from one on, once their kernels are found. */
ag_status launch_stages(ag_context *context, group_plan *plan, int first_stage,
                        const group_arguments *given, const ag_scratch *partials);

/* indices.c */

/* Whether every count and index fits 32 bits, with room to spare. */
bool has_short_indices(const group *fused);

/* Returns its place. Too many show in the count, and planning then declines. */
uint16_t add_number(planner *p, int64_t number);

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

/* tile_map.c and tile_reduction.c: each chooses the wide axis, finds the bases, and fills in the
 * stages and their orders. */
void tile_map(planner *p);
void tile_reduction(planner *p);

/* Finds the reductions whose positions count their terms. */
void find_rising_positions(planner *p);

/* The group-local memory in which a thread hands on its totals. */
int tree_bytes(const program *code, const stage_form *stage);

#endif
