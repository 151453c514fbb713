/* The user's own kernels: checking a launch's arguments. portable.so reads the source. */
#include "core/base/number.h"
#include "core/graph/lazy.h"
#include "core/runtime/queue.h"
#include "core/shared/text.h"

#include <anygpu/kernel.h>
#include <stdlib.h>

struct ag_kernel {
    atomic_size_t references;
    ag_queue *queue;
    user_kernel built;
};

static ag_status build(ag_queue *queue, const char *source, const char *name, user_kernel *built)
{
    const ag_device *info = queue->context.info;
    if (!queue->slots->launch || info->dialect == AG_DIALECT_NONE)
        return FAIL(AG_ERR_UNSUPPORTED, "the plugin of %s runs no kernels", info->id);
    if (!queue->portable)
        return FAIL(AG_ERR_UNSUPPORTED, "kernels need portable.so: %s", portable_failure());
    TRY(queue->portable->user_read(source, name, built));
    for (int i = 0; i < built->parameter_count; i++)
        TRY(dtype_check(info, built->parameters[i].dtype));
    TRY(queue_enter(queue));
    ag_status status = queue->portable->user_build(&queue->context, source, built);
    if (status == AG_ERR_NO_MEMORY) {
        queue_reclaim(queue);
        status = queue->portable->user_build(&queue->context, source, built);
    }
    return queue_leave(queue, status);
}

ag_status ag_kernel_create(ag_queue *queue, const char *source, const char *name,
                           ag_kernel **kernel)
{
    REQUIRE(queue);
    REQUIRE(source);
    REQUIRE(name);
    REQUIRE(kernel);
    ag_kernel *k = malloc(sizeof *k);
    if (!k)
        return FAIL_NO_MEMORY();
    ag_status status = build(queue, source, name, &k->built);
    if (status != AG_OK) {
        free(k);
        return status;
    }
    atomic_init(&k->references, 1);
    k->queue = ag_queue_retain(queue);
    *kernel = k;
    return AG_OK;
}

ag_kernel *ag_kernel_retain(ag_kernel *kernel)
{
    if (kernel)
        atomic_fetch_add_explicit(&kernel->references, 1, memory_order_relaxed);
    return kernel;
}

void ag_kernel_release(ag_kernel *kernel)
{
    if (!kernel || atomic_fetch_sub_explicit(&kernel->references, 1, memory_order_acq_rel) > 1)
        return;
    ag_queue_release(kernel->queue);
    free(kernel);
}

/* A launch, but for the buffers of its arrays. */
typedef struct launch {
    const user_kernel *kernel;
    int64_t shape[USER_MAX_DIMS];
    user_argument arguments[USER_MAX_PARAMETERS];
    uint32_t has_buffer; /* a bit for each parameter */
    uint64_t bytes;      /* of all the arrays */
} launch;

typedef struct recorded_launch {
    launch launch;
    user_kernel kernel;
} recorded_launch;

/* A launch as its arguments are checked. The arrays run over the kernel's parameters. */
typedef struct call {
    launch launch;
    ag_queue *queue;
    bool is_bound[USER_MAX_PARAMETERS];
    const ag_array *arrays[USER_MAX_PARAMETERS]; /* NULL for a number */
} call;

static ag_status bind_number(const ag_number *number, ag_dtype dtype, ag_scalar *scalar)
{
    TRY(number_check(number));
    if (number->kind == AG_NUMBER_COMPLEX && !dtype_is_complex(dtype))
        return FAIL(AG_ERR_TYPE, "it is %s, but was given a complex number", ag_type(dtype)->name);
    if (!number_is_whole(number) && !dtype_is_inexact(dtype))
        return FAIL(AG_ERR_TYPE, "it is %s, but was given a real number", ag_type(dtype)->name);
    return number_to_scalar(number, dtype, scalar);
}

