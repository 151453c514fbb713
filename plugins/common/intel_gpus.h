/* The families of Intel's GPUs, by the names of Level Zero's targets. */
#ifndef COMMON_INTEL_GPUS_H
#define COMMON_INTEL_GPUS_H

#include <stdbool.h>
#include <stdint.h>

/* A device's own target is its PCI id, as in "0x56a0", and then this if it has float64. */
#define TARGET_FLOAT64 "+fp64"

/* GPUs that run the same native code. */
typedef struct gpu_family {
    const char *name;   /* as ocloc compiles for it */
    const char *listed; /* as ocloc is asked whether it knows it */
    bool has_float64;   /* and correctly rounded division */
    bool has_xmx;       /* matrix units */
    int register_bytes; /* with 64, a thread has at least 16 lanes */
    struct {
        uint16_t first, last;
    } pci_ids[4];
} gpu_family;

extern const gpu_family gpu_families[]; /* ends with one that has no name */

/* NULL if there is none. The second also takes a device's own target. */
const gpu_family *gpu_family_named(const char *target);
const gpu_family *gpu_family_of(const char *target);

/* The PCI id in a device's own target, or -1. A simulated GPU may have the id 0. */
long gpu_pci_id_of(const char *target);

#endif
