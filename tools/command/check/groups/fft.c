/* An element's error is measured against the root mean square of the whole result. */
#include "groups.h"
#include "tools/command/check/dft.h"

#include <inttypes.h>
#include <string.h>

enum { EPSILONS_PER_BIT = 3 }; /* of the number of points */

typedef enum family { FFT, IFFT, RFFT, IRFFT, HFFT, IHFFT } family;
typedef enum variant { ONE_AXIS, TWO_AXES, ALL_AXES } variant;

#define FAMILY(name, ...)                                                                          \
    {                                                                                              \
#name, {ag_##name, ag_##name##2, ag_##name##n }, __VA_ARGS__                               \
    }
static const struct family_facts {
    const char *name;
    ag_status (*calls[3])(const ag_array *x, const ag_fft_options *options, ag_array **out);
    int sign;
    bool from_real, to_real;
} families[] = {
    FAMILY(fft, -1, false, false), FAMILY(ifft, 1, false, false), FAMILY(rfft, -1, true, false),
    FAMILY(irfft, 1, false, true), FAMILY(hfft, -1, false, true), FAMILY(ihfft, 1, true, false),
};

typedef struct transform {
    family family;
    ag_dtype dtype; /* of the input; a complex one stands for its part where that must be real */
    extents form;
    variant variant;
    extents axes, lengths; /* each left out where it is empty */
    ag_fft_norm norm;
    const layout *in, *out;
    bool in_place;
} transform;

/* x with one axis cut, or padded with zeros. */
static tensor *resized(checker *c, const tensor *x, int axis, int64_t length)
{
    int64_t shape[AG_MAX_DIMS], index[AG_MAX_DIMS] = {0};
    memcpy(shape, x->shape, sizeof shape);
    shape[axis] = length;
    tensor *y = new_tensor(c, x->dtype, x->ndim, shape);
    for (int64_t i = 0; i < y->size; i++, next_index(y->ndim, shape, index))
        if (index[axis] < x->shape[axis])
            y->values[i] = *element_at(x, x->ndim, index);
    return y;
}

/* The whole Hermitian spectrum of n bins, from its first half. */
static tensor *mirrored(checker *c, const tensor *half, int axis, int64_t n)
{
    tensor *whole = resized(c, half, axis, n);
    int64_t index[AG_MAX_DIMS] = {0};
    for (int64_t i = 0; i < whole->size; i++, next_index(whole->ndim, whole->shape, index)) {
        int64_t bin = index[axis];
        if (2 * bin <= n)
            continue;
        index[axis] = n - bin;
        whole->values[i] = conjl(*element_at(whole, whole->ndim, index));
        index[axis] = bin;
    }
    return whole;
}

static int rank_of(const transform *t)
{
    if (t->axes.ndim || (t->variant == ALL_AXES && t->lengths.ndim))
        return t->axes.ndim ? t->axes.ndim : t->lengths.ndim;
    return t->variant == ALL_AXES ? t->form.ndim : t->variant == TWO_AXES ? 2 : 1;
}

static void scale_and_gauge(checker *c, const transform *t, tensor *y, real points)
{
    const struct family_facts *f = &families[t->family];
    bool divided = (f->sign > 0) == (t->norm == AG_NORM_BACKWARD);
    real scale = t->norm == AG_NORM_ORTHO ? 1 / sqrtl(points) : divided ? 1 / points : 1;
    for (int64_t i = 0; i < y->size; i++) {
        /* Dropping the imaginary parts here ignores those of the input that NumPy ignores. */
        real re = creall(y->values[i]) * scale, im = f->to_real ? 0 : cimagl(y->values[i]) * scale;
        y->values[i] = make_value(re, im);
    }
    gauge_by_mean_square(c, y);
}

static tensor *reference(checker *c, const transform *t, const tensor *x, real *points)
{
    const struct family_facts *f = &families[t->family];
    tensor *y = NULL;
    *points = 1;
    for (int rank = rank_of(t), i = 0; i < rank; i++, x = y) {
        int axis = (int)((t->axes.ndim ? t->axes.shape[i] : i - rank) + x->ndim) % x->ndim;
        bool is_last = i == rank - 1, unfolds = is_last && f->to_real;
        int64_t n = unfolds ? 2 * (x->shape[axis] - 1) : x->shape[axis];
        if (t->lengths.ndim && t->lengths.shape[i] != -1)
            n = t->lengths.shape[i];
        y = unfolds ? mirrored(c, x, axis, n) : resized(c, x, axis, n);
        dft(c, y, axis, f->sign);
        if (is_last && f->from_real)
            y = resized(c, y, axis, n / 2 + 1);
        *points *= n;
    }
    ag_dtype wide = is_double(x->dtype) || !is_inexact(x->dtype) ? narrowed(c, AG_C128) : AG_C64;
    y->dtype = f->to_real ? facts_of(wide)->part : wide;
    scale_and_gauge(c, t, y, *points);
    return y;
}

