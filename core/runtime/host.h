/* The tables of services that the core hands to plugins. */
#ifndef RUNTIME_HOST_H
#define RUNTIME_HOST_H

#include "portable_abi.h"

extern const ag_host host_services;
extern const portable_services host_portable_services;

#endif
