/* In-order command queues and their events. */
#include "opencl.h"

/* Whatever code a wait fails with, work was lost. */
static ag_status as_fault(ag_status status)
{
    if (status == AG_OK)
        return AG_OK;
    return FAIL(AG_ERR_DEVICE, "work on the device failed: %s", host->error_message());
}

ag_status queue_open(void *device, void **queue)
{
    const opencl_device *d = device;
    cl_int code;
    *queue = cl.CreateCommandQueue(d->context, d->id, 0, &code);
    return opencl_status(code, "clCreateCommandQueue");
}

void queue_close(void *queue)
{
    cl.ReleaseCommandQueue(queue);
}

ag_status queue_wait(void *queue)
{
    return as_fault(CL_CALL(Finish, queue));
}

ag_status event_record(void *queue, void **event)
{
    cl_event marker;
    TRY(CL_CALL(EnqueueMarkerWithWaitList, queue, 0, NULL, &marker));
    ag_status status = CL_CALL(Flush, queue);
    if (status == AG_OK)
        *event = marker;
    else
        cl.ReleaseEvent(marker);
    return status;
}

ag_status event_query(void *device, void *event, bool *done)
{
    (void)device;
    cl_int state;
    TRY(CL_CALL(GetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                NULL));
    *done = state == CL_COMPLETE;
    return state < 0 ? as_fault(opencl_status(state, "a command")) : AG_OK;
}

ag_status event_wait(void *device, void *event)
{
    (void)device;
    cl_event marker = event;
    return as_fault(CL_CALL(WaitForEvents, 1, &marker));
}

void event_free(void *device, void *event)
{
    (void)device;
    cl.ReleaseEvent(event);
}

ag_status queue_wait_event(void *queue, void *event)
{
    cl_event marker = event;
    return CL_CALL(EnqueueBarrierWithWaitList, queue, 1, &marker, NULL);
}
