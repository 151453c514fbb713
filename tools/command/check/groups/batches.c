/* Batches of over 2^31 or 2^32 elements. The members at the ends, at every boundary where an index
 * or an offset might wrap, and a few others must give what they give in a batch of two, which the
 * host makes and the other groups vouch for. */
#include "groups.h"
#include "room.h"

#include <inttypes.h>
#include <string.h>

enum { PERIOD = 65521, PAIR = 2, RANDOM_PAIRS = 4, LIMIT_EPS = 64 };

/* Members follow each other in memory, or are interleaved like the columns of a matrix. */
typedef enum arrangement { ROWS, COLUMNS } arrangement;

typedef struct batch_case {
    const char
        *text; /* `x` has an axis of members first, as the result has; `i` is the first's number */
    ag_dtype dtype;
    arrangement arrangement;
    extents member;
    double copies; /* the memory that it takes, in inputs */
} batch_case;

#define DOMINANT(n) "(x + 256 * " #n " * eye(" #n ", dtype=float32))"

/* clang-format off */
static const batch_case cases[] = {
    {"x * 3 + 1",                         AG_U8,  ROWS,    EXTENTS(1001),      2},
    {"x * 3 + 1",                         AG_F32, ROWS,    EXTENTS(1024),      2},
    {"x[:, ::-2] + x[:, :1]",             AG_U8,  ROWS,    EXTENTS(1001),      2},
    {"x + x.mT",                          AG_U8,  ROWS,    EXTENTS(100, 100),  2},
    {"x + 1",                             AG_U8,  COLUMNS, EXTENTS(1001),      2},
    {"x * 3 + 1",                         AG_C64, ROWS,    EXTENTS(1001),      2},
    {"x[:, ::-1] + x.mT",                 AG_C64, ROWS,    EXTENTS(100, 100),  2},
    {"sum(x, axis=1)",                    AG_C64, COLUMNS, EXTENTS(1001),      1.5},
    {"sum(x, axis=1)",                    AG_U8,  ROWS,    EXTENTS(1001),      2},
    {"sum(x, axis=1)",                    AG_U8,  COLUMNS, EXTENTS(1001),      2},
    {"max(x, axis=1)",                    AG_U8,  ROWS,    EXTENTS(2),         2},
    {"argmax(x, axis=1)",                 AG_U8,  ROWS,    EXTENTS(37, 53),    2},
    {"argmin(x, axis=1)",                 AG_U8,  COLUMNS, EXTENTS(101),       2},
    {"var(x, axis=1)",                    AG_F32, ROWS,    EXTENTS(100003),    1.5},
    {"take(x, arange(1000, -1, -1), 1)",  AG_U8,  ROWS,    EXTENTS(1001),      2},
    {"pad(x, [[0, 0], [1, 2]], 'edge')",  AG_U8,  ROWS,    EXTENTS(1001),      2.5},
    {"cumsum(x, axis=1, dtype=uint32)",   AG_U32, ROWS,    EXTENTS(10007),     2.5},
    {"cumsum(x, axis=1, dtype=uint32)",   AG_U32, ROWS,    EXTENTS(101, 67),   2.5},
    {"sort(x)",                           AG_U32, ROWS,    EXTENTS(37),        2},
    {"sort(x)",                           AG_F32, ROWS,    EXTENTS(1001),      2},
    {"sort(x)",                           AG_U32, ROWS,    EXTENTS(10007),     4},
    {"argsort(x)",                        AG_F32, ROWS,    EXTENTS(1001),      3},
    {"random(x.shape, float32, offset=i * 1001)", AG_F32, ROWS, EXTENTS(1001), 2},
    {"x @ x",                             AG_F32, ROWS,    EXTENTS(3, 3),      2},
    {"x @ x.mT",                          AG_F32, ROWS,    EXTENTS(16, 16),    2},
    {"x @ x",                             AG_F32, ROWS,    EXTENTS(130, 130),  2},
    {"x @ x",                             AG_U8,  ROWS,    EXTENTS(40, 40),    2},
    {"x @ tril(ones((72, 72), float32))", AG_F32, ROWS,    EXTENTS(72),        2},
    {"x @ tril(ones((72, 72), float32))", AG_F32, COLUMNS, EXTENTS(72),        2},
    {"x @ arange(1001, dtype=float32)",   AG_F32, ROWS,    EXTENTS(1001),      1.5},
    {"x @ arange(1001, dtype=float32)",   AG_F32, COLUMNS, EXTENTS(1001),      1.5},
    {"fft(x)",                            AG_C64, ROWS,    EXTENTS(1024),      2},
    {"fft(x)",                            AG_C64, ROWS,    EXTENTS(149),       2.5},
    {"fft(x)",                            AG_C64, ROWS,    EXTENTS(1 << 16),   3},
    {"fft(x, axis=1)",                    AG_C64, ROWS,    EXTENTS(60, 50),    3},
    {"rfft(x)",                           AG_F32, ROWS,    EXTENTS(1000),      2.5},
    {"rfft2(x)",                          AG_F32, ROWS,    EXTENTS(96, 128),   4},
    {"irfft(x)",                          AG_C64, ROWS,    EXTENTS(513),       3},
    {"dct(x)",                            AG_F32, ROWS,    EXTENTS(512),       4},
    {"inv" DOMINANT(4),                   AG_F32, ROWS,    EXTENTS(4, 4),      4},
    {"cholesky" DOMINANT(24),             AG_F32, ROWS,    EXTENTS(24, 24),    4},
    {"solve(" DOMINANT(70) ", x[..., :1])", AG_F32, ROWS,  EXTENTS(70, 70),    4},
};
/* clang-format on */

