/* Random orders and choices, and distributions that are made of uniform numbers. */
#include "indexing.h"

static lazy *draw_exponential(graph *g, ag_dtype dtype, int ndim, const int64_t *shape,
                              const ag_random_options *options)
{
    lazy *uniform = CALL_PUBLIC(ag_random_uniform, g->queue, dtype, ndim, shape, options);
    return APPLY1(NEGATIVE, APPLY1(LOG1P, APPLY1(NEGATIVE, uniform)));
}

ag_status ag_random_exponential(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                                const ag_random_options *options, ag_array **out)
{
    REQUIRE(queue);
    graph g;
    graph_begin(&g, queue);
    return deliver_one(&g, draw_exponential(&g, dtype, ndim, shape, options), out);
}

/* The order of random keys, which have so many bits that ties hardly occur. */
static lazy *draw_order(graph *g, int64_t count, const ag_random_options *options)
{
    return lazy_argsort(
        g, CALL_PUBLIC(ag_random_integers, g->queue, NULL, NULL, AG_U64, 1, &count, options));
}

ag_status ag_random_permutation(ag_queue *queue, int64_t count, const ag_random_options *options,
                                ag_array **out)
{
    REQUIRE(queue);
    graph g;
    graph_begin(&g, queue);
    return deliver_one(&g, draw_order(&g, count, options), out);
}

/* Gives them in double precision, once it has waited to see that they can serve. */
static lazy *check_probabilities(graph *g, lazy *given, int64_t count, int64_t needed)
{
    if (given &&
        (!shape_equal(1, &count, given->ndim, given->shape) || dtype_is_complex(given->dtype)))
        return REFUSE(AG_ERR_SHAPE, "there must be one real probability for each of %lld choices",
                      (long long)count);
    if (!given)
        return NULL;
    const ag_dtype dtype = in_double(g, given->dtype);
    const double slack = dtype_is_half(given->dtype) ? 0x1p-4
                         : given->dtype == AG_F64    ? 0x1p-26
                                                     : 0x1p-11;
    lazy *p = lazy_cast(g, given, dtype), *zero = weak_integer(g, 0);
    lazy *error =
        APPLY1(ABS, APPLY(SUBTRACT, lazy_reduce(g, REDUCE_SUM, p, NULL), weak_integer(g, 1)));
    lazy *is_bad = APPLY(LOGICAL_OR, lazy_reduce(g, REDUCE_ANY, APPLY(LESS, p, zero), NULL),
                         APPLY1(LOGICAL_NOT, APPLY(LESS_EQUAL, error, weak_real(g, slack))));
    lazy *possible =
        lazy_where(g, is_bad, weak_integer(g, -1), lazy_reduce(g, REDUCE_COUNT_NONZERO, p, NULL));
    int64_t found = 0;
    if (!graph_check(g, fetch_for(g, "checking probabilities",
                                  "use searchsorted(cumsum(p), random(size))", possible, &found,
                                  sizeof found)))
        return NULL;
    if (found < 0)
        return REFUSE(AG_ERR_ARGUMENT, "probabilities must add up to 1, and none can be negative");
    return found < needed
               ? REFUSE(AG_ERR_ARGUMENT,
                        "too few probabilities are above 0 to choose without replacement")
               : p;
}

/* Without replacement, each choice runs a race in which its probability is its rate. */
static lazy *draw_choices(graph *g, int64_t count, int ndim, const int64_t *shape,
                          const ag_choice_options *options)
{
    const int64_t size = shape_size(ndim, shape);
    const ag_random_options *seeds = options->random;
    if (count < 0 || (options->without_replacement ? size > count : size > 0 && count == 0))
        return REFUSE(AG_ERR_ARGUMENT, "%lld cannot be chosen from %lld", (long long)size,
                      (long long)count);
    lazy *p = NULL;
    if (options->probabilities &&
        !(p = check_probabilities(g, lazy_array(g, options->probabilities), count,
                                  options->without_replacement ? size : 0)))
        return NULL;
    if (options->without_replacement) {
        lazy *times =
            p ? APPLY(DIVIDE, draw_exponential(g, p->dtype, 1, &count, seeds), APPLY1(ABS, p))
              : NULL;
        lazy *order = p ? lazy_argsort(g, times) : draw_order(g, count, seeds);
        return lazy_reshape(g, in_range(g, order, 0, 0, size), ndim, shape);
    }
    if (!p)
        return CALL_PUBLIC(ag_random_integers, g->queue, NULL, AG_INT_VALUE(count ? count : 1),
                           AG_I64, ndim, shape, seeds);
    lazy *sums = lazy_cumsum(g, p);
    lazy *uniform = CALL_PUBLIC(ag_random_uniform, g->queue, p->dtype, ndim, shape, seeds);
    return lazy_search(g, APPLY(DIVIDE, sums, at_index(g, sums, 0, -1)), uniform, true);
}

