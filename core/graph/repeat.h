/* Repeating a call without building its graph. A loop makes the same call on arrays of the same
 * layouts, and its schedule then needs only their addresses. */
#ifndef GRAPH_REPEAT_H
#define GRAPH_REPEAT_H

#include "formulas.h"
#include "graph.h"

enum { OUTLINE_WORDS = 384, OUTLINE_ARRAYS = 40 };

/* All that a call's graph depends on. One that does not fit is never repeated. */
typedef struct call_outline {
    ag_queue *queue;
    int word_count, storage_count;
    bool overflows, has_borrowed;
    int result_count;
    formula_list formulas; /* its numbers, which may differ from call to call */
    uint64_t words[OUTLINE_WORDS];
    storage *storages[OUTLINE_ARRAYS];
    int64_t origins[OUTLINE_ARRAYS]; /* in bytes; the offsets of each one's arrays count from it */
    formula formula_room[MOST_FORMULAS];
    formula_use use_room[MOST_FORMULA_USES];
} call_outline;

void outline_begin(call_outline *call, ag_queue *queue);
void outline_add_word(call_outline *call, uint64_t word);
void outline_add_name(call_outline *call, const char *name);
void outline_add_number(call_outline *call, const ag_number *number);

/* NULL for a result that is to be new. */
void outline_add_array(call_outline *call, const ag_array *x);

/* For a graph that has just begun. If the call is known, runs it and fills the `out`s of its
 * deliveries. Otherwise gives AG_DECLINED, and learns it when `deliver` gets those same ones; the
 * outline must last until then. */
ag_status graph_repeat(graph *g, call_outline *call, int count, const delivery *deliveries);

/* The formulas of the call that is being learnt, or NULL. */
formula_list *graph_formulas(const graph *g);

/* A whole function of a few arrays and one result, which repeats itself in this way. What is built
 * must depend only on the request's bytes and on the arrays' layouts. */
typedef lazy *build_fn(graph *g, const void *request, lazy *const *arrays);
ag_status graph_call(build_fn *build, const void *request, size_t request_bytes, int count,
                     const ag_array *const *arrays, ag_array **out);

#endif
