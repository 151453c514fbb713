/* Scaling a matrix's columns alike, so that its rank does not depend on their units. */
#ifndef LINALG_COLUMNS_H
#define LINALG_COLUMNS_H

#include "matrices.h"

/* Which columns are dropped, and not scaled up. */
typedef enum column_filter {
    DROP_NEGLIGIBLE, /* all that are as small as the rounding errors of the largest */
    DROP_NOISE,      /* of those, the ones that also look like rounding errors */
} column_filter;

/* Both are rows, with an element for each column; or NULL, for an empty matrix. */
typedef struct column_scaling {
    lazy *scales;  /* a power of two near the column's size */
    lazy *weights; /* its reciprocal, or 0 where the column is dropped */
} column_scaling;

column_scaling choose_column_scaling(graph *g, lazy *a, column_filter filter);

#endif
