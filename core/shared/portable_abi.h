/* What the core and portable.so share. They ship together, so none of it is stable. */
#ifndef SHARED_PORTABLE_ABI_H
#define SHARED_PORTABLE_ABI_H

#include "group.h"
#include "user_abi.h"

#include <anygpu/plugin.h>
#include <anygpu/queue.h>

/* A module of kernels. The key is compared as bytes, so it must have no padding. */
typedef struct module_recipe {
    const void *key;
    size_t key_bytes;
    /* Makes the source, from the key and the device alone; the core frees it. Being compared too,
     * the function keeps the keys of different families apart. */
    ag_status (*write_source)(const void *key, const ag_device *device, char **source);
    const char *builtin; /* its name in a plugin that has it built in, or NULL */
    /* Whether another compiler may give other bits. Beside a generic pack from another compiler,
     * such a module is neither built nor taken from the disk cache. NULL if it has no generic form.
     */
    bool (*rounds_by_compiler)(const void *key);
} module_recipe;

/* Is shown the generic modules of a target. A recipe lasts only for the call. */
typedef struct module_visitor {
    const ag_device *target; /* as target_describe has it, so with no memory or compute units */
    ag_status (*visit)(struct module_visitor *visitor, const module_recipe *recipe);
} module_visitor;

/* What portable.so keeps for a queue: NULL at first, and freed by `trim`. */
typedef struct portable_state {
    void *fft_plans, *recent_launches;
    ag_scratch *zeroed;
} portable_state;

/* What it keeps for a device, which starts as zeros. */
typedef struct portable_device_state {
    _Atomic uint8_t unit_verdicts[2]; /* on its matrix units, in float16 and bfloat16 */
} portable_device_state;

typedef struct portable_services {
    /* Looks in memory, in the plugin, in the packs, on disk, and then compiles, if the queue's
     * policy allows. Kernels are never freed. */
    ag_status (*kernel_find)(ag_context *context, const module_recipe *recipe, const char *name,
                             void **kernel);
    /* Never opens or waits for a compiler: AG_DECLINED where it would have to. Asking again is as
     * quick as finding a kernel. A module that is not generic is sought in packs that were built
     * for expressions and, under `auto` beside a generic pack, in the disk cache. So it must give
     * the same results as the generic one. */
    ag_status (*kernel_find_ready)(ag_context *context, const module_recipe *recipe,
                                   bool is_generic, const char *name, void **kernel);
    /* Whether the module is built, or can be: if not, a generic one must serve. As quick. */
    bool (*kernel_is_available)(ag_context *context, const module_recipe *recipe);
    /* Tells of a call that ran a generic kernel for lack of this module, and took the device about
     * so long. Under `auto`, work that repeats gets its module built in the background. */
    void (*kernel_note_lack)(ag_context *context, const module_recipe *recipe, double seconds);
    /* Never the default. */
    ag_compile_policy (*compile_policy)(ag_context *context);
    ag_status (*launch)(ag_context *context, void *kernel, const ag_launch *launch);
    /* Blocking copies, for tables and for steps that run on the host. */
    ag_status (*upload)(ag_context *context, const ag_address *to, const void *from, size_t bytes);
    ag_status (*download)(ag_context *context, void *to, const ag_address *from, size_t bytes);
    /* Does not wait, so the bytes must never change. */
    ag_status (*upload_static)(ag_context *context, const ag_address *to, const void *from,
                               size_t bytes);
    /* Like the host's matmul, for a simpler routine than the caller's own. */
    ag_status (*linalg)(ag_context *context, const ag_linalg_job *job);
    /* The same for an FFT, inside another kind of job. */
    ag_status (*fft)(ag_context *context, const ag_fft_job *job);
    /* Adds static text to the implementation that a trace names for the running job, as in
     * "portable, bytecode" or "portable, iterating on the host". */
    void (*explain)(ag_context *context, const char *remark);
    portable_state *(*queue_state)(ag_context *context);
    portable_device_state *(*device_state)(ag_context *context);
} portable_services;

typedef struct portable_tables {
    const char *version; /* must be the core's */
    /* Only the maths slots of these are used: before the device's own, and after them. */
    ag_plugin preferred, general;
    /* Frees the queue's state, and the scratch memory that it holds. */
    void (*trim)(ag_context *context);
    /* Shows the modules that between them can run every job, and so make up a pack. */
    ag_status (*list_modules)(module_visitor *visitor);

    /* Fused groups. A plan serves one queue. AG_DECLINED from planning
     * says that the group's public jobs are as good; `is_one_job` tells that there is only one. */
    ag_status (*group_plan)(const ag_device *device, const group *fused, bool is_one_job,
                            group_plan **plan);
    void (*group_free)(group_plan *plan);
    /* AG_DECLINED, with nothing done, where the compile policy would rather have the public jobs.
     */
    ag_status (*group_run)(ag_context *context, group_plan *plan, const group_arguments *arguments);
    /* Runs one of those jobs that reduces, joining its terms in the plan's order, for the same
     * bits. The job is not simplified: it has the group's own reduced axes, whole. */
    ag_status (*group_reduce)(ag_context *context, const group_plan *plan,
                              const ag_elementwise_job *job);

    /* Fused jobs. Planning clears the ends that it does not take, and declines if that is all. The
     * plan serves one queue. It owns `order`, which is NULL or the plan that the epilogue must have
     * when it runs alone, for its sums to follow the fused kernel's. */
    bool (*job_takes_ends)(ag_domain domain);
    ag_status (*job_plan)(const ag_device *device, ag_domain domain, const void *job,
                          job_end ends[END_COUNT], job_plan **plan, group_plan **order);
    void (*job_free)(job_plan *plan);
    /* AG_DECLINED, with no output written, where the compile policy would rather have the parts run
     * one by one. Then the job runs with NULL for the ends' arguments, which gives the same bits;
     * and so does its sequel, as a job of its own. */
    ag_status (*job_run)(ag_context *context, job_plan *plan, const void *job, const void *sequel,
                         const group_arguments ends[END_COUNT]);

    /* A user's kernels. The module holds all of a text's, and its recipe points to that text. */
    module_recipe (*user_module)(const char *text);
    /* Reading fills in all but the handle, and building adds that. */
    ag_status (*user_read)(const char *text, const char *name, user_kernel *kernel);
    ag_status (*user_build)(ag_context *context, const char *text, user_kernel *kernel);
    /* The shape is not empty. */
    ag_status (*user_launch)(ag_context *context, const user_kernel *kernel, const int64_t *shape,
                             const user_argument *arguments);
} portable_tables;

typedef const portable_tables *portable_entry_fn(const ag_host *host,
                                                 const portable_services *services);
AG_API portable_entry_fn ag_portable_entry;

#endif
