#include "digest.h"

#include <endian.h>

enum { BLOCK_BYTES = 128, ROUNDS = 12, SCHEDULES = 10 };

static const uint64_t initial[8] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};

static const uint8_t schedules[SCHEDULES][16] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
    {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
    {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
    {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
    {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
    {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
    {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
    {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
    {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
    {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
};

static inline uint64_t rotate(uint64_t word, int bits)
{
    return word >> bits | word << (64 - bits);
}

/* Mixes two words into a column of the 4 x 4 state, or with a `slant` of 1 into a diagonal. */
static inline void mix(uint64_t *v, int a, int slant, uint64_t x, uint64_t y)
{
    int b = 4 + (a + slant) % 4, c = 8 + (a + 2 * slant) % 4, d = 12 + (a + 3 * slant) % 4;
    v[d] = rotate(v[d] ^ (v[a] += v[b] + x), 32);
    v[b] = rotate(v[b] ^ (v[c] += v[d]), 24);
    v[d] = rotate(v[d] ^ (v[a] += v[b] + y), 16);
    v[b] = rotate(v[b] ^ (v[c] += v[d]), 63);
}

static void compress(uint64_t *hash, const uint64_t *block, uint64_t bytes_so_far, bool is_last)
{
    uint64_t v[16];
    memcpy(v, hash, sizeof initial);
    memcpy(v + 8, initial, sizeof initial);
    v[12] ^= bytes_so_far;
    v[14] ^= is_last ? UINT64_MAX : 0;
    for (int round = 0; round < ROUNDS; round++) {
        const uint8_t *order = schedules[round % SCHEDULES];
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            mix(v, i % 4, i / 4, le64toh(block[order[2 * i]]), le64toh(block[order[2 * i + 1]]));
    }
    for (int i = 0; i < 8; i++)
        hash[i] ^= v[i] ^ v[i + 8];
}

digest digest_of(const void *data, size_t bytes)
{
    digest result;
    uint64_t hash[8], block[16];
    memcpy(hash, initial, sizeof hash);
    hash[0] ^= 0x01010000 | sizeof result;
    size_t done = 0;
    for (; bytes - done > BLOCK_BYTES; done += BLOCK_BYTES) {
        memcpy(block, (const char *)data + done, BLOCK_BYTES);
        compress(hash, block, done + BLOCK_BYTES, false);
    }
    memset(block, 0, BLOCK_BYTES);
    memcpy(block, (const char *)data + done, bytes - done);
    compress(hash, block, bytes, true);
    memcpy(&result, (uint64_t[]){htole64(hash[0]), htole64(hash[1])}, sizeof result);
    return result;
}
