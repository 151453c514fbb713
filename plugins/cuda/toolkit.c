/* The CUDA Toolkit's libraries: NVRTC, cuBLAS and cuFFT. */
#include "api.h"
#include "driver.h"
#include "plugins/common/vendor/compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_CONTRACTION "--fmad=false"

DEFINE_API(nvrtc_api, NVRTC_FUNCTIONS)
DEFINE_API(cublas_api, CUBLAS_FUNCTIONS)

/* Finding the libraries */

typedef enum component { NVRTC, CUBLAS, CUFFT, COMPONENTS } component;

typedef struct family {
    int major;
    int oldest_card;
    const char *sonames[COMPONENTS];
} family;

static const family families[] = {
    {13, 75, {"libnvrtc.so.13", "libcublas.so.13", "libcufft.so.12"}},
    {12, 50, {"libnvrtc.so.12", "libcublas.so.12", "libcufft.so.11"}},
};

/* Lists the families that the driver can run, newest first, but those that have dropped one of the
 * cards last. `only` is a major version, or 0 for any. */
static void list_sonames(component which, int only, const char **sonames)
{
    for (int dropped = 0; dropped <= 1; dropped++)
        for (const family *f = families; f < families + ARRAY_LENGTH(families); f++)
            if (f->major <= installed_driver.newest_toolkit && (!only || f->major == only) &&
                (installed_driver.oldest_card < f->oldest_card) == dropped)
                *sonames++ = f->sonames[which];
}

static ag_status open_component(component which, int only, library *lib)
{
    static const struct {
        const char *name, *remedy;
    } about[COMPONENTS] = {
        [NVRTC] = {"nvrtc", "NVRTC, which compiles kernels, was not found: install it from a CUDA "
                            "Toolkit (12 or 13) no newer than the driver, or set CUDA_HOME"},
        [CUBLAS] = {"cublas", "cuBLAS was not found"},
        [CUFFT] = {"cufft", "cuFFT was not found"},
    };
    library_search search = {about[which].name, which != NVRTC, .remedy = about[which].remedy};
    list_sonames(which, only, search.sonames);

    search_add_folder(&search, ON_LOADER_PATH);
    search_add_variable(&search, "CUDA_HOME", "lib64");
    search_add_variable(&search, "CUDA_HOME", "lib");
    search_add_variable(&search, "CUDA_PATH", "lib64");
    search_add_variable(&search, "CUDA_PATH", "lib");
    search_add_folder(&search, "/usr/local/cuda/lib64");
    return library_find(&search, lib);
}

/* NVRTC */

static struct {
    compiler_api to_cubin, to_ptx;
    nvrtc_api call;
    int major, minor;
    int architectures[128], architecture_count;
    char version[64];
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

static ag_status load_nvrtc(void)
{
    library lib;
    TRY(open_component(NVRTC, 0, &lib));
    TRY(bind_compiler_api(&lib, &nvrtc.to_cubin));
    TRY(bind_nvrtc_api(&lib, &nvrtc.call));
    nvrtc.to_ptx = nvrtc.to_cubin;
    nvrtc.to_ptx.code_size = nvrtc.call.ptx_size;
    nvrtc.to_ptx.code = nvrtc.call.ptx;

    if (nvrtc.call.version(&nvrtc.major, &nvrtc.minor) != 0 ||
        nvrtc.call.architecture_count(&nvrtc.architecture_count) != 0 ||
        nvrtc.architecture_count > (int)ARRAY_LENGTH(nvrtc.architectures) ||
        nvrtc.call.architectures(nvrtc.architectures) != 0)
        return FAIL(AG_ERR_UNSUPPORTED, "%s does not say which cards it builds for", lib.file);
    snprintf(nvrtc.version, sizeof nvrtc.version, "NVRTC %d.%d " NO_CONTRACTION, nvrtc.major,
             nvrtc.minor);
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

static ag_status parse_target(const char *target, int *capability)
{
    const char *digits = strncmp(target, "sm_", 3) == 0 ? target + 3 : "";
    size_t length = strspn(digits, "0123456789");
    if (length == 0 || length > 4 || digits[length] != '\0')
        return FAIL(AG_ERR_ARGUMENT, "'%s' is not a CUDA target, such as sm_90", target);
    *capability = (int)strtol(digits, NULL, 10);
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
    int capability = 0;
    TRY(parse_target(target, &capability));
    TRY(lazy_require(&nvrtc_loaded));
    int nearest = nearest_architecture(capability);
    if (nearest == 0)
        return FAIL(AG_ERR_UNSUPPORTED,
                    "NVRTC %d.%d no longer builds for %s: install an older CUDA Toolkit's",
                    nvrtc.major, nvrtc.minor, target);

    /* A card that NVRTC does not know gets PTX, which its driver finishes. */
    bool known = nearest == capability;
    char architecture[64];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d",
             known ? "sm" : "compute", nearest);

    /* From 12.9 NVRTC has a cache, which doubles ours and starts the driver. */
    bool has_cache = nvrtc.major > 12 || nvrtc.minor >= 9;
    const char *options[] = {architecture, NO_CONTRACTION, "--no-cache"};
    return compiler_build(known ? &nvrtc.to_cubin : &nvrtc.to_ptx, source, has_cache ? 3 : 2,
                          options, binary);
}

/* cuBLAS and cuFFT */

static cublas_api cublas;

/* The libraries load each other, so they keep to NVRTC's family where there is one. */
static ag_status open_maths(component which, library *lib)
{
    bool has_family = lazy_require(&nvrtc_loaded) == AG_OK;
    return open_component(which, has_family ? nvrtc.major : 0, lib);
}

ag_status vendor_open_blas(blas_library *blas)
{
    *blas = (blas_library){.f16 = BLAS_F16,
                           .bf16 = BLAS_BF16,
                           .compute_f32 = BLAS_COMPUTE_F32,
                           .compute_tf32 = BLAS_COMPUTE_TF32};
    library lib;
    TRY(open_maths(CUBLAS, &lib));
    TRY(bind_cublas_api(&lib, &cublas));
    return bind_blas_api(&lib, &blas->call);
}

/* A workspace of the queue's own keeps the choice of kernel, and so the bits, from depending on
 * other streams. Setting the stream would discard it. */
int vendor_configure_blas(const gpu_queue *queue)
{
    int code = cublas.set_workspace(queue->blas, queue->blas_workspace,
                                    queue->device->blas_workspace_bytes);
    return code == 0 ? cublas.set_math_mode(queue->blas, BLAS_FULL_PRECISION_SUMS) : code;
}

ag_status vendor_open_fft(fft_api *fft)
{
    library lib;
    TRY(open_maths(CUFFT, &lib));
    return bind_fft_api(&lib, fft);
}

bool vendor_fft_spoils_input(ag_fft_kind kind)
{
    return kind == AG_FFT_TO_REAL;
}
