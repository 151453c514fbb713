/* One stage of the tuned FFT kernel: a template, which undefines its parameters.
 *
 * STAGE, PREVIOUS      its number, from 0, and the one before
 * IS_LAST              it stores
 * RADIX, DONE          it joins RADIX transforms of length DONE; radix 1 only moves values
 * ACROSS               neighbouring threads take neighbouring lines
 * BY_ROWS              a thread takes one butterfly of every line in turn, to join or add them
 * OPPOSITES            it makes FFT_PAIR_BINS from RADIX = 2 opposite values, with no butterfly
 * TURNS                it starts the way back, from the spectrum that its threads already hold; or
 *                      with OPPOSITES, it takes the bins through the turn for the next stage
 * TWIDDLES             the field of the pass that places its own
 * PITCH, BLOCK, GAP    its results lie in local memory with GAP words after every BLOCK */
#define OWN(name) AG_PASTE(name##_, STAGE)
#define PREVIOUS_STAGE(name) AG_PASTE(name##_, PREVIOUS)
#define PER_LINE (OPPOSITES ? (COUNT + 1) / 2 : LENGTH / RADIX)
#if BY_ROWS
#define ROUNDS ((PER_LINE + GROUP_SIZE - 1) / GROUP_SIZE * LINES)
#define SLOT(round) find_slot_by_rows(round, PER_LINE)
#else
#define ROUNDS ((PER_LINE * LINES + GROUP_SIZE - 1) / GROUP_SIZE)
#define SLOT(round) find_slot(round, PER_LINE, ACROSS)
#endif

ALWAYS_INLINE u32 OWN(place_after)(u32 line_index, u32 position)
{
    return line_index * PITCH + position + position / BLOCK * GAP;
}

/* Whether the same gaps lie after each of the first `step` positions, at every multiple of it. */
ALWAYS_INLINE b8 OWN(is_regular)(u32 step)
{
    return GAP == 0 || step % BLOCK == 0 || BLOCK % step == 0;
}

/* The first and the middle value are their own opposites, and share a thread. */
ALWAYS_INLINE i32 OWN(input_position)(i32 index, i32 r)
{
    if (OPPOSITES && r)
        return index ? COUNT - index : COUNT / 2;
    return index + r * PER_LINE;
}

ALWAYS_INLINE u32 OWN(output_position)(u32 index, u32 r)
{
    return index / DONE * (DONE * RADIX) + index % DONE + r * DONE;
}

ALWAYS_INLINE void OWN(put)(bundle *held, AG_LOCAL word *shared, b8 part)
{
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        slot s = SLOT(round);
#if OPPOSITES
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            if (s.exists && (r == 0 || s.index > 0 || COUNT % 2 == 0))
                shared[OWN(place_after)(s.line, OWN(input_position)(s.index, r))] =
                    WORD_OF(held[round * RADIX + r], part);
#else
        /* No gap falls among one butterfly's results. */
        AG_LOCAL word *first = shared + OWN(place_after)(s.line, OWN(output_position)(s.index, 0));
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            if (s.exists)
                first[r * DONE] = WORD_OF(held[round * RADIX + r], part);
#endif
    }
}

#if STAGE == 0 && BY_ROWS && JOINS_ROWS

ALWAYS_INLINE void OWN(take_input)(ACCESS_PARAMETER, bundle *held, AG_LOCAL word *shared)
{
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round += LINES) {
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            load_joined(ACCESS(io), OWN(input_position)(SLOT(round).index, r),
                        held + round * RADIX + r, RADIX);
    }
}

#elif STAGE == 0

/* Three in four of a butterfly's pass twiddles are products of two others, which is quicker. */
ALWAYS_INLINE void OWN(apply_pass_twiddles)(const access *io, const line *l, u32 index, bundle *v)
{
    COMPLEX steps[4], start;
    AG_UNROLL
    for (u32 r = 0; r < RADIX; r++) {
        if (r % 4 == 0)
            start = pass_twiddle(io, l, OWN(input_position)(index, r));
        else if (r < 4)
            steps[r] = pass_twiddle(io, l, r * PER_LINE);
        v[r] = multiply(v[r], r % 4 ? multiply(start, steps[r % 4]) : start);
    }
}

