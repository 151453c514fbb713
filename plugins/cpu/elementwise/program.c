#include "program.h"

#include "../strided.h"
#include "machine.h"

#define ARITY(ID, name, arity, ...) [AG_OP_##ID] = arity,
static const uint8_t arities[AG_OP_COUNT] = {
    [AG_OP_CAST] = 1, [AG_OP_WHERE] = 3, AG_OPERATIONS(ARITY)};

/* Blocks are reused once their value is dead, so that the few in use stay in the cache. */
typedef struct compiler {
    program *program;
    const ag_node *nodes;
    uint16_t slots[AG_MAX_NODES], last_use[AG_MAX_NODES];
    uint16_t free_slots[AG_MAX_NODES];
    int free_count;
} compiler;

static uint16_t new_slot(program *p)
{
    return AG_MAX_INPUTS + p->block_count++;
}

static void choose_loop(step *s, const ag_node *node, ag_dtype argument)
{
    const loop_set *loops = machine_loops();
    s->loop = node->op == AG_OP_CAST ? loops->casts[node->dtype][argument]
                                     : loops->operations[node->op][argument];
    s->function = machine_vector_function(node->op, argument);
    s->vector_loop = loops->vector_loops[argument == AG_F64][arities[node->op] == 2];
}

static uint16_t add_step(compiler *c, int index)
{
    const ag_node *node = &c->nodes[index];
    int arity = arities[node->op];
    ag_dtype argument = c->nodes[node->args[arity - 1]].dtype;
    step *s = &c->program->steps[c->program->step_count++];
    choose_loop(s, node, argument);
    c->program->cost += machine_cost(node->op, argument);

    s->result = c->free_count ? c->free_slots[--c->free_count] : new_slot(c->program);
    for (int i = 0; i < 3; i++) {
        int from = node->args[i < arity ? i : 0];
        s->args[i] = c->slots[from];
        if (c->last_use[from] == index && arities[c->nodes[from].op] > 0) {
            c->free_slots[c->free_count++] = c->slots[from];
            c->last_use[from] = 0; /* it may be another argument too */
        }
    }
    return s->result;
}

void program_compile(program *p, ag_program nodes, const ag_scalar *scalars)
{
    compiler c; /* not zeroed: that would take longer than a small job */
    c.program = p;
    c.nodes = nodes.nodes;
    c.free_count = 0;
    p->step_count = p->constant_count = p->block_count = p->widest_bytes = p->cost = 0;

    for (int i = 0; i < nodes.count; i++)
        for (int arg = 0; arg < arities[c.nodes[i].op]; arg++)
            c.last_use[c.nodes[i].args[arg]] = i;

    for (int i = 0; i < nodes.count; i++) {
        const ag_node *node = &c.nodes[i];
        int bytes = ag_type(node->dtype)->bytes;
        if (bytes > p->widest_bytes)
            p->widest_bytes = bytes;
        if (node->op == AG_OP_INPUT) {
            c.slots[i] = node->args[0];
            p->cost++;
        } else if (node->op == AG_OP_SCALAR) {
            c.slots[i] = new_slot(p);
            p->constants[p->constant_count++] =
                (constant){&scalars[node->args[0]], c.slots[i], bytes};
        } else {
            c.slots[i] = add_step(&c, i);
        }
        p->result = c.slots[i];
    }
}

static void *block_at(blocks b, int slot)
{
    return b.memory + (slot - AG_MAX_INPUTS) * b.block_bytes;
}

static const void *value_at(blocks b, const void *const *inputs, int slot)
{
    return slot < AG_MAX_INPUTS ? inputs[slot] : block_at(b, slot);
}

void program_prepare(const program *p, blocks b, int64_t count)
{
    for (const constant *c = p->constants; c < p->constants + p->constant_count; c++)
        strided_fill(block_at(b, c->slot), c->value, c->bytes, count);
}

const void *program_run(const program *p, blocks b, const void *const *inputs, int64_t count,
                        void *wanted)
{
    for (int i = 0; i < p->step_count; i++) {
        const step *s = &p->steps[i];
        void *result = wanted && i == p->step_count - 1 ? wanted : block_at(b, s->result);
        const void *x = value_at(b, inputs, s->args[0]), *y = value_at(b, inputs, s->args[1]);
        if (s->function)
            s->vector_loop(s->function, result, x, y, count);
        else
            s->loop(result, x, y, value_at(b, inputs, s->args[2]), count);
    }
    return wanted && p->step_count ? wanted : value_at(b, inputs, p->result);
}
