#include "api.h"

#include "plugins/common/library.h"

levelzero_api ze;

ag_status levelzero_load(void)
{
    static const char *const files[] = {"libze_loader.so.1", NULL};
#define REQUIRED(name) {"ze" #name, offsetof(levelzero_api, name), false},
#define OPTIONAL(name)                                                                             \
    {                                                                                              \
        "ze" #name, offsetof(levelzero_api, name), true                                            \
    }
    static const library_symbol symbols[] = {OPTIONAL(DevicePciGetPropertiesExt),
                                             OPTIONAL(CommandListHostSynchronize),
                                             OPTIONAL(InitDrivers), LEVELZERO_FUNCTIONS(REQUIRED)};
#undef REQUIRED
#undef OPTIONAL
    library loader;
    if (library_open("levelzero", false, files, &loader) != AG_OK)
        return FAIL(AG_ERR_NO_DEVICE, "no Level Zero loader (libze1 or level-zero) can be used: %s",
                    host->error_message());
    if (library_bind(&loader, symbols, ARRAY_LENGTH(symbols), &ze) != AG_OK)
        return FAIL(AG_ERR_NO_DEVICE, "%s", host->error_message());
    return AG_OK;
}

static const char *result_name(ze_result_t result)
{
#define NAME(error)                                                                                \
    case ZE_RESULT_ERROR_##error:                                                                  \
        return #error
    switch (result) {
        NAME(DEVICE_LOST);
        NAME(OUT_OF_HOST_MEMORY);
        NAME(OUT_OF_DEVICE_MEMORY);
        NAME(MODULE_BUILD_FAILURE);
        NAME(MODULE_LINK_FAILURE);
        NAME(DEPENDENCY_UNAVAILABLE);
        NAME(UNINITIALIZED);
        NAME(UNSUPPORTED_FEATURE);
        NAME(UNSUPPORTED_SIZE);
        NAME(INVALID_ARGUMENT);
        NAME(INVALID_ENUMERATION);
        NAME(INVALID_KERNEL_NAME);
        NAME(INVALID_GROUP_SIZE_DIMENSION);
        NAME(INVALID_KERNEL_ARGUMENT_INDEX);
        NAME(INVALID_KERNEL_ARGUMENT_SIZE);
    default:
        return "a Level Zero error";
    }
#undef NAME
}

ag_status levelzero_status(ze_result_t result, const char *function)
{
    if (result == ZE_RESULT_SUCCESS)
        return AG_OK;
    bool is_memory = result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY ||
                     result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    return FAIL(is_memory ? AG_ERR_NO_MEMORY : AG_ERR_DEVICE, "%s failed with %s (%#x)", function,
                result_name(result), (unsigned)result);
}
