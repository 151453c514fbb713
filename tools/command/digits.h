/* The elements of an array on the host, and their decimal digits. */
#ifndef COMMAND_DIGITS_H
#define COMMAND_DIGITS_H

#include "files/formats.h"

typedef struct word {
    char text[80];
} word;

/* The real part (0) or the imaginary part (1) of an element of any type. */
double element_part(const host_array *array, int64_t index, int part);

/* An element of an integer type, or a bool as 0 or 1. */
word integer_digits(const host_array *array, int64_t index);

/* The fewest digits that read back as x in this type, in the form of printf's %e. x is finite. */
word shortest_digits(double x, ag_dtype dtype);

/* The same with no exponent, and a point even where nothing follows it. |x| is 1e-4 to 1e16, or 0.
 */
word positional_digits(double x, ag_dtype dtype);

/* As Python writes a float, with an exponent from `large` on. `plus` precedes what is not negative.
 */
word real_digits(double x, ag_dtype dtype, double large, const char *plus);

#endif
