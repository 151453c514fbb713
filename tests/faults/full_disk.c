/* Fails each call by which anygpu makes or writes a file, as a full disk would. */
#include "hooks.h"
#include "kinds.h"
#include "ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define IS_FULL(function) is_full(function, __builtin_return_address(0))

static bool is_full(const char *function, const void *caller)
{
    if (!fault_strikes(&full_disk, describe_call(function, caller)))
        return false;
    errno = ENOSPC;
    return true;
}

static bool is_written(int file)
{
    return file >= 0 && (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static int make_folder(const char *path, mode_t mode)
{
    return access(path, F_OK) != 0 && IS_FULL("mkdir") ? -1 : mkdir(path, mode);
}

static char *make_temporary_folder(char *pattern)
{
    return IS_FULL("mkdtemp") ? NULL : mkdtemp(pattern);
}

static int open_file(const char *path, int flags, mode_t mode)
{
    return flags & O_CREAT && IS_FULL("open") ? -1 : open(path, flags, mode);
}

static int open_file_in(int folder, const char *path, int flags, mode_t mode)
{
    return flags & O_CREAT && IS_FULL("openat") ? -1 : openat(folder, path, flags, mode);
}

/* Half of the data fits, and the next write fails. */
static ssize_t write_file(int file, const void *data, size_t bytes)
{
    static bool was_short;
    if (was_short) {
        was_short = false;
        errno = ENOSPC;
        return -1;
    }
    was_short = bytes > 1 && IS_FULL("write");
    return write(file, data, was_short ? bytes / 2 : bytes);
}

static int synchronise(int file)
{
    return IS_FULL("fsync") ? -1 : fsync(file);
}

/* As on a network's file system, where the data is then lost. */
static int close_file(int file)
{
    bool fails = is_written(file) && IS_FULL("close") && ftruncate(file, 0) == 0;
    int result = close(file);
    if (fails)
        errno = ENOSPC;
    return fails ? -1 : result;
}

static int rename_file(const char *from, const char *to)
{
    return IS_FULL("rename") ? -1 : rename(from, to);
}

static int rename_file_in(int from_folder, const char *from, int to_folder, const char *to)
{
    return IS_FULL("renameat") ? -1 : renameat(from_folder, from, to_folder, to);
}

void full_disk_hook(void)
{
    static const hook hooks[] = {
        HOOK(mkdir, make_folder),       HOOK(mkdtemp, make_temporary_folder),
        HOOK(open64, open_file),        HOOK(openat64, open_file_in),
        HOOK(write, write_file),        HOOK(fsync, synchronise),
        HOOK(close, close_file),        HOOK(rename, rename_file),
        HOOK(renameat, rename_file_in), {0},
    };
    hook_anygpu(hooks);
}

const fault_kind full_disk = {
    .name = "file operation",
    .statuses = STATUS_BIT(AG_ERR_FILE),
    .find_leak = ledger_find_leak,
};
