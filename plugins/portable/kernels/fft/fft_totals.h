/* How a tile's results leave the tuned kernel: stored, or as the terms of an epilogue that reduces.
 * Those terms are staged, and each signal is a row of them. The module defines the form's ROW_TERMS
 * and COLUMN_TERMS, of which at most one is not 0, and its JOINS_TOTALS. */
#ifndef FFT_TOTALS_H
#define FFT_TOTALS_H

#include "fft_staging.h"

#if OUT_PAIRS
#define TERM REAL
#else
#define TERM OUT_ELEMENT
#endif
#define ROW_LENGTH (STAGED_OUT << OUT_PAIRS)

#if AG_EPILOGUE_REDUCES
ALWAYS_INLINE ag_totals add_term(ACCESS_PARAMETER, ag_totals totals, AG_LOCAL const char *shared,
                                 u32 row, u32 column)
{
    AG_LOCAL const TERM *terms = (AG_LOCAL const TERM *)shared;
    TERM term = terms[row * (STAGED_PITCH(STAGED_OUT) << OUT_PAIRS) + column];
    INDEX signal = io->tile * LINES + row;
    return AG_ADD_TERM_AT(totals, ROW_TERMS ? signal : column, ROW_TERMS ? column : signal, term);
}
#endif

#if COLUMN_TERMS

/* A tile's rows make BANDS splits. With only one, the split goes on through the group's tiles. */
#define BANDS (LINES / COLUMN_TERMS)
#define COLUMN_ROUNDS ((BANDS * ROW_LENGTH + GROUP_SIZE - 1) / GROUP_SIZE)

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
        for (u32 round = 0; round < COLUMN_ROUNDS; round++) {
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
    for (u32 round = 0; round < COLUMN_ROUNDS; round++) {
        column_slot c = find_column(round);
        INDEX split = (INDEX)AG_GROUP_ID * BANDS + c.band;
        if (c.band < BANDS && split * COLUMN_TERMS < (INDEX)pass->line_count)
            AG_STORE_TOTALS(totals[round], c.index, split);
    }
}

#define BEGIN_TOTALS()                                                                             \
    ag_totals totals[COLUMN_ROUNDS];                                                               \
    AG_UNROLL                                                                                      \
    for (u32 round = 0; round < COLUMN_ROUNDS; round++)                                            \
    totals[round] = AG_NO_TERMS()
#define FINISH_TILE(io, out, shared) add_columns(ACCESS(io), totals, shared)
#define END_TOTALS(pass) store_columns(pass AG_ENDS_ARGUMENTS, totals)

#else

#define BEGIN_TOTALS()
#define END_TOTALS(pass)

#if ROW_TERMS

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

#endif

#endif
