/* NumPy's typing of elementwise operations: each is lowered to casts and nodes that plugins have.
 */
#include "compose.h"

#include "core/graph/repeat.h"
#include "core/runtime/queue.h"
#include "core/shared/properties.h"

/* The classes of operations.h. The half types count as real. */
enum type_class {
    TYPES_BOOL = 1,
    TYPES_INTEGER = 2,
    TYPES_REAL = 4,
    TYPES_COMPLEX = 8,
    NATIVE_HALF = 16,
    TYPES_BITS = TYPES_BOOL | TYPES_INTEGER,
    TYPES_INEXACT = TYPES_REAL | TYPES_COMPLEX,
    TYPES_ORDERED = TYPES_INTEGER | TYPES_REAL,
    TYPES_FLOAT = TYPES_REAL | NATIVE_HALF,
    TYPES_NUMERIC = TYPES_ORDERED | TYPES_COMPLEX,
    TYPES_ANY = TYPES_NUMERIC | TYPES_BOOL,
};

typedef struct operation {
    char name[16];
    int arity;
    enum type_class types;
    enum { RESULT_SAME, RESULT_BOOL, RESULT_PART } result;
    enum { OTHERS_WIDEN, OTHERS_NO_BOOL, OTHERS_KEEP, OTHERS_ZERO, OTHERS_TRUTH } others;
} operation;

