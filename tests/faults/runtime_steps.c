/* Steps for devices, queues, transfers, views and interop. */
#include "core/shared/dlpack.h"
#include "scenario.h"
#include "sweep.h"

#include <stdlib.h>
#include <string.h>

static ag_status open_other_queue(trial *t)
{
    MAKE_HANDLE(t->other_queue, ag_queue_open(NULL, &t->other_queue));
    return AG_OK;
}

/* DEVICE_SELECTOR names one backend, so a failure may not pass for its absence. */
static ag_status list_devices(trial *t)
{
    (void)t;
    const ag_device *first = NULL;
    size_t count = 0;
    TRY(ag_devices("*:0,!vulkan", &first, 1, &count));
    const char *backend = getenv("DEVICE_SELECTOR");
    EXPECT(count > 0 && backend && strcmp(first->backend, backend) == 0);
    TRY(ag_plugin_count(&count));
    for (size_t i = 0; i < count; i++) {
        ag_plugin_info info = {.size = sizeof info};
        TRY(ag_plugin_describe(i, &info));
        if (strcmp(info.name, first->backend) == 0)
            return EXPECT(info.state == AG_PLUGIN_READY), AG_OK;
    }
    run_fails("the plugin %s is not listed", first->backend);
}

static ag_status open_first_queue(trial *t)
{
    TRY(open_other_queue(t));
    const char *name = NULL;
    TRY(ag_device_implementation(ag_queue_device(t->other_queue), AG_DOMAIN_SORT, &name));
    EXPECT(strcmp(name, "nothing") != 0);
    TRY(ag_queue_trim(t->other_queue));
    return ag_queue_wait(t->other_queue);
}

static void fill(float *data)
{
    for (int i = 0; i < LENGTH; i++)
        data[i] = (float)(i + 1);
}

static void expect_filled(const float *data)
{
    for (int i = 0; i < LENGTH; i++)
        EXPECT(data[i] == (float)(i + 1));
}

static ag_status transfer(trial *t)
{
    float sent[LENGTH], received[LENGTH] = {0};
    fill(sent);
    MAKE(t, x, ag_upload(t->queue, sent, sizeof sent, AG_F32, AG_SHAPE(LENGTH), &x));
    MAKE(t, copy, ag_copy(x, &copy));
    TRY(ag_download(copy, received, sizeof received));
    expect_filled(received);
    return AG_OK;
}

/* Large enough to be staged through pinned buffers, on several threads. */
static ag_status transfer_much(trial *t)
{
    enum { BYTES = 16 << 20, STRIDE = 4093 };
    static unsigned char data[BYTES];
    for (size_t i = 0; i < BYTES; i += STRIDE)
        data[i] = (unsigned char)(i | 1);
    MAKE(t, x, ag_upload(t->queue, data, BYTES, AG_U8, AG_SHAPE(BYTES), &x));
    for (size_t i = 0; i < BYTES; i += STRIDE)
        data[i] = 0;
    TRY(ag_download(x, data, BYTES));
    for (size_t i = 0; i < BYTES; i += STRIDE)
        EXPECT(data[i] == (unsigned char)(i | 1));
    return AG_OK;
}

static ag_status transfer_pinned(trial *t)
{
    size_t bytes = LENGTH * sizeof(float);
    MAKE_HANDLE(t->pinned, ag_pinned_alloc(t->queue, 2 * bytes, &t->pinned));
    float *sent = memset(t->pinned, 0, 2 * bytes), *received = sent + LENGTH;
    fill(sent);
    MAKE(t, x, ag_upload_async(t->queue, sent, bytes, AG_F32, AG_SHAPE(LENGTH), &x));
    TRY(ag_download_async(x, received, bytes));
    MAKE_HANDLE(t->event, ag_event_record(t->queue, &t->event));
    TRY(ag_event_wait(t->event));
    bool done = false;
    TRY(ag_event_query(t->event, &done));
    EXPECT(done);
    expect_filled(received);
    return AG_OK;
}

static ag_status cross_queues(trial *t)
{
    ag_array *x = input(t, "x");
    TRY(open_other_queue(t));
    MAKE_HANDLE(t->event, ag_event_record(t->queue, &t->event));
    TRY(ag_queue_wait_event(t->other_queue, t->event));
    MAKE(t, moved, ag_to_queue(x, t->other_queue, &moved));
    return expect_value(t, moved, "x");
}

