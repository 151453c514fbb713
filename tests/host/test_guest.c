/* anygpu as a guest in the program's process, on the device that DEVICE_SELECTOR picks. */
#include "core/shared/text.h"
#include "plugins/common/signals.h"
#include "tests/support/support.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Compiles, and reaches each library. Each gives 1. */
static const char *const programs[] = {
    "sum(sin(arange(1000.)) ** 2 + cos(arange(1000.)) ** 2) > 999",
    "a = ones((200, 200)); sum(a @ a) == 200**3",
    "abs(abs(rfft(ones(4099)))[0] - 4099) < 1e-6",
    "abs(sum(inv(eye(200) + 1)) - 200 / 201) < 1e-9",
};

static void assert_true(ag_queue *queue, const char *text)
{
    ag_array *verdict = evaluate(queue, text);
    bool is_true = false;
    assert_ok(ag_download(verdict, &is_true, sizeof is_true));
    ck_assert_msg(is_true, "%s", text);
    ag_array_release(verdict);
}

/* Signals */

static volatile sig_atomic_t signals_caught;

static void count_signal(int number)
{
    (void)number;
    signals_caught++;
}

typedef struct signal_state {
    struct sigaction actions[NSIG];
    sigset_t mask;
    stack_t stack;
} signal_state;

static signal_state read_signals(void)
{
    signal_state state = {0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &state.actions[number]);
    pthread_sigmask(SIG_BLOCK, NULL, &state.mask);
    sigaltstack(NULL, &state.stack);
    return state;
}

static void assert_signals_are(const signal_state *before, const char *after_what)
{
    signal_state now = read_signals();
    for (int number = 1; number < NSIG; number++)
        ck_assert_msg(now.actions[number].sa_handler == before->actions[number].sa_handler &&
                          sigismember(&now.mask, number) == sigismember(&before->mask, number),
                      "signal %d changed after %s", number, after_what);
    ck_assert_ptr_eq(now.stack.ss_sp, before->stack.ss_sp);
}

static void *idle(void *unused)
{
    while (pause() != 0)
        continue;
    return unused;
}

static void start_idle_thread(void)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, idle, NULL), 0);
    pthread_detach(thread);
}

/* The second time the program has threads, so that a handler's owner must be told by its place. */
START_TEST(signals_stay_as_the_program_set_them)
{
    if (_i)
        start_idle_thread();
    signal(SIGUSR1, count_signal);
    signal(SIGTERM, count_signal);
    signal(SIGHUP, SIG_IGN);
    signal_state before = read_signals();

    size_t count;
    assert_ok(ag_devices(NULL, NULL, 0, &count));
    assert_signals_are(&before, "listing the devices");
    ag_queue *queue = open_queue(NULL);
    assert_signals_are(&before, "opening a queue");
    for (size_t i = 0; i < (_i ? 1 : ARRAY_LENGTH(programs)); i++) {
        assert_true(queue, programs[i]);
        assert_signals_are(&before, programs[i]);
    }
    ag_queue_release(queue);
    assert_signals_are(&before, "closing the queue");
    ck_assert_int_eq(raise(SIGUSR1), 0);
    ck_assert_int_eq(signals_caught, 1);
}
END_TEST

START_TEST(a_handler_that_another_thread_may_have_set_is_kept)
{
    start_idle_thread();
    {
        KEEP_SIGNALS();
        signal(SIGUSR2, count_signal);
    }
    ck_assert_int_eq(raise(SIGUSR2), 0);
    ck_assert_int_eq(signals_caught, 1);
}
END_TEST

START_TEST(a_signal_that_comes_as_a_driver_starts_reaches_the_program)
{
    signal(SIGUSR1, count_signal);
    {
        KEEP_SIGNALS();
        signal(SIGUSR1, SIG_DFL);
        ck_assert_int_eq(raise(SIGUSR1), 0);
    }
    ck_assert_int_eq(signals_caught, 1);
}
END_TEST

/* The stack */

