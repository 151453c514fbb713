#include "programs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define ARRAYS(X)                                                                                  \
    X(x) X(y) X(z) X(r) X(p) X(rs) X(v) X(m) X(c) X(f) X(w) X(g) X(b) X(cx) X(cy) X(count)         \
    X(w1) X(b1) X(w2) X(b2) X(F) X(H) X(Q) X(R) X(P) X(K) X(V) X(u) X(old) X(inside) X(old_inside)
/* clang-format on */

struct program {
    ag_queue *queue;
    int64_t n, iteration;
    void (*step)(program *s);
    ag_status status; /* of the first call that failed; the later ones are skipped */
    ag_kernel *kernel;
    bool is_recorded;
    ag_recording *recording;
    int recorded_iterations;
#define DECLARE(name) ag_array *name;
    ARRAYS(DECLARE)
};

#define CALL(call) (s->status = s->status ? s->status : (call))
#define A(name) AG_ARRAY(#name, s->name)
#define O(name) AG_OUTPUT(#name, &s->name)
#define N AG_INT("n", s->n)
#define EVAL(out, text, ...) CALL(ag_eval(s->queue, text, AG_ARGS(__VA_ARGS__), &s->out))
#define EVAL_MANY(text, args, ...)                                                                 \
    CALL(ag_eval_outputs(s->queue, text, args, NULL, AG_OUTPUTS(__VA_ARGS__)))

/* Numbers in [-0.5, 0.5) from a closed formula, times `scale`. */
static ag_array *make_noise(program *s, int salt, double scale, ag_dtype dtype, int ndim,
                            const int64_t *shape)
{
    ag_array *out = NULL, *flat = NULL;
    CALL(ag_empty(s->queue, dtype, ndim, shape, &out));
    CALL(ag_reshape(out, AG_SHAPE(-1), &flat));
    CALL(ag_eval(
        s->queue,
        "i = arange(n) + 1009 * salt; j = i * i % 1000003\n"
        "((j * j + 7919 * i) % 999983 / 999983 - 0.5) * scale",
        AG_ARGS(AG_INT("n", ag_array_size(out)), AG_INT("salt", salt), AG_REAL("scale", scale)),
        &flat));
    ag_array_release(flat);
    return out;
}

/* Conjugate gradients on the matrix-free 2-D Laplacian; n x n. */
static void start_cg(program *s)
{
    s->r = make_noise(s, 1, 1, AG_F64, AG_SHAPE(s->n, s->n));
    CALL(ag_copy(s->r, &s->p));
    CALL(ag_zeros(s->queue, AG_F64, AG_SHAPE(s->n, s->n), &s->x));
    EVAL(rs, "sum(r * r)", A(r));
}

static void step_cg(program *s)
{
    EVAL_MANY("g = pad(p, 1)\n"
              "Ap = 4 * p - g[:-2, 1:-1] - g[2:, 1:-1] - g[1:-1, :-2] - g[1:-1, 2:]\n"
              "alpha = rs / sum(p * Ap)\n"
              "x = x + alpha * p\n"
              "r = r - alpha * Ap\n"
              "new = sum(r * r)\n"
              "p = r + new / rs * p\n"
              "rs = new",
              AG_ARGS(A(x), A(r), A(p), A(rs)), O(x), O(r), O(p), O(rs));
}

/* A second grid like u, and a view of each without its boundary. */
static void double_buffer(program *s, int boundary)
{
    const ag_index in = AG_RANGE(boundary, -boundary, 1), index[] = {in, in, in};
    CALL(ag_copy(s->u, &s->old));
    CALL(ag_slice(s->u, ag_array_ndim(s->u), index, &s->inside));
    CALL(ag_slice(s->old, ag_array_ndim(s->u), index, &s->old_inside));
}

static void swap_buffers(program *s)
{
    ag_array *grid = s->u, *inside = s->inside;
    s->u = s->old;
    s->inside = s->old_inside;
    s->old = grid;
    s->old_inside = inside;
}

/* The 2-D heat equation with fixed boundaries; n x n. */
static void start_heat(program *s)
{
    s->u = make_noise(s, 2, 1, AG_F32, AG_SHAPE(s->n, s->n));
    double_buffer(s, 1);
}

static void step_heat(program *s)
{
    EVAL(old_inside,
         "c = u[1:-1, 1:-1]\n"
         "c + 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * c)",
         A(u));
    swap_buffers(s);
}

