/* The memory plan. Values never change, so writing in place is a choice that is made here:
 *
 * - A result goes into its array's own memory, its home, if nothing needs what that holds.
 *   Otherwise it gets new memory, which the array then takes over. Only memory whose address others
 *   know needs a copy at the end.
 * - An assignment, or a job that updates, takes over the memory of the value that it changes. If
 *   that value is still needed, one of the two gets a copy first.
 * - A job and its ends are placed as one. Only the epilogue may write over what is read, and only
 *   over what it alone reads. The links get slots of their own, for when the parts run apart. */
#include "planner.h"

#include <sys/param.h>

enum { AT_THE_END = INT32_MAX, ALIGNMENT = 64 };

typedef struct lifetime {
    place at;
    bool is_placed;
    int home;       /* the terminal that it is on its way to, or NO_SLOT */
    int last_read;  /* the last draft that reads it; -1 for none */
    int last_heir;  /* the last that changes it into another value */
    int last_write; /* a join may take several */
    int read_count; /* by drafts */
    interval reach; /* of their reads, in elements */
} lifetime;

typedef struct slot_state {
    int occupant; /* the node in it, or NO_NODE */
    bool is_claimed;
    binding *last_use;
} slot_state;

typedef struct allocator {
    planner *p;
    schedule *s;
    lifetime *lives;
    slot_state *slots;
    int now; /* the draft that is being placed */
} allocator;

static bool store_is_safe(const group *g, int buffer, const affine *loaded)
{
    bool is_apart = true;
    for (const group_store *s = g->stores; s < g->stores + g->store_count; s++) {
        const affine *stored = &g->indices[s->index];
        if (s->buffer != buffer)
            continue;
        if (affine_equal(stored, loaded))
            return affine_axes(g, stored) == all_axes(g);
        is_apart = is_apart && affine_are_disjoint(g, stored, loaded);
    }
    return is_apart;
}

bool draft_overwrites_safely(const draft *d, int read_node, int written_node)
{
    const group *g = &d->fused;
    int read = draft_find_buffer(d, read_node), written = draft_find_buffer(d, written_node);
    for (const group_value *v = g->values; read >= 0 && v < g->values + g->value_count; v++)
        if (v->kind == GROUP_LOAD && v->source == read &&
            !store_is_safe(g, written, &g->indices[v->index]))
            return false;
    return true;
}

/* The value whose memory a job's result may take, or NO_NODE. */
static int replaceable_input(const planner *p, int id)
{
    const node *n = node_at(p, id);
    if (n->kind != NODE_RESULT || n->result.memory != RESULT_MAY_REPLACE)
        return NO_NODE;
    const operand *x = last_input(p, n->result.job);
    bool fits = operand_covers(p->list, x) && node_bytes(node_at(p, x->node)) == node_bytes(n);
    return fits ? x->node : NO_NODE;
}

/* Lifetimes */

static void note_read(allocator *a, int id, int position, interval reach)
{
    lifetime *life = &a->lives[id];
    if (life->last_read >= 0)
        reach = (interval){MIN(life->reach.least, reach.least),
                           MAX(life->reach.greatest, reach.greatest)};
    life->read_count += life->last_read != position;
    life->last_read = position;
    life->reach = reach;
}

static void note_write(allocator *a, int id, int position)
{
    a->lives[id].last_write = position;
    if (base_of(a->p, id) != NO_NODE)
        a->lives[base_of(a->p, id)].last_heir = position;
}

static interval operand_reach(const operand *x)
{
    interval reach = {x->offset, x->offset};
    for (int d = 0; d < x->ndim; d++)
        *(x->strides[d] < 0 ? &reach.least : &reach.greatest) += x->strides[d] * (x->shape[d] - 1);
    return reach;
}

static bool updates(const planner *p, int job)
{
    return base_of(p, job + 1) != NO_NODE;
}

