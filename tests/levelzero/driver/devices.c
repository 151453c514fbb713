/* The driver, its devices and their properties. It lists an NPU and a copy engine first, to catch
 * a caller that takes the first of anything. */
#include "driver.h"

#include <stdio.h>
#include <string.h>

struct _ze_driver_handle_t {
    char unused;
};
struct _ze_context_handle_t {
    char unused;
};
struct _ze_device_handle_t {
    ze_device_type_t type;
};

static struct _ze_driver_handle_t the_driver;
static struct _ze_device_handle_t npu = {ZE_DEVICE_TYPE_VPU}, gpu = {ZE_DEVICE_TYPE_GPU};

const gpu_model *chosen_gpu(void)
{
    static const gpu_model models[] = {
        {"pvc", 0x0bd5, 0x0c08, true},
        {"dg2", 0x56a0, 0x0c07, false},
        {"future", 0xfffe, 0xfffe, true},
    };
    const char *name = getenv("ZE_STANDIN_GPU");
    for (size_t i = 0; i < sizeof models / sizeof *models; i++)
        if (!name || strcmp(name, models[i].name) == 0)
            return &models[i];
    return NULL;
}

ze_api_version_t api_version(void)
{
    return is_set("ZE_STANDIN_OLD") ? ZE_API_VERSION_1_3 : API_WITH_INIT_DRIVERS;
}

/* The protocol of every call that lists things. Returns how many to write. Like Intel's driver
 * 22.43, it leaves a count that is too large as it is. */
static uint32_t agree_count(uint32_t *count, const void *items, uint32_t available)
{
    if (*count > 0 && items)
        return *count < available ? *count : available;
    *count = available;
    return 0;
}

