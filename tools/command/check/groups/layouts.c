/* a - b, in every arrangement that kernels tell apart. */
#include "groups.h"

typedef struct arrangement {
    const layout *a, *b, *out;
} arrangement;

static const arrangement ALL_DENSE = {&DENSE, &DENSE, &DENSE},
                         ONE_SHIFTED = {&DENSE, &SHIFTED, &DENSE},
                         ONE_TRANSPOSED = {&DENSE, &TRANSPOSED, &DENSE},
                         ALL_PADDED = {&PADDED, &PADDED, &PADDED},
                         SCATTERED = {&STRIDED, &FLIPPED, &STRIDED};

static void write_difference(tensor *out, const tensor *a, const tensor *b)
{
    int64_t index[AG_MAX_DIMS] = {0};
    for (int64_t i = 0; i < out->size; i++, next_index(out->ndim, out->shape, index)) {
        value x = *element_at(a, out->ndim, index), y = *element_at(b, out->ndim, index);
        out->values[i] = is_double(out->dtype) ? (double complex)x - (double complex)y : x - y;
    }
}

/* b has its own shape, which broadcasts to a's. */
static void subtract_broadcast(checker *c, ag_dtype dtype, const arrangement *how, extents of_a,
                               extents of_b)
{
    if (!begin_case(c, dtype, "%s %s - %s %s into %s", how->a->name,
                    show_list(of_a.ndim, of_a.shape).text, how->b->name,
                    show_list(of_b.ndim, of_b.shape).text, how->out ? how->out->name : "new"))
        return;
    tensor *a = random_tensor(c, dtype, of_a.ndim, of_a.shape), *out = tensor_like(c, a);
    tensor *b = random_tensor(c, dtype, of_b.ndim, of_b.shape);
    write_difference(out, a, b);
    place(c, a, how->a);
    place(c, b, how->b);
    expect_ok(c, ag_subtract(a->array, b->array, result(c, out, how->out)));
    expect_exact(c, out);
}

static void subtract(checker *c, ag_dtype dtype, const arrangement *how, extents shape)
{
    subtract_broadcast(c, dtype, how, shape, shape);
}

static void tails(checker *c, ag_dtype dtype, const arrangement *how)
{
    static const int64_t lengths[] = {2, 3, 4, 15, 16, 17, 255, 1023, 1024, 1025, 4099, 70001};
    for (size_t i = 0; i < ARRAY_LENGTH(lengths); i++)
        subtract(c, dtype, how, (extents)EXTENTS(lengths[i]));
}

static void tile_edges(checker *c, ag_dtype dtype, const arrangement *how)
{
    static const int64_t sides[][2] = {{31, 33}, {32, 32}, {33, 65}, {64, 64},   {63, 129},
                                       {65, 31}, {3, 500}, {500, 2}, {128, 256}, {257, 191}};
    for (size_t i = 0; i < ARRAY_LENGTH(sides); i++)
        subtract(c, dtype, how, (extents)EXTENTS(sides[i][0], sides[i][1]));
}

static void broadcasts(checker *c)
{
    for (int64_t columns = 67; columns <= 68; columns++) {
        extents matrix = EXTENTS(45, columns);
        subtract_broadcast(c, AG_F32, &ALL_DENSE, matrix, (extents)EXTENTS(columns));
        subtract_broadcast(c, AG_F32, &ALL_DENSE, matrix, (extents)EXTENTS(45, 1));
        subtract_broadcast(c, AG_F32, &ALL_DENSE, matrix, (extents){0});
    }
    subtract_broadcast(c, AG_F32, &ALL_DENSE, (extents)EXTENTS(5, 6, 7, 9),
                       (extents)EXTENTS(6, 1, 9));
}

static void degenerate_shapes(checker *c)
{
    const arrangement allocated = {&DENSE, &DENSE, NULL};
    const extents shapes[] = {{0}, EXTENTS(1), EXTENTS(0), EXTENTS(3, 0, 5), EXTENTS(1, 9, 1)};
    for (size_t i = 0; i < ARRAY_LENGTH(shapes); i++) {
        subtract(c, AG_F32, &ALL_DENSE, shapes[i]);
        subtract(c, AG_F32, &allocated, shapes[i]);
    }
}

static void into_another_type(checker *c)
{
    if (!begin_case(c, AG_F32, "a - b into float16, but not into int32"))
        return;
    tensor *a = random_tensor(c, AG_F32, AG_SHAPE(1029)),
           *b = random_tensor(c, AG_F32, 1, a->shape);
    tensor *out = new_tensor(c, AG_F16, 1, a->shape), *refused = new_tensor(c, AG_I32, 1, a->shape);
    for (int64_t i = 0; i < a->size; i++)
        out->values[i] = rounded(AG_F32, a->values[i] - b->values[i]);
    place(c, a, &DENSE);
    place(c, b, &DENSE);
    place(c, refused, &DENSE);
    expect_ok(c, ag_subtract(a->array, b->array, result(c, out, &DENSE)));
    expect_exact(c, out);
    expect_status(c, ag_subtract(a->array, b->array, &refused->array), AG_ERR_TYPE);
}