static void note_draft(allocator *a, const draft *d, int position)
{
    const planner *p = a->p;
    const group *g = &d->fused;
    if (d->job != NO_NODE) {
        const node *n = node_at(p, d->job);
        const operand *inputs = inputs_of(p, d->job);
        for (int i = 0; i < n->input_count - updates(p, d->job); i++)
            note_read(a, inputs[i].node, position, operand_reach(&inputs[i]));
        for (int i = 0; i < n->job.result_count; i++)
            note_write(a, d->job + 1 + i, position);
        for (int i = 0; i < END_COUNT; i++)
            if (d->ends[i])
                note_draft(a, d->ends[i], position);
        if (d->sequel)
            note_draft(a, d->sequel, position);
        return;
    }
    for (const group_value *v = g->values; v < g->values + g->value_count; v++)
        if (v->kind == GROUP_LOAD)
            note_read(a, d->buffer_nodes[v->source], position,
                      affine_range(g, &g->indices[v->index]));
    for (int b = 0; b < g->buffer_count; b++)
        if (g->buffers[b].is_written)
            note_write(a, d->buffer_nodes[b], position);
}

static bool is_made_from_own_memory(const planner *p, const terminal *t)
{
    int id = t->value;
    while (base_of(p, id) != NO_NODE)
        id = base_of(p, id);
    return id == t->leaf;
}

/* Two terminals may end with one value. One that it was made in comes first. */
static void find_homes(allocator *a)
{
    const planner *p = a->p;
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < p->list->terminal_count; i++) {
            const terminal *t = &p->list->terminals[i];
            if (t->value == NO_NODE || t->leaf == NO_NODE ||
                (round == 0 && !is_made_from_own_memory(p, t)))
                continue;
            for (int id = t->value; id != NO_NODE && a->lives[id].home == NO_SLOT;
                 id = MAX(base_of(p, id), replaceable_input(p, id)))
                a->lives[id].home = i;
        }
    }
}

static bool is_needed_later(const allocator *a, int id)
{
    return id != NO_NODE && MAX(a->lives[id].last_read, a->lives[id].last_heir) > a->now;
}

/* Slots and steps */

static ag_status new_slot(allocator *a, int64_t bytes, int occupant, int *slot)
{
    schedule *s = a->s;
    if (!GROW(&a->p->scratch, a->slots, s->slot_count) ||
        !GROW(&a->p->scratch, s->slot_bytes, s->slot_count))
        return FAIL_NO_MEMORY();
    a->slots[s->slot_count] = (slot_state){occupant, false, NULL};
    s->slot_bytes[s->slot_count] = bytes;
    *slot = s->slot_count++;
    return AG_OK;
}

/* Whether a slot holds memory that no array has a claim to. */
static bool is_temporary(const allocator *a, int slot)
{
    const node_list *list = a->p->list;
    return slot >= list->terminal_count || list->terminals[slot].value == NO_NODE;
}

/* A value that was moved aside may have only a part of itself there. */
static bool is_whole_temporary(const allocator *a, int id)
{
    int slot = a->lives[id].at.slot;
    return is_temporary(a, slot) && (slot < a->p->list->terminal_count ||
                                     a->s->slot_bytes[slot] == node_bytes(node_at(a->p, id)));
}

static ag_status add_step(allocator *a, step **added)
{
    schedule *s = a->s;
    if (!GROW(&a->p->scratch, s->steps, s->step_count))
        return FAIL_NO_MEMORY();
    *added = &s->steps[s->step_count++];
    **added = (step){0};
    return AG_OK;
}

static ag_status make_bindings(allocator *a, step *s, int count)
{
    s->binding_count = count;
    return TAKE(&a->s->memory, s->bindings, count) ? AG_OK : FAIL_NO_MEMORY();
}

static void bind(allocator *a, binding *b, place at, uint16_t field)
{
    *b = (binding){at, field, false};
    a->slots[at.slot].last_use = b;
}

static ag_status give_group(allocator *a, step *s, group g)
{
    arena *memory = &a->s->memory;
    if (!COPY(memory, g.values, g.value_count) || !COPY(memory, g.indices, g.index_count) ||
        !COPY(memory, g.coordinates, g.coordinate_count) ||
        !COPY(memory, g.buffers, g.buffer_count) || !COPY(memory, g.stores, g.store_count) ||
        !COPY(memory, g.draws, g.draw_count))
        return FAIL_NO_MEMORY();
    TRY(make_bindings(a, s, g.buffer_count));
    return (s->fused = arena_copy(memory, &g, sizeof g)) ? AG_OK : FAIL_NO_MEMORY();
}

