/* Random arrays. Text has the methods of NumPy's Generator, with the seed as a parameter. */
#include "arrays.h"

/* Sets the job's seed, stream and offset, and says whether the caller gave any of them.
 * Options too short to hold `seeded` have no other way to ask for zeros, so they count as given. */
static ag_status read_stream(const ag_random_options *options, ag_random_job *job, bool *is_given)
{
    ag_random_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    job->seed = chosen.seed;
    job->stream = chosen.stream;
    job->offset = chosen.offset;
    *is_given = chosen.seed || chosen.stream || chosen.offset || chosen.seeded ||
                (options && chosen.size == offsetof(ag_random_options, seeded));
    if (job->count > 0 && job->offset > UINT64_MAX - (job->count - 1))
        return FAIL(AG_ERR_ARGUMENT, "a stream ends after 2^64 elements: lower the offset");
    return AG_OK;
}

static ag_status draw(ag_queue *queue, ag_random_job job, int ndim, const int64_t *shape,
                      const ag_random_options *options, ag_array **out)
{
    TRY(shape_check(ndim, shape, job.dtype));
    job.count = shape_size(ndim, shape);
    bool is_given;
    TRY(read_stream(options, &job, &is_given));
    graph g;
    graph_begin(&g, queue);
    return deliver_one(&g, lazy_draw(&g, &job, !is_given, ndim, shape), out);
}

static ag_status draw_reals(ag_queue *queue, ag_distribution distribution, ag_dtype dtype, int ndim,
                            const int64_t *shape, const ag_random_options *options, ag_array **out)
{
    REQUIRE(queue);
    dtype = dtype ? dtype : dtype_on_device(queue->context.info, AG_F64);
    TRY(dtype_check(queue->context.info, dtype));
    if (ag_type(dtype)->kind != 'f')
        return FAIL(AG_ERR_TYPE, "these random numbers have a real floating type, not %s",
                    ag_type(dtype)->name);
    const ag_random_job job = {.distribution = distribution, .dtype = dtype};
    return draw(queue, job, ndim, shape, options, out);
}

ag_status ag_random_uniform(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                            const ag_random_options *options, ag_array **out)
{
    return draw_reals(queue, AG_DISTRIBUTION_UNIFORM, dtype, ndim, shape, options, out);
}

ag_status ag_random_normal(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                           const ag_random_options *options, ag_array **out)
{
    return draw_reals(queue, AG_DISTRIBUTION_NORMAL, dtype, ndim, shape, options, out);
}

static ag_status read_bound(const ag_number *number, wide_int *bound)
{
    if (!number)
        return AG_OK;
    TRY(number_check(number));
    if (!number_is_whole(number))
        return FAIL(AG_ERR_TYPE, "the bounds of random integers must be integers");
    *bound = number_wide_value(number);
    return AG_OK;
}

ag_status ag_random_integers(ag_queue *queue, const ag_number *low, const ag_number *high,
                             ag_dtype dtype, int ndim, const int64_t *shape,
                             const ag_random_options *options, ag_array **out)
{
    REQUIRE(queue);
    dtype = dtype ? dtype : AG_I64;
    TRY(dtype_check(queue->context.info, dtype));
    const ag_type_info *type = ag_type(dtype);
    if (dtype_is_inexact(dtype))
        return FAIL(AG_ERR_TYPE, "random integers cannot be %s", type->name);
    wide_int end = (wide_int)1 << (dtype == AG_BOOL ? 1 : 8 * type->bytes - (type->kind == 'i'));
    wide_int from = 0, to = end;
    TRY(read_bound(low, &from));
    TRY(read_bound(high, &to));
    if (from >= to)
        return FAIL(AG_ERR_ARGUMENT, "random integers need `low` to be less than `high`");
    if (from < (type->kind == 'i' ? -end : 0) || to > end)
        return FAIL(AG_ERR_ARGUMENT, "`low` and `high` go beyond the values of %s", type->name);
    const ag_random_job job = {.distribution = AG_DISTRIBUTION_INTEGERS,
                               .dtype = dtype,
                               .low = (uint64_t)from,
                               .span = (uint64_t)(to - from - 1)};
    return draw(queue, job, ndim, shape, options, out);
}

typedef struct request {
    integers shape;
    ag_dtype dtype;
    ag_random_options options;
    int seed_parameter; /* which the stream follows */
} request;

/* A draw that gives a seed or an offset, but no stream, takes its place among the draws of the text
 * as its stream. */
ag_status arg_seeds(call *c, int first, ag_random_options *options)
{
    *options = (ag_random_options){.size = sizeof *options, .stream = (*c->draws)++};
    uint64_t *fields[] = {&options->seed, &options->stream, &options->offset};
    for (int i = 0, index = first; i < 3; i++, index++) {
        ag_number number = {.kind = AG_NUMBER_UINT, .integer = (int64_t)*fields[i]};
        TRY(arg_number(c, index, &number));
        if (!number_is_whole(&number) || number_real_part(&number) < 0)
            return FAIL_ARG(c, index, "an integer from 0 to 2**64 - 1", c->args[index]);
        *fields[i] = number.integer;
        options->seeded |= arg_given(c, index);
    }
    if (!options->seeded)
        options->stream = 0;
    return AG_OK;
}

