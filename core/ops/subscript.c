/* x[...] in text: NumPy's indexing of arrays, and Python's of tuples. Also assignment, to a
 * subscript or in place. */
#include "indexing.h"

/* Clamps to what ag_index holds, which is beyond any axis. */
static ag_status read_position(call *c, value v, int64_t *position)
{
    wide_int wide;
    TRY(value_fetch_number(c->heap, &v));
    if (!value_get_integer(&v, &wide))
        return FAIL(AG_ERR_ARGUMENT, "an index must be an integer, not %s", value_describe(&v));
    *position = wide > INT64_MAX ? INT64_MAX : wide < -INT64_MAX ? -INT64_MAX : (int64_t)wide;
    return AG_OK;
}

static ag_status read_index(call *c, const value *v, ag_index *index)
{
    *index = (ag_index)AG_ALL;
    if (v->kind == VALUE_NONE || v->kind == VALUE_ELLIPSIS) {
        index->kind = v->kind == VALUE_NONE ? AG_INDEX_NEW_AXIS : AG_INDEX_ELLIPSIS;
        return AG_OK;
    }
    if (v->kind != VALUE_SLICE) {
        index->kind = AG_INDEX_AT;
        return read_position(c, *v, &index->start);
    }
    int64_t *parts[] = {&index->start, &index->stop, &index->step};
    for (int i = 0; i < 3; i++)
        if (v->sequence->items[i].kind != VALUE_NONE)
            TRY(read_position(c, v->sequence->items[i], parts[i]));
    return index->step ? AG_OK : FAIL(AG_ERR_ARGUMENT, "a slice's step cannot be zero");
}

/* Where a slice starts or stops among `count` items; -1 is before the first. */
static int64_t clamp_bound(int64_t bound, int64_t count, bool backward, int64_t otherwise)
{
    if (bound == AG_OPEN)
        return otherwise;
    int64_t low = -backward, high = count - backward;
    bound += bound < 0 ? count : 0;
    return bound < low ? low : bound > high ? high : bound;
}

static ag_status slice_tuple(call *c, const sequence *tuple, const ag_index *index)
{
    bool backward = index->step < 0;
    int count = tuple->count;
    int64_t start = clamp_bound(index->start, count, backward, backward ? count - 1 : 0);
    int64_t stop = clamp_bound(index->stop, count, backward, backward ? -1 : count);
    int64_t reach = backward ? start - stop : stop - start;
    int64_t stride = backward ? -index->step : index->step;
    sequence *part;
    TRY(sequence_new(c->heap, reach > 0 ? (reach - 1) / stride + 1 : 0, &part));
    for (int i = 0; i < part->count; i++)
        part->items[i] = tuple->items[start + i * index->step];
    return sequence_seal(part, VALUE_TUPLE, &c->result);
}

static ag_status index_tuple(call *c, const sequence *tuple)
{
    ag_index index;
    value_kind kind = c->args[1]->kind;
    if (kind == VALUE_TUPLE || kind == VALUE_NONE || kind == VALUE_ELLIPSIS)
        return FAIL(AG_ERR_ARGUMENT, "a tuple takes one integer or one slice as its index");
    TRY(read_index(c, c->args[1], &index));
    if (index.kind == AG_INDEX_RANGE)
        return slice_tuple(c, tuple, &index);
    if (index.start < -tuple->count || index.start >= tuple->count)
        return FAIL(AG_ERR_SHAPE, "index %lld is out of range for a tuple of length %d",
                    (long long)index.start, tuple->count);
    c->result = tuple->items[index.start + (index.start < 0 ? tuple->count : 0)];
    return AG_OK;
}

/* A 0-d integer stands for its value, and so gives a view. */
static bool is_array_index(const value *v)
{
    if (v->kind == VALUE_ARRAY)
        return v->array->ndim > 0 || v->array->dtype == AG_BOOL;
    return value_is_sequence(v) || (v->kind == VALUE_NUMBER && v->number.kind == AG_NUMBER_BOOL);
}

/* What the second argument picks from x. */
static ag_status read_subscript(call *c, lazy *x, ag_take_mode mode, selection *s)
{
    const value *given = c->args[1];
    int count = 1;
    if (given->kind == VALUE_TUPLE) {
        count = given->sequence->count;
        given = given->sequence->items;
    }
    if (count > MAX_INDICES)
        return FAIL(AG_ERR_SHAPE, "too many indices: an array has at most %d axes", AG_MAX_DIMS);
    ag_subscript items[MAX_INDICES];
    for (int i = 0; i < count; i++) {
        items[i].array = NULL;
        TRY(is_array_index(&given[i]) ? value_get_array(c->heap, &given[i], &items[i].array)
                                      : read_index(c, &given[i], &items[i].index));
    }
    return selection_of(call_graph(c), x, count, items, mode, s);
}

