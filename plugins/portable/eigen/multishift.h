/* The host's part in the QR iteration on a large matrix, for the type ELEMENT, as the host_steps
 * named HOST_STEPS. It follows Braman, Byers and Mathias: each round deflates what has converged in
 * a window at the bottom, and chases a chain of small bulges with that window's other eigenvalues
 * as their shifts. */
#include "windows.h"

#include <float.h>
#include <stdlib.h>

#define AG_ON_HOST 1
#include "plugins/portable/kernels/dialect.h"
#include "plugins/portable/kernels/eigen/eigen_francis.h"

enum {
    DEFLATION_WINDOW = 64,
    MAX_BULGES = 16, /* a chain fills half of a window */
    BULGE_SPACING = 3,
    ENOUGH_DEFLATED = 8,      /* to look for more before a sweep */
    ROUNDS_TO_ODD_SHIFTS = 6, /* counts of rounds with no deflation */
    ROUNDS_TO_ROUGH_LIMITS = 20,
    ROUNDS_TO_FAILURE = 100,
};

typedef struct iteration {
    const schur_form *form;
    split_limits limits;
    i32 top, end; /* the rows of the block being worked on */
    i32 idle_rounds;
    bool has_failed;
    bool *is_cut;  /* for each row, whether its element left of the diagonal counts as zero */
    block *blocks; /* room for those along the diagonal */
    ELEMENT *data; /* for schur_form_transform */
    i32 first;     /* the window's first row */
    francis window;
    value_pair shifts[MAX_BULGES];
    i32 bulges;
} iteration;

/* Finds the top of the block that ends at it->end. */
static ag_status find_block(iteration *it)
{
    i32 first = it->end - 1;
    while (!it->is_cut[first])
        first--;
    it->top = first;
    if (it->end - first <= MAX_WINDOW - 1)
        return AG_OK;

    matrices blocks = matrices_block(it->form->h, first, first, 2, 2);
    blocks.batch = it->end - first - 1;
    blocks.operand.strides[0] = blocks.operand.strides[1] + 1;
    TRY(schur_form_fetch(it->form, it->blocks, blocks));
    split_limits within =
        it->idle_rounds < ROUNDS_TO_ROUGH_LIMITS ? it->limits : rough_limits(it->limits);
    for (i32 k = first + 1; k < it->end; k++) {
        it->is_cut[k] = is_split(it->blocks[k - 1 - first], within);
        if (it->is_cut[k])
            it->top = k;
    }
    return AG_OK;
}

static ag_status open_window(iteration *it, i32 first, i32 end)
{
    i32 n = end - first;
    TRY(schur_form_fetch(it->form, it->data, matrices_block(it->form->h, first, first, n, n)));
    grid h = {it->data, n, 1}, u = {it->data + n * n, 1, n};
    for (i32 j = 0; j < n; j++) {
        for (i32 i = 0; i < n; i++)
            AT(u, i, j) = from_real(i == j ? 1 : 0);
        if (j > 0 && it->is_cut[first + j])
            AT(h, j, j - 1) = from_real(0);
    }
    it->first = first;
    it->window = (francis){h, u, n, it->top - first, it->end - first, 1, it->limits};
    return AG_OK;
}

static ag_status close_window(iteration *it)
{
    i32 n = it->window.n;
    for (i32 i = 0; i < n * n; i++)
        it->data[2 * n * n + i] = conjugated(it->data[n * n + i]);
    return schur_form_transform(it->form, it->first, n, it->top, it->end, it->data);
}

/* Takes shifts from the window's Schur form, from row `end` up to row 1. */
static void take_shifts(iteration *it, i32 end)
{
    const francis *f = &it->window;
    bool has_single = false;
    COMPLEX single = {0, 0};
    it->bulges = 0;
    for (i32 k = end - 1; k > 0 && it->bulges < MAX_BULGES; k--) {
        COMPLEX value = schur_value(f->h, f->n, k);
        if (starts_pair(f->h, f->n, k - 1)) {
            it->shifts[it->bulges++] = (value_pair){value, complex_conjugate(value)};
            k--;
            continue;
        }
        if (has_single)
            it->shifts[it->bulges++] = (value_pair){single, value};
        single = value;
        has_single = !has_single;
    }
}

static void take_odd_shifts(iteration *it)
{
    for (it->bulges = 0; it->bulges < MAX_BULGES; it->bulges++)
        it->shifts[it->bulges] = odd_shifts(it->window.h, it->window.n - 1 - 2 * it->bulges);
}

/* The window is in Schur form from row 1 on, and its first column is the spike that joins it to the
 * rows above. Clears the spike from the bottom up while it is negligible, and returns where that
 * ends. */
