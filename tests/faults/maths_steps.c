/* Steps for each domain of maths. Most are a text, and an identity that its value obeys. */
#include "scenario.h"
#include "sweep.h"

/* A call that starts again after running out of memory must not add twice. */
static ag_status add_in_place(trial *t)
{
    ag_array *x = input(t, "x");
    MAKE(t, flipped, ag_flip(x, 0, NULL, &flipped));
    ag_array *out = x;
    ag_status status = ag_add(x, flipped, &out);
    EXPECT(out == x);
    TRY(status);
    return expect_value(t, x, "x + flip(x)");
}

static ag_status accumulate_product(trial *t)
{
    ag_array *a = input(t, "a"), *sum = input(t, "s"), *out = sum;
    ag_status status = ag_gemm(a, a, AG_OPTIONS(ag_gemm_options, .beta = AG_INT_VALUE(2)), &out);
    EXPECT(out == sum);
    TRY(status);
    return expect_value(t, sum, "a @ a + 2 * s");
}

/* The step's text makes the array, and the call overwrites it. */
#define DEFINE_IN_PLACE(name, function)                                                            \
    static ag_status name(trial *t)                                                                \
    {                                                                                              \
        MAKE(t, y, evaluate(t, t->step->text, &y));                                                \
        TRY(function(y, NULL, &y));                                                                \
        return expect_value(t, y, t->step->expected);                                              \
    }
DEFINE_IN_PLACE(scan_in_place, ag_cumsum)
DEFINE_IN_PLACE(transform_in_place, ag_ifftn)
DEFINE_IN_PLACE(take_cosines_in_place, ag_dct)

/* Several results come all together, or not at all. */
static ag_status hold_both(trial *t, ag_status status, ag_array *first, ag_array *second)
{
    hold(t, status, &first);
    return hold(t, status, &second);
}

static ag_status evaluate_two_outputs(trial *t)
{
    ag_array *x = input(t, "x"), *low = NULL, *high = NULL;
    ag_status status =
        ag_eval_outputs(t->queue, "low = x - k; x + k", AG_ARGS(AG_ARRAY("x", x), AG_INT("k", 3)),
                        NULL, AG_OUTPUTS(AG_OUTPUT("low", &low), AG_OUTPUT(NULL, &high)));
    TRY(hold_both(t, status, low, high));
    TRY(expect_value(t, low, "x - 3"));
    return expect_value(t, high, "x + 3");
}

static ag_status invert_with_info(trial *t)
{
    ag_array *a = input(t, "a"), *inverse = NULL, *info = NULL;
    ag_status status = ag_inv(a, &inverse, &info);
    TRY(hold_both(t, status, inverse, info));
    MAKE(t, product, ag_matmul(a, inverse, &product));
    return expect_value(t, product, "eye(6)");
}

/* The value is held against that of a run with no fault. */
#define SAME(name, value) TEXT("functions", name, value, value)

