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
