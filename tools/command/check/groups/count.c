/* Histograms. */
#include "groups.h"

/* Of a skewed input, nine in ten are the same. Whole weights have exact sums in any order. */
static void bincount(checker *c, ag_dtype dtype, int64_t count, int64_t bound, int64_t minlength,
                     bool skewed)
{
    if (!begin_case(c, dtype, "bincount of %ld%s below %ld, at least %ld", (long)count,
                    skewed ? " skewed" : "", (long)bound, (long)minlength))
        return;
    tensor *x = new_tensor(c, dtype, 1, &count), *weights = new_tensor(c, AG_F32, 1, &count);
    int64_t bins = minlength;
    for (int64_t i = 0; i < count; i++) {
        int64_t bin = skewed && random_below(c, 10) ? bound / 3 : random_below(c, bound);
        bins = bin < bins ? bins : bin + 1;
        x->values[i] = bin;
        weights->values[i] = random_below(c, 99) - 40;
    }
    tensor *counts = new_tensor(c, AG_I64, 1, &bins);
    tensor *sums = new_tensor(c, narrowed(c, AG_F64), 1, &bins);
    for (int64_t i = 0; i < count; i++) {
        counts->values[(int64_t)creall(x->values[i])] += 1;
        sums->values[(int64_t)creall(x->values[i])] += weights->values[i];
    }
    ag_bincount_options options = {.size = sizeof options, .minlength = minlength};
    expect_ok(c, ag_bincount(place(c, x, &DENSE), &options, result(c, counts, &SHIFTED)));
    expect_exact(c, counts);
    begin_part(c, "with weights");
    options.weights = place(c, weights, &DENSE);
    expect_ok(c, ag_bincount(x->array, &options, result(c, sums, &SHIFTED)));
    expect_exact(c, sums);
}

/* Each bin has weights of its own scale and of both signs, from subnormal ones up. */
static void scales(checker *c, int64_t bins)
{
    const ag_dtype dtype = narrowed(c, AG_F64);
    if (!begin_case(c, dtype, "weights of every scale in %ld bins", (long)bins))
        return;
    const int64_t count = 40 * bins + 9000;
    const int most = facts_of(dtype)->exponent - 16;
    const int least = flushes_subnormals(c, dtype) ? 64 - most : -most - 24;
    tensor *x = new_tensor(c, AG_I32, 1, &count), *weights = random_tensor(c, dtype, 1, &count);
    tensor *sums = new_tensor(c, dtype, 1, &bins);
    sums->gauges = allocate(c, bins, sizeof *sums->gauges);
    for (int64_t i = 0; i < count; i++) {
        int64_t bin = i < bins ? i : random_below(c, bins);
        int power = least + (int)(bin * (most - least) / (bins - 1) - random_below(c, 8));
        x->values[i] = bin;
        weights->values[i] = rounded(dtype, ldexpl(creall(weights->values[i]), power));
        sums->values[bin] += weights->values[i];
        sums->gauges[bin] += cabsl(weights->values[i]);
    }
    tensor *again = tensor_like(c, sums);
    const ag_bincount_options options = {sizeof options, .weights = place(c, weights, &SHIFTED)};
    expect_ok(c, ag_bincount(place(c, x, &SHIFTED), &options, result(c, sums, NULL)));
    expect_gauged(c, sums, 8);
    expect_ok(c, ag_bincount(x->array, &options, result(c, again, NULL)));
    expect_same(c, sums, again);
}

static void special_weights(checker *c)
{
    const ag_dtype dtype = narrowed(c, AG_F64);
    if (!begin_case(c, dtype, "weights that are not finite, overflow or cancel"))
        return;
    const double big = (double)largest(dtype), inf = INFINITY;
    const double pairs[][2] = {{inf, -1},  {2, -inf},    {inf, -inf}, {NAN, 1},     {inf, inf},
                               {big, big}, {-big, -big}, {big, -big}, {-0.0, -0.0}, {big, -1}};
    const int64_t bins = ARRAY_LENGTH(pairs), count = 2 * bins;
    tensor *x = new_tensor(c, AG_I64, 1, &count), *sums = new_tensor(c, dtype, 1, &bins);
    tensor *weights = new_tensor(c, dtype, 1, &count);
    for (int64_t i = 0; i < count; i++) {
        x->values[i] = i % bins;
        weights->values[i] = pairs[i % bins][i / bins];
        sums->values[i % bins] = rounded(dtype, sums->values[i % bins] + weights->values[i]);
    }
    const ag_bincount_options options = {sizeof options, .weights = place(c, weights, &DENSE)};
    expect_ok(c, ag_bincount(place(c, x, &DENSE), &options, result(c, sums, NULL)));
    expect_exact(c, sums);
}

