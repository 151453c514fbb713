/* The blocks of host memory that anygpu holds. It keeps some for good, such as its plugins and
 * kernels, so a leak is a block that its static data no longer leads to. */
#ifndef FAULTS_LEDGER_H
#define FAULTS_LEDGER_H

#include <stddef.h>

/* Both ignore NULL, and removing ignores a block that was never added. */
void ledger_add(void *block, size_t bytes, const void *caller);
void ledger_remove(const void *block);

/* Describes one, or gives NULL. The program must hold nothing of anygpu's. */
const char *ledger_find_leak(void);

#endif
