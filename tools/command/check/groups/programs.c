/* Whole programs, with every kind of fusion. Each is held to a reference, and then must give the
 * same bits on a queue that compiles its kernels at once, whichever form ran first. */
#include "groups.h"
#include "tools/command/check/dft.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { INPUTS = 3, MOST_RESULTS = 3 };

/* A program's float32 arguments are x and y, of m by n, and w, of n. Its reference adds results. */
typedef struct problem {
    checker *c;
    int64_t m, n;
    tensor *inputs[INPUTS], *results[MOST_RESULTS];
    const char *result_names[MOST_RESULTS];
    int result_count;
} problem;

static const char *const input_names[INPUTS] = {"x", "y", "w"};

#define EACH_POINT(i, j, rows, columns)                                                            \
    for (int64_t i = 0; i < (rows); i++)                                                           \
        for (int64_t j = 0; j < (columns); j++)

#define X(i, j) creall(p->inputs[0]->values[(i)*p->n + (j)])
#define Y(i, j) creall(p->inputs[1]->values[(i)*p->n + (j)])
#define W(j) creall(p->inputs[2]->values[j])

/* It starts as zeros. */
static tensor *add_result(problem *p, const char *name, int ndim, const int64_t *shape)
{
    tensor *t = new_tensor(p->c, AG_F32, ndim, shape);
    t->gauges = allocate(p->c, t->size, sizeof *t->gauges);
    p->result_names[p->result_count] = name;
    return p->results[p->result_count++] = t;
}

/* An element's error is measured against the magnitudes of its terms. */
static void add_term(tensor *t, int64_t at, real term)
{
    t->values[at] += term;
    t->gauges[at] += fabsl(term);
}

/* For a term whose own error is relative to something larger. */
static void add_scaled_term(tensor *t, int64_t at, real term, real scale)
{
    t->values[at] += term;
    t->gauges[at] += scale;
}

static int64_t wrap(int64_t i, int64_t extent)
{
    return extent > 1 ? (i % extent + extent) % extent : 0;
}

static int64_t clamp(int64_t i, int64_t extent)
{
    return i < 0 ? 0 : i < extent ? i : extent - 1;
}

static int64_t mirror(int64_t i, int64_t extent, bool repeats_edge)
{
    int64_t period = 2 * (extent - !repeats_edge), phase = wrap(i, period);
    return phase < extent ? phase : period - repeats_edge - phase;
}

static void difference_of_products(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->n, p->m - 1));
    EACH_POINT (i, j, p->m - 1, p->n) {
        add_term(r, j * (p->m - 1) + i, X(i + 1, j) * Y(i + 1, j));
        add_term(r, j * (p->m - 1) + i, -X(i, j) * Y(i, j));
    }
}

static void periodic_laplacian(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, p->n));
    EACH_POINT (i, j, p->m, p->n) {
        add_term(r, i * p->n + j, -4 * X(i, j));
        for (int side = -1; side <= 1; side += 2) {
            add_term(r, i * p->n + j, X(wrap(i + side, p->m), j));
            add_term(r, i * p->n + j, X(i, wrap(j + side, p->n)));
        }
    }
}

static void every_pad(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m + 3, p->n + 3));
    EACH_POINT (row, column, p->m + 3, p->n + 3) {
        int64_t i = row - 2, j = column - 2, at = row * (p->n + 3) + column;
        add_term(r, at, i == clamp(i, p->m) && j == clamp(j, p->n) ? X(i, j) * W(j) : 0);
        add_term(r, at, Y(clamp(i, p->m), clamp(j, p->n)));
        add_term(r, at, 2 * X(mirror(i, p->m, false), mirror(j, p->n, false)));
        add_term(r, at, -Y(mirror(i, p->m, true), mirror(j, p->n, true)));
        add_term(r, at, 3 * X(wrap(i, p->m), wrap(j, p->n)));
    }
}

