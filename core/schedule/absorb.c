/* Making groups the ends of jobs. A prologue fills a temporary that only the job reads, and an
 * epilogue is the only reader of the job's result. portable.so says which of them it takes. The job
 * and its prologues then move on to where the epilogue was.
 *
 * An epilogue that is also the prologue of a second FFT is first offered as a middle, which makes
 * one step of both jobs. */
#include "planner.h"

enum { NOBODY = -1, SEVERAL = -2 };

/* Each is the position of a draft, or NOBODY. */
typedef struct node_users {
    int reader, writer; /* or SEVERAL, as for a value that outlasts the graph */
    int heir;           /* the first that changes it into another value */
} node_users;

typedef struct absorber {
    planner *p;
    schedule *s;
    node_users *users;
} absorber;

/* A job, and the drafts that are offered as its ends. */
typedef struct candidates {
    int job, sequel; /* the second is NOBODY without a middle */
    int last;        /* of them all, where the step will be */
    int positions[END_COUNT];
    job_end ends[END_COUNT];
} candidates;

static void note_user(int *user, int position)
{
    *user = *user == NOBODY ? position : SEVERAL;
}

static void note_written(absorber *a, int id, int position)
{
    int base = base_of(a->p, id);
    note_user(&a->users[id].writer, position);
    if (base == NO_NODE)
        return;
    a->users[base].reader = SEVERAL;
    if (a->users[base].heir == NOBODY)
        a->users[base].heir = position;
}

static void note_draft(absorber *a, int position)
{
    const draft *d = a->p->drafts[position];
    for (int b = 0; b < d->fused.buffer_count; b++)
        if (d->fused.buffers[b].is_written)
            note_written(a, d->buffer_nodes[b], position);
        else
            note_user(&a->users[d->buffer_nodes[b]].reader, position);
    if (d->job == NO_NODE)
        return;
    const node *n = node_at(a->p, d->job);
    for (int i = 0; i < n->input_count; i++)
        note_user(&a->users[inputs_of(a->p, d->job)[i].node].reader, position);
    for (int i = 0; i < n->job.result_count; i++)
        note_written(a, d->job + 1 + i, position);
}

static ag_status find_users(absorber *a)
{
    const node_list *list = a->p->list;
    if (!TAKE(&a->p->scratch, a->users, list->node_count))
        return FAIL_NO_MEMORY();
    for (int id = 0; id < list->node_count; id++)
        a->users[id] = (node_users){NOBODY, NOBODY, NOBODY};
    for (const terminal *t = list->terminals; t < list->terminals + list->terminal_count; t++)
        if (t->value != NO_NODE)
            a->users[t->value].reader = SEVERAL;
    for (int position = 0; position < a->p->draft_count; position++)
        note_draft(a, position);
    return AG_OK;
}

/* Whether an index visits each of so many elements once, as job_end has it. */
static bool visits_each_once(const group *g, const affine *index, int64_t elements)
{
    int64_t stride = 1;
    if (index->offset != 0 || index->count != g->ndim)
        return false;
    for (int found = 0; found < g->ndim; found++) {
        int axis = 0;
        while (axis < g->ndim && (index->variables[axis] != axis || index->steps[axis] != stride))
            axis++;
        if (axis == g->ndim)
            return false;
        stride *= g->shape[axis];
    }
    return stride == elements;
}

/* NULL for a job, or a group that is already an end. */
static const draft *free_group_at(const absorber *a, int position)
{
    const draft *d = position >= 0 ? a->p->drafts[position] : NULL;
    return d && d->job == NO_NODE && !d->is_dropped ? d : NULL;
}

/* Whether a draft could move on past another without being made to read a copy. */
static bool can_move(const absorber *a, int from, int to)
{
    const planner *p = a->p;
    const draft *d = p->drafts[from];
    int count = d->job == NO_NODE ? d->fused.buffer_count : node_at(p, d->job)->input_count;
    for (int i = 0; i < count; i++) {
        int heir =
            a->users[d->job == NO_NODE ? d->buffer_nodes[i] : inputs_of(p, d->job)[i].node].heir;
        if (heir > from && heir <= to)
            return false;
    }
    return true;
}

