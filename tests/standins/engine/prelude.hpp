/* What NVRTC and hiprtc build in, for the host's C++ compiler. It includes no standard header:
 * parsing one would cost more than most modules do. */
#include "kernel_abi.h"

extern "C" __attribute__((weak)) char __start_standin_local[], __stop_standin_local[];
static standin_state standin_now;

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __shared__ static __attribute__((section("standin_local")))
#define __syncthreads() standin_now.barrier(__COUNTER__)
#define threadIdx standin_now.thread
#define blockIdx standin_now.group
#define blockDim standin_now.group_size
#define gridDim standin_now.group_count

typedef decltype(sizeof 0) size_t;

/* Each function is computed in a type wide enough to keep it within the vendors' errors. */
#define STANDIN_UNARY(name, wide_suffix)                                                           \
    static inline float name##f(float x)                                                           \
    {                                                                                              \
        return __builtin_##name(x);                                                                \
    }                                                                                              \
    static inline float name(float x)                                                              \
    {                                                                                              \
        return name##f(x);                                                                         \
    }                                                                                              \
    static inline double name(double x)                                                            \
    {                                                                                              \
        return __builtin_##name##wide_suffix(x);                                                   \
    }
#define STANDIN_BINARY(name, Second)                                                               \
    static inline float name##f(float x, Second(float) y)                                          \
    {                                                                                              \
        return __builtin_##name(x, y);                                                             \
    }                                                                                              \
    static inline double name(double x, Second(double) y)                                          \
    {                                                                                              \
        return __builtin_##name(x, y);                                                             \
    }
#define STANDIN_SAME(type) type
#define STANDIN_INT(type) int
#define STANDIN_INT_POINTER(type) int *

/* As in AMD's library, these lose the sign of a zero. */
#define __builtin_expm1(x) (__builtin_expm1(x) + 0.0)
#define __builtin_log1p(x) (__builtin_log1p(x) + 0.0)

#define __builtin_rsqrt(x) (1 / __builtin_sqrt(x))

// clang-format off
STANDIN_UNARY(acos, ) STANDIN_UNARY(acosh, ) STANDIN_UNARY(asin, ) STANDIN_UNARY(asinh, )
STANDIN_UNARY(atan, ) STANDIN_UNARY(atanh, ) STANDIN_UNARY(cbrt, l) STANDIN_UNARY(ceil, )
STANDIN_UNARY(cos, ) STANDIN_UNARY(cosh, ) STANDIN_UNARY(erf, ) STANDIN_UNARY(erfc, l)
STANDIN_UNARY(exp, ) STANDIN_UNARY(exp2, ) STANDIN_UNARY(exp10, ) STANDIN_UNARY(expm1, )
STANDIN_UNARY(fabs, ) STANDIN_UNARY(floor, ) STANDIN_UNARY(lgamma, l) STANDIN_UNARY(log, )
STANDIN_UNARY(log10, ) STANDIN_UNARY(log1p, ) STANDIN_UNARY(log2, ) STANDIN_UNARY(logb, )
STANDIN_UNARY(nearbyint, ) STANDIN_UNARY(rint, ) STANDIN_UNARY(round, ) STANDIN_UNARY(sin, )
STANDIN_UNARY(sinh, ) STANDIN_UNARY(sqrt, ) STANDIN_UNARY(tan, ) STANDIN_UNARY(tanh, )
STANDIN_UNARY(tgamma, l) STANDIN_UNARY(trunc, ) STANDIN_UNARY(rsqrt, )
STANDIN_BINARY(atan2, STANDIN_SAME) STANDIN_BINARY(copysign, STANDIN_SAME)
STANDIN_BINARY(fdim, STANDIN_SAME) STANDIN_BINARY(fmax, STANDIN_SAME)
STANDIN_BINARY(fmin, STANDIN_SAME) STANDIN_BINARY(fmod, STANDIN_SAME)
STANDIN_BINARY(hypot, STANDIN_SAME) STANDIN_BINARY(pow, STANDIN_SAME)
STANDIN_BINARY(remainder, STANDIN_SAME) STANDIN_BINARY(ldexp, STANDIN_INT)
STANDIN_BINARY(scalbn, STANDIN_INT) STANDIN_BINARY(frexp, STANDIN_INT_POINTER);
// clang-format on

#define fma(a, b, c) __builtin_fma(a, b, c)
#define fmaf(a, b, c) __builtin_fmaf(a, b, c)
#define nextafter(x, y) __builtin_nextafter(x, y)
#define nextafterf(x, y) __builtin_nextafterf(x, y)
#define ilogb(x) __builtin_ilogb(x)
#define ilogbf(x) __builtin_ilogbf(x)
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define signbit(x) (__builtin_signbit(x) != 0)
#define __umulhi(a, b) ((unsigned)((unsigned long)(unsigned)(a) * (unsigned)(b) >> 32))
#define __popc(x) __builtin_popcount(x)

