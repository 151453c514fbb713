#include "sweep.h"

#include <string.h>

struct sweep {
    checker *c;
    ag_dtype dtype;
    int count;
    const char *formulas[MAX_FORMULAS];
    const void *rows[MAX_FORMULAS];
    int64_t size, capacity;
    struct sample {
        value x, y;
        int formula;
    } * samples;
};

/* A balanced tree on the bits of k needs far fewer numbers than a chain of comparisons. */
static const char *join_by_bits(checker *c, int count, const char *const *formulas)
{
    if (count <= 1)
        return formulas[0];
    int half = 1;
    while (2 * half < count)
        half *= 2;
    return format_text(c, "where(has%d, %s, %s)", half,
                       join_by_bits(c, count - half, formulas + half),
                       join_by_bits(c, half, formulas));
}

const char *join_formulas(checker *c, int count, const char *const *formulas)
{
    const char *bits = "";
    for (int bit = 1; bit < count; bit *= 2)
        bits = format_text(c, "%shas%d = (k & %d) != 0; ", bits, bit, bit);
    return format_text(c, "%s%s", bits, join_by_bits(c, count, formulas));
}

sweep *begin_sweep(checker *c, ag_dtype dtype, sample_set set)
{
    static const char *const names[] = {"a few values", "special values", "random values"};
    if (!begin_case(c, dtype, "%s", names[set]))
        return NULL;
    sweep *s = allocate(c, 1, sizeof *s);
    *s = (sweep){.c = c, .dtype = dtype};
    return s;
}

bool add_formula(sweep *s, const char *formula, const void *row)
{
    s->formulas[s->count] = formula;
    s->rows[s->count++] = row;
    return strstr(formula, " y") != NULL;
}

static value as_argument(const sweep *s, value v)
{
    v = rounded(s->dtype, v);
    if (!flushes_subnormals(s->c, s->dtype))
        return v;
    real re = creall(v), im = cimagl(v), least = least_normal(s->dtype);
    return make_value(fabsl(re) < least ? 0 * re : re, fabsl(im) < least ? 0 * im : im);
}

void add_sample(sweep *s, value x, value y)
{
    if (s->size == s->capacity) {
        s->capacity = 2 * s->capacity + 1024;
        struct sample *grown = allocate(s->c, s->capacity, sizeof *grown);
        s->samples = s->size ? memcpy(grown, s->samples, s->size * sizeof *grown) : grown;
    }
    s->samples[s->size++] = (struct sample){as_argument(s, x), as_argument(s, y), s->count - 1};
}

static const value *evaluate_samples(const sweep *s)
{
    checker *c = s->c;
    tensor *k = new_tensor(c, AG_U8, 1, &s->size), *out = new_tensor(c, s->dtype, 1, &s->size);
    tensor *x = tensor_like(c, out), *y = tensor_like(c, out);
    for (int64_t i = 0; i < s->size; i++) {
        k->values[i] = s->samples[i].formula;
        x->values[i] = s->samples[i].x;
        y->values[i] = s->samples[i].y;
    }
    place(c, k, &DENSE);
    place(c, x, &DENSE);
    place(c, y, &DENSE);
    expect_ok(c, ag_eval(c->queue, join_formulas(c, s->count, s->formulas),
                         AG_ARGS(AG_ARRAY("k", k->array), AG_ARRAY("x", x->array),
                                 AG_ARRAY("y", y->array)),
                         result(c, out, &DENSE)));
    return fetch(c, out);
}

void run_sweep(sweep *s, judge_fn *judge)
{
    const value *got = evaluate_samples(s);
    for (int64_t i = 0; got && i < s->size; i++) {
        const struct sample *at = &s->samples[i];
        if (i == 0 || at->formula != at[-1].formula)
            begin_part(s->c, s->formulas[at->formula]);
        verdict v = judge(s->c, s->rows[at->formula], s->dtype, at->x, at->y, got[i]);
        if (!is_within(s->c, v.error, v.limit, "ULP"))
            expect(s->c, false, "x = %s, y = %s gives %s, not %s (%.3g ULP, limit %g)",
                   show(s->dtype, at->x).text, show(s->dtype, at->y).text,
                   show(s->dtype, got[i]).text, show(s->dtype, rounded(s->dtype, v.exact)).text,
                   v.error, v.limit);
    }
}

void sweep_types(checker *c, int count, const ag_dtype *dtypes,
                 void (*run)(checker *c, ag_dtype dtype, sample_set set))
{
    run(c, dtypes[0], SAMPLES_FEW);
    for (int i = 0; i < count && !c->quick; i++) {
        run(c, dtypes[i], SAMPLES_SPECIAL);
        run(c, dtypes[i], SAMPLES_RANDOM);
    }
}

real special_real(ag_dtype dtype, int which)
{
    real eps = epsilon(dtype), top = largest(dtype), least = least_normal(dtype);
    /* clang-format off */
    const real specials[SPECIAL_REALS] = {
        0, -0.0L, 1, -1, INFINITY, -INFINITY, NAN, 0.5L, -2,
        top, -top, least * eps, -least * eps, least, -0.5L, 2, 3, -3, 1.5L, 2.5L, -2.5L, 0.1L,
        1 + eps, 1 - eps / 2, eps / 2 - 1, 0.5L - eps / 4, 1 / eps + 1, PI / 2,
        logl(top) * (1 - eps), logl(top) + 0.5L, logl(least) - 2, 2 * sqrtl(top), sqrtl(least) / 2,
    };
    /* clang-format on */
    return specials[which];
}

real random_real(checker *c, ag_dtype dtype)
{
    const type_facts *facts = facts_of(dtype);
    real sign = random_below(c, 2) ? 1 : -1;
    switch (random_below(c, 8)) {
    case 0:
        return sign * exp2l(random_between(c, 3 - facts->exponent - facts->digits,
                                           facts->exponent - 0.01L));
    case 1:
        return sign * exp2l(random_between(c, -facts->digits, facts->digits));
    case 2:
        return sign + random_between(c, -1, 1) * exp2l(random_between(c, -facts->digits, 0));
    case 3:
        return sign * random_between(c, 0, facts->exponent);
    case 4:
        return sign * (real)random_below(c, 20) / 2;
    case 5:
        return sign * random_between(c, 0, 10);
    default:
        return sign * random_between(c, 0, 1);
    }
}
