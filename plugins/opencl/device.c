/* Finding, describing and opening the devices of every OpenCL platform. */
#include "opencl.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 128, TEXT_BYTES = 256 };

/* Of cl_nv_device_attribute_query, which Khronos's headers give only in part. */
enum { PCI_BUS_ID_NV = 0x4008, PCI_SLOT_ID_NV = 0x4009, PCI_DOMAIN_ID_NV = 0x400A };

/* Of cl_amd_device_attribute_query: what CL_DEVICE_TOPOLOGY_AMD gives. */
typedef struct amd_topology {
    cl_uint type;
    cl_uchar unused[17], bus, device, function;
} amd_topology;

/* Written by device_count alone. */
static opencl_device devices[MAX_DEVICES];
static uint32_t devices_found;

#define QUERY(id, what, value)                                                                     \
    (cl.GetDeviceInfo(id, what, sizeof(value), &(value), NULL) == CL_SUCCESS)

/* A property of any unsigned type; 0 if the device lacks it. Only little-endian devices serve. */
static uint64_t number_of(cl_device_id id, cl_device_info what)
{
    uint64_t value = 0;
    size_t bytes = 0;
    if (cl.GetDeviceInfo(id, what, 0, NULL, &bytes) != CL_SUCCESS || bytes > sizeof value)
        return 0;
    return cl.GetDeviceInfo(id, what, bytes, &value, NULL) == CL_SUCCESS ? value : 0;
}

/* Empty if the device lacks the property. */
typedef struct text {
    char chars[TEXT_BYTES];
} text;

static text text_of(cl_device_id id, cl_device_info what)
{
    text value = {""};
    return QUERY(id, what, value) ? value : (text){""};
}

static text platform_text(cl_platform_id platform, cl_platform_info what)
{
    text value = {""};
    cl_int code = cl.GetPlatformInfo(platform, what, sizeof value, &value, NULL);
    return code == CL_SUCCESS ? value : (text){""};
}

static bool has_extension(cl_device_id id, const char *name)
{
    size_t bytes = 0;
    cl.GetDeviceInfo(id, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes);
    char *list = calloc(bytes + 1, 1);
    bool found = list &&
                 cl.GetDeviceInfo(id, CL_DEVICE_EXTENSIONS, bytes, list, NULL) == CL_SUCCESS &&
                 strstr(list, name);
    free(list);
    return found;
}

/* Why the device cannot run the portable kernels, or NULL. */
static const char *shortcoming(cl_device_id id)
{
    if (!number_of(id, CL_DEVICE_AVAILABLE))
        return "is not available";
    if (!number_of(id, CL_DEVICE_COMPILER_AVAILABLE))
        return "has no compiler";
    if (strverscmp(text_of(id, CL_DEVICE_OPENCL_C_VERSION).chars, "OpenCL C 1.2") < 0)
        return "lacks OpenCL C 1.2";
    if (!number_of(id, CL_DEVICE_ENDIAN_LITTLE))
        return "is big-endian";
    if (strcmp(text_of(id, CL_DEVICE_PROFILE).chars, "FULL_PROFILE") != 0 &&
        !has_extension(id, "cles_khr_int64"))
        return "lacks 64-bit integers";
    return NULL;
}

static bool find_pci_address(cl_device_id id, cl_device_pci_bus_info_khr *pci)
{
    if (has_extension(id, "cl_khr_pci_bus_info"))
        return QUERY(id, CL_DEVICE_PCI_BUS_INFO_KHR, *pci);
    cl_uint bus, slot;
    if (has_extension(id, "cl_nv_device_attribute_query") && QUERY(id, PCI_BUS_ID_NV, bus) &&
        QUERY(id, PCI_SLOT_ID_NV, slot)) {
        cl_uint domain = number_of(id, PCI_DOMAIN_ID_NV);
        *pci = (cl_device_pci_bus_info_khr){domain, bus, slot >> 3, slot & 7};
        return true;
    }
    amd_topology amd;
    if (has_extension(id, "cl_amd_device_attribute_query") &&
        QUERY(id, CL_DEVICE_TOPOLOGY_AMD, amd) && amd.type == CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD) {
        *pci = (cl_device_pci_bus_info_khr){0, amd.bus, amd.device, amd.function};
        return true;
    }
    return false;
}

static void describe_identity(cl_device_id id, ag_device *info)
{
    text name = {""};
    if (has_extension(id, "cl_amd_device_attribute_query"))
        name = text_of(id, CL_DEVICE_BOARD_NAME_AMD); /* AMD's plain name is like "gfx1030" */
    if (!name.chars[0])
        name = text_of(id, CL_DEVICE_NAME);
    snprintf(info->name, sizeof info->name, "%.127s", name.chars);

    if (has_extension(id, "cl_khr_device_uuid") && !QUERY(id, CL_DEVICE_UUID_KHR, info->uuid))
        memset(info->uuid, 0, sizeof info->uuid);
    cl_device_pci_bus_info_khr pci;
    if (find_pci_address(id, &pci))
        snprintf(info->pci_address, sizeof info->pci_address, "%04x:%02x:%02x.%x",
                 pci.pci_domain & 0xffffff, pci.pci_bus & 0xff, pci.pci_device & 0x1f,
                 pci.pci_function & 7);
}

