/* The roots of the secular equation, 1 / rho + sum of weights[i]^2 / (poles[i] - x) = 0: these are
 * the eigenvalues of a diagonal matrix plus one of rank 1. */
#ifndef EIGEN_SECULAR_H
#define EIGEN_SECULAR_H

#include "eigen_common.h"

/* After these only bisection is tried, which needs at most one step for each bit. */
#define MODEL_STEPS 24
#define SECULAR_STEPS (MODEL_STEPS + 8 * (i32)sizeof(REAL))

/* The poles rise, and are a few epsilon apart. rho is positive, and the weights' length at most 1.
 */
typedef struct secular {
    AG_GLOBAL const REAL *poles, *weights;
    REAL rho;
    i32 count;
} secular;

/* A root is kept as its nearest pole and an offset, so that its distance to any pole is accurate.
 */
typedef struct secular_root {
    REAL base, offset;
} secular_root;

/* The terms of the poles on one side of a point. */
typedef struct secular_sum {
    REAL value, slope;
} secular_sum;

/* From the farthest pole inward, so that the small terms come first. */
ALWAYS_INLINE secular_sum sum_terms(secular s, secular_root x, i32 first, i32 count, i32 step)
{
    secular_sum sum = {0, 0};
    for (i32 i = 0; i < count; i++) {
        i32 at = first + i * step;
        REAL ratio = s.weights[at] / (s.poles[at] - x.base - x.offset);
        sum.value = AG_MAD(REAL, ratio, s.weights[at], sum.value);
        sum.slope = AG_MAD(REAL, ratio, ratio, sum.slope);
    }
    return sum;
}

/* The root of a model with just two poles, at 0 and `gap`, that has the equation's value, and the
 * slope of each side, at `offset`. May be NaN. */
AG_FN REAL model_root(REAL value, REAL near_slope, REAL far_slope, REAL offset, REAL gap)
{
    REAL to_far = gap - offset;
    REAL level = value + offset * near_slope - to_far * far_slope;
    REAL near_weight = offset * near_slope * offset, far_weight = to_far * far_slope * to_far;
    if (far_slope == 0)
        return near_weight / level;
    REAL b = level * gap + near_weight + far_weight;
    REAL root = square_root(magnitude(b * b - 4 * level * near_weight * gap));
    return b > 0 ? 2 * near_weight * gap / (b + root) : (b - root) / (2 * level);
}

/* Halfway between two sizes, counting the numbers that lie between them. */
AG_FN REAL halfway(REAL low, REAL high)
{
    REAL_BITS bits = ON_REAL(bits_of)(low);
    return ON_REAL(with_bits)(bits + (ON_REAL(bits_of)(high) - bits) / 2);
}

/* The root just above poles[index]. */
AG_FN secular_root find_root(secular s, i32 index)
{
    b8 is_last = index == s.count - 1;
    REAL gap = is_last ? 4 * s.rho : s.poles[index + 1] - s.poles[index];
    secular_root x = {s.poles[index], HALF * gap};
    /* Bounds on the offset's size. Deflation has left no root as near a pole as the lower. */
    REAL low = gap * (REAL_EPSILON * REAL_EPSILON) * (REAL_EPSILON / 64), high = x.offset;

    for (i32 step = 0; step < SECULAR_STEPS; step++) {
        secular_sum below = sum_terms(s, x, 0, index + 1, 1);
        secular_sum above = sum_terms(s, x, s.count - 1, s.count - 1 - index, -1);
        REAL value = 1 / s.rho + below.value + above.value;
        if (step == 0 && value < 0 && !is_last) {
            x.base = s.poles[index + 1];
            x.offset = -x.offset;
            gap = -gap;
        }
        if (magnitude(value) <= REAL_EPSILON * (1 / s.rho - below.value + above.value))
            break;
        b8 goes_up = gap > 0;
        if ((value > 0) == goes_up)
            high = magnitude(x.offset);
        else
            low = magnitude(x.offset);

        REAL next = model_root(value, goes_up ? below.slope : above.slope,
                               goes_up ? above.slope : below.slope, x.offset, gap);
        if (magnitude(next - x.offset) <= REAL_EPSILON * magnitude(x.offset))
            break;
        REAL size = goes_up ? next : -next;
        if (step >= MODEL_STEPS || !(size > low && size < high))
            size = halfway(low, high);
        if (size == low)
            break;
        x.offset = goes_up ? size : -size;
    }
    return x;
}

#endif
