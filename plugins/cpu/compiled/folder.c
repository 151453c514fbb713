#include "folder.h"

#include "core/shared/temporary.h"
#include "core/shared/trust.h"

#include <errno.h>
#include <fcntl.h>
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
        unsigned number = serial++;
        if (number == 0)
            temporary_remove_leftovers(base);
        snprintf(f->path, sizeof f->path, "%s/" TEMPORARY_PREFIX "%u-XXXXXX", base, number);
        failure = mkdtemp(f->path) ? 0 : errno;
    }
    if (failure == ENOMEM)
        return FAIL_NO_MEMORY();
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
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool is_written = file >= 0 && write_all(file, data, bytes);
    if (file >= 0 && close(file) == 0 && is_written)
        return AG_OK;
    return FAIL(AG_ERR_FILE, "cannot write %s (%s): set TMPDIR to a folder with room", path,
                strerror(errno));
}

ag_status file_read(const char *path, char **data, size_t *bytes)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 && errno != ENOENT)
        return FAIL(AG_ERR_FILE, "cannot read %s: %s", path, strerror(errno));
    struct stat about;
    *bytes = file >= 0 && fstat(file, &about) == 0 ? about.st_size : 0;
    *data = calloc(*bytes + 1, 1);
    if (*data && *bytes && read(file, *data, *bytes) != (ssize_t)*bytes)
        *bytes = 0;
    if (file >= 0)
        close(file);
    return *data ? AG_OK : FAIL_NO_MEMORY();
}
