/* The folders that a sweep writes in. They are emptied before each run. */
#ifndef FAULTS_SCRATCH_H
#define FAULTS_SCRATCH_H

#include <stdbool.h>

typedef enum scratch_folder {
    SCRATCH_TEMPORARY, /* TMPDIR */
    SCRATCH_CACHE,     /* ANYGPU_CACHE_DIR, for a step that has an empty cache */
    SCRATCH_OUTPUT,
    SCRATCH_KEPT, /* the one that is not emptied */
    SCRATCH_FOLDERS,
} scratch_folder;

bool scratch_create(void);
void scratch_empty(void);
void scratch_remove(void);

const char *scratch_path(scratch_folder which);

/* The one file that steps write in the output folder. */
const char *scratch_pack_path(void);

/* The path of something that is neither that file nor a cache entry, or NULL. */
const char *scratch_find_litter(void);

#endif
