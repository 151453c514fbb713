/* x[...]: NumPy's indexing of arrays, with at most one array of indices, and Python's of tuples.
 * Also assignment, to a subscript or in place. */
#include "table/call.h"

/* Every axis indexed, as many added, and an ellipsis. */
enum { MAX_INDICES = 2 * AG_MAX_DIMS + 1 };

/* Clamps to what ag_index holds, which is beyond any axis. */
static ag_status read_position(call *c, value v, int64_t *position)
{
    wide_int wide;
    TRY(value_fetch_number(c->heap, &v));
    if (v.kind == VALUE_ARRAY || value_is_sequence(&v))
        return FAIL(AG_ERR_UNSUPPORTED, "one array or list may index an array, beside slices: use "
                                        "take or take_along_axis");
    if (!value_get_integer(&v, &wide))
        return FAIL(AG_ERR_ARGUMENT, "an index must be an integer, not %s", value_describe(&v));
    *position = wide > INT64_MAX ? INT64_MAX : wide < -INT64_MAX ? -INT64_MAX : (int64_t)wide;
    return AG_OK;
}

static ag_status refuse_mask(void)
{
    return FAIL(AG_ERR_UNSUPPORTED, "indexing by a mask is not supported: use where(mask, a, b)");
}

static ag_status read_index(call *c, const value *v, ag_index *index)
{
    *index = (ag_index)AG_ALL;
    if (v->kind == VALUE_NONE || v->kind == VALUE_ELLIPSIS) {
        index->kind = v->kind == VALUE_NONE ? AG_INDEX_NEW_AXIS : AG_INDEX_ELLIPSIS;
        return AG_OK;
    }
    if ((v->kind == VALUE_NUMBER && v->number.kind == AG_NUMBER_BOOL) ||
        (v->kind == VALUE_ARRAY && v->array->dtype == AG_BOOL))
        return refuse_mask();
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

static bool is_array_index(const value *v)
{
    return value_is_sequence(v) || (v->kind == VALUE_ARRAY && v->array->ndim > 0);
}

/* Takes the view's axis that stands for indices[place]. Where an integer stands apart from that,
 * NumPy would move the new axes to the front. */
static ag_status take_indexed(call *c, lazy *view, int count, const ag_index *indices, int place,
                              const ag_array *chosen)
{
    int before = 0, after = 0;
    bool counts_back = false, is_apart = false;
    for (int step = -1; step <= 1; step += 2) {
        bool has_gap = false;
        for (int i = place + step; i >= 0 && i < count; i += step) {
            bool is_integer = indices[i].kind == AG_INDEX_AT;
            is_apart |= has_gap && is_integer;
            has_gap |= !is_integer;
            counts_back |= step < 0 && indices[i].kind == AG_INDEX_ELLIPSIS;
            *(step < 0 ? &before : &after) += !is_integer;
        }
    }
    const ag_take_options *options =
        AG_OPTIONS(ag_take_options, AG_AXIS(counts_back ? -1 - after : before));
    if (is_apart)
        return FAIL(AG_ERR_UNSUPPORTED,
                    "an array index cannot stand apart from an integer one: index in two steps");
    return ag_take(view, chosen, options, c->out);
}

/* A subscript's items. An array among them stands as a whole axis. */
typedef struct subscript {
    int count;
    ag_index indices[MAX_INDICES];
    int place; /* of that array, or -1 */
    const value *items;
} subscript;

static ag_status read_subscript(call *c, subscript *s)
{
    s->items = c->args[1];
    s->count = 1;
    s->place = -1;
    if (s->items->kind == VALUE_TUPLE) {
        s->count = s->items->sequence->count;
        s->items = s->items->sequence->items;
    }
    if (s->count > MAX_INDICES)
        return FAIL(AG_ERR_SHAPE, "too many indices: an array has at most %d axes", AG_MAX_DIMS);
    for (int i = 0; i < s->count; i++) {
        s->indices[i] = (ag_index)AG_ALL;
        if (s->place < 0 && is_array_index(&s->items[i]))
            s->place = i;
        else
            TRY(read_index(c, &s->items[i], &s->indices[i]));
    }
    return AG_OK;
}

static lazy *view_subscript(call *c, const subscript *s)
{
    lazy *x;
    ag_array *view;
    graph *g = call_graph(c);
    return graph_check(g, arg_array(c, 0, &x))
               ? lazy_adopt(g, ag_slice(x, s->count, s->indices, &view), &view)
               : NULL;
}

static ag_status run_subscript(call *c)
{
    if (c->args[0]->kind == VALUE_TUPLE)
        return index_tuple(c, c->args[0]->sequence);
    subscript s;
    TRY(read_subscript(c, &s));
    lazy *view = view_subscript(c, &s), *chosen;
    if (!view || s.place < 0) {
        /* As in NumPy, one element keeps its value when the array changes. */
        bool is_element = view && view->ndim == 0 && c->text_assigns;
        return call_return(c, is_element ? lazy_copy(call_graph(c), view) : view);
    }
    TRY(value_get_array(c->heap, &s.items[s.place], &chosen));
    if (chosen->dtype == AG_BOOL)
        return refuse_mask();
    return take_indexed(c, view, s.count, s.indices, s.place, chosen);
}

/* How a value is assigned: by `=`, or as the result of `+=` and its kin. */
enum { PLAINLY, AUGMENTED };

static ag_status check_assignment(lazy *to, lazy *from, int manner)
{
    if (array_check_writable(to) != AG_OK)
        return FAIL(
            AG_ERR_ARGUMENT,
            "this cannot be assigned to: it is broadcast, a view of windows, or the real or "
            "imaginary part of an array. Assign to a copy of it");
    bool drops_imaginary = dtype_is_complex(from->dtype) && !dtype_is_complex(to->dtype);
    if (drops_imaginary ||
        (manner == AUGMENTED && to->ndim && !dtype_casts_within_kind(from->dtype, to->dtype)))
        return FAIL(AG_ERR_TYPE, "the value is %s, but the array is %s: cast one with astype",
                    ag_type(from->dtype)->name, ag_type(to->dtype)->name);
    return AG_OK;
}

static ag_status assign(call *c, lazy *to, const value *v)
{
    graph *g = call_graph(c);
    lazy *from;
    TRY(value_to_operand(c->heap, v, &from));
    TRY(check_assignment(to, from, c->function->variant));
    from = lazy_cast(g, from, to->dtype);
    while (c->function->variant == PLAINLY && from && from->ndim > to->ndim && from->shape[0] == 1)
        from = at_index(g, from, 0, 0);
    return graph_assign(g, to, lazy_broadcast(g, from, to->ndim, to->shape));
}

static ag_status run_assign_subscript(call *c)
{
    if (c->args[0]->kind != VALUE_ARRAY)
        return FAIL(AG_ERR_TYPE, "only an array's elements can be assigned to, and this is %s",
                    value_describe(c->args[0]));
    subscript s;
    TRY(read_subscript(c, &s));
    if (s.place >= 0)
        return FAIL(AG_ERR_UNSUPPORTED, "assigning through an array of indices or a mask is not "
                                        "supported: use where(mask, a, b)");
    lazy *to = view_subscript(c, &s);
    c->result = *c->args[0];
    return to ? assign(c, to, c->args[2]) : call_graph(c)->status;
}

/* The end of `x += y`. Numbers and 0-d arrays, like NumPy's scalars, are replaced instead. */
static ag_status run_assign_name(call *c)
{
    const value *x = c->args[0];
    bool is_in_place = x->kind == VALUE_ARRAY && x->array->ndim > 0;
    c->result = is_in_place ? *x : *c->args[1];
    return is_in_place ? assign(c, x->array, c->args[1]) : AG_OK;
}

const function subscript_functions[] = {
    {"[(x index): x[index]", run_subscript, AS_INFIX | MAKES_VIEW, 0},
    {"[]=(x index value): x[index] = value", run_assign_subscript, AS_INFIX | MAKES_VIEW, PLAINLY},
    {"[]+=(x index value): Stores the result of x[index] += y, or its kin", run_assign_subscript,
     AS_INFIX | MAKES_VIEW, AUGMENTED},
    {"+=(x value): Stores the result of x += y, or its kin", run_assign_name, AS_INFIX | MAKES_VIEW,
     AUGMENTED},
    {0},
};
