/* How many kernels and how much memory whole programs take, on a large GPU that runs nothing. */
#include "tests/expr/fixture.h"

#include <dlfcn.h>

enum { K = 1 << 10, M = 1 << 20, MAX_ARRAYS = 8 };

/* Room for the partial results of long reductions. */
enum { PARTIAL_BYTES = 16 * M };

typedef struct program {
    const char *text;
    /* Each has names, a colon, and the arguments of `empty`, which may use n. */
    const char *inputs[4];
    int64_t sizes[3]; /* the values of n */
    int steps;
    const char *outputs; /* inputs that it replaces; by default its value goes to a new array */
    int temporaries;     /* that it may hold, each of the size of its first input */
    int inset;           /* cut from each side of the input `old`, which then gets the value */
    int64_t passes;      /* the launches of FFTs over several axes */
} program;

#define VECTOR ": n, float32"
#define SQUARE ": (n, n), float32"
#define ROWS(columns) ": (n, " #columns "), float32"

#define SOFTMAX "t = exp(x - max(x, axis=-1, keepdims=True)); t / sum(t, axis=-1, keepdims=True)"
#define LAYER_NORM                                                                                 \
    "(x - mean(x, axis=-1, keepdims=True)) / sqrt(var(x, axis=-1, keepdims=True) + 1e-5) * g + b"
#define FORCES                                                                                     \
    "d = x[None, :, :] - x[:, None, :]; r2 = sum(d * d, axis=-1) + 0.01\n"                         \
    "a = sum(d * (m / (r2 * sqrt(r2)))[:, :, None], axis=1)\n"
#define MOTION FORCES "v = v + 0.001 * a; x = x + 0.001 * v"
#define CONJUGATE_GRADIENTS                                                                        \
    "g = pad(p, 1); Ap = 4 * p - g[:-2, 1:-1] - g[2:, 1:-1] - g[1:-1, :-2] - g[1:-1, 2:]\n"        \
    "alpha = rs / sum(p * Ap); x = x + alpha * p; r = r - alpha * Ap\n"                            \
    "new = sum(r * r); p = r + new / rs * p; rs = new"
#define RING(low, high)                                                                            \
    "(u[" low ", 4:-4, 4:-4] + u[" high ", 4:-4, 4:-4] + u[4:-4, " low ", 4:-4] + u[4:-4, " high   \
    ", 4:-4] + u[4:-4, 4:-4, " low "] + u[4:-4, 4:-4, " high "])"
#define WAVE_LAPLACIAN                                                                             \
    "mid = u[4:-4, 4:-4, 4:-4]; lap = -205 / 24 * mid + 8 / 5 * " RING(                            \
        "3:-5",                                                                                    \
        "5:-3") " - 1 / 5 * " RING("2:-6",                                                         \
                                   "6:-2") " + 8 / 315 * " RING("1:-7",                            \
                                                                "7:-1") " - 1 / 560 "              \
                                                                        "* " RING(":-8",           \
                                                                                  "8:") "\n"

