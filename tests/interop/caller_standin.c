/* A caller of CUDA's driver or of HIP, on a stand-in with two cards. It works on the second. */
#include "caller.h"
#include "tests/standins/engine/streams.h"
#include "tests/standins/expect.h"

#include <stdlib.h>

#ifdef ROCM
#include "tests/standins/hip/rocm.h"
#define BY_VENDOR(cuda, hip) hip
typedef char *address;
#else
#include "tests/standins/cuda/code.h"
#include <cuda.h>
#define BY_VENDOR(cuda, hip) cuda
typedef CUdeviceptr address;
#endif

#define BACKEND BY_VENDOR("cuda", "hip")

enum { CALLERS_CARD = 1 };

const int caller_dlpack_type = BY_VENDOR(2, 10);

/* Returns its context, if it has one. */
static void *use_card(int card)
{
#ifdef ROCM
    SUCCEEDS(hipSetDevice(card));
    return NULL;
#else
    CUcontext context;
    SUCCEEDS(cuInit(0));
    SUCCEEDS(cuCtxGetCurrent(&context));
    if (context)
        SUCCEEDS(cuCtxPopCurrent(&context));
    SUCCEEDS(cuDevicePrimaryCtxRetain(&context, card));
    SUCCEEDS(cuCtxPushCurrent(context));
    return context;
#endif
}

static void *new_stream(void)
{
    BY_VENDOR(CUstream, hipStream_t) stream;
    SUCCEEDS(BY_VENDOR(cuStreamCreate, hipStreamCreateWithFlags)(&stream, 1));
    return stream;
}

ag_native_queue caller_start(void)
{
    void *context = use_card(CALLERS_CARD);
    return (ag_native_queue){sizeof(ag_native_queue), BACKEND, new_stream(), context,
                             .index = CALLERS_CARD};
}

void *caller_alloc(const ag_native_queue *on, size_t bytes)
{
    void *made;
    use_card(on->index);
    SUCCEEDS(BY_VENDOR(cuMemAlloc((address *)&made, bytes), hipMalloc(&made, bytes)));
    return made;
}

void caller_free(const ag_native_queue *on, void *freed)
{
    use_card(on->index);
    SUCCEEDS(BY_VENDOR(cuMemFree, hipFree)((address)freed));
}

void caller_write(const ag_native_queue *on, void *to, int64_t offset, const void *from,
                  size_t bytes)
{
    use_card(on->index);
    SUCCEEDS(BY_VENDOR(cuMemcpyHtoDAsync, hipMemcpyHtoDAsync)((address)to + offset, (void *)from,
                                                              bytes, on->stream));
}

void caller_read(const ag_native_queue *on, void *to, void *from, int64_t offset, size_t bytes)
{
    use_card(on->index);
    SUCCEEDS(BY_VENDOR(cuMemcpyDtoHAsync, hipMemcpyDtoHAsync)(to, (address)from + offset, bytes,
                                                              on->stream));
}

void caller_wait(const ag_native_queue *on)
{
    use_card(on->index);
    SUCCEEDS(BY_VENDOR(cuStreamSynchronize, hipStreamSynchronize)(on->stream));
}

static ag_status wrap_stream(void *stream, ag_queue **wrapped)
{
    return ag_queue_wrap(AG_OPTIONS(ag_native_queue, .backend = BACKEND, .stream = stream), NULL,
                         wrapped);
}

START_TEST(a_stream_says_which_card_it_is_on)
{
    ag_queue *wrapped;
    use_card(0);
    assert_ok(wrap_stream(native.stream, &wrapped));
    ck_assert_str_eq(ag_queue_device(wrapped)->id, BACKEND ":1");
    ck_assert_int_eq(current_device(), 0);
    ag_queue_release(wrapped);

    setenv("DEVICE_SELECTOR", BACKEND ":0", 1);
    assert_fails(wrap_stream(native.stream, &wrapped), AG_ERR_NO_DEVICE, "is on " BACKEND ":1");
}
END_TEST

/* Under either name, and whichever card is current later. */
START_TEST(the_default_stream_is_that_of_the_current_card)
{
    ag_queue *wrapped;
    ag_array *x;
    caller_wait(&native);
    open_default_stream();
    assert_ok(wrap_stream(_i ? (void *)1 : NULL, &wrapped));
    use_card(0);
    assert_ok(ag_array_wrap(wrapped, buffer, AG_F32, AG_SHAPE(2, 2), NULL, &x));
    assert_ok(ag_matmul(x, x, &x));
    native.stream = NULL;
    assert_holds(&native, buffer, 0, AG_LIST(double, 2, 3, 6, 11));
    ag_array_release(x);
    ag_queue_release(wrapped);
}
END_TEST

START_TEST(streams_that_cannot_be_queues_are_refused)
{
    ag_queue *wrapped;
    assert_fails(wrap_stream((void *)2, &wrapped), AG_ERR_ARGUMENT, "per-thread");
    void *dead = new_stream();
    SUCCEEDS(BY_VENDOR(cuStreamDestroy, hipStreamDestroy)(dead));
    assert_fails(wrap_stream(dead, &wrapped), AG_ERR_ARGUMENT, "not a live");
    take_complaint();
#ifndef ROCM
    push_other_context(0);
    assert_fails(wrap_stream(new_stream(), &wrapped), AG_ERR_ARGUMENT, "primary");
    assert_fails(wrap_stream(NULL, &wrapped), AG_ERR_ARGUMENT, "primary");
#endif
}
END_TEST

START_TEST(memory_that_the_card_cannot_reach_is_refused)
{
    ag_array *x;
    float on_host[4] = {0};
    assert_fails(ag_array_wrap(queue, on_host, AG_F32, AG_SHAPE(4), NULL, &x), AG_ERR_ARGUMENT,
                 "ag_upload");
    void *elsewhere = caller_alloc(&(ag_native_queue){.index = 0}, 16);
    assert_fails(ag_array_wrap(queue, elsewhere, AG_F32, AG_SHAPE(4), NULL, &x), AG_ERR_ARGUMENT,
                 "memory of " BACKEND ":0");
#ifdef ROCM
    SUCCEEDS(hipGetLastError());
#endif
}
END_TEST

/* A stand-in runs nothing until it is waited for. */
START_TEST(releasing_does_not_wait_and_outlasts_a_fault)
{
    int count = 0;
    ag_queue *wrapped;
    ag_array *x;
    ag_native_queue first_card = {.index = 0};
    void *memory = caller_alloc(&first_card, 16);
    assert_ok(wrap_stream(new_stream(), &wrapped));
    assert_ok(ag_array_wrap(
        wrapped, memory, AG_F32, AG_SHAPE(4),
        AG_OPTIONS(ag_wrap_options, .release = count_release, .release_data = &count), &x));
    assert_ok(ag_add(x, x, &x));
    ag_array_release(x);
    ck_assert_int_eq(count, 0);
    inject_fault();
    assert_fails(ag_queue_wait(wrapped), AG_ERR_DEVICE, "can run no more");
    ck_assert_int_eq(count, 1);
    ag_queue_release(wrapped);
}
END_TEST

void add_vendor_tests(TCase *tests)
{
    tcase_add_test(tests, a_stream_says_which_card_it_is_on);
    tcase_add_loop_test(tests, the_default_stream_is_that_of_the_current_card, 0, 2);
    tcase_add_test(tests, streams_that_cannot_be_queues_are_refused);
    tcase_add_test(tests, memory_that_the_card_cannot_reach_is_refused);
    tcase_add_test(tests, releasing_does_not_wait_and_outlasts_a_fault);
}
