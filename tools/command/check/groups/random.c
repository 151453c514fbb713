/* The bits that docs/arrays.md specifies, worked out with nothing that the kernels use. */
#include "groups.h"

#include <inttypes.h>

__extension__ typedef unsigned __int128 block;

/* Philox4x32-10. Word 0 is the lowest of the counter, the key and the result. */
static block philox(block counter, uint64_t key)
{
    static const uint64_t multipliers[] = {0xd2511f53, 0xcd9e8d57};
    static const uint32_t key_steps[] = {0x9e3779b9, 0xbb67ae85};
    for (uint32_t round = 0; round < 10; round++) {
        block next = 0;
        for (int side = 0; side < 2; side++) {
            uint64_t product = multipliers[!side] * (uint32_t)(counter >> 64 * !side);
            uint32_t round_key = (uint32_t)(key >> 32 * side) + round * key_steps[side];
            uint32_t mixed = (uint32_t)(counter >> (64 * side + 32)) ^ round_key;
            next |= (block)(product << 32 | (product >> 32 ^ mixed)) << 64 * side;
        }
        counter = next;
    }
    return counter;
}

static block block_of(const uint32_t *words)
{
    return (block)words[3] << 96 | (block)words[2] << 64 | (block)words[1] << 32 | words[0];
}

