/* The source for points, blocks, index variables and affine functions. */
#include "writer.h"

int delta_of(const writer *w, int point, int axis)
{
    const uint8_t *tile = w->stage->tile;
    return point / tile_points(tile, EVERY_AXIS << (axis + 1)) % tile[axis];
}

int project(const writer *w, int point, unsigned axes)
{
    int projected = axes & reduced_axes(w->code) ? chunk_of(w, point) * w->stage->sets : 0;
    projected += axes & kept_axes(w->code) ? set_of(w, point) : 0;
    for (int axis = 0; axis < w->code->ndim; axis++)
        projected =
            projected * w->stage->tile[axis] + (axes >> axis & 1 ? delta_of(w, point, axis) : 0);
    return projected;
}

void open_block(writer *w)
{
    WRITE(w, "{\n");
    w->depth++;
}

static void forget(uint8_t (*depths)[MOST_POINTS], int count, int depth)
{
    for (int i = 0; i < count; i++)
        for (int point = 0; point < MOST_POINTS; point++)
            depths[i][point] = depths[i][point] == depth ? 0 : depths[i][point];
}

void close_block(writer *w)
{
    WRITE(w, "}\n");
    forget(w->variables, VARIABLES, w->depth);
    forget(w->values, w->code->value_count, w->depth);
    while (w->element_count > 0 && w->elements[w->element_count - 1].depth == w->depth)
        w->element_count--;
    w->depth--;
}

static void declare_axis_origin(writer *w, const char *name, int number, int axis,
                                bool is_last_digit)
{
    WRITE(w, "const ag_offset o%d_%d = (", axis, number);
    if (is_last_digit)
        WRITE(w, "%s%d", name, number);
    else
        WRITE(w, "ag_take_digit(&%s%d, grid->tiles[%d])", name, number, axis);
    if (w->stage->has_bands && axis == w->code->ndim - 2)
        WRITE(w, " * (ag_offset)grid->band.base + in_band");
    WRITE(w, ") * %d - %d;\n", w->stage->tile[axis],
          axis == w->code->wide_axis ? w->stage->lead : 0);
}

void declare_origin(writer *w, const char *name, int number, int first, int end)
{
    if (w->stage->has_bands) {
        /* The digits count the tiles of a row, the rows of a band, the planes, and the bands. */
        declare_axis_origin(w, name, number, end - 1, false);
        WRITE(w, "const ag_offset in_band = ag_take_digit(&%s%d, grid->band);\n", name, number);
        declare_axis_origin(w, name, number, end - 3, false);
        declare_axis_origin(w, name, number, end - 2, end == 3);
        WRITE(w, "if (o%d_%d >= p.extent[%d]) return;\n", end - 2, number, end - 2);
        end -= 3;
    }
    for (int axis = end - 1; axis >= first; axis--)
        declare_axis_origin(w, name, number, axis, axis == first);
}

static void write_unclamped(writer *w, int axis, int point)
{
    int number = axis < w->code->kept_ndim ? set_of(w, point) : chunk_of(w, point);
    WRITE(w, "o%d_%d + %d", axis, number, delta_of(w, point, axis));
}

static bool may_be_past_end(const writer *w, int axis, int point)
{
    return w->clamped_axes >> axis & 1 && delta_of(w, point, axis) > 0;
}

static unsigned variable_axes(const writer *w, int variable)
{
    return variable < FIRST_COORDINATE ? 1U << variable
                                       : w->code->coordinates[variable - FIRST_COORDINATE].axes;
}

static void write_index_term(writer *w, factor step, int variable, int point)
{
    WRITE(w, " %c i%d_%d", step.unit < 0 ? '-' : '+', variable,
          project(w, point, variable_axes(w, variable)));
    if (!step.unit)
        WRITE(w, " * p.number[%d]", step.number);
}

static void write_coordinate(writer *w, const program_coordinate *c, int point)
{
    static const char *const folds[] = {[FOLD_CLAMP] = "clamp",
                                        [FOLD_WRAP] = "wrap",
                                        [FOLD_REFLECT] = "reflect",
                                        [FOLD_SYMMETRIC] = "symmetric"};
    if (c->value >= 0) {
        WRITE(w, "ag_%s_gathered(", folds[c->mode]);
        write_value(w, c->value, point);
    } else {
        WRITE(w, "ag_%s%s(p.number[%d]", folds[c->mode], c->is_near ? "_near" : "", c->offset);
        write_index_term(w, c->step, c->variable, point);
    }
    WRITE(w, ", p.number[%d])", c->extent);
}

void declare_variable(writer *w, int variable, int point)
{
    point = project(w, point, variable_axes(w, variable));
    if (w->variables[variable][point])
        return;
    w->variables[variable][point] = w->depth;
    const program_coordinate *c =
        variable < FIRST_COORDINATE ? NULL : &w->code->coordinates[variable - FIRST_COORDINATE];
    if (c && c->value < 0)
        declare_variable(w, c->variable, point);

    WRITE(w, "const ag_offset i%d_%d = ", variable, point);
    if (c) {
        write_coordinate(w, c, point);
    } else if (may_be_past_end(w, variable, point)) {
        WRITE(w, "ag_at_most(");
        write_unclamped(w, variable, point);
        WRITE(w, ", p.extent[%d] - 1)", variable);
    } else {
        write_unclamped(w, variable, point);
    }
    WRITE(w, ";\n");
}

void declare_variables(writer *w, const index_base *base, int point)
{
    for (int t = 0; t < base->count; t++)
        declare_variable(w, base->variables[t], point);
}

void write_base(writer *w, const index_base *base, int point)
{
    WRITE(w, "(p.number[%d]", base->start);
    for (int t = 0; t < base->count; t++)
        write_index_term(w, base->steps[t], base->variables[t], point);
    WRITE(w, ")");
}

void write_presence(writer *w, int point, unsigned axes)
{
    WRITE(w, "(true");
    if (axes & kept_axes(w->code))
        WRITE(w, " && has_set%d", set_of(w, point));
    if (axes & reduced_axes(w->code))
        WRITE(w, " && has_chunk%d", chunk_of(w, point));
    for (int axis = 0; axis < w->code->ndim; axis++) {
        if (!(axes >> axis & 1) || !may_be_past_end(w, axis, point))
            continue;
        WRITE(w, " && ");
        write_unclamped(w, axis, point);
        WRITE(w, " < p.extent[%d]", axis);
    }
    WRITE(w, ")");
}
