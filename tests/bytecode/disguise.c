#include "disguise.h"

#include "core/shared/portable_abi.h"

#include <dlfcn.h>
#include <string.h>

AG_API disguise portable_disguise;

static const portable_services *real_services;
static const portable_tables *real_tables;
static int depth; /* of elementwise jobs */

static ag_status kernel_find_ready(ag_context *context, const module_recipe *recipe,
                                   bool is_generic, const char *name, void **kernel)
{
    if (portable_disguise.tilings_to_seek > 0 && strcmp(name, "matmul_tuned") == 0)
        return --portable_disguise.tilings_to_seek
                   ? AG_DECLINED
                   : real_services->kernel_find(context, recipe, name, kernel);
    if (is_generic)
        return portable_disguise.has_pack
                   ? real_services->kernel_find(context, recipe, name, kernel)
                   : AG_DECLINED;
    if (depth > 0 && !portable_disguise.has_compiler)
        return AG_DECLINED;
    return real_services->kernel_find_ready(context, recipe, false, name, kernel);
}

static bool kernel_is_available(ag_context *context, const module_recipe *recipe)
{
    return (depth == 0 || portable_disguise.has_compiler) &&
           real_services->kernel_is_available(context, recipe);
}

static ag_status launch(ag_context *context, void *kernel, const ag_launch *what)
{
    portable_disguise.launches++;
    return real_services->launch(context, kernel, what);
}

static ag_status elementwise(ag_context *context, const ag_elementwise_job *given)
{
    ag_elementwise_job job = *given;
    if (portable_disguise.edit && depth == 0)
        portable_disguise.edit(&job);
    if (!portable_disguise.has_compiler && depth == 0)
        real_tables->trim(context); /* or a recent launch would be repeated */
    depth++;
    ag_status status = real_tables->general.elementwise(context, &job);
    depth--;
    return status;
}

static ag_status group_run(ag_context *context, group_plan *plan, const group_arguments *arguments)
{
    if (!portable_disguise.has_compiler)
        return AG_DECLINED;
    ag_status status = real_tables->group_run(context, plan, arguments);
    portable_disguise.fused_runs += status == AG_OK;
    return status;
}

static ag_status job_run(ag_context *context, job_plan *plan, const void *job, const void *sequel,
                         const group_arguments ends[END_COUNT])
{
    if (ends && !portable_disguise.has_compiler)
        return AG_DECLINED;
    ag_status status = real_tables->job_run(context, plan, job, sequel, ends);
    portable_disguise.fused_jobs += ends && status == AG_OK;
    return status;
}

const portable_tables *ag_portable_entry(const ag_host *host, const portable_services *offered)
{
    static portable_services services;
    static portable_tables tables = {.version = "a disguise without " REAL_PORTABLE};
    void *library = dlopen(REAL_PORTABLE, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return &tables;

    real_services = offered;
    services = *offered;
    services.kernel_find_ready = kernel_find_ready;
    services.kernel_is_available = kernel_is_available;
    services.launch = launch;
    portable_entry_fn *entry;
    *(void **)&entry = dlsym(library, "ag_portable_entry");
    real_tables = entry(host, &services);
    tables = *real_tables;
    tables.general.elementwise = elementwise;
    tables.group_run = group_run;
    tables.job_run = job_run;
    return &tables;
}
