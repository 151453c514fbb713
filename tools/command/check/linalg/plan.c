/* Small sizes get every type and every specimen. Larger ones share them out, because the slowest
 * devices under test emulate every thread. */
#include "plan.h"

enum { TYPE_COUNT = 4 };

static const ag_dtype types[TYPE_COUNT] = {AG_F32, AG_C128, AG_F64, AG_C64};

typedef struct plan {
    checker *c;
    const routine *routine;
    int turn; /* moves on with each trial, and picks its variant and its first specimen */
} plan;

static bool has(const plan *p, enum trait trait)
{
    return p->routine->traits & trait;
}

static int variant_count(const routine *r)
{
    int count = 1;
    while (count < MAX_VARIANTS && r->variants[count])
        count++;
    return count;
}

/* Fills in the routine, and what the trial leaves at zero of n and the sides. */
static trial completed(plan *p, trial t)
{
    static const int64_t sides[] = {3, 1, 18, 2, 5};
    t.routine = p->routine;
    t.n = t.n && has(p, RECTANGULAR) ? t.n : t.m;
    t.sides = t.sides ? t.sides : has(p, COMPOSED) ? 3 : sides[p->turn % ARRAY_LENGTH(sides)];
    t.variant = (p->turn + p->turn / TYPE_COUNT) % variant_count(p->routine);
    p->turn++;
    return t;
}

#define TRIAL(type, ...) completed(p, (trial){.dtype = type, .m = __VA_ARGS__})
#define RUN(type, ...) run_trial(p->c, TRIAL(type, __VA_ARGS__, .out = &DENSE))
#define WHOLE_FAMILY .batch = EXTENTS(p->routine->family->count)
#define SOME(count) .batch = EXTENTS(count), .first = p->turn * (count)

static void small_batches(plan *p)
{
    static const int64_t orders[] = {1, 2, 3, 4, 5, 8, 16, 17};
    for (size_t i = 0; i < ARRAY_LENGTH(orders); i++)
        for (int type = 0; type < TYPE_COUNT; type++)
            RUN(types[type], orders[i], WHOLE_FAMILY);
    for (int i = 0; i < 2 * TYPE_COUNT; i++)
        RUN(types[i % TYPE_COUNT], 32 + i / TYPE_COUNT, SOME(2));
    RUN(AG_F32, 3, .batch = EXTENTS(7, 43));
    RUN(AG_F32, 7, .batch = EXTENTS(70));
}

static void single_matrices(plan *p)
{
    int kinds = p->routine->family->count;
    for (int i = 0; i < TYPE_COUNT; i++)
        RUN(types[i], 1 + 5 * i, .first = i);
    for (int i = 0; i < kinds; i++)
        RUN(types[(i + i / TYPE_COUNT) % TYPE_COUNT], i < TYPE_COUNT ? 64 + i % 2 : 65, .first = i);
    if (!p->routine->largest)
        return;
    RUN(AG_F32, p->routine->largest, .sides = 35);
    RUN(AG_C128, p->routine->largest / 2 + 1, .first = 1);
}

static void rectangles(plan *p)
{
    static const int64_t shapes[][2] = {{4, 1},   {3, 2},   {5, 3},   {17, 8},
                                        {33, 16}, {70, 20}, {65, 40}, {300, 5}};
    for (size_t i = 0; i < ARRAY_LENGTH(shapes); i++) {
        int64_t more = shapes[i][0], fewer = shapes[i][1];
        int count = more < 20 ? p->routine->family->count : 2;
        RUN(types[i % TYPE_COUNT], more, fewer, SOME(count));
        RUN(types[(i + 1) % TYPE_COUNT], fewer, more, SOME(count));
    }
    int64_t large = p->routine->largest;
    if (large) {
        RUN(AG_F64, large, large / 4 + 2, .first = 0);
        RUN(AG_C64, large / 4 + 2, large / 2, .first = 1);
    }
}

static void empties(plan *p)
{
    RUN(AG_F32, 3, .batch = EXTENTS(0));
    if (has(p, NO_EMPTY))
        return;
    RUN(AG_F32, 0, .batch = EXTENTS(2));
    for (int i = 0; has(p, RECTANGULAR) && i < 4; i++) {
        trial t = TRIAL(AG_F32, 3, .batch = EXTENTS(2), .out = &DENSE);
        *(i < 2 ? &t.m : &t.n) = 0;
        run_trial(p->c, t);
    }
    if (has(p, TAKES_B)) {
        trial t = TRIAL(AG_F32, 3, .batch = EXTENTS(2));
        t.sides = 0;
        run_trial(p->c, t);
    }
}