/* Operations of a whole wave. */

#define STANDIN_LANE (STANDIN_THREAD_NUMBER(standin_now) % standin_now.wave_size)

/* Every lane's value, by lane. All must come to the same site, and the array lasts until the
 * caller's next operation of a wave. */
template <class T> static inline const T *standin_gather(int site, const T &value)
{
    static_assert(sizeof value <= STANDIN_LANE_BYTES, "a lane brings too much");
    return (const T *)standin_now.meet_wave(site, &value, sizeof value);
}

/* A lane that does not exist stands for the caller's own. */
template <class T> static inline T standin_shuffle(int site, T value, unsigned lane)
{
    const T *all = standin_gather(site, value);
    return lane < standin_now.wave_size ? all[lane] : value;
}

static inline unsigned long standin_ballot(int site, bool condition)
{
    const bool *all = standin_gather(site, condition);
    unsigned long lanes = 0;
    for (unsigned i = 0; i < standin_now.wave_size; i++)
        lanes |= (unsigned long)all[i] << i;
    return lanes;
}

/* Only whole warps are modelled. */
#define STANDIN_WARP(mask) ((mask) == ~0U ? __COUNTER__ : (__builtin_trap(), 0))
#define __shfl_sync(mask, x, lane) standin_shuffle(STANDIN_WARP(mask), x, (lane) % 32U)
#define __shfl_xor_sync(mask, x, n) standin_shuffle(STANDIN_WARP(mask), x, STANDIN_LANE ^ (n) % 32U)
#define __shfl_up_sync(mask, x, n) standin_shuffle(STANDIN_WARP(mask), x, STANDIN_LANE - (n) % 32U)
#define __shfl_down_sync(mask, x, n)                                                               \
    standin_shuffle(STANDIN_WARP(mask), x, STANDIN_LANE + (n) % 32U)
#define __ballot_sync(mask, condition) ((unsigned)standin_ballot(STANDIN_WARP(mask), condition))
#define __syncwarp() ((void)standin_gather(__COUNTER__, false))

#define __builtin_amdgcn_ds_bpermute(byte, x)                                                      \
    standin_shuffle(__COUNTER__, x, (unsigned)(byte) / 4 % standin_now.wave_size)
#define __ballot(condition) standin_ballot(__COUNTER__, condition)
#define __builtin_amdgcn_wave_barrier() __syncwarp()

/* One thread runs at a time, so atomics are plain updates, and fences do nothing. */

#define __threadfence() ((void)0)
#define __builtin_amdgcn_fence(order, scope) ((void)0)

#define STANDIN_ATOMIC(name, result)                                                               \
    template <class T> static inline T name(T *at, decltype(+*at) x)                               \
    {                                                                                              \
        T old = *at;                                                                               \
        *at = result;                                                                              \
        return old;                                                                                \
    }
STANDIN_ATOMIC(atomicAdd, old + x);
STANDIN_ATOMIC(atomicMin, x < old ? x : old);
STANDIN_ATOMIC(atomicMax, x > old ? x : old);
STANDIN_ATOMIC(atomicAnd, (old & x));
STANDIN_ATOMIC(atomicOr, old | x);
STANDIN_ATOMIC(atomicXor, old ^ x);
STANDIN_ATOMIC(atomicExch, x);
#define atomicCAS(at, expected, x) __sync_val_compare_and_swap(at, expected, x)

/* What the engine needs to call a kernel. */

template <class T> struct standin_is_pointer {
    enum { value = 0 };
};
template <class T> struct standin_is_pointer<T *> {
    enum { value = 1 };
};

template <class... Parameters> struct standin_kernel {
    standin_kernel(void (*function)(void), const Parameters &...arguments)
    {
        ((void (*)(Parameters...))function)(arguments...);
    }

    /* Braces evaluate from left to right. */
    static void call(void (*function)(void), void **arguments)
    {
        standin_kernel{function, *(Parameters *)*arguments++...};
    }
};

template <class... Parameters>
static void standin_sign(void (*function)(Parameters...), standin_signature *signature)
{
    *signature = {(void (*)(void))function,
                  standin_kernel<Parameters...>::call,
                  sizeof...(Parameters),
                  {{sizeof(Parameters), standin_is_pointer<Parameters>::value}...}};
}

/* The engine ends each source with this, and gives it a STANDIN_KERNEL for each kernel. */
#define STANDIN_KERNEL(name) standin_sign(name, standin_signatures++);
#define STANDIN_MODULE(kernels)                                                                    \
    extern "C" __attribute__((visibility("default"))) standin_state *standin_describe(             \
        standin_signature *standin_signatures)                                                     \
    {                                                                                              \
        kernels;                                                                                   \
        standin_now.local_memory = __start_standin_local;                                          \
        standin_now.local_memory_end = __stop_standin_local;                                       \
        return &standin_now;                                                                       \
    }
