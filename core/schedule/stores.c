/* Choosing which nodes are stored. Some must be. Any other that is used more than once is stored
 * if that costs less than computing it again. Costs are in bytes of memory traffic. */
#include "core/shared/cost.h"
#include "planner.h"

#include <sys/param.h>

enum {
    MOST_DEPTH = 48, /* of the nodes in one task; tasks then join into longer groups */
    MOST_SOURCES = 6,
    MOST_JOINED_PARTS = 64,
    FREE_OPERATIONS = 4,
    REPEATED_OPERATIONS = 256, /* that a kernel may hold to save a launch */
};

/* What it takes to compute a node from those that are stored. */
typedef struct cone {
    double operations; /* for each element */
    int depth, source_count;
    double other_bytes; /* of the sources that there was no room to tell apart */
    struct {
        int node;
        double bytes;
    } sources[MOST_SOURCES];
} cone;

/* How a node is used. Users in one context reach it at one index, and so share its value. */
typedef struct demand {
    double evaluations;
    double copies;  /* of its code */
    uint64_t tasks; /* a bit for each, modulo 64 */
    int context, context_count;
} demand;

static void require(planner *p, int id, store_reason reason)
{
    if (id == IOTA)
        return;
    p->facts[id].is_live = true;
    if (!p->facts[id].reason)
        p->facts[id].reason = reason;
}

static store_reason reason_to_store_input(const node *n, int which)
{
    if (n->kind == NODE_JOB)
        return STORED_FOR_JOB;
    if (which > 0)
        return NOT_STORED;
    return n->kind == NODE_GATHER   ? STORED_FOR_GATHER
           : n->kind == NODE_ASSIGN ? STORED_FOR_ASSIGNMENT
                                    : NOT_STORED;
}

/* Also marks as unrolled, for now, the nodes that elementwise work goes on from. */
static void find_live_nodes(planner *p)
{
    for (int i = 0; i < p->list->terminal_count; i++)
        if (p->list->terminals[i].value != NO_NODE)
            require(p, p->list->terminals[i].value, STORED_AS_RESULT);
    for (int id = p->list->node_count - 1; id >= 0; id--) {
        const node *n = node_at(p, id);
        p->facts[id].draft = p->facts[id].last_reader = -1;
        if (!p->facts[id].is_live)
            continue;
        if (n->kind == NODE_RESULT)
            require(p, n->result.job, STORED_FOR_JOB);
        if (n->kind == NODE_MEMORY || n->kind == NODE_RESULT || n->kind == NODE_ASSIGN)
            require(p, id, STORED_FOR_ASSIGNMENT);
        if (n->kind == NODE_JOIN && n->input_count > MOST_JOINED_PARTS)
            require(p, id, STORED_FOR_SIZE);
        for (int i = 0; i < n->input_count; i++) {
            int input = inputs_of(p, id)[i].node;
            require(p, input, reason_to_store_input(n, i));
            if (input != IOTA && n->kind != NODE_JOB)
                p->facts[input].is_unrolled = true;
        }
    }
}

static void add_source(cone *c, int id, double bytes)
{
    int at = 0;
    while (at < c->source_count && c->sources[at].node != id)
        at++;
    if (at == MOST_SOURCES) {
        c->other_bytes += bytes;
        return;
    }
    c->source_count += at == c->source_count;
    c->sources[at].node = id;
    c->sources[at].bytes = MAX(c->sources[at].bytes, bytes);
}

static double source_bytes(const cone *c)
{
    double bytes = c->other_bytes;
    for (int i = 0; i < c->source_count; i++)
        bytes += c->sources[i].bytes;
    return bytes;
}

static bool is_loaded(const planner *p, int id)
{
    return p->facts[id].reason && !p->facts[id].is_free;
}

