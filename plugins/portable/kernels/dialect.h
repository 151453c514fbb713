/* The kernel dialect: C with a few macros, which compiles as CUDA C, HIP, OpenCL C 1.2 and host C.
 *
 * Before it, a module defines one of AG_ON_CUDA, AG_ON_HIP, AG_ON_OPENCL and AG_ON_HOST, and
 * AG_USES_F32 and so on for each type that it names. Nothing may need float64 unless it is used:
 * suffix every float literal.
 *
 * AG_KERNEL(name, group_size)(...)   a kernel that is always launched with that many threads
 * AG_FN                              starts a helper function
 * AG_GLOBAL, AG_LOCAL                qualify pointers to device memory and group-local memory
 * AG_SHARED                          declares group-local memory, in a kernel's outermost block
 * AG_CONSTANT                        declares a table at file scope
 * AG_LOCAL_ID, AG_GROUP_ID, AG_GROUP_COUNT   u32 positions in a one-dimensional launch
 * AG_BARRIER()                       all threads of the group meet; orders group-local memory
 *
 * Kernels that need more include atomics.h, matrix_tiles.h, subgroups.h or vectors.h.
 *
 * Kernels take buffers, numbers and structs of numbers. A buffer is never offset: AG_AT does that.
 * On the host a group is one thread, so kernels that run there stride with AG_FOR_EACH. */
#ifndef AG_DIALECT_H
#define AG_DIALECT_H

#if defined(AG_USES_F64) || defined(AG_USES_C128)
#define AG_NEEDS_F64 1
#endif

#define AG_PASTE_(a, b) a##b
#define AG_PASTE(a, b) AG_PASTE_(a, b)

/* Linux's long is 64 bits wide in all four languages. */
typedef unsigned char b8; /* bool: 0 or 1 */
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long u64;
typedef unsigned short f16;  /* the bits: compute in f32 */
typedef unsigned short bf16; /* likewise */
typedef float f32;

#if defined(AG_ON_CUDA) || defined(AG_ON_HIP)

#define AG_KERNEL(name, group_size) extern "C" __global__ void __launch_bounds__(group_size) name
#define AG_FN static __device__ inline
#define AG_GLOBAL
#define AG_LOCAL
#define AG_SHARED __shared__
#define AG_CONSTANT static __device__ const
#define AG_LOCAL_ID ((u32)threadIdx.x)
#define AG_GROUP_ID ((u32)blockIdx.x)
#define AG_GROUP_COUNT ((u32)gridDim.x)
#define AG_BARRIER() __syncthreads()
#define AG_UNROLL _Pragma("unroll")
#define AG_NO_UNROLL _Pragma("unroll 1")
#define AG_MATH_f32(function) function##f
#define ag_mul_high_u32(a, b) __umulhi(a, b)

#elif defined(AG_ON_OPENCL)

#pragma OPENCL FP_CONTRACT OFF
#ifdef AG_NEEDS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define AG_KERNEL(name, group_size)                                                                \
    __kernel __attribute__((reqd_work_group_size(group_size, 1, 1))) void name
#define AG_FN static inline
#define AG_GLOBAL __global
#define AG_LOCAL __local
#define AG_SHARED __local
#define AG_CONSTANT __constant
#define AG_LOCAL_ID ((u32)get_local_id(0))
#define AG_GROUP_ID ((u32)get_group_id(0))
#define AG_GROUP_COUNT ((u32)get_num_groups(0))
#ifdef POCL_DEVICE_ADDRESS_BITS
/* Where a branch directly follows a barrier in a loop, PoCL 3.1 sends all threads the same way. */
#define AG_BARRIER()                                                                               \
    do {                                                                                           \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        __asm__ volatile("");                                                                      \
    } while (0)
#else
#define AG_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#endif
#define AG_UNROLL _Pragma("unroll")
#define AG_NO_UNROLL _Pragma("unroll 1")
#define AG_MATH_f32(function) function
#define ag_mul_high_u32(a, b) mul_hi((u32)(a), (u32)(b))

#elif defined(AG_ON_HOST)

#include <math.h>

/* The launcher sets these on the calling thread, and calls the kernel once for each group. */
extern _Thread_local u32 ag_host_group_id, ag_host_group_count;

#define AG_KERNEL(name, group_size) static void name
#define AG_FN static inline
#define AG_GLOBAL
#define AG_LOCAL
#define AG_SHARED
#define AG_CONSTANT static const
#define AG_LOCAL_ID 0U
#define AG_GROUP_ID ag_host_group_id
#define AG_GROUP_COUNT ag_host_group_count
#define AG_BARRIER() ((void)0)
#define AG_UNROLL _Pragma("GCC unroll 16")
#define AG_NO_UNROLL
#define AG_MATH_f32(function) function##f
#define ag_mul_high_u32(a, b) ((u32)(((u64)(a) * (b)) >> 32))

#endif

/* A kernel that tells the compiler how many groups should share a compute unit's registers. */
#if defined(__CUDA_ARCH__) && defined(AG_ON_CUDA)
#define AG_SHARING_KERNEL(name, group_size, groups)                                                \
    extern "C" __global__ void __launch_bounds__(group_size, groups) name
#else
#define AG_SHARING_KERNEL(name, group_size, groups) AG_KERNEL(name, group_size)
#endif

#define AG_ALIGNED(bytes) __attribute__((aligned(bytes)))

typedef struct AG_ALIGNED(8) c64 {
    f32 re, im;
} c64;

#ifdef AG_NEEDS_F64
typedef double f64;
typedef struct AG_ALIGNED(16) c128 {
    f64 re, im;
} c128;
#endif

/* The C maths function for a real type: AG_MATH(f32, sin)(x). */
#define AG_MATH_f64(function) function
#define AG_MATH(type, function) AG_PASTE(AG_MATH_, type)(function)

/* a * b + c, fused where that is the faster. Nothing else is ever contracted. */
#ifdef AG_ON_HOST
#define AG_MAD(type, a, b, c) ((a) * (b) + (c))
#else
#define AG_MAD(type, a, b, c) AG_MATH(type, fma)(a, b, c)
#endif

/* The elements of a buffer from a byte offset on. `type` may be const. */
#define AG_AT(type, buffer, offset) ((AG_GLOBAL type *)((AG_GLOBAL char *)(buffer) + (offset)))

/* Shares the indices 0 to count - 1 among the threads of a group. */
#define AG_FOR_EACH(index, count, group_size)                                                      \
    for (u32 index = AG_LOCAL_ID; index < (count); index += (group_size))

#endif
