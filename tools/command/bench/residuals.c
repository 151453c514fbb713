#include "residuals.h"

#include "tools/command/check/linalg/matrix.h"

/* A result that is a vector is one column. */
struct factors {
    checker *c;
    matrix inputs[MAX_INPUTS], outputs[MAX_OUTPUTS];
};

/* A random column for `a` to multiply. */
static matrix draw_probe(checker *c, matrix a)
{
    return random_matrix(c, AG_F64, a.columns, 1);
}

/* How much it stretches a typical vector. */
static real gain(matrix a)
{
    return frobenius_norm(a) / sqrtl(a.columns);
}

/* The distance from x to y, over that of the probe from zero. */
static real distance(checker *c, matrix x, matrix y, matrix probe)
{
    return frobenius_norm(difference(c, x, y)) / frobenius_norm(probe);
}

static real departure_from_orthogonal(checker *c, matrix q)
{
    matrix z = draw_probe(c, q);
    return distance(c, product(c, transposed(c, q), product(c, q, z)), z, z);
}

/* Of left diag(diagonal) right. NULL leaves the diagonal out. */
static real departure_from_input(const factors *f, matrix left, const value *diagonal, matrix right)
{
    matrix a = f->inputs[0], z = draw_probe(f->c, a), inner = product(f->c, right, z);
    for (int64_t i = 0; diagonal && i < inner.rows; i++)
        inner.values[i] *= diagonal[i];
    return distance(f->c, product(f->c, left, inner), product(f->c, a, z), z) / gain(a);
}

/* A stable method makes the residual small on one side, and which depends on the method. */
real inv_residual(const factors *f)
{
    checker *c = f->c;
    matrix a = f->inputs[0], x = f->outputs[0], z = draw_probe(c, a);
    return fminl(distance(c, product(c, a, product(c, x, z)), z, z),
                 distance(c, product(c, x, product(c, a, z)), z, z)) /
           (gain(a) * gain(x));
}

real solve_residual(const factors *f)
{
    checker *c = f->c;
    matrix a = f->inputs[0], b = f->inputs[1], x = f->outputs[0], z = draw_probe(c, b);
    return distance(c, product(c, a, product(c, x, z)), product(c, b, z), z) / (gain(a) * gain(x));
}

real cholesky_residual(const factors *f)
{
    matrix l = triangle(f->c, f->outputs[0], false);
    return departure_from_input(f, l, NULL, transposed(f->c, l));
}

real qr_residual(const factors *f)
{
    matrix q = f->outputs[0], r = triangle(f->c, f->outputs[1], true);
    return departure_from_input(f, q, NULL, r) + departure_from_orthogonal(f->c, q);
}

real eigh_residual(const factors *f)
{
    matrix w = f->outputs[0], v = f->outputs[1];
    return departure_from_input(f, v, w.values, transposed(f->c, v)) +
           departure_from_orthogonal(f->c, v);
}

real svd_residual(const factors *f)
{
    matrix u = f->outputs[0], s = f->outputs[1], vh = f->outputs[2];
    return departure_from_input(f, u, s.values, vh) + departure_from_orthogonal(f->c, u) +
           departure_from_orthogonal(f->c, vh);
}

static ag_status download_matrix(checker *c, const ag_array *x, matrix *a)
{
    ag_dtype dtype = ag_array_dtype(x);
    int64_t size = ag_array_size(x), rows = ag_array_shape(x)[0];
    size_t width = ag_dtype_size(dtype);
    *a = zero_matrix(c, rows, size / rows);
    ag_status status = ag_download(x, a->values, size * width);
    for (int64_t i = size - 1; i >= 0; i--)
        a->values[i] = decode(dtype, (char *)a->values + i * width);
    return status;
}

/* Leaves out `info`: a matrix that failed is NaN. */
static ag_status download_all(checker *c, const bench_case *what, ag_array *const *arrays,
                              int count, int64_t which, matrix *matrices)
{
    ag_status status = AG_OK;
    for (int i = 0; status == AG_OK && i < count && ag_array_dtype(arrays[i]) == what->dtype; i++) {
        ag_array **one = array_slot(c);
        ag_index index = case_ndim(what) > 2 ? (ag_index)AG_AT(which) : (ag_index)AG_ALL;
        status = ag_slice(arrays[i], 1, &index, one);
        if (status == AG_OK)
            status = download_matrix(c, *one, &matrices[i]);
    }
    return status;
}

ag_status residual_of(const operands *o, ag_array *const *out, int64_t which, double *residual)
{
    const bench_case *what = o->what;
    checker c = {.tally = &(tally){0}};
    factors f = {.c = &c};
    ag_status status = download_all(&c, what, o->inputs, MAX_INPUTS, which, f.inputs);
    if (status == AG_OK)
        status = download_all(&c, what, out, MAX_OUTPUTS, which, f.outputs);
    if (status == AG_OK)
        *residual = (double)(what->residual(&f) / (last_extent(what) * epsilon(what->dtype)));
    end_case(&c);
    return status;
}
