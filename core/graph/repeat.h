/* Repeating a call without building its graph. A loop makes the same call on arrays of the same
 * layouts, and its schedule then needs only their addresses. */
#ifndef GRAPH_REPEAT_H
#define GRAPH_REPEAT_H

#include "graph.h"

enum { OUTLINE_WORDS = 384, OUTLINE_NUMBER_WORDS = 96, OUTLINE_ARRAYS = 40 };

/* All that a call's graph depends on. One that does not fit is never repeated. */
typedef struct call_outline {
    int word_count, number_word_count, storage_count;
    bool overflows;
    int result_count;
    uint64_t words[OUTLINE_WORDS];
    uint64_t number_words[OUTLINE_NUMBER_WORDS]; /* a call with other numbers takes its place */
    storage *storages[OUTLINE_ARRAYS];
} call_outline;

void outline_begin(call_outline *call);
void outline_add_word(call_outline *call, uint64_t word);
void outline_add_name(call_outline *call, const char *name);
void outline_add_number(call_outline *call, const ag_number *number);

/* NULL for a result that is to be new. */
void outline_add_array(call_outline *call, const ag_array *x);

/* For a graph that has just begun. If the call is known, runs it and fills the `out`s of its
 * deliveries. Otherwise gives AG_DECLINED, and learns it when `deliver` gets those same ones; the
 * outline must last until then. */
ag_status graph_repeat(graph *g, call_outline *call, int count, const delivery *deliveries);

#endif