static ag_status bind_array(call *c, int place, const ag_array *x)
{
    const user_parameter *parameters = c->launch.kernel->parameters, *own = &parameters[place];
    if (x->dtype != own->dtype)
        return FAIL(AG_ERR_TYPE, "it points to %s, but the array is %s: cast it with ag_astype",
                    ag_type(own->dtype)->name, ag_type(x->dtype)->name);
    if (!c->queue)
        c->queue = x->queue;
    TRY(array_check_queue(x, c->queue));
    if (own->is_written && array_check_output(x, c->queue, x->dtype, x->ndim, x->shape) != AG_OK)
        return FAIL(AG_ERR_ARGUMENT, "it is not const, and %s", ag_error_message());
    for (int i = 0; own->is_written && i < c->launch.kernel->parameter_count; i++)
        if (c->arrays[i] && parameters[i].is_written && array_overlaps(x, c->arrays[i]))
            return FAIL(AG_ERR_ARGUMENT, "its array overlaps that of `%s`, and neither is const",
                        parameters[i].name);
    c->arrays[place] = x;
    return AG_OK;
}

static ag_status bind(call *c, int place, const ag_arg *arg)
{
    const user_parameter *parameter = &c->launch.kernel->parameters[place];
    if (c->is_bound[place])
        return FAIL(AG_ERR_ARGUMENT, "it was given two arguments");
    c->is_bound[place] = true;
    if (!arg->array == !arg->number)
        return FAIL(AG_ERR_ARGUMENT, "its argument must hold either an array or a number");
    if (parameter->is_array != (arg->array != NULL))
        return FAIL(AG_ERR_TYPE, "it takes %s",
                    parameter->is_array ? "an array, not a number" : "a number, not an array");
    return arg->array
               ? bind_array(c, place, arg->array)
               : bind_number(arg->number, parameter->dtype, &c->launch.arguments[place].number);
}

/* Adds the names that the kernel takes to the message. */
static ag_status fail_with_names(const user_kernel *kernel)
{
    char names[USER_MAX_PARAMETERS * (USER_NAME_BYTES + 2)] = "";
    for (int i = 0; i < kernel->parameter_count; i++)
        text_append(names, sizeof names, "%s%s", i ? ", " : "", kernel->parameters[i].name);
    return FAIL(AG_ERR_ARGUMENT, "the kernel %s takes (%s), but %s", kernel->name, names,
                ag_error_message());
}

static ag_status bind_all(call *c, int count, const ag_arg *args)
{
    const user_kernel *kernel = c->launch.kernel;
    if (count != kernel->parameter_count) {
        error_set("was given %d argument%s", count, count == 1 ? "" : "s");
        return fail_with_names(kernel);
    }
    REQUIRE(args);
    for (int i = 0; i < count; i++) {
        const char *name = args[i].name;
        int place = name ? 0 : i;
        while (name && place < count && strcmp(kernel->parameters[place].name, name) != 0)
            place++;
        if (place == count) {
            error_set("was given `%.80s`", name);
            return fail_with_names(kernel);
        }
        ag_status status = bind(c, place, &args[i]);
        if (status != AG_OK)
            return FAIL(status, "parameter `%s` of the kernel %s: %s",
                        kernel->parameters[place].name, kernel->name, ag_error_message());
    }
    return AG_OK;
}

/* A kernel's pointers never alias, which lets compilers vectorise it and load early. */
static bool needs_copy(const call *c, int place)
{
    const ag_array *x = c->arrays[place];
    for (int i = 0; i < c->launch.kernel->parameter_count; i++)
        if (i != place && c->arrays[i] && c->launch.kernel->parameters[i].is_written &&
            array_overlaps(x, c->arrays[i]) && array_is_contiguous(c->arrays[i]))
            return true;
    return !array_is_contiguous(x);
}

