/* A job with ends fused into it gives the bits of its parts, and the values that the CPU gives.
 * ANYGPU_TEST_SEEDS=FIRST,COUNT picks the cases. */
#include "forms.h"

#include "core/shared/hash.h"

#include <stdio.h>

enum { INTEGER = 1, REAL = 2, COMPLEX = 4, INEXACT = REAL | COMPLEX, ANY = INTEGER | INEXACT };
enum { INPUTS = 3, TEXT_BYTES = 1024 };

/* Each changes c, or gives it a new shape. $ is the type. */
static const struct program {
    int kinds;
    const char *shapes[INPUTS]; /* of a, b and c */
    const char *text;
} programs[] = {
    /* Brief products, whole and in ranges of k */
    {ANY, {"37, 150", "150, 45", "37, 45"}, "c = c + (a * a) @ (b + b[0]) * c[0]"},
    {INEXACT, {"2100, 20", "2100, 33", "33"}, "c = ((a + 1).T @ b - c).T"},
    /* Batches of small ones, in packets and not */
    {ANY, {"100, 12, 12", "100, 12, 12", "100, 12, 12"}, "c -= (a + c[0]) @ (b * b)"},
    {INEXACT, {"5, 9", "77, 9, 7", "81, 5, 7"}, "c[2:-2] += a @ -b"},
    /* Tiles */
    {INEXACT, {"1300, 52", "52, 260", "260"}, "c = (a - 1) @ b * c + c"},
    {REAL, {"2700, 49", "131, 49", "131"}, "c = tanh(a @ (b * 2).T + c)"},
    {ANY,
     {"40000", "40000, 24", "20, 24"},
     "c = $(int32(a.real * 9)[:, None] == arange(20)).T @ b + c"},
    /* Vectors */
    {ANY, {"300, 700", "700", "300"}, "c = (a * a) @ b + c"},
    {INEXACT,
     {"3000", "3000, 40", "40"},
     "c = a @ (b * random(b.shape, float32, seed=1).astype($)) * c"},
    {INEXACT, {"50000", "50000", "1"}, "c = c * ((a + 1) @ (b - 1))"},
    /* Rows that are reduced, in one split and in several */
    {REAL,
     {"700, 8", "50, 8", "50"},
     "c = argmin(floor(c * 9) - 2 * (floor(a * 4) @ floor(b * 4).T), axis=1)"},
    {REAL,
     {"3, 90, 40", "3, 40, 300", "300"},
     "p = floor(a * 4) @ floor(b * 4); c = argmax(p, axis=2) + sum(p > c, axis=2)"},
    /* Small FFTs, which have the generic kernel's bits: ends, and middles between two */
    {COMPLEX, {"40, 96", "40, 96", "96"}, "c = ifft2(fft2(a * exp(1j * abs(b))) * b) + c"},
    {REAL, {"50, 90", "46", "90"}, "c = max(irfft(rfft(a) / (2 + b)) * c, axis=1)"},
    {REAL,
     {"9000", "64", "33"},
     "c += mean(abs(rfft(sliding_window_view(a, 64)[::24] * b))**2, axis=0)"},
    {COMPLEX, {"12, 14, 17", "12, 14, 32", "1"}, "c = rfftn(irfftn(a)**2 * b.real) * c"},
    /* A large one, whose pass along rows takes a butterfly of the columns */
    {REAL, {"1200, 512", "1200, 257", "512"}, "a = irfft2(rfft2(a - c) * b)"},
    {INEXACT, {"70, 13", "13, 333", "70"}, "c = c + sum(((a + 1) @ b)**2, axis=1)"},
};

static const struct type {
    int kind;
    const char *name, *tolerance;
} types[] = {{REAL, "float32", "1e-4"},       {COMPLEX, "complex64", "1e-4"},
             {REAL, "float16", "2e-2"},       {INTEGER, "int32", "0"},
             {REAL, "float64", "1e-12"},      {REAL, "float32", "1e-4"},
             {COMPLEX, "complex128", "1e-12"}};

