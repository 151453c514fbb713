#include "api.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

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

/* As cl_khr_icd has it, a driver exports one function, and each of its objects begins with a
 * pointer to the table of all the others. */
ag_status opencl_bind_driver(const library *driver, cl_platform_id *platform)
{
    void *(*find_function)(const char *name) = NULL;
    TRY(library_bind(driver, &(library_symbol){"clGetExtensionFunctionAddress", 0, false}, 1,
                     &find_function));
    void *address = find_function("clIcdGetPlatformIDsKHR");
    __typeof__(clGetPlatformIDs) *list_platforms;
    memcpy(&list_platforms, &address, sizeof address);
    cl_uint count = 0;
    cl_int code = list_platforms ? list_platforms(1, platform, &count) : CL_INVALID_OPERATION;
    if (code != CL_SUCCESS || count == 0)
        return FAIL(AG_ERR_UNSUPPORTED, "%s does not start (OpenCL error %d)", driver->file, code);

    const cl_icd_dispatch *table = *(const cl_icd_dispatch *const *)*platform;
#define COPY(name) cl.name = table->cl##name;
    OPENCL_FUNCTIONS(COPY)
#undef COPY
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

ag_status opencl_create_context(cl_platform_id platform, cl_device_id id, cl_context *context)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    cl_int code;
    *context = cl.CreateContext(properties, 1, &id, NULL, NULL, &code);
    return opencl_status(code, "clCreateContext");
}

static ag_status fail_with_log(cl_program program, cl_device_id id, const char *name)
{
    size_t bytes = 0;
    cl.GetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        cl.GetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    host_set_error(AG_ERR_COMPILE, "%s for %s:\n%s", host->error_message(), name, log ? log : "");
    free(log);
    return AG_ERR_COMPILE;
}

ag_status opencl_build(cl_program program, cl_device_id id, const char *name, const char *options)
{
    ag_status status = CL_CALL(BuildProgram, program, 1, &id, options, NULL, NULL);
    if (status == AG_ERR_DEVICE)
        status = fail_with_log(program, id, name);
    if (status != AG_OK)
        cl.ReleaseProgram(program);
    return status;
}
