/* The columns of a table that are read, in the order of the result. */
#ifndef FILES_COLUMNS_H
#define FILES_COLUMNS_H

#include "cells.h"

enum { LAST_COLUMN = INT32_MAX };

typedef struct column_range {
    int64_t first, last; /* from 1; `last` may be LAST_COLUMN */
    cell name;           /* of no length, unless the column was picked by name */
} column_range;

/* With no ranges, it has every column. */
typedef struct column_list {
    column_range *ranges; /* its owner frees them, after a failure too */
    size_t count;
} column_list;

/* The functions that take a path report their failures, and return an exit status. */

/* Reads a list such as `time,3,5-7,9-`. Its names stay in `text`, and have no numbers yet. */
int columns_parse(const char *text, const char *path, column_list *list);

/* Numbers the named columns from the first row or comment below `top`, and up to `last_line`, that
 * has them all. Gives that row, or leaves `names` as it is where the list has no name. */
int columns_find_names(column_list *list, cursor top, int64_t last_line, const char *path,
                       cursor *names);

/* Ends the open ranges, checks the list against the table's width, and counts its columns. */
int columns_fit(column_list *list, int64_t width, const char *path, int64_t *count);

/* The column's place in the result, from 0; or -1 where it is not read. */
int64_t columns_place(const column_list *list, int64_t column);

/* 1 where this header has no cell above the rows' quoted labels, as from R's write.table; or 0. */
int header_indent(cursor header);

#endif
