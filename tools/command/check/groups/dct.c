/* An element's error is measured against the root mean square of the whole result. */
#include "groups.h"
#include "tools/command/check/dft.h"

#include <string.h>

enum { EPSILONS_PER_BIT = 3 }; /* of the number of points in a period */

typedef enum family { DCT, DST, IDCT, IDST } family;

static const struct family_facts {
    const char *name;
    ag_status (*calls[2])(const ag_array *x, const ag_dct_options *options, ag_array **out);
    bool is_sine, is_inverse;
} families[] = {
    {"dct", {ag_dct, ag_dctn}, false, false},
    {"dst", {ag_dst, ag_dstn}, true, false},
    {"idct", {ag_idct, ag_idctn}, false, true},
    {"idst", {ag_idst, ag_idstn}, true, true},
};

typedef struct transform {
    family family;
    int type;
    ag_dtype dtype;
    extents form;
    extents axes, lengths; /* each left out where it is empty; several axes take the N-D form */
    ag_fft_norm norm;
    ag_orthogonalize orthogonalize;
    const layout *in, *out;
    bool in_place;
} transform;

/* Value j adds to value k by twice the cosine or sine of pi (j + in / 2) (k + out / 2) / half. A
 * value that lies on a mirror counts once. */
typedef struct definition {
    int64_t half, in, out;
    bool is_sine, orthogonalizes;
} definition;

static definition define(const transform *t, int64_t n)
{
    const struct family_facts *f = &families[t->family];
    int whole = f->is_sine ? 2 : 0, before = t->type % 2 ? whole : 1,
        after = t->type < 3 ? whole : 1;
    bool orthogonalizes =
        t->orthogonalize ? t->orthogonalize == AG_ORTHOGONALIZE_ALWAYS : t->norm == AG_NORM_ORTHO;
    return (definition){t->type == 1 ? n + whole - 1 : n, f->is_inverse ? after : before,
                        f->is_inverse ? before : after, f->is_sine, orthogonalizes};
}

/* The real and the imaginary part of x become a new last axis, and `axis` grows to a period. */
static tensor *spread(checker *c, const tensor *x, int axis, int64_t n, const definition *d)
{
    int64_t shape[AG_MAX_DIMS], index[AG_MAX_DIMS] = {0};
    memcpy(shape, x->shape, sizeof shape);
    shape[axis] = 2 * d->half;
    shape[x->ndim] = is_complex(x->dtype) ? 2 : 1;
    value *weights = allocate(c, 2 * d->half, sizeof *weights);
    for (int64_t j = 0; j < n; j++) {
        bool on_mirror = (2 * j + d->in) % (2 * d->half) == 0;
        weights[j] = (!on_mirror          ? 2
                      : d->orthogonalizes ? sqrtl(2)
                                          : 1) *
                     cexpl(I * PI * j * d->out / (2 * d->half));
    }
    tensor *parts = new_tensor(c, AG_C128, x->ndim + 1, shape);
    for (int64_t i = 0; i < parts->size; i++, next_index(parts->ndim, shape, index)) {
        value v = index[axis] < x->shape[axis] ? *element_at(x, x->ndim, index) : 0;
        parts->values[i] = (index[x->ndim] ? cimagl(v) : creall(v)) * weights[index[axis]];
    }
    return parts;
}

static tensor *along(checker *c, const tensor *x, int axis, int64_t n, const definition *d)
{
    tensor *parts = spread(c, x, axis, n, d);
    dft(c, parts, axis, 1);
    value *weights = allocate(c, n, sizeof *weights);
    for (int64_t k = 0; k < n; k++) {
        bool on_mirror = (2 * k + d->out) % (2 * d->half) == 0;
        weights[k] = cexpl(I * PI * d->in * (2 * k + d->out) / (4 * d->half)) /
                     (on_mirror && d->orthogonalizes ? sqrtl(2) : 1);
    }
    int64_t shape[AG_MAX_DIMS], index[AG_MAX_DIMS] = {0};
    memcpy(shape, x->shape, sizeof shape);
    shape[axis] = n;
    tensor *y = new_tensor(c, x->dtype, x->ndim, shape);
    for (int64_t i = 0; i < y->size; i++, next_index(y->ndim, shape, index)) {
        const value *sums = element_at(parts, parts->ndim, index);
        value re = sums[0] * weights[index[axis]];
        value im = is_complex(x->dtype) ? sums[1] * weights[index[axis]] : 0;
        y->values[i] =
            d->is_sine ? make_value(cimagl(re), cimagl(im)) : make_value(creall(re), creall(im));
    }
    return y;
}

static tensor *reference(checker *c, const transform *t, tensor *x, real *points)
{
    *points = 1;
    for (int i = 0; i < t->axes.ndim || i == 0; i++) {
        int axis = (int)((t->axes.ndim ? t->axes.shape[i] : -1) + x->ndim) % x->ndim;
        int64_t n = t->lengths.ndim ? t->lengths.shape[i] : x->shape[axis];
        definition d = define(t, n);
        x = along(c, x, axis, n, &d);
        *points *= 2 * d.half;
    }
    x->dtype = is_half(x->dtype) ? AG_F32 : is_inexact(x->dtype) ? x->dtype : narrowed(c, AG_F64);
    bool is_divided = families[t->family].is_inverse == (t->norm == AG_NORM_BACKWARD);
    real scale = t->norm == AG_NORM_ORTHO ? 1 / sqrtl(*points) : is_divided ? 1 / *points : 1;
    for (int64_t i = 0; i < x->size; i++)
        x->values[i] *= scale;
    gauge_by_mean_square(c, x);
    return x;
}

