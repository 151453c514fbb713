/* BLAKE2b (RFC 7693) with a 16-byte result. Packs hold these, so it can never change. */
#ifndef PACKS_DIGEST_H
#define PACKS_DIGEST_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct digest {
    uint8_t bytes[16];
} digest;

digest digest_of(const void *data, size_t bytes);

static inline bool digest_equal(digest a, digest b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

#endif