static ag_status add_copy(allocator *a, ag_dtype dtype, interval elements, place from, place to,
                          store_reason reason)
{
    int64_t count = elements.greatest - elements.least + 1;
    bool has_axis = count > 1;
    affine index = has_axis ? affine_of_variable(0) : (affine){0};
    index.offset = elements.least;
    const group copy = {
        .ndim = has_axis,
        .kept_ndim = has_axis,
        .shape = {has_axis ? count : 0},
        .value_count = 1,
        .index_count = 1,
        .buffer_count = 2,
        .store_count = 1,
        .values = &(group_value){GROUP_LOAD, .dtype = dtype, .axes = has_axis},
        .indices = &index,
        .buffers = (group_buffer[]){{.dtype = dtype}, {dtype, .is_written = true}},
        .stores = &(group_store){.buffer = 1},
    };
    step *s;
    TRY(add_step(a, &s));
    TRY(give_group(a, s, copy));
    s->reason = reason;
    bind(a, &s->bindings[0], from, 0);
    bind(a, &s->bindings[1], to, 0);
    return AG_OK;
}

static interval whole(const node *n)
{
    return (interval){0, node_size(n) - 1};
}

/* Copies part of a value into a new slot, where its indices stay as they are. */
static ag_status copy_aside(allocator *a, int id, interval part, store_reason reason, place *copy)
{
    ag_dtype dtype = node_at(a->p, id)->dtype;
    int bytes = ag_type(dtype)->bytes;
    copy->offset = -(part.least * bytes & -ALIGNMENT);
    TRY(new_slot(a, (part.greatest + 1) * bytes + copy->offset, id, &copy->slot));
    return add_copy(a, dtype, part, a->lives[id].at, *copy, reason);
}

/* Moves a value out of a slot that is about to be written: as much of it as is read. */
static ag_status move_aside(allocator *a, int id)
{
    lifetime *life = &a->lives[id];
    const node *n = node_at(a->p, id);
    bool is_all_needed =
        node_size(n) && (life->last_read == AT_THE_END || life->last_heir > a->now);
    if (!is_all_needed && life->last_read < 0)
        return AG_OK;
    place copy;
    TRY(copy_aside(a, id, is_all_needed ? whole(n) : life->reach, STORED_FOR_OVERLAP, &copy));
    a->slots[life->at.slot].occupant = NO_NODE;
    life->at = copy;
    return AG_OK;
}

/* Placing values */

static bool fused_job_overwrites_safely(const planner *p, const draft *d, int old, int id)
{
    for (int i = 0; i < node_at(p, d->job)->input_count; i++)
        if (inputs_of(p, d->job)[i].node == old)
            return false;
    for (int i = 0; i < END_COUNT; i++)
        if (i != EPILOGUE && d->ends[i] && draft_find_buffer(d->ends[i], old) >= 0)
            return false;
    return d->ends[EPILOGUE] && draft_overwrites_safely(d->ends[EPILOGUE], old, id);
}

/* Whether the present draft may write a value over one that it perhaps reads. */
static bool can_overwrite(const allocator *a, int old, int id)
{
    const planner *p = a->p;
    const draft *d = p->drafts[a->now];
    if (old == NO_NODE)
        return true;
    if (is_needed_later(a, old) || a->lives[old].last_write >= a->now ||
        (a->lives[old].last_heir == a->now && base_of(p, id) != old))
        return false;
    if (a->lives[old].last_read < a->now)
        return true;
    if (d->job == NO_NODE)
        return draft_overwrites_safely(d, old, id);
    if (d->fusion)
        return fused_job_overwrites_safely(p, d, old, id);
    for (int i = 0; i < node_at(p, d->job)->input_count - 1; i++)
        if (inputs_of(p, d->job)[i].node == old)
            return false;
    return replaceable_input(p, id) == old || base_of(p, id) == old;
}

static void occupy(allocator *a, int id, int slot)
{
    a->lives[id].at = (place){slot, 0};
    a->lives[id].is_placed = true;
    a->slots[slot].occupant = id;
}

/* The slot of the value that a node changes. One of aliased memory is read from a copy. */
static int slot_of_base(const allocator *a, int id, int base)
{
    int home = a->lives[id].home;
    bool is_own = home != NO_SLOT && a->p->list->terminals[home].leaf == base;
    return is_own ? home : a->lives[base].at.slot;
}

static ag_status place_change(allocator *a, int id, int base)
{
    int slot = slot_of_base(a, id, base), occupant = a->slots[slot].occupant;
    bool is_home = a->lives[id].home == slot;
    bool is_there = occupant == base || (is_home && occupant == NO_NODE);
    bool is_free = can_overwrite(a, occupant, id);
    if (is_there && is_home && !is_free) {
        TRY(move_aside(a, base));
    } else if (!is_there || !is_free || !(is_home || is_temporary(a, slot))) {
        place copy;
        TRY(copy_aside(a, base, whole(node_at(a->p, base)), STORED_FOR_ASSIGNMENT, &copy));
        slot = copy.slot;
    }
    occupy(a, id, slot);
    return AG_OK;
}

