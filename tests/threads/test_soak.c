/* A million mixed calls, or SOAK_CALLS, after which the process holds no more than it did a quarter
 * of the way through. Releases are not counted as calls. */
#include "work.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LAPS = 8,
    WARMING_LAPS = 2,
    LENGTHS = 300, /* more than a cache of plans keeps */
    LONGEST = 4096,
    /* The least leak, of 32 bytes, exceeds this if one call in a hundred makes it. */
    HEAP_SLACK = 192 << 10,
    RESIDENT_SLACK = 8 << 20,
};

typedef struct soak {
    ag_queue *queue;
    ag_array *ones; /* LONGEST of them */
    unsigned seed;
    long calls;
} soak;

#define CALL(call) (s->calls++, (call))

static int below(soak *s, int bound)
{
    return rand_r(&s->seed) % bound;
}

static ag_array *some_ones(soak *s, int count)
{
    ag_array *x = NULL;
    require_ok(CALL(ag_slice(s->ones, AG_INDEX(AG_RANGE(0, count, 1)), &x)));
    return x;
}

/* Few results are fetched, so that a device seldom waits. */
static void finish(soak *s, ag_array *x, ag_array *y, double sum)
{
    if (below(s, 256) == 0)
        CALL(require_sum(y, sum));
    ag_array_release(x);
    ag_array_release(y);
}

/* No text comes twice. */
static void evaluate_new_text(soak *s)
{
    int n = 1 + below(s, LONGEST), k = 1 + below(s, 9);
    char text[64];
    ag_array *x = some_ones(s, n), *y = NULL;
    snprintf(text, sizeof text, "t%07ld = x * %d; %s(t%07ld)", s->calls, k,
             below(s, 2) ? "sum" : "abs", s->calls);
    require_ok(CALL(ag_eval(s->queue, text, AG_ARGS(AG_ARRAY("x", x)), &y)));
    finish(s, x, y, n * k);
}

static void multiply(soak *s)
{
    int n = 1 + below(s, 8);
    ag_array *x = some_ones(s, n * n), *square = NULL, *y = NULL;
    require_ok(CALL(ag_reshape(x, AG_SHAPE(n, n), &square)));
    require_ok(CALL(ag_matmul(square, square, &y)));
    ag_array_release(square);
    finish(s, x, y, n * n * n);
}

static void transform(soak *s)
{
    int n = 1 + below(s, LENGTHS);
    ag_array *x = some_ones(s, n), *y = NULL;
    require_ok(CALL(ag_fft(x, NULL, &y)));
    finish(s, x, y, n);
}

static void make_a_mistake(soak *s)
{
    static const char *const mistakes[] = {
        "(x * 2)[:3] + x[:4]", "y = abs(x); y +", "x.astype(int32) @ nothing",
        "empty(2**50)",        "[x, x[1:]]",      "fft(x, n=0)",
    };
    ag_array *y = NULL;
    require(CALL(ag_eval(s->queue, mistakes[below(s, ARRAY_LENGTH(mistakes))],
                         AG_ARGS(AG_ARRAY("x", s->ones)), &y)) != AG_OK);
}

static void use_an_event(soak *s)
{
    ag_event *event = NULL;
    bool is_done;
    require_ok(CALL(ag_event_record(s->queue, &event)));
    require_ok(CALL(ag_event_query(event, &is_done)));
    ag_event_release(event);
}

/* An upload, the work and a download. */
static void work_in_any_domain(soak *s)
{
    do_work(s->queue, below(s, work_count), SMALL + below(s, 4), 1 + below(s, 9));
    s->calls += 3;
}

static void visit_another_queue(soak *s)
{
    ag_queue *other = CALL(new_queue(NULL));
    ag_array *copy = NULL;
    void *pinned = NULL;
    require_ok(CALL(ag_pinned_alloc(other, 1 + below(s, LONGEST), &pinned)));
    require_ok(CALL(ag_to_queue(s->ones, other, &copy)));
    CALL(run_own_kernel(other, SMALL, 2));
    CALL(do_work(other, below(s, work_count), SMALL, 2));
    ag_queue_release(other);
    ag_pinned_free(pinned);
    ag_array_release(copy);
}

static const struct {
    void (*run)(soak *s);
    int share; /* of 10,000 */
} steps[] = {
    {evaluate_new_text, 5000}, {multiply, 2000}, {make_a_mistake, 2000},
    {use_an_event, 885},       {transform, 80},  {work_in_any_domain, 32},
    {visit_another_queue, 3},
};

static void take_step(soak *s)
{
    size_t i = 0;
    for (int draw = below(s, 10000); draw >= steps[i].share; i++)
        draw -= steps[i].share;
    steps[i].run(s);
}

static long count_entries(const char *path)
{
    DIR *listing = opendir(path);
    require(listing);
    long count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

static long resident_bytes(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtol(strchr(line, ' '), NULL, 10) * sysconf(_SC_PAGESIZE);
}

typedef struct holdings {
    long pool, device, heap, resident, descriptors, threads;
} holdings;

/* All but the pool are measured after a trim. */
static holdings measure(const soak *s)
{
    ag_queue_info before = {.size = sizeof before}, after = before;
    require_ok(ag_queue_describe(s->queue, &before));
    require_ok(ag_queue_trim(s->queue));
    require_ok(ag_queue_describe(s->queue, &after));
    malloc_trim(0);
    struct mallinfo2 heap = mallinfo2();
    holdings h = {
        .pool = (long)(before.bytes_in_use + before.bytes_pooled),
        .device = (long)(after.bytes_in_use + after.bytes_pooled),
        .heap = (long)(heap.uordblks + heap.hblkhd),
        .resident = resident_bytes(),
        .descriptors = count_entries("/proc/self/fd"),
        .threads = count_entries("/proc/self/task"),
    };
    printf(
        "# %ld calls: pool %ld, device %ld, heap %ld, resident %ld, descriptors %ld, threads %ld\n",
        s->calls, h.pool, h.device, h.heap, h.resident, h.descriptors, h.threads);
    fflush(stdout);
    return h;
}

/* Each lap takes the same steps, so the first builds every kernel and opens every library. */
static holdings run_lap(soak *s, long calls)
{
    s->seed = 1;
    for (long end = s->calls + calls; s->calls < end;)
        take_step(s);
    return measure(s);
}

START_TEST(memory_and_descriptors_stay_flat)
{
    const char *setting = getenv("SOAK_CALLS");
    long calls = (setting ? strtol(setting, NULL, 10) : 1000000) / LAPS;
    soak s = {.queue = new_queue(NULL)};
    assert_ok(ag_ones(s.queue, AG_F32, AG_SHAPE(LONGEST), &s.ones));
    holdings early = {0}, last = {0};
    for (int lap = 1; lap <= LAPS; lap++)
        *(lap <= WARMING_LAPS ? &early : &last) = run_lap(&s, calls);
    ck_assert_int_le(last.pool, early.pool);
    ck_assert_int_eq(last.device, LONGEST * sizeof(float));
    ck_assert_int_le(last.heap, early.heap + HEAP_SLACK);
    ck_assert_int_le(last.resident, early.resident + RESIDENT_SLACK);
    ck_assert_int_le(last.descriptors, early.descriptors);
    ck_assert_int_le(last.threads, early.threads);
    ag_array_release(s.ones);
    ag_queue_release(s.queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("soak", &tests);
    tcase_add_test(tests, memory_and_descriptors_stay_flat);
    return suite;
}