static ag_status run_subscript(call *c)
{
    if (c->args[0]->kind == VALUE_TUPLE)
        return index_tuple(c, c->args[0]->sequence);
    graph *g = call_graph(c);
    lazy *x;
    selection s;
    TRY(arg_array(c, 0, &x));
    TRY(read_subscript(c, x, AG_TAKE_RAISE, &s));
    if (s.count > 0)
        return call_return(c, selection_read(g, s));
    /* As in NumPy, one element keeps its value when the array changes. */
    return call_return(c, s.view->ndim == 0 && c->text_assigns ? lazy_copy(g, s.view) : s.view);
}

/* How a value is assigned: by `=`, or as the result of `+=` and its kin. */
enum { PLAINLY, AUGMENTED };

static ag_status assign(call *c, selection to, const value *v)
{
    graph *g = call_graph(c);
    lazy *from, *view = to.view;
    TRY(value_to_operand(c->heap, v, &from));
    if (c->function->variant == AUGMENTED) {
        TRY(check_assignment(view, from, view->ndim > 0));
        if (to.count == 0)
            from = lazy_broadcast(g, lazy_cast(g, from, view->dtype), view->ndim, view->shape);
    }
    return selection_write(g, to, from, AG_UPDATE_ASSIGN);
}

static ag_status run_assign_subscript(call *c)
{
    lazy *x;
    selection s;
    TRY(arg_target(c, &x));
    TRY(read_subscript(c, x, AG_TAKE_RAISE, &s));
    return assign(c, s, c->args[2]);
}

enum { SUBTRACTS = AG_UPDATE_MAXIMUM + 1 };

static ag_status run_at(call *c)
{
    graph *g = call_graph(c);
    lazy *x, *values;
    selection s;
    ag_take_mode mode;
    TRY(arg_target(c, &x));
    TRY(arg_operand(c, 2, &values));
    TRY(arg_take_mode(c, 3, &mode));
    TRY(read_subscript(c, x, mode, &s));
    if (c->function->variant != SUBTRACTS)
        return selection_write(g, s, values, c->function->variant);
    TRY(check_assignment(x, values, true));
    return selection_write(g, s, APPLY1(NEGATIVE, lazy_cast(g, values, x->dtype)), AG_UPDATE_ADD);
}

/* The end of `x += y`. Numbers and 0-d arrays, like NumPy's scalars, are replaced instead. */
static ag_status run_assign_name(call *c)
{
    const value *x = c->args[0];
    bool is_in_place = x->kind == VALUE_ARRAY && x->array->ndim > 0;
    c->result = is_in_place ? *x : *c->args[1];
    return is_in_place ? assign(c, (selection){.view = x->array}, c->args[1]) : AG_OK;
}

#define AT(name, help, update)                                                                     \
    {                                                                                              \
        name ".at(a indices b * mode?): " help, run_at, AS_FUNCTION | MAKES_VIEW | ASSIGNS, update \
    }

const function at_functions[] = {
    AT("add", "a[indices] += b, once for each time that an index occurs", AG_UPDATE_ADD),
    AT("subtract", "As add.at, for a[indices] -= b", SUBTRACTS),
    AT("multiply", "As add.at, for a[indices] *= b", AG_UPDATE_MULTIPLY),
    AT("minimum", "Lowers a[indices] to the least b of each index", AG_UPDATE_MINIMUM),
    AT("maximum", "Raises a[indices] to the greatest b of each index", AG_UPDATE_MAXIMUM),
    {0},
};

const function subscript_functions[] = {
    {"[(x index): x[index]", run_subscript, AS_INFIX | MAKES_VIEW, 0},
    {"[]=(x index value): x[index] = value", run_assign_subscript, AS_INFIX | MAKES_VIEW, PLAINLY},
    {"[]+=(x index value): Stores the result of x[index] += y, or its kin", run_assign_subscript,
     AS_INFIX | MAKES_VIEW, AUGMENTED},
    {"+=(x value): Stores the result of x += y, or its kin", run_assign_name, AS_INFIX | MAKES_VIEW,
     AUGMENTED},
    {0},
};
