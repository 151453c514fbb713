/* Cuts a term's domain into boxes in which every index is affine and every select is decided, and
 * lists the program of each. */
#include "lower_terms.h"

box box_along(const box *whole, axis_set axes)
{
    box b = *whole;
    for (int d = 0; d < AG_MAX_DIMS; d++)
        if (!axis_set_has(axes, d))
            b.end[d] = b.start[d] + 1;
    return b;
}

double box_points(const box *b, axis_set axes)
{
    double points = 1;
    for (int d = 0; axes >> d; d++)
        if (axis_set_has(axes, d))
            points *= (double)(b->end[d] - b->start[d]);
    return points;
}

/* A variable within a box: `first` at its start, and then moving by `step` along one axis. */
typedef struct line {
    int axis;
    int64_t first, step;
} line;

/* How many points of a line lie between `low` and `high` before it leaves them, at most `limit`. */
static int64_t run_length(line l, int64_t low, int64_t high, int64_t limit)
{
    if (l.step == 0)
        return limit;
    uint64_t room = l.step > 0 ? (uint64_t)high - l.first : (uint64_t)l.first - low;
    uint64_t steps = room / (l.step > 0 ? l.step : -l.step);
    return steps < (uint64_t)limit ? (int64_t)steps + 1 : limit;
}

static int64_t run_of_one_sign(line l, int64_t limit)
{
    return l.first < 0 ? run_length(l, INT64_MIN, -1, limit) : run_length(l, 0, INT64_MAX, limit);
}

static void need_within(term *t, const box *b)
{
    for (int d = 0; t->is_needed && d < AG_MAX_DIMS; d++) {
        if (b->start[d] < t->needed.start[d])
            t->needed.start[d] = b->start[d];
        if (b->end[d] > t->needed.end[d])
            t->needed.end[d] = b->end[d];
    }
    if (!t->is_needed)
        t->needed = *b;
    t->is_needed = true;
}

/* A select along an axis needs each argument on one side only. */
static void need_on_each_side(term_graph *g, const term *select)
{
    const affine *index = &select->source.index;
    int axis = index->variables[0];
    box near = select->needed, far = near;
    const line l = {axis, index->offset + index->steps[0] * near.start[axis], index->steps[0]};
    near.end[axis] = far.start[axis] =
        near.start[axis] + run_of_one_sign(l, near.end[axis] - near.start[axis]);
    need_within(&g->terms[select->value.args[l.first >= 0]], &near);
    if (far.start[axis] < far.end[axis])
        need_within(&g->terms[select->value.args[l.first < 0]], &far);
}

void find_needed_boxes(term_graph *g, const box *slab)
{
    for (int i = 0; i < g->count; i++)
        g->terms[i].is_needed = false;
    for (int s = 0; s < g->fused->store_count; s++)
        need_within(&g->terms[g->stored[s]], slab);
    for (int i = g->count - 1; i >= 0; i--) {
        const term *t = &g->terms[i];
        if (!t->is_needed || t->value.arg_count == 0)
            continue;
        if (t->value.kind == GROUP_SELECT && !has_coordinates(&t->source.index)) {
            need_on_each_side(g, t);
            continue;
        }
        box b = t->needed;
        for (int d = g->fused->kept_ndim; t->value.kind == GROUP_REDUCE && d < AG_MAX_DIMS; d++) {
            b.start[d] = 0;
            b.end[d] = g->domain.end[d];
        }
        for (int a = 0; a < t->value.arg_count; a++)
            need_within(&g->terms[t->value.args[a]], &b);
    }
}

/* The listing of one box. Its functions return false when they find that it must be cut. */
typedef struct lister {
    term_graph *g;
    box within;
    bool only_measures; /* so kept terms have no homes yet */
    int cut_axis;
    int64_t cut_length;
} lister;

static int64_t length_along(const lister *l, int axis)
{
    return l->within.end[axis] - l->within.start[axis];
}

static bool reaches_the_end(lister *l, int axis, int64_t length)
{
    l->cut_axis = axis;
    l->cut_length = length;
    return length == length_along(l, axis);
}

