#include "api.h"

#include "plugins/common/library.h"

#include <dlfcn.h>

enum { NVIDIA_BAD_ACCESS = -9999 }; /* in no header */

opencl_api cl;

ag_status opencl_load(void)
{
    static const char *const files[] = {"libOpenCL.so.1", NULL};
    static const library_symbol symbols[] = {
#define SYMBOL(name) {"cl" #name, offsetof(opencl_api, name), false},
        OPENCL_FUNCTIONS(SYMBOL)
#undef SYMBOL
    };
    /* An OpenCL that is already in the process comes first: oclgrind preloads its own. */
    library loader = {RTLD_DEFAULT, "the process"};
    if (!host->is_disabled("opencl", false) &&
        library_bind(&loader, symbols, ARRAY_LENGTH(symbols), &cl) == AG_OK)
        return AG_OK;
    if (library_open("opencl", false, files, &loader) != AG_OK)
        return FAIL(AG_ERR_NO_DEVICE, "no OpenCL loader (ocl-icd) can be used: %s",
                    host->error_message());
    if (library_bind(&loader, symbols, ARRAY_LENGTH(symbols), &cl) != AG_OK)
        return FAIL(AG_ERR_NO_DEVICE, "%s", host->error_message());
    return AG_OK;
}

static const char *error_name(cl_int code)
{
#define NAME(error)                                                                                \
    case error:                                                                                    \
        return #error
    switch (code) {
        NAME(CL_DEVICE_NOT_AVAILABLE);
        NAME(CL_COMPILER_NOT_AVAILABLE);
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAME(CL_OUT_OF_RESOURCES);
        NAME(CL_OUT_OF_HOST_MEMORY);
        NAME(CL_BUILD_PROGRAM_FAILURE);
        NAME(CL_MAP_FAILURE);
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAME(CL_INVALID_VALUE);
        NAME(CL_INVALID_COMMAND_QUEUE);
        NAME(CL_INVALID_MEM_OBJECT);
        NAME(CL_INVALID_BINARY);
        NAME(CL_INVALID_BUILD_OPTIONS);
        NAME(CL_INVALID_KERNEL_NAME);
        NAME(CL_INVALID_ARG_INDEX);
        NAME(CL_INVALID_ARG_SIZE);
        NAME(CL_INVALID_KERNEL_ARGS);
        NAME(CL_INVALID_WORK_GROUP_SIZE);
        NAME(CL_INVALID_BUFFER_SIZE);
    case NVIDIA_BAD_ACCESS:
        return "an illegal memory access";
    default:
        return "an OpenCL error";
    }
#undef NAME
}

ag_status opencl_status(cl_int code, const char *function)
{
    if (code == CL_SUCCESS)
        return AG_OK;
    bool is_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return FAIL(is_memory ? AG_ERR_NO_MEMORY : AG_ERR_DEVICE, "%s failed with %s (%d)", function,
                error_name(code), code);
}
