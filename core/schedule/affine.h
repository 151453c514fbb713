/* Arithmetic on a group's indices. Views are followed by rewriting these. */
#ifndef SCHEDULE_AFFINE_H
#define SCHEDULE_AFFINE_H

#include "core/shared/group.h"

#include <string.h>

static inline affine affine_of_variable(int variable)
{
    return (affine){.steps = {1}, .variables = {(uint8_t)variable}, .count = 1};
}

static inline bool affine_equal(const affine *a, const affine *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* sum += factor * term. False where that has too many variables. */
bool affine_add(affine *sum, const affine *term, int64_t factor);

/* The step of one variable, which may be 0. */
int64_t affine_step(const affine *a, int variable);

/* A bit for each of the group's axes that it varies along. */
unsigned affine_axes(const group *g, const affine *a);

typedef struct interval {
    int64_t least, greatest;
} interval;

interval affine_range(const group *g, const affine *a);

/* Whether no value of one can be a value of the other. */
bool affine_are_disjoint(const group *g, const affine *a, const affine *b);

/* The index on each axis of the element that is number `flat` in C order. False where those are not
 * affine, as when a reshape has merged axes. */
bool affine_unravel(const group *g, const affine *flat, int ndim, const int64_t *shape,
                    affine *indices);

/* offset + the sum of index times stride. */
bool affine_ravel(int ndim, const affine *indices, int64_t offset, const int64_t *strides,
                  affine *flat);

/* The two in turn: where a strided view has its element number `flat`. Axes that the view runs
 * through evenly are not taken apart, so this can succeed where affine_unravel fails. */
bool affine_follow(const group *g, const affine *flat, int ndim, const int64_t *shape,
                   int64_t offset, const int64_t *strides, affine *followed);

#endif