/* clang-format off */
static const program programs[] = {
    /* Views of unfinished work */
    {"f = a * b; f[1:] - f[:-1]", {"a b" VECTOR}, {100, 64 * M}, .steps = 1},
    {"diff(a * b, 2)", {"a b" VECTOR}, {100, 64 * M}, .steps = 1},
    {"(a + b).T[::2, ::-1] * 2", {"a b" SQUARE}, {10, 8 * K}, .steps = 1},
    {"sum((a * b).reshape(-1, 2, n)[:, 0], axis=1)", {"a b" SQUARE}, {10, 8 * K}, .steps = 1},

    /* Index maps */
    {"roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u", {"u" SQUARE},
     {10, 8 * K}, .steps = 1},
    {"g = pad(u * 2, 1); g[2:, 1:-1] + g[1:-1, :-2]", {"u" SQUARE}, {10, 8 * K}, .steps = 1},
    {"g = pad(u, 1, 'edge'); g[2:, 1:-1] - g[:-2, 1:-1]", {"u" SQUARE}, {10, 8 * K}, .steps = 1},
    {"g = pad(u, 2, 'reflect'); g[4:] - g[:-4]", {"u" SQUARE}, {10, 8 * K}, .steps = 1},
    {"sum(pad(u, 2, 'wrap') ** 2)", {"u" SQUARE}, {10, 8 * K}, .steps = 1},
    {"concatenate([a * 2, b + 1])", {"a b" VECTOR}, {100, 32 * M}, .steps = 1},
    {"concatenate([a[1:], b[:1]]) - a", {"a b" VECTOR}, {100, 32 * M}, .steps = 1},
    {"concatenate([a + 1, b * b, -a], axis=1)", {"a" ROWS(130), "b" ROWS(75)}, {10, M}, .steps = 1},
    {"stack([a + b, a - b, a * b], axis=-1)", {"a b" VECTOR}, {100, 32 * M}, .steps = 1},
    {"tril(a * b) + triu(a, 1)", {"a b" SQUARE}, {10, 8 * K}, .steps = 1},

    /* Sources that read no memory, and gathers */
    {"a * arange(n, dtype=float32) + linspace(0, 1, n, dtype=float32)", {"a" VECTOR}, {100, 64 * M},
     .steps = 1},
    {"a + 2 * eye(n, dtype=float32)", {"a" SQUARE}, {10, 8 * K}, .steps = 1},
    {"a + normal(0, 2, n, dtype=float32) * random(n, dtype=float32)", {"a" VECTOR}, {100, 64 * M},
     .steps = 1},
    {"take(a, i, mode='clip') * c", {"c" VECTOR, "i: n, int32", "a: 2**20, float32"}, {100, 32 * M},
     .steps = 1},
    /* Only the first pass checks the indices. */
    {"a[i] * c", {"c" VECTOR, "i: n, int32", "a: 2**20, float32"}, {100, 32 * M}, .steps = 1},

    /* Several outputs, in place */
    {"x, v = x + 0.1 * v, v - 0.1 * sin(x)", {"x v" VECTOR}, {100, 64 * M}, 1, .outputs = "x v"},
    {"x += 0.1 * v; v -= 0.1 * sin(x)", {"x v" VECTOR}, {100, 64 * M}, 1, .outputs = "x v"},

    /* Several reductions, beside elementwise outputs */
    {"sum(a * b) / sqrt(sum(a * a) * sum(b * b))", {"a b" VECTOR}, {100, 64 * M}, .steps = 1},
    {"max(a) - min(a)", {"a" VECTOR}, {100, 64 * M}, .steps = 1},
    {"r = r - 2 * p; s = sum(r * r)", {"r p" VECTOR, "s: (), float32"}, {100, 64 * M}, 1,
     .outputs = "r s"},

    /* Reductions and what uses them. Long columns take a pass for each moment. */
    {SOFTMAX, {"x" ROWS(512)}, {8, 64}, .steps = 1},
    {SOFTMAX, {"x" ROWS(2048)}, {32 * K}, .steps = 1},
    {SOFTMAX, {"x" ROWS(4096)}, {32 * K}, .steps = 1},
    {SOFTMAX, {"x" ROWS(50257)}, {K}, .steps = 3, .temporaries = 1},
    {LAYER_NORM, {"x" ROWS(512), "g b: 512, float32"}, {8, 64}, .steps = 1},
    {LAYER_NORM, {"x" ROWS(1000), "g b: 1000, float32"}, {64 * K}, .steps = 1},
    {LAYER_NORM, {"x" ROWS(4096), "g b: 4096, float32"}, {32 * K}, .steps = 1},
    {"var(x, axis=1)", {"x" ROWS(1000)}, {10, 64 * K}, .steps = 1},
    {"(a - mean(a, axis=0)) / std(a, axis=0)", {"a" ROWS(64)}, {M}, .steps = 2},

    /* Work on all pairs */
    {"argmin(sum((a[:, None] - b)**2, axis=2), axis=1)", {"a" ROWS(16), "b: (256, 16), float32"},
     {100, 256 * K}, .steps = 1},
    {FORCES, {"x" ROWS(3), "m" VECTOR}, {100, 16 * K}, .steps = 1},
    {"sum(exp(-(a[:, None] - b)**2))", {"a b" VECTOR}, {100}, .steps = 1},
    {"sum(exp(-(a[:, None] - b)**2))", {"a b" VECTOR}, {64 * K}, .steps = 2, .temporaries = 1},
    {"sum(a * a.T)", {"a" SQUARE}, {8 * K}, .steps = 1},

    /* The ends of products */
    {"tanh(a @ w + b)", {"a" ROWS(32), "w: (32, 64), float32", "b: 64, float32"}, {100, M}, .steps = 1},
    {"(a * b) @ v + 1", {"a b" SQUARE, "v" VECTOR}, {100, 8 * K}, .steps = 1},
    {"p -= (a + 1) @ b", {"p a b: (n, 6, 6), float32"}, {256, M}, 1, .outputs = "p"},
    {"argmax(a @ w + b, axis=1)", {"a" ROWS(32), "w: (32, 10), float32", "b: 10, float32"}, {100, M},
     .steps = 1},
    {"t = exp(a - max(a, axis=1, keepdims=True)); (t / sum(t, axis=1, keepdims=True)) @ v",
     {"a" ROWS(512), "v: (512, 32), float32"}, {64 * K}, .steps = 2},
    /* A prologue that no kernel takes is fused with its neighbours as any other value is. */
    {"t = exp(a - max(a, axis=1, keepdims=True)); sum(sin(t / sum(t, axis=1, keepdims=True)) @ a)",
     {"a: (n, n), complex128"}, {2 * K}, .steps = 3, .temporaries = 5},
    /* Tiny products, which are written out as sums */
    {"x = f @ x; p = f @ p @ f.T + 1", {"p x: (n, 4, 4), float32", "f: (4, 4), float32"}, {256}, 1, "x p",
     .temporaries = 2},
    /* k-means, which stores neither its distances nor its one-hot matrix */
    {"label = argmin(sum(c * c, axis=1) - 2 * (x @ c.T), axis=1)\n"
     "hot = float32(label[:, None] == arange(64)); c = hot.T @ x / maximum(sum(hot, axis=0), 1)[:, None]",
     {"x" ROWS(32), "c: (64, 32), float32"}, {4 * K, 512 * K}, 4, .outputs = "c"},

    /* The ends of FFTs, and the work between two */
    {"mean(abs(rfft(a * w))**2, axis=0)", {"a" ROWS(1024), "w: 1024, float32"}, {100, 64 * K}, .steps = 1},
    {"argmax(abs(fft(a, 1000)), axis=1)", {"a" ROWS(900)}, {100, 64 * K}, .steps = 1},
    {"irfft2(rfft2(a) / h[:, :n // 2 + 1])", {"a h" SQUARE}, {128, 4 * K}, .steps = 1, .temporaries = 2,
     .passes = 3},
    {"f = fftn(z); abs(ifftn(where(abs(f) > 1, f, 0)))", {"z: (n, n, n), complex128"}, {16, 200},
     .steps = 1, .temporaries = 1, .passes = 5},
    {"rfft(irfft(z)**2)", {"z: (n, 513), complex64"}, {100, 64 * K}, .steps = 1},
    {"dct(a - 128) / q", {"a" ROWS(64), "q: 64, float32"}, {M}, .steps = 1},
    /* A transpose has a faster kernel of its own. */
    {"fft(a.T)", {"a" SQUARE}, {4 * K}, .steps = 2, .temporaries = 1},

    /* The ends of a scan */
    {"cumsum(a * b) + 1", {"a b" VECTOR}, {100, 64 * M}, .steps = 1},
    {"cumsum(i)", {"i: n, int32"}, {32 * M}, .steps = 1},

    /* Assignment */
    {"u[1:-1] = 2 * v[1:-1]", {"u v" VECTOR}, {100, 64 * M}, 1, .outputs = "u"},
    {"u[1:-1] += v[2:] - v[:-2]", {"u v" VECTOR}, {100, 64 * M}, 1, .outputs = "u"},
    {"u[::2] = u[1::2]", {"u" VECTOR}, {100, 64 * M}, 1, .outputs = "u"},
    {"u[0] = 0", {"u" SQUARE}, {10, 8 * K}, 1, .outputs = "u"},
    {"u[1:-1] = (u[2:] + u[:-2]) / 2", {"u" VECTOR}, {100, 64 * M}, 1, "u", .temporaries = 1},

    {CONJUGATE_GRADIENTS, {"x r p: (n, n)", "rs: ()"}, {256, 4096}, 3, "x r p rs", .temporaries = 1},
    {CONJUGATE_GRADIENTS, {"x r p: (n, n)", "rs: ()"}, {24}, 1, .outputs = "x r p rs"},
    /* Acoustic waves, with a stencil of 25 points */
    {WAVE_LAPLACIAN "2 * mid - old + c * lap",
     {"u old: (n, n, n), float32", "c: (n - 8, n - 8, n - 8), float32"}, {16, 48, 384}, 1, .inset = 4},
    {WAVE_LAPLACIAN "w[4:-4, 4:-4, 4:-4] = 2 * mid - w[4:-4, 4:-4, 4:-4] + c * lap",
     {"u w: (n, n, n), float32", "c: (n - 8, n - 8, n - 8), float32"}, {16, 48, 384}, 1, .outputs = "w"},
    /* Lattice Boltzmann */
    {"rho = sum(f, axis=0); ux = sum(f * cx, axis=0) / rho; uy = sum(f * cy, axis=0) / rho\n"
     "cu = 3 * (cx * ux + cy * uy)\n"
     "feq = w * rho * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy)); g = f + 1.7 * (feq - f)\n"
     "f = stack([g[0], roll(g[1], 1, 1), roll(g[2], 1, 0), roll(g[3], -1, 1), roll(g[4], -1, 0),\n"
     "           roll(g[5], (1, 1), (0, 1)), roll(g[6], (1, -1), (0, 1)),\n"
     "           roll(g[7], (-1, -1), (0, 1)), roll(g[8], (-1, 1), (0, 1))])",
     {"f: (9, n, n), float32", "cx cy w: (9, 1, 1), float32"}, {16, 128, 2048}, 1, "f", .temporaries = 1},
    /* N bodies */
    {MOTION, {"x v" ROWS(3), "m" VECTOR}, {512, 8192}, 1, .outputs = "x v"},
    {MOTION, {"x v" ROWS(3), "m" VECTOR}, {40}, 2, .outputs = "x v"},
    /* Monte Carlo */
    {"s = 100 * exp(0.03 + 0.2 * standard_normal(n, dtype=float32, stream=i))\n"
     "z = z + 0.95 * mean(maximum(s - 100, 0))",
     {"z: (), float32"}, {16 * K, 128 * M}, 1, .outputs = "z"},
    /* Mandelbrot */
    {"live = z.real**2 + z.imag**2 <= 4; z = where(live, z * z + c, z); count = count + live",
     {"z c: (n, n), complex64", "count: (n, n), int32"}, {32, 256, 8192}, 1, .outputs = "z count"},
};
/* clang-format on */

