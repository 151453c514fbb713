/* MurmurHash3_x64_128 with seed 0. Packs hold these, so it can never change. A first result waits
 * for some 400 KB to be hashed, which rules out the hashes that resist an attacker. */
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
