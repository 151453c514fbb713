#include "result.h"

#include "lazy.h"

#include <anygpu/interop.h>

bool array_takes_directly(const ag_array *given, const ag_queue *queue, const ag_array *layout)
{
    return given->queue == queue && given->dtype == layout->dtype &&
           shape_equal(given->ndim, given->shape, layout->ndim, layout->shape) &&
           array_is_contiguous(given) && !ag_array_is_read_only(given);
}

ag_status result_end(ag_array **out, ag_array *target, ag_status status)
{
    if (target == *out)
        return status;
    if (status == AG_OK && !*out) {
        *out = target;
        return AG_OK;
    }
    if (status == AG_OK)
        status = array_assign(*out, target);
    ag_array_release(target);
    return status;
}

ag_status array_assign(const ag_array *to, const ag_array *from)
{
    ag_array view = *to, *out = &view;
    graph g;
    graph_begin(&g, to->queue);
    return graph_end(&g, lazy_store(&g, lazy_cast(&g, lazy_array(&g, from), to->dtype), &out));
}
