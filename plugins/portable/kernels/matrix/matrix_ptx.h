/* NVIDIA's instructions for matrix tiles and for copies, one to a function. */
#ifndef AG_MATRIX_PTX_H
#define AG_MATRIX_PTX_H

#ifdef AG_ON_OPENCL
#define AG_LOCAL_ADDRESS(pointer) ((u32)(size_t)(pointer))
#else
#define AG_LOCAL_ADDRESS(pointer) ((u32)__cvta_generic_to_shared(pointer))
#endif

#ifdef AG_PTX_ARCH

#define AG_PTX(text) __asm__ volatile(text ::: "memory")
#define ag_ptx_copy_commit() AG_PTX("cp.async.commit_group;")
#define ag_ptx_copy_wait(pending) AG_PTX("cp.async.wait_group " #pending ";")
#define ag_ptx_proxy_fence() AG_PTX("fence.proxy.async.shared::cta;")
#define ag_ptx_wgmma_fence() AG_PTX("wgmma.fence.sync.aligned;")
#define ag_ptx_wgmma_wait()                                                                        \
    AG_PTX("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;")

/* Keeps the compiler from using a sum before the wait that precedes this. */
#define ag_ptx_pin(sum) __asm__ volatile("" : "+f"(*(sum))::"memory")

ALWAYS_INLINE void ag_ptx_copy(u32 to, AG_GLOBAL const void *from)
{
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
}

ALWAYS_INLINE void ag_ptx_load_matrices(u32 *words, u32 address)
{
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(address)
                     : "memory");
}

#define AG_4_SUMS(i) "+f"(c[i]), "+f"(c[i + 1]), "+f"(c[i + 2]), "+f"(c[i + 3])
#define AG_16_SUMS(i) AG_4_SUMS(i), AG_4_SUMS(i + 4), AG_4_SUMS(i + 8), AG_4_SUMS(i + 12)

#define AG_DEFINE_PTX_PRODUCTS(type)                                                               \
    ALWAYS_INLINE void ag_ptx_mma_##type(f32 *c, const u32 *a, u32 b0, u32 b1)                     \
    {                                                                                              \
        __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32." #type "." #type ".f32 "          \
                         "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"         \
                         : AG_4_SUMS(0)                                                            \
                         : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));          \
    }                                                                                              \
    ALWAYS_INLINE void ag_ptx_wgmma_##type(f32 *c, u64 a, u64 b, u32 adds)                         \
    {                                                                                              \
        __asm__ volatile(                                                                          \
            "{ .reg .pred adds; setp.ne.u32 adds, %66, 0; "                                        \
            "wgmma.mma_async.sync.aligned.m64n128k16.f32." #type "." #type " {"                    \
            "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "               \
            "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "     \
            "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "     \
            "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "    \
            "%64, %65, adds, 1, 1, 0, 0; }"                                                        \
            : AG_16_SUMS(0), AG_16_SUMS(16), AG_16_SUMS(32), AG_16_SUMS(48)                        \
            : "l"(a), "l"(b), "r"(adds));                                                          \
    }
AG_DEFINE_PTX_PRODUCTS(f16)
AG_DEFINE_PTX_PRODUCTS(bf16)

#ifdef AG_NEEDS_F64
ALWAYS_INLINE void ag_ptx_mma_m8n8k4(f64 *c, f64 a, f64 b)
{
    __asm__ volatile(
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(c[0]), "+d"(c[1])
        : "d"(a), "d"(b));
}

ALWAYS_INLINE void ag_ptx_mma_m16n8k8(f64 *c, f64 a0, f64 a1, f64 a2, f64 a3, f64 b0, f64 b1)
{
    __asm__ volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                     : "d"(a0), "d"(a1), "d"(a2), "d"(a3), "d"(b0), "d"(b1));
}
#endif

#endif

#endif