static const char *const host_programs[] = {
    "a = eye(700) + 1; abs(det(a) - 701) < 1e-6",
    "a = (eye(300) + 1).astype(complex64); abs(solve(a, ones(300, complex64))[0] * 301 - 1) < 0.01",
    "abs(cholesky(eye(300) * 4)[7, 7] - 2) < 1e-9",
    "q, r = qr(eye(200) + 1); abs(sum(q @ r) - 40200) < 1e-6",
    "w, v = eigh(eye(200) + 1); abs(w[-1] - 201) < 1e-9",
    "u, s, v = svd(eye(200) + 1); abs(s[0] - 201) < 1e-9",
    "w, v = eig(eye(200) + 1); abs(max(abs(w)) - 201) < 1e-9",
    "w, v = eig(ones((50, 1, 1)) * (eye(20) + 1j)); abs(sum(w) - 1000 - 1000j) < 1e-6",
    "abs(abs(fft(ones(2**18 + 1)))[0] - 2**18 - 1) < 1e-3",
    "sort(-arange(100000.))[0] == -99999",
};

/* At the limit of an expression's nesting. */
static void assert_deep_nesting_runs(ag_queue *queue)
{
    enum { DEPTH = 198 };
    char text[DEPTH * sizeof "abs()" + 32] = "";
    for (int i = 0; i < DEPTH; i++)
        text_append(text, sizeof text, "abs(");
    text_append(text, sizeof text, "ones(1)");
    for (int i = 0; i < DEPTH; i++)
        text_append(text, sizeof text, ")");
    text_append(text, sizeof text, " > 0");
    assert_true(queue, text);
}

static void *run_programs(void *unused)
{
    ag_queue *queue = open_queue(NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(programs); i++)
        assert_true(queue, programs[i]);
    assert_deep_nesting_runs(queue);
    if (ag_queue_device(queue)->dialect == AG_DIALECT_HOST)
        for (size_t i = 0; i < ARRAY_LENGTH(host_programs); i++)
            assert_true(queue, host_programs[i]);
    ag_queue_release(queue);
    return unused;
}

START_TEST(a_thread_with_a_small_stack_can_do_everything)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_attr_setguardsize(&attributes, 16 << 20); /* which no frame can step over */
    ck_assert_int_eq(pthread_create(&thread, &attributes, run_programs, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}
END_TEST

/* A full card */

enum { MOST_ARRAYS = 200 };

static int fill_card(ag_queue *queue, ag_array **arrays)
{
    int count = 0;
    for (int64_t bytes = 1L << 36; bytes >= 1 << 21; bytes /= 2)
        while (count < MOST_ARRAYS && ag_empty(queue, AG_U8, 1, &bytes, &arrays[count]) == AG_OK)
            count++;
    return count;
}

/* Less than cuBLAS's workspace, and more than that but less than the libraries' kernels. */
static const int64_t bytes_left[] = {28 << 20, 80 << 20};

START_TEST(work_goes_on_in_what_another_queue_leaves_idle)
{
    ag_queue *queue = open_queue(NULL), *other = open_queue(NULL);
    ag_array *spare, *arrays[MOST_ARRAYS];
    assert_ok(ag_empty(other, AG_U8, 1, &bytes_left[_i], &spare));
    int count = fill_card(queue, arrays);
    ag_array_release(spare);
    for (size_t i = 1; i < ARRAY_LENGTH(programs); i++)
        assert_true(queue, programs[i]);
    while (count > 0)
        ag_array_release(arrays[--count]);
    for (size_t i = 1; i < ARRAY_LENGTH(programs); i++)
        assert_true(other, programs[i]);
    ag_queue_release(queue);
    ag_queue_release(other);
}
END_TEST

/* CK_EXCLUDE_TAGS leaves out `card`, for a device in the host's memory, or `stack`. */
Suite *test_suite(void)
{
    TCase *signals, *stack = tcase_create("stack"), *card = tcase_create("card");
    Suite *suite = suite_with_case("signals", &signals);
    tcase_add_loop_test(signals, signals_stay_as_the_program_set_them, 0, 2);
    tcase_add_test(signals, a_handler_that_another_thread_may_have_set_is_kept);
    tcase_add_test(signals, a_signal_that_comes_as_a_driver_starts_reaches_the_program);
    tcase_set_timeout(signals, 600);

    tcase_add_test(stack, a_thread_with_a_small_stack_can_do_everything);
    tcase_set_tags(stack, "stack");
    tcase_set_timeout(stack, 600);
    suite_add_tcase(suite, stack);

    tcase_add_loop_test(card, work_goes_on_in_what_another_queue_leaves_idle, 0,
                        ARRAY_LENGTH(bytes_left));
    tcase_set_tags(card, "card");
    tcase_set_timeout(card, 600);
    suite_add_tcase(suite, card);
    return suite;
}
