/* NVRTC, and the targets that it builds for. */
#include "api.h"
#include "plugins/common/vendor/compiler.h"
#include "toolkit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_CONTRACTION "--fmad=false"

enum { MAX_ARCHITECTURES = 128 };

DEFINE_API(nvrtc_api, NVRTC_FUNCTIONS)

/* Targets */

/* sm_90 is machine code, and compute_90 is PTX, which a driver finishes for its own card. */
typedef struct cuda_target {
    int capability; /* 0 for what is no target */
    bool is_ptx;
} cuda_target;

static const char *const prefixes[] = {[false] = "sm_", [true] = "compute_"};

static cuda_target read_target(const char *name)
{
    bool is_ptx = name[0] == 'c';
    size_t skipped = strlen(prefixes[is_ptx]);
    const char *digits = strncmp(name, prefixes[is_ptx], skipped) == 0 ? name + skipped : "";
    size_t length = strspn(digits, "0123456789");
    bool is_number = length >= 2 && length <= 4 && digits[0] != '0' && digits[length] == '\0';
    return (cuda_target){is_number ? (int)strtol(digits, NULL, 10) : 0, is_ptx};
}

ag_status vendor_check_target(const char *target)
{
    if (read_target(target).capability)
        return AG_OK;
    return FAIL(AG_ERR_ARGUMENT, "'%s' is not a CUDA target, such as sm_90 or compute_75", target);
}

/* Machine code also runs on the later cards of its major version, and is ready at once. */
uint32_t vendor_target_fit(const char *target, const ag_device *device)
{
    enum { ABOVE_ANY_PTX = 10000 };
    cuda_target code = read_target(target), card = read_target(device->target);
    if (code.capability > card.capability)
        return 0;
    if (code.is_ptx)
        return code.capability;
    bool same_major = code.capability && code.capability / 10 == card.capability / 10;
    return same_major ? ABOVE_ANY_PTX + code.capability : 0;
}

/* The compiler */

static struct {
    compiler_api to_cubin, to_ptx;
    nvrtc_api call;
    int major, minor;
    int architectures[MAX_ARCHITECTURES], architecture_count; /* oldest first */
    char version[64], target_names[MAX_ARCHITECTURES * sizeof " sm_1000 compute_1000"];
} nvrtc;

/* NVRTC opens this by its bare name, and does not look beside itself; but it finds it if it is
 * already open. If this fails, the loader's path may still have it. */
static void open_builtins(const library *beside)
{
    char soname[64];
    snprintf(soname, sizeof soname, "libnvrtc-builtins.so.%d.%d", nvrtc.major, nvrtc.minor);
    library_search search = {"nvrtc", .sonames = {soname}, .remedy = "NVRTC is incomplete"};
    search_add_beside(&search, beside);
    library builtins;
    library_find(&search, &builtins);
}

static void list_targets(void)
{
    for (size_t kind = 0; kind < ARRAY_LENGTH(prefixes); kind++)
        for (int i = 0; i < nvrtc.architecture_count; i++) {
            size_t used = strlen(nvrtc.target_names);
            snprintf(nvrtc.target_names + used, sizeof nvrtc.target_names - used, "%s%s%d",
                     used ? " " : "", prefixes[kind], nvrtc.architectures[i]);
        }
}

static ag_status load_nvrtc(void)
{
    library lib;
    TRY(open_component(NVRTC, 0, &lib));
    TRY(bind_compiler_api(&lib, &nvrtc.to_cubin));
    TRY(bind_nvrtc_api(&lib, &nvrtc.call));
    nvrtc.to_ptx = nvrtc.to_cubin;
    nvrtc.to_ptx.code_size = nvrtc.call.ptx_size;
    nvrtc.to_ptx.code = nvrtc.call.ptx;

    int code = nvrtc.call.version(&nvrtc.major, &nvrtc.minor);
    if (code == 0)
        code = nvrtc.call.architecture_count(&nvrtc.architecture_count);
    if (nvrtc.architecture_count > MAX_ARCHITECTURES)
        return FAIL(AG_ERR_UNSUPPORTED, "%s builds for too many cards to list", lib.file);
    if (code == 0)
        code = nvrtc.call.architectures(nvrtc.architectures);
    TRY(compiler_check(&nvrtc.to_cubin, code, "say which cards it builds for"));
    snprintf(nvrtc.version, sizeof nvrtc.version, "NVRTC %d.%d " NO_CONTRACTION, nvrtc.major,
             nvrtc.minor);
    list_targets();
    open_builtins(&lib);
    return AG_OK;
}

static lazy nvrtc_loaded = LAZY(load_nvrtc);

ag_status vendor_compiler_version(const char **version)
{
    TRY(lazy_require(&nvrtc_loaded));
    *version = nvrtc.version;
    return AG_OK;
}

ag_status vendor_target_names(const char **names)
{
    TRY(lazy_require(&nvrtc_loaded));
    *names = nvrtc.target_names;
    return AG_OK;
}

/* The newest architecture that NVRTC knows and the card can run, or 0. */
static int nearest_architecture(int capability)
{
    int nearest = 0;
    for (int i = 0; i < nvrtc.architecture_count; i++)
        if (nvrtc.architectures[i] <= capability && nvrtc.architectures[i] > nearest)
            nearest = nvrtc.architectures[i];
    return nearest;
}

ag_status vendor_compile(const char *target, const char *source, ag_binary *binary)
{
    TRY(vendor_check_target(target));
    TRY(lazy_require(&nvrtc_loaded));
    cuda_target wanted = read_target(target);
    int nearest = nearest_architecture(wanted.capability);
    if (nearest == 0)
        return FAIL(AG_ERR_UNSUPPORTED,
                    "NVRTC %d.%d no longer builds for %s: install an older CUDA Toolkit's",
                    nvrtc.major, nvrtc.minor, target);

    /* A card that NVRTC does not know gets PTX. */
    bool is_ptx = wanted.is_ptx || nearest != wanted.capability;
    char architecture[64];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=%s%d", prefixes[is_ptx],
             nearest);

    /* From 12.9 NVRTC has a cache, which doubles ours and starts the driver. */
    bool has_cache = nvrtc.major > 12 || nvrtc.minor >= 9;
    const char *options[] = {architecture, NO_CONTRACTION, "--no-cache"};
    return compiler_build(is_ptx ? &nvrtc.to_ptx : &nvrtc.to_cubin, source, has_cache ? 3 : 2,
                          options, binary);
}