#define ROW(ID, name, arity, types, result, others)                                                \
    [AG_OP_##ID] = {#name, arity, TYPES_##types, RESULT_##result, OTHERS_##others},
static const operation operations[] = {AG_OPERATIONS(ROW)};
#undef ROW

static enum type_class class_of(ag_dtype dtype)
{
    if (dtype_is_inexact(dtype))
        return dtype_is_complex(dtype) ? TYPES_COMPLEX : TYPES_REAL;
    return dtype == AG_BOOL ? TYPES_BOOL : TYPES_INTEGER;
}

/* A weak number changes an array's type only where it is of a higher class. */
static ag_dtype promote_with_weak(ag_dtype strong, ag_dtype weak)
{
    if (class_of(weak) <= class_of(strong))
        return strong;
    return dtype_is_inexact(strong) ? dtype_promote(strong, AG_C64) : weak;
}

static ag_dtype common_type(lazy *a, lazy *b)
{
    if (a->is_weak == b->is_weak)
        return dtype_promote(a->dtype, b->dtype);
    return a->is_weak ? promote_with_weak(b->dtype, a->dtype)
                      : promote_with_weak(a->dtype, b->dtype);
}

/* The type that a function with no integer form computes integers in. */
static ag_dtype float_type(ag_op op, lazy *a, lazy *b, ag_dtype common)
{
    if (op == AG_OP_DIVIDE)
        return AG_F64;
    if (a->is_weak || b->is_weak)
        return dtype_promote(common, AG_F16);
    return dtype_promote(dtype_promote(a->dtype, AG_F16), dtype_promote(b->dtype, AG_F16));
}

static ag_dtype result_type(const operation *o, ag_dtype computed)
{
    if (o->result == RESULT_BOOL)
        return AG_BOOL;
    return o->result == RESULT_PART ? dtype_part(computed) : computed;
}

ag_dtype native_result_type(ag_op op, ag_dtype dtype)
{
    const operation *o = &operations[op];
    bool is_native = o->types & (dtype_is_half(dtype) ? NATIVE_HALF : class_of(dtype));
    return is_native ? result_type(o, dtype) : AG_DTYPE_DEFAULT;
}

static lazy *apply_in(graph *g, ag_op op, ag_dtype dtype, lazy *a, lazy *b)
{
    const operation *o = &operations[op];
    dtype = dtype_on_device(g->queue->context.info, dtype);
    bool widens = dtype_is_half(dtype) && !(o->types & NATIVE_HALF);
    ag_dtype computed = widens ? AG_F32 : dtype;
    lazy *first = lazy_cast(g, lazy_cast(g, a, dtype), computed), *second = NULL;
    if (o->arity == 2)
        second = b == a ? first : lazy_cast(g, lazy_cast(g, b, dtype), computed);
    lazy *value = lazy_map(g, op, result_type(o, computed), first, second, NULL);
    return widens && o->result != RESULT_BOOL ? lazy_cast(g, value, dtype) : value;
}

/* The work then depends on the number, as it does on a shape. */
static bool is_out_of_range(graph *g, lazy *x, ag_dtype dtype)
{
    if (!x->is_weak || number_fits(&x->number, dtype))
        return false;
    formulas_pin(graph_formulas(g), x->formula);
    return true;
}

/* Integers compare exactly, even where no integer type holds both. */
static lazy *compare_integers(graph *g, ag_op op, lazy *a, lazy *b)
{
    ag_dtype common = common_type(a, b);
    if (is_out_of_range(g, a, common) || is_out_of_range(g, b, common))
        common = dtype_promote(a->dtype, b->dtype);
    if (dtype_is_integer(common))
        return apply_in(g, op, common, a, b);

    bool a_is_signed = a->dtype != AG_U64;
    lazy *zero = lazy_fill(g, number_int(0), AG_I64, 0, NULL);
    lazy *value = lazy_cast(g, a_is_signed ? a : b, AG_I64);
    lazy *if_negative =
        apply_in(g, op, AG_I64, a_is_signed ? value : zero, a_is_signed ? zero : value);
    lazy *otherwise = apply_in(g, op, AG_U64, a_is_signed ? value : a, a_is_signed ? b : value);
    return lazy_where(g, apply_in(g, AG_OP_LESS, AG_I64, value, zero), if_negative, otherwise);
}

static lazy *refuse(graph *g, const operation *o, lazy *a, lazy *b)
{
    const char *hint = o->others == OTHERS_NO_BOOL ? ": use a logical function, or cast" : "";
    if (a->dtype == b->dtype)
        graph_check(g, FAIL(AG_ERR_TYPE, "%s is not defined for %s%s", o->name,
                            ag_type(a->dtype)->name, hint));
    else
        graph_check(g, FAIL(AG_ERR_TYPE, "%s is not defined for %s and %s", o->name,
                            ag_type(a->dtype)->name, ag_type(b->dtype)->name));
    return NULL;
}

lazy *lazy_apply(graph *g, ag_op op, lazy *a, lazy *b)
{
    const operation *o = &operations[op];
    if (o->arity == 1)
        b = a;
    if (!a || !b)
        return NULL;
    if (o->others == OTHERS_TRUTH)
        return apply_in(g, op, AG_BOOL, a, b);
    if (operation_is(op, FAMILY_COMPARISON) && dtype_is_integer(a->dtype) &&
        dtype_is_integer(b->dtype))
        return compare_integers(g, op, a, b);

    ag_dtype common = common_type(a, b);
    if (o->types & class_of(common))
        return apply_in(g, op, common, a, b);
    if (dtype_is_complex(common) || o->others == OTHERS_NO_BOOL)
        return refuse(g, o, a, b);
    if (o->others == OTHERS_ZERO)
        return lazy_fill(g, number_int(0), common, a->ndim, a->shape);
    /* NumPy rounds bool, alone, as a float. */
    if (o->others == OTHERS_KEEP && !(op == AG_OP_ROUND && common == AG_BOOL))
        return lazy_cast(g, a, common);
    if (common == AG_BOOL && o->types & TYPES_INTEGER)
        return apply_in(g, op, AG_I8, a, b);
    if (o->types & TYPES_REAL)
        return apply_in(g, op, float_type(op, a, b, common), a, b);
    return refuse(g, o, a, b);
}

lazy *lazy_where(graph *g, lazy *condition, lazy *a, lazy *b)
{
    if (!a || !b)
        return NULL;
    ag_dtype dtype = dtype_on_device(g->queue->context.info, common_type(a, b));
    condition = lazy_cast(g, condition, AG_BOOL);
    a = lazy_cast(g, a, dtype);
    b = lazy_cast(g, b, dtype);
    return lazy_map(g, AG_OP_WHERE, dtype, condition, a, b);
}

lazy *lazy_angle(graph *g, lazy *x)
{
    if (x && !dtype_is_complex(x->dtype))
        return lazy_apply(g, AG_OP_ARCTAN2, lazy_number(g, number_int(0)), x);
    lazy *imag = lazy_apply(g, AG_OP_IMAG, x, NULL);
    return lazy_apply(g, AG_OP_ARCTAN2, imag, lazy_apply(g, AG_OP_REAL, x, NULL));
}

lazy *lazy_complex(graph *g, lazy *real, lazy *imag)
{
    return APPLY(ADD, real, APPLY(MULTIPLY, imag, lazy_number(g, *AG_COMPLEX_VALUE(0, 1))));
}

ag_dtype in_double(const graph *g, ag_dtype dtype)
{
    return dtype_on_device(g->queue->context.info, dtype_is_complex(dtype) ? AG_C128 : AG_F64);
}

ag_dtype inexact_type(const graph *g, ag_dtype dtype)
{
    return dtype_is_inexact(dtype) ? dtype : in_double(g, dtype);
}

lazy *as_inexact(graph *g, lazy *x)
{
    return x && !dtype_is_inexact(x->dtype) ? lazy_cast(g, x, in_double(g, x->dtype)) : x;
}

lazy *lazy_clip(graph *g, lazy *x, lazy *min, lazy *max)
{
    if (!x || g->status != AG_OK)
        return NULL;
    /* A bound beyond the range of an integer type clips nothing. */
    if (min && is_out_of_range(g, min, x->dtype) && number_real_part(&min->number) < 0)
        min = NULL;
    if (max && is_out_of_range(g, max, x->dtype) && number_real_part(&max->number) > 0)
        max = NULL;
    x = lazy_cast(g, x, x->dtype);
    /* So that a weak `min` is rounded once, to the type of all three. */
    if (x && min && max)
        x = lazy_cast(g, x, dtype_on_device(g->queue->context.info, common_type(x, max)));
    if (min)
        x = lazy_apply(g, AG_OP_MAXIMUM, x, min);
    return max ? lazy_apply(g, AG_OP_MINIMUM, x, max) : x;
}
