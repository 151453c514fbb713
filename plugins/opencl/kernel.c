/* Building programs with the driver's compiler, and launching their kernels. */
#include "opencl.h"

#include <stdlib.h>
#include <string.h>

enum { POCL_WIDE_GRID = 65535 }; /* threads, from which on PoCL compiles a kernel anew */

/* What `compile` hands out. While the core holds it, module_load takes its program ready-built. */
typedef struct built_program {
    struct built_program *next;
    const opencl_device *device;
    cl_program program;
    size_t bytes;
    unsigned char data[];
} built_program;

static built_program *held_programs;
static pthread_mutex_t held_lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct opencl_kernel {
    cl_kernel handle;
    pthread_mutex_t lock; /* arguments are the handle's state, from being set until the enqueue */
    atomic_bool is_compiled[2]; /* for a narrow grid, and for a wide one */
} opencl_kernel;

/* Asked for a binary, PoCL compiles every kernel for any group size, and then again at launch for
 * the real one. It has a disk cache of its own, so there the source stands for the binary. */
static bool binary_is_source(const opencl_device *device)
{
    return device->is_pocl;
}

/* Oclgrind's programs share one LLVM context, which two threads would corrupt. */
static pthread_mutex_t oclgrind_lock = PTHREAD_MUTEX_INITIALIZER;

static void enter_compiler(const opencl_device *device)
{
    if (device->is_oclgrind)
        pthread_mutex_lock(&oclgrind_lock);
}

/* Passes `status` through. */
static ag_status leave_compiler(const opencl_device *device, ag_status status)
{
    if (device->is_oclgrind)
        pthread_mutex_unlock(&oclgrind_lock);
    return status;
}

/* The target holds the driver's version. */
ag_status compiler_version(const char **version)
{
    *version = "the OpenCL driver's, " OPENCL_ROUNDED_OPTIONS;
    return AG_OK;
}

/* Releases the program if it fails. */
static ag_status build(const opencl_device *device, cl_program program)
{
    bool rounded = device->info.features & AG_FEATURE_ROUNDED_DIVIDE_SQRT;
    return opencl_build(program, device->id, device->info.name,
                        rounded ? OPENCL_ROUNDED_OPTIONS : OPENCL_OPTIONS);
}

static ag_status build_source(const opencl_device *device, const char *source, size_t length,
                              cl_program *program)
{
    cl_int code;
    *program = cl.CreateProgramWithSource(device->context, 1, &source, &length, &code);
    TRY(opencl_status(code, "clCreateProgramWithSource"));
    return build(device, *program);
}

static ag_status build_binary(const opencl_device *device, const unsigned char *data, size_t bytes,
                              cl_program *program)
{
    cl_int code;
    *program =
        cl.CreateProgramWithBinary(device->context, 1, &device->id, &bytes, &data, NULL, &code);
    TRY(opencl_status(code, "clCreateProgramWithBinary"));
    return build(device, *program);
}

