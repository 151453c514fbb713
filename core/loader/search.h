/* Looking for plugins and packs: in ANYGPU_PLUGIN_PATH, then beside the core library. */
#ifndef LOADER_SEARCH_H
#define LOADER_SEARCH_H

#include "plugins.h"

/* Fills a zeroed list, and gives `portable` its path if that is found. The first of a name wins.
 * On failure both are left zeroed. */
ag_status search_plugins(plugin_list *list, plugin *portable);

/* The plugin whose name is these characters, in any case, or NULL. */
plugin *search_find(const plugin_list *list, const char *name, size_t length);

#endif
