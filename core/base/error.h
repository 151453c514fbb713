/* Errors, the log, and the checks that every entry point makes. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "core/shared/macros.h"

#include <anygpu/plugin.h>

enum { MESSAGE_BYTES = 4096 };

void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets this thread's message and gives `status`. The arguments may include the old message. */
#define FAIL(status, ...) (error_set(__VA_ARGS__), (status))
#define FAIL_NO_MEMORY() FAIL(AG_ERR_NO_MEMORY, "the host is out of memory")

#define REQUIRE(pointer)                                                                           \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return FAIL(AG_ERR_ARGUMENT, "the argument `%s` is NULL", #pointer);                   \
    } while (0)

void log_message(ag_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Copies a caller's options, of whatever version or NULL, into ours of `size` bytes. */
ag_status options_read(const void *given, void *options, size_t size);

/* Copies one of our structs into the caller's, as far as its own size field allows. */
ag_status report_write(void *given, const void *report, size_t size);

#endif
