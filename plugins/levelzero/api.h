/* The Level Zero calls that the plugin makes, bound at run time. */
#ifndef LEVELZERO_API_H
#define LEVELZERO_API_H

#include "newer_api.h"
#include "plugins/common/host.h"

#define LEVELZERO_FUNCTIONS(X)                                                                     \
    X(Init)                                                                                        \
    X(DriverGet)                                                                                   \
    X(DriverGetApiVersion)                                                                         \
    X(DriverGetExtensionProperties)                                                                \
    X(DeviceGet)                                                                                   \
    X(DeviceGetProperties)                                                                         \
    X(DeviceGetComputeProperties)                                                                  \
    X(DeviceGetModuleProperties)                                                                   \
    X(DeviceGetMemoryProperties)                                                                   \
    X(DeviceGetCommandQueueGroupProperties)                                                        \
    X(DeviceGetStatus)                                                                             \
    X(ContextCreate)                                                                               \
    X(CommandListCreateImmediate)                                                                  \
    X(CommandQueueCreate)                                                                          \
    X(CommandQueueDestroy)                                                                         \
    X(CommandQueueExecuteCommandLists)                                                             \
    X(CommandQueueSynchronize)                                                                     \
    X(CommandListCreate)                                                                           \
    X(CommandListClose)                                                                            \
    X(CommandListAppendWriteGlobalTimestamp)                                                       \
    X(CommandListDestroy)                                                                          \
    X(CommandListAppendBarrier)                                                                    \
    X(CommandListAppendMemoryCopy)                                                                 \
    X(CommandListAppendLaunchKernel)                                                               \
    X(EventPoolCreate)                                                                             \
    X(EventCreate)                                                                                 \
    X(EventDestroy)                                                                                \
    X(EventQueryStatus)                                                                            \
    X(EventHostSynchronize)                                                                        \
    X(EventHostReset)                                                                              \
    X(MemAllocDevice)                                                                              \
    X(MemAllocHost)                                                                                \
    X(MemGetAllocProperties)                                                                       \
    X(MemGetAddressRange)                                                                          \
    X(MemFree)                                                                                     \
    X(ModuleCreate)                                                                                \
    X(ModuleBuildLogGetString)                                                                     \
    X(ModuleBuildLogDestroy)                                                                       \
    X(KernelCreate)                                                                                \
    X(KernelSetGroupSize)                                                                          \
    X(KernelSetArgumentValue)

typedef struct levelzero_api {
#define DECLARE(name) __typeof__(ze##name) *name;
    LEVELZERO_FUNCTIONS(DECLARE)
#undef DECLARE
    /* NULL with an old loader. */
    __typeof__(zeDevicePciGetPropertiesExt) *DevicePciGetPropertiesExt;
    host_synchronize_fn *CommandListHostSynchronize;
    init_drivers_fn *InitDrivers;
} levelzero_api;

/* Filled by levelzero_load: ze.MemFree is zeMemFree. */
extern levelzero_api ze;

/* Opens the loader. Fails with AG_ERR_NO_DEVICE. */
ag_status levelzero_load(void);

/* The status for what the call named `function` returned, with a message if it failed. */
ag_status levelzero_status(ze_result_t result, const char *function);
#define ZE_CALL(name, ...) levelzero_status(ze.name(__VA_ARGS__), "ze" #name)

#endif
