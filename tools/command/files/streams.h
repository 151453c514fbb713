/* Streams of bytes that are copied or expanded into memory before a format reads them. */
#ifndef FILES_STREAMS_H
#define FILES_STREAMS_H

#include "formats.h"

#include <sys/types.h>

enum { DEFAULT_EXPANSION_MIB = 256, MAX_EXPANSION_RATIO = 100 };

/* Gives the next bytes: their count, 0 at the end, or -1 after it has reported a failure. */
typedef ssize_t read_fn(void *source, void *to, size_t bytes);

/* The functions below report their failures. */

/* A regular file in memory, at its start, with all that the source gave; or NULL. */
FILE *stream_collect(const char *path, read_fn *read_more, void *source);

/* Replaces a stream that is not a whole regular file, such as a pipe, with a copy that is. Its
 * descriptor is then at the start too. Returns an exit status. */
int stream_make_regular(FILE **file, const char *path);

/* Of a regular file. */
double stream_size(FILE *file);

/* Whether so many compressed bytes may expand so far. Returns an exit status. */
int check_expansion(const char *path, const read_options *options, double compressed,
                    double expanded);

/* What a regular file in gzip's format expands to, as stream_collect gives it. */
FILE *gzip_expand(FILE *file, const char *path, const read_options *options);

/* A stream that compresses into `file`, and that finishes when it is closed; or NULL. */
FILE *gzip_compressor(FILE *file, const char *path);

#endif