/* Element e of the input, as it lies in memory, is slow[e / PERIOD] ^ fast[e % PERIOD]. */
typedef struct batch {
    const batch_case *of;
    int64_t count, member_size;
    uint8_t *slow, *fast;
    ag_array *result;
    int64_t result_member_size;
    unsigned char *pair, *got, *wanted; /* room for two members of the input, and of the result */
} batch;

static uint8_t *upload_random_bytes(checker *c, int64_t count, ag_array **array)
{
    uint8_t *bytes = allocate(c, count, 1);
    for (int64_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)random_bits(c);
    expect_ok(c, ag_upload(c->queue, bytes, count, AG_U8, AG_SHAPE(count), array));
    return bytes;
}

static extents shape_of(const batch *b, int64_t count)
{
    extents whole = {b->of->member.ndim + 1, {count}};
    memcpy(whole.shape + 1, b->of->member.shape, b->of->member.ndim * sizeof *whole.shape);
    return whole;
}

static bool make_input(checker *c, batch *b, ag_array **x)
{
    int64_t size = b->count * b->member_size, rows = size / PERIOD + 1;
    ag_array **slow = array_slot(c), **fast = array_slot(c), **all = array_slot(c);
    ag_array **flat = array_slot(c), **used = array_slot(c), **columns = array_slot(c);
    b->slow = upload_random_bytes(c, rows, slow);
    b->fast = upload_random_bytes(c, PERIOD, fast);
    const char *text =
        format_text(c, "(slow[:, None] ^ fast).astype(%s)", ag_dtype_name(b->of->dtype));
    extents whole = shape_of(b, b->count);
    expect_ok(
        c, ag_eval(c->queue, text, AG_ARGS(AG_ARRAY("slow", *slow), AG_ARRAY("fast", *fast)), all));
    expect_ok(c, ag_reshape(*all, AG_SHAPE(-1), flat));
    expect_ok(c, ag_slice(*flat, AG_INDEX(AG_RANGE(0, size, 1)), used));
    if (b->of->arrangement == ROWS)
        return expect_ok(c, ag_reshape(*used, whole.ndim, whole.shape, x));
    expect_ok(c, ag_reshape(*used, AG_SHAPE(b->member_size, b->count), columns));
    return expect_ok(c, ag_matrix_transpose(*columns, x));
}

static bool evaluate(checker *c, const batch *b, const ag_array *x, int64_t first, ag_array **out)
{
    return expect_ok(
        c, ag_eval(c->queue, b->of->text, AG_ARGS(AG_ARRAY("x", x), AG_INT("i", first)), out));
}

static bool upload_pair(checker *c, const batch *b, int64_t first, ag_array **x)
{
    ag_dtype dtype = b->of->dtype;
    size_t bytes = ag_dtype_size(dtype);
    for (int64_t i = 0; i < PAIR * b->member_size; i++) {
        int64_t member = first + i / b->member_size, within = i % b->member_size;
        int64_t e = b->of->arrangement == ROWS ? member * b->member_size + within
                                               : within * b->count + member;
        encode(dtype, b->slow[e / PERIOD] ^ b->fast[e % PERIOD], b->pair + i * bytes);
    }
    extents shape = shape_of(b, PAIR);
    return expect_ok(c, ag_upload(c->queue, b->pair, PAIR * b->member_size * bytes, dtype,
                                  shape.ndim, shape.shape, x));
}

