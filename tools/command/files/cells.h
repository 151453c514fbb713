/* Text as rows of cells, and cells as numbers. */
#ifndef FILES_CELLS_H
#define FILES_CELLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As a separator, ' ' is any run of spaces and tabs. */
enum { NO_SEPARATOR = '\n' };

typedef struct cell {
    const char *start; /* inside its quotes and spaces */
    size_t length;
    bool is_quoted;
} cell;

/* Walks UTF-8 text that ends in a zero byte. */
typedef struct cursor {
    const char *at;
    char separator;
    int64_t line, column; /* of the last cell, counting from 1 */
    bool is_in_row;
} cursor;

static inline cursor cursor_at(const char *text, char separator)
{
    return (cursor){.at = text, .separator = separator};
}

/* Passes the rest of the row, and comments. False at the end of the text. */
bool next_row(cursor *c);

/* False at the end of the row. */
bool next_cell(cursor *c, cell *found);

/* Without its marks of thousands, and with a point, for strtod. */
typedef struct numeral {
    char text[400];
    bool is_whole, is_complex;
    bool is_grouped; /* it had marks of thousands */
} numeral;

/* Whether the cell is a number, where `decimal` is '.' or ','; the other may mark thousands. */
bool cell_to_numeral(cell c, char decimal, numeral *n);

/* Such as NA or a dash. */
bool cell_marks_absence(cell c);

/* Whether it is more like a damaged number than like a name. */
bool cell_resembles_data(cell c);

#endif