static bool begin_transform(checker *c, const transform *t)
{
    static const char *const suffixes[] = {"", "2", "n"};
    static const char *const norms[] = {"", ", ortho", ", forward"};
    return begin_case(c, t->dtype, "%s%s of %s %s%s%s%s%s%s%s", families[t->family].name,
                      suffixes[t->variant], t->in->name,
                      show_list(t->form.ndim, t->form.shape).text, t->axes.ndim ? ", axes " : "",
                      t->axes.ndim ? show_list(t->axes.ndim, t->axes.shape).text : "",
                      t->lengths.ndim ? ", lengths " : "",
                      t->lengths.ndim ? show_list(t->lengths.ndim, t->lengths.shape).text : "",
                      norms[t->norm], t->in_place ? ", in place" : "");
}

static void run(checker *c, transform t)
{
    const struct family_facts *f = &families[t.family];
    t.dtype = f->from_real ? facts_of(t.dtype)->part : t.dtype;
    t.in = t.in ? t.in : &DENSE;
    if (!begin_transform(c, &t))
        return;
    int axes[AG_MAX_DIMS];
    for (int i = 0; i < t.axes.ndim; i++)
        axes[i] = (int)t.axes.shape[i];
    ag_fft_options options = {sizeof options, t.axes.ndim ? axes : NULL,
                              t.axes.ndim,    t.lengths.ndim ? t.lengths.shape : NULL,
                              t.lengths.ndim, t.norm};
    real points;
    tensor *x = random_tensor(c, t.dtype, t.form.ndim, t.form.shape),
           *y = reference(c, &t, x, &points);
    place(c, x, t.in);
    if (t.in_place) {
        x->values = y->values;
        x->gauges = y->gauges;
        y = x;
    }
    ag_array **out = t.in_place ? overwrite(x) : result(c, y, t.out ? t.out : &DENSE);
    expect_ok(c, f->calls[t.variant](x->array, &options, out));
    expect_gauged(c, y, EPSILONS_PER_BIT * (1 + (double)log2l(points)));
}

#define RUN(family_, dtype_, ...)                                                                  \
    run(c, (transform){.family = family_, .dtype = dtype_, .form = __VA_ARGS__})

/* Complex, from real and to real, each over a few lines of one length. */
static void of_length(checker *c, ag_dtype dtype, int64_t n)
{
    int64_t lines = n < 5000 ? 3 : 1;
    RUN(n % 3 ? FFT : IFFT, dtype, EXTENTS(lines, n));
    RUN(RFFT, dtype, EXTENTS(lines, n));
    RUN(IRFFT, dtype, EXTENTS(lines, n / 2 + 1), .lengths = EXTENTS(n));
}

static void lengths(checker *c, ag_dtype dtype)
{
    static const int64_t larger[] = {
        32, 64, 128, 256, 512,  1024, 2048,  4096, 8192,        65536,        /* powers of two */
        49, 81, 100, 121, 125,  169,  360,   1000, 2310,        6561,  30000, /* small factors */
        31, 97, 149, 257, 1009, 4099, 10007, 2018, 17 * 19 * 4,               /* large ones */
    };
    for (int64_t n = 1; n <= 20; n++)
        of_length(c, dtype, n);
    for (size_t i = 0; i < ARRAY_LENGTH(larger); i++)
        of_length(c, dtype, larger[i]);
}

static void all_forms(checker *c, ag_dtype dtype)
{
    for (family f = FFT; f <= IHFFT; f++)
        for (variant v = ONE_AXIS; v <= ALL_AXES; v++)
            for (ag_fft_norm norm = AG_NORM_BACKWARD; norm <= AG_NORM_FORWARD; norm++)
                RUN(f, dtype, EXTENTS(5, 6, 8 + norm), v, .norm = norm);
}

static void axes_and_lengths(checker *c, family f)
{
    RUN(f, AG_C64, EXTENTS(12, 7, 10), .axes = EXTENTS(0));
    RUN(f, AG_C64, EXTENTS(3, 37, 33), .axes = EXTENTS(-2), .lengths = EXTENTS(37));
    RUN(f, AG_C64, EXTENTS(3, 20), .lengths = EXTENTS(13));
    RUN(f, AG_C64, EXTENTS(3, 20), .lengths = EXTENTS(64));
    RUN(f, AG_C64, EXTENTS(12, 7, 10), TWO_AXES, EXTENTS(2, 0));
    RUN(f, AG_C64, EXTENTS(12, 7, 10), TWO_AXES, EXTENTS(0, 1), EXTENTS(-1, 9));
    RUN(f, AG_C64, EXTENTS(12, 7, 10), ALL_AXES, .lengths = EXTENTS(5, 16));
    RUN(f, AG_C64, EXTENTS(3, 4, 2, 5, 6), ALL_AXES);
    RUN(f, AG_C64, EXTENTS(1, 9, 1, 4), ALL_AXES);
    RUN(f, AG_C64, EXTENTS(0, 8));
    RUN(f, AG_C64, EXTENTS(5, 24), .in = &SHIFTED, .out = &SHIFTED);
    RUN(f, AG_C64, EXTENTS(5, 24), .in = &STRIDED, .out = &PADDED);
}

