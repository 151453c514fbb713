/* The sub-group operations of users' kernels, for each type, on those of the library. */
#include "user_numbers.h"

#include "../subgroups.h"

#define AG_SUBGROUP_COUNT (AG_THREADS / AG_SUBGROUP_SIZE)

AG_FN int ag_lane(void)
{
    return (int)AG_LANE;
}

AG_FN int ag_subgroup(void)
{
    return (int)AG_SUBGROUP_ID;
}

/* clang-format off */

#define AG_SUM_OF(a, b) (a) + (b)
#define AG_LEAST_OF(a, b) (a) < (b) || (a) != (a) ? (a) : (b)
#define AG_GREATEST_OF(a, b) (a) > (b) || (a) != (a) ? (a) : (b)

#define AG_DEFINE_USER_SHUFFLE(name, type)                                                         \
    AG_OVERLOAD(type, name, type)(type x, int n) { return name##_ag_##type(x, (u32)n); }

/* Lane 0 decides between zeros of either sign, and between NaNs. */
#define AG_DEFINE_USER_REDUCTION(name, JOIN, type)                                                 \
    AG_OVERLOAD(type, name, type)(type x)                                                          \
    {                                                                                              \
        for (u32 bits = AG_SUBGROUP_SIZE / 2; bits > 0; bits /= 2) {                               \
            type other = ag_shuffle_xor_ag_##type(x, bits);                                        \
            x = JOIN(x, other);                                                                    \
        }                                                                                          \
        return ag_shuffle_ag_##type(x, 0);                                                         \
    }

#define AG_DEFINE_USER_COLLECTIVES(type)                                                           \
    typedef type ag_##type;                                                                        \
    AG_DEFINE_SHUFFLES(ag_##type)                                                                  \
    AG_DEFINE_USER_SHUFFLE(ag_shuffle, type) AG_DEFINE_USER_SHUFFLE(ag_shuffle_xor, type)          \
    AG_DEFINE_USER_SHUFFLE(ag_shuffle_up, type) AG_DEFINE_USER_SHUFFLE(ag_shuffle_down, type)      \
    AG_DEFINE_USER_REDUCTION(ag_subgroup_sum, AG_SUM_OF, type)                                     \
    AG_DEFINE_USER_REDUCTION(ag_subgroup_min, AG_LEAST_OF, type)                                   \
    AG_DEFINE_USER_REDUCTION(ag_subgroup_max, AG_GREATEST_OF, type)

/* On HIP the names of the 64-bit types are macros, so the argument must be expanded first. */
#define AG_FOR_EXPANDED(DEFINE, type) DEFINE(type)
AG_FOR_EXPANDED(AG_DEFINE_USER_COLLECTIVES, int32_t)
AG_FOR_EXPANDED(AG_DEFINE_USER_COLLECTIVES, uint32_t)
AG_FOR_EXPANDED(AG_DEFINE_USER_COLLECTIVES, int64_t)
AG_FOR_EXPANDED(AG_DEFINE_USER_COLLECTIVES, uint64_t)
AG_DEFINE_USER_COLLECTIVES(float)
#if !defined(AG_ON_OPENCL) || defined(cl_khr_fp64)
AG_DEFINE_USER_COLLECTIVES(double)
#endif

#ifdef AG_ON_HOST
#define AG_ON_NUMBER(name, x)                                                                      \
    _Generic(+(x), AG_OF_INTEGERS(name), float : name##_of_float, double : name##_of_double)
#define ag_shuffle(x, n)      AG_ON_NUMBER(ag_shuffle, x)(x, n)
#define ag_shuffle_xor(x, n)  AG_ON_NUMBER(ag_shuffle_xor, x)(x, n)
#define ag_shuffle_up(x, n)   AG_ON_NUMBER(ag_shuffle_up, x)(x, n)
#define ag_shuffle_down(x, n) AG_ON_NUMBER(ag_shuffle_down, x)(x, n)
#define ag_subgroup_sum(x)    AG_ON_NUMBER(ag_subgroup_sum, x)(x)
#define ag_subgroup_min(x)    AG_ON_NUMBER(ag_subgroup_min, x)(x)
#define ag_subgroup_max(x)    AG_ON_NUMBER(ag_subgroup_max, x)(x)
#endif

/* clang-format on */
