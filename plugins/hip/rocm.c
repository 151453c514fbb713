/* AMD's runtime, libamdhip64. */
#include "rocm.h"

#include "api.h"
#include "plugins/common/vendor/runtime.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMPUTE_DEVICE "/dev/kfd"

typedef struct properties_api {
    int (*get)(void *into, int device);
    size_t architecture_offset;
} properties_api;

DEFINE_API(hip_api, HIP_FUNCTIONS)
DEFINE_BINDER(bind_rocm5_properties, properties_api, ROCM5_PROPERTY_FUNCTIONS)
DEFINE_BINDER(bind_rocm6_properties, properties_api, ROCM6_PROPERTY_FUNCTIONS)

static const rocm_generation generations[MAX_SONAMES] = {
    {7, "libamdhip64.so.7", "libhiprtc.so.7", {"libhipblas.so.3"}},
    {6, "libamdhip64.so.6", "libhiprtc.so.6", {"libhipblas.so.2"}},
    {5, "libamdhip64.so.5", "libhiprtc.so.5", {"libhipblas.so.1", "libhipblas.so.0"}},
};

static hip_api hip;
static properties_api properties;

rocm_installation rocm;

/* Starting */

static ag_status open_runtime(void)
{
    library_search search = {"libamdhip64", .remedy = "ROCm's HIP runtime was not found: install "
                                                      "ROCm 5, 6 or 7, or set ROCM_PATH"};
    for (size_t i = 0; i < ARRAY_LENGTH(generations); i++)
        search.sonames[i] = generations[i].runtime;
    search_add_folder(&search, ON_LOADER_PATH);
    search_add_variable(&search, "ROCM_PATH", "lib");
    search_add_folder(&search, "/opt/rocm/lib");
    TRY(library_find(&search, &rocm.runtime));

    rocm.generation = generations;
    while (rocm.generation->runtime != rocm.runtime.file)
        rocm.generation++;
    return AG_OK;
}

static ag_status bind_properties(void)
{
    properties.architecture_offset = ROCM6_ARCHITECTURE_OFFSET;
    if (bind_rocm6_properties(&rocm.runtime, &properties) == AG_OK)
        return AG_OK;
    properties.architecture_offset = ROCM5_ARCHITECTURE_OFFSET;
    return bind_rocm5_properties(&rocm.runtime, &properties);
}

static ag_status load_runtime(void)
{
    TRY(open_runtime());
    TRY(bind_runtime_api(&rocm.runtime, &runtime));
    TRY(bind_hip_api(&rocm.runtime, &hip));
    TRY(bind_properties());
    return runtime_check(runtime.version(&rocm.version), "read its version");
}

ag_status rocm_require(void)
{
    static lazy loaded = LAZY(load_runtime);
    return lazy_require(&loaded);
}

/* Under WSL the runtime goes through /dev/dxg, and a sandbox may hide both from a runtime that
 * works, so this only explains a failure. */
static bool has_kernel_driver(void)
{
    return access(COMPUTE_DEVICE, F_OK) == 0 || access("/dev/dxg", F_OK) == 0;
}

static ag_status explain_missing_runtime(void)
{
    if (has_kernel_driver())
        return FAIL(AG_ERR_NO_DEVICE, "%s", host->error_message());
    return FAIL(AG_ERR_NO_DEVICE, "no AMD driver is installed: there is no " COMPUTE_DEVICE
                                  " and no usable libamdhip64 from ROCm 5, 6 or 7");
}

static ag_status explain_failed_start(int code)
{
    const char *cause = "it offers no GPU: see rocminfo, HIP_VISIBLE_DEVICES and the permissions "
                        "of /dev/dri/renderD*";
    if (!has_kernel_driver())
        cause = "AMD's kernel driver, amdgpu, is not loaded: there is no " COMPUTE_DEVICE;
    else if (access(COMPUTE_DEVICE, R_OK | W_OK) != 0 && errno != ENOENT)
        cause = "this user may not open " COMPUTE_DEVICE ": join the group that owns it, usually "
                "'render'";
    return FAIL(AG_ERR_NO_DEVICE, "%s is installed, but %s (HIP error %d: %s)", rocm.runtime.file,
                cause, code, vendor_take_error(code));
}

ag_status vendor_start(uint32_t *count)
{
    ag_status loaded = rocm_require();
    if (loaded != AG_OK)
        return loaded == AG_ERR_UNSUPPORTED ? explain_missing_runtime() : loaded;

    int found = 0;
    int code = runtime.init(0);
    if (code == 0)
        code = runtime.device_count(&found);
    if (code != 0 || found == 0)
        return explain_failed_start(code ? code : GPU_NO_DEVICE);
    *count = found;
    return AG_OK;
}

/* Devices */

/* Such as "gfx90a:sramecc+:xnack-". */
static ag_status read_architecture(int id, char *architecture, size_t capacity)
{
    _Alignas(max_align_t) char all[PROPERTIES_BYTES] = {0};
    TRY(runtime_check(properties.get(all, id), "read the device's properties"));
    const char *name = all + properties.architecture_offset;
    if (strncmp(name, "gfx", 3) != 0)
        return FAIL(AG_ERR_UNSUPPORTED, "%s describes its devices in an unknown layout",
                    rocm.runtime.file);
    snprintf(architecture, capacity, "%.*s", (int)capacity - 1, name);
    return AG_OK;
}