static void joins(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, 2 * p->n));
    tensor *s = add_result(p, "s", AG_SHAPE(2, p->m, p->n));
    EACH_POINT (i, j, p->m, p->n) {
        add_term(r, i * 2 * p->n + j, 2 * X(i, j));
        add_term(r, (i * 2 + 1) * p->n + j, j <= i ? Y(i, j) * W(j) : 0);
        add_term(s, i * p->n + wrap(j + 1, p->n), X(i, j) * Y(i, j));
        add_term(s, (p->m + wrap(i - 1, p->m)) * p->n + j, X(i, j) * W(j));
    }
}

static void sources_and_gathers(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, p->n));
    EACH_POINT (i, j, p->m, p->n) {
        add_term(r, i * p->n + j, X(i, wrap(7 * j - 3, p->n)) * Y(i, j));
        add_term(r, i * p->n + j, W(clamp(2 * i - 1, p->n)));
        add_term(r, i * p->n + j, j == i + 1);
    }
}

/* The numbers are those that the plain call draws, which the group `random` checks. */
static const value *uniform_numbers(problem *p)
{
    tensor *drawn = new_tensor(p->c, AG_F32, AG_SHAPE(p->m, p->n));
    expect_ok(p->c, ag_random_uniform(p->c->queue, AG_F32, AG_SHAPE(p->m, p->n),
                                      AG_OPTIONS(ag_random_options, .seed = 5, .stream = 2),
                                      result(p->c, drawn, NULL)));
    return fetch(p->c, drawn);
}

static void draws(problem *p)
{
    const value *u = uniform_numbers(p);
    tensor *r = add_result(p, "r", AG_SHAPE(p->m));
    EACH_POINT (i, j, u ? p->m : 0, p->n)
        add_term(r, i, creall(u[i * p->n + j]) * X(i, j));
}

static void count_of_draws(problem *p)
{
    const value *u = uniform_numbers(p);
    tensor *r = add_result(p, "r", AG_SHAPE(1));
    EACH_POINT (i, j, u ? p->m : 0, p->n)
        add_term(r, 0, creall(u[i * p->n + j]) < 0.25L);
}

static void wide_stencil(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m - 2, p->n - 8));
    EACH_POINT (i, j, p->m - 2, p->n - 8)
        EACH_POINT (down, right, 3, 9)
            add_term(r, i * (p->n - 8) + j, (real)(right + 1) * X(i + down, j + right));
}

static void step_in_place(problem *p)
{
    tensor *x = add_result(p, "x", AG_SHAPE(p->m, p->n));
    tensor *y = add_result(p, "y", AG_SHAPE(p->m, p->n));
    EACH_POINT (i, j, p->m, p->n) {
        add_scaled_term(x, i * p->n + j, X(i, j) + Y(i, j) / 4, 1);
        add_scaled_term(y, i * p->n + j, Y(i, j) - sinl(X(i, j)) / 4, 1);
    }
}

static void assignments(problem *p)
{
    tensor *x = add_result(p, "x", AG_SHAPE(p->m, p->n));
    EACH_POINT (i, j, p->m, p->n) {
        bool is_inside = i > 0 && i < p->m - 1;
        real smoothed = is_inside ? X(i - 1, j) + X(i + 1, j) : i ? X(i, j) : 0;
        add_scaled_term(x, i * p->n + j, smoothed + (j % 2 ? 0 : Y(i, j)), 2);
    }
}

static void several_sums(problem *p)
{
    tensor *r = add_result(p, "r", 0, NULL), *s = add_result(p, "s", AG_SHAPE(p->m, p->n));
    real squares[2] = {0};
    EACH_POINT (i, j, p->m, p->n) {
        squares[0] += X(i, j) * X(i, j);
        squares[1] += Y(i, j) * Y(i, j);
    }
    real length = sqrtl(squares[0] * squares[1]);
    EACH_POINT (i, j, p->m, p->n) {
        add_term(r, 0, X(i, j) * Y(i, j) / length);
        add_term(s, i * p->n + j, X(i, j) * Y(i, j));
    }
}

static void sum_of_padded(problem *p)
{
    tensor *r = add_result(p, "r", 0, NULL);
    EACH_POINT (i, j, p->m, p->n) {
        add_term(r, 0, i ? Y(i, j) * X(i - 1, j) : 0);
        add_term(r, 0, j + 1 < p->n ? -Y(i, j) * X(i, j + 1) : 0);
    }
}