static bool begin_transform(checker *c, const transform *t)
{
    static const char *const norms[] = {"", ", ortho", ", forward"};
    static const char *const weightings[] = {"", ", orthogonalized", ", not orthogonalized"};
    return begin_case(c, t->dtype, "%s of type %d of %s %s, axes %s, lengths %s%s%s%s",
                      families[t->family].name, t->type, t->in->name,
                      show_list(t->form.ndim, t->form.shape).text,
                      show_list(t->axes.ndim, t->axes.shape).text,
                      show_list(t->lengths.ndim, t->lengths.shape).text, norms[t->norm],
                      weightings[t->orthogonalize], t->in_place ? ", in place" : "");
}

static void run(checker *c, transform t)
{
    t.in = t.in ? t.in : &DENSE;
    if (!begin_transform(c, &t))
        return;
    int axes[AG_MAX_DIMS];
    for (int i = 0; i < t.axes.ndim; i++)
        axes[i] = (int)t.axes.shape[i];
    ag_dct_options options = {sizeof options, t.axes.ndim ? axes : NULL,
                              t.axes.ndim,    t.lengths.ndim ? t.lengths.shape : NULL,
                              t.lengths.ndim, t.norm,
                              t.type,         t.orthogonalize};
    real points;
    tensor *x = random_tensor(c, t.dtype, t.form.ndim, t.form.shape);
    tensor *y = reference(c, &t, x, &points);
    place(c, x, t.in);
    if (t.in_place) {
        x->values = y->values;
        x->gauges = y->gauges;
        y = x;
    }
    ag_array **out = t.in_place ? overwrite(x) : result(c, y, t.out ? t.out : &DENSE);
    expect_ok(c, families[t.family].calls[t.axes.ndim > 1](x->array, &options, out));
    expect_gauged(c, y, EPSILONS_PER_BIT * (1 + (double)log2l(points)));
}

#define RUN(family_, type_, dtype_, ...)                                                           \
    run(c, (transform){.family = family_, .type = type_, .dtype = dtype_, .form = __VA_ARGS__})

static void lengths(checker *c, family f, int type, ag_dtype dtype)
{
    static const int64_t all[] = {1, 2, 3, 4, 5, 6, 7, 8, 15, 16, 17, 62, 100, 1009, 1024, 9000};
    for (size_t i = type == 1 && f == DCT; i < ARRAY_LENGTH(all); i++)
        RUN(f, type, dtype, EXTENTS(3, all[i]));
}

static void options(checker *c, family f, int type)
{
    for (ag_fft_norm norm = AG_NORM_BACKWARD; norm <= AG_NORM_FORWARD; norm++)
        for (ag_orthogonalize o = AG_ORTHOGONALIZE_DEFAULT; o <= AG_ORTHOGONALIZE_NEVER; o++)
            RUN(f, type, AG_F32, EXTENTS(5, 3, 8), EXTENTS(2, 0), .norm = norm, .orthogonalize = o);
    RUN(f, type, AG_F32, EXTENTS(3, 20, 7), EXTENTS(-2), EXTENTS(13));
    RUN(f, type, AG_F32, EXTENTS(3, 20, 7), EXTENTS(0, 1, 2), EXTENTS(4, 18, 12));
    RUN(f, type, AG_C64, EXTENTS(6, 9), EXTENTS(0, 1));
    RUN(f, type, AG_F32, EXTENTS(5, 24), .in = &SHIFTED, .out = &SHIFTED);
    RUN(f, type, AG_F32, EXTENTS(5, 24), .in = &STRIDED, .out = &PADDED);
    RUN(f, type, AG_F32, EXTENTS(5, 24), .in_place = true);
}

/* Enough values for the tuned kernels, which are compiled for each length and kind. */
static void large_transforms(checker *c)
{
    RUN(DCT, 2, AG_F32, EXTENTS(513, 1024));
    RUN(IDST, 2, AG_F32, EXTENTS(1024, 514), EXTENTS(0), .norm = AG_NORM_ORTHO, .in_place = true);
    RUN(DST, 4, AG_F64, EXTENTS(2049, 256), .in = &SHIFTED);
    RUN(DST, 2, AG_F32, EXTENTS(262145, 2));
    RUN(DCT, 1, AG_F32, EXTENTS(4065, 129), .norm = AG_NORM_ORTHO);
}

static void bad_arguments(checker *c)
{
    if (!begin_case(c, AG_F32, "transforms that are not defined are errors"))
        return;
    const ag_array *x = place(c, random_tensor(c, AG_F32, AG_SHAPE(1)), &DENSE);
    expect_status(c, ag_dct(x, AG_OPTIONS(ag_dct_options, .type = 1), array_slot(c)), AG_ERR_SHAPE);
    expect_status(c, ag_dst(x, AG_OPTIONS(ag_dct_options, .type = 5), array_slot(c)),
                  AG_ERR_ARGUMENT);
    expect_status(c, ag_dct(x, AG_OPTIONS(ag_dct_options, AG_LENGTHS(0)), array_slot(c)),
                  AG_ERR_SHAPE);
}

void check_dct(checker *c)
{
    for (int type = 1; type <= 4; type++)
        RUN(type % 2 ? DST : DCT, type, AG_F32, EXTENTS(2, 12));
    if (c->quick)
        return;
    for (int type = 1; type <= 4; type++) {
        for (family f = DCT; f <= DST; f++) {
            lengths(c, f, type, AG_F32);
            lengths(c, f, type, AG_F64);
        }
        for (family f = DCT; f <= IDST; f++)
            options(c, f, type);
    }
    RUN(DCT, 2, AG_F16, EXTENTS(3, 50));
    RUN(DCT, 2, AG_I16, EXTENTS(3, 50));
    RUN(DCT, 2, AG_F32, EXTENTS(0, 8));
    large_transforms(c);
    bad_arguments(c);
}
