/* A quick hash, for tables and checksums. It does not resist an attacker. */
#ifndef SHARED_HASH_H
#define SHARED_HASH_H

#include <stdint.h>
#include <string.h>

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t bytes)
{
    const unsigned char *next = data;
    hash = hash_word(hash, bytes);
    for (uint64_t word; bytes >= sizeof word; next += sizeof word, bytes -= sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_word(hash, word);
    }
    uint64_t tail = 0;
    while (bytes--)
        tail = tail << 8 | *next++;
    return hash_word(hash, tail);
}

#endif
