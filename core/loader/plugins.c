#include "plugins.h"

#include "host.h"
#include "names.h"
#include "search.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_ABI = 1 };

/* A waiting fork shuts it, so that no work starts on a plugin which opened too late to be told. */
static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int lock_depth;
static bool has_searched;
static plugin_list installed;
static plugin portable;
static const portable_tables *portable_slots;

static void take_lock(void)
{
    if (lock_depth++ > 0)
        return;
    pthread_mutex_lock(&turnstile);
    pthread_mutex_unlock(&turnstile);
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    if (--lock_depth == 0)
        pthread_mutex_unlock(&lock);
}

bool plugins_before_fork(void)
{
    if (lock_depth)
        return false;
    pthread_mutex_lock(&turnstile);
    pthread_mutex_lock(&lock);
    return true;
}

/* A driver's threads and handles do not survive a fork. Only host code is sure to have none. */
void plugins_after_fork(bool in_child)
{
    for (size_t i = 0; in_child && i < installed.count; i++) {
        const plugin *p = &installed.plugins[i];
        for (device *d = p->devices; d && d < p->devices + p->device_count; d++)
            d->lost_in_fork = d->info.dialect != AG_DIALECT_HOST;
    }
    if (lock_depth)
        return;
    pthread_mutex_unlock(&lock);
    pthread_mutex_unlock(&turnstile);
}

ag_status plugins_enter(plugin_list **list)
{
    take_lock();
    if (!has_searched) {
        ag_status status = search_plugins(&installed, &portable);
        if (status != AG_OK)
            return plugins_leave(status);
        has_searched = true;
    }
    *list = &installed;
    return AG_OK;
}

ag_status plugins_leave(ag_status status)
{
    drop_lock();
    return status;
}