ag_status ag_random_choice(ag_queue *queue, int64_t count, int ndim, const int64_t *shape,
                           const ag_choice_options *options, ag_array **out)
{
    REQUIRE(queue);
    ag_choice_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    TRY(shape_check(ndim, shape, AG_I64));
    graph g;
    graph_begin(&g, queue);
    return deliver_one(&g, draw_choices(&g, count, ndim, shape, &chosen), out);
}

/* The scale may be an array. */
static ag_status run_exponential(call *c)
{
    graph *g = call_graph(c);
    const int first = c->function->variant;
    lazy *scale = weak_integer(g, 1);
    ag_dtype dtype = AG_DTYPE_DEFAULT;
    ag_random_options seeds;
    if (first && arg_given(c, 0))
        TRY(arg_operand(c, 0, &scale));
    TRY(g->status);
    if (scale->is_weak && number_real_part(&scale->number) < 0)
        return FAIL(AG_ERR_ARGUMENT, "`scale` cannot be negative");
    integers shape = {.count = scale->ndim};
    memcpy(shape.items, scale->shape, sizeof shape.items);
    TRY(arg_integers(c, first, &shape));
    TRY(arg_dtype(c, first + 1, &dtype));
    TRY(arg_seeds(c, first + 2, &seeds));
    lazy *x = draw_exponential(g, dtype, shape.count, shape.items, &seeds);
    TRY(g->status);
    scale = lazy_broadcast(g, lazy_cast(g, scale, x->dtype), x->ndim, x->shape);
    return call_return(c, APPLY(MULTIPLY, x, scale));
}

/* The first argument is how many there are to draw from, or an array whose slices they are. */
typedef struct population {
    lazy *array;
    int axis;
    int64_t count;
} population;

static ag_status arg_population(call *c, int axis_at, population *from)
{
    *from = (population){0};
    if (!value_has_axes(c->args[0]))
        return arg_integer(c, 0, &from->count);
    TRY(arg_array(c, 0, &from->array));
    TRY(arg_axis(c, axis_at, &from->axis));
    TRY(axis_resolve(from->axis, from->array->ndim, &from->axis));
    from->count = from->array->shape[from->axis];
    return AG_OK;
}

static lazy *pick(graph *g, const population *from, lazy *indices)
{
    return from->array ? lazy_take(g, from->array, indices, from->axis, AG_TAKE_CLIP) : indices;
}

enum { COPIES, IN_PLACE };

static ag_status run_permutation(call *c)
{
    graph *g = call_graph(c);
    population from;
    ag_random_options seeds;
    lazy *x = NULL;
    if (c->function->variant == IN_PLACE)
        TRY(arg_target(c, &x));
    if (x && x->ndim == 0)
        return FAIL(AG_ERR_SHAPE, "a 0-d array cannot be shuffled");
    TRY(arg_population(c, 1, &from));
    TRY(arg_seeds(c, 2, &seeds));
    lazy *shuffled = pick(g, &from, draw_order(g, from.count, &seeds));
    return x ? selection_write(g, (selection){.view = x}, shuffled, AG_UPDATE_ASSIGN)
             : call_return(c, shuffled);
}

static ag_status run_choice(call *c)
{
    graph *g = call_graph(c);
    population from;
    integers shape = {0};
    bool replaces = true;
    ag_random_options seeds;
    ag_choice_options options = {sizeof options, .random = &seeds};
    TRY(arg_population(c, 4, &from));
    TRY(arg_integers(c, 1, &shape));
    TRY(arg_bool(c, 2, &replaces));
    TRY(arg_optional_array(c, 3, &options.probabilities));
    TRY(arg_seeds(c, 5, &seeds));
    options.without_replacement = !replaces;
    lazy *indices =
        CALL_PUBLIC(ag_random_choice, g->queue, from.count, shape.count, shape.items, &options);
    return call_return(c, pick(g, &from, indices));
}

#define SEEDS "* seed? stream? offset?"

const function sampling_functions[] = {
    {"exponential(scale? size? dtype? " SEEDS "): Exponential numbers whose mean is the scale",
     run_exponential, AS_FUNCTION | IN_RANDOM, 1},
    {"standard_exponential(size? dtype? " SEEDS "): Exponential numbers of mean 1", run_exponential,
     AS_FUNCTION | IN_RANDOM, 0},
    {"permutation(x axis? " SEEDS "): An array's slices, or the integers below x, in random order",
     run_permutation, AS_FUNCTION | IN_RANDOM, COPIES},
    {"shuffle(x axis? " SEEDS "): Puts an array's slices in random order, in place",
     run_permutation, AS_FUNCTION | IN_RANDOM | MAKES_VIEW | ASSIGNS, IN_PLACE},
    {"choice(a size? replace? p? axis? " SEEDS "): Random slices of a, or integers below it",
     run_choice, AS_FUNCTION | IN_RANDOM, 0},
    {0},
};
