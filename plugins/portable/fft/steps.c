/* What each launch of a transform reads, does and writes. */
#include "steps.h"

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
    form->conjugates_in = is_first && t->backward;
    form->conjugates_out = is_last && t->backward != (t->responses > 0 || t->has_middle);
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
