/* Compiled code on disk. It is disposable: whatever goes wrong here only costs a compile. */
#ifndef RUNTIME_DISK_CACHE_H
#define RUNTIME_DISK_CACHE_H

#include <anygpu/plugin.h>

/* False unless there is a whole entry for exactly this key. */
bool disk_cache_read(const char *key, ag_binary *binary);

void disk_cache_write(const char *key, const ag_binary *binary);

#endif
