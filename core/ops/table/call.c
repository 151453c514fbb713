#include "call.h"

#include "core/shared/text.h"

#include <limits.h>

ag_status call_return_tuple(call *c, int count, lazy *const *items)
{
    sequence *tuple;
    TRY(sequence_new(c->heap, count, &tuple));
    for (int i = 0; i < count; i++)
        TRY(value_of_lazy(c->heap, items[i], &tuple->items[i]));
    return sequence_seal(tuple, VALUE_TUPLE, &c->result);
}

ag_status call_return_shape(call *c, int ndim, const int64_t *shape)
{
    sequence *tuple;
    TRY(sequence_new(c->heap, ndim, &tuple));
    for (int d = 0; d < ndim; d++)
        tuple->items[d] = value_of_integer(shape[d]);
    return sequence_seal(tuple, VALUE_TUPLE, &c->result);
}

static parameter parameter_of(const call *c, int index)
{
    parameter p = {0};
    function_parameter(c->function, index, &p);
    return p;
}

void arg_complain(const call *c, int index, const char *wanted, const value *got)
{
    span name = parameter_of(c, index).name;
    if (got->kind == VALUE_STRING)
        error_set("`%.*s` must be %s, not '%.*s'", SPAN_ARGS(name), wanted, SPAN_ARGS(got->string));
    else
        error_set("`%.*s` must be %s, not %s", SPAN_ARGS(name), wanted, value_describe(got));
}

static bool takes_default(const call *c, int index)
{
    return !c->args[index] || (!arg_given(c, index) && parameter_of(c, index).is_optional);
}

ag_status arg_array(call *c, int index, lazy **x)
{
    value *v = c->args[index];
    TRY(value_to_array(c->heap, v, AG_DTYPE_DEFAULT, v));
    *x = v->array;
    return AG_OK;
}

ag_status arg_optional_array(call *c, int index, lazy **x)
{
    return arg_given(c, index) ? arg_array(c, index, x) : AG_OK;
}

ag_status arg_arrays(call *c, int index, sequence **arrays)
{
    const sequence *items;
    TRY(value_items(c->heap, c->args[index], &items));
    TRY(sequence_new(c->heap, items->count, arrays));
    for (int i = 0; i < items->count; i++)
        TRY(value_to_array(c->heap, &items->items[i], AG_DTYPE_DEFAULT, &(*arrays)->items[i]));
    return AG_OK;
}

ag_status arg_target(call *c, lazy **x)
{
    if (c->args[0]->kind != VALUE_ARRAY)
        return FAIL(AG_ERR_TYPE, "only an array's elements can be assigned to, and this is %s",
                    value_describe(c->args[0]));
    c->result = *c->args[0];
    *x = c->result.array;
    return AG_OK;
}

ag_status arg_two_arrays(call *c, lazy **a, lazy **b)
{
    TRY(arg_array(c, 0, a));
    return arg_array(c, 1, b);
}

ag_status arg_array_for_axis(call *c, int index, int axis, const ag_array **x)
{
    TRY(arg_array(c, index, x));
    if (c->args[axis] && !arg_given(c, axis))
        *x = as_vector(call_graph(c), *x);
    return call_graph(c)->status;
}

ag_status arg_number(call *c, int index, ag_number *number)
{
    if (takes_default(c, index))
        return AG_OK;
    value v = *c->args[index];
    TRY(value_fetch_number(c->heap, &v));
    if (!value_is_number(&v))
        return FAIL_ARG(c, index, "a number", &v);
    *number = v.kind == VALUE_WIDE ? number_real((double)v.wide) : v.number;
    return AG_OK;
}

ag_status arg_real(call *c, int index, double *real)
{
    ag_number number = number_real(*real);
    TRY(arg_number(c, index, &number));
    value got = value_of_number(number);
    if (number.kind == AG_NUMBER_COMPLEX)
        return FAIL_ARG(c, index, "real", &got);
    *real = number_real_part(&number);
    return AG_OK;
}

ag_status arg_optional_real(call *c, int index, double *real, const double **given)
{
    *real = 0;
    if (arg_given(c, index))
        *given = real;
    return arg_real(c, index, real);
}

