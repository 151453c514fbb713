/* Arrays in a caller's buffer, and the buffers behind ours. */
#include "core/graph/graph.h"
#include "core/runtime/borrowed.h"
#include "core/runtime/queue.h"

#include <inttypes.h>
#include <stdlib.h>

/* A stride that is never used may hold anything, and is not kept. */
static void lay_out(ag_array *x, const int64_t *shape, const int64_t *strides)
{
    bool is_empty = shape_size(x->ndim, shape) == 0;
    shape_contiguous_strides(x->ndim, shape, x->strides);
    for (int d = 0; d < x->ndim; d++) {
        x->shape[d] = shape[d];
        if (strides && shape[d] > 1 && !is_empty)
            x->strides[d] = strides[d];
    }
}

/* The elements lie in `bytes` bytes, of which `before` come ahead of the first element. */
static bool measure(const ag_array *x, int64_t *before, int64_t *bytes)
{
    int element = ag_type(x->dtype)->bytes;
    *before = 0;
    *bytes = element;
    for (int d = 0; d < x->ndim; d++) {
        int64_t reach;
        if (__builtin_mul_overflow(x->strides[d], (x->shape[d] - 1) * element, &reach) ||
            reach == INT64_MIN || __builtin_add_overflow(*bytes, imaxabs(reach), bytes))
            return false;
        *before += reach < 0 ? -reach : 0;
    }
    return true;
}

/* False if each axis steps over all that the finer ones reach. Zero strides are left out: a view
 * may drop those, so they are looked for when it is written. */
static bool may_repeat_elements(const ag_array *x)
{
    for (int d = 0; d < x->ndim; d++) {
        int64_t step = x->shape[d] > 1 ? imaxabs(x->strides[d]) : 0, reach = 0;
        for (int other = 0; other < x->ndim; other++)
            if (other != d && imaxabs(x->strides[other]) <= step)
                reach += imaxabs(x->strides[other]) * (x->shape[other] - 1);
        if (step && step <= reach)
            return true;
    }
    return false;
}

static ag_status check_alignment(const ag_array *x)
{
    const ag_type_info *type = ag_type(x->dtype);
    if (x->offset % type->bytes)
        return FAIL(AG_ERR_ARGUMENT, "%s elements must be aligned to %d bytes, and these are not",
                    type->name, type->bytes);
    return AG_OK;
}

/* Fills in the block's buffer, and x's offset. */
static ag_status borrow(ag_array *x, void *buffer, const ag_wrap_options *options,
                        borrowed_block *b, ag_array **array)
{
    REQUIRE(buffer);
    int64_t before, bytes;
    ag_address native = {buffer, 0}, at;
    if (!measure(x, &before, &bytes) ||
        __builtin_sub_overflow(options->offset, before, &native.offset))
        return FAIL(AG_ERR_SHAPE, "the strides and offset reach beyond 63 bits");
    bool is_read_only = options->read_only || may_repeat_elements(x);
    const ag_queue *queue = x->queue;
    TRY(queue->slots->buffer_wrap(queue->context.device, &native, bytes, !is_read_only, &at));
    b->block.memory.buffer = at.buffer;
    x->offset = at.offset + before;
    ag_status status = check_alignment(x);
    if (status == AG_OK)
        status = array_new_borrowed(x, &b->block, at.offset, bytes, is_read_only, array);
    if (status != AG_OK && queue->slots->buffer_unwrap)
        queue->slots->buffer_unwrap(queue->context.device, at.buffer);
    return status;
}

static ag_status wrap(ag_array *x, void *buffer, const ag_wrap_options *options, ag_array **array)
{
    borrowed_block *b = calloc(1, sizeof *b);
    if (!b)
        return FAIL_NO_MEMORY();
    b->release = options->release;
    b->release_data = options->release_data;
    ag_status status = borrow(x, buffer, options, b, array);
    if (status != AG_OK)
        free(b);
    return status;
}

ag_status ag_array_wrap(ag_queue *queue, void *buffer, ag_dtype dtype, int ndim,
                        const int64_t *shape, const ag_wrap_options *options, ag_array **array)
{
    REQUIRE(queue);
    REQUIRE(array);
    ag_wrap_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    TRY(dtype_check(queue->context.info, dtype));
    TRY(shape_check(ndim, shape, dtype));
    TRY(device_check_fork(queue->device));
    if (!queue->slots->buffer_wrap || !queue->slots->buffer_native)
        return FAIL(AG_ERR_UNSUPPORTED, "%s.so cannot wrap a buffer", queue->context.info->backend);
    borrowed_give_back(queue);

    ag_array x = {.queue = queue, .dtype = dtype, .ndim = ndim};
    lay_out(&x, shape, chosen.strides);
    if (ag_array_size(&x))
        return wrap(&x, buffer, &chosen, array);
    TRY(array_share(&x, array));
    if (chosen.release)
        chosen.release(chosen.release_data);
    return AG_OK;
}

/* Gives x its values, in memory that it keeps from now on. */
static ag_status fix_in_memory(const ag_array *x)
{
    TRY(ag_queue_flush(x->queue));
    graph g;
    graph_begin(&g, x->queue);
    graph_check(&g, graph_check_host(&g, "giving out an array's memory", AFTER_THE_REPLAY));
    if (graph_check(&g, graph_settle(&g, x)) && x->storage)
        x->storage->is_fixed = true;
    return graph_end(&g, g.status);
}

ag_status ag_array_get_native(const ag_array *x, void **buffer, int64_t *offset)
{
    REQUIRE(x);
    REQUIRE(buffer);
    if (!x->queue->slots->buffer_native)
        return FAIL(AG_ERR_UNSUPPORTED, "%s.so gives out no native buffer",
                    x->queue->context.info->backend);
    TRY(fix_in_memory(x));
    ag_address at = {NULL, 0};
    if (ag_array_size(x) && x->queue->slots->buffer_native(array_address(x).buffer, &at.buffer)) {
        at.buffer = (char *)at.buffer + x->offset;
    } else if (at.buffer) {
        if (!offset)
            return FAIL(AG_ERR_ARGUMENT, "a buffer of %s is no address, so ask for the offset too",
                        x->queue->context.info->id);
        at.offset = x->offset;
    }
    *buffer = at.buffer;
    if (offset)
        *offset = at.offset;
    return AG_OK;
}
