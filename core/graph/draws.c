/* Random draws as nodes. A draw's key, its seed and stream, is one of the graph's scalars, so a
 * repeated call or a replay only has to change that. */
#include "core/runtime/queue.h"
#include "lazy.h"
#include "repeat.h"
#include "work.h"

static ag_status note_fresh_draw(pending_work *w, int scalar, int number)
{
    if (w->draw_count == w->room.draws) {
        if (!resize_items(&w->draws, 2 * w->draw_count + 4, sizeof *w->draws))
            return FAIL_NO_MEMORY();
        w->room.draws = 2 * w->draw_count + 4;
    }
    w->draws[w->draw_count++] = (fresh_draw){scalar, number};
    return AG_OK;
}

lazy *lazy_draw(graph *g, const ag_random_job *job, bool is_fresh, int ndim, const int64_t *shape)
{
    lazy *x = new_value(g, job->dtype, ndim, shape);
    if (!x)
        return NULL;
    pending_work *w = g->work;
    ag_scalar key = {{job->seed, job->stream}};
    if (is_fresh && !w->recording && !graph_check(g, generator_take(g->queue, 1, &key)))
        return NULL;
    int number = is_fresh ? w->streams_taken++ : 0;
    if (!graph_check(g, work_keep_scalar(w, key, &w->last_key)) ||
        (is_fresh && !graph_check(g, note_fresh_draw(w, w->last_key, number))))
        return NULL;
    if (!x->storage)
        return x;
    node n = node_like(NODE_DRAW, 0, x, 0);
    n.draw.distribution = job->distribution;
    n.draw.dtype = job->dtype;
    n.draw.scalar = w->last_key;
    n.draw.offset = job->offset;
    n.draw.low = job->low;
    n.draw.span = job->span;
    n.draw.count = job->count;
    return complete_node(g, x, &n);
}

void graph_key_follows(graph *g, int word, int formula_id)
{
    formulas_add_use(graph_formulas(g), (formula_use){formula_id, AG_U64, word, g->work->last_key});
}

void draws_set_keys(const fresh_draw *draws, int count, ag_scalar first_key, ag_scalar *scalars)
{
    for (int i = 0; i < count; i++)
        scalars[draws[i].scalar] =
            (ag_scalar){{first_key.bits[0], first_key.bits[1] + draws[i].number}};
}
