#include "strided.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Inlined into a caller that gives `bytes` as a constant, so that each memcpy is one move. */
#define SIZED static inline __attribute__((always_inline))

enum { SHORT_RUN = 8, VECTOR_BYTES = 16, LINE_BYTES = 64 };

SIZED void copy_run(char *restrict to, const char *restrict from, int bytes, copy_axis run)
{
    if (run.to == 1 && run.from == 1) {
        memcpy(to, from, run.extent * bytes);
    } else if (run.to == 1 && run.from == 0) {
        for (int64_t i = 0; i < run.extent; i++)
            memcpy(to + i * bytes, from, bytes);
    } else {
#pragma GCC unroll 4
        for (int64_t i = 0; i < run.extent; i++)
            memcpy(to + i * run.to * bytes, from + i * run.from * bytes, bytes);
    }
}

typedef uint32_t four __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t two __attribute__((vector_size(VECTOR_BYTES)));

/* Transposes a square whose side is one vector. Steps between its rows are in bytes. */
SIZED void transpose_square(char *to, int64_t to_step, const char *from, int64_t from_step,
                            int bytes)
{
    four row[4];
    for (int i = 0; i < VECTOR_BYTES / bytes; i++)
        memcpy(&row[i], from + i * from_step, VECTOR_BYTES);
    if (bytes == 4) {
        four a = row[0], b = row[1], c = row[2], d = row[3];
        row[0] = (four){a[0], b[0], a[1], b[1]};
        row[1] = (four){c[0], d[0], c[1], d[1]};
        row[2] = (four){a[2], b[2], a[3], b[3]};
        row[3] = (four){c[2], d[2], c[3], d[3]};
    }
    for (int i = 0; i < VECTOR_BYTES / bytes; i += 2) {
        two a = (two)row[i], b = (two)row[i + 1], low = {a[0], b[0]}, high = {a[1], b[1]};
        memcpy(to + i * to_step, &low, VECTOR_BYTES);
        memcpy(to + (i + 1) * to_step, &high, VECTOR_BYTES);
    }
}

SIZED void copy_sized(char *to, const char *from, int bytes, copy_axis outer, copy_axis inner)
{
    int64_t side = VECTOR_BYTES / bytes, done = 0;
    if ((bytes == 4 || bytes == 8) && inner.from == 1 && outer.to == 1) {
        int64_t whole = inner.extent / side * side;
        /* A cache line is written whole, as lines a power of two apart would evict each other. */
        for (int64_t end; done + side <= outer.extent; done = end) {
            end =
                done + LINE_BYTES / bytes <= outer.extent ? done + LINE_BYTES / bytes : done + side;
            for (int64_t i = 0; i < whole; i += side)
                for (int64_t j = done; j < end; j += side)
                    transpose_square(to + (j + i * inner.to) * bytes, inner.to * bytes,
                                     from + (j * outer.from + i) * bytes, outer.from * bytes,
                                     bytes);
        }
        for (int64_t i = whole; i < inner.extent; i++)
            copy_run(to + i * inner.to * bytes, from + i * bytes, bytes,
                     (copy_axis){done, 1, outer.from});
    }
    for (; done < outer.extent; done++)
        copy_run(to + done * outer.to * bytes, from + done * outer.from * bytes, bytes, inner);
}

/* Whether the inner loop is better run down the rows. */
static bool prefers_rows(copy_axis rows, copy_axis columns)
{
    if (rows.from == 1 && columns.to == 1 && columns.from != 0 && rows.extent >= 4)
        return true; /* a transposition */
    if (columns.from == 1 && rows.to == 1 && columns.extent >= 4)
        return false; /* likewise */
    if (rows.extent < SHORT_RUN || columns.extent < SHORT_RUN)
        return rows.extent > columns.extent;
    return rows.from != 0 && llabs(rows.from) < llabs(columns.from);
}

void strided_copy(void *to, const void *from, int bytes, copy_axis rows, copy_axis columns)
{
    bool swapped = prefers_rows(rows, columns);
    copy_axis outer = swapped ? columns : rows, inner = swapped ? rows : columns;
    switch (bytes) {
    case 1:
        copy_sized(to, from, 1, outer, inner);
        break;
    case 2:
        copy_sized(to, from, 2, outer, inner);
        break;
    case 4:
        copy_sized(to, from, 4, outer, inner);
        break;
    case 8:
        copy_sized(to, from, 8, outer, inner);
        break;
    default:
        copy_sized(to, from, 16, outer, inner);
    }
}

void strided_fill(void *to, const void *value, int bytes, int64_t count)
{
    strided_copy(to, value, bytes, (copy_axis){1, 0, 0}, (copy_axis){count, 1, 0});
}
