/* What the eigen kernels share. A module serves one ELEMENT type, with groups of GROUP_SIZE. */
#ifndef EIGEN_COMMON_H
#define EIGEN_COMMON_H

#include "../factor/factor_numbers.h"
#include "eigen_tasks.h"

/* The first element of one matrix of an eigen_view. */
#define MATRIX_OF(type, buffer, view, index)                                                       \
    (AG_AT(type, buffer, (view).offset) + (index) * (view).batch)

/* The thread's place in all the launches of a task. */
#define OWN_ITEM ((task.first_group + AG_GROUP_ID) * GROUP_SIZE + AG_LOCAL_ID)

/* Shares the indices 0 to count - 1 among those threads, which are at least as many. */
#define FOR_EACH_ITEM(index, count) for (i64 index = OWN_ITEM; index < (count); index = (count))

/* The threads that share a piece of work. The host's compiler should know that it is one. */
#define LANES_OF(task) (GROUP_SIZE > 1 ? (u32)(task).lanes : 1U)

#define HALF REAL_LITERAL(0.5)

/* clang-format off */
AG_FN REAL magnitude(REAL x)                 { return AG_MATH(REAL, fabs)(x); }
AG_FN REAL square_root(REAL x)               { return AG_MATH(REAL, sqrt)(x); }
AG_FN REAL with_sign_of(REAL x, REAL sign)   { return AG_MATH(REAL, copysign)(x, sign); }
AG_FN REAL greater(REAL a, REAL b)           { return a > b ? a : b; }
AG_FN REAL lesser(REAL a, REAL b)            { return a < b ? a : b; }
AG_FN i32 lesser_index(i32 a, i32 b)         { return a < b ? a : b; }
/* clang-format on */

#endif
