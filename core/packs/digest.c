#include "digest.h"

#include <endian.h>

static const uint64_t factors[] = {0x87c37b91114253d5, 0x4cf5ad432745937f};

static inline uint64_t rotate(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

/* The first or the second half of a block. */
static inline uint64_t scramble(const uint64_t *block, int half)
{
    return rotate(le64toh(block[half]) * factors[half], half ? 33 : 31) * factors[!half];
}

static uint64_t finish(uint64_t word)
{
    word = (word ^ word >> 33) * 0xff51afd7ed558ccd;
    word = (word ^ word >> 33) * 0xc4ceb9fe1a85ec53;
    return word ^ word >> 33;
}

digest digest_of(const void *data, size_t bytes)
{
    uint64_t a = 0, b = 0, block[2];
    size_t done = 0;
    for (; bytes - done >= sizeof block; done += sizeof block) {
        memcpy(block, (const char *)data + done, sizeof block);
        a = (rotate(a ^ scramble(block, 0), 27) + b) * 5 + 0x52dce729;
        b = (rotate(b ^ scramble(block, 1), 31) + a) * 5 + 0x38495ab5;
    }
    memset(block, 0, sizeof block);
    memcpy(block, (const char *)data + done, bytes - done);
    a ^= scramble(block, 0) ^ bytes;
    b ^= scramble(block, 1) ^ bytes;

    uint64_t first = finish(a + b), second = finish(a + 2 * b);
    digest result;
    memcpy(&result, (uint64_t[]){htole64(first + second), htole64(first + 2 * second)},
           sizeof result);
    return result;
}
