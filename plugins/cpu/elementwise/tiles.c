#include "tiles.h"

#include "../strided.h"
#include "plugins/common/operands.h"

void tiling_begin(tiling *t, const ag_elementwise_job *job)
{
    t->ndim = job->ndim;
    t->shape = job->shape;
    t->outermost = 0;
    for (int d = 0; d < AG_MAX_DIMS; d++)
        t->extents[d] = 1;
}

bool tiling_grow(tiling *t, int axis, int64_t most)
{
    t->extents[axis] = 1;
    int64_t room = max_i64(1, most / shape_size(t->ndim, t->extents));
    t->extents[axis] = min_i64(t->shape[axis], room);
    return t->extents[axis] == t->shape[axis];
}

int64_t tiling_count(const tiling *t, int first, int end)
{
    int64_t count = 1;
    for (int d = first; d < end; d++)
        count *= divide_up(t->shape[d], t->extents[d]);
    return count;
}

void tile_move(const tiling *t, int first, int end, int64_t index, tile *box)
{
    for (int d = end - 1; d >= first; d--) {
        int64_t place = index;
        if (d > first) {
            int64_t places = divide_up(t->shape[d], t->extents[d]);
            place = index % places;
            index /= places;
        }
        box->start[d] = place * t->extents[d];
        box->extents[d] = min_i64(t->extents[d], t->shape[d] - box->start[d]);
    }
}

/* The way through one operand's tile, as a copy into a block. The innermost axis is first, and
 * there are at least two. */
typedef struct walk {
    int ndim;
    copy_axis axes[AG_MAX_DIMS];
    int64_t offset, count; /* in elements */
} walk;

static void plan_walk(const tiling *t, const tile *box, const ag_operand *x, walk *w)
{
    w->ndim = 0;
    w->offset = 0;
    w->count = 1;
    w->axes[0] = w->axes[1] = (copy_axis){1, 1, 1};
    for (int i = 0, d = t->outermost; i < t->ndim; i++) {
        d = (d ? d : t->ndim) - 1;
        w->offset += box->start[d] * x->strides[d];
        if (box->extents[d] == 1)
            continue;
        copy_axis *inner = &w->axes[w->ndim ? w->ndim - 1 : 0];
        if (w->ndim && x->strides[d] == inner->extent * inner->from)
            inner->extent *= box->extents[d];
        else
            w->axes[w->ndim++] = (copy_axis){box->extents[d], w->count, x->strides[d]};
        w->count *= box->extents[d];
    }
    if (w->ndim < 2)
        w->ndim = 2;
}

static bool is_contiguous(const walk *w)
{
    return w->axes[0].from == 1 && w->axes[0].extent == w->count;
}

static char *first_element(const ag_operand *x, const walk *w)
{
    return (char *)address_pointer(x->at) + w->offset * ag_type(x->dtype)->bytes;
}

static void copy_axes(char *to, const char *from, int bytes, const copy_axis *axes, int ndim)
{
    const copy_axis *outer = &axes[ndim - 1];
    if (ndim == 2) {
        strided_copy(to, from, bytes, *outer, axes[0]);
        return;
    }
    for (int64_t i = 0; i < outer->extent; i++)
        copy_axes(to + i * outer->to * bytes, from + i * outer->from * bytes, bytes, axes,
                  ndim - 1);
}

/* The innermost axis is copied together with the longest of the others. */
static void copy_tile(void *to, const void *from, int bytes, walk *w)
{
    for (int d = 2; d < w->ndim; d++) {
        copy_axis axis = w->axes[d];
        if (axis.extent > w->axes[1].extent) {
            w->axes[d] = w->axes[1];
            w->axes[1] = axis;
        }
    }
    copy_axes(to, from, bytes, w->axes, w->ndim);
}

/* Each axis repeats all that is written so far, with a step added. Sums may wrap. */
static void write_ramp(uint64_t *block, uint64_t first, const walk *w)
{
    uint64_t value = first, step = w->axes[0].from;
    int64_t done = w->axes[0].extent;
    for (int64_t i = 0; i < done; i++, value += step)
        block[i] = value;
    for (int d = 1; d < w->ndim; done *= w->axes[d++].extent)
        for (int64_t row = 1; row < w->axes[d].extent; row++)
            for (int64_t i = 0, rise = row * w->axes[d].from; i < done; i++)
                block[row * done + i] = block[i] + rise;
}

void *tile_in_place(const tiling *t, const tile *box, const ag_operand *x)
{
    walk w;
    plan_walk(t, box, x, &w);
    return is_contiguous(&w) ? first_element(x, &w) : NULL;
}

const void *tile_read(const tiling *t, const tile *box, const ag_operand *x, tile_copy *copy)
{
    walk w;
    plan_walk(t, box, x, &w);
    if (x->at.buffer && is_contiguous(&w))
        return first_element(x, &w);

    /* Only whole tiles are known by their count: two at edges may differ in shape. */
    if (copy->offset == w.offset && copy->count == w.count &&
        w.count == shape_size(t->ndim, t->extents))
        return copy->block;
    copy->offset = w.offset;
    copy->count = w.count;
    if (x->at.buffer)
        copy_tile(copy->block, first_element(x, &w), ag_type(x->dtype)->bytes, &w);
    else
        write_ramp(copy->block, (uint64_t)x->at.offset + (uint64_t)w.offset, &w);
    return copy->block;
}

void tile_write(const tiling *t, const tile *box, const ag_operand *x, const void *block)
{
    walk w;
    plan_walk(t, box, x, &w);
    char *to = first_element(x, &w);
    if (to == block)
        return;
    for (int d = 0; d < w.ndim; d++)
        w.axes[d] = (copy_axis){w.axes[d].extent, w.axes[d].from, w.axes[d].to};
    copy_tile(to, block, ag_type(x->dtype)->bytes, &w);
}
