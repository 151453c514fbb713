#include "modules.h"

#include "grid.h"
#include "host_build.h"
#include "memory.h"
#include "programs.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ARGUMENT_BYTES = 4096, ARGUMENT_ALIGNMENT = 16, MAX_GROUP_DEPTH = 64 };

struct kernel {
    tracked handle;
    char *name;
    unsigned max_group_size;
    const standin_signature *signature;
    standin_state *state;
    kernel *next;
};

struct module {
    tracked handle;
    kernel *kernels; /* by name, so that both vendors' code gives the same host source */
    size_t kernel_count;
};

typedef struct launch {
    const kernel *kernel;
    standin_triple group_count, group_size;
    _Alignas(ARGUMENT_ALIGNMENT) char arguments[MAX_ARGUMENT_BYTES +
                                                STANDIN_MAX_PARAMETERS * ARGUMENT_ALIGNMENT];
} launch;

void module_add_kernel(struct module *m, const char *name, size_t name_length,
                       unsigned max_group_size)
{
    kernel *k = handle_create("kernel", sizeof *k), **place = &m->kernels;
    k->name = text_of("%.*s", (int)name_length, name);
    k->max_group_size = max_group_size;
    while (*place && strcmp((*place)->name, k->name) < 0)
        place = &(*place)->next;
    k->next = *place;
    *place = k;
    m->kernel_count++;
}

static void build_kernels(struct module *m, const char *source)
{
    char *list = allocate(1);
    for (const kernel *k = m->kernels; k; k = k->next) {
        char *longer = text_of("%s STANDIN_KERNEL(%s)", list, k->name);
        free(list);
        list = longer;
    }
    standin_describe_function *describe = build_for_host(source, list);
    free(list);
    if (!m->kernels)
        return;

    HOLD_LOCK;
    standin_signature *signatures = allocate(m->kernel_count * sizeof *signatures);
    standin_state *state = describe(signatures);
    for (kernel *k = m->kernels; k; k = k->next) {
        k->signature = signatures++;
        k->state = state;
    }
}

outcome module_load(const void *code, code_reader *read, struct module **loaded)
{
    size_t bytes = code_size(code);
    char *source = source_of_code(code, bytes);
    if (!source)
        return BAD_IMAGE;
    struct module *m = handle_create("module", sizeof *m);
    outcome result = read(m, code, bytes);
    if (result == DONE) {
        build_kernels(m, source);
        *loaded = m;
    }
    free(source);
    return result;
}

outcome module_find_kernel(struct module *m, const char *name, kernel **found)
{
    ENSURE(handle_check_current(m, "module"));
    kernel *k = m->kernels;
    while (k && strcmp(k->name, name) != 0)
        k = k->next;
    *found = k;
    return k ? DONE : NOT_FOUND;
}

static size_t slot_bytes(const kernel *k, int parameter)
{
    size_t bytes = k->signature->parameters[parameter].bytes;
    return (bytes + ARGUMENT_ALIGNMENT - 1) / ARGUMENT_ALIGNMENT * ARGUMENT_ALIGNMENT;
}

/* Points `arguments` into the launch, and turns each device address into the host's view of it. */
static outcome unpack(int device, launch *l, void **arguments, device_address *buffers)
{
    const kernel *k = l->kernel;
    char *slot = l->arguments;
    for (int i = 0; i < k->signature->parameter_count; slot += slot_bytes(k, i++)) {
        arguments[i] = slot;
        if (k->signature->parameters[i].is_pointer)
            memcpy(&buffers[i], slot, sizeof buffers[i]);
        if (!buffers[i])
            continue;
        char *view = memory_view(device, buffers[i], 1);
        if (!view)
            return complain(FAULT, "%s: argument %d is freed, or is no memory of this device",
                            k->name, i);
        memcpy(slot, &view, sizeof view);
    }
    return DONE;
}

static outcome run_launch(int device, void *data)
{
    launch *l = data;
    const kernel *k = l->kernel;
    void *arguments[STANDIN_MAX_PARAMETERS];
    device_address buffers[STANDIN_MAX_PARAMETERS] = {0};
    ENSURE(unpack(device, l, arguments, buffers));

    k->state->group_count = l->group_count;
    k->state->group_size = l->group_size;
    k->state->wave_size = wave_size_of(device);
    const char *trouble = run_grid(k->state, k->signature, arguments);
    if (trouble)
        return complain(FAULT, "%s, group %u, thread %u: %s", k->name, k->state->group.x,
                        k->state->thread.x, trouble);
    for (int i = 0; i < k->signature->parameter_count; i++)
        if (buffers[i] && !memory_red_zones_intact(buffers[i]))
            return complain(FAULT, "%s wrote just outside argument %d", k->name, i);
    return DONE;
}

static outcome check_sizes(const kernel *k, standin_triple count, standin_triple size)
{
    double threads = (double)size.x * size.y * size.z;
    if (threads == 0 || threads > k->max_group_size || size.z > MAX_GROUP_DEPTH)
        return complain(BAD_LAUNCH, "%s takes groups of 1 to %u threads, not %u x %u x %u", k->name,
                        k->max_group_size, size.x, size.y, size.z);
    if (!count.x || !count.y || !count.z || count.x > INT32_MAX || count.y > UINT16_MAX ||
        count.z > UINT16_MAX)
        return complain(BAD_LAUNCH, "%s cannot have a grid of %u x %u x %u groups", k->name,
                        count.x, count.y, count.z);
    return DONE;
}

outcome kernel_launch(kernel *k, struct stream *s, const launch_request *request)
{
    ENSURE(handle_check_current(k, "kernel"));
    ENSURE(check_sizes(k, request->group_count, request->group_size));
    if (request->extra || request->dynamic_local_bytes)
        return complain(NOT_SUPPORTED,
                        "%s: packed arguments and dynamic local memory are not modelled", k->name);

    launch l = {k, request->group_count, request->group_size, {0}};
    size_t used = 0, total = 0;
    for (int i = 0; i < k->signature->parameter_count; used += slot_bytes(k, i++)) {
        size_t bytes = k->signature->parameters[i].bytes;
        total += bytes;
        if (total > MAX_ARGUMENT_BYTES)
            return complain(BAD_VALUE, "%s has over %d bytes of arguments", k->name,
                            MAX_ARGUMENT_BYTES);
        memcpy(l.arguments + used, request->arguments[i], bytes);
    }
    return stream_enqueue(s, run_launch, &l, offsetof(launch, arguments) + used);
}
