/* Finding a user's kernel, and cutting its positions into launches. */
#include "user.h"

#include "../kernels/user/user_range.h"
#include "../launch.h"
#include "declaration.h"
#include "lines.h"
#include "plugins/common/operands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    X = 2,
    Y = 1,
    Z = 0,
    MAX_GROUPS_ACROSS = 65535, /* along Y and Z */
    TILE_WIDTH = 128,          /* threads along a row, where there are rows for the others */
    GROUPS_TO_FILL_UNIT = 8,
    HOST_GROUPS_PER_THREAD = 8,
    HOST_VECTOR = 64, /* positions; a multiple of any vector's length */
};

static void describe(const declaration *d, user_kernel *kernel)
{
    *kernel = (user_kernel){.ndim = d->ndim, .by_groups = d->by_groups};
    snprintf(kernel->name, sizeof kernel->name, "%.*s", SPAN(d->name->word));
    for (const parameter *p = d->parameters; p < d->parameters + d->count; p++) {
        if (p->kind == LOCAL_ARRAY)
            continue;
        user_parameter *taken = &kernel->parameters[kernel->parameter_count++];
        *taken = (user_parameter){"", p->dtype, p->kind == ARRAY, p->is_written};
        snprintf(taken->name, sizeof taken->name, "%.*s", SPAN(p->name->word));
    }
}

static bool are_alike(const user_kernel *a, const user_kernel *b)
{
    bool alike = a->ndim == b->ndim && a->by_groups == b->by_groups &&
                 a->parameter_count == b->parameter_count;
    for (int i = 0; alike && i < a->parameter_count; i++) {
        const user_parameter *p = &a->parameters[i], *q = &b->parameters[i];
        alike = strcmp(p->name, q->name) == 0 && p->dtype == q->dtype &&
                p->is_array == q->is_array && p->is_written == q->is_written;
    }
    return alike;
}

/* A kernel may be defined in each branch of an #if, and only the compiler knows which counts. */
static ag_status find_kernel(const token *tokens, const char *name, user_kernel *kernel)
{
    char others[1024] = "";
    bool found = false;
    for (const token *t = tokens + 1; token_exists(t); t++) {
        if (!starts_kernel(t))
            continue;
        declaration d;
        user_kernel candidate;
        TRY(declaration_read(t, &d));
        describe(&d, &candidate);
        size_t used = strlen(others);
        snprintf(others + used, sizeof others - used, "%s%s", used ? ", " : "", candidate.name);
        if (strcmp(candidate.name, name) != 0)
            continue;
        if (found && !are_alike(kernel, &candidate))
            return FAIL_AT(t, "the kernel %s was defined before, with other parameters", name);
        *kernel = candidate;
        found = true;
    }
    if (!found)
        return FAIL(AG_ERR_ARGUMENT, "the source has no kernel `%.80s`; %s%s", name,
                    *others ? "it has " : "a kernel begins with AG_KERNEL", others);
    return AG_OK;
}

ag_status user_read(const char *text, const char *name, user_kernel *kernel)
{
    token *tokens;
    TRY(tokens_read(text, &tokens));
    ag_status status = find_kernel(tokens, name, kernel);
    free(tokens);
    return status;
}

ag_status user_build(ag_context *context, const char *text, user_kernel *kernel)
{
    char entry[sizeof USER_ENTRY_PREFIX + USER_NAME_BYTES];
    snprintf(entry, sizeof entry, USER_ENTRY_PREFIX "%s", kernel->name);
    module_recipe recipe = user_module(text);
    ag_status status = core->kernel_find(context, &recipe, entry, &kernel->handle);
    if (status == AG_ERR_COMPILE)
        correct_lines_in_message(&recipe, context->info);
    return status;
}

/* The cost of a position is unknown, so even a few are shared among the threads. */
static ag_status launch_on_host(ag_context *context, void *handle, ag_range *range,
                                ag_launch *launch)
{
    int64_t count = shape_size(USER_MAX_DIMS, range->ag_end);
    int64_t groups = max_i64(context->info->compute_units, 1) * HOST_GROUPS_PER_THREAD;
    range->ag_run = (count - 1) / groups + 1;
    if (range->ag_run > HOST_VECTOR)
        range->ag_run = divide_up(range->ag_run, HOST_VECTOR) * HOST_VECTOR;
    launch->groups[0] = (uint32_t)((count - 1) / range->ag_run + 1);
    launch->groups[1] = launch->groups[2] = 1;
    return core->launch(context, handle, launch);
}

