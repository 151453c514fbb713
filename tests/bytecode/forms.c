#include "forms.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void count_step(void *data, const char *step, const char *implementation)
{
    (void)step;
    subject *s = data;
    bool is_bytecode = strstr(implementation, "portable, bytecode") != NULL;
    s->bytecode_steps += is_bytecode;
    s->specialised_steps += !is_bytecode && strstr(implementation, "portable");
}

void open_subject(subject *s, ag_compile_policy policy)
{
    void *library = dlopen(DISGUISED_PORTABLE, RTLD_NOW | RTLD_LOCAL);
    ck_assert_msg(library, "%s", dlerror());
    *s = (subject){.disguise = dlsym(library, "portable_disguise")};
    assert_ok(ag_queue_open(
        AG_OPTIONS(ag_queue_options, .trace = count_step, .trace_data = s, .compile = policy),
        &s->queue));
}

ag_queue *open_subject_and_cpu(subject *s)
{
    char selector[256];
    const char *chosen = getenv("DEVICE_SELECTOR");
    snprintf(selector, sizeof selector, "%s,cpu", chosen && *chosen ? chosen : "gpu");
    setenv("DEVICE_SELECTOR", selector, 1);
    open_subject(s, AG_COMPILE_EAGER);
    return open_queue("cpu");
}

static bool is_nan(ag_dtype dtype, uint64_t bits)
{
    switch (dtype) {
    case AG_F16:
        return (bits & 0x7fff) > 0x7c00;
    case AG_BF16:
        return (bits & 0x7fff) > 0x7f80;
    case AG_F32:
    case AG_C64:
        return (bits & 0x7fffffff) > 0x7f800000;
    case AG_F64:
    case AG_C128:
        return (bits & INT64_MAX) > 0x7ff0000000000000;
    default:
        return false;
    }
}

static char *download(const ag_array *x)
{
    size_t bytes = ag_array_size(x) * ag_type(ag_array_dtype(x))->bytes;
    char *data = malloc(bytes);
    assert_ok(ag_download(x, data, bytes));
    return data;
}

int64_t assert_same_bits(const ag_array *bytecode, const ag_array *specialised, const char *what)
{
    ag_dtype dtype = ag_array_dtype(specialised);
    int parts = ag_type(dtype)->kind == 'c' ? 2 : 1, bytes = ag_type(dtype)->bytes / parts;
    char *got = download(bytecode), *wanted = download(specialised);
    int64_t different_nans = 0;
    for (int64_t i = 0; i < ag_array_size(specialised) * parts; i++) {
        uint64_t a = 0, b = 0;
        memcpy(&a, got + i * bytes, bytes);
        memcpy(&b, wanted + i * bytes, bytes);
        if (a != b && !(is_nan(dtype, a) && is_nan(dtype, b)))
            ck_abort_msg("%s element %" PRId64 " is %" PRIx64 ", not %" PRIx64 ", in %.1500s",
                         ag_type(dtype)->name, i / parts, a, b, what);
        different_nans += a != b;
    }
    free(got);
    free(wanted);
    return different_nans;
}

int64_t assert_forms_agree(subject *s, const char *text, int arg_count, const ag_arg *args)
{
    ag_array *results[2] = {NULL, NULL};
    for (int as_bytecode = 0; as_bytecode <= 1; as_bytecode++) {
        s->disguise->has_compiler = !as_bytecode;
        s->bytecode_steps = s->specialised_steps = s->disguise->launches = 0;
        ck_assert_msg(ag_eval(s->queue, text, arg_count, args, &results[as_bytecode]) == AG_OK,
                      "%s in %.1500s", ag_error_message(), text);
        ck_assert_int_gt(as_bytecode ? s->bytecode_steps : s->specialised_steps, 0);
        ck_assert_int_eq(as_bytecode ? s->specialised_steps : s->bytecode_steps, 0);
    }
    int64_t different_nans = assert_same_bits(results[1], results[0], text);
    ag_array_release(results[0]);
    ag_array_release(results[1]);
    return different_nans;
}
