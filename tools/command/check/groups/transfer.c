/* Copies between the host and the device. */
#include "groups.h"

#include <pthread.h>
#include <string.h>

static size_t bytes_of(const tensor *t)
{
    return (size_t)t->size * ag_dtype_size(t->dtype);
}

static unsigned char *packed(checker *c, const tensor *t)
{
    unsigned char *bytes = allocate(c, bytes_of(t), 1);
    for (int64_t i = 0; i < t->size; i++)
        encode(t->dtype, t->values[i], bytes + i * ag_dtype_size(t->dtype));
    return bytes;
}

static unsigned char *random_bytes(checker *c, size_t count)
{
    uint64_t *words = allocate(c, count / sizeof *words + 1, sizeof *words);
    for (size_t i = 0; i <= count / sizeof *words; i++)
        words[i] = random_bits(c);
    return (unsigned char *)words;
}

/* Downloads between guard bytes, to an address that is not aligned. */
static void expect_download(checker *c, const ag_array *x, const void *wanted, size_t bytes)
{
    enum { GUARD = 65 };
    unsigned char *host = allocate(c, bytes + 2 * GUARD, 1), zeros[GUARD] = {0};
    expect_ok(c, ag_download(x, host + GUARD, bytes));
    expect(c, memcmp(host + GUARD, wanted, bytes) == 0, "the download differs from the upload");
    expect(c, memcmp(host, zeros, GUARD) == 0 && memcmp(host + GUARD + bytes, zeros, GUARD) == 0,
           "the download overran the host's buffer");
}

static void round_trip(checker *c, ag_dtype dtype, const layout *how)
{
    if (!begin_case(c, dtype, "up to a %s view, and down", how->name))
        return;
    tensor *x = random_tensor(c, dtype, AG_SHAPE(13, 37));
    const unsigned char *data = packed(c, x);
    expect_ok(c,
              ag_upload(c->queue, data, bytes_of(x), dtype, x->ndim, x->shape, result(c, x, how)));
    expect_exact(c, x);
    expect_download(c, x->array, data, bytes_of(x));
}

static void sized_round_trip(checker *c, int64_t size)
{
    if (!begin_case(c, AG_U8, "%ld bytes up, across and down", (long)size))
        return;
    unsigned char *data = random_bytes(c, size), *passing = allocate(c, size + 1, 1);
    ag_array **x = array_slot(c), **copy = array_slot(c);
    memcpy(passing + 1, data, size);
    expect_ok(c, ag_upload(c->queue, passing + 1, size, AG_U8, 1, &size, x));
    memset(passing + 1, 0, size); /* An upload is done with the memory when it returns. */
    expect_ok(c, ag_copy(*x, copy));
    expect_download(c, *copy, data, size);
}

static void free_pinned(checker *c, void *data)
{
    (void)c;
    ag_pinned_free(data);
}

static void *host_memory(checker *c, size_t bytes, bool pinned)
{
    void *data = NULL;
    if (!pinned || !expect_ok(c, ag_pinned_alloc(c->queue, bytes, &data)))
        return allocate(c, bytes, 1);
    defer(c, free_pinned, data);
    return data;
}

static void release_event(checker *c, void *event)
{
    (void)c;
    ag_event_release(event);
}

static ag_event *record_event(checker *c, ag_queue *queue)
{
    ag_event *event = NULL;
    expect_ok(c, ag_event_record(queue, &event));
    defer(c, release_event, event);
    return event;
}

static void asynchronous_copies(checker *c, bool pinned)
{
    enum { SIZE = 300007 };
    if (!begin_case(c, AG_U8, "asynchronous copies of %s memory", pinned ? "pinned" : "ordinary"))
        return;
    unsigned char *from = host_memory(c, SIZE, pinned), *to = host_memory(c, SIZE, pinned);
    memcpy(from, random_bytes(c, SIZE), SIZE);
    ag_array **x = array_slot(c), **copy = array_slot(c);
    expect_ok(c, ag_upload_async(c->queue, from, SIZE, AG_U8, AG_SHAPE(SIZE), x));
    expect_ok(c, ag_copy(*x, copy));
    expect_ok(c, ag_download_async(*copy, to, SIZE));
    ag_event *event = record_event(c, c->queue);
    bool done = false;
    expect_ok(c, ag_event_wait(event));
    expect(c, memcmp(from, to, SIZE) == 0, "the data had not arrived when its event was done");
    expect_ok(c, ag_event_query(event, &done));
    expect(c, done, "an event that was waited for is not done");
    expect_ok(c, ag_queue_wait(c->queue));
}

static void release_queue(checker *c, void *queue)
{
    (void)c;
    ag_queue_release(queue);
}

static ag_queue *second_queue(checker *c)
{
    ag_queue *queue = NULL;
    expect_ok(c, ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = c->device->id), &queue));
    defer(c, release_queue, queue);
    return queue;
}

