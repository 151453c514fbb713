/* Each view is of an array that holds its own positions, so where it lies says what it holds. */
#include "groups.h"

enum { PLANES = 4, ROWS = 6, COLUMNS = 10, PLANE = ROWS * COLUMNS };

typedef struct view_case {
    const char *text;
    extents form;
    int64_t first, strides[AG_MAX_DIMS];
} view_case;

static const view_case cases[] = {
    {"x[1:, ::-2, 3:9:4]", EXTENTS(3, 3, 2), PLANE + 5 * COLUMNS + 3, {PLANE, -2 * COLUMNS, 4}},
    {"x[-1, 2]", EXTENTS(COLUMNS), 3 * PLANE + 2 * COLUMNS, {1}},
    {"x[2, 3, -4]", {0}, 2 * PLANE + 3 * COLUMNS + 6, {0}},
    {"x[..., None, 7]", EXTENTS(PLANES, ROWS, 1), 7, {PLANE, COLUMNS}},
    {"x[-99:99, 4:2]", EXTENTS(PLANES, 0, COLUMNS), 0, {0}},
    {"x[0, 0, 99:-99:-3]", EXTENTS(4), 9, {-3}},
    {"x.T", EXTENTS(COLUMNS, ROWS, PLANES), 0, {1, COLUMNS, PLANE}},
    {"x.mT", EXTENTS(PLANES, COLUMNS, ROWS), 0, {PLANE, 1, COLUMNS}},
    {"transpose(x, (1, -1, 0))", EXTENTS(ROWS, COLUMNS, PLANES), 0, {COLUMNS, 1, PLANE}},
    {"flip(x)", EXTENTS(PLANES, ROWS, COLUMNS), PLANES *PLANE - 1, {-PLANE, -COLUMNS, -1}},
    {"flip(x[0, :3, :4], 1).T", EXTENTS(4, 3), 3, {-1, COLUMNS}},
    {"reshape(x, (-1, 5, 3))", EXTENTS(16, 5, 3), 0, {15, 3, 1}},
    {"reshape(x[:, :, ::2], (24, 5))", EXTENTS(24, 5), 0, {COLUMNS, 2}},
    {"reshape(reshape(x[:, :, :7], -1), (24, 7))", EXTENTS(24, 7), 0, {COLUMNS, 1}},
    {"broadcast_to(x[1, :, :1], (3, 6, 5))", EXTENTS(3, ROWS, 5), PLANE, {0, COLUMNS, 0}},
    {"diagonal(x, 0, 1, 2)", EXTENTS(PLANES, ROWS), 0, {PLANE, COLUMNS + 1}},
    {"diagonal(x, 7, 1, 2)", EXTENTS(PLANES, 3), 7, {PLANE, COLUMNS + 1}},
    {"diagonal(x, -1, 0, 2)", EXTENTS(ROWS, 3), PLANE, {COLUMNS, PLANE + 1}},
};

static void view(checker *c, const view_case *v)
{
    if (!begin_case(c, AG_F32, "%s", v->text))
        return;
    tensor *x = new_tensor(c, AG_F32, AG_SHAPE(PLANES, ROWS, COLUMNS));
    for (int64_t i = 0; i < x->size; i++)
        x->values[i] = i;
    tensor *seen = new_tensor(c, AG_F32, v->form.ndim, v->form.shape);
    int64_t index[AG_MAX_DIMS] = {0};
    for (int64_t i = 0; i < seen->size; i++, next_index(seen->ndim, seen->shape, index)) {
        seen->values[i] = v->first;
        for (int d = 0; d < seen->ndim; d++)
            seen->values[i] += index[d] * v->strides[d];
    }
    place(c, x, &DENSE);
    expect_ok(c,
              ag_eval(c->queue, v->text, AG_ARGS(AG_ARRAY("x", x->array)), result(c, seen, NULL)));
    expect_exact(c, seen);
}

static void expect_strides(checker *c, const ag_array *x, int ndim, const int64_t *strides)
{
    for (int d = 0; expect(c, ag_array_ndim(x) == ndim, "gave the wrong rank") && d < ndim; d++)
        expect(c, ag_array_strides(x)[d] == strides[d], "the strides are %s, not %s",
               show_list(ndim, ag_array_strides(x)).text, show_list(ndim, strides).text);
}

static void sharing(checker *c)
{
    if (!begin_case(c, AG_F32, "views share memory, and a broadcast one cannot be written"))
        return;
    const ag_array *x = place(c, random_tensor(c, AG_F32, AG_SHAPE(3, 4)), &DENSE);
    ag_array **flipped = array_slot(c), **turned = array_slot(c), **diagonal = array_slot(c),
             **repeated = array_slot(c);
    uint64_t before = queue_usage(c).bytes_in_use;
    expect_ok(c, ag_flip(x, AG_LIST(int, 1), flipped));
    expect_ok(c, ag_matrix_transpose(*flipped, turned));
    expect_strides(c, *turned, AG_SHAPE(-1, 4));
    expect_ok(c, ag_diagonal(x, 1, 0, 1, diagonal));
    expect_strides(c, *diagonal, AG_SHAPE(5));
    expect_ok(c, ag_broadcast_to(x, AG_SHAPE(2, 3, 4), repeated));
    expect_strides(c, *repeated, AG_SHAPE(0, 4, 1));
    expect(c, queue_usage(c).bytes_in_use == before, "a view took memory");
    expect(c, ag_negative(*repeated, repeated) != AG_OK, "a broadcast view was written");
}

void check_views(checker *c)
{
    sharing(c);
    for (size_t i = 0; i < (c->quick ? 1 : ARRAY_LENGTH(cases)); i++)
        view(c, &cases[i]);
}
