/* Finding and opening the devices of every OpenCL platform. */
#include "opencl.h"
#include "plugins/common/headroom.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 128, REASONS_BYTES = 1024 };

/* Written by device_count alone. */
static opencl_device devices[MAX_DEVICES];
static uint32_t devices_found;

static ag_status add_device(cl_platform_id platform, cl_device_id id)
{
    opencl_device *device = &devices[devices_found];
    *device = (opencl_device){.platform = platform, .id = id, .lock = PTHREAD_MUTEX_INITIALIZER};
    TRY(properties_read(device));
    devices_found++;
    return AG_OK;
}

static ag_status list_platform(cl_platform_id platform, cl_device_id *ids, cl_uint *count)
{
    cl_int code = cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, count);
    if (code != CL_DEVICE_NOT_FOUND)
        return opencl_status(code, "clGetDeviceIDs");
    char name[256] = "a platform";
    cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    return FAIL(AG_ERR_NO_DEVICE, "%s has no device", name);
}

static void add_reason(char reasons[REASONS_BYTES])
{
    size_t used = strlen(reasons);
    snprintf(reasons + used, REASONS_BYTES - used, "; %s", host->error_message());
}

/* Appends to `reasons` what it leaves out. A driver that has no hardware may claim to lack memory,
 * so that is believed only of a device. */
static ag_status add_platform(cl_platform_id platform, char reasons[REASONS_BYTES])
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (list_platform(platform, ids, &count) != AG_OK) {
        add_reason(reasons);
        return AG_OK;
    }
    for (cl_uint i = 0; i < count && i < MAX_DEVICES && devices_found < MAX_DEVICES; i++) {
        ag_status status = add_device(platform, ids[i]);
        if (status == AG_ERR_NO_MEMORY)
            return status;
        if (status != AG_OK)
            add_reason(reasons);
    }
    return AG_OK;
}

/* The loader starts every driver. PoCL brings LLVM and a thread for each core, and aborts if they
 * do not fit. */
static ag_status check_room_for_drivers(void)
{
    uint64_t bytes = 768 * MIB + usable_cores() * (default_stack_bytes() + THREAD_HEAP_BYTES);
    if (headroom_has(bytes))
        return AG_OK;
    return FAIL(AG_ERR_NO_DEVICE,
                "OpenCL's drivers may take %u MiB, which is more than `ulimit -v` or `ulimit -d` "
                "leaves",
                (unsigned)(bytes / MIB));
}

ag_status device_count(uint32_t *count)
{
    TRY(check_room_for_drivers());
    TRY(opencl_load());
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    cl_int code = cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    if (code != CL_PLATFORM_NOT_FOUND_KHR && opencl_status(code, "clGetPlatformIDs") != AG_OK)
        return FAIL(AG_ERR_NO_DEVICE, "%s", host->error_message());
    if (platform_count == 0)
        return FAIL(AG_ERR_NO_DEVICE, "the OpenCL loader finds no driver: install your GPU "
                                      "vendor's, or PoCL for the CPU");

    char reasons[REASONS_BYTES] = "";
    devices_found = 0;
    for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS; i++)
        TRY(add_platform(platforms[i], reasons));
    if (devices_found == 0)
        return FAIL(AG_ERR_NO_DEVICE, "no OpenCL device can be used%s", reasons);
    if (reasons[0])
        host_log(AG_LOG_INFO, "some OpenCL devices are left out%s", reasons);
    *count = devices_found;
    return AG_OK;
}

ag_status device_describe(uint32_t index, ag_device *info)
{
    size_t start = offsetof(ag_device, name);
    memcpy((char *)info + start, (char *)&devices[index].info + start, sizeof *info - start);
    return AG_OK;
}

static ag_status make_context(opencl_device *device)
{
    pthread_mutex_lock(&device->lock);
    ag_status status = device->context
                           ? AG_OK
                           : opencl_create_context(device->platform, device->id, &device->context);
    if (status == AG_OK && !device->service_queue)
        status = queue_open(device, &device->service_queue);
    pthread_mutex_unlock(&device->lock);
    return status;
}

ag_status device_open(uint32_t index, void **device)
{
    *device = &devices[index];
    return make_context(*device);
}

static bool has_context(opencl_device *device)
{
    pthread_mutex_lock(&device->lock);
    bool made = device->context != NULL;
    pthread_mutex_unlock(&device->lock);
    return made;
}

/* Among equal cards it prefers one in use, since a context costs memory on its card. */
ag_status device_for_target(const char *target, opencl_device **device)
{
    *device = NULL;
    for (uint32_t i = 0; i < devices_found; i++)
        if (strcmp(devices[i].info.target, target) == 0 && (!*device || has_context(&devices[i])))
            *device = &devices[i];
    if (!*device)
        return FAIL(AG_ERR_UNSUPPORTED,
                    "OpenCL builds only for devices that are present, and none has the target %s",
                    target);
    return make_context(*device);
}

/* It keeps the context for good, as the modules that are built in it would. */
static ag_status add_guest(opencl_device *home, cl_context context, opencl_device **added)
{
    opencl_device *guest = malloc(sizeof *guest);
    if (!guest)
        return FAIL_NO_MEMORY();
    *guest = (opencl_device){home->platform,    home->id,
                             home->info,        home->is_pocl,
                             home->is_oclgrind, PTHREAD_MUTEX_INITIALIZER,
                             context,           .next_guest = home->next_guest};
    ag_status status = make_context(guest);
    if (status != AG_OK) {
        free(guest);
        return status;
    }
    cl.RetainContext(context);
    *added = home->next_guest = guest;
    return AG_OK;
}

ag_status device_locate(cl_device_id id, cl_context context, uint32_t *index, void **device)
{
    opencl_device *home = devices;
    while (home < devices + devices_found && home->id != id)
        home++;
    if (home == devices + devices_found) {
        opencl_device stranger = {.id = id};
        cl.GetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &stranger.platform, NULL);
        return FAIL(AG_ERR_ARGUMENT, "the queue's device cannot be used: %s",
                    properties_read(&stranger) == AG_OK
                        ? "it is a sub-device, or of another OpenCL loader"
                        : host->error_message());
    }
    *index = home - devices;

    pthread_mutex_lock(&home->lock);
    opencl_device *found = home;
    while (found && found->context != context)
        found = found->next_guest;
    ag_status status = found ? AG_OK : add_guest(home, context, &found);
    pthread_mutex_unlock(&home->lock);
    *device = found == home ? NULL : found;
    return status;
}
