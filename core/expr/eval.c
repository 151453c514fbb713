/* The public entry points: they check the caller's arguments, and deliver the results. */
#include "machine.h"

#include <anygpu/create.h>
#include <stdlib.h>
#include <string.h>

/* One of the caller's outputs. */
typedef struct delivery {
    ag_array **out;
    int variable;
    ag_array *staged; /* the result, where it cannot go straight to *out */
} delivery;

typedef struct request {
    int arg_count;
    const ag_arg *args;
    int count;
    delivery *deliveries;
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

static ag_status want_output(machine *m, request *r, const ag_output *output)
{
    const script *s = m->script;
    int index = s->result;
    if (output->name) {
        index = script_find_variable(
            s, (span){output->name, (int)strnlen(output->name, MAX_TEXT_BYTES)});
        if (index < 0 || s->variables[index].is_input)
            return FAIL(AG_ERR_ARGUMENT, "the output `%s` is not a name that the text binds",
                        output->name);
    }
    if (!output->out)
        return AG_OK;
    for (int i = 0; i < r->count; i++)
        if (r->deliveries[i].out == output->out ||
            (*output->out && *r->deliveries[i].out == *output->out))
            return FAIL(AG_ERR_ARGUMENT, "two outputs go to the same place");
    r->deliveries[r->count++] = (delivery){.out = output->out, .variable = index};
    m->slots[index].is_wanted = true;
    return AG_OK;
}

static ag_status located(const machine *m, const delivery *d, ag_status status)
{
    return script_locate(m->script, m->script->variables[d->variable].position, status);
}

/* Makes the result an array, and checks that it may go where the caller wants it. */
static ag_status prepare(machine *m, const delivery *d)
{
    value *v = &m->slots[d->variable].value;
    if (v->kind == VALUE_TUPLE && v->sequence->holds_arrays)
        return FAIL(AG_ERR_ARGUMENT, "a tuple of arrays is not one result: bind each to a name "
                                     "and ask for those, or stack them");
    TRY(value_to_array(&m->heap, v, AG_DTYPE_DEFAULT, v));
    const lazy *x = v->array;
    return *d->out ? array_check_output(*d->out, m->heap.graph.queue, x->dtype, x->ndim, x->shape)
                   : AG_OK;
}

/* Hands over an array that was made for this value alone, and computes or copies any other. */
static ag_status stage(machine *m, const request *r, delivery *d)
{
    const value *v = &m->slots[d->variable].value;
    ag_array *ready = v->is_new && v->array->op == AG_OP_INPUT ? v->array->owned : NULL;
    for (const delivery *earlier = r->deliveries; ready && earlier < d; earlier++)
        if (earlier->staged && array_overlaps(earlier->staged, ready))
            ready = NULL;
    if (!ready || !array_is_contiguous(ready))
        return lazy_store(&m->heap.graph, v->array, &d->staged);
    d->staged = ag_array_retain(ready);
    return AG_OK;
}

static ag_status store(machine *m, const delivery *d)
{
    return located(m, d, lazy_store(&m->heap.graph, m->slots[d->variable].value.array, d->out));
}

static bool overwrites_argument(const request *r, const delivery *d)
{
    for (int i = 0; i < r->arg_count && r->count > 1 && *d->out; i++)
        if (r->args[i].array && array_overlaps(r->args[i].array, *d->out))
            return true;
    return false;
}

/* Every check and every new array comes before the first write to the caller's. Results may still
 * read the arguments, so of those that overwrite one, all but the last written are staged. */
static ag_status deliver(machine *m, const request *r)
{
    delivery *first = r->deliveries, *end = first + r->count, *last = NULL;
    for (delivery *d = first; d < end; d++) {
        TRY(located(m, d, prepare(m, d)));
        last = overwrites_argument(r, d) ? d : last;
    }
    for (delivery *d = first; d < end; d++)
        if (!*d->out || (d != last && overwrites_argument(r, d)))
            TRY(located(m, d, stage(m, r, d)));
    for (delivery *d = first; d < end; d++)
        if (!d->staged && d != last)
            TRY(store(m, d));
    if (last)
        TRY(store(m, last));
    for (delivery *d = first; d < end; d++)
        if (d->staged && *d->out)
            TRY(located(m, d, ag_copy(d->staged, d->out)));
    for (delivery *d = first; d < end; d++)
        if (!*d->out) {
            *d->out = d->staged;
            d->staged = NULL;
        }
    return AG_OK;
}

static ag_status run(machine *m, request *r, int output_count, const ag_output *outputs)
{
    for (int i = 0; i < output_count; i++)
        TRY(want_output(m, r, &outputs[i]));
    bool direct = r->count == 1 && r->deliveries[0].variable == m->script->result;
    m->direct_out = direct ? r->deliveries[0].out : NULL;
    TRY(machine_run(m, r->arg_count, r->args));
    return direct && !m->direct_out ? AG_OK : deliver(m, r);
}

ag_status ag_eval_outputs(ag_queue *queue, const char *text, int arg_count, const ag_arg *args,
                          const ag_eval_options *options, int output_count,
                          const ag_output *outputs)
{
    REQUIRE(queue);
    REQUIRE(text);
    if (output_count < 0 || (output_count > 0 && !outputs))
        return FAIL(AG_ERR_ARGUMENT, "`output_count` is negative, or `outputs` is NULL");
    ag_eval_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    TRY(check_args(queue, arg_count, args));
    script *s;
    TRY(script_get(text, &s));

    delivery few[8];
    request r = {arg_count, args, 0, few};
    if (output_count > (int)ARRAY_LENGTH(few))
        r.deliveries = malloc(output_count * sizeof *r.deliveries);
    machine m;
    ag_status status = machine_begin(&m, s, queue, &chosen);
    if (status == AG_OK)
        status = r.deliveries ? run(&m, &r, output_count, outputs) : FAIL_NO_MEMORY();

    for (int i = 0; i < r.count; i++)
        ag_array_release(r.deliveries[i].staged);
    if (r.deliveries != few)
        free(r.deliveries);
    status = machine_end(&m, status);
    script_release(s);
    return status;
}

ag_status ag_eval(ag_queue *queue, const char *text, int arg_count, const ag_arg *args,
                  ag_array **out)
{
    return ag_eval_outputs(queue, text, arg_count, args, NULL, AG_OUTPUTS(AG_OUTPUT(NULL, out)));
}