typedef struct bindings {
    char names[MAX_ARRAYS][8];
    ag_array *arrays[MAX_ARRAYS];
    int count;
    ag_array *value;
} bindings;

static uint64_t bytes_of(const ag_array *x)
{
    return ag_array_size(x) * ag_dtype_size(ag_array_dtype(x));
}

static bool lists(const char *names, const char *name)
{
    char padded[64], word[16];
    snprintf(padded, sizeof padded, " %s ", names ? names : "");
    snprintf(word, sizeof word, " %.8s ", name);
    return strstr(padded, word);
}

static void make_inputs(const program *p, int64_t n, bindings *b)
{
    *b = (bindings){0};
    for (const char *const *input = p->inputs; *input; input++) {
        char text[64];
        snprintf(text, sizeof text, "empty(%s)", strchr(*input, ':') + 1);
        const char *at = *input;
        for (int length; sscanf(at, " %7[a-z]%n", b->names[b->count], &length) == 1; at += length) {
            ag_array **x = &b->arrays[b->count];
            assert_ok(ag_eval(queue, text, AG_ARGS(AG_INT("n", n)), x));
            keep(*x);
            const ag_index inner = AG_RANGE(p->inset, -p->inset, 1);
            if (strcmp(b->names[b->count++], "old") == 0)
                b->value = *x = slice(*x, AG_INDEX(inner, inner, inner));
        }
    }
}

