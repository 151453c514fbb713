/* What each launch of a transform reads, does and writes. */
#include "steps.h"

#include "plugins/portable/tiles.h"
#include "tile.h"

enum {
    MIN_ACROSS = 4,        /* neighbouring lines that make going across them worth it */
    PAIRS_PER_TILE = 1024, /* in fft_make_bins */
};

/* A filter goes to the spectrum and back, and so does Bluestein's method: with the chirp c, a
 * spectrum is c times the convolution of x c with c's conjugate. The way back has the passes in
 * reverse. So its first has the lines of the last, and one step does both. */
static bool returns(const fft_transform *t)
{
    return t->responses > 0 || convolves(t->plan);
}

int count_steps(const fft_transform *t)
{
    return returns(t) ? 2 * t->plan->pass_count - 1 : t->plan->pass_count;
}

bool makes_bins_apart(const fft_transform *t)
{
    return t->to.storage == FFT_PAIR_BINS && count_steps(t) > 1;
}

static bool bounces_in_output(const fft_transform *t)
{
    return !convolves(t->plan) && !t->cosines.type &&
           (t->to.storage == FFT_COMPLEX || t->to.storage == FFT_PAIR_BINS);
}

bool needs_scratch(const fft_transform *t, int which)
{
    return count_steps(t) > which + 1 && (which == 0 || !bounces_in_output(t));
}

/* Where a step stores. Only the last stores each value where it loaded one, and so may run in
 * place. */
static fft_array array_after(const fft_transform *t, const bounces *b, int number)
{
    bool is_last = number == count_steps(t) - 1;
    if (is_last && !makes_bins_apart(t))
        return t->to;
    if (is_last || (number % 2 && bounces_in_output(t)))
        return (fft_array){t->to.at, FFT_COMPLEX, t->to.pitch};
    const ag_scratch *scratch = b->scratch[number % 2];
    return (fft_array){{scratch ? scratch->buffer : NULL, 0}, FFT_COMPLEX, t->plan->padded};
}

/* A step of the generic module that does no more than move from one array to the other. */
static step begin_step(const fft_transform *t, fft_array from, fft_array to)
{
    const fft_plan *plan = t->plan;
    fft_pass pass = {
        .in_offset = from.at.offset,
        .out_offset = to.at.offset,
        .in_pitch = from.pitch,
        .out_pitch = to.pitch,
        .inner = t->inner,
        .count = plan->length,
        .done = 1,
        .circle = plan->circle,
        .real_circle = plan->real_circle,
        .cosine_circle = plan->cosine_circle,
        .chirp = plan->chirp,
        .form = {.source = from.storage, .sink = to.storage, .has_inner = t->inner > 1},
    };
    return (step){
        .pass = pass,
        .module = generic_module(&plan->engine),
        .in = from.at.buffer,
        .out = to.at.buffer,
        .response = plan->tables->buffer,
        .scale = 1,
    };
}

/* Sets what happens to the values at the two ends of a transform, and where it turns back. */
static void describe_factors(const fft_transform *t, int number, step *s)
{
    const fft_plan *plan = t->plan;
    fft_pass *pass = &s->pass;
    fft_form *form = &pass->form;
    bool is_first = number == 0, is_last = number == count_steps(t) - 1;
    pass->conjugates_in = is_first && t->backward;
    pass->conjugates_out = is_last && (t->backward || t->responses > 0);
    s->scale = is_last ? t->scale : 1;

    form->returns = number == plan->pass_count - 1 && returns(t);
    if (convolves(plan)) {
        form->chirps = is_first;
        form->unchirps = is_last;
        form->convolves = form->returns;
        pass->response_offset = plan->filter * ag_type(plan->engine.dtype)->bytes;
    } else if (form->returns) {
        s->response = t->response.buffer;
        pass->response_offset = t->response.offset;
        pass->responses = t->responses;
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
static void choose_staging(const fft_transform *t, fft_pass *pass)
{
    fft_form *form = &pass->form;
    const fft_engine *engine = &t->plan->engine;
    const fft_radices *radices = &t->plan->passes->radices;
    bool fits =
        (form->length + 2) * form->lines <= values_in(engine, tile_local_bytes(engine->device));
    if (!form->count || form->has_inner || radices->count == 0 || !fits)
        return;
    bool is_short = is_scattered(engine->dtype, form->length, radices->radix[0]);
    bool is_shuffled = (form->sink == FFT_PAIR_BINS && radices->count <= 2) ||
                       (form->sink == FFT_REAL_PAIRS && form->stores_cosines);
    form->staged_in = is_short && !t->is_stepped ? pass->in_pitch : 0;
    form->staged_out = is_short || is_shuffled ? pass->out_pitch : 0;
}

static void describe_lines(const fft_transform *t, int number, step *s)
{
    const fft_plan *plan = t->plan;
    fft_pass *pass = &s->pass;
    bool is_back = number >= plan->pass_count;
    int index = is_back ? count_steps(t) - 1 - number : number;
    const planned_pass *planned = &plan->passes[index];
    for (int i = 0; i < plan->pass_count; i++)
        if (is_back ? i > index : i < index)
            pass->done *= plan->passes[i].length;
    pass->spacing = plan->padded / planned->length;
    pass->still_to_do = pass->spacing / pass->done;
    pass->line_count = t->outer * pass->spacing * t->inner;
    pass->twiddles = planned->twiddles;
    pass->order = planned->order;

    fft_form *form = &pass->form;
    form->length = planned->length;
    form->count = is_one_tuned_pass(plan) ? plan->length : 0;
    form->is_huge = 2 * t->outer * max_i64(plan->padded + 1, t->from.pitch) * t->inner > INT32_MAX;
    form->is_later = pass->done > 1;
    form->load_across = pass->spacing * t->inner >= MIN_ACROSS;
    form->store_across = (form->returns ? 1 : pass->done) * t->inner >= MIN_ACROSS;
    fft_tile tile = choose_tile(&plan->engine, form, &planned->radices, pass->line_count);
    form->lines = tile.lines;
    if (plan->engine.tuned) {
        choose_staging(t, pass);
        s->module = (fft_module){*form, planned->radices, plan->engine.dtype, tile.group_size};
        return;
    }
    for (int stage = 0; stage < planned->radices.count; stage++) {
        pass->radices |= (uint64_t)planned->radices.radix[stage] << 4 * stage;
        pass->radices_back = pass->radices_back << 4 | planned->radices.radix[stage];
    }
}

step describe_step(const fft_transform *t, const bounces *b, int number)
{
    step s =
        begin_step(t, number ? array_after(t, b, number - 1) : t->from, array_after(t, b, number));
    describe_factors(t, number, &s);
    describe_lines(t, number, &s);
    return s;
}

step describe_bins(const fft_transform *t)
{
    step s = begin_step(t, t->to, t->to);
    s.pass.spacing = t->plan->length / 2 + 1;
    s.pass.line_count = t->outer * s.pass.spacing * t->inner;
    s.pass.form.length = 1;
    s.pass.form.lines = PAIRS_PER_TILE;
    return s;
}
