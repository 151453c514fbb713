/* The lines of a tensor along one axis. */
#ifndef CHECK_LINES_H
#define CHECK_LINES_H

#include "tools/command/check/tensor.h"

#include <stdio.h>

enum { FLATTENED = AG_MAX_DIMS }; /* in place of an axis */

typedef struct lines {
    int64_t count, length, step;
} lines;

static inline lines lines_of(const tensor *t, int axis)
{
    if (axis == FLATTENED)
        return (lines){1, t->size, 1};
    lines l = {1, 1, 1};
    axis = (axis + t->ndim) % t->ndim;
    for (int d = 0; d < t->ndim; d++) {
        *(d == axis ? &l.length : &l.count) *= t->shape[d];
        l.step *= d > axis ? t->shape[d] : 1;
    }
    return l;
}

/* Where element i of a line is, in C order. */
static inline int64_t on_line(lines l, int64_t line, int64_t i)
{
    return (line / l.step * l.length + i) * l.step + line % l.step;
}

static inline const char *axis_text(int axis, char text[static 24])
{
    snprintf(text, 24, axis == FLATTENED ? "flattened" : "on axis %d", axis);
    return text;
}

#define AXIS_TEXT(axis) axis_text(axis, (char[24]){0})
#define AXIS_OPTION(axis) ((axis) == FLATTENED ? NULL : &(axis))

#endif
