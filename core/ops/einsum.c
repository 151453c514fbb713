/* einsum's notation, and the products that are said most simply in it. */
#include "contraction.h"
#include "table/call.h"

/* Labels are the capitals, the small letters, and then the axes that `...` stands for. */
enum { LETTERS = 52, LAST_UNNAMED = LETTERS + AG_MAX_DIMS - 1 };

static int label_of(char letter)
{
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A';
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + LETTERS / 2 : -1;
}

/* The subscripts of one array. */
typedef struct term {
    labelling letters;
    int ellipsis; /* how many letters come before it, or -1 */
} term;

/* Stops at a comma, an arrow or the end. */
static ag_status read_term(const char **at, const char *end, term *t)
{
    *t = (term){.ellipsis = -1};
    for (; *at < end && **at != ',' && **at != '-'; ++*at) {
        if (label_of(**at) >= 0) {
            TRY(shape_check_ndim(t->letters.ndim + 1));
            t->letters.labels[t->letters.ndim++] = (uint8_t)label_of(**at);
        } else if (t->ellipsis < 0 && end - *at >= 3 && memcmp(*at, "...", 3) == 0) {
            t->ellipsis = t->letters.ndim;
            *at += 2;
        } else if (**at != ' ') {
            return FAIL(AG_ERR_SYNTAX, "an array's subscripts are letters, and at most one `...`");
        }
    }
    return AG_OK;
}

static ag_status label_axes(const term *t, int unnamed, labelling *axes)
{
    TRY(shape_check_ndim(t->letters.ndim + unnamed));
    axes->ndim = t->letters.ndim + unnamed;
    for (int d = 0, next = 0; d < axes->ndim; d++)
        axes->labels[d] = d >= t->ellipsis && d < t->ellipsis + unnamed
                              ? LAST_UNNAMED - (t->ellipsis + unnamed - 1 - d)
                              : t->letters.labels[next++];
    return AG_OK;
}

static ag_status label_factor(const term *t, int place, factor *f, int *uses)
{
    const int unnamed = f->x->ndim - t->letters.ndim;
    if (unnamed < 0 || (unnamed > 0 && t->ellipsis < 0))
        return FAIL(AG_ERR_SHAPE, "operand %d has the shape %s, but %d subscripts", place,
                    shape_format(f->x->ndim, f->x->shape).text, t->letters.ndim);
    TRY(label_axes(t, unnamed, &f->axes));
    for (int d = 0; d < f->axes.ndim; d++) {
        uses[f->axes.labels[d]]++;
        for (int e = 0; e < d; e++)
            if (f->axes.labels[e] == f->axes.labels[d] && f->x->shape[e] != f->x->shape[d])
                return FAIL(AG_ERR_SHAPE,
                            "operand %d repeats a subscript for axes of different lengths", place);
    }
    return AG_OK;
}

/* With no arrow, the result has the letters that occur once, in their order. */
static ag_status label_result(const char *at, const char *end, int *uses, labelling *result)
{
    int unnamed = 0;
    for (int label = LETTERS; label <= LAST_UNNAMED; label++)
        unnamed += uses[label] > 0;
    term t = {0};
    const bool has_arrow = at < end;
    for (int label = 0; !has_arrow && label < LETTERS; label++)
        if (uses[label] == 1) {
            TRY(shape_check_ndim(t.letters.ndim + 1));
            t.letters.labels[t.letters.ndim++] = (uint8_t)label;
        }
    if (has_arrow && end - at >= 2 && memcmp(at, "->", 2) == 0) {
        at += 2;
        TRY(read_term(&at, end, &t));
    }
    if (at < end)
        return FAIL(AG_ERR_SYNTAX,
                    "einsum needs subscripts for each operand, and then at most one `->`");
    if (unnamed > 0 && t.ellipsis < 0)
        return FAIL(AG_ERR_SHAPE, "the result's subscripts need a `...` too");
    for (int d = 0; d < t.letters.ndim; uses[t.letters.labels[d++]] = 0)
        if (uses[t.letters.labels[d]] == 0)
            return FAIL(AG_ERR_SYNTAX,
                        "each of the result's subscripts must be an operand's, and occur once");
    return label_axes(&t, unnamed, result);
}

