/* Memory that grows as a file's contents arrive, so that no header's claim is believed. */
#ifndef FILES_GROWING_H
#define FILES_GROWING_H

#include <stdbool.h>
#include <stdlib.h>

typedef struct growing {
    void *data; /* its owner frees it, after a failure too */
    size_t capacity;
} growing;

/* Makes room for `bytes` and a terminator, by doubling up to `most`. False for lack of memory. */
static inline bool growing_reserve(growing *g, size_t bytes, size_t most)
{
    if (g->data && bytes <= g->capacity)
        return true;
    size_t doubled = g->capacity < most / 2 ? 2 * g->capacity : most;
    size_t capacity = doubled > bytes ? doubled : bytes;
    void *data = realloc(g->data, capacity + 1);
    if (data)
        *g = (growing){data, capacity};
    return data != NULL;
}

#endif
