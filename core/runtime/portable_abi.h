/* What the core and portable.so share. They ship together, so none of it is stable. */
#ifndef RUNTIME_PORTABLE_ABI_H
#define RUNTIME_PORTABLE_ABI_H

#include <anygpu/plugin.h>

/* A module of kernels. The key is compared as bytes, so it must have no padding. */
typedef struct module_recipe {
    const void *key;
    size_t key_bytes;
    /* Makes the source, from the key and the device alone; the core frees it. Being compared too,
     * the function keeps the keys of different families apart. */
    ag_status (*write_source)(const void *key, const ag_device *device, char **source);
    const char *builtin; /* its name in a plugin that has it built in, or NULL */
} module_recipe;

typedef struct portable_services {
    /* Looks in memory, in the plugin, on disk, and then compiles. Kernels are never freed. */
    ag_status (*kernel_find)(ag_context *context, const module_recipe *recipe, const char *name,
                             void **kernel);
    ag_status (*launch)(ag_context *context, void *kernel, const ag_launch *launch);
    /* A small blocking copy to the device, for tables. */
    ag_status (*upload)(ag_context *context, const ag_address *to, const void *from, size_t bytes);
    /* One pointer a queue, NULL at first, which `trim` must free. */
    void **(*queue_state)(ag_context *context);
} portable_services;

typedef struct portable_tables {
    const char *version; /* must be the core's */
    /* Only the maths slots of these are used: before the device's own, and after them. */
    ag_plugin preferred, general;
    /* Frees the queue's state, and the scratch memory that it holds. */
    void (*trim)(ag_context *context);
} portable_tables;

typedef const portable_tables *portable_entry_fn(const ag_host *host,
                                                 const portable_services *services);
AG_API portable_entry_fn ag_portable_entry;

#endif
