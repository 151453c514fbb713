/* DLPack both ways, on top of the native handles. */
#include "core/shared/dlpack.h"

#include "core/runtime/array.h"
#include "core/runtime/queue.h"

#include <stdlib.h>

static uint8_t code_of(ag_dtype dtype)
{
    switch (ag_type(dtype)->kind) {
    case 'b':
        return DLPACK_BOOL;
    case 'i':
        return DLPACK_INT;
    case 'u':
        return DLPACK_UINT;
    case 'c':
        return DLPACK_COMPLEX;
    default:
        return dtype == AG_BF16 ? DLPACK_BFLOAT : DLPACK_FLOAT;
    }
}

static ag_status read_device(ag_queue *queue, ag_native_queue *native)
{
    *native = (ag_native_queue){.size = sizeof *native};
    TRY(ag_queue_get_native(queue, native));
    if (!native->dlpack_type)
        return FAIL(AG_ERR_UNSUPPORTED, "DLPack has no device type for %s", native->backend);
    return AG_OK;
}

/* Export */

typedef struct loan {
    dlpack_tensor tensor;
    ag_array *array;
    ag_queue *consumer; /* or NULL */
} loan;

/* A framework drops a tensor as soon as it has enqueued the work that reads it. */
static void end_loan(dlpack_tensor *tensor)
{
    loan *l = tensor->manager;
    if (l->consumer && queue_order_after(l->array->queue, l->consumer) != AG_OK)
        queue_finish(l->consumer);
    ag_array_release(l->array);
    queue_drop(l->consumer);
    free(l);
}

ag_status ag_to_dlpack(const ag_array *x, ag_queue *consumer, dlpack_tensor **tensor)
{
    REQUIRE(x);
    REQUIRE(tensor);
    ag_native_queue native;
    ag_address at;
    TRY(read_device(x->queue, &native));
    TRY(ag_array_get_native(x, &at.buffer, &at.offset));
    TRY(consumer ? queue_order_after(consumer, x->queue) : ag_queue_wait(x->queue));

    loan *l = malloc(sizeof *l);
    if (!l || array_share(x, &l->array) != AG_OK) {
        free(l);
        return FAIL_NO_MEMORY();
    }
    l->consumer = queue_hold(consumer);
    l->tensor = (dlpack_tensor){
        .major = DLPACK_MAJOR,
        .manager = l,
        .deleter = end_loan,
        .flags = ag_array_is_read_only(x) ? DLPACK_READ_ONLY : 0,
        .data = at.buffer,
        .device_type = native.dlpack_type,
        .device_id = native.index,
        .ndim = x->ndim,
        .code = code_of(x->dtype),
        .bits = 8 * ag_type(x->dtype)->bytes,
        .lanes = 1,
        .shape = l->array->shape,
        .strides = l->array->strides,
        .byte_offset = at.offset,
    };
    *tensor = &l->tensor;
    return AG_OK;
}

/* Import */

static ag_status read_dtype(const dlpack_tensor *tensor, ag_dtype *dtype)
{
    for (*dtype = AG_BOOL; ag_dtype_size(*dtype); ++*dtype)
        if (tensor->code == code_of(*dtype) && tensor->bits == 8 * ag_dtype_size(*dtype) &&
            tensor->lanes == 1)
            return AG_OK;
    return FAIL(AG_ERR_TYPE, "anygpu has no type for DLPack's code %d, of %d bits and %d lanes",
                tensor->code, tensor->bits, tensor->lanes);
}

/* Libraries number their devices differently, so the plugin asks the driver whose the memory is. */
static ag_status check_device(ag_queue *queue, int32_t type)
{
    ag_native_queue native;
    TRY(read_device(queue, &native));
    int32_t sharer = type == DLPACK_CUDA_HOST || type == DLPACK_CUDA_MANAGED ? DLPACK_CUDA
                     : type == DLPACK_ROCM_HOST                              ? DLPACK_ROCM
                                                                             : 0;
    if (native.dlpack_type == type || native.dlpack_type == sharer ||
        (native.dlpack_type == DLPACK_CPU && sharer))
        return AG_OK;
    return FAIL(AG_ERR_ARGUMENT,
                "the tensor's DLPack device type is %d, but that of %s is %d: use a queue on the "
                "tensor's device",
                type, queue->context.info->id, native.dlpack_type);
}

static void delete_tensor(void *data)
{
    dlpack_tensor *tensor = data;
    if (tensor->deleter)
        tensor->deleter(tensor);
}

ag_status ag_from_dlpack(ag_queue *queue, dlpack_tensor *tensor, ag_queue *producer,
                         ag_array **array)
{
    REQUIRE(queue);
    REQUIRE(tensor);
    if (tensor->major != DLPACK_MAJOR)
        return FAIL(AG_ERR_UNSUPPORTED,
                    "the tensor is of DLPack %u.%u: ask for a DLManagedTensorVersioned of 1.x",
                    tensor->major, tensor->minor);
    ag_dtype dtype;
    TRY(read_dtype(tensor, &dtype));
    TRY(check_device(queue, tensor->device_type));
    if (producer)
        TRY(queue_order_after(queue, producer));
    ag_wrap_options options = {
        .size = sizeof options,
        .offset = (int64_t)tensor->byte_offset,
        .strides = tensor->strides,
        .read_only = tensor->flags & DLPACK_READ_ONLY,
        .release = delete_tensor,
        .release_data = tensor,
    };
    return ag_array_wrap(queue, tensor->data, dtype, tensor->ndim, tensor->shape, &options, array);
}
