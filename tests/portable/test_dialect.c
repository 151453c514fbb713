/* Runs dialect.kernel on the first device of the plugin that TESTED_PLUGIN names. */
#include "plugins/portable/launch.h"
#include "plugins/portable/source.h"
#include "tests/opencl/slots.h"

#include <stdlib.h>

#define WORDS(X)                                                                                   \
    X(WIDE_SUM)                                                                                    \
    X(WIDE_SUM_HIGH)                                                                               \
    X(SUM) X(MOST) X(PARITY) X(CLAIM) X(WINNERS) X(COUNTER) X(LAST_GROUPS) X(WRONG_LINE)
#define AS_ENUMERATOR(name) name,
enum { WORDS(AS_ENUMERATOR) VECTORS = 16, GROUPS = 37, MOST_THREADS = 256 };

static uint32_t words[VECTORS + 4 * GROUPS * MOST_THREADS];

static void *build_test_kernel(uint32_t threads)
{
    source s;
    source_begin(&s, &info, 0);
    source_printf(&s, "#define THREADS %u\n#define VECTORS %d\n", threads, VECTORS);
#define DEFINE(name) source_printf(&s, "#define " #name " %d\n", name);
    WORDS(DEFINE)
    source_include(&s, "atomics.h");
    source_include(&s, "subgroups.h");
    source_include(&s, "vectors.h");
    source_include(&s, "dialect.kernel");
    char *text;
    ck_assert_int_eq(source_finish(&s, &text), AG_OK);
    void *kernel = build_kernel(text);
    free(text);
    return kernel;
}

static void run_test_kernel(uint32_t threads)
{
    ag_address at = {0};
    assert_slot(plugin->buffer_alloc(device, sizeof words, &at.buffer));
    assert_slot(plugin->upload(queue, &at, words, sizeof words, true));
    ag_launch launch = {
        sizeof launch, {GROUPS, 1, 1}, {threads, 1, 1}, &BUFFER_ARGUMENT(at.buffer), 1};
    assert_slot(plugin->launch(queue, build_test_kernel(threads), &launch));
    assert_slot(plugin->download(queue, words, &at, sizeof words));
    assert_slot(plugin->queue_wait(queue));
    plugin->buffer_free(device, at.buffer);
}

START_TEST(atomics_sub_groups_and_vectors_match_plain_loops)
{
    disabled_library = getenv("ANYGPU_DISABLE");
    open_device();
    uint32_t threads = usual_group_size(&info), most = 0, parity = 0;
    run_test_kernel(threads);
    ck_assert_msg(words[WRONG_LINE] == 0, "line %u of dialect.kernel fails", words[WRONG_LINE]);

    uint64_t sum = 0;
    for (uint32_t i = 0; i < GROUPS * threads; i++) {
        uint32_t x = (i + 1) * 2654435761U >> 3;
        sum += x;
        parity ^= x;
        most = x > most ? x : most;
        for (uint32_t k = 0; k < 4; k++)
            ck_assert_uint_eq(words[VECTORS + 4 * i + k], x + k);
    }
    ck_assert_uint_eq(words[SUM], (uint32_t)sum);
    ck_assert_uint_eq((uint64_t)words[WIDE_SUM_HIGH] << 32 | words[WIDE_SUM], sum << 4);
    ck_assert_uint_eq(words[MOST], most);
    ck_assert_uint_eq(words[PARITY], parity);
    ck_assert_uint_eq(words[WINNERS], 1);
    ck_assert_uint_eq(words[COUNTER], 0);
    ck_assert_uint_eq(words[LAST_GROUPS], has_device_fences(&info));
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("the kernel dialect", &tests);
    tcase_add_test(tests, atomics_sub_groups_and_vectors_match_plain_loops);
    return suite;
}
