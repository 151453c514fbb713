/* What an OpenCL device says of itself, as an ag_device. */
#include "opencl.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_BYTES = 256 };

/* Of cl_nv_device_attribute_query, which Khronos's headers give only in part. */
enum { PCI_BUS_ID_NV = 0x4008, PCI_SLOT_ID_NV = 0x4009, PCI_DOMAIN_ID_NV = 0x400A };

/* Of cl_amd_device_attribute_query: what CL_DEVICE_TOPOLOGY_AMD gives. */
typedef struct amd_topology {
    cl_uint type;
    cl_uchar unused[17], bus, device, function;
} amd_topology;

/* A device that is being asked. Its answers are to be trusted only if `status` stays AG_OK. */
typedef struct probe {
    cl_platform_id platform;
    cl_device_id id;
    char *extensions;
    ag_status status;
} probe;

/* Whether there is an answer. Other errors than these mean that the device lacks the property. */
static bool is_answered(probe *p, cl_int code, const char *function)
{
    if ((code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES) && p->status == AG_OK)
        p->status = opencl_status(code, function);
    return code == CL_SUCCESS;
}

static bool ask(probe *p, cl_device_info what, size_t capacity, void *value, size_t *bytes)
{
    return is_answered(p, cl.GetDeviceInfo(p->id, what, capacity, value, bytes), "clGetDeviceInfo");
}

#define QUERY(p, what, value) ask(p, what, sizeof(value), &(value), NULL)

/* A property of any unsigned type; 0 if the device lacks it. Only little-endian devices serve. */
static uint64_t number_of(probe *p, cl_device_info what)
{
    uint64_t value = 0;
    size_t bytes = 0;
    if (!ask(p, what, 0, NULL, &bytes) || bytes > sizeof value)
        return 0;
    return ask(p, what, bytes, &value, NULL) ? value : 0;
}

/* Empty if the device lacks the property. */
typedef struct text {
    char chars[TEXT_BYTES];
} text;

static text text_of(probe *p, cl_device_info what)
{
    text value = {""};
    return QUERY(p, what, value) ? value : (text){""};
}

static text platform_text(probe *p, cl_platform_info what)
{
    text value = {""};
    cl_int code = cl.GetPlatformInfo(p->platform, what, sizeof value, &value, NULL);
    return is_answered(p, code, "clGetPlatformInfo") ? value : (text){""};
}

static void read_extensions(probe *p)
{
    size_t bytes = 0;
    if (!ask(p, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes))
        return;
    p->extensions = calloc(bytes + 1, 1);
    if (p->extensions)
        ask(p, CL_DEVICE_EXTENSIONS, bytes, p->extensions, NULL);
    else
        p->status = FAIL_NO_MEMORY();
}

static bool has_extension(const probe *p, const char *name)
{
    return p->extensions && strstr(p->extensions, name);
}

/* Why the device cannot run the portable kernels, or NULL. */
static const char *shortcoming(probe *p)
{
    if (!number_of(p, CL_DEVICE_AVAILABLE))
        return "is not available";
    if (!number_of(p, CL_DEVICE_COMPILER_AVAILABLE))
        return "has no compiler";
    if (strverscmp(text_of(p, CL_DEVICE_OPENCL_C_VERSION).chars, "OpenCL C 1.2") < 0)
        return "lacks OpenCL C 1.2";
    if (!number_of(p, CL_DEVICE_ENDIAN_LITTLE))
        return "is big-endian";
    if (strcmp(text_of(p, CL_DEVICE_PROFILE).chars, "FULL_PROFILE") != 0 &&
        !has_extension(p, "cles_khr_int64"))
        return "lacks 64-bit integers";
    return NULL;
}

static bool find_pci_address(probe *p, cl_device_pci_bus_info_khr *pci)
{
    if (has_extension(p, "cl_khr_pci_bus_info"))
        return QUERY(p, CL_DEVICE_PCI_BUS_INFO_KHR, *pci);
    cl_uint bus, slot;
    if (has_extension(p, "cl_nv_device_attribute_query") && QUERY(p, PCI_BUS_ID_NV, bus) &&
        QUERY(p, PCI_SLOT_ID_NV, slot)) {
        cl_uint domain = number_of(p, PCI_DOMAIN_ID_NV);
        *pci = (cl_device_pci_bus_info_khr){domain, bus, slot >> 3, slot & 7};
        return true;
    }
    amd_topology amd;
    if (has_extension(p, "cl_amd_device_attribute_query") &&
        QUERY(p, CL_DEVICE_TOPOLOGY_AMD, amd) && amd.type == CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD) {
        *pci = (cl_device_pci_bus_info_khr){0, amd.bus, amd.device, amd.function};
        return true;
    }
    return false;
}