ag_status arg_bool(call *c, int index, bool *truth)
{
    double real = *truth;
    TRY(arg_real(c, index, &real));
    *truth = real != 0;
    return AG_OK;
}

static ag_status read_integer(call *c, int index, value v, int64_t limit, int64_t *integer)
{
    wide_int wide;
    TRY(value_fetch_number(c->heap, &v));
    if (!value_get_integer(&v, &wide))
        return FAIL_ARG(c, index, "an integer", &v);
    if (wide > limit || wide < -limit)
        return FAIL(AG_ERR_SHAPE, "`%.*s` is out of range", SPAN_ARGS(parameter_of(c, index).name));
    *integer = (int64_t)wide;
    return AG_OK;
}

ag_status arg_integer(call *c, int index, int64_t *integer)
{
    if (takes_default(c, index))
        return AG_OK;
    return read_integer(c, index, *c->args[index], INT64_MAX, integer);
}

ag_status arg_axis(call *c, int index, int *axis)
{
    int64_t integer = *axis;
    if (!takes_default(c, index))
        TRY(read_integer(c, index, *c->args[index], INT_MAX, &integer));
    *axis = (int)integer;
    return AG_OK;
}

static ag_status read_integers(call *c, int index, int64_t limit, integers *list)
{
    const value *items = c->args[index];
    list->count = 1;
    if (value_is_sequence(items)) {
        list->count = items->sequence->count;
        items = items->sequence->items;
    }
    if (list->count > AG_MAX_DIMS)
        return FAIL(AG_ERR_SHAPE, "`%.*s` has %d items, and an array has at most %d axes",
                    SPAN_ARGS(parameter_of(c, index).name), list->count, AG_MAX_DIMS);
    for (int i = 0; i < list->count; i++)
        TRY(read_integer(c, index, items[i], limit, &list->items[i]));
    return AG_OK;
}

ag_status arg_integers(call *c, int index, integers *list)
{
    return takes_default(c, index) ? AG_OK : read_integers(c, index, INT64_MAX, list);
}

ag_status arg_axes(call *c, int index, axis_list *list)
{
    *list = (axis_list){0};
    if (takes_default(c, index))
        return AG_OK;
    integers read;
    TRY(read_integers(c, index, INT_MAX, &read));
    list->axes = list->items;
    for (; list->count < read.count; list->count++)
        list->items[list->count] = (int)read.items[list->count];
    return AG_OK;
}

ag_status arg_dtype(call *c, int index, ag_dtype *dtype)
{
    if (takes_default(c, index))
        return AG_OK;
    const value *v = c->args[index];
    ag_dtype found = v->kind == VALUE_DTYPE    ? v->dtype
                     : v->kind == VALUE_STRING ? dtype_find(v->string)
                                               : AG_DTYPE_DEFAULT;
    if (!found)
        return FAIL_ARG(c, index, "a type such as float32", v);
    *dtype = found;
    return dtype_check(ag_queue_device(call_queue(c)), found);
}

ag_status arg_optional_axis(call *c, int index, int *axis, const int **given)
{
    *axis = 0;
    *given = arg_given(c, index) ? axis : NULL;
    return arg_axis(c, index, axis);
}

ag_status arg_pair(call *c, int index, const char *wanted, value pair[2])
{
    const value *v = c->args[index];
    if (!value_is_sequence(v) || v->sequence->count != 2)
        return FAIL_ARG(c, index, wanted, v);
    pair[0] = v->sequence->items[0];
    pair[1] = v->sequence->items[1];
    return AG_OK;
}

ag_status arg_choice(call *c, int index, int count, const char *const *choices, int *choice)
{
    if (takes_default(c, index))
        return AG_OK;
    const value *v = c->args[index];
    for (int i = 0; i < count && v->kind == VALUE_STRING; i++)
        if (name_matches(v->string, choices[i])) {
            *choice = i;
            return AG_OK;
        }
    char wanted[160] = "";
    for (int i = 0; i < count; i++)
        text_append(wanted, sizeof wanted, "%s'%s'",
                    i == 0          ? ""
                    : i + 1 < count ? ", "
                                    : " or ",
                    choices[i]);
    return FAIL_ARG(c, index, wanted, v);
}