/* The index at which a group loads a node, if it loads each element once. Otherwise NULL. */
static const affine *find_link_index(const planner *p, const draft *d, int id)
{
    const group *g = &d->fused;
    const affine *index = NULL;
    int link = draft_find_buffer(d, id), loads = 0;
    for (const group_value *v = g->values; v < g->values + g->value_count; v++) {
        if (v->kind == GROUP_LOAD && v->source == link) {
            index = &g->indices[v->index];
            loads++;
        }
    }
    return loads == 1 && visits_each_once(g, index, node_size(node_at(p, id))) ? index : NULL;
}

static bool can_all_move(const absorber *a, const candidates *c, int to)
{
    return can_move(a, c->job, to) &&
           (c->sequel == NOBODY || can_move(a, c->positions[MIDDLE], to));
}

static void find_epilogue(const absorber *a, candidates *c)
{
    int job = a->p->drafts[c->last]->job, result = job + 1, position = a->users[result].reader;
    const draft *d = free_group_at(a, position);
    if (!d || node_at(a->p, job)->job.result_count != 1 || !can_all_move(a, c, position) ||
        !find_link_index(a->p, d, result))
        return;
    c->last = c->positions[EPILOGUE] = position;
    c->ends[EPILOGUE] = (job_end){&d->fused, draft_find_buffer(d, result), NULL};
}

/* Makes the epilogue a middle, if all that it does is to fill another FFT's input in the order of
 * this one's result. */
static bool find_sequel(const absorber *a, candidates *c)
{
    const planner *p = a->p;
    const group *g = c->ends[EPILOGUE].fused;
    int job = p->drafts[c->job]->job;
    if (!g || node_at(p, job)->op != AG_DOMAIN_FFT || g->store_count != 1 || g->kept_ndim < g->ndim)
        return false;
    const draft *d = p->drafts[c->last];
    int stored = d->buffer_nodes[g->stores->buffer], position = a->users[stored].reader;
    int sequel = position >= 0 ? p->drafts[position]->job : NO_NODE;
    if (sequel == NO_NODE || node_at(p, sequel)->op != AG_DOMAIN_FFT ||
        a->users[stored].writer != c->last || base_of(p, stored) != NO_NODE ||
        !operand_covers(p->list, inputs_of(p, sequel)) ||
        node_at(p, stored)->dtype != node_at(p, job + 1)->dtype ||
        node_size(node_at(p, stored)) != node_size(node_at(p, job + 1)) ||
        !affine_equal(&g->indices[g->stores->index], find_link_index(p, d, job + 1)))
        return false;
    c->positions[MIDDLE] = c->last;
    c->ends[MIDDLE] = c->ends[EPILOGUE];
    c->ends[EPILOGUE].fused = NULL;
    c->last = c->sequel = position;
    return can_all_move(a, c, position);
}

static void find_prologue(const absorber *a, candidates *c, int which)
{
    const operand *x = &inputs_of(a->p, a->p->drafts[c->job]->job)[which];
    int position = a->users[x->node].writer;
    const draft *d = free_group_at(a, position);
    if (!d || a->users[x->node].reader != c->job || x->offset != 0 || d->reduction_count > 0 ||
        d->fused.store_count != 1 || base_of(a->p, x->node) != NO_NODE ||
        !can_move(a, position, c->last))
        return;
    const group *g = &d->fused;
    if (!visits_each_once(g, &g->indices[g->stores->index], node_size(node_at(a->p, x->node))))
        return;
    c->positions[which] = position;
    c->ends[which] = (job_end){g, g->stores->buffer, NULL};
}

/* The job with its offsets, and buffers that only tell its operands apart. NULL without memory. */
static void *pretend_job(planner *p, int id)
{
    const node *n = node_at(p, id);
    const void *plain = node_job(p->list, n);
    char *job = arena_copy(&p->scratch, plain, *(const size_t *)plain);
    for (int i = 0; job && i < n->input_count; i++) {
        const operand *x = &inputs_of(p, id)[i];
        ag_address at = {&p->facts[x->node],
                         x->offset * ag_type(node_at(p, x->node)->dtype)->bytes};
        memcpy(job + x->field, &at, sizeof at);
    }
    for (int i = 0; job && i < n->job.result_count; i++)
        memcpy(job + n->job.fields[i], &(ag_address){&p->facts[id + 1 + i], 0}, sizeof(ag_address));
    return job;
}