/* The slot of a temporary that the present draft reads last, if the value can replace it there. A
 * group must write nothing else, or its public jobs would have to stage their results. */
static int find_donor(const allocator *a, int id)
{
    const planner *p = a->p;
    const draft *d = p->drafts[a->now];
    int replaced = replaceable_input(p, id), count = replaced != NO_NODE;
    const int *inputs = &replaced;
    if (d->job == NO_NODE && d->fused.store_count == 1 && !d->reduced) {
        inputs = d->buffer_nodes;
        count = d->fused.buffer_count;
    }
    for (const int *old = inputs; old < inputs + count; old++) {
        const node *n = node_at(p, *old);
        if (*old != id && n->dtype == node_at(p, id)->dtype &&
            node_size(n) == node_size(node_at(p, id)) && is_whole_temporary(a, *old) &&
            can_overwrite(a, *old, id))
            return a->lives[*old].at.slot;
    }
    return NO_SLOT;
}

static ag_status place_value(allocator *a, int id)
{
    const planner *p = a->p;
    lifetime *life = &a->lives[id];
    if (life->is_placed)
        return AG_OK;
    if (base_of(p, id) != NO_NODE)
        return place_change(a, id, base_of(p, id));
    int slot = life->home;
    if (slot != NO_SLOT && !can_overwrite(a, a->slots[slot].occupant, id))
        slot = NO_SLOT;
    if (slot == NO_SLOT)
        slot = find_donor(a, id);
    if (slot == NO_SLOT)
        TRY(new_slot(a, node_bytes(node_at(p, id)), id, &slot));
    occupy(a, id, slot);
    return AG_OK;
}

/* A job's result that is only copied into a run of the caller's array is written there instead.
 * The next draft then finds its assignment done. */
static void write_through(allocator *a, int result)
{
    const planner *p = a->p;
    lifetime *life = &a->lives[result];
    if (life->read_count != 1 || life->last_read != a->now + 1 || life->last_heir >= 0 ||
        base_of(p, result) != NO_NODE)
        return;
    const draft *d = p->drafts[life->last_read];
    if (d->job != NO_NODE || d->fused.value_count != 1 || d->fused.store_count != 1)
        return;
    int id = d->buffer_nodes[d->fused.stores->buffer], base = base_of(p, id),
        home = a->lives[id].home;
    const operand *region = inputs_of(p, id), *value = region + 1;
    if (base == NO_NODE || home == NO_SLOT || a->slots[home].occupant != base ||
        a->lives[base].last_read >= a->now || a->lives[base].last_heir != life->last_read ||
        value->node != result || !operand_covers(p->list, value) || !operand_is_contiguous(region))
        return;
    occupy(a, id, home);
    life->at = (place){home, region->offset * ag_type(node_at(p, id)->dtype)->bytes};
    life->is_placed = p->drafts[life->last_read]->is_dropped = true;
}

static ag_status place_stores(allocator *a, const draft *d)
{
    for (int b = 0; b < d->fused.buffer_count; b++)
        if (d->fused.buffers[b].is_written)
            TRY(place_value(a, d->buffer_nodes[b]));
    return AG_OK;
}

/* Once all of the group's values have their places. */
static ag_status bind_group(allocator *a, draft *d, step *s)
{
    group *g = &d->fused;
    s->reason = STORED_AS_RESULT;
    for (int b = 0; b < g->buffer_count; b++) {
        if (!g->buffers[b].is_written)
            continue;
        s->reason = MAX(s->reason, a->p->facts[d->buffer_nodes[b]].reason);
        for (int other = 0; other < g->buffer_count; other++)
            if (other != b &&
                a->lives[d->buffer_nodes[other]].at.slot == a->lives[d->buffer_nodes[b]].at.slot) {
                g->buffers[b].is_in_place = true;
                g->buffers[b].overwrites |= 1U << other;
            }
    }
    TRY(give_group(a, s, *g));
    s->scalars = d->scalars;
    for (int b = 0; b < g->buffer_count; b++)
        bind(a, &s->bindings[b], a->lives[d->buffer_nodes[b]].at, 0);
    return COPY(&a->s->memory, s->scalars, g->scalar_count) ? AG_OK : FAIL_NO_MEMORY();
}

