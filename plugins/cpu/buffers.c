#include "buffers.h"

#include "threads.h"

#include <inttypes.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

static uint64_t capacity;
static _Atomic uint64_t bytes_held;

static void obey_limit_in(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char text[32];
    uint64_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
    if (limit > 0 && limit < capacity) /* "max" reads as 0 */
        capacity = limit;
    fclose(file);
}

/* A limit on any group above ours binds us too. */
static void obey_group(const char *root, char *group, const char *setting)
{
    for (char *end = strchrnul(group, '\n'); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%s/%s", root, group, setting);
        obey_limit_in(path);
    }
}

static void find_capacity(void)
{
    capacity = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return;
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
        char *version_1 = strstr(line, ":memory:");
        if (version_1)
            obey_group("/sys/fs/cgroup/memory", strchr(version_1 + 1, ':') + 1,
                       "memory.limit_in_bytes");
        else if (strncmp(line, "0::", 3) == 0)
            obey_group("/sys/fs/cgroup", line + 3, "memory.max");
    }
    fclose(groups);
}

uint64_t buffers_capacity(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_capacity);
    return capacity;
}

/* Only advice: where the kernel refuses it, small pages serve. */
static void prefer_huge_pages(char *buffer, uint64_t bytes)
{
    uint64_t skipped = -(uintptr_t)buffer % HUGE_PAGE;
    if (bytes >= skipped + HUGE_PAGE)
        madvise(buffer + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

ag_status buffer_alloc(void *device, uint64_t bytes, void **buffer)
{
    (void)device;
    /* Linux would promise more than it has, and kill the process when the pages are touched. */
    uint64_t most = buffers_capacity(), held = bytes_held;
    if (bytes > most || held > most - bytes || posix_memalign(buffer, CACHE_LINE, bytes) != 0)
        return FAIL(AG_ERR_NO_MEMORY,
                    "the host cannot spare %" PRIu64 " bytes: arrays hold %" PRIu64
                    " of its %" PRIu64,
                    bytes, held, most);
    bytes_held += malloc_usable_size(*buffer);
    prefer_huge_pages(*buffer, bytes);
    return AG_OK;
}

void buffer_free(void *device, void *buffer)
{
    (void)device;
    bytes_held -= malloc_usable_size(buffer);
    free(buffer);
}

typedef struct copy_job {
    char *to;
    const char *from;
    uint64_t bytes, part_bytes;
} copy_job;

static void copy_part(void *data, int64_t index)
{
    const copy_job *job = data;
    uint64_t first = index * job->part_bytes, rest = job->bytes - first;
    memcpy(job->to + first, job->from + first, rest < job->part_bytes ? rest : job->part_bytes);
}

/* One long part a thread, since memcpy bypasses the cache only for long ranges. */
void buffer_copy(void *to, const void *from, uint64_t bytes)
{
    int parts = threads_worth(INT_MAX, (double)bytes / 8);
    copy_job job = {to, from, bytes, whole_lines((int64_t)bytes / parts + 1)};
    threads_run(parts, copy_part, &job);
}