/* The parameters from `first` on are size, dtype, seed, stream and offset. */
static ag_status read_request(call *c, int first, request *r)
{
    r->dtype = AG_DTYPE_DEFAULT;
    r->seed_parameter = first + 2;
    TRY(arg_integers(c, first, &r->shape));
    TRY(arg_dtype(c, first + 1, &r->dtype));
    return arg_seeds(c, r->seed_parameter, &r->options);
}

/* Passes on the status of a draw. A loop that changes only its seed or stream repeats its call. */
static ag_status follow_key(call *c, const request *r, ag_status drawn)
{
    for (int word = 0, index = r->seed_parameter; drawn == AG_OK && word < 2; word++, index++) {
        if (arg_given(c, index) && c->args[index]->formula) {
            graph_key_follows(call_graph(c), word, c->args[index]->formula);
            c->scalar_parameters |= 1U << index;
        }
    }
    return drawn;
}

enum { UNIFORM, NORMAL };

static ag_status draw_standard(call *c, const request *r, ag_array **out)
{
    ag_status status = (c->function->variant == UNIFORM ? ag_random_uniform : ag_random_normal)(
        call_queue(c), r->dtype, r->shape.count, r->shape.items, &r->options, out);
    return follow_key(c, r, status);
}

static ag_status run_standard(call *c)
{
    request r = {0};
    TRY(read_request(c, 0, &r));
    return draw_standard(c, &r, c->out);
}

/* start + scale * x, in the type of the draws. */
static lazy *scale_draws(graph *g, lazy *x, lazy *start, lazy *scale)
{
    if (!x)
        return NULL;
    lazy *scaled = APPLY(MULTIPLY, lazy_cast(g, scale, x->dtype), x);
    return APPLY(ADD, lazy_cast(g, start, x->dtype), scaled);
}

static lazy *scale_to_range(graph *g, lazy *x, lazy *low, lazy *high)
{
    if (!x)
        return NULL;
    low = lazy_cast(g, low, x->dtype);
    return scale_draws(g, x, low, APPLY(SUBTRACT, lazy_cast(g, high, x->dtype), low));
}

/* uniform(low, high) and normal(loc, scale), whose parameters may be arrays. */
static ag_status run_scaled(call *c)
{
    graph *g = call_graph(c);
    request r = {0};
    lazy *parameters[2];
    for (int i = 0; i < 2; i++) {
        parameters[i] = weak_integer(g, i);
        if (arg_given(c, i))
            TRY(arg_operand(c, i, &parameters[i]));
        TRY(g->status);
        TRY(shape_broadcast(&r.shape.count, r.shape.items, parameters[i]->ndim,
                            parameters[i]->shape));
    }
    TRY(read_request(c, 2, &r));
    ag_array *drawn = NULL;
    lazy *x = lazy_adopt(g, draw_standard(c, &r, &drawn), &drawn);
    x = (c->function->variant == UNIFORM ? scale_to_range : scale_draws)(g, x, parameters[0],
                                                                         parameters[1]);
    if (x && !shape_equal(x->ndim, x->shape, r.shape.count, r.shape.items))
        return FAIL(AG_ERR_SHAPE, "the parameters do not broadcast to `size`");
    return call_return(c, x);
}

/* One bound alone is `high`. The C function takes NULL for 2**64. */
static ag_status run_integers(call *c)
{
    request r = {0};
    ag_number low = number_int(0), high = low;
    int top = arg_given(c, 1);
    if (top)
        TRY(arg_number(c, 0, &low));
    TRY(arg_number(c, top, &high));
    TRY(read_request(c, 2, &r));
    bool is_open = r.dtype == AG_U64 && c->args[top]->kind == VALUE_WIDE &&
                   c->args[top]->wide == (wide_int)1 << 64;
    ag_status status = ag_random_integers(call_queue(c), &low, is_open ? NULL : &high, r.dtype,
                                          r.shape.count, r.shape.items, &r.options, c->out);
    return follow_key(c, &r, status);
}

#define DRAW "size? dtype? * seed? stream? offset?"

const function random_functions[] = {
    {"random(" DRAW "): Uniform numbers from 0 to below 1", run_standard, AS_FUNCTION | IN_RANDOM,
     UNIFORM},
    {"standard_normal(" DRAW "): Normal numbers of mean 0 and variance 1", run_standard,
     AS_FUNCTION | IN_RANDOM, NORMAL},
    {"uniform(low? high? " DRAW "): Uniform numbers from low to high", run_scaled,
     AS_FUNCTION | IN_RANDOM, UNIFORM},
    {"normal(loc? scale? " DRAW "): Normal numbers of mean loc and standard deviation scale",
     run_scaled, AS_FUNCTION | IN_RANDOM, NORMAL},
    {"integers|randint(low high? " DRAW
     "): Uniform integers from low to below high, or from 0 to below low",
     run_integers, AS_FUNCTION | IN_RANDOM, 0},
    {0},
};
