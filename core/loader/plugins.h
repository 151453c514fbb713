/* Finding plugins, opening them, and the devices that they offer. Nothing here is ever freed. */
#ifndef LOADER_PLUGINS_H
#define LOADER_PLUGINS_H

#include "core/base/error.h"
#include "core/runtime/kernel_cache.h"
#include "packs.h"

typedef struct device {
    ag_device info; /* first, so that the public pointer is the device */
    struct plugin *plugin;
    uint32_t index;
    bool is_open;
    bool lost_in_fork; /* its driver was started by a parent process */
    enum { READINESS_UNKNOWN, CAN_COMPUTE, CANNOT_COMPUTE } readiness;
    void *handle;
    char id[64];
    kernel_cache kernels;
    portable_device_state portable_state;
    pack_list packs; /* through device_packs */
} device;

typedef struct plugin {
    char *name, *path;
    ag_plugin_state state;
    bool lacked_memory; /* the one failure after which it is tried again */
    const char *reason;
    ag_plugin slots; /* NULL beyond the end of the plugin's own table */
    device *devices;
    uint32_t device_count;
    uint32_t devices_counted; /* by the plugin, which is not asked again once it has said */
} plugin;

/* The device plugins: the vendors' by name, then opencl, then cpu. */
typedef struct plugin_list {
    plugin *plugins;
    size_t count;
    char **packs; /* the paths of those in the same folders */
    size_t pack_count;
    char folders[2048]; /* where they were looked for, for messages */
} plugin_list;

#define GENERIC_PLUGIN "opencl"
#define CPU_PLUGIN "cpu"

static inline device *device_of(const ag_device *info)
{
    return (device *)info;
}

static inline bool device_takes_kernels(const device *d)
{
    return d->plugin->slots.launch && d->info.dialect != AG_DIALECT_NONE;
}

/* Takes the loader's lock, having searched the folders on first use. */
ag_status plugins_enter(plugin_list **list);
ag_status plugins_leave(ag_status status);

/* Needs that lock. Does nothing the second time; a failure is kept as the plugin's reason. */
void plugin_open(plugin *p);

/* Hold the lock across a fork. False where this thread has it already: a driver may fork as it
 * starts, to run a helper. */
bool plugins_before_fork(void);
void plugins_after_fork(bool in_child);

/* The rest take the lock themselves, unless this thread has it. */

/* Loads the plugin of this name for its compiler, and starts no driver. */
ag_status plugin_load(const char *name, plugin **loaded);

/* Chooses them on first use, unless memory runs out. An open device has them chosen. */
const pack_list *device_packs(const device *d);

/* Whether its packs can run any work. */
static inline bool device_has_generic_pack(const device *d)
{
    return !d->kernels.recorder && device_packs(d)->has_generic;
}

ag_status device_open(device *d);
ag_status device_check_fork(const device *d);

/* NULL if portable.so cannot be used, which portable_failure then explains. */
const portable_tables *portable_open(void);
const char *portable_failure(void);

#endif