static void softmax(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, p->n));
    real *totals = allocate(p->c, p->m, sizeof *totals);
    EACH_POINT (i, j, p->m, p->n)
        totals[i] += expl(X(i, j));
    EACH_POINT (i, j, p->m, p->n)
        add_term(r, i * p->n + j, expl(X(i, j)) / totals[i]);
}

static void normalise(problem *p, int axis)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, p->n));
    real count = (real)(axis ? p->n : p->m), *means = allocate(p->c, p->m + p->n, sizeof *means);
    real *variances = allocate(p->c, p->m + p->n, sizeof *variances);
    EACH_POINT (i, j, p->m, p->n)
        means[axis ? i : j] += X(i, j) / count;
    EACH_POINT (i, j, p->m, p->n) {
        real deviation = X(i, j) - means[axis ? i : j];
        variances[axis ? i : j] += deviation * deviation / count;
    }
    EACH_POINT (i, j, p->m, p->n) {
        real scale = W(j) / sqrtl(variances[axis ? i : j] + 0.125L);
        add_scaled_term(r, i * p->n + j, (X(i, j) - means[axis ? i : j]) * scale, fabsl(scale));
    }
}

static void normalise_rows(problem *p)
{
    normalise(p, 1);
}

static void normalise_columns(problem *p)
{
    normalise(p, 0);
}

static void short_sum_and_its_users(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(3, p->n));
    EACH_POINT (i, j, 3, p->n)
        for (int k = 0; k < 3; k++)
            add_term(r, i * p->n + j, Y(i, j) * X(k, j) * Y(k, j));
}

static void forces(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, 3));
    EACH_POINT (i, j, p->m, p->m) {
        real squared = 0.125L;
        for (int k = 0; k < 3; k++)
            squared += (X(j, k) - X(i, k)) * (X(j, k) - X(i, k));
        for (int k = 0; k < 3; k++)
            add_term(r, 3 * i + k, (X(j, k) - X(i, k)) * Y(j, 0) / (squared * sqrtl(squared)));
    }
}

static void total_of_pairs(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(1));
    EACH_POINT (i, j, 3 * p->m, 3 * p->m)
        add_term(r, 0, fabsl(X(i / 3, i % 3) - Y(j / 3, j % 3)));
}

/* On a coarse grid the distances are exact, and tie often. */
static void nearest_centres(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m));
    real least = 0;
    EACH_POINT (i, centre, p->m, (p->m + 2) / 3) {
        real distance = 0;
        for (int k = 0; k < 9; k++) {
            real difference = floorl(4 * X(i, k)) - floorl(4 * Y(3 * centre, k));
            distance += difference * difference;
        }
        if (centre == 0 || distance < least) {
            least = distance;
            r->values[i] = (real)centre;
            r->gauges[i] = 1;
        }
    }
}

static void around_a_scan(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, p->n));
    real running = 0;
    EACH_POINT (i, j, p->m, p->n) {
        running = (j ? running : 0) + floorl(4 * X(i, j)) * floorl(4 * Y(i, j));
        add_term(r, i * p->n + j, running * W(j));
    }
}

static void around_a_product(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, 3));
    EACH_POINT (i, j, p->m, p->n)
        for (int k = 0; k < 3; k++)
            add_term(r, 3 * i + k, 2 * X(i, j) * W(j) * Y(k, j));
}

static void around_a_wide_product(problem *p)
{
    int64_t columns = p->m < 24 ? p->m : 24;
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, columns));
    EACH_POINT (i, k, p->m, columns) {
        add_term(r, i * columns + k, -Y(i, 0));
        for (int64_t j = 0; j < p->n; j++)
            add_term(r, i * columns + k, X(i, j) * Y(k, j) * W(j));
    }
}

static void around_small_products(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, 1, 1));
    EACH_POINT (i, k, p->m, 12)
        add_term(r, i, -X(i, k) * Y(i, k) * W(0));
}

static void tiny_products(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, 2, 2));
    EACH_POINT (i, at, p->m, 4)
        for (int k = 0; k < 2; k++)
            add_term(r, 4 * i + at, X(i, at / 2 * 2 + k) * Y(i, 2 * k + at % 2));
}