/* Those that Random123 publishes. */
static void known_answers(checker *c)
{
    static const struct {
        uint32_t counter[4], key[4], answer[4];
    } vectors[] = {
        {{0}, {0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {{~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
         {0xa4093822, 0x299f31d0},
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
    };
    if (!begin_case(c, AG_DTYPE_DEFAULT, "the reference's known answers"))
        return;
    for (size_t i = 0; i < ARRAY_LENGTH(vectors); i++)
        expect(c,
               philox(block_of(vectors[i].counter), (uint64_t)block_of(vectors[i].key)) ==
                   block_of(vectors[i].answer),
               "vector %zu differs", i);
}

static block numbered_block(const ag_random_options *o, uint64_t number)
{
    return philox((block)o->stream << 64 | number, o->seed);
}

/* Word n of the stream, as a fraction that keeps its highest `digits` bits. */
static real fraction(const ag_random_options *o, ag_dtype dtype, uint64_t n, int digits)
{
    int bits = dtype == AG_F64 ? 64 : 32, per_block = 128 / bits;
    block word = numbered_block(o, n / per_block) << (128 - bits * (n % per_block + 1));
    return (real)(uint64_t)(word >> (128 - digits)) / (real)((block)1 << digits);
}

static ag_random_options random_options(checker *c, uint64_t offset)
{
    uint64_t seed = random_bits(c);
    return (ag_random_options){sizeof(ag_random_options), seed, random_bits(c), offset, true};
}

static bool begin_draw(checker *c, const char *name, ag_dtype dtype, extents e, uint64_t offset)
{
    return begin_case(c, dtype, "%s %s from %" PRIu64, name, show_list(e.ndim, e.shape).text,
                      offset);
}

static void uniform(checker *c, ag_dtype dtype, extents e, uint64_t offset, const layout *lying)
{
    if (!begin_draw(c, "uniform", dtype, e, offset))
        return;
    const ag_random_options o = random_options(c, offset);
    tensor *out = new_tensor(c, dtype, e.ndim, e.shape);
    for (int64_t i = 0; i < out->size; i++)
        out->values[i] = fraction(&o, dtype, offset + i, facts_of(dtype)->digits);
    expect_ok(c, ag_random_uniform(c->queue, dtype, e.ndim, e.shape, &o, result(c, out, lying)));
    expect_exact(c, out);
}

enum { MANY = 1 << 22 };

/* As tensors, so many would take a gigabyte. */
static const float *many_floats(checker *c, __typeof__(ag_random_normal) *draw,
                                const ag_random_options *options)
{
    ag_array **drawn = array_slot(c);
    float *values = allocate(c, MANY, sizeof *values);
    expect_ok(c, draw(c->queue, AG_F32, AG_SHAPE(MANY), options, drawn));
    expect_ok(c, ag_download(*drawn, values, MANY * sizeof *values));
    return values;
}

static void many_uniform(checker *c)
{
    if (!begin_case(c, AG_F32, "2^22 uniform numbers, with a seed of 0"))
        return;
    const ag_random_options o = {.size = sizeof o, .seeded = true};
    const float *values = many_floats(c, ag_random_uniform, &o);
    int64_t i = 0;
    while (i < MANY && values[i] == fraction(&o, AG_F32, i, FLT_MANT_DIG))
        i++;
    expect(c, i == MANY, "element %" PRId64 " is wrong", i);
}

static void unseeded(checker *c)
{
    enum { COUNT = 8 };
    if (!begin_case(c, AG_F32, "the queue's generator moves on, and restarts from a seed"))
        return;
    float values[3][COUNT];
    uint64_t seed = random_bits(c);
    for (int i = 0; i < 3; i++) {
        ag_array **drawn = array_slot(c);
        if (i != 1)
            expect_ok(c, ag_queue_seed(c->queue, seed));
        expect_ok(c, ag_random_uniform(c->queue, AG_F32, AG_SHAPE(COUNT), NULL, drawn));
        expect_ok(c, ag_download(*drawn, values[i], sizeof values[i]));
    }
    int repeated = 0, restarted = 0;
    for (int i = 0; i < COUNT; i++) {
        repeated += values[1][i] == values[0][i];
        restarted += values[2][i] == values[0][i];
    }
    expect(c, repeated <= 1, "the second draw repeats the first");
    expect(c, restarted == COUNT, "the same seed gives other numbers");
}

static void normal(checker *c, ag_dtype dtype, extents e, uint64_t offset)
{
    enum { LIMIT = 8 }; /* OpenCL allows 3 ULP in log and in sqrt, and 4 in sin and cos */
    if (!begin_draw(c, "normal", dtype, e, offset))
        return;
    const ag_random_options o = random_options(c, offset);
    ag_dtype working = dtype == AG_F64 ? AG_F64 : AG_F32;
    int bits = facts_of(working)->bits;
    tensor *out = new_tensor(c, dtype, e.ndim, e.shape);
    out->gauges = allocate(c, out->size, sizeof *out->gauges);
    for (int64_t i = 0; i < out->size; i++) {
        uint64_t n = offset + i;
        value first = rounded(working, fraction(&o, dtype, n - n % 2, bits));
        real share = creall(rounded(working, first + ldexpl(0.5, -bits)));
        real turns = fraction(&o, dtype, n | 1, facts_of(working)->digits);
        real angle = creall(rounded(working, rounded(working, 2 * PI) * turns));
        out->gauges[i] = sqrtl(-2 * logl(share));
        out->values[i] = out->gauges[i] * (n % 2 ? sinl(angle) : cosl(angle));
    }
    expect_ok(c, ag_random_normal(c->queue, dtype, e.ndim, e.shape, &o, result(c, out, &SHIFTED)));
    expect_gauged(c, out, LIMIT);
}

/* These hold the specification itself to the distribution, within six standard errors. */
static void moments(checker *c)
{
    static const struct {
        const char *name;
        double mean, variance;
    } statistics[] = {{"x", 0, 1},    {"x^2", 1, 2},           {"x^3", 0, 15},
                      {"x^4", 3, 96}, {"x[i] x[i - 1]", 0, 1}, {"|x| > 3", 0.0026998, 0.0026925}};
    if (!begin_case(c, AG_F32, "moments and range of 2^22 normal numbers"))
        return;
    const ag_random_options o = random_options(c, 0);
    const float *values = many_floats(c, ag_random_normal, &o);
    double sums[ARRAY_LENGTH(statistics)] = {0}, farthest = 0;
    for (int64_t i = 0; i < MANY; i++) {
        double x = values[i], before = values[(i + MANY - 1) % MANY];
        const double terms[] = {x, x * x, x * x * x, x * x * x * x, x * before, fabs(x) > 3};
        for (size_t s = 0; s < ARRAY_LENGTH(sums); s++)
            sums[s] += terms[s];
        farthest = fmax(farthest, fabs(x));
    }
    for (size_t s = 0; s < ARRAY_LENGTH(sums); s++)
        expect(c,
               fabs(sums[s] / MANY - statistics[s].mean) < 6 * sqrt(statistics[s].variance / MANY),
               "the mean of %s is %g", statistics[s].name, sums[s] / MANY);
    expect(c, farthest > 4.4 && farthest < 6.77, "the farthest is %g", farthest);
}

static ag_number number_of(integer n)
{
    return (ag_number){.kind = n > INT64_MAX ? AG_NUMBER_UINT : AG_NUMBER_INT,
                       .integer = (int64_t)n};
}

static void integers(checker *c, ag_dtype dtype, integer low, integer high, uint64_t offset)
{
    const extents e = EXTENTS(7, 151);
    char name[80];
    snprintf(name, sizeof name, "integers in [%.0Lf, %.0Lf)", (real)low, (real)high);
    if (!begin_draw(c, name, dtype, e, offset))
        return;
    const ag_random_options o = random_options(c, offset);
    tensor *out = new_tensor(c, dtype, e.ndim, e.shape);
    for (int64_t i = 0; i < out->size; i++) {
        block bits = numbered_block(&o, offset + i), range = high - low;
        block scaled = (bits >> 64) * range + ((uint64_t)bits * range >> 64);
        out->values[i] = (real)(low + (integer)(scaled >> 64));
    }
    const ag_number from = number_of(low), to = number_of(high);
    expect_ok(c, ag_random_integers(c->queue, low ? &from : NULL,
                                    (real)high > largest(dtype) ? NULL : &to, dtype, e.ndim,
                                    e.shape, &o, result(c, out, &SHIFTED)));
    expect_exact(c, out);
}

static void reals(checker *c, ag_dtype dtype)
{
    /* The last two cross a carry in the counter, and end the stream. */
    static const uint64_t offsets[] = {0, 1, 2, 3, (UINT64_C(1) << 34) - 5, UINT64_MAX - 2050};
    for (size_t i = 0; i < ARRAY_LENGTH(offsets); i++) {
        for (int64_t count = 0; count <= 5; count++)
            uniform(c, dtype, (extents)EXTENTS(count), offsets[i], &DENSE);
        uniform(c, dtype, (extents)EXTENTS(2051), offsets[i], i % 2 ? &DENSE : &SHIFTED);
        normal(c, dtype, (extents)EXTENTS(7, 293), offsets[i]);
    }
    uniform(c, dtype, (extents){0}, 7, NULL);
    normal(c, dtype, (extents){0}, 7);
}

void check_random(checker *c)
{
    known_answers(c);
    uniform(c, AG_F32, (extents)EXTENTS(3, 1001), 6, &DENSE);
    normal(c, AG_F32, (extents)EXTENTS(1001), 1);
    integers(c, AG_I32, -3, 1000, 0);
    unseeded(c);
    if (c->quick)
        return;
    for (EACH_TYPE(dtype)) {
        if (facts_of(dtype)->kind == 'f')
            reals(c, dtype);
        if (is_inexact(dtype))
            continue;
        integer least = (integer)lowest(dtype), end = (integer)largest(dtype) + 1;
        integers(c, dtype, least, end, 0);
        integers(c, dtype, least + end / 7, end - 1, UINT32_MAX - 9);
        integers(c, dtype, end - 1, end, 1);
    }
    uniform(c, AG_F32, (extents)EXTENTS(33, 70), 0, &TRANSPOSED);
    many_uniform(c);
    moments(c);
}
