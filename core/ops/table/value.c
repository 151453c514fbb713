#include "value.h"

#include <anygpu/anygpu.h>
#include <stdlib.h>
#include <string.h>

void heap_begin(heap *h, ag_queue *queue)
{
    graph_begin(&h->graph, queue);
    h->newest = NULL;
    h->item_count = 0;
}

void heap_free(heap *h)
{
    while (h->newest) {
        sequence *older = h->newest->older;
        free(h->newest);
        h->newest = older;
    }
}

static bool has_items(const value *v)
{
    return value_is_sequence(v) || v->kind == VALUE_SLICE;
}

void value_retain(const value *v)
{
    if (v->kind == VALUE_ARRAY)
        ag_array_retain((ag_array *)v->array);
    if (!has_items(v) || !v->sequence->holds_arrays || ((sequence *)v->sequence)->holders++)
        return;
    for (int i = 0; i < v->sequence->count; i++)
        value_retain(&v->sequence->items[i]);
}

void value_release(const value *v)
{
    if (v->kind == VALUE_ARRAY)
        ag_array_release((ag_array *)v->array);
    if (!has_items(v) || !v->sequence->holds_arrays || --((sequence *)v->sequence)->holders)
        return;
    for (int i = 0; i < v->sequence->count; i++)
        value_release(&v->sequence->items[i]);
}

value value_of_integer(wide_int integer)
{
    if (integer < INT64_MIN || integer > UINT64_MAX)
        return (value){.kind = VALUE_WIDE, .wide = integer};
    ag_number number = number_int((int64_t)integer);
    if (integer > INT64_MAX)
        number.kind = AG_NUMBER_UINT;
    return value_of_number(number);
}

bool value_get_integer(const value *v, wide_int *integer)
{
    if (v->kind == VALUE_WIDE)
        *integer = v->wide;
    else if (v->kind != VALUE_NUMBER || !number_is_whole(&v->number))
        return false;
    else
        *integer = number_wide_value(&v->number);
    return true;
}

const char *value_describe(const value *v)
{
    static const char *const numbers[] = {
        [AG_NUMBER_INT] = "an integer",
        [AG_NUMBER_UINT] = "an integer",
        [AG_NUMBER_BOOL] = "a bool",
        [AG_NUMBER_REAL] = "a float",
        [AG_NUMBER_COMPLEX] = "a complex number",
    };
    static const char *const others[] = {
        [VALUE_ABSENT] = "nothing",  [VALUE_NONE] = "None",
        [VALUE_ELLIPSIS] = "`...`",  [VALUE_WIDE] = "an integer beyond 64 bits",
        [VALUE_ARRAY] = "an array",  [VALUE_DTYPE] = "a dtype",
        [VALUE_STRING] = "a string", [VALUE_TUPLE] = "a tuple",
        [VALUE_LIST] = "a list",     [VALUE_SLICE] = "a slice",
    };
    return v->kind == VALUE_NUMBER ? numbers[v->number.kind] : others[v->kind];
}

static ag_dtype default_on_device(const heap *h, ag_dtype dtype)
{
    return dtype_on_device(ag_queue_device(h->graph.queue), dtype);
}

/* Why a lazy function returned NULL. Spelled out, so that compilers see that it is a failure. */
static ag_status failure(const heap *h)
{
    return h->graph.status != AG_OK ? h->graph.status : AG_ERR_ARGUMENT;
}

ag_status value_of_lazy(heap *h, lazy *x, value *result)
{
    if (x && x->is_weak)
        x = lazy_cast(&h->graph, x, x->dtype);
    if (!x)
        return failure(h);
    *result = (value){.kind = VALUE_ARRAY, .array = x};
    return AG_OK;
}

ag_status value_adopt(heap *h, ag_array *x, value *result)
{
    return value_of_lazy(h, lazy_adopt(&h->graph, AG_OK, &x), result);
}

static ag_status too_many_items(void)
{
    return FAIL(AG_ERR_ARGUMENT, "a text's tuples and lists may hold at most %d items in all",
                MAX_SEQUENCE_ITEMS);
}

