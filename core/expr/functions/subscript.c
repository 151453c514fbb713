/* x[...]: NumPy's indexing of arrays, with at most one array of indices, and Python's of tuples. */
#include "core/expr/call.h"

/* Every axis indexed, as many added, and an ellipsis. */
enum { MAX_INDICES = 2 * AG_MAX_DIMS + 1 };

/* Clamps to what ag_index holds, which is beyond any axis. */
static ag_status read_position(call *c, value v, int64_t *position)
{
    wide_int wide;
    TRY(value_fetch_number(call_heap(c), &v));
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
    TRY(sequence_new(call_heap(c), reach > 0 ? (reach - 1) / stride + 1 : 0, &part));
    for (int i = 0; i < part->count; i++)
        part->items[i] = tuple->items[start + i * index->step];
    return sequence_seal(part, VALUE_TUPLE, &c->result);
}

static ag_status index_tuple(call *c, const sequence *tuple)
{
    ag_index index;
    if (c->args[1]->kind == VALUE_TUPLE || c->args[1]->kind < VALUE_NUMBER)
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
static ag_status take_indexed(call *c, ag_array *view, int count, const ag_index *indices,
                              int place, const ag_array *chosen)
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
    ag_status status = is_apart ? FAIL(AG_ERR_UNSUPPORTED, "an array index cannot stand apart from "
                                                           "an integer one: index in two steps")
                                : ag_take(view, chosen, options, c->out);
    ag_array_release(view);
    return status;
}

static ag_status run_subscript(call *c)
{
    if (c->args[0]->kind == VALUE_TUPLE)
        return index_tuple(c, c->args[0]->sequence);
    const value *items = c->args[1];
    int count = 1;
    if (items->kind == VALUE_TUPLE) {
        count = items->sequence->count;
        items = items->sequence->items;
    }
    if (count > MAX_INDICES)
        return FAIL(AG_ERR_SHAPE, "too many indices: an array has at most %d axes", AG_MAX_DIMS);
    ag_index indices[MAX_INDICES];
    int place = -1;
    for (int i = 0; i < count; i++) {
        indices[i] = (ag_index)AG_ALL;
        if (place < 0 && is_array_index(&items[i]))
            place = i;
        else
            TRY(read_index(c, &items[i], &indices[i]));
    }
    const ag_array *x, *chosen;
    TRY(arg_array(c, 0, &x));
    if (place < 0)
        return ag_slice(x, count, indices, &c->view);

    ag_array *view;
    TRY(value_force(call_heap(c), &items[place], &chosen));
    if (chosen->dtype == AG_BOOL)
        return refuse_mask();
    TRY(ag_slice(x, count, indices, &view));
    return take_indexed(c, view, count, indices, place, chosen);
}

const function subscript_functions[] = {
    {"[", "x index", run_subscript, AS_INFIX, 0},
    {0},
};