static void run_pass(const program *p, int64_t n, int pass, bindings *b)
{
    ag_arg args[MAX_ARRAYS + 2];
    ag_output outputs[MAX_ARRAYS] = {{NULL, &b->value}};
    int arg_count = 0, output_count = 0;
    for (int i = 0; i < b->count; i++) {
        args[arg_count++] = (ag_arg){b->names[i], b->arrays[i], NULL};
        if (lists(p->outputs, b->names[i]))
            outputs[output_count++] = (ag_output){b->names[i], &b->arrays[i]};
    }
    const ag_number *size = AG_INT_VALUE(n), *stream = AG_INT_VALUE(pass);
    args[arg_count++] = (ag_arg){"n", NULL, size};
    if (strstr(p->text, "stream=i"))
        args[arg_count++] = (ag_arg){"i", NULL, stream};
    forget_steps();
    assert_ok(ag_eval_outputs(queue, p->text, arg_count, args, NULL,
                              output_count ? output_count : 1, outputs));
}

static int *launches(void)
{
    void *plugin = dlopen(getenv("HOLLOW_PLUGIN"), RTLD_NOW | RTLD_NOLOAD);
    ck_assert_ptr_nonnull(plugin);
    return dlsym(plugin, "hollow_launches");
}

static void check_program(const program *p, int64_t n)
{
    bindings b;
    make_inputs(p, n, &b);
    assert_ok(ag_queue_trim(queue));
    run_pass(p, n, 0, &b);
    ag_queue_info first = usage();
    if (b.value && !p->inset)
        keep(b.value);
    ck_assert_msg(first.bytes_pooled <=
                      p->temporaries * bytes_of(b.arrays[0]) * 17 / 16 + PARTIAL_BYTES,
                  "n = %ld: %lu bytes of temporaries:\n%s", n, first.bytes_pooled, steps.text);

    for (int pass = 1; pass < 4; pass++) {
        *launches() = 0;
        run_pass(p, n, pass, &b);
        ck_assert_msg(steps.count == p->steps && !strstr(steps.text, " jobs]"),
                      "n = %ld: not %d kernels:\n%s", n, p->steps, steps.text);
        /* A long reduction has a second launch. */
        ck_assert_int_ge(*launches(), p->steps);
        ck_assert_int_le(*launches(), p->passes ? p->passes : 2 * p->steps);
    }
    ck_assert_uint_eq(usage().device_allocations, first.device_allocations);
}

