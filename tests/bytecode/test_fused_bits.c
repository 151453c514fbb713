/* A fused kernel gives the bits of its group's jobs as bytecode, on seeded programs of every type.
 * ANYGPU_TEST_SEEDS=FIRST,COUNT picks them. */
#include "forms.h"

#include "core/shared/hash.h"

#include <stdio.h>

enum { INTEGER = 1, REAL = 2, COMPLEX = 4, INEXACT = REAL | COMPLEX, ANY = INTEGER | INEXACT };

/* Functions of two matrices a and b of the type $, and of a row r. */
static const struct program {
    int kinds;
    const char *text;
} programs[] = {
    {REAL, "t = exp(a - max(a, axis=1, keepdims=True)); t / sum(t, axis=1, keepdims=True)"},
    {REAL, "(a - mean(a, axis=1, keepdims=True)) / sqrt(var(a, axis=1, keepdims=True) + 1) * r"},
    {INEXACT, "d = a - mean(a, axis=0); d / (sum(d * d, axis=0) + 3)"},
    {INEXACT, "sum(a * b) / (sum(a * a) + sum(b * 0.3) + 2)"},
    {ANY, "sum(a * b, axis=0) + sum(a + r, axis=0)"},
    {ANY, "argmin(a, axis=1) + argmax(a * b, axis=1)"},
    {REAL, "x = where(a > 0.9, nan, a); argmax(x, axis=0) + 1000 * argmin(x, axis=0)"},
    {REAL, "1 / max(a * 0, axis=1) + 1 / min(-a * 0, axis=1)"}, /* zeros of either sign */
    {ANY, "roll(a, 1, 0) + roll(a, -1, 1) * roll(b, (2, 1), (0, 1)) - a"},
    {ANY, "g = pad(a, 2, mode='reflect'); g[:-4, 2:-2] + g[4:, 1:-3] * g[2:-2, 4:]"},
    {ANY, "g = pad(a, 1); sum(b * (g[:-2, 1:-1] + g[1:-1, 2:])) + sum(a)"},
    {ANY, "a[1:-1, :-2] + a[1:-1, 2:] - a[:-2, 1:-1] * a[2:, 1:-1]"},
    {ANY, "stack([a * b, roll(a + b, 1, 1), a - r])"},
    {ANY, "take(a, int32(abs(r) * 7), axis=1, mode='wrap') * b"},
    {INEXACT, "d = a[:, None, :3] - b[:, :3]; sum(d * sum(d * d, axis=2)[:, :, None], axis=1)"},
    {REAL, "sum(a * standard_normal(a.shape, dtype=$, seed=3), axis=1) + max(a, axis=1)"},
    {REAL, "roll(random(a.shape, dtype=$, seed=4), 1, 1) * a"},
    {ANY, "roll(a, 1, 1) * $((arange(a.shape[1]) + 2**40) % 7)"}, /* needs long indices */
};

static const struct type {
    int kind;
    const char *name;
} types[] = {{REAL, "float32"},      {REAL, "float16"},  {REAL, "float64"},
             {COMPLEX, "complex64"}, {INTEGER, "int8"},  {REAL, "float32"},
             {REAL, "bfloat16"},     {INTEGER, "int64"}, {COMPLEX, "complex128"}};

static const int shapes[][2] = {{300, 5}, {64, 512}, {37, 1001}, {1024, 24}, {6, 4100}, {260, 260}};

static ag_array *make_input(ag_queue *queue, const struct type *type, int rows, int columns,
                            int salt)
{
    char text[256];
    snprintf(text, sizeof text,
             "i = arange(%d) + %d; x = (i * i %% 1009 - 504) / 499; %s(%s).reshape(%d, %d)",
             rows * columns, salt, type->name,
             type->kind == INTEGER   ? "x * 99"
             : type->kind == COMPLEX ? "x + 1j * x * x"
                                     : "x",
             rows, columns);
    return evaluate(queue, text);
}

/* Puts the type's name in the place of $. */
static void write_program(char *text, const char *program, const struct type *type)
{
    text += sprintf(text, "r = b[1]; ");
    for (; *program; program++)
        text += *program == '$' ? sprintf(text, "%s", type->name) : sprintf(text, "%c", *program);
}

/* Says whether some of it ran as a fused kernel. */
static bool check_program(subject *s, uint64_t seed)
{
    const struct program *program = &programs[seed % ARRAY_LENGTH(programs)];
    const struct type *type;
    uint64_t choice = seed;
    do {
        choice = hash_word(hash_word(choice, 1), 2);
        type = &types[choice % ARRAY_LENGTH(types)];
    } while (!(type->kind & program->kinds));
    const int *shape = shapes[(choice >> 32) % ARRAY_LENGTH(shapes)];
    char text[256];
    write_program(text, program->text, type);
    printf("# seed %d: %s (%d, %d): %s\n", (int)seed, type->name, shape[0], shape[1], text);
    fflush(stdout);

    s->disguise->has_compiler = true;
    ag_array *a = make_input(s->queue, type, shape[0], shape[1], 0);
    ag_array *b = make_input(s->queue, type, shape[0], shape[1], 77), *results[2] = {NULL, NULL};
    s->disguise->fused_runs = 0;
    for (int as_bytecode = 0; as_bytecode <= 1; as_bytecode++) {
        s->disguise->has_compiler = !as_bytecode;
        assert_ok(ag_eval(s->queue, text, AG_ARGS(AG_ARRAY("a", a), AG_ARRAY("b", b)),
                          &results[as_bytecode]));
    }
    assert_same_bits(results[1], results[0], text);
    ag_array *arrays[] = {a, b, results[0], results[1]};
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++)
        ag_array_release(arrays[i]);
    return s->disguise->fused_runs > 0;
}

START_TEST(seeded_programs)
{
    int first, count, fused = 0;
    read_seeds(ARRAY_LENGTH(programs), &first, &count);
    subject s;
    open_subject(&s, AG_COMPILE_EAGER);
    for (int seed = first; seed < first + count; seed++)
        fused += check_program(&s, seed);
    ck_assert_int_gt(4 * fused, 3 * count);
    ag_queue_release(s.queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("fused bits", &tests);
    tcase_add_test(tests, seeded_programs);
    return suite;
}
