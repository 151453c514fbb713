/* The core's services, as every plugin in this tree calls them. */
#ifndef COMMON_HOST_H
#define COMMON_HOST_H

#include "core/shared/macros.h"

#include <anygpu/plugin.h>

/* Set by host_agree. */
extern const ag_host *host;

/* For ag_plugin_entry: keeps the host, and says whether our ABI version is in the range. */
bool host_agree(uint32_t abi_min, uint32_t abi_max, const ag_host *offered);

void host_set_error(ag_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void host_log(ag_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sets the error message and gives `status`, which is evaluated twice. The arguments may include
 * the message that it replaces. */
#define FAIL(status, ...) (host_set_error(status, __VA_ARGS__), (status))
#define FAIL_NO_MEMORY() FAIL(AG_ERR_NO_MEMORY, "the host is out of memory")

#endif
