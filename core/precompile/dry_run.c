#include "dry_run.h"

#include "core/runtime/queue.h"

#include <anygpu/array.h>
#include <anygpu/eval.h>
#include <stdlib.h>
#include <string.h>

static ag_status queue_open(void *handle, void **queue)
{
    *queue = handle;
    return AG_OK;
}

static void queue_close(void *queue)
{
    (void)queue;
}

static ag_status queue_wait(void *queue)
{
    (void)queue;
    return AG_OK;
}

/* Each buffer has a handle of its own, which tells it from the others. */
static ag_status buffer_alloc(void *handle, uint64_t bytes, void **buffer)
{
    (void)handle, (void)bytes;
    *buffer = malloc(1);
    return *buffer ? AG_OK : FAIL_NO_MEMORY();
}

static void buffer_free(void *handle, void *buffer)
{
    (void)handle;
    free(buffer);
}

static ag_status upload(void *queue, const ag_address *to, const void *from, size_t bytes,
                        bool blocking)
{
    (void)queue, (void)to, (void)from, (void)bytes, (void)blocking;
    return AG_OK;
}

/* Zeros, which as statuses say that all went well. */
static ag_status download(void *queue, void *to, const ag_address *from, size_t bytes)
{
    (void)queue, (void)from;
    memset(to, 0, bytes);
    return AG_OK;
}

static ag_status copy(void *queue, const ag_address *to, const ag_address *from, uint64_t bytes)
{
    (void)queue, (void)to, (void)from, (void)bytes;
    return AG_OK;
}

static ag_status kernel_get(void *handle, void *module, const char *name, void **kernel)
{
    (void)module, (void)name;
    *kernel = handle;
    return AG_OK;
}

static ag_status launch(void *queue, void *kernel, const ag_launch *work)
{
    (void)queue, (void)kernel, (void)work;
    return AG_OK;
}

static plugin dry_plugin = {
    .slots = {.queue_open = queue_open,
              .queue_close = queue_close,
              .queue_wait = queue_wait,
              .buffer_alloc = buffer_alloc,
              .buffer_free = buffer_free,
              .upload = upload,
              .download = download,
              .copy = copy,
              .kernel_get = kernel_get,
              .launch = launch},
};

static ag_status run_expressions(ag_queue *queue, const ag_pack_recipe *recipe)
{
    for (size_t i = 0; i < recipe->expression_count; i++) {
        ag_array *result = NULL;
        ag_status status = ag_eval(queue, recipe->expressions[i], 0, NULL, &result);
        if (status != AG_OK)
            return FAIL(status, "expression %zu of the pack: %s", i + 1, ag_error_message());
        ag_array_release(result);
    }
    return AG_OK;
}

static ag_status run_on(device *d, const ag_pack_recipe *recipe)
{
    ag_queue *queue;
    TRY(queue_open_on(d, &(ag_queue_options){.compile = AG_COMPILE_EAGER}, NULL, &queue));
    ag_status status = run_expressions(queue, recipe);
    ag_queue_release(queue);
    return status;
}

/* A target does not say how large a card is, and tiles are chosen by that too. So the work is run
 * on cards of many sizes. */
ag_status dry_run(const ag_pack_recipe *recipe, module_visitor *visitor)
{
    enum { FEWEST_UNITS = 2, MOST_UNITS = 1024 };
    device *d = calloc(1, sizeof *d);
    if (!d)
        return FAIL_NO_MEMORY();
    d->info = *visitor->target;
    d->info.memory_bytes = d->info.max_buffer_bytes = INT64_MAX;
    d->plugin = &dry_plugin;
    d->handle = d;
    d->kernels.recorder = visitor;
    ag_status status = AG_OK;
    for (uint32_t units = FEWEST_UNITS; units <= MOST_UNITS && status == AG_OK; units *= 2) {
        d->info.compute_units = units;
        status = run_on(d, recipe);
    }
    kernel_cache_forget(&d->kernels);
    free(d);
    return status;
}
