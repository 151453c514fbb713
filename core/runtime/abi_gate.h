/* Keeps from a plugin whatever is newer than the ABI version that it agreed. */
#ifndef RUNTIME_ABI_GATE_H
#define RUNTIME_ABI_GATE_H

#include <anygpu/plugin.h>

enum { MAX_DOMAINS = 32 };

/* Where each enumeration and job ended in one version. They only grow at their end, so whatever is
 * appended lies past every earlier version's limits without being listed. */
typedef struct abi_limits {
    ag_op op;
    ag_dtype dtype;
    ag_reduction reduction;
    ag_fft_kind fft_kind;
    ag_routine routine;
    ag_distribution distribution;
    uint16_t job_bytes[MAX_DOMAINS]; /* 0 for a domain that came later */
} abi_limits;

/* For a version that the loader accepts. */
const abi_limits *abi_limits_of(uint32_t version);

/* Whether a job holds no value past the limits, and only zeros in its later fields. */
bool abi_allows(const abi_limits *limits, ag_domain domain, const void *job);

#endif
