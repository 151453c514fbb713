/* Working out how a text table is written. */
#ifndef FILES_DIALECT_H
#define FILES_DIALECT_H

#include "cells.h"
#include "formats.h"

/* What one row holds. */
typedef struct row_census {
    int64_t cells, filled; /* `filled` counts up to the last that is not empty */
    int64_t numbers, words;
} row_census;

/* Of the row that `row` is at the start of. A decimal mark of 0 takes either. */
row_census count_row(cursor row, char decimal);

/* Fills in what `style` leaves open. `usual` is the separator that the file's extension promises,
 * or 0. Reports what is ambiguous, and returns an exit status. */
int settle_style(const char *text, const char *path, char usual, table_style *style);

#endif
