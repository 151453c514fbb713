/* libnvidia-opencl, as far as compiling goes. Like the real one, it gives its functions only
 * through cl_khr_icd's table. Clang reads the source as OpenCL C, and makes the PTX. */
#include "opencl.h"

#include "tests/standins/engine/programs.h"
#include "tests/standins/engine/store.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NEWEST_FOR_CLANG = 86 };

struct _cl_platform_id {
    const cl_icd_dispatch *table;
};

struct _cl_device_id {
    int capability;
};

struct _cl_context {
    tracked handle;
    int device;
    _Atomic int programs;
};

struct _cl_program {
    cl_context context;
    char *source, *log, *ptx;
};

opencl_state standin_opencl;
static struct _cl_device_id devices[MAX_DEVICES];

static cl_int answer(const void *data, size_t bytes, size_t capacity, void *value, size_t *needed)
{
    if (needed)
        *needed = bytes;
    if (value && capacity < bytes)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, data, bytes);
    return CL_SUCCESS;
}

/* Devices and contexts */

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                           cl_device_id *ids, cl_uint *count)
{
    (void)platform, (void)type;
    *count = device_count();
    for (cl_uint i = 0; i < *count && i < capacity; i++) {
        devices[i].capability = (int)strtol(device_target((int)i) + strlen("sm_"), NULL, 10);
        ids[i] = &devices[i];
    }
    return *count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int describe_device(cl_device_id id, cl_device_info name, size_t capacity, void *value,
                              size_t *needed)
{
    cl_uint major = id->capability / 10, minor = id->capability % 10;
    char uuid[CL_UUID_SIZE_KHR];
    device_uuid((int)(id - devices), uuid);
    switch (name) {
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
        return answer(&major, sizeof major, capacity, value, needed);
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
        return answer(&minor, sizeof minor, capacity, value, needed);
    case CL_DEVICE_UUID_KHR:
        return answer(uuid, sizeof uuid, capacity, value, needed);
    case CL_DRIVER_VERSION:
        return answer("stand-in", sizeof "stand-in", capacity, value, needed);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *ids,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *code)
{
    (void)properties, (void)count, (void)notify, (void)data;
    *code = standin_opencl.is_card_full ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    if (*code != CL_SUCCESS)
        return NULL;
    cl_context context = handle_create("OpenCL context", sizeof *context);
    context->device = (int)(ids[0] - devices);
    standin_opencl.contexts_made++;
    standin_opencl.live_contexts[context->device]++;
    return context;
}

static cl_int release_context(cl_context context)
{
    if (context->programs > 0)
        complain(BAD_CONTEXT, "a program keeps its OpenCL context's memory from being freed");
    if (handle_destroy(context, "OpenCL context") != DONE)
        return CL_INVALID_CONTEXT;
    standin_opencl.live_contexts[context->device]--;
    return CL_SUCCESS;
}

/* Programs */

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *code)
{
    if (count != 1 || lengths)
        die("only a source of one C string is modelled");
    *code = handle_check(context, "OpenCL context") == DONE ? CL_SUCCESS : CL_INVALID_CONTEXT;
    if (*code != CL_SUCCESS)
        return NULL;
    cl_program p = allocate(sizeof *p);
    *p = (struct _cl_program){context, .source = text_of("%s", texts[0])};
    context->programs++;
    return p;
}

static cl_int release_program(cl_program p)
{
    p->context->programs--;
    free(p->source);
    free(p->log);
    free(p->ptx);
    free(p);
    return CL_SUCCESS;
}

/* NVIDIA's messages call the source <kernel>, and ignore its #line directives. */
static void write_input(store_key key, const char *source)
{
    char *text = text_of("#line 1 \"<kernel>\"\n%s", source);
    for (char *line = text; (line = strstr(line, "\n#line"));)
        line[1] = line[2] = '/';
    store_write(key, "cl", text, strlen(text));
    free(text);
}

static void run_clang(store_key key, const char *options)
{
    static const char script[] =
        "\"$0\" -target nvptx64-nvidia-nvcl -S -D__OPENCL_VERSION__=300 "
        "-D__NV_CL_C_VERSION=120 -Dasm=__asm__ $1 \"$2\" -o \"$3\" 2>\"$4\"";
    char *input = store_path(key, "cl"), *output = store_path(key, "output");
    char *log = store_path(key, "log");
    if (run_program((const char *[]){"sh", "-c", script, CLANG, options, input, output, log, NULL},
                    "") == 0)
        store_rename(key, "output", "ptx");
    unlink(input);
    free(input);
    free(output);
    free(log);
}

/* Clang leaves the built-in functions as calls. NVIDIA's forms of these read %envreg. */
static bool reads_launch_registers(const char *ptx)
{
    static const char *const functions[] = {"get_group_id",  "get_num_groups",
                                            "get_global_id", "get_global_size",
                                            "get_work_dim",  "get_global_offset"};
    for (size_t i = 0; i < LENGTH_OF(functions); i++)
        if (strstr(ptx, functions[i]))
            return true;
    return false;
}

static void swallow_signal(int number)
{
    (void)number;
}

static cl_int build_program(cl_program p, cl_uint count, const cl_device_id *ids,
                            const char *options, void (*notify)(cl_program, void *), void *data)
{
    (void)notify, (void)data;
    if (count != 1 || ids[0] != &devices[p->context->device])
        complain(BAD_DEVICE, "a program is built for another device than its context's");
    if (!strstr(options, "-cl-fp32-correctly-rounded-divide-sqrt"))
        complain(BAD_VALUE, "by default OpenCL only approximates division and roots");
    signal(SIGUSR2, swallow_signal); /* as LLVM may */
    standin_opencl.builds++;

    int capability = ids[0]->capability;
    char *all_options = text_of("%s -O0 -march=sm_%d", options,
                                capability < NEWEST_FOR_CLANG ? capability : NEWEST_FOR_CLANG);
    store_key key =
        key_with_words(EMPTY_KEY, (const char *[]){CLANG, all_options, p->source, NULL});
    int lock = store_lock(key);
    if (!store_has(key, "ptx")) {
        write_input(key, p->source);
        run_clang(key, all_options);
    }
    size_t bytes;
    char *ptx = store_read(key, "ptx", &bytes);
    p->log = store_read(key, "log", &bytes);
    close(lock);
    free(all_options);
    if (!ptx)
        return CL_BUILD_PROGRAM_FAILURE;

    /* The key keeps apart sources that differ only as CUDA C, which is what the host runs. */
    p->ptx = text_of("%s// %llx%s\n", ptx, (unsigned long long)key,
                     reads_launch_registers(ptx) ? " %envreg0" : "");
    keep_source(p->ptx, p->source);
    free(ptx);
    return handle_check(p->context, "OpenCL context") == DONE ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

static cl_int describe_build(cl_program p, cl_device_id id, cl_program_build_info name,
                             size_t capacity, void *value, size_t *needed)
{
    (void)id;
    if (name != CL_PROGRAM_BUILD_LOG || !p->log)
        return CL_INVALID_VALUE;
    return answer(p->log, strlen(p->log) + 1, capacity, value, needed);
}

/* Nothing promises that the binary ends in a NUL, so this one does not. */
static cl_int describe_program(cl_program p, cl_program_info name, size_t capacity, void *value,
                               size_t *needed)
{
    size_t bytes = p->ptx ? strlen(p->ptx) : 0;
    if (name == CL_PROGRAM_BINARY_SIZES)
        return answer(&bytes, sizeof bytes, capacity, value, needed);
    if (name != CL_PROGRAM_BINARIES || capacity != sizeof(char *) || !p->ptx)
        return CL_INVALID_VALUE;
    return answer(p->ptx, bytes, bytes, *(char **)value, NULL);
}

/* The way in */

static cl_int list_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    static const cl_icd_dispatch table = {
        .clGetDeviceIDs = list_devices,
        .clGetDeviceInfo = describe_device,
        .clCreateContext = create_context,
        .clReleaseContext = release_context,
        .clCreateProgramWithSource = create_program,
        .clReleaseProgram = release_program,
        .clBuildProgram = build_program,
        .clGetProgramBuildInfo = describe_build,
        .clGetProgramInfo = describe_program,
    };
    static struct _cl_platform_id platform = {&table};
    *count = 1;
    if (capacity > 0)
        platforms[0] = &platform;
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *func_name)
{
    return strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)list_platforms : NULL;
}
