/* The kinds of fault that are swept here. */
#ifndef FAULTS_KINDS_H
#define FAULTS_KINDS_H

#include "sweep.h"

extern const fault_kind host_memory, device_memory, full_disk;

/* These come before any use of anygpu. The first also fills the ledger, in which leaks are found.
 */
void host_memory_hook(void);
void full_disk_hook(void);

#endif
