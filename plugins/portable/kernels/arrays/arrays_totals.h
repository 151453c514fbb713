/* The arithmetic of scans of the type ELEMENT, whose running totals have the type TOTAL.
 *
 * A module of integers adds or multiplies, as its task says. One of real or complex numbers adds,
 * unless it defines IS_SCALED: then it multiplies, and its totals carry an exponent. */
#include "../fused/fused_ends.h"
#include "../indexing.h"
#include "../scalar/scalar.h"
#include "arrays_tasks.h"

#define OF_ELEMENT(name) AG_PASTE(ag_##name##_, ELEMENT)

#if defined(AG_USES_C64) || defined(AG_USES_C128)
#define IS_COMPLEX 1
#define ELEMENT_OF(re) OF_ELEMENT(make)(re, (re) == 0 ? (re) : 0)
#define IS_COMPLEX_ONE(z) ((z).re == 1 && (z).im == 0)
#else
#define ELEMENT_OF(re) ((ELEMENT)(re))
#define IS_COMPLEX_ONE(x) 0
#endif

#define READ_ELEMENT(input_, task, i) AG_LOAD(0, AG_AT(const ELEMENT, input_, (task)->input), i)
#define WRITE_ELEMENT(output_, task, i, x) AG_STORE(AG_AT(ELEMENT, output_, (task)->output), i, x)

#ifdef IS_SCALED

typedef OF_ELEMENT(scaled) TOTAL;

AG_FN TOTAL scan_identity(int multiplies)
{
    (void)multiplies;
    return OF_ELEMENT(make_scaled)(ELEMENT_OF(1.0F), 0);
}

/* A complex 1 would turn an infinite part into NaN, so it is passed over. */
ALWAYS_INLINE TOTAL scan_combine(int multiplies, TOTAL a, TOTAL b)
{
    (void)multiplies;
    if (IS_COMPLEX_ONE(a.value) || IS_COMPLEX_ONE(b.value))
        return OF_ELEMENT(make_scaled)(IS_COMPLEX_ONE(a.value) ? b.value : a.value,
                                       a.exponent + b.exponent);
    ELEMENT plain = OF_ELEMENT(multiply)(a.value, b.value);
    if (OF_ELEMENT(is_ordinary)(plain))
        return OF_ELEMENT(make_scaled)(plain, a.exponent + b.exponent);
    return OF_ELEMENT(multiply_scaled)(a, b);
}

ALWAYS_INLINE ELEMENT unscaled(TOTAL x)
{
    return x.exponent == 0 ? x.value : OF_ELEMENT(unscale)(x.value, x.exponent);
}

/* Element i of a task's input or output, which are totals at the levels above the first. */
#define scan_read(input_, task, i)                                                                 \
    ((task)->is_of_totals ? AG_AT(const TOTAL, input_, (task)->input)[i]                           \
                          : OF_ELEMENT(make_scaled)(READ_ELEMENT(input_, task, i), 0))
#define scan_write(output_, task, i, x)                                                            \
    do {                                                                                           \
        if ((task)->is_of_totals)                                                                  \
            AG_AT(TOTAL, output_, (task)->output)[i] = (x);                                        \
        else                                                                                       \
            WRITE_ELEMENT(output_, task, i, unscaled(x));                                          \
    } while (0)

#else

typedef ELEMENT TOTAL;

#if defined(AG_USES_F32) || defined(AG_USES_F64)
#define IS_ROUNDED_SUM 1
#define MULTIPLIES(asked) ((void)(asked), 0)
#else
#define MULTIPLIES(asked) (asked)
#endif

/* Adding -0, unlike 0, keeps the sign of a zero. */
AG_FN TOTAL scan_identity(int multiplies)
{
    return MULTIPLIES(multiplies) ? ELEMENT_OF(1.0F) : ELEMENT_OF(-0.0F);
}

ALWAYS_INLINE TOTAL scan_combine(int multiplies, TOTAL a, TOTAL b)
{
    return MULTIPLIES(multiplies) ? OF_ELEMENT(multiply)(a, b) : OF_ELEMENT(add)(a, b);
}

#define scan_read READ_ELEMENT
#define scan_write WRITE_ELEMENT

#endif

/* A run of neighbours in a line: the running totals before and after it, and its own total. */
typedef struct scan_run {
    TOTAL before, total, after;
} scan_run;

/* `after` was rounded in another order than before + total. So that a running sum never steps
 * against the sign of a term, it is held to the side of `after` that `part` is of `total`. */
#define HOLD(sum, part, total, after)                                                              \
    sum = (((part) <= (total)) & ((sum) > (after))) | (((part) >= (total)) & ((sum) < (after)))    \
              ? (after)                                                                            \
              : (sum)

/* The running total where the run's own has come to `part`. */
ALWAYS_INLINE TOTAL scan_within(int multiplies, scan_run run, TOTAL part)
{
    TOTAL x = scan_combine(multiplies, run.before, part);
#if defined(IS_ROUNDED_SUM) && defined(IS_COMPLEX)
    HOLD(x.re, part.re, run.total.re, run.after.re);
    HOLD(x.im, part.im, run.total.im, run.after.im);
#elif defined(IS_ROUNDED_SUM)
    HOLD(x, part, run.total, run.after);
#endif
    return x;
}

/* The segment whose total is totals[at]. */
ALWAYS_INLINE scan_run scan_segment(AG_GLOBAL const TOTAL *totals, const scan_task *task,
                                    i64 segment, i64 at)
{
    scan_run run;
    run.before = scan_identity(task->multiplies);
    if (segment > 0)
        run.before = totals[task->scanned + at - task->inner];
    run.total = totals[at];
    run.after = totals[task->scanned + at];
    return run;
}
