/* An entry is a file named by the hash of its key. It holds the code, the whole key and a checksum
 * of both, so neither a hash collision nor a torn write can give the wrong code. */
#include "disk_cache.h"

#include "core/base/error.h"
#include "core/shared/hash.h"
#include "core/shared/temporary.h"
#include "core/shared/trust.h"

#include <anygpu/precompile.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ENTRY_PREFIX "module-"
#define NOTE_PREFIX "compiler-" /* an entry that holds a compiler's version in place of code */
#define UNFIT "the kernel cache is not used, because of %s: %s. ANYGPU_CACHE_DIR moves it"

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

/* The folder and each entry must be this user's, and closed to the writes of others. */
static bool is_private(int file, struct stat *about)
{
    return fstat(file, about) == 0 && about->st_uid == geteuid() &&
           !(about->st_mode & (S_IWGRP | S_IWOTH));
}

/* Gives a failure as trust_folder does. */
static int open_trusted(char *path, bool creates, int *folder)
{
    struct stat about;
    int failure = trust_folder(path, creates);
    if (failure)
        return failure;
    *folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*folder < 0)
        return errno;
    if (is_private(*folder, &about))
        return 0;
    close(*folder);
    return TRUST_EXPOSED;
}

/* A descriptor, or -1. */
static int open_folder(bool creates)
{
    char path[PATH_MAX];
    int folder = -1, failure = folder_path(path) ? open_trusted(path, creates, &folder) : ENOENT;
    if (failure && failure != ENOENT)
        log_message(AG_LOG_INFO, UNFIT, path, trust_failure(failure));
    return failure ? -1 : folder;
}

char *disk_cache_key(const char *backend, const char *target, const char *compiler,
                     const char *source)
{
    char *key;
    return asprintf(&key, "%s\n%s\n%s\n%s", backend, target, compiler, source) < 0 ? NULL : key;
}

static void entry_name(const char *prefix, const char *key, char *name)
{
    snprintf(name, NAME_BYTES, "%s%016" PRIx64, prefix, hash_bytes(0, key, strlen(key)));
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
    if (!is_private(file, &about) || about.st_size <= (off_t)(key_bytes + sizeof sum) ||
        about.st_size - key_bytes - sizeof sum > MAX_CODE_BYTES)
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

static bool find_entry(const char *prefix, const char *key, ag_binary *binary)
{
    int folder = open_folder(false);
    if (folder < 0)
        return false;
    char name[NAME_BYTES];
    entry_name(prefix, key, name);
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

typedef struct tally {
    uint64_t count, bytes;
    time_t oldest;
} tally;

/* Removes the entries that were last used before `cutoff`, and sums up the rest. */
static tally sweep(DIR *listing, time_t cutoff)
{
    tally kept = {0};
    rewinddir(listing);
    for (struct dirent *entry; (entry = readdir(listing));) {
        struct stat about;
        if (strncmp(entry->d_name, ENTRY_PREFIX, strlen(ENTRY_PREFIX)) != 0 ||
            fstatat(dirfd(listing), entry->d_name, &about, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        bool is_partial = strchr(entry->d_name, '.');
        if (about.st_mtime < cutoff ||
            (is_partial && about.st_mtime < time(NULL) - ABANDONED_AFTER_SECONDS)) {
            unlinkat(dirfd(listing), entry->d_name, 0);
            continue;
        }
        if (kept.count++ == 0 || about.st_mtime < kept.oldest)
            kept.oldest = about.st_mtime;
        kept.bytes += about.st_size;
    }
    return kept;
}

/* While the cache is too large, drops the oldest eighth of the time that it spans. */
static void enforce_cap(DIR *listing)
{
    for (tally kept = sweep(listing, 0); kept.bytes > MAX_CACHE_BYTES;) {
        time_t age = time(NULL) - kept.oldest;
        kept = sweep(listing, kept.oldest + (age > 0 ? age / 8 : 0) + 1);
    }
}

static void write_entry(const char *prefix, const char *key, const ag_binary *binary)
{
    int folder = binary->bytes <= MAX_CODE_BYTES ? open_folder(true) : -1;
    if (folder < 0)
        return;
    char name[NAME_BYTES], temporary[2 * NAME_BYTES];
    entry_name(prefix, key, name);
    snprintf(temporary, sizeof temporary, "%s.%d", name, (int)gettid());
    unlinkat(folder, temporary, 0); /* a killed process's: in containers, ids come round again */
    int file =
        openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0) {
        uint64_t sum = checksum(key, binary->data, binary->bytes);
        bool written = write_all(file, binary->data, binary->bytes) &&
                       write_all(file, key, strlen(key)) && write_all(file, &sum, sizeof sum);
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

bool disk_cache_read(const char *key, ag_binary *binary)
{
    return find_entry(ENTRY_PREFIX, key, binary);
}

void disk_cache_write(const char *key, const ag_binary *binary)
{
    write_entry(ENTRY_PREFIX, key, binary);
}

/* ANYGPU_DISABLE may choose another compiler, or none. */
static char *note_key(const char *backend, const char *target)
{
    const char *disabled = getenv("ANYGPU_DISABLE");
    return disk_cache_key(backend, target, disabled ? disabled : "", "");
}

char *disk_cache_read_compiler(const char *backend, const char *target)
{
    char *key = note_key(backend, target);
    ag_binary note = {0};
    if (key && find_entry(NOTE_PREFIX, key, &note))
        ((char *)note.data)[note.bytes - 1] = '\0';
    free(key);
    return note.data;
}

void disk_cache_write_compiler(const char *backend, const char *target, const char *version)
{
    char *key = note_key(backend, target);
    if (key)
        write_entry(NOTE_PREFIX, key, &(ag_binary){(void *)version, strlen(version) + 1, NULL});
    free(key);
}

static ag_status survey(bool clears, ag_cache_info *info)
{
    static _Thread_local char path[PATH_MAX];
    *info = (ag_cache_info){.folder = path, .max_bytes = MAX_CACHE_BYTES};
    if (!folder_path(path))
        return FAIL(AG_ERR_UNSUPPORTED, "there is no kernel cache: set ANYGPU_CACHE_DIR or HOME");
    char culprit[PATH_MAX];
    int folder = -1, failure = open_trusted(memcpy(culprit, path, PATH_MAX), false, &folder);
    if (failure == ENOENT)
        return AG_OK;
    if (failure)
        return FAIL(failure == ENOMEM ? AG_ERR_NO_MEMORY : AG_ERR_FILE, UNFIT, culprit,
                    trust_failure(failure));
    DIR *listing = fdopendir(folder);
    if (!listing) {
        close(folder);
        return FAIL_NO_MEMORY();
    }
    if (clears)
        sweep(listing, LONG_MAX);
    tally kept = sweep(listing, LONG_MIN);
    closedir(listing);
    info->module_count = kept.count;
    info->bytes = kept.bytes;
    return AG_OK;
}

ag_status ag_cache_describe(ag_cache_info *info)
{
    REQUIRE(info);
    ag_cache_info now;
    TRY(survey(false, &now));
    return report_write(info, &now, sizeof now);
}

ag_status ag_cache_clear(void)
{
    ag_cache_info left;
    TRY(survey(true, &left));
    if (left.module_count)
        return FAIL(AG_ERR_FILE, "%" PRIu64 " files are left in %s: it is read-only, or in use",
                    left.module_count, left.folder);
    return AG_OK;
}
