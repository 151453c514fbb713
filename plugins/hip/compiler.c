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
static char compiler_version[96], target_names[2048];

/* Targets: a processor, and maybe settings that the code needs, as in "gfx90a:sramecc+:xnack-". */

/* hiprtc ends the process when it is given a setting that the processor lacks. */
static const struct {
    const char *on, *off;
    const char *processors[6]; /* how their names begin */
} settings[] = {
    {":sramecc+", ":sramecc-", {"gfx906", "gfx908", "gfx90a", "gfx94", "gfx95"}},
    {":xnack+", ":xnack-", {"gfx801", "gfx810", "gfx9", "gfx101"}},
};

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The length of the processor's name that a text begins with, or 0. */
static size_t processor_length(const char *text)
{
    size_t digits = begins_with(text, "gfx") ? strspn(text + 3, "0123456789abcdef") : 0;
    return digits >= 3 && digits <= 4 ? 3 + digits : 0;
}

static bool same_processor(const char *target, const char *other)
{
    size_t length = processor_length(target);
    return length && length == processor_length(other) && memcmp(target, other, length) == 0;
}

ag_status vendor_check_target(const char *target)
{
    const char *rest = target + processor_length(target);
    for (size_t i = 0; i < ARRAY_LENGTH(settings) && rest > target; i++) {
        if (!begins_with(rest, settings[i].on) && !begins_with(rest, settings[i].off))
            continue;
        const char *const *processor = settings[i].processors;
        while (*processor && !begins_with(target, *processor))
            processor++;
        if (!*processor)
            return FAIL(AG_ERR_ARGUMENT, "'%s' has a setting that its processor lacks: drop %s",
                        target,
                        begins_with(rest, settings[i].on) ? settings[i].on : settings[i].off);
        rest += strlen(settings[i].on);
    }
    if (rest > target && !*rest)
        return AG_OK;
    return FAIL(AG_ERR_ARGUMENT,
                "'%s' is not a HIP target, such as gfx90a or gfx90a:sramecc+:xnack-", target);
}

/* Code that may count on a setting is the better for it. */
uint32_t vendor_target_fit(const char *target, const ag_device *device)
{
    uint32_t fit = same_processor(target, device->target);
    for (size_t i = 0; i < ARRAY_LENGTH(settings) && fit; i++) {
        const char *needed = strstr(target, settings[i].on) ? settings[i].on : settings[i].off;
        if (strstr(target, needed))
            fit = rocm_device_has_setting(device, needed) ? fit + 1 : 0;
    }
    return fit;
}

/* The compiler */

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

/* comgr also lists names such as gfx11-generic, which hiprtc cannot build for. */
static void add_target(const char *name) /* "amdgcn-amd-amdhsa--gfx90a" */
{
    const char *dashes = strstr(name, "--");
    size_t used = strlen(target_names);
    if (dashes && processor_length(dashes + 2) == strlen(dashes + 2))
        snprintf(target_names + used, sizeof target_names - used, "%s%s", used ? " " : "",
                 dashes + 2);
}

static ag_status list_targets(void)
{
    size_t count = 0;
    const char *name = NULL;
    int code = comgr.target_count(&count);
    target_names[0] = '\0';
    for (size_t i = 0; i < count && (code = comgr.target_name(i, &name)) == 0; i++)
        add_target(name);
    if (code != 0)
        return FAIL(AG_ERR_COMPILE, "comgr could not list its targets (status %d)", code);
    return AG_OK;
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
    TRY(bind_comgr_api(&comgr_library, &comgr));
    return list_targets();
}

static lazy compiler_loaded = LAZY(load_compiler);

ag_status vendor_compiler_version(const char **version)
{
    TRY(lazy_require(&compiler_loaded));
    *version = compiler_version;
    return AG_OK;
}

ag_status vendor_target_names(const char **names)
{
    TRY(lazy_require(&compiler_loaded));
    *names = target_names;
    return AG_OK;
}

/* hiprtc ends the process when it is given any other target. */
static bool is_known(const char *target)
{
    const char *name = strstr(target_names, "gfx");
    while (name && !same_processor(target, name))
        name = strstr(name + 1, "gfx");
    return name != NULL;
}

ag_status vendor_compile(const char *target, const char *source, ag_binary *binary)
{
    TRY(vendor_check_target(target));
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
