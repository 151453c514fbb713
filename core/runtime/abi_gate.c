#include "abi_gate.h"

#include "core/shared/macros.h"

/* The size that a job had when `field` was its last. Later fields never go in its padding. */
#define SIZE_WITH(type, field)                                                                     \
    ((offsetof(type, field) + sizeof(((type *)0)->field) + _Alignof(type) - 1) / _Alignof(type) *  \
     _Alignof(type))

/* A released row never changes. To let plugins take something new, raise AG_PLUGIN_ABI and add one.
 */
static const abi_limits versions[] = {
    [1] = {.op = AG_OP_RIGHT_SHIFT,
           .dtype = AG_C128,
           .reduction = AG_REDUCE_ARGMAX,
           .fft_kind = AG_FFT_TO_REAL,
           .routine = AG_ROUTINE_EIG,
           .distribution = AG_DISTRIBUTION_INTEGERS,
           .job_bytes = {[AG_DOMAIN_ELEMENTWISE] = SIZE_WITH(ag_elementwise_job, finish),
                         [AG_DOMAIN_MATMUL] = SIZE_WITH(ag_matmul_job, allow_tf32),
                         [AG_DOMAIN_FFT] = SIZE_WITH(ag_fft_job, input_step),
                         [AG_DOMAIN_LINALG] = SIZE_WITH(ag_linalg_job, info),
                         [AG_DOMAIN_SCAN] = SIZE_WITH(ag_scan_job, output),
                         [AG_DOMAIN_SORT] = SIZE_WITH(ag_sort_job, bits),
                         [AG_DOMAIN_SEARCH] = SIZE_WITH(ag_search_job, places),
                         [AG_DOMAIN_GATHER] = SIZE_WITH(ag_gather_job, wraps),
                         [AG_DOMAIN_COUNT] = SIZE_WITH(ag_count_job, totals),
                         [AG_DOMAIN_RANDOM] = SIZE_WITH(ag_random_job, output),
                         [AG_DOMAIN_DCT] = SIZE_WITH(ag_dct_job, scale),
                         [AG_DOMAIN_CONVOLVE] = SIZE_WITH(ag_convolve_job, output),
                         [AG_DOMAIN_FILTER] = SIZE_WITH(ag_filter_job, output)}},
};
_Static_assert(ARRAY_LENGTH(versions) == AG_PLUGIN_ABI + 1, "each ABI version needs its row");

#define TYPE_ID(ID, ...) AG_##ID,
static const ag_dtype all_types[] = {AG_TYPES(TYPE_ID)};
#undef TYPE_ID

const abi_limits *abi_limits_of(uint32_t version)
{
    return &versions[version];
}

static bool allows_program(const abi_limits *limits, ag_program program)
{
    for (int i = 0; i < program.count; i++)
        if (program.nodes[i].op > limits->op || program.nodes[i].dtype > limits->dtype)
            return false;
    return true;
}

/* Every input's type is that of a node, or int64. */
static bool allows_elementwise(const abi_limits *limits, const ag_elementwise_job *job)
{
    bool knows_every_node =
        limits->op == AG_OP_COUNT - 1 && limits->dtype == all_types[ARRAY_LENGTH(all_types) - 1];
    return job->reduction <= limits->reduction &&
           (knows_every_node ||
            (allows_program(limits, job->map) && allows_program(limits, job->finish)));
}

static bool allows_values(const abi_limits *limits, ag_domain domain, const void *job)
{
#define KNOWS(limit, type, field) (((const type *)job)->field <= limits->limit)
    switch (domain) {
    case AG_DOMAIN_ELEMENTWISE:
        return allows_elementwise(limits, job);
    case AG_DOMAIN_MATMUL:
        return KNOWS(dtype, ag_matmul_job, a.dtype) && KNOWS(dtype, ag_matmul_job, c.dtype);
    case AG_DOMAIN_FFT:
        return KNOWS(dtype, ag_fft_job, dtype) && KNOWS(fft_kind, ag_fft_job, kind);
    case AG_DOMAIN_LINALG:
        return KNOWS(dtype, ag_linalg_job, a.dtype) && KNOWS(routine, ag_linalg_job, routine);
    case AG_DOMAIN_SCAN:
        return KNOWS(dtype, ag_scan_job, dtype) && KNOWS(reduction, ag_scan_job, combine);
    case AG_DOMAIN_SORT:
        return KNOWS(dtype, ag_sort_job, dtype);
    case AG_DOMAIN_SEARCH:
        return KNOWS(dtype, ag_search_job, dtype);
    case AG_DOMAIN_GATHER:
        return KNOWS(dtype, ag_gather_job, source.dtype);
    case AG_DOMAIN_COUNT:
        return KNOWS(dtype, ag_count_job, dtype);
    case AG_DOMAIN_RANDOM:
        return KNOWS(dtype, ag_random_job, dtype) &&
               KNOWS(distribution, ag_random_job, distribution);
    case AG_DOMAIN_DCT:
        return KNOWS(dtype, ag_dct_job, dtype);
    case AG_DOMAIN_CONVOLVE:
        return KNOWS(dtype, ag_convolve_job, dtype);
    case AG_DOMAIN_FILTER:
        return KNOWS(dtype, ag_filter_job, dtype);
    case AG_DOMAIN_SCATTER:
        return KNOWS(dtype, ag_scatter_job, values.dtype) &&
               KNOWS(reduction, ag_scatter_job, combine);
    case AG_DOMAIN_COMPACT:
        return KNOWS(dtype, ag_compact_job, dtype);
    }
#undef KNOWS
    return false;
}

bool abi_allows(const abi_limits *limits, ag_domain domain, const void *job)
{
    const unsigned char *bytes = job;
    for (size_t i = limits->job_bytes[domain]; i < *(const size_t *)job; i++)
        if (bytes[i])
            return false;
    return allows_values(limits, domain, job);
}
