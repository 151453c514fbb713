/* One kernel for each target casts from every source. */
#include "groups.h"
#include "tools/command/check/sweep.h"

enum { POWERS = 66, NEAR_EACH = 6, TIES = 120, RANDOMS = 200 };
enum { SAMPLES = SPECIAL_REALS + POWERS * NEAR_EACH + TIES + RANDOMS, QUICK_SAMPLES = 16 };

/* At or one step from the middle of two neighbours in the target, where rounding twice shows. */
static real near_tie(checker *c, ag_dtype from, ag_dtype to)
{
    real scale = is_inexact(from) ? random_between(c, -26, 16)
                                  : random_between(c, 0, facts_of(from)->digits);
    real below = creall(rounded(to, exp2l(scale))), tie = below + spacing(to, below) / 2;
    if (isinf(below))
        return largest(to) + spacing(to, largest(to)) / 2;
    return tie + (real)(random_below(c, 3) - 1) * (is_inexact(from) ? spacing(from, tie) : 1);
}

static real sample(checker *c, ag_dtype from, ag_dtype to, int i)
{
    static const real offsets[NEAR_EACH / 2] = {0, -1, -0.5L};
    if (i < SPECIAL_REALS && is_inexact(from))
        return special_real(from, i);
    i -= SPECIAL_REALS;
    if (i >= 0 && i < POWERS * NEAR_EACH)
        return (ldexpl(1, i / NEAR_EACH) + offsets[i % NEAR_EACH / 2]) * (i % 2 ? -1 : 1);
    if (i >= 0 && i < POWERS * NEAR_EACH + TIES && is_inexact(to))
        return near_tie(c, from, to);
    return is_inexact(from) ? random_real(c, from) : (real)(random_bits(c) >> random_below(c, 64));
}

static value cast(ag_dtype from, ag_dtype to, value v)
{
    if (to == AG_BOOL || is_inexact(to) || !is_inexact(from))
        return v;
    return isnan(creall(v)) ? 0 : fminl(fmaxl(truncl(creall(v)), lowest(to)), largest(to));
}

static value source_value(checker *c, ag_dtype from, ag_dtype to, int i)
{
    real re = sample(c, from, to, i), im = i % 2 ? sample(c, from, to, i / 2) : 0;
    if (flushes_subnormals(c, from) && fminl(fabsl(re), im ? fabsl(im) : 1) < least_normal(from))
        return 0;
    return rounded(from, make_value(re, is_complex(from) ? im : 0));
}

static void judge_casts(checker *c, const tensor *from, const tensor *out, const value *got,
                        int64_t first, int64_t count)
{
    for (int64_t i = first; i < first + count; i++) {
        value exact = cast(from->dtype, out->dtype, from->values[i]);
        expect(c, is_within(c, ulp_error(c, out->dtype, got[i], exact), 0, "ULP"),
               "%s gives %s, not %s", show(from->dtype, from->values[i]).text,
               show(out->dtype, got[i]).text, show(out->dtype, rounded(out->dtype, exact)).text);
    }
}

static void casts_to(checker *c, ag_dtype to, int samples)
{
    if (!begin_case(c, to, "from every other type, %d values", samples))
        return;
    ag_dtype types[AG_C128];
    int count = 0;
    for (EACH_TYPE(from))
        if (from != to && device_has(c, from))
            types[count++] = from;

    tensor *k = new_tensor(c, AG_U8, AG_SHAPE(count * samples)), *sources[AG_C128];
    const char *formulas[AG_C128];
    ag_arg args[AG_C128 + 1];
    for (int s = 0; s < count; s++) {
        sources[s] = new_tensor(c, types[s], 1, &k->size);
        for (int i = 0; i < samples; i++) {
            k->values[s * samples + i] = s;
            sources[s]->values[s * samples + i] = source_value(c, types[s], to, i);
        }
        args[s] = (ag_arg){.name = format_text(c, "some_%s", ag_dtype_name(types[s])),
                           .array = place(c, sources[s], &DENSE)};
        formulas[s] = format_text(c, "astype(%s, %s)", args[s].name, ag_dtype_name(to));
    }
    args[count] = (ag_arg){.name = "k", .array = place(c, k, &DENSE)};

    tensor *out = new_tensor(c, to, 1, &k->size);
    expect_ok(c, ag_eval(c->queue, join_formulas(c, count, formulas), count + 1, args,
                         result(c, out, &DENSE)));
    const value *got = fetch(c, out);
    for (int s = 0; got && s < count; s++) {
        begin_part(c, formulas[s]);
        judge_casts(c, sources[s], out, got, s * samples, samples);
    }
}

void check_casts(checker *c)
{
    casts_to(c, AG_F16, QUICK_SAMPLES);
    if (c->quick)
        return;
    for (EACH_TYPE(to))
        casts_to(c, to, SAMPLES);
}