/* By Parseval's theorem. */
static void around_a_transform(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m));
    EACH_POINT (i, j, p->m, p->n)
        add_term(r, i, X(i, j) * W(j) * X(i, j) * W(j));
}

#define ROW(d)                                                                                     \
    "x[" d ", :-8] + 2*x[" d ", 1:-7] + 3*x[" d ", 2:-6] + 4*x[" d ", 3:-5] + 5*x[" d ", 4:-4]"    \
    " + 6*x[" d ", 5:-3] + 7*x[" d ", 6:-2] + 8*x[" d ", 7:-1] + 9*x[" d ", 8:]"

static const struct program {
    const char *name;
    void (*reference)(problem *p);
    double limit; /* in epsilons; a program that sums is allowed log2(m n) more */
    const char *text;
} programs[] = {
    {"a periodic stencil", periodic_laplacian, 4,
     "r = roll(x, 1, 0) + roll(x, -1, 0) + roll(x, 1, 1) + roll(x, -1, 1) - 4 * x"},
    {"softmax", softmax, 8,
     "t = exp(x - max(x, axis=1, keepdims=True)); r = t / sum(t, axis=1, keepdims=True)"},
    {"views of unfinished work", difference_of_products, 4,
     "f = (x * y).T; r = f[:, 1:] - f[:, :-1]"},
    {"pads of every mode", every_pad, 4,
     "by = (2, 1); r = pad(x * w, by) + pad(y, by, mode='edge') + pad(2 * x, by, mode='reflect')"
     " - pad(y, by, mode='symmetric') + 3 * pad(x, by, mode='wrap')"},
    {"joins and masks", joins, 4,
     "r = concatenate([2 * x, tril(y * w)], axis=1)\n"
     "s = stack([roll(x * y, 1, 1), roll(x * w, -1, 0)])"},
    {"ranges and gathers", sources_and_gathers, 4,
     "m, n = x.shape; r = take(x, 7 * arange(n) - 3, axis=1, mode='wrap') * y"
     " + take(w, 2 * arange(m, dtype=int32) - 1, mode='clip')[:, None] + eye(m, n, 1, float32)"},
    {"a sum of draws", draws, 4, "r = sum(random(x.shape, float32, seed=5, stream=2) * x, axis=1)"},
    {"a count of draws", count_of_draws, 0,
     "r = float32(count_nonzero(random(x.shape, float32, seed=5, stream=2) < 0.25))[None]"},
    {"27 views of one array", wide_stencil, 16,
     "r = " ROW(":-2") " + " ROW("1:-1") " + " ROW("2:")},
    {"two results in place", step_in_place, 4, "x, y = x + 0.25 * y, y - 0.25 * sin(x)"},
    {"assignments", assignments, 4, "x[1:-1] = x[:-2] + x[2:]; x[0] = 0; x[:, ::2] += y[:, ::2]"},
    {"several sums and a map", several_sums, 8,
     "s = x * y; r = sum(s) / sqrt(sum(x * x) * sum(y * y))"},
    {"a sum over a padded stencil", sum_of_padded, 4,
     "g = pad(x, 1); r = sum(y * (g[:-2, 1:-1] - g[1:-1, 2:]))"},
    {"normalised rows", normalise_rows, 8,
     "r = (x - mean(x, axis=1, keepdims=True)) / sqrt(var(x, axis=1, keepdims=True) + 0.125) * w"},
    {"normalised columns", normalise_columns, 8,
     "r = (x - mean(x, axis=0)) / sqrt(var(x, axis=0) + 0.125) * w"},
    {"a short sum and its users", short_sum_and_its_users, 4,
     "r = y[:3] * sum((x * y)[:3], axis=0)"},
    {"pairwise forces", forces, 16,
     "d = x[None, :, :3] - x[:, None, :3]; s = sum(d * d, axis=-1) + 0.125\n"
     "r = sum(d * (y[:, 0] / (s * sqrt(s)))[:, :, None], axis=1)"},
    {"a total over all pairs", total_of_pairs, 8,
     "r = sum(abs(x[:, :3].reshape(-1, 1) - y[:, :3].reshape(-1)))[None]"},
    {"the nearest centres", nearest_centres, 0,
     "a = floor(4 * x[:, :9]); b = floor(4 * y[::3, :9])\n"
     "r = float32(argmin(sum((a[:, None] - b)**2, axis=2), axis=1))"},
    {"work around a scan", around_a_scan, 4, "r = cumsum(floor(4 * x) * floor(4 * y), axis=1) * w"},
    {"work around a product", around_a_product, 16, "r = (x * w) @ y[:3].T * 2"},
    {"work around a wide product", around_a_wide_product, 16, "r = x @ (y[:24] * w).T - y[:, :1]"},
    {"work around small products", around_small_products, 8,
     "r = (-x[:, :12])[:, None] @ copy(y[:, :12])[:, :, None] * w[0]"},
    {"tiny products", tiny_products, 4,
     "r = x[:, :4].reshape(-1, 2, 2) @ y[:, :4].reshape(-1, 2, 2)"},
    {"the nearest centres by a product", nearest_centres, 0,
     "a = floor(4 * x[:, :9]); b = floor(4 * y[::3, :9])\n"
     "r = float32(argmin(sum(b * b, axis=1) - 2 * (a @ b.T), axis=1))"},
    {"work around an FFT", around_a_transform, 64, "r = mean(abs(fft(x * w))**2, axis=1)"},
};

