/* The entry point of a user's kernel, which calls it for each position.
 *
 * AG_ENTRY(body, entry, BY, ndim, LIST) stands in place of the user's AG_KERNEL. It first declares
 * the body with the types that were read from the text, so that the compiler confirms them.
 * LIST(USE) has a row for each parameter after the positions:
 *
 * USE_ARRAY(name, type, type as it is passed)
 * USE_NUMBER(name, type, type as it is passed)
 * USE_LOCAL(name, type, extents in brackets) */
#include "user_range.h"

#ifdef AG_USER_NUMBERS_H
#define u32 ag_user_u32
#define u64 ag_user_u64
#endif

/* clang-format off */

#define AG_TYPES_1 ag_position
#define AG_TYPES_2 ag_position, ag_position
#define AG_TYPES_3 ag_position, ag_position, ag_position
#define AG_POSITIONS_1 ag_x
#define AG_POSITIONS_2 ag_y, ag_x
#define AG_POSITIONS_3 ag_z, ag_y, ag_x

#define AG_DECLARE_ARRAY(name, type, passed)  , AG_GLOBAL type *name
#define AG_DECLARE_NUMBER(name, type, passed) , type name
#define AG_DECLARE_LOCAL(name, type, extents) , AG_LOCAL type name extents

#define AG_RECEIVE_ARRAY(name, type, passed)  , AG_GLOBAL passed *restrict name, int64_t name##_at
#define AG_RECEIVE_NUMBER(name, type, passed) , passed name
#define AG_RECEIVE_LOCAL(name, type, extents)

#define AG_PREPARE_ARRAY(name, type, passed)                                                       \
    AG_GLOBAL type *name##_start = (AG_GLOBAL type *)((AG_GLOBAL char *)name + name##_at);
#define AG_PREPARE_NUMBER(name, type, passed)
#define AG_PREPARE_LOCAL(name, type, extents) AG_IN_LOCAL_MEMORY type name extents;

#define AG_MEASURE_ARRAY(name, type, passed)
#define AG_MEASURE_NUMBER(name, type, passed)
#define AG_MEASURE_LOCAL(name, type, extents) + sizeof name

#define AG_PASS_ARRAY(name, type, passed)  , name##_start
#define AG_PASS_NUMBER(name, type, passed) , name
#define AG_PASS_LOCAL(name, type, extents) , name

