#include "error.h"

#include "core/shared/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static _Thread_local char last_message[MESSAGE_BYTES];

static const char *const level_names[] = {
    [AG_LOG_ERROR] = "error",
    [AG_LOG_INFO] = "info",
    [AG_LOG_DEBUG] = "debug",
};

const char *ag_version(void)
{
    return AG_VERSION;
}

const char *ag_error_message(void)
{
    return last_message;
}

/* A message quotes names, paths and drivers, and is bound for a terminal. */
__attribute__((format(printf, 2, 0))) static void write_message(char *message, const char *format,
                                                                va_list args)
{
    vsnprintf(message, MESSAGE_BYTES, format, args);
    text_make_printable(message);
}

void error_set(const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    write_message(message, format, args);
    va_end(args);
    memcpy(last_message, message, strlen(message) + 1);
    log_message(AG_LOG_ERROR, "%s", message);
}

static bool is_logged(ag_log_level level)
{
    const char *setting = getenv("ANYGPU_LOG");
    if (!setting || level < AG_LOG_ERROR)
        return false;
    for (size_t wanted = level; wanted < ARRAY_LENGTH(level_names); wanted++)
        if (strcasecmp(setting, level_names[wanted]) == 0)
            return true;
    return false;
}

void log_message(ag_log_level level, const char *format, ...)
{
    if (!is_logged(level))
        return;
    char message[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    write_message(message, format, args);
    va_end(args);
    fprintf(stderr, "anygpu %s: %s\n", level_names[level], message);
}

/* Every struct that grows begins with its size. */
static ag_status declared_size(const void *given, size_t *size)
{
    enum { LARGEST_STRUCT = 4096 };
    memcpy(size, given, sizeof *size);
    if (*size < sizeof *size || *size > LARGEST_STRUCT)
        return FAIL(AG_ERR_ARGUMENT, "a struct's `size` is %zu: set it to sizeof the struct",
                    *size);
    return AG_OK;
}

ag_status options_read(const void *given, void *options, size_t size)
{
    memset(options, 0, size);
    if (!given)
        return AG_OK;
    size_t given_size;
    TRY(declared_size(given, &given_size));
    for (size_t i = size; i < given_size; i++)
        if (((const char *)given)[i])
            return FAIL(AG_ERR_ARGUMENT,
                        "an option is set that anygpu %s does not know: upgrade it", AG_VERSION);
    memcpy(options, given, given_size < size ? given_size : size);
    return AG_OK;
}

ag_status report_write(void *given, const void *report, size_t size)
{
    size_t given_size, skip = sizeof given_size;
    TRY(declared_size(given, &given_size));
    memset((char *)given + skip, 0, given_size - skip);
    memcpy((char *)given + skip, (const char *)report + skip,
           (given_size < size ? given_size : size) - skip);
    return AG_OK;
}
