/* LZ4's block format, which makes machine code a third of the size. It is here because the core
 * links only the C library. */
#ifndef PACKS_LZ4_H
#define PACKS_LZ4_H

#include <stdbool.h>
#include <stddef.h>

/* No block grows by more than this factor when it is expanded. */
enum { LZ4_MAX_RATIO = 255 };

/* The largest block that so many bytes can take. */
static inline size_t lz4_bound(size_t bytes)
{
    return bytes + bytes / LZ4_MAX_RATIO + 16;
}

/* A block for the caller to free, or NULL for lack of memory. */
void *lz4_compress(const void *data, size_t bytes, size_t *block_bytes);

/* False unless the block is well formed, and gives exactly `bytes` bytes. */
bool lz4_expand(const void *block, size_t block_bytes, void *data, size_t bytes);

#endif
