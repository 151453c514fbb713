/* Compiling in the background, on the toy back end. Its compiler stops at a gate until the test
 * lets it through, so nothing here is timed: a call that waited for it would never return. */
#include "tests/core/folder.h"
#include "work.h"

#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#define SMALL "sin(empty(8, float32))"
#define GROUP "x = empty((64, 512), float32); e = exp(x); e / sum(e, axis=1, keepdims=True)"
/* A call of this costs more than any number of small ones here, and two are enough to be due. */
#define HUGE_SUM(f) "sum(" #f "(broadcast_to(empty(1024, float32), (1000000000, 1024))))"

static struct {
    atomic_int opened, begun, ended, failed, loaded_elsewhere;
    atomic_bool is_shut;
    sem_t passes;
    void (*_Atomic while_compiling)(void);
} compiler;

static ag_queue *queue;
static _Thread_local bool ran_bytecode, is_caller;

static void on_event(const char *event)
{
    compiler.opened += strcmp(event, "compiler") == 0;
    compiler.failed += strcmp(event, "failure") == 0;
    compiler.loaded_elsewhere += strcmp(event, "load") == 0 && !is_caller;
    if (strcmp(event, "compile") != 0)
        return;
    void (*action)(void) = compiler.while_compiling;
    bool waits = compiler.is_shut;
    compiler.begun++;
    if (action)
        action();
    if (waits)
        sem_wait(&compiler.passes);
    compiler.ended++;
}

static void open_gate(void)
{
    compiler.is_shut = false;
    for (int i = 0; i < 64; i++)
        sem_post(&compiler.passes);
}

static void note_step(void *data, const char *step, const char *implementation)
{
    (void)data, (void)step;
    ran_bytecode |= strstr(implementation, "bytecode") != NULL;
}

static const ag_queue_options traced = {.size = sizeof traced, .trace = note_step};

static void open_toy(void)
{
    assert_ok(ag_queue_open(&traced, &queue));
}

/* Not through Check unless it fails, since its lock would hide races. */
static bool runs_as_bytecode(const char *text)
{
    ag_array *value = NULL;
    ran_bytecode = false;
    is_caller = true;
    if (ag_eval(queue, text, 0, NULL, &value) != AG_OK)
        ck_abort_msg("%s: %s", text, ag_error_message());
    ag_array_release(value);
    return ran_bytecode;
}

static void repeat_until_compiling(const char *text)
{
    for (int before = compiler.begun; compiler.begun == before; usleep(100))
        runs_as_bytecode(text);
}

static void repeat_until_specialised(const char *text)
{
    while (runs_as_bytecode(text))
        usleep(100);
}

static int compiles(void)
{
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(ag_queue_describe(queue, &usage));
    return (int)usage.kernels_compiled;
}

/* True in the child. The parent gets false once the child has ended well. */
static bool in_child(void)
{
    pid_t child = fork();
    if (child == 0)
        return true;
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_msg(status == 0, "the child ended with wait status %d", status);
    return false;
}

static int count_workers(void)
{
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (struct dirent *task; (task = readdir(tasks));) {
        char path[PATH_MAX], name[32] = "";
        snprintf(path, sizeof path, "/proc/self/task/%s/comm", task->d_name);
        FILE *file = fopen(path, "re");
        count += file && fgets(name, sizeof name, file) && strcmp(name, "anygpu-compile\n") == 0;
        if (file)
            fclose(file);
    }
    closedir(tasks);
    return count;
}

static void wait_for_workers(void)
{
    while (count_workers() > 0)
        usleep(100);
}

/* The pack is built by another process, since this one looks for packs only once. */
static void set_up(void)
{
    char path[2 * PATH_MAX];
    make_folder();
    snprintf(path, sizeof path, "%s:%s", folder, getenv("ANYGPU_PLUGIN_PATH"));
    setenv("ANYGPU_PLUGIN_PATH", path, 1);
    setenv("ANYGPU_CACHE_DIR", "/dev/null", 1);
    setenv("DEVICE_SELECTOR", "toy", 1);
    setenv("MOCK_toy", "gpu", 1);
    if (in_child())
        _exit(ag_precompile(AG_OPTIONS(ag_pack_recipe, .backend = "toy", .target = "t2"),
                            in_folder("a.agpack")));

    cpu_set_t one; /* and so one worker */
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    sem_init(&compiler.passes, 0, 0);
    *(void (**)(const char *))dlsym(dlopen(TOY_PLUGIN, RTLD_NOW), "toy_hook") = on_event;
}

