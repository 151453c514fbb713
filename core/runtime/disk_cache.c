/* An entry is a file named by the hash of its key. It holds the code, the whole key and a checksum
 * of both, so neither a hash collision nor a torn write can give the wrong code. */
#include "disk_cache.h"

#include "error.h"
#include "hash.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define ENTRY_PREFIX "module-"

enum { MAX_CACHE_BYTES = 256 << 20, NAME_BYTES = 64 };

static bool folder_path(char *path)
{
    static const char *const places[][2] = {
        {"ANYGPU_CACHE_DIR", "kernels"},
        {"XDG_CACHE_HOME", "anygpu/kernels"},
        {"HOME", ".cache/anygpu/kernels"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(places); i++) {
        const char *base = secure_getenv(places[i][0]);
        /* XDG's rule is that a relative path is ignored. */
        if (base && (i == 0 ? *base : *base == '/'))
            return snprintf(path, PATH_MAX, "%s/%s", base, places[i][1]) < PATH_MAX;
    }
    return false;
}

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
}

/* A descriptor, or -1. A folder that others can write to is not trusted with code. */
static int open_folder(bool create)
{
    char path[PATH_MAX];
    if (!folder_path(path))
        return -1;
    if (create)
        make_folders(path);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat about;
    if (folder >= 0 && (fstat(folder, &about) != 0 || about.st_uid != geteuid() ||
                        about.st_mode & (S_IWGRP | S_IWOTH))) {
        log_message(AG_LOG_INFO, "not using the kernel cache %s: others can write to it", path);
        close(folder);
        return -1;
    }
    return folder;
}

static void entry_name(const char *key, char *name)
{
    snprintf(name, NAME_BYTES, ENTRY_PREFIX "%016" PRIx64, hash_bytes(0, key, strlen(key)));
}

static uint64_t checksum(const char *key, const void *code, size_t bytes)
{
    return hash_bytes(hash_bytes(1, key, strlen(key)), code, bytes);
}

static bool read_entry(int file, const char *key, ag_binary *binary)
{
    uint64_t sum;
    size_t key_bytes = strlen(key);
    struct stat about;
    if (fstat(file, &about) != 0 || about.st_size <= (off_t)(key_bytes + sizeof sum) ||
        about.st_size > MAX_CACHE_BYTES)
        return false;
    size_t code_bytes = about.st_size - key_bytes - sizeof sum;
    char *data = malloc(about.st_size);
    if (data && read(file, data, about.st_size) == about.st_size) {
        sum = checksum(key, data, code_bytes);
        if (memcmp(data + code_bytes, key, key_bytes) == 0 &&
            memcmp(data + code_bytes + key_bytes, &sum, sizeof sum) == 0) {
            *binary = (ag_binary){data, code_bytes, free};
            return true;
        }
    }
    free(data);
    return false;
}

bool disk_cache_read(const char *key, ag_binary *binary)
{
    int folder = open_folder(false);
    if (folder < 0)
        return false;
    char name[NAME_BYTES];
    entry_name(key, name);
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    close(folder);
    if (file < 0)
        return false;
    bool found = read_entry(file, key, binary);
    if (found)
        futimens(file, NULL); /* marks it as recently used */
    close(file);
    return found;
}

/* Removes the entries that were last used before `cutoff`, and sums up the rest. */
static void sweep(DIR *listing, time_t cutoff, uint64_t *bytes, time_t *oldest)
{
    *bytes = 0;
    rewinddir(listing);
    for (struct dirent *entry; (entry = readdir(listing));) {
        struct stat about;
        if (strncmp(entry->d_name, ENTRY_PREFIX, strlen(ENTRY_PREFIX)) != 0 ||
            fstatat(dirfd(listing), entry->d_name, &about, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (about.st_mtime < cutoff) {
            unlinkat(dirfd(listing), entry->d_name, 0);
            continue;
        }
        if (*bytes == 0 || about.st_mtime < *oldest)
            *oldest = about.st_mtime;
        *bytes += about.st_size;
    }
}

/* While the cache is too large, drops the oldest eighth of the time that it spans. */
static void enforce_cap(DIR *listing)
{
    uint64_t bytes;
    time_t oldest = 0;
    sweep(listing, 0, &bytes, &oldest);
    while (bytes > MAX_CACHE_BYTES) {
        time_t age = time(NULL) - oldest;
        sweep(listing, oldest + (age > 0 ? age / 8 : 0) + 1, &bytes, &oldest);
    }
}

void disk_cache_write(const char *key, const ag_binary *binary)
{
    int folder = open_folder(true);
    if (folder < 0)
        return;
    char name[NAME_BYTES], temporary[2 * NAME_BYTES];
    entry_name(key, name);
    snprintf(temporary, sizeof temporary, "%s.%d", name, (int)gettid());
    int file =
        openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0) {
        uint64_t sum = checksum(key, binary->data, binary->bytes);
        struct iovec parts[] = {
            {binary->data, binary->bytes}, {(char *)key, strlen(key)}, {&sum, sizeof sum}};
        size_t bytes = binary->bytes + strlen(key) + sizeof sum;
        bool written = writev(file, parts, ARRAY_LENGTH(parts)) == (ssize_t)bytes;
        if (close(file) != 0 || !written || renameat(folder, temporary, folder, name) != 0)
            unlinkat(folder, temporary, 0);
    }

    DIR *listing = fdopendir(folder);
    if (!listing) {
        close(folder);
        return;
    }
    enforce_cap(listing);
    closedir(listing);
}
