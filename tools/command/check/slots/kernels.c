/* Compiling, loading and launching, with a kernel that needs no prelude. */
#include "probe.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NVIDIA's driver reads a CUDA device's source as OpenCL C. */
#define BY_LANGUAGE(opencl, cuda) "#ifdef __OPENCL_VERSION__\n" opencl "#else\n" cuda "#endif\n"

#define CUDA_HEAD "#define GLOBAL\n#define HELPER static __device__\n"
#define OPENCL_HEAD                                                                                \
    "#pragma OPENCL FP_CONTRACT OFF\n#define GLOBAL __global\n#define HELPER static\n"

static const char *const heads[] = {
    [AG_DIALECT_HOST] = "#define GLOBAL\n#define HELPER static\n",
    [AG_DIALECT_CUDA] = BY_LANGUAGE(OPENCL_HEAD, CUDA_HEAD),
    [AG_DIALECT_HIP] = CUDA_HEAD,
    [AG_DIALECT_OPENCL] = OPENCL_HEAD,
};

static const char body[] =
    "typedef struct terms { float factor, addend; } terms;\n"
    "HELPER void run(GLOBAL float *data, unsigned first, terms t, unsigned i)\n"
    "{ data[first + i] = data[first + i] * t.factor + t.addend; }\n";

#define CUDA_ENTRY                                                                                 \
    "extern \"C\" __global__ void scale(float *data, unsigned first, terms t)\n"                   \
    "{ run(data, first, t, blockIdx.x * blockDim.x + threadIdx.x); }\n"

#define OPENCL_SIGNATURE "__kernel void scale(__global float *data, unsigned first, terms t)\n"
#define PTX_ENTRY                                                                                  \
    OPENCL_SIGNATURE "{ unsigned group; __asm__(\"mov.u32 %0, %%ctaid.x;\" : \"=r\"(group));\n"    \
                     "  run(data, first, t, group * get_local_size(0) + get_local_id(0)); }\n"

static const char *const entries[] = {
    [AG_DIALECT_HOST] =
        "void scale(unsigned group, unsigned groups, float *const *data, const unsigned *first,\n"
        "           const terms *t)\n"
        "{ if (group < groups) run(*data, *first, *t, group); }\n",
    [AG_DIALECT_CUDA] = BY_LANGUAGE(PTX_ENTRY, CUDA_ENTRY),
    [AG_DIALECT_HIP] = CUDA_ENTRY,
    [AG_DIALECT_OPENCL] = OPENCL_SIGNATURE "{ run(data, first, t, get_global_id(0)); }\n",
};

enum { GROUPS = 37, MOST_THREADS = 8, FIRST = 3, COUNT = 512 };

static void *build_kernel(const probe *p)
{
    rule("compile: builds source in the device's dialect");
    char source[1024];
    snprintf(source, sizeof source, "%s%s%s", heads[p->info.dialect], body,
             entries[p->info.dialect]);
    ag_binary binary = {0};
    CALL(p, compile, p->info.target, source, &binary);
    demand(binary.data && binary.bytes, "the binary is empty");
    void *code = memcpy(pattern(binary.bytes, 0), binary.data, binary.bytes);
    if (binary.release)
        binary.release(binary.data);

    rule("module_load, kernel_get: find a kernel, and keep no pointer into its binary");
    void *module = NULL, *kernel = NULL;
    CALL(p, module_load, p->device, code, binary.bytes, &module);
    memset(code, 0, binary.bytes);
    CALL(p, kernel_get, p->device, module, "scale", &kernel);
    return kernel;
}

/* Gives each thread an element that holds `start`. */
static void demand_scaled(const probe *p, void *kernel, float start, float factor, float addend,
                          float wanted)
{
    float before[COUNT], after[COUNT], terms[] = {factor, addend};
    uint32_t first = FIRST, threads = p->info.max_group_size < MOST_THREADS ? 1 : MOST_THREADS;
    for (int i = 0; i < COUNT; i++)
        before[i] = start;
    ag_address at = {filled_buffer(p, before, sizeof before), 0};
    void *buffer = at.buffer;
    ag_argument arguments[] = {{AG_ARGUMENT_BUFFER, sizeof buffer, &buffer},
                               {AG_ARGUMENT_VALUE, sizeof first, &first},
                               {AG_ARGUMENT_VALUE, sizeof terms, terms}};
    CALL(
        p, launch, p->queue, kernel,
        AG_OPTIONS(ag_launch, {GROUPS, 1, 1}, {threads, 1, 1}, arguments, ARRAY_LENGTH(arguments)));
    explicit_bzero(&first, sizeof first);
    explicit_bzero(terms, sizeof terms);
    CALL(p, download, p->queue, after, &at, sizeof after);
    CALL(p, queue_wait, p->queue);
    for (uint32_t i = 0; i < COUNT; i++) {
        bool is_owned = i >= FIRST && i < FIRST + GROUPS * threads;
        demand(is_owned || after[i] == start,
               "a group beyond the last ran, or an argument changed");
        demand(!is_owned || after[i] == wanted, "group %u of %d gave %g, not %g",
               (i - FIRST) / threads, GROUPS, after[i], wanted);
    }
}

/* Some drivers count a source's errors on stderr, which would look like trouble. */
static ag_status compile_mistake(const probe *p)
{
    int usual = dup(STDERR_FILENO), silent = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(silent, STDERR_FILENO);
    ag_status status =
        p->slots.compile(p->info.target, "#error planted_mistake\n", &(ag_binary){0});
    dup2(usual, STDERR_FILENO);
    close(usual);
    close(silent);
    return status;
}

void probe_kernels(const probe *p)
{
    rule("compiler_version: gives text, or AG_ERR_UNSUPPORTED and the remedy");
    const char *version = NULL;
    ag_status status = p->slots.compiler_version(&version);
    demand_status("compiler_version", status, status ? AG_ERR_UNSUPPORTED : AG_OK);
    if (status != AG_OK)
        return;
    demand(version && *version, "the text is empty");

    rule("compile: fails on bad source with AG_ERR_COMPILE and the compiler's log");
    const char *log = demand_status("compile", compile_mistake(p), AG_ERR_COMPILE);
    demand(strstr(log, "planted_mistake"), "the message lacks the log: %s", log);

    void *kernel = build_kernel(p);
    rule("launch: runs every group once, with the arguments as they were when it was called");
    demand_scaled(p, kernel, 3, 2, 1, 7);
    rule("compile: does not contract a * b + c");
    demand_scaled(p, kernel, 1 + 0x1p-13F, 1 - 0x1p-13F, -1, 0);
    if (p->info.features & AG_FEATURE_SUBNORMALS) {
        rule("compile: flushes no subnormal, as AG_FEATURE_SUBNORMALS promises");
        demand_scaled(p, kernel, FLT_MIN, 0.25F, 0, FLT_MIN / 4);
    }
}
