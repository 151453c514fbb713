/* The functions that make an array from nothing. */
#include "core/expr/call.h"

#include <string.h>

/* The variant of a function that fills a shape: one of these, perhaps with LIKE. */
enum { EMPTY, ZEROS, ONES, FULL, LIKE = 4 };

static ag_status make_empty(call *c, ag_dtype dtype, const integers *shape)
{
    return ag_empty(call_queue(c), dtype, shape->count, shape->items, c->out);
}

static ag_status fill_with(call *c, ag_number number, ag_dtype dtype, const integers *shape)
{
    if (!dtype)
        dtype = dtype_on_device(ag_queue_device(call_queue(c)), number_dtype(&number));
    return call_return(c, lazy_fill(call_graph(c), number, dtype, shape->count, shape->items));
}

static ag_status make_full(call *c, ag_dtype dtype, const integers *shape)
{
    const value *fill = c->args[1];
    if (fill->kind == VALUE_NUMBER)
        return fill_with(c, fill->number, dtype, shape);
    value typed;
    graph *g = call_graph(c);
    TRY(value_to_array(call_heap(c), fill, dtype, &typed));
    return call_return(c, lazy_copy(g, lazy_broadcast(g, typed.array, shape->count, shape->items)));
}

static ag_status run_filled(call *c)
{
    int content = c->function->variant & ~LIKE;
    int dtype_at = content == FULL ? 2 : 1, shape_at = 0;
    ag_dtype dtype = AG_DTYPE_DEFAULT;
    integers shape = {0};
    if (c->function->variant & LIKE) {
        lazy *model;
        TRY(arg_array(c, 0, &model));
        dtype = model->dtype;
        shape.count = model->ndim;
        memcpy(shape.items, model->shape, model->ndim * sizeof *shape.items);
        shape_at = dtype_at + 1;
    }
    TRY(arg_integers(c, shape_at, &shape));
    TRY(arg_dtype(c, dtype_at, &dtype));
    if (content == EMPTY || content == FULL)
        return (content == EMPTY ? make_empty : make_full)(c, dtype, &shape);
    return fill_with(c, number_real(content == ONES), dtype, &shape);
}

static ag_status run_arange(call *c)
{
    ag_number start = number_int(0), stop = number_int(0), step = number_int(1);
    ag_dtype dtype = AG_DTYPE_DEFAULT;
    if (!arg_given(c, 0) && !arg_given(c, 1))
        return FAIL(AG_ERR_ARGUMENT, "arange needs a value for `stop`");
    TRY(arg_number(c, 0, arg_given(c, 1) ? &start : &stop));
    TRY(arg_number(c, 1, &stop));
    TRY(arg_number(c, 2, &step));
    TRY(arg_dtype(c, 3, &dtype));
    return ag_arange(call_queue(c), &start, &stop, &step, dtype, c->out);
}

static ag_status run_linspace(call *c)
{
    ag_number start, stop;
    int64_t count = 50;
    bool endpoint = true;
    ag_dtype dtype = AG_DTYPE_DEFAULT;
    TRY(arg_number(c, 0, &start));
    TRY(arg_number(c, 1, &stop));
    TRY(arg_integer(c, 2, &count));
    TRY(arg_bool(c, 3, &endpoint));
    TRY(arg_dtype(c, 4, &dtype));
    return ag_linspace(call_queue(c), &start, &stop, count, endpoint, dtype, c->out);
}

static ag_status run_eye(call *c)
{
    int64_t rows = 0, k = 0;
    ag_dtype dtype = AG_DTYPE_DEFAULT;
    TRY(arg_integer(c, 0, &rows));
    int64_t columns = rows;
    TRY(arg_integer(c, 1, &columns));
    TRY(arg_integer(c, 2, &k));
    TRY(arg_dtype(c, 3, &dtype));
    return ag_eye(call_queue(c), rows, columns, k, dtype, c->out);
}

static ag_status run_identity(call *c)
{
    int64_t n = 0;
    ag_dtype dtype = AG_DTYPE_DEFAULT;
    TRY(arg_integer(c, 0, &n));
    TRY(arg_dtype(c, 1, &dtype));
    return ag_eye(call_queue(c), n, n, 0, dtype, c->out);
}

const function create_functions[] = {
    {"empty", "shape dtype?", run_filled, AS_FUNCTION, EMPTY},
    {"zeros", "shape dtype?", run_filled, AS_FUNCTION, ZEROS},
    {"ones", "shape dtype?", run_filled, AS_FUNCTION, ONES},
    {"full", "shape fill_value dtype?", run_filled, AS_FUNCTION, FULL},
    {"empty_like", "a|x dtype? * shape?", run_filled, AS_FUNCTION, EMPTY | LIKE},
    {"zeros_like", "a|x dtype? * shape?", run_filled, AS_FUNCTION, ZEROS | LIKE},
    {"ones_like", "a|x dtype? * shape?", run_filled, AS_FUNCTION, ONES | LIKE},
    {"full_like", "a|x fill_value dtype? * shape?", run_filled, AS_FUNCTION, FULL | LIKE},
    {"arange", "start? stop? step? dtype?", run_arange, AS_FUNCTION, 0},
    {"linspace", "start stop num? endpoint? * dtype?", run_linspace, AS_FUNCTION, 0},
    {"eye", "N|n_rows M|n_cols? k? dtype?", run_eye, AS_FUNCTION, 0},
    {"identity", "n dtype?", run_identity, AS_FUNCTION, 0},
    {0},
};