#define AG_ENTRY(body, entry, BY, ndim, LIST)                                                      \
    AG_BODY void body(AG_TYPES_##ndim LIST(AG_DECLARE));                                           \
    AG_HEAD(entry, LIST)                                                                           \
    {                                                                                              \
        LIST(AG_PREPARE)                                                                           \
        AG_REQUIRE(0 LIST(AG_MEASURE) <= 32768, ag_local_memory_must_fit_in_32_KiB);               \
        BY(ndim, body(AG_POSITIONS_##ndim LIST(AG_PASS)))                                          \
    }                                                                                              \
    AG_EXPORT(entry, LIST)                                                                         \
    AG_BODY

#if defined(AG_ON_HOST) || defined(AG_ON_OPENCL)
#define AG_BODY static inline __attribute__((__always_inline__))
#define AG_REQUIRE(condition, name) typedef char name[(condition) ? 1 : -1]
#else
#define AG_REQUIRE(condition, name) static_assert(condition, #name)
#endif

/* In C++ a body with other types would be an overload. Clang allows that even with C's linkage. */
#if defined(AG_ON_CUDA)
#define AG_BODY extern "C" __device__ inline __attribute__((always_inline))
#elif defined(AG_ON_HIP)
#pragma clang diagnostic error "-Wundefined-internal"
#define AG_BODY static __device__ inline __attribute__((always_inline))
#endif

#ifdef AG_ON_HOST

#define AG_IN_LOCAL_MEMORY __attribute__((__aligned__(64)))

/* Compilers act on `restrict` only for parameters, so the export is a second function. */
#define AG_HEAD(entry, LIST)                                                                       \
    __attribute__((__noinline__)) static void                                                      \
    entry##_run(int64_t ag_own_group, ag_range ag_r LIST(AG_RECEIVE))

#define AG_POINT_TO_ARRAY(name, type, passed)  , passed *const *name, const int64_t *name##_at
#define AG_POINT_TO_NUMBER(name, type, passed) , const void *name
#define AG_POINT_TO_LOCAL(name, type, extents)

#define AG_FETCH_ARRAY(name, type, passed)  , *name, *name##_at
#define AG_FETCH_NUMBER(name, type, passed)                                                        \
    , *(passed *)__builtin_memcpy(&(passed){0}, name, sizeof(passed))
#define AG_FETCH_LOCAL(name, type, extents)

#define AG_EXPORT(entry, LIST)                                                                     \
    __attribute__((__visibility__("default"))) void                                                \
    entry(uint32_t ag_own_group, uint32_t ag_groups, const ag_range *ag_r LIST(AG_POINT_TO))       \
    {                                                                                              \
        entry##_run(ag_own_group, *ag_r LIST(AG_FETCH));                                           \
    }

/* A group is one thread, with a run of the positions in C order. The inner loop vectorises. */
#define AG_BY_THREADS(ndim, call)                                                                  \
    int64_t ag_width = ag_r.ag_end[2], ag_height = ag_r.ag_end[1];                                 \
    int64_t ag_start = ag_own_group * ag_r.ag_run;                                                 \
    int64_t ag_left = ag_least(ag_r.ag_run, ag_r.ag_end[0] * ag_height * ag_width - ag_start);     \
    int64_t ag_y = ag_start / ag_width % ag_height, ag_z = ag_start / ag_width / ag_height;        \
    for (ag_start %= ag_width; ag_left > 0; ag_start = 0) {                                        \
        int64_t ag_stop = ag_least(ag_width, ag_start + ag_left);                                  \
        for (int64_t ag_x = ag_start; ag_x < ag_stop; ag_x++)                                      \
            call;                                                                                  \
        ag_left -= ag_stop - ag_start;                                                             \
        if (++ag_y == ag_height)                                                                   \
            ag_y = 0, ag_z++;                                                                      \
    }
#define AG_BY_GROUPS AG_BY_THREADS

AG_FN int64_t ag_least(int64_t a, int64_t b) { return a < b ? a : b; }

#else

#ifdef AG_ON_OPENCL
#define AG_IN_LOCAL_MEMORY __local
#define AG_HEAD(entry, LIST)                                                                       \
    __kernel __attribute__((reqd_work_group_size(AG_THREADS, 1, 1))) void                          \
    entry(ag_range ag_r LIST(AG_RECEIVE))
#else
#define AG_IN_LOCAL_MEMORY __shared__
/* Unless one group a unit will do, NVIDIA's compiler holds loads back to save registers. */
#define AG_HEAD(entry, LIST)                                                                       \
    extern "C" __global__ void __launch_bounds__(AG_THREADS, 1)                                    \
    entry(ag_range ag_r LIST(AG_RECEIVE))
#endif
#define AG_EXPORT(entry, LIST)

#define AG_BY_GROUPS(ndim, call)                                                                   \
    int64_t ag_x = ag_r.ag_first[2] + ag_group(0), ag_y = ag_r.ag_first[1] + ag_group(1);          \
    int64_t ag_z = ag_r.ag_first[0] + ag_group(2);                                                 \
    call;

/* A whole run has no tests between its calls, so the compiler can start all its loads at once. */
#define AG_RUN(whole, position, step, end, call)                                                   \
    if (ag_r.ag_run == whole && position + (whole - 1) * step < end) {                             \
        _Pragma("unroll")                                                                          \
        for (int ag_k = 0; ag_k < whole; ag_k++, position += step)                                 \
            call;                                                                                  \
    } else {                                                                                       \
        _Pragma("unroll 1")                                                                        \
        for (int ag_k = 0; ag_k < (int)ag_r.ag_run && position < end; ag_k++, position += step)    \
            call;                                                                                  \
    }

#define AG_BY_THREADS(ndim, call) AG_BY_THREADS_##ndim(call)
#define AG_BY_THREADS_1(call)                                                                      \
    int64_t ag_x = ag_r.ag_first[2] + ag_group(0) * (int)ag_r.ag_run * AG_THREADS + ag_thread();   \
    AG_RUN(AG_LINE_RUN, ag_x, AG_THREADS, ag_r.ag_end[2], call)

/* A thread runs down a column, so that a stencil keeps its neighbours in registers. */
#define AG_BY_THREADS_2(call)                                                                      \
    int64_t ag_x = ag_r.ag_first[2] + ag_in_tiles(0, 0, ag_r.ag_x_bits);                           \
    int64_t ag_y = ag_r.ag_first[1] +                                                              \
                   ag_in_tiles(1, ag_r.ag_x_bits, ag_r.ag_y_bits) * (int)ag_r.ag_run;              \
    if (ag_x < ag_r.ag_end[2]) {                                                                   \
        AG_RUN(AG_COLUMN_RUN, ag_y, 1, ag_r.ag_end[1], call)                                       \
    }
#define AG_BY_THREADS_3(call)                                                                      \
    int ag_plane_bits = ag_r.ag_x_bits + ag_r.ag_y_bits;                                           \
    int64_t ag_z = ag_r.ag_first[0] + ag_group(2) * (AG_THREADS >> ag_plane_bits) +                \
                   (ag_thread() >> ag_plane_bits);                                                 \
    if (ag_z < ag_r.ag_end[0]) {                                                                   \
        AG_BY_THREADS_2(call)                                                                      \
    }

/* The thread's place along an axis of the grid, for which so many bits of its number count. */
AG_FN int64_t ag_in_tiles(int axis, int lowest, int bits)
{
    return ((uint32_t)ag_group(axis) << bits) + (ag_thread() >> lowest & ((1U << bits) - 1));
}

/* Ordinary words in C, which C++ or OpenCL C keeps for itself. */
#define class ag_user_class
#define delete ag_user_delete
#define new ag_user_new
#define operator ag_user_operator
#define private ag_user_private
#define public ag_user_public
#define template ag_user_template
#define this ag_user_this
#ifdef AG_ON_OPENCL
#define constant ag_user_constant
#define global ag_user_global
#define half ag_user_half
#define kernel ag_user_kernel
#define local ag_user_local
#endif

#endif

/* clang-format on */