static ag_status read_subscripts(const char *at, const char *end, int count, factor *factors,
                                 labelling *result)
{
    int uses[MAX_LABELS] = {0};
    for (int i = 0; i < count; i++) {
        term t;
        if (i > 0 && (at == end || *at++ != ','))
            return FAIL(AG_ERR_SYNTAX, "there are %d operands, but subscripts for %d", count, i);
        TRY(read_term(&at, end, &t));
        TRY(label_factor(&t, i, &factors[i], uses));
    }
    return label_result(at, end, uses, result);
}

static ag_status check_factor_count(int count)
{
    if (count < 1 || count > MAX_FACTORS)
        return FAIL(AG_ERR_ARGUMENT, "there must be from 1 to %d operands, not %d", MAX_FACTORS,
                    count);
    return AG_OK;
}

static bool read_factors(graph *g, int count, const ag_array *const *arrays, factor *factors)
{
    for (int i = 0; i < count; i++)
        factors[i].x = lazy_array(g, arrays[i]);
    return g->status == AG_OK;
}

static lazy *lazy_einsum(graph *g, const char *subscripts, size_t length, int count,
                         const ag_array *const *arrays)
{
    factor factors[MAX_FACTORS];
    labelling result;
    if (!read_factors(g, count, arrays, factors) ||
        !graph_check(g, read_subscripts(subscripts, subscripts + length, count, factors, &result)))
        return NULL;
    return lazy_contract(g, count, factors, &result);
}

ag_status ag_einsum(const char *subscripts, int count, const ag_array *const *arrays,
                    ag_array **out)
{
    REQUIRE(subscripts);
    REQUIRE(arrays);
    TRY(check_factor_count(count));
    RETURN_BUILT(arrays[0], lazy_einsum(g, subscripts, strlen(subscripts), count, arrays), out);
}

/* Matrix i has the labels i and i + 1. */
static lazy *lazy_multi_dot(graph *g, int count, const ag_array *const *arrays)
{
    factor factors[MAX_FACTORS];
    labelling result = {0};
    if (!read_factors(g, count, arrays, factors))
        return NULL;
    for (int i = 0; i < count; i++) {
        lazy *x = arrays[i], *before = arrays[i ? i - 1 : 0];
        const bool is_end = i == 0 || i == count - 1;
        if (count < 2 || (x->ndim != 2 && (x->ndim != 1 || !is_end)) ||
            (i > 0 && before->shape[before->ndim - 1] != x->shape[0]))
            return REFUSE(AG_ERR_SHAPE,
                          "multi_dot needs a chain of matrices, which array %d of shape %s breaks",
                          i, shape_format(x->ndim, x->shape).text);
        factors[i].axes = (labelling){x->ndim, {i + (i == 0 && x->ndim == 1), i + 1}};
        if (is_end && x->ndim == 2)
            result.labels[result.ndim++] = i ? count : 0;
    }
    return lazy_contract(g, count, factors, &result);
}

ag_status ag_multi_dot(int count, const ag_array *const *arrays, ag_array **out)
{
    REQUIRE(arrays);
    TRY(check_factor_count(count));
    RETURN_BUILT(arrays[0], lazy_multi_dot(g, count, arrays), out);
}

