/* Files and folders that exist only while something is being written. A process that is killed
 * leaves its own behind, so whoever next writes in that place removes those that are a day old. */
#ifndef SHARED_TEMPORARY_H
#define SHARED_TEMPORARY_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define TEMPORARY_PREFIX ".anygpu-partial-"

/* A process's id says nothing in a folder that machines share, so only age shows that it is gone.
 */
enum { ABANDONED_AFTER_SECONDS = 24 * 60 * 60 };

/* Removes this user's old entries of a folder whose names begin with the prefix. */
void temporary_remove_leftovers(const char *folder);

/* Creates a file beside `target`, with the usual permissions, and stores its path. Gives a
 * descriptor for writing, or -1 with errno set. */
int temporary_create(const char *target, char path[PATH_MAX]);

/* Goes on after a short write. A failure leaves its cause in errno. */
bool write_all(int file, const void *data, size_t bytes);

#endif
