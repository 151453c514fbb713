#include "paths.h"

#include "core/shared/hash.h"
#include "sweep.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

enum { SLOTS = 1 << 16 };

static uint64_t known[SLOTS];
static size_t known_count;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *data)
{
    uint64_t *hash = data;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder's addresses are integers */
    void *address = (void *)_Unwind_GetIP(frame);
    struct dl_find_object found;
    if (_dl_find_object(address, &found) == 0 && *found.dlfo_link_map->l_name)
        *hash = hash_bytes(*hash, &address, sizeof address);
    return _URC_NO_REASON;
}

/* The slot that holds the chain's hash, or else the empty one that would. */
static uint64_t *find_slot(uint64_t *hash)
{
    *hash = 1;
    _Unwind_Backtrace(add_frame, hash);
    size_t i = *hash % SLOTS;
    while (known[i] && known[i] != *hash)
        i = (i + 1) % SLOTS;
    return &known[i];
}

void path_remember(void)
{
    uint64_t hash, *slot = find_slot(&hash);
    known_count += *slot == 0;
    EXPECT(known_count < SLOTS);
    *slot = hash;
}

bool path_is_known(void)
{
    uint64_t hash;
    return *find_slot(&hash) != 0;
}