/* The device's name as one word, and a hash (FNV-1a) of every version that could change code. */
static void describe_target(opencl_device *device)
{
    const text parts[] = {
        text_of(device->id, CL_DEVICE_NAME),
        text_of(device->id, CL_DEVICE_VERSION),
        text_of(device->id, CL_DRIVER_VERSION),
        platform_text(device->platform, CL_PLATFORM_NAME),
        platform_text(device->platform, CL_PLATFORM_VERSION),
    };
    uint64_t hash = 0xcbf29ce484222325 ^ device->info.features;
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        for (const char *c = parts[i].chars; *c; c++)
            hash = (hash ^ (unsigned char)*c) * 0x100000001b3;

    char *target = device->info.target;
    snprintf(target, sizeof device->info.target, "%.64s-%016" PRIx64, parts[0].chars, hash);
    for (; *target; target++)
        if (!isalnum((unsigned char)*target))
            *target = '-';
}

static void describe_abilities(cl_device_id id, ag_device *info)
{
    uint64_t type = number_of(id, CL_DEVICE_TYPE); /* a simulator claims every type */
    info->type = type & CL_DEVICE_TYPE_CPU   ? AG_DEVICE_CPU
                 : type & CL_DEVICE_TYPE_GPU ? AG_DEVICE_GPU
                                             : AG_DEVICE_ACCELERATOR;
    info->dialect = AG_DIALECT_OPENCL;

    uint64_t single = number_of(id, CL_DEVICE_SINGLE_FP_CONFIG);
    if (info->type == AG_DEVICE_GPU && number_of(id, CL_DEVICE_HOST_UNIFIED_MEMORY))
        info->features |= AG_FEATURE_INTEGRATED;
    if (has_extension(id, "cl_khr_fp64"))
        info->features |= AG_FEATURE_FLOAT64;
    if (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
        info->features |= AG_FEATURE_ROUNDED_DIVIDE_SQRT;
    if (single & CL_FP_DENORM)
        info->features |= AG_FEATURE_SUBNORMALS;
}

static void describe_limits(cl_device_id id, ag_device *info)
{
    info->memory_bytes = number_of(id, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->max_buffer_bytes = number_of(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->compute_units = number_of(id, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->max_argument_bytes = number_of(id, CL_DEVICE_MAX_PARAMETER_SIZE);

    size_t widths[16];
    info->max_group_size = number_of(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    if (QUERY(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, widths) && widths[0] < info->max_group_size)
        info->max_group_size = widths[0];

    /* NVIDIA's compiler may add a few bytes of its own to what a kernel declares. */
    info->local_memory_bytes = number_of(id, CL_DEVICE_LOCAL_MEM_SIZE);
    if (has_extension(id, "cl_nv_device_attribute_query"))
        info->local_memory_bytes -= 256;
}

static void add_device(cl_platform_id platform, cl_device_id id)
{
    opencl_device *device = &devices[devices_found++];
    device->platform = platform;
    device->id = id;
    device->is_pocl =
        strcmp(platform_text(platform, CL_PLATFORM_NAME).chars, "Portable Computing Language") == 0;
    pthread_mutex_init(&device->lock, NULL);
    describe_identity(id, &device->info);
    describe_abilities(id, &device->info);
    describe_limits(id, &device->info);
    describe_target(device);
}

/* Appends to `reasons` what it had to leave out. */
static void add_platform(cl_platform_id platform, char *reasons, size_t capacity)
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS) {
        size_t used = strlen(reasons);
        snprintf(reasons + used, capacity - used, "; %s has no device",
                 platform_text(platform, CL_PLATFORM_NAME).chars);
        return;
    }
    for (cl_uint i = 0; i < count && i < MAX_DEVICES && devices_found < MAX_DEVICES; i++) {
        const char *reason = shortcoming(ids[i]);
        size_t used = strlen(reasons);
        if (reason)
            snprintf(reasons + used, capacity - used, "; %s %s",
                     text_of(ids[i], CL_DEVICE_NAME).chars, reason);
        else
            add_device(platform, ids[i]);
    }
}

ag_status device_count(uint32_t *count)
{
    TRY(opencl_load());
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS ||
        platform_count == 0)
        return FAIL(AG_ERR_NO_DEVICE, "the OpenCL loader finds no driver: install your GPU "
                                      "vendor's, or PoCL for the CPU");

    char reasons[1024] = "";
    for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS; i++)
        add_platform(platforms[i], reasons, sizeof reasons);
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
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    cl_int code = CL_SUCCESS;
    pthread_mutex_lock(&device->lock);
    if (!device->context)
        device->context = cl.CreateContext(properties, 1, &device->id, NULL, NULL, &code);
    if (code == CL_SUCCESS && !device->service_queue)
        device->service_queue = cl.CreateCommandQueue(device->context, device->id, 0, &code);
    pthread_mutex_unlock(&device->lock);
    return opencl_status(code, "making an OpenCL context");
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
    *guest = (opencl_device){home->platform,
                             home->id,
                             home->info,
                             home->is_pocl,
                             PTHREAD_MUTEX_INITIALIZER,
                             context,
                             .next_guest = home->next_guest};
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
        const char *reason = shortcoming(id);
        return FAIL(AG_ERR_ARGUMENT, "the queue's device, %s, %s",
                    text_of(id, CL_DEVICE_NAME).chars,
                    reason ? reason : "is a sub-device, or of another OpenCL loader");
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
