/* Reads the input as a pack, as it is and with its digests mended. A whole pack, compressed and
 * written anew, must hold the same notes and code. */
#include "core/packs/format.h"
#include "core/packs/lz4.h"
#include "fuzz.h"

#include <endian.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_REWRITTEN_MODULES = 4 };

static pack_entry *entries_of(char *file)
{
    return (pack_entry *)(file + sizeof(pack_header));
}

static void mend_digests(char *file, size_t bytes)
{
    if (bytes < sizeof(pack_header))
        return;
    const pack_header *header = (const pack_header *)file;
    uint64_t count = le32toh(header->entry_count), notes_bytes = le64toh(header->notes_bytes);
    uint64_t end = sizeof *header + count * sizeof(pack_entry) + notes_bytes;
    if (notes_bytes > bytes || end + sizeof(digest) > bytes)
        return;
    for (pack_entry *e = entries_of(file); e < entries_of(file) + count; e++) {
        uint64_t offset = le64toh(e->offset), block_bytes = le64toh(e->block_bytes);
        if (offset <= bytes && block_bytes <= bytes - offset)
            e->block = digest_of(file + offset, block_bytes);
    }
    *(digest *)(file + end) = digest_of(file, end);
}

static void expect_same_texts(const char *const *a, const char *const *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        EXPECT(strcmp(a[i], b[i]) == 0);
}

static void expect_same_notes(const ag_pack *one, const ag_pack *other)
{
    const ag_pack_recipe *a = one->recipe, *b = other->recipe;
    EXPECT(!strcmp(one->version, other->version) && !strcmp(one->compiler, other->compiler));
    EXPECT(!strcmp(a->backend, b->backend) && !strcmp(a->target, b->target));
    EXPECT(a->omit_generic == b->omit_generic && a->expression_count == b->expression_count &&
           a->kernel_source_count == b->kernel_source_count);
    expect_same_texts(a->expressions, b->expressions, a->expression_count);
    expect_same_texts(a->kernel_sources, b->kernel_sources, a->kernel_source_count);
}

static void expect_round_trip(const ag_pack *pack, const pack_entry *entries)
{
    ag_binary code[MAX_REWRITTEN_MODULES];
    pack_module modules[MAX_REWRITTEN_MODULES];
    size_t count = pack->module_count;
    for (size_t i = 0; i < count; i++) {
        EXPECT(pack_read(pack, entries[i].source, &code[i]) == AG_OK);
        modules[i] = (pack_module){.source = entries[i].source, .code_bytes = code[i].bytes};
        modules[i].block = lz4_compress(code[i].data, code[i].bytes, &modules[i].block_bytes);
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/copy" PACK_SUFFIX, fuzz_folder());
    ag_pack about = *pack;
    about.path = path;
    const ag_pack *copy;
    EXPECT(pack_write(&about, modules) == AG_OK && ag_pack_open(path, &copy) == AG_OK);
    expect_same_notes(pack, copy);
    for (size_t i = 0; i < count; i++) {
        ag_binary again;
        EXPECT(pack_read(copy, entries[i].source, &again) == AG_OK);
        EXPECT(again.bytes == code[i].bytes && memcmp(again.data, code[i].data, again.bytes) == 0);
        free(again.data);
        free(code[i].data);
        free(modules[i].block);
    }
    ag_pack_close(copy);
}

static void read_pack(char *file, size_t bytes)
{
    const ag_pack *pack = NULL;
    if (ag_pack_open(fuzz_file(file, bytes), &pack) != AG_OK || ag_pack_verify(pack) != AG_OK)
        expect_message(ag_error_message());
    else if (pack->module_count <= MAX_REWRITTEN_MODULES)
        expect_round_trip(pack, entries_of(file));
    ag_pack_close(pack);
}

/* Few changes to a block leave it the size that its entry claims, so try the others too. */
static void expand_tail(const char *file, size_t bytes)
{
    enum { BLOCK_BYTES = 24, MOST_BYTES = 80 };
    size_t block_bytes = bytes < BLOCK_BYTES ? bytes : BLOCK_BYTES;
    int fitting_sizes = 0;
    for (size_t size = 1; size <= MOST_BYTES; size++) {
        void *data = malloc(size);
        fitting_sizes += lz4_expand(file + bytes - block_bytes, block_bytes, data, size);
        free(data);
    }
    EXPECT(fitting_sizes <= 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    char *file = fuzz_copy(data, bytes);
    expand_tail((const char *)data, bytes);
    read_pack(file, bytes);
    mend_digests(file, bytes);
    read_pack(file, bytes);
    free(file);
    return 0;
}