static ag_status enqueue(ag_queue *queue, launch *l, storage *const *storages)
{
    for (int i = 0; i < l->kernel->parameter_count; i++) {
        if (l->has_buffer >> i & 1) {
            storage_may_change(*storages);
            l->arguments[i].at.buffer = (*storages++)->memory->memory.buffer;
        }
    }
    TRY(queue_enter(queue));
    if (queue->profile)
        profile_begin(queue);
    queue->job_has_begun = false;
    ag_status status =
        queue->portable->user_launch(&queue->context, l->kernel, l->shape, l->arguments);
    if (status == AG_ERR_NO_MEMORY && !queue->job_has_begun) { /* a launch takes memory too */
        queue_reclaim(queue);
        status = queue->portable->user_launch(&queue->context, l->kernel, l->shape, l->arguments);
    }
    if (status == AG_OK && queue->trace) {
        char step[USER_NAME_BYTES + sizeof(shape_text) + 8] = "";
        text_append(step, sizeof step, "kernel %s %s", l->kernel->name,
                    shape_format(l->kernel->ndim, l->shape).text);
        queue->trace(queue->trace_data, step, "user");
    }
    if (queue->profile)
        profile_end(queue, l->bytes);
    return queue_leave(queue, status);
}

static ag_status replay_launch(ag_queue *queue, void *request, storage *const *storages)
{
    recorded_launch *recorded = request;
    recorded->launch.kernel = &recorded->kernel;
    return enqueue(queue, &recorded->launch, storages);
}

static ag_status run(graph *g, call *c)
{
    launch *l = &c->launch;
    int count = l->kernel->parameter_count, storage_count = 0;
    lazy *seen[USER_MAX_PARAMETERS];
    storage *storages[USER_MAX_PARAMETERS];
    for (int i = 0; i < count; i++)
        seen[i] = c->arrays[i] && needs_copy(c, i) ? lazy_copy(g, c->arrays[i]) : c->arrays[i];
    TRY(graph_flush(g));
    for (int i = 0; i < count; i++) {
        if (!seen[i] || !seen[i]->storage)
            continue;
        TRY(graph_settle(g, seen[i]));
        storages[storage_count++] = seen[i]->storage;
        l->arguments[i].at.offset = seen[i]->offset;
        l->has_buffer |= 1U << i;
        l->bytes += ag_array_size(seen[i]) * ag_type(seen[i]->dtype)->bytes;
    }
    TRY(c->queue->is_recording ? graph_record(g, replay_launch, &(recorded_launch){*l, *l->kernel},
                                              sizeof(recorded_launch), storage_count, storages)
                               : enqueue(c->queue, l, storages));
    for (int i = 0; i < count; i++)
        if (seen[i] != c->arrays[i] && c->launch.kernel->parameters[i].is_written)
            TRY(graph_assign(g, c->arrays[i], seen[i]));
    return AG_OK;
}

ag_status ag_kernel_launch(const ag_kernel *kernel, int ndim, const int64_t *shape, int arg_count,
                           const ag_arg *args)
{
    REQUIRE(kernel);
    const user_kernel *built = &kernel->built;
    TRY(shape_check(ndim, shape, AG_U8));
    if (ndim != built->ndim)
        return FAIL(AG_ERR_SHAPE, "the kernel %s runs over %d ax%cs, but the shape is %s",
                    built->name, built->ndim, built->ndim == 1 ? 'i' : 'e',
                    shape_format(ndim, shape).text);
    call c = {.launch.kernel = built};
    TRY(bind_all(&c, arg_count, args));
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every kernel takes an array */
    if (c.queue->device != kernel->queue->device)
        return FAIL(AG_ERR_ARGUMENT,
                    "the kernel %s was made for another device or context than its arrays' (%s): "
                    "create it with their queue",
                    built->name, c.queue->context.info->id);

    if (shape_size(ndim, shape) == 0)
        return AG_OK;
    memcpy(c.launch.shape, shape, ndim * sizeof *shape);
    graph g;
    graph_begin(&g, c.queue);
    return graph_end(&g, run(&g, &c));
}
