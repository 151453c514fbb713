/* Built into the core, cpu.so and the command, so it uses only the C library. */
#include "temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Closes the descriptor. No link is followed. */
static void remove_old_entries(int folder, const char *prefix)
{
    DIR *listing = fdopendir(folder);
    if (!listing) {
        close(folder);
        return;
    }
    for (struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        struct stat about;
        if (strncmp(name, prefix, strlen(prefix)) != 0 || !name[strspn(name, ".")] ||
            fstatat(folder, name, &about, AT_SYMLINK_NOFOLLOW) != 0 || about.st_uid != geteuid() ||
            about.st_mtime > time(NULL) - ABANDONED_AFTER_SECONDS)
            continue;
        int inner = openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (inner >= 0)
            remove_old_entries(inner, "");
        unlinkat(folder, name, inner >= 0 ? AT_REMOVEDIR : 0);
    }
    closedir(listing);
}

void temporary_remove_leftovers(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        remove_old_entries(descriptor, TEMPORARY_PREFIX);
}

int temporary_create(const char *target, char path[PATH_MAX])
{
    static atomic_uint serial;
    int folder_length = (int)(basename(target) - target), descriptor;
    snprintf(path, PATH_MAX, "%.*s.", folder_length, target);
    temporary_remove_leftovers(path);
    do {
        errno = ENAMETOOLONG;
        if (snprintf(path, PATH_MAX, "%.*s" TEMPORARY_PREFIX "%d-%u", folder_length, target,
                     (int)getpid(), serial++) >= PATH_MAX)
            return -1;
        descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

bool write_all(int file, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(file, (const char *)data + done, bytes - done));
        if (written <= 0)
            return false;
        done += written;
    }
    return true;
}
