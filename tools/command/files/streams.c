#include "streams.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool copy_all(const char *path, read_fn *read_more, void *source, FILE *copy)
{
    char block[64 << 10];
    ssize_t got;
    while ((got = read_more(source, block, sizeof block)) > 0 &&
           fwrite(block, 1, got, copy) == (size_t)got)
        continue;
    if (got < 0)
        return false;
    if (got == 0 && fseeko(copy, 0, SEEK_SET) == 0)
        return true;
    command_failed("%s cannot be held in memory: %s", path, strerror(errno));
    return false;
}

FILE *stream_collect(const char *path, read_fn *read_more, void *source)
{
    int descriptor = memfd_create("anygpu", MFD_CLOEXEC);
    FILE *copy = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    if (!copy) {
        command_failed("%s cannot be held in memory: %s", path, strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    if (copy_all(path, read_more, source, copy))
        return copy;
    fclose(copy);
    return NULL;
}

typedef struct named_stream {
    FILE *file;
    const char *path;
} named_stream;

static ssize_t read_stream(void *source, void *to, size_t bytes)
{
    const named_stream *s = source;
    size_t got = fread(to, 1, bytes, s->file);
    if (!ferror(s->file))
        return (ssize_t)got;
    command_failed("%s: %s", s->path, strerror(errno));
    return -1;
}

int stream_make_regular(FILE **file, const char *path)
{
    struct stat info;
    if (fstat(fileno(*file), &info) == 0 && S_ISREG(info.st_mode) && ftello(*file) == 0) {
        /* Flushing an input drops what it has buffered. */
        bool is_rewound = fseeko(*file, 0, SEEK_SET) == 0 && fflush(*file) == 0;
        return is_rewound ? EXIT_DONE : command_failed("%s: %s", path, strerror(errno));
    }
    FILE *copy = stream_collect(path, read_stream, &(named_stream){*file, path});
    if (!copy)
        return EXIT_FAILED;
    fclose(*file);
    *file = copy;
    return EXIT_DONE;
}

double stream_size(FILE *file)
{
    struct stat info;
    return fstat(fileno(file), &info) == 0 ? (double)info.st_size : 0;
}

int check_expansion(const char *path, const read_options *options, double compressed,
                    double expanded)
{
    int64_t mib = options->expansion_mib ? options->expansion_mib : DEFAULT_EXPANSION_MIB;
    if (expanded <= 0x1p20 * (double)mib || expanded <= MAX_EXPANSION_RATIO * compressed)
        return EXIT_DONE;
    return command_failed("%s expands to over %" PRId64 " MiB, and over %d times its size; if that "
                          "is right, allow more with --max-expansion MIB",
                          path, mib, MAX_EXPANSION_RATIO);
}
