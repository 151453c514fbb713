/* The scripts of recent texts, bounded in number and in bytes. */
#include "script.h"

#include "core/shared/hash.h"

#include <pthread.h>
#include <string.h>

enum { SETS = 128, WAYS = 8, MAX_CACHED_BYTES = 8 << 20 };

typedef struct entry {
    uint64_t hash;
    uint64_t last_use; /* 0 while it is empty */
    script *script;
} entry;

static struct {
    pthread_mutex_t lock;
    uint64_t clock;
    size_t bytes;
    size_t next_victim; /* when bytes run short, entries go in turn */
    entry entries[SETS * WAYS];
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock(void)
{
    pthread_mutex_lock(&cache.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&cache.lock);
}

/* A child must not inherit the lock from a thread that it lacks. */
__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(lock, unlock, unlock);
}

static entry *set_of(uint64_t hash)
{
    return &cache.entries[hash % SETS * WAYS];
}

/* Gives a new reference, or NULL. */
static script *find(uint64_t hash, const char *text, size_t length)
{
    for (entry *e = set_of(hash), *end = e + WAYS; e < end; e++) {
        script *s = e->script;
        if (s && e->hash == hash && s->length == length && memcmp(s->text, text, length) == 0) {
            e->last_use = ++cache.clock;
            atomic_fetch_add(&s->references, 1);
            return s;
        }
    }
    return NULL;
}

static void evict(entry *e)
{
    if (e->script)
        cache.bytes -= script_bytes(e->script);
    script_release(e->script);
    *e = (entry){0};
}

/* Threads that miss at once each add their script; the spare ones age out. */
static void add(uint64_t hash, script *s)
{
    size_t bytes = script_bytes(s);
    if (bytes > MAX_CACHED_BYTES / 2)
        return;
    entry *set = set_of(hash), *oldest = set;
    for (int way = 1; way < WAYS; way++)
        if (set[way].last_use < oldest->last_use)
            oldest = &set[way];
    evict(oldest);
    while (cache.bytes + bytes > MAX_CACHED_BYTES)
        evict(&cache.entries[cache.next_victim++ % ARRAY_LENGTH(cache.entries)]);
    atomic_fetch_add(&s->references, 1);
    *oldest = (entry){hash, ++cache.clock, s};
    cache.bytes += bytes;
}

ag_status script_get(const char *text, script **found)
{
    size_t length = strnlen(text, MAX_TEXT_BYTES + 1);
    if (length > MAX_TEXT_BYTES)
        return FAIL(AG_ERR_SYNTAX, "a text may have at most %d bytes; pass large data as arrays",
                    MAX_TEXT_BYTES);
    uint64_t hash = hash_bytes(0, text, length);
    lock();
    *found = find(hash, text, length);
    unlock();
    if (*found)
        return AG_OK;

    TRY(script_parse(text, length, found));
    lock();
    add(hash, *found);
    unlock();
    return AG_OK;
}
