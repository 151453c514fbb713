/* NVRTC, the CUDA Toolkit's compiler. */
#include "compilers.h"
#include "toolkit.h"

#include <stdio.h>

#define NO_CONTRACTION "--fmad=false"

/* NVRTC opens this by its bare name, and does not look beside itself; but it finds it if it is
 * already open. If this fails, the loader's path may still have it. */
static void open_builtins(const cuda_compiler *nvrtc, const library *beside)
{
    char soname[64];
    snprintf(soname, sizeof soname, "libnvrtc-builtins.so.%d.%d", nvrtc->major, nvrtc->minor);
    library_search search = {"nvrtc", .sonames = {soname}, .remedy = "NVRTC is incomplete"};
    search_add_beside(&search, beside);
    library builtins;
    library_find(&search, &builtins);
}

static ag_status compile(const cuda_compiler *nvrtc, cuda_target target, const char *source,
                         ag_binary *binary)
{
    compiler_api api = nvrtc->common;
    if (target.is_ptx) {
        api.code_size = nvrtc->call.ptx_size;
        api.code = nvrtc->call.ptx;
    }
    char architecture[64];
    /* sm_90a adds Hopper's matrix instructions, and runs on every card that sm_90 does. */
    snprintf(architecture, sizeof architecture, "--gpu-architecture=%s%d%s",
             target_prefix(target.is_ptx), target.capability,
             target.capability == 90 && !target.is_ptx ? "a" : "");

    /* From 12.9 NVRTC has a cache, which doubles ours and starts the driver. */
    bool has_cache = nvrtc->major > 12 || nvrtc->minor >= 9;
    const char *options[] = {architecture, NO_CONTRACTION, "--no-cache"};
    return compiler_build(&api, source, has_cache ? 3 : 2, options, binary);
}

ag_status nvrtc_load(int major, cuda_compiler *nvrtc)
{
    library lib;
    TRY(open_component(NVRTC, major, &lib));
    TRY(bind_compiler_api(&lib, &nvrtc->common));
    TRY(bind_nvrtc_api(&lib, &nvrtc->call));

    int code = nvrtc->call.version(&nvrtc->major, &nvrtc->minor);
    if (code == 0)
        code = nvrtc->call.architecture_count(&nvrtc->architecture_count);
    if (nvrtc->architecture_count > MAX_ARCHITECTURES)
        return FAIL(AG_ERR_UNSUPPORTED, "%s builds for too many cards to list", lib.file);
    if (code == 0)
        code = nvrtc->call.architectures(nvrtc->architectures);
    TRY(compiler_check(&nvrtc->common, code, "say which cards it builds for"));
    snprintf(nvrtc->name, sizeof nvrtc->name, "NVRTC %d.%d", nvrtc->major, nvrtc->minor);
    nvrtc->options = NO_CONTRACTION;
    nvrtc->compile = compile;
    open_builtins(nvrtc, &lib);
    return AG_OK;
}
