/* Each limit of a pack and of a cache entry is met, and passed by one. */
#include "core/packs/format.h"
#include "core/packs/lz4.h"
#include "core/runtime/disk_cache.h"
#include "sizes.h"

#include <endian.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define PACK "a.agpack"

enum { MODULES = 1 << 16, NOTES_BYTES = 64 << 20, CODE_BYTES = 64 << 20 };
static const off_t tebibyte = (off_t)1 << 40;

static char folder[] = P_tmpdir "/anygpu-limits-XXXXXX";

static void enter_folder(void)
{
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    setenv("ANYGPU_CACHE_DIR", folder, 1);
}

static void remove_folder(void)
{
    assert_ok(ag_cache_clear());
    remove("kernels");
    remove(PACK);
    ck_assert_int_eq(rmdir(folder), 0);
}

static ag_status write_pack(const char *note, const pack_module *modules, size_t count)
{
    ag_pack_recipe recipe = {.backend = "b", .target = "t"};
    return pack_write(&(ag_pack){0, PACK, &recipe, "v", note, count}, modules);
}

static ag_status verify_pack(void)
{
    const ag_pack *pack = NULL;
    ag_status status = ag_pack_open(PACK, &pack);
    status = status == AG_OK ? ag_pack_verify(pack) : status;
    ag_pack_close(pack);
    return status;
}

START_TEST(a_pack_has_a_limit_of_modules)
{
    pack_module *modules = calloc(MODULES + 1, sizeof *modules);
    for (size_t i = 0; i <= MODULES; i++)
        modules[i] = (pack_module){.block = "\x10x", .block_bytes = 2, .code_bytes = 1};
    assert_ok(write_pack("", modules, MODULES));
    assert_fails(write_pack("", modules, MODULES + 1), AG_ERR_ARGUMENT, "at most 65536 modules");
    assert_ok(verify_pack());
    free(modules);
}
END_TEST

START_TEST(a_pack_has_a_limit_of_notes)
{
    size_t most = NOTES_BYTES - sizeof "backend b target t anygpu v compiler  generic yes";
    char *note = calloc(most + 2, 1);
    assert_ok(write_pack(memset(note, 'n', most), NULL, 0));
    note[most] = 'n';
    assert_fails(write_pack(note, NULL, 0), AG_ERR_ARGUMENT, "64 MiB of texts");
    assert_ok(verify_pack());
    free(note);
}
END_TEST

/* A run of 32 bytes, repeated to make so many. */
static pack_module long_module(size_t bytes)
{
    static const char start[] = "\xFF\x11"
                                "0123456789abcdef0123456789ABCDEF\x20";
    size_t extra = bytes - 32 - (15 + 4), filled = sizeof start + extra / 255;
    char *block = memset(calloc(filled + 2, 1), 255, filled);
    memcpy(block, start, sizeof start);
    block[filled] = (char)(extra % 255);
    return (pack_module){.block = block, .block_bytes = filled + 2, .code_bytes = bytes};
}

START_TEST(a_pack_has_a_limit_of_code_in_a_module)
{
    pack_module largest = long_module(CODE_BYTES), larger = long_module(CODE_BYTES + 1);
    assert_ok(write_pack("", &largest, 1));
    assert_fails(write_pack("", &larger, 1), AG_ERR_ARGUMENT, "64 MiB each");
    assert_ok(verify_pack());
    free(largest.block);
    free(larger.block);
}
END_TEST

typedef struct small_index {
    pack_header header;
    pack_entry entry;
    char notes[sizeof "backend b target t anygpu v compiler  generic yes"];
} small_index;

/* Zero leaves a field as it was. A file's size may be far more than the disk holds of it. */
static const struct {
    uint64_t entry_count, notes_bytes, block_bytes, code_bytes;
    bool is_huge;
} claims[] = {
    {.entry_count = MODULES},
    {.entry_count = MODULES + 1, .is_huge = true},
    {.notes_bytes = NOTES_BYTES},
    {.notes_bytes = NOTES_BYTES + 1, .is_huge = true},
    {.notes_bytes = UINT64_MAX},
    {.code_bytes = CODE_BYTES},
    {.block_bytes = CODE_BYTES, .code_bytes = CODE_BYTES},
    {.block_bytes = CODE_BYTES, .is_huge = true},
    {.block_bytes = CODE_BYTES, .code_bytes = CODE_BYTES + 1, .is_huge = true},
};

static void claim(uint64_t *field, uint64_t value)
{
    *field = value ? htole64(value) : *field;
}

START_TEST(a_pack_that_claims_too_much_is_refused_in_little_memory)
{
    assert_ok(write_pack("", &(pack_module){{{0}}, "\x10x", 2, 1}, 1));
    small_index index;
    const size_t bytes = offsetof(small_index, notes) + sizeof index.notes;
    int file = open(PACK, O_RDWR | O_CLOEXEC);
    ck_assert_int_eq(pread(file, &index, bytes, 0), bytes);
    if (claims[_i].entry_count)
        index.header.entry_count = htole32(claims[_i].entry_count);
    claim(&index.header.notes_bytes, claims[_i].notes_bytes);
    claim(&index.entry.block_bytes, claims[_i].block_bytes);
    claim(&index.entry.code_bytes, claims[_i].code_bytes);
    digest sum = digest_of(&index, bytes);
    ck_assert(write(file, &index, bytes) > 0 && write(file, &sum, sizeof sum) > 0);
    ck_assert(!claims[_i].is_huge || ftruncate(file, tebibyte) == 0);
    close(file);
    allow_mebibytes(1);
    bool is_of_index = claims[_i].entry_count || claims[_i].notes_bytes;
    assert_fails(verify_pack(), AG_ERR_FILE, is_of_index ? "the index of" : "module 0 of");
}
END_TEST

static bool is_kept(const char *key, size_t bytes)
{
    ag_binary code = {calloc(bytes, 1), bytes, free};
    disk_cache_write(key, &code);
    binary_release(&code);
    bool is_found = disk_cache_read(key, &code);
    if (is_found)
        binary_release(&code);
    return is_found;
}

START_TEST(the_cache_has_a_limit_of_code_in_an_entry)
{
    ck_assert(is_kept("largest", CODE_BYTES) && !is_kept("larger", CODE_BYTES + 1));
    glob_t entries;
    ck_assert(glob("kernels/*", 0, NULL, &entries) == 0 && entries.gl_pathc == 1);
    ck_assert_int_eq(truncate(entries.gl_pathv[0], tebibyte), 0);
    globfree(&entries);
    ck_assert(!disk_cache_read("largest", &(ag_binary){0}));
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("limits of packs and the cache", &tests);
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    tcase_add_test(tests, a_pack_has_a_limit_of_modules);
    tcase_add_test(tests, a_pack_has_a_limit_of_notes);
    tcase_add_test(tests, a_pack_has_a_limit_of_code_in_a_module);
    tcase_add_loop_test(tests, a_pack_that_claims_too_much_is_refused_in_little_memory, 0,
                        ARRAY_LENGTH(claims));
    tcase_add_test(tests, the_cache_has_a_limit_of_code_in_an_entry);
    return suite;
}
