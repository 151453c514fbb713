/* Work on one line of over 2^31 or 2^32 elements, whose every result is known exactly. */
#include "groups.h"
#include "room.h"

#include <inttypes.h>

/* `x` is a line of n elements that are all alike, but for a mark on each side of a boundary at b,
 * and one at the end. */
typedef struct line {
    ag_array *x;
    int64_t n, b;
} line;

enum { BEFORE = 2, AFTER = 5, LAST = 9, TAIL = 1003 };

/* The text gives a list of whole numbers. */
static void expect_values(checker *c, const line *l, const char *text, int count,
                          const double *wanted)
{
    tensor *out = tensor_of(c, AG_I64, AG_SHAPE(count), count, wanted);
    begin_part(c, text);
    expect_ok(c, ag_eval(c->queue, text,
                         AG_ARGS(AG_ARRAY("x", l->x), AG_INT("n", l->n), AG_INT("b", l->b)),
                         result(c, out, NULL)));
    expect_exact(c, out);
}

#define EXPECT(text, ...) expect_values(c, l, text, AG_LIST(double, __VA_ARGS__))

static bool set_element(checker *c, ag_array *x, int64_t at, int number)
{
    ag_array **element = array_slot(c);
    return expect_ok(c, ag_slice(x, AG_INDEX(AG_AT(at)), element)) &&
           expect_ok(c,
                     ag_full(c->queue, AG_INT_VALUE(number), ag_array_dtype(x), 0, NULL, element));
}

static void reduce(checker *c, const line *l)
{
    double n = (double)l->n, b = (double)l->b;
    EXPECT("array([sum(x), count_nonzero(x == 1), max(x), min(x)], int64)", n + 13, n - 3, LAST, 1);
    EXPECT("array([argmax(x), argmax(x == 5), argmin(x != 2)], int64)", n - 1, b, b - 1);
    EXPECT("array([sum(x[::-1]), argmax(x[::-1] == 5), argmax(x[::2] == 5)], int64)", n + 13,
           TAIL - 1, b / 2);
}

static void map(checker *c, const line *l)
{
    double n = (double)l->n;
    EXPECT("y = (x * 3 + 1)[:]; array([y[b - 1], y[b], y[-1], count_nonzero(y == 4)], int64)", 7,
           16, 28, n - 3);
    EXPECT(
        "y = (x + x[::-1])[:]; array([y[0], y[b - 1], y[b], y[-1], count_nonzero(y == 2)], int64)",
        10, 3, 6, 10, n - 6);
    EXPECT("y = roll(x, 7); array([y[6], y[b + 6], y[b + 7], sum(y)], int64)", LAST, BEFORE, AFTER,
           n + 13);
}

static void take(checker *c, const line *l)
{
    EXPECT("int64(take(x, [0, b - 1, b, b + 1, n - 1, -1]))", 1, BEFORE, AFTER, 1, LAST, LAST);
}

static void transfer(checker *c, const line *l)
{
    uint8_t *bytes = allocate(c, l->n, 1);
    if (!expect_ok(c, ag_download(l->x, bytes, l->n)))
        return;
    int64_t ones = 0;
    for (int64_t i = 0; i < l->n; i++)
        ones += bytes[i] == 1;
    expect(c,
           ones == l->n - 3 && bytes[l->b - 1] == BEFORE && bytes[l->b] == AFTER &&
               bytes[l->n - 1] == LAST,
           "the download has %" PRId64 " ones, or lacks a mark", ones);
    bytes[l->b + 1] = bytes[l->n - 2] = 7;
    ag_array *x = l->x;
    expect_ok(c, ag_upload(c->queue, bytes, l->n, AG_U8, AG_SHAPE(l->n), &x));
    EXPECT("array([x[b], x[b + 1], x[-2], count_nonzero(x == 1)], int64)", AFTER, 7, 7,
           (double)l->n - 5);
}

/* Totals wrap at 2^32, and the differences between them do not mind. */
static void scan(checker *c, const line *l)
{
    EXPECT(
        "y = cumsum(x, dtype=uint32); array([y[b - 2], y[b], y[-1], sum(diff(y) != x[1:])], int64)",
        (uint32_t)(l->b - 1), (uint32_t)(l->b + 6), (uint32_t)(l->n + 13), 0);
}

static void sort(checker *c, const line *l)
{
    EXPECT("y = sort(10 - x); array([y[0], y[1], y[2], count_nonzero(y[3:] == 9)], int64)",
           10 - LAST, 10 - AFTER, 10 - BEFORE, (double)l->n - 3);
}

static void search(checker *c, const line *l)
{
    EXPECT("searchsorted(x[:b + 1], array([1, 2, 5, 6], uint32))", 0, (double)l->b - 1,
           (double)l->b, (double)l->b + 1);
}

static void multiply(checker *c, const line *l)
{
    EXPECT("int64((x - 1)[None] @ x)", 94);
}

static const struct {
    const char *name;
    void (*run)(checker *c, const line *l);
    ag_dtype dtype;
    double copies; /* the memory that it takes, in lines */
} kinds[] = {
    {"reductions", reduce, AG_U8, 1},
    {"elementwise work", map, AG_U8, 2},
    {"take", take, AG_U8, 1},
    {"download and upload", transfer, AG_U8, 2},
    {"cumsum", scan, AG_U8, 10},
    {"sort", sort, AG_U8, 16},
    {"searchsorted", search, AG_U32, 1},
    {"inner products", multiply, AG_F32, 2},
};

static void check_line(checker *c, size_t kind, int bits)
{
    ag_dtype dtype = kinds[kind].dtype;
    line l = {.b = INT64_C(1) << bits, .n = (INT64_C(1) << bits) + TAIL};
    if (!begin_case(c, dtype, "%s of over 2^%d elements", kinds[kind].name, bits) ||
        !has_room(c, l.n, dtype, kinds[kind].copies))
        return;
    ag_array **x = array_slot(c);
    if (!expect_ok(c, ag_ones(c->queue, dtype, AG_SHAPE(l.n), x)))
        return;
    l.x = *x;
    if (set_element(c, l.x, l.b - 1, BEFORE) && set_element(c, l.x, l.b, AFTER) &&
        set_element(c, l.x, -1, LAST))
        kinds[kind].run(c, &l);
}

/* Where the device has no buffer so large, it must say so. */
static void zeros_and_a_one(checker *c, int bits)
{
    int64_t last = INT64_C(1) << bits;
    if (!begin_case(c, AG_U8, "2^%d zeros and a one", bits))
        return;
    ag_array **x = array_slot(c);
    if (c->device->max_buffer_bytes <= (uint64_t)last) {
        expect_status(c, ag_zeros(c->queue, AG_U8, AG_SHAPE(last + 1), x), AG_ERR_NO_MEMORY);
    } else if (has_room(c, last + 1, AG_U8, 1) &&
               expect_ok(c, ag_zeros(c->queue, AG_U8, AG_SHAPE(last + 1), x)) &&
               set_element(c, *x, last, 1)) {
        const line *l = &(line){.x = *x};
        EXPECT("array([argmax(x), sum(x)], int64)", (double)last, 1);
    }
}

void check_huge(checker *c)
{
    for (int bits = boundary_bits(c); bits <= boundary_bits(c) + 1; bits++) {
        zeros_and_a_one(c, bits);
        for (size_t kind = 0; kind < ARRAY_LENGTH(kinds); kind++)
            if (is_worth_trying(c, bits, kinds[kind].dtype, kinds[kind].copies))
                check_line(c, kind, bits);
    }
}
