/* Tells ThreadSanitizer of the two kinds of order that it cannot see, inside glibc and libgomp. */
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

#define EXPORTED __attribute__((visibility("default")))

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-*): the sanitizer chooses this name. */
EXPORTED const char *__tsan_default_suppressions(void);

/* One thread frees the thread-local data of another that has ended, under a lock of glibc's own. */
const char *__tsan_default_suppressions(void)
{
    return "race:_dl_deallocate_tls\n";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-*) */

typedef void parallel_fn(void (*body)(void *), void *data, unsigned threads, unsigned flags);

/* cpu.so calls this in place of libgomp's. A team starts after the caller's earlier work, and ends
 * before its later work. Nothing orders its threads among themselves, so their races still show. */
EXPORTED parallel_fn GOMP_parallel;

typedef struct region {
    void (*body)(void *);
    void *data;
    char start, end; /* only their addresses matter */
} region;

static void run_body(void *data)
{
    region *r = data;
    __tsan_acquire(&r->start);
    r->body(r->data);
    __tsan_release(&r->end);
}

void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags)
{
    region r = {.body = body, .data = data};
    __tsan_release(&r.start);
    ((parallel_fn *)dlsym(RTLD_NEXT, "GOMP_parallel"))(run_body, &r, threads, flags);
    __tsan_acquire(&r.end);
}
