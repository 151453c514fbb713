/* OpenCL C to SPIR-V or native code, by Intel's offline compiler as a library. It needs no GPU. */
#include "levelzero.h"
#include "plugins/common/library.h"
#include "plugins/common/signals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* OpenCL C 3.0 fails for some GPUs, inside the compiler's own header. */
#define OPTIONS "-cl-std=CL1.2 -w"

enum { OCLOC_OUT_OF_MEMORY = -6 };

/* Kernels that need many registers then ask for this many lanes, and not 32. */
#define WIDE_OPTION " -DAG_FEWEST_LANES=16"

typedef struct ocloc_api {
    int (*invoke)(unsigned argument_count, const char **arguments, uint32_t source_count,
                  const uint8_t **sources, const uint64_t *source_bytes, const char **source_names,
                  uint32_t header_count, const uint8_t **headers, const uint64_t *header_bytes,
                  const char **header_names, uint32_t *output_count, uint8_t ***outputs,
                  uint64_t **output_bytes, char ***output_names);
    int (*free_output)(uint32_t *count, uint8_t ***data, uint64_t **bytes, char ***names);
} ocloc_api;

/* The files that a run would have written. */
typedef struct outputs {
    uint32_t count;
    uint8_t **data;
    uint64_t *bytes;
    char **names;
} outputs;

/* Guards the next three, and every run: ocloc's crash guard has one static jump buffer. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ocloc_api ocloc;
static char version_text[128]; /* empty until ocloc is open */
static char names_text[256];   /* empty until it is asked for */

static const char source_name[] = "kernel.cl";

/* `source` may be NULL. ocloc's crash handlers must be gone before the lock is dropped. */
static int run(const char **arguments, unsigned count, const char *source, outputs *out)
{
    KEEP_SIGNALS();
    const uint8_t *text = (const uint8_t *)source;
    const char *name = source_name;
    uint64_t bytes = source ? strlen(source) + 1 : 0;
    *out = (outputs){0};
    return ocloc.invoke(count, arguments, source != NULL, &text, &bytes, &name, 0, NULL, NULL, NULL,
                        &out->count, &out->data, &out->bytes, &out->names);
}

static ag_status fail_for_memory(void)
{
    return FAIL(AG_ERR_NO_MEMORY, "oclocInvoke ran out of host memory");
}

static void free_outputs(outputs *out)
{
    if (out->data)
        ocloc.free_output(&out->count, &out->data, &out->bytes, &out->names);
}

static bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

typedef struct output {
    const char *data; /* not terminated */
    int bytes;        /* 0 if there is no such output */
} output;

static output find_output(const outputs *out, const char *suffix)
{
    for (uint32_t i = 0; i < out->count; i++)
        if (ends_with(out->names[i], suffix))
            return (output){(const char *)out->data[i], (int)out->bytes[i]};
    return (output){"", 0};
}

static ag_status open_ocloc(void)
{
    static const char *const files[] = {"libocloc.so", "libocloc_legacy1.so", NULL};
    static const library_symbol symbols[] = {
        {"oclocInvoke", offsetof(ocloc_api, invoke), false},
        {"oclocFreeOutput", offsetof(ocloc_api, free_output), false},
    };
    if (version_text[0])
        return AG_OK;
    library lib;
    if (library_open("ocloc", false, files, &lib) != AG_OK)
        return FAIL(AG_ERR_UNSUPPORTED,
                    "kernels for Intel GPUs need Intel's compiler: install intel-ocloc, or Debian "
                    "12's intel-opencl-icd (%s)",
                    host->error_message());
    TRY(library_bind(&lib, symbols, ARRAY_LENGTH(symbols), &ocloc));

    const char *query[] = {"ocloc", "query", "OCL_DRIVER_VERSION"};
    outputs out;
    int code = run(query, ARRAY_LENGTH(query), NULL, &out);
    output version = find_output(&out, "OCL_DRIVER_VERSION");
    if (code != OCLOC_OUT_OF_MEMORY) /* an old ocloc does not know the query, and still compiles */
        snprintf(version_text, sizeof version_text, "ocloc " OPTIONS WIDE_OPTION " %.*s",
                 version.bytes, version.data);
    free_outputs(&out);
    return code == OCLOC_OUT_OF_MEMORY ? fail_for_memory() : AG_OK;
}

ag_status compiler_version(const char **version)
{
    pthread_mutex_lock(&lock);
    ag_status status = open_ocloc();
    pthread_mutex_unlock(&lock);
    *version = version_text;
    return status;
}

