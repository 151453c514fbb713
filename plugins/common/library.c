#include "library.h"

#include "headroom.h"
#include "signals.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ag_status library_open(const char *name, bool is_maths, const char *const *files, library *lib)
{
    if (host->is_disabled(name, is_maths))
        return FAIL(AG_ERR_UNSUPPORTED, "%s is turned off by ANYGPU_DISABLE", name);

    KEEP_SIGNALS();
    char reasons[1024] = "";
    for (; *files; files++) {
        void *handle = dlopen(*files, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
        if (handle) {
            *lib = (library){handle, *files};
            host_log(AG_LOG_INFO, "opened %s", *files);
            return AG_OK;
        }
        size_t used = strlen(reasons);
        snprintf(reasons + used, sizeof reasons - used, "%s%s", used ? "; " : "", dlerror());
    }
    return FAIL(AG_ERR_UNSUPPORTED, "%s", reasons);
}

bool library_folder(const library *lib, char *folder, size_t capacity)
{
    struct link_map *map = NULL;
    if (dlinfo(lib->handle, RTLD_DI_LINKMAP, &map) != 0)
        return false;
    const char *slash = strrchr(map->l_name, '/');
    if (!slash || (size_t)(slash - map->l_name) >= capacity)
        return false;
    snprintf(folder, capacity, "%.*s", (int)(slash - map->l_name), map->l_name);
    return true;
}

ag_status library_bind(const library *lib, const library_symbol *symbols, size_t count,
                       void *functions)
{
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(lib->handle, symbols[i].name);
        if (!address && !symbols[i].optional)
            return FAIL(AG_ERR_UNSUPPORTED, "%s lacks %s: it may be too old", lib->file,
                        symbols[i].name);
        memcpy((char *)functions + symbols[i].offset, &address, sizeof address);
    }
    return AG_OK;
}

/* Some builds with 64-bit integers keep the usual file and symbol names. They read the whole of
 * this count, which is negative, and so find no element. Its low half is 2. */
static ag_status check_integers(const library *lib)
{
    int (*find_greatest)(const int64_t *count, const float *x, const int64_t *stride) = NULL;
    TRY(library_bind(lib, &(library_symbol){"isamax_", 0, true}, 1, &find_greatest));
    if (!find_greatest ||
        find_greatest(&(int64_t){INT64_MIN + 2}, (float[]){0, 1}, &(int64_t){1}) == 2)
        return AG_OK;
    return FAIL(AG_ERR_UNSUPPORTED, "%s has 64-bit integers (ILP64)", lib->file);
}

static int count_blas_threads(void)
{
    static const char *const variables[] = {"OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS",
                                            "OMP_NUM_THREADS"};
    int cores = usable_cores();
    for (size_t i = 0; i < ARRAY_LENGTH(variables); i++) {
        const char *text = getenv(variables[i]);
        long count = text ? strtol(text, NULL, 10) : 0;
        if (count > 0)
            return count < cores ? (int)count : cores;
    }
    return cores;
}

/* As OpenBLAS loads, under any name, it starts threads that each ask for a buffer until they get
 * it. It may have half of the room that is left. */
static ag_status check_room_for_blas(void)
{
    void *loaded = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_NOLOAD);
    if (loaded) {
        dlclose(loaded);
        return AG_OK;
    }
    uint64_t bytes = 64 * MIB + count_blas_threads() * (BLAS_BUFFER_BYTES + default_stack_bytes());
    if (headroom_has(2 * bytes))
        return AG_OK;
    return FAIL(AG_ERR_UNSUPPORTED,
                "it may take %u MiB, which is too much of what `ulimit -v` or `ulimit -d` leaves: "
                "raise that, or lower OPENBLAS_NUM_THREADS",
                (unsigned)(bytes / MIB));
}

ag_status library_open_blas(const char *name, const char *const *files,
                            const library_symbol *symbols, size_t count, void *functions)
{
    TRY(check_room_for_blas());
    for (library lib; *files; files++)
        if (library_open(name, true, (const char *[]){*files, NULL}, &lib) == AG_OK &&
            check_integers(&lib) == AG_OK && library_bind(&lib, symbols, count, functions) == AG_OK)
            return AG_OK;
    return AG_ERR_UNSUPPORTED;
}