/* `function` points to a function pointer. Never unloaded: its threads may outlive any call. */
static ag_status load_entry(const plugin *p, const char *symbol, void *function)
{
    void *library = dlopen(p->path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return FAIL(AG_ERR_UNSUPPORTED, "%s did not load: %s", p->path, dlerror());
    void *address = dlsym(library, symbol);
    if (!address)
        return FAIL(AG_ERR_UNSUPPORTED, "%s is no plugin: it lacks %s", p->path, symbol);
    memcpy(function, &address, sizeof address);
    return AG_OK;
}

static const char *missing_slot(const ag_plugin *s)
{
#define NEED(slot)                                                                                 \
    if (!s->slot)                                                                                  \
    return #slot
    NEED(device_count);
    NEED(device_describe);
    NEED(device_open);
    NEED(queue_open);
    NEED(queue_close);
    NEED(queue_wait);
    NEED(buffer_alloc);
    NEED(buffer_free);
    NEED(upload);
    NEED(download);
    NEED(copy);
    if (s->event_record) {
        NEED(event_query);
        NEED(event_wait);
        NEED(event_free);
    }
    if (s->event_record_timed) {
        NEED(event_record);
        NEED(event_elapsed);
    }
    if (s->capture_begin) {
        NEED(capture_end);
        NEED(graph_launch);
        NEED(graph_free);
    }
    if (s->pinned_alloc)
        NEED(pinned_free);
    if (s->compile) {
        NEED(compiler_version);
        NEED(module_load);
    }
    if (s->launch)
        NEED(kernel_get);
#undef NEED
    return NULL;
}

/* Sets them once, since other threads may be using them by the second time. */
static ag_status load_slots(plugin *p)
{
    if (p->slots.abi)
        return AG_OK;
    ag_plugin_entry_fn *entry;
    ag_plugin slots = {0};
    TRY(load_entry(p, "ag_plugin_entry", &entry));
    const ag_plugin *table = entry(OLDEST_ABI, AG_PLUGIN_ABI, &host_services);
    if (table)
        memcpy(&slots, table, table->size < sizeof slots ? table->size : sizeof slots);
    if (slots.abi < OLDEST_ABI || slots.abi > AG_PLUGIN_ABI)
        return FAIL(AG_ERR_UNSUPPORTED,
                    "%s speaks no plugin ABI version from %d to %d: install matching versions",
                    p->path, OLDEST_ABI, AG_PLUGIN_ABI);
    const char *missing = missing_slot(&slots);
    if (missing)
        return FAIL(AG_ERR_UNSUPPORTED, "%s lacks the slot %s", p->path, missing);
    p->slots = slots;
    return AG_OK;
}

static ag_status describe(plugin *p, uint32_t index, device *d)
{
    ag_device *info = &d->info;
    info->size = sizeof *info;
    TRY(p->slots.device_describe(index, info));
    if (info->type < AG_DEVICE_GPU || info->type > AG_DEVICE_ACCELERATOR ||
        (unsigned)info->dialect > AG_DIALECT_OPENCL)
        return FAIL(AG_ERR_UNSUPPORTED, "%s reports a device of unknown type or dialect", p->path);
    d->plugin = p;
    d->index = index;
    snprintf(d->id, sizeof d->id, "%s:%u", p->name, index);
    info->size = sizeof *info;
    info->id = d->id;
    info->backend = p->name;
    info->name[sizeof info->name - 1] = '\0';
    info->target[sizeof info->target - 1] = '\0';
    info->pci_address[sizeof info->pci_address - 1] = '\0';
    if (!info->vendor_id)
        info->vendor_id = vendor_of_device(info);
    return AG_OK;
}

static ag_status list_devices(plugin *p)
{
    uint32_t count = p->devices_counted;
    if (count == 0)
        TRY(p->slots.device_count(&count));
    p->devices_counted = count;
    if (count == 0)
        return FAIL(AG_ERR_NO_DEVICE, "it found no device");
    device *devices = calloc(count, sizeof *devices);
    if (!devices)
        return FAIL_NO_MEMORY();
    for (uint32_t i = 0; i < count; i++) {
        ag_status status = describe(p, i, &devices[i]);
        if (status != AG_OK) {
            free(devices);
            return status;
        }
    }
    p->devices = devices;
    p->device_count = count;
    return AG_OK;
}

static void keep_outcome(plugin *p, ag_status status)
{
    p->lacked_memory = status == AG_ERR_NO_MEMORY;
    if (status == AG_OK) {
        p->state = AG_PLUGIN_READY;
        p->reason = "";
        log_message(AG_LOG_INFO, "opened %s", p->path);
        return;
    }
    char *reason = p->lacked_memory ? NULL : strdup(ag_error_message());
    p->state = status == AG_ERR_NO_DEVICE ? AG_PLUGIN_NO_DEVICES : AG_PLUGIN_FAILED;
    p->reason = reason ? reason : "memory ran out as it started";
}

void plugin_open(plugin *p)
{
    if (p->state != AG_PLUGIN_UNOPENED && !p->lacked_memory)
        return;
    ag_status status = load_slots(p);
    keep_outcome(p, status == AG_OK ? list_devices(p) : status);
}

ag_status plugin_load(const char *name, plugin **loaded)
{
    plugin_list *list;
    TRY(plugins_enter(&list));
    *loaded = search_find(list, name, strlen(name));
    if (!*loaded)
        return plugins_leave(
            FAIL(AG_ERR_ARGUMENT, "%.200s.so is not installed; looked in %s", name, list->folders));
    return plugins_leave(load_slots(*loaded));
}

/* A device in a caller's own context shares those of the device that its plugin lists. */
const pack_list *device_packs(const device *d)
{
    device *listed = &d->plugin->devices[d->index];
    if (!listed->packs.is_chosen) {
        take_lock();
        if (!listed->packs.is_chosen)
            packs_choose(listed, installed.packs, installed.pack_count);
        drop_lock();
    }
    return &listed->packs;
}

ag_status device_check_fork(const device *d)
{
    if (!d->lost_in_fork)
        return AG_OK;
    return FAIL(AG_ERR_DEVICE,
                "%s cannot be used after a fork, since the parent started its driver: fork before "
                "using anygpu, or select the CPU in the child",
                d->id);
}

ag_status device_open(device *d)
{
    TRY(device_check_fork(d));
    if (!device_packs(d)->is_chosen)
        return FAIL_NO_MEMORY();
    take_lock();
    ag_status status = d->is_open ? AG_OK : d->plugin->slots.device_open(d->index, &d->handle);
    d->is_open = status == AG_OK;
    return plugins_leave(status);
}

static ag_status load_portable(void)
{
    if (!portable.path)
        return FAIL(AG_ERR_UNSUPPORTED, "portable.so is missing; looked in %s", installed.folders);
    portable_entry_fn *entry;
    TRY(load_entry(&portable, "ag_portable_entry", &entry));
    const portable_tables *tables = entry(&host_services, &host_portable_services);
    if (strcmp(tables->version, AG_VERSION) != 0)
        return FAIL(AG_ERR_UNSUPPORTED, "%s is version %s, but the library is %s", portable.path,
                    tables->version, AG_VERSION);
    portable_slots = tables;
    return AG_OK;
}

const portable_tables *portable_open(void)
{
    take_lock();
    if (portable.state == AG_PLUGIN_UNOPENED)
        keep_outcome(&portable, load_portable());
    drop_lock();
    return portable_slots;
}

const char *portable_failure(void)
{
    return portable.reason;
}

ag_status ag_plugin_count(size_t *count)
{
    REQUIRE(count);
    plugin_list *list;
    TRY(plugins_enter(&list));
    *count = list->count;
    return plugins_leave(AG_OK);
}

ag_status ag_plugin_describe(size_t index, ag_plugin_info *info)
{
    REQUIRE(info);
    plugin_list *list;
    TRY(plugins_enter(&list));
    if (index >= list->count)
        return plugins_leave(
            FAIL(AG_ERR_ARGUMENT, "there is no plugin %zu: %zu are installed", index, list->count));
    const plugin *p = &list->plugins[index];
    ag_plugin_info now = {.state = p->state, .name = p->name, .path = p->path, .reason = p->reason};
    return plugins_leave(report_write(info, &now, sizeof now));
}
