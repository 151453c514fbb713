/* The packs in the plugins' folders that serve one device. */
#ifndef LOADER_PACKS_H
#define LOADER_PACKS_H

#include "core/packs/digest.h"

#include <anygpu/precompile.h>

/* Best first. Starts zeroed, and never changes once it is chosen. */
typedef struct pack_list {
    const ag_pack **packs;
    size_t count;
    size_t considered; /* of the files */
    bool has_generic;
    _Atomic bool is_chosen;
} pack_list;

struct device;

/* Fills the device's list. A file that is no use is logged, and skipped. If memory runs out the
 * list is not chosen yet, and the next call goes on with it. */
void packs_choose(struct device *d, char *const *paths, size_t path_count);

/* Loads a module from the best pack whose code for this source is whole, and the driver takes.
 * AG_DECLINED where there is none. */
ag_status packs_load(const struct device *d, digest source, void **module);

/* Whether a CUDA device's generic pack is from NVRTC and this compiler is the driver's, or the
 * other way about. */
bool packs_differ_from_compiler(const struct device *d, const char *version);

/* Fails for a module that is in no pack and may not be compiled, and names both ways out. */
ag_status packs_explain_miss(const struct device *d, const char *other_remedy, const char *detail);

#endif
