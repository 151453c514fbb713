/* The tables of services that the loader hands to plugins. runtime/host.c fills them in. */
#ifndef LOADER_HOST_H
#define LOADER_HOST_H

#include "core/shared/portable_abi.h"

extern const ag_host host_services;
extern const portable_services host_portable_services;

#endif
