/* Finds the GPUs on the PCI bus that no plugin serves, and works out why. */
#ifndef COMMAND_PCI_H
#define COMMAND_PCI_H

#include <anygpu/device.h>

typedef struct inventory {
    const ag_plugin_info *plugins;
    size_t plugin_count;
    const ag_device *const *devices; /* all that the opened plugins offer, selected or not */
    size_t device_count;
} inventory;

typedef struct unserved_gpu {
    char pci_address[32];
    const char *vendor;
    char advice[512];
} unserved_gpu;

/* Reads `root`/sys and `root`/dev. Stores up to `capacity` GPUs, in the order of their addresses,
 * and returns how many it stored. One whose plugin was ruled out is not among them. */
size_t pci_find_unserved(const char *root, const inventory *known, unserved_gpu *gpus,
                         size_t capacity);

#endif
