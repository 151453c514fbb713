/* A module's code, from the disk cache or from the device's compiler. */
#ifndef RUNTIME_COMPILE_H
#define RUNTIME_COMPILE_H

#include "core/shared/portable_abi.h"

struct device;

/* What is known of a device's compiler. Starts zeroed. */
typedef struct compiler_state {
    const char *_Atomic version; /* once it has been opened */
    _Atomic bool is_absent;
    const char *_Atomic noted_version; /* from the disk cache, once it has been asked; may be "" */
} compiler_state;

/* Opens the compiler, the first time. */
bool device_has_compiler(struct device *d);

/* The version under which to look in the disk cache without opening the compiler, which takes far
 * longer than a first result should: that of the last process to open it. Like a pack's, its code
 * stays right after an upgrade. NULL where there is none, or no pack to run in the meantime. */
const char *device_likely_compiler(struct device *d);

/* A module's key in the disk cache, for the caller to free, and its source, which ends the key. */
typedef struct module_text {
    char *key;
    const char *source;
} module_text;

/* With no `compiler` it opens the device's. A failure leaves the key NULL. */
ag_status module_text_write(struct device *d, const module_recipe *recipe, const char *compiler,
                            module_text *text);

/* AG_DECLINED where it is not there, or the driver refuses it. */
ag_status module_load_cached(const struct device *d, const module_text *text, void **handle);

/* Compiles, and keeps the code in the disk cache. */
ag_status module_compile(const struct device *d, const module_text *text, ag_binary *binary);

/* Loads code, then releases it and leaves it zeroed. */
ag_status module_load_binary(const struct device *d, ag_binary *binary, void **handle);

/* Whether module_load's status is a verdict on the code, and not a lack of memory or of disk. */
static inline bool is_refusal(ag_status status)
{
    return status != AG_OK && status != AG_ERR_NO_MEMORY && status != AG_ERR_FILE;
}

#endif