/* x begins 11, 48, 21, 58. The group "large" takes the blocked and many-pass methods. */
const step maths_steps[] = {
    TEXT("elementwise", "fused", "sqrt(x[:3] * 2 + 1)", "[4.796, 9.849, 6.557]"),
    TEXT("elementwise", "create", "arange(3) + linspace(0, 1, 3) + eye(3)[1]", "[0, 2.5, 3]"),
    TEXT("elementwise", "rearrange", "roll(concatenate([x[:2], [7]]), 1)", "[7, 11, 48]"),
    {"elementwise", "in-place", .run = add_in_place},
    {"elementwise", "two-outputs", .run = evaluate_two_outputs},
    TEXT("reductions", "sum", "sum(v)", "199990000"),
    TEXT("reductions", "variance", "var(x)", "341.25"),
    TEXT("reductions", "argmax", "argmax(x[:5])", "3"),
    TEXT("reductions", "norm", "norm(x)", "292.137"),
    TEXT("products", "matmul", "t @ a", "sum(t[:, :, None] * a, axis=1)"),
    TEXT("products", "tensordot", "tensordot(a, s)", "sum(a * s)"),
    {"products", "gemm", .run = accumulate_product},
    TEXT("linalg", "solve", "a @ solve(a, s)", "s"),
    {"linalg", "inv", .run = invert_with_info},
    TEXT("linalg", "det", "det(a[:2, :2])", "a[0, 0] * a[1, 1] - a[0, 1] * a[1, 0]"),
    TEXT("linalg", "lu", "a @ lu_solve(lu_factor(a), s)", "s"),
    TEXT("linalg", "triangular", "triu(a) @ solve_triangular(a, s)", "s"),
    TEXT("linalg", "cholesky", "c = cholesky(s); c @ c.T", "s"),
    TEXT("linalg", "qr", "q, r = qr(t); q @ r", "t"),
    TEXT("linalg", "eigh", "w, u = eigh(s); (u * w) @ u.T", "s"),
    TEXT("linalg", "svd", "u, w, h = svd(t, full_matrices=False); (u * w) @ h", "t"),
    TEXT("linalg", "eig", "w, u = eig(a); (u * w) @ inv(u)", "a"),
    TEXT("linalg", "lstsq", "y, r, k, w = lstsq(t, t); y", "eye(6)"),
    TEXT("linalg", "pinv", "pinv(t) @ t", "eye(6)"),
    TEXT("linalg", "power", "matrix_power(a, 3)", "a @ a @ a"),
    {"fft", "fft-in-place", transform_in_place, .text = "t * 1j", .expected = "ifftn(t * 1j)"},
    TEXT("fft", "complex", "fft(x[:4])", "[138, -10+10j, -74, -10-10j]"),
    TEXT("fft", "real", "irfft(rfft(x))", "x"),
    TEXT("fft", "prime", "ifft(fft(x[:61]))", "x[:61]"),
    TEXT("fft", "two-axes", "irfft2(rfft2(t))", "t"),
    {"signals", "dct-in-place", take_cosines_in_place, .text = "x + 1", .expected = "dct(x + 1)"},
    TEXT("signals", "dct", "idct(dct(x))", "x"),
    TEXT("signals", "convolve", "convolve(x[:3], x[:2])", "[121, 1056, 2535, 1008]"),
    TEXT("signals", "filter", "ifft(fft(x) * fft(eye(64, dtype=float32)[1]))", "roll(x, 1)"),
    TEXT("arrays", "scan", "cumsum(x[:4])", "[11, 59, 80, 138]"),
    TEXT("arrays", "sort", "sort(x)", "arange(64)"),
    TEXT("arrays", "median", "median(x)", "31.5"),
    TEXT("arrays", "search", "searchsorted(sort(x), x)", "x"),
    TEXT("arrays", "take", "take(x, argsort(x))", "arange(64)"),
    TEXT("arrays", "bincount", "bincount([0, 2, 2, 3])", "[1, 0, 2, 1]"),
    TEXT("arrays", "pad", "pad(x[:3], 1, mode='reflect')", "[48, 11, 48, 21, 48]"),
    TEXT("arrays", "random", "random(8, seed=5)[4:]", "random(4, seed=5, offset=4)"),
    SAME("cross", "cross(t[:, :3], t[:, 3:])"),
    SAME("outer", "outer(a, x) + trace(a) + dot(x, x) + vecdot(x, x)"),
    SAME("stack", "stack([tril(a), diag(diag(s)), a.T], axis=1)"),
    SAME("axes", "ravel(moveaxis(squeeze(expand_dims(t, 0)), 0, 1))"),
    SAME("where", "where(x > 9, clip(x, 20, 40), round(x / 7, 1)) + angle(x * 1j)"),
    SAME("half", "float32(float16(a) @ float16(a)) + int8(a) @ int8(a)"),
    SAME("long-expression",
         "x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7] + x[8] + x[9] + x[10] + x[11] + "
         "x[12] + x[13] + x[14] + x[15] + x[16] + x[17] + x[18] + x[19]"),
    SAME("statistics", "std(t, axis=0) + mean(t, axis=0) + count_nonzero(t, axis=0)"),
    SAME("diff", "diff(cumprod(a, axis=0), 2)"),
    SAME("complex-sort", "sort(complex64(t.T) * 1j)"),
    SAME("take-along", "take_along_axis(t, argsort(t), -1)"),
    SAME("weights", "bincount(int32(x) % 5, weights=x)"),
    SAME("masks",
         "y = t[t[:, 0] < 99]; y[y > 0] = y[y > 0] / 2; y[[0, 1], [2, 0]] + argwhere(y)[0]"),
    SAME("scatter", "y = int8(t); add.at(y.T, [1, 1], 2); put(y, [3], [1]); "
                    "float32(maximum.accumulate(y))"),
    SAME("sets", "unique(int32(t) % 2, True, True, True, 0)[3].sum() + isin(a, x)"),
    SAME("repeats", "repeat(x[:2], [1, 2]) + tile(1, 3) + hstack(meshgrid([1], x[:3]))[:, 0]"),
    SAME("nans", "nanstd(t, 0) + nanargmax(t, 0) + nanquantile(t, 0.3, 0) + isclose(t[0], 11)"),
    SAME("moments", "corrcoef(a) + cov(a, aweights=abs(a[0])) + average(a, 0, a[0])"),
    SAME("histograms", "histogram(x, 2, density=True)[0] + histogram2d(x, x, [[0, 9, 99], 2])[0]"),
    SAME("curves", "interp(x, x[:3], x[:3], period=7) + gradient(x, arange(64), edge_order=2)"),
    SAME("polynomials", "polyval(polyfit(x[:9], x[:9], 1), x[:2]) + trapezoid(x)"),
    SAME("shorthands", "unwrap(delete(x, 1))[triu_indices(2)[1]] + select([x > 9], [1])[:3] + "
                       "split(geomspace(1, 9, 6), 2)[unravel_index(1, (2, 2))[0]]"),
    SAME("samples", "choice(x[:2], 2, False, [0.5, 0.5], seed=1) + permutation(2, seed=1)"),
    SAME("einsum", "einsum('ij,jk,kk->ik', a, s, a) + kron(a, 2) + multi_dot([a, s, a])"),
    SAME("derived", "expm(s / 9) + eigh(a, s)[0] + tensorinv(a, 1)"),
    SAME("distributions", "normal(1, 2, 8, seed=1) + integers(9, size=8, seed=1)"),
    SAME("batch", "solve(stack([a, s]), t.T) + solve(a, stack([t.T, t.T]))"),
    SAME("slogdet", "g, l = slogdet(s); g * l"),
    SAME("cho-solve", "cho_solve(cholesky(s), a)"),
    SAME("values", "eigvalsh(s) + svdvals(t) + sum(eigvals(a))"),
    SAME("complete-qr", "q, r = qr(t, 'complete'); q @ r"),
    SAME("wide-svd", "u, w, h = svd(t.T); (u * w) @ h[:6]"),
    SAME("rank", "matrix_rank(t) * matrix_power(a, -2)"),
    SAME("norms", "cond(a) + cond(a, 1) + norm(t, 'nuc') + norm(x, 3)"),
    SAME("shifts", "fftshift(fftfreq(8)) + hfft(x, 8)"),
    SAME("many-axes", "fftn(reshape(x, (2, 2, 4, 4)), norm='ortho')"),
    SAME("cosines", "dctn(t, type=1) + dstn(t, type=4) + dct(t * 1j, type=3, axis=0)"),
    SAME("correlate",
         "signal.correlate(t, a, 'same', 'fft') + signal.correlate(t, a, 'same', 'direct')"),
    TEXT("large", "large-solve", "A @ solve(A, S)", "S"),
    TEXT("large", "long-sums", "w = ones((2, 17000), float32); w @ w.T", "full((2, 2), 17000)"),
    TEXT("large", "tall-pinv", "sum(pinv(ones((40, 1), float32)))", "1"),
    TEXT("large", "large-cholesky", "c = cholesky(S); c @ c.T", "S"),
    TEXT("large", "large-qr", "q, r = qr(A); q @ r", "A"),
    TEXT("large", "large-eigh", "w, u = eigh(S); (u * w) @ u.T", "S"),
    TEXT("large", "large-svd", "u, w, h = svd(A); (u * w) @ h", "A"),
    TEXT("large", "large-fft", "irfft(rfft(v))", "v"),
    TEXT("large", "large-prime", "ifft(fft(v[:10007]))", "v[:10007]"),
    TEXT("large", "large-convolve", "signal.convolve(v, v[:999])[998]",
         "sum(v[:999] * flip(v[:999]))"),
    {"large", "large-scan", scan_in_place, .text = "v + 1", .expected = "cumsum(v + 1)"},
    TEXT("large", "large-select", "sort(v)[[3, -1]] + quantile(v, [0, 1])", "[3, 39998]"),
    TEXT("large", "large-sort", "sort(v)", "arange(20000)"),
    {0},
};
