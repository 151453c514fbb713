/* New arrays: each is a fill, or a few operations on an iota. */
#include "core/runtime/queue.h"
#include "table/call.h"

#include <inttypes.h>
#include <math.h>

/* The caller's type, or else what NumPy's choice is on this device. */
static ag_dtype chosen_type(const ag_queue *queue, ag_dtype given, ag_dtype numpy_default)
{
    return given ? given : dtype_on_device(queue->context.info, numpy_default);
}

static lazy *positions(graph *g, int64_t count)
{
    return lazy_iota(g, 1, &count, 0, AG_ITEMS_(int64_t, 1));
}

static lazy *apply_with_number(graph *g, ag_op op, lazy *x, ag_number number)
{
    return lazy_apply(g, op, x, lazy_argument(g, number));
}

ag_status ag_empty(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                   ag_array **array)
{
    REQUIRE(queue);
    REQUIRE(array);
    graph g;
    graph_begin(&g, queue);
    lazy *made = lazy_empty(&g, chosen_type(queue, dtype, AG_F64), ndim, shape);
    return graph_end_with_handle(&g, made, array);
}

ag_status ag_full(ag_queue *queue, const ag_number *fill, ag_dtype dtype, int ndim,
                  const int64_t *shape, ag_array **out)
{
    REQUIRE(queue);
    TRY(number_check(fill));
    dtype = chosen_type(queue, dtype, number_dtype(fill));
    graph g;
    graph_begin(&g, queue);
    return deliver_one(&g, lazy_fill(&g, *fill, dtype, ndim, shape), out);
}

ag_status ag_zeros(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape, ag_array **out)
{
    return ag_full(queue, AG_REAL_VALUE(0), dtype, ndim, shape, out);
}

ag_status ag_ones(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape, ag_array **out)
{
    return ag_full(queue, AG_REAL_VALUE(1), dtype, ndim, shape, out);
}

/* A range's length, and its first two elements. */
typedef struct progression {
    int64_t count;
    ag_number first, second;
} progression;

static ag_status refuse_zero_step(void)
{
    return FAIL(AG_ERR_ARGUMENT, "the step of arange cannot be zero");
}

static ag_status measure_whole(const ag_number *start, const ag_number *stop, const ag_number *step,
                               progression *p)
{
    wide_int distance = number_wide_value(stop) - number_wide_value(start),
             stride = number_wide_value(step);
    if (stride == 0)
        return refuse_zero_step();
    wide_int count = (distance + stride - (stride > 0 ? 1 : -1)) / stride;
    if (count > INT64_MAX)
        return FAIL(AG_ERR_SHAPE, "the length of this range overflows 64 bits");
    wide_int second = number_wide_value(start) + (count > 1 ? stride : 0);
    p->count = count > 0 ? (int64_t)count : 0;
    p->second = (ag_number){second < 0 ? AG_NUMBER_INT : AG_NUMBER_UINT, (int64_t)second, 0, 0};
    return AG_OK;
}

static ag_status measure_real(double start, double stop, double step, progression *p)
{
    if (step == 0)
        return refuse_zero_step();
    double count = ceil((stop - start) / step);
    if (!(count < 0x1p63))
        return FAIL(AG_ERR_SHAPE, "the length of this range is not a number, or overflows 64 bits");
    p->count = count > 0 ? (int64_t)count : isinf(step) && !signbit(count) && start != stop;
    p->second = number_real(p->count > 1 ? start + step : start);
    return AG_OK;
}

/* As in NumPy, the step is the difference of the first two elements after they are rounded. */
static lazy *fill_progression(graph *g, const progression *p, ag_dtype dtype)
{
    if (p->count == 0)
        return lazy_fill(g, number_int(0), dtype, 1, &p->count);
    if (dtype == AG_I64 && number_is_whole(&p->first) && number_is_whole(&p->second) &&
        number_wide_value(&p->first) == 0 && number_wide_value(&p->second) == 1)
        return positions(g, p->count);
    ag_dtype computed = dtype_is_half(dtype) ? AG_F32 : dtype == AG_BOOL ? AG_I8 : dtype;
    lazy *first = lazy_cast(g, lazy_fill(g, p->first, dtype, 0, NULL), computed);
    lazy *second = lazy_cast(g, lazy_fill(g, p->second, dtype, 0, NULL), computed);
    lazy *step = lazy_apply(g, AG_OP_SUBTRACT, second, first);
    lazy *distance =
        lazy_apply(g, AG_OP_MULTIPLY, lazy_cast(g, positions(g, p->count), computed), step);
    return lazy_cast(g, lazy_apply(g, AG_OP_ADD, first, distance), dtype);
}

