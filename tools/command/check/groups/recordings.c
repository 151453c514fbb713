/* Recordings: a random list of calls is made plainly on one queue, and recorded and replayed on
 * another, between other work. Both must leave the same bits. */
#include "groups.h"

#include <string.h>

enum { ORDER = 24, MOST_CALLS = 5, ROUNDS = 5 };

/* All are square, and stay near 1 in size. */
enum { X, Y, W, VARIABLES };

/* A call that is not a text. */
typedef enum special_call { AS_TEXT, SINGLE_CALLS, UPLOAD } special_call;

/* A text's x and y are its outputs. The first few need few kernels. */
static const struct call {
    const char *text;
    special_call special;
} calls[] = {
    {.text = "x = roll(x, 1, 0) * 0.5 + w"},
    {.text = "x, y = y, x"},
    {.text = "t = x + y; y = t * w", .special = SINGLE_CALLS},
    {.text = "y[0, :3] = [1, 2, 3]", .special = UPLOAD},
    {.text = "x[1:-1] = 0.3 * (x[:-2] + x[2:] + y[1:-1])"},
    {.text = "x, y = y.T * 0.5, x.T + w"},
    {.text = "y = x / sqrt(mean(x * x) + 1) - mean(y, axis=0)"},
    {.text = "t = float32([[1, 2], [3, 4]]); t[0] += x[0, :2]; y[:2, :2] = t / 8"},
    {.text = "x = tanh(x @ w + y)"},
    {.text = "y = irfft(rfft(x) * 0.5) + w"},
    {.text = "f = rfft2(x); y = irfft2(f) - irfft2(f * 0.5)\n"
             "x = irfft2(rfft2(tile(y, (3, 3))) * 0.5)[:24, :24] + w"},
    {.text = "x = sort(y, axis=0) - cumsum(w, axis=1) / 24"},
    {.text = "L, info = cholesky(w @ w.T + eye(24, dtype=float32), info=True)\n"
             "y, info = solve_triangular(L, x, lower=True, info=True)"},
    {.text = "x, info = solve(w + 30 * eye(24, dtype=float32), y * 20, info=True)"},
    {.text = "e, v, info = eigh(w + w.T, info=True); y = x * 0.5 + e / 24"},
    {.text = "x = take(y, int32(w * 50), axis=1, mode='wrap')[:, 0]"},
    {.text = "y = x * 0.5 + random((24, 24), dtype=float32, seed=7)"},
    {.text = "x = y * 0.5 + random((24, 24), dtype=float32) - random(24, dtype=float32)"},
};

enum { QUICK_CALLS = 4 };

typedef struct side {
    ag_queue *queue;
    ag_array *arrays[VARIABLES];
    ag_array *last_sum; /* made by the last call */
} side;

static ag_status make_single_calls(side *s)
{
    ag_array *sum = NULL;
    TRY(ag_add(s->arrays[X], s->arrays[Y], &sum));
    ag_status status = ag_multiply(sum, s->arrays[W], &s->arrays[Y]);
    ag_array_release(sum);
    return status;
}

static ag_status upload_corner(side *s)
{
    const float values[] = {1, 2, 3};
    ag_array *corner = NULL;
    TRY(ag_slice(s->arrays[Y], AG_INDEX(AG_AT(0), AG_RANGE(0, 3, 1)), &corner));
    ag_status status = ag_upload(s->queue, values, sizeof values, AG_F32, AG_SHAPE(3), &corner);
    ag_array_release(corner);
    return status;
}

static ag_status make_call(side *s, const struct call *call)
{
    ag_array **a = s->arrays;
    if (call->special != AS_TEXT)
        return call->special == UPLOAD ? upload_corner(s) : make_single_calls(s);
    char text[256];
    snprintf(text, sizeof text, "x, y = x, y\n%s", call->text);
    return ag_eval_outputs(s->queue, text,
                           AG_ARGS(AG_ARRAY("x", a[X]), AG_ARRAY("y", a[Y]), AG_ARRAY("w", a[W])),
                           NULL, AG_OUTPUTS(AG_OUTPUT("x", &a[X]), AG_OUTPUT("y", &a[Y])));
}

static ag_status make_calls(side *s, int count, const struct call *const *chosen)
{
    for (int i = 0; i < count; i++)
        TRY(make_call(s, chosen[i]));
    ag_array_release(s->last_sum);
    s->last_sum = NULL;
    TRY(ag_add(s->arrays[X], s->arrays[Y], &s->last_sum));
    return ag_queue_flush(s->queue);
}

static void close_side(checker *c, void *data)
{
    (void)c;
    side *s = data;
    for (int i = 0; i < VARIABLES; i++)
        ag_array_release(s->arrays[i]);
    ag_array_release(s->last_sum);
    ag_queue_release(s->queue);
}

