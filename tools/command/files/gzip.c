/* gzip around any format, through zlib. */
#include "streams.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static gzFile open_beside(FILE *file, const char *path, const char *mode)
{
    int descriptor = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
    gzFile gzip = descriptor < 0 ? NULL : gzdopen(descriptor, mode);
    if (!gzip)
        command_failed("%s: %s", path, strerror(errno));
    if (!gzip && descriptor >= 0)
        close(descriptor);
    return gzip;
}

typedef struct expander {
    gzFile gzip;
    const char *path;
    const read_options *options;
} expander;

static ssize_t expand_more(void *source, void *to, size_t bytes)
{
    const expander *e = source;
    int got = gzread(e->gzip, to, bytes), error;
    gzerror(e->gzip, &error);
    if (error == Z_OK)
        return check_expansion(e->path, e->options, (double)gzoffset(e->gzip),
                               (double)gztell(e->gzip)) == EXIT_DONE
                   ? got
                   : -1;
    command_failed("%s: %s", e->path,
                   error == Z_BUF_ERROR    ? "its compressed data is truncated"
                   : error == Z_DATA_ERROR ? "its compressed data is damaged"
                                           : strerror(errno));
    return -1;
}

FILE *gzip_expand(FILE *file, const char *path, const read_options *options)
{
    expander e = {open_beside(file, path, "rb"), path, options};
    if (!e.gzip)
        return NULL;
    FILE *expanded = stream_collect(path, expand_more, &e);
    gzclose(e.gzip);
    return expanded;
}

static ssize_t compress_more(void *gzip, const char *from, size_t bytes)
{
    return (ssize_t)gzfwrite(from, 1, bytes, gzip);
}

static int finish_compressing(void *gzip)
{
    return gzclose(gzip) == Z_OK ? 0 : EOF;
}

FILE *gzip_compressor(FILE *file, const char *path)
{
    gzFile gzip = open_beside(file, path, "wb");
    if (!gzip)
        return NULL;
    FILE *stream = fopencookie(
        gzip, "w", (cookie_io_functions_t){.write = compress_more, .close = finish_compressing});
    if (!stream) {
        gzclose(gzip);
        format_out_of_memory(path);
    }
    return stream;
}
