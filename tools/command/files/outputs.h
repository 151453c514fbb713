/* Output files that appear whole and together, or not at all. Each is written under a temporary
 * name beside its place, which is removed if a signal ends the process. */
#ifndef FILES_OUTPUTS_H
#define FILES_OUTPUTS_H

#include "formats.h"

#include <limits.h>

typedef struct output_file {
    const char *path; /* as given; the caller sets it, and zeroes the rest */
    char target[PATH_MAX], temporary[PATH_MAX];
    FILE *stream;
    bool replaces;
} output_file;

/* These report their failures, and return an exit status. */
int outputs_open(output_file *files, int count);
int output_write(output_file *file, const write_options *options, const host_array *arrays,
                 int count); /* only an archive takes more than one */
int outputs_commit(output_file *files, int count);

/* Removes whatever is temporary. Follows every outputs_open. */
void outputs_close(output_file *files, int count);

#endif
