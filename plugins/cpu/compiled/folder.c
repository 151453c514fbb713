#include "folder.h"

#include "core/runtime/trust.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

ag_status folder_create(folder *f)
{
    static atomic_uint serial;
    const char *base = secure_getenv("TMPDIR");
    if (!base || base[0] != '/')
        base = "/tmp";
    snprintf(f->path, sizeof f->path, "%s", base);
    int failure = trust_folder(f->path, false);
    if (!failure) {
        snprintf(f->path, sizeof f->path, "%s/anygpu-%u-XXXXXX", base, serial++);
        failure = mkdtemp(f->path) ? 0 : errno;
    }
    if (failure)
        return FAIL(AG_ERR_FILE,
                    "cannot make a private folder in %s (%s: %s): set TMPDIR to one of your own",
                    base, f->path, trust_failure(failure));
    snprintf(f->setting, sizeof f->setting, "TMPDIR=%s", base);
    snprintf(f->source, sizeof f->source, "%s/kernel.c", f->path);
    snprintf(f->library, sizeof f->library, "%s/kernel.so", f->path);
    snprintf(f->log, sizeof f->log, "%s/log", f->path);
    return AG_OK;
}

void folder_remove(const folder *f)
{
    unlink(f->source);
    unlink(f->library);
    unlink(f->log);
    rmdir(f->path);
}

ag_status file_write(const char *path, const void *data, size_t bytes)
{
    FILE *file = fopen(path, "we");
    bool is_written = file && fwrite(data, 1, bytes, file) == bytes;
    if (file && fclose(file) == 0 && is_written)
        return AG_OK;
    return FAIL(AG_ERR_FILE, "cannot write %s (%s): set TMPDIR to a folder with room", path,
                strerror(errno));
}

char *file_read(const char *path, size_t *bytes)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    struct stat about;
    *bytes = fstat(fileno(file), &about) == 0 ? about.st_size : 0;
    char *data = *bytes ? calloc(*bytes + 1, 1) : NULL;
    if (data && fread(data, 1, *bytes, file) != *bytes) {
        free(data);
        data = NULL;
    }
    fclose(file);
    return data;
}
