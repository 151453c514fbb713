#include "scratch.h"

#include <fnmatch.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { OPEN_FOLDERS = 8, ROOT_BYTES = PATH_MAX / 2 };

static char root[ROOT_BYTES], folders[SCRATCH_FOLDERS][PATH_MAX], pack[PATH_MAX], litter[PATH_MAX];

bool scratch_create(void)
{
    static const char *const names[] = {"temporary", "cache", "output", "kept"};
    const char *base = getenv("TMPDIR");
    snprintf(root, sizeof root, "%s/anygpu-faults-XXXXXX", base && *base ? base : "/tmp");
    if (!mkdtemp(root))
        return false;
    for (int i = 0; i < SCRATCH_FOLDERS; i++) {
        snprintf(folders[i], sizeof folders[i], "%s/%s", root, names[i]);
        if (mkdir(folders[i], S_IRWXU) != 0)
            return false;
    }
    snprintf(pack, sizeof pack, "%s/%s/made.agpack", root, names[SCRATCH_OUTPUT]);
    return setenv("TMPDIR", folders[SCRATCH_TEMPORARY], 1) == 0;
}

static int remove_inner(const char *path, const struct stat *about, int type, struct FTW *place)
{
    (void)about, (void)type;
    return place->level > 0 ? remove(path) : 0;
}

void scratch_empty(void)
{
    for (int i = 0; i < SCRATCH_KEPT; i++)
        nftw(folders[i], remove_inner, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void scratch_remove(void)
{
    nftw(root, remove_inner, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    remove(root);
}

const char *scratch_path(scratch_folder which)
{
    return folders[which];
}

const char *scratch_pack_path(void)
{
    return pack;
}

static int note_litter(const char *path, const struct stat *about, int type, struct FTW *place)
{
    (void)about, (void)type;
    const char *inner = path + strlen(root);
    if (place->level == 0 || strcmp(path, pack) == 0 || strcmp(inner, "/cache/kernels") == 0 ||
        fnmatch("/cache/kernels/module-????????????????", inner, 0) == 0 ||
        fnmatch("/cache/kernels/compiler-????????????????", inner, 0) == 0)
        return 0;
    snprintf(litter, sizeof litter, "%s", path);
    return 1;
}

const char *scratch_find_litter(void)
{
    for (int i = 0; i < SCRATCH_KEPT; i++)
        if (nftw(folders[i], note_litter, OPEN_FOLDERS, FTW_PHYS) > 0)
            return litter;
    return NULL;
}
