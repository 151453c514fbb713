/* The bytes that a step reads and writes, for the profiler. Each element counts once, however
 * often it is read. */
#include "steps.h"

#include <math.h>

/* What is known of the elements of one buffer that are used. */
typedef struct usage {
    double accesses;
    double first, last;
} usage;

static void add_access(const group *g, const affine *index, usage *u)
{
    double first = (double)index->offset, last = first;
    unsigned axes = 0;
    for (int term = 0; term < index->count; term++) {
        int variable = index->variables[term];
        const coordinate *c =
            variable < FIRST_COORDINATE ? NULL : &g->coordinates[variable - FIRST_COORDINATE];
        double reach =
            (double)index->steps[term] * (double)((c ? c->extent : g->shape[variable]) - 1);
        *(reach < 0 ? &first : &last) += reach;
        axes |= c ? c->axes : 1U << variable;
    }
    double points = 1;
    for (int d = 0; d < g->ndim; d++)
        points *= axes >> d & 1 ? (double)g->shape[d] : 1;
    u->first = u->accesses ? fmin(u->first, first) : first;
    u->last = u->accesses ? fmax(u->last, last) : last;
    u->accesses += points;
}

static uint64_t group_traffic(const group *g)
{
    usage used[GROUP_MAX_BUFFERS] = {0};
    for (const group_value *v = g->values; v < g->values + g->value_count; v++)
        if (v->kind == GROUP_LOAD)
            add_access(g, &g->indices[v->index], &used[v->source]);
    for (const group_store *s = g->stores; s < g->stores + g->store_count; s++)
        add_access(g, &g->indices[s->index], &used[s->buffer]);
    uint64_t bytes = 0;
    for (int b = 0; b < g->buffer_count; b++)
        bytes += (uint64_t)fmin(used[b].accesses, used[b].last - used[b].first + 1) *
                 ag_type(g->buffers[b].dtype)->bytes;
    return bytes;
}

/* What passes between a job and a group that is fused into it stays on the chip. */
uint64_t step_traffic(const schedule *all, const step *s)
{
    uint64_t bytes = s->fused ? group_traffic(s->fused) : s->job_traffic, linked = 0;
    for (int i = 0; s->fusion && i < END_COUNT; i++) {
        const step *end = s->fusion->ends[i];
        if (!end)
            continue;
        bytes += group_traffic(end->fused);
        linked += 2 * all->slot_bytes[end->bindings[s->fusion->links[i]].at.slot];
    }
    const step *sequel = s->fusion ? s->fusion->sequel : NULL;
    if (sequel) {
        bytes += sequel->job_traffic;
        linked += 2 * all->slot_bytes[sequel->bindings->at.slot];
    }
    return bytes > linked ? bytes - linked : 0;
}
