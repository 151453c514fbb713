#include "outputs.h"

#include "core/shared/temporary.h"
#include "streams.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* For the signal handler. */
static output_file *watched;
static atomic_int watched_count;

static void remove_temporaries(int signal_number)
{
    for (int i = 0; i < watched_count; i++)
        unlink(watched[i].temporary);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void watch_signals(output_file *files)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    watched = files;
    for (size_t i = 0; i < ARRAY_LENGTH(fatal); i++)
        if (signal(fatal[i], remove_temporaries) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead */
}

static int cannot_write(const output_file *f)
{
    return command_failed("cannot write %s: %s", f->path, strerror(errno));
}

/* Follows links, so that the file behind one is replaced, and one file has one name. */
static bool resolve_target(output_file *f)
{
    f->replaces = realpath(f->path, f->target);
    if (f->replaces || errno != ENOENT)
        return f->replaces;
    char folder[PATH_MAX];
    const char *name = basename(f->path);
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - f->path), f->path);
    if (!realpath(folder, f->target))
        return false;
    size_t used = strlen(f->target), room = sizeof f->target - used;
    errno = ENAMETOOLONG;
    return (size_t)snprintf(f->target + used, room, "/%s", name) < room;
}

/* A new file gets the usual permissions, and a replaced one keeps its own. */
static int create_temporary(output_file *f, int index, const struct stat *old)
{
    int descriptor = temporary_create(f->target, f->temporary);
    if (descriptor < 0)
        return cannot_write(f);
    watched_count = index + 1;
    if (old)
        fchmod(descriptor, old->st_mode & ACCESSPERMS);
    f->stream = fdopen(descriptor, "wb");
    if (f->stream)
        return EXIT_DONE;
    close(descriptor);
    return cannot_write(f);
}

int outputs_open(output_file *files, int count)
{
    if (count > 0)
        watch_signals(files);
    for (output_file *f = files; f < files + count; f++) {
        struct stat old;
        if (!resolve_target(f) ||
            (f->replaces && (stat(f->target, &old) != 0 || access(f->target, W_OK) != 0)))
            return cannot_write(f);
        if (f->replaces && !S_ISREG(old.st_mode))
            return command_failed("cannot write %s: it is not a regular file", f->path);
        for (const output_file *earlier = files; earlier < f; earlier++)
            if (strcmp(earlier->target, f->target) == 0)
                return command_usage("two outputs go to %s", f->path);
        if (create_temporary(f, (int)(f - files), f->replaces ? &old : NULL) != EXIT_DONE)
            return EXIT_FAILED;
    }
    return EXIT_DONE;
}

int output_write(output_file *file, const write_options *options, const host_array *arrays,
                 int count)
{
    const format *f = format_find(file->path);
    FILE *stream =
        path_is_gzip(file->path) ? gzip_compressor(file->stream, file->path) : file->stream;
    if (!stream)
        return EXIT_FAILED;
    int status = f->write ? f->write(stream, file->path, options, arrays)
                          : f->write_archive(stream, file->path, arrays, count);
    bool is_written = !ferror(stream);
    is_written &= (stream == file->stream ? fflush(stream) : fclose(stream)) == 0;
    if (status == EXIT_DONE && (!is_written || fsync(fileno(file->stream)) != 0))
        return cannot_write(file);
    return status;
}

static bool exchange(const output_file *f)
{
    return renameat2(AT_FDCWD, f->temporary, AT_FDCWD, f->target, RENAME_EXCHANGE) == 0;
}

/* An old file is kept under the temporary name, where the file system can, so as to put it back. */
int outputs_commit(output_file *files, int count)
{
    for (int i = 0; i < count; i++) {
        const output_file *f = &files[i];
        if ((f->replaces && exchange(f)) || rename(f->temporary, f->target) == 0)
            continue;
        cannot_write(f);
        while (i-- > 0)
            if (!(files[i].replaces ? exchange(&files[i]) : unlink(files[i].target) == 0))
                command_failed("%s was written all the same", files[i].path);
        return EXIT_FAILED;
    }
    return EXIT_DONE;
}

void outputs_close(output_file *files, int count)
{
    for (int i = 0; i < count; i++) {
        if (files[i].stream)
            fclose(files[i].stream);
        if (i < watched_count)
            unlink(files[i].temporary);
    }
    watched_count = 0;
}
