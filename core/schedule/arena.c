#include "arena.h"

#include <stdlib.h>
#include <string.h>

typedef struct arena_chunk {
    _Alignas(max_align_t) struct arena_chunk *older;
} arena_chunk;

enum { LEAST_CHUNK_BYTES = 2048, LEAST_ITEMS = 4 };

static void *take_uncleared(arena *a, size_t bytes)
{
    bytes = (bytes + sizeof(arena_chunk) - 1) / sizeof(arena_chunk) * sizeof(arena_chunk);
    if (bytes > a->left || !a->newest) {
        size_t room = bytes + LEAST_CHUNK_BYTES + a->bytes / 2;
        arena_chunk *chunk = malloc(sizeof *chunk + room);
        if (!chunk)
            return NULL;
        chunk->older = a->newest;
        *a = (arena){chunk, (char *)(chunk + 1), room, a->bytes + room};
    }
    a->left -= bytes;
    a->next += bytes;
    return a->next - bytes;
}

void *arena_take(arena *a, size_t bytes)
{
    void *taken = take_uncleared(a, bytes);
    return taken ? memset(taken, 0, bytes) : NULL;
}

void *arena_copy(arena *a, const void *items, size_t bytes)
{
    void *taken = take_uncleared(a, bytes);
    return taken && bytes ? memcpy(taken, items, bytes) : taken;
}

bool arena_grow(arena *a, void *pointer, int count, size_t item_bytes)
{
    if (count > 0 && (count < LEAST_ITEMS || count & (count - 1)))
        return true;
    void *items, *grown = take_uncleared(a, (count ? 2 * count : LEAST_ITEMS) * item_bytes);
    if (!grown)
        return false;
    memcpy(&items, pointer, sizeof items);
    if (count)
        memcpy(grown, items, count * item_bytes);
    memcpy(pointer, &grown, sizeof grown);
    return true;
}

void arena_free(arena *a)
{
    for (arena_chunk *chunk = a->newest, *older; chunk; chunk = older) {
        older = chunk->older;
        free(chunk);
    }
    *a = (arena){0};
}
