/* NVIDIA's driver, libcuda. */
#include "driver.h"

#include "api.h"
#include "plugins/common/vendor/runtime.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CONTROL_DEVICE "/dev/nvidiactl"

enum { OLDEST_CUDA = 12, HOPPER = 90, MAX_CARDS = 128 };

DEFINE_API(driver_api, DRIVER_FUNCTIONS)

static driver_api driver;
static _Atomic bool is_opened[MAX_CARDS]; /* by id */

driver_needs installed_driver = {.newest_toolkit = INT_MAX, .oldest_card = INT_MAX};

/* Starting */

/* Sandboxes hide any of these from a driver that works, so this only explains a failure. */
static bool has_kernel_driver(void)
{
    return access(CONTROL_DEVICE, F_OK) == 0 || access("/proc/driver/nvidia", F_OK) == 0 ||
           access("/dev/dxg", F_OK) == 0;
}

static ag_status explain_missing_library(void)
{
    if (has_kernel_driver())
        return FAIL(AG_ERR_NO_DEVICE,
                    "NVIDIA's kernel driver is loaded, but its library is missing: install the "
                    "driver's libcuda, or start the container with access to the GPU (%s)",
                    host->error_message());
    return FAIL(AG_ERR_NO_DEVICE, "no NVIDIA driver is installed: there is no " CONTROL_DEVICE
                                  " and no libcuda.so.1");
}

static ag_status explain_failed_start(int code)
{
    const char *cause = vendor_take_error(code);
    if (code == GPU_STUB_LIBRARY)
        cause = "libcuda.so.1 is the toolkit's stub: install the NVIDIA driver, and take the stubs "
                "folder off the library path";
    else if (code == GPU_DRIVER_MISMATCH || code == GPU_COMPAT_MISMATCH)
        cause = "libcuda.so.1 and NVIDIA's kernel driver are of different versions: reboot after "
                "an upgrade, or take the other libcuda off the library path";
    else if (!has_kernel_driver())
        cause = "libcuda.so.1 is installed, but NVIDIA's kernel driver is not loaded: there is "
                "no " CONTROL_DEVICE;
    else if (access(CONTROL_DEVICE, R_OK | W_OK) != 0 && errno != ENOENT)
        cause = "this user may not open " CONTROL_DEVICE ": join the group that owns it";
    else if (code == GPU_NO_DEVICE)
        cause = "the NVIDIA driver offers no GPU: see nvidia-smi and CUDA_VISIBLE_DEVICES";
    return FAIL(AG_ERR_NO_DEVICE, "%s (CUDA error %d)", cause, code);
}

static ag_status read_capability(int id, int *capability)
{
    int major = 0, minor = 0;
    int code = runtime.device_attribute(&major, ATTRIBUTE_MAJOR, id);
    if (code == 0)
        code = runtime.device_attribute(&minor, ATTRIBUTE_MINOR, id);
    *capability = 10 * major + minor;
    return runtime_check(code, "read the device's compute capability");
}

static ag_status note_needs(int device_count)
{
    int version = 0;
    TRY(runtime_check(runtime.version(&version), "read the driver's version"));
    if (version / 1000 < OLDEST_CUDA)
        return FAIL(AG_ERR_NO_DEVICE,
                    "the NVIDIA driver is for CUDA %d.%d, which is too old: install driver 525 or "
                    "later",
                    version / 1000, version % 1000 / 10);
    installed_driver.newest_toolkit = version / 1000;

    for (int index = 0; index < device_count; index++) {
        int id = 0, capability = 0;
        TRY(runtime_check(runtime.device_get(&id, index), "find the device"));
        TRY(read_capability(id, &capability));
        if (capability < installed_driver.oldest_card)
            installed_driver.oldest_card = capability;
    }
    return AG_OK;
}

ag_status vendor_start(uint32_t *count)
{
    static const char *const files[] = {"libcuda.so.1", NULL};
    library lib;
    if (library_open("libcuda", false, files, &lib) != AG_OK)
        return explain_missing_library();
    TRY(bind_runtime_api(&lib, &runtime));
    TRY(bind_driver_api(&lib, &driver));

    int found = 0;
    int code = runtime.init(0);
    if (code == 0)
        code = runtime.device_count(&found);
    if (code != 0 || found == 0)
        return explain_failed_start(code ? code : GPU_NO_DEVICE);
    TRY(note_needs(found));
    installed_driver.libcuda = lib;
    installed_driver.card_count = found;
    installed_driver.has_started = true;
    *count = found;
    return AG_OK;
}

/* Devices */

ag_status vendor_describe(int id, ag_device *info)
{
    int capability = 0;
    TRY(read_capability(id, &capability));
    snprintf(info->target, sizeof info->target, "sm_%d", capability);
    return runtime_check(driver.device_uuid(info->uuid, id), "read the device's UUID");
}

