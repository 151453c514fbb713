/* In-order command queues and their events. */
#include "opencl.h"

/* Whatever code a wait fails with, work was lost. */
static ag_status as_fault(ag_status status)
{
    return status == AG_OK ? AG_OK : FAIL(AG_ERR_DEVICE, "%s", host->error_message());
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

/* clFinish may succeed though a command was terminated. Only an event is bound to tell. */
ag_status queue_wait(void *queue)
{
    cl_event marker;
    if (cl.EnqueueMarkerWithWaitList(queue, 0, NULL, &marker) != CL_SUCCESS)
        return as_fault(CL_CALL(Finish, queue));
    ag_status status = event_wait(NULL, marker);
    cl.ReleaseEvent(marker);
    return status;
}

ag_status queue_submit(void *queue)
{
    return cl.Flush(queue) == CL_SUCCESS ? AG_OK : queue_wait(queue);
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
    ag_status status = CL_CALL(WaitForEvents, 1, &marker);
    if (status == AG_ERR_NO_MEMORY) /* the work goes on, and the core is about to free its memory */
        status = CL_CALL(WaitForEvents, 1, &marker);
    return as_fault(status);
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
