/* Finding the CUDA Toolkit's libraries, and opening those that do maths. */
#include "toolkit.h"

#include "api.h"
#include "driver.h"
#include "plugins/common/vendor/vendor.h"

DEFINE_API(cublas_api, CUBLAS_FUNCTIONS)

/* Finding the libraries */

typedef struct family {
    int major;
    int oldest_card;
    const char *sonames[COMPONENTS];
} family;

static const family families[] = {
    {13, 75, {"libnvrtc.so.13", "libcublas.so.13", "libcufft.so.12", "libcusolver.so.12"}},
    {12, 50, {"libnvrtc.so.12", "libcublas.so.12", "libcufft.so.11", "libcusolver.so.11"}},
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

ag_status open_component(component which, int only, library *lib)
{
    static const struct {
        const char *name, *remedy;
    } about[COMPONENTS] = {
        [NVRTC] = {"nvrtc", "NVRTC, which compiles kernels, was not found: install it from a CUDA "
                            "Toolkit (12 or 13) no newer than the driver, or set CUDA_HOME"},
        [CUBLAS] = {"cublas", "cuBLAS was not found"},
        [CUFFT] = {"cufft", "cuFFT was not found"},
        [CUSOLVER] = {"cusolver", "cuSOLVER was not found"},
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

/* cuBLAS, cuSOLVER and cuFFT */

static cublas_api cublas;

/* The libraries load each other, so they keep to the family of the first. */
static ag_status open_maths(component which, library *lib)
{
    static _Atomic int major;
    TRY(open_component(which, major, lib));
    for (const family *f = families; f < families + ARRAY_LENGTH(families); f++)
        if (f->sonames[which] == lib->file)
            major = f->major;
    return AG_OK;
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

ag_status vendor_open_solver(library *lib)
{
    return open_maths(CUSOLVER, lib);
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
