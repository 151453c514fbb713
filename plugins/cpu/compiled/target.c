/* Code is built for a named level of the architecture, and not for the processor at hand, so that
 * a cache or a pack can be shared among machines. */
#include "compiled.h"

#include <stdio.h>
#include <string.h>

#define BASELINE CPU_FAMILY
#define WITH_AVX2 CPU_FAMILY "-avx2"

/* Each runs the code of those before it. */
static const struct {
    const char *name;
    const char *options[3];
} targets[] = {
    {BASELINE, {NULL}},
#ifdef __x86_64__
    {WITH_AVX2, {"-mavx2", "-mfma"}},
#define TARGET_NAMES BASELINE " " WITH_AVX2
#else
#define TARGET_NAMES BASELINE
#endif
};

/* Counts from 1; 0 for what is no target. */
static uint32_t level_of(const char *target)
{
    uint32_t level = ARRAY_LENGTH(targets);
    while (level > 0 && strcmp(targets[level - 1].name, target) != 0)
        level--;
    return level;
}

const char *target_own(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        !host->is_disabled("avx2", false))
        return WITH_AVX2;
#endif
    return BASELINE;
}

ag_status target_options(const char *target, const char *const **options)
{
    uint32_t level = level_of(target);
    if (level == 0)
        return FAIL(AG_ERR_ARGUMENT, "'%.80s' is not a CPU target; these are: " TARGET_NAMES,
                    target);
    *options = targets[level - 1].options;
    return AG_OK;
}

ag_status target_describe(const char *target, ag_device *info)
{
    const char *const *options;
    TRY(target_options(target, &options));
    snprintf(info->target, sizeof info->target, "%s", target);
    info->type = AG_DEVICE_CPU;
    info->dialect = AG_DIALECT_HOST;
    info->features = AG_FEATURE_FLOAT64 | AG_FEATURE_ROUNDED_DIVIDE_SQRT | AG_FEATURE_SUBNORMALS;
    info->max_group_size = 1;
    info->local_memory_bytes = 64 << 10; /* it lies on a thread's stack */
    info->max_argument_bytes = 4096;
    return AG_OK;
}

uint32_t target_fit(const char *target, const ag_device *device)
{
    return level_of(target) <= level_of(device->target) ? level_of(target) : 0;
}

ag_status target_names(const char **names)
{
    const char *version;
    TRY(compiler_version(&version));
    *names = TARGET_NAMES;
    return AG_OK;
}
