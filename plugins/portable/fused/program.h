/* A group's structure and the form of its kernels: all that is compiled, and so the module's key.
 * It is made in zeroed memory. Where a comment says "number" or "word", the field holds a place
 * among the numbers or words of ag_parameters (fused_threads.h). */
#ifndef FUSED_PROGRAM_H
#define FUSED_PROGRAM_H

#include "plugins/portable/elementwise/form.h"

enum {
    MOST_STAGES = 2,   /* the second joins the partial results of a split reduction */
    MOST_POINTS = 128, /* that a thread works on at once */
    EVERY_AXIS = (1 << AG_MAX_DIMS) - 1,
};

/* A factor of 1 or -1 is compiled in. Otherwise `unit` is 0, and the factor is a number. */
typedef struct factor {
    int16_t unit;
    uint16_t number;
} factor;

/* An affine function. Each index is a base plus a small constant, its displacement.
 *
 * The bases of one stencil read the same memory, and differ only by small shifts along the axes
 * that they follow. So an element that one point reads may serve its neighbours. */
typedef struct index_base {
    factor steps[AG_MAX_DIMS];
    uint8_t variables[AG_MAX_DIMS];
    int8_t shifts[AG_MAX_DIMS];
    uint16_t start;   /* a number */
    uint16_t stencil; /* its first base */
    uint8_t count;
    uint8_t followed_axes, other_axes; /* that it varies along */
    uint8_t is_contiguous;             /* along the wide axis */
    uint8_t alignment;                 /* in elements, at the first lane of every chunk */
    uint8_t unused;
} index_base;

typedef struct program_index {
    uint16_t base;
    int16_t displacement;
} program_index;

/* As a group_value, but a scalar's or an identity's source is a word. */
typedef struct program_value {
    uint8_t kind, op, dtype, axes, pass, arg_count;
    uint16_t args[3];
    uint16_t source;
    program_index index;
} program_value;

typedef struct program_store {
    uint16_t buffer, value;
    program_index index;
} program_store;

typedef struct program_coordinate {
    uint8_t mode, axes, variable;
    uint8_t is_near; /* what it folds is at most one period out of range */
    int16_t value;
    uint16_t extent, offset; /* numbers */
    factor step;
} program_coordinate;

typedef struct program_draw {
    uint8_t distribution, dtype;
    uint16_t seed;   /* a word, which the stream follows */
    uint16_t blocks; /* a word: the first block, which the low end and the span follow */
} program_draw;

/* How threads lie over the domain. A thread takes `sets` tiles that lie far apart on the kept axes,
 * and in each round of a reduction `chunks` tiles that lie far apart on the reduced ones. */
typedef struct stage_form {
    uint8_t tile[AG_MAX_DIMS]; /* a tile's extents; along the wide axis its points are lanes */
    uint16_t lanes;            /* the threads that share an output; 0 where a number says that */
    uint8_t sets, chunks;
    uint8_t whole_chunks;  /* of a resident row, that every thread has */
    uint8_t clamped_axes;  /* along which a tile may reach past the end */
    uint8_t is_ragged;     /* the same for the wide axis, whose ends have code of their own */
    uint8_t lead;          /* the first tile starts so far before that axis, to align the stores */
    uint8_t is_across;     /* neighbouring threads have neighbouring outputs, not terms */
    uint8_t is_resident;   /* one round is all, and values stay in registers between passes */
    uint8_t has_bands;     /* threads take one band of rows through all planes, and then the next */
    uint8_t groups_a_unit; /* that should share a compute unit's registers, or 0 */
} stage_form;

typedef struct program {
    type_set types;
    uint16_t group_size, word_count, number_count;
    uint16_t value_count, base_count;
    uint16_t rising_positions; /* a bit for each reduction whose positions count its terms */
    uint8_t ndim, kept_ndim, wide_axis, has_long_index, has_in_place;
    uint8_t stage_count, buffer_count, coordinate_count, store_count, draw_count;
    uint8_t pass_count;     /* that reduce */
    uint8_t store_pass;     /* which stores over all axes: the last of those, or one more */
    uint8_t has_one_kernel; /* for two stages: the first's last group to finish runs the second */
    stage_form stages[MOST_STAGES];
    program_coordinate coordinates[GROUP_MAX_COORDINATES];
    program_store stores[GROUP_MAX_STORES];
    program_draw draws[GROUP_MAX_DRAWS];
    program_value values[]; /* and then the bases */
} program;

static inline index_base *program_bases(const program *code)
{
    return (index_base *)(code->values + code->value_count);
}

#define EACH_VALUE(value, code)                                                                    \
    for (const program_value *value = (code)->values;                                              \
         value < (code)->values + (code)->value_count; value++)

static inline int count_kernels(const program *code)
{
    return code->has_one_kernel ? 1 : code->stage_count;
}

static inline unsigned kept_axes(const program *code)
{
    return (1U << code->kept_ndim) - 1;
}

static inline unsigned reduced_axes(const program *code)
{
    return (1U << code->ndim) - 1 - kept_axes(code);
}

static inline unsigned base_axes(const index_base *base)
{
    return base->followed_axes | base->other_axes;
}

/* The lanes that lie whole along the wide axis, and so can move together. */
static inline int stage_width(const program *code, const stage_form *stage)
{
    return stage->clamped_axes >> code->wide_axis & 1 ? 1 : stage->tile[code->wide_axis];
}

/* The points of a tile that differ along these axes. */
static inline int tile_points(const uint8_t *tile, unsigned axes)
{
    int points = 1;
    for (int axis = 0; axis < AG_MAX_DIMS; axis++)
        points *= axes >> axis & 1 ? tile[axis] : 1;
    return points;
}

static inline bool stores_over_all_axes(const program *code, const program_store *store)
{
    return base_axes(&program_bases(code)[store->index.base]) & reduced_axes(code);
}

static inline bool reads_elements(int kind)
{
    return kind == GROUP_LOAD || kind == GROUP_DRAW;
}

/* The elements that one block of random bits gives. */
static inline int draws_a_block(ag_distribution distribution, ag_dtype dtype)
{
    return distribution == AG_DISTRIBUTION_INTEGERS ? 1 : dtype == AG_F64 ? 2 : 4;
}

/* What a reduction keeps: its value, and maybe a position. Aligned to at most this. */
static inline int total_bytes(const program *code, const program_value *reduction)
{
    int bytes = ag_type(code->values[reduction->args[0]].dtype)->bytes;
    if (!finds_position(reduction->op))
        return bytes;
    return 2 * (int)max_i64(bytes, code->has_long_index ? 8 : 4);
}

/* write_module.c: the module, which points at the program. */
module_recipe program_recipe(const program *code);
const char *stage_kernel_name(int stage);

#endif