ALWAYS_INLINE void OWN(take_input)(ACCESS_PARAMETER, bundle *held, AG_LOCAL word *shared)
{
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        slot s = SLOT(round);
        line l = line_of(io, &s);
        bundle *v = held + round * RADIX;
#if defined(INPUT_BATCH) && RADIX > 1
        PLACE inner = io->pass->inner, step = (PLACE)io->pass->spacing * inner;
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            v[r] = make_complex(0, 0);
        RUN_BATCHES(INPUT_END, IN_PAIRS, v, l.signal, l.in,
                    l.first_in * inner + (PLACE)s.index * step, PER_LINE * step)
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            v[r] = conjugate_if(v[r], tuned_form.conjugates_in);
#else
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            v[r] = load_value(ACCESS(io), &l, OWN(input_position)(s.index, r));
#endif
        if (tuned_form.is_later)
            OWN(apply_pass_twiddles)(io, &l, s.index, v);
    }
}

#elif TURNS && !OPPOSITES

ALWAYS_INLINE void OWN(take_input)(ACCESS_PARAMETER, bundle *held, AG_LOCAL word *shared)
{
    PREVIOUS_STAGE(run_stages_to)(ACCESS(io), held, shared);
    if (STAGE == 1)
        PASS_BARRIER();
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        slot s = SLOT(round);
        line l = line_of(io, &s);
        bundle *v = held + round * RADIX;
#ifdef AG_BATCH_3
        PLACE inner = io->pass->inner, step = (PLACE)io->pass->spacing * inner;
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            v[r] = before_middle(io, v[r]);
        RUN_BATCHES(3, MIDDLE_REALS, v, l.signal, l.middle >> MIDDLE_REALS,
                    l.first_in * inner + (PLACE)s.index * step, PER_LINE * step)
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            v[r] = after_middle(v[r]);
#elif AG_HAS_MIDDLE
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            v[r] = turn_value(ACCESS(io), &l, OWN(input_position)(s.index, r), v[r]);
#else
        INDEX response = find_response(io, &l);
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            v[r] = respond(ACCESS(io), response, OWN(input_position)(s.index, r), v[r]);
#endif
    }
}

#else

ALWAYS_INLINE void OWN(exchange)(bundle *held, AG_LOCAL word *shared, b8 part)
{
    if (STAGE > 1 || part || STAGED_IN)
        AG_BARRIER();
    PREVIOUS_STAGE(put)(held, shared, part);
    PASS_BARRIER();
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        slot s = SLOT(round);
        AG_LOCAL word *first = shared + PREVIOUS_STAGE(place_after)(s.line, s.index);
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            WORD_OF(held[round * RADIX + r], part) =
                !OPPOSITES && PREVIOUS_STAGE(is_regular)(PER_LINE)
                    ? first[PREVIOUS_STAGE(place_after)(0, r * PER_LINE)]
                    : shared[PREVIOUS_STAGE(place_after)(s.line, OWN(input_position)(s.index, r))];
    }
}

ALWAYS_INLINE void OWN(take_input)(ACCESS_PARAMETER, bundle *held, AG_LOCAL word *shared)
{
    PREVIOUS_STAGE(run_stages_to)(ACCESS(io), held, shared);
    OWN(exchange)(held, shared, 0);
    if (IN_HALVES)
        OWN(exchange)(held, shared, 1);
}

#endif

ALWAYS_INLINE void OWN(run_stages_to)(ACCESS_PARAMETER, bundle *held, AG_LOCAL word *shared)
{
    OWN(take_input)(ACCESS(io), held, shared);
#if OPPOSITES && TURNS
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        slot s = SLOT(round);
        line l = line_of(io, &s);
        bundle value = held[2 * round], other = held[2 * round + 1];
        bundle opposite = s.index ? other : value;
        turn_opposites(ACCESS(io), &l, s.index, &value, &opposite);
        if (s.index == 0 && COUNT % 2 == 0) {
            opposite = other;
            turn_opposites(ACCESS(io), &l, COUNT / 2, &opposite, &other);
        }
        held[2 * round] = value;
        held[2 * round + 1] = opposite;
    }
