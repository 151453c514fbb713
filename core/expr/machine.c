#include "machine.h"

#include "call.h"

#include <stdlib.h>
#include <string.h>

ag_status machine_begin(machine *m, const script *s, ag_queue *queue,
                        const ag_eval_options *options)
{
    heap_begin(&m->heap, queue);
    m->script = s;
    m->options = options;
    m->depth = m->steps_uncollected = 0;
    m->collection_cost = 0;
    m->draws = m->deferred = 0;
    m->direct_out = NULL;
    m->slots = m->first_slots;
    m->stack = m->first_stack;
    if (s->variable_count > (int)ARRAY_LENGTH(m->first_slots))
        m->slots = malloc(s->variable_count * sizeof *m->slots);
    if (s->stack_size > (int)ARRAY_LENGTH(m->first_stack))
        m->stack = malloc(s->stack_size * sizeof *m->stack);
    if (!m->slots || !m->stack)
        return FAIL_NO_MEMORY();
    for (int i = 0; i < s->variable_count; i++)
        m->slots[i] = (slot){.uses_left = s->variables[i].uses};
    return AG_OK;
}

ag_status machine_end(machine *m, ag_status status)
{
    if (m->slots != m->first_slots)
        free(m->slots);
    if (m->stack != m->first_stack)
        free(m->stack);
    return heap_end(&m->heap, status);
}

/* Counts all the arrays that it is shown, and keeps as many as it has room for. */
typedef struct roots {
    lazy **arrays;
    size_t count, capacity;
    size_t values_seen;
    unsigned walk;
} roots;

static void add_roots(roots *r, const value *v)
{
    r->values_seen++;
    if (v->kind == VALUE_ARRAY && r->count++ < r->capacity)
        r->arrays[r->count - 1] = v->array;
    if (v->kind < VALUE_TUPLE || !v->sequence->holds_arrays || v->sequence->visit == r->walk)
        return;
    ((sequence *)v->sequence)->visit = r->walk;
    for (int i = 0; i < v->sequence->count; i++)
        add_roots(r, &v->sequence->items[i]);
}

static roots find_roots(machine *m, lazy **arrays, size_t capacity)
{
    roots r = {.arrays = arrays, .capacity = capacity, .walk = ++m->heap.graph.walks};
    for (int i = 0; i < m->depth; i++)
        add_roots(&r, &m->stack[i]);
    for (int i = 0; i < m->script->variable_count; i++)
        add_roots(&r, &m->slots[i].value);
    return r;
}

/* This keeps the work of all collections in proportion to that of the text. */
static bool collection_is_repaid(const machine *m, const ag_array *made)
{
    enum { TRIFLE = 256, PER_STEP = 8, ELEMENTS_PER_VALUE = 8 };
    size_t elements = made ? ag_array_size(made) : 0;
    return m->collection_cost <=
           TRIFLE + (size_t)m->steps_uncollected * PER_STEP + elements / ELEMENTS_PER_VALUE;
}

void machine_collect(machine *m, const ag_array *made)
{
    if (!collection_is_repaid(m, made))
        return;
    lazy *few[64];
    roots r = find_roots(m, few, ARRAY_LENGTH(few));
    if (r.count > r.capacity) {
        lazy **many = malloc(r.count * sizeof *many);
        if (!many)
            return; /* the temporaries only last longer */
        r = find_roots(m, many, r.count);
    }
    m->collection_cost = r.values_seen + graph_collect(&m->heap.graph, r.count, r.arrays);
    if (r.arrays != few)
        free(r.arrays);
    m->steps_uncollected = 0;
}

static ag_status bind_input(machine *m, const variable *input, int arg_count, const ag_arg *args,
                            value *bound)
{
    span name = input->name;
    const ag_arg *found = NULL;
    for (const ag_arg *arg = args; arg_count-- > 0; arg++) {
        if (*arg->name != *name.start || strncmp(arg->name, name.start, name.length) != 0 ||
            arg->name[name.length] != '\0')
            continue;
        if (found)
            return FAIL(AG_ERR_ARGUMENT, "two arguments are named `%s`", arg->name);
        found = arg;
    }
    if (found && found->array)
        return value_of_lazy(&m->heap, lazy_array(&m->heap.graph, found->array), bound);
    *bound = found ? value_of_number(*found->number) : input->otherwise;
    if (bound->kind == VALUE_ABSENT)
        return FAIL(AG_ERR_ARGUMENT, "`%.*s` is not defined: pass it as an argument%s",
                    SPAN_ARGS(name), function_find(name, AS_FUNCTION) ? ", or call it" : "");
    return AG_OK;
}

/* Takes the cost of computing one element of x off a budget, and stops once that is spent. A unit
 * is about one addition. */
static int spend(const lazy *x, int budget)
{
    enum { READ = 12, TRANSCENDENTAL = 16 };
#define ARITY(ID, name, arity, ...) [AG_OP_##ID] = arity,
    static const uint8_t arities[] = {[AG_OP_CAST] = 1, [AG_OP_WHERE] = 3, AG_OPERATIONS(ARITY)};
#undef ARITY
    if (x->op == AG_OP_INPUT)
        return budget - (x->array && ag_array_size(x->array) > 1 ? READ : 0);
    bool is_slow = x->op == AG_OP_POWER || (x->op >= AG_OP_CBRT && x->op <= AG_OP_ARCTANH);
    budget -= is_slow ? TRANSCENDENTAL : x->op != AG_OP_SCALAR;
    for (int i = 0; i < arities[x->op] && budget >= 0; i++)
        budget = spend(x->args[i], budget);
    return budget;
}