static ag_status place_group(allocator *a, draft *d)
{
    step *s;
    TRY(place_stores(a, d));
    TRY(add_step(a, &s));
    return bind_group(a, d, s);
}

static ag_status place_link(allocator *a, int link)
{
    int slot;
    TRY(new_slot(a, node_bytes(node_at(a->p, link)), link, &slot));
    occupy(a, link, slot);
    return AG_OK;
}

static ag_status place_ends(allocator *a, const draft *d)
{
    for (int i = 0; i < END_COUNT; i++)
        if (d->ends[i])
            TRY(place_link(a, d->ends[i]->buffer_nodes[d->fusion->links[i]]));
    if (d->sequel)
        TRY(place_link(a, inputs_of(a->p, d->sequel->job)->node));
    return d->ends[EPILOGUE] ? place_stores(a, d->ends[EPILOGUE]) : AG_OK;
}

static ag_status bind_ends(allocator *a, const draft *d)
{
    for (int i = 0; i < END_COUNT; i++) {
        if (!d->ends[i])
            continue;
        if (!TAKE(&a->s->memory, d->fusion->ends[i], 1))
            return FAIL_NO_MEMORY();
        TRY(bind_group(a, d->ends[i], d->fusion->ends[i]));
    }
    return AG_OK;
}

/* Once all of the job's values have their places. */
static ag_status bind_public_job(allocator *a, const draft *d, step *s)
{
    const planner *p = a->p;
    int id = d->job;
    const node *n = node_at(p, id);
    const operand *inputs = inputs_of(p, id);
    int input_count = n->input_count - updates(p, id);
    TRY(make_bindings(a, s, input_count + n->job.result_count));
    const void *job = node_job(p->list, n);
    s->domain = n->op;
    s->fusion = d->fusion;
    if (!(s->job = arena_copy(&a->s->memory, job, *(const size_t *)job)))
        return FAIL_NO_MEMORY();
    for (int i = 0; i < input_count; i++) {
        place at = a->lives[inputs[i].node].at;
        int element_bytes = ag_type(node_at(p, inputs[i].node)->dtype)->bytes;
        at.offset += inputs[i].offset * element_bytes;
        bind(a, &s->bindings[i], at, inputs[i].field);
        s->job_traffic += (uint64_t)operand_distinct_elements(&inputs[i]) * element_bytes;
    }
    for (int i = 0; i < n->job.result_count; i++) {
        bind(a, &s->bindings[input_count + i], a->lives[id + 1 + i].at, n->job.fields[i]);
        s->job_traffic += node_bytes(node_at(p, id + 1 + i));
    }
    if (s->domain == AG_DOMAIN_FFT)
        ((ag_fft_job *)s->job)->may_spoil_input =
            !d->fusion && is_temporary(a, s->bindings[0].at.slot) &&
            !is_needed_later(a, inputs->node) && operand_covers(p->list, inputs);
    return AG_OK;
}

static ag_status place_job(allocator *a, const draft *d)
{
    int id = d->sequel ? d->sequel->job : d->job;
    TRY(place_ends(a, d));
    for (int i = 0; i < node_at(a->p, id)->job.result_count; i++) {
        if (!d->fusion)
            write_through(a, id + 1 + i);
        TRY(place_value(a, id + 1 + i));
    }
    step *s;
    TRY(add_step(a, &s));
    TRY(bind_public_job(a, d, s));
    if (d->sequel) {
        if (!TAKE(&a->s->memory, d->fusion->sequel, 1))
            return FAIL_NO_MEMORY();
        TRY(bind_public_job(a, d->sequel, d->fusion->sequel));
    }
    return bind_ends(a, d);
}

/* Handing the results over */

static bool can_claim(const allocator *a, const terminal *t, int slot)
{
    const node_list *list = a->p->list;
    return !t->is_fixed && !a->slots[slot].is_claimed &&
           (slot >= list->terminal_count || !list->terminals[slot].is_fixed);
}

static void claim(allocator *a, int terminal_place, int slot)
{
    a->s->result_slots[terminal_place] = slot;
    a->slots[slot].is_claimed = true;
}

