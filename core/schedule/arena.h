/* Many small allocations that are freed together. */
#ifndef SCHEDULE_ARENA_H
#define SCHEDULE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as zeros. */
typedef struct arena {
    struct arena_chunk *newest;
    char *next;
    size_t left, bytes;
} arena;

/* These give NULL when memory runs out. The first gives zeros. */
void *arena_take(arena *a, size_t bytes);
void *arena_copy(arena *a, const void *items, size_t bytes);

/* Makes room for one more item in an array that only this function has sized. */
bool arena_grow(arena *a, void *pointer, int count, size_t item_bytes);

#define TAKE(a, pointer, count) ((pointer) = arena_take(a, (size_t)(count) * sizeof *(pointer)))
#define COPY(a, pointer, count) ((pointer) = arena_copy(a, pointer, (count) * sizeof *(pointer)))
#define GROW(a, items, count) arena_grow(a, &(items), count, sizeof *(items))

void arena_free(arena *a);

#endif