static ag_status extract_binary(const opencl_device *device, cl_program program, const char *source,
                                built_program **result)
{
    size_t bytes = strlen(source);
    if (!binary_is_source(device))
        TRY(CL_CALL(GetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
    built_program *built = malloc(sizeof *built + bytes);
    if (!built)
        return FAIL_NO_MEMORY();
    *built = (built_program){.device = device, .program = program, .bytes = bytes};

    ag_status status = AG_OK;
    unsigned char *data = built->data;
    if (binary_is_source(device))
        memcpy(data, source, bytes); /* NOLINT(bugprone-not-null-terminated-result): counted */
    else
        status = CL_CALL(GetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof data, &data, NULL);
    if (status == AG_OK)
        *result = built;
    else
        free(built);
    return status;
}

static void release_binary(void *data)
{
    built_program *built = (built_program *)((char *)data - offsetof(built_program, data));
    pthread_mutex_lock(&held_lock);
    built_program **link = &held_programs;
    while (*link != built)
        link = &(*link)->next;
    *link = built->next;
    pthread_mutex_unlock(&held_lock);
    cl.ReleaseProgram(built->program);
    free(built);
}

static ag_status compile_for(const opencl_device *device, const char *source, ag_binary *binary)
{
    cl_program program;
    TRY(build_source(device, source, strlen(source), &program));
    built_program *built = NULL;
    ag_status status = extract_binary(device, program, source, &built);
    if (status != AG_OK) {
        cl.ReleaseProgram(program);
        return status;
    }
    pthread_mutex_lock(&held_lock);
    built->next = held_programs;
    held_programs = built;
    pthread_mutex_unlock(&held_lock);
    *binary = (ag_binary){built->data, built->bytes, release_binary};
    return AG_OK;
}

ag_status compile(const char *target, const char *source, ag_binary *binary)
{
    opencl_device *device;
    TRY(device_for_target(target, &device));
    enter_compiler(device);
    return leave_compiler(device, compile_for(device, source, binary));
}

/* A new reference to the program that `compile` has just made these bytes from, or NULL. They are
 * known by their address, since a driver that keeps no binaries gives none to compare. */
static cl_program find_held(const opencl_device *device, const void *data, size_t bytes)
{
    cl_program program = NULL;
    pthread_mutex_lock(&held_lock);
    for (const built_program *built = held_programs; built && !program; built = built->next)
        if (built->device == device && built->data == data && built->bytes == bytes &&
            cl.RetainProgram(built->program) == CL_SUCCESS)
            program = built->program;
    pthread_mutex_unlock(&held_lock);
    return program;
}

ag_status module_load(void *device, const void *data, size_t bytes, void **module)
{
    cl_program program = find_held(device, data, bytes);
    if (!program) {
        enter_compiler(device);
        TRY(leave_compiler(device, binary_is_source(device)
                                       ? build_source(device, data, bytes, &program)
                                       : build_binary(device, data, bytes, &program)));
    }
    *module = program;
    return AG_OK;
}

ag_status kernel_get(void *device, void *module, const char *name, void **kernel)
{
    opencl_kernel *k = calloc(1, sizeof *k);
    if (!k)
        return FAIL_NO_MEMORY();
    cl_int code;
    enter_compiler(device);
    k->handle = cl.CreateKernel(module, name, &code);
    ag_status status = leave_compiler(device, opencl_status(code, "clCreateKernel"));
    if (status != AG_OK) {
        free(k);
        return FAIL(status, "kernel %s: %s", name, host->error_message());
    }
    pthread_mutex_init(&k->lock, NULL);
    k->is_compiled[0] = k->is_compiled[1] = !((const opencl_device *)device)->is_pocl;
    *kernel = k;
    return AG_OK;
}

static ag_status enqueue(cl_command_queue queue, cl_kernel kernel, const ag_launch *launch)
{
    for (int i = 0; i < launch->argument_count; i++) {
        const ag_argument *argument = &launch->arguments[i];
        size_t bytes = argument->kind == AG_ARGUMENT_BUFFER ? sizeof(cl_mem) : argument->bytes;
        ag_status status = CL_CALL(SetKernelArg, kernel, i, bytes, argument->value);
        if (status != AG_OK)
            return FAIL(status, "kernel argument %d: %s", i, host->error_message());
    }
    size_t global[3], local[3];
    for (int d = 0; d < 3; d++) {
        local[d] = launch->group_size[d];
        global[d] = local[d] * launch->groups[d];
    }
    return CL_CALL(EnqueueNDRangeKernel, queue, kernel, 3, NULL, global, local, 0, NULL, NULL);
}

/* PoCL compiles at launch, on a thread of its own, which crashes if the process exits meanwhile. So
 * a launch that makes it compile is waited for. */
static ag_status start_launch(cl_command_queue queue, opencl_kernel *kernel,
                              const ag_launch *launch)
{
    bool is_wide = false;
    for (int d = 0; d < 3; d++)
        is_wide |= (uint64_t)launch->groups[d] * launch->group_size[d] >= POCL_WIDE_GRID;
    if (kernel->is_compiled[is_wide])
        return queue_submit(queue);
    TRY(queue_wait(queue));
    kernel->is_compiled[is_wide] = true;
    return AG_OK;
}

ag_status kernel_launch(void *queue, void *kernel, const ag_launch *launch)
{
    opencl_kernel *k = kernel;
    pthread_mutex_lock(&k->lock);
    ag_status status = enqueue(queue, k->handle, launch);
    pthread_mutex_unlock(&k->lock);
    TRY(status);
    return start_launch(queue, k, launch);
}
