/* The steps of reading a text table. Each reports what is wrong or ambiguous, with its line and the
 * option that settles it, and returns an exit status. */
#ifndef FILES_TABLE_H
#define FILES_TABLE_H

#include "columns.h"
#include "formats.h"
#include "numerals.h"

#include <inttypes.h>

#define LINE "%s: line %" PRId64
#define PLACE LINE ", column %" PRId64 ": "
#define PLACE_OF(t, at) (t)->path, (at).line, (at).column

typedef struct table {
    const char *path, *text;
    read_options options;
    column_list columns;
    cursor top;       /* before the first row */
    cursor header;    /* the row of names; its line is 0 where there is none */
    cursor preamble;  /* the last row of titles and headers, so the data is all that follows */
    cursor first_row; /* of the data that is not empty */
} table;

/* What one row holds. */
typedef struct row_census {
    int64_t cells, filled;           /* `filled` counts up to the last that is not empty */
    int64_t numbers, missing, words; /* `missing` counts words such as NA, but no empty cell */
} row_census;

/* Of the row that `row` is at the start of. The last three counts are of these columns only, or of
 * all for NULL. */
row_census count_row(cursor row, char decimal, const column_list *columns);

/* Sets `top`, with the separator. */
int settle_separator(table *t);

/* Sets `header`, `preamble` and `first_row`, and numbers the columns that are picked by name. */
int find_data(table *t);

/* Sets the option `decimal`. */
int settle_decimal(table *t);

/* Whether the first row of data could be a header of numbers, given how many numbers below it are
 * written as whole ones, and how many are not. */
int check_first_row(const table *t, int64_t wholes, int64_t fractions);

/* Whether the last row of data has the label of a total, in a column that is not read. */
int check_last_row(const table *t, cursor row);

/* Fails, for the first cell of the row that is read and is not a number. */
int refuse_word(const table *t, cursor row);

/* Ends the text before so many of its last lines that are not empty. */
void cut_footer(char *text, int64_t lines);

#endif
