#include "decode.h"

#include "growing.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

enum { BLOCK_BYTES = 64 << 10, MAX_LINE_BYTES = 64 << 20 };

static bool is_utf16(const char *text, size_t bytes)
{
    return bytes >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0);
}

static int refuse_binary(const char *path)
{
    return command_failed("%s is not text: save it as CSV, in UTF-8", path);
}

/* Stops early at what can be no table, which may have no end. */
static int read_whole(FILE *file, const char *path, char **text, size_t *bytes)
{
    growing whole = {0};
    for (size_t line_bytes = 0, got = 1; got > 0;) {
        if (!growing_reserve(&whole, *bytes + BLOCK_BYTES, SIZE_MAX / 2))
            return format_out_of_memory(path);
        *text = whole.data;
        const char *block = *text + *bytes;
        got = fread(*text + *bytes, 1, BLOCK_BYTES, file);
        if (ferror(file))
            return command_failed("%s: %s", path, strerror(errno));
        *bytes += got;
        if (!is_utf16(*text, *bytes) && memchr(block, '\0', got))
            return refuse_binary(path);
        for (size_t i = 0; i < got; i++) {
            line_bytes = block[i] == '\n' || block[i] == '\r' ? 0 : line_bytes + 1;
            if (line_bytes > MAX_LINE_BYTES)
                return command_failed("%s: a line may have at most %d MiB: save it as .npy", path,
                                      MAX_LINE_BYTES >> 20);
        }
    }
    return EXIT_DONE;
}

static int narrow(const char *path, char **text, size_t *bytes)
{
    size_t room = *bytes * 2;
    char *from = *text, *utf8 = calloc(room + 1, 1), *to = utf8;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool is_open = (intptr_t)converter != -1;
    bool is_whole = utf8 && is_open && iconv(converter, &from, bytes, &to, &room) == 0;
    if (is_open)
        iconv_close(converter);
    free(*text);
    *text = utf8;
    if (!is_whole)
        return command_failed("%s: its UTF-16 cannot be read: %s", path, strerror(errno));
    *bytes = to - utf8;
    return memchr(utf8, '\0', *bytes) ? refuse_binary(path) : EXIT_DONE;
}

int read_text(FILE *file, const char *path, char **text)
{
    size_t bytes = 0;
    if (read_whole(file, path, text, &bytes) != EXIT_DONE ||
        (is_utf16(*text, bytes) && narrow(path, text, &bytes) != EXIT_DONE))
        return EXIT_FAILED;
    bytes -= bytes > 0 && (*text)[bytes - 1] == '\x1A'; /* DOS's end of file */
    (*text)[bytes] = '\0';
    return EXIT_DONE;
}
