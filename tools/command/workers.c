#include "workers.h"

#include "core/shared/temporary.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char temporary_cache[PATH_MAX];

static void choose_cache(void)
{
    const char *named = getenv("ANYGPU_CACHE_DIR"), *parent = getenv("TMPDIR");
    if (named && *named)
        return;
    parent = parent && *parent ? parent : "/tmp";
    temporary_remove_leftovers(parent);
    snprintf(temporary_cache, sizeof temporary_cache, "%s/" TEMPORARY_PREFIX "XXXXXX", parent);
    if (!mkdtemp(temporary_cache) || setenv("ANYGPU_CACHE_DIR", temporary_cache, 1) != 0)
        *temporary_cache = '\0';
}

void workers_clean_up(void)
{
    ag_cache_info cache = {.size = sizeof cache};
    if (*temporary_cache && ag_cache_clear() == AG_OK && ag_cache_describe(&cache) == AG_OK) {
        rmdir(cache.folder);
        rmdir(temporary_cache);
    }
}

static int core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/* The first worker to reach a module takes it. */
static bool claim(void *next, size_t module)
{
    return atomic_compare_exchange_strong((atomic_size_t *)next, &module, module + 1);
}

static _Noreturn void be_worker(worker_fn *work, void *job, atomic_size_t *next)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (work(job, claim, next) != AG_OK)
        *next = SIZE_MAX; /* the others need not go on */
    _exit(EXIT_DONE);
}

void workers_run(int count, worker_fn *work, void *job)
{
    choose_cache();
    count = count ? count : core_count();
    atomic_size_t *next =
        mmap(NULL, sizeof *next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (next == MAP_FAILED)
        return;
    for (int i = 0; i < count && count > 1; i++)
        if (fork() == 0)
            be_worker(work, job, next);
    while (wait(NULL) > 0 || errno == EINTR)
        continue;
    munmap(next, sizeof *next);
}