ag_status sequence_new(heap *h, int64_t count, sequence **made)
{
    if (count > MAX_SEQUENCE_ITEMS - h->item_count)
        return too_many_items();
    h->item_count += (int)count;
    sequence *s = malloc(sizeof *s + count * sizeof(value));
    if (!s)
        return FAIL_NO_MEMORY();
    *s = (sequence){.older = h->newest, .count = (int)count, .depth = 1, .total = (int)count};
    *made = h->newest = s;
    return AG_OK;
}

ag_status sequence_seal(sequence *made, value_kind kind, value *result)
{
    for (int i = 0; i < made->count; i++) {
        const value *item = &made->items[i];
        made->holds_arrays |= item->kind == VALUE_ARRAY;
        if (!has_items(item))
            continue;
        const sequence *inner = item->sequence;
        made->holds_arrays |= inner->holds_arrays;
        made->depth = inner->depth < made->depth ? made->depth : inner->depth + 1;
        made->total += inner->total;
        if (made->total > MAX_SEQUENCE_ITEMS)
            return too_many_items();
    }
    if (made->depth > MAX_SEQUENCE_DEPTH)
        return FAIL(AG_ERR_ARGUMENT, "tuples and lists may nest at most %d deep",
                    MAX_SEQUENCE_DEPTH);
    *result = (value){.kind = kind, .sequence = made};
    return AG_OK;
}

static ag_status not_an_array(const value *v)
{
    if (v->kind == VALUE_WIDE)
        return FAIL(AG_ERR_ARGUMENT, "the integer %.6g does not fit in 64 bits; make it a float",
                    (double)v->wide);
    return FAIL(AG_ERR_ARGUMENT, "expected an array or a number, not %s", value_describe(v));
}

/* Nested sequences of plain numbers, on their way to the device. */
typedef struct literal {
    int ndim;
    int64_t shape[AG_MAX_DIMS];
    ag_dtype dtype; /* that holds all the numbers seen */
    char *next;     /* where the next element goes; NULL while only the type is sought */
} literal;

static ag_status literal_add_number(literal *l, const value *v)
{
    if (v->kind != VALUE_NUMBER)
        return not_an_array(v);
    if (!l->next) {
        ag_dtype dtype = number_dtype(&v->number);
        l->dtype = l->dtype ? dtype_promote(l->dtype, dtype) : dtype;
        return AG_OK;
    }
    ag_scalar scalar;
    TRY(number_to_scalar(&v->number, l->dtype, &scalar));
    l->next = mempcpy(l->next, &scalar, ag_dtype_size(l->dtype));
    return AG_OK;
}

static ag_status literal_walk(literal *l, const value *v, int axis)
{
    bool is_row = value_is_sequence(v);
    if (is_row != (axis < l->ndim) || (is_row && v->sequence->count != l->shape[axis]))
        return FAIL(AG_ERR_SHAPE, "the rows of this list differ in length or depth");
    if (!is_row)
        return literal_add_number(l, v);
    for (int i = 0; i < v->sequence->count; i++)
        TRY(literal_walk(l, &v->sequence->items[i], axis + 1));
    return AG_OK;
}

static ag_status upload_numbers(heap *h, const value *v, ag_dtype dtype, ag_array **array)
{
    literal l = {0};
    for (const value *first = v; value_is_sequence(first); first = first->sequence->items) {
        if (l.ndim == AG_MAX_DIMS)
            return FAIL(AG_ERR_SHAPE, "an array has at most %d axes", AG_MAX_DIMS);
        l.shape[l.ndim++] = first->sequence->count;
        if (first->sequence->count == 0)
            break;
    }
    TRY(literal_walk(&l, v, 0));
    l.dtype = dtype ? dtype : default_on_device(h, l.dtype ? l.dtype : AG_F64);

    size_t bytes = shape_size(l.ndim, l.shape) * ag_dtype_size(l.dtype);
    char *data = l.next = malloc(bytes + 1);
    ag_status status = data ? literal_walk(&l, v, 0) : FAIL_NO_MEMORY();
    if (status == AG_OK)
        status = ag_upload(h->graph.queue, data, bytes, l.dtype, l.ndim, l.shape, array);
    free(data);
    return status;
}