ag_status ag_arange(ag_queue *queue, const ag_number *start, const ag_number *stop,
                    const ag_number *step, ag_dtype dtype, ag_array **out)
{
    REQUIRE(queue);
    const ag_number zero = number_int(0), one = number_int(1);
    const ag_number *given[] = {start = start ? start : &zero, stop, step = step ? step : &one};
    ag_dtype common = AG_I64;
    bool is_whole = true;
    for (size_t i = 0; i < ARRAY_LENGTH(given); i++) {
        TRY(number_check(given[i]));
        common = dtype_promote(common, number_dtype(given[i]));
        is_whole &= number_is_whole(given[i]);
    }
    if (dtype_is_complex(common))
        return FAIL(AG_ERR_TYPE, "arange takes no complex numbers: use linspace");

    progression p = {.first = *start};
    TRY(is_whole ? measure_whole(start, stop, step, &p)
                 : measure_real(number_real_part(start), number_real_part(stop),
                                number_real_part(step), &p));
    if (dtype == AG_BOOL && p.count > 2)
        return FAIL(AG_ERR_TYPE, "a range of bool has at most 2 elements");
    graph g;
    graph_begin(&g, queue);
    lazy *values = fill_progression(&g, &p, chosen_type(queue, dtype, common));
    return deliver_one(&g, values, out);
}

ag_status ag_linspace(ag_queue *queue, const ag_number *start, const ag_number *stop, int64_t count,
                      bool endpoint, ag_dtype dtype, ag_array **out)
{
    REQUIRE(queue);
    TRY(number_check(start));
    TRY(number_check(stop));
    if (count < 0)
        return FAIL(AG_ERR_ARGUMENT, "linspace cannot give %" PRId64 " samples", count);
    bool is_complex = start->kind == AG_NUMBER_COMPLEX || stop->kind == AG_NUMBER_COMPLEX;
    ag_dtype computed = chosen_type(queue, AG_DTYPE_DEFAULT, is_complex ? AG_C128 : AG_F64);
    double steps = count - endpoint > 0 ? (double)(count - endpoint) : 1;
    ag_number step = {
        .kind = is_complex ? AG_NUMBER_COMPLEX : AG_NUMBER_REAL,
        .real = (number_real_part(stop) - number_real_part(start)) / steps,
        .imag = (number_imag_part(stop) - number_imag_part(start)) / steps,
    };

    graph g;
    graph_begin(&g, queue);
    lazy *index = positions(&g, count);
    lazy *distance = apply_with_number(&g, AG_OP_MULTIPLY, lazy_cast(&g, index, computed), step);
    ag_number last = number_int(endpoint && count > 1 ? count - 1 : -1);
    lazy *values =
        lazy_where(&g, apply_with_number(&g, AG_OP_EQUAL, index, last), lazy_argument(&g, *stop),
                   apply_with_number(&g, AG_OP_ADD, distance, *start));
    if (dtype_is_integer(dtype))
        values = lazy_apply(&g, AG_OP_FLOOR, values, NULL);
    return deliver_one(&g, lazy_cast(&g, values, dtype ? dtype : computed), out);
}

ag_status ag_eye(ag_queue *queue, int64_t rows, int64_t columns, int64_t k, ag_dtype dtype,
                 ag_array **out)
{
    REQUIRE(queue);
    graph g;
    graph_begin(&g, queue);
    lazy *diagonal = lazy_iota(&g, AG_SHAPE(rows, columns), 0, AG_ITEMS_(int64_t, -1, 1));
    lazy *is_one = apply_with_number(&g, AG_OP_EQUAL, diagonal, number_int(k));
    lazy *values = lazy_cast(&g, is_one, chosen_type(queue, dtype, AG_F64));
    return deliver_one(&g, values, out);
}