/* The least power of two that covers `extent`, up to `limit`, which is one. */
static int64_t threads_for(int64_t extent, int64_t limit)
{
    int64_t threads = 1;
    while (threads < min_i64(extent, limit))
        threads *= 2;
    return threads;
}

/* Lays a group's threads over a tile of positions. Each takes several where that leaves enough
 * groups, since one load at a time cannot keep a GPU's memory busy. */
static void plan_tile(const ag_device *device, int ndim, ag_range *range, int64_t *tile)
{
    const int64_t *shape = range->ag_end;
    int64_t threads = usual_group_size(device);
    int64_t run = ndim == 1 ? AG_LINE_RUN : AG_COLUMN_RUN;
    int64_t filling = threads * run * GROUPS_TO_FILL_UNIT * device->compute_units;
    bool is_long =
        shape_size(USER_MAX_DIMS, shape) >= filling && (ndim == 1 || shape[Y] >= 2 * run);
    range->ag_run = is_long ? run : 1;

    int64_t rows = divide_up(shape[Y], range->ag_run);
    int64_t widest = max_i64(TILE_WIDTH, threads / threads_for(rows * shape[Z], threads));
    tile[X] = ndim == 1 ? threads : threads_for(shape[X], min_i64(widest, threads));
    tile[Y] = ndim == 2 ? threads / tile[X] : threads_for(rows, threads / tile[X]);
    tile[Z] = threads / tile[X] / tile[Y];
    range->ag_x_bits = __builtin_ctzll(tile[X]);
    range->ag_y_bits = __builtin_ctzll(tile[Y]);
    tile[ndim == 1 ? X : Y] *= range->ag_run;
}

/* As many launches as the limits on a grid need, for this axis and the later ones. */
static ag_status launch_tiles(ag_context *context, void *handle, ag_range *range, ag_launch *launch,
                              const int64_t *tile, int axis)
{
    if (axis > X)
        return core->launch(context, handle, launch);
    int64_t most = axis == X ? INT32_MAX / launch->group_size[0] : MAX_GROUPS_ACROSS;
    int64_t tiles = (range->ag_end[axis] - 1) / tile[axis] + 1;
    for (int64_t done = 0; done < tiles; done += most) {
        range->ag_first[axis] = done * tile[axis];
        launch->groups[X - axis] = (uint32_t)min_i64(tiles - done, most);
        TRY(launch_tiles(context, handle, range, launch, tile, axis + 1));
    }
    return AG_OK;
}

static ag_status launch_range(ag_context *context, const user_kernel *kernel, ag_range *range,
                              ag_launch *launch)
{
    if (context->info->dialect == AG_DIALECT_HOST)
        return launch_on_host(context, kernel->handle, range, launch);
    int64_t tile[] = {1, 1, 1};
    if (!kernel->by_groups)
        plan_tile(context->info, kernel->ndim, range, tile);
    return launch_tiles(context, kernel->handle, range, launch, tile, Z);
}

static bool has_empty_array(const user_kernel *kernel, const user_argument *arguments)
{
    for (int i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].is_array && !arguments[i].at.buffer)
            return true;
    return false;
}

ag_status user_launch(ag_context *context, const user_kernel *kernel, const int64_t *shape,
                      const user_argument *arguments)
{
    ag_scratch *unread = NULL; /* a launch takes no NULL buffer */
    if (has_empty_array(kernel, arguments))
        TRY(host->scratch_acquire(context, 1, &unread));

    ag_range range = {.ag_end = {1, 1, 1}};
    memcpy(&range.ag_end[USER_MAX_DIMS - kernel->ndim], shape, kernel->ndim * sizeof *shape);
    ag_argument list[AG_MAX_ARGUMENTS];
    int count = 0;
    list[count++] = VALUE_ARGUMENT(range);
    for (int i = 0; i < kernel->parameter_count; i++) {
        const user_argument *given = &arguments[i];
        if (!kernel->parameters[i].is_array) {
            uint32_t bytes = ag_type(kernel->parameters[i].dtype)->bytes;
            list[count++] = (ag_argument){AG_ARGUMENT_VALUE, bytes, &given->number};
            continue;
        }
        bool is_empty = unread && !given->at.buffer;
        list[count++] =
            is_empty ? BUFFER_ARGUMENT(unread->buffer) : BUFFER_ARGUMENT(given->at.buffer);
        list[count++] = VALUE_ARGUMENT(given->at.offset);
    }

    ag_launch launch = {
        .size = sizeof launch,
        .group_size = {usual_group_size(context->info), 1, 1},
        .arguments = list,
        .argument_count = count,
    };
    ag_status status = launch_range(context, kernel, &range, &launch);
    host->scratch_release(context, unread);
    return status;
}
