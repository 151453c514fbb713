/* Choosing a matmul kernel by the job's shape, and sharing the work among its threads. */
#ifndef MATMUL_PLAN_H
#define MATMUL_PLAN_H

#include "modules.h"
#include "plugins/portable/fused/ends.h"
#include "small.h"

#include <stdlib.h>

enum { GROUPS_PER_UNIT = 8 }; /* that keep a compute unit busy */

/* The last two give the same bits as each other. */
typedef enum matmul_role {
    PRODUCT_ALONE,
    PRODUCT_FUSED,    /* with ends, so its module is compiled for it; planning needs no context */
    PRODUCT_STAND_IN, /* for that one, from modules that need no compiler if it can be */
} matmul_role;

typedef struct matmul_plan {
    ag_context *context;
    matmul_role role;
    const job_ends *ends;
    bool is_transposed, gathers_tiles;
    const ag_device *device;
    const ag_matmul_job *job;
    bool on_host;
    uint32_t group_size;
    matmul_form form;
    small_form small; /* stands for `form`, if it has a type */
    const char *kernel;
    int64_t units; /* of work for a group, over all ranges of k */
    matmul_task task;
    void *a, *b, *c;
} matmul_plan;

static inline double count_work(const matmul_task *task)
{
    return (double)task->batches * (double)task->m * (double)task->n * (double)task->k;
}

static inline bool is_closer(int64_t stride, int64_t other)
{
    return llabs(stride) < llabs(other);
}

/* Whether a matrix is made of aligned runs of `width` elements, along its rows or its columns. */
bool has_packets(const matmul_matrix *x, bool along_rows, int64_t length, int width,
                 int element_bytes);

/* The multiplications of one launch that end well before a display's watchdog resets the card. */
double most_launch_work(const ag_device *device, ag_dtype dtype);

matmul_task describe_task(const ag_matmul_job *job);

/* A plan with the job's task and buffers, and the baseline's form and group size. */
matmul_plan plan_begin(ag_context *context, const ag_device *device, const ag_matmul_job *job);

/* Makes c's transpose from those of b and a, which swaps m and n. */
void transpose_plan(matmul_plan *plan);

/* Whether a product is so thin, and its sums so long, that the threads of a tile should share k. */
bool is_deep(const matmul_task *task);

/* Completes a plan that has begun. May transpose the whole product. */
void plan_product(matmul_plan *plan);

/* Whether c is better made without its last few rows or columns, and how many are then left. */
bool plan_without_rims(const ag_device *device, const ag_matmul_job *job, int64_t *m, int64_t *n);

/* Turns the plan of a product whose k is split into that of adding the ranges up. */
void plan_gather(matmul_plan *plan);

/* matmul.c */

matmul_plan plan_matmul(ag_context *context, const ag_device *device, const ag_matmul_job *job,
                        matmul_role role);
ag_status run_matmul(matmul_plan *plan);

/* Whether the matrix units get the job before a library does. */
bool wins_on_units(const ag_device *device, const ag_matmul_job *job);

#endif
