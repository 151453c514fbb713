/* Choosing between a specialised kernel and bytecode, by the queue's compile policy. */
#include "bytecode.h"

#include "core/shared/hash.h"

#include <stdatomic.h>

/* Work is counted in KiB that were moved or computed. A compile takes about as long as a GPU does
 * for REPAYING_WORK, and a launch as long as it does for LAUNCH_WORK. */
enum { REPAYING_WORK = 64 << 20, LAUNCH_WORK = REPAYING_WORK / 4096 };

/* The work that recent expressions have done as bytecode: a tag in the upper half of each word, and
 * the work in the lower. A race loses a little of it, which only delays a compile. */
enum { LEDGER_ROWS = 256, LEDGER_WAYS = 4 };
static _Atomic uint64_t ledger[LEDGER_ROWS][LEDGER_WAYS];

typedef struct account {
    _Atomic uint64_t *entry;
    uint32_t tag, work;
} account;

/* A new expression takes the place of the one in its row that has done the least. */
static account find_account(const ag_context *context, const module_recipe *recipe)
{
    uint64_t hash = hash_bytes((uintptr_t)context->info, recipe->key, recipe->key_bytes);
    account found = {.tag = hash >> 32};
    uint64_t least = UINT64_MAX;
    for (int way = 0; way < LEDGER_WAYS; way++) {
        _Atomic uint64_t *entry = &ledger[hash % LEDGER_ROWS][way];
        uint64_t word = atomic_load_explicit(entry, memory_order_relaxed);
        if (word >> 32 == found.tag)
            return (account){entry, found.tag, (uint32_t)word};
        if ((uint32_t)word < least) {
            least = (uint32_t)word;
            found.entry = entry;
        }
    }
    return found;
}

/* An account that was due starts again from nothing, which frees its place. */
static void add_work(account *a, uint32_t work)
{
    uint64_t total = a->work >= REPAYING_WORK ? 0 : a->work + work;
    atomic_store_explicit(a->entry, (uint64_t)a->tag << 32 | total, memory_order_relaxed);
}

static uint32_t work_of(const generic_run *run)
{
    double work = LAUNCH_WORK + (double)run->points * run->bytes_a_point / 1024;
    return work < REPAYING_WORK ? (uint32_t)work : REPAYING_WORK;
}

/* Whether the policy would rather have bytecode than compile, given that the bytecode is ready. */
static bool can_wait(ag_context *context, const module_recipe *recipe, const generic_run *run)
{
    if (core->compile_policy(context) == AG_COMPILE_NEVER)
        return true;
    account a = find_account(context, recipe);
    add_work(&a, work_of(run));
    return a.work < REPAYING_WORK;
}

static bool has_ready_interpreter(ag_context *context, const generic_run *run)
{
    interpreter machine =
        interpreter_with(context->info, run->types, run->has_long_index, run->points);
    module_recipe recipe = interpreter_recipe(&machine);
    void *kernel;
    return core->kernel_find_ready(context, &recipe, true, BYTECODE_KERNEL, &kernel) == AG_OK;
}

bool prefers_bytecode(ag_context *context, const module_recipe *recipe, const generic_run *run)
{
    if (core->compile_policy(context) != AG_COMPILE_EAGER && has_ready_interpreter(context, run) &&
        can_wait(context, recipe, run))
        return true;
    return !core->kernel_is_available(context, recipe);
}

static bool takes_bytecode(ag_context *context, const planned_job *plan,
                           const module_recipe *recipe)
{
    const ag_elementwise_job *job = plan->job;
    generic_run run = {form_types(plan->form), plan->form->has_long_index,
                       shape_size(job->ndim, job->shape), 0};
    for (const ag_node *node = job->map.nodes; node < job->map.nodes + job->map.count; node++)
        run.bytes_a_point += node->op == AG_OP_SCALAR ? 0 : ag_type(node->dtype)->bytes;
    return prefers_bytecode(context, recipe, &run);
}

ag_status run_planned(ag_context *context, const planned_job *plan)
{
    module_recipe recipe = form_recipe(plan->form);
    void *kernel;
    ag_status status =
        core->kernel_find_ready(context, &recipe, false, SPECIALISED_KERNEL, &kernel);
    if (status == AG_DECLINED && takes_bytecode(context, plan, &recipe)) {
        core->explain(context, "bytecode");
        return bytecode_run(context, plan);
    }
    if (status == AG_DECLINED)
        status = core->kernel_find(context, &recipe, SPECIALISED_KERNEL, &kernel);
    return status == AG_OK ? launch_specialised(context, kernel, plan) : status;
}
