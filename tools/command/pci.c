#include "pci.h"

#include "command.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct vendor {
    long id;
    const char *name, *plugin;
    const char *drivers[2]; /* of the kernel, that the runtime works with */
    const char *nodes[3];   /* patterns under /dev */
    bool needs_render_node;
    const char *driver_advice, *container_advice, *runtime_advice, *hiding_variable;
} vendor;

static const vendor vendors[] = {
    {0x10de, "NVIDIA", "cuda", .drivers = {"nvidia"}, .nodes = {"nvidiactl", "nvidia[0-9]*"},
     .driver_advice = "install NVIDIA's driver (Debian: nvidia-driver; Ubuntu: run "
                      "`ubuntu-drivers install`) and reboot",
     .container_advice = "--gpus all",
     .runtime_advice = "install the libcuda.so.1 that matches the kernel driver (Debian: libcuda1; "
                       "Ubuntu: libnvidia-compute-VERSION)",
     .hiding_variable = "CUDA_VISIBLE_DEVICES"},
    {0x1002, "AMD", "hip", .drivers = {"amdgpu"}, .nodes = {"kfd"}, .needs_render_node = true,
     .driver_advice = "load amdgpu, with its firmware (Debian: firmware-amd-graphics)",
     .container_advice = "--device /dev/kfd --device /dev/dri",
     .runtime_advice = "install ROCm's HIP runtime (Debian and Ubuntu: libamdhip64-dev)",
     .hiding_variable = "HIP_VISIBLE_DEVICES"},
    {0x8086, "Intel", "levelzero", .drivers = {"i915", "xe"}, .needs_render_node = true,
     .driver_advice = "load i915 or xe; a new card may need a newer kernel and firmware",
     .container_advice = "--device /dev/dri",
     .runtime_advice = "install Level Zero and Intel's GPU driver (Debian and Ubuntu: libze1, and "
                       "intel-opencl-icd or libze-intel-gpu1)",
     .hiding_variable = "ZE_AFFINITY_MASK"},
};

typedef struct card {
    const char *root, *address;
    const vendor *vendor;
    unserved_gpu *report;
} card;

typedef struct path {
    char text[PATH_MAX];
} path;

static path in_sysfs(const card *c, const char *name)
{
    path p;
    snprintf(p.text, sizeof p.text, "%s/sys/bus/pci/devices/%s/%s", c->root, c->address, name);
    return p;
}

static long read_hex(const card *c, const char *name)
{
    char line[32] = "";
    FILE *file = fopen(in_sysfs(c, name).text, "re");
    if (!file)
        return 0;
    bool read = fgets(line, sizeof line, file);
    fclose(file);
    return read ? strtol(line, NULL, 16) : 0;
}

/* NULL for anything but a GPU of a vendor that has a plugin. */
static const vendor *vendor_of(const card *c)
{
    enum { DISPLAY = 0x03, ACCELERATOR = 0x12, AMD = 0x1002 };
    long kind = read_hex(c, "class") >> 16, id = read_hex(c, "vendor");
    if (kind != DISPLAY && !(kind == ACCELERATOR && id == AMD))
        return NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(vendors); i++)
        if (vendors[i].id == id)
            return &vendors[i];
    return NULL;
}

/* Returns true, so that the checks chain. */
__attribute__((format(printf, 2, 3))) static bool advise(const card *c, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(c->report->advice, sizeof c->report->advice, format, args);
    va_end(args);
    return true;
}

static bool blame_driver(const card *c)
{
    char target[PATH_MAX] = "";
    if (readlink(in_sysfs(c, "driver").text, target, sizeof target - 1) < 0)
        return advise(c, "no kernel driver is bound to it: %s", c->vendor->driver_advice);
    const char *driver = basename(target);
    for (size_t i = 0; i < ARRAY_LENGTH(c->vendor->drivers) && c->vendor->drivers[i]; i++)
        if (strcmp(driver, c->vendor->drivers[i]) == 0)
            return false;
    if (strcmp(driver, "vfio-pci") == 0)
        return advise(c, "vfio-pci holds it for a virtual machine: use it there, or unbind it");
    return advise(c, "its kernel driver is %s, which %s.so cannot use: %s", driver,
                  c->vendor->plugin, c->vendor->driver_advice);
}

