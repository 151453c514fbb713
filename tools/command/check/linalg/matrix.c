#include "matrix.h"

matrix zero_matrix(checker *c, int64_t rows, int64_t columns)
{
    return (matrix){rows, columns, allocate(c, rows * columns, sizeof(value))};
}

matrix identity(checker *c, int64_t n)
{
    matrix a = zero_matrix(c, n, n);
    for (int64_t i = 0; i < n; i++)
        AT(a, i, i) = 1;
    return a;
}

matrix random_matrix(checker *c, ag_dtype dtype, int64_t rows, int64_t columns)
{
    matrix a = zero_matrix(c, rows, columns);
    EACH_ENTRY (a, i, j) {
        real re = random_between(c, -1, 1);
        AT(a, i, j) = make_value(re, is_complex(dtype) ? random_between(c, -1, 1) : 0);
    }
    return a;
}

static bool is_real(matrix a)
{
    EACH_ENTRY (a, i, j)
        if (cimagl(AT(a, i, j)) != 0)
            return false;
    return true;
}

static value dot(const value *a, const value *b, int64_t count, bool are_real)
{
    real re = 0, im = 0;
    for (int64_t k = 0; are_real && k < count; k++)
        re += creall(a[k]) * creall(b[k]);
    for (int64_t k = 0; !are_real && k < count; k++) {
        re += creall(a[k]) * creall(b[k]) - cimagl(a[k]) * cimagl(b[k]);
        im += creall(a[k]) * cimagl(b[k]) + cimagl(a[k]) * creall(b[k]);
    }
    return make_value(re, im);
}

matrix product(checker *c, matrix a, matrix b)
{
    matrix out = zero_matrix(c, a.rows, b.columns), columns = transposed(c, b);
    bool are_real = is_real(a) && is_real(b);
    EACH_ENTRY (out, i, j)
        AT(out, i, j) = dot(&AT(a, i, 0), &AT(columns, j, 0), a.columns, are_real);
    return out;
}

matrix difference(checker *c, matrix a, matrix b)
{
    matrix out = zero_matrix(c, a.rows, a.columns);
    EACH_ENTRY (out, i, j)
        AT(out, i, j) = AT(a, i, j) - AT(b, i, j);
    return out;
}

matrix scaled(checker *c, matrix a, value factor)
{
    matrix out = zero_matrix(c, a.rows, a.columns);
    EACH_ENTRY (out, i, j)
        AT(out, i, j) = AT(a, i, j) * factor;
    return out;
}

matrix transposed(checker *c, matrix a)
{
    matrix out = zero_matrix(c, a.columns, a.rows);
    EACH_ENTRY (out, i, j)
        AT(out, i, j) = AT(a, j, i);
    return out;
}

matrix adjoint(checker *c, matrix a)
{
    matrix out = transposed(c, a);
    EACH_ENTRY (out, i, j)
        AT(out, i, j) = conjl(AT(out, i, j));
    return out;
}

matrix corner(checker *c, matrix a, int64_t rows, int64_t columns)
{
    matrix out = zero_matrix(c, rows, columns);
    EACH_ENTRY (out, i, j)
        AT(out, i, j) = AT(a, i, j);
    return out;
}

matrix triangle(checker *c, matrix a, bool upper)
{
    matrix out = zero_matrix(c, a.rows, a.columns);
    EACH_ENTRY (out, i, j)
        if (upper ? j >= i : j <= i)
            AT(out, i, j) = AT(a, i, j);
    return out;
}

matrix scaled_columns(checker *c, matrix a, const value *factors)
{
    matrix out = zero_matrix(c, a.rows, a.columns);
    EACH_ENTRY (out, i, j)
        AT(out, i, j) = AT(a, i, j) * factors[j];
    return out;
}

real one_norm(matrix a)
{
    real most = 0;
    for (int64_t j = 0; j < a.columns; j++) {
        real sum = 0;
        for (int64_t i = 0; i < a.rows; i++)
            sum += sqrtl(abs_squared(AT(a, i, j)));
        most = sum > most || isnan(sum) ? sum : most;
    }
    return most;
}

real frobenius_norm(matrix a)
{
    real sum = 0;
    EACH_ENTRY (a, i, j)
        sum += abs_squared(AT(a, i, j));
    return sqrtl(sum);
}

value trace_of(matrix a)
{
    value sum = 0;
    for (int64_t i = 0; i < lesser(a.rows, a.columns); i++)
        sum += AT(a, i, i);
    return sum;
}

void swap_rows(matrix a, int64_t first, int64_t second)
{
    for (int64_t j = 0; j < a.columns; j++) {
        value kept = AT(a, first, j);
        AT(a, first, j) = AT(a, second, j);
        AT(a, second, j) = kept;
    }
}

void reflect(checker *c, matrix a, matrix v, value factor)
{
    value *sums = allocate(c, a.columns, sizeof *sums);
    EACH_ENTRY (a, i, j)
        sums[j] += conjl(v.values[i]) * AT(a, i, j);
    for (int64_t j = 0; j < a.columns; j++)
        sums[j] *= factor;
    EACH_ENTRY (a, i, j)
        AT(a, i, j) -= v.values[i] * sums[j];
}