/* Gives a terminal a copy of its value. A home that holds another's value is left for later. */
static ag_status copy_result(allocator *a, int i, place *staged)
{
    const terminal *t = &a->p->list->terminals[i];
    const node *n = node_at(a->p, t->value);
    int occupant = a->slots[i].occupant;
    bool holds_a_result = occupant != NO_NODE && a->lives[occupant].last_read == AT_THE_END;
    if (t->leaf != NO_NODE && !a->slots[i].is_claimed && !holds_a_result) {
        claim(a, i, i);
        return add_copy(a, n->dtype, whole(n), a->lives[t->value].at, (place){i, 0},
                        STORED_AS_RESULT);
    }
    TRY(copy_aside(a, t->value, whole(n), STORED_AS_RESULT, staged));
    if (!t->is_fixed)
        claim(a, i, staged->slot);
    return AG_OK;
}

static ag_status hand_over(allocator *a)
{
    const terminal *terminals = a->p->list->terminals;
    int count = a->p->list->terminal_count, *results = a->s->result_slots;
    place *staged;
    if (!TAKE(&a->p->scratch, staged, count))
        return FAIL_NO_MEMORY();
    for (int i = 0; i < count; i++) {
        const terminal *t = &terminals[i];
        results[i] = NO_SLOT;
        if (t->value != NO_NODE && (t->value == t->leaf || a->lives[t->value].at.slot == i))
            claim(a, i, i);
    }
    for (int i = 0; i < count; i++)
        if (terminals[i].value != NO_NODE && results[i] == NO_SLOT &&
            can_claim(a, &terminals[i], a->lives[terminals[i].value].at.slot))
            claim(a, i, a->lives[terminals[i].value].at.slot);
    for (int i = 0; i < count; i++)
        if (terminals[i].value != NO_NODE && results[i] == NO_SLOT)
            TRY(copy_result(a, i, &staged[i]));
    for (int i = 0; i < count; i++) {
        if (terminals[i].value == NO_NODE || results[i] != NO_SLOT)
            continue;
        const node *n = node_at(a->p, terminals[i].value);
        claim(a, i, i);
        TRY(add_copy(a, n->dtype, whole(n), staged[i], (place){i, 0}, STORED_AS_RESULT));
    }
    for (int slot = 0; slot < a->s->slot_count; slot++)
        if (a->slots[slot].last_use && !a->slots[slot].is_claimed && is_temporary(a, slot))
            a->slots[slot].last_use->is_last_use = true;
    return AG_OK;
}

static ag_status begin(allocator *a)
{
    planner *p = a->p;
    const node_list *list = p->list;
    if (!TAKE(&p->scratch, a->lives, list->node_count) ||
        !TAKE(&a->s->memory, a->s->result_slots, list->terminal_count))
        return FAIL_NO_MEMORY();
    for (int id = 0; id < list->node_count; id++)
        a->lives[id] =
            (lifetime){.home = NO_SLOT, .last_read = -1, .last_heir = -1, .last_write = -1};
    for (int position = 0; position < p->draft_count; position++)
        note_draft(a, p->drafts[position], position);
    for (int i = 0, slot; i < list->terminal_count; i++) {
        const terminal *t = &list->terminals[i];
        TRY(new_slot(a, 0, NO_NODE, &slot));
        if (t->leaf != NO_NODE)
            occupy(a, t->leaf, slot);
    }
    find_homes(a);

    for (const terminal *t = list->terminals; t < list->terminals + list->terminal_count; t++)
        if (terminal_is_written(t))
            note_read(a, t->value, AT_THE_END, whole(node_at(p, t->value)));
    for (const terminal *t = list->terminals; t < list->terminals + list->terminal_count; t++)
        if (t->is_aliased)
            TRY(move_aside(a, t->leaf));
    return AG_OK;
}

ag_status plan_memory(planner *p, schedule *s)
{
    allocator a = {p, s, .now = -1};
    TRY(begin(&a));
    for (a.now = 0; a.now < p->draft_count; a.now++) {
        draft *d = p->drafts[a.now];
        if (!d->is_dropped)
            TRY(d->job != NO_NODE ? place_job(&a, d) : place_group(&a, d));
    }
    TRY(hand_over(&a));
    bool is_whole = COPY(&s->memory, s->steps, s->step_count) &&
                    COPY(&s->memory, s->slot_bytes, s->slot_count) &&
                    TAKE(&s->memory, s->blocks, s->slot_count);
    return is_whole ? AG_OK : FAIL_NO_MEMORY();
}
