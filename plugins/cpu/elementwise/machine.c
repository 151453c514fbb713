#include "machine.h"

#include "../maths.h"
#include "plugins/common/library.h"

#include <pthread.h>
#include <stdio.h>

/* The operations that are calls into the C library, by the ends of their names in libmvec, which
 * have a `v` for each argument. */
static const char *const library_calls[AG_OP_COUNT] = {
    [AG_OP_POWER] = "vv_pow",    [AG_OP_HYPOT] = "vv_hypot",  [AG_OP_ARCTAN2] = "vv_atan2",
    [AG_OP_EXP] = "v_exp",       [AG_OP_EXP2] = "v_exp2",     [AG_OP_EXPM1] = "v_expm1",
    [AG_OP_LOG] = "v_log",       [AG_OP_LOG2] = "v_log2",     [AG_OP_LOG10] = "v_log10",
    [AG_OP_LOG1P] = "v_log1p",   [AG_OP_ERF] = "v_erf",       [AG_OP_ERFC] = "v_erfc",
    [AG_OP_SIN] = "v_sin",       [AG_OP_COS] = "v_cos",       [AG_OP_TAN] = "v_tan",
    [AG_OP_ARCSIN] = "v_asin",   [AG_OP_ARCCOS] = "v_acos",   [AG_OP_ARCTAN] = "v_atan",
    [AG_OP_SINH] = "v_sinh",     [AG_OP_COSH] = "v_cosh",     [AG_OP_TANH] = "v_tanh",
    [AG_OP_ARCSINH] = "v_asinh", [AG_OP_ARCCOSH] = "v_acosh", [AG_OP_ARCTANH] = "v_atanh",
    [AG_OP_CBRT] = "v_cbrt",
};

static const loop_set *loops = &loops_baseline;
static vector_fn *vector_functions[AG_OP_COUNT][2];

static void choose_loops(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && !host->is_disabled("avx2", false))
        loops = &loops_avx2;
#endif
}

const loop_set *machine_loops(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_loops);
    return loops;
}

const char *interpreter_name(void)
{
    return machine_loops() == &loops_baseline ? "interpreter" : "AVX2 interpreter";
}

/* Each function is optional: most came only with glibc 2.35. */
static void open_libmvec(void)
{
    const loop_set *set = machine_loops();
    library lib;
    if (!set->vector_abi)
        return;
    if (library_open("libmvec", false, (const char *[]){"libmvec.so.1", NULL}, &lib) != AG_OK) {
        host_log(AG_LOG_INFO, "using scalar maths: %s", host->error_message());
        return;
    }
    for (int op = 0; op < AG_OP_COUNT; op++) {
        for (int is_f64 = 0; is_f64 < 2 && library_calls[op]; is_f64++) {
            char name[48];
            snprintf(name, sizeof name, "_ZGV%cN%d%s%s", set->vector_abi,
                     set->vector_bytes / (is_f64 ? 8 : 4), library_calls[op], is_f64 ? "" : "f");
            library_symbol symbol = {.name = name, .optional = true};
            library_bind(&lib, &symbol, 1, &vector_functions[op][is_f64]);
        }
    }
}

vector_fn *machine_vector_function(ag_op op, ag_dtype dtype)
{
    if (!library_calls[op] || (dtype != AG_F32 && dtype != AG_F64))
        return NULL;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_libmvec);
    return vector_functions[op][dtype == AG_F64];
}

int machine_cost(ag_op op, ag_dtype dtype)
{
    const ag_type_info *type = ag_type(dtype);
    int words = (type->bytes + 3) / 4;
    if (op == AG_OP_FLOOR_DIVIDE || op == AG_OP_REMAINDER || op == AG_OP_FMOD ||
        op == AG_OP_LOGADDEXP || op == AG_OP_NEXTAFTER)
        return 32;
    if (type->kind == 'c' && (library_calls[op] || op == AG_OP_SQRT || op == AG_OP_ABS ||
                              op == AG_OP_SIGN || op == AG_OP_DIVIDE || op == AG_OP_RECIPROCAL))
        return 64;
    return library_calls[op] ? 6 * words : words;
}
