/* Arrays made from nothing: fills, ranges and identities. */
#include "groups.h"

static void fills(checker *c, ag_dtype dtype)
{
    if (!begin_case(c, dtype, "zeros, ones and full"))
        return;
    tensor *zeros = new_tensor(c, dtype, AG_SHAPE(7, 149));
    expect_ok(c, ag_zeros(c->queue, dtype, zeros->ndim, zeros->shape, result(c, zeros, &DENSE)));
    expect_exact(c, zeros);

    tensor *ones = tensor_of(c, dtype, AG_SHAPE(1031), AG_LIST(double, 1));
    expect_ok(c, ag_ones(c->queue, dtype, ones->ndim, ones->shape, result(c, ones, NULL)));
    expect_exact(c, ones);

    tensor *full = new_tensor(c, dtype, AG_SHAPE(1031));
    value fill =
        is_inexact(dtype) ? make_value(-0.1, is_complex(dtype) ? 1e-3 : 0) : largest(dtype);
    ag_number number = {.kind = is_complex(dtype) ? AG_NUMBER_COMPLEX : AG_NUMBER_REAL,
                        .real = (double)creall(fill),
                        .imag = (double)cimagl(fill)};
    if (!is_inexact(dtype))
        number = (ag_number){.kind = AG_NUMBER_UINT, .integer = (int64_t)(uint64_t)creall(fill)};
    for (int64_t i = 0; i < full->size; i++)
        full->values[i] = fill;
    expect_ok(c,
              ag_full(c->queue, &number, dtype, full->ndim, full->shape, result(c, full, &DENSE)));
    expect_exact(c, full);
}

/* `first` and its steps, each measured against the larger end. */
static tensor *progression(checker *c, ag_dtype dtype, int64_t count, value first, value step)
{
    tensor *t = new_tensor(c, dtype, 1, &count);
    t->gauges = allocate(c, count, sizeof *t->gauges);
    for (int64_t i = 0; i < count; i++) {
        t->values[i] = first + i * step;
        t->gauges[i] = cabsl(first) + cabsl(count * step);
    }
    return t;
}

/* Steps that the type holds exactly, so that so are the elements. */
static void arange(checker *c, ag_dtype dtype, real start, real stop, real step)
{
    if (!begin_case(c, dtype, "arange(%.19Lg, %.19Lg, %Lg)", start, stop, step))
        return;
    tensor *t = progression(c, dtype, (int64_t)fmaxl(ceill((stop - start) / step), 0), start, step);
    const real given[] = {start, stop, step};
    ag_number numbers[3];
    for (int i = 0; i < 3; i++)
        numbers[i] = is_inexact(dtype) ? *AG_REAL_VALUE(given[i]) : *AG_INT_VALUE(given[i]);
    expect_ok(c,
              ag_arange(c->queue, numbers, numbers + 1, numbers + 2, dtype, result(c, t, &DENSE)));
    expect_exact(c, t);
}

static void linspace(checker *c, ag_dtype dtype, double complex start, double complex stop,
                     int64_t count, bool endpoint)
{
    if (!begin_case(c, dtype, "linspace of %ld, with%s its end", (long)count,
                    endpoint ? "" : "out"))
        return;
    tensor *t =
        progression(c, dtype, count, start, ((value)stop - start) / fmaxl(count - endpoint, 1));
    ag_number_kind kind = is_complex(dtype) ? AG_NUMBER_COMPLEX : AG_NUMBER_REAL;
    ag_number ends[] = {{kind, 0, creal(start), cimag(start)}, {kind, 0, creal(stop), cimag(stop)}};
    for (int64_t i = 0; i < count; i++) /* The ends are exact. */
        if (i == 0 || (endpoint && i == count - 1)) {
            t->values[i] = rounded(dtype, i ? stop : start);
            t->gauges[i] = 0;
        }
    expect_ok(c,
              ag_linspace(c->queue, ends, ends + 1, count, endpoint, dtype, result(c, t, &DENSE)));
    expect_gauged(c, t, 2);
}

static void eye(checker *c, ag_dtype dtype, int64_t rows, int64_t columns, int64_t k)
{
    if (!begin_case(c, dtype, "eye(%ld, %ld, %ld)", (long)rows, (long)columns, (long)k))
        return;
    tensor *t = new_tensor(c, dtype, AG_SHAPE(rows, columns));
    for (int64_t i = 0; i < t->size; i++)
        t->values[i] = i % columns - i / columns == k;
    expect_ok(c, ag_eye(c->queue, rows, columns, k, dtype, result(c, t, &DENSE)));
    expect_exact(c, t);
}

static void frequencies(checker *c, int64_t n, bool half)
{
    if (!begin_case(c, AG_DTYPE_DEFAULT, "%sfftfreq(%ld, 0.3)", half ? "r" : "", (long)n))
        return;
    tensor *t = new_tensor(c, narrowed(c, AG_F64), AG_SHAPE(half ? n / 2 + 1 : n));
    for (int64_t i = 0; i < t->size; i++)
        t->values[i] = (half || 2 * i < n ? i : i - n) / (n * (real)0.3);
    expect_ok(c, (half ? ag_rfftfreq : ag_fftfreq)(c->queue, n, 0.3, AG_DTYPE_DEFAULT,
                                                   result(c, t, NULL)));
    expect_ulps(c, t, 3);
}

void check_creation(checker *c)
{
    fills(c, AG_F32);
    arange(c, AG_I64, 0x1p60L, 0x1p60L + 3000, 3);
    if (c->quick)
        return;
    const ag_dtype others[] = {AG_BOOL, AG_BF16, AG_U64, AG_C128};
    for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
        fills(c, others[i]);
    arange(c, AG_I64, 10, -2001, -7);
    arange(c, AG_I64, 5, 5, 1);
    arange(c, AG_F32, -3, 250.1L, 0.25L);
    arange(c, AG_F32, 1, 2, -1);
    linspace(c, AG_F32, 0, M_PI, 100, true);
    linspace(c, AG_F32, 5, -1e3, 1001, false);
    linspace(c, AG_C128, 0.1 - 2 * I, 7 + 0.3 * I, 333, true);
    for (int64_t k = -70; k <= 70; k += 35)
        eye(c, AG_F32, 67, 45, k);
    for (int64_t n = 1000; n <= 1001; n++) {
        frequencies(c, n, false);
        frequencies(c, n, true);
    }
}
