/* Recognising a total over all pairs of two sets, such as a potential energy. */
#include "core/runtime/queue.h"
#include "lazy.h"
#include "work.h"

/* Whether x is computed from views of at most `most` elements. Gives up when the budget is spent.
 */
static bool has_small_sources(const node_list *list, const operand *x, double most, int *budget)
{
    if (x->node == IOTA || operand_distinct_elements(x) <= most)
        return true;
    const node *n = &list->nodes[x->node];
    bool is_small =
        (n->kind == NODE_MAP || n->kind == NODE_COPY || n->kind == NODE_REDUCE) && --*budget >= 0;
    for (int i = 0; is_small && i < n->input_count; i++)
        is_small = has_small_sources(list, &node_inputs(list, n)[i], most, budget);
    return is_small;
}

bool is_on_many_pairs(graph *g, lazy *x)
{
    enum { MANY_PAIRS = 1 << 23, LEAST_REUSE = 64, NODES_TO_SEARCH = 256 };
    enum { FEWEST_ROWS = 1 << 10, MOST_ROWS = 1 << 22 }; /* their totals take memory */
    int64_t size = ag_array_size(x);
    if (g->queue->context.info->type == AG_DEVICE_CPU || size < MANY_PAIRS ||
        x->shape[0] < FEWEST_ROWS || x->shape[0] > MOST_ROWS || size / x->shape[0] < LEAST_REUSE)
        return false;
    operand view;
    int budget = NODES_TO_SEARCH;
    return read_input(g, x, x, &view) &&
           has_small_sources(&g->work->list, &view, (double)size / LEAST_REUSE, &budget);
}
