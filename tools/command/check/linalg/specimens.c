#include "specimens.h"

/* From 0 to 1 as i goes through n. */
static real along(int64_t i, int64_t n)
{
    return n > 1 ? (real)i / (real)(n - 1) : 0;
}

#define SPECTRUM(name, expression)                                                                 \
    static real name(int64_t i, int64_t n, real eps)                                               \
    {                                                                                              \
        (void)i, (void)n, (void)eps;                                                               \
        return expression;                                                                         \
    }
SPECTRUM(even, 1 - along(i, n) / 2)
SPECTRUM(geometric, powl(sqrtl(eps), along(i, n)))
SPECTRUM(mildly_geometric, powl(eps, along(i, n) / 5))
SPECTRUM(nearly_singular, powl(50 * eps, along(i, n)))
SPECTRUM(vanishing, powl(eps *eps, along(i, n)))
SPECTRUM(clustered, 1 - (real)i * eps)
SPECTRUM(one_large, i ? eps : 1)
SPECTRUM(repeated, 1 / (real)(1 + i % 3))
SPECTRUM(half_rank, 2 * i < n ? 1 - along(i, n) : 0)

/* A few reflections leave no trace of a's structure that a routine could use. */
static matrix mix_rows(checker *c, ag_dtype dtype, matrix a)
{
    enum { REFLECTIONS = 12 };
    for (int64_t k = 0; k < lesser(a.rows, REFLECTIONS); k++) {
        matrix v = random_matrix(c, dtype, a.rows, 1);
        reflect(c, a, v, 2 / powl(frobenius_norm(v), 2));
    }
    return a;
}

/* U diag(values) V^H, for random unitary U and V. */
static matrix with_spectrum(checker *c, const mould *shape, const real *values)
{
    matrix a = zero_matrix(c, shape->columns, shape->rows);
    int64_t n = lesser(a.rows, a.columns), step = n % 7 ? 7 : 1;
    for (int64_t i = 0; i < n; i++)
        AT(a, i, i) = values[i * step % n];
    uint64_t start = c->random_state;
    a = adjoint(c, mix_rows(c, shape->dtype, a));
    if (shape->structure != GENERAL)
        c->random_state = start;
    return mix_rows(c, shape->dtype, a);
}

static matrix from_spectrum(checker *c, const mould *shape, spectrum_fn *spectrum)
{
    int64_t n = lesser(shape->rows, shape->columns);
    real *values = allocate(c, n, sizeof *values);
    for (int64_t i = 0; i < n; i++) {
        bool is_negative = shape->structure == HERMITIAN && random_below(c, 3) == 0;
        values[i] = (is_negative ? -1 : 1) * spectrum(i, n, epsilon(shape->dtype));
    }
    return with_spectrum(c, shape, values);
}

static matrix uniform(checker *c, const mould *shape)
{
    return random_matrix(c, shape->dtype, shape->rows, shape->columns);
}

/* Entry (i, j) of n columns, given a random number r. */
#define PATTERN(name, expression)                                                                  \
    static matrix name(checker *c, const mould *shape)                                             \
    {                                                                                              \
        matrix a = uniform(c, shape);                                                              \
        int64_t n = a.columns;                                                                     \
        EACH_ENTRY (a, i, j) {                                                                     \
            value r = AT(a, i, j);                                                                 \
            (void)r, (void)n;                                                                      \
            AT(a, i, j) = expression;                                                              \
        }                                                                                          \
        return a;                                                                                  \
    }
PATTERN(zeros, 0)
PATTERN(ones, 1)
PATTERN(unit, i == j)
PATTERN(diagonal, i == j ? 2 + r : 0)
PATTERN(signed_diagonal, i == j ? r : 0)
PATTERN(upper, j >= i ? r : 0)
PATTERN(zero_columns, j % 3 == 0 ? 0 : r)
PATTERN(cycle, (j + 1) % n == i % n)
PATTERN(tiny_diagonal, (j + 1) % n == i % n ? 2 + r : r * epsilon(shape->dtype))
PATTERN(dominant, i == j ? 2 + r : r / sqrtl(n))
PATTERN(weakly_dominant, i == j ? 1 + r / 4 : r * fminl(2, 6 / sqrtl(n)))
PATTERN(graded_dominant, (i == j ? 2 + r : r / sqrtl(n)) * powl(epsilon(shape->dtype), along(i, n)))
PATTERN(jordan, i == j || i + 1 == j)
PATTERN(companion, i == 0 ? r : i == j + 1)
PATTERN(skew, i == j + 1 ? 1 : -(i + 1 == j))
PATTERN(bidiagonal, i == j || i + 1 == j ? r * powl(epsilon(shape->dtype), along(j, n)) : 0)
PATTERN(laplacian, i == j ? 2 : -(i == j + 1 || j == i + 1))
/* Copies of Wilkinson's matrix of order 11, barely joined: eigenvalues in very tight clusters. */
PATTERN(glued, i == j       ? fabsl((real)(i % 11 - 5))
               : i != j + 1 ? 0
               : i % 11     ? 1
                            : sqrtl(epsilon(shape->dtype)))