/* 3-D acoustic waves, of eighth order in space; n^3. The new field replaces the oldest. */
static void start_wave3d(program *s)
{
    s->u = make_noise(s, 3, 1, AG_F32, AG_SHAPE(s->n, s->n, s->n));
    s->c = make_noise(s, 4, 0.04, AG_F32, AG_SHAPE(s->n - 8, s->n - 8, s->n - 8));
    EVAL(c, "c + 0.1", A(c));
    double_buffer(s, 4);
}

#define RING(low, high)                                                                            \
    "(u[" low ", 4:-4, 4:-4] + u[" high ", 4:-4, 4:-4] + u[4:-4, " low ", 4:-4] + u[4:-4, " high   \
    ", 4:-4] + u[4:-4, 4:-4, " low "] + u[4:-4, 4:-4, " high "])"

static void step_wave3d(program *s)
{
    /* clang-format off */
    EVAL(old_inside,
         "mid = u[4:-4, 4:-4, 4:-4]\n"
         "lap = -205 / 24 * mid + 8 / 5 * " RING("3:-5", "5:-3") " - 1 / 5 * " RING("2:-6", "6:-2")
         " + 8 / 315 * " RING("1:-7", "7:-1") " - 1 / 560 * " RING(":-8", "8:") "\n"
         "2 * mid - old_inside + c * lap",
         A(u), A(old_inside), A(c));
    /* clang-format on */
    swap_buffers(s);
}

/* Lattice Boltzmann D2Q9 with BGK collisions, periodic; 9 x n x n. */
static void start_lbm(program *s)
{
    s->f = make_noise(s, 5, 0.1, AG_F32, AG_SHAPE(9, s->n, s->n));
    EVAL(cx, "float32([0, 1, 0, -1, 0, 1, -1, -1, 1]).reshape(9, 1, 1)", N);
    EVAL(cy, "float32([0, 0, 1, 0, -1, 1, 1, -1, -1]).reshape(9, 1, 1)", N);
    EVAL(w, "float32([4/9, 1/9, 1/9, 1/9, 1/9, 1/36, 1/36, 1/36, 1/36]).reshape(9, 1, 1)", N);
    EVAL(f, "w * (1 + f)", A(w), A(f));
}

static void step_lbm(program *s)
{
    EVAL(f,
         "rho = sum(f, axis=0)\n"
         "ux = sum(f * cx, axis=0) / rho\n"
         "uy = sum(f * cy, axis=0) / rho\n"
         "cu = 3 * (cx * ux + cy * uy)\n"
         "feq = w * rho * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy))\n"
         "g = f + 1.7 * (feq - f)\n"
         "stack([g[0], roll(g[1], 1, 1), roll(g[2], 1, 0), roll(g[3], -1, 1), roll(g[4], -1, 0),\n"
         "       roll(g[5], (1, 1), (0, 1)), roll(g[6], (1, -1), (0, 1)),\n"
         "       roll(g[7], (-1, -1), (0, 1)), roll(g[8], (-1, 1), (0, 1))])",
         A(f), A(cx), A(cy), A(w));
}

/* All-pairs gravity by broadcasting; n bodies. */
static void start_nbody(program *s)
{
    s->x = make_noise(s, 6, 2, AG_F32, AG_SHAPE(s->n, 3));
    s->v = make_noise(s, 7, 0.1, AG_F32, AG_SHAPE(s->n, 3));
    s->m = make_noise(s, 8, 1, AG_F32, AG_SHAPE(s->n));
    EVAL(m, "(m + 1) / n", A(m), N);
}

static void step_nbody(program *s)
{
    EVAL_MANY("d = x[None, :, :] - x[:, None, :]\n"
              "r2 = sum(d * d, axis=-1) + 0.01\n"
              "a = sum(d * (m / (r2 * sqrt(r2)))[:, :, None], axis=1)\n"
              "v = v + dt * a\n"
              "x = x + dt * v",
              AG_ARGS(A(x), A(v), A(m), AG_REAL("dt", 0.001)), O(x), O(v));
}

/* Lloyd's k-means; n points of 32 features, in 64 clusters. A one-hot product sums each cluster. */
static void start_kmeans(program *s)
{
    s->y = make_noise(s, 9, 1, AG_F32, AG_SHAPE(s->n / 64, 64, 32));
    s->z = make_noise(s, 10, 2, AG_F32, AG_SHAPE(64, 32));
    EVAL(x, "(y + z).reshape(n, 32)", A(y), A(z), N);
    EVAL(c, "copy(x[:64])", A(x));
}

static void step_kmeans(program *s)
{
    EVAL(c,
         "label = argmin(sum(c * c, axis=1) - 2 * (x @ c.T), axis=1)\n"
         "hot = float32(label[:, None] == arange(64))\n"
         "hot.T @ x / maximum(sum(hot, axis=0), 1)[:, None]",
         A(x), A(c));
}

