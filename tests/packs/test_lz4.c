/* The packs' compression. Buffers have their exact sizes, so that ASan sees any overrun. */
#include "core/packs/lz4.h"
#include "tests/support/support.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static int (*reference_expand)(const char *block, char *data, int block_bytes, int bytes);

static const size_t sizes[] = {0, 1, 11, 12, 13, 15, 19, 270, 271, 5000, 65535, 65560, 300000};

static size_t random_below_power(unsigned *seed, int most_bits)
{
    int bits = 1 + rand_r(seed) % most_bits;
    return rand_r(seed) % (1 << bits);
}

/* Noise, with copies of what came before: near and far, short and long. */
static char *sample(size_t bytes, unsigned seed)
{
    char *data = malloc(bytes + !bytes);
    for (size_t at = 0; at < bytes;) {
        size_t run = 1 + random_below_power(&seed, 10);
        size_t distance = random_below_power(&seed, 17);
        for (; run > 0 && at < bytes; run--, at++)
            data[at] = distance % 4 && distance <= at ? data[at - distance] : rand_r(&seed);
    }
    return data;
}

START_TEST(data_comes_back_here_and_in_liblz4)
{
    size_t bytes = sizes[_i], block_bytes;
    char *data = sample(bytes, _i), *back = calloc(bytes + !bytes, 1);
    char *block = lz4_compress(data, bytes, &block_bytes);
    ck_assert(lz4_expand(block, block_bytes, back, bytes));
    ck_assert_mem_eq(back, data, bytes);
    ck_assert(bytes < 60000 || block_bytes < bytes / 3 * 2);

    memset(back, 0, bytes);
    ck_assert_int_eq(reference_expand(block, back, (int)block_bytes, (int)bytes), bytes);
    ck_assert_mem_eq(back, data, bytes);
    free(data);
    free(back);
    free(block);
}
END_TEST

START_TEST(a_known_block_expands_and_malformed_ones_are_refused)
{
    /* The bytes / and P are 0x2f and 0x50: two literals and a long match, and five literals. */
    char out[27];
    ck_assert(lz4_expand("/ab\2\0\1Pvwxyz", 12, out, sizeof out));
    ck_assert_mem_eq(out, "abababababababababababvwxyz", sizeof out);
    ck_assert(!lz4_expand("/ab\3\0\1Pvwxyz", 12, out, sizeof out));
    ck_assert(!lz4_expand("/ab\0\0\1Pvwxyz", 12, out, sizeof out));
    ck_assert(!lz4_expand("/ab\2\0\7Pvwxyz", 12, out, sizeof out));
}
END_TEST

START_TEST(a_cut_block_is_refused_and_a_changed_one_stays_in_bounds)
{
    enum { BYTES = 3000 };
    size_t block_bytes;
    char *data = sample(BYTES, 1), *block = lz4_compress(data, BYTES, &block_bytes);
    for (size_t kept = 1; kept < block_bytes; kept++) {
        char *cut = memcpy(malloc(kept), block, kept);
        ck_assert(!lz4_expand(cut, kept, data, BYTES));
        free(cut);
        block[kept] ^= 0x5f;
        lz4_expand(block, block_bytes, data, BYTES);
        block[kept] ^= 0x5f;
    }
    free(data);
    free(block);
}
END_TEST

Suite *test_suite(void)
{
    void *liblz4 = dlopen("liblz4.so.1", RTLD_NOW | RTLD_NODELETE);
    if (!liblz4) {
        puts("1..0 # SKIP liblz4 is not installed");
        exit(0);
    }
    *(void **)&reference_expand = dlsym(liblz4, "LZ4_decompress_safe");

    TCase *tests;
    Suite *suite = suite_with_case("lz4", &tests);
    tcase_add_loop_test(tests, data_comes_back_here_and_in_liblz4, 0, ARRAY_LENGTH(sizes));
    tcase_add_test(tests, a_known_block_expands_and_malformed_ones_are_refused);
    tcase_add_test(tests, a_cut_block_is_refused_and_a_changed_one_stays_in_bounds);
    return suite;
}
