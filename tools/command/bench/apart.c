#include "apart.h"

#include "tools/command/command.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int measure_for_parent(const char *selector, const bench_table *table, const bench_case *what)
{
    /* A folder that cannot exist is a cache that stays empty. */
    setenv("ANYGPU_CACHE_DIR", "/dev/null/empty", 1);
    measurement m = measure(selector, table, what);
    return fwrite(&m, sizeof m, 1, stdout) == 1 ? EXIT_DONE : EXIT_FAILED;
}

/* Returns an errno. The caller closes `output`. */
static int start_child(const char *const *words, pid_t *child, int *output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    int error = posix_spawn(child, "/proc/self/exe", &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    *output = ends[0];
    return error;
}

/* A measurement is short enough to cross a pipe in one piece. */
static measurement run_child(const char *const *words, const bench_case *what)
{
    measurement m = {0};
    pid_t child = 0;
    int output = -1, status = 0;
    double start = seconds_now();
    int error = start_child(words, &child, &output);
    if (error)
        snprintf(m.error, sizeof m.error, "cannot start a process: %s", strerror(error));
    else if (waitpid(child, &status, 0) != child || status != 0 ||
             read(output, &m, sizeof m) != sizeof m)
        snprintf(m.error, sizeof m.error, "its process ended with wait status %#x", status);
    if (what->timing == TIME_PROCESS)
        m.seconds = seconds_now() - start;
    close(output);
    return m;
}

measurement measure_apart(const char *selector, const bench_table *table, const bench_case *what,
                          bool small)
{
    const char *words[10] = {"anygpu", "bench", CHILD_OPTION, what->name, "--table", table->name};
    const char **next = words + 6;
    if (small)
        *next++ = "--small";
    if (selector) {
        *next++ = "--device";
        *next = selector;
    }
    measurement m = run_child(words, what);
    if (!is_timed_once(what))
        return m;
    double times[MAX_BATCHES] = {m.seconds};
    for (int i = 1; i < table->batches && !*m.error; i++) {
        m = run_child(words, what);
        times[i] = m.seconds;
    }
    m.seconds = counted_time(table, times);
    return m;
}
