#include "sizes.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static void repeat(FILE *stream, const char *part, int count)
{
    for (int i = 0; i < count && *part; i++)
        for (const char *c = part; *c; c++)
            *c == '#' ? fprintf(stream, "%d", i) : fputc_unlocked(*c, stream);
}

char *pattern_text(pattern p, int count)
{
    char *text;
    size_t bytes;
    FILE *stream = open_memstream(&text, &bytes);
    repeat(stream, p.opening, count);
    fputs(p.middle, stream);
    repeat(stream, p.closing, count);
    ck_assert_int_eq(fclose(stream), 0);
    return text;
}

void allow_mebibytes(int more)
{
    if (IS_SANITIZED)
        return;
    char line[256] = "";
    FILE *status = fopen("/proc/self/status", "re");
    while (strncmp(line, "VmData:", 7) != 0)
        ck_assert_ptr_nonnull(fgets(line, sizeof line, status));
    fclose(status);
    rlim_t most = (strtoul(line + 7, NULL, 10) << 10) + ((rlim_t)more << 20);
    ck_assert_int_eq(setrlimit(RLIMIT_DATA, &(struct rlimit){most, most}), 0);
    void *volatile beyond = malloc(most);
    ck_assert_ptr_null(beyond);
}
