#include "headroom.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* For small allocations, and for the stack to grow. */
#define SLACK_BYTES (16 * MIB)

enum { ALL_PAGES = 0, DATA_PAGES = 5 }; /* fields of statm */

static _Atomic uint64_t reserved;

/* 0 if that cannot be told. */
static uint64_t bytes_mapped(int field)
{
    char text[200] = "", *rest = text;
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    bool is_read = read(file, text, sizeof text - 1) > 0;
    close(file);
    uint64_t pages = 0;
    for (int i = 0; is_read && i <= field; i++)
        pages = strtoull(rest, &rest, 10);
    return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* Asks each time, since a program may lower its limits when it likes. */
static bool fits_under(int resource, int field, uint64_t bytes)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
           bytes_mapped(field) + bytes <= limit.rlim_cur;
}

bool headroom_reserve(uint64_t bytes)
{
    uint64_t total = (reserved += bytes) + SLACK_BYTES;
    if (fits_under(RLIMIT_AS, ALL_PAGES, total) && fits_under(RLIMIT_DATA, DATA_PAGES, total))
        return true;
    headroom_release(bytes);
    return false;
}

void headroom_release(uint64_t bytes)
{
    reserved -= bytes;
}

bool headroom_has(uint64_t bytes)
{
    if (!headroom_reserve(bytes))
        return false;
    headroom_release(bytes);
    return true;
}

uint64_t default_stack_bytes(void)
{
    size_t bytes = 8 * MIB;
    pthread_attr_t attributes;
    if (pthread_getattr_default_np(&attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &bytes);
        pthread_attr_destroy(&attributes);
    }
    return bytes;
}

int usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : (int)sysconf(_SC_NPROCESSORS_ONLN);
}