/* With a top of 256 or more, the bound that the text sets no longer lies within minlength. */
static void clipped(checker *c, int64_t count)
{
    if (!begin_case(c, AG_F32, "bincount of %ld clipped values, as the bound changes", (long)count))
        return;
    tensor *x = random_tensor(c, AG_F32, 1, &count);
    x->values[0] = 1;
    x->values[1] = NAN;
    place(c, x, &DENSE);
    static const int64_t tops[] = {255, 255, 100, 256, 300, 255};
    for (const int64_t *top = tops; top < tops + ARRAY_LENGTH(tops); top++) {
        tensor *counts = new_tensor(c, AG_I64, AG_SHAPE(*top < 256 ? 256 : *top + 1));
        for (int64_t i = 0; i < count; i++)
            counts->values[(int64_t)fminl(fmaxl(creall(x->values[i]) * 512, 0), *top)] += 1;
        expect_ok(c, ag_eval(c->queue, "bincount(int32(clip(x * 512, 0, top)), minlength=256)",
                             AG_ARGS(AG_ARRAY("x", x->array), AG_INT("top", *top)),
                             result(c, counts, NULL)));
        expect_exact(c, counts);
    }
}

/* What one call learns of the values must not outlast a write to them. */
static void rewritten(checker *c)
{
    if (!begin_case(c, AG_I32, "bincount of values that change between calls"))
        return;
    ag_array **x = array_slot(c);
    static const int64_t values[] = {3, 5, 19, 20, 2, -1};
    for (const int64_t *v = values; v < values + ARRAY_LENGTH(values); v++) {
        expect_ok(c, ag_eval(c->queue, "full(100, v, int32)", AG_ARGS(AG_INT("v", *v)), x));
        for (int again = 0; again < 3; again++) {
            tensor *counts = new_tensor(c, AG_I64, AG_SHAPE(*v < 20 ? 20 : *v + 1));
            ag_status status = ag_eval(c->queue, "bincount(x, minlength=20)",
                                       AG_ARGS(AG_ARRAY("x", *x)), result(c, counts, NULL));
            if (!expect_status(c, status, *v < 0 ? AG_ERR_INDEX : AG_OK) || *v < 0)
                continue;
            counts->values[*v] = 100;
            expect_exact(c, counts);
        }
    }
}

static void negative(checker *c, ag_dtype dtype, real culprit, int64_t minlength)
{
    if (!begin_case(c, dtype, "bincount of %.0Lf, at least %ld", culprit, (long)minlength))
        return;
    tensor *x = new_tensor(c, dtype, AG_SHAPE(900));
    x->values[700] = culprit;
    const ag_bincount_options options = {sizeof options, .minlength = minlength};
    expect_status(c, ag_bincount(place(c, x, &DENSE), &options, array_slot(c)), AG_ERR_INDEX);
}

void check_count(checker *c)
{
    bincount(c, AG_I32, 30011, 256, 5, true);
    if (c->quick)
        return;
    /* These lie on both sides of each limit on the bins that a group or a guess has room for. */
    static const int64_t bounds[] = {1, 2, 257, 1024, 1025, 2047, 2048, 2049, 8192, 8193, 70000};
    for (size_t i = 0; i < ARRAY_LENGTH(bounds); i++) {
        bincount(c, AG_I64, 900, bounds[i], 0, false);
        bincount(c, AG_I64, 30011, bounds[i], bounds[i], true);
    }
    bincount(c, AG_I32, 300007, 9, 0, false);
    bincount(c, AG_I32, 150001, 20000, 0, false);
    bincount(c, AG_I32, 1 << 20, 5000, 5000, false); /* weights are added by windows of bins */
    bincount(c, AG_U8, 9001, 256, 300, false);
    bincount(c, AG_I64, 1, 9, 0, false);
    bincount(c, AG_I64, 0, 1, 0, false);
    bincount(c, AG_I64, 0, 1, 4, false);
    scales(c, 100);
    scales(c, 3000);
    special_weights(c);
    clipped(c, 20011);
    rewritten(c);
    negative(c, AG_I64, -1, 0);
    negative(c, AG_I64, -0x1p32L, 4);
    negative(c, AG_I8, -128, 256);
}
