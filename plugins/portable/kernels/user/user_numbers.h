/* What the library's atomics.h and subgroups.h need of dialect.h, and how a user's call finds the
 * function for its type. user_entry.h hides the short names again. */
#ifndef AG_USER_NUMBERS_H
#define AG_USER_NUMBERS_H

typedef uint32_t u32;
typedef uint64_t u64;
#define AG_LOCAL_ID ag_thread()
#define AG_UNROLL

/* Host C has no overloads: there each has a name of its own, and a macro picks one. */
#ifdef AG_ON_HOST
#define AG_OVERLOAD(result, name, type) AG_FN result name##_of_##type
#define AG_OF_WORDS(name)                                                                          \
    int32_t:                                                                                       \
    name##_of_int32_t, uint32_t : name##_of_uint32_t
#define AG_OF_INTEGERS(name)                                                                       \
    AG_OF_WORDS(name), int64_t : name##_of_int64_t, uint64_t : name##_of_uint64_t
#elif defined(AG_ON_OPENCL)
#define AG_OVERLOAD(result, name, type)                                                            \
    AG_FN __attribute__((overloadable, always_inline)) result name
#else
#define AG_OVERLOAD(result, name, type) AG_FN __attribute__((always_inline)) result name
#endif

#endif
