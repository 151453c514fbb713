/* Looking for plugin files: in ANYGPU_PLUGIN_PATH, then beside the core library. */
#ifndef LOADER_SEARCH_H
#define LOADER_SEARCH_H

#include "plugins.h"

/* Fills a zeroed list, and gives `portable` its path if that is found. The first of a name wins.
 * On failure both are left zeroed. */
ag_status search_plugins(plugin_list *list, plugin *portable);

#endif
