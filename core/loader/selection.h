/* What a selector means: the plugins that it needs, and the devices that it picks. */
#ifndef LOADER_SELECTION_H
#define LOADER_SELECTION_H

#include "plugins.h"
#include "selector.h"

typedef struct device_list {
    device **devices; /* the caller frees it */
    size_t count;
} device_list;

/* False if the selector rules the plugin out, which is known without opening it. */
bool selection_admits(const selector *s, const plugin *p);

/* The devices of `candidates` that the selector picks, in its order and then in theirs, but
 * those that cannot compute last. Needs the loader's lock. */
ag_status selection_pick(const selector *s, const device_list *candidates, device_list *picked);

/* Opens the plugins that the selector admits, and picks among their devices. With `best_only`, it
 * stops opening once the first device is certain. Needs the loader's lock. */
ag_status selection_open(const selector *s, const plugin_list *list, bool best_only,
                         device_list *picked);

#endif