static void two_queues(checker *c)
{
    enum { SIZE = 100003 };
    if (!begin_case(c, AG_U8, "an event orders two queues"))
        return;
    ag_queue *other = second_queue(c);
    unsigned char *data = random_bytes(c, SIZE), *between = host_memory(c, SIZE, true);
    ag_array **x = array_slot(c), **y = array_slot(c), **back = array_slot(c);
    memset(between, 0, SIZE);
    expect_ok(c, ag_upload(c->queue, data, SIZE, AG_U8, AG_SHAPE(SIZE), x));
    expect_ok(c, ag_download_async(*x, between, SIZE));
    expect_ok(c, ag_queue_wait_event(other, record_event(c, c->queue)));
    expect_ok(c, ag_upload_async(other, between, SIZE, AG_U8, AG_SHAPE(SIZE), y));
    expect_ok(c, ag_to_queue(*y, c->queue, back));
    /* The copy must be made before this spoils its source. */
    expect_ok(c, ag_upload(other, random_bytes(c, SIZE), SIZE, AG_U8, AG_SHAPE(SIZE), y));
    expect_download(c, *back, data, SIZE);
    expect_status(c, ag_add(*x, *y, array_slot(c)), AG_ERR_ARGUMENT);
}

static void pool_reuse(checker *c)
{
    if (!begin_case(c, AG_F32, "a loop allocates only on its first pass"))
        return;
    const ag_array *x = place(c, random_tensor(c, AG_F32, AG_SHAPE(5000)), &DENSE);
    uint64_t after_first = 0;
    for (int pass = 0; pass < 5; pass++) {
        ag_array *copy = NULL;
        expect_ok(c, ag_copy(x, &copy));
        ag_array_release(copy);
        after_first = pass ? after_first : queue_usage(c).device_allocations;
    }
    expect(c, queue_usage(c).device_allocations == after_first, "later passes allocated too");
    expect_ok(c, ag_queue_trim(c->queue));
    expect(c, queue_usage(c).bytes_pooled == 0, "trimming left memory in the pool");
}

static void impossible_sizes(checker *c)
{
    if (!begin_case(c, AG_U8, "impossible sizes are errors, and leave the queue usable"))
        return;
    expect_status(
        c, ag_empty(c->queue, AG_U8, AG_SHAPE(2, 2, 5, 5581, 8681, 49477, 384773), array_slot(c)),
        AG_ERR_SHAPE);
    expect_status(c, ag_empty(c->queue, AG_U8, AG_SHAPE(INT64_C(1) << 60), array_slot(c)),
                  AG_ERR_NO_MEMORY);
    tensor *x = random_tensor(c, AG_U8, AG_SHAPE(9));
    place(c, x, &DENSE);
    expect_exact(c, x);
}

static void float64_as_described(checker *c)
{
    if (!begin_case(c, AG_DTYPE_DEFAULT, "float64 is taken exactly where the device says so"))
        return;
    expect(c,
           (ag_empty(c->queue, AG_F64, AG_SHAPE(3), array_slot(c)) == AG_OK) ==
               device_has(c, AG_F64),
           "the device's features say otherwise");
}

enum { THREADS = 8, SIDE = 24 };

typedef struct worker {
    pthread_t thread;
    const char *selector;
    float fill;
    char failure[256];
} worker;

static bool square_on_new_queue(const worker *w, float *square)
{
    ag_queue *queue = NULL;
    ag_array *x = NULL, *product = NULL;
    size_t bytes = SIDE * SIDE * sizeof *square;
    for (int i = 0; i < SIDE * SIDE; i++)
        square[i] = w->fill;
    bool done = !ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = w->selector), &queue) &&
                !ag_upload(queue, square, bytes, AG_F32, AG_SHAPE(SIDE, SIDE), &x) &&
                !ag_matmul(x, x, &product) && !ag_download(product, square, bytes);
    ag_queue_release(queue);
    ag_array_release(x);
    ag_array_release(product);
    return done;
}

static void *multiply_repeatedly(void *data)
{
    worker *w = data;
    float square[SIDE * SIDE];
    for (int pass = 0; pass < 3 && !*w->failure; pass++) {
        if (!square_on_new_queue(w, square))
            snprintf(w->failure, sizeof w->failure, "%s", ag_error_message());
        for (int i = 0; i < SIDE * SIDE && !*w->failure; i++)
            if (square[i] != SIDE * w->fill * w->fill)
                snprintf(w->failure, sizeof w->failure, "a product is wrong");
    }
    return NULL;
}

static void many_threads(checker *c)
{
    if (!begin_case(c, AG_F32, "%d threads open queues, multiply and close them", THREADS))
        return;
    worker workers[THREADS];
    int started = 0;
    for (; started < THREADS; started++) {
        worker *w = &workers[started];
        *w = (worker){.selector = c->device->id, .fill = (float)started + 1};
        if (!expect(c, pthread_create(&w->thread, NULL, multiply_repeatedly, w) == 0,
                    "a thread could not start"))
            break;
    }
    for (worker *w = workers; w < workers + started; w++) {
        pthread_join(w->thread, NULL);
        expect(c, !*w->failure, "%s", w->failure);
    }
}

void check_transfer(checker *c)
{
    for (EACH_TYPE(dtype))
        round_trip(c, dtype, &SHIFTED);
    asynchronous_copies(c, true);
    asynchronous_copies(c, false);
    two_queues(c);
    pool_reuse(c);
    if (c->quick)
        return;
    round_trip(c, AG_F32, &STRIDED);
    round_trip(c, AG_F32, &TRANSPOSED);
    const int64_t sizes[] = {0, 1, 4097, (1 << 20) + 3, (70 << 20) + 5};
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++)
        sized_round_trip(c, sizes[i]);
    impossible_sizes(c);
    float64_as_described(c);
    many_threads(c);
}