static uint64_t pick(uint64_t *state, uint64_t count)
{
    *state = hash_word(hash_word(*state, 1), 2);
    return (*state >> 16) % count;
}

static ag_array *make_input(ag_queue *cpu, const struct type *type, const char *shape, int salt)
{
    char text[TEXT_BYTES];
    snprintf(text, sizeof text,
             "z = zeros((%s,)); i = arange(z.size) + %d; x = (i * i %% 1009 - 504) / 499\n"
             "%s(%s).reshape(z.shape)",
             shape, salt, type->name,
             type->kind == INTEGER   ? "x * 99"
             : type->kind == COMPLEX ? "x + 1j * x * x"
                                     : "x");
    return evaluate(cpu, text);
}

/* Runs the text on copies of the inputs, and gives the arrays a, b and c that it leaves, on the
 * CPU. With `is_in_place` it writes them over the copies. */
static void run_text(ag_queue *queue, ag_queue *cpu, const char *text, ag_array *const *inputs,
                     bool is_in_place, ag_array **results)
{
    static const char *const names[INPUTS] = {"a", "b", "c"};
    ag_array *own[INPUTS] = {NULL}, *made[INPUTS] = {NULL};
    ag_arg args[INPUTS];
    ag_output outputs[INPUTS];
    for (int i = 0; i < INPUTS; i++) {
        assert_ok(ag_to_queue(inputs[i], queue, &own[i]));
        args[i] = (ag_arg){names[i], own[i], NULL};
        outputs[i] = (ag_output){names[i], is_in_place ? &own[i] : &made[i]};
    }
    char binding_all[2 * TEXT_BYTES];
    snprintf(binding_all, sizeof binding_all, "a, b, c = a, b, c; %s", text);
    ck_assert_msg(ag_eval_outputs(queue, binding_all, INPUTS, args, NULL, INPUTS, outputs) == AG_OK,
                  "%s in %s", ag_error_message(), text);
    for (int i = 0; i < INPUTS; i++) {
        results[i] = NULL;
        assert_ok(ag_to_queue(*outputs[i].out, cpu, &results[i]));
        ag_array_release(own[i]);
        ag_array_release(made[i]);
    }
}

static void assert_close(ag_queue *cpu, const ag_array *got, const ag_array *wanted,
                         const char *tolerance, const char *what)
{
    char text[TEXT_BYTES];
    snprintf(text, sizeof text,
             "x = complex128(x); y = complex128(y); all(abs(x - y) <= %s * max(abs(y)))",
             tolerance);
    ag_array *verdict = NULL;
    bool is_close;
    assert_ok(ag_eval(cpu, text, AG_ARGS(AG_ARRAY("x", got), AG_ARRAY("y", wanted)), &verdict));
    assert_ok(ag_download(verdict, &is_close, sizeof is_close));
    ck_assert_msg(is_close, "not the CPU's values: %s", what);
    ag_array_release(verdict);
}

/* Returns how many jobs ran fused. */
static int check_text(subject *s, ag_queue *cpu, const char *text, const struct type *type,
                      const char *const *shapes, bool is_in_place)
{
    ag_array *inputs[INPUTS], *wanted[INPUTS], *results[2][INPUTS];
    printf("# %s: %s\n", type->name, text);
    fflush(stdout);
    for (int i = 0; i < INPUTS; i++)
        inputs[i] = make_input(cpu, type, shapes[i], 77 * i);
    run_text(cpu, cpu, text, inputs, false, wanted);
    s->disguise->fused_jobs = 0;
    for (int is_apart = 0; is_apart <= 1; is_apart++) {
        s->disguise->has_compiler = !is_apart;
        /* The third is the tiling that every pack has, which takes any layout. */
        s->disguise->tilings_to_seek = is_apart ? 3 : 0;
        run_text(s->queue, cpu, text, inputs, is_in_place, results[is_apart]);
    }
    for (int i = 0; i < INPUTS; i++) {
        assert_same_bits(results[1][i], results[0][i], text);
        assert_close(cpu, results[0][i], wanted[i], type->tolerance, text);
        ag_array *arrays[] = {inputs[i], wanted[i], results[0][i], results[1][i]};
        for (size_t k = 0; k < ARRAY_LENGTH(arrays); k++)
            ag_array_release(arrays[k]);
    }
    return s->disguise->fused_jobs;
}

