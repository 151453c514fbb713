/* Stores the input in the disk cache as code, and then makes it the entry's whole file, as it is
 * and with its checksum mended. Code may be found only if it was stored whole, under that key. */
#include "core/runtime/disk_cache.h"
#include "core/shared/hash.h"
#include "fuzz.h"

#include <anygpu/precompile.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char key[] = "cpu\nx86_64\ncc\nsource";
enum { KEY_BYTES = sizeof key - 1, TRAILER_BYTES = KEY_BYTES + sizeof(uint64_t) };

static bool finds(const void *code, size_t bytes)
{
    ag_binary found;
    if (!disk_cache_read(key, &found))
        return false;
    EXPECT(found.bytes == bytes && memcmp(found.data, code, bytes) == 0);
    binary_release(&found);
    return true;
}

static int open_only_entry(void)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/kernels/*", fuzz_folder());
    glob_t entries;
    EXPECT(glob(pattern, 0, NULL, &entries) == 0 && entries.gl_pathc == 1);
    int file = open(entries.gl_pathv[0], O_WRONLY | O_CLOEXEC);
    globfree(&entries);
    return file;
}

static void try_as_entry(int file, char *entry, size_t bytes)
{
    fuzz_fill(file, entry, bytes);
    if (bytes <= TRAILER_BYTES) {
        EXPECT(!finds(entry, 0));
        return;
    }
    size_t code_bytes = bytes - TRAILER_BYTES;
    bool has_key = memcmp(entry + code_bytes, key, KEY_BYTES) == 0;
    uint64_t sum = hash_bytes(hash_bytes(1, key, KEY_BYTES), entry, code_bytes);
    char *stored_sum = entry + code_bytes + KEY_BYTES;
    EXPECT(finds(entry, code_bytes) == (has_key && memcmp(stored_sum, &sum, sizeof sum) == 0));
    memcpy(stored_sum, &sum, sizeof sum);
    fuzz_fill(file, entry, bytes);
    EXPECT(finds(entry, code_bytes) == has_key);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    setenv("ANYGPU_CACHE_DIR", fuzz_folder(), 1);
    char *entry = fuzz_copy(data, bytes);
    disk_cache_write(key, &(ag_binary){entry, bytes, NULL});
    EXPECT(finds(data, bytes) == (bytes > 0));
    int file = open_only_entry();
    try_as_entry(file, entry, bytes);
    close(file);
    free(entry);
    EXPECT(ag_cache_clear() == AG_OK && !finds(data, bytes));
    return 0;
}
