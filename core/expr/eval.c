/* The public entry points: they check the caller's arguments, and deliver the results. */
#include "machine.h"

#include "core/graph/repeat.h"
#include "core/ops/fold.h"

#include <stdlib.h>
#include <string.h>

typedef struct request {
    const script *script;
    ag_eval_options options;
    int arg_count, output_count;
    const ag_arg *args;
    const ag_output *outputs;
    delivery *deliveries; /* for each output */
} request;

static ag_status check_args(const ag_queue *queue, int count, const ag_arg *args)
{
    if (count < 0 || (count > 0 && !args))
        return FAIL(AG_ERR_ARGUMENT, "`arg_count` is negative, or `args` is NULL");
    for (int i = 0; i < count; i++) {
        const ag_arg *arg = &args[i];
        if (!arg->name)
            return FAIL(AG_ERR_ARGUMENT, "argument %d has no name", i);
        if (!arg->array == !arg->number)
            return FAIL(AG_ERR_ARGUMENT, "the argument `%s` needs either an array or a number",
                        arg->name);
        ag_status status =
            arg->array ? array_check_queue(arg->array, queue) : number_check(arg->number);
        if (status != AG_OK)
            return FAIL(status, "the argument `%s`: %s", arg->name, ag_error_message());
    }
    return AG_OK;
}

static ag_status check_outputs(int count, const ag_output *outputs)
{
    if (count < 0 || (count > 0 && !outputs))
        return FAIL(AG_ERR_ARGUMENT, "`output_count` is negative, or `outputs` is NULL");
    for (const ag_output *a = outputs; a && a < outputs + count; a++)
        for (const ag_output *b = outputs; a->out && b < a; b++)
            if (b->out && (a->out == b->out || (*a->out && *a->out == *b->out)))
                return FAIL(AG_ERR_ARGUMENT, "two outputs go to the same place");
    return AG_OK;
}

/* The variable of an output, or -1. An argument counts only in a text that can change it. */
static int find_output(const script *s, const char *name)
{
    if (!name)
        return s->result;
    int index = script_find_variable(s, (span){name, (int)strnlen(name, MAX_TEXT_BYTES)});
    return index >= 0 && s->variables[index].is_input && !s->assigns ? -1 : index;
}

/* A number fills all of an array that is given, and takes its type if that is of no lower kind. */
static lazy *spread_number(graph *g, ag_number number, const ag_array *given)
{
    ag_dtype own = dtype_on_device(ag_queue_device(g->queue), number_dtype(&number));
    bool fits = dtype_casts_within_kind(own, given->dtype) ||
                (dtype_is_integer(own) && dtype_is_integer(given->dtype));
    return lazy_fill(g, number, fits ? given->dtype : own, given->ndim, given->shape);
}

/* Makes a variable's value an array that the graph holds, and checks that it may go to its place.
 */
static ag_status read_result(heap *h, const value *v, delivery *d)
{
    graph *g = &h->graph;
    if (v->kind == VALUE_TUPLE && v->sequence->holds_arrays)
        return FAIL(AG_ERR_ARGUMENT, "a tuple of arrays is not one result: bind each to a name "
                                     "and ask for those, or stack them");
    lazy *x;
    formulas_pin(graph_formulas(g), v->formula);
    if (v->kind == VALUE_NUMBER && *d->out)
        x = spread_number(g, v->number, *d->out);
    else
        TRY(value_get_array(h, v, &x));
    if (!x || !(d->value = lazy_view(g, x)))
        return g->status;
    return *d->out ? array_check_output(*d->out, g->queue, x->dtype, x->ndim, x->shape) : AG_OK;
}

static ag_status run(machine *m, const request *r)
{
    const script *s = r->script;
    for (int i = 0; i < r->output_count; i++) {
        const ag_output *output = &r->outputs[i];
        int index = find_output(s, output->name);
        if (index < 0)
            return FAIL(AG_ERR_ARGUMENT, "the output `%s` is not a name that the text binds",
                        output->name);
        m->slots[index].is_wanted |= output->out != NULL;
    }
    TRY(machine_run(m, r->arg_count, r->args));
    for (int i = 0; i < r->output_count; i++) {
        int index = find_output(s, r->outputs[i].name);
        if (r->outputs[i].out)
            TRY(script_locate(s, s->variables[index].position,
                              read_result(&m->heap, &m->slots[index].value, &r->deliveries[i])));
    }
    return AG_OK;
}

static void outline_request(const request *r, ag_queue *queue, call_outline *call)
{
    outline_begin(call, queue);
    call->formulas.fold = fold_again;
    outline_add_word(call, r->script->serial);
    outline_add_word(call, (uint64_t)r->arg_count << 1 | r->options.allow_tf32);
    for (int i = 0; i < r->arg_count && !call->overflows; i++) {
        const ag_arg *arg = &r->args[i];
        outline_add_name(call, arg->name);
        if (arg->array)
            outline_add_array(call, arg->array);
        else
            outline_add_number(call, arg->number);
    }
    for (int i = 0; i < r->output_count; i++) {
        const ag_output *output = &r->outputs[i];
        outline_add_word(call, (output->name != NULL) << 1 | (output->out != NULL));
        outline_add_name(call, output->name);
        outline_add_array(call, output->out ? *output->out : NULL);
    }
}

static ag_status evaluate(ag_queue *queue, const request *r)
{
    for (int i = 0; i < r->output_count; i++)
        r->deliveries[i] = (delivery){NULL, r->outputs[i].out};
    machine m;
    graph *g = &m.heap.graph;
    call_outline call;
    heap_begin(&m.heap, queue);
    outline_request(r, queue, &call);
    ag_status status = graph_repeat(g, &call, r->output_count, r->deliveries);
    if (status != AG_DECLINED)
        return graph_end(g, status);

    if (graph_check(g, machine_begin(&m, r->script, &r->options)))
        graph_check(g, run(&m, r));
    machine_end(&m);
    return deliver(g, r->output_count, r->deliveries);
}

ag_status ag_eval_outputs(ag_queue *queue, const char *text, int arg_count, const ag_arg *args,
                          const ag_eval_options *options, int output_count,
                          const ag_output *outputs)
{
    REQUIRE(queue);
    REQUIRE(text);
    delivery few[8];
    request r = {NULL, {0}, arg_count, output_count, args, outputs, few};
    TRY(check_outputs(output_count, outputs));
    TRY(options_read(options, &r.options, sizeof r.options));
    TRY(check_args(queue, arg_count, args));
    script *s;
    TRY(script_get(text, &s));
    r.script = s;
    if (output_count > (int)ARRAY_LENGTH(few))
        r.deliveries = malloc(output_count * sizeof *r.deliveries);
    ag_status status = r.deliveries ? evaluate(queue, &r) : FAIL_NO_MEMORY();
    if (r.deliveries != few)
        free(r.deliveries);
    script_release(s);
    return status;
}

ag_status ag_eval(ag_queue *queue, const char *text, int arg_count, const ag_arg *args,
                  ag_array **out)
{
    return ag_eval_outputs(queue, text, arg_count, args, NULL, AG_OUTPUTS(AG_OUTPUT(NULL, out)));
}