static i32 trim_spike(const iteration *it)
{
    const francis *f = &it->window;
    i32 end = f->n;
    while (end > 1) {
        i32 k = end - 1 - starts_pair(f->h, f->n, end - 2);
        REAL size = complex_size(schur_value(f->h, f->n, k));
        REAL spike = greater(pivot_size(AT(f->h, k, 0)), pivot_size(AT(f->h, end - 1, 0)));
        if (spike > greater(f->limits.tiny, f->limits.epsilon * size))
            break;
        AT(f->h, k, 0) = AT(f->h, end - 1, 0) = from_real(0);
        end = k;
    }
    return end;
}

/* Leaves shifts for the rest of the block, and counts the rows that it took off its end. */
static ag_status deflate_early(iteration *it, i32 *deflated)
{
    TRY(open_window(it, it->end - DEFLATION_WINDOW, it->end));
    francis *f = &it->window;
    bool uses_odd_shifts = (it->idle_rounds + 1) % ROUNDS_TO_ODD_SHIFTS == 0;
    if (uses_odd_shifts)
        take_odd_shifts(it);
    ELEMENT joint = AT(f->h, 1, 0);
    AT(f->h, 1, 0) = from_real(0);
    it->has_failed = !make_schur(f, 1);
    for (i32 i = 1; i < f->n; i++)
        AT(f->h, i, 0) = times(joint, conjugated(AT(f->z, 1, i)));

    i32 end = trim_spike(it);
    if (!uses_odd_shifts)
        take_shifts(it, end);
    *deflated = f->n - end;
    if (*deflated == 0)
        return AG_OK;
    make_hessenberg(f, end);
    TRY(close_window(it));
    it->end -= *deflated;
    return AG_OK;
}

/* Each window holds the chain, and every bulge goes as far as the window and the one before let it.
 */
static ag_status sweep(iteration *it)
{
    i32 places[MAX_BULGES], last = it->bulges - 1;
    for (i32 b = 0; b < MAX_BULGES; b++)
        places[b] = it->top;
    while (last >= 0 && places[last] < it->end - 1) {
        i32 first = (i32)max_i64(places[last] - 1, it->top);
        i32 end = lesser_index(first + MAX_WINDOW, it->end);
        TRY(open_window(it, first, end));
        for (i32 b = 0; b <= last; b++) {
            i32 goal = end == it->end ? end - 1 : end - (b + 1) * BULGE_SPACING;
            chase_bulge(&it->window, it->shifts[b], places[b] - first, goal - first);
            places[b] = goal;
        }
        TRY(close_window(it));
    }
    return AG_OK;
}

/* The window starts a row early, to clear the element that cuts the block off. */
static ag_status finish_block(iteration *it)
{
    i32 first = it->top - (it->top > 0);
    TRY(open_window(it, first, it->end));
    it->has_failed = !make_schur(&it->window, it->top - first);
    TRY(close_window(it));
    it->end = it->top;
    it->idle_rounds = 0;
    return AG_OK;
}

static ag_status take_round(iteration *it)
{
    TRY(find_block(it));
    if (it->end - it->top < MAX_WINDOW)
        return finish_block(it);
    i32 deflated;
    TRY(deflate_early(it, &deflated));
    it->idle_rounds = deflated ? 0 : it->idle_rounds + 1;
    it->has_failed |= it->idle_rounds > ROUNDS_TO_FAILURE;
    return deflated >= ENOUGH_DEFLATED || it->has_failed ? AG_OK : sweep(it);
}

static ag_status iterate(const schur_form *form, schur_task *task)
{
    bool is_single = real_type_of(form->h.operand.dtype) == AG_F32;
    iteration it = {
        .form = form,
        .limits = is_single ? limits_of(FLT_EPSILON, FLT_MIN) : limits_of(DBL_EPSILON, DBL_MIN),
        .end = (i32)task->n,
        .is_cut = calloc(task->n, sizeof *it.is_cut),
        .blocks = malloc(task->n * sizeof *it.blocks),
        .data = malloc(sizeof *it.data * 3 * MAX_WINDOW * MAX_WINDOW),
    };
    ag_status status = it.is_cut && it.blocks && it.data ? AG_OK : FAIL_NO_MEMORY();
    if (status == AG_OK)
        it.is_cut[0] = true;
    while (status == AG_OK && it.end > 0 && !it.has_failed)
        status = take_round(&it);
    if (it.has_failed)
        task->status = AG_INFO_NO_CONVERGENCE;
    free(it.is_cut);
    free(it.blocks);
    free(it.data);
    return status;
}

static void prepare_on_host(void *matrix, balanced_row *rows, bool is_single, schur_task *task)
{
    grid a = {matrix, task->n, 1};
    REAL largest = largest_extent(a, (i32)task->n);
    task->status = size_is_finite(largest) ? AG_INFO_OK : AG_INFO_NOT_FINITE;
    if (task->status == AG_INFO_OK)
        task->exponent = prepare(a, (i32)task->n, largest, (balancing){rows, 1},
                                 (is_single ? FLT_MAX_EXP : DBL_MAX_EXP) - 1);
}

const host_steps HOST_STEPS = {prepare_on_host, iterate};
