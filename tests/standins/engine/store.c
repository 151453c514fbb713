#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* FNV-1a */
store_key key_with(store_key key, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        key = (key ^ ((const unsigned char *)data)[i]) * 0x100000001B3;
    return key;
}

store_key key_with_words(store_key key, const char *const *words)
{
    for (; *words; words++)
        key = key_with(key, *words, strlen(*words) + 1);
    return key;
}

store_key key_with_file(store_key key, const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        die("cannot read %s: %s", path, strerror(errno));
    char part[4096];
    for (size_t bytes; (bytes = fread(part, 1, sizeof part, file)) > 0;)
        key = key_with(key, part, bytes);
    fclose(file);
    return key;
}

char *store_path(store_key key, const char *extension)
{
    const char *folder = getenv("ANYGPU_STANDIN_STORE");
    if (!folder || !*folder)
        folder = DEFAULT_STORE;
    if (mkdir(folder, 0700) != 0 && errno != EEXIST)
        die("cannot make %s: %s", folder, strerror(errno));
    return text_of("%s/%016" PRIx64 ".%s", folder, key, extension);
}

bool store_has(store_key key, const char *extension)
{
    char *path = store_path(key, extension);
    bool found = access(path, R_OK) == 0;
    free(path);
    return found;
}

char *store_read(store_key key, const char *extension, size_t *bytes)
{
    char *path = store_path(key, extension), *data = NULL;
    FILE *file = fopen(path, "rbe");
    struct stat status;
    if (file && fstat(fileno(file), &status) == 0) {
        data = allocate(status.st_size + 1);
        *bytes = fread(data, 1, status.st_size, file);
    }
    if (file)
        fclose(file);
    free(path);
    return data;
}

void store_write(store_key key, const char *extension, const void *data, size_t bytes)
{
    char *unfinished = text_of("%d.part", gettid()), *path = store_path(key, unfinished);
    FILE *file = fopen(path, "wbe");
    if (!file || fwrite(data, 1, bytes, file) != bytes || fclose(file) != 0)
        die("cannot write %s: %s", path, strerror(errno));
    store_rename(key, unfinished, extension);
    free(path);
    free(unfinished);
}

void store_rename(store_key key, const char *from_extension, const char *to_extension)
{
    char *from = store_path(key, from_extension), *to = store_path(key, to_extension);
    if (rename(from, to) != 0)
        die("cannot rename %s: %s", from, strerror(errno));
    free(from);
    free(to);
}

int store_lock(store_key key)
{
    char *path = store_path(key, "lock");
    int file = open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0600);
    if (file < 0 || TEMP_FAILURE_RETRY(flock(file, LOCK_EX)) != 0)
        die("cannot lock %s: %s", path, strerror(errno));
    free(path);
    return file;
}

int run_program(const char *const *words, const char *library_folder)
{
    const char *path = getenv("PATH");
    char *environment[] = {text_of("PATH=%s", path ? path : "/usr/bin:/bin"),
                           text_of("LD_LIBRARY_PATH=%s", library_folder), NULL};
    pid_t child;
    int status, error = posix_spawnp(&child, words[0], NULL, NULL, (char **)words, environment);
    if (error || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        die("cannot run %s: %s", words[0], strerror(error ? error : errno));
    free(environment[0]);
    free(environment[1]);
    return status;
}
