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

static void fill_twiddles(const tables *t, const planned_stages *way)
{
    int64_t done = 1;
    for (int stage = 0; stage < way->radices.count; stage++) {
        int64_t joined = done * way->radices.radix[stage];
        for (int64_t i = done; i < joined; i++)
            set_root(t, way->twiddles + i, i / done * (i % done), joined);
        done = joined;
    }
}

/* The last stage finds every radix-th value in one block, and so on down to the first. */
static void fill_order(const tables *t, const planned_stages *way, uint32_t length)
{
    uint32_t *order = (uint32_t *)((char *)t->data + way->order * ag_type(t->dtype)->bytes);
    for (uint32_t position = 0; position < length; position++) {
        uint32_t rest = position, block = length;
        for (int stage = way->radices.count - 1; stage >= 0; stage--) {
            uint32_t radix = way->radices.radix[stage];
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
    for (const planned_pass *pass = plan->passes; pass < plan->passes + plan->pass_count; pass++) {
        for (const planned_stages *way = pass->ways; way < pass->ways + 2; way++) {
            fill_twiddles(t, way);
            if (!plan->engine.tuned)
                fill_order(t, way, pass->length);
        }
    }
    for (int64_t k = 0; k < plan->column_length; k++)
        set_root(t, plan->column_roots + k, k, plan->column_length);
    if (plan->pass_count == 1) {
        fill_whole_circles(t, plan);
    } else {
        fill_circle(t, plan->circle, plan->padded);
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
        for (planned_stages *way = pass->ways; way < pass->ways + 2; way++) {
            way->twiddles = place(&used, pass->length);
            way->order = place(&used, plan->engine.tuned ? 0 : divide_up(pass->length, 2));
        }
    }
    plan->column_roots = place(&used, plan->column_length);
    if (plan->pass_count == 1) {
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
