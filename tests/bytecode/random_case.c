#include "random_case.h"

#include "core/shared/text.h"

#include <anygpu/jobs.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { TYPES = AG_C128 - AG_BOOL + 1, MOST_AXES = 4, MOST_VALUES = 200, LINE_BYTES = 256 };

#define ROW(ID, name, arity, ...) {#name, arity},
static const struct {
    const char *name;
    int arity;
} operations[] = {AG_OPERATIONS(ROW){"where", 3}, {"astype", 1}};
#undef ROW

static const char *const names[MOST_ARRAYS] = {"v0", "v1", "v2", "v3", "v4", "v5"};

typedef struct maker {
    random_case *c;
    ag_queue *queue;
    uint64_t state;
    int ndim;
    int64_t shape[MOST_AXES];
    ag_dtype palette[3]; /* few types, so that every interpreter gets its share */
    bool has_specials;

    /* The values v0, v1... that the text may use, as 0-d arrays of their types on the CPU. */
    ag_queue *cpu;
    ag_arg values[MOST_VALUES];
    char value_names[MOST_VALUES][8];
    int value_count;
} maker;

static uint64_t next_bits(maker *m)
{
    uint64_t z = m->state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static int below(maker *m, int count)
{
    return (int)(next_bits(m) % count);
}

#define ONE_OF(m, array) (array)[below(m, ARRAY_LENGTH(array))]

static void choose_shape(maker *m)
{
    static const int extents[] = {1, 2, 3, 7, 8, 16, 33, 64, 100, 257, 1024, 4099, 70001, 262144};
    int64_t room = below(m, 4) ? 20000 : 600000;
    m->ndim = 1 + below(m, MOST_AXES);
    for (int i = 0, first = below(m, m->ndim); i < m->ndim; i++) {
        int64_t *extent = &m->shape[(first + i) % m->ndim];
        do
            *extent = ONE_OF(m, extents);
        while (*extent > room || (i == 0 && *extent < 7));
        room /= *extent;
    }
}

static double random_real(maker *m)
{
    static const double specials[] = {0,         -0.0, 1,     -1,   INFINITY,
                                      -INFINITY, NAN,  1e-40, 3e38, 1e-310};
    if (m->has_specials && below(m, 50) == 0)
        return ONE_OF(m, specials);
    double x = (double)(int64_t)next_bits(m) / 0x1p63;
    return below(m, 8) ? x : ldexp(x, below(m, 12));
}

/* Contiguous, and made on the CPU so that it costs no compile. */
static ag_array *random_array(maker *m, ag_dtype dtype, int ndim, const int64_t *shape)
{
    char kind = ag_type(dtype)->kind;
    ag_dtype wide = kind == 'c' ? AG_C128 : kind == 'f' ? AG_F64 : AG_I64;
    size_t words = kind == 'c' ? 2 : 1;
    for (int d = 0; d < ndim; d++)
        words *= shape[d];
    ag_scalar *data = malloc(words * 8 + sizeof *data);
    for (size_t i = 0; i < words; i++) {
        if (wide != AG_I64)
            data[i / 2].f64[i % 2] = random_real(m);
        else
            data[i / 2].bits[i % 2] = kind == 'b'   ? next_bits(m) & 1
                                      : below(m, 4) ? (uint64_t)(below(m, 19) - 6)
                                                    : next_bits(m) >> below(m, 64);
    }
    ag_array *uploaded = NULL, *cast = NULL, *moved = NULL;
    assert_ok(ag_upload(m->cpu, data, words * 8, wide, ndim, shape, &uploaded));
    assert_ok(ag_astype(uploaded, dtype, &cast));
    assert_ok(ag_to_queue(cast, m->queue, &moved));
    ag_array_release(uploaded);
    ag_array_release(cast);
    free(data);
    return moved;
}

/* A view of the case's shape: dense, or transposed, padded, offset, strided, flipped or broadcast.
 */
static ag_array *random_view(maker *m, ag_dtype dtype, bool may_broadcast)
{
    int axes[MOST_AXES] = {0, 1, 2, 3};
    bool is_dense = below(m, 2);
    if (!is_dense && below(m, 2)) {
        int i = below(m, m->ndim), j = below(m, m->ndim);
        axes[i] = j;
        axes[j] = i;
    }
    int64_t stored[MOST_AXES];
    ag_index slices[MOST_AXES];
    for (int d = 0; d < m->ndim; d++) {
        int64_t n = m->shape[d], padded = (n + 15) / 16 * 16;
        int way = is_dense ? 0 : below(m, 8);
        stored[axes[d]] = way == 1 ? padded : way == 2 ? n + 1 : way == 3 ? 2 * n : n;
        if (way >= 6 && may_broadcast)
            stored[axes[d]] = 1;
        int step = way == 3 ? 2 : way == 4 ? -1 : 1;
        slices[d] = (ag_index)AG_RANGE(way == 2 ? 1 : AG_OPEN, way == 1 ? n : AG_OPEN, step);
    }
    ag_array *base = random_array(m, dtype, m->ndim, stored), *turned, *view = NULL;
    assert_ok(ag_transpose(base, m->ndim, axes, &turned));
    assert_ok(ag_slice(turned, m->ndim, slices, &view));
    ag_array_release(base);
    ag_array_release(turned);
    return view;
}

/* Names the next value, unless NumPy would refuse the expression's types. */
static bool add_value(maker *m, const char *expression, bool is_stated)
{
    ag_array *typed = NULL;
    if (ag_eval(m->cpu, expression, m->value_count, m->values, &typed) != AG_OK)
        return false;
    char *name = m->value_names[m->value_count];
    snprintf(name, sizeof m->value_names[0], "v%d", m->value_count);
    m->values[m->value_count++] = (ag_arg){.name = name, .array = typed};
    if (is_stated)
        text_append(m->c->text, TEXT_BYTES, "%s = %s; ", name, expression);
    return true;
}

static void add_arrays(maker *m)
{
    random_case *c = m->c;
    c->arg_count = 2 + below(m, MOST_ARRAYS - 1);
    for (int i = 0; i < c->arg_count; i++) {
        ag_dtype dtype = i < 2 ? m->palette[0] : ONE_OF(m, m->palette);
        c->args[i] = (ag_arg){.name = names[i], .array = random_view(m, dtype, i > 0)};
        char typed[LINE_BYTES];
        snprintf(typed, sizeof typed, "ones([], dtype=%s)", ag_type(dtype)->name);
        ck_assert_msg(add_value(m, typed, false), "%s", ag_error_message());
    }
}

static void add_ramp(maker *m)
{
    ck_assert(add_value(m, "ones([], dtype=int32)", false));
    text_append(m->c->text, TEXT_BYTES, "v%d = arange(%" PRId64 ", dtype=int32); ",
                m->value_count - 1, m->shape[m->ndim - 1]);
}

static bool add_operation(maker *m, size_t op, int x, int y)
{
    static const char *const numbers[] = {"2", "3", "0.37", "-1.5"};
    const char *name = operations[op].name;
    char line[LINE_BYTES];
    /* The sign of a computed NaN is the compiler's choice, so these two read arrays alone. */
    if (strcmp(name, "signbit") == 0)
        x %= m->c->arg_count;
    if (strcmp(name, "copysign") == 0)
        y %= m->c->arg_count;

    if (strcmp(name, "astype") == 0)
        snprintf(line, sizeof line, "v%d.astype(%s)", x, ag_type(ONE_OF(m, m->palette))->name);
    else if (operations[op].arity == 1)
        snprintf(line, sizeof line, "%s(v%d)", name, x);
    else if (operations[op].arity == 3)
        snprintf(line, sizeof line, "where(v%d > v%d, v%d, v%d)", below(m, m->value_count),
                 below(m, m->value_count), x, y);
    else if (x > 1 && below(m, 5) == 0)
        snprintf(line, sizeof line, "%s(v%d, %s)", name, x, ONE_OF(m, numbers));
    else
        snprintf(line, sizeof line, "%s(v%d, v%d)", name, x, y);
    return add_value(m, line, true);
}

/* Long programs keep to cheap operations, which compile quickly and do not end in NaN. */
static void add_operations(maker *m, int count, bool are_cheap)
{
    const size_t all = ARRAY_LENGTH(operations), first = AG_OP_ADD;
    const size_t cheap[] = {
        AG_OP_ADD - first,     AG_OP_SUBTRACT - first, AG_OP_SUBTRACT - first,
        AG_OP_MAXIMUM - first, AG_OP_MINIMUM - first,  all - 2,
    };
    for (int end = m->value_count + count; m->value_count < end;) {
        size_t op = are_cheap || below(m, 3) == 0 ? ONE_OF(m, cheap) : (size_t)below(m, (int)all);
        int x = m->value_count - 1, y = below(m, m->value_count);
        bool swaps = below(m, 2);
        add_operation(m, below(m, 8) ? op : all - 1, swaps ? y : x, swaps ? x : y);
    }
}

static void add_reduction(maker *m)
{
    static const char *const reductions[] = {
        "sum", "sum", "sum",    "mean",   "prod", "var", "std",
        "min", "max", "argmin", "argmax", "any",  "all", "count_nonzero",
    };
    const char *name = ONE_OF(m, reductions);
    char *text = m->c->text;
    if (m->has_specials)
        text_append(text, TEXT_BYTES, "%s(r", name);
    else
        text_append(text, TEXT_BYTES, "%s(where(isfinite(r), r, v0)", name);
    int axis = below(m, m->ndim), other = below(m, m->ndim);
    if (axis != other && strncmp(name, "arg", 3) != 0 && below(m, 2))
        text_append(text, TEXT_BYTES, ", axis=[%d, %d]", axis, other);
    else if (below(m, 4))
        text_append(text, TEXT_BYTES, ", axis=%d", axis);
    text_append(text, TEXT_BYTES, ")");
}

void random_case_make(random_case *c, ag_queue *queue, ag_queue *cpu, uint64_t seed)
{
    maker m = {.c = c, .queue = queue, .state = seed, .cpu = cpu};
    const size_t all = ARRAY_LENGTH(operations);
    c->text[0] = '\0';
    m.has_specials = below(&m, 3) == 0;
    m.palette[0] = AG_BOOL + seed % TYPES;
    for (size_t i = 1; i < ARRAY_LENGTH(m.palette); i++)
        m.palette[i] = below(&m, 2) ? m.palette[0] : (ag_dtype)(AG_BOOL + below(&m, TYPES));
    choose_shape(&m);
    add_arrays(&m);
    if (below(&m, 5) == 0)
        add_ramp(&m);

    /* The result shows the featured operation in some elements, and the others in the rest. */
    add_operation(&m, seed % all, 0, 1);
    int featured = m.value_count - 1;
    bool is_long = below(&m, 8) == 0;
    add_operations(&m, is_long ? 30 + below(&m, 150) : 1 + below(&m, 5), is_long);
    text_append(c->text, TEXT_BYTES, "r = where(v0 > v%d, v%d, v%d); ", c->arg_count - 1, featured,
                m.value_count - 1);
    if (below(&m, 2))
        add_reduction(&m);
    else
        text_append(c->text, TEXT_BYTES, "r");

    for (int i = 0; i < m.value_count; i++)
        ag_array_release((ag_array *)m.values[i].array);
}

void random_case_free(random_case *c)
{
    for (int i = 0; i < c->arg_count; i++)
        ag_array_release((ag_array *)c->args[i].array);
}