/* Softmax and layer normalisation; n rows. */
static void start_rows(program *s)
{
    int64_t columns = s->n > 1000 ? 4096 : 512;
    s->x = make_noise(s, 11, 8, AG_F32, AG_SHAPE(s->n, columns));
    s->g = make_noise(s, 12, 2, AG_F32, AG_SHAPE(columns));
    s->b = make_noise(s, 13, 1, AG_F32, AG_SHAPE(columns));
}

static void step_softmax(program *s)
{
    EVAL(y, "t = exp(x - max(x, axis=-1, keepdims=True)); t / sum(t, axis=-1, keepdims=True)",
         A(x));
}

static void step_layernorm(program *s)
{
    EVAL(y,
         "(x - mean(x, axis=-1, keepdims=True)) / sqrt(var(x, axis=-1, keepdims=True) + 1e-5)"
         " * g + b",
         A(x), A(g), A(b));
}

/* A perceptron's forward pass, with the tanh form of GELU; a batch of 4n, and widths n, 4n, n. */
static void start_mlp(program *s, ag_dtype dtype)
{
    int64_t n = s->n;
    s->x = make_noise(s, 14, 2, dtype, AG_SHAPE(4 * n, n));
    s->w1 = make_noise(s, 15, 4 / sqrt((double)n), dtype, AG_SHAPE(n, 4 * n));
    s->b1 = make_noise(s, 16, 1, dtype, AG_SHAPE(4 * n));
    s->w2 = make_noise(s, 17, 2 / sqrt((double)n), dtype, AG_SHAPE(4 * n, n));
    s->b2 = make_noise(s, 18, 1, dtype, AG_SHAPE(n));
}

static void start_mlp32(program *s)
{
    start_mlp(s, AG_F32);
}

static void start_mlp16(program *s)
{
    start_mlp(s, AG_F16);
}

static void step_mlp(program *s)
{
    EVAL(y,
         "h = x @ w1 + b1\n"
         "h = 0.5 * h * (1 + tanh(0.7978845608 * (h + 0.044715 * h * h * h)))\n"
         "h @ w2 + b2",
         A(x), A(w1), A(b1), A(w2), A(b2));
}

/* A European call by Monte Carlo. Each iteration adds to z the price that n fresh paths give. */
static void start_montecarlo(program *s)
{
    CALL(ag_zeros(s->queue, AG_F32, 0, NULL, &s->z));
}

#define MONTE_CARLO(stream)                                                                        \
    "s = 100 * exp(0.03 + 0.2 * standard_normal(n, dtype=float32" stream "))\n"                    \
    "z + discount * mean(maximum(s - 100, 0))"

/* A recording repeats its numbers, so it leaves the stream to the queue. */
static void step_montecarlo(program *s)
{
    EVAL(z, s->is_recorded ? MONTE_CARLO("") : MONTE_CARLO(", stream=i"), A(z), N,
         AG_INT("i", s->iteration), AG_REAL("discount", exp(-0.05)));
}

/* The 2-D nonlinear Schroedinger equation by split steps; n x n. */
static void start_schroedinger(program *s)
{
    EVAL_MANY("s = (arange(n) - n // 2) * (16 / n)\n"
              "k = ((arange(n) + n // 2) % n - n // 2) * (pi / 8)\n"
              "V = float32(0.5 * (s[:, None]**2 + s**2))\n"
              "K = complex64(exp(-0.0005j * (k[:, None]**2 + k**2)))\n"
              "z = complex64(exp(-0.5 * ((s[:, None] - 1)**2 + s**2)))",
              AG_ARGS(N), O(V), O(K), O(z));
}

static void step_schroedinger(program *s)
{
    EVAL(z, "ifft2(fft2(z * exp(-0.001j * (V + z.real**2 + z.imag**2))) * K)", A(z), A(V), A(K));
}

/* n Kalman filters of 6 states and 3 measurements. */
static void start_kalman(program *s)
{
    s->x = make_noise(s, 19, 1, AG_F32, AG_SHAPE(s->n, 6, 1));
    s->z = make_noise(s, 20, 4, AG_F32, AG_SHAPE(s->n, 3, 1));
    EVAL_MANY("F = float32(eye(6) + 0.1 * eye(6, k=3)); H = float32(eye(3, 6))\n"
              "Q = float32(0.01 * eye(6)); R = float32(0.1 * eye(3))\n"
              "P = (1 + x * x) * float32(eye(6))",
              AG_ARGS(A(x)), O(F), O(H), O(Q), O(R), O(P));
}