/* x[to:] -= x[from:], both cut to one length. */
static void overlapping_runs(checker *c, int64_t to, int64_t from, int64_t step)
{
    enum { LENGTH = 9001, SIZE = LENGTH + 16 };
    if (!begin_case(c, AG_F32, "x[%ld:] -= x[%ld::%ld]", (long)to, (long)from, (long)step))
        return;
    tensor *x = random_tensor(c, AG_F32, AG_SHAPE(SIZE)), *old = tensor_like(c, x);
    ag_array **target = array_slot(c), **source = array_slot(c);
    place(c, x, &DENSE);
    overwrite(x);
    expect_ok(c, ag_slice(x->array, AG_INDEX(AG_RANGE(to, to + LENGTH, 1)), target));
    expect_ok(c, ag_slice(x->array, AG_INDEX(AG_RANGE(from, from + step * LENGTH, step)), source));
    expect_ok(c, ag_subtract(*target, *source, target));
    for (int64_t i = 0; i < LENGTH; i++)
        x->values[to + i] -= old->values[from + step * i];
    expect_exact(c, x);
}

static void into_own_transpose(checker *c)
{
    enum { SIDE = 100 };
    if (!begin_case(c, AG_F32, "x -= x.T"))
        return;
    tensor *x = random_tensor(c, AG_F32, AG_SHAPE(SIDE, SIDE)), *old = tensor_like(c, x);
    ag_array **turned = array_slot(c);
    expect_ok(c, ag_matrix_transpose(place(c, x, &DENSE), turned));
    expect_ok(c, ag_subtract(x->array, *turned, overwrite(x)));
    for (int64_t i = 0; i < x->size; i++)
        x->values[i] -= old->values[i % SIDE * SIDE + i / SIDE];
    expect_exact(c, x);
}

void check_layouts(checker *c)
{
    subtract(c, AG_F32, &ALL_DENSE, (extents)EXTENTS(2051));
    subtract(c, AG_F32, &ONE_TRANSPOSED, (extents)EXTENTS(67, 35));
    subtract(c, AG_F32, &SCATTERED, (extents)EXTENTS(5, 7, 11));
    if (c->quick)
        return;
    const ag_dtype one_of_each_size[] = {AG_U8, AG_F16, AG_F32, AG_I64, AG_C128};
    for (size_t i = 0; i < ARRAY_LENGTH(one_of_each_size); i++) {
        tails(c, one_of_each_size[i], &ALL_DENSE);
        tile_edges(c, one_of_each_size[i], &ONE_TRANSPOSED);
    }
    subtract(c, AG_F32, &ALL_DENSE, (extents)EXTENTS((1 << 20) + 5));
    subtract(c, AG_F32, &ONE_TRANSPOSED, (extents)EXTENTS(515, 770));
    subtract(c, AG_F32, &ONE_TRANSPOSED, (extents)EXTENTS(3, 70, 37));
    tails(c, AG_F32, &ONE_SHIFTED);
    tails(c, AG_U8, &(arrangement){&SHIFTED, &SHIFTED, &SHIFTED});
    tails(c, AG_F32, &SCATTERED);
    tile_edges(c, AG_F32, &ALL_PADDED);
    tile_edges(c, AG_F32, &(arrangement){&FLIPPED, &PADDED, &PADDED_TRANSPOSED});
    subtract(c, AG_F32, &ALL_PADDED, (extents)EXTENTS(70001, 3));
    subtract(c, AG_F32, &(arrangement){&FORTRAN, &PADDED, &FLIPPED},
             (extents)EXTENTS(2, 3, 2, 3, 2, 2, 3, 5));
    subtract(c, AG_F32, &(arrangement){&FORTRAN, &DENSE, NULL}, (extents)EXTENTS(35, 3, 66));
    for (ag_dtype dtype = AG_C64; dtype <= AG_C128; dtype++) /* two tiles, which may not fit */
        subtract(c, dtype, &(arrangement){&TRANSPOSED, &PADDED_TRANSPOSED, &DENSE},
                 (extents)EXTENTS(259, 270));
    broadcasts(c);
    degenerate_shapes(c);
    into_another_type(c);
    overlapping_runs(c, 4, 4, 1);
    overlapping_runs(c, 1, 0, 1);
    overlapping_runs(c, 0, 8, 1);
    overlapping_runs(c, 0, 9005, -1);
    into_own_transpose(c);
}
