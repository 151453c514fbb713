/* How a tile's results leave the tuned kernel: stored, or as the terms of an epilogue that reduces.
 * Each signal is a row of terms, which are staged unless ADDS_BINS. The module defines the form's
 * ROW_TERMS and COLUMN_TERMS, of which at most one is not 0, and its JOINS_TOTALS. */
#ifndef FFT_TOTALS_H
#define FFT_TOTALS_H

#include "fft_staging.h"

#if OUT_PAIRS
#define TERM REAL
#else
#define TERM OUT_ELEMENT
#endif
#define ROW_LENGTH (STAGED_OUT << OUT_PAIRS)

#if AG_EPILOGUE_REDUCES && STAGED_OUT
ALWAYS_INLINE ag_totals add_term(ACCESS_PARAMETER, ag_totals totals, AG_LOCAL const char *shared,
                                 u32 row, u32 column)
{
    AG_LOCAL const TERM *terms = (AG_LOCAL const TERM *)shared;
    TERM term = terms[row * (STAGED_PITCH(STAGED_OUT) << OUT_PAIRS) + column];
    INDEX signal = io->tile * LINES + row;
    return AG_ADD_TERM_AT(totals, ROW_TERMS ? signal : column, ROW_TERMS ? column : signal, term);
}
#endif

#if ADDS_BINS

/* The stage that makes FFT_PAIR_BINS has the same bins of every row in one thread. In each of its
 * rounds through the rows, that has two totals; and the first thread has the middle bin's too. */
#define PAIRS ((COUNT + 1) / 2)
#define TOTALS ((PAIRS + GROUP_SIZE - 1) / GROUP_SIZE * 2 + 1)

ALWAYS_INLINE void add_bin(ACCESS_PARAMETER, u32 which, u32 row, u32 k, COMPLEX twice)
{
    io->totals[which] = AG_ADD_TERM_AT(io->totals[which], k, io->tile * LINES + row,
                                       scaled(twice, io->scale * DIGITS(0.5), 0));
}

ALWAYS_INLINE void add_bins(ACCESS_PARAMETER, u32 round, b8 exists, u32 row, u32 k, COMPLEX value,
                            COMPLEX other)
{
    COMPLEX opposite = round || k ? other : value, middle = other;
    make_bins(io, k, &value, &opposite);
    if (!exists)
        return;
    add_bin(ACCESS(io), 2 * round, row, k, value);
    add_bin(ACCESS(io), 2 * round + 1, row, COUNT - k, opposite);
    if (round == 0 && k == 0 && COUNT % 2 == 0) {
        make_bins(io, COUNT / 2, &middle, &other);
        add_bin(ACCESS(io), TOTALS - 1, row, COUNT / 2, middle);
    }
}

ALWAYS_INLINE void store_columns(const fft_pass *pass AG_ENDS_PARAMETERS, const ag_totals *totals)
{
    AG_UNROLL
    for (u32 which = 0; which < TOTALS - 1; which++) {
        u32 k = which / 2 * GROUP_SIZE + AG_LOCAL_ID;
        if (k < PAIRS)
            AG_STORE_TOTALS(totals[which], which % 2 ? COUNT - k : k, AG_GROUP_ID);
    }
    if (AG_LOCAL_ID == 0 && COUNT % 2 == 0)
        AG_STORE_TOTALS(totals[TOTALS - 1], COUNT / 2, AG_GROUP_ID);
}

#define SHOW_TOTALS(io) (io).totals = totals
#define FINISH_TILE(io, out, shared) AG_BARRIER()

#elif COLUMN_TERMS

/* A tile's rows make BANDS splits. With only one, the split goes on through the group's tiles. */
#define BANDS (LINES / COLUMN_TERMS)
#define TOTALS ((BANDS * ROW_LENGTH + GROUP_SIZE - 1) / GROUP_SIZE)

typedef struct column_slot {
    u32 band, index;
} column_slot;

ALWAYS_INLINE column_slot find_column(u32 round)
{
    u32 number = round * GROUP_SIZE + AG_LOCAL_ID % GROUP_SIZE;
    column_slot c = {number / ROW_LENGTH, number % ROW_LENGTH};
    return c;
}

