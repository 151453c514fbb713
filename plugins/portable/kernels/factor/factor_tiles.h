/* Moving blocks of matrices between device memory and tiles in local memory. The whole group takes
 * part, so that neighbouring threads touch neighbouring elements. The module defines TILE_ELEMENTS.
 */
#ifndef FACTOR_TILES_H
#define FACTOR_TILES_H

#include "factor_matrices.h"

/* The same block of `count` tiles, which lie `size` apart. */
typedef struct tiles {
    AG_LOCAL ELEMENT *at;
    i32 count, size, pitch;
    i32 rows, columns;
} tiles;

ALWAYS_INLINE tiles tiles_block(tiles t, i32 row, i32 column, i32 rows, i32 columns)
{
    t.at += row * t.pitch + column;
    t.rows = rows;
    t.columns = columns;
    return t;
}

#if GROUP_SIZE == 1

/* The columns of a row that are in the band. */
AG_FN units columns_in_band(factor_band band, i32 row, i32 columns)
{
    units run = {at_most(-at_most(-band.lowest - row, 0), columns),
                 at_most(-at_most(-band.highest - row - 1, 0), columns)};
    return run;
}

AG_FN void load_tiles(tiles to, matrices from, factor_band band)
{
    for (i32 i = 0; i < to.rows; i++, to.at += to.pitch, from.at += from.row) {
        units run = columns_in_band(band, i, to.columns);
        for (i64 j = 0; j < to.columns; j++)
            to.at[j] = from_real(0);
        for (i64 j = run.first; j < run.end; j++)
            to.at[j] = from.at[j * from.column];
    }
}

AG_FN void store_tiles(matrices to, tiles from, factor_band band, AG_LOCAL const REAL *factors)
{
    REAL factor = factors[0];
    for (i32 i = 0; i < from.rows; i++, to.at += to.row, from.at += from.pitch) {
        units run = columns_in_band(band, i, from.columns);
        for (i64 j = 0; j < run.first; j++)
            to.at[j * to.column] = scaled(from_real(0), factor);
        for (i64 j = run.first; j < run.end; j++)
            to.at[j * to.column] = scaled(from.at[j], factor);
        for (i64 j = run.end; j < from.columns; j++)
            to.at[j * to.column] = scaled(from_real(0), factor);
    }
}

#else

DEFINE_WALK(tile_walk, i32)

#define LOADS_IN_FLIGHT (sizeof(ELEMENT) > 8 ? 4 : 8)

/* A move, turned so that its rows are what lies close in device memory. */
typedef struct move {
    tile_walk walk;
    matrices device;
    i32 count, row_step, column_step; /* of the tiles */
    i32 lowest, highest;
} move;

ALWAYS_INLINE move begin_move(tiles t, matrices x, factor_band band)
{
    b8 turns = t.columns == 1 || (t.rows > 1 && lies_by_columns(x));
    i32 lowest = -at_most(-band.lowest, t.rows), highest = at_most(band.highest, t.columns);
    i32 rows = turns ? t.columns : t.rows, columns = turns ? t.rows : t.columns;
    b8 is_empty = rows == 0 || columns == 0;
    move m;
    m.walk = begin_tile_walk(0, is_empty ? 1 : rows, is_empty ? 1 : columns);
    m.device = x;
    m.device.row = turns ? x.column : x.row;
    m.device.column = turns ? x.row : x.column;
    m.count = is_empty ? 0 : t.count;
    m.row_step = turns ? 1 : t.pitch;
    m.column_step = turns ? t.pitch : 1;
    m.lowest = turns ? -highest : lowest;
    m.highest = turns ? -lowest : highest;
    return m;
}

ALWAYS_INLINE b8 move_is_in_band(const move *m)
{
    return m->walk.column - m->walk.row >= m->lowest && m->walk.column - m->walk.row <= m->highest;
}

ALWAYS_INLINE AG_GLOBAL ELEMENT *place_in_device(const move *m)
{
    return element_at(m->device, m->walk.row, m->walk.column) + m->walk.block * m->device.batch;
}

ALWAYS_INLINE i32 place_in_tiles(const move *m, i32 size)
{
    return m->walk.block * size + m->walk.row * m->row_step + m->walk.column * m->column_step;
}

/* Zeros stand for what is outside the band. */
ALWAYS_INLINE void load_tiles(tiles to, matrices from, factor_band band)
{
    move m = begin_move(to, from, band);
    AG_NO_UNROLL
    while (m.walk.block < m.count) {
        ELEMENT values[LOADS_IN_FLIGHT];
        i32 places[LOADS_IN_FLIGHT];
        AG_UNROLL
        for (u32 i = 0; i < LOADS_IN_FLIGHT; i++) {
            b8 exists = m.walk.block < m.count;
            places[i] = exists ? place_in_tiles(&m, to.size) : -1;
            values[i] = from_real(0);
            if (exists && move_is_in_band(&m))
                values[i] = *place_in_device(&m);
            advance_tile_walk(&m.walk);
        }
        AG_UNROLL
        for (u32 i = 0; i < LOADS_IN_FLIGHT; i++) {
            if (places[i] >= 0)
                to.at[places[i]] = values[i];
        }
    }
}

/* Likewise, and each tile is multiplied by its factor, zeros included. */
ALWAYS_INLINE void store_tiles(matrices to, tiles from, factor_band band,
                               AG_LOCAL const REAL *factors)
{
    AG_NO_UNROLL
    for (move m = begin_move(from, to, band); m.walk.block < m.count; advance_tile_walk(&m.walk)) {
        ELEMENT value = from_real(0);
        if (move_is_in_band(&m))
            value = from.at[place_in_tiles(&m, from.size)];
        *place_in_device(&m) = scaled(value, factors[m.walk.block]);
    }
}

#endif

#endif
