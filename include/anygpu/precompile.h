/* Kernels that are built ahead of their use: packs, and the disk cache.
 *
 * A pack is a file of code for one target. Those named *.agpack in the plugins' folders are used
 * before any compiler, so that a machine with a pack needs only its driver. */
#ifndef ANYGPU_PRECOMPILE_H
#define ANYGPU_PRECOMPILE_H

#include "device.h"

AG_BEGIN_DECLS

/* What goes into a pack. */
typedef struct ag_pack_recipe {
    size_t size;
    const char *backend; /* "cuda" */
    const char *target;  /* "sm_90": one that its compiler knows, or that of a device here */
    /* Texts for ag_eval, which make their own arrays: "x = empty((64, 3), float32); sin(x) * 2.5".
     * The pack gets the specialised kernels that they would run. */
    const char *const *expressions;
    size_t expression_count;
    const char *const *kernel_sources; /* each exactly as ag_kernel_create will be given it */
    size_t kernel_source_count;
    bool omit_generic; /* leaves out the generic kernels, which between them can run everything */
} ag_pack_recipe;

/* Builds a pack, taking what it can from the disk cache. Needs the back end's compiler, but no
 * device. The file appears whole or not at all. */
AG_API ag_status ag_precompile(const ag_pack_recipe *recipe, const char *path);

/* Whether the caller builds this module. It is asked of each in turn, from 0 on. */
typedef bool ag_claim_fn(void *data, size_t module);

/* Compiles the modules that `claim` takes, or all if it is NULL, into the disk cache. Most
 * compilers serve one thread at a time, so this is how processes share the work of a pack. */
AG_API ag_status ag_precompile_to_cache(const ag_pack_recipe *recipe, ag_claim_fn *claim,
                                        void *data);

/* Owned by the library. Later versions append fields. */
typedef struct ag_pack {
    size_t size;
    const char *path;
    const ag_pack_recipe *recipe; /* given to ag_precompile, builds it anew */
    const char *version;          /* of the anygpu that built it */
    const char *compiler;
    size_t module_count;
} ag_pack;

/* Reads the index of a pack from this or any earlier release. Closing NULL does nothing. */
AG_API ag_status ag_pack_open(const char *path, const ag_pack **pack);
AG_API void ag_pack_close(const ag_pack *pack);

/* Reads all of its code, and fails if any is damaged. */
AG_API ag_status ag_pack_verify(const ag_pack *pack);

/* Counts the modules that the pack's recipe has in this release, and the pack lacks. A pack with
 * any is stale, and should be rebuilt. Needs the back end's plugin, but no compiler. */
AG_API ag_status ag_pack_count_stale(const ag_pack *pack, size_t *count);

/* Lists the packs that serve a device, best first, as ag_devices lists devices; there may be none.
 * They stay open until the process ends, and must not be closed. */
AG_API ag_status ag_device_packs(const ag_device *device, const ag_pack **packs, size_t capacity,
                                 size_t *count);

/* Opens the device's compiler, and gives its name and version, which are never freed. With none,
 * fails with AG_ERR_UNSUPPORTED and says what to install. */
AG_API ag_status ag_device_compiler(const ag_device *device, const char **name);

typedef struct ag_cache_info {
    size_t size;        /* set by the caller */
    const char *folder; /* valid until the thread next asks about the cache */
    uint64_t module_count, bytes, max_bytes;
} ag_cache_info;

/* Both fail with AG_ERR_UNSUPPORTED where no folder is named, or the folder is not fit for use. One
 * that does not exist yet is empty. */
AG_API ag_status ag_cache_describe(ag_cache_info *info);
AG_API ag_status ag_cache_clear(void);

AG_END_DECLS

#endif
