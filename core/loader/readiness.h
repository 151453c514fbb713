/* Whether a device can run the built-in operations, which is known without opening it. */
#ifndef LOADER_READINESS_H
#define LOADER_READINESS_H

#include "plugins.h"

/* As ag_device_check, which is asked once. Needs the loader's lock. */
bool device_can_compute(device *d);

#endif