/* Two sizes of batch may take two methods, so floats may differ by rounding. */
static void compare_pair(checker *c, const batch *b, int64_t first)
{
    ag_dtype dtype = ag_array_dtype(b->result);
    size_t bytes = ag_dtype_size(dtype);
    real largest_size = 0, worst = 0;
    for (int64_t i = 0; i < PAIR * b->result_member_size; i++) {
        value wanted = decode(dtype, b->wanted + i * bytes);
        real error = cabsl(decode(dtype, b->got + i * bytes) - wanted);
        largest_size = fmaxl(largest_size, cabsl(wanted));
        worst = isnan(error) || error > worst ? error : worst;
    }
    bool is_right = worst == 0 || (is_inexact(dtype) &&
                                   is_within(c, (double)(worst / largest_size / epsilon(dtype)),
                                             LIMIT_EPS, "eps"));
    expect(c, is_right, "members %" PRId64 " and the next, of %" PRId64 ", are wrong by %Lg in %Lg",
           first, b->count, worst, largest_size);
}

/* The member of this number, and a neighbour. */
static void check_pair(checker *c, const batch *b, int64_t member)
{
    int64_t first = member < b->count - PAIR ? member : b->count - PAIR;
    size_t bytes = PAIR * b->result_member_size * ag_dtype_size(ag_array_dtype(b->result));
    ag_array **x = array_slot(c), **alone = array_slot(c), **among = array_slot(c);
    if (upload_pair(c, b, first, x) && evaluate(c, b, *x, first, alone) &&
        expect_ok(c, ag_download(*alone, b->wanted, bytes)) &&
        expect_ok(c, ag_slice(b->result, AG_INDEX(AG_RANGE(first, first + PAIR, 1)), among)) &&
        expect_ok(c, ag_download(*among, b->got, bytes)) && memcmp(b->got, b->wanted, bytes) != 0)
        compare_pair(c, b, first);
}

static void check_pairs(checker *c, batch *b)
{
    size_t result_bytes = ag_dtype_size(ag_array_dtype(b->result));
    b->result_member_size = ag_array_size(b->result) / b->count;
    b->pair = allocate(c, PAIR * b->member_size, ag_dtype_size(b->of->dtype));
    b->got = allocate(c, PAIR * b->result_member_size, result_bytes);
    b->wanted = allocate(c, PAIR * b->result_member_size, result_bytes);
    check_pair(c, b, 0);
    check_pair(c, b, b->count - 1);
    /* The lower boundaries are those of the bytes of wide elements. */
    for (int bits = boundary_bits(c) - 3; bits <= boundary_bits(c) + 1; bits++) {
        int64_t before = (INT64_C(1) << bits) - 1;
        check_pair(c, b, before / b->member_size);
        if (b->result_member_size != b->member_size)
            check_pair(c, b, before / b->result_member_size);
    }
    for (int i = 0; i < RANDOM_PAIRS; i++)
        check_pair(c, b, random_below(c, b->count));
}

static void check_batch(checker *c, const batch_case *of, int bits)
{
    batch b = {.of = of, .member_size = 1};
    for (int d = 0; d < of->member.ndim; d++)
        b.member_size *= of->member.shape[d];
    int64_t size = (INT64_C(1) << bits) / 64 * 65;
    b.count = size / b.member_size + PAIR;
    if (!begin_case(c, of->dtype, "%s of over 2^%d elements, in %s of %s", of->text, bits,
                    of->arrangement == ROWS ? "rows" : "columns",
                    show_list(of->member.ndim, of->member.shape).text))
        return;
    ag_array **x = array_slot(c), **out = array_slot(c);
    if (!has_room(c, size, of->dtype, of->copies) || !make_input(c, &b, x) ||
        !evaluate(c, &b, *x, 0, out))
        return;
    b.result = *out;
    check_pairs(c, &b);
}

void check_batches(checker *c)
{
    /* Kernels may count so few elements in 32 bits, though their bytes are too many. */
    for (const batch_case *of = cases; of < cases + ARRAY_LENGTH(cases); of++)
        if (of->dtype == AG_C64)
            check_batch(c, of, boundary_bits(c) - 2);
    for (int bits = boundary_bits(c); bits <= boundary_bits(c) + 1; bits++)
        for (const batch_case *of = cases; of < cases + ARRAY_LENGTH(cases); of++)
            if (is_worth_trying(c, bits, of->dtype, of->copies))
                check_batch(c, of, bits);
}
