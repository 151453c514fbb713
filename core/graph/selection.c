/* Finding a few of a row's sorted values without sorting it, and the rewrite that does so for a
 * sorted vector of which little is read. */
#include "core/runtime/queue.h"
#include "lazy.h"
#include "work.h"

#include <stdlib.h>

/* A pass of selection has a cost for each row, and on a GPU the passes take more launches. A
 * plugin with a sort of its own keeps its work. */
bool selection_pays(const ag_queue *queue, int64_t rows, int64_t length, int64_t rank_count)
{
    enum { SHORTEST_ON_CPU = 4096, SHORTEST_ON_GPU = 1024, FEWEST_ON_GPU = 1 << 19 };
    bool is_portable =
        device_takes_kernels(queue->device) && queue->portable && !queue->slots->sort;
    if (!is_portable || rank_count > AG_MAX_RANKS || length > INT32_MAX)
        return false;
    return queue->context.info->type == AG_DEVICE_CPU
               ? length >= SHORTEST_ON_CPU
               : length >= SHORTEST_ON_GPU && rows * length >= FEWEST_ON_GPU;
}

lazy *lazy_select(graph *g, lazy *x, lazy *ranks)
{
    if (!x || !ranks)
        return NULL;
    const int64_t length = x->shape[x->ndim - 1];
    const ag_sort_job job = {
        .size = sizeof job,
        .dtype = x->dtype,
        .bits = 8 * ag_type(x->dtype)->bytes,
        .rows = ag_array_size(x) / length,
        .length = length,
        .rank_count = ranks->shape[0],
    };
    const int64_t shape[] = {job.rows, job.rank_count};
    return lazy_job(g, AG_DOMAIN_SORT, &job, JOB_INPUTS({&job.ranks, ranks}, {&job.input, x}),
                    (job_result){&job.values, x->dtype, 2, shape, RESULT_APART});
}

/* What the rewrite of one sort knows of a node. */
typedef struct node_fate {
    bool is_live, follows_sort;
    int successor; /* that takes its place */
} node_fate;

/* An input that views the sorted vector. */
typedef struct sorted_read {
    operand ranks; /* the places of its elements, or a gather's indices */
    bool wraps;
} sorted_read;

typedef struct rewrite {
    graph g;
    int sorted, node_count; /* the sort's result, and the nodes that there were before */
    node_fate *fates;
    int read_count;
    sorted_read reads[AG_MAX_RANKS];
} rewrite;

static bool is_sorted_vector(const ag_queue *queue, const node_list *list, const node *n)
{
    if (n->kind != NODE_RESULT)
        return false;
    const node *job = &list->nodes[n->result.job];
    return job->op == AG_DOMAIN_SORT && job->job.fields[0] == offsetof(ag_sort_job, values) &&
           job->input_count == 1 && n->shape[n->ndim - 1] == node_size(n) &&
           selection_pays(queue, 1, node_size(n), 1);
}

/* False where somebody holds the sorted vector itself, or nothing reads it. */
static bool find_fates(rewrite *r)
{
    const pending_work *w = r->g.work;
    for (int id = 0; id < r->node_count; id++)
        r->fates[id] = (node_fate){.successor = id};
    for (int i = 0; i < w->storage_count; i++)
        if (work_must_keep(w, w->storages[i]) && w->storages[i]->node != NO_NODE)
            r->fates[w->storages[i]->node].is_live = true;
    if (r->fates[r->sorted].is_live)
        return false;
    for (int id = r->node_count - 1; id > r->sorted; id--) {
        const node *n = &w->list.nodes[id];
        if (r->fates[id].is_live && n->kind == NODE_RESULT)
            r->fates[n->result.job].is_live = true;
        for (int i = 0; r->fates[id].is_live && i < n->input_count; i++)
            if (node_inputs(&w->list, n)[i].node != IOTA)
                r->fates[node_inputs(&w->list, n)[i].node].is_live = true;
    }
    return r->fates[r->sorted].is_live;
}

static bool follows_sort(const rewrite *r, int id)
{
    return id != IOTA && r->fates[id].follows_sort;
}

static operand without_repeats(operand x)
{
    for (int d = 0; d < x.ndim; d++)
        x.shape[d] = x.strides[d] ? x.shape[d] : 1;
    return x;
}

static bool describe_read(const rewrite *r, const node *n, int input, sorted_read *read)
{
    const node_list *list = graph_nodes(&r->g);
    const operand *inputs = node_inputs(list, n);
    if (n->kind != NODE_GATHER || input > 0) {
        *read = (sorted_read){without_repeats(inputs[input]), false};
        read->ranks.node = IOTA;
        return n->kind != NODE_JOB && (n->kind != NODE_ASSIGN || input > 0);
    }
    *read = (sorted_read){inputs[1], n->op == FOLD_WRAP};
    return n->gather.extent == node_size(&list->nodes[r->sorted]) && n->gather.stride == 1 &&
           !follows_sort(r, read->ranks.node);
}

/* False where too much is read, or in a way that selection cannot serve. */
static bool list_reads(rewrite *r)
{
    const node_list *list = graph_nodes(&r->g);
    int64_t rank_count = 0;
    r->fates[r->sorted].follows_sort = true;
    for (int id = r->sorted + 1; id < r->node_count; id++) {
        const node *n = &list->nodes[id];
        r->fates[id].follows_sort = n->kind == NODE_RESULT && follows_sort(r, n->result.job);
        for (int i = 0; r->fates[id].is_live && i < n->input_count; i++) {
            sorted_read read;
            r->fates[id].follows_sort |= follows_sort(r, node_inputs(list, n)[i].node);
            if (node_inputs(list, n)[i].node != r->sorted)
                continue;
            if (!describe_read(r, n, i, &read) ||
                (rank_count += operand_size(&read.ranks)) > AG_MAX_RANKS)
                return false;
            r->reads[r->read_count++] = read;
        }
    }
    return true;
}

