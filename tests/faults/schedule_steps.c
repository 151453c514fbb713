/* Steps for the graph and the scheduler: groups, assignment, caches, deferring and recording. */
#include "scenario.h"
#include "sweep.h"

/* The second pass finds its schedule, and the third repeats the call without a graph. */
static ag_status repeat_a_text(trial *t)
{
    ag_array *x = input(t, "x");
    for (int pass = 0; pass < 3; pass++) {
        ag_array *out = x, *top = NULL;
        ag_status status =
            ag_eval_outputs(t->queue, "x = roll(x, 1) + k; top = max(x)",
                            AG_ARGS(AG_ARRAY("x", x), AG_INT("k", pass > 0)), NULL,
                            AG_OUTPUTS(AG_OUTPUT("x", &out), AG_OUTPUT("top", &top)));
        EXPECT(out == x);
        TRY(hold(t, status, &top));
    }
    return expect_value(t, x, "roll(x, 3) + 2");
}

/* The two arrays are one memory, and each result must be copied there. */
static ag_status write_over_an_alias(trial *t)
{
    ag_array *x = input(t, "x");
    void *buffer;
    int64_t offset;
    TRY(ag_array_get_native(x, &buffer, &offset));
    MAKE(t, alias,
         ag_array_wrap(t->queue, buffer, AG_F32, AG_SHAPE(LENGTH),
                       AG_OPTIONS(ag_wrap_options, .offset = offset), &alias));
    TRY(ag_eval(t->queue, "flip(x)", AG_ARGS(AG_ARRAY("x", alias)), &x));
    TRY(ag_eval(t->queue, "x[1:] += x[:-1]", AG_ARGS(AG_ARRAY("x", x)), &alias));
    return expect_value(t, x, "y = flip(x); y + pad(y[:-1], (1, 0))");
}

/* A call that fails must leave the pending work of the others sound. */
static ag_status go_on_after_a_failed_call(trial *t)
{
    ag_array *x = input(t, "x"), *a = input(t, "a");
    MAKE(t, doubled, ag_add(x, x, &doubled));
    MAKE(t, head, ag_slice(doubled, AG_INDEX(AG_RANGE(0, 2, 1)), &head));
    ag_array *inverse = NULL, *info = NULL;
    ag_status first = ag_inv(a, &inverse, &info);
    hold(t, first, &inverse);
    hold(t, first, &info);
    TRY(ag_negative(head, &head));
    MAKE(t, again, ag_inv(a, &again, NULL));
    TRY(expect_value(t, doubled, "2 * concatenate([-x[:2], x[2:]])"));
    return expect_value(t, again, "inv(a)");
}

/* What a failed flush was to write must refuse to be read, and the rest keep their values. */
static ag_status flush_and_look(trial *t)
{
    ag_array *x = input(t, "x"), *written = input(t, "x");
    MAKE(t, sums, ag_cumsum(x, NULL, &sums));
    TRY(ag_add(written, sums, &written));
    MAKE(t, total, ag_sum(written, NULL, &total));
    ag_status status = ag_queue_flush(t->queue);
    if (status == AG_OK)
        return expect_value(t, total, "sum(x + cumsum(x))");
    if (status != AG_ERR_NO_MEMORY)
        return status;

    bool was_paused = faults_pause(true);
    float values[LENGTH];
    EXPECT(expect_value(t, x, "x") == AG_OK);
    EXPECT(ag_download(written, values, sizeof values) == AG_ERR_ARGUMENT);
    EXPECT(ag_download(sums, values, sizeof values) == AG_ERR_ARGUMENT);
    EXPECT(ag_copy(x, &written) == AG_OK && expect_value(t, written, "x") == AG_OK);
    faults_pause(was_paused);
    return status;
}

static ag_status upload_over_a_pending_read(trial *t)
{
    const float zeros[LENGTH] = {0};
    ag_array *x = input(t, "x");
    MAKE(t, square, ag_square(x, &square));
    TRY(ag_upload(t->queue, zeros, sizeof zeros, AG_F32, AG_SHAPE(LENGTH), &x));
    MAKE(t, sum, ag_add(square, x, &sum));
    return expect_value(t, sum, "x * x");
}

static ag_status make_recorded_calls(trial *t, ag_array *x, ag_array **total)
{
    TRY(ag_eval(t->queue, "roll(x, 1) + float32([1])", AG_ARGS(AG_ARRAY("x", x)), &x));
    return hold(t, ag_add(x, x, total), total);
}

/* The first replays run step by step, and the rest from a graph where the plugin has them. */
static ag_status record_and_replay(trial *t)
{
    ag_array *x = input(t, "x"), *total = NULL;
    TRY(ag_record_begin(t->queue));
    ag_status status = make_recorded_calls(t, x, &total);
    if (status != AG_OK) {
        bool was_paused = faults_pause(true);
        ag_record_end(t->queue, NULL);
        faults_pause(was_paused);
        return status;
    }
    MAKE_HANDLE(t->recording, ag_record_end(t->queue, &t->recording));
    TRY(ag_replay(t->recording, 4));
    return expect_value(t, total, "2 * (roll(x, 4) + 4)");
}

#define FOUR_TIMES(text) text text text text

const step schedule_steps[] = {
    TEXT("groups", "softmax", "y = exp(t - max(t, 1)[:, None]); sum(y / sum(y, 1)[:, None], 1)",
         "ones(9)"),
    TEXT("groups", "reductions-together", "sum(v * v) / sum(v) + max(v) - min(v)", "33332"),
    TEXT("groups", "stencil", "g = pad(x * 2, 1); (g[2:] - g[:-2] + roll(x, 1))[1:3]", "[31, 68]"),
    TEXT("groups", "join", "y = x + 1; stack([y[:2], roll(y[:2], 1)]).T.ravel()",
         "[12, 49, 49, 12]"),
    TEXT("groups", "gather", "take(x + 1, arange(3) * 65, mode='wrap') * 2", "[24, 98, 44]"),
    TEXT("groups", "pairs", "argmin(sum((t[:, None] - a)**2, axis=2), axis=0)", "arange(6)"),
    TEXT("groups", "product-ends", "(t * 2) @ eye(6, dtype=t.dtype) + 1", "t * 2 + 1"),
    TEXT("groups", "many-nodes", "y = x" FOUR_TIMES(FOUR_TIMES("; y = roll(y, 1) - x + 1 + x")),
         "roll(x, 16) + 16"),
    TEXT("assignment", "overlap", "x[1:4] = x[:3]; x[0] = 0; x[:5] += 1; x[:5]",
         "[1, 12, 49, 22, 32]"),
    TEXT("assignment", "old-value", "y = x * 2; z = cumsum(y); y[:2] = z[2:4]; y[:3] + x[:3]",
         "[171, 324, 63]"),
    {"assignment", "alias", .run = write_over_an_alias},
    {"caches", "repeat", .run = repeat_a_text},
    {"deferred", "failed-call", go_on_after_a_failed_call, .is_deferred = true},
    {"deferred", "failed-flush", flush_and_look, .is_deferred = true},
    {"deferred", "late-upload", upload_over_a_pending_read, .is_deferred = true},
    {"deferred", "deferred-alias", write_over_an_alias, .is_deferred = true},
    {"recording", "replay", .run = record_and_replay},
    {"recording", "deferred-replay", record_and_replay, .is_deferred = true},
    {0},
};
