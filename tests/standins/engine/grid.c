/* A fiber runs one thread after another until one stops at a barrier, or to meet its wave; then the
 * next fiber goes on. So a kernel with neither is a plain loop. A wave runs as far ahead of the
 * others as it can. Threads and groups run forwards and backwards by turns, so that code which
 * counts on either order goes wrong. */
#include "grid.h"

#include "memory.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    STACK_BYTES = 256 << 10,
    STACK_GUARD_BYTES = 64 << 10,
    STACK_STAGGER_BYTES = 320, /* keeps the tops of the stacks in different cache sets */
};

/* Callers must assume that such a function changes every variable and scratch register. */
#if __has_attribute(noipa)
#define OPAQUE __attribute__((noipa))
#else
#define OPAQUE __attribute__((noinline, optnone))
#endif

typedef struct fiber {
    void *registers[5];
    bool started;
} fiber;

static fiber scheduler, fibers[MAX_GROUP_SIZE];

/* A lane may bring its next value before the others have read the last, so two arrays take turns.
 */
typedef struct wave {
    _Alignas(64) char values[2][STANDIN_MAX_WAVE_SIZE * STANDIN_LANE_BYTES];
    unsigned fibers[STANDIN_MAX_WAVE_SIZE];
    unsigned waiting, turn;
    int site;
} wave;

enum { MAX_WAVES = MAX_GROUP_SIZE / 32 };
static wave waves[MAX_WAVES];

static struct {
    standin_state *state;
    const standin_signature *kernel;
    void **arguments;
    standin_triple threads[MAX_GROUP_SIZE];
    unsigned thread_count, next_thread;
    bool backwards;
    fiber *running;
    unsigned waiting; /* threads at the barrier */
    int barrier_site;
    bool barriers_differ, meetings_differ;
    wave *met[MAX_WAVES]; /* those whose lanes have all come, and may go on */
    unsigned met_count;
} run;

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE};
static struct sigaction callers_actions[NSIG];
static sigjmp_buf fault_exit;
static _Thread_local bool in_kernel;

/* The built-in jumps save three registers and make no system call, unlike swapcontext. */
OPAQUE static void jump_to(fiber *to)
{
    __builtin_longjmp(to->registers, 1);
}

OPAQUE static void switch_fiber(fiber *from, fiber *to)
{
    if (__builtin_setjmp(from->registers) == 0)
        jump_to(to);
}

static void suspend_thread(void)
{
    standin_triple thread = run.state->thread;
    switch_fiber(run.running, &scheduler);
    run.state->thread = thread;
}

static void meet_at_barrier(int site)
{
    run.barriers_differ |= run.waiting > 0 && site != run.barrier_site;
    run.barrier_site = site;
    run.waiting++;
    suspend_thread();
}

static const void *meet_wave(int site, const void *value, unsigned bytes)
{
    unsigned size = run.state->wave_size, number = STANDIN_THREAD_NUMBER(*run.state);
    unsigned lane = number % size;
    wave *w = &waves[number / size];
    char *values = w->values[w->turn];
    memcpy(values + (size_t)lane * bytes, value, bytes);
    run.meetings_differ |= w->waiting > 0 && site != w->site;
    w->site = site;
    w->fibers[lane] = run.running - fibers;
    if (++w->waiting == size) {
        w->waiting = 0;
        w->turn ^= 1;
        run.met[run.met_count++] = w;
    }
    suspend_thread();
    return values;
}

static void run_threads(void)
{
    for (;;) {
        while (run.next_thread < run.thread_count) {
            unsigned i = run.next_thread++;
            run.state->thread = run.threads[run.backwards ? run.thread_count - 1 - i : i];
            run.kernel->call(run.kernel->function, run.arguments);
        }
        switch_fiber(run.running, &scheduler);
    }
}

OPAQUE static void enter_new_stack(unsigned index)
{
    static char *stacks[MAX_GROUP_SIZE];
    if (!stacks[index])
        stacks[index] = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    ucontext_t context;
    if (stacks[index] == MAP_FAILED || mprotect(stacks[index], STACK_GUARD_BYTES, PROT_NONE) != 0 ||
        getcontext(&context) != 0)
        die("cannot make a fiber");
    context.uc_stack.ss_sp = stacks[index];
    context.uc_stack.ss_size = STACK_BYTES - index % 64 * STACK_STAGGER_BYTES;
    context.uc_link = NULL;
    makecontext(&context, run_threads, 0);
    setcontext(&context);
}