/* `count` bins, of which those from `first_negative` on stand for negative frequencies. */
static ag_status make_frequencies(ag_queue *queue, int64_t n, double spacing, int64_t count,
                                  int64_t first_negative, ag_dtype dtype, ag_array **out)
{
    REQUIRE(queue);
    if (n < 1 || spacing == 0)
        return FAIL(AG_ERR_ARGUMENT,
                    "frequencies need at least 1 sample, and a spacing other than 0");
    if (dtype && !dtype_is_inexact(dtype))
        return FAIL(AG_ERR_TYPE, "frequencies need a floating-point type");
    graph g;
    graph_begin(&g, queue);
    lazy *index = positions(&g, count);
    lazy *bin = lazy_where(&g, apply_with_number(&g, AG_OP_LESS, index, number_int(first_negative)),
                           index, apply_with_number(&g, AG_OP_SUBTRACT, index, number_int(n)));
    lazy *values =
        apply_with_number(&g, AG_OP_MULTIPLY, bin, number_real(1 / ((double)n * spacing)));
    values = lazy_cast(&g, values, chosen_type(queue, dtype, AG_F64));
    return deliver_one(&g, values, out);
}

ag_status ag_fftfreq(ag_queue *queue, int64_t n, double spacing, ag_dtype dtype, ag_array **out)
{
    return make_frequencies(queue, n, spacing, n, n - n / 2, dtype, out);
}

ag_status ag_rfftfreq(ag_queue *queue, int64_t n, double spacing, ag_dtype dtype, ag_array **out)
{
    return make_frequencies(queue, n, spacing, n / 2 + 1, n / 2 + 1, dtype, out);
}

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
    TRY(value_to_array(c->heap, fill, dtype, &typed));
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

enum { ALL_BINS, HALF_BINS };

static ag_status run_frequencies(call *c)
{
    int64_t n = 0;
    double spacing = 1;
    ag_dtype dtype = AG_DTYPE_DEFAULT;
    TRY(arg_integer(c, 0, &n));
    TRY(arg_real(c, 1, &spacing));
    TRY(arg_dtype(c, 2, &dtype));
    return (c->function->variant == ALL_BINS ? ag_fftfreq : ag_rfftfreq)(call_queue(c), n, spacing,
                                                                         dtype, c->out);
}

const function create_functions[] = {
    {"empty(shape dtype?): An array whose elements are not set", run_filled, AS_FUNCTION, EMPTY},
    {"zeros(shape dtype?): An array of zeros", run_filled, AS_FUNCTION, ZEROS},
    {"ones(shape dtype?): An array of ones", run_filled, AS_FUNCTION, ONES},
    {"full(shape fill_value dtype?): An array filled with one value", run_filled, AS_FUNCTION,
     FULL},
    {"empty_like(a|x dtype? * shape?): Unset elements, in a's shape and type", run_filled,
     AS_FUNCTION, EMPTY | LIKE},
    {"zeros_like(a|x dtype? * shape?): Zeros, in a's shape and type", run_filled, AS_FUNCTION,
     ZEROS | LIKE},
    {"ones_like(a|x dtype? * shape?): Ones, in a's shape and type", run_filled, AS_FUNCTION,
     ONES | LIKE},
    {"full_like(a|x fill_value dtype? * shape?): One value, in a's shape and type", run_filled,
     AS_FUNCTION, FULL | LIKE},
    {"arange(start? stop? step? dtype?): Numbers a step apart, without stop itself", run_arange,
     AS_FUNCTION, 0},
    {"linspace(start stop num? endpoint? * dtype?): num evenly spaced numbers, 50 by default",
     run_linspace, AS_FUNCTION, 0},
    {"eye(N|n_rows M|n_cols? k? dtype?): A matrix with ones on diagonal k", run_eye, AS_FUNCTION,
     0},
    {"identity(n dtype?): The n by n identity matrix", run_identity, AS_FUNCTION, 0},
    {0},
};

const function frequency_functions[] = {
    {"fftfreq(n d? * dtype?): The frequencies of fft's bins, for samples d apart", run_frequencies,
     AS_FUNCTION | IN_BOTH_FFTS, ALL_BINS},
    {"rfftfreq(n d? * dtype?): The frequencies of rfft's bins, for samples d apart",
     run_frequencies, AS_FUNCTION | IN_BOTH_FFTS, HALF_BINS},
    {0},
};
