/* Building a message piece by piece, and making it fit to show. */
#ifndef SHARED_TEXT_H
#define SHARED_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Adds to the string in `text`, and drops what does not fit. */
__attribute__((format(printf, 3, 4))) static inline void text_append(char *text, size_t capacity,
                                                                     const char *format, ...)
{
    size_t used = strlen(text);
    va_list args;
    va_start(args, format);
    vsnprintf(text + used, capacity - used, format, args);
    va_end(args);
}

/* The bytes of the UTF-8 character that starts here, or 0 where there is none. */
static inline int text_character_bytes(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    int bytes = *at < 0x80 ? 1 : *at < 0xc2 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    unsigned code = *at & (0xffU >> bytes);
    for (int i = 1; i < bytes; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    bool is_too_long = bytes > 2 && code < (bytes == 3 ? 0x800 : 0x10000);
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return is_too_long || is_surrogate || code > 0x10ffff ? 0 : bytes;
}

/* Whether a terminal would obey the UTF-8 character that starts here, and not show it. */
static inline bool text_is_control(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    return *at < ' ' || *at == 0x7f || (*at == 0xc2 && at[1] < 0xa0);
}

/* Puts `?` for each byte of broken UTF-8, and of control characters other than newline and tab. */
static inline void text_make_printable(char *text)
{
    while (*text) {
        int bytes = text_character_bytes(text);
        if (bytes && (!text_is_control(text) || *text == '\n' || *text == '\t'))
            text += bytes;
        else
            *text++ = '?';
    }
}

#endif