START_TEST(each_kernel_takes_its_ends)
{
    int first, count;
    read_seeds(ARRAY_LENGTH(programs), &first, &count);
    subject s;
    ag_queue *cpu = open_subject_and_cpu(&s);
    for (int seed = first; seed < first + count; seed++) {
        const struct program *program = &programs[seed % ARRAY_LENGTH(programs)];
        const struct type *type;
        uint64_t state = seed;
        do
            type = &types[pick(&state, ARRAY_LENGTH(types))];
        while (!(type->kind & program->kinds));
        char text[TEXT_BYTES], *end = text;
        for (const char *at = program->text; *at; at++)
            end += *at == '$' ? sprintf(end, "%s", type->name) : sprintf(end, "%c", *at);
        int fused = check_text(&s, cpu, text, type, program->shapes, false);
        ck_assert_msg(fused > 0, "nothing was fused in %s", text);
    }
    ag_queue_release(s.queue);
    ag_queue_release(cpu);
}
END_TEST

/* X, Y, Z and W stand for any of the arrays. */
static const char *const statements[] = {
    "X = Y @ Z + W",
    "X += Y @ Z",
    "X = (Y + 1) @ Z",
    "X[:] = W - Y.T @ -Z",
    "X[1:] = (Y @ Z)[1:]",
    "X[:20] += Y[20:] @ Z",
    "X = (Y @ Z).T + W",
    "X[0] = Y[1]",
    "t = Y @ Z; Y[1] = 0; X = t + W",
    "t = Y + 1; Y[2] = 1; X = t @ Z",
    "t = Y @ Z; X, W = t + W, t - X",
};

/* Products of several tiles, so that one which wrote over what it reads would show. */
START_TEST(seeded_statements_share_memory_safely)
{
    enum { STATEMENTS = 3 };
    static const struct type exact = {INTEGER, "int32", "0"};
    static const char *const shapes[INPUTS] = {"40, 40", "40, 40", "40, 40"};
    int first, count, fused = 0;
    read_seeds(4, &first, &count);
    subject s;
    ag_queue *cpu = open_subject_and_cpu(&s), *ordinary = s.queue, *deferred;
    assert_ok(ag_queue_open(
        AG_OPTIONS(ag_queue_options, .compile = AG_COMPILE_EAGER, .deferred = true), &deferred));
    for (int seed = first; seed < first + count; seed++) {
        uint64_t state = seed;
        char text[TEXT_BYTES], *end = text;
        for (int i = 0; i < STATEMENTS; i++) {
            char names[4];
            for (int k = 0; k < 4; k++)
                names[k] = (char)('a' + pick(&state, INPUTS));
            for (const char *at = statements[pick(&state, ARRAY_LENGTH(statements))]; *at; at++)
                *end++ = *at >= 'W' && *at <= 'Z' ? names[*at - 'W'] : *at;
            end += sprintf(end, "; ");
        }
        s.queue = seed % 2 ? ordinary : deferred;
        fused += check_text(&s, cpu, text, &exact, shapes, true);
    }
    ck_assert_int_ge(2 * fused, count);
    ag_queue_release(ordinary);
    ag_queue_release(deferred);
    ag_queue_release(cpu);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("fused jobs", &tests);
    tcase_add_test(tests, each_kernel_takes_its_ends);
    tcase_add_test(tests, seeded_statements_share_memory_safely);
    return suite;
}
