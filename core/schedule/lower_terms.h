/* Lowering a group that is more than one job, in four passes:
 *
 *   lower_terms.c  rewrites its values as terms, with no coordinate that boxes cannot make affine;
 *   lower_plan.c   chooses the terms that are kept in memory, each of which ends a job's program;
 *   lower_slabs.c  cuts the domain into slabs, where that keeps their temporaries small;
 *   lower_emit.c   orders those terms and the stores, and writes their jobs.
 *
 * lower_boxes.c serves them: it cuts a term's domain into boxes, and lists their programs.
 */
#ifndef SCHEDULE_LOWER_TERMS_H
#define SCHEDULE_LOWER_TERMS_H

#include "core/base/shape.h"
#include "lower_steps.h"

/* The points from `start` up to `end` on each axis. */
typedef struct box {
    int64_t start[AG_MAX_DIMS], end[AG_MAX_DIMS];
} box;

/* The elements of a place at an index. A draw is the place FIRST_TEMPORARY + its number. */
typedef struct view {
    int place;
    ag_dtype dtype;
    affine index;
} view;

/* Terms have the kinds of a group's values, but an iota or a draw is a load, and there is one more:
 * the element of `source`, moved on by args[0] times `stride` as in an ag_gather_job. */
enum { TERM_GATHER = GROUP_REDUCE + 1 };

enum { NO_TERM = -1, NO_STORE = -1 };

/* What a term's program takes, up to the kept terms that it reads. */
typedef struct program_size {
    job_size job; /* the most in any box */
    int boxes;
} program_size;

typedef struct term {
    group_value value; /* its args are terms, and its index is not used */
    view source;       /* of a load or a gather; a select has the index alone */
    scalar_source scalar;
    int64_t stride, extent;
    bool wraps;

    /* The plan. */
    box needed; /* holds every point where it is used; only its own axes count */
    bool is_needed;
    bool is_kept;  /* it has jobs of its own, and its users read it from memory */
    int store;     /* that memory, or NO_STORE for a temporary */
    int reduction; /* the one whose job computes it: itself, or one that it finishes */
    int user;      /* if only one term uses it, and no store; else NO_TERM */
    axis_set cut_axes;
    uint64_t jobs; /* a bit for each that computes or reads it, modulo 64 */
    bool may_be_worth_keeping;
    program_size size;

    /* Its jobs. Each mask takes in the whole program. */
    uint32_t reads;   /* a bit for each store that overwrites what it loads */
    uint32_t clashes; /* those that do so with another layout, which no one job may do */
    uint8_t draws;
    bool is_waiting, is_computed;
    view home;

    unsigned visit; /* the last walk that reached it */
    int node;       /* in that walk's program */
} term;

typedef struct term_graph {
    const ag_device *device;
    const group *fused;
    /* After the last there is a spare for each store, and one more. */
    term *terms;
    int count;
    int stored[GROUP_MAX_STORES]; /* each store's term */
    box domain;
    int most_boxes; /* for one term */

    int axis_order[AG_MAX_DIMS]; /* of a temporary, from the farthest in memory to the closest */

    /* The domain is run in slabs of this width along a kept axis. */
    int slab_axis;
    int64_t slab_width;

    /* The element of each draw that its temporary starts with. */
    int64_t first_drawn[GROUP_MAX_DRAWS];

    unsigned walk;
    int *walk_stack;
    box *box_stack;
    job_draft draft;
} term_graph;

/* The part of the terms of an index that run along axes. */
static inline placed_operand operand_along_axes(int place, ag_dtype dtype, const affine *index)
{
    placed_operand operand = {place, dtype, index->offset, {0}};
    for (int i = 0; i < index->count && index->variables[i] < FIRST_COORDINATE; i++)
        operand.strides[index->variables[i]] = index->steps[i];
    return operand;
}

static inline bool has_coordinates(const affine *index)
{
    return index->count && index->variables[index->count - 1] >= FIRST_COORDINATE;
}

static inline bool has_same_steps(const affine *a, const affine *b)
{
    bool is_same = a->count == b->count;
    for (int i = 0; is_same && i < a->count; i++)
        is_same = a->variables[i] == b->variables[i] && a->steps[i] == b->steps[i];
    return is_same;
}

static inline bool is_draw(const term *t)
{
    return (t->value.kind == GROUP_LOAD || t->value.kind == TERM_GATHER) &&
           t->source.place >= FIRST_TEMPORARY;
}

static inline axis_set all_axes(const group *fused)
{
    return (1U << fused->ndim) - 1;
}

static inline axis_set reduced_axes(const group *fused)
{
    return all_axes(fused) >> fused->kept_ndim << fused->kept_ndim;
}

static inline const affine *store_index(const term_graph *g, int store)
{
    return &g->fused->indices[g->fused->stores[store].index];
}

/* lower_terms.c */

ag_status term_graph_new(const ag_device *device, const group *fused, term_graph **made);
void term_graph_free(term_graph *g);

/* The axes that an index varies along; or only those of its coordinates. */
axis_set index_axes(const group *fused, const affine *index);
axis_set coordinate_axes(const group *fused, const affine *index);

/* How a store may meet the elements that a load reads: not at all, each as a whole at the same
 * point, or in some other way. */
typedef enum overlap { OVERLAP_NONE, OVERLAP_EXACTLY, OVERLAP_PARTLY } overlap;
overlap overlap_of(const group *fused, const group_store *store, int buffer, const affine *index);

/* Bounds the elements that a load or a gather reads within a box. */
void source_range(const term_graph *g, const term *t, const box *within, int64_t *least,
                  int64_t *most);

/* lower_boxes.c */

/* The box with one point left on each axis that is not in the set. */
box box_along(const box *whole, axis_set axes);
double box_points(const box *b, axis_set axes);

static inline double bytes_of(const term *t, const box *within)
{
    return box_points(within, t->value.axes) * ag_type(t->value.dtype)->bytes;
}

/* Sets `needed` and `is_needed` of every term, for the stores within a slab. */
void find_needed_boxes(term_graph *g, const box *slab);

/* A view with no coordinates, as an operand over a box. */
placed_operand operand_in_box(term_graph *g, const view *v, const box *b);

/* The same for the source of a load or a gather, which may be a draw's temporary. */
placed_operand source_in_box(term_graph *g, const term *t, const box *b);

/* Stops counting boxes when they are too many. A kept root is computed only if `computes`. */
program_size measure_boxes(term_graph *g, int root, bool computes, const view *output,
                           const box *whole);
ag_status emit_boxes(term_graph *g, int root, bool computes, const view *output, const box *whole,
                     step_list *list);

/* lower_slabs.c */

/* No temporary should have more bytes than this: about the group's buffers, or what a cache holds.
 */
double temporary_limit(const term_graph *g);

/* Whether a fair number of slabs would bring the term's temporary within the limit. */
bool fits_in_slabs(const term_graph *g, const term *t, double limit);

void choose_slabs(term_graph *g, double limit);

/* Sorts the axes by falling distance, and leaves equal ones in order. */
void sort_axes(const uint64_t *distances, int ndim, int *order);

/* lower_plan.c and lower_emit.c */

void plan_terms(term_graph *g);
ag_status emit_terms(term_graph *g, step_list *list);

#endif
