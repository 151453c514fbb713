/* Many threads at once, on the device that DEVICE_SELECTOR picks. Each test is a new process, so
 * its threads race to open plugins and libraries, and to fill every cache. */
#include "tests/core/folder.h"
#include "work.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static void ask_about_everything(int first_domain)
{
    const ag_device *device = NULL;
    const char *name;
    size_t count;
    require_ok(ag_devices(NULL, &device, 1, &count));
    for (int i = 0; i <= AG_DOMAIN_COMPACT; i++)
        require_ok(
            ag_device_implementation(device, (first_domain + i) % (AG_DOMAIN_COMPACT + 1), &name));
    require_ok(ag_device_compiler(device, &name));
    require_ok(ag_device_packs(device, NULL, 0, &count));
    require_ok(ag_plugin_count(&count));
    for (size_t i = 0; i < count; i++)
        require_ok(ag_plugin_describe(i, &(ag_plugin_info){.size = sizeof(ag_plugin_info)}));
}

/* Threads meet at the same first use if the stagger is 0, and else at different ones. */
static void work_on_own_queue(int thread, void *stagger)
{
    int first = thread * *(int *)stagger;
    if (first % 2)
        ask_about_everything(first);
    ag_queue *queue = new_queue(NULL);
    do_all_work(queue, first, SMALL + thread % 3, thread + 1);
    run_own_kernel(queue, SMALL, thread + 1);
    ag_queue_release(queue);
}

START_TEST(separate_queues_race_on_first_use)
{
    run_threads(work_on_own_queue, &(int){_i});
}
END_TEST

static void work_on_shared_queue(int thread, void *queue)
{
    do_all_work(queue, thread, SMALL + thread % 3, thread + 1);
    require_ok(ag_queue_trim(queue));
    run_own_kernel(queue, SMALL, thread + 1);
    require_ok(ag_queue_describe(queue, &(ag_queue_info){.size = sizeof(ag_queue_info)}));
}

START_TEST(one_queue_serves_all_threads)
{
    ag_queue *queue = _i ? new_deferred_queue(NULL) : new_queue(NULL);
    run_threads(work_on_shared_queue, queue);
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(ag_queue_trim(queue));
    assert_ok(ag_queue_describe(queue, &usage));
    ck_assert_uint_eq(usage.bytes_in_use + usage.bytes_pooled, 0);
    ag_queue_release(queue);
}
END_TEST

/* Every thread makes the same calls, so one's flush runs, and one's trim forgets, another's work.
 */
static void loop_on_shared_queue(int thread, void *ones)
{
    enum { ROUNDS = 24 };
    ag_queue *queue = ag_array_queue(ones), *own = new_queue(NULL);
    ag_array *x = scaled_identity(queue, SMALL, thread + 1), *copy = NULL;
    for (int round = 1; round <= ROUNDS; round++) {
        ag_array *dropped = NULL;
        require_ok(ag_multiply(x, ones, &dropped));
        require_ok(ag_eval(queue, "roll(x, 1, 0) + ones",
                           AG_ARGS(AG_ARRAY("x", x), AG_ARRAY("ones", ones)), &x));
        ag_array_release(dropped);
        if ((round + thread) % 8 == 0)
            require_ok(round % 2 ? ag_queue_trim(queue) : ag_to_queue(x, own, &copy));
    }
    require_sum(x, SMALL * (thread + 1 + ROUNDS));
    ag_array_release(x);
    ag_array_release(copy);
    ag_queue_release(own);
}

START_TEST(loops_share_a_graph_and_its_caches)
{
    ag_queue *queue = _i ? new_deferred_queue(NULL) : new_queue(NULL);
    ag_array *ones = scaled_identity(queue, SMALL, 1);
    run_threads(loop_on_shared_queue, ones);
    ag_array_release(ones);
    ag_queue_release(queue);
}
END_TEST

typedef struct shared_recording {
    ag_recording *step;
    ag_array *ones;
} shared_recording;

static ag_recording *record_a_step(ag_array *x, ag_array *ones)
{
    ag_queue *queue = ag_array_queue(x);
    ag_recording *step = NULL;
    require_ok(ag_record_begin(queue));
    require_ok(ag_eval(queue, "roll(x, 1, 0) + ones",
                       AG_ARGS(AG_ARRAY("x", x), AG_ARRAY("ones", ones)), &x));
    require_ok(ag_record_end(queue, &step));
    return step;
}

