/* Finding and launching a heavy kernel with ends fused into it. */
#include "end_plan.h"

#include <stdlib.h>
#include <string.h>

const end_offer *ends_taken(const job_ends *ends, int which)
{
    return ends && ends->plan->ends[which] ? &ends->plan->ends[which]->offer : NULL;
}

const void *ends_sequel(const job_ends *ends)
{
    return ends ? ends->sequel : NULL;
}

static const end_plan *wanted_end(const job_ends *ends, unsigned wanted, int which)
{
    return ends && wanted >> which & 1 ? ends->plan->ends[which] : NULL;
}

static bool has_wanted_end(const job_ends *ends, unsigned wanted)
{
    for (int i = 0; i < END_COUNT; i++)
        if (wanted_end(ends, wanted, i))
            return true;
    return false;
}

static bool is_in_place(const end_plan *end, const ag_address *buffers)
{
    for (uint32_t written = end->written_buffers; written; written &= written - 1)
        for (int b = 0, own = __builtin_ctz(written); b < end->code->buffer_count; b++)
            if (b != own && buffers[b].buffer == buffers[own].buffer)
                return true;
    return false;
}

static void begin_key(const job_ends *ends, unsigned wanted, const module_recipe *recipe,
                      ends_key *key)
{
    memset(key, 0, sizeof *key);
    key->write_source = recipe->write_source;
    key->rounds_by_compiler = recipe->rounds_by_compiler;
    key->family_key_bytes = recipe->key_bytes;
    for (int i = 0; i < END_COUNT; i++) {
        const end_plan *end = wanted_end(ends, wanted, i);
        if (!end)
            continue;
        key->forms[i] = end->form;
        key->forms[i].is_in_place = is_in_place(end, ends->arguments[i].buffers);
    }
}

static void *recall_kernel(const job_plan *plan, const ends_key *head, const module_recipe *recipe,
                           const char *name)
{
    for (const found_kernel *f = plan->kernels; f; f = f->next)
        if (memcmp(f->key, head, sizeof *head) == 0 && strcmp(f->name, name) == 0 &&
            memcmp((const char *)f->key + sizeof *head, recipe->key, recipe->key_bytes) == 0)
            return f->kernel;
    return NULL;
}

static bool ends_round_by_compiler(const void *key)
{
    const ends_key *head = key;
    for (int i = 0; i < END_COUNT; i++) {
        const program *code = (const program *)(head->rest + program_place(head, i));
        if (head->forms[i].program_bytes && program_recipe(code).rounds_by_compiler(code))
            return true;
    }
    return head->rounds_by_compiler && head->rounds_by_compiler(head->rest);
}

/* The second kernel of a split reduction is sought too, so that the two are compiled together. */
static ag_status find_module_kernel(ag_context *context, job_plan *plan, const ends_key *key,
                                    found_kernel *found)
{
    generic_run apart = {0};
    for (int i = 0; i < END_COUNT; i++) {
        if (!key->forms[i].program_bytes)
            continue;
        const generic_run *own = &plan->ends[i]->generic;
        apart.types |= own->types;
        apart.points = max_i64(apart.points, own->points);
        apart.bytes_a_point += own->bytes_a_point;
    }
    module_recipe recipe = {key, key_bytes(key), write_ends_module, NULL, ends_round_by_compiler};
    ag_status second = plan->order && plan->order->partial_bytes
                           ? find_stage_kernels(context, plan->order)
                           : AG_OK;
    ag_status status =
        core->kernel_find_ready(context, &recipe, false, found->name, &found->kernel);
    if (status == AG_DECLINED && !prefers_bytecode(context, &recipe, &apart))
        status = core->kernel_find(context, &recipe, found->name, &found->kernel);
    return status == AG_OK ? second : status;
}

ag_status ends_find_kernel(ag_context *context, const job_ends *ends, unsigned wanted,
                           const module_recipe *recipe, const char *name, void **kernel)
{
    if (!has_wanted_end(ends, wanted))
        return core->kernel_find(context, recipe, name, kernel);
    job_plan *plan = ends->plan;
    ends_key head;
    begin_key(ends, wanted, recipe, &head);
    if ((*kernel = recall_kernel(plan, &head, recipe, name)))
        return AG_OK;

    found_kernel *found = calloc(1, sizeof *found + key_bytes(&head));
    if (!found)
        return FAIL_NO_MEMORY();
    ends_key *key = memcpy(found->key, &head, sizeof head);
    memcpy(key->rest, recipe->key, recipe->key_bytes);
    for (int i = 0; i < END_COUNT; i++)
        if (key->forms[i].program_bytes)
            memcpy(key->rest + program_place(key, i), plan->ends[i]->code,
                   key->forms[i].program_bytes);
    found->name = name;
    ag_status status = find_module_kernel(context, plan, key, found);
    if (status != AG_OK) {
        free(found);
        return status;
    }
    found->next = plan->kernels;
    plan->kernels = found;
    *kernel = found->kernel;
    return AG_OK;
}

ag_status ends_launch(ag_context *context, const job_ends *ends, unsigned wanted, void *kernel,
                      int64_t groups, uint32_t group_size, const ag_argument *arguments,
                      int argument_count)
{
    if (!has_wanted_end(ends, wanted))
        return launch_kernel(context, kernel, groups, group_size, arguments, argument_count);
    ag_argument all[MOST_OWN_ARGUMENTS + END_COUNT * (GROUP_MAX_BUFFERS + 1)];
    memcpy(all, arguments, argument_count * sizeof *all);
    for (int i = 0; i < END_COUNT; i++) {
        const end_plan *end = wanted_end(ends, wanted, i);
        if (!end)
            continue;
        all[argument_count++] =
            (ag_argument){AG_ARGUMENT_VALUE, end->parameter_bytes, end->parameters};
        for (int b = 0; b < end->code->buffer_count; b++)
            if (b != end->form.link)
                all[argument_count++] = BUFFER_ARGUMENT(ends->arguments[i].buffers[b].buffer);
        if (end->form.has_splits)
            all[argument_count++] = BUFFER_ARGUMENT(ends->partials->buffer);
    }
    return launch_kernel(context, kernel, groups, group_size, all, argument_count);
}