static void resume(unsigned index)
{
    run.running = &fibers[index];
    if (run.running->started) {
        switch_fiber(&scheduler, run.running);
        return;
    }
    run.running->started = true;
    if (__builtin_setjmp(scheduler.registers) == 0)
        enter_new_stack(index);
}

/* Also runs each wave that has met by then, until none is left. */
static void resume_with_waves(unsigned index)
{
    unsigned size = run.state->wave_size;
    resume(index);
    while (run.met_count > 0) {
        const wave *w = run.met[--run.met_count];
        for (unsigned i = 0; i < size; i++)
            resume(w->fibers[run.backwards ? size - 1 - i : i]);
    }
}

static bool has_split_wave(void)
{
    for (unsigned i = 0; i * run.state->wave_size < run.thread_count; i++)
        if (waves[i].waiting > 0)
            return true;
    return run.meetings_differ;
}

static const char *run_group(void)
{
    run.next_thread = run.waiting = run.met_count = 0;
    run.barriers_differ = run.meetings_differ = false;
    for (unsigned i = 0; run.next_thread < run.thread_count; i++)
        resume_with_waves(i);
    while (!has_split_wave()) {
        if (run.waiting == 0)
            return NULL;
        if (run.waiting < run.thread_count || run.barriers_differ)
            return "not all threads of the group meet at the same barrier";
        run.waiting = 0;
        for (unsigned i = 0; i < run.thread_count; i++)
            resume_with_waves(i);
    }
    return "not all lanes of a wave meet at the same operation";
}

static standin_triple position_in(standin_triple size, uint64_t index)
{
    return (standin_triple){index % size.x, index / size.x % size.y, index / size.x / size.y};
}

static const char *run_groups(void)
{
    static unsigned launches;
    bool odd_launch = launches++ % 2;
    standin_triple size = run.state->group_size, count = run.state->group_count;
    run.thread_count = size.x * size.y * size.z;
    for (unsigned i = 0; i < run.thread_count; i++)
        run.threads[i] = position_in(size, i);

    uint64_t groups = (uint64_t)count.x * count.y * count.z;
    const char *trouble = NULL;
    for (uint64_t i = 0; i < groups && !trouble; i++) {
        run.state->group = position_in(count, odd_launch ? groups - 1 - i : i);
        run.backwards = (odd_launch + i) % 2;
        trouble = run_group();
    }
    return trouble;
}

/* A fault of the host's own happens again once the caller's handler is back. */
static void on_fault(int number)
{
    if (in_kernel)
        siglongjmp(fault_exit, number);
    sigaction(number, &callers_actions[number], NULL);
}

static void catch_faults(bool on)
{
    static char handler_stack[1 << 16];
    static stack_t callers_stack;
    struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < LENGTH_OF(fault_signals); i++) {
        struct sigaction *callers = &callers_actions[fault_signals[i]];
        sigaction(fault_signals[i], on ? &action : callers, on ? callers : NULL);
    }
    stack_t stack = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
    sigaltstack(on ? &stack : &callers_stack, on ? &callers_stack : NULL);
    in_kernel = on;
}

static const char *run_groups_or_fault(void)
{
    switch (sigsetjmp(fault_exit, 0)) {
    case 0:
        return run_groups();
    case SIGILL:
    case SIGTRAP:
        return "a misaligned access, or an index beyond an array";
    case SIGFPE:
        return "an integer division by zero, or one that overflows";
    default:
        return "an access outside device memory";
    }
}

const char *run_grid(standin_state *state, const standin_signature *kernel, void **arguments)
{
    run.state = state;
    run.kernel = kernel;
    run.arguments = arguments;
    state->barrier = meet_at_barrier;
    state->meet_wave = meet_wave;
    if (state->local_memory)
        memset(state->local_memory, GARBAGE, state->local_memory_end - state->local_memory);

    catch_faults(true);
    const char *trouble = run_groups_or_fault();
    catch_faults(false);
    if (trouble) {
        memset(fibers, 0, sizeof fibers);
        memset(waves, 0, sizeof waves);
    }
    return trouble;
}