static ze_result_t init(ze_init_flags_t flags)
{
    (void)flags;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers)
{
    if (agree_count(count, drivers, 1))
        drivers[0] = &the_driver;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t init_drivers(uint32_t *count, ze_driver_handle_t *drivers,
                                init_drivers_desc *desc)
{
    return desc->flags & INIT_DRIVERS_GPU ? get_drivers(count, drivers)
                                          : ZE_RESULT_ERROR_UNINITIALIZED;
}

static ze_result_t get_api_version(ze_driver_handle_t driver, ze_api_version_t *version)
{
    (void)driver;
    *version = api_version();
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_driver_properties(ze_driver_handle_t driver, ze_driver_properties_t *p)
{
    (void)driver;
    p->driverVersion = 1;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_extensions(ze_driver_handle_t driver, uint32_t *count,
                                  ze_driver_extension_properties_t *list)
{
    (void)driver;
    if (agree_count(count, list, 1))
        list[0] = (ze_driver_extension_properties_t){ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME,
                                                     ZE_MAKE_VERSION(1, 0)};
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *list)
{
    (void)driver;
    for (uint32_t i = agree_count(count, list, chosen_gpu() ? 2 : 1); i-- > 0;)
        list[i] = i == 0 ? &npu : &gpu;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_properties(ze_device_handle_t device, ze_device_properties_t *p)
{
    *p = (ze_device_properties_t){
        .stype = p->stype,
        .pNext = p->pNext,
        .type = device->type,
        .vendorId = 0x8086,
        .deviceId = device == &gpu ? chosen_gpu()->pci_id : 0,
        .maxMemAllocSize = USUAL_BUFFER_LIMIT,
        .timerResolution = TICK_NANOSECONDS,
        .timestampValidBits = TICK_BITS,
        .numSlices = 1,
        .numSubslicesPerSlice = 2,
        .uuid = {{0x86, 0x80, device->type}},
    };
    snprintf(p->name, sizeof p->name, "Level Zero stand-in (%s)",
             device == &gpu ? chosen_gpu()->name : "NPU");
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_compute(ze_device_handle_t device, ze_device_compute_properties_t *p)
{
    (void)device;
    p->maxTotalGroupSize = p->maxGroupSizeX = p->maxGroupSizeY = p->maxGroupSizeZ = MAX_GROUP_SIZE;
    p->maxGroupCountX = p->maxGroupCountY = p->maxGroupCountZ = UINT32_MAX;
    p->maxSharedLocalMemory = LOCAL_MEMORY_BYTES;
    p->numSubGroupSizes = 0;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_module(ze_device_handle_t device, ze_device_module_properties_t *p)
{
    bool has_float64 = device == &gpu && chosen_gpu()->has_float64;
    p->spirvVersionSupported = ZE_MAKE_VERSION(1, 2);
    p->flags = has_float64 ? ZE_DEVICE_MODULE_FLAG_FP64 : 0;
    p->fp32flags = ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN |
                   ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST | ZE_DEVICE_FP_FLAG_FMA |
                   (has_float64 ? ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT : 0);
    p->fp64flags = has_float64 ? p->fp32flags : 0;
    p->maxArgumentsSize = MAX_ARGUMENT_BYTES;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memories(ze_device_handle_t device, uint32_t *count,
                                ze_device_memory_properties_t *list)
{
    (void)device;
    for (uint32_t i = agree_count(count, list, 2); i-- > 0;)
        list[i].totalSize = MEMORY_BYTES / 2;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_queue_groups(ze_device_handle_t device, uint32_t *count,
                                    ze_command_queue_group_properties_t *list)
{
    (void)device;
    for (uint32_t i = agree_count(count, list, COMPUTE_ORDINAL + 1); i-- > 0;) {
        list[i].numQueues = 1;
        list[i].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
                        (i == COMPUTE_ORDINAL ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0);
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_pci(ze_device_handle_t device, ze_pci_ext_properties_t *p)
{
    (void)device;
    p->address = (ze_pci_address_ext_t){.domain = 0xffff, .bus = 0x3b, .device = 2, .function = 1};
    return ZE_RESULT_SUCCESS;
}

ze_result_t device_status(void)
{
    return is_set("ZE_STANDIN_LOST") ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

static ze_result_t get_status(ze_device_handle_t device)
{
    (void)device;
    return device_status();
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *desc,
                                  ze_context_handle_t *context)
{
    (void)driver, (void)desc;
    LOCKED;
    start_engine();
    *context = new_zeroed(sizeof **context);
    return ZE_RESULT_SUCCESS;
}

EXPORT ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t version, ze_global_dditable_t *table)
{
    table->pfnInit = init;
    if (version >= API_WITH_INIT_DRIVERS && api_version() >= API_WITH_INIT_DRIVERS)
        ((init_drivers_fn **)table)[1] = init_drivers; /* past the end, in old headers */
    return ZE_RESULT_SUCCESS;
}

EXPORT ze_result_t zeGetDriverProcAddrTable(ze_api_version_t version, ze_driver_dditable_t *table)
{
    (void)version;
    table->pfnGet = get_drivers;
    table->pfnGetApiVersion = get_api_version;
    table->pfnGetProperties = get_driver_properties;
    table->pfnGetExtensionProperties = get_extensions;
    return ZE_RESULT_SUCCESS;
}

EXPORT ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t version, ze_device_dditable_t *table)
{
    (void)version;
    table->pfnGet = get_devices;
    table->pfnGetProperties = get_properties;
    table->pfnGetComputeProperties = get_compute;
    table->pfnGetModuleProperties = get_module;
    table->pfnGetMemoryProperties = get_memories;
    table->pfnGetCommandQueueGroupProperties = get_queue_groups;
    table->pfnGetStatus = get_status;
    table->pfnPciGetPropertiesExt = get_pci;
    return ZE_RESULT_SUCCESS;
}

EXPORT ze_result_t zeGetContextProcAddrTable(ze_api_version_t version, ze_context_dditable_t *table)
{
    (void)version;
    table->pfnCreate = create_context;
    return ZE_RESULT_SUCCESS;
}