/* Each axis of the result is a pair: a's, and then b's. */
static lazy *lazy_kron(graph *g, lazy *a, lazy *b)
{
    if (!b)
        return NULL;
    const int ndim = a->ndim > b->ndim ? a->ndim : b->ndim;
    factor factors[] = {{a, {.ndim = a->ndim}}, {b, {.ndim = b->ndim}}};
    labelling pairs = {0};
    int64_t shape[AG_MAX_DIMS] = {1, 1, 1, 1, 1, 1, 1, 1};
    for (int label = 0; label < 2 * ndim; label++) {
        factor *f = &factors[label % 2];
        const int own = label / 2 - ndim + f->x->ndim;
        if (own >= 0)
            f->axes.labels[own] = (uint8_t)label;
        if (own < 0 || f->x->shape[own] == 1)
            continue;
        if (pairs.ndim == AG_MAX_DIMS ||
            __builtin_mul_overflow(shape[label / 2], f->x->shape[own], &shape[label / 2]))
            return REFUSE(AG_ERR_SHAPE,
                          "kron takes at most %d long axes in all, and a size of 63 bits",
                          AG_MAX_DIMS);
        pairs.labels[pairs.ndim++] = (uint8_t)label;
    }
    return lazy_reshape(g, lazy_contract(g, 2, factors, &pairs), ndim, shape);
}

ag_status ag_kron(const ag_array *a, const ag_array *b, ag_array **out)
{
    RETURN_BUILT(a, lazy_kron(g, a, lazy_array(g, b)), out);
}

static lazy *lazy_vdot(graph *g, lazy *a, lazy *b)
{
    a = as_vector(g, a);
    b = as_vector(g, b);
    return CALL_PUBLIC(ag_vecdot, a, b, 0);
}

ag_status ag_vdot(const ag_array *a, const ag_array *b, ag_array **out)
{
    RETURN_BUILT(a, lazy_vdot(g, a, lazy_array(g, b)), out);
}

ag_status ag_inner(const ag_array *a, const ag_array *b, ag_array **out)
{
    REQUIRE(a);
    REQUIRE(b);
    const int last = -1;
    return a->ndim && b->ndim ? ag_tensordot(a, b, 1, &last, &last, out) : ag_multiply(a, b, out);
}

static ag_status arg_factors(call *c, int index, int *count, lazy **arrays)
{
    sequence *given;
    TRY(arg_arrays(c, index, &given));
    TRY(check_factor_count(*count = given->count));
    for (int i = 0; i < *count; i++)
        arrays[i] = given->items[i].array;
    return AG_OK;
}

/* The order is always optimised. */
static ag_status run_einsum(call *c)
{
    lazy *arrays[MAX_FACTORS];
    int count;
    if (c->args[0]->kind != VALUE_STRING)
        return FAIL_ARG(c, 0, "a string such as 'ij,jk->ik'", c->args[0]);
    const span subscripts = c->args[0]->string;
    TRY(arg_factors(c, 1, &count, arrays));
    graph *g = call_graph(c);
    return call_return(
        c, lazy_copy(g, lazy_einsum(g, subscripts.start, subscripts.length, count, arrays)));
}

static ag_status run_multi_dot(call *c)
{
    lazy *arrays[MAX_FACTORS];
    int count;
    TRY(arg_factors(c, 0, &count, arrays));
    return ag_multi_dot(count, arrays, c->out);
}

enum { KRON, VDOT, INNER };

static ag_status run_pair(call *c)
{
    const int which = c->function->variant;
    lazy *a, *b;
    TRY(arg_two_arrays(c, &a, &b));
    return (which == KRON ? ag_kron : which == VDOT ? ag_vdot : ag_inner)(a, b, c->out);
}

const function einsum_functions[] = {
    {"einsum(subscripts *operands optimize?): Sums of products, as in 'ij,jk->ik'", run_einsum,
     AS_FUNCTION | TAKES_SEVERAL, 0},
    {"multi_dot(arrays): The product of a chain of matrices, in the cheapest order", run_multi_dot,
     AS_FUNCTION | IN_NUMPY_LINALG, 0},
    {"kron(a b): The Kronecker product: a block a[i, j] * b for each element of a", run_pair,
     AS_FUNCTION, KRON},
    {"vdot(a b): sum(conj(a) * b), with both flattened", run_pair, AS_FUNCTION, VDOT},
    {"inner(a b): Sums products over the last axis of each", run_pair, AS_FUNCTION, INNER},
    {0},
};
