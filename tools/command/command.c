#include "command.h"

#include "core/shared/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

__attribute__((format(printf, 2, 0))) static void show(FILE *stream, const char *format,
                                                       va_list args)
{
    va_list again;
    va_copy(again, args);
    char usual[1024] = "";
    size_t bytes = (size_t)vsnprintf(usual, sizeof usual, format, args) + 1;
    char *longer = bytes > sizeof usual ? malloc(bytes) : NULL;
    if (longer)
        vsnprintf(longer, bytes, format, again);
    va_end(again);
    text_make_printable(longer ? longer : usual);
    fputs(longer ? longer : usual, stream);
    free(longer);
}

void command_show(FILE *stream, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    show(stream, format, args);
    va_end(args);
}

__attribute__((format(printf, 2, 0))) static void report(const char *kind, const char *format,
                                                         va_list args)
{
    fprintf(stderr, "anygpu: %s", kind);
    show(stderr, format, args);
    fputc('\n', stderr);
}

int command_failed(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report("", format, args);
    va_end(args);
    return EXIT_FAILED;
}

int command_usage(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report("", format, args);
    va_end(args);
    fputs("Try `anygpu --help`.\n", stderr);
    return EXIT_USAGE;
}

void command_warn(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report("warning: ", format, args);
    va_end(args);
}

int command_selector_failed(ag_status status)
{
    command_failed("%s", ag_error_message());
    return status == AG_ERR_SYNTAX ? EXIT_USAGE : EXIT_FAILED;
}

void json_string(FILE *stream, const char *text)
{
    fputc('"', stream);
    while (*text) {
        int bytes = text_character_bytes(text);
        if (bytes == 0)
            fputs("\\ufffd", stream);
        else if (text_is_control(text)) /* its last byte is its code */
            fprintf(stream, "\\u%04x", (unsigned char)text[bytes - 1]);
        else
            fprintf(stream, "%s%.*s", *text == '"' || *text == '\\' ? "\\" : "", bytes, text);
        text += bytes ? bytes : 1;
    }
    fputc('"', stream);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