/* Programs of FFTs, whose errors are measured against the root mean square of the result. */

static void periodogram(problem *p)
{
    tensor *f = new_tensor(p->c, AG_C64, AG_SHAPE(p->m, p->n));
    tensor *r = add_result(p, "r", AG_SHAPE(p->n / 2 + 1));
    EACH_POINT (i, j, p->m, p->n)
        f->values[i * p->n + j] = X(i, j) * W(j);
    dft(p->c, f, 1, -1);
    EACH_POINT (i, k, p->m, r->size)
        r->values[k] += powl(cabsl(f->values[i * p->n + k]), 2) / (real)p->m;
    gauge_by_mean_square(p->c, r);
}

static void peaks_of_differences(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m));
    EACH_POINT (i, j, p->m, p->n)
        r->values[i] = fmaxl(creall(r->values[i]), fabsl(X(i, j) - X(i, wrap(j - 1, p->n))));
    gauge_by_mean_square(p->c, r);
}

/* The conjugate of a spectrum is that of the signal's conjugate, reversed. */
static void conjugated_spectrum(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, p->n));
    EACH_POINT (i, j, p->m, p->n) {
        int64_t row = wrap(-i, p->m), column = wrap(-j, p->n);
        r->values[i * p->n + j] = W(j) - X(row, column) * sinl(Y(row, column));
    }
    gauge_by_mean_square(p->c, r);
}

static void filtered_image(problem *p)
{
    tensor *r = add_result(p, "r", AG_SHAPE(p->m, p->n));
    EACH_POINT (i, j, p->m, p->n) {
        int64_t left = wrap(j - 1, p->n);
        r->values[i * p->n + j] = X(wrap(i - 3, p->m), left) * W(left) + Y(i, j);
    }
    gauge_by_mean_square(p->c, r);
}

#define PERIODOGRAM "r = mean(abs(rfft(x * w))**2, axis=0)"
#define DELAY(frequencies, count, by)                                                              \
    "exp(complex64(-2j * pi) * " frequencies "(" count ", dtype=float32) * " by ")"

/* Those of 2^19 values take the tuned kernels. The last has rows that are joined. */
static const struct {
    struct program program;
    int64_t m, n;
} spectra[] = {
    {{"a periodogram", periodogram, 32, PERIODOGRAM}, 301, 18},
    {{"a periodogram", periodogram, 32, PERIODOGRAM}, 1031, 512},
    {{"peaks after a real filter", peaks_of_differences, 48,
      "h = 1 - " DELAY("rfftfreq", "w.size", "1") "\n"
                                                  "r = max(abs(irfft(rfft(x) * h)), axis=1)"},
     37,
     200},
    {{"work between two FFTs", conjugated_spectrum, 48,
      "r = ifft2(conj(fft2(x * exp(1j * y)))).imag + w"},
     48,
     100},
    {{"a filter of an image", filtered_image, 64,
      "m, n = x.shape; h = " DELAY("fftfreq", "m", "3") "[:, None] * " DELAY(
          "rfftfreq", "n", "1") "\n"
                                "r = irfft2(rfft2(x * w) * h) + y"},
     1080,
     512},
};

