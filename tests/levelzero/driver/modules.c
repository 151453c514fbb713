/* Modules, kernels and their launches. */
#include "driver.h"

#include <pthread.h>
#include <string.h>

struct _ze_module_handle_t {
    ze_context_handle_t context;
    cl_program program;
    void *spirv;
    size_t spirv_bytes;
    bool takes_large_buffers;
};

struct _ze_module_build_log_handle_t {
    const char *text;
};

typedef struct argument {
    bool is_pointer;
    size_t bytes; /* 0 until it is set */
    void *value;
    pthread_t setter;
} argument;

struct _ze_kernel_handle_t {
    ze_module_handle_t module;
    cl_kernel handle;
    size_t group_size[3];
    cl_uint argument_count;
    argument arguments[MAX_ARGUMENTS];
};

struct launch {
    struct _ze_kernel_handle_t kernel; /* a copy, in which pointers have become cl_mem */
    size_t global_size[3];
};

static void *duplicate(const void *value, size_t bytes)
{
    return memcpy(new_zeroed(bytes), value, bytes);
}

static module_source source_of(const ze_module_desc_t *desc)
{
    if (desc->format == ZE_MODULE_FORMAT_NATIVE)
        return native_unpack(desc->pInputModule, desc->inputSize);
    return (module_source){duplicate(desc->pInputModule, desc->inputSize), desc->inputSize,
                           strdup(desc->pBuildFlags ? desc->pBuildFlags : ""), true};
}

static const char *build_error(const module_source *source)
{
    REQUIRE(spirv_is_valid(source->spirv, source->bytes), RULE_KERNEL, "a module is not SPIR-V");
    if (!source->is_for_this_gpu)
        return "the native code is for another GPU";
    if (!chosen_gpu()->has_float64 && spirv_needs_float64(source->spirv, source->bytes))
        return "double is not supported on this device";
    if (memmem(source->spirv, source->bytes, "matrix_mad", strlen("matrix_mad")))
        return "PoCL has no matrix instructions";
    return "";
}

static ze_module_handle_t build(ze_context_handle_t context, const module_source *source)
{
    REQUIRE(!chosen_gpu()->has_float64 ||
                strstr(source->flags, "-fp32-correctly-rounded-divide-sqrt"),
            RULE_KERNEL, "a module is built without correctly rounded division");
    ze_module_handle_t module = new_zeroed(sizeof *module);
    module->context = context;
    module->program = spirv_build(source->spirv, source->bytes);
    module->spirv = duplicate(source->spirv, source->bytes);
    module->spirv_bytes = source->bytes;
    module->takes_large_buffers = strstr(source->flags, "-ze-opt-greater-than-4GB-buffer-required");
    return module;
}

static ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_module_desc_t *desc, ze_module_handle_t *module,
                                 ze_module_build_log_handle_t *log)
{
    (void)device;
    module_source source = source_of(desc);
    const char *error = build_error(&source);
    if (log)
        *log = duplicate(&(struct _ze_module_build_log_handle_t){error}, sizeof **log);
    if (!*error)
        *module = build(context, &source);
    free(source.spirv);
    free(source.flags);
    return *error ? ZE_RESULT_ERROR_MODULE_BUILD_FAILURE : ZE_RESULT_SUCCESS;
}