/* Each thread replays the shared recording among other work, and one of its own. */
static void replay_among_others(int thread, void *data)
{
    const shared_recording *shared = data;
    ag_queue *queue = ag_array_queue(shared->ones), *own = new_queue(NULL);
    ag_array *x = scaled_identity(own, SMALL, thread), *ones = scaled_identity(own, SMALL, 1);
    ag_recording *step = record_a_step(x, ones);
    for (int count = 1; count <= 3; count++) {
        ag_array *dropped = NULL;
        require_ok(ag_replay(shared->step, count));
        require_ok(ag_replay(step, count));
        require_ok(thread % 4 ? ag_add(shared->ones, shared->ones, &dropped)
                              : ag_queue_trim(queue));
        ag_array_release(dropped);
    }
    require_sum(x, SMALL * (thread + 6));
    ag_array_release(x);
    ag_array_release(ones);
    ag_queue_release(own);
    ag_recording_release(step);
}

START_TEST(threads_record_and_replay)
{
    ag_queue *queue = new_queue(NULL);
    ag_array *x = scaled_identity(queue, SMALL, 0);
    shared_recording shared = {.ones = scaled_identity(queue, SMALL, 1)};
    shared.step = record_a_step(x, shared.ones);
    run_threads(replay_among_others, &shared);
    require_sum(x, SMALL * THREADS * 6);
    ag_recording_release(shared.step);
    ag_array_release(x);
    ag_array_release(shared.ones);
    ag_queue_release(queue);
}
END_TEST

static void do_large_work(int thread, void *data)
{
    (void)data;
    ag_queue *queue = new_queue(NULL);
    for (int which = thread % 8; which < work_count; which += 8)
        do_work(queue, which, LARGE, thread + 1);
    if (thread % 8 == 0)
        run_own_kernel(queue, LARGE, thread + 1);
    ag_queue_release(queue);
}

START_TEST(large_jobs_run_side_by_side)
{
    run_threads(do_large_work, NULL);
}
END_TEST

/* Handles on their way from one thread to any other. The array's elements add up to `sum`. */
typedef struct parcel {
    ag_array *view;
    ag_event *event;
    double sum;
} parcel;

static void open_parcel(parcel *p, ag_queue *queue)
{
    if (!p)
        return;
    ag_array *copy = NULL;
    require_ok(ag_queue_wait_event(queue, p->event));
    require_ok(ag_to_queue(p->view, queue, &copy));
    ag_array_release(p->view);
    require_sum(copy, p->sum);
    require_ok(ag_event_wait(p->event));
    ag_event_release(p->event);
    ag_array_release(copy);
    free(p);
}

/* Each queue is released by its maker, and ends with whichever handle goes last. */
static void swap_parcels(int thread, void *data)
{
    parcel *_Atomic *box = data;
    for (int round = 0; round < 8; round++) {
        int k = thread + round + 1;
        ag_queue *queue = new_queue(NULL);
        ag_array *x = scaled_identity(queue, SMALL, k);
        parcel *p = malloc(sizeof *p);
        require(p);
        p->sum = SMALL * k;
        require_ok(ag_reshape(x, AG_SHAPE(-1), &p->view));
        require_ok(ag_event_record(queue, &p->event));
        open_parcel(atomic_exchange(box, p), queue);
        ag_queue_release(queue);
        require_sum(x, SMALL * k);
        ag_array_release(x);
    }
}

START_TEST(handles_pass_between_threads_and_end_in_any_order)
{
    parcel *_Atomic box = NULL;
    run_threads(swap_parcels, &box);
    ag_queue *queue = new_queue(NULL);
    open_parcel(box, queue);
    ag_queue_release(queue);
}
END_TEST

static void read_and_release(int thread, void *x)
{
    ag_array *y = NULL;
    for (int k = thread + 1; k < thread + 20; k++) {
        require_ok(
            ag_eval(ag_array_queue(x), "x * k", AG_ARGS(AG_ARRAY("x", x), AG_INT("k", k)), &y));
        require_sum(y, SMALL * k);
    }
    ag_array_release(x);
    ag_array_release(y);
}

