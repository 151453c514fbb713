/* AMD's and Intel's matrix units are used from their documents alone, so each device first shows
 * that they give a known answer. */
#include "units.h"

#include "plugins/common/operands.h"

#include <stdlib.h>

enum { SIDE = 128, DEPTH = 80 };
typedef enum verdict { UNCHECKED, RIGHT, WRONG } verdict;

typedef struct problem {
    uint16_t a[SIDE][DEPTH], b[DEPTH][SIDE], c[SIDE][SIDE];
} problem;

/* The bits of a whole number that the type holds. */
static uint16_t encode(ag_dtype dtype, int value)
{
    ag_scalar wide = {.f32 = {(float)abs(value)}};
    uint32_t bits = (uint32_t)wide.bits[0];
    uint32_t size = dtype == AG_BF16 || value == 0 ? bits >> 16 : (bits >> 13) - (112 << 10);
    return (uint16_t)(size | (value < 0) << 15);
}

/* -1, 0 or 1, with no pattern that a wrong layout could keep. */
static int draw_factor(uint32_t line, uint32_t k)
{
    uint32_t mixed = (line * DEPTH + k + 1) * 0x9e3779b1U;
    return (int)((mixed ^ mixed >> 15) * 0x85ebca6bU >> 16) % 3 - 1;
}

/* In float16 the first term of each sum is 2^-15 times 2^15, which fails a unit that takes
 * subnormal numbers for zeros. */
static void pose_problem(ag_dtype dtype, problem *p)
{
    for (int i = 0; i < SIDE; i++) {
        p->a[i][0] = dtype == AG_F16 ? 0x0200 : encode(dtype, 1);
        p->b[0][i] = dtype == AG_F16 ? 0x7800 : encode(dtype, 1);
        for (int k = 1; k < DEPTH; k++) {
            p->a[i][k] = encode(dtype, draw_factor(i, k));
            p->b[k][i] = encode(dtype, draw_factor(SIDE + i, k));
        }
        for (int j = 0; j < SIDE; j++) {
            int sum = 1;
            for (int k = 1; k < DEPTH; k++)
                sum += draw_factor(i, k) * draw_factor(SIDE + j, k);
            p->c[i][j] = encode(dtype, sum);
        }
    }
}

/* Subtracts the answer from the product, on the device, and looks for zeros. */
static ag_status solve_problem(ag_context *context, const units_form *form, problem *p,
                               void *buffer, verdict *found)
{
    ag_matmul_job job = {
        .size = sizeof job,
        .m = SIDE,
        .n = SIDE,
        .k = DEPTH,
        .a = {.at = {buffer, offsetof(problem, a)}, .dtype = form->dtype, .strides = {DEPTH, 1}},
        .b = {.at = {buffer, offsetof(problem, b)}, .dtype = form->dtype, .strides = {SIDE, 1}},
        .c = {.at = {buffer, offsetof(problem, c)}, .dtype = form->dtype, .strides = {SIDE, 1}},
        .alpha = {.f32 = {1}},
        .beta = {.f32 = {-1}},
        .reads_c = true,
    };
    pose_problem(form->dtype, p);
    TRY(core->upload(context, &job.a.at, p, sizeof *p));
    TRY(units_multiply_with(context, form, &job, NULL));
    TRY(core->download(context, p->c, &job.c.at, sizeof p->c));
    *found = RIGHT;
    for (int i = 0; i < SIDE * SIDE; i++)
        if (p->c[i / SIDE][i % SIDE] != 0)
            *found = WRONG;
    return AG_OK;
}

/* A module that the device's compiler refuses is as good as a wrong one. */
static ag_status find_verdict(ag_context *context, const units_form *form, verdict *found)
{
    void *kernel;
    module_recipe recipe = units_recipe(form);
    ag_status status = core->kernel_find(context, &recipe, "matmul_units", &kernel);
    *found = WRONG;
    if (status != AG_OK)
        return status == AG_ERR_COMPILE ? AG_OK : status;

    ag_scratch *scratch;
    TRY(host->scratch_acquire(context, sizeof(problem), &scratch));
    problem *p = malloc(sizeof *p);
    status = p ? solve_problem(context, form, p, scratch->buffer, found) : FAIL_NO_MEMORY();
    free(p);
    host->scratch_release(context, scratch);
    return status;
}

/* Queues that race here each find the same. */
ag_status units_check(ag_context *context, const units_form *form)
{
    _Atomic uint8_t *known = &core->device_state(context)->unit_verdicts[form->dtype == AG_BF16];
    if (*known == UNCHECKED) {
        verdict found;
        TRY(find_verdict(context, form, &found));
        *known = found;
        core->explain(context, NULL);
        if (found == WRONG)
            host->log(AG_LOG_INFO, "the matrix units failed their check, so products do without");
    }
    return *known == RIGHT ? AG_OK : AG_DECLINED;
}
