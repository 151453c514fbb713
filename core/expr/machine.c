#include "machine.h"

#include "core/graph/repeat.h"
#include "core/ops/table/call.h"

#include <stdlib.h>
#include <string.h>

ag_status machine_begin(machine *m, const script *s, const ag_eval_options *options)
{
    m->script = s;
    m->options = options;
    m->depth = 0;
    m->draws = 0;
    m->slots = m->first_slots;
    m->stack = m->first_stack;
    if (s->variable_count > (int)ARRAY_LENGTH(m->first_slots))
        m->slots = malloc(s->variable_count * sizeof *m->slots);
    if (s->stack_size > (int)ARRAY_LENGTH(m->first_stack))
        m->stack = malloc(s->stack_size * sizeof *m->stack);
    for (int i = 0; m->slots && i < s->variable_count; i++)
        m->slots[i] = (slot){.uses_left = s->variables[i].uses};
    return m->slots && m->stack ? AG_OK : FAIL_NO_MEMORY();
}

static void push(machine *m, const value *v)
{
    value_retain(v);
    m->stack[m->depth++] = *v;
}

static void drop(machine *m, int count)
{
    while (count-- > 0)
        value_release(&m->stack[--m->depth]);
}

/* Puts a step's result in place of its arguments, which it may be part of. */
static void replace(machine *m, int count, value result)
{
    value_retain(&result);
    drop(m, count);
    m->stack[m->depth++] = result;
}

void machine_end(machine *m)
{
    drop(m, m->depth);
    for (int i = 0; m->slots && i < m->script->variable_count; i++)
        value_release(&m->slots[i].value);
    if (m->slots != m->first_slots)
        free(m->slots);
    if (m->stack != m->first_stack)
        free(m->stack);
    heap_free(&m->heap);
}

/* A text that assigns works on copies of its arguments, which cost nothing unless they are kept. */
static ag_status bind_array(machine *m, const ag_array *given, value *bound)
{
    graph *g = &m->heap.graph;
    TRY(value_of_lazy(&m->heap, m->script->assigns ? lazy_copy(g, given) : given, bound));
    value_retain(bound);
    return AG_OK;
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
        return bind_array(m, found->array, bound);
    *bound = found ? value_of_number(*found->number) : input->otherwise;
    /* The call's outline has numbered these in order. */
    for (const ag_arg *arg = args; found && graph_formulas(&m->heap.graph) && arg <= found; arg++)
        bound->formula += arg->number != NULL;
    if (bound->kind == VALUE_ABSENT)
        return FAIL(AG_ERR_ARGUMENT, "`%.*s` is not defined: pass it as an argument%s",
                    SPAN_ARGS(name), function_find(name, AS_FUNCTION) ? ", or call it" : "");
    return AG_OK;
}

static void push_variable(machine *m, slot *from)
{
    if (--from->uses_left > 0 || from->is_wanted) {
        push(m, &from->value);
        return;
    }
    m->stack[m->depth++] = from->value;
    from->value.kind = VALUE_ABSENT;
}

static void pop_variable(machine *m, slot *to)
{
    if (to->uses_left == 0 && !to->is_wanted)
        drop(m, 1);
    else
        to->value = m->stack[--m->depth];
}

/* Whether the result is one of the arguments, or a view of one. */
static bool shares_an_argument(const call *c, const value *args, int count)
{
    for (int i = 0; c->result.kind == VALUE_ARRAY && i < count; i++)
        if (args[i].kind == VALUE_ARRAY && args[i].array->storage == c->result.array->storage)
            return true;
    return false;
}

/* Notes what a call made of numbers that follow from the caller's. */
static void trace_numbers(machine *m, const instruction *step, const value *given, call *c)
{
    value *result = &c->result;
    formula_list *formulas = graph_formulas(&m->heap.graph);
    bool takes_scalars = step->function->flags & TAKES_SCALARS;
    bool is_operator = takes_scalars && result->kind == VALUE_NUMBER &&
                       given[0].kind == VALUE_NUMBER && given[step->count - 1].kind == VALUE_NUMBER;
    result->formula = 0;
    if (is_operator) {
        const value *last = &given[step->count - 1];
        result->formula = formulas_add_operator(
            formulas, step->function->variant, step->count, (int[]){given->formula, last->formula},
            (ag_number[]){given->number, last->number}, &result->number);
    } else if (!takes_scalars || result->kind != VALUE_ARRAY) {
        for (int i = 0; i < step->count; i++)
            if (!(c->scalar_parameters >> step->parameters[i] & 1))
                formulas_pin(formulas, given[i].formula);
    }
}

static ag_status run_call(machine *m, const instruction *step)
{
    ag_array *made = NULL;
    const value *given = &m->stack[m->depth - step->count];
    value args[MAX_PARAMETERS]; /* which the function may change */
    call c = {.heap = &m->heap,
              .function = step->function,
              .out = &made,
              .allow_tf32 = m->options->allow_tf32,
              .text_assigns = m->script->assigns,
              .draws = &m->draws};
    for (int i = 0; i < step->count; i++) {
        args[i] = given[i];
        c.args[step->parameters[i]] = &args[i];
    }
    TRY(step->function->run(&c));
    if (made)
        TRY(value_adopt(&m->heap, made, &c.result));
    if (m->script->assigns && !(step->function->flags & MAKES_VIEW) &&
        shares_an_argument(&c, given, step->count))
        TRY(call_return(&c, lazy_copy(&m->heap.graph, c.result.array)));
    trace_numbers(m, step, given, &c);
    replace(m, step->count, c.result);
    return AG_OK;
}

static ag_status pack(machine *m, const instruction *step)
{
    sequence *made;
    value packed;
    TRY(sequence_new(&m->heap, step->count, &made));
    memcpy(made->items, &m->stack[m->depth - step->count], step->count * sizeof(value));
    for (int i = 0; i < step->count; i++)
        formulas_pin(graph_formulas(&m->heap.graph), made->items[i].formula);
    TRY(sequence_seal(made, step->sequence_kind, &packed));
    replace(m, step->count, packed);
    return AG_OK;
}

static ag_status unpack(machine *m, int count)
{
    const value *whole = &m->stack[m->depth - 1];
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
    const value taken = m->stack[--m->depth];
    for (int i = count - 1; i >= 0; i--)
        push(m, &items->items[i]);
    value_release(&taken);
    return AG_OK;
}

static ag_status run_step(machine *m, const instruction *step)
{
    switch (step->op) {
    case PUSH_CONSTANT:
        m->stack[m->depth++] = step->constant;
        return AG_OK;
    case PUSH_VARIABLE:
        push_variable(m, &m->slots[step->variable]);
        return AG_OK;
    case POP_VARIABLE:
        pop_variable(m, &m->slots[step->variable]);
        return AG_OK;
    case CALL:
        return run_call(m, step);
    case PACK:
        return pack(m, step);
    case DUPLICATE:
        for (int i = 0; i < step->count; i++)
            push(m, &m->stack[m->depth - step->count]);
        return AG_OK;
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
    for (const instruction *step = s->code; step < s->code + s->code_count; step++) {
        if (m->heap.graph.newest)
            graph_keep_only(&m->heap.graph, 0, NULL);
        TRY(script_locate(s, step->position, run_step(m, step)));
    }
    return AG_OK;
}
