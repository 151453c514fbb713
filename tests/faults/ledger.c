#include "ledger.h"

#include "hooks.h"
#include "sweep.h"

#include <pthread.h>

enum { MAX_BLOCKS = 1 << 14 };

typedef struct entry {
    const char *start;
    size_t bytes;
    const void *caller;
    bool is_reached;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry entries[MAX_BLOCKS];
static size_t count;

void ledger_add(void *block, size_t bytes, const void *caller)
{
    if (!block)
        return;
    pthread_mutex_lock(&lock);
    EXPECT(count < MAX_BLOCKS);
    entries[count++] = (entry){block, bytes, caller, false};
    pthread_mutex_unlock(&lock);
}

void ledger_remove(const void *block)
{
    pthread_mutex_lock(&lock);
    for (size_t i = count; block && i-- > 0;) {
        if (entries[i].start == block) {
            entries[i] = entries[--count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

/* It reads the red zones between globals too. */
__attribute__((no_sanitize_address)) static void reach_from(const void *start, size_t bytes)
{
    const char *lowest = (const char *)entries[0].start, *highest = lowest;
    for (const entry *e = entries; e < entries + count; e++) {
        lowest = e->start < lowest ? e->start : lowest;
        highest = e->start + e->bytes > highest ? e->start + e->bytes : highest;
    }
    size_t skip = -(uintptr_t)start % sizeof(void *);
    const char *const *words = (const char *const *)((const char *)start + skip);
    for (size_t i = 0; skip + (i + 1) * sizeof *words <= bytes; i++) {
        if (words[i] < lowest || words[i] > highest)
            continue;
        for (entry *e = entries; e < entries + count; e++) {
            if (!e->is_reached && words[i] >= e->start &&
                words[i] < e->start + e->bytes + !e->bytes) {
                e->is_reached = true;
                reach_from(e->start, e->bytes);
            }
        }
    }
}

/* The C library keeps dlerror's text in its thread-local data. */
static int reach_from_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size, (void)data;
    bool is_ours = is_anygpu(object);
    for (int i = 0; (is_ours || is_c_library(object)) && i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_TLS && object->dlpi_tls_data)
            reach_from(object->dlpi_tls_data, segment->p_memsz);
        if (is_ours && segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF's addresses are integers */
            reach_from((const void *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz);
    }
    return 0;
}

const char *ledger_find_leak(void)
{
    dl_iterate_phdr(reach_from_object, NULL);
    for (const entry *e = entries; e < entries + count; e++)
        if (!e->is_reached)
            return describe_call("a block", e->caller);
    return NULL;
}
