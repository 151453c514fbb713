#include "guarded_slots.h"

#include "signals.h"
#include "stack.h"

static const ag_plugin *plain;

/* clang-format off */

/* X(slot, what it does first, the types of its parameters...), by the number of those. */
#define GUARDED_SLOTS(X1, X2, X3, X4)                                                              \
    X1(device_count, KEEP_SIGNALS(), uint32_t *)                                                   \
    X2(device_open, KEEP_SIGNALS(), uint32_t, void **)                                             \
    X3(queue_locate, KEEP_SIGNALS(), const ag_native_queue *, uint32_t *, void **)                 \
    X1(compiler_version, KEEP_SIGNALS(), const char **)                                            \
    X1(target_names, KEEP_SIGNALS(), const char **)                                                \
    X3(compile, KEEP_SIGNALS(), const char *, const char *, ag_binary *)                           \
    X4(module_load, KEEP_SIGNALS(), void *, const void *, size_t, void **)                         \
    X4(kernel_get, KEEP_SIGNALS(), void *, void *, const char *, void **)                          \
    X2(matmul, , ag_context *, const ag_matmul_job *)                                              \
    X2(fft, , ag_context *, const ag_fft_job *)                                                    \
    X2(linalg, , ag_context *, const ag_linalg_job *)

/* Defines guarded_`slot`, which hands its arguments in a struct to call_`slot`. */
#define DEFINE(slot, prelude, parameters, fields, arguments, ...)                                  \
    struct slot##_arguments { fields };                                                            \
    static ag_status call_##slot(void *data)                                                       \
    {                                                                                              \
        const struct slot##_arguments *x = data;                                                   \
        prelude;                                                                                   \
        return plain->slot arguments;                                                              \
    }                                                                                              \
    static ag_status guarded_##slot parameters                                                     \
    {                                                                                              \
        return stack_run_large(call_##slot, &(struct slot##_arguments){__VA_ARGS__});              \
    }
#define DEFINE_1(slot, prelude, A) DEFINE(slot, prelude, (A a), A a;, (x->a), a)
#define DEFINE_2(slot, prelude, A, B)                                                              \
    DEFINE(slot, prelude, (A a, B b), A a; B b;, (x->a, x->b), a, b)
#define DEFINE_3(slot, prelude, A, B, C)                                                           \
    DEFINE(slot, prelude, (A a, B b, C c), A a; B b; C c;, (x->a, x->b, x->c), a, b, c)
#define DEFINE_4(slot, prelude, A, B, C, D)                                                        \
    DEFINE(slot, prelude, (A a, B b, C c, D d), A a; B b; C c; D d;, (x->a, x->b, x->c, x->d),     \
           a, b, c, d)
GUARDED_SLOTS(DEFINE_1, DEFINE_2, DEFINE_3, DEFINE_4)

/* clang-format on */

const ag_plugin *guard_slots(const ag_plugin *table)
{
    static ag_plugin guarded;
    if (plain)
        return &guarded;
    plain = table;
    guarded = *table;
#define REPLACE(slot, ...) guarded.slot = table->slot ? guarded_##slot : NULL;
    GUARDED_SLOTS(REPLACE, REPLACE, REPLACE, REPLACE)
    return &guarded;
}