static bool knows(const gpu_family *family)
{
    const char *query[] = {"ocloc", "ids", family->listed};
    outputs out;
    int code = run(query, ARRAY_LENGTH(query), NULL, &out);
    free_outputs(&out);
    return code == 0;
}

static void list_targets(void)
{
    snprintf(names_text, sizeof names_text, TARGET_SPIRV);
    for (const gpu_family *family = gpu_families; family->name; family++) {
        size_t used = strlen(names_text);
        if (knows(family))
            snprintf(names_text + used, sizeof names_text - used, " %s", family->name);
    }
}

ag_status target_names(const char **names)
{
    pthread_mutex_lock(&lock);
    ag_status status = open_ocloc();
    if (status == AG_OK && !names_text[0])
        list_targets();
    pthread_mutex_unlock(&lock);
    *names = names_text;
    return status;
}

static ag_status copy_binary(output code, ag_binary *binary)
{
    void *data = malloc(code.bytes);
    if (!data)
        return FAIL_NO_MEMORY();
    *binary = (ag_binary){memcpy(data, code.data, code.bytes), code.bytes, free};
    return AG_OK;
}

/* The result is the output whose name has the suffix. */
static ag_status build(const char **arguments, unsigned count, const char *source,
                       const char *suffix, ag_binary *binary)
{
    outputs out;
    int code = run(arguments, count, source, &out);
    output result = find_output(&out, suffix), log = find_output(&out, "stdout.log");
    ag_status status;
    if (code == 0 && result.bytes > 0)
        status = copy_binary(result, binary);
    else if (code == OCLOC_OUT_OF_MEMORY)
        status = fail_for_memory();
    else
        status = FAIL(AG_ERR_COMPILE, "oclocInvoke failed (%d):\n%.*s", code, log.bytes, log.data);
    free_outputs(&out);
    return status;
}

static ag_status make_native(const gpu_family *family, const char *source, ag_binary *binary)
{
    if (!knows(family))
        return FAIL(AG_ERR_UNSUPPORTED, "this ocloc cannot build for %s: install a newer one",
                    family->name);
    char options[256];
    snprintf(options, sizeof options, OPTIONS " " FLAG_LARGE_BUFFERS "%s%s",
             family->has_float64 ? " -cl-" FLAG_ROUNDED : "",
             target_has_wide_registers(family->name) ? WIDE_OPTION : "");
    const char *arguments[] = {"ocloc",    "compile", "-q",      "-file",     source_name,
                               "-options", options,   "-device", family->name};
    return build(arguments, ARRAY_LENGTH(arguments), source, ".bin", binary);
}

/* `option` and `value` say what to build for, or are NULL. */
static ag_status make_spirv(const char *target, const char *source, const char *option,
                            const char *value, ag_binary *binary)
{
    const char *options = target_has_wide_registers(target) ? OPTIONS WIDE_OPTION : OPTIONS;
    const char *arguments[] = {"ocloc",     "compile",  "-q",    "-spv_only", "-file",
                               source_name, "-options", options, option,      value};
    return build(arguments, ARRAY_LENGTH(arguments) - (option ? 0 : 2), source, ".spv", binary);
}

/* SPIR-V for no GPU in particular comes first. Given one, ocloc refuses it if it is newer than
 * itself, or float64 if it only emulates that; and an old ocloc prints when it refuses. */
static ag_status compile_locked(const char *target, const char *source, ag_binary *binary)
{
    TRY(open_ocloc());
    const gpu_family *family = gpu_family_named(target);
    if (family)
        return make_native(family, source, binary);
    ag_status status = target_has_float64(target) ? make_spirv(target, source, "-internal_options",
                                                               "-cl-ext=+cl_khr_fp64", binary)
                                                  : make_spirv(target, source, NULL, NULL, binary);
    if (status != AG_ERR_COMPILE)
        return status;

    /* In case this ocloc needs one. If it fails too, the first log is the one about the source. */
    char device[sizeof((ag_device *)NULL)->target], first_failure[4096];
    const char *model = strcmp(target, TARGET_SPIRV) == 0 ? "pvc" : target;
    snprintf(device, sizeof device, "%.*s", (int)strcspn(model, "+"), model);
    snprintf(first_failure, sizeof first_failure, "%s", host->error_message());
    status = make_spirv(target, source, "-device", device, binary);
    return status == AG_ERR_COMPILE ? FAIL(status, "%s", first_failure) : status;
}

ag_status compile(const char *target, const char *source, ag_binary *binary)
{
    TRY(target_check(target));
    pthread_mutex_lock(&lock);
    ag_status status = compile_locked(target, source, binary);
    pthread_mutex_unlock(&lock);
    return status;
}
