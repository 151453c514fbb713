/* The list of nodes: growing it, and merging a new node with an equal one. */
#include "core/runtime/queue.h"
#include "core/shared/hash.h"
#include "work.h"

#include <stdlib.h>

enum { LEAST_ROOM = 32, ROOM_WORTH_KEEPING = 4096 };

bool resize_items(void *items, int room, size_t item_bytes)
{
    void *old, *grown;
    memcpy(&old, items, sizeof old);
    if (!(grown = realloc(old, room * item_bytes)))
        return false;
    memcpy(items, &grown, sizeof grown);
    return true;
}

#define RESIZE(items, room) resize_items(&(items), room, sizeof *(items))

/* A power of two, or 0 for a count that is beyond reason. */
static int room_for(int64_t count)
{
    int room = LEAST_ROOM;
    while (room < count && room < 1 << 28)
        room *= 2;
    return room < count ? 0 : room;
}

static ag_status reserve(void *items, int *room, int64_t count, size_t item_bytes)
{
    if (count <= *room)
        return AG_OK;
    int wanted = room_for(count);
    if (!wanted || !resize_items(items, wanted, item_bytes))
        return FAIL_NO_MEMORY();
    *room = wanted;
    return AG_OK;
}

#define RESERVE(items, room, count) reserve(&(items), &(room), count, sizeof *(items))

static int *bucket_of(const pending_work *w, uint32_t hash)
{
    return &w->buckets[hash & (w->room.nodes - 1)];
}

static void link_node(pending_work *w, int id)
{
    int *bucket = bucket_of(w, w->links[id].hash);
    w->links[id].next = *bucket;
    *bucket = id;
}

static ag_status reserve_node(pending_work *w)
{
    if (w->list.node_count < w->room.nodes)
        return AG_OK;
    TRY(RESERVE(w->list.operands, w->room.operands, 1)); /* so that node_inputs has a base */
    int room = room_for(w->list.node_count + 1);
    if (!room || !RESIZE(w->list.nodes, room) || !RESIZE(w->links, room) ||
        !RESIZE(w->buckets, room))
        return FAIL_NO_MEMORY();
    w->room.nodes = room;
    for (int i = 0; i < room; i++)
        w->buckets[i] = NO_NODE;
    for (int id = 0; id < w->list.node_count; id++)
        link_node(w, id);
    return AG_OK;
}

static ag_status reserve_storage(pending_work *w)
{
    if (w->storage_count < w->room.storages)
        return AG_OK;
    int room = room_for(w->storage_count + 1);
    if (!room || !RESIZE(w->storages, room) || !RESIZE(w->list.terminals, room) ||
        !RESIZE(w->memories, room))
        return FAIL_NO_MEMORY();
    w->room.storages = room;
    return AG_OK;
}

static size_t job_bytes(const void *job)
{
    return job ? *(const size_t *)job : 0;
}

/* Sums of products, whose terms do not wait for each other, are quick and mix well enough. */
static uint64_t hash_of(const node *n, const operand *inputs, const void *job)
{
    uint64_t hash, sum = n->shifts[0] + 3 * (uint64_t)n->shifts[1] + 5 * (uint64_t)n->shifts[2];
    memcpy(&hash, n, sizeof hash);
    for (int d = 0; d < n->ndim; d++)
        sum = sum * 31 + n->shape[d];
    hash = hash_word(hash, sum);
    for (int i = 0; i < n->input_count; i++) {
        const operand *x = &inputs[i];
        sum = ((uint64_t)x->node << 32) + x->offset;
        for (int d = 0; d < x->ndim; d++)
            sum = sum * 31 + x->strides[d];
        hash = hash_word(hash, sum);
    }
    return job ? hash_bytes(hash, job, job_bytes(job)) : hash;
}

/* Needs room for the node. */
static int append(pending_work *w, const node *n, uint64_t structure, uint32_t hash)
{
    int id = w->list.node_count++;
    w->list.nodes[id] = *n;
    w->list.operand_count += n->input_count;
    w->list.hash = hash_word(w->list.hash, structure);
    w->links[id].hash = hash;
    link_node(w, id);
    return id;
}

static bool is_same_node(const node_list *list, const node *old, const node *n, const void *job)
{
    return memcmp(old, n, offsetof(node, first_input)) == 0 &&
           memcmp(node_inputs(list, old), node_inputs(list, n), n->input_count * sizeof(operand)) ==
               0 &&
           (!job || memcmp(node_job(list, old), job, job_bytes(job)) == 0);
}

ag_status work_add_node(pending_work *w, node *n, const void *job, int *id)
{
    node_list *list = &w->list;
    TRY(reserve_node(w));
    n->first_input = list->operand_count;
    uint64_t hash = hash_of(n, node_inputs(list, n), job);
    for (*id = *bucket_of(w, hash); *id != NO_NODE; *id = w->links[*id].next)
        if (w->links[*id].hash == (uint32_t)hash && is_same_node(list, &list->nodes[*id], n, job))
            return AG_OK;
    if (job) {
        int words = (int)(job_bytes(job) / sizeof *list->job_words);
        TRY(RESERVE(list->job_words, w->room.job_words, list->job_word_count + words));
        n->first_word = list->job_word_count;
        memcpy(list->job_words + n->first_word, job, job_bytes(job));
        list->job_word_count += words;
    }
    *id = append(w, n, hash, hash);
    return AG_OK;
}