/* Scales a benign matrix's rows and columns, which fall to these powers of epsilon. */
static matrix grade(checker *c, const mould *shape, real row_power, real column_power)
{
    matrix a = from_spectrum(c, shape, even);
    real eps = epsilon(shape->dtype);
    value *rows = allocate(c, a.rows, sizeof *rows);
    value *columns = allocate(c, a.columns, sizeof *columns);
    for (int64_t i = 0; i < a.rows; i++)
        rows[i] = powl(eps, row_power * along(i, a.rows));
    for (int64_t j = 0; j < a.columns; j++)
        columns[j] = powl(eps, column_power * along(j, a.columns));
    EACH_ENTRY (a, i, j)
        AT(a, i, j) *= rows[i] * columns[j];
    return a;
}

#define GRADED(name, row_power, column_power)                                                      \
    static matrix name(checker *c, const mould *shape)                                             \
    {                                                                                              \
        return grade(c, shape, row_power, column_power);                                           \
    }
GRADED(graded_rows, -0.75L, 0)
GRADED(graded_columns, 0, 0.75L)
GRADED(graded, 0.5L, 0.5L)
GRADED(rising, -0.5L, -0.5L)
GRADED(badly_scaled, 0, shape->rows < shape->columns ? 0 : 1.5L)
GRADED(unbalanced, 0.25L, -0.25L)

/* The product of the pivots overflows, and then comes back. */
static matrix seesaw(checker *c, const mould *shape)
{
    matrix a = from_spectrum(c, shape, even);
    real scale = cbrtl(extreme_scale(shape->dtype, 1));
    EACH_ENTRY (a, i, j)
        AT(a, i, j) *= 2 * j + 1 < a.columns ? scale : 2 * j + 1 > a.columns ? 1 / scale : 1;
    return a;
}

static matrix repeated_eigenvalues(checker *c, const mould *shape)
{
    mould hermitian = *shape;
    hermitian.structure = HERMITIAN;
    return from_spectrum(c, &hermitian, repeated);
}

real extreme_scale(ag_dtype dtype, int direction)
{
    return powl(4 * least_normal(dtype) / epsilon(dtype), -direction);
}

matrix make_specimen(checker *c, const specimen *kind, const mould *shape)
{
    matrix a = kind->make ? kind->make(c, shape) : from_spectrum(c, shape, kind->spectrum);
    real scale = extreme_scale(shape->dtype, kind->extreme);
    EACH_ENTRY (a, i, j)
        AT(a, i, j) = rounded(shape->dtype, AT(a, i, j) * scale);
    EACH_ENTRY (a, i, j)
        if (shape->structure != GENERAL && j >= i)
            AT(a, i, j) = i == j ? creall(AT(a, i, i)) : conjl(AT(a, j, i));
    return a;
}

#define BY_SPECTRUM(name, function)                                                                \
    {                                                                                              \
        name, function, NULL, 0                                                                    \
    }
#define BY_ENTRIES(name, function)                                                                 \
    {                                                                                              \
        name, NULL, function, 0                                                                    \
    }
#define EXTREMES                                                                                   \
    {"near-overflow", even, NULL, 1},                                                              \
    {                                                                                              \
        "near-underflow", even, NULL, -1                                                           \
    }
