/* The form of a step's tuned kernel: its tile, what it stages, and how it shares out a reduction.
 */
#include "plugins/portable/tiles.h"
#include "steps.h"
#include "tile.h"

/* Short lines would touch memory in small pieces. So would the results of a real transform that is
 * taken in pairs; but its bins repay the copy only where few stages have used local memory. */
static void choose_staging(const fft_transform *t, const fft_radices *radices, bool reduces,
                           fft_pass *pass)
{
    fft_form *form = &pass->form;
    const fft_engine *engine = &t->plan->engine;
    bool fits =
        (form->length + 2) * form->lines <= values_in(engine, tile_local_bytes(engine->device));
    if (!form->count || form->has_inner || radices->count == 0 || t->joined_rows || !fits)
        return;
    uint32_t last_radix = radices->radix[form->returns ? 0 : radices->count - 1];
    bool is_short = is_scattered(engine->dtype, form->length, radices->radix[0]) ||
                    is_scattered(engine->dtype, form->length, last_radix);
    bool is_shuffled = (form->sink == FFT_PAIR_BINS && radices->count <= 2) ||
                       (form->sink == FFT_REAL_PAIRS && form->stores_cosines);
    form->staged_in = is_short && !t->is_stepped ? pass->in_pitch : 0;
    form->staged_out = is_short || is_shuffled || reduces ? pass->out_pitch : 0;
}

/* Shares a tile's terms among the threads: see kernels/fft/fft_totals.h. */
static void choose_terms(const fft_engine *engine, step_needs needs, uint32_t group_size,
                         fft_pass *pass)
{
    enum { LEAST_STORED_TERMS = 31, MOST_COLUMN_TERMS = 64, GROUPS_A_UNIT = 32 };
    fft_form *form = &pass->form;
    form->adds_bins = needs.reduction == END_REDUCES_COLUMNS && form->sink == FFT_PAIR_BINS &&
                      !form->has_inner && !form->stores_cosines && !form->joins_in &&
                      !form->joins_out && form->count >= 2 * group_size;
    form->staged_out = form->adds_bins ? 0 : form->staged_out;
    uint32_t row_length = form->adds_bins ? form->count + 1 : form->staged_out << form->out_pairs;
    if (row_length == 0 || row_length > (most_held(engine) + 1) * group_size)
        return;
    if (needs.reduction == END_REDUCES_ROWS) {
        int64_t share = divide_up(row_length, max_i64(group_size / form->lines, 1));
        form->joins_totals = needs.is_order_free && share < row_length;
        /* An odd count spreads the threads over the banks of local memory. */
        form->row_terms = (form->joins_totals ? share : max_i64(share, LEAST_STORED_TERMS)) | 1;
        return;
    }
    uint32_t bands = max_i64(group_size / row_length, 1);
    while (form->lines % bands)
        bands--;
    form->column_terms = form->lines / bands;
    int64_t groups = max_i64(engine->device->compute_units, 1) * GROUPS_A_UNIT;
    int64_t terms = min_i64(pass->line_count / groups, MOST_COLUMN_TERMS);
    pass->tiles_per_group = bands > 1 ? 1 : max_i64(divide_up(terms, form->lines), 1);
}

step_needs needs_of_epilogue(const end_offer *epilogue)
{
    return (step_needs){true,
                        epilogue->is_order_free && epilogue->total_bytes <= FFT_MOST_JOINED_BYTES,
                        epilogue->reduction};
}

int64_t terms_a_split(const step *s)
{
    const fft_form *form = &s->pass.form;
    if (form->joins_totals)
        return form->staged_out << form->out_pairs;
    return form->row_terms + form->column_terms * s->pass.tiles_per_group;
}

static fft_tile choose_tuned_tile(const fft_transform *t, const fft_radices *radices,
                                  step_needs needs, const fft_pass *pass)
{
    const fft_engine *engine = &t->plan->engine;
    const fft_form *form = &pass->form;
    if (!engine->tuned)
        return choose_small_tile(engine, form, pass->line_count);
    if (t->joined_rows)
        return choose_joining_tile(engine, form->length,
                                   radices->radix[t->joins_in ? 0 : radices->count - 1],
                                   t->joined_rows);
    fft_tile tile = choose_tile(engine, form, radices, pass->line_count);
    bool is_crowded = form->middle == FFT_PAIR_BINS || needs.reduction == END_REDUCES_COLUMNS;
    return is_crowded ? make_room(engine, tile) : tile;
}

void choose_tuned_form(const fft_transform *t, const fft_radices *radices, step_needs needs,
                       step *s)
{
    const fft_engine *engine = &t->plan->engine;
    fft_pass *pass = &s->pass;
    fft_form *form = &pass->form;
    if (t->plan->pass_count == 1) {
        form->count = t->plan->length;
        form->in_pitch = t->is_stepped ? 0 : pass->in_pitch;
        form->out_pitch = pass->out_pitch;
    }
    fft_tile tile = choose_tuned_tile(t, radices, needs, pass);
    form->lines = tile.lines;
    choose_staging(t, radices, needs.reduction != END_MAPS, pass);
    if (needs.reduction != END_MAPS)
        choose_terms(engine, needs, tile.group_size, pass);
    s->module = (fft_module){*form, *radices, engine->dtype, tile.group_size};
    s->kernel = "fft_tuned";
}