/* Folds the piece that the line starts in, and returns the length of that piece. */
static int64_t fold_line(const coordinate *c, line *l, int64_t limit)
{
    const line given = *l;
    int64_t last = c->extent - 1;
    if (c->mode == FOLD_CLAMP) {
        if (given.first >= 0 && given.first <= last)
            return run_length(given, 0, last, limit);
        *l = (line){given.axis, given.first < 0 ? 0 : last, 0};
        return given.first < 0 ? run_length(given, INT64_MIN, -1, limit)
                               : run_length(given, c->extent, INT64_MAX, limit);
    }
    bool repeats_edge = c->mode == FOLD_SYMMETRIC;
    int64_t period = c->mode == FOLD_WRAP ? c->extent : 2 * (c->extent - !repeats_edge);
    l->first = given.first % period + (given.first % period < 0 ? period : 0);
    if (l->first <= last)
        return run_length(*l, 0, last, limit);
    int64_t length = run_length(*l, c->extent, period - 1, limit);
    *l = (line){given.axis, period - repeats_edge - l->first, -given.step};
    return length;
}

static bool resolve_variable(lister *l, int variable, line *resolved)
{
    if (variable < FIRST_COORDINATE) {
        *resolved = (line){variable, l->within.start[variable], length_along(l, variable) > 1};
        return true;
    }
    const coordinate *c = &l->g->fused->coordinates[variable - FIRST_COORDINATE];
    if (!resolve_variable(l, c->variable, resolved))
        return false;
    int axis = resolved->axis;
    *resolved = (line){axis, c->offset + c->step * resolved->first, c->step * resolved->step};
    return reaches_the_end(l, axis, fold_line(c, resolved, length_along(l, axis)));
}

static bool resolve_view(lister *l, const view *v, placed_operand *operand)
{
    *operand = (placed_operand){v->place, v->dtype, v->index.offset, {0}};
    for (int i = 0; i < v->index.count; i++) {
        line along;
        if (!resolve_variable(l, v->index.variables[i], &along))
            return false;
        operand->offset += v->index.steps[i] * along.first;
        operand->strides[along.axis] += v->index.steps[i] * along.step;
    }
    return true;
}

placed_operand operand_in_box(term_graph *g, const view *v, const box *b)
{
    lister l = {.g = g, .within = *b};
    placed_operand operand;
    resolve_view(&l, v, &operand);
    return operand;
}

static bool decide_select(lister *l, const term *select, int *chosen)
{
    const affine *index = &select->source.index;
    line along;
    if (!resolve_variable(l, index->variables[0], &along))
        return false;
    along.first = index->offset + index->steps[0] * along.first;
    along.step *= index->steps[0];
    *chosen = select->value.args[along.first >= 0];
    return reaches_the_end(l, along.axis, run_of_one_sign(along, length_along(l, along.axis)));
}

/* Of a load, or of a kept term that is read back. */
static bool resolve_term(lister *l, int number, bool is_read_back, placed_operand *operand)
{
    const term *t = &l->g->terms[number];
    if (is_read_back && l->only_measures) {
        *operand = (placed_operand){.place = NO_PLACE - 1 - number, .dtype = t->value.dtype};
        return true;
    }
    if (!resolve_view(l, is_read_back ? &t->home : &t->source, operand))
        return false;
    if (!is_read_back && is_draw(t))
        operand->offset -= l->g->first_drawn[t->source.place - FIRST_TEMPORARY];
    return true;
}

placed_operand source_in_box(term_graph *g, const term *t, const box *b)
{
    lister l = {.g = g, .within = *b};
    placed_operand operand;
    resolve_term(&l, (int)(t - g->terms), false, &operand);
    return operand;
}

