/* Norms and condition numbers. */
#include "core/expr/call.h"

#include <math.h>

static ag_status arg_matrix_ord(call *c, int index, ag_matrix_ord *ord)
{
    static const double numbers[] = {
        [AG_ORD_1] = 1,        [AG_ORD_2] = 2,        [AG_ORD_INF] = INFINITY,
        [AG_ORD_MINUS_1] = -1, [AG_ORD_MINUS_2] = -2, [AG_ORD_MINUS_INF] = -INFINITY,
    };
    if (!arg_given(c, index))
        return AG_OK;
    if (c->args[index]->kind == VALUE_STRING) {
        int choice = 0;
        TRY(arg_choice(c, index, AG_LIST(const char *, "fro", "nuc"), &choice));
        *ord = AG_ORD_FROBENIUS + choice;
        return AG_OK;
    }
    double number = 0;
    TRY(arg_real(c, index, &number));
    for (*ord = AG_ORD_1; *ord < ARRAY_LENGTH(numbers); ++*ord)
        if (numbers[*ord] == number)
            return AG_OK;
    return FAIL(AG_ERR_ARGUMENT, "the order of a matrix norm is 'fro', 'nuc', or 1, 2 or inf with "
                                 "either sign");
}

/* Both `norm` and `vector_norm` have the parameters x, ord, axis, keepdims. */
static ag_status run_vector_norm(call *c)
{
    const ag_array *x;
    axis_list axes;
    double ord = 2;
    ag_vector_norm_options options = {.size = sizeof options, .ord = &ord};
    TRY(arg_real(c, 1, &ord));
    TRY(arg_axes(c, 2, &axes));
    TRY(arg_bool(c, 3, &options.keepdims));
    TRY(arg_array(c, 0, &x));
    options.axes = axes.axes;
    options.axis_count = axes.count;
    return ag_vector_norm(x, &options, c->out);
}

enum { MATRIX_NORM, COND };

static ag_status run_matrix_norm(call *c)
{
    const ag_array *a;
    ag_matrix_norm_options options = {.size = sizeof options};
    TRY(arg_matrix_ord(c, 1, &options.ord));
    TRY(arg_bool(c, 2, &options.keepdims));
    TRY(arg_array(c, 0, &a));
    return (c->function->variant == COND ? ag_cond : ag_matrix_norm)(a, &options, c->out);
}

static ag_status norm_over_two_axes(call *c, const ag_array *x, const axis_list *axes)
{
    ag_matrix_norm_options options = {.size = sizeof options};
    bool keepdims = false;
    int pair[2], order[AG_MAX_DIMS], count = 0;
    int64_t kept[AG_MAX_DIMS];
    axis_set both;
    TRY(arg_matrix_ord(c, 1, &options.ord));
    TRY(arg_bool(c, 3, &keepdims));
    TRY(axes_resolve(2, axes->axes ? axes->axes : (int[]){0, 1}, x->ndim, &both, pair));
    for (int d = 0; d < x->ndim; d++) {
        kept[d] = axis_set_has(both, d) ? 1 : x->shape[d];
        if (!axis_set_has(both, d))
            order[count++] = d;
    }
    order[count] = pair[0];
    order[count + 1] = pair[1];

    ag_array *matrices, *norms = NULL;
    TRY(ag_transpose(x, x->ndim, order, &matrices));
    ag_status status = ag_matrix_norm(matrices, &options, keepdims ? &norms : c->out);
    ag_array_release(matrices);
    if (!norms)
        return status;
    array_reshape_in_place(norms, x->ndim, kept);
    return value_adopt(call_heap(c), norms, &c->result);
}

static ag_status run_norm(call *c)
{
    const ag_array *x;
    axis_list axes;
    TRY(arg_axes(c, 2, &axes));
    TRY(arg_array(c, 0, &x));
    int count = axes.axes ? axes.count : x->ndim;
    if (count == 1 || (!arg_given(c, 1) && (!axes.axes || count == 2)))
        return run_vector_norm(c);
    if (count == 2)
        return norm_over_two_axes(c, x, &axes);
    return FAIL(AG_ERR_SHAPE, "norm takes one axis or two, not %d: use vector_norm", count);
}

const function norm_functions[] = {
    {"norm", "x|a ord? axis? keepdims?", run_norm, AS_FUNCTION, 0},
    {"vector_norm", "x * ord? axis? keepdims?", run_vector_norm, AS_FUNCTION, 0},
    {"matrix_norm", "x * ord? keepdims?", run_matrix_norm, AS_FUNCTION, MATRIX_NORM},
    {"cond", "x p?", run_matrix_norm, AS_FUNCTION, COND},
    {0},
};