/* As a vector of int64. */
static lazy *compute_ranks(rewrite *r, const sorted_read *read)
{
    graph *g = &r->g;
    const operand *view = &read->ranks;
    lazy *ranks = view->node == IOTA
                      ? lazy_iota(g, view->ndim, view->shape, view->offset, view->strides)
                      : lazy_cast(g, lazy_operand(g, *view), AG_I64);
    if (read->wraps) {
        int64_t length = node_size(&graph_nodes(g)->nodes[r->sorted]);
        lazy *extent = lazy_cast(g, lazy_number(g, number_int(length)), AG_I64);
        ranks = extent ? lazy_map(g, AG_OP_REMAINDER, AG_I64, ranks, extent, NULL) : NULL;
    }
    if (!ranks)
        return NULL;
    ag_array flat = *ranks;
    flat.ndim = 1;
    flat.shape[0] = operand_size(view);
    flat.strides[0] = 1;
    return lazy_view(g, &flat);
}

/* Gives the node that has the values of all the reads, one after another. */
static ag_status select_reads(rewrite *r, int *values)
{
    graph *g = &r->g;
    ag_array all = {.dtype = AG_I64, .ndim = 1};
    lazy *parts[AG_MAX_RANKS];
    for (int i = 0; i < r->read_count; i++) {
        parts[i] = compute_ranks(r, &r->reads[i]);
        all.shape[0] += operand_size(&r->reads[i].ranks);
    }
    const node_list *list = graph_nodes(g);
    const node *sorted = &list->nodes[r->sorted];
    const operand input = *node_inputs(list, &list->nodes[sorted->result.job]);
    lazy *bound = bind_node(g, new_value(g, sorted->dtype, input.ndim, input.shape), input.node);
    TRY(g->status);
    /* It only stands for the operand, which may be a part of its node, and so takes no copy. */
    ag_array unsorted = *bound;
    unsorted.offset = input.offset * ag_type(unsorted.dtype)->bytes;
    lazy *selected = lazy_select(g, &unsorted, lazy_join(g, r->read_count, parts, 0, &all));
    if (selected)
        *values = selected->storage->node;
    return g->status;
}

/* Makes an input read the values of some ranks, which lie in C order from `first` on. */
static void point_at_values(operand *input, const operand *ranks, int values, int64_t first)
{
    int64_t stride = 1;
    input->node = values;
    input->offset = first;
    for (int d = input->ndim - 1; d >= 0; stride *= ranks->shape[d--])
        input->strides[d] = ranks->shape[d] > 1 ? stride : 0;
}

/* Nodes never change, and follow their inputs. So all that follows the sort is added again. */
static ag_status add_successors(rewrite *r, int values)
{
    pending_work *w = r->g.work;
    const sorted_read *read = r->reads;
    int64_t first = 0;
    for (int id = r->sorted + 1; id < r->node_count; id++) {
        if (!follows_sort(r, id))
            continue;
        node n = w->list.nodes[id];
        operand *inputs;
        TRY(work_reserve_inputs(w, n.input_count, &inputs));
        memcpy(inputs, node_inputs(&w->list, &n), n.input_count * sizeof *inputs);
        if (n.kind == NODE_GATHER && inputs[0].node == r->sorted) {
            n.kind = NODE_COPY;
            n.op = n.gather.extent = n.gather.stride = 0;
            n.input_count = 1;
        }
        for (operand *x = inputs; x < inputs + n.input_count; x++) {
            if (x->node == r->sorted) {
                point_at_values(x, &read->ranks, values, first);
                first += operand_size(&read++->ranks);
            } else if (x->node != IOTA) {
                x->node = r->fates[x->node].successor;
            }
        }
        if (n.kind == NODE_RESULT)
            n.result.job = r->fates[n.result.job].successor;
        any_job job;
        if (n.kind == NODE_JOB)
            memcpy(&job, node_job(&w->list, &n), *(const size_t *)node_job(&w->list, &n));
        TRY(work_add_node(w, &n, n.kind == NODE_JOB ? &job : NULL, &r->fates[id].successor));
    }
    return AG_OK;
}

static ag_status replace_sort(rewrite *r)
{
    pending_work *w = r->g.work;
    int values = NO_NODE;
    if (!find_fates(r) || !list_reads(r))
        return AG_OK;
    TRY(select_reads(r, &values));
    TRY(add_successors(r, values));
    for (int i = 0; i < w->storage_count; i++) {
        storage *s = w->storages[i];
        if (s->node != NO_NODE && s->node < r->node_count)
            s->node = r->fates[s->node].successor;
    }
    return AG_OK;
}

ag_status work_replace_sorts(ag_queue *queue)
{
    enum { MOST_TRIED = 8 }; /* as each may add all the nodes again */
    pending_work *w = queue->work;
    ag_status status = AG_OK;
    for (int id = 0, tried = 0; id < w->list.node_count && tried < MOST_TRIED && !status; id++) {
        if (!is_sorted_vector(queue, &w->list, &w->list.nodes[id]))
            continue;
        rewrite r = {
            .g = {.queue = queue, .work = w}, .sorted = id, .node_count = w->list.node_count};
        r.fates = malloc(r.node_count * sizeof *r.fates);
        status = r.fates ? replace_sort(&r) : FAIL_NO_MEMORY();
        graph_keep_only(&r.g, 0, NULL);
        free(r.fates);
        tried++;
    }
    return status;
}