/* Lists a term if its arguments are listed. Otherwise *next is the first that is not. */
static bool list_term(lister *l, int number, bool is_read_back, int *next)
{
    term_graph *g = l->g;
    term *t = &g->terms[number];
    *next = NO_TERM;
    if (is_read_back || t->value.kind == GROUP_LOAD) {
        placed_operand input;
        if (!resolve_term(l, number, is_read_back, &input))
            return false;
        t->node = draft_input(&g->draft, &input);
    } else if (t->value.kind == GROUP_SCALAR) {
        t->node = draft_scalar(&g->draft, t->value.dtype, t->scalar);
    } else if (t->value.kind == GROUP_SELECT) {
        int chosen;
        if (!decide_select(l, t, &chosen))
            return false;
        t->node = g->terms[chosen].node;
        if (g->terms[chosen].visit != g->walk)
            *next = chosen;
    } else {
        ag_node node = {t->value.op, t->value.dtype, {0}};
        for (int a = t->value.arg_count - 1; a >= 0; a--) {
            node.args[a] = g->terms[t->value.args[a]].node;
            if (g->terms[t->value.args[a]].visit != g->walk)
                *next = t->value.args[a];
        }
        if (*next == NO_TERM)
            t->node = draft_node(&g->draft, node);
    }
    return true;
}

static bool list_program(lister *l, int root, bool computes)
{
    term_graph *g = l->g;
    int depth = 0;
    if (g->terms[root].visit != g->walk)
        g->walk_stack[depth++] = root;
    while (depth > 0) {
        int number = g->walk_stack[depth - 1], next;
        bool is_read_back = g->terms[number].is_kept && !(computes && number == root);
        if (!list_term(l, number, is_read_back, &next))
            return false;
        if (next != NO_TERM)
            g->walk_stack[depth++] = next;
        else
            g->terms[g->walk_stack[--depth]].visit = g->walk;
    }
    return true;
}

static bool list_reduction(lister *l, int root)
{
    term_graph *g = l->g;
    term *reduction = &g->terms[g->terms[root].reduction];
    const group_value *v = &reduction->value;
    bool has_position = v->arg_count > 1;
    placed_operand position;
    if (!list_program(l, v->args[0], false) ||
        (has_position && !resolve_term(l, v->args[1], g->terms[v->args[1]].is_kept, &position)))
        return false;
    g->draft.reduced_ndim = g->fused->ndim - g->fused->kept_ndim;
    draft_reduce(&g->draft, v, has_position ? &position : NULL);
    reduction->visit = ++g->walk;
    reduction->node = 0;
    return list_program(l, root, true);
}

static bool list_box(lister *l, int root, bool computes, const view *output)
{
    job_draft *draft = &l->g->draft;
    draft_begin(draft);
    draft->ndim = l->g->fused->ndim;
    for (int d = 0; d < AG_MAX_DIMS; d++)
        draft->shape[d] = length_along(l, d);
    l->g->walk++;
    bool reduces = computes && l->g->terms[root].reduction != NO_TERM;
    return (reduces ? list_reduction(l, root) : list_program(l, root, computes)) &&
           (!output || resolve_view(l, output, &draft->output));
}

/* Lists the next box that needs no cut. What is cut off waits on the stack. A cut settles one
 * coordinate or select in the part that is listed first, which bounds the stack's depth. */
static void list_next_box(lister *l, int root, bool computes, const view *output, int *waiting)
{
    l->within = l->g->box_stack[--*waiting];
    while (!list_box(l, root, computes, output)) {
        box *rest = &l->g->box_stack[(*waiting)++];
        *rest = l->within;
        l->within.end[l->cut_axis] = rest->start[l->cut_axis] += l->cut_length;
    }
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

program_size measure_boxes(term_graph *g, int root, bool computes, const view *output,
                           const box *whole)
{
    lister l = {.g = g, .only_measures = true};
    program_size size = {0};
    g->box_stack[0] = *whole;
    for (int waiting = 1; waiting && size.boxes <= g->most_boxes; size.boxes++) {
        list_next_box(&l, root, computes, output, &waiting);
        const job_size listed = g->draft.size;
        size.job =
            (job_size){larger(size.job.nodes, listed.nodes), larger(size.job.inputs, listed.inputs),
                       larger(size.job.scalars, listed.scalars)};
    }
    return size;
}

ag_status emit_boxes(term_graph *g, int root, bool computes, const view *output, const box *whole,
                     step_list *list)
{
    lister l = {.g = g};
    g->box_stack[0] = *whole;
    for (int waiting = 1; waiting;) {
        list_next_box(&l, root, computes, output, &waiting);
        TRY(steps_add_elementwise(list, &g->draft));
    }
    return AG_OK;
}
