/* A temporary folder that only this user can enter, with the files of one build. */
#ifndef CPU_COMPILED_FOLDER_H
#define CPU_COMPILED_FOLDER_H

#include "plugins/common/host.h"

#include <limits.h>

typedef struct folder {
    char setting[PATH_MAX]; /* TMPDIR=, and the folder that it is in */
    char path[PATH_MAX - 16];
    char source[PATH_MAX], library[PATH_MAX], log[PATH_MAX]; /* none exists at first */
} folder;

/* No two of a process's folders have one name. Fails where another user could swap the folder. */
ag_status folder_create(folder *f);
void folder_remove(const folder *f);

ag_status file_write(const char *path, const void *data, size_t bytes);

/* The contents and a zero byte after them, for the caller to free. A file that does not exist has
 * no bytes, which is no failure. */
ag_status file_read(const char *path, char **data, size_t *bytes);

#endif
