/* Finding, describing and opening the GPUs of every Level Zero driver. */
#include "levelzero.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DRIVERS = 16, MAX_DEVICES = 128, MAX_MEMORIES = 8, MAX_QUEUE_GROUPS = 16 };

/* Written by device_count, and each once by device_open. */
static levelzero_device devices[MAX_DEVICES];
static uint32_t devices_found;

/* Guards each device's context as it is made, and its guests. */
static pthread_mutex_t context_lock = PTHREAD_MUTEX_INITIALIZER;

/* Each list is counted before it is read: an old driver does not lower a count that is too large.
 */
static uint32_t at_most(uint32_t count, uint32_t capacity)
{
    return count < capacity ? count : capacity;
}

/* zeInit is deprecated, but a new loader reaches an old driver only through it. */
static ag_status find_drivers(ze_driver_handle_t drivers[MAX_DRIVERS], uint32_t *count)
{
    init_drivers_desc gpus = {.stype = STRUCTURE_TYPE_INIT_DRIVERS, .flags = INIT_DRIVERS_GPU};
    if (ze.InitDrivers && ze.InitDrivers(count, NULL, &gpus) == ZE_RESULT_SUCCESS && *count > 0) {
        *count = at_most(*count, MAX_DRIVERS);
        return ZE_CALL(InitDrivers, count, drivers, &gpus);
    }
    *count = 0;
    TRY(ZE_CALL(Init, ZE_INIT_FLAG_GPU_ONLY));
    TRY(ZE_CALL(DriverGet, count, NULL));
    *count = at_most(*count, MAX_DRIVERS);
    return ZE_CALL(DriverGet, count, drivers);
}

static ag_status find_extension(ze_driver_handle_t driver, const char *name, bool *found)
{
    uint32_t count = 0;
    TRY(ZE_CALL(DriverGetExtensionProperties, driver, &count, NULL));
    ze_driver_extension_properties_t *list = calloc(count + 1, sizeof *list);
    if (!list)
        return FAIL_NO_MEMORY();
    ag_status status = ZE_CALL(DriverGetExtensionProperties, driver, &count, list);
    for (uint32_t i = 0; i < count; i++)
        *found |= strcmp(list[i].name, name) == 0;
    free(list);
    return status;
}

/* An old driver accepts the flag and ignores it, and an old loader may reject it. */
static bool has_in_order_lists(ze_driver_handle_t driver)
{
    ze_api_version_t version;
    return ze.CommandListHostSynchronize &&
           ze.DriverGetApiVersion(driver, &version) == ZE_RESULT_SUCCESS &&
           version >= API_WITH_IN_ORDER;
}

static void describe_identity(levelzero_device *device, const ze_device_properties_t *general)
{
    ag_device *info = &device->info;
    snprintf(info->name, sizeof info->name, "%.127s", general->name);
    snprintf(info->target, sizeof info->target, "0x%04x%s", general->deviceId,
             info->features & AG_FEATURE_FLOAT64 ? TARGET_FLOAT64 : "");
    memcpy(info->uuid, general->uuid.id, sizeof info->uuid);

    ze_pci_ext_properties_t pci = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
    if (ze.DevicePciGetPropertiesExt &&
        ze.DevicePciGetPropertiesExt(device->handle, &pci) == ZE_RESULT_SUCCESS)
        snprintf(info->pci_address, sizeof info->pci_address, "%04x:%02x:%02x.%x",
                 pci.address.domain & 0xffffff, pci.address.bus & 0xff, pci.address.device & 0x1f,
                 pci.address.function & 7);
}

static ag_status describe_kernels(levelzero_device *device)
{
    ze_device_compute_properties_t compute = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
    ze_device_module_properties_t module = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
    TRY(ZE_CALL(DeviceGetComputeProperties, device->handle, &compute));
    TRY(ZE_CALL(DeviceGetModuleProperties, device->handle, &module));

    ag_device *info = &device->info;
    info->dialect = AG_DIALECT_OPENCL;
    info->max_group_size = at_most(compute.maxTotalGroupSize, compute.maxGroupSizeX);
    info->local_memory_bytes = compute.maxSharedLocalMemory;
    info->max_argument_bytes = module.maxArgumentsSize;
    if (module.flags & ZE_DEVICE_MODULE_FLAG_FP64)
        info->features |= AG_FEATURE_FLOAT64;
    if (module.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT)
        info->features |= AG_FEATURE_ROUNDED_DIVIDE_SQRT;
    if (module.fp32flags & ZE_DEVICE_FP_FLAG_DENORM)
        info->features |= AG_FEATURE_SUBNORMALS;
    return AG_OK;
}