/* The checker's own queue is traced, and so would never be captured. */
static side *open_side(checker *c, bool is_deferred, const float *values)
{
    side *s = allocate(c, 1, sizeof *s);
    defer(c, close_side, s);
    expect_ok(c, ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = c->device->id,
                                          .deferred = is_deferred),
                               &s->queue));
    expect_ok(c, ag_queue_seed(s->queue, c->seed));
    for (size_t i = 0; i < VARIABLES; i++)
        expect_ok(c, ag_upload(s->queue, values + i * ORDER * ORDER, sizeof(float[ORDER][ORDER]),
                               AG_F32, AG_SHAPE(ORDER, ORDER), &s->arrays[i]));
    return s;
}

static void expect_same_bits(checker *c, const ag_array *plain, const ag_array *replayed,
                             const char *name, int round)
{
    uint32_t bits[2][ORDER * ORDER];
    if (expect_ok(c, ag_download(plain, bits[0], sizeof bits[0])) &&
        expect_ok(c, ag_download(replayed, bits[1], sizeof bits[1])))
        expect(c, memcmp(bits[0], bits[1], sizeof bits[0]) == 0,
               "after round %d of replays, %s differs from that of the plain calls", round, name);
}

/* It reuses pooled memory, and would move x to other memory. */
static ag_status do_other_work(side *s, bool trims)
{
    TRY(make_call(s, &calls[0]));
    return trims ? ag_queue_trim(s->queue) : ag_queue_flush(s->queue);
}

static void compare_with_plain_calls(checker *c, int count, const struct call *const *chosen,
                                     bool is_deferred)
{
    static const int64_t replays[ROUNDS] = {1, 3, 10, 1, 2};
    float *values = allocate(c, (size_t)VARIABLES * ORDER * ORDER, sizeof *values);
    for (int i = 0; i < VARIABLES * ORDER * ORDER; i++)
        values[i] = (float)random_between(c, -1, 1);
    side *plain = open_side(c, is_deferred, values), *recorded = open_side(c, is_deferred, values);

    ag_recording *recording = NULL;
    expect_ok(c, ag_record_begin(recorded->queue));
    expect_ok(c, make_calls(recorded, count, chosen));
    expect_ok(c, ag_record_end(recorded->queue, &recording));
    for (int round = 0; round < ROUNDS && !c->case_failed; round++) {
        for (int i = 0; i < replays[round]; i++)
            expect_ok(c, make_calls(plain, count, chosen));
        expect_ok(c, ag_replay(recording, replays[round]));
        expect_same_bits(c, plain->arrays[X], recorded->arrays[X], "x", round);
        expect_same_bits(c, plain->arrays[Y], recorded->arrays[Y], "y", round);
        expect_same_bits(c, plain->last_sum, recorded->last_sum, "a new result", round);
        bool trims = random_below(c, 2);
        expect_ok(c, do_other_work(plain, trims));
        expect_ok(c, do_other_work(recorded, trims));
    }
    ag_recording_release(recording);
}

static void check_timed_events(checker *c)
{
    ag_event *events[2] = {0};
    double forward = -1, backward = 1;
    if (!begin_case(c, AG_DTYPE_DEFAULT, "the time between two events"))
        return;
    expect_ok(c, ag_event_record_timed(c->queue, &events[0]));
    expect_ok(c, ag_zeros(c->queue, AG_F32, AG_SHAPE(1 << 16), array_slot(c)));
    expect_ok(c, ag_event_record_timed(c->queue, &events[1]));
    expect_ok(c, ag_event_elapsed(events[0], events[1], &forward));
    expect_ok(c, ag_event_elapsed(events[1], events[0], &backward));
    expect(c, forward > 0 && backward < 0, "they are %g s apart, and %g s in reverse", forward,
           backward);
    ag_event_release(events[0]);
    ag_event_release(events[1]);
}

void check_recordings(checker *c)
{
    enum { QUICK_LISTS = 2, LISTS = 12 };
    const struct call *chosen[MOST_CALLS];
    check_timed_events(c);
    for (size_t i = 0; !c->quick && i < ARRAY_LENGTH(calls); i++)
        if (begin_case(c, AG_F32, "%.*s", (int)strcspn(calls[i].text, "\n"), calls[i].text))
            compare_with_plain_calls(c, 1, (const struct call *[]){&calls[i]}, false);
    for (int list = 0; list < (c->quick ? QUICK_LISTS : LISTS); list++) {
        /* A deferred queue fuses each list into new kernels. */
        bool is_deferred = list % 6 == 1;
        if (!begin_case(c, AG_F32, "list %d of calls%s", list, is_deferred ? ", deferred" : ""))
            continue;
        int count = 2 + (int)random_below(c, MOST_CALLS - 1);
        for (int i = 0; i < count; i++)
            chosen[i] = &calls[random_below(c, list < QUICK_LISTS ? QUICK_CALLS
                                                                  : (int)ARRAY_LENGTH(calls))];
        compare_with_plain_calls(c, count, chosen, is_deferred);
    }
}