static void describe_identity(probe *p, ag_device *info)
{
    text name = {""};
    if (has_extension(p, "cl_amd_device_attribute_query"))
        name = text_of(p, CL_DEVICE_BOARD_NAME_AMD); /* AMD's plain name is like "gfx1030" */
    if (!name.chars[0])
        name = text_of(p, CL_DEVICE_NAME);
    snprintf(info->name, sizeof info->name, "%.127s", name.chars);
    info->vendor_id = number_of(p, CL_DEVICE_VENDOR_ID);

    if (has_extension(p, "cl_khr_device_uuid") && !QUERY(p, CL_DEVICE_UUID_KHR, info->uuid))
        memset(info->uuid, 0, sizeof info->uuid);
    cl_device_pci_bus_info_khr pci;
    if (find_pci_address(p, &pci))
        snprintf(info->pci_address, sizeof info->pci_address, "%04x:%02x:%02x.%x",
                 pci.pci_domain & 0xffffff, pci.pci_bus & 0xff, pci.pci_device & 0x1f,
                 pci.pci_function & 7);
}

/* The device's name as one word, and a hash (FNV-1a) of every version that could change code. */
static void describe_target(probe *p, ag_device *info)
{
    const text parts[] = {
        text_of(p, CL_DEVICE_NAME),
        text_of(p, CL_DEVICE_VERSION),
        text_of(p, CL_DRIVER_VERSION),
        platform_text(p, CL_PLATFORM_NAME),
        platform_text(p, CL_PLATFORM_VERSION),
    };
    uint64_t hash = 0xcbf29ce484222325 ^ info->features;
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        for (const char *c = parts[i].chars; *c; c++)
            hash = (hash ^ (unsigned char)*c) * 0x100000001b3;

    char *target = info->target;
    snprintf(target, sizeof info->target, "%.64s-%016" PRIx64, parts[0].chars, hash);
    for (; *target; target++)
        if (!isalnum((unsigned char)*target))
            *target = '-';
}

static void describe_abilities(probe *p, ag_device *info)
{
    uint64_t type = number_of(p, CL_DEVICE_TYPE); /* a simulator claims every type */
    info->type = type & CL_DEVICE_TYPE_CPU   ? AG_DEVICE_CPU
                 : type & CL_DEVICE_TYPE_GPU ? AG_DEVICE_GPU
                                             : AG_DEVICE_ACCELERATOR;
    info->dialect = AG_DIALECT_OPENCL;

    uint64_t single = number_of(p, CL_DEVICE_SINGLE_FP_CONFIG);
    if (info->type == AG_DEVICE_GPU && number_of(p, CL_DEVICE_HOST_UNIFIED_MEMORY))
        info->features |= AG_FEATURE_INTEGRATED;
    if (has_extension(p, "cl_khr_fp64"))
        info->features |= AG_FEATURE_FLOAT64;
    if (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
        info->features |= AG_FEATURE_ROUNDED_DIVIDE_SQRT;
    if (single & CL_FP_DENORM)
        info->features |= AG_FEATURE_SUBNORMALS;
}

static void describe_limits(probe *p, ag_device *info)
{
    info->memory_bytes = number_of(p, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->max_buffer_bytes = number_of(p, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->compute_units = number_of(p, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->max_argument_bytes = number_of(p, CL_DEVICE_MAX_PARAMETER_SIZE);

    size_t widths[16];
    info->max_group_size = number_of(p, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    if (QUERY(p, CL_DEVICE_MAX_WORK_ITEM_SIZES, widths) && widths[0] < info->max_group_size)
        info->max_group_size = widths[0];

    /* NVIDIA's compiler may add a few bytes of its own to what a kernel declares. */
    info->local_memory_bytes = number_of(p, CL_DEVICE_LOCAL_MEM_SIZE);
    if (has_extension(p, "cl_nv_device_attribute_query"))
        info->local_memory_bytes -= 256;
}

ag_status properties_read(opencl_device *device)
{
    probe p = {.platform = device->platform, .id = device->id};
    read_extensions(&p);
    describe_identity(&p, &device->info);
    describe_abilities(&p, &device->info);
    describe_limits(&p, &device->info);
    describe_target(&p, &device->info);
    device->is_pocl =
        strcmp(platform_text(&p, CL_PLATFORM_NAME).chars, "Portable Computing Language") == 0;
    device->is_oclgrind = strcmp(platform_text(&p, CL_PLATFORM_NAME).chars, "Oclgrind") == 0;
    const char *reason = shortcoming(&p);
    free(p.extensions);
    TRY(p.status);
    return reason ? FAIL(AG_ERR_UNSUPPORTED, "%s %s", device->info.name, reason) : AG_OK;
}
