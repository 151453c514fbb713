/* Turning lazy values into elementwise jobs. */
#ifndef OPS_FUSE_H
#define OPS_FUSE_H

#include "lazy.h"

/* Computes arguments of a new node until what is left of it fits one kernel. */
ag_status fuse_limit(graph *g, lazy *x);

typedef struct fused_reduction {
    ag_reduction kind;
    lazy *values;
    axis_set axes;
    bool keepdims;
    ag_scalar identity;
    /* The result, from scalars and one 0-d array that stands for the reduced value. */
    lazy *finish;
} fused_reduction;

ag_status fuse_reduction(graph *g, const fused_reduction *reduction, ag_array **out);

#endif