static void step_kalman(program *s)
{
    EVAL_MANY("x = F @ x\n"
              "P = F @ P @ F.T + Q\n"
              "PH = P @ H.T\n"
              "Si, info = inv(H @ PH + R, info=True)\n"
              "K = PH @ Si\n"
              "x = x + K @ (z - H @ x)\n"
              "P = P - K @ (H @ P)",
              AG_ARGS(A(x), A(P), A(z), A(F), A(H), A(Q), A(R)), O(x), O(P));
}

/* Welch's spectrum of n samples: Hann windows of 1024 that overlap by half, less their means. */
static void start_welch(program *s)
{
    s->x = make_noise(s, 21, 1, AG_F32, AG_SHAPE(s->n));
    EVAL(w, "float32(0.5 - 0.5 * cos(arange(1024) * (2 * pi / 1024)))", N);
}

static void step_welch(program *s)
{
    EVAL(y,
         "s = sliding_window_view(x, 1024)[::512]\n"
         "f = rfft((s - mean(s, axis=1, keepdims=True)) * w)\n"
         "mean(f.real**2 + f.imag**2, axis=0) * (2 / 384)",
         A(x), A(w));
}

/* One Mandelbrot iteration on every pixel; n x n. */
static void start_mandelbrot(program *s)
{
    EVAL(c, "s = arange(n) / n; complex64((3 * s - 2) + 1j * (3 * s[:, None] - 1.5))", N);
    CALL(ag_zeros(s->queue, AG_C64, AG_SHAPE(s->n, s->n), &s->z));
    CALL(ag_zeros(s->queue, AG_I32, AG_SHAPE(s->n, s->n), &s->count));
}

static void step_mandelbrot(program *s)
{
    EVAL_MANY("live = z.real**2 + z.imag**2 <= 4\n"
              "z = where(live, z * z + c, z)\n"
              "count = count + live",
              AG_ARGS(A(z), A(c), A(count)), O(z), O(count));
}

/* A histogram of 256 bins, and five quantiles; n values. */
static void start_statistics(program *s)
{
    s->x = make_noise(s, 22, 1, AG_F32, AG_SHAPE(s->n));
    s->z = make_noise(s, 23, 1, AG_F32, AG_SHAPE(s->n));
    EVAL(x, "x + z", A(x), A(z));
    EVAL(p, "[0.01, 0.25, 0.5, 0.75, 0.99]", N);
}

static void step_histogram(program *s)
{
    EVAL(y, "bincount(clip(int32((x + 1) * 128), 0, 255), minlength=256)", A(x));
}

static void step_quantiles(program *s)
{
    EVAL(y,
         "s = sort(x); at = p * (x.size - 1); k = int64(at)\n"
         "low = take(s, k, mode='clip')\n"
         "low + (at - k) * (take(s, k + 1, mode='clip') - low)",
         A(x), A(p));
}

/* Gaussian-process regression: fits n points of 4 features, and predicts n / 4 with errors. */
static void start_gp(program *s)
{
    s->x = make_noise(s, 24, 4, AG_F64, AG_SHAPE(s->n, 4));
    s->z = make_noise(s, 25, 4, AG_F64, AG_SHAPE(s->n / 4, 4));
    EVAL(b, "sin(sum(x, axis=1))[:, None]", A(x));
}

static void step_gp(program *s)
{
    EVAL(y,
         "xx, zz = sum(x * x, axis=1), sum(z * z, axis=1)\n"
         "K = exp(x @ x.T - 0.5 * (xx[:, None] + xx)) + 0.01 * eye(len(x))\n"
         "Ks = exp(x @ z.T - 0.5 * (xx[:, None] + zz))\n"
         "L, info = cholesky(K, info=True)\n"
         "a, info = solve_triangular(L, b, lower=True, info=True)\n"
         "v, info = solve_triangular(L, Ks, lower=True, info=True)\n"
         "(v.T @ a)[:, 0] + sqrt(1.01 - sum(v * v, axis=0))",
         A(x), A(z), A(b));
}

/* A user's own kernels, which by_hand.h describes. */
static const char kernel_source[] =
    "AG_KERNEL void add(ag_position i, AG_GLOBAL const float *x, AG_GLOBAL const float *b,\n"
    "                   AG_GLOBAL float *y)\n"
    "{\n"
    "    y[i] = x[i] + b[i];\n"
    "}\n"
    "AG_KERNEL void saxpy(ag_position i, float a, AG_GLOBAL const float *x, AG_GLOBAL float *y)\n"
    "{\n"
    "    y[i] = a * x[i] + y[i];\n"
    "}\n"
    "AG_KERNEL void stencil(ag_position i, ag_position j, int64_t n, float a,\n"
    "                       AG_GLOBAL const float *x, AG_GLOBAL float *y)\n"
    "{\n"
    "    int64_t at = (i + 1) * n + j + 1;\n"
    "    float around = x[at - n] + x[at - 1] + x[at + 1] + x[at + n];\n"
    "    y[at] = x[at] + a * (around - 4 * x[at]);\n"
    "}\n";

