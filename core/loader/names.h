/* What the leading word of a selector's term means on this installation. */
#ifndef LOADER_NAMES_H
#define LOADER_NAMES_H

#include "plugins.h"
#include "selector.h"

/* Rewrites the words that name no installed plugin, but a vendor, every device, or a plugin under
 * another name. One that is nearly a known word is AG_ERR_SYNTAX. Any other is left, as the name of
 * a plugin that this machine lacks. */
ag_status names_resolve(selector *s, const plugin_list *list);

/* The PCI id of the vendor whose devices alone this plugin serves, or 0. */
uint32_t vendor_of_plugin(const char *name);

/* For a device whose plugin does not say: by the plugin's name, or else its own. May be 0. */
uint32_t vendor_of_device(const ag_device *info);

#endif
