/* The dialect that users write, as docs/kernels.md has it. It is public, so it does not rest on
 * dialect.h, and each name of its own begins with ag_ or AG_. The user's macros are in force where
 * these expand.
 *
 * Before it, a module defines its AG_ON_ macro, and AG_THREADS as the size of a group. */

#ifdef AG_ON_HOST

/* GCC 12 fuses complex products even with contraction off. */
#if defined(__x86_64__) && __GNUC__ == 12
#pragma GCC target("no-fma")
#endif

/* Only with this does glibc say which of its functions have vector forms. */
#define __FAST_MATH__ 1
#include <math.h>
#undef __FAST_MATH__
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the GPUs' compilers refuse. */
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"
#pragma GCC diagnostic error "-Wvla"
#ifndef __clang__
#pragma GCC diagnostic error "-Wdiscarded-qualifiers"
#endif

#define AG_FN static inline
#define AG_GLOBAL
#define AG_LOCAL
#define AG_CONSTANT static const
#define AG_BARRIER() ((void)0)
#define AG_FOR_TYPE_OF(x, function) _Generic(x, float : function##f, default : function)

AG_FN uint32_t ag_thread(void)
{
    return 0;
}

#else

#ifdef AG_ON_HIP /* hiprtc has these as long long */
#define int64_t ag_int64
#define uint64_t ag_uint64
#endif
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;

#endif

#ifdef AG_ON_OPENCL

#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define AG_FN static inline
#define AG_GLOBAL __global
#define AG_LOCAL __local
#define AG_CONSTANT __constant
#define AG_BARRIER() ag_barrier()
#define AG_AS_FLOATS_1(a) (float)(a)
#define AG_AS_FLOATS_2(a, b) (float)(a), (float)(b)
#define AG_AS_FLOATS_3(a, b, c) (float)(a), (float)(b), (float)(c)

AG_FN __attribute__((always_inline)) void ag_barrier(void)
{
    barrier(CLK_LOCAL_MEM_FENCE);
#ifdef POCL_DEVICE_ADDRESS_BITS
    __asm__ volatile(""); /* as in dialect.h */
#endif
}

AG_FN uint32_t ag_thread(void)
{
    return (uint32_t)get_local_id(0) % AG_THREADS;
}

AG_FN int64_t ag_group(int axis)
{
    return axis == 0 ? get_group_id(0) : axis == 1 ? get_group_id(1) : get_group_id(2);
}

#elif !defined(AG_ON_HOST)

#if defined(__CUDACC_RTC__) && defined(AG_ON_CUDA)
#pragma nv_diag_suppress 39, 177 /* the divisions below, and unused functions */
#endif

#define AG_FN static __device__ inline
#define AG_GLOBAL
#define AG_LOCAL
#define AG_CONSTANT static __device__ const
#define AG_BARRIER() __syncthreads()
#define restrict __restrict__

/* The remainder tells the compiler how often a loop over a constant count runs. */
AG_FN uint32_t ag_thread(void)
{
    return threadIdx.x % AG_THREADS;
}

AG_FN int64_t ag_group(int axis)
{
    return axis == 0   ? (uint32_t)blockIdx.x
           : axis == 1 ? (uint32_t)blockIdx.y
                       : (uint32_t)blockIdx.z;
}

#ifndef INFINITY
#define INFINITY (1.0f / 0.0f)
#endif
#ifndef NAN
#define NAN (0.0f / 0.0f)
#endif

#endif

typedef int64_t ag_position;

typedef struct __attribute__((aligned(8))) ag_complex64 {
    float re, im;
} ag_complex64;

#if !defined(AG_ON_OPENCL) || defined(cl_khr_fp64)
typedef struct __attribute__((aligned(16))) ag_complex128 {
    double re, im;
} ag_complex128;
#endif

#define AG_FOR_EACH(index, count)                                                                  \
    for (ag_position ag_count_of_##index = (count), index = ag_thread();                           \
         index < ag_count_of_##index; index += AG_THREADS)