/* Whether storing x, and reading it back in two kernels, beats computing it in both. The line lies
 * at about four arrays read, or one read and two transcendental functions. */
static bool is_worth_storing(const lazy *x)
{
    enum { STORE_AND_TWO_READS = 43 };
    return spend(x, STORE_AND_TWO_READS) < 0;
}

static void push_variable(machine *m, slot *from)
{
    m->stack[m->depth++] = from->value;
    if (--from->uses_left == 0 && !from->is_wanted)
        from->value.kind = VALUE_ABSENT;
}

static ag_status pop_variable(machine *m, int index)
{
    const variable *v = &m->script->variables[index];
    slot *to = &m->slots[index];
    const value *top = &m->stack[--m->depth];
    if (v->uses == 0 && !to->is_wanted)
        return AG_OK;
    to->value = *top;
    bool is_shared = v->is_shared || (to->is_wanted && v->uses > 0);
    if (!is_shared || top->kind != VALUE_ARRAY || !is_worth_storing(top->array))
        return AG_OK;
    const ag_array *stored;
    TRY(lazy_force(&m->heap.graph, top->array, &stored));
    machine_collect(m, stored);
    return AG_OK;
}

/* A view of the whole of a new array is as good as that array, and need not be copied out. */
static bool views_new_array(const call *c)
{
    const value *source = c->args[0];
    if (!source || source->kind != VALUE_ARRAY || !source->is_new || !source->array->owned)
        return false;
    const ag_array *whole = source->array->owned;
    return array_overlaps(c->view, whole) && ag_array_size(c->view) == ag_array_size(whole);
}

static ag_status run_call(machine *m, const instruction *step)
{
    /* The last instruction binds the script's value. */
    bool is_last = step + 2 == m->script->code + m->script->code_count;
    ag_array *made = NULL;
    value *first = &m->stack[m->depth - step->count];
    call c = {.machine = m, .function = step->function};
    c.out = is_last && m->direct_out ? m->direct_out : &made;
    for (int i = 0; i < step->count; i++)
        c.args[step->parameters[i]] = &first[i];
    TRY(step->function->run(&c));

    if (c.view || made)
        TRY(value_adopt(&m->heap, made ? made : c.view, made || views_new_array(&c), &c.result));
    else if (c.result.kind == VALUE_ABSENT)
        m->direct_out = NULL;
    *first = c.result;
    m->depth += 1 - step->count;
    if (made && !is_last)
        machine_collect(m, made);
    return AG_OK;
}

static ag_status pack(machine *m, const instruction *step)
{
    sequence *made;
    TRY(sequence_new(&m->heap, step->count, &made));
    m->depth -= step->count;
    memcpy(made->items, &m->stack[m->depth], step->count * sizeof(value));
    return sequence_seal(made, step->sequence_kind, &m->stack[m->depth++]);
}

static ag_status unpack(machine *m, int count)
{
    const value *whole = &m->stack[--m->depth];
    int64_t length = count;
    if (value_is_sequence(whole))
        length = whole->sequence->count;
    else if (whole->kind == VALUE_ARRAY && whole->array->ndim > 0)
        length = whole->array->shape[0];
    if (length != count)
        return FAIL(AG_ERR_SHAPE, "cannot unpack %s of length %lld into %d names",
                    value_describe(whole), (long long)length, count);
    const sequence *items;
    TRY(value_items(&m->heap, whole, &items));
    for (int i = count - 1; i >= 0; i--)
        m->stack[m->depth++] = items->items[i];
    return AG_OK;
}

static ag_status run_step(machine *m, const instruction *step)
{
    /* Over-long runs leave temporaries too. */
    enum { COLLECT_INTERVAL = 64 };
    if (++m->steps_uncollected > COLLECT_INTERVAL)
        machine_collect(m, NULL);

    switch (step->op) {
    case PUSH_CONSTANT:
        m->stack[m->depth++] = step->constant;
        return AG_OK;
    case PUSH_VARIABLE:
        push_variable(m, &m->slots[step->variable]);
        return AG_OK;
    case POP_VARIABLE:
        return pop_variable(m, step->variable);
    case CALL:
        return run_call(m, step);
    case PACK:
        return pack(m, step);
    default:
        return unpack(m, step->count);
    }
}

ag_status machine_run(machine *m, int arg_count, const ag_arg *args)
{
    const script *s = m->script;
    for (int i = 0; i < s->variable_count; i++) {
        const variable *v = &s->variables[i];
        if (v->is_input)
            TRY(script_locate(s, v->position,
                              bind_input(m, v, arg_count, args, &m->slots[i].value)));
    }
    for (const instruction *step = s->code; step < s->code + s->code_count; step++)
        TRY(script_locate(s, step->position, run_step(m, step)));
    return AG_OK;
}