static ze_result_t get_log(ze_module_build_log_handle_t log, size_t *bytes, char *text)
{
    size_t needed = strlen(log->text) + 1;
    if (text)
        memcpy(text, log->text, *bytes < needed ? *bytes : needed);
    *bytes = needed;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_log(ze_module_build_log_handle_t log)
{
    free(log);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_kernel(ze_module_handle_t module, const ze_kernel_desc_t *desc,
                                 ze_kernel_handle_t *kernel)
{
    cl_kernel handle = clCreateKernel(module->program, desc->pKernelName, NULL);
    if (!handle)
        return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    uint64_t local_bytes = spirv_local_bytes(module->spirv, module->spirv_bytes, desc->pKernelName);
    REQUIRE(local_bytes <= LOCAL_MEMORY_BYTES, RULE_KERNEL, "%s declares %lu bytes of local memory",
            desc->pKernelName, local_bytes);

    ze_kernel_handle_t k = *kernel = new_zeroed(sizeof *k);
    k->module = module;
    k->handle = handle;
    MUST(clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &k->argument_count, NULL));
    REQUIRE(k->argument_count <= MAX_ARGUMENTS, RULE_STAND_IN, "too many arguments");
    for (cl_uint i = 0; i < k->argument_count; i++) {
        cl_kernel_arg_address_qualifier space;
        MUST(clGetKernelArgInfo(handle, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                                NULL));
        k->arguments[i].is_pointer = space != CL_KERNEL_ARG_ADDRESS_PRIVATE;
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_group_size(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z)
{
    LOCKED;
    size_t size[3] = {x, y, z}, required[3];
    MUST(clGetKernelWorkGroupInfo(kernel->handle, opencl.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                  sizeof required, required, NULL));
    if (size[0] * y * z - 1 >= MAX_GROUP_SIZE ||
        (required[0] && memcmp(size, required, sizeof size) != 0))
        return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
    memcpy(kernel->group_size, size, sizeof size);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_argument(ze_kernel_handle_t kernel, uint32_t index, size_t bytes,
                                const void *value)
{
    if (index >= kernel->argument_count)
        return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
    LOCKED;
    argument *a = &kernel->arguments[index];
    if (a->is_pointer ? bytes != sizeof(void *)
                      : clSetKernelArg(kernel->handle, index, bytes, value) != CL_SUCCESS)
        return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
    free(a->value);
    *a = (argument){a->is_pointer, bytes, duplicate(value, bytes), pthread_self()};
    return ZE_RESULT_SUCCESS;
}

static allocation *allocation_for(ze_module_handle_t module, const void *pointer)
{
    allocation *a = find_allocation(pointer, 1);
    REQUIRE(a && a->buffer && a->address == pointer, RULE_ADDRESS,
            "the kernel argument %p is not the start of a device allocation", pointer);
    REQUIRE(a->bytes <= UINT32_MAX || module->takes_large_buffers, RULE_KERNEL,
            "a buffer over 4 GiB goes to a module that was not built for one");
    return a;
}

launch *capture_launch(ze_kernel_handle_t kernel, const ze_group_count_t *groups, allocation **used)
{
    const size_t *size = kernel->group_size;
    REQUIRE(size[0], RULE_KERNEL, "a kernel is launched with no group size");
    launch *l = duplicate(&(launch){*kernel,
                                    {size[0] * groups->groupCountX, size[1] * groups->groupCountY,
                                     size[2] * groups->groupCountZ}},
                          sizeof *l);
    size_t total_bytes = 0;
    for (cl_uint i = 0; i < kernel->argument_count; i++) {
        argument *a = &l->kernel.arguments[i];
        REQUIRE(a->bytes, RULE_KERNEL, "argument %u of a kernel is not set", i);
        REQUIRE(pthread_equal(a->setter, pthread_self()), RULE_THREADS,
                "another thread set argument %u of a kernel", i);
        if (a->is_pointer)
            used[i] = allocation_for(kernel->module, *(void **)a->value);
        a->value = duplicate(a->is_pointer ? &used[i]->buffer : a->value, a->bytes);
        total_bytes += a->bytes;
    }
    REQUIRE(total_bytes <= MAX_ARGUMENT_BYTES, RULE_KERNEL, "a kernel's arguments are too large");
    return l;
}

ze_context_handle_t context_of_kernel(ze_kernel_handle_t kernel)
{
    return kernel->module->context;
}

void run_launch(const launch *l)
{
    for (cl_uint i = 0; i < l->kernel.argument_count; i++) {
        const argument *a = &l->kernel.arguments[i];
        MUST(clSetKernelArg(l->kernel.handle, i, a->bytes, a->value));
    }
    MUST(clEnqueueNDRangeKernel(opencl.queue, l->kernel.handle, 3, NULL, l->global_size,
                                l->kernel.group_size, 0, NULL, NULL));
    MUST(clFinish(opencl.queue));
}

void free_launch(launch *l)
{
    for (cl_uint i = 0; i < l->kernel.argument_count; i++)
        free(l->kernel.arguments[i].value);
    free(l);
}

EXPORT ze_result_t zeGetModuleProcAddrTable(ze_api_version_t version, ze_module_dditable_t *table)
{
    (void)version;
    table->pfnCreate = create_module;
    return ZE_RESULT_SUCCESS;
}

EXPORT ze_result_t zeGetModuleBuildLogProcAddrTable(ze_api_version_t version,
                                                    ze_module_build_log_dditable_t *table)
{
    (void)version;
    table->pfnGetString = get_log;
    table->pfnDestroy = destroy_log;
    return ZE_RESULT_SUCCESS;
}

EXPORT ze_result_t zeGetKernelProcAddrTable(ze_api_version_t version, ze_kernel_dditable_t *table)
{
    (void)version;
    table->pfnCreate = create_kernel;
    table->pfnSetGroupSize = set_group_size;
    table->pfnSetArgumentValue = set_argument;
    return ZE_RESULT_SUCCESS;
}