static void add_input(const planner *p, const cone *cones, const operand *x, cone *c)
{
    if (x->node == IOTA) {
        c->operations += 1;
    } else if (is_loaded(p, x->node)) {
        c->operations += LOAD_COST;
        add_source(c, x->node,
                   operand_distinct_elements(x) * ag_type(node_at(p, x->node)->dtype)->bytes);
    } else {
        const cone *from = &cones[x->node];
        c->operations += from->operations;
        c->depth = MAX(c->depth, from->depth);
        c->other_bytes = MAX(c->other_bytes, from->other_bytes);
        for (int i = 0; i < from->source_count; i++)
            add_source(c, from->sources[i].node, from->sources[i].bytes);
    }
}

static bool repeats_input(const operand *inputs, int which)
{
    return which > 0 && memcmp(&inputs[which], &inputs[which - 1], sizeof *inputs) == 0;
}

static int64_t term_count(const planner *p, int id)
{
    return operand_size(inputs_of(p, id)) / node_size(node_at(p, id));
}

/* A thread that has a whole reduction can go on with its result. That pays while its reads stay
 * together with its neighbours', or come from the cache, as in work on all pairs of two sets. */
static bool should_unroll(const planner *p, int id, const cone *terms, bool has_user)
{
    enum { FEW = 4, MOST_ON_CPU = 12, MOST_ACROSS = 32, MOST_IN_PAIRS = 64, REUSE_IN_PAIRS = 8 };
    const node *n = node_at(p, id);
    const operand *x = inputs_of(p, id);
    int64_t count = term_count(p, id);
    if (count == 1)
        return true;
    bool is_plain =
        n->op == AG_REDUCE_ADD || n->op == AG_REDUCE_MINIMUM || n->op == AG_REDUCE_MAXIMUM;
    if (!is_plain || (!has_user && terms->depth == 0))
        return false;
    int last = x->ndim - 1;
    while (x->shape[last] == 1)
        last--;
    bool is_across = !axis_set_has(n->axes, last);
    if (p->device->type == AG_DEVICE_CPU)
        return count <= (is_across ? MOST_ON_CPU : FEW);
    double bytes = (double)operand_size(x) * ag_type(n->dtype)->bytes;
    bool is_in_pairs = source_bytes(terms) * REUSE_IN_PAIRS <= bytes;
    return count <= (is_in_pairs ? MOST_IN_PAIRS : is_across ? MOST_ACROSS : FEW);
}

static double own_operations(const planner *p, int id)
{
    enum { FOLD_COST = 6 };
    const node *n = node_at(p, id);
    switch (n->kind) {
    case NODE_MAP:
        return operation_cost(n->op, node_at(p, inputs_of(p, id)->node)->dtype);
    case NODE_DRAW:
        return DRAW_COST;
    case NODE_FOLD:
    case NODE_GATHER:
        return FOLD_COST;
    case NODE_JOIN:
        return n->input_count;
    default:
        return 0;
    }
}

/* Numbers and iotas with little done to them, and the caller's arrays in a wider type. */
static bool is_free(const planner *p, int id, const cone *c)
{
    const node *n = node_at(p, id);
    if (n->kind == NODE_MAP && n->op == AG_OP_CAST) {
        const node *from = node_at(p, inputs_of(p, id)->node);
        if (from->kind == NODE_MEMORY && ag_type(from->dtype)->bytes < ag_type(n->dtype)->bytes)
            return true;
    }
    bool is_plain = n->kind == NODE_SCALAR || n->kind == NODE_COPY || n->kind == NODE_MAP;
    return is_plain && !c->source_count && c->operations <= FREE_OPERATIONS;
}

/* A prologue gets no memory if its other users compute it too, as from far smaller arrays. */
static bool is_cheaper_unstored(const planner *p, const node *n, const cone *c)
{
    double operations = (double)node_size(n) * c->operations;
    return operations / operations_per_byte(p->device) + source_bytes(c) < (double)node_bytes(n);
}

