/* hipBLAS, hipSOLVER and hipFFT. They come only from the runtime's folder: a soname does not say
 * which runtime a library links, and two runtimes share no streams or memory. */
#include "api.h"
#include "rocm.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

DEFINE_API(hipblas_api, HIPBLAS_FUNCTIONS)
DEFINE_BINDER(bind_rocm6_mixed_gemms, blas_api, ROCM6_BLAS_FUNCTIONS)

static hipblas_api hipblas;

/* Returns what glob does. */
static int seek_kernels(const char *folder, const char *subfolder, const char *processor)
{
    char pattern[2 * FOLDER_BYTES];
    snprintf(pattern, sizeof pattern, "%s%s/TensileLibrary*%s*", folder, subfolder, processor);
    glob_t matches = {0};
    int result = glob(pattern, GLOB_NOSORT, NULL, &matches);
    globfree(&matches);
    return result;
}

ag_status rocblas_find_kernels(const char *processor, bool *found)
{
    const char *chosen = getenv("ROCBLAS_TENSILE_LIBPATH"); /* as rocBLAS reads it */
    char folder[FOLDER_BYTES];
    int result = GLOB_NOMATCH;
    if (chosen) {
        result = seek_kernels(chosen, "", processor);
    } else if (library_folder(&rocm.runtime, folder, sizeof folder)) {
        result = seek_kernels(folder, "/rocblas/library", processor);
        if (result == GLOB_NOMATCH)
            result = seek_kernels(folder, "/rocblas/*/library", processor);
    }
    if (result == GLOB_NOSPACE)
        return FAIL_NO_MEMORY();
    *found = result == 0;
    if (!*found)
        host_log(AG_LOG_INFO, "hipBLAS is not used: found no rocBLAS kernels for %s", processor);
    return AG_OK;
}

ag_status vendor_open_blas(blas_library *blas)
{
    const rocm_generation *generation = rocm.generation;
    library_search search = {"hipblas",
                             true,
                             {generation->hipblas[0], generation->hipblas[1]},
                             .remedy = "hipBLAS was not found beside the HIP runtime"};
    search_add_beside(&search, &rocm.runtime);
    library lib;
    TRY(library_find(&search, &lib));

    bool old = generation->major == 5;
    *blas = (blas_library){.f16 = old ? ROCM5_BLAS_F16 : BLAS_F16,
                           .bf16 = old ? ROCM5_BLAS_BF16 : BLAS_BF16,
                           .compute_f32 = old ? ROCM5_BLAS_F32 : BLAS_COMPUTE_F32};
    TRY(bind_blas_api(&lib, &blas->call));
    if (generation->major == 6)
        TRY(bind_rocm6_mixed_gemms(&lib, &blas->call));
    return bind_hipblas_api(&lib, &hipblas);
}

/* Atomic sums would give other bits from run to run. */
int vendor_configure_blas(const gpu_queue *queue)
{
    return hipblas.set_atomics_mode(queue->blas, BLAS_NO_ATOMICS);
}

ag_status vendor_open_solver(library *lib)
{
    library_search search = {
        "hipsolver",
        true,
        {rocm.generation->major >= 7 ? "libhipsolver.so.1" : "libhipsolver.so.0"},
        .remedy = "hipSOLVER was not found beside the HIP runtime"};
    search_add_beside(&search, &rocm.runtime);
    return library_find(&search, lib);
}

ag_status vendor_open_fft(fft_api *fft)
{
    library_search search = {"hipfft",
                             true,
                             {"libhipfft.so.0"},
                             .remedy = "hipFFT was not found beside the HIP runtime"};
    search_add_beside(&search, &rocm.runtime);
    library lib;
    TRY(library_find(&search, &lib));
    return bind_fft_api(&lib, fft);
}

bool vendor_fft_spoils_input(ag_fft_kind kind)
{
    (void)kind;
    return true;
}
