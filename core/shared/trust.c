/* Nobody else can change a part that has passed, so the next may be looked up by its path. */
#include "trust.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

typedef struct walk {
    uid_t root; /* the owner of /, who in a user namespace is not 0 */
    int links;  /* followed so far */
} walk;

static int check_parts(walk *w, char *path, bool creates);

/* Many systems give each user a group with the same number, and a umask that lets it write. */
static bool others_can_write(const char *path, const struct stat *about)
{
    if (about->st_mode & S_IWOTH)
        return true;
    return about->st_mode & S_IWGRP && (about->st_gid != geteuid() || about->st_gid != getegid() ||
                                        getxattr(path, "system.posix_acl_access", NULL, 0) >= 0);
}

static int check_link(walk *w, const char *path)
{
    if (++w->links > MAX_LINKS)
        return ELOOP;
    const char *slash = strrchr(path, '/');
    size_t folder_bytes = slash ? slash + 1 - path : 0;
    char *beside = calloc(folder_bytes + PATH_MAX + 1, 1);
    if (!beside)
        return ENOMEM;
    char *target = mempcpy(beside, path, folder_bytes);
    int failure = readlink(path, target, PATH_MAX) < 0
                      ? errno
                      : check_parts(w, *target == '/' ? target : beside, false);
    free(beside);
    return failure;
}

static int check_part(walk *w, const char *path, bool creates)
{
    struct stat about;
    if (creates)
        mkdir(path, S_IRWXU); /* what stands there afterwards is what counts */
    if (lstat(path, &about) != 0)
        return errno;
    if (about.st_uid != geteuid() && about.st_uid != 0 && about.st_uid != w->root)
        return TRUST_EXPOSED;
    if (S_ISLNK(about.st_mode))
        return check_link(w, path);
    if (!S_ISDIR(about.st_mode))
        return ENOTDIR;
    return others_can_write(path, &about) && !(about.st_mode & S_ISVTX) ? TRUST_EXPOSED : 0;
}

static int check_parts(walk *w, char *path, bool creates)
{
    for (char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        char next = *end;
        *end = '\0';
        int failure = check_part(w, path, creates);
        if (failure)
            return failure;
        *end = next;
    }
    return 0;
}

int trust_folder(char *path, bool creates)
{
    struct stat top;
    walk w = {.root = stat("/", &top) == 0 ? top.st_uid : 0};
    const char start[] = {*path == '/' ? '/' : '.', '\0'};
    int failure = check_part(&w, start, false);
    if (failure)
        memcpy(path, start, sizeof start);
    return failure ? failure : check_parts(&w, path, creates);
}

const char *trust_failure(int failure)
{
    return failure == TRUST_EXPOSED ? "others can write to it, or own it" : strerror(failure);
}