static void start_kernel(program *s, const char *name)
{
    int64_t length = strcmp(name, "stencil") == 0 ? s->n * s->n : s->n;
    s->x = make_noise(s, 26, 1, AG_F32, AG_SHAPE(length));
    s->y = make_noise(s, 27, 1, AG_F32, AG_SHAPE(length));
    s->b = make_noise(s, 28, 3, AG_F32, AG_SHAPE(length));
    CALL(ag_kernel_create(s->queue, kernel_source, name, &s->kernel));
}

static void step_add(program *s)
{
    CALL(ag_kernel_launch(s->kernel, AG_SHAPE(s->n), AG_ARGS(A(x), A(b), A(y))));
}

static void step_saxpy(program *s)
{
    CALL(ag_kernel_launch(s->kernel, AG_SHAPE(s->n), AG_ARGS(AG_REAL("a", 0.25), A(x), A(y))));
}

static void step_stencil(program *s)
{
    CALL(ag_kernel_launch(s->kernel, AG_SHAPE(s->n - 2, s->n - 2),
                          AG_ARGS(N, AG_REAL("a", 0.25), A(x), A(y))));
}

static const struct definition {
    const char *name;
    void (*start)(program *s); /* NULL for a user's kernel */
    void (*step)(program *s);
} definitions[] = {
    {"cg", start_cg, step_cg},
    {"heat", start_heat, step_heat},
    {"wave3d", start_wave3d, step_wave3d},
    {"lbm", start_lbm, step_lbm},
    {"nbody", start_nbody, step_nbody},
    {"kmeans", start_kmeans, step_kmeans},
    {"softmax", start_rows, step_softmax},
    {"layernorm", start_rows, step_layernorm},
    {"mlp32", start_mlp32, step_mlp},
    {"mlp16", start_mlp16, step_mlp},
    {"montecarlo", start_montecarlo, step_montecarlo},
    {"schroedinger", start_schroedinger, step_schroedinger},
    {"kalman", start_kalman, step_kalman},
    {"welch", start_welch, step_welch},
    {"mandelbrot", start_mandelbrot, step_mandelbrot},
    {"histogram", start_statistics, step_histogram},
    {"quantiles", start_statistics, step_quantiles},
    {"gp", start_gp, step_gp},
    {"add", NULL, step_add},
    {"saxpy", NULL, step_saxpy},
    {"stencil", NULL, step_stencil},
    {NULL, NULL, NULL},
};

ag_status program_start(ag_queue *queue, const char *name, int64_t n, program **started)
{
    const struct definition *d = definitions;
    while (d->name && strcmp(d->name, name) != 0)
        d++;
    program *s = *started = d->name ? malloc(sizeof *s) : NULL;
    if (!s)
        return d->name ? AG_ERR_NO_MEMORY : AG_ERR_ARGUMENT;
    *s = (program){.queue = queue, .n = n, .step = d->step};
    if (d->start)
        d->start(s);
    else
        start_kernel(s, name);
    return s->status;
}

ag_status program_record(program *s)
{
    s->is_recorded = true;
    s->recorded_iterations = s->old ? 2 : 1; /* after which swapped buffers are back */
    CALL(ag_record_begin(s->queue));
    program_advance(s, s->recorded_iterations);
    ag_status ended = ag_record_end(s->queue, s->status == AG_OK ? &s->recording : NULL);
    return CALL(ended);
}

ag_status program_advance(program *s, int iterations)
{
    if (s->recording)
        return CALL(ag_replay(s->recording, iterations / s->recorded_iterations));
    for (int i = 0; i < iterations; i++, s->iteration++)
        s->step(s);
    return s->status;
}

ag_array *program_array(const program *s, const char *name)
{
#define FIND(array)                                                                                \
    if (strcmp(name, #array) == 0)                                                                 \
        return ag_array_retain(s->array);
    ARRAYS(FIND)
    return NULL;
}

void program_release(program *s)
{
    if (!s)
        return;
#define RELEASE(array) ag_array_release(s->array);
    ARRAYS(RELEASE)
    ag_recording_release(s->recording);
    ag_kernel_release(s->kernel);
    free(s);
}
