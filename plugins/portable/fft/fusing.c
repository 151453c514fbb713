/* Choosing the work that is fused into a chain. Costs are in bytes of memory traffic. */
#include "core/shared/cost.h"
#include "plugins/portable/routing.h"
#include "steps.h"

/* Fewer values repay no module of their own. */
enum { LEAST_FUSED_VALUES = 1 << 11 };

/* A costly end has branches, and so waits for each load alone unless it runs in batches. */
enum { MOST_CHEAP_COST = 48, CHEAP_BATCH = 8, COSTLY_BATCH = 4 };

static int64_t values_of(const fft_transform *t)
{
    return t->outer * t->request.length * t->request.inner;
}

/* A small job runs the generic kernel until its fused ones are compiled. The two round alike only
 * in plain transforms of one pass. */
static bool can_be_tuned(const fft_transform *t)
{
    const fft_plan *plan = t->plan;
    if (plan->pass_count == 0 || values_of(t) < LEAST_FUSED_VALUES || values_of(t) > INT32_MAX)
        return false;
    return plan->engine.tuned ||
           (plan->pass_count == 1 && plan->length > 1 && !convolves(plan) && !t->responses);
}

/* The passes that a library would not need. */
static double extra_traffic(const fft_transform *t)
{
    const fft_engine *engine = &t->plan->engine;
    int64_t bytes = ag_type(engine->dtype)->bytes;
    bool is_one_in_library =
        t->request.inner == 1 && !convolves(t->plan) && !t->cosines.type &&
        t->request.length * bytes <= routing_of(engine->device)->fft.one_pass_bytes;
    int extra = is_one_in_library ? count_steps(t) - 1 - t->has_middle : 0;
    return 2 * (double)max_i64(extra, 0) * (double)(values_of(t) * bytes);
}

/* What an end saves, if it runs for so many complex values, each of which is so many elements. */
static double saving(const fft_engine *engine, const end_offer *offer, double values, int parts)
{
    if (!offer->is_offered || offer->is_scattered)
        return 0;
    double bytes = (double)ag_type(engine->dtype)->bytes / parts;
    double repeated = (values * parts - (double)offer->elements) * offer->cost;
    return 2 * bytes * (double)offer->elements + launch_bytes(engine->device) -
           __builtin_fmax(repeated, 0) / operations_per_byte(engine->device);
}

static int parts_of(const fft_transform *t, fft_array array)
{
    bool is_real = array.in_pairs || array.storage == FFT_REAL || array.storage == FFT_REAL_PAIRS;
    return is_real || t->cosines.type ? 2 : 1;
}

/* For an end that takes the values of a stage's butterflies as they are: see fft_batches.h. */
static void choose_batch(const fft_transform *t, const step *s, fft_array array,
                         bool is_first_radix, end_offer *offer)
{
    const fft_radices *radices = &s->module.radices;
    if (radices->count == 0)
        return;
    int radix = radices->radix[is_first_radix ? 0 : radices->count - 1];
    offer->batch = offer->cost > MOST_CHEAP_COST ? COSTLY_BATCH : CHEAP_BATCH;
    while (offer->batch && radix % offer->batch)
        offer->batch--;
    if (t->request.inner == 1 && !t->is_stepped)
        offer->row_length = array.pitch << array.in_pairs;
}

static double weigh_prologue(const fft_transform *t, end_offer *offer)
{
    step s = describe_step(t, 0, (step_needs){.is_tuned = true});
    const fft_form *form = &s.module.form;
    offer->run = t->from.in_pairs ? 2 : 0;
    if (form->source == FFT_COMPLEX && !form->staged_in && !form->chirps && !form->joins_in)
        choose_batch(t, &s, t->from, true, offer);
    if (t->plan->engine.tuned && offer->batch < 2 && offer->cost > MOST_CHEAP_COST)
        return 0;
    double values = (double)values_of(t);
    if (t->from.storage == FFT_REAL)
        values /= 2;
    else if (t->from.storage == FFT_PAIR_BINS)
        values *= 2; /* each bin is loaded with its opposite too */
    return saving(&t->plan->engine, offer, values, parts_of(t, t->from));
}

/* It saves a pass as well as its two temporaries. */
static double weigh_middle(const fft_transform *t, end_offer *offer)
{
    step s = describe_step(t, find_turn(t), (step_needs){.is_tuned = true});
    bool has_pairs = t->middle.storage == FFT_REAL_PAIRS && t->request.inner == 1;
    offer->run = has_pairs ? 2 : 0;
    if (has_pairs || t->middle.storage == FFT_COMPLEX)
        choose_batch(t, &s, t->middle, false, offer);
    return 2 * saving(&t->plan->engine, offer, 0, 1);
}

static double weigh_epilogue(const fft_transform *t, end_offer *offer)
{
    step s = describe_step(t, count_steps(t) - 1, needs_of_epilogue(offer));
    const fft_form *form = &s.module.form;
    int64_t row_length = t->to.pitch << t->to.in_pairs;
    if (!form->length)
        return 0;
    if (offer->reduction == END_MAPS) {
        offer->run = t->to.in_pairs ? 2 : 0;
        if (form->sink == FFT_COMPLEX && !form->staged_out && !form->unchirps && !form->joins_out)
            choose_batch(t, &s, t->to, form->returns, offer);
    } else {
        offer->terms_a_split = min_i64(terms_a_split(&s), offer->terms);
        if (offer->terms_a_split == 0 ||
            row_length != (offer->reduction == END_REDUCES_ROWS ? offer->terms : offer->results))
            return 0;
    }
    return saving(&t->plan->engine, offer, 0, parts_of(t, t->to));
}

void chain_choose_ends(const fft_chain *chain, end_offer offers[END_COUNT])
{
    const fft_engine *engine = &chain->engine;
    fft_plan plans[ARRAY_LENGTH(chain->transforms)];
    fft_chain outlined = *chain;
    fft_transform *first = outlined.transforms, *last = first + chain->count - 1;
    double gain = 0, extra = 0, savings[END_COUNT] = {0};
    if (usual_group_size(engine->device) < MIN_TUNED_GROUP_SIZE)
        return;
    for (int i = 0; i < chain->count; i++) {
        plans[i] = plan_outline(engine, &first[i].request);
        first[i].plan = &plans[i];
        if (!can_be_tuned(&first[i]))
            return;
        extra += extra_traffic(&first[i]);
    }
    savings[input_end(chain)] = weigh_prologue(first, &offers[input_end(chain)]);
    savings[EPILOGUE] = weigh_epilogue(last, &offers[EPILOGUE]);
    for (const fft_transform *t = first; t <= last; t++)
        if (t->has_middle)
            savings[MIDDLE] = weigh_middle(t, &offers[MIDDLE]);
    if (first->responses)
        savings[0] = saving(engine, &offers[0], (double)values_of(first), 1);
    for (int i = 0; i < END_COUNT; i++)
        gain += __builtin_fmax(savings[i], 0);
    /* A launch that is saved repays no extra pass. */
    bool pays = extra == 0 || gain > extra + END_COUNT * launch_bytes(engine->device);
    for (int i = 0; i < END_COUNT; i++)
        offers[i].is_taken = pays && savings[i] > 0;
}
