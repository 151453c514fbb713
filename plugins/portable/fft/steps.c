/* What each launch of a transform reads, does and writes. */
#include "steps.h"

#include "plugins/portable/tiles.h"
#include "tile.h"

enum {
    MIN_ACROSS = 4,        /* neighbouring lines that make going across them worth it */
    PAIRS_PER_TILE = 1024, /* in fft_make_bins */
};

/* A filter goes to the spectrum and back, and so does Bluestein's method: with the chirp c, a
 * spectrum is c times the convolution of x c with c's conjugate. The way back is the mirror image.
 * So its first pass has the lines of the last, and one step does both. */
static bool returns(const fft_transform *t)
{
    return t->responses > 0 || t->has_middle || convolves(t->plan);
}

static int count_passes(const fft_transform *t)
{
    return returns(t) ? 2 * t->plan->pass_count - 1 : t->plan->pass_count;
}

/* Whether fft_make_bins follows the passes, since no group has a whole signal. */
static bool makes_bins_apart(const fft_transform *t)
{
    return t->to.storage == FFT_PAIR_BINS && count_passes(t) > 1;
}

int count_steps(const fft_transform *t)
{
    return count_passes(t) + makes_bins_apart(t);
}

int find_turn(const fft_transform *t)
{
    return returns(t) ? t->plan->pass_count - 1 : -1;
}

/* What a step stores; or for the step -1, what the first loads. */
static fft_array array_after(const fft_transform *t, int number)
{
    if (number < 0)
        return t->from;
    if (number == count_steps(t) - 1)
        return t->to;
    return (fft_array){FFT_COMPLEX, number == count_passes(t) - 1 ? t->to.pitch : t->plan->padded,
                       false};
}

bool may_run_in_place(const fft_transform *t, int number)
{
    fft_array from = array_after(t, number - 1), to = array_after(t, number);
    bool are_complex = from.storage == FFT_COMPLEX && to.storage == FFT_COMPLEX;
    return number == count_passes(t) || (number == count_passes(t) - 1 && are_complex &&
                                         from.pitch == to.pitch && t->joins_in == t->joins_out);
}

int64_t count_stored(const fft_transform *t, int number)
{
    return t->outer * array_after(t, number).pitch * t->request.inner;
}

/* A step of the generic module that does no more than move from one array to the other. */
static step begin_step(const fft_transform *t, fft_array from, fft_array to)
{
    const fft_plan *plan = t->plan;
    fft_pass pass = {
        .in_pitch = from.pitch,
        .out_pitch = to.pitch,
        .inner = t->request.inner,
        .count = plan->length,
        .done = 1,
        .circle = plan->circle,
        .real_circle = plan->real_circle,
        .cosine_circle = plan->cosine_circle,
        .chirp = plan->chirp,
        .form = {.source = from.storage,
                 .sink = to.storage,
                 .has_inner = t->request.inner > 1,
                 .in_pairs = from.in_pairs,
                 .out_pairs = to.in_pairs},
    };
    return (step){pass, generic_module(&plan->engine), "fft_generic", 1};
}

/* Sets what happens to the values at the two ends of a transform, and where it turns back. */
static void describe_factors(const fft_transform *t, int number, step *s)
{
    const fft_plan *plan = t->plan;
    fft_pass *pass = &s->pass;
    fft_form *form = &pass->form;
    bool is_first = number == 0, is_last = number == count_passes(t) - 1;
    pass->conjugates_in = is_first && t->backward;
    pass->conjugates_out = is_last && t->backward != (t->responses > 0 || t->has_middle);
    s->scale = is_last ? t->scale : 1;

    form->filters = t->responses > 0;
    form->returns = number == find_turn(t);
    if (convolves(plan)) {
        form->chirps = is_first;
        form->unchirps = is_last;
        form->convolves = form->returns;
    } else if (form->returns) {
        pass->responses = t->responses;
        pass->middle_pitch = t->middle.pitch;
        form->middle = t->middle.storage;
        form->turns_forward = t->backward;
    }
    if (t->joined_rows) {
        form->joins_in = t->joins_in;
        form->joins_out = t->joins_out;
        pass->column_rest = plan->column_length / t->joined_rows;
        pass->column_roots = plan->column_roots;
    }
    if (t->cosines.type && (is_first || is_last)) {
        form->loads_cosines = is_first;
        form->stores_cosines = is_last;
        form->cosine_length = plan->cosine_length;
        form->cosines = t->cosines;
    }
}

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
    bool is_short = is_scattered(engine->dtype, form->length, radices->radix[0]);
    bool ends_short = is_scattered(engine->dtype, form->length,
                                   radices->radix[form->returns ? 0 : radices->count - 1]);
    bool is_shuffled = (form->sink == FFT_PAIR_BINS && radices->count <= 2) ||
                       (form->sink == FFT_REAL_PAIRS && form->stores_cosines);
    is_short |= ends_short;
    form->staged_in = is_short && !t->is_stepped ? pass->in_pitch : 0;
    form->staged_out = is_short || is_shuffled || reduces ? pass->out_pitch : 0;
}

