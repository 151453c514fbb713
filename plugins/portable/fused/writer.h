/* Writing the source of a stage's kernel.
 *
 * A thread's points are numbered by chunk, then by set, then through the tile in C order. The
 * source is straight code with a variable for each value at each point, such as v12_3. Points that
 * differ only along axes that a value does not vary along share the variable of the first of them.
 * No variable is a letter and one number where that could spell a type, as b8, c64 and f32 do.
 *
 * A point past the end of the domain repeats one that is inside, so that no load needs a condition.
 * Only stores and totals ask whether it is present. */
#ifndef FUSED_WRITER_H
#define FUSED_WRITER_H

#include "program.h"

enum { VARIABLES = FIRST_COORDINATE + GROUP_MAX_COORDINATES };

/* An element of memory that has been read, in the terms of its stencil. */
typedef struct element_place {
    int16_t position[AG_MAX_DIMS];
    uint16_t stencil;
    uint16_t point; /* as far as the position does not tell it */
} element_place;

typedef struct element {
    element_place place;
    uint16_t reader;     /* the point whose indices it was read with */
    uint16_t piece;      /* it is in the variable e<piece> */
    uint8_t width, lane; /* of that */
    uint8_t depth;
} element;

typedef struct writer {
    source *out;
    const program *code;
    int stage_number, pass;
    const stage_form *stage;
    int tile_size;
    unsigned clamped_axes; /* the stage's, and the wide axis in the code for a ragged end */
    int depth;             /* of the open block, from 1 */
    int piece_count, element_count;

    /* The depth of the block that holds each variable, or 0. */
    uint8_t variables[VARIABLES][MOST_POINTS], values[GROUP_MAX_VALUES][MOST_POINTS];
    bool is_needed[GROUP_MAX_VALUES];
    element elements[];
} writer;

#define WRITE(w, ...) source_printf((w)->out, __VA_ARGS__)

static inline const char *type_tag(int dtype)
{
    return ag_type(dtype)->tag;
}

static inline void use_stage(writer *w, const stage_form *stage)
{
    w->stage = stage;
    w->tile_size = tile_points(stage->tile, EVERY_AXIS);
    w->clamped_axes = stage->clamped_axes;
}

static inline int points_a_chunk(const writer *w)
{
    return w->stage->sets * w->tile_size;
}

/* The lanes of which all or none are present. */
static inline int whole_lanes(const writer *w)
{
    int wide = w->code->wide_axis;
    return w->clamped_axes >> wide & 1 ? 1 : w->stage->tile[wide];
}

/* write_module.c */

/* For blocks of so many times the first stage's points. The caller frees it; NULL if memory ran
 * out. */
writer *writer_new(source *out, const program *code, int copies);

/* The types of fused_access.h. */
void define_pieces(source *out, type_set types);

/* write_indices.c */

static inline int set_of(const writer *w, int point)
{
    return point / w->tile_size % w->stage->sets;
}

static inline int chunk_of(const writer *w, int point)
{
    return point / w->tile_size / w->stage->sets;
}

/* A point's place in its tile, along an axis. */
int delta_of(const writer *w, int point, int axis);

/* The first point that is the same along these axes. */
int project(const writer *w, int point, unsigned axes);

static inline bool is_kept_point(const writer *w, int point)
{
    return project(w, point, kept_axes(w->code)) == point;
}

/* Opens a block after the text before it. Closing one forgets what it declared. */
void open_block(writer *w);
void close_block(writer *w);

/* Declares o<axis>_<number>, the first indices of a tile, from the variable <name><number>, which
 * numbers it among the axes from `first` up to `end`. */
void declare_origin(writer *w, const char *name, int number, int first, int end);

/* Declares the index variables that a base needs at a point. */
void declare_variables(writer *w, const index_base *base, int point);
void declare_variable(writer *w, int variable, int point);

/* Expressions: the base's value; and whether a point is inside the domain along these axes. */
void write_base(writer *w, const index_base *base, int point);
void write_presence(writer *w, int point, unsigned axes);

/* write_values.c */

/* Adds a value to those that are needed. find_needs adds what they are made from, as far back as
 * the results of reductions. */
void clear_needs(writer *w);
void add_index_needs(writer *w, program_index index);
void find_needs(writer *w);

/* Reads what the needed values load at some points, ahead of any arithmetic. */
void preload(writer *w, int first_point, int end_point, bool whatever_the_amount);

/* Declares the needed values at a point, but for those that vary along `skipped_axes`. */
void declare_values(writer *w, int point, unsigned skipped_axes);

/* Expressions. */
void write_scalar(writer *w, ag_dtype dtype, int word);
void write_value(writer *w, int value, int point);

/* Stores a chunk of `lanes` points, of which all or none are present. */
void write_store(writer *w, const program_store *store, int point, int lanes);

/* write_map.c */

void write_map(writer *w);

/* Declares has_set<n> and the origin of each set, from expressions for the first output and the
 * distance between them. */
void declare_sets(writer *w, const char *first, const char *distance);

/* Both take the stores that run over all axes of a reduction, or else the others. */
void add_store_needs(writer *w, bool over_all_axes);
void write_stores(writer *w, int point, int lanes, bool over_all_axes);

/* Computes and writes those others. */
void write_kept_work(writer *w);

/* write_reduction.c */

enum { ANY_PASS = -1 };

/* The first, from a value on, whose terms are computed in a pass; or -1. */
int next_reduction(const writer *w, int from, int pass);

#define EACH_REDUCTION(r, w, in_pass)                                                              \
    for (int r = next_reduction(w, 0, in_pass); r >= 0; r = next_reduction(w, r + 1, in_pass))

/* Expressions of a reduction's total type. */
void write_identity(writer *w, int r);
void write_term(writer *w, int r, int point);

/* The bytes of one partial result of each reduction before this one. */
int bytes_before(const writer *w, int r);

/* The types and functions of fused_totals.h. */
void define_totals(writer *w);

/* The local memory of the stage, which is enough for a later one too. */
void declare_trees(writer *w);

void write_reductions(writer *w);

#endif
