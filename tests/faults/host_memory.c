/* Fails each allocation that anygpu makes, or that the C library makes for it: within asprintf,
 * fopen, scandir, a growing memory stream and the rest. Threads and processes count as memory. */
#include "hooks.h"
#include "kinds.h"
#include "ledger.h"

#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>

#define CALLER __builtin_return_address(0)

/* A NULL caller is not anygpu. */
static bool is_refused(const char *function, const void *caller)
{
    if (!caller || !fault_strikes(&host_memory, describe_call(function, caller)))
        return false;
    errno = ENOMEM;
    return true;
}

static void *noted(void *block, size_t bytes, const void *caller)
{
    if (caller)
        ledger_add(block, bytes, caller);
    return block;
}

/* A new block is filled, so that a stale pointer in it can neither work nor hide a leak. */
static void *allocate(size_t bytes, int filling, const void *caller)
{
    if (is_refused("malloc", caller))
        return NULL;
    void *block = filling ? malloc(bytes) : calloc(1, bytes);
    return noted(block && filling && caller ? memset(block, filling, bytes) : block, bytes, caller);
}

static void *reallocate(void *old, size_t bytes, const void *caller)
{
    if (is_refused("realloc", caller))
        return NULL;
    ledger_remove(old);
    return noted(realloc(old, bytes), bytes, caller);
}

enum { GARBAGE = 0xa5 };

#define DEFINE_ALLOCATORS(prefix, caller)                                                          \
    static void *prefix##_malloc(size_t bytes)                                                     \
    {                                                                                              \
        return allocate(bytes, GARBAGE, caller);                                                   \
    }                                                                                              \
    static void *prefix##_calloc(size_t count, size_t size)                                        \
    {                                                                                              \
        return allocate(count * size, 0, caller);                                                  \
    }                                                                                              \
    static void *prefix##_realloc(void *old, size_t bytes)                                         \
    {                                                                                              \
        return reallocate(old, bytes, caller);                                                     \
    }
DEFINE_ALLOCATORS(direct, CALLER)
DEFINE_ALLOCATORS(inner, call_from_anygpu())

static void release(void *block)
{
    ledger_remove(block);
    free(block);
}

static void *allocate_aligned(size_t alignment, size_t bytes)
{
    return is_refused("aligned_alloc", CALLER)
               ? NULL
               : noted(aligned_alloc(alignment, bytes), bytes, CALLER);
}

static int allocate_posix(void **block, size_t alignment, size_t bytes)
{
    if (is_refused("posix_memalign", CALLER) || posix_memalign(block, alignment, bytes) != 0)
        return ENOMEM;
    noted(*block, bytes, CALLER);
    return 0;
}

/* AddressSanitizer has its own of these two, which never reach the C library. */
static char *copy_prefix(const char *text, size_t most, const void *caller)
{
    size_t length = strnlen(text, most);
    char *copy = allocate(length + 1, 0, caller);
    return copy ? memcpy(copy, text, length) : NULL;
}

static char *copy_text(const char *text)
{
    return copy_prefix(text, strlen(text), CALLER);
}

static char *copy_part(const char *text, size_t most)
{
    return copy_prefix(text, most, CALLER);
}

static int start_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
                        void *data)
{
    return is_refused("pthread_create", CALLER) ? EAGAIN
                                                : pthread_create(thread, attributes, work, data);
}

static int start_process(pid_t *child, const char *path, const posix_spawn_file_actions_t *files,
                         const posix_spawnattr_t *attributes, char *const *words,
                         char *const *environment)
{
    return is_refused("posix_spawn", CALLER)
               ? ENOMEM
               : posix_spawn(child, path, files, attributes, words, environment);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): atexit calls it */
int __cxa_atexit(void (*handler)(void *), void *data, void *library);

/* The C library's list of handlers is its own, and no leak of anygpu's. */
static int add_exit_handler(void (*handler)(void *), void *data, void *library)
{
    return is_refused("atexit", CALLER) || __cxa_atexit(handler, data, library) != 0 ? -1 : 0;
}

void host_memory_hook(void)
{
    static const hook direct[] = {
        HOOK(malloc, direct_malloc),
        HOOK(calloc, direct_calloc),
        HOOK(realloc, direct_realloc),
        HOOK(free, release),
        HOOK(aligned_alloc, allocate_aligned),
        HOOK(posix_memalign, allocate_posix),
        HOOK(strdup, copy_text),
        HOOK(strndup, copy_part),
        HOOK(pthread_create, start_thread),
        HOOK(posix_spawn, start_process),
        HOOK(__cxa_atexit, add_exit_handler),
        {0},
    };
    static const hook inner[] = {
        HOOK(malloc, inner_malloc),
        HOOK(calloc, inner_calloc),
        HOOK(realloc, inner_realloc),
        HOOK(free, release),
        {0},
    };
    hook_anygpu(direct);
    hook_c_library(inner);
}

const fault_kind host_memory = {
    .name = "host allocation",
    .statuses = STATUS_BIT(AG_ERR_NO_MEMORY),
    .find_leak = ledger_find_leak,
};