ag_status vendor_open_device(gpu_device *device)
{
    int capability = 0, reads_host_pages = 0;
    TRY(read_capability(device->id, &capability));
    /* Such a card, as in a Grace Hopper, has no need to stage, and the driver does not promise to.
     */
    TRY(runtime_check(runtime.device_attribute(&reads_host_pages, ATTRIBUTE_HOST_PAGES, device->id),
                      "ask how the device reads host memory"));
    device->stages_pageable = !reads_host_pages;
    device->has_graphs = device->blas_has_kernels = true;
    device->blas_workspace_bytes = (capability >= HOPPER ? 32 : 4) << 20; /* as NVIDIA advises */
    TRY(runtime_check(driver.context_retain(&device->context, device->id), "open the device"));
    if (device->id < MAX_CARDS)
        is_opened[device->id] = true;
    return AG_OK;
}

bool driver_has_opened(const uint8_t uuid[16])
{
    uint8_t own[16];
    for (int id = 0; id < MAX_CARDS; id++)
        if (is_opened[id] && driver.device_uuid(own, id) == 0 && memcmp(own, uuid, sizeof own) == 0)
            return true;
    return false;
}

ag_status driver_check_second_context(void)
{
    for (int index = 0; index < installed_driver.card_count; index++) {
        int id = 0, mode = 0;
        TRY(runtime_check(runtime.device_get(&id, index), "find the device"));
        TRY(runtime_check(runtime.device_attribute(&mode, ATTRIBUTE_COMPUTE_MODE, id),
                          "read the device's compute mode"));
        if (mode == COMPUTE_MODE_EXCLUSIVE)
            return FAIL(AG_ERR_UNSUPPORTED,
                        "it needs a context of its own, and cuda:%d is in exclusive mode", index);
    }
    return AG_OK;
}

int vendor_enter(const gpu_device *device, int *previous)
{
    (void)previous; /* the driver keeps a stack */
    return driver.context_push(device->context);
}

void vendor_leave(const gpu_device *device, int previous)
{
    (void)device, (void)previous;
    void *popped = NULL;
    driver.context_pop(&popped);
}

const char *vendor_take_error(int code)
{
    const char *text = NULL;
    return driver.error_text(code, &text) == 0 && text ? text : "unknown error";
}

bool vendor_is_pageable(const void *data)
{
    int attribute = POINTER_MEMORY_TYPE;
    unsigned type = 0;
    void *value = &type;
    return driver.pointer_attributes(1, &attribute, &value, data) == 0 && type == 0;
}

/* A caller's handles */

/* NULL for the default stream of a thread that has no context yet. */
static ag_status context_of(void *stream, void **context)
{
    int code = stream ? driver.stream_context(stream, context) : driver.current_context(context);
    if (code != 0)
        return FAIL(AG_ERR_ARGUMENT, "%p is not a live CUDA stream: %s", stream,
                    vendor_take_error(code));
    return AG_OK;
}

/* With no context, CUDA's runtime would take the first device. */
ag_status vendor_locate_stream(void *stream, int *id)
{
    gpu_device owner = {0};
    TRY(context_of(stream, &owner.context));
    if (!owner.context)
        return runtime_check(runtime.device_get(id, 0), "find the device");
    ENTER(&owner);
    return runtime_check(driver.current_device(id), "find the stream's device");
}

static ag_status check_context(const gpu_device *device, const void *context, const char *what)
{
    if (!context || context == device->context)
        return AG_OK;
    return FAIL(AG_ERR_ARGUMENT,
                "the %s belongs to a context of the caller's, but anygpu works in the primary one, "
                "as CUDA's runtime does: make it under cuDevicePrimaryCtxRetain's",
                what);
}

ag_status vendor_check_stream(const gpu_device *device, void *stream)
{
    void *context = NULL;
    TRY(context_of(stream, &context));
    return check_context(device, context, "stream");
}

ag_status vendor_check_memory(const gpu_device *device, const char *first, uint64_t bytes)
{
    void *context = NULL;
    unsigned type = 0, is_managed = 0;
    int owner = 0;
    uintptr_t address = 0, start = 0;
    size_t length = 0;
    int asked[] = {POINTER_CONTEXT,        POINTER_MEMORY_TYPE, POINTER_IS_MANAGED, POINTER_DEVICE,
                   POINTER_DEVICE_ADDRESS, POINTER_RANGE_START, POINTER_RANGE_BYTES};
    void *values[] = {&context, &type, &is_managed, &owner, &address, &start, &length};
    TRY(runtime_check(driver.pointer_attributes(ARRAY_LENGTH(asked), asked, values, first),
                      "look up an address"));

    bool is_one_cards = type == MEMORY_ON_DEVICE && !is_managed;
    if (is_one_cards && owner != device->id)
        return FAIL(AG_ERR_ARGUMENT, "%p is in the memory of cuda:%d, but the queue is on cuda:%d",
                    (const void *)first, owner, device->id);
    if (is_one_cards)
        TRY(check_context(device, context, "buffer"));
    if (type == 0 || address != (uintptr_t)first)
        return FAIL(AG_ERR_ARGUMENT,
                    "%p is not CUDA's device, managed or pinned memory: copy it with ag_upload",
                    (const void *)first);
    if (bytes > start + length - address)
        return FAIL(AG_ERR_ARGUMENT,
                    "the array spans %" PRIu64 " bytes, but its allocation ends after %zu", bytes,
                    start + length - address);
    return AG_OK;
}
