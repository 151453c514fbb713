/* Reading a file, a pipe or standard input onto a device. */
#ifndef FILES_INPUTS_H
#define FILES_INPUTS_H

#include "formats.h"

#define STANDARD_INPUT "-"

typedef struct input_file {
    const char *path, *part; /* `part` may be NULL */
    const format *format;    /* input_load sets it */
} input_file;

/* Takes a word of the form FILE or FILE:PART, which it cuts in two. False where no such file
 * exists, and the word has no known extension. */
bool input_find(char *word, input_file *input);

/* Reports a failure, and returns an exit status. */
int input_load(input_file *input, read_options options, ag_queue *queue, ag_array **array);

#endif
