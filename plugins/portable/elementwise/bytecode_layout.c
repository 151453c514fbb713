/* Laying an interpreter's lanes over a job. In a reduction each lane stands for one total of one
 * thread of the specialised kernel, and so meets the same values in the same order. */
#include "bytecode.h"

enum {
    CHUNKS_A_ROW = 4, /* of a transposing tile: so both ways it takes whole transactions */
    FEW_ROWS = 32,    /* a tile of fewer is as flat as the specialised kernel's */
};

static void add_axis(axis_order *order, int axis, int64_t extent)
{
    order->axes[order->count] = axis;
    order->extents[order->count] = extent;
    order->count += extent > 1;
}

/* Returns their size. */
static int64_t add_axes(axis_order *order, const ag_elementwise_job *job, int first, int end)
{
    for (int d = first; d < end; d++)
        add_axis(order, d, job->shape[d]);
    return shape_size(end - first, job->shape + first);
}

static void lay_out_map(bytecode *b, const planned_job *plan)
{
    const ag_elementwise_job *job = plan->job;
    bytecode_parameters *p = &b->parameters;
    bool is_tiled = plan->form->layout == LAYOUT_TILED;
    int first_column_axis = is_tiled ? job->ndim - 1 : 0;
    p->tile_bits = bits_of(b->machine.group_size * b->machine.width);
    p->column_bits = p->tile_bits;
    if (is_tiled && plan->form->tile_rows < FEW_ROWS)
        p->column_bits -= bits_of(plan->form->tile_rows);
    else if (is_tiled)
        p->column_bits = bits_of(CHUNKS_A_ROW * b->machine.width);
    p->elements.rows = add_axes(&b->elements, job, 0, first_column_axis);
    p->elements.columns = add_axes(&b->elements, job, first_column_axis, job->ndim);
    p->elements.row_pitch = 1U << (p->tile_bits - p->column_bits);
    p->elements.column_pitch = 1U << p->column_bits;
    p->phases = 1;
}

/* Levels of the tree, by the bits of a lane's number from under `end` down to `first`. */
static void add_levels(bytecode_parameters *p, int first, int end)
{
    for (int bit = end - 1; bit >= first; bit--)
        p->levels |= (uint64_t)bit << 4 * (p->phases++ - 2);
}

/* A row goes into each result. */
static void lay_out_along(bytecode *b, const planned_job *plan, int width)
{
    bytecode_parameters *p = &b->parameters;
    const work_split *work = &plan->work;
    int kept = plan->form->kept_ndim;
    p->column_bits = work->lane_bits + bits_of(width);
    p->elements.rows = add_axes(&b->elements, plan->job, 0, kept);
    p->elements.columns = add_axes(&b->elements, plan->job, kept, plan->job->ndim);
    p->elements.row_pitch = 1U << (p->tile_bits - p->column_bits);
    p->elements.column_pitch = work->items_per_split * plan->form->width;
    p->column_step = 1U << p->column_bits;
    p->steps = p->elements.column_pitch >> p->column_bits;
    add_levels(p, 0, bits_of(width));
    add_levels(p, bits_of(width), (int)p->column_bits);

    p->results = (bytecode_grid){p->elements.rows, work->splits, p->elements.row_pitch, 1};
    add_axes(&b->results, plan->job, 0, kept);
    add_axis(&b->results, kept, work->splits);
}

/* A column goes into each result. */
static void lay_out_across(bytecode *b, const planned_job *plan)
{
    bytecode_parameters *p = &b->parameters;
    const work_split *work = &plan->work;
    int kept = plan->form->kept_ndim;
    p->column_bits = p->tile_bits - work->lane_bits;
    p->elements.rows = add_axes(&b->elements, plan->job, kept, plan->job->ndim);
    p->elements.columns = add_axes(&b->elements, plan->job, 0, kept);
    p->elements.row_pitch = work->items_per_split;
    p->elements.column_pitch = 1U << p->column_bits;
    p->row_step = 1U << work->lane_bits;
    p->steps = work->items_per_split >> work->lane_bits;
    add_levels(p, (int)p->column_bits, (int)p->tile_bits);

    p->results = (bytecode_grid){work->splits, p->elements.columns, 1, p->elements.column_pitch};
    add_axis(&b->results, kept, work->splits);
    add_axes(&b->results, plan->job, 0, kept);
}

static void lay_out_reduction(bytecode *b, const planned_job *plan)
{
    /* A form is wider than the interpreter only where the order makes no difference. */
    int width = min_i64(plan->form->width, interpreter_lanes(&b->machine));
    bytecode_parameters *p = &b->parameters;
    p->tile_bits = bits_of(b->machine.group_size * width);
    p->phases = 2;
    if (plan->form->layout == LAYOUT_ACROSS)
        lay_out_across(b, plan);
    else
        lay_out_along(b, plan, width);
    p->steps_a_round = order_matters(plan->form) ? plan->form->chunks : p->steps & -p->steps;
}

static bool aligns_chunks(const bytecode *b, const bytecode_grid *grid)
{
    unsigned rest = b->machine.width - 1;
    return 1U << b->parameters.column_bits > rest && (grid->column_pitch & rest) == 0 &&
           (grid->rows == 1 || (grid->columns & rest) == 0);
}

void bytecode_lay_out(bytecode *b, const planned_job *plan)
{
    bytecode_parameters *p = &b->parameters;
    *p = (bytecode_parameters){.is_long = plan->form->has_long_index};
    b->elements.count = b->results.count = 0;
    if (plan->job->reduction)
        lay_out_reduction(b, plan);
    else
        lay_out_map(b, plan);
    b->elements.aligns_chunks = aligns_chunks(b, &p->elements);
    b->results.aligns_chunks = aligns_chunks(b, &p->results);

    p->tiles_a_row = divide_up(p->elements.columns, p->elements.column_pitch);
    p->tiles_a_row_divisor = p->is_long ? p->tiles_a_row : pack_divisor(p->tiles_a_row);
    int64_t tiles = divide_up(p->elements.rows, p->elements.row_pitch) * p->tiles_a_row;
    b->groups =
        divide_up(tiles, b->machine.group_size * interpreter_lanes(&b->machine) >> p->tile_bits);
}
