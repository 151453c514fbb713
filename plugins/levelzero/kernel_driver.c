/* Whether it is worth opening Intel's runtime, judged from the kernel's device files. */
#include "levelzero.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* These tell the loader to use another driver, and Intel's driver that it may simulate a GPU. */
static bool driver_is_overridden(void)
{
    const char *drivers = secure_getenv("ZE_ENABLE_ALT_DRIVERS");
    return (drivers && *drivers) || secure_getenv("NEOReadDebugKeys");
}

/* True too where sysfs does not say, as in some containers. */
static bool may_be_intel(const char *node)
{
    char path[128], vendor[16];
    snprintf(path, sizeof path, "/sys/class/drm%s/device/vendor", strrchr(node, '/'));
    FILE *file = fopen(path, "re");
    if (!file)
        return true;
    bool is_other = fgets(vendor, sizeof vendor, file) && strcmp(vendor, "0x8086\n") != 0;
    fclose(file);
    return !is_other;
}

ag_status find_kernel_driver(void)
{
    if (driver_is_overridden() || access("/dev/dxg", F_OK) == 0) /* the latter is WSL's */
        return AG_OK;

    glob_t nodes = {0};
    if (glob("/dev/dri/renderD*", 0, NULL, &nodes) == GLOB_NOSPACE) {
        globfree(&nodes);
        return FAIL_NO_MEMORY();
    }
    ag_status status = FAIL(AG_ERR_NO_DEVICE, "no Intel GPU with its kernel driver (i915 or xe): "
                                              "/dev/dri has no render node of Intel's");
    for (size_t i = 0; i < nodes.gl_pathc && status != AG_OK; i++) {
        const char *node = nodes.gl_pathv[i];
        if (!may_be_intel(node))
            continue;
        if (access(node, R_OK | W_OK) == 0)
            status = AG_OK;
        else
            host_set_error(status,
                           "no permission to use %s: join the group that owns it, "
                           "usually render",
                           node);
    }
    globfree(&nodes);
    return status;
}
