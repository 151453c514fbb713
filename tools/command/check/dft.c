/* Radix 2 for a power of two, and Bluestein's convolution on top of that for any other length. */
#include "dft.h"

#include <string.h>

/* Skips the care for infinities that makes the operator slow. */
static inline value times(value a, value b)
{
    real ar = creall(a), ai = cimagl(a), br = creall(b), bi = cimagl(b);
    return make_value(ar * br - ai * bi, ar * bi + ai * br);
}

/* exp(pi i numerator / denominator) */
static value half_turns(int64_t numerator, int64_t denominator)
{
    real angle = PI * (real)(numerator % (2 * denominator)) / (real)denominator;
    return make_value(cosl(angle), sinl(angle));
}

/* `roots` are the first half of those of the whole length, `step` times this one. */
static void radix_two(value *out, const value *in, int64_t n, int64_t step, const value *roots)
{
    if (n == 2) {
        out[0] = in[0] + in[step];
        out[1] = in[0] - in[step];
        return;
    }
    radix_two(out, in, n / 2, 2 * step, roots);
    radix_two(out + n / 2, in + step, n / 2, 2 * step, roots);
    for (int64_t k = 0; k < n / 2; k++) {
        value even = out[k], odd = times(out[k + n / 2], roots[k * step]);
        out[k] = even + odd;
        out[k + n / 2] = even - odd;
    }
}

typedef struct plan {
    int64_t n, padded;
    value *roots, *chirp, *filter; /* the last two only where n is not `padded` */
    value *line, *spectrum;
} plan;

static plan make_plan(checker *c, int64_t n, int sign)
{
    plan p = {.n = n, .padded = 2};
    while (p.padded != n && p.padded < 2 * n)
        p.padded *= 2;
    p.roots = allocate(c, p.padded / 2, sizeof(value));
    p.line = allocate(c, p.padded, sizeof(value));
    p.spectrum = allocate(c, p.padded, sizeof(value));
    for (int64_t k = 0; k < p.padded / 2; k++)
        p.roots[k] = half_turns(sign * k, p.padded / 2);
    if (p.padded == n)
        return p;

    p.chirp = allocate(c, n, sizeof(value));
    p.filter = allocate(c, p.padded, sizeof(value));
    for (int64_t k = 0; k < n; k++) {
        p.chirp[k] = half_turns(sign * k * k, n);
        p.line[k] = p.line[(p.padded - k) % p.padded] = conjl(p.chirp[k]) / p.padded;
    }
    radix_two(p.filter, p.line, p.padded, 1, p.roots);
    return p;
}

static void transform_line(const plan *p, value *first, int64_t step)
{
    memset(p->line, 0, p->padded * sizeof(value));
    for (int64_t k = 0; k < p->n; k++)
        p->line[k] = p->chirp ? times(first[k * step], p->chirp[k]) : first[k * step];
    radix_two(p->spectrum, p->line, p->padded, 1, p->roots);
    if (p->chirp) { /* The inverse transform is the conjugate of that of the conjugate. */
        for (int64_t k = 0; k < p->padded; k++)
            p->line[k] = conjl(times(p->spectrum[k], p->filter[k]));
        radix_two(p->spectrum, p->line, p->padded, 1, p->roots);
    }
    for (int64_t k = 0; k < p->n; k++)
        first[k * step] = p->chirp ? times(conjl(p->spectrum[k]), p->chirp[k]) : p->spectrum[k];
}

void dft(checker *c, tensor *t, int axis, int sign)
{
    int64_t n = t->shape[axis], inner = 1;
    for (int d = axis + 1; d < t->ndim; d++)
        inner *= t->shape[d];
    plan p = make_plan(c, n, sign);
    for (int64_t start = 0; start < t->size; start += n * inner)
        for (int64_t i = 0; i < inner; i++)
            transform_line(&p, t->values + start + i, inner);
}

void gauge_by_mean_square(checker *c, tensor *t)
{
    real power = 0;
    for (int64_t i = 0; i < t->size; i++)
        power += creall(t->values[i] * conjl(t->values[i]));
    t->gauges = allocate(c, t->size, sizeof *t->gauges);
    real gauge = sqrtl(power / fmaxl(t->size, 1));
    for (int64_t i = 0; i < t->size; i++)
        t->gauges[i] = gauge;
}
