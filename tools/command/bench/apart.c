#include "apart.h"

#include "tools/command/check/child.h"
#include "tools/command/command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int measure_for_parent(const char *selector, const bench_table *table, const bench_case *what)
{
    /* A folder that cannot exist is a cache that stays empty. */
    setenv("ANYGPU_CACHE_DIR", "/dev/null/empty", 1);
    measurement m = measure(selector, table, what);
    return fwrite(&m, sizeof m, 1, stdout) == 1 ? EXIT_DONE : EXIT_FAILED;
}

static measurement run_child(const char *const *words, const bench_case *what)
{
    measurement m = {0};
    double start = seconds_now();
    child process = child_start(words);
    if (!process.output) {
        snprintf(m.error, sizeof m.error, "cannot start a process: %s", strerror(errno));
        return m;
    }
    bool has_answered = fread(&m, sizeof m, 1, process.output) == 1;
    int status = child_finish(process);
    if (!has_answered || status != 0)
        snprintf(m.error, sizeof m.error, "its process ended with wait status %#x", status);
    if (what->timing == TIME_PROCESS)
        m.seconds = seconds_now() - start;
    return m;
}

measurement measure_apart(const char *selector, const bench_table *table, const bench_case *what,
                          bool quick)
{
    const char *words[10] = {"anygpu", "bench", CHILD_OPTION, what->name, "--table", table->name};
    const char **next = words + 6;
    if (quick)
        *next++ = "--quick";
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
