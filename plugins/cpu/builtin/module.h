/* A built-in module: a file of portable kernels, compiled as host C for one type. */
#ifndef CPU_BUILTIN_MODULE_H
#define CPU_BUILTIN_MODULE_H

#include <anygpu/plugin.h>

typedef struct builtin_kernel {
    const char *name;
    void (*run_group)(const ag_argument *arguments);
} builtin_kernel;

/* What a launch passes as a buffer, and as a value. */
#define BUFFER_AT(index) (*(void *const *)arguments[index].value)
#define VALUE_AT(index, type) (*(const type *)arguments[index].value)

#define BUFFERS_1 BUFFER_AT(0)
#define BUFFERS_2 BUFFERS_1, BUFFER_AT(1)
#define BUFFERS_3 BUFFERS_2, BUFFER_AT(2)
#define BUFFERS_4 BUFFERS_3, BUFFER_AT(3)
#define BUFFERS_5 BUFFERS_4, BUFFER_AT(4)
#define BUFFERS_6 BUFFERS_5, BUFFER_AT(5)
#define BUFFERS_7 BUFFERS_6, BUFFER_AT(6)

/* For a list of kernels that each take some buffers, and then a task. */
#define DEFINE_TASK_RUNNER(kernel, buffers, task)                                                  \
    static void run_##kernel(const ag_argument *arguments)                                         \
    {                                                                                              \
        kernel(BUFFERS_##buffers, VALUE_AT(buffers, task));                                        \
    }

/* For a kernel that is bound by arithmetic, and so worth a second build: run_widest_KERNEL takes
 * the one that suits the CPU. */
#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2"), flatten))
#else
#define WITH_AVX2
#endif
#define DEFINE_AVX2_RUNNER(kernel)                                                                 \
    WITH_AVX2 static void run_avx2_##kernel(const ag_argument *arguments)                          \
    {                                                                                              \
        run_##kernel(arguments);                                                                   \
    }                                                                                              \
    static void run_widest_##kernel(const ag_argument *arguments)                                  \
    {                                                                                              \
        (builtin_uses_avx2 ? run_avx2_##kernel : run_##kernel)(arguments);                         \
    }

#define TASK_KERNEL_ROW(kernel, buffers, task) {#kernel, run_##kernel},

/* Each is a list of kernels, ended by a NULL name. meson.build makes the same ones. */
/* clang-format off */
#define BUILTIN_MODULES(X)                                                                         \
    X(matmul_b8) X(matmul_u8) X(matmul_u16) X(matmul_u32) X(matmul_u64)                            \
    X(matmul_f16) X(matmul_bf16) X(matmul_f32) X(matmul_f64) X(matmul_c64) X(matmul_c128)          \
    X(fft_c64) X(fft_c128)                                                                         \
    X(factor_f32) X(factor_f64) X(factor_c64) X(factor_c128)                                       \
    X(eigen_f32) X(eigen_f64) X(eigen_c64) X(eigen_c128)                                           \
    X(arrays_u32) X(arrays_u64) X(arrays_f32) X(arrays_f64) X(arrays_c64) X(arrays_c128)        \
    X(products_f32) X(products_f64) X(products_c64) X(products_c128)                               \
    X(scatter_u32) X(scatter_u64) X(scatter_f32) X(scatter_f64) X(scatter_c64) X(scatter_c128)     \
    X(count_u64) X(count_f32) X(count_f64)                                                         \
    X(signals_u32) X(signals_u64) X(signals_f32) X(signals_f64) X(signals_c64) X(signals_c128)
/* clang-format on */

#define DECLARE_MODULE(name) extern const builtin_kernel name##_kernels[];
BUILTIN_MODULES(DECLARE_MODULE)
#undef DECLARE_MODULE

/* Whether the CPU has AVX2, and ANYGPU_DISABLE allows it. Set before a module is handed out. */
extern _Atomic bool builtin_uses_avx2;

#endif