static const char *const kinds_of_work[] = {SMALL, "max(cos(empty(8, float32)))", GROUP};

START_TEST(calls_go_on_during_a_compile_and_then_take_its_kernel)
{
    const char *text = kinds_of_work[_i];
    open_toy();
    compiler.is_shut = true;
    repeat_until_compiling(text);
    for (int i = 0; i < 1000; i++)
        ck_assert(runs_as_bytecode(text));
    open_gate();
    repeat_until_specialised(text);
    wait_for_workers();
    ck_assert_int_eq(compiler.begun, 1); /* none for the jobs that stood in for a group */
    ck_assert_int_eq(compiles(), 1);
}
END_TEST

START_TEST(a_recording_takes_a_kernel_when_it_arrives)
{
    ag_recording *step;
    open_toy();
    assert_ok(ag_record_begin(queue));
    ag_array *result = evaluate(queue, GROUP);
    assert_ok(ag_record_end(queue, &step));
    compiler.is_shut = true;
    while (compiler.begun == 0)
        require(ag_replay(step, 10) == AG_OK && ran_bytecode);
    open_gate();
    while (ran_bytecode) {
        ran_bytecode = false;
        require(ag_replay(step, 1) == AG_OK);
    }
    ck_assert_int_eq(compiles(), 1);
    ag_recording_release(step);
    ag_array_release(result);
}
END_TEST

START_TEST(work_that_does_not_repeat_opens_no_compiler)
{
    open_toy();
    ck_assert(runs_as_bytecode(HUGE_SUM(sin)));
    ck_assert(runs_as_bytecode(GROUP));
    if (in_child()) /* which waits for any worker */
        _exit(0);
    ck_assert_int_eq(compiler.opened, 0);
}
END_TEST

START_TEST(the_costliest_work_is_compiled_first)
{
    static const char *const texts[] = {HUGE_SUM(sin), HUGE_SUM(cos), HUGE_SUM(exp)};
    open_toy();
    compiler.is_shut = true;
    repeat_until_compiling(SMALL);
    for (int t = 0; t < 3; t++)
        for (int calls = t == _i ? 9 : 3; calls > 0; calls--)
            runs_as_bytecode(texts[t]);
    sem_post(&compiler.passes);
    sem_post(&compiler.passes);
    while (compiler.begun < 3)
        usleep(100);
    for (int t = 0; t < 3; t++) { /* their second launches may still be bytecode */
        int before = compiles();
        runs_as_bytecode(texts[t]);
        ck_assert_int_eq(compiles() - before, t == _i);
    }
    open_gate();
}
END_TEST

START_TEST(a_second_process_takes_the_disk_cache_at_once_and_opens_no_compiler)
{
    setenv("ANYGPU_CACHE_DIR", folder, 1);
    if (in_child()) {
        open_toy();
        repeat_until_specialised(kinds_of_work[_i]);
        exit(0);
    }
    open_toy();
    ck_assert(!runs_as_bytecode(kinds_of_work[_i]));
    ck_assert(runs_as_bytecode("tan(empty(8, float32))"));
    ck_assert_int_eq(compiler.opened, 0);
}
END_TEST

START_TEST(a_failed_compile_is_not_tried_again_and_fails_no_call)
{
    setenv("TOY_FAILS", "", 1);
    open_toy();
    while (!compiler.failed)
        ck_assert(runs_as_bytecode(SMALL));
    for (int i = 0; i < 50000; i++)
        ck_assert(runs_as_bytecode(SMALL));
    wait_for_workers();
    ck_assert_int_eq(compiler.failed, 1);

    ag_array *value = NULL;
    assert_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .compile = AG_COMPILE_EAGER), &queue));
    assert_fails(ag_eval(queue, SMALL, 0, NULL, &value), AG_ERR_COMPILE, "toycc cannot");
}
END_TEST

/* In a context of the caller's, only a call may load code. */
START_TEST(a_queue_is_released_during_a_compile_and_the_next_gets_the_kernel)
{
    bool is_wrapped = _i;
    const ag_native_queue native = {.size = sizeof native, .backend = "toy", .stream = &compiler};
    compiler.is_shut = true;
    assert_ok(is_wrapped ? ag_queue_wrap(&native, &traced, &queue)
                         : ag_queue_open(&traced, &queue));
    repeat_until_compiling(SMALL);
    ag_queue_release(queue);
    open_gate();
    wait_for_workers();
    ck_assert_int_eq(compiler.loaded_elsewhere, !is_wrapped);
    assert_ok(is_wrapped ? ag_queue_wrap(&native, &traced, &queue)
                         : ag_queue_open(&traced, &queue));
    ck_assert(!runs_as_bytecode(SMALL));
    ck_assert_int_eq(compiler.begun, 1);
}
END_TEST

