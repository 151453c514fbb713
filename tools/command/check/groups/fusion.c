/* Expressions of several operations. */
#include "groups.h"

enum { SIZE = 2003 };

static tensor *input(checker *c, ag_dtype dtype)
{
    tensor *x = random_tensor(c, dtype, AG_SHAPE(SIZE));
    place(c, x, &DENSE);
    return x;
}

/* A long double would round a double's product twice. */
static real product_in(ag_dtype dtype, real a, real b)
{
    return dtype == AG_F64 ? (double)a * (double)b : creall(rounded(dtype, a * b));
}

/* With z near x * y, a fused multiply-add or a wider temporary changes nearly every result. */
static void rounds_each_step(checker *c, ag_dtype dtype)
{
    if (!begin_case(c, dtype, "x * y - z rounds the product"))
        return;
    tensor *x = input(c, dtype), *y = input(c, dtype), *z = tensor_like(c, x),
           *out = tensor_like(c, x);
    for (int64_t i = 0; i < SIZE; i++) {
        real product = product_in(dtype, creall(x->values[i]), creall(y->values[i]));
        z->values[i] = rounded(dtype, product * 1.25L);
        out->values[i] = product - creall(z->values[i]);
    }
    place(c, z, &DENSE);
    expect_ok(c, ag_eval(c->queue, "x * y - z",
                         AG_ARGS(AG_ARRAY("x", x->array), AG_ARRAY("y", y->array),
                                 AG_ARRAY("z", z->array)),
                         result(c, out, &DENSE)));
    expect_exact(c, out);
}

static void same_as_steps(checker *c)
{
    if (!begin_case(c, AG_F32, "exp(x) * y is the same fused, and allocates its result alone"))
        return;
    tensor *x = input(c, AG_F32), *y = input(c, AG_F32);
    tensor *fused = tensor_like(c, x), *stepped = tensor_like(c, x);
    ag_array **exponential = array_slot(c);
    expect_ok(c, ag_queue_trim(c->queue));
    uint64_t before = queue_usage(c).device_allocations;
    expect_ok(c, ag_eval(c->queue, "exp(x) * y",
                         AG_ARGS(AG_ARRAY("x", x->array), AG_ARRAY("y", y->array)),
                         result(c, fused, NULL)));
    expect(c, queue_usage(c).device_allocations <= before + 1, "it allocated a temporary");
    expect_ok(c, ag_exp(x->array, exponential));
    expect_ok(c, ag_multiply(*exponential, y->array, result(c, stepped, NULL)));
    expect_same(c, fused, stepped);
}

static void changing_number(checker *c)
{
    if (!begin_case(c, AG_F32, "a new number in x + k needs no new kernel"))
        return;
    tensor *x = input(c, AG_F32);
    uint64_t after_first = 0;
    for (int k = 0; k < 5; k++) {
        tensor *out = tensor_like(c, x);
        for (int64_t i = 0; i < SIZE; i++)
            out->values[i] += k;
        expect_ok(c, ag_eval(c->queue, "x + k", AG_ARGS(AG_ARRAY("x", x->array), AG_REAL("k", k)),
                             result(c, out, &DENSE)));
        expect_exact(c, out);
        after_first = k ? after_first : queue_usage(c).kernels_compiled;
    }
    /* Beside a pack, the one kernel may come from the background after the first call. */
    expect(c, queue_usage(c).kernels_compiled <= after_first + 1, "it compiled again");
}

static void long_expression(checker *c)
{
    enum { TERMS = 20 };
    if (!begin_case(c, AG_I32, "an expression of more arrays than one kernel takes"))
        return;
    tensor *out = new_tensor(c, AG_I32, AG_SHAPE(SIZE));
    ag_arg args[TERMS];
    const char *text = "0";
    for (int term = 0; term < TERMS; term++) {
        tensor *x = input(c, AG_I32);
        args[term] = (ag_arg){.name = format_text(c, "x%d", term), .array = x->array};
        text = format_text(c, "(%s) * 3 + %s", text, args[term].name);
        for (int64_t i = 0; i < SIZE; i++)
            out->values[i] = rounded(AG_I32, out->values[i] * 3 + x->values[i]);
    }
    expect_ok(c, ag_eval(c->queue, text, TERMS, args, result(c, out, &DENSE)));
    expect_exact(c, out);
}

static void outputs_over_inputs(checker *c)
{
    if (!begin_case(c, AG_F32, "two results are written over each other's arguments"))
        return;
    tensor *x = input(c, AG_F32), *y = input(c, AG_F32);
    expect_ok(
        c, ag_eval_outputs(c->queue, "p = x * y; q = x + 1.0",
                           AG_ARGS(AG_ARRAY("x", x->array), AG_ARRAY("y", y->array)), NULL,
                           AG_OUTPUTS(AG_OUTPUT("p", overwrite(x)), AG_OUTPUT("q", overwrite(y)))));
    for (int64_t i = 0; i < SIZE; i++) {
        real old = creall(x->values[i]);
        x->values[i] = old * creall(y->values[i]);
        y->values[i] = old + 1;
    }
    expect_exact(c, x);
    expect_exact(c, y);
}

static void fused_reduction(checker *c, int64_t rows, int64_t columns)
{
    if (!begin_case(c, AG_F32, "sum((x - y)**2, axis=1) of %ld by %ld", (long)rows, (long)columns))
        return;
    tensor *x = random_tensor(c, AG_F32, AG_SHAPE(rows, columns));
    tensor *y = random_tensor(c, AG_F32, AG_SHAPE(columns)), *out = new_tensor(c, AG_F32, 1, &rows);
    for (int64_t i = 0; i < x->size; i++) {
        real difference = creall(x->values[i] - y->values[i % columns]);
        out->values[i / columns] += difference * difference;
    }
    place(c, x, &DENSE);
    place(c, y, &DENSE);
    expect_ok(c, ag_eval(c->queue, "sum((x - y)**2, axis=1)",
                         AG_ARGS(AG_ARRAY("x", x->array), AG_ARRAY("y", y->array)),
                         result(c, out, &DENSE)));
    expect_gauged(c, out, log2((double)columns));
}

void check_fusion(checker *c)
{
    rounds_each_step(c, AG_F32);
    fused_reduction(c, 5, 700);
    if (c->quick)
        return;
    rounds_each_step(c, AG_F64);
    rounds_each_step(c, AG_F16);
    rounds_each_step(c, AG_BF16);
    same_as_steps(c);
    changing_number(c);
    long_expression(c);
    outputs_over_inputs(c);
}