static ag_status stack_items(heap *h, const sequence *s, ag_dtype dtype, ag_array **array)
{
    const ag_array **rows = malloc(s->count * sizeof *rows);
    ag_status status = rows ? AG_OK : FAIL_NO_MEMORY();
    for (int i = 0; i < s->count && status == AG_OK; i++) {
        value row = {0};
        status = value_to_array(h, &s->items[i], dtype, &row);
        rows[i] = row.array;
    }
    if (status == AG_OK)
        status = ag_stack(s->count, rows, 0, array);
    free(rows);
    return status;
}

ag_status value_to_array(heap *h, const value *v, ag_dtype dtype, value *result)
{
    if (value_is_sequence(v)) {
        ag_array *array = NULL;
        TRY(v->sequence->holds_arrays ? stack_items(h, v->sequence, dtype, &array)
                                      : upload_numbers(h, v, dtype, &array));
        return value_adopt(h, array, result);
    }
    if (v->kind == VALUE_ARRAY && (!dtype || dtype == v->array->dtype)) {
        *result = *v;
        return AG_OK;
    }
    lazy *x = NULL;
    TRY(value_to_operand(h, v, &x));
    return value_of_lazy(h, dtype ? lazy_cast(&h->graph, x, dtype) : x, result);
}

ag_status value_to_operand(heap *h, const value *v, lazy **x)
{
    value array;
    if (value_is_sequence(v)) {
        TRY(value_to_array(h, v, AG_DTYPE_DEFAULT, &array));
        v = &array;
    }
    if (v->kind != VALUE_ARRAY && v->kind != VALUE_NUMBER)
        return not_an_array(v);
    *x = v->kind == VALUE_ARRAY ? v->array
         : v->is_literal        ? lazy_number(&h->graph, v->number)
                                : lazy_formula(&h->graph, v->number, v->formula);
    return *x ? AG_OK : failure(h);
}

ag_status value_get_array(heap *h, const value *v, const ag_array **array)
{
    value x = {0};
    TRY(value_to_array(h, v, AG_DTYPE_DEFAULT, &x));
    *array = x.array;
    return AG_OK;
}

ag_status value_items(heap *h, const value *v, const sequence **items)
{
    if (value_is_sequence(v)) {
        *items = v->sequence;
        return AG_OK;
    }
    if (v->kind != VALUE_ARRAY || v->array->ndim == 0)
        return FAIL(AG_ERR_ARGUMENT, "expected a tuple, a list or an array with an axis, not %s",
                    v->kind == VALUE_ARRAY ? "a 0-d array" : value_describe(v));
    const ag_array *x;
    sequence *rows;
    TRY(value_get_array(h, v, &x));
    TRY(sequence_new(h, x->shape[0], &rows));
    for (int i = 0; i < rows->count; i++) {
        lazy *row = at_index(&h->graph, x, 0, i);
        TRY(value_of_lazy(h, x->ndim == 1 ? lazy_copy(&h->graph, row) : row, &rows->items[i]));
    }
    *items = rows;
    return AG_OK;
}

ag_status value_fetch_number(heap *h, value *v)
{
    if (v->kind != VALUE_ARRAY || v->array->ndim != 0)
        return AG_OK;
    char kind = ag_type(v->array->dtype)->kind;
    ag_dtype widest = kind == 'c' ? AG_C128 : kind == 'f' ? AG_F64 : kind == 'u' ? AG_U64 : AG_I64;
    widest = default_on_device(h, widest);

    ag_scalar got = {0};
    lazy *wide = lazy_cast(&h->graph, v->array, widest);
    TRY(fetch(&h->graph, wide, &got, ag_dtype_size(widest)));

    ag_number number = number_int((int64_t)got.bits[0]);
    if (dtype_is_inexact(widest)) {
        bool single = dtype_part(widest) == AG_F32;
        number = (ag_number){.kind = kind == 'c' ? AG_NUMBER_COMPLEX : AG_NUMBER_REAL,
                             .real = single ? got.f32[0] : got.f64[0],
                             .imag = single ? got.f32[1] : got.f64[1]};
    } else if (kind == 'b') {
        number.kind = AG_NUMBER_BOOL;
    } else if (kind == 'u' && number.integer < 0) {
        number.kind = AG_NUMBER_UINT;
    }
    *v = value_of_number(number);
    return AG_OK;
}
