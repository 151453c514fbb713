/* Text as rows of cells. */
#ifndef FILES_CELLS_H
#define FILES_CELLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As a separator, ' ' is any run of spaces and tabs. */
enum { NO_SEPARATOR = '\n' };

#define NO_BREAK_SPACE "\xC2\xA0"

typedef struct cell {
    const char *start; /* inside its quotes and spaces */
    size_t length;
    bool is_quoted;
} cell;

/* For a message's %.*s. */
#define CELL_SHOWN(c) (int)((c).length < 40 ? (c).length : 40), (c).start

/* Walks UTF-8 text that ends in a zero byte. */
typedef struct cursor {
    const char *at;
    char separator;
    int64_t line, column; /* of the last cell, counting from 1 */
    bool is_in_row;
    bool reads_comments; /* as rows, without their # */
} cursor;

/* Its next row is the first after so many lines. */
cursor cursor_below(const char *text, int64_t lines, char separator);

/* Passes the rest of the row, and comments. False at the end of the text. */
bool next_row(cursor *c);

/* False at the end of the row. */
bool next_cell(cursor *c, cell *found);

/* As next_row, but passes blank and empty rows too. */
bool next_filled_row(cursor *c);

/* The rest look at the row that `row` is at the start of. */

typedef enum row_kind {
    ROW_BLANK, /* at most spaces */
    ROW_EMPTY, /* separators or quotes, around nothing */
    ROW_FILLED
} row_kind;

row_kind row_kind_of(cursor row);
int64_t count_cells(cursor row);
bool row_has_quotes(cursor row);

/* Whether it is nothing but ####, which is a cell only in a table of one column. */
bool row_is_rule(cursor row);

#endif