static ag_status describe_memory(levelzero_device *device, const ze_device_properties_t *general)
{
    ze_device_memory_properties_t memories[MAX_MEMORIES];
    uint32_t count = 0;
    TRY(ZE_CALL(DeviceGetMemoryProperties, device->handle, &count, NULL));
    count = at_most(count, MAX_MEMORIES);
    for (uint32_t i = 0; i < count; i++)
        memories[i] =
            (ze_device_memory_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
    TRY(ZE_CALL(DeviceGetMemoryProperties, device->handle, &count, memories));

    ag_device *info = &device->info;
    for (uint32_t i = 0; i < count; i++)
        info->memory_bytes += memories[i].totalSize;
    if (info->memory_bytes < general->maxMemAllocSize)
        info->memory_bytes = general->maxMemAllocSize;
    TRY(find_extension(device->driver, ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME,
                       &device->has_relaxed_limits));
    info->max_buffer_bytes =
        device->has_relaxed_limits ? info->memory_bytes : general->maxMemAllocSize;
    return AG_OK;
}

/* Passes over what is no GPU: the loader also offers Intel's NPUs. */
static ag_status add_device(ze_driver_handle_t driver, ze_device_handle_t handle)
{
    ze_device_properties_t general = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    TRY(ZE_CALL(DeviceGetProperties, handle, &general));
    if (general.type != ZE_DEVICE_TYPE_GPU || devices_found == MAX_DEVICES)
        return AG_OK;

    levelzero_device *device = &devices[devices_found];
    *device = (levelzero_device){
        .driver = driver,
        .handle = handle,
        .info.type = AG_DEVICE_GPU,
        .info.features =
            general.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED ? AG_FEATURE_INTEGRATED : 0,
        .info.compute_units = general.numSlices * general.numSubslicesPerSlice,
        .has_in_order_lists = has_in_order_lists(driver),
        .tick_nanoseconds = general.timerResolution,
        .tick_bits = general.timestampValidBits,
        .event_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    TRY(describe_kernels(device));
    TRY(describe_memory(device, &general));
    describe_identity(device, &general);
    devices_found++;
    return AG_OK;
}

/* A driver or device that fails is left out, and its message stays. */
static ag_status add_driver(ze_driver_handle_t driver, bool *has_failed)
{
    ze_device_handle_t handles[MAX_DEVICES];
    uint32_t count = 0;
    ag_status listed = ZE_CALL(DeviceGet, driver, &count, NULL);
    count = at_most(count, MAX_DEVICES);
    if (listed == AG_OK)
        listed = ZE_CALL(DeviceGet, driver, &count, handles);
    *has_failed |= listed != AG_OK;
    for (uint32_t i = 0; i < count && listed == AG_OK; i++) {
        ag_status status = add_device(driver, handles[i]);
        if (status == AG_ERR_NO_MEMORY)
            return status;
        *has_failed |= status != AG_OK;
    }
    return AG_OK;
}

ag_status device_count(uint32_t *count)
{
    TRY(find_kernel_driver());
    TRY(levelzero_load());
    ze_driver_handle_t drivers[MAX_DRIVERS];
    uint32_t driver_count = 0;
    ag_status started = find_drivers(drivers, &driver_count);
    if (started != AG_OK || driver_count == 0)
        return FAIL(AG_ERR_NO_DEVICE,
                    "no Level Zero driver knows a GPU here: install or update Intel's, which is "
                    "libze-intel-gpu1, intel-level-zero-gpu, or Debian 12's intel-opencl-icd (%s)",
                    started == AG_OK ? "the loader lists none" : host->error_message());
    bool has_failed = false;
    devices_found = 0;
    for (uint32_t i = 0; i < driver_count; i++)
        TRY(add_driver(drivers[i], &has_failed));
    if (devices_found == 0)
        return FAIL(AG_ERR_NO_DEVICE, "the Level Zero driver offers no GPU: %s",
                    has_failed ? host->error_message() : "ZE_AFFINITY_MASK may be hiding it");
    if (has_failed)
        host_log(AG_LOG_ERROR, "a Level Zero device is left out: %s", host->error_message());
    *count = devices_found;
    return AG_OK;
}

ag_status device_describe(uint32_t index, ag_device *info)
{
    size_t start = offsetof(ag_device, name);
    memcpy((char *)info + start, (char *)&devices[index].info + start, sizeof *info - start);
    return AG_OK;
}

static ag_status find_compute_engine(levelzero_device *device)
{
    ze_command_queue_group_properties_t groups[MAX_QUEUE_GROUPS];
    uint32_t count = 0;
    TRY(ZE_CALL(DeviceGetCommandQueueGroupProperties, device->handle, &count, NULL));
    count = at_most(count, MAX_QUEUE_GROUPS);
    for (uint32_t i = 0; i < count; i++)
        groups[i] = (ze_command_queue_group_properties_t){
            .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    TRY(ZE_CALL(DeviceGetCommandQueueGroupProperties, device->handle, &count, groups));
    for (uint32_t i = 0; i < count; i++) {
        if (groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) {
            device->compute_ordinal = i;
            return AG_OK;
        }
    }
    return FAIL(AG_ERR_UNSUPPORTED, "%s has no compute engine", device->info.name);
}

ag_status device_open(uint32_t index, void **device)
{
    levelzero_device *d = &devices[index];
    ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    TRY(find_compute_engine(d));
    pthread_mutex_lock(&context_lock);
    ag_status status = ZE_CALL(ContextCreate, d->driver, &desc, &d->context);
    pthread_mutex_unlock(&context_lock);
    TRY(status);
    host_log(AG_LOG_INFO, "%s keeps work in order with %s", d->info.name,
             d->has_in_order_lists ? "in-order lists" : "barriers");
    *device = d;
    return AG_OK;
}

static ag_status add_guest(levelzero_device *home, ze_context_handle_t context,
                           levelzero_device **added)
{
    levelzero_device *guest = malloc(sizeof *guest);
    if (!guest)
        return FAIL_NO_MEMORY();
    *guest = (levelzero_device){
        .driver = home->driver,
        .handle = home->handle,
        .info = home->info,
        .has_relaxed_limits = home->has_relaxed_limits,
        .has_in_order_lists = home->has_in_order_lists,
        .tick_nanoseconds = home->tick_nanoseconds,
        .tick_bits = home->tick_bits,
        .context = context,
        .event_lock = PTHREAD_MUTEX_INITIALIZER,
        .next_guest = home->next_guest,
    };
    *added = home->next_guest = guest;
    return AG_OK;
}

/* Only recent drivers can say whose a list is, so the caller does. */
ag_status queue_locate(const ag_native_queue *native, uint32_t *index, void **device)
{
    if (!native->stream || !native->context || !native->device)
        return FAIL(AG_ERR_ARGUMENT, "a Level Zero queue needs an immediate command list as "
                                     "`stream`, and that list's `context` and `device`");
    levelzero_device *home = devices;
    while (home < devices + devices_found && home->handle != native->device)
        home++;
    if (home == devices + devices_found)
        return FAIL(AG_ERR_ARGUMENT,
                    "%p is not a GPU that zeDeviceGet lists; for a sub-device, set "
                    "ZE_FLAT_DEVICE_HIERARCHY=FLAT",
                    native->device);
    *index = home - devices;

    pthread_mutex_lock(&context_lock);
    levelzero_device *found = home;
    while (found && found->context != native->context)
        found = found->next_guest;
    ag_status status = found ? AG_OK : add_guest(home, native->context, &found);
    pthread_mutex_unlock(&context_lock);
    *device = found == home ? NULL : found;
    return status;
}