/* Shares a staged tile's terms among the threads: see kernels/fft/fft_totals.h. */
static void choose_terms(const fft_engine *engine, step_needs needs, uint32_t group_size,
                         fft_pass *pass)
{
    enum { LEAST_STORED_TERMS = 31, MOST_COLUMN_TERMS = 64, GROUPS_A_UNIT = 32 };
    fft_form *form = &pass->form;
    uint32_t row_length = form->staged_out << form->out_pairs;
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

static void choose_tuned_form(const fft_transform *t, const fft_radices *radices, step_needs needs,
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
    uint32_t joining_radix =
        radices->count ? radices->radix[t->joins_in ? 0 : radices->count - 1] : 1;
    fft_tile tile = t->joined_rows
                        ? choose_joining_tile(engine, form->length, joining_radix, t->joined_rows)
                    : engine->tuned ? choose_tile(engine, form, radices, pass->line_count)
                                    : choose_small_tile(engine, form, pass->line_count);
    form->lines = tile.lines;
    choose_staging(t, radices, needs.reduction != END_MAPS, pass);
    if (needs.reduction != END_MAPS)
        choose_terms(engine, needs, tile.group_size, pass);
    s->module = (fft_module){*form, *radices, engine->dtype, tile.group_size};
    s->kernel = "fft_tuned";
}

static void choose_generic_form(const fft_engine *engine, const fft_radices *radices,
                                fft_pass *pass)
{
    pass->form.lines = choose_tile(engine, &pass->form, radices, pass->line_count).lines;
    for (int stage = 0; stage < radices->count; stage++) {
        pass->radices |= (uint64_t)radices->radix[stage] << 4 * stage;
        pass->radices_back = pass->radices_back << 4 | radices->radix[stage];
    }
}

static const fft_radices *describe_lines(const fft_transform *t, int number, fft_pass *pass)
{
    const fft_plan *plan = t->plan;
    int last = plan->pass_count - 1;
    bool is_back = number > last, is_mirrored = is_back != (t->backward && !convolves(plan));
    int earlier = is_back ? number - last : number;
    for (int i = 0; i < earlier; i++)
        pass->done *= plan->passes[is_mirrored ? last - i : i].length;
    const planned_pass *planned = &plan->passes[is_mirrored ? last - earlier : earlier];
    const planned_stages *way = &planned->ways[is_mirrored];
    pass->spacing = plan->padded / planned->length;
    pass->still_to_do = pass->spacing / pass->done;
    pass->line_count = t->outer * pass->spacing * pass->inner;
    pass->twiddles = way->twiddles;
    pass->twiddles_back = planned->ways[!is_mirrored].twiddles;
    pass->order = way->order;

    fft_form *form = &pass->form;
    form->length = planned->length;
    form->is_huge =
        2 * t->outer * max_i64(plan->padded + 1, t->from.pitch) * pass->inner > INT32_MAX;
    form->is_later = pass->done > 1;
    form->load_across = pass->spacing * pass->inner >= MIN_ACROSS;
    form->store_across = (form->returns ? 1 : pass->done) * pass->inner >= MIN_ACROSS;
    return &way->radices;
}

static step describe_bins(const fft_transform *t)
{
    step s = begin_step(t, t->to, t->to);
    s.kernel = "fft_make_bins";
    s.pass.spacing = t->plan->length / 2 + 1;
    s.pass.line_count = t->outer * s.pass.spacing * s.pass.inner;
    s.pass.form.length = 1;
    s.pass.form.lines = PAIRS_PER_TILE;
    return s;
}

step describe_step(const fft_transform *t, int number, step_needs needs)
{
    if (number == count_passes(t))
        return describe_bins(t);
    step s = begin_step(t, array_after(t, number - 1), array_after(t, number));
    describe_factors(t, number, &s);
    const fft_radices *radices = describe_lines(t, number, &s.pass);
    if (t->plan->engine.tuned || needs.is_tuned)
        choose_tuned_form(t, radices, needs, &s);
    else
        choose_generic_form(&t->plan->engine, radices, &s.pass);
    return s;
}