START_TEST(one_array_is_read_and_released_by_all)
{
    ag_queue *queue = _i ? new_deferred_queue(NULL) : new_queue(NULL);
    ag_array *x = scaled_identity(queue, SMALL, 1);
    ag_queue_release(queue);
    assert_ok(ag_square(x, &x));
    for (int i = 1; i < THREADS; i++)
        ag_array_retain(x);
    run_threads(read_and_release, x);
}
END_TEST

typedef struct meeting {
    ag_queue *queue;
    pthread_barrier_t all_have_failed;
} meeting;

/* Between them the texts overflow the cache of parsed ones. */
static void fail_in_own_words(int thread, void *data)
{
    meeting *m = data;
    require(!*ag_error_message());
    for (int round = 0; round < 100; round++) {
        char name[32];
        ag_array *x = NULL;
        snprintf(name, sizeof name, "unknown_%d_%d_", thread, round);
        require(ag_eval(m->queue, name, 0, NULL, &x) != AG_OK);
        pthread_barrier_wait(&m->all_have_failed);
        require(strstr(ag_error_message(), name));
    }
}

START_TEST(each_thread_has_its_own_error_message)
{
    meeting m = {.queue = new_queue(NULL)};
    pthread_barrier_init(&m.all_have_failed, NULL, THREADS);
    run_threads(fail_in_own_words, &m);
    ag_queue_release(m.queue);
}
END_TEST

START_TEST(a_stalled_queue_blocks_no_other)
{
    stall s;
    stall_begin(&s, false);
    work_on_own_queue(1, &(int){1});
    stall_end(&s);
}
END_TEST

/* The toy's compiler is quick enough to build a whole pack. */
static bool pack_is_whole(const ag_device *device)
{
    return strcmp(device->backend, "toy") == 0;
}

static ag_status build_pack(void)
{
    const ag_device *device = ag_queue_device(new_queue(NULL));
    ag_pack_recipe recipe = {.size = sizeof recipe,
                             .backend = device->backend,
                             .target = device->target,
                             .kernel_sources = (const char *[]){kernel_source},
                             .kernel_source_count = 1,
                             .omit_generic = !pack_is_whole(device)};
    return ag_precompile(&recipe, in_folder("a.agpack"));
}

static void work_from_pack(int thread, void *data)
{
    (void)data;
    ag_queue *queue = NULL;
    require_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .compile = AG_COMPILE_NEVER), &queue));
    run_own_kernel(queue, SMALL, thread + 1);
    if (pack_is_whole(ag_queue_device(queue)))
        do_all_work(queue, thread % 2, SMALL, thread + 1);
    ag_queue_release(queue);
}

START_TEST(threads_race_for_a_pack)
{
    int status = -1;
    if (fork() == 0)
        _exit(build_pack());
    wait(&status);
    ck_assert_int_eq(status, 0);

    char path[2 * PATH_MAX];
    const char *others = getenv("ANYGPU_PLUGIN_PATH");
    snprintf(path, sizeof path, "%s:%s", folder, others ? others : "");
    setenv("ANYGPU_PLUGIN_PATH", path, 1);
    setenv("ANYGPU_CACHE_DIR", "/dev/null", 1);
    run_threads(work_from_pack, NULL);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("races", &tests);
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    tcase_add_loop_test(tests, separate_queues_race_on_first_use, 0, 2);
    tcase_add_loop_test(tests, one_queue_serves_all_threads, 0, 2);
    tcase_add_loop_test(tests, loops_share_a_graph_and_its_caches, 0, 2);
    tcase_add_test(tests, threads_record_and_replay);
    tcase_add_test(tests, handles_pass_between_threads_and_end_in_any_order);
    tcase_add_loop_test(tests, one_array_is_read_and_released_by_all, 0, 2);
    tcase_add_test(tests, each_thread_has_its_own_error_message);
    tcase_add_test(tests, a_stalled_queue_blocks_no_other);
    tcase_add_test(tests, threads_race_for_a_pack);
    if (!getenv("SMALL_JOBS_ONLY")) /* on an imitation of a GPU, they would take minutes */
        tcase_add_test(tests, large_jobs_run_side_by_side);
    return suite;
}
