/* portable.so's tables: where its kernels stand in a device's implementation list. */
#include "arrays/arrays.h"
#include "count/count.h"
#include "families.h"
#include "fused/fused.h"
#include "launch.h"
#include "routing.h"
#include "signals/signals.h"
#include "user/user.h"
#include "zeroed.h"

static bool is_eigen(const ag_linalg_job *job)
{
    return job->routine == AG_ROUTINE_EIGH || job->routine == AG_ROUTINE_SVD ||
           job->routine == AG_ROUTINE_EIG;
}

static ag_status portable_linalg(ag_context *context, const ag_linalg_job *job)
{
    return is_eigen(job) ? portable_eigen(context, job) : portable_factor(context, job);
}

/* With neither pack nor compiler, a library is better than nothing. */
static ag_status unless_unbuilt(ag_status status)
{
    return status == AG_ERR_UNSUPPORTED ? AG_DECLINED : status;
}

static ag_status preferred_matmul(ag_context *context, const ag_matmul_job *job)
{
    return unless_unbuilt(preferred_product(context, job));
}

static ag_status preferred_linalg(ag_context *context, const ag_linalg_job *job)
{
    bool wins = routing_is_long_batch(context->info, job) ||
                (is_eigen(job) ? eigen_is_preferred(context->info, job)
                               : factor_is_preferred(context, job));
    return wins ? unless_unbuilt(portable_linalg(context, job)) : AG_DECLINED;
}

static ag_status list_modules(module_visitor *visitor)
{
    TRY(elementwise_modules(visitor));
    TRY(matmul_modules(visitor));
    TRY(fft_modules(visitor));
    TRY(factor_modules(visitor));
    TRY(eigen_modules(visitor));
    TRY(arrays_modules(visitor));
    TRY(count_modules(visitor));
    return signals_modules(visitor);
}

static void trim(ag_context *context)
{
    portable_elementwise_trim(context);
    portable_fft_trim(context);
    zeroed_trim(context);
}

/* A fused job never goes to a library. */
static bool takes_ends_from_no_library(ag_domain domain)
{
    return domain != AG_DOMAIN_MATMUL && domain != AG_DOMAIN_FFT && fused_job_takes_ends(domain);
}

static portable_tables tables = {
    .version = AG_VERSION,
    .preferred = {.matmul = preferred_matmul, .fft = preferred_fft, .linalg = preferred_linalg},
    .general = {.elementwise = portable_elementwise,
                .matmul = portable_matmul,
                .fft = portable_fft,
                .linalg = portable_linalg,
                .scan = portable_scan,
                .sort = portable_sort,
                .search = portable_search,
                .gather = portable_gather,
                .count = portable_count,
                .random = portable_random,
                .dct = portable_dct,
                .convolve = portable_convolve,
                .filter = portable_filter,
                .scatter = portable_scatter,
                .compact = portable_compact},
    .trim = trim,
    .list_modules = list_modules,
    .group_plan = fused_plan,
    .group_free = fused_free,
    .group_run = fused_run,
    .group_reduce = fused_reduce,
    .job_takes_ends = fused_job_takes_ends,
    .job_plan = fused_job_plan,
    .job_free = fused_job_free,
    .job_run = fused_job_run,
    .user_module = user_module,
    .user_read = user_read,
    .user_build = user_build,
    .user_launch = user_launch,
};

const portable_tables *ag_portable_entry(const ag_host *offered, const portable_services *services)
{
    host = offered;
    core = services;
    if (host->is_disabled("preferred", false)) {
        tables.preferred = (ag_plugin){0};
        tables.job_takes_ends = takes_ends_from_no_library;
    }
    return &tables;
}