#define FAMILY(name, structure, ...)                                                               \
    static const specimen name##_members[] = {__VA_ARGS__};                                        \
    const family name = {structure, ARRAY_LENGTH(name##_members), name##_members}

/* clang-format off */
FAMILY(INVERTIBLE, GENERAL,
    BY_ENTRIES("random", uniform),
    BY_SPECTRUM("ill-conditioned", geometric),
    BY_ENTRIES("row-graded", graded_rows),
    EXTREMES,
    BY_SPECTRUM("nearly singular", nearly_singular),
    BY_ENTRIES("tiny-diagonal", tiny_diagonal),
    BY_ENTRIES("column-graded", graded_columns),
    BY_ENTRIES("seesaw", seesaw),
    BY_ENTRIES("diagonal", diagonal));

FAMILY(BENIGN, GENERAL,
    BY_SPECTRUM("benign", even),
    BY_ENTRIES("diagonal", diagonal));

FAMILY(TRIANGULAR, GENERAL,
    BY_ENTRIES("benign", dominant),
    BY_ENTRIES("ill-conditioned", weakly_dominant),
    BY_ENTRIES("graded", graded_dominant),
    {"near-overflow", NULL, dominant, 1},
    {"near-underflow", NULL, dominant, -1});

FAMILY(FULL_RANK, GENERAL,
    BY_SPECTRUM("benign", even),
    BY_ENTRIES("badly scaled", badly_scaled),
    EXTREMES,
    BY_SPECTRUM("ill-conditioned", mildly_geometric));

FAMILY(CLEAR_RANK, GENERAL,
    BY_SPECTRUM("repeated-value", repeated),
    BY_SPECTRUM("half-rank", half_rank),
    BY_ENTRIES("zero-column", zero_columns),
    EXTREMES,
    BY_ENTRIES("all-ones", ones),
    BY_ENTRIES("zero", zeros));

FAMILY(CLEAR_HERMITIAN_RANK, HERMITIAN,
    BY_SPECTRUM("repeated-value", repeated),
    BY_SPECTRUM("half-rank", half_rank),
    EXTREMES,
    BY_ENTRIES("zero", zeros));

FAMILY(ANY_RANK, GENERAL,
    BY_ENTRIES("random", uniform),
    BY_SPECTRUM("half-rank", half_rank),
    BY_SPECTRUM("clustered", clustered),
    EXTREMES,
    BY_SPECTRUM("vanishing", vanishing),
    BY_ENTRIES("zero-column", zero_columns),
    BY_ENTRIES("row-graded", graded_rows),
    BY_ENTRIES("all-ones", ones),
    BY_ENTRIES("column-graded", graded_columns),
    BY_ENTRIES("graded bidiagonal", bidiagonal),
    BY_ENTRIES("diagonal", signed_diagonal),
    BY_ENTRIES("zero", zeros));

FAMILY(POSITIVE_DEFINITE, DEFINITE,
    BY_SPECTRUM("benign", even),
    BY_SPECTRUM("ill-conditioned", geometric),
    BY_ENTRIES("graded", graded),
    EXTREMES,
    BY_SPECTRUM("nearly singular", nearly_singular),
    BY_ENTRIES("Laplacian", laplacian));

FAMILY(ANY_HERMITIAN, HERMITIAN,
    BY_ENTRIES("random", uniform),
    BY_SPECTRUM("clustered", clustered),
    BY_ENTRIES("glued Wilkinson", glued),
    EXTREMES,
    BY_SPECTRUM("vanishing", vanishing),
    BY_SPECTRUM("repeated-value", repeated),
    BY_ENTRIES("graded", rising),
    BY_SPECTRUM("one-large-value", one_large),
    BY_ENTRIES("all-ones", ones),
    BY_ENTRIES("Laplacian", laplacian),
    BY_ENTRIES("diagonal", signed_diagonal),
    BY_ENTRIES("zero", zeros));

FAMILY(ANY_SQUARE, GENERAL,
    BY_ENTRIES("random", uniform),
    BY_ENTRIES("cyclic", cycle),
    BY_ENTRIES("companion", companion),
    EXTREMES,
    BY_ENTRIES("unbalanced", unbalanced),
    BY_ENTRIES("repeated-value", repeated_eigenvalues),
    BY_ENTRIES("Jordan", jordan),
    BY_SPECTRUM("half-rank", half_rank),
    BY_ENTRIES("skew", skew),
    BY_ENTRIES("triangular", upper),
    BY_ENTRIES("identity", unit),
    BY_ENTRIES("zero", zeros));
/* clang-format on */
