/* Atomic operations on whole numbers, and the means for groups to pass values within a launch.
 * There are none for floats, whose sums would depend on the order of the threads.
 *
 * ag_atomic_OP_u32(pointer, x)   on device memory; returns the old value, and orders nothing else
 * ag_local_OP_u32(pointer, x)    the same on group-local memory
 *                                OP is add, min, max, and, or, xor or exchange
 * ag_atomic_compare_exchange_u32(pointer, expected, x), and its local form
 * ag_atomic_OP_u64(pointer, x)   where AG_HAS_WIDE_ATOMICS is defined
 * ag_atomic_count_u64(pointer, x)   adds, but the sum is whole only once the launch has ended
 *
 * The rest exists where AG_HAS_DEVICE_FENCES is defined, which planners learn from
 * has_device_fences(). OpenCL 1.2 promises nothing of the kind. T is u32 or u64.
 *
 * AG_DEVICE_FENCE()              other groups see the thread's accesses before it ahead of the rest
 * ag_load_relaxed_T(pointer), ag_store_relaxed_T(pointer, x)   whole, and past the unit's cache
 * ag_load_acquire_T(pointer), ag_store_release_T(pointer, x)
 * ag_is_last_group(counter, groups, flag) */
#ifndef AG_ATOMICS_H
#define AG_ATOMICS_H

#if !defined(AG_ON_OPENCL) || defined(AG_PTX_ARCH)
#define AG_HAS_DEVICE_FENCES 1
#define AG_HAS_WIDE_ATOMICS 1
#elif defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define AG_HAS_WIDE_ATOMICS 1
#endif

/* clang-format off */

/* AG_ATOMIC_T picks among an operation's names, and AG_SWAP_IF_T compares and exchanges. Both leave
 * the old value in x. */
#if defined(AG_ON_HOST)

#define AG_ATOMIC_u32(cuda, opencl, ptx, host) x = host(at, x)
#define AG_ATOMIC_u64 AG_ATOMIC_u32
#define AG_SWAP_IF_u32 x = __sync_val_compare_and_swap(at, expected, x)
#define AG_SWAP_IF_u64 AG_SWAP_IF_u32
#define AG_HOST_EXCHANGE(at, x) __atomic_exchange_n(at, x, __ATOMIC_RELAXED)
#define AG_HOST_MIN(at, x) AG_HOST_REPLACE(at, x, <)
#define AG_HOST_MAX(at, x) AG_HOST_REPLACE(at, x, >)
#define AG_HOST_REPLACE(at, x, beats)                                                              \
    __extension__({                                                                                \
        __typeof__(x) old = __atomic_load_n(at, __ATOMIC_RELAXED);                                 \
        while (x beats old &&                                                                      \
               !__atomic_compare_exchange_n(at, &old, x, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}\
        old;                                                                                       \
    })

#elif defined(AG_ON_OPENCL)

#define AG_ATOMIC_u32(cuda, opencl, ptx, host) x = atomic##opencl(at, x)
#define AG_SWAP_IF_u32 x = atomic_cmpxchg(at, expected, x)
#ifdef AG_PTX_ARCH
#define AG_ATOMIC_u64(cuda, opencl, ptx, host)                                                    \
    __asm__ volatile("atom.global." ptx "64 %0, [%1], %0;" : "+l"(x) : "l"(at) : "memory")
#define AG_SWAP_IF_u64                                                                             \
    __asm__ volatile("atom.global.cas.b64 %0, [%1], %2, %0;"                                       \
                     : "+l"(x) : "l"(at), "l"(expected) : "memory")
#else
#define AG_ATOMIC_u64(cuda, opencl, ptx, host) x = atom##opencl(at, x)
#define AG_SWAP_IF_u64 x = atom_cmpxchg(at, expected, x)
#endif

#else

typedef unsigned long long ag_atomic_u64;
#define AG_ATOMIC_u32(cuda, opencl, ptx, host) x = cuda(at, x)
#define AG_ATOMIC_u64(cuda, opencl, ptx, host) x = cuda((ag_atomic_u64 *)at, (ag_atomic_u64)x)
#define AG_SWAP_IF_u32 x = atomicCAS(at, expected, x)
#define AG_SWAP_IF_u64 x = atomicCAS((ag_atomic_u64 *)at, (ag_atomic_u64)expected, (ag_atomic_u64)x)

#endif

/* X(its name, its result, and its names in CUDA, OpenCL, PTX and host C, then the two arguments) */
#define AG_ATOMIC_OPERATIONS(X, space, type)                                                       \
    X(add,      old + x,           atomicAdd,  _add,  "add.u",  __sync_fetch_and_add, space, type) \
    X(min,      x < old ? x : old, atomicMin,  _min,  "min.u",  AG_HOST_MIN,          space, type) \
    X(max,      x > old ? x : old, atomicMax,  _max,  "max.u",  AG_HOST_MAX,          space, type) \
    X(and,      old & x,           atomicAnd,  _and,  "and.b",  __sync_fetch_and_and, space, type) \
    X(or,       old | x,           atomicOr,   _or,   "or.b",   __sync_fetch_and_or,  space, type) \
    X(xor,      old ^ x,           atomicXor,  _xor,  "xor.b",  __sync_fetch_and_xor, space, type) \
    X(exchange, x,                 atomicExch, _xchg, "exch.b", AG_HOST_EXCHANGE,     space, type)

#define AG_POINTER_TO_atomic AG_GLOBAL
#define AG_POINTER_TO_local AG_LOCAL
#define AG_DEFINE_ATOMIC(name, result, cuda, opencl, ptx, host, space, type)                       \
    AG_FN type ag_##space##_##name##_##type(AG_POINTER_TO_##space type *at, type x)                \
    {                                                                                              \
        AG_ATOMIC_##type(cuda, opencl, ptx, host);                                                 \
        return x;                                                                                  \
    }
#define AG_DEFINE_ATOMICS(DEFINE, space, type)                                                     \
    AG_ATOMIC_OPERATIONS(DEFINE, space, type)                                                      \
    AG_FN type ag_##space##_compare_exchange_##type(AG_POINTER_TO_##space type *at, type expected, \
                                                    type x)                                        \
    {                                                                                              \
        AG_SWAP_IF_##type;                                                                         \
        return x;                                                                                  \
    }

