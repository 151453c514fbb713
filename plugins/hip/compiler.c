/* hiprtc, and comgr, which knows what it can build for. */
#include "plugins/common/vendor/compiler.h"
#include "api.h"
#include "rocm.h"

#include <stdio.h>
#include <string.h>

#define OPTIMISE "-O3"
#define NO_CONTRACTION "-ffp-contract=off"

DEFINE_API(comgr_api, COMGR_FUNCTIONS)

static compiler_api hiprtc;
static comgr_api comgr;
static char compiler_version[96];

/* Until ROCm 7 the runtime holds hiprtc too, and before 5.3 only the runtime does. */
static ag_status open_hiprtc(library *lib)
{
    library_search search = {"hiprtc", .sonames = {rocm.generation->hiprtc},
                             .remedy = "hiprtc, which compiles kernels, was not found beside the "
                                       "HIP runtime: install it from the same ROCm"};
    search_add_beside(&search, &rocm.runtime);
    ag_status status = library_find(&search, lib);
    if (status == AG_OK || rocm.generation->major >= 7 || host->is_disabled(search.name, false))
        return status;
    *lib = rocm.runtime;
    return AG_OK;
}

static ag_status open_comgr(const library *beside, library *lib)
{
    enum { FIRST_WITH_COMGR_3 = 60400000 };
    static const char *const sonames[] = {"libamd_comgr.so.2", "libamd_comgr.so.3"};
    bool newer = rocm.version >= FIRST_WITH_COMGR_3;
    library_search search = {"hiprtc", .sonames = {sonames[newer], sonames[!newer]},
                             .remedy = "comgr, which hiprtc needs, was not found: install it from "
                                       "the same ROCm as the HIP runtime"};
    search_add_beside(&search, beside);
    if (library_find(&search, lib) == AG_OK)
        return AG_OK;
    search_add_folder(&search, ON_LOADER_PATH);
    return library_find(&search, lib);
}

static ag_status load_compiler(void)
{
    library hiprtc_library, comgr_library;
    TRY(rocm_require());
    TRY(open_hiprtc(&hiprtc_library));
    TRY(bind_compiler_api(&hiprtc_library, &hiprtc));
    TRY(open_comgr(&hiprtc_library, &comgr_library));
    /* hiprtc's own version number does not change between releases. */
    snprintf(compiler_version, sizeof compiler_version,
             "hiprtc of HIP %d " OPTIMISE " " NO_CONTRACTION, rocm.version);
    return bind_comgr_api(&comgr_library, &comgr);
}

static lazy compiler_loaded = LAZY(load_compiler);

ag_status vendor_compiler_version(const char **version)
{
    TRY(lazy_require(&compiler_loaded));
    *version = compiler_version;
    return AG_OK;
}

/* comgr also lists names such as gfx11-generic, which hiprtc cannot build for. */
static bool names_processor(const char *target)
{
    return strncmp(target, "gfx", 3) == 0 &&
           target[3 + strspn(target + 3, "0123456789abcdef")] == '\0';
}

/* hiprtc ends the process when it is given any other target. */
static bool is_known(const char *target)
{
    size_t count = 0;
    if (comgr.target_count(&count) != 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *name = NULL; /* "amdgcn-amd-amdhsa--gfx90a" */
        const char *dashes = comgr.target_name(i, &name) == 0 ? strstr(name, "--") : NULL;
        if (dashes && strcmp(dashes + 2, target) == 0)
            return true;
    }
    return false;
}

ag_status vendor_compile(const char *target, const char *source, ag_binary *binary)
{
    if (!names_processor(target))
        return FAIL(AG_ERR_ARGUMENT, "'%s' is not a HIP target, such as gfx90a", target);
    TRY(lazy_require(&compiler_loaded));
    if (!is_known(target))
        return FAIL(AG_ERR_UNSUPPORTED,
                    "the hiprtc of ROCm %d.%d cannot build for %s: install a ROCm that knows this "
                    "card",
                    rocm.version / 10000000, rocm.version / 100000 % 100, target);

    char architecture[64];
    snprintf(architecture, sizeof architecture, "--offload-arch=%s", target);
    const char *options[] = {architecture, OPTIMISE, NO_CONTRACTION};

    /* The compiler keeps its options in globals. */
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_at_a_time);
    ag_status status = compiler_build(&hiprtc, source, ARRAY_LENGTH(options), options, binary);
    pthread_mutex_unlock(&one_at_a_time);
    return status;
}
