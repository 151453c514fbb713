/* Compiled code on disk. It is disposable: whatever goes wrong here only costs a compile. */
#ifndef RUNTIME_DISK_CACHE_H
#define RUNTIME_DISK_CACHE_H

#include <anygpu/plugin.h>

/* The most code that an entry holds, here or in a pack. */
enum { MAX_CODE_BYTES = 64 << 20 };

/* All that a module's code depends on, ending with its source. The caller frees it; NULL for
 * lack of memory. */
char *disk_cache_key(const char *backend, const char *target, const char *compiler,
                     const char *source);

/* False unless there is a whole entry for exactly this key. */
bool disk_cache_read(const char *key, ag_binary *binary);

void disk_cache_write(const char *key, const ag_binary *binary);

/* The version of the compiler that was last opened for a target, for the caller to free; or NULL.
 */
char *disk_cache_read_compiler(const char *backend, const char *target);
void disk_cache_write_compiler(const char *backend, const char *target, const char *version);

static inline void binary_release(const ag_binary *binary)
{
    if (binary->release)
        binary->release(binary->data);
}

#endif