START_TEST(a_program_takes_its_kernels_and_allocates_only_in_its_first_pass)
{
    const program *p = &programs[_i];
    for (size_t i = 0; i < ARRAY_LENGTH(p->sizes) && p->sizes[i]; i++)
        check_program(p, p->sizes[i]);
}
END_TEST

static void run_on_rows(const char *text, const char *dtype)
{
    char making[64];
    snprintf(making, sizeof making, "empty((4096, 1024), %s)", dtype);
    ag_array *a = array(making), *h = array("empty(1024, complex64)"), *y = NULL;
    assert_ok(ag_eval(queue, text, AG_ARGS(AG_ARRAY("a", a), AG_ARRAY("h", h)), &y));
    keep(y);
}

static const char *const filters[] = {
    "ifft(fft(a) * h)",
    "ifft(h * fft(a))",
    "f = fft(a); ifft(f * h)",
    "f = fft(a); g = multiply(f, h); ifft(g)",
    "f = fft(a); f *= h; ifft(f)",
    "np.fft.ifft(np.fft.fft(a, axis=1) * h[None], axis=-1)",
    "ifftn(fftn(a, axes=(1,)) * h, axes=(1,))",
    "ifft(fft(a, norm='ortho') * h, norm='ortho')",
    "ifft(fft(a, norm='forward') * h, norm='forward')",
};

START_TEST(a_filter_is_one_job_in_any_spelling)
{
    run_on_rows(filters[_i], "complex64");
    assert_steps(1);
    ck_assert_ptr_eq(strstr(steps.text, "filter "), steps.text);
}
END_TEST

static const char *const jobs[] = {
    "a @ a.T",
    "rfft(a)",
    "ifft(fft(a) * h)",
    "eigvalsh(a[:8, :8], info=True)[0]",
    "cumsum(a)",
    "sort(a)",
    "searchsorted(a[0], a)",
    "dct(a)",
    "convolve(a[0], a[1, :5])",
};

