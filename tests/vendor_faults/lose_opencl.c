/* OpenCL promises no more than that a terminated command's event says so: clFinish still succeeds.
 * The plugin prefers an OpenCL that is already in the process, so it finds the two calls here. */
#include "lose.h"
#include "tests/support/support.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#define REAL(function) ((__typeof__(function) *)dlsym(loader, #function))

static void *loader, *lost_queue;

__attribute__((constructor)) static void open_loader(void)
{
    loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL);
}

void lose_device(ag_queue *queue)
{
    ag_native_queue native = {.size = sizeof native};
    assert_ok(ag_queue_get_native(queue, &native));
    lost_queue = native.stream;
}

static bool is_lost(cl_event event)
{
    void *queue = NULL;
    cl_int code = REAL(clGetEventInfo)(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    ck_assert_int_eq(code, CL_SUCCESS);
    return queue == lost_queue;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): Khronos's are long */
AG_API cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    cl_int code = REAL(clWaitForEvents)(count, events);
    return is_lost(events[0]) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : code;
}

AG_API cl_int clGetEventInfo(cl_event event, cl_uint name, size_t room, void *value, size_t *bytes)
{
    cl_int code = REAL(clGetEventInfo)(event, name, room, value, bytes);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && is_lost(event))
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return code;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