/* The argument that a result is written into, or -1. */
static int argument_named(const char *name)
{
    int i = INPUTS - 1;
    while (i >= 0 && strcmp(name, input_names[i]) != 0)
        i--;
    return i;
}

/* Gives the results as new tensors. A queue lives as long as its arrays. */
static void run_program(const problem *p, ag_queue *queue, const char *text, tensor **results)
{
    checker *c = p->c;
    ag_queue *own = c->queue;
    c->queue = queue;
    tensor *inputs[INPUTS];
    ag_arg args[INPUTS];
    ag_output outputs[MOST_RESULTS];
    for (int i = 0; i < INPUTS; i++) {
        inputs[i] = tensor_like(c, p->inputs[i]);
        args[i] = (ag_arg)AG_ARRAY(input_names[i], place(c, inputs[i], &DENSE));
    }
    for (int r = 0; r < p->result_count; r++) {
        int over = argument_named(p->result_names[r]);
        tensor *t = results[r] = over < 0 ? tensor_like(c, p->results[r]) : inputs[over];
        t->values = p->results[r]->values;
        t->gauges = p->results[r]->gauges;
        outputs[r] = (ag_output)AG_OUTPUT(p->result_names[r],
                                          over < 0 ? result(c, t, &DENSE) : overwrite(t));
    }
    expect_ok(c, ag_eval_outputs(queue, text, INPUTS, args, NULL, p->result_count, outputs));
    c->queue = own;
}

static void check_program(checker *c, ag_queue *eager, const struct program *program, int64_t m,
                          int64_t n)
{
    if (!begin_case(c, AG_F32, "%s, %ld by %ld", program->name, (long)m, (long)n))
        return;
    problem p = {.c = c, .m = m, .n = n};
    for (int i = 0; i < INPUTS; i++)
        p.inputs[i] = i < 2 ? random_tensor(c, AG_F32, AG_SHAPE(m, n))
                            : random_tensor(c, AG_F32, AG_SHAPE(n));
    program->reference(&p);
    tensor *first[MOST_RESULTS], *second[MOST_RESULTS];
    run_program(&p, c->queue, program->text, first);
    bool sums = strstr(program->text, "sum(") || strstr(program->text, "mean(");
    for (int r = 0; r < p.result_count; r++)
        expect_gauged(c, first[r], program->limit + (sums ? log2((double)(m * n)) : 0));
    if (!eager)
        return;
    run_program(&p, eager, program->text, second);
    for (int r = 0; r < p.result_count; r++)
        expect_same(c, first[r], second[r]);
}

/* NULL in a quick run, and where the user has chosen one form of kernel for all. */
static ag_queue *open_eager_queue(checker *c)
{
    const char *policy = getenv("ANYGPU_COMPILE");
    ag_queue *queue = NULL;
    if (c->quick || (policy && *policy && strcasecmp(policy, "auto") != 0))
        return NULL;
    expect_ok(c, ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = c->device->id,
                                          .compile = AG_COMPILE_EAGER),
                               &queue));
    return queue;
}

void check_programs(checker *c)
{
    enum { QUICK_PROGRAMS = 2 };
    static const int64_t shapes[][2] = {{7, 13}, {1031, 263}, {5, 40009}};
    ag_queue *eager = open_eager_queue(c);
    for (size_t i = 0; i < (c->quick ? QUICK_PROGRAMS : ARRAY_LENGTH(programs)); i++)
        for (size_t s = 0; s < (c->quick ? 1 : ARRAY_LENGTH(shapes)); s++)
            check_program(c, eager, &programs[i], shapes[s][0], shapes[s][1]);
    for (size_t i = 0; !c->quick && i < ARRAY_LENGTH(spectra); i++)
        check_program(c, eager, &spectra[i].program, spectra[i].m, spectra[i].n);
    ag_queue_release(eager);
}