/* The work in between leaves other bytes on the stack. */
START_TEST(equal_work_is_done_once_and_unused_work_never)
{
    char text[200];
    snprintf(text, sizeof text, "p = %s; p + flip(p)", jobs[_i]);
    run_on_rows(text, "float32");
    int of_one = steps.count;
    snprintf(text, sizeof text, "p = %s; unused = argsort(a) @ a.T, std(a); p + flip(%s)", jobs[_i],
             jobs[_i]);
    run_on_rows(text, "float32");
    assert_steps(of_one);
}
END_TEST

static const struct {
    const char *use;
    bool selects;
} uses_of_sorted[] = {
    {"s[7] + s[-1]", true},
    {"s[:32] * 2", true},
    {"a - s[a.size // 2]", true},
    {"k = int64(a[0, :5]); take(s, k, mode='clip') + take(s, k + 1, mode='wrap')", true},
    {"s[:33] * 2", false},
    {"s[:20] + s[20:40]", false},
    {"take(s, int64(s[:3]), mode='clip')", false},
    {"cumsum(s[:3])", false},
    {"s", false},
};

START_TEST(a_few_of_a_sorted_vector_are_selected_without_sorting)
{
    char text[200];
    snprintf(text, sizeof text, "s = sort(a, None); %s", uses_of_sorted[_i].use);
    run_on_rows(text, "float32");
    const char *sort = strstr(steps.text, "sort ");
    ck_assert_msg(sort && !strstr(sort + 1, "sort "), "%s", steps.text);
    ck_assert_msg(!!strstr(sort, "selecting") == uses_of_sorted[_i].selects, "%s", steps.text);
}
END_TEST

static const char *const accounts[][2] = {
    {"roll(a, 1, 0) * a",
     "fused float32 (4096, 1024): multiply; reads 1 array, wrapped; writes 1 ["},
    {"pad(a, 1, 'reflect') + 1", ", reflected;"},
    {"take(a[0], int32(a), mode='wrap') + 1", ", gathered;"},
    {"t = exp(a); t / sum(t, 1)[:, None]", ": exp, sum, divide; reads 1 array; writes 1 ["},
    {"a / sum(a)", "; ends because the reduction must finish first"},
    {"tanh((a + 1) @ a[0])", "; fused with its first input: add; fused with its result: tanh ["},
    {"sort(a + 1)", "add; ends because a later step reads it from memory"},
    {"take(a + 1, int32(a), mode='wrap')", "; ends because it is indexed by an array"},
    {"b = a + 1; b[0] = 0; b * b[::-1]", "; ends because it is assigned to"},
    {"t = sin(exp(a[0])); a * t", "; ends because storing it is cheaper than computing it again"},
    {"b = a + 1; b[1:99] = b[:98] * 2", "; ends because it overlaps what is written next"},
    {"roll((a.T + 1).ravel(), 1) * 2", "; ends because a view of it cannot be followed"},
};

START_TEST(the_trace_says_what_was_fused_and_why_a_kernel_ended)
{
    run_on_rows(accounts[_i][0], "float32");
    ck_assert_msg(strstr(steps.text, accounts[_i][1]), "%s", steps.text);
}
END_TEST

START_TEST(the_trace_says_that_a_kernel_was_full)
{
    char *text = repeat_around(2000, "", "a", " * a[0] + a");
    run_on_rows(text, "float32");
    ck_assert_msg(strstr(steps.text, "; ends because one kernel can hold no more"), "%s",
                  steps.text);
    free(text);
}
END_TEST

/* Chains of plain calls. STEP(f, ...) calls f, and gives a result that the chain holds. */

static ag_array *links[16];
static int link_count;

static ag_array *add_link(ag_status status)
{
    assert_ok(status);
    return links[link_count++];
}

#define STEP(function, ...) add_link(function(__VA_ARGS__, &links[link_count]))

static void call_softmax(ag_array *a, ag_array *b)
{
    const ag_reduce_options *rows = AG_OPTIONS(ag_reduce_options, AG_AXES(-1), .keepdims = true);
    ag_array *x = STEP(ag_add, a, b), *top = STEP(ag_max, x, rows);
    ag_array *lowered = STEP(ag_subtract, x, top), *t = STEP(ag_exp, lowered);
    ag_array *total = STEP(ag_sum, t, rows);
    STEP(ag_divide, t, total);
}