/* The "gfx90a" of that: code built without the settings runs under any. */
static ag_status read_processor(int id, char *processor, size_t capacity)
{
    TRY(read_architecture(id, processor, capacity));
    processor[strcspn(processor, ":")] = '\0';
    return AG_OK;
}

bool rocm_device_has_setting(const ag_device *device, const char *setting)
{
    bool is_real = device->memory_bytes != 0; /* else it only stands for a target */
    if (!is_real)
        return strstr(device->target, setting) != NULL;
    int id = 0, index = (int)strtol(strrchr(device->id, ':') + 1, NULL, 10);
    char architecture[sizeof device->target];
    return runtime.device_get(&id, index) == 0 &&
           read_architecture(id, architecture, sizeof architecture) == AG_OK &&
           strstr(architecture, setting);
}

/* HIP gives the 16 digits that rocminfo prints after "GPU-" as text, and other text for a card that
 * has none. ROCm before 5.2 lacks the call. */
static ag_status read_uuid(int id, ag_device *info)
{
    enum { DIGITS = 16 };
    int (*get_uuid)(void *text, int device) = NULL;
    TRY(library_bind(&rocm.runtime, &(library_symbol){"hipDeviceGetUuid", 0, true}, 1, &get_uuid));
    char text[DIGITS + 1] = "";
    if (get_uuid)
        TRY(runtime_check(get_uuid(text, id), "read the device's UUID"));
    if (strspn(text, "0123456789abcdef") == DIGITS) {
        uint64_t number = htobe64(strtoull(text, NULL, 16));
        memcpy(info->uuid, &number, sizeof number);
    }
    return AG_OK;
}

ag_status vendor_describe(int id, ag_device *info)
{
    TRY(read_uuid(id, info));
    return read_processor(id, info->target, sizeof info->target);
}

ag_status vendor_open_device(gpu_device *device)
{
    /* Older ones have the calls, but do not promise to capture modules' kernels or the libraries.
     */
    enum { FIRST_WITH_GRAPHS = 60000000 };
    char processor[64];
    TRY(read_processor(device->id, processor, sizeof processor));
    device->stages_pageable = false; /* HIP may pin it in place, and read it later */
    device->has_graphs = rocm.version >= FIRST_WITH_GRAPHS;
    return rocblas_find_kernels(processor, &device->blas_has_kernels);
}

int vendor_enter(const gpu_device *device, int *previous)
{
    int code = hip.get_device(previous);
    return code != 0 || *previous == device->id ? code : hip.set_device(device->id);
}

void vendor_leave(const gpu_device *device, int previous)
{
    if (previous != device->id)
        hip.set_device(previous);
}

/* From ROCm 7 an error stays until it is fetched, and would be blamed on a later call. */
const char *vendor_take_error(int code)
{
    hip.forget_error();
    return hip.error_text(code);
}

/* A caller's handles */

ag_status vendor_locate_stream(void *stream, int *id)
{
    if (!stream)
        return runtime_check(hip.get_device(id), "find the current device");
    *id = hip.stream_device(stream);
    return *id >= 0 ? AG_OK : FAIL(AG_ERR_ARGUMENT, "%p is not a live HIP stream", stream);
}

/* HIP has no contexts. */
ag_status vendor_check_stream(const gpu_device *device, void *stream)
{
    (void)device, (void)stream;
    return AG_OK;
}

/* Memory that the runtime does not know has no addresses. ROCm 5 calls that an invalid value. */
static ag_status look_up(const void *address, pointer_attributes *about)
{
    *about = (pointer_attributes){0};
    int code = hip.pointer_attributes(about, address);
    if (code != GPU_INVALID_VALUE)
        return runtime_check(code, "look up an address");
    hip.forget_error();
    return AG_OK;
}

bool vendor_is_pageable(const void *data)
{
    pointer_attributes about;
    return look_up(data, &about) == AG_OK && about.device_address != data && !about.host_address;
}

/* One array may lie in several mappings, so only its ends are looked up. */
ag_status vendor_check_memory(const gpu_device *device, const char *first, uint64_t bytes)
{
    pointer_attributes about;
    TRY(look_up(first, &about));
    if (about.device_address != first)
        return FAIL(AG_ERR_ARGUMENT,
                    "%p is not HIP's device, managed or pinned memory: copy it with ag_upload",
                    (const void *)first);
    if (!about.host_address && !about.is_managed && about.device != device->id)
        return FAIL(AG_ERR_ARGUMENT, "%p is in the memory of hip:%d, but the queue is on hip:%d",
                    (const void *)first, about.device, device->id);
    const char *last = first + bytes - 1;
    TRY(look_up(last, &about));
    if (about.device_address != last)
        return FAIL(AG_ERR_ARGUMENT,
                    "the array spans %" PRIu64 " bytes, but its allocation ends sooner", bytes);
    return AG_OK;
}