static ag_status make_views(trial *t)
{
    MAKE(t, square, ag_reshape(input(t, "x"), AG_SHAPE(8, -1), &square));
    MAKE(t, turned, ag_matrix_transpose(square, &turned));
    MAKE(t, flat, ag_reshape(turned, AG_SHAPE(-1), &flat));
    MAKE(t, windows, ag_sliding_window_view(flat, AG_LIST(int64_t, 3), NULL, &windows));
    MAKE(t, diagonal, ag_diagonal(windows, 0, 0, 1, &diagonal));
    MAKE(t, flipped, ag_flip(diagonal, 0, NULL, &flipped));
    MAKE(t, part, ag_slice(flipped, AG_INDEX(AG_RANGE(0, 2, 1)), &part));
    MAKE(t, repeated, ag_broadcast_to(part, AG_SHAPE(2, 2), &repeated));
    return expect_value(t, repeated, "[43, 27, 43, 27]");
}

static ag_status upload_into_view(trial *t)
{
    const float sent[] = {-1, -2};
    MAKE(t, start, ag_slice(input(t, "x"), AG_INDEX(AG_RANGE(0, 4, 1)), &start));
    MAKE(t, odd, ag_slice(start, AG_INDEX(AG_RANGE(1, 4, 2)), &odd));
    ag_array *out = odd;
    ag_status status = ag_upload(t->queue, sent, sizeof sent, AG_F32, AG_SHAPE(2), &out);
    EXPECT(out == odd);
    TRY(status);
    return expect_value(t, start, "[11, -1, 21, -2]");
}

static ag_status wrap_queue(trial *t)
{
    ag_native_queue native = {.size = sizeof native};
    TRY(ag_queue_get_native(t->queue, &native));
    ag_array *x = input(t, "x");
    MAKE_HANDLE(t->other_queue, ag_queue_wrap(&native, NULL, &t->other_queue));
    MAKE(t, moved, ag_to_queue(x, t->other_queue, &moved));
    return expect_value(t, moved, "x");
}

static void count_release(void *count)
{
    EXPECT(--*(int *)count >= 0);
}

static ag_status wrap_array(trial *t)
{
    static int loans; /* which may end after a failed attempt has returned */
    void *buffer;
    int64_t offset;
    TRY(ag_array_get_native(input(t, "x"), &buffer, &offset));
    const ag_wrap_options *options = AG_OPTIONS(ag_wrap_options, .offset = offset,
                                                .release = count_release, .release_data = &loans);
    ag_array *wrapped = NULL;
    ag_status status = ag_array_wrap(t->queue, buffer, AG_F32, AG_SHAPE(LENGTH), options, &wrapped);
    MAKE_HANDLE(wrapped, status);
    loans++;
    status = expect_value(t, wrapped, "x");
    ag_array_release(wrapped);
    TRY(status);
    TRY(ag_queue_wait(t->queue));
    EXPECT(loans == 0);
    return AG_OK;
}

static ag_status lend_by_dlpack(trial *t)
{
    ag_array *x = input(t, "x"), *taken = NULL;
    dlpack_tensor *tensor = NULL;
    TRY(open_other_queue(t));
    MAKE_HANDLE(tensor, ag_to_dlpack(x, t->other_queue, &tensor));
    ag_status status = ag_from_dlpack(t->other_queue, tensor, t->queue, &taken);
    if (status != AG_OK)
        tensor->deleter(tensor);
    TRY(hold(t, status, &taken));
    return expect_value(t, taken, "x");
}

const step runtime_steps[] = {
    {"start", "devices", list_devices, .needs_no_queue = true},
    {"start", "queue", open_first_queue, .needs_no_queue = true},
    {"memory", "transfer", .run = transfer},
    {"memory", "large-transfer", .run = transfer_much},
    {"memory", "pinned", .run = transfer_pinned},
    {"memory", "two-queues", .run = cross_queues},
    {"interop", "wrap-queue", .run = wrap_queue},
    {"interop", "wrap-array", .run = wrap_array},
    {"interop", "dlpack", .run = lend_by_dlpack},
    {"views", "view-chain", .run = make_views},
    {"views", "upload-into-view", .run = upload_into_view},
    {0},
};