static void call_cosine(ag_array *a, ag_array *b)
{
    ag_array *const factors[][2] = {{a, b}, {a, a}, {b, b}}, *sums[3];
    for (int i = 0; i < 3; i++) {
        ag_array *product = STEP(ag_multiply, factors[i][0], factors[i][1]);
        sums[i] = STEP(ag_sum, product, NULL);
    }
    ag_array *squares = STEP(ag_multiply, sums[1], sums[2]), *lengths = STEP(ag_sqrt, squares);
    STEP(ag_divide, sums[0], lengths);
}

static void call_differences(ag_array *a, ag_array *b)
{
    ag_array *f = STEP(ag_multiply, a, b);
    ag_array *later = STEP(ag_slice, f, AG_INDEX(AG_RANGE(1, AG_OPEN, 1)));
    ag_array *earlier = STEP(ag_slice, f, AG_INDEX(AG_RANGE(0, -1, 1)));
    STEP(ag_subtract, later, earlier);
}

static void call_rearrangements(ag_array *a, ag_array *b)
{
    ag_array *rolled = STEP(ag_roll, a, AG_SHAPE(1), (int[]){1}), *sum = STEP(ag_add, rolled, b);
    ag_array *lower = STEP(ag_tril, b, 0);
    STEP(ag_concatenate, AG_ARRAYS(sum, lower), 0);
}

static void call_filter(ag_array *a, ag_array *b)
{
    ag_array *f = STEP(ag_fft, a, NULL), *product = STEP(ag_multiply, f, b);
    ag_array *filtered = STEP(ag_ifft, product, NULL);
    STEP(ag_abs, filtered);
}

static const struct {
    void (*call)(ag_array *a, ag_array *b);
    const char *text;
    int steps;
} chains[] = {
    {call_softmax, "x = a + b; " SOFTMAX, 1},
    {call_cosine, "sum(a * b) / sqrt(sum(a * a) * sum(b * b))", 1},
    {call_differences, "f = a * b; f[1:] - f[:-1]", 1},
    {call_rearrangements, "concatenate([roll(a, 1, 1) + b, tril(b)])", 1},
    {call_filter, "abs(ifft(fft(a) * b))", 1},
};

START_TEST(deferred_calls_take_the_steps_of_their_text)
{
    ag_array *a = array("empty((4096, 1024), float32)"), *b = array("empty((4096, 1024), float32)");
    ag_array *y = NULL;
    assert_ok(ag_eval(queue, chains[_i].text, AG_ARGS(AG_ARRAY("a", a), AG_ARRAY("b", b)), &y));
    keep(y);
    char *of_text = strdup(steps.text);

    tear_down();
    queue_options.deferred = true;
    set_up();
    a = array("empty((4096, 1024), float32)");
    b = array("empty((4096, 1024), float32)");
    chains[_i].call(a, b);
    keep(links[--link_count]);
    while (link_count)
        ag_array_release(links[--link_count]);
    assert_steps(0);
    assert_ok(ag_queue_flush(queue));
    assert_steps(chains[_i].steps);
    ck_assert_str_eq(steps.text, of_text);
    free(of_text);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    queue_options.selector = "hollow";
    queue_options.compile = AG_COMPILE_EAGER;
    Suite *suite = suite_with_fixture("kernel counts", &tests);
    tcase_add_loop_test(tests, a_program_takes_its_kernels_and_allocates_only_in_its_first_pass, 0,
                        ARRAY_LENGTH(programs));
    tcase_add_loop_test(tests, a_filter_is_one_job_in_any_spelling, 0, ARRAY_LENGTH(filters));
    tcase_add_loop_test(tests, a_few_of_a_sorted_vector_are_selected_without_sorting, 0,
                        ARRAY_LENGTH(uses_of_sorted));
    tcase_add_loop_test(tests, equal_work_is_done_once_and_unused_work_never, 0,
                        ARRAY_LENGTH(jobs));
    tcase_add_loop_test(tests, the_trace_says_what_was_fused_and_why_a_kernel_ended, 0,
                        ARRAY_LENGTH(accounts));
    tcase_add_test(tests, the_trace_says_that_a_kernel_was_full);
    tcase_add_loop_test(tests, deferred_calls_take_the_steps_of_their_text, 0,
                        ARRAY_LENGTH(chains));
    return suite;
}
