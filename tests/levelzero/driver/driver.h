/* A stand-in Level Zero driver, for ZE_ENABLE_ALT_DRIVERS. It runs SPIR-V on the first OpenCL
 * device, as late as the specification allows, and enforces rules.h.
 *
 * ZE_STANDIN_GPU   pvc (the default), dg2 (no float64), future (unknown to ocloc), or none
 * ZE_STANDIN_OLD   if set, a driver of API 1.3, which accepts the in-order flag and ignores it
 * ZE_STANDIN_LOST  if set, the device is lost: waits fail, and events are never ready
 * ZE_STANDIN_CACHE a folder for translated modules; required */
#ifndef DRIVER_DRIVER_H
#define DRIVER_DRIVER_H

#include "plugins/levelzero/newer_api.h"
#include "rules.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <level_zero/ze_ddi.h>
#include <stdbool.h>
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))
#define GIB ((uint64_t)1 << 30)

/* support.c */

_Noreturn void breach(rule broken, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define REQUIRE(condition, broken, ...) ((condition) ? (void)0 : breach(broken, __VA_ARGS__))
#define MUST(call) must_succeed(call, #call)
void must_succeed(cl_int code, const char *what);
void *new_zeroed(size_t bytes);
bool is_set(const char *variable);

/* One lock guards everything. This holds it to the end of the enclosing block. */
#define LOCKED __attribute__((cleanup(unlock_driver), unused)) int locked = lock_driver()
int lock_driver(void);
void unlock_driver(const int *unused);

/* What does the work. Started by the first context. */
typedef struct engine {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} engine;
extern engine opencl;
void start_engine(void);

/* devices.c */

typedef struct gpu_model {
    const char *name;
    uint32_t pci_id, core_family;
    bool has_float64; /* and correctly rounded division, as on Intel's cards */
} gpu_model;
const gpu_model *chosen_gpu(void);
ze_api_version_t api_version(void);
ze_result_t device_status(void);

#define MEMORY_BYTES (16 * GIB)
#define USUAL_BUFFER_LIMIT (4 * GIB - 8192)
/* Intel's driver takes this from its first GPU, whichever is in use. */
#define USUAL_HOST_LIMIT (GIB / 32)
enum { COMPUTE_ORDINAL = 1, MAX_GROUP_SIZE = 512, LOCAL_MEMORY_BYTES = 65536 };
/* Each launch or copy takes one tick of the timer. */
enum { TICK_NANOSECONDS = 1000000, TICK_BITS = 36 };

/* memory.c */

typedef struct allocation {
    struct allocation *next;
    ze_context_handle_t context;
    ze_device_handle_t device; /* NULL for host memory */
    char *address;
    size_t bytes;
    cl_mem buffer;   /* NULL for host memory */
    unsigned in_use; /* by commands that have not run */
} allocation;

/* The allocation that holds the range, or NULL for the application's own memory. */
allocation *find_allocation(const void *address, size_t bytes);
void copy_memory(void *to, const void *from, size_t bytes);

/* lists.c */

/* For tests that fail a wait: leaves no work behind, as a dead device does. */
EXPORT void finish_all_work(void);

/* modules.c */

enum { MAX_ARGUMENTS = 64, MAX_ARGUMENT_BYTES = 2048 };

/* A kernel with the arguments that it had when it was appended. */
typedef struct launch launch;

/* Lists the allocations that it is given in `used`, which holds MAX_ARGUMENTS. */
launch *capture_launch(ze_kernel_handle_t kernel, const ze_group_count_t *groups,
                       allocation **used);
ze_context_handle_t context_of_kernel(ze_kernel_handle_t kernel);
void run_launch(const launch *l);
void free_launch(launch *l);

/* native.c */

/* What a module is built from. The holder frees the pointers. */
typedef struct module_source {
    void *spirv;
    size_t bytes;
    char *flags;
    bool is_for_this_gpu;
} module_source;

module_source native_unpack(const void *file, size_t file_bytes);

/* spirv.c */

bool spirv_is_valid(const void *spirv, size_t bytes);
bool spirv_needs_float64(const void *spirv, size_t bytes);
/* What one kernel declares, less any padding. PoCL would count that of the whole module. */
uint64_t spirv_local_bytes(const void *spirv, size_t bytes, const char *kernel);
cl_program spirv_build(const void *spirv, size_t bytes);

#endif
