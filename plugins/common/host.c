#include "host.h"

#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_BYTES = 4096 };

const ag_host *host;

bool host_agree(uint32_t abi_min, uint32_t abi_max, const ag_host *offered)
{
    host = offered;
    return abi_min <= AG_PLUGIN_ABI && AG_PLUGIN_ABI <= abi_max;
}

void host_set_error(ag_status status, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    host->fail(status, message);
}

void host_log(ag_log_level level, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    host->log(level, message);
}
