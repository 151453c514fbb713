/* LU and what follows from it, for orders 2 to 4, with a matrix in each thread's registers. A unit
 * is GROUP_SIZE matrices, which pass through local memory so that device memory is used in order.
 * The task is factor_solve's, with no more sides than rows, and x is C-contiguous. */
#include "factor_matrices.h"

#define TINY 4
#define BANKS ((u32)(128 / sizeof(ELEMENT)))
#define STAGE_ELEMENTS(n) (GROUP_SIZE * (n) * (n) + GROUP_SIZE * (n) * (n) / BANKS)

#define FOR_TINY(i, first, end)                                                                    \
    AG_UNROLL                                                                                      \
    for (u32 i = 0; i < TINY; i++)                                                                 \
        if (i + 1 > (first) && i < (end))

/* Where an element lies in the stage. Gaps keep matrices of an even size out of each other's banks.
 */
AG_FN u32 staged(u32 index, u32 size)
{
    return GROUP_SIZE > 1 && size % 2 == 0 ? index + index / BANKS : index;
}

/* Zeros stand for the matrices from `count` on. */
ALWAYS_INLINE void stage_in(AG_LOCAL ELEMENT *stage, matrices from, u32 count, u32 n)
{
    const u32 size = n * n;
    b8 is_dense = from.batch == size && from.row == n && from.column == 1;
    ELEMENT values[TINY * TINY];
    if (is_dense && count == GROUP_SIZE) {
        AG_UNROLL
        for (u32 i = 0; i < size; i++)
            values[i] = (from.at + AG_LOCAL_ID)[i * GROUP_SIZE];
    } else {
        AG_UNROLL
        for (u32 i = 0; i < size; i++) {
            u32 index = AG_LOCAL_ID + i * GROUP_SIZE;
            values[i] = from_real(0);
            if (index / size < count)
                values[i] =
                    element_at(from, index % size / n, index % n)[index / size * from.batch];
        }
    }
    AG_UNROLL
    for (u32 i = 0; i < size; i++)
        stage[staged(AG_LOCAL_ID + i * GROUP_SIZE, size)] = values[i];
}

typedef struct tiny_lu {
    ELEMENT at[TINY][TINY];
    u32 origins[TINY]; /* of each row */
    u32 pivots[TINY];
    divisor divisors[TINY]; /* of the diagonal, for an inverse */
    i32 exponent;           /* of the scale */
    i32 status;
    b8 is_odd;
} tiny_lu;

ALWAYS_INLINE void take_matrix(tiny_lu *lu, AG_LOCAL const ELEMENT *stage, u32 n, i32 headroom)
{
    REAL size = 0;
    FOR_TINY (i, 0, n) {
        FOR_TINY (j, 0, n) {
            lu->at[i][j] = stage[staged((AG_LOCAL_ID * n + i) * n + j, n * n)];
            size = larger_size(size, extent_of(lu->at[i][j]));
        }
        lu->origins[i] = i;
    }
    lu->status = size_is_finite(size) ? 0 : INFO_NOT_FINITE;
    lu->is_odd = 0;
    lu->exponent = safe_exponent(size, headroom);
    if (lu->exponent != 0) {
        FOR_TINY (i, 0, n)
            FOR_TINY (j, 0, n)
                lu->at[i][j] = scaled(lu->at[i][j], power_of_two(lu->exponent));
    }
}

/* Brings the largest of column k to the diagonal. Registers have no addresses, so every later row
 * is offered the swap. */
ALWAYS_INLINE void swap_in_pivot(tiny_lu *lu, u32 n, u32 k)
{
    u32 row = k;
    REAL largest = pivot_size(lu->at[k][k]);
    FOR_TINY (i, k + 1, n) {
        REAL size = pivot_size(lu->at[i][k]);
        row = size > largest ? i : row;
        largest = size > largest ? size : largest;
    }
    lu->pivots[k] = row;
    lu->is_odd ^= row != k;
    FOR_TINY (i, k + 1, n) {
        FOR_TINY (j, 0, n) {
            ELEMENT upper = lu->at[k][j], lower = lu->at[i][j];
            lu->at[k][j] = i == row ? lower : upper;
            lu->at[i][j] = i == row ? upper : lower;
        }
        u32 upper = lu->origins[k], lower = lu->origins[i];
        lu->origins[k] = i == row ? lower : upper;
        lu->origins[i] = i == row ? upper : lower;
    }
}

ALWAYS_INLINE void factor_matrix(tiny_lu *lu, u32 n)
{
    FOR_TINY (k, 0, n) {
        swap_in_pivot(lu, n, k);
        b8 is_singular = is_zero(lu->at[k][k]);
        lu->status = lu->status == 0 && is_singular ? (i32)k + 1 : lu->status;
        ELEMENT pivot_value = is_singular ? from_real(1) : lu->at[k][k];
        FOR_TINY (i, k + 1, n) {
            lu->at[i][k] = quotient(lu->at[i][k], pivot_value);
            FOR_TINY (j, k + 1, n)
                lu->at[i][j] = minus_rounded_product(lu->at[i][j], lu->at[i][k], lu->at[k][j]);
        }
    }
}