#elif !OPPOSITES
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        u32 k = SLOT(round).index % DONE;
        AG_GLOBAL const COMPLEX *twiddles = io->tables + io->pass->TWIDDLES + k;
        AG_UNROLL
        for (u32 r = 1; r < RADIX; r++)
            if (DONE > 1)
                held[round * RADIX + r] = twiddle(held[round * RADIX + r], twiddles[r * DONE]);
        AG_PASTE(butterfly_, RADIX)(held + round * RADIX);
    }
#endif
}

#if IS_LAST && ADDS_BINS

ALWAYS_INLINE void OWN(store_stage)(ACCESS_PARAMETER, bundle *held)
{
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        slot s = SLOT(round);
        add_bins(ACCESS(io), round / LINES, s.exists && s.line < lines_in_tile(io), s.line, s.index,
                 held[2 * round], held[2 * round + 1]);
    }
}

#elif IS_LAST && BY_ROWS && OPPOSITES

ALWAYS_INLINE void OWN(store_stage)(ACCESS_PARAMETER, bundle *held)
{
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round += LINES) {
        slot s = SLOT(round);
        bundle values[LINES], opposites[LINES], middles[LINES];
        AG_UNROLL
        for (u32 row = 0; row < LINES; row++) {
            values[row] = held[2 * (round + row)];
            middles[row] = held[2 * (round + row) + 1];
            opposites[row] = s.index ? middles[row] : values[row];
        }
        if (s.exists)
            store_joined_opposites(ACCESS(io), s.index, values, opposites);
        if (s.index == 0 && COUNT % 2 == 0)
            store_joined_opposites(ACCESS(io), COUNT / 2, middles, middles);
    }
}

#elif IS_LAST

ALWAYS_INLINE void OWN(store_stage)(ACCESS_PARAMETER, bundle *held)
{
    /* With no exchange, nothing else puts a stand-in's loads before their owner's stores. And
     * staged stores must wait for the last exchange to be read. */
    if (STAGE == 0 || STAGED_OUT)
        PASS_BARRIER();
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        slot s = SLOT(round);
        line l = line_of(io, &s);
#if BY_ROWS
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            if (round % LINES == 0)
                join_rows(io, held + round * RADIX + r, RADIX, 0);
#endif
        if (!s.exists)
            continue;
#if OPPOSITES
        bundle value = held[2 * round], opposite = held[2 * round + 1];
        store_opposites(ACCESS(io), &l, s.index, value, s.index ? opposite : value);
        if (s.index == 0 && COUNT % 2 == 0)
            store_opposites(ACCESS(io), &l, COUNT / 2, opposite, opposite);
#elif defined(AG_BATCH_2) && RADIX > 1
        const fft_pass *pass = io->pass;
        PLACE inner = pass->inner, step = (tuned_form.returns ? 1 : (PLACE)pass->done) * inner;
        bundle *v = held + round * RADIX;
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            v[r] = scaled(v[r], io->scale, tuned_form.conjugates_out);
        RUN_BATCHES(2, OUT_PAIRS, v, l.signal, l.out, l.first_out * inner + (PLACE)s.index * step,
                    PER_LINE * step)
#else
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            store_value(ACCESS(io), &l, OWN(input_position)(s.index, r), held[round * RADIX + r]);
#endif
    }
}

#endif

#undef OWN
#undef PREVIOUS_STAGE
#undef PER_LINE
#undef ROUNDS
#undef SLOT
#undef BY_ROWS
#undef IS_LAST
#undef STAGE
#undef PREVIOUS
#undef RADIX
#undef DONE
#undef ACROSS
#undef OPPOSITES
#undef TURNS
#undef TWIDDLES
#undef PITCH
#undef BLOCK
#undef GAP
