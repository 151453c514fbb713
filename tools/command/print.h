/* Printing an array. */
#ifndef COMMAND_PRINT_H
#define COMMAND_PRINT_H

#include "files/formats.h"

/* Writes the values as Python prints a NumPy array: only their edges if they are many. */
void print_array(FILE *stream, const host_array *array);

#endif
