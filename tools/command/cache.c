/* anygpu cache */
#include "command.h"

#include <inttypes.h>
#include <string.h>

static const char help[] =
    "Usage: anygpu cache [--clear]\n"
    "Says where compiled kernels are kept, and how much room they take. All devices share the\n"
    "cache, and ANYGPU_CACHE_DIR moves it.\n\n"
    "  --clear  remove them first; packs are not touched";

int cache_main(int argc, char **argv)
{
    const char *selector = NULL;
    bool clears = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0) {
            puts(help);
            return EXIT_DONE;
        }
        if (strcmp(argv[i], "--clear") == 0)
            clears = true;
        else if (!command_option(argv, &i, "--device", &selector))
            return command_usage("cache does not take `%s`", argv[i]);
        else if (!selector)
            return command_usage("--device needs a selector");
    }
    ag_cache_info cache = {.size = sizeof cache};
    if ((clears && ag_cache_clear() != AG_OK) || ag_cache_describe(&cache) != AG_OK)
        return command_failed("%s", ag_error_message());
    command_show(stdout, "%s: %" PRIu64 " modules, %.1f of %" PRIu64 " MiB\n", cache.folder,
                 cache.module_count, (double)cache.bytes / (1 << 20), cache.max_bytes >> 20);
    return EXIT_DONE;
}
