/* cpu.so's table, and its one device. */
#include "buffers.h"
#include "compiled/compiled.h"
#include "fork.h"
#include "kernels.h"
#include "maths.h"
#include "native.h"
#include "plugins/common/guarded_slots.h"
#include "plugins/common/operands.h"
#include "queue.h"
#include "threads.h"

#include <stdio.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

static ag_status device_count(uint32_t *count)
{
    *count = 1;
    return fork_watch() ? AG_OK : FAIL_NO_MEMORY();
}

/* Leaves the name as it is where the processor does not give one. */
static void read_brand(ag_device *info)
{
#ifdef __x86_64__
    unsigned words[13] = {0};
    for (unsigned leaf = 0, *w = words; leaf < 3; leaf++, w += 4)
        if (!__get_cpuid(0x80000002 + leaf, &w[0], &w[1], &w[2], &w[3]))
            return;
    const char *brand = (const char *)words + strspn((const char *)words, " ");
    int length = (int)strlen(brand);
    while (length > 0 && brand[length - 1] == ' ')
        length--;
    if (length > 0)
        snprintf(info->name, sizeof info->name, "%.*s", length, brand);
#else
    (void)info;
#endif
}

static ag_status device_describe(uint32_t index, ag_device *info)
{
    (void)index;
    TRY(target_describe(target_own(), info));
    snprintf(info->name, sizeof info->name, CPU_FAMILY " processor");
    read_brand(info);
    info->memory_bytes = info->max_buffer_bytes = buffers_capacity();
    info->compute_units = threads_available();
    return AG_OK;
}

static ag_status device_open(uint32_t index, void **device)
{
    static char stateless;
    (void)index;
    *device = &stateless;
    return AG_OK;
}

static const char *implementation(void *device, ag_domain domain)
{
    (void)device;
    switch (domain) {
    case AG_DOMAIN_ELEMENTWISE:
        return interpreter_name();
    case AG_DOMAIN_MATMUL:
        return blas_name();
    case AG_DOMAIN_FFT:
        return fftw_name();
    case AG_DOMAIN_LINALG:
        return lapack_name();
    default:
        return NULL;
    }
}

/* Defines unforked_`function`, for a slot that may open a library or call one. */
#define UNFORKED(type, function, parameters, ...)                                                  \
    static type unforked_##function parameters                                                     \
    {                                                                                              \
        fork_hold();                                                                               \
        type result = function(__VA_ARGS__);                                                       \
        fork_allow();                                                                              \
        return result;                                                                             \
    }

/* clang-format off */
UNFORKED(const char *, implementation, (void *device, ag_domain domain), device, domain)
UNFORKED(ag_status, module_load, (void *device, const void *code, size_t bytes, void **module),
         device, code, bytes, module)
UNFORKED(ag_status, interpreter_elementwise, (ag_context *c, const ag_elementwise_job *job), c, job)
UNFORKED(ag_status, blas_matmul, (ag_context *c, const ag_matmul_job *job), c, job)
UNFORKED(ag_status, lapack_linalg, (ag_context *c, const ag_linalg_job *job), c, job)
/* clang-format on */

static ag_status queue_wait(void *queue)
{
    (void)queue;
    return AG_OK;
}

static ag_status upload(void *queue, const ag_address *to, const void *from, size_t bytes,
                        bool blocking)
{
    (void)queue, (void)blocking;
    buffer_copy(address_pointer(*to), from, bytes);
    return AG_OK;
}

static ag_status download(void *queue, void *to, const ag_address *from, size_t bytes)
{
    (void)queue;
    buffer_copy(to, address_pointer(*from), bytes);
    return AG_OK;
}

static ag_status copy(void *queue, const ag_address *to, const ag_address *from, uint64_t bytes)
{
    return download(queue, address_pointer(*to), from, bytes);
}

static const ag_plugin plugin = {
    .size = sizeof plugin,
    .abi = AG_PLUGIN_ABI,
    .device_count = device_count,
    .device_describe = device_describe,
    .device_open = device_open,
    .implementation = unforked_implementation,
    .queue_open = queue_open,
    .queue_close = queue_close,
    .queue_wait = queue_wait,
    .queue_trim = queue_trim,
    .buffer_alloc = buffer_alloc,
    .buffer_free = buffer_free,
    .upload = upload,
    .download = download,
    .copy = copy,
    .compiler_version = compiler_version,
    .compile = compiler_compile,
    .module_load = unforked_module_load,
    .module_builtin = module_builtin,
    .kernel_get = kernel_get,
    .launch = kernel_launch,
    .elementwise = unforked_interpreter_elementwise,
    .matmul = unforked_blas_matmul,
    .fft = fftw_fft,
    .linalg = unforked_lapack_linalg,
    .queue_locate = queue_locate,
    .queue_wrap = queue_wrap,
    .queue_native = queue_native,
    .buffer_native = address_native,
    .buffer_wrap = buffer_wrap,
    .target_describe = target_describe,
    .target_fit = target_fit,
    .target_names = target_names,
};

const ag_plugin *ag_plugin_entry(uint32_t abi_min, uint32_t abi_max, const ag_host *offered)
{
    return host_agree(abi_min, abi_max, offered) ? guard_slots(&plugin) : NULL;
}