static void take_ends(absorber *a, const candidates *c, fused_job *f)
{
    draft **drafts = a->p->drafts, *d = drafts[c->job];
    d->fusion = f;
    f->next = a->s->fused_jobs;
    a->s->fused_jobs = f;
    for (int i = 0; i < END_COUNT; i++) {
        if (!c->ends[i].fused)
            continue;
        d->ends[i] = drafts[c->positions[i]];
        d->ends[i]->is_dropped = true;
        f->links[i] = c->ends[i].link;
    }
    if (d->ends[MIDDLE]) {
        d->sequel = drafts[c->sequel];
        d->sequel->is_dropped = true;
    }
    int last = d->ends[EPILOGUE] ? c->positions[EPILOGUE] : d->sequel ? c->sequel : c->job;
    drafts[c->job] = drafts[last];
    drafts[last] = d;
}

/* Declines where none is taken. */
static ag_status offer_candidates(absorber *a, candidates *c)
{
    planner *p = a->p;
    int id = p->drafts[c->job]->job;
    bool has_end = false;
    for (int i = 0; i < MOST_PROLOGUES && i < node_at(p, id)->input_count; i++)
        find_prologue(a, c, i);
    for (int i = 0; i < END_COUNT; i++)
        has_end |= c->ends[i].fused != NULL;
    if (!has_end)
        return AG_DECLINED;
    void *job = pretend_job(p, id);
    fused_job *f;
    if (!job || !TAKE(&a->s->memory, f, 1) ||
        (c->sequel != NOBODY &&
         !(c->ends[MIDDLE].sequel = pretend_job(p, p->drafts[c->sequel]->job))))
        return FAIL_NO_MEMORY();
    TRY(p->portable->job_plan(p->device, node_at(p, id)->op, job, c->ends, &f->plan, &f->order));
    take_ends(a, c, f);
    return AG_OK;
}

static ag_status offer_ends(absorber *a, int position)
{
    candidates alone = {.job = position, .sequel = NOBODY, .last = position};
    find_epilogue(a, &alone);
    candidates pair = alone;
    ag_status status = AG_DECLINED;
    if (find_sequel(a, &pair)) {
        find_epilogue(a, &pair);
        status = offer_candidates(a, &pair);
    }
    if (status == AG_DECLINED)
        status = offer_candidates(a, &alone);
    return status == AG_DECLINED ? AG_OK : status;
}

static bool job_takes_ends(const planner *p, int id)
{
    return p->portable && p->portable->job_takes_ends(node_at(p, id)->op) &&
           base_of(p, id + 1) == NO_NODE;
}

ag_status find_possible_prologues(planner *p)
{
    for (int id = 0; p->portable && id < p->list->node_count; id++) {
        const node *n = node_at(p, id);
        /* A job whose making failed has no results. */
        if (n->kind != NODE_JOB || n->op == UINT8_MAX || !job_takes_ends(p, id))
            continue;
        for (int i = 0; i < MOST_PROLOGUES && i < n->input_count; i++) {
            int input = inputs_of(p, id)[i].node;
            node_kind kind = node_at(p, input)->kind;
            if (kind != NODE_MAP && kind != NODE_COPY && kind != NODE_FOLD && kind != NODE_GATHER)
                continue;
            if (!p->may_keep_apart && !TAKE(&p->scratch, p->may_keep_apart, p->list->node_count))
                return FAIL_NO_MEMORY();
            p->may_keep_apart[input] = true;
        }
    }
    return AG_OK;
}

bool give_up_prologues(planner *p)
{
    bool has_any = false;
    for (int position = 0; p->may_keep_apart && position < p->draft_count; position++) {
        const draft *d = p->drafts[position];
        for (int b = 0; b < d->fused.buffer_count; b++) {
            int id = d->buffer_nodes[b];
            if (d->fused.buffers[b].is_written && p->facts[id].is_kept_apart) {
                p->may_keep_apart[id] = false;
                has_any = true;
            }
        }
    }
    return has_any;
}

ag_status absorb(planner *p, schedule *s)
{
    absorber a = {p, s, NULL};
    for (int position = 0; position < p->draft_count; position++) {
        const draft *d = p->drafts[position];
        if (d->job == NO_NODE || d->fusion || d->is_dropped || !job_takes_ends(p, d->job))
            continue;
        if (!a.users)
            TRY(find_users(&a));
        TRY(offer_ends(&a, position));
    }
    remove_dropped_drafts(p);
    return AG_OK;
}
