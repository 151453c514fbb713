/* A portable.so that stands before the real one, and changes what the core tells it about packs
 * and compilers. The interpreters are then compiled as they are needed, on any device.
 *
 * Left alone it runs all elementwise work as bytecode: put its folder in ANYGPU_PLUGIN_PATH. */
#ifndef TESTS_BYTECODE_DISGUISE_H
#define TESTS_BYTECODE_DISGUISE_H

#include <anygpu/plugin.h>

/* Exported as `portable_disguise`. */
typedef struct disguise {
    bool has_pack;     /* the interpreters are ready */
    bool has_compiler; /* without one, no specialised kernel is ready or available */
    /* Unless it is 0, it counts down the tuned products that are sought, and the last is ready. */
    int tilings_to_seek;
    int launches;   /* so far */
    int fused_runs; /* of groups as their own kernels, which also need a compiler */
    int fused_jobs; /* likewise, of jobs with their ends */
    void (*edit)(ag_elementwise_job *job); /* changes each job that a test makes, if it is set */
} disguise;

#endif
