/* One stage of the tuned FFT kernel: a template, which undefines its parameters.
 *
 * STAGE, PREVIOUS      its number, from 0, and the one before
 * RADIX, DONE          it joins RADIX transforms of length DONE; radix 1 only moves values
 * ACROSS               neighbouring threads take neighbouring lines
 * OPPOSITES            it makes FFT_EVEN_BINS from RADIX = 2 opposite values, with no butterfly
 * TURNS                it starts the way back, from the spectrum that its threads already hold
 * TWIDDLES             where its own lie, after the pass's first
 * PITCH, BLOCK, GAP    its results lie in local memory with GAP words after every BLOCK */
#define OWN(name) AG_PASTE(name##_, STAGE)
#define PREVIOUS_STAGE(name) AG_PASTE(name##_, PREVIOUS)
#define PER_LINE (LENGTH / RADIX + OPPOSITES)
#define ROUNDS ((PER_LINE * LINES + GROUP_SIZE - 1) / GROUP_SIZE)

ALWAYS_INLINE u32 OWN(place_after)(u32 line_index, u32 position)
{
    return line_index * PITCH + position + position / BLOCK * GAP;
}

ALWAYS_INLINE u32 OWN(input_position)(u32 index, u32 r)
{
    return OPPOSITES && r ? (LENGTH - index) % LENGTH : index + r * PER_LINE;
}

ALWAYS_INLINE u32 OWN(output_position)(u32 index, u32 r)
{
    return index / DONE * (DONE * RADIX) + index % DONE + r * DONE;
}

ALWAYS_INLINE void OWN(put)(bundle *held, AG_LOCAL word *shared, b8 part)
{
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        slot s = find_slot(round, PER_LINE, ACROSS);
        /* No gap falls among one butterfly's results. */
        AG_LOCAL word *first = shared + OWN(place_after)(s.line, OWN(output_position)(s.index, 0));
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            if (s.exists)
                first[r * DONE] = WORD_OF(held[round * RADIX + r], part);
    }
}

#if STAGE == 0

ALWAYS_INLINE void OWN(take_input)(const access *io, bundle *held, AG_LOCAL word *shared)
{
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        slot s = find_slot(round, PER_LINE, ACROSS);
        line l = line_of(io->pass, &s);
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            held[round * RADIX + r] = load_value(io, &l, OWN(input_position)(s.index, r));
    }
}

#elif TURNS

/* The way back is a forward transform of conjugates. Bluestein's response comes conjugated. */
ALWAYS_INLINE void OWN(take_input)(const access *io, bundle *held, AG_LOCAL word *shared)
{
    PREVIOUS_STAGE(run_stages_to)(io, held, shared);
    if (STAGE == 1)
        PASS_BARRIER();
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        slot s = find_slot(round, PER_LINE, ACROSS);
        line l = line_of(io->pass, &s);
        AG_GLOBAL const COMPLEX *response = find_response(io, &l) + s.index;
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++) {
            COMPLEX w = response[r * PER_LINE];
            held[round * RADIX + r] = multiply(conjugate(held[round * RADIX + r]),
                                               io->pass->form.chirps ? w : conjugate(w));
        }
    }
}

#else

ALWAYS_INLINE void OWN(exchange)(bundle *held, AG_LOCAL word *shared, b8 part)
{
    if (STAGE > 1 || part)
        AG_BARRIER();
    PREVIOUS_STAGE(put)(held, shared, part);
    PASS_BARRIER();
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        slot s = find_slot(round, PER_LINE, ACROSS);
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            WORD_OF(held[round * RADIX + r], part) =
                shared[PREVIOUS_STAGE(place_after)(s.line, OWN(input_position)(s.index, r))];
    }
}

ALWAYS_INLINE void OWN(take_input)(const access *io, bundle *held, AG_LOCAL word *shared)
{
    PREVIOUS_STAGE(run_stages_to)(io, held, shared);
    OWN(exchange)(held, shared, 0);
    if (IN_HALVES)
        OWN(exchange)(held, shared, 1);
}

#endif

ALWAYS_INLINE void OWN(run_stages_to)(const access *io, bundle *held, AG_LOCAL word *shared)
{
    OWN(take_input)(io, held, shared);
#if !OPPOSITES
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        u32 k = find_slot(round, PER_LINE, ACROSS).index % DONE;
        AG_GLOBAL const COMPLEX *twiddles = io->tables + io->pass->twiddles + TWIDDLES + k;
        AG_UNROLL
        for (u32 r = 1; r < RADIX; r++)
            if (DONE > 1)
                held[round * RADIX + r] = twiddle(held[round * RADIX + r], twiddles[r * DONE]);
        AG_PASTE(butterfly_, RADIX)(held + round * RADIX);
    }
#endif
}

ALWAYS_INLINE void OWN(store_stage)(const access *io, const bundle *held)
{
    /* With no exchange, nothing else puts a stand-in's loads before their owner's stores. */
    if (STAGE == 0)
        PASS_BARRIER();
    AG_UNROLL
    for (u32 round = 0; round < ROUNDS; round++) {
        slot s = find_slot(round, PER_LINE, ACROSS);
        line l = line_of(io->pass, &s);
        if (!s.exists)
            continue;
#if OPPOSITES
        store_opposites(io, &l, s.index, held[2 * round], held[2 * round + 1]);
#else
        AG_UNROLL
        for (u32 r = 0; r < RADIX; r++)
            store_value(io, &l, s.index + r * PER_LINE, held[round * RADIX + r]);
#endif
    }
}

#undef OWN
#undef PREVIOUS_STAGE
#undef PER_LINE
#undef ROUNDS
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