static bool blame_permission(const card *c, const char *node)
{
    struct stat info;
    bool group_may = stat(node, &info) == 0 && info.st_gid != 0 &&
                     (info.st_mode & (S_IRGRP | S_IWGRP)) == (S_IRGRP | S_IWGRP);
    const struct group *group = group_may ? getgrgid(info.st_gid) : NULL;
    const char *shown = node + strlen(c->root);
    if (!group)
        return advise(c, "you may not read and write %s: ask for that permission", shown);
    return advise(c,
                  "you may not read and write %s: run `sudo usermod -aG %s $USER` and log in again",
                  shown, group->gr_name);
}

/* One usable match of the pattern is enough. */
static bool blame_node(const card *c, const char *folder, const char *name)
{
    path pattern;
    glob_t nodes;
    snprintf(pattern.text, sizeof pattern.text, "%s/dev/%s%s", c->root, folder, name);
    if (glob(pattern.text, 0, NULL, &nodes) != 0)
        return advise(c, "/dev/%s%s does not exist: a container must be started with `%s`", folder,
                      name, c->vendor->container_advice);
    bool usable = false;
    for (size_t i = 0; i < nodes.gl_pathc; i++)
        usable |= faccessat(AT_FDCWD, nodes.gl_pathv[i], R_OK | W_OK, AT_EACCESS) == 0;
    bool blamed = !usable && blame_permission(c, nodes.gl_pathv[0]);
    globfree(&nodes);
    return blamed;
}

static bool blame_nodes(const card *c)
{
    for (const char *const *node = c->vendor->nodes; *node; node++)
        if (blame_node(c, "", *node))
            return true;
    if (!c->vendor->needs_render_node)
        return false;
    glob_t own;
    if (glob(in_sysfs(c, "drm/renderD*").text, 0, NULL, &own) != 0)
        return blame_node(c, "dri/", "renderD*");
    bool blamed = blame_node(c, "dri/", basename(own.gl_pathv[0]));
    globfree(&own);
    return blamed;
}

static bool blame_software(const card *c, const ag_plugin_info *plugin)
{
    const vendor *v = c->vendor;
    if (!plugin)
        return advise(c, "anygpu's %s.so is not installed: build it with -D%s=enabled", v->plugin,
                      v->plugin);
    if (plugin->state == AG_PLUGIN_READY || getenv(v->hiding_variable))
        return advise(c, "the runtime does not list it: %s hides it, or it needs another version",
                      v->hiding_variable);
    return advise(c, "its kernel driver is ready, but %s.so offers nothing: %s", v->plugin,
                  v->runtime_advice);
}

/* A GPU that gives no address may be this one. */
static bool is_served(const card *c, const inventory *known)
{
    for (size_t i = 0; i < known->device_count; i++) {
        const ag_device *d = known->devices[i];
        bool could_be = d->type == AG_DEVICE_GPU && (strcmp(d->backend, c->vendor->plugin) == 0 ||
                                                     strcmp(d->backend, "opencl") == 0);
        if (*d->pci_address ? strcasecmp(d->pci_address, c->address) == 0 : could_be)
            return true;
    }
    return false;
}

static bool diagnose(const card *c, const inventory *known)
{
    const ag_plugin_info *own = NULL;
    bool any_ruled_out = false;
    for (const ag_plugin_info *p = known->plugins; p < known->plugins + known->plugin_count; p++) {
        own = strcmp(p->name, c->vendor->plugin) == 0 ? p : own;
        any_ruled_out |= p->state == AG_PLUGIN_UNOPENED && strcmp(p->name, "cpu") != 0;
    }
    if (is_served(c, known) || (own ? own->state == AG_PLUGIN_UNOPENED : any_ruled_out))
        return false;
    snprintf(c->report->pci_address, sizeof c->report->pci_address, "%.31s", c->address);
    c->report->vendor = c->vendor->name;
    return blame_driver(c) || blame_nodes(c) || blame_software(c, own);
}

size_t pci_find_unserved(const char *root, const inventory *known, unserved_gpu *gpus,
                         size_t capacity)
{
    struct dirent **entries;
    int entry_count =
        scandir(in_sysfs(&(card){.root = root, .address = ""}, "").text, &entries, NULL, alphasort);
    size_t count = 0;
    for (int i = 0; i < entry_count; i++) {
        card c = {root, entries[i]->d_name, NULL, &gpus[count]};
        c.vendor = vendor_of(&c);
        count += count < capacity && c.vendor && diagnose(&c, known);
        free(entries[i]);
    }
    if (entry_count >= 0)
        free(entries);
    return count;
}