static void measure_cone(planner *p, cone *cones, int id)
{
    const node *n = node_at(p, id);
    node_facts *facts = &p->facts[id];
    cone *c = &cones[id];
    for (int i = 0; i < n->input_count; i++)
        if (!repeats_input(inputs_of(p, id), i))
            add_input(p, cones, &inputs_of(p, id)[i], c);
    c->operations += own_operations(p, id);
    if (n->kind == NODE_GATHER) /* each element is a memory transaction of its own */
        c->other_bytes += (double)node_size(n) * 32;

    facts->is_unrolled = n->kind == NODE_REDUCE && should_unroll(p, id, c, facts->is_unrolled);
    if (facts->is_unrolled)
        c->operations = (c->operations + 1) * (double)term_count(p, id);
    else if (n->kind == NODE_REDUCE)
        require(p, id, STORED_AS_REDUCTION);
    facts->is_kept_apart =
        p->may_keep_apart && p->may_keep_apart[id] && facts->reason == STORED_FOR_JOB;
    if (++c->depth > MOST_DEPTH)
        require(p, id, STORED_FOR_SIZE);
    else
        facts->is_free =
            is_free(p, id, c) || (facts->is_kept_apart && is_cheaper_unstored(p, n, c));
}

static bool is_cheaper_stored(const planner *p, const node *n, const cone *c, const demand *uses)
{
    double size = (double)node_size(n), rate = operations_per_byte(p->device);
    if (uses->evaluations <= size)
        return false;
    double passes = __builtin_popcountll(uses->tasks), sources = source_bytes(c);
    double again = uses->evaluations * c->operations / rate + passes * sources;
    double stored = size * c->operations / rate + sources + (double)node_bytes(n) * (1 + passes) +
                    uses->evaluations * LOAD_COST / rate;
    if (uses->copies * c->operations <= REPEATED_OPERATIONS)
        stored += launch_bytes(p->device);
    return stored < again;
}

/* Contexts are numbered by the node or the operand where they begin. */
static void pass_demand_on(const planner *p, demand *demands, int id, demand own)
{
    const node *n = node_at(p, id);
    for (int i = 0; i < n->input_count; i++) {
        const operand *x = &inputs_of(p, id)[i];
        if (x->node == IOTA || repeats_input(inputs_of(p, id), i))
            continue;
        bool keeps_index =
            (n->kind == NODE_MAP || n->kind == NODE_COPY) && operand_covers(p->list, x);
        int context = keeps_index ? own.context : -1 - (n->first_input + i);
        demand *to = &demands[x->node];
        to->tasks |= own.tasks;
        if (to->context_count && to->context == context)
            continue;
        double share = n->kind == NODE_FOLD ? 1 : (double)operand_size(x) / (double)node_size(n);
        if (n->kind == NODE_ASSIGN)
            to->evaluations += (double)operand_size(x);
        else
            to->evaluations += own.evaluations * share;
        to->copies += own.copies * (p->facts[id].is_unrolled ? share : 1);
        to->context = context;
        to->context_count++;
    }
}

ag_status choose_stores(planner *p)
{
    int count = p->list->node_count, tasks = 0;
    cone *cones;
    demand *demands;
    if (!TAKE(&p->scratch, p->facts, count) || !TAKE(&p->scratch, cones, count) ||
        !TAKE(&p->scratch, demands, count))
        return FAIL_NO_MEMORY();
    find_live_nodes(p);
    for (int id = 0; id < count; id++)
        if (p->facts[id].is_live && node_at(p, id)->kind != NODE_JOB)
            measure_cone(p, cones, id);

    for (int id = count - 1; id >= 0; id--) {
        const node *n = node_at(p, id);
        node_facts *facts = &p->facts[id];
        if (!facts->is_live || n->kind == NODE_JOB)
            continue;
        demand own = demands[id];
        if (!facts->reason && !facts->is_free && is_cheaper_stored(p, n, &cones[id], &own))
            facts->reason = STORED_FOR_REUSE;
        if (facts->reason)
            own = (demand){(double)node_size(n), 1, (uint64_t)1 << tasks++ % 64, id, 1};
        else if (own.context_count > 1)
            own.context = id;
        pass_demand_on(p, demands, id, own);
    }
    return AG_OK;
}
