/* Placing, filling and uploading a plan's tables. */
#include "tables.h"

#include "plugins/portable/launch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CIRCLE_ENTRIES = 256, HOST_COSINE_ENTRIES = 1 << 15, TABLE_ALIGNMENT = 16 };

/* The host's copy. */
typedef struct tables {
    ag_dtype dtype;
    void *data;
} tables;

static void set_entry(const tables *t, int64_t index, double re, double im)
{
    if (t->dtype == AG_C64) {
        ((float *)t->data)[2 * index] = (float)re;
        ((float *)t->data)[2 * index + 1] = (float)im;
    } else {
        ((double *)t->data)[2 * index] = re;
        ((double *)t->data)[2 * index + 1] = im;
    }
}

/* exp(-2 pi i k / order). Whole quarter turns are taken out first, and so are exact. */
static void set_root(const tables *t, int64_t index, int64_t k, int64_t order)
{
    int64_t quarters = (4 * k + order / 2) / order;
    long double angle = M_PI_2l * (long double)(4 * k - quarters * order) / (long double)order;
    double re = t->dtype == AG_C64 ? cos((double)angle) : (double)cosl(angle);
    double im = t->dtype == AG_C64 ? -sin((double)angle) : (double)-sinl(angle);
    const double turned[] = {re, im, -re, -im};
    set_entry(t, index, turned[quarters % 4], turned[(quarters + 1) % 4]);
}

static void fill_circle(const tables *t, fft_circle circle, int64_t order)
{
    if (order == 0)
        return;
    set_entry(t, circle.table - 1, (double)(2 * M_PIl / (long double)order), 0);
    for (int64_t i = 0; i << circle.shift < order; i++)
        set_root(t, circle.table + i, i << circle.shift, order);
}

/* On the way back, the radices come in reverse, and their twiddles follow the others. */
static void fill_twiddles(const tables *t, const planned_pass *pass, bool returning)
{
    int64_t done = 1, first = pass->twiddles + (returning ? pass->length : 0);
    for (int count = pass->radices.count, stage = 0; stage < count; stage++) {
        int64_t joined = done * pass->radices.radix[returning ? count - 1 - stage : stage];
        for (int64_t i = done; i < joined; i++)
            set_root(t, first + i, i / done * (i % done), joined);
        done = joined;
    }
}

/* The last stage finds every radix-th value in one block, and so on down to the first. */
static void fill_order(const tables *t, const planned_pass *pass)
{
    uint32_t *order = (uint32_t *)((char *)t->data + pass->order * ag_type(t->dtype)->bytes);
    for (uint32_t position = 0; position < pass->length; position++) {
        uint32_t rest = position, block = pass->length;
        for (int stage = pass->radices.count - 1; stage >= 0; stage--) {
            uint32_t radix = pass->radices.radix[stage];
            block /= radix;
            order[position] += rest % radix * block;
            rest /= radix;
        }
    }
}

static void fill_chirp(const tables *t, const fft_plan *plan)
{
    size_t bytes = ag_type(t->dtype)->bytes;
    char *chirp = (char *)t->data + plan->chirp * bytes;
    int64_t order = 2 * plan->length, square = 0;
    for (int64_t p = 0; p < plan->length; p++) {
        set_root(t, plan->chirp + p, square, order);
        if (p > 0)
            memcpy(chirp + (plan->padded - p) * bytes, chirp + p * bytes, bytes);
        square = (square + 2 * p + 1) % order;
    }
}

/* A whole transform looks each root up: see unit_root, even_turn and odd_turn. */
static void fill_whole_circles(const tables *t, const fft_plan *plan)
{
    int64_t n = plan->cosine_length;
    for (int64_t k = 0; k < plan->length; k++)
        set_root(t, plan->real_circle.table + k, k, 2 * plan->length);
    for (int64_t k = 0; n > 0 && k <= n; k++) {
        set_root(t, plan->cosine_circle.table + k, 2 * k, 8 * n);
        set_root(t, plan->cosine_circle.table + n + 1 + k, 4 * k + 1, 8 * n);
    }
}

static void fill_tables(const tables *t, const fft_plan *plan)
{
    for (int i = 0; i < plan->pass_count; i++) {
        fill_twiddles(t, &plan->passes[i], false);
        if (!plan->engine.tuned)
            fill_order(t, &plan->passes[i]);
    }
    if (plan->engine.tuned)
        fill_twiddles(t, &plan->passes[plan->pass_count - 1], true);
    if (is_one_tuned_pass(plan)) {
        fill_whole_circles(t, plan);
    } else {
        fill_circle(t, plan->circle, plan->pass_count > 1 ? plan->padded : 0);
        fill_circle(t, plan->real_circle, 2 * plan->length);
        fill_circle(t, plan->cosine_circle, 8 * plan->cosine_length);
    }
    if (convolves(plan))
        fill_chirp(t, plan);
}

static int64_t place(int64_t *used, int64_t entries)
{
    int64_t start = *used;
    *used += divide_up(entries, TABLE_ALIGNMENT) * TABLE_ALIGNMENT;
    return start;
}

static fft_circle place_circle(int64_t *used, int64_t order, int64_t most_entries)
{
    fft_circle circle = {
        place(used, TABLE_ALIGNMENT + min_i64(order, most_entries)) + TABLE_ALIGNMENT, 0};
    while (most_entries << circle.shift < order)
        circle.shift++;
    return circle;
}

/* Returns the entries of all tables. The filter is last. */
static int64_t place_tables(fft_plan *plan)
{
    int64_t used = 0, chirp_entries = convolves(plan) ? plan->padded : 0;
    for (planned_pass *pass = plan->passes; pass < plan->passes + plan->pass_count; pass++) {
        pass->twiddles = place(&used, (int64_t)pass->length << plan->engine.tuned);
        pass->order = place(&used, divide_up(pass->length, 2));
    }
    if (is_one_tuned_pass(plan)) {
        plan->real_circle.table = place(&used, plan->length);
        plan->cosine_circle.table = place(&used, 2 * plan->cosine_length + 2);
    } else {
        plan->circle = place_circle(&used, plan->padded, CIRCLE_ENTRIES);
        plan->real_circle = place_circle(&used, 2 * plan->length, CIRCLE_ENTRIES);
        plan->cosine_circle =
            place_circle(&used, 8 * plan->cosine_length,
                         on_host(&plan->engine) ? HOST_COSINE_ENTRIES : CIRCLE_ENTRIES);
    }
    plan->chirp = place(&used, chirp_entries);
    plan->filter = place(&used, chirp_entries);
    return used;
}

ag_status tables_make(ag_context *context, fft_plan *plan, uint64_t *bytes)
{
    size_t entry_bytes = ag_type(plan->engine.dtype)->bytes;
    *bytes = place_tables(plan) * entry_bytes;
    TRY(host->scratch_acquire(context, *bytes, &plan->tables));

    tables t = {plan->engine.dtype, calloc(plan->filter, entry_bytes)};
    if (!t.data)
        return FAIL_NO_MEMORY();
    fill_tables(&t, plan);
    ag_address start = {plan->tables->buffer, 0};
    ag_status status = core->upload(context, &start, t.data, plan->filter * entry_bytes);
    free(t.data);
    return status;
}
