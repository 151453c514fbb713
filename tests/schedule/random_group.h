/* Seeded random groups of integers, and a plain interpreter of group.h to check them against. */
#ifndef TESTS_RANDOM_GROUP_H
#define TESTS_RANDOM_GROUP_H

#include "core/shared/group.h"

/* A group with its arrays. Buffers that are the same memory have the same `memory`. */
typedef struct sample {
    group fused;
    group_value values[GROUP_MAX_VALUES];
    affine indices[GROUP_MAX_VALUES + GROUP_MAX_STORES];
    coordinate coordinates[GROUP_MAX_COORDINATES];
    group_buffer buffers[GROUP_MAX_BUFFERS];
    group_store stores[GROUP_MAX_STORES];
    group_draw draws[GROUP_MAX_DRAWS];
    ag_scalar scalars[GROUP_MAX_SCALARS];
    int memory[GROUP_MAX_BUFFERS];
    int64_t memory_bytes[GROUP_MAX_BUFFERS];
    uint64_t state; /* of the generator */
} sample;

/* From 0 to count - 1. */
int64_t sample_pick(sample *s, int64_t count);

/* These build a group by hand, and return the number of what they add. */
sample *sample_new(uint64_t seed, int ndim, const int64_t *shape, int kept_ndim);
int sample_buffer(sample *s, ag_dtype dtype);
int sample_overwrite(sample *s, int read_buffer, ag_dtype dtype);
int sample_coordinate(sample *s, fold_mode mode, int64_t extent, int variable, int64_t offset,
                      int64_t step);
int sample_gathered_coordinate(sample *s, fold_mode mode, int64_t extent, int value);
int sample_scalar(sample *s, ag_dtype dtype, int64_t number);
int sample_load(sample *s, int buffer, affine index);
int sample_draw(sample *s, affine index);
int sample_select(sample *s, affine index, int negative, int otherwise);
int sample_apply(sample *s, ag_op op, int a, int b);
int sample_reduce(sample *s, ag_reduction op, int value);
void sample_store(sample *s, int buffer, int value, affine index);

/* The index of a C-contiguous array over some axes. */
affine sample_contiguous(const sample *s, unsigned axes);

sample *sample_random(uint64_t seed);

/* Runs the group on the host. `drawn` holds the elements of each draw. */
void sample_interpret(const sample *s, void *const *before, const int64_t *const *drawn,
                      void *const *after);

#endif
