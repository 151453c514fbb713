/* How the tuned matmul kernel moves one operand's slabs from device memory to local memory: a
 * template, which undefines its parameters. The operand's side is its axis that is not k.
 *
 * OPERAND    a or b: the start of each name that is defined
 * SIDE       of a slab
 * ALONG_K    whether k is the axis that is closest in memory
 * WIDTH      the elements in one fetch: PACKET where the operand is made of aligned ones, else 1 */
#define OWN(name) AG_PASTE(OPERAND, _##name)
#define MOVER OWN(mover)
#define FETCHED OWN(fetched)
#define FETCHES ((SIDE * DEPTH / WIDTH + GROUP_SIZE - 1) / GROUP_SIZE)

/* How far apart a thread's fetches lie, on each axis. */
#define SIDE_APART (ALONG_K ? GROUP_SIZE * WIDTH / DEPTH : 0)
#define K_APART (ALONG_K ? 0 : GROUP_SIZE * WIDTH / SIDE)

typedef struct AG_ALIGNED(WIDTH * sizeof(ELEMENT)) FETCHED {
    ELEMENT at[WIDTH];
} FETCHED;

/* One thread's part in it. */
typedef struct MOVER {
    AG_GLOBAL const ELEMENT *next;
    i64 fetch_step, slab_step;
    i32 side, k;   /* of its first fetch, within a slab */
    i32 side_left; /* from there to the matrix's edge */
    FETCHED held[FETCHES];
} MOVER;

/* A small slab leaves some threads idle. */
ALWAYS_INLINE b8 OWN(takes_part)(void)
{
    return SIDE * DEPTH >= GROUP_SIZE * WIDTH || AG_LOCAL_ID * WIDTH < SIDE * DEPTH;
}

ALWAYS_INLINE void OWN(start)(MOVER *m, AG_GLOBAL const ELEMENT *corner, i64 side_step, i64 k_step,
                              i64 side_left)
{
    u32 first = AG_LOCAL_ID * WIDTH;
    m->side = ALONG_K ? first / DEPTH : first % SIDE;
    m->k = ALONG_K ? first % DEPTH : first / SIDE;
#if ALONG_K && DEPTH > 4 * PACKET && SIDE >= SIDE_APART
    /* Neighbours that went further along k would store into the same banks. */
    m->side = first / (4 * PACKET) % SIDE_APART;
    m->k = first / (4 * PACKET * SIDE_APART) * (4 * PACKET) + first % (4 * PACKET);
#endif
    m->side_left = OWN(takes_part)() ? (i32)at_most(side_left, SIDE) - m->side : 0;
    m->next = corner + m->side * side_step + m->k * k_step;
    m->fetch_step = SIDE_APART * side_step + K_APART * k_step;
    m->slab_step = DEPTH * k_step;
}

/* Reads the next slab into registers. `depth` steps of k are left; zeros stand for the rest. */
ALWAYS_INLINE void OWN(fetch)(MOVER *m, i32 depth END_PARAMETERS)
{
    AG_UNROLL
    for (i32 i = 0; i < FETCHES; i++) {
        AG_UNROLL
        for (i32 j = 0; j < WIDTH; j++)
            m->held[i].at[j] = NARROW(SUM_ZERO);
        AG_GLOBAL const ELEMENT *from = m->next + i * m->fetch_step;
        if (i * SIDE_APART < m->side_left && i * K_APART < depth - m->k)
#if !HAS_PROLOGUE(OPERAND)
            m->held[i] = *(AG_GLOBAL const FETCHED *)from;
#elif WIDTH > 1
            AG_LOAD_RUN(END_OF(OPERAND), m->held[i].at, POSITION(OPERAND, from));
#else
            m->held[i].at[0] = READ(OPERAND, from);
#endif
    }
    m->next += m->slab_step;
}

ALWAYS_INLINE void OWN(stash)(const MOVER *m, AG_LOCAL packet *slab)
{
    if (!OWN(takes_part)())
        return;
    AG_LOCAL packet *first = slab + m->k * PITCH(SIDE) + (u32)m->side / PACKET;
    AG_UNROLL
    for (i32 i = 0; i < FETCHES; i++) {
        AG_LOCAL packet *to = first + i * (SIDE_APART / PACKET + K_APART * PITCH(SIDE));
        packet wide;
        AG_UNROLL
        for (i32 j = 0; j < WIDTH; j++)
            wide.at[j] = WIDEN(m->held[i].at[j]);
#if WIDTH == PACKET && !ALONG_K
        *to = wide;
#else
        AG_UNROLL
        for (i32 j = 0; j < WIDTH; j++)
            to[j * PITCH(SIDE)].at[(u32)m->side % PACKET] = wide.at[j];
#endif
    }
}

#undef OWN
#undef MOVER
#undef FETCHED
#undef FETCHES
#undef SIDE_APART
#undef K_APART
#undef OPERAND
#undef SIDE
#undef ALONG_K
#undef WIDTH
