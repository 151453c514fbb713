#include "fuzz.h"

#include <ftw.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wchar.h>

void fuzz_fail(const char *file, int line, const char *condition)
{
    dprintf(STDERR_FILENO, "%s:%d: expected %s\n", file, line, condition);
    abort();
}

/* The C library's decoder is the judge, and not the one under test. */
void expect_message(const char *message)
{
    static locale_t utf8;
    utf8 = utf8 ? utf8 : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    EXPECT(utf8 && *message);
    locale_t before = uselocale(utf8);
    mbstate_t state = {0};
    for (const char *end = message + strlen(message); message < end;) {
        wchar_t c;
        size_t length = mbrtowc(&c, message, end - message, &state);
        EXPECT(length <= 4);
        EXPECT(c == '\n' || c == '\t' || (c >= ' ' && c < 0x7f) || c >= 0xa0);
        message += length;
    }
    uselocale(before);
}

char *fuzz_copy(const uint8_t *data, size_t bytes)
{
    char *copy = calloc(bytes + 1, 1);
    EXPECT(copy);
    return memcpy(copy, data, bytes);
}

void fuzz_fill(int file, const void *data, size_t bytes)
{
    EXPECT(pwrite(file, data, bytes, 0) == (ssize_t)bytes && ftruncate(file, (off_t)bytes) == 0);
}

const char *fuzz_file(const void *data, size_t bytes)
{
    static char path[32];
    static int file;
    if (!*path) {
        file = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    fuzz_fill(file, data, bytes);
    return path;
}

static char folder[PATH_MAX];

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_folder(void)
{
    if (!*folder) {
        const char *base = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/anygpu-fuzz-XXXXXX", base ? base : "/tmp");
        EXPECT(mkdtemp(folder) && atexit(remove_folder) == 0);
    }
    return folder;
}
