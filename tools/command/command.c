#include "command.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

__attribute__((format(printf, 2, 0))) static void report(const char *kind, const char *format,
                                                         va_list args)
{
    fprintf(stderr, "anygpu: %s", kind);
    vfprintf(stderr, format, args);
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

bool command_option(char **argv, int *i, const char *name, const char **value)
{
    size_t length = strlen(name);
    const char *word = argv[*i];
    if (strncmp(word, name, length) != 0 || (word[length] != '\0' && word[length] != '='))
        return false;
    *value = word[length] ? word + length + 1 : argv[++*i];
    return true;
}

void json_string(FILE *stream, const char *text)
{
    fputc('"', stream);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c == '"' || *c == '\\')
            fprintf(stream, "\\%c", *c);
        else if (*c < ' ')
            fprintf(stream, "\\u%04x", *c);
        else
            fputc(*c, stream);
    }
    fputc('"', stream);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