/* For a group of one thread. */
#define AG_DEFINE_UPDATE(name, result, cuda, opencl, ptx, host, space, type)                       \
    AG_FN type ag_##space##_##name##_##type(type *at, type x)                                      \
    {                                                                                              \
        type old = *at;                                                                            \
        *at = result;                                                                              \
        return old;                                                                                \
    }

AG_DEFINE_ATOMICS(AG_DEFINE_ATOMIC, atomic, u32)
#ifdef AG_ON_HOST
AG_DEFINE_ATOMICS(AG_DEFINE_UPDATE, local, u32)
#else
AG_DEFINE_ATOMICS(AG_DEFINE_ATOMIC, local, u32)
#endif

#ifdef AG_HAS_WIDE_ATOMICS
AG_DEFINE_ATOMICS(AG_DEFINE_ATOMIC, atomic, u64)
#endif

#ifdef AG_HAS_DEVICE_FENCES

#if defined(AG_PTX_ARCH) && AG_PTX_ARCH >= 700
#define AG_DEVICE_FENCE() __asm__ volatile("fence.acq_rel.gpu;" ::: "memory")
#elif defined(AG_PTX_ARCH)
#define AG_DEVICE_FENCE() __asm__ volatile("membar.gl;" ::: "memory")
#elif defined(AG_ON_HOST)
#define AG_DEVICE_FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#else
#define AG_DEVICE_FENCE() __threadfence()
#endif

/* CUDA C's pointers are generic addresses, and OpenCL C's are not. */
#if defined(AG_PTX_ARCH) && AG_PTX_ARCH >= 700
#ifdef AG_ON_OPENCL
#define AG_PTX_SCOPE ".gpu.global."
#else
#define AG_PTX_SCOPE ".gpu."
#endif
#define AG_PTX_LOAD(order, type, kind)                                                             \
    __asm__ volatile("ld." order AG_PTX_SCOPE type " %0, [%1];" : "=" kind(x) : "l"(at) : "memory")
