#include "on_demand.h"

#include "tools/command/command.h"

#include <dlfcn.h>
#include <string.h>

int open_on_demand(const char *path, const char *const *libraries, const char *const *names,
                   void *functions)
{
    void *library = NULL;
    for (; *libraries && !library; libraries++)
        library = dlopen(*libraries, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return command_failed("%s needs a library that is not installed: %s", path, dlerror());
    for (size_t i = 0; names[i]; i++) {
        void *function = dlsym(library, names[i]);
        if (!function)
            return command_failed("%s needs a newer library: %s", path, dlerror());
        memcpy((char *)functions + i * sizeof function, &function, sizeof function);
    }
    return EXIT_DONE;
}