static void layouts(plan *p)
{
    const layout *all[] = {&SHIFTED, &PADDED_TRANSPOSED, &STRIDED, &FLIPPED};
    for (size_t i = 0; i < ARRAY_LENGTH(all); i++) {
        run_trial(p->c, TRIAL(AG_F32, 4, SOME(3), .in = all[i], .out = i % 2 ? all[i] : all[0]));
        run_trial(p->c, TRIAL(i == 1 ? AG_C64 : AG_F32, 37, 35, .in = all[i]));
    }
    run_trial(p->c, TRIAL(AG_F32, 5, .batch = EXTENTS(2, 3), .in = &FORTRAN));
    RUN(AG_F32, 4, SOME(3), .overwrites = true);
    RUN(AG_C64, 35, .overwrites = true);
}

static void broadcasts(plan *p)
{
    static const extents none = {0}, three = EXTENTS(3);
    RUN(AG_F32, 5, .sides = NO_AXIS, .b_batch = &none);
    RUN(AG_F32, 5, .batch = EXTENTS(2, 1), .b_batch = &three);
    if (has(p, COMPOSED))
        return;
    RUN(AG_F32, 3, .batch = EXTENTS(3), .sides = NO_AXIS, .b_batch = &none);
    RUN(AG_F32, 36, .batch = EXTENTS(2), .b_batch = &none);
    RUN(AG_F32, 36, .b_batch = &three);
    RUN(AG_F32, 4, .sides = 300);
}

static void flaws(plan *p, flaw kind)
{
    RUN(AG_F32, 3, .batch = EXTENTS(17), .flaw = kind);
    if (!has(p, NO_INFO))
        run_trial(p->c, TRIAL(AG_F32, 3, .batch = EXTENTS(17), .flaw = kind, .omits_info = true));
    if (has(p, COMPOSED))
        return;
    RUN(AG_C128, 2, .batch = EXTENTS(5), .flaw = kind);
    RUN(AG_C64, 12, 9, .batch = EXTENTS(5), .flaw = kind);
    RUN(AG_F64, 20, .batch = EXTENTS(4), .flaw = kind);
    RUN(AG_F32, 67, .batch = EXTENTS(2), .flaw = kind);
    RUN(AG_C64, 40, .flaw = kind);
    if (!has(p, NEEDS_PIVOTS))
        return;
    /* Enough work for the specialised kernels: in one block, and in two. */
    RUN(AG_F32, 50, .batch = EXTENTS(17), .flaw = kind);
    RUN(AG_F32, 131, .batch = EXTENTS(2), .flaw = kind);
}

/* Each variant once, and each type once. */
static void few_cases(plan *p)
{
    for (int variant = 0; variant < variant_count(p->routine); variant++) {
        trial t = TRIAL(AG_F32, 5, variant % 2 ? 7 : 3, WHOLE_FAMILY, .out = &DENSE);
        t.variant = variant;
        run_trial(p->c, t);
    }
    static const int64_t shapes[][2] = {{18, 18}, {17, 9}, {33, 20}, {8, 17}};
    for (int i = 0; i < TYPE_COUNT; i++) {
        trial t = TRIAL(types[i], shapes[i][0], shapes[i][1], WHOLE_FAMILY, .out = &DENSE);
        t.variant = 0;
        run_trial(p->c, t);
    }
    if (p->routine->largest)
        RUN(AG_F32, p->routine->largest, p->routine->largest / 2, .batch = EXTENTS(2));
}

void try_routine(checker *c, const routine *r)
{
    plan *p = &(plan){c, r, 0};
    if (c->quick && has(p, COMPOSED) && !has(p, ALWAYS_TRIED))
        return;
    run_trial(c, TRIAL(AG_F32, 6, 4, SOME(3), .omits_info = true));
    if (c->quick) {
        if (r->largest)
            RUN(AG_F32, 35, 34, .first = 0);
        return;
    }
    if (has(p, COMPOSED)) {
        few_cases(p);
    } else {
        small_batches(p);
        single_matrices(p);
        if (has(p, RECTANGULAR))
            rectangles(p);
        layouts(p);
    }
    empties(p);
    if (has(p, TAKES_B))
        broadcasts(p);
    if (!has(p, NO_FLAWS))
        flaws(p, NOT_FINITE);
    if (has(p, NEEDS_PIVOTS))
        flaws(p, ZERO_COLUMN);
}
