/* Checks many formulas with one kernel, because compiling is most of the suite's time on a GPU.
 * The formulas are joined by `where`, and an array `k` says which of them each element is for. */
#ifndef CHECK_SWEEP_H
#define CHECK_SWEEP_H

#include "compare.h"

enum { MAX_FORMULAS = 96 };

/* The expression whose value is that of formulas[k]. */
const char *join_formulas(checker *c, int count, const char *const *formulas);

/* A function of x and y that is one expression. */
#define DEFINE_REFERENCE(type, name, expression)                                                   \
    static type name(type x, type y)                                                               \
    {                                                                                              \
        (void)x, (void)y;                                                                          \
        return expression;                                                                         \
    }

typedef struct verdict {
    value exact;
    double error, limit; /* in ULPs */
} verdict;

/* Says how wrong `got` is as the value at x and y of the formula that `row` describes. */
typedef verdict judge_fn(const checker *c, const void *row, ag_dtype dtype, value x, value y,
                         value got);

typedef enum sample_set { SAMPLES_FEW, SAMPLES_SPECIAL, SAMPLES_RANDOM } sample_set;

/* Formulas in x and y, whose values the arguments' type can hold. */
typedef struct sweep sweep;

/* Begins a case, and returns NULL where that is skipped. */
sweep *begin_sweep(checker *c, ag_dtype dtype, sample_set set);

/* Returns whether the formula reads y. Samples are for the latest formula, and get rounded. */
bool add_formula(sweep *s, const char *formula, const void *row);
void add_sample(sweep *s, value x, value y);

/* Gives each formula a verdict of its own. */
void run_sweep(sweep *s, judge_fn *judge);

/* Sweeps each type by every set of samples; a quick run has the first type and the first set. */
void sweep_types(checker *c, int count, const ag_dtype *dtypes,
                 void (*run)(checker *c, ag_dtype dtype, sample_set set));

/* Zeros, infinities, NaN, the ends of the range, and values where functions change their ways. */
enum { SPECIAL_REALS = 33, FIRST_SPECIALS = 9 };
real special_real(ag_dtype dtype, int which);

/* From a mix of ranges, which together cover the type. */
real random_real(checker *c, ag_dtype dtype);

#endif