/* Solves for column j of b, or of the identity, into the stage. */
ALWAYS_INLINE void solve_side(const tiny_lu *lu, u32 n, matrices b, b8 inverts, u32 j, u32 sides,
                              AG_LOCAL ELEMENT *stage)
{
    REAL scale = lu->status ? ON_REAL(nan)() : power_of_two(lu->exponent);
    ELEMENT x[TINY];
    FOR_TINY (i, 0, n) {
        x[i] = inverts ? from_real(lu->origins[i] == j) : *element_at(b, lu->origins[i], j);
        x[i] = scaled(x[i], scale);
        FOR_TINY (k, 0, i)
            x[i] = minus_product(x[i], lu->at[i][k], x[k]);
    }
    FOR_TINY (step, 0, n) {
        u32 i = n - 1 - step;
        FOR_TINY (k, i + 1, n)
            x[i] = minus_product(x[i], lu->at[i][k], x[k]);
        x[i] = inverts ? divided(x[i], lu->divisors[i]) : quotient(x[i], lu->at[i][i]);
        stage[staged((AG_LOCAL_ID * n + i) * sides + j, n * sides)] = x[i];
    }
}

ALWAYS_INLINE void finish_matrix(FACTOR_PARAMETERS, tiny_lu *lu, u32 n, i64 matrix,
                                 AG_LOCAL ELEMENT *stage)
{
    *START(i32, info, matrix) = task.finds_determinant && lu->status > 0 ? 0 : lu->status;
    if (task.b.exists) {
        AG_NO_UNROLL
        for (u32 j = 0; j < task.sides; j++)
            solve_side(lu, n, MATRICES(b, matrix), 0, j, task.sides, stage);
    } else if (task.sides) {
        FOR_TINY (k, 0, n)
            lu->divisors[k] = make_divisor(lu->at[k][k]);
        FOR_TINY (j, 0, n)
            solve_side(lu, n, MATRICES(b, matrix), 1, j, n, stage);
    } else if (task.finds_determinant) {
        long_product p = begin_determinant(n, lu->exponent, lu->is_odd);
        FOR_TINY (k, 0, n)
            p = extend_product(p, lu->at[k][k]);
        store_determinant(FACTOR_ARGUMENTS, matrix, p, lu->status >= 0);
    } else {
        FOR_TINY (i, 0, n) {
            START(i32, pivots, matrix)[i] = lu->pivots[i];
            FOR_TINY (j, 0, n)
                stage[staged((AG_LOCAL_ID * n + i) * n + j, n * n)] =
                    scaled(lu->at[i][j], one_unless(lu->status < 0));
        }
    }
}

ALWAYS_INLINE void run_tiny(FACTOR_PARAMETERS, u32 n, AG_LOCAL ELEMENT *stage)
{
    u32 result_size = task.finds_determinant ? 0 : n * (task.sides ? (u32)task.sides : n);
    FOR_OWN_UNITS (unit) {
        i64 first = unit * GROUP_SIZE;
        u32 count = GROUP_SIZE == 1 ? 1 : at_most(task.batch - first, GROUP_SIZE);
        stage_in(stage, MATRICES(a, first), count, n);
        AG_BARRIER();
        tiny_lu lu;
        take_matrix(&lu, stage, n, task.headroom);
        AG_BARRIER();
        factor_matrix(&lu, n);
        if (AG_LOCAL_ID < count)
            finish_matrix(FACTOR_ARGUMENTS, &lu, n, first + AG_LOCAL_ID, stage);
        AG_BARRIER();
        AG_GLOBAL ELEMENT *x = START(ELEMENT, x, first) + AG_LOCAL_ID;
        AG_UNROLL
        for (u32 i = 0; i < n * n; i++) {
            u32 index = AG_LOCAL_ID + i * GROUP_SIZE;
            if (index < count * result_size)
                x[i * GROUP_SIZE] = stage[staged(index, result_size)];
        }
    }
}

#define DEFINE_TINY_KERNEL(n)                                                                      \
    AG_KERNEL(factor_tiny_##n, GROUP_SIZE)(FACTOR_PARAMETERS)                                      \
    {                                                                                              \
        AG_SHARED ELEMENT stage[STAGE_ELEMENTS(n)];                                                \
        run_tiny(FACTOR_ARGUMENTS, n, stage);                                                      \
    }

DEFINE_TINY_KERNEL(2)
DEFINE_TINY_KERNEL(3)
DEFINE_TINY_KERNEL(4)
