#include "program.h"

#include "../buffers.h"
#include "../strided.h"
#include "machine.h"
#include "plugins/common/operands.h"

#define ARITY(ID, name, arity, ...) [AG_OP_##ID] = arity,
static const uint8_t arities[AG_OP_COUNT] = {
    [AG_OP_CAST] = 1, [AG_OP_WHERE] = 3, AG_OPERATIONS(ARITY)};

/* A strip is reused once its value is dead. */
typedef struct compiler {
    program *program;
    const ag_node *nodes;
    uint16_t slots[AG_MAX_NODES], last_use[AG_MAX_NODES];
    uint16_t free_slots[AG_MAX_NODES];
    int free_count;
} compiler;

static void choose_loop(step *s, const ag_node *node, ag_dtype argument)
{
    const loop_set *loops = machine_loops();
    s->loop = node->op == AG_OP_CAST ? loops->casts[node->dtype][argument]
                                     : loops->operations[node->op][argument];
    s->function = machine_vector_function(node->op, argument);
    s->vector_loop = loops->vector_loops[argument == AG_F64][arities[node->op] == 2];
}

static void add_step(compiler *c, int index, uint16_t result)
{
    const ag_node *node = &c->nodes[index];
    int arity = arities[node->op];
    ag_dtype argument = c->nodes[node->args[arity - 1]].dtype;
    step *s = &c->program->steps[c->program->step_count++];
    choose_loop(s, node, argument);
    c->program->cost += machine_cost(node->op, argument);

    s->result = result;
    for (int i = 0; i < 3; i++) {
        int from = node->args[i < arity ? i : 0];
        s->args[i] = c->slots[from];
        if (c->last_use[from] == index && arities[c->nodes[from].op] > 0) {
            c->free_slots[c->free_count++] = c->slots[from];
            c->last_use[from] = 0; /* it may be another argument too */
        }
    }
}

static uint16_t add_stream(program *p, int slot, int bytes)
{
    for (int i = 0; i < p->stream_count; i++)
        if (p->streams[i].slot == slot)
            return slot;
    p->streams[p->stream_count++] = (stream){slot, bytes};
    p->cost++;
    return slot;
}

static uint16_t add_node(compiler *c, int index, bool is_last, const ag_scalar *scalars)
{
    program *p = c->program;
    const ag_node *node = &c->nodes[index];
    int bytes = ag_type(node->dtype)->bytes;
    p->widest_bytes = max_i64(p->widest_bytes, bytes);
    if (node->op == AG_OP_INPUT)
        return add_stream(p, node->args[0], bytes);

    uint16_t slot;
    if (is_last)
        slot = add_stream(p, RESULT_SLOT, bytes);
    else if (node->op != AG_OP_SCALAR && c->free_count > 0)
        slot = c->free_slots[--c->free_count];
    else
        slot = FIRST_STRIP_SLOT + p->strip_count++;

    if (node->op == AG_OP_SCALAR)
        p->constants[p->constant_count++] = (constant){&scalars[node->args[0]], slot, bytes};
    else
        add_step(c, index, slot);
    return slot;
}

void program_compile(program *p, ag_program nodes, const ag_scalar *scalars)
{
    compiler c; /* not zeroed: that would take longer than a small job */
    c.program = p;
    c.nodes = nodes.nodes;
    c.free_count = 0;
    p->step_count = p->constant_count = p->stream_count = p->strip_count = p->cost = 0;
    p->widest_bytes = 1;

    for (int i = 0; i < nodes.count; i++)
        for (int arg = 0; arg < arities[c.nodes[i].op]; arg++)
            c.last_use[c.nodes[i].args[arg]] = i;
    for (int i = 0; i < nodes.count; i++)
        c.slots[i] = add_node(&c, i, i == nodes.count - 1, scalars);
}

static void *slot_address(char *const *streams, char *strips, int slot)
{
    return slot < FIRST_STRIP_SLOT ? streams[slot]
                                   : strips + (slot - FIRST_STRIP_SLOT) * STRIP_BYTES;
}

void program_prepare(const program *p, char *strips, int64_t count)
{
    if (p->step_count == 0)
        return;
    count = min_i64(count, STRIP_BYTES / p->widest_bytes);
    for (const constant *c = p->constants; c < p->constants + p->constant_count; c++)
        strided_fill(strips + (c->slot - FIRST_STRIP_SLOT) * STRIP_BYTES, c->value, c->bytes,
                     count);
}

/* Asks for the strip after next. That may lie beyond the array, which a prefetch does not mind. */
static void fetch_ahead(const char *strip, int64_t bytes)
{
    for (int64_t at = 2 * bytes; at < 3 * bytes; at += CACHE_LINE)
        __builtin_prefetch(strip + at);
}

/* Each stream is fetched ahead before a different step, so that memory and arithmetic overlap. */
static void run_strip(const program *p, char *const *streams, char *strips, int64_t count)
{
    int fetched = p->strip_count ? 0 : p->stream_count; /* a lone loop is left to the hardware */
    for (int i = 0; i < p->step_count; i++) {
        for (; fetched * p->step_count < (i + 1) * p->stream_count; fetched++)
            fetch_ahead(streams[p->streams[fetched].slot], count * p->streams[fetched].bytes);

        const step *s = &p->steps[i];
        void *result = slot_address(streams, strips, s->result);
        const void *a = slot_address(streams, strips, s->args[0]);
        const void *b = slot_address(streams, strips, s->args[1]);
        if (s->function)
            s->vector_loop(s->function, result, a, b, count);
        else
            s->loop(result, a, b, slot_address(streams, strips, s->args[2]), count);
    }
}

const void *program_run(const program *p, char *strips, const void *const *inputs, int64_t count,
                        void *result)
{
    if (p->step_count == 0 && p->constant_count == 0)
        return inputs[p->streams[0].slot];
    if (p->step_count == 0) {
        strided_fill(result, p->constants[0].value, p->constants[0].bytes, count);
        return result;
    }

    int64_t length = p->strip_count ? STRIP_BYTES / p->widest_bytes : count;
    for (int64_t done = 0; done < count; done += length) {
        char *streams[FIRST_STRIP_SLOT];
        for (const stream *s = p->streams; s < p->streams + p->stream_count; s++)
            streams[s->slot] =
                (char *)(s->slot == RESULT_SLOT ? result : inputs[s->slot]) + done * s->bytes;
        run_strip(p, streams, strips, min_i64(length, count - done));
    }
    return result;
}
