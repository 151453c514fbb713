#include "library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

ag_status library_open(const char *name, bool is_maths, const char *const *files, library *lib)
{
    if (host->is_disabled(name, is_maths))
        return FAIL(AG_ERR_UNSUPPORTED, "%s is turned off by ANYGPU_DISABLE", name);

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

ag_status library_open_blas(const char *name, const char *const *files,
                            const library_symbol *symbols, size_t count, void *functions)
{
    for (library lib; *files; files++)
        if (library_open(name, true, (const char *[]){*files, NULL}, &lib) == AG_OK &&
            check_integers(&lib) == AG_OK && library_bind(&lib, symbols, count, functions) == AG_OK)
            return AG_OK;
    return AG_ERR_UNSUPPORTED;
}