static sigset_t mask_of_compiler;

static void read_mask(void)
{
    pthread_sigmask(SIG_BLOCK, NULL, &mask_of_compiler);
}

START_TEST(the_thread_takes_none_of_the_programs_signals)
{
    const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGALRM, SIGCHLD, SIGUSR1, SIGPROF, SIGRTMIN};
    sigset_t own;
    compiler.while_compiling = read_mask;
    open_toy();
    repeat_until_specialised(SMALL);
    pthread_sigmask(SIG_BLOCK, NULL, &own);
    for (size_t i = 0; i < ARRAY_LENGTH(signals); i++)
        ck_assert(sigismember(&mask_of_compiler, signals[i]) && !sigismember(&own, signals[i]));
}
END_TEST

static void wait_for_a_second_compile(void)
{
    while (compiler.begun < 2)
        usleep(100);
}

START_TEST(without_a_pack_the_kernels_of_a_schedule_compile_side_by_side)
{
    static const char *const texts[] = {
        "x = sin(empty((8, 8), float32)); cos(sort(x))",
        "x = empty((64, 512), float32); e = exp(x); y = e / sum(e, axis=1, keepdims=True); "
        "s = sin(sort(y)); s - max(s, axis=1, keepdims=True)",
    };
    setenv("ANYGPU_DISABLE", "packs", 1);
    compiler.while_compiling = wait_for_a_second_compile;
    open_toy();
    ck_assert(!runs_as_bytecode(texts[_i]));
    wait_for_workers();
    ck_assert_int_eq(compiler.begun, 3);
    ck_assert_int_eq(compiles(), 3);
}
END_TEST

static void *specialise_all(void *unused)
{
    for (size_t i = 0; i < ARRAY_LENGTH(kinds_of_work); i++)
        repeat_until_specialised(kinds_of_work[i]);
    return unused;
}

