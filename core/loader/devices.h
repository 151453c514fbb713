/* Choosing devices: by DEVICE_SELECTOR, and then by the program's own selector. */
#ifndef LOADER_DEVICES_H
#define LOADER_DEVICES_H

#include "plugins.h"

/* The first that ag_devices would list, with no more plugins opened than it takes to know. */
ag_status devices_best(const char *text, device **best);

#endif
