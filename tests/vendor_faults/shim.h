/* Stands between a plugin and its vendor's libraries. The plugin's own objects are linked again
 * with dlsym and the allocator wrapped, so every function that it binds is one of the shim's. */
#ifndef VENDOR_FAULTS_SHIM_H
#define VENDOR_FAULTS_SHIM_H

#include "calls.h"

typedef struct vendor_call {
    char name[64];
    const vendor_library *library;
    const call_rule *rule;
} vendor_call;

typedef enum verdict { SUCCEED, RUN_OUT_OF_MEMORY, FAULT } verdict;

/* The program defines this. It is asked before each call that can fail. */
verdict shim_verdict(const vendor_call *call);

/* What the plugin holds now. */
typedef struct holdings {
    long passing_handles, lasting_handles, host_blocks;
} holdings;

holdings shim_holdings(void);

/* What the CUDA or HIP stand-in last objected to, or "". */
const char *shim_take_complaint(void);

#endif