ALWAYS_INLINE void add_columns(ACCESS_PARAMETER, ag_totals *totals, AG_LOCAL const char *shared)
{
    u32 rows = lines_in_tile(io);
    AG_BARRIER();
    AG_NO_UNROLL
    for (u32 term = 0; term < COLUMN_TERMS; term++) {
        AG_UNROLL
        for (u32 round = 0; round < TOTALS; round++) {
            column_slot c = find_column(round);
            u32 row = c.band * COLUMN_TERMS + term;
            if (c.band < BANDS && row < rows)
                totals[round] = add_term(ACCESS(io), totals[round], shared, row, c.index);
        }
    }
    AG_BARRIER();
}

ALWAYS_INLINE void store_columns(const fft_pass *pass AG_ENDS_PARAMETERS, const ag_totals *totals)
{
    AG_UNROLL
    for (u32 round = 0; round < TOTALS; round++) {
        column_slot c = find_column(round);
        INDEX split = (INDEX)AG_GROUP_ID * BANDS + c.band;
        if (c.band < BANDS && split * COLUMN_TERMS < (INDEX)pass->line_count)
            AG_STORE_TOTALS(totals[round], c.index, split);
    }
}

#define FINISH_TILE(io, out, shared) add_columns(ACCESS(io), totals, shared)

#elif ROW_TERMS

#define ROW_SPLITS ((ROW_LENGTH + ROW_TERMS - 1) / ROW_TERMS)

ALWAYS_INLINE ag_totals add_split(ACCESS_PARAMETER, AG_LOCAL const char *shared, u32 row, u32 split)
{
    u32 end = split + 1 < ROW_SPLITS ? (split + 1) * ROW_TERMS : ROW_LENGTH;
    ag_totals totals = AG_NO_TERMS();
    for (u32 index = split * ROW_TERMS; index < end; index++)
        totals = add_term(ACCESS(io), totals, shared, row, index);
    return totals;
}

#if JOINS_TOTALS
/* Each thread has one split at most. Their totals take the place of the terms. */
ALWAYS_INLINE void add_rows(ACCESS_PARAMETER, AG_LOCAL char *shared)
{
    u32 thread = AG_LOCAL_ID, row = thread / ROW_SPLITS, split = thread % ROW_SPLITS;
    b8 exists = row < lines_in_tile(io);
    AG_LOCAL ag_totals *all = (AG_LOCAL ag_totals *)shared;
    ag_totals totals = AG_NO_TERMS();
    AG_BARRIER();
    if (exists)
        totals = add_split(ACCESS(io), shared, row, split);
    AG_BARRIER();
    AG_UNROLL
    for (u32 reach = 1; reach < ROW_SPLITS; reach *= 2) {
        if (exists && split % (2 * reach) == reach)
            all[thread] = totals;
        AG_BARRIER();
        if (exists && split % (2 * reach) == 0 && split + reach < ROW_SPLITS)
            totals = AG_JOIN_TOTALS(totals, all[thread + reach]);
    }
    if (exists && split == 0)
        AG_STORE_TOTALS(totals, io->tile * LINES + row, 0);
}
#else
ALWAYS_INLINE void add_rows(ACCESS_PARAMETER, AG_LOCAL const char *shared)
{
    AG_BARRIER();
    AG_FOR_EACH (number, lines_in_tile(io) * ROW_SPLITS, GROUP_SIZE) {
        u32 row = number / ROW_SPLITS, split = number % ROW_SPLITS;
        AG_STORE_TOTALS(add_split(ACCESS(io), shared, row, split), io->tile * LINES + row, split);
    }
}
#endif

#define FINISH_TILE(io, out, shared) add_rows(ACCESS(io), shared)

#else
#define FINISH_TILE(io, out, shared) flush_output(ACCESS(io), out, shared)
#endif

#if COLUMN_TERMS
#define BEGIN_TOTALS()                                                                             \
    ag_totals totals[TOTALS];                                                                      \
    AG_UNROLL                                                                                      \
    for (u32 which = 0; which < TOTALS; which++)                                                   \
    totals[which] = AG_NO_TERMS()
#define END_TOTALS(pass) store_columns(pass AG_ENDS_ARGUMENTS, totals)
#else
#define BEGIN_TOTALS()
#define END_TOTALS(pass)
#endif

#if !ADDS_BINS
#define SHOW_TOTALS(io)
#endif

#endif
