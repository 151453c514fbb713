#include "probe.h"

#include "tools/command/check/subject.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local char message[4096];

void rule(const char *text)
{
    dprintf(STDOUT_FILENO, RULE_LINE "%s\n", text);
    alarm(SECONDS_FOR_A_RULE);
}

void breach(const char *format, ...)
{
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    for (char *end = text; (end = strchr(end, '\n'));)
        *end = ' ';
    dprintf(STDOUT_FILENO, BREACH_LINE "%s\n", text);
    _exit(EXIT_DONE);
}

const char *demand_status(const char *slot, ag_status status, ag_status wanted)
{
    static _Thread_local char kept[sizeof message];
    demand(status == AG_OK || *message, "%s gave status %d without calling host->fail", slot,
           status);
    demand(status == wanted, "%s gave status %d, not %d (%s)", slot, status, wanted,
           status ? message : "no error");
    memcpy(kept, message, sizeof kept);
    *message = '\0';
    return kept;
}

static ag_status fail(ag_status status, const char *text)
{
    size_t length = strnlen(text, sizeof message - 1);
    memmove(message, text, length);
    message[length] = '\0';
    return status;
}

static const char *error_message(void)
{
    return message;
}

static void ignore_log(ag_log_level level, const char *text)
{
    (void)level, (void)text;
}

static bool is_disabled(const char *library, bool is_maths)
{
    for (const char *name = getenv("ANYGPU_DISABLE"); name; name = next_name(name))
        if (starts_with_name(name, library) || (is_maths && starts_with_name(name, "libraries")))
            return true;
    return false;
}

/* The other services are only for slots that are given a context, and none is here. */
static const ag_host host = {.size = sizeof host,
                             .fail = fail,
                             .error_message = error_message,
                             .log = ignore_log,
                             .is_disabled = is_disabled};

static void agree_version(probe *p, const char *path)
{
    enum { FAR_FUTURE = 1 << 30 };
    rule("ag_plugin_entry: gives NULL where it speaks no version in the range");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    ag_plugin_entry_fn *entry = NULL;
    *(void **)&entry = library ? dlsym(library, "ag_plugin_entry") : NULL;
    demand(entry, "%s", dlerror());
    demand(!entry(0, 0, &host), "it took a core that is too old");
    demand(!entry(FAR_FUTURE, FAR_FUTURE, &host), "it took a core that is too new");

    rule("ag_plugin_entry: gives a table to a newer core that still speaks its version");
    demand(entry(1, FAR_FUTURE, &host), "it gave NULL");
    const ag_plugin *table = entry(1, AG_PLUGIN_ABI, &host);
    demand(table, "it gave NULL to this core");
    memcpy(&p->slots, table, table->size < sizeof p->slots ? table->size : sizeof p->slots);
}

static void demand_kernel_limits(const ag_device *info)
{
    rule("device_describe: gives the target and limits that kernels are planned by");
    demand(*info->target, "target is empty");
    demand(info->compute_units > 0, "compute_units is 0");
    demand(info->max_group_size > 0, "max_group_size is 0");
    demand(info->local_memory_bytes > 0, "local_memory_bytes is 0");
    demand(info->max_argument_bytes > 0, "max_argument_bytes is 0");
    demand(info->dialect != AG_DIALECT_HOST || info->max_group_size == 1,
           "max_group_size is %u, but host code has one thread a group", info->max_group_size);
}

static void describe_device(probe *p)
{
    rule("device_count: finds the same devices in every process");
    uint32_t count = 0;
    CALL(p, device_count, &count);
    demand(p->index < count, "it found only %u", count);

    rule("device_describe: gives a name, and the sizes of memory");
    ag_device *info = &p->info;
    info->size = sizeof *info;
    CALL(p, device_describe, p->index, info);
    demand(*info->name && memchr(info->name, 0, sizeof info->name), "name is empty, or has no end");
    demand(info->memory_bytes > 0, "memory_bytes is 0");
    demand(info->max_buffer_bytes > 0, "max_buffer_bytes is 0");
    if (p->slots.launch)
        demand_kernel_limits(info);
}

static void describe_targets(const probe *p)
{
    rule("target_describe: refuses what is no target with AG_ERR_ARGUMENT");
    ag_device other = {.size = sizeof other};
    demand_status("target_describe", p->slots.target_describe("no such target!", &other),
                  AG_ERR_ARGUMENT);
    rule("target_fit: gives 0 for what is no target");
    demand(p->slots.target_fit("no such target!", &p->info) == 0, "it fits");
}

void probe_plugin(const char *path, uint32_t index)
{
    probe p = {.index = index};
    agree_version(&p, path);
    describe_device(&p);
    if (p.slots.target_describe && p.slots.target_fit)
        describe_targets(&p);

    rule("device_open, queue_open: open the device and a queue");
    CALL(&p, device_open, index, &p.device);
    CALL(&p, queue_open, p.device, &p.queue);
    rule("queue_wait: returns where there is no work");
    CALL(&p, queue_wait, p.queue);

    probe_memory(&p);
    if (p.slots.event_record)
        probe_events(&p);
    if (p.slots.compile && p.slots.launch && p.info.dialect != AG_DIALECT_NONE)
        probe_kernels(&p);
    probe_native_handles(&p);

    rule("queue_trim, queue_close: end a queue that was waited for");
    CALL(&p, queue_wait, p.queue);
    if (p.slots.queue_trim)
        p.slots.queue_trim(p.queue);
    p.slots.queue_close(p.queue);
    _exit(EXIT_DONE);
}
