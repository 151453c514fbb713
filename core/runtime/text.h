/* Building a message piece by piece. */
#ifndef RUNTIME_TEXT_H
#define RUNTIME_TEXT_H

#include <stdarg.h>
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

#endif
