#include "residuals.h"

#include "inputs.h"

#include <stdlib.h>

enum { MAX_ORDER = 4096 }; /* of any case */

typedef struct vector {
    int64_t length;
    double values[MAX_ORDER];
} vector;

/* A result that is a vector is one column, and stands for a diagonal matrix. */
typedef struct matrix {
    int64_t rows, columns;
    double *values;
} matrix;

struct factors {
    matrix inputs[MAX_INPUTS], outputs[MAX_OUTPUTS];
};

static vector probe(int64_t length)
{
    vector z = {.length = length};
    for (int64_t i = 0; i < length; i++)
        z.values[i] = hashed(AG_F64, (uint32_t)i + 1);
    return z;
}

typedef enum part { WHOLE, LOWER, UPPER } part;

static vector times(matrix a, part read, vector z)
{
    vector y = {.length = a.rows};
    for (int64_t i = 0; i < a.rows; i++)
        for (int64_t j = read == UPPER ? i : 0; j < (read == LOWER ? i + 1 : a.columns); j++)
            y.values[i] += a.values[i * a.columns + j] * z.values[j];
    return y;
}

static vector transpose_times(matrix a, vector z)
{
    vector y = {.length = a.columns};
    for (int64_t i = 0; i < a.rows; i++)
        for (int64_t j = 0; j < a.columns; j++)
            y.values[j] += a.values[i * a.columns + j] * z.values[i];
    return y;
}

static vector diagonal_times(matrix column, vector z)
{
    for (int64_t i = 0; i < column.rows; i++)
        z.values[i] *= column.values[i];
    return z;
}

static double length_of(const double *values, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sqrt(sum);
}

/* How much it stretches a typical vector. */
static double gain(matrix a)
{
    return length_of(a.values, a.rows * a.columns) / sqrt((double)a.columns);
}

/* The distance from x to y, over that of the probe from zero. */
static double distance(vector x, vector y, const vector *z)
{
    for (int64_t i = 0; i < x.length; i++)
        x.values[i] -= y.values[i];
    return length_of(x.values, x.length) / length_of(z->values, z->length);
}

static double departure_from_orthogonal(matrix q)
{
    vector z = probe(q.columns);
    return distance(transpose_times(q, times(q, WHOLE, z)), z, &z);
}

/* Given what the factors make of the probe. */
static double departure_from_input(const factors *f, vector got)
{
    vector z = probe(f->inputs[0].columns);
    return distance(got, times(f->inputs[0], WHOLE, z), &z) / gain(f->inputs[0]);
}

/* A stable method makes the residual small on one side, and which depends on the method. */
double inv_residual(const factors *f)
{
    matrix a = f->inputs[0], x = f->outputs[0];
    vector z = probe(a.rows);
    return fmin(distance(times(a, WHOLE, times(x, WHOLE, z)), z, &z),
                distance(times(x, WHOLE, times(a, WHOLE, z)), z, &z)) /
           (gain(a) * gain(x));
}

double solve_residual(const factors *f)
{
    matrix a = f->inputs[0], b = f->inputs[1], x = f->outputs[0];
    vector z = probe(b.columns);
    return distance(times(a, WHOLE, times(x, WHOLE, z)), times(b, WHOLE, z), &z) /
           (gain(a) * gain(x));
}

double cholesky_residual(const factors *f)
{
    matrix l = f->outputs[0];
    return departure_from_input(f, times(l, LOWER, transpose_times(l, probe(l.rows))));
}

double qr_residual(const factors *f)
{
    matrix q = f->outputs[0], r = f->outputs[1];
    return departure_from_input(f, times(q, WHOLE, times(r, UPPER, probe(r.columns)))) +
           departure_from_orthogonal(q);
}

double eigh_residual(const factors *f)
{
    matrix w = f->outputs[0], v = f->outputs[1];
    vector rebuilt = times(v, WHOLE, diagonal_times(w, transpose_times(v, probe(v.rows))));
    return departure_from_input(f, rebuilt) + departure_from_orthogonal(v);
}

double svd_residual(const factors *f)
{
    matrix u = f->outputs[0], s = f->outputs[1], vh = f->outputs[2];
    vector rebuilt = times(u, WHOLE, diagonal_times(s, times(vh, WHOLE, probe(vh.columns))));
    return departure_from_input(f, rebuilt) + departure_from_orthogonal(u) +
           departure_from_orthogonal(vh);
}

static ag_status download_matrix(const ag_array *x, matrix *a)
{
    int64_t size = ag_array_size(x);
    a->rows = ag_array_shape(x)[0];
    a->columns = size / a->rows;
    a->values = malloc(size * sizeof *a->values);
    if (!a->values)
        return AG_ERR_NO_MEMORY;
    ag_status status = ag_download(x, a->values, size * ag_dtype_size(ag_array_dtype(x)));
    for (int64_t i = size - 1; ag_array_dtype(x) == AG_F32 && i >= 0; i--)
        a->values[i] = (double)creall(decode(AG_F32, (char *)a->values + i * sizeof(float)));
    return status;
}

/* Leaves out `info`: a matrix that failed is NaN. */
static ag_status download_all(const bench_case *what, ag_array *const *arrays, int count,
                              int64_t which, matrix *matrices)
{
    ag_status status = AG_OK;
    for (int i = 0; status == AG_OK && i < count && ag_array_dtype(arrays[i]) == what->dtype; i++) {
        ag_array *one = NULL;
        ag_index index = case_ndim(what) > 2 ? (ag_index)AG_AT(which) : (ag_index)AG_ALL;
        status = ag_slice(arrays[i], 1, &index, &one);
        if (status == AG_OK)
            status = download_matrix(one, &matrices[i]);
        ag_array_release(one);
    }
    return status;
}

ag_status residual_of(const operands *o, ag_array *const *out, int64_t which, double *residual)
{
    const bench_case *what = o->what;
    factors f = {0};
    ag_status status = download_all(what, o->inputs, MAX_INPUTS, which, f.inputs);
    if (status == AG_OK)
        status = download_all(what, out, MAX_OUTPUTS, which, f.outputs);
    if (status == AG_OK)
        *residual = what->residual(&f) / (double)(last_extent(what) * epsilon(what->dtype));
    for (int i = 0; i < MAX_INPUTS; i++)
        free(f.inputs[i].values);
    for (int i = 0; i < MAX_OUTPUTS; i++)
        free(f.outputs[i].values);
    return status;
}