ag_status work_keep_scalar(pending_work *w, ag_scalar value, int *place)
{
    TRY(RESERVE(w->scalars, w->room.scalars, w->scalar_count + 1));
    *place = w->scalar_count++;
    w->scalars[*place] = value;
    return AG_OK;
}

ag_status work_add_scalar(pending_work *w, ag_dtype dtype, ag_scalar value, bool is_constant,
                          int *id)
{
    TRY(reserve_node(w));
    uint32_t hash = is_constant ? hash_word(hash_word(dtype, value.bits[0]), value.bits[1])
                                : hash_word(0, w->list.node_count);
    for (*id = *bucket_of(w, hash); is_constant && *id != NO_NODE; *id = w->links[*id].next) {
        const node *old = &w->list.nodes[*id];
        if (w->links[*id].hash == hash && old->kind == NODE_SCALAR && old->dtype == dtype &&
            memcmp(w->scalars[old->scalar].bits, value.bits, sizeof value.bits) == 0)
            return AG_OK;
    }
    node n = {.kind = NODE_SCALAR, .dtype = dtype};
    TRY(work_keep_scalar(w, value, &n.scalar));
    *id = append(w, &n, dtype, hash);
    return AG_OK;
}

ag_status work_touch(pending_work *w, const ag_array *x)
{
    storage *s = x->storage;
    if (s->node != NO_NODE)
        return AG_OK;
    TRY(reserve_storage(w));
    if (s->memory) {
        TRY(reserve_node(w));
        node n = {.kind = NODE_MEMORY, .dtype = x->dtype, .ndim = 1};
        n.shape[0] = s->is_borrowed ? 0 : s->bytes / ag_type(x->dtype)->bytes;
        n.leaf = w->list.node_count;
        uint64_t hash = hash_of(&n, NULL, NULL);
        s->node = s->leaf = append(w, &n, hash, hash);
    }
    storage_retain(s);
    w->storages[w->storage_count++] = s;
    return AG_OK;
}

ag_status work_reserve_inputs(pending_work *w, int count, operand **inputs)
{
    TRY(RESERVE(w->list.operands, w->room.operands, (int64_t)w->list.operand_count + count));
    *inputs = w->list.operands + w->list.operand_count;
    return AG_OK;
}

ag_status work_check_values(const pending_work *w, const storage *s)
{
    if (!s->is_lost || (w->recording && s->recordings > 0))
        return AG_OK;
    return FAIL(AG_ERR_ARGUMENT,
                "an array has no values, because its recording has not been "
                "replayed, or the work that was to compute it failed: compute it again");
}

ag_status work_read(pending_work *w, const ag_array *x, int ndim, const int64_t *shape,
                    operand *view)
{
    TRY(work_check_values(w, x->storage));
    TRY(work_touch(w, x));
    *view = (operand){x->storage->node, ndim, .offset = x->offset / ag_type(x->dtype)->bytes};
    for (int d = 0; d < ndim; d++)
        view->shape[d] = shape[d];
    array_broadcast_strides(x, ndim, view->strides);
    return AG_OK;
}

void work_free_nodes(pending_work *w)
{
    void *all[] = {w->list.nodes, w->list.operands, w->list.job_words, w->list.terminals,
                   w->scalars,    w->storages,      w->links,          w->buckets,
                   w->memories,   w->draws};
    for (size_t i = 0; i < ARRAY_LENGTH(all); i++)
        free(all[i]);
    memset(w, 0, offsetof(pending_work, depth));
}

void work_release_storage(ag_queue *queue, pending_work *w, storage *s)
{
    if (w && s->is_borrowed && !s->next_unused) {
        s->next_unused = w->unused ? w->unused : s;
        w->unused = s;
    } else {
        storage_release(queue, s);
    }
}

void work_clear(ag_queue *queue)
{
    pending_work *w = queue->work;
    for (int i = 0; i < w->storage_count; i++) {
        storage *s = w->storages[i];
        s->node = s->leaf = NO_NODE;
        work_release_storage(queue, w, s);
    }
    for (int id = 0; id < w->list.node_count; id++)
        *bucket_of(w, w->links[id].hash) = NO_NODE;
    w->list.node_count = w->list.operand_count = w->list.job_word_count = 0;
    w->list.hash = w->scalar_count = w->storage_count = w->draw_count = 0;
    w->streams_taken = w->recording ? w->streams_taken : 0;
    w->must_flush = false;
    if (w->room.nodes > ROOM_WORTH_KEEPING || w->room.operands > 4 * ROOM_WORTH_KEEPING)
        work_free_nodes(w);
}
