/* Joining and rearranging arrays. */
#include "groups.h"

#include <string.h>

enum { PARTS = 3 };

/* The second part is of `other_type`; all come out as float32. */
static void join(checker *c, bool stacks, int axis, ag_dtype other_type)
{
    if (!begin_case(c, AG_F32, "%s with %s on axis %d", stacks ? "stack" : "concatenate",
                    ag_dtype_name(other_type), axis))
        return;
    static const int64_t lengths[PARTS] = {5, 34, 0};
    int ndim = 2 + stacks, along = (axis + ndim) % ndim;
    int64_t shape[] = {9, 21, 21}, outer = 1;
    const tensor *parts[PARTS];
    const ag_array *arrays[PARTS];
    for (int p = 0; p < PARTS; p++) {
        if (!stacks)
            shape[along] = lengths[p];
        tensor *part = random_tensor(c, p == 1 ? other_type : AG_F32, 2, shape);
        arrays[p] = place(c, part, &DENSE);
        parts[p] = part;
    }
    if (stacks)
        memmove(shape + along + 1, shape + along, (2 - along) * sizeof *shape);
    shape[along] = stacks ? PARTS : lengths[0] + lengths[1];
    for (int d = 0; d < along; d++)
        outer *= shape[d];

    tensor *joined = new_tensor(c, AG_F32, ndim, shape);
    value *next = joined->values;
    for (int64_t i = 0; i < outer; i++)
        for (int p = 0; p < PARTS; p++)
            for (int64_t run = parts[p]->size / outer, j = 0; j < run; j++)
                *next++ = parts[p]->values[i * run + j];
    expect_ok(c,
              (stacks ? ag_stack : ag_concatenate)(PARTS, arrays, axis, result(c, joined, &DENSE)));
    expect_exact(c, joined);
}

enum { ROWS = 11, COLUMNS = 38 };

static tensor *rolled(checker *c, const tensor *x, int64_t down, int64_t across, int64_t flat)
{
    tensor *moved = tensor_like(c, x);
    for (int64_t i = 0, far = 100 * x->size; i < x->size; i++) {
        int64_t row = (i / COLUMNS + down + far) % ROWS, column = (i + across + far) % COLUMNS;
        moved->values[(row * COLUMNS + column + flat + far) % x->size] = x->values[i];
    }
    return moved;
}

static tensor *matrix(checker *c)
{
    tensor *x = random_tensor(c, AG_F32, AG_SHAPE(ROWS, COLUMNS));
    place(c, x, &DENSE);
    return x;
}

static void roll(checker *c, int64_t down, int64_t across)
{
    if (!begin_case(c, AG_F32, "roll by (%ld, %ld)", (long)down, (long)across))
        return;
    tensor *x = matrix(c), *both = rolled(c, x, down, across, 0),
           *flat = rolled(c, x, 0, 0, across);
    expect_ok(c, ag_roll(x->array, AG_LIST(int64_t, across, down), AG_ITEMS_(int, -1, 0),
                         result(c, both, &DENSE)));
    expect_exact(c, both);
    expect_ok(c, ag_roll(x->array, 1, &across, NULL, result(c, flat, &DENSE)));
    expect_exact(c, flat);
}

static void shifts(checker *c)
{
    if (!begin_case(c, AG_F32, "fftshift, and ifftshift in place"))
        return;
    tensor *x = matrix(c), *centred = rolled(c, x, ROWS / 2, COLUMNS / 2, 0);
    expect_ok(c, ag_fftshift(x->array, 0, NULL, result(c, centred, &DENSE)));
    expect_exact(c, centred);
    expect_ok(c, ag_ifftshift(centred->array, AG_LIST(int, 0), overwrite(centred)));
    centred->values = rolled(c, x, 0, COLUMNS / 2, 0)->values;
    expect_exact(c, centred);
}

static void triangle(checker *c, bool upper, int64_t k)
{
    if (!begin_case(c, AG_F32, "tri%c(x, %ld)", upper ? 'u' : 'l', (long)k))
        return;
    tensor *x = random_tensor(c, AG_F32, AG_SHAPE(3, ROWS, COLUMNS)), *kept = tensor_like(c, x);
    for (int64_t i = 0; i < x->size; i++) {
        int64_t diagonal = i % COLUMNS - i / COLUMNS % ROWS;
        if (upper ? diagonal < k : diagonal > k) {
            x->values[i] = NAN; /* so that multiplying by a mask will not do */
            kept->values[i] = 0;
        }
    }
    expect_ok(c, (upper ? ag_triu : ag_tril)(place(c, x, &DENSE), k, result(c, kept, &DENSE)));
    expect_exact(c, kept);
}

void check_rearrange(checker *c)
{
    join(c, false, 1, AG_F32);
    triangle(c, false, 0);
    if (c->quick)
        return;
    join(c, false, -2, AG_I16);
    for (int axis = -1; axis <= 1; axis++)
        join(c, true, axis, AG_F32);
    roll(c, 3, -5);
    roll(c, -2 * ROWS, 1000);
    shifts(c);
    for (int64_t k = -14; k <= 46; k += 12) {
        triangle(c, false, k);
        triangle(c, true, k);
    }
}