/* A thread that ends pauses the workers, and must let them go on. */
START_TEST(threads_that_come_and_go_compile_each_kernel_once)
{
    pthread_t threads[8];
    open_toy();
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
        pthread_create(&threads[i], NULL, specialise_all, NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
    repeat_until_specialised("tan(empty(8, float32))");
    ck_assert_int_eq(compiler.begun, ARRAY_LENGTH(kinds_of_work) + 1);
}
END_TEST

static void run_rare_expressions(int first, int count)
{
    static const char *const f[] = {"sin", "cos", "exp", "log", "tan", "erf", "sqrt", "tanh"};
    for (int i = first; i < first + count; i++) {
        char rare[128];
        snprintf(rare, sizeof rare, "%s(%s(%s(%s(%s(empty(8, float32))))))", f[i % 8], f[i / 8 % 8],
                 f[i / 64 % 8], f[i / 512 % 8], f[i / 4096 % 8]);
        runs_as_bytecode(rare);
        for (int call = 0; call < 3; call++)
            runs_as_bytecode(SMALL);
    }
}

/* A sanitizer's allocator reports no memory in use. */
START_TEST(rare_expressions_take_no_memory_and_hide_no_loop)
{
    enum { CALLS = 4096 };
    open_toy();
    run_rare_expressions(0, CALLS); /* fills the caches of scripts and schedules */
    size_t before = mallinfo2().uordblks;
    run_rare_expressions(CALLS, CALLS);
    ck_assert_uint_le(mallinfo2().uordblks, before + (size_t)16 * CALLS);
    while (!compiler.begun)
        usleep(100);
    wait_for_workers();
    ck_assert(!runs_as_bytecode(SMALL));
    ck_assert_int_eq(compiler.begun, 1);
}
END_TEST

/* Exit and fork */

static _Atomic pid_t leaving_thread;

static bool is_asleep(pid_t thread)
{
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", (int)thread);
    FILE *file = fopen(path, "re");
    bool is_so = file && fscanf(file, "%*[^)]) %c", &state) == 1 && state == 'S';
    if (file)
        fclose(file);
    return is_so;
}

static void destroy_statics(void)
{
    if (compiler.ended < compiler.begun)
        _exit(EXIT_FAILURE);
}

static void make_statics(void)
{
    atexit(destroy_statics);
}

static atomic_bool is_lingering;

/* Goes on only once that thread waits. */
static void linger(void)
{
    is_lingering = true;
    while (!leaving_thread || !is_asleep(leaving_thread))
        usleep(100);
}

static void make_statics_and_linger(void)
{
    make_statics();
    linger();
}

static void start_lingering_compile(void)
{
    repeat_until_compiling(SMALL);
    while (!is_lingering)
        usleep(100);
}

static void *leave(void *unused)
{
    (void)unused;
    leaving_thread = gettid();
    exit(0);
}

static void *work_and_leave(void *unused)
{
    start_lingering_compile();
    return leave(unused);
}

static void *work_for_ever(void *unused)
{
    start_lingering_compile();
    pause();
    return unused;
}

enum { MAIN_WORKS_AND_EXITS, OTHER_WORKS_AND_EXITS, ONLY_OTHER_WORKS, ONLY_OTHER_EXITS, EXITS };

START_TEST(exit_ends_a_compile_before_the_compilers_destructors_run)
{
    if (!in_child())
        return;
    pthread_t other;
    open_toy();
    if (_i == ONLY_OTHER_EXITS) { /* which is ahead only of what earlier compiles registered */
        compiler.while_compiling = make_statics;
        repeat_until_specialised(GROUP);
        wait_for_workers();
        compiler.while_compiling = linger;
        start_lingering_compile();
        pthread_create(&other, NULL, leave, NULL);
        pause();
    }
    compiler.while_compiling = make_statics_and_linger;
    if (_i == MAIN_WORKS_AND_EXITS)
        work_and_leave(NULL);
    pthread_create(&other, NULL, _i == ONLY_OTHER_WORKS ? work_for_ever : work_and_leave, NULL);
    while (_i != ONLY_OTHER_WORKS || !is_lingering)
        usleep(100);
    leave(NULL);
}
END_TEST

static void repeat_during_exit(void)
{
    for (int i = 0; i < 10; i++)
        runs_as_bytecode(HUGE_SUM(exp));
    _exit(compiler.begun == 1 && count_workers() == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

START_TEST(exit_begins_no_further_compile)
{
    if (!in_child())
        return;
    open_toy();
    compiler.while_compiling = linger;
    start_lingering_compile();
    for (int i = 0; i < 10; i++)
        runs_as_bytecode(HUGE_SUM(sin));
    atexit(repeat_during_exit);
    leave(NULL);
}
END_TEST

START_TEST(a_fork_falls_between_compiles_and_the_parent_goes_on)
{
    open_toy();
    compiler.while_compiling = linger;
    start_lingering_compile();
    compiler.while_compiling = NULL;
    leaving_thread = gettid();
    if (in_child())
        exit(compiler.ended == compiler.begun ? EXIT_SUCCESS : EXIT_FAILURE);
    ck_assert(!runs_as_bytecode(SMALL));
    repeat_until_specialised(GROUP);
}
END_TEST

Suite *test_suite(void)
{
    enum { KINDS = ARRAY_LENGTH(kinds_of_work) };
    TCase *tests;
    Suite *suite = suite_with_case("background", &tests);
    tcase_add_checked_fixture(tests, set_up, remove_folder);
    tcase_add_loop_test(tests, calls_go_on_during_a_compile_and_then_take_its_kernel, 0, KINDS);
    tcase_add_test(tests, a_recording_takes_a_kernel_when_it_arrives);
    tcase_add_test(tests, work_that_does_not_repeat_opens_no_compiler);
    tcase_add_loop_test(tests, the_costliest_work_is_compiled_first, 0, 3);
    tcase_add_loop_test(tests, a_second_process_takes_the_disk_cache_at_once_and_opens_no_compiler,
                        0, KINDS);
    tcase_add_test(tests, a_failed_compile_is_not_tried_again_and_fails_no_call);
    tcase_add_loop_test(tests, a_queue_is_released_during_a_compile_and_the_next_gets_the_kernel, 0,
                        2);
    tcase_add_test(tests, the_thread_takes_none_of_the_programs_signals);
    tcase_add_loop_test(tests, without_a_pack_the_kernels_of_a_schedule_compile_side_by_side, 0, 2);
    tcase_add_test(tests, threads_that_come_and_go_compile_each_kernel_once);
    tcase_add_test(tests, rare_expressions_take_no_memory_and_hide_no_loop);
    tcase_add_loop_test(tests, exit_ends_a_compile_before_the_compilers_destructors_run, 0, EXITS);
    tcase_add_test(tests, exit_begins_no_further_compile);
    tcase_add_test(tests, a_fork_falls_between_compiles_and_the_parent_goes_on);
    return suite;
}
