#include "builtin.h"

#include "module.h"
#include "plugins/common/host.h"
#include "plugins/cpu/threads.h"

#include <string.h>

/* For kernels/dialect.h. */
/* In the usual model each worker would get them from malloc, and with them a heap that takes 64 MiB
 * of address space. */
__attribute__((tls_model("initial-exec"))) _Thread_local uint32_t ag_host_group_id,
    ag_host_group_count;

_Atomic bool builtin_uses_avx2;

ag_status builtin_module(const char *name, void **module)
{
#ifdef __x86_64__
    builtin_uses_avx2 = __builtin_cpu_supports("avx2") && !host->is_disabled("avx2", false);
#endif
#define MODULE_ROW(name) {#name, name##_kernels},
    static const struct {
        const char *name;
        const builtin_kernel *kernels;
    } modules[] = {BUILTIN_MODULES(MODULE_ROW)};
#undef MODULE_ROW
    for (size_t i = 0; i < ARRAY_LENGTH(modules); i++) {
        if (strcmp(modules[i].name, name) == 0) {
            *module = (void *)modules[i].kernels;
            return AG_OK;
        }
    }
    return AG_DECLINED;
}

ag_status builtin_kernel_get(void *module, const char *name, void **kernel)
{
    for (builtin_kernel *candidate = module; candidate->name; candidate++) {
        if (strcmp(candidate->name, name) == 0) {
            *kernel = candidate;
            return AG_OK;
        }
    }
    return FAIL(AG_ERR_UNSUPPORTED,
                "cpu.so lacks the kernel %s; install it from the same build as portable.so", name);
}

typedef struct running_launch {
    const builtin_kernel *kernel;
    const ag_launch *launch;
} running_launch;

static void run_group(void *data, int64_t group)
{
    const running_launch *running = data;
    ag_host_group_id = (uint32_t)group;
    ag_host_group_count = running->launch->groups[0];
    running->kernel->run_group(running->launch->arguments);
}

ag_status builtin_launch(void *kernel, const ag_launch *launch)
{
    running_launch running = {kernel, launch};
    threads_run(launch->groups[0], run_group, &running);
    return AG_OK;
}