#define AG_PTX_STORE(order, type, kind)                                                            \
    __asm__ volatile("st." order AG_PTX_SCOPE type " [%0], %1;" :: "l"(at), kind(x) : "memory")
#define AG_LOAD_RELAXED(type, kind)  AG_PTX_LOAD("relaxed", type, kind)
#define AG_LOAD_ACQUIRE(type, kind)  AG_PTX_LOAD("acquire", type, kind)
#define AG_STORE_RELAXED(type, kind) AG_PTX_STORE("relaxed", type, kind)
#define AG_STORE_RELEASE(type, kind) AG_PTX_STORE("release", type, kind)
#elif defined(AG_PTX_ARCH)
#define AG_LOAD_RELAXED(type, kind)  x = *at
#define AG_LOAD_ACQUIRE(type, kind)  x = *at; AG_DEVICE_FENCE()
#define AG_STORE_RELAXED(type, kind) *at = x
#define AG_STORE_RELEASE(type, kind) AG_DEVICE_FENCE(); *at = x
#else
#define AG_LOAD_RELAXED(type, kind)  x = __atomic_load_n(at, __ATOMIC_RELAXED)
#define AG_LOAD_ACQUIRE(type, kind)  x = __atomic_load_n(at, __ATOMIC_ACQUIRE)
#define AG_STORE_RELAXED(type, kind) __atomic_store_n(at, x, __ATOMIC_RELAXED)
#define AG_STORE_RELEASE(type, kind) __atomic_store_n(at, x, __ATOMIC_RELEASE)
#endif

#define AG_DEFINE_ACCESSES(type, kind, load_name, LOAD, store_name, STORE)                         \
    AG_FN type load_name##type(const volatile AG_GLOBAL type *at)                                  \
    {                                                                                              \
        type x;                                                                                    \
        LOAD(#type, kind);                                                                         \
        return x;                                                                                  \
    }                                                                                              \
    AG_FN void store_name##type(volatile AG_GLOBAL type *at, type x) { STORE(#type, kind); }
AG_DEFINE_ACCESSES(u32, "r", ag_load_relaxed_, AG_LOAD_RELAXED, ag_store_relaxed_, AG_STORE_RELAXED)
AG_DEFINE_ACCESSES(u64, "l", ag_load_relaxed_, AG_LOAD_RELAXED, ag_store_relaxed_, AG_STORE_RELAXED)
AG_DEFINE_ACCESSES(u32, "r", ag_load_acquire_, AG_LOAD_ACQUIRE, ag_store_release_, AG_STORE_RELEASE)
AG_DEFINE_ACCESSES(u64, "l", ag_load_acquire_, AG_LOAD_ACQUIRE, ag_store_release_, AG_STORE_RELEASE)

/* clang-format on */

/* All threads of `groups` groups call this once. It is true in the last group to do so, which then
 * sees what the others stored before their calls, if it reads through pointers that are not
 * `restrict`. No group waits. The counter starts at zero, and is left so. */
AG_FN bool ag_is_last_group(AG_GLOBAL u32 *counter, u32 groups, AG_LOCAL u32 *flag)
{
    AG_BARRIER();
    if (AG_LOCAL_ID == 0) {
        AG_DEVICE_FENCE();
        *flag = ag_atomic_add_u32(counter, 1) == groups - 1;
        if (*flag) {
            ag_store_relaxed_u32(counter, 0);
            AG_DEVICE_FENCE();
        }
    }
    AG_BARRIER();
    return *flag;
}

#endif

AG_FN void ag_atomic_count_u64(AG_GLOBAL u64 *at, u64 x)
{
#ifdef AG_HAS_DEVICE_FENCES
    ag_atomic_add_u64(at, x);
#else
    AG_GLOBAL u32 *halves = (AG_GLOBAL u32 *)at;
    u32 low = (u32)x, carry = ag_atomic_add_u32(halves, low) + low < low;
    if ((u32)(x >> 32) + carry != 0)
        ag_atomic_add_u32(halves + 1, (u32)(x >> 32) + carry);
#endif
}

#endif
