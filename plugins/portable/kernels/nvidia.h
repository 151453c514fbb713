/* Starts every module for a CUDA device. NVRTC reads the module as CUDA C, and the compiler in
 * NVIDIA's driver as OpenCL C. Both get the same text, so that a pack serves with either.
 *
 * AG_PTX_ARCH, such as 900 for sm_90, is defined under both, and allows inline PTX. */
#ifdef __OPENCL_VERSION__

#define AG_ON_OPENCL 1

/* The built-in forms of these read registers that a CUDA launch does not set. */
#define AG_DEFINE_POSITION(name, beyond, read_x, read_y, read_z)                                   \
    static inline __attribute__((always_inline)) size_t name(uint axis)                            \
    {                                                                                              \
        uint x, y, z;                                                                              \
        __asm__("mov.u32 %0, " read_x ";" : "=r"(x));                                              \
        __asm__("mov.u32 %0, " read_y ";" : "=r"(y));                                              \
        __asm__("mov.u32 %0, " read_z ";" : "=r"(z));                                              \
        return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond;                             \
    }
AG_DEFINE_POSITION(ag_ptx_group_id, 0, "%%ctaid.x", "%%ctaid.y", "%%ctaid.z")
AG_DEFINE_POSITION(ag_ptx_group_count, 1, "%%nctaid.x", "%%nctaid.y", "%%nctaid.z")
#define get_group_id(axis) ag_ptx_group_id(axis)
#define get_num_groups(axis) ag_ptx_group_count(axis)
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
#define get_global_size(axis) (get_num_groups(axis) * get_local_size(axis))

/* FP_CONTRACT does not reach into the maths functions, so one that ends in a product could be fused
 * with the caller's sum. Empty assembly hides where the result came from. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define AG_DEFINE_UNFUSED(type, constraint, name, parameters, call)                                \
    static inline __attribute__((overloadable, always_inline)) type name parameters                \
    {                                                                                              \
        type result = call;                                                                        \
        __asm__("" : constraint(result));                                                          \
        return result;                                                                             \
    }
#define AG_UNFUSED_1(name)                                                                         \
    AG_DEFINE_UNFUSED(float, "+f", ag_ptx_##name, (float a), name(a))                              \
    AG_DEFINE_UNFUSED(double, "+d", ag_ptx_##name, (double a), name(a))
#define AG_UNFUSED_2(name)                                                                         \
    AG_DEFINE_UNFUSED(float, "+f", ag_ptx_##name, (float a, float b), name(a, b))                  \
    AG_DEFINE_UNFUSED(double, "+d", ag_ptx_##name, (double a, double b), name(a, b))

/* clang-format off */
AG_UNFUSED_1(acos) AG_UNFUSED_1(acosh) AG_UNFUSED_1(asin) AG_UNFUSED_1(asinh)
AG_UNFUSED_1(atan) AG_UNFUSED_1(atanh) AG_UNFUSED_1(cbrt) AG_UNFUSED_1(cos)
AG_UNFUSED_1(cosh) AG_UNFUSED_1(erf) AG_UNFUSED_1(erfc) AG_UNFUSED_1(exp)
AG_UNFUSED_1(exp2) AG_UNFUSED_1(expm1) AG_UNFUSED_1(log) AG_UNFUSED_1(log10)
AG_UNFUSED_1(log1p) AG_UNFUSED_1(log2) AG_UNFUSED_1(sin) AG_UNFUSED_1(sinh)
AG_UNFUSED_1(tan) AG_UNFUSED_1(tanh)
AG_UNFUSED_2(atan2) AG_UNFUSED_2(hypot) AG_UNFUSED_2(pow)
/* clang-format on */
#define acos ag_ptx_acos
#define acosh ag_ptx_acosh
#define asin ag_ptx_asin
#define asinh ag_ptx_asinh
#define atan ag_ptx_atan
#define atan2 ag_ptx_atan2
#define atanh ag_ptx_atanh
#define cbrt ag_ptx_cbrt
#define cos ag_ptx_cos
#define cosh ag_ptx_cosh
#define erf ag_ptx_erf
#define erfc ag_ptx_erfc
#define exp ag_ptx_exp
#define exp2 ag_ptx_exp2
#define expm1 ag_ptx_expm1
#define hypot ag_ptx_hypot
#define log ag_ptx_log
#define log10 ag_ptx_log10
#define log1p ag_ptx_log1p
#define log2 ag_ptx_log2
#define pow ag_ptx_pow
#define sin ag_ptx_sin
#define sinh ag_ptx_sinh
#define tan ag_ptx_tan
#define tanh ag_ptx_tanh

#else

#define AG_ON_CUDA 1
#define __asm__ asm /* NVRTC knows only this spelling, and OpenCL C only the other */
#ifdef __CUDA_ARCH__
#define AG_PTX_ARCH __CUDA_ARCH__
#endif

#endif
