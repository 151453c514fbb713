/* The methods of NumPy's Generator, with the seed as a parameter. */
#include "core/expr/call.h"
#include "core/ops/compose.h"

typedef struct request {
    integers shape;
    ag_dtype dtype;
    ag_random_options options;
} request;

/* The parameters from `first` on are size, dtype, seed, stream and offset. A draw that gives a seed
 * or an offset, but no stream, takes its place among the draws of the text as its stream. */
static ag_status read_request(call *c, int first, request *r)
{
    r->dtype = AG_DTYPE_DEFAULT;
    r->options = (ag_random_options){.size = sizeof r->options, .stream = c->machine->draws++};
    TRY(arg_integers(c, first, &r->shape));
    TRY(arg_dtype(c, first + 1, &r->dtype));
    uint64_t *fields[] = {&r->options.seed, &r->options.stream, &r->options.offset};
    for (int i = 0, index = first + 2; i < 3; i++, index++) {
        ag_number number = {.kind = AG_NUMBER_UINT, .integer = (int64_t)*fields[i]};
        TRY(arg_number(c, index, &number));
        if (!number_is_whole(&number) || number_real_part(&number) < 0)
            return FAIL_ARG(c, index, "an integer from 0 to 2**64 - 1", c->args[index]);
        *fields[i] = number.integer;
        r->options.seeded |= arg_given(c, index);
    }
    if (!r->options.seeded)
        r->options.stream = 0;
    return AG_OK;
}

enum { UNIFORM, NORMAL };

static ag_status draw(call *c, const request *r, ag_array **out)
{
    return (c->function->variant == UNIFORM ? ag_random_uniform : ag_random_normal)(
        call_queue(c), r->dtype, r->shape.count, r->shape.items, &r->options, out);
}

static ag_status run_standard(call *c)
{
    request r = {0};
    TRY(read_request(c, 0, &r));
    return draw(c, &r, c->out);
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
    TRY(draw(c, &r, &drawn));
    lazy *x = lazy_adopt(g, AG_OK, &drawn),
         *start = x ? lazy_cast(g, parameters[0], x->dtype) : NULL;
    lazy *scale = x ? lazy_cast(g, parameters[1], x->dtype) : NULL;
    if (c->function->variant == UNIFORM)
        scale = APPLY(SUBTRACT, scale, start);
    x = APPLY(ADD, start, APPLY(MULTIPLY, scale, x));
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
    return ag_random_integers(call_queue(c), &low, is_open ? NULL : &high, r.dtype, r.shape.count,
                              r.shape.items, &r.options, c->out);
}

#define DRAW "size? dtype? * seed? stream? offset?"

const function random_functions[] = {
    {"random", DRAW, run_standard, AS_FUNCTION, UNIFORM},
    {"standard_normal", DRAW, run_standard, AS_FUNCTION, NORMAL},
    {"uniform", "low? high? " DRAW, run_scaled, AS_FUNCTION, UNIFORM},
    {"normal", "loc? scale? " DRAW, run_scaled, AS_FUNCTION, NORMAL},
    {"integers|randint", "low high? " DRAW, run_integers, AS_FUNCTION, 0},
    {0},
};