/* Enough values for the tuned kernels, which are compiled for each length. */
static void large_transforms(checker *c)
{
    RUN(FFT, AG_C64, EXTENTS(513, 1024));
    RUN(IFFT, AG_C64, EXTENTS(1 << 19));
    RUN(FFT, AG_C64, EXTENTS(521, 1009));
    RUN(FFT, AG_C128, EXTENTS(512, 1080), TWO_AXES, .norm = AG_NORM_ORTHO);
    RUN(RFFT, AG_C64, EXTENTS(64, 64, 128), ALL_AXES);
    RUN(IRFFT, AG_C64, EXTENTS(129, 2049));
    RUN(FFT, AG_C64, EXTENTS(66000, 4));
}

/* A library may transform two real signals as one complex one, and so mix their errors. Of six
 * signals, 1 and 4 are far larger than the others, and each is held to its own scale. */
static void unequal_signals(checker *c, family f, ag_dtype dtype, int64_t n, int axis)
{
    static const real scales[] = {1, 0x1p30, 1, 1, 0x1p60, 1};
    dtype = families[f].from_real ? facts_of(dtype)->part : dtype;
    if (!begin_case(c, dtype, "%s of unequal signals of length %" PRId64 ", axis %d",
                    families[f].name, n, axis))
        return;
    const transform t = {.family = f, .axes = EXTENTS(axis), .lengths = EXTENTS(n)};
    int64_t shape[] = {ARRAY_LENGTH(scales), ARRAY_LENGTH(scales)}, index[2] = {0};
    shape[axis] = families[f].to_real ? n / 2 + 1 : n;
    real points;
    tensor *x = random_tensor(c, dtype, 2, shape), *y = reference(c, &t, x, &points);
    for (int64_t i = 0; i < x->size; i++, next_index(2, x->shape, index))
        x->values[i] *= scales[index[!axis]];
    for (int64_t i = 0; i < y->size; i++, next_index(2, y->shape, index)) {
        y->values[i] *= scales[index[!axis]];
        y->gauges[i] *= scales[index[!axis]];
    }
    const ag_fft_options *options = AG_OPTIONS(ag_fft_options, AG_AXES(axis), AG_LENGTHS(n));
    expect_ok(c, families[f].calls[ONE_AXIS](place(c, x, &DENSE), options, result(c, y, &DENSE)));
    expect_gauged(c, y, EPSILONS_PER_BIT * (1 + (double)log2l(points)));
}

static void batches_of_unequal_signals(checker *c, ag_dtype dtype)
{
    static const int64_t sizes[] = {15, 64, 16384, 20001, 20002};
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++)
        for (family f = RFFT; f <= IRFFT; f++)
            for (int axis = 0; axis < 2; axis++)
                unequal_signals(c, f, dtype, sizes[i], axis);
}

static void bad_arguments(checker *c)
{
    if (!begin_case(c, AG_C64, "transforms that are not defined are errors"))
        return;
    const ag_array *x = place(c, random_tensor(c, AG_C64, AG_SHAPE(4)), &DENSE);
    expect_status(c, ag_rfft(x, NULL, array_slot(c)), AG_ERR_TYPE);
    expect_status(c, ag_fft2(x, NULL, array_slot(c)), AG_ERR_SHAPE);
    expect_status(c, ag_fft(x, AG_OPTIONS(ag_fft_options, AG_LENGTHS(0)), array_slot(c)),
                  AG_ERR_SHAPE);
}

void check_fft(checker *c)
{
    RUN(FFT, AG_C64, EXTENTS(2, 360));
    RUN(IFFT, AG_C64, EXTENTS(149));
    RUN(RFFT, AG_C64, EXTENTS(6, 20), TWO_AXES);
    RUN(IRFFT, AG_C64, EXTENTS(2, 2), TWO_AXES);
    RUN(FFT, AG_C64, EXTENTS(8192), .in_place = true);
    if (c->quick)
        return;
    for (ag_dtype dtype = AG_C64; dtype <= AG_C128; dtype++) {
        all_forms(c, dtype);
        lengths(c, dtype);
        batches_of_unequal_signals(c, dtype);
    }
    for (family f = FFT; f <= IHFFT; f++)
        axes_and_lengths(c, f);
    RUN(IFFT, AG_C64, EXTENTS(9, 31, 16), ALL_AXES, .in_place = true);
    RUN(FFT, AG_C64, EXTENTS(6000, 5), .axes = EXTENTS(0));
    RUN(FFT, AG_F32, EXTENTS(3, 50));
    RUN(RFFT, AG_F16, EXTENTS(3, 50));
    RUN(RFFT, AG_I16, EXTENTS(3, 50));
    large_transforms(c);
    bad_arguments(c);
}
