/* What the text of a cell stands for. */
#ifndef FILES_NUMERALS_H
#define FILES_NUMERALS_H

#include "cells.h"

/* Without its marks of thousands, and with a point, for strtod. An imaginary part ends in j. */
typedef struct numeral {
    char text[400];
    bool is_whole, is_complex; /* whole: as it is written, so 1.0 is not */
} numeral;

/* Whether the cell is a number, where `decimal` is '.' or ','; the other may mark thousands. A
 * decimal mark of 0 takes either. */
bool cell_to_numeral(cell c, char decimal, numeral *n);

/* Whether it is empty, or is a program's word for a missing value, such as R's NA. */
bool cell_is_missing(cell c);

/* Whether it is more like a number, a date or a spreadsheet's error than like a name. */
bool cell_resembles_data(cell c);

/* Whether it is what people type for no value, such as a dash. */
bool cell_is_placeholder(cell c);

/* Whether it is the usual label of a row that sums up the others. */
bool cell_names_total(cell c);

#endif
