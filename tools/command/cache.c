/* anygpu cache */
#include "options.h"

#include <inttypes.h>

static const char help[] =
    "Usage: anygpu cache [--clear]\n"
    "Says where compiled kernels are kept, and how much room they take. All devices share the\n"
    "cache, and ANYGPU_CACHE_DIR moves it.\n\n"
    "  --clear  remove them first; packs are not touched";

int cache_main(int argc, char **argv)
{
    const char *selector = NULL;
    bool clears = false, wants_help = false;
    const command_option options[] = {DEVICE_OPTION(&selector),
                                      {"--clear", .flag = &clears},
                                      {"--help", .flag = &wants_help},
                                      {0}};
    if (command_parse(argc, argv, (command_syntax){.options = options}) != EXIT_DONE)
        return EXIT_USAGE;
    if (wants_help) {
        puts(help);
        return EXIT_DONE;
    }
    ag_cache_info cache = {.size = sizeof cache};
    if ((clears && ag_cache_clear() != AG_OK) || ag_cache_describe(&cache) != AG_OK)
        return command_failed("%s", ag_error_message());
    command_show(stdout, "%s: %" PRIu64 " modules, %.1f of %" PRIu64 " MiB\n", cache.folder,
                 cache.module_count, (double)cache.bytes / (1 << 20), cache.max_bytes >> 20);
    return EXIT_DONE;
}
