/* The atomics of users' kernels, for each whole type, on those of the library. */
#include "user_numbers.h"

#include "../atomics.h"

/* clang-format off */

#define AG_AS_WORD(space, word, at) ((AG_POINTER_TO_##space word *)(at))
#define AG_DEFINE_USER_ATOMIC(name, space, type, word)                                             \
    AG_OVERLOAD(type, ag_##space##name, type)(AG_POINTER_TO_##space type *at, type x)              \
    {                                                                                              \
        return (type)ag_##space##name##_##word(AG_AS_WORD(space, word, at), (word)x);              \
    }

/* The library's order is that of unsigned numbers. Adding 0 is an atomic load. */
#define AG_DEFINE_SIGNED_EXTREME(name, beats, space, type)                                         \
    AG_OVERLOAD(type, ag_##space##name, type)(AG_POINTER_TO_##space type *at, type x)              \
    {                                                                                              \
        type old = ag_##space##_add(at, (type)0), seen;                                            \
        while (x beats old && (seen = ag_##space##_compare_exchange(at, old, x)) != old)           \
            old = seen;                                                                            \
        return old;                                                                                \
    }

#define AG_DEFINE_USER_ATOMICS(space, type, word)                                                  \
    AG_DEFINE_USER_ATOMIC(_add, space, type, word) AG_DEFINE_USER_ATOMIC(_and, space, type, word)  \
    AG_DEFINE_USER_ATOMIC(_or, space, type, word) AG_DEFINE_USER_ATOMIC(_xor, space, type, word)   \
    AG_DEFINE_USER_ATOMIC(_exchange, space, type, word)                                            \
    AG_OVERLOAD(type, ag_##space##_compare_exchange, type)(AG_POINTER_TO_##space type *at,         \
                                                           type expected, type x)                  \
    {                                                                                              \
        return (type)ag_##space##_compare_exchange_##word(AG_AS_WORD(space, word, at),             \
                                                          (word)expected, (word)x);                \
    }
#define AG_DEFINE_USER_EXTREMES(space, signed_type, type, word)                                    \
    AG_DEFINE_USER_ATOMIC(_min, space, type, word) AG_DEFINE_USER_ATOMIC(_max, space, type, word)  \
    AG_DEFINE_SIGNED_EXTREME(_min, <, space, signed_type)                                          \
    AG_DEFINE_SIGNED_EXTREME(_max, >, space, signed_type)

#ifdef AG_ON_HOST
#define AG_ON_GLOBAL(name, at) _Generic(*(at), AG_OF_INTEGERS(ag_atomic##name))
#define AG_ON_LOCAL(name, at)  _Generic(*(at), AG_OF_WORDS(ag_local##name))
#define ag_atomic_add(at, x)      AG_ON_GLOBAL(_add, at)(at, x)
#define ag_atomic_min(at, x)      AG_ON_GLOBAL(_min, at)(at, x)
#define ag_atomic_max(at, x)      AG_ON_GLOBAL(_max, at)(at, x)
#define ag_atomic_and(at, x)      AG_ON_GLOBAL(_and, at)(at, x)
#define ag_atomic_or(at, x)       AG_ON_GLOBAL(_or, at)(at, x)
#define ag_atomic_xor(at, x)      AG_ON_GLOBAL(_xor, at)(at, x)
#define ag_atomic_exchange(at, x) AG_ON_GLOBAL(_exchange, at)(at, x)
#define ag_local_add(at, x)       AG_ON_LOCAL(_add, at)(at, x)
#define ag_local_min(at, x)       AG_ON_LOCAL(_min, at)(at, x)
#define ag_local_max(at, x)       AG_ON_LOCAL(_max, at)(at, x)
#define ag_local_and(at, x)       AG_ON_LOCAL(_and, at)(at, x)
#define ag_local_or(at, x)        AG_ON_LOCAL(_or, at)(at, x)
#define ag_local_xor(at, x)       AG_ON_LOCAL(_xor, at)(at, x)
#define ag_local_exchange(at, x)  AG_ON_LOCAL(_exchange, at)(at, x)
#define ag_atomic_compare_exchange(at, old, x) AG_ON_GLOBAL(_compare_exchange, at)(at, old, x)
#define ag_local_compare_exchange(at, old, x)  AG_ON_LOCAL(_compare_exchange, at)(at, old, x)
#endif

AG_DEFINE_USER_ATOMICS(atomic, int32_t, u32) AG_DEFINE_USER_ATOMICS(atomic, uint32_t, u32)
AG_DEFINE_USER_ATOMICS(local, int32_t, u32)  AG_DEFINE_USER_ATOMICS(local, uint32_t, u32)
#ifdef AG_HAS_WIDE_ATOMICS
AG_DEFINE_USER_ATOMICS(atomic, int64_t, u64) AG_DEFINE_USER_ATOMICS(atomic, uint64_t, u64)
AG_DEFINE_USER_EXTREMES(atomic, int64_t, uint64_t, u64)
#endif
AG_DEFINE_USER_EXTREMES(atomic, int32_t, uint32_t, u32)
AG_DEFINE_USER_EXTREMES(local, int32_t, uint32_t, u32)

    /* clang-format on */
