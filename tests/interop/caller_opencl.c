/* A caller with an OpenCL context of its own, on the best OpenCL device. */
#include "caller.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define SUCCEEDS(call) ck_assert_int_eq(call, CL_SUCCESS)

const int caller_dlpack_type = 4;

ag_native_queue caller_start(void)
{
    ag_queue *ours = open_queue("opencl");
    ag_native_queue best = {.size = sizeof best};
    assert_ok(ag_queue_get_native(ours, &best));
    ag_queue_release(ours);
    cl_device_id device = best.device;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    return (ag_native_queue){sizeof(ag_native_queue), "opencl",
                             clCreateCommandQueue(context, device, 0, NULL), context,
                             .device = device};
}

void *caller_alloc(const ag_native_queue *on, size_t bytes)
{
    return clCreateBuffer(on->context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
}

void caller_free(const ag_native_queue *on, void *freed)
{
    (void)on;
    SUCCEEDS(clReleaseMemObject(freed));
}

void caller_write(const ag_native_queue *on, void *to, int64_t offset, const void *from,
                  size_t bytes)
{
    SUCCEEDS(clEnqueueWriteBuffer(on->stream, to, CL_FALSE, offset, bytes, from, 0, NULL, NULL));
}

void caller_read(const ag_native_queue *on, void *to, void *from, int64_t offset, size_t bytes)
{
    SUCCEEDS(clEnqueueReadBuffer(on->stream, from, CL_FALSE, offset, bytes, to, 0, NULL, NULL));
}

void caller_wait(const ag_native_queue *on)
{
    SUCCEEDS(clFinish(on->stream));
}

START_TEST(queues_that_cannot_be_wrapped_are_refused)
{
    ag_queue *wrapped;
    ag_native_queue wrong = native;
    wrong.stream = NULL;
    assert_fails(ag_queue_wrap(&wrong, NULL, &wrapped), AG_ERR_ARGUMENT, "not an OpenCL command");
    wrong.stream = clCreateCommandQueue(native.context, native.device,
                                        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    assert_fails(ag_queue_wrap(&wrong, NULL, &wrapped), AG_ERR_ARGUMENT, "out of order");
}
END_TEST

START_TEST(buffers_that_cannot_be_wrapped_are_refused)
{
    ag_array *x;
    ag_queue *ours = open_queue("opencl");
    assert_fails(ag_array_wrap(ours, buffer, AG_F32, AG_SHAPE(4), NULL, &x), AG_ERR_ARGUMENT,
                 "another OpenCL context");
    ag_queue_release(ours);

    cl_mem constant = clCreateBuffer(native.context, CL_MEM_READ_ONLY, 16, NULL, NULL);
    assert_fails(ag_array_wrap(queue, constant, AG_F32, AG_SHAPE(4), NULL, &x), AG_ERR_ARGUMENT,
                 "wrap it as read_only");
    assert_ok(ag_array_wrap(queue, constant, AG_F32, AG_SHAPE(4),
                            AG_OPTIONS(ag_wrap_options, .read_only = true), &x));
    assert_fails(ag_array_get_native(x, &(void *){NULL}, NULL), AG_ERR_ARGUMENT, "offset");
    ag_array_release(x);

    _Alignas(64) static float on_host[8];
    cl_mem askew = clCreateBuffer(native.context, CL_MEM_USE_HOST_PTR, 16, on_host + 1, NULL);
    if (ag_queue_device(queue)->type == AG_DEVICE_CPU)
        assert_fails(ag_array_wrap(queue, askew, AG_F32, AG_SHAPE(4), NULL, &x), AG_ERR_ARGUMENT,
                     "aligned to 64");
}
END_TEST

/* The caller lets go of both buffers first. */
START_TEST(a_sub_buffer_is_seen_to_overlap_its_parent)
{
    enum { ORIGIN = 1024, LENGTH = 2 * ORIGIN };
    static float ramp[ORIGIN + LENGTH], found[LENGTH];
    for (int i = 0; i < ORIGIN + LENGTH; i++)
        ramp[i] = (float)i;
    cl_mem parent = clCreateBuffer(native.context, CL_MEM_COPY_HOST_PTR, sizeof ramp, ramp, NULL);
    cl_buffer_region region = {ORIGIN * sizeof(float), sizeof found};
    cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    ag_array *x, *out;
    assert_ok(ag_array_wrap(queue, parent, AG_F32, AG_SHAPE(LENGTH), NULL, &x));
    assert_ok(ag_array_wrap(queue, part, AG_F32, AG_SHAPE(LENGTH), NULL, &out));
    caller_free(&native, part);
    caller_free(&native, parent);
    assert_ok(ag_copy(x, &out));
    assert_ok(ag_download(out, found, sizeof found));
    ck_assert_mem_eq(found, ramp, sizeof found);
    ag_array_release(x);
    ag_array_release(out);
}
END_TEST

void add_vendor_tests(TCase *tests)
{
    tcase_add_test(tests, queues_that_cannot_be_wrapped_are_refused);
    tcase_add_test(tests, buffers_that_cannot_be_wrapped_are_refused);
    tcase_add_test(tests, a_sub_buffer_is_seen_to_overlap_its_parent);
}
