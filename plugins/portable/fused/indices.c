/* Sorting a group's indices into bases and stencils, and moving their sizes into numbers. */
#include "planner.h"

#include <stdlib.h>
#include <string.h>

enum {
    FARTHEST_SHIFT = 8,         /* between the bases of a stencil, along one axis */
    FARTHEST_DISPLACEMENT = 64, /* in a record, or a table */
    NO_AXIS = AG_MAX_DIMS,
};

static const coordinate *coordinate_of(const group *fused, int variable)
{
    return variable < FIRST_COORDINATE ? NULL : &fused->coordinates[variable - FIRST_COORDINATE];
}

static int64_t last_of(const group *fused, int variable)
{
    const coordinate *folded = coordinate_of(fused, variable);
    return (folded ? folded->extent : fused->shape[variable]) - 1;
}

static unsigned axes_of(const group *fused, int variable)
{
    const coordinate *folded = coordinate_of(fused, variable);
    return folded ? folded->axes : 1U << variable;
}

static double reach_of(const group *fused, int variable, int64_t step)
{
    return __builtin_fabs((double)step) * (double)max_i64(last_of(fused, variable), 1);
}

bool has_short_indices(const group *fused)
{
    const double limit = INT32_MAX / 2;
    int kept = fused->kept_ndim;
    for (const affine *x = fused->indices; x < fused->indices + fused->index_count; x++) {
        double reach = __builtin_fabs((double)x->offset);
        for (int t = 0; t < x->count; t++)
            reach += reach_of(fused, x->variables[t], x->steps[t]);
        if (reach > limit)
            return false;
    }
    for (int i = 0; i < fused->coordinate_count; i++) {
        const coordinate *c = &fused->coordinates[i];
        double reach = c->value >= 0 ? 0 : reach_of(fused, c->variable, c->step);
        if (reach + __builtin_fabs((double)c->offset) + 2 * (double)c->extent > limit)
            return false;
    }
    return (double)shape_size(kept, fused->shape) <= limit &&
           (double)shape_size(fused->ndim - kept, fused->shape + kept) <= limit;
}

int64_t distance_along(const group *fused, const affine *index, int axis)
{
    int64_t distance = 0;
    for (int t = 0; t < index->count; t++)
        if (axes_of(fused, index->variables[t]) >> axis & 1)
            distance += llabs(index->steps[t]);
    return distance;
}

uint16_t add_number(planner *p, int64_t number)
{
    int place = p->number_count++ % MOST_NUMBERS;
    p->numbers[place] = number;
    return place;
}

static factor add_factor(planner *p, int64_t step)
{
    return step == 1 || step == -1 ? (factor){(int16_t)step, 0} : (factor){0, add_number(p, step)};
}

/* A roll by one place is a shift of 1 or -1, whichever way its offset is written. */
static int64_t least_offset(const coordinate *c)
{
    if (c->mode != FOLD_WRAP)
        return c->offset;
    int64_t offset = (c->offset % c->extent + c->extent) % c->extent;
    return 2 * offset > c->extent ? offset - c->extent : offset;
}

static void add_coordinate(planner *p, const coordinate *c)
{
    program_coordinate *made = &p->code->coordinates[p->code->coordinate_count++];
    made->mode = c->mode;
    made->axes = c->axes;
    made->value = (int16_t)c->value;
    made->extent = add_number(p, c->extent);
    if (c->value >= 0)
        return;
    int64_t first = least_offset(c), last = first + c->step * last_of(p->fused, c->variable);
    made->variable = c->variable;
    made->offset = add_number(p, first);
    made->step = add_factor(p, c->step);
    made->is_near = c->mode == FOLD_CLAMP ||
                    (min_i64(first, last) > -c->extent && max_i64(first, last) < 2 * c->extent - 1);
}

/* An index as a stencil sees it. It follows an axis where one term moves one step with it. */
typedef struct index_view {
    int64_t strides[AG_MAX_DIMS];         /* along the axes that it follows, else 0 */
    const coordinate *folds[AG_MAX_DIMS]; /* through which it follows them, or NULL */
    affine rest;                          /* the other terms, and its offset if nothing folded */
} index_view;

static index_view view_of(const planner *p, const affine *index)
{
    index_view view = {.rest.offset = index->offset};
    for (int t = 0; t < index->count; t++) {
        const coordinate *c = coordinate_of(p->fused, index->variables[t]);
        int axis = !c ? index->variables[t] : c->value < 0 && c->step == 1 ? c->variable : NO_AXIS;
        if (axis < NO_AXIS && !view.strides[axis] &&
            (axis != p->code->wide_axis || index->steps[t] == 1)) {
            view.strides[axis] = index->steps[t];
            view.folds[axis] = c;
            view.rest.offset += c ? index->steps[t] * least_offset(c) : 0;
        } else {
            view.rest.variables[view.rest.count] = index->variables[t];
            view.rest.steps[view.rest.count++] = index->steps[t];
        }
    }
    return view;
}

static bool have_same_terms(const affine *a, const affine *b)
{
    return a->count == b->count && memcmp(a->steps, b->steps, sizeof a->steps) == 0 &&
           memcmp(a->variables, b->variables, sizeof a->variables) == 0;
}

/* How far from a base its users may lie: within a row or a record, so that no size is compiled in.
 */
static int64_t farthest_displacement(const planner *p, const affine *index)
{
    int64_t least_step = FARTHEST_DISPLACEMENT + 1;
    bool is_dense = false;
    for (int t = 0; t < index->count; t++) {
        if (llabs(index->steps[t]) > 1)
            least_step = min_i64(least_step, llabs(index->steps[t]));
        else if (index->variables[t] == p->code->wide_axis)
            is_dense = true;
        else
            return 0;
    }
    return is_dense ? min_i64(FARTHEST_SHIFT, (least_step - 1) / 2) : least_step - 1;
}

/* Bases of one buffer share their steps, so that a compiler sees their common products. */
static factor find_step(planner *p, const base_origin *origin, int term)
{
    const index_base *bases = program_bases(p->code);
    const affine *index = origin->index;
    for (const base_origin *other = origin - 1; other >= p->origins; other--)
        for (int t = 0; other->source == origin->source && t < other->index->count; t++)
            if (other->index->steps[t] == index->steps[term] &&
                axes_of(p->fused, other->index->variables[t]) ==
                    axes_of(p->fused, index->variables[term]))
                return bases[other - p->origins].steps[t];
    return add_factor(p, index->steps[term]);
}

static int add_base(planner *p, base_origin origin)
{
    int number = p->code->base_count++, wide = p->code->wide_axis;
    index_base *base = &program_bases(p->code)[number];
    const affine *index = origin.index;
    p->origins[number] = origin;
    base->stencil = number;
    base->start = add_number(p, index->offset);
    base->count = (uint8_t)index->count;
    for (int t = 0; t < index->count; t++) {
        base->variables[t] = index->variables[t];
        base->steps[t] = find_step(p, &p->origins[number], t);
    }
    if (origin.source >= GROUP_MAX_BUFFERS) {
        const group_draw *draw = &p->fused->draws[origin.source - GROUP_MAX_BUFFERS];
        p->numbers[base->start] +=
            (int)(draw->offset % draws_a_block(draw->distribution, draw->dtype));
    }

    index_view view = view_of(p, index);
    for (int axis = 0; axis < AG_MAX_DIMS; axis++)
        base->followed_axes |= (view.strides[axis] != 0) << axis;
    for (int t = 0; t < view.rest.count; t++)
        base->other_axes |= axes_of(p->fused, view.rest.variables[t]);
    base->is_contiguous =
        view.strides[wide] && !view.folds[wide] && !(base->other_axes >> wide & 1);
    return number;
}

static program_index place_index(planner *p, base_origin wanted)
{
    bool is_read = wanted.source != NO_SOURCE && !wanted.is_stored;
    int64_t farthest = is_read ? farthest_displacement(p, wanted.index) : -1;
    for (int b = 0; b < p->code->base_count && farthest >= 0; b++) {
        base_origin *origin = &p->origins[b];
        if (origin->source != wanted.source || !have_same_terms(origin->index, wanted.index))
            continue;
        int64_t displacement = wanted.index->offset - origin->index->offset;
        if (llabs(displacement) > farthest)
            continue;
        origin->lowest = (int)min_i64(origin->lowest, displacement);
        origin->highest = (int)max_i64(origin->highest, displacement);
        return (program_index){b, (int16_t)displacement};
    }
    return (program_index){add_base(p, wanted), 0};
}

/* Splits the distance from a stencil's first base into shifts, the longest stride first. What is
 * left counts along the wide axis. */
static bool find_shifts(const planner *p, const index_view *view, int64_t distance, int8_t *shifts)
{
    int wide = p->code->wide_axis;
    for (unsigned done = 1U << wide;;) {
        int axis = NO_AXIS;
        for (int a = 0; a < AG_MAX_DIMS; a++)
            if (view->strides[a] && !(done >> a & 1) &&
                (axis == NO_AXIS || llabs(view->strides[a]) > llabs(view->strides[axis])))
                axis = a;
        if (axis == NO_AXIS)
            break;
        int64_t stride = view->strides[axis], half = llabs(stride) / 2;
        int64_t shift = (distance + (distance < 0 ? -half : half)) / stride;
        if (llabs(shift) > FARTHEST_SHIFT)
            return false;
        shifts[axis] = (int8_t)shift;
        distance -= shift * stride;
        done |= 1U << axis;
    }
    shifts[wide] = (int8_t)distance;
    return llabs(distance) <= FARTHEST_SHIFT;
}

/* Whether a base that folds an axis reads the same element as another, wherever their shifts add up
 * to the same position. One that does not fold must stay where folding changes nothing. */
static bool folds_agree(const planner *p, int axis, int folding, const coordinate *fold, int other,
                        const coordinate *other_fold)
{
    const index_base *bases = program_bases(p->code);
    const base_origin *origin = &p->origins[other];
    int64_t offset = least_offset(fold) - bases[folding].shifts[axis] + bases[other].shifts[axis];
    if (other_fold)
        return other_fold->mode == fold->mode && other_fold->extent == fold->extent &&
               least_offset(other_fold) == offset;
    bool is_wide = axis == p->code->wide_axis;
    return offset + (is_wide ? origin->lowest : 0) >= 0 &&
           offset + (is_wide ? origin->highest : 0) + p->fused->shape[axis] <= fold->extent;
}

static bool agrees_with_stencil(const planner *p, int base, const index_view *view, int stencil)
{
    for (int other = stencil; other < base; other++) {
        if (program_bases(p->code)[other].stencil != stencil)
            continue;
        index_view theirs = view_of(p, p->origins[other].index);
        for (int axis = 0; axis < p->code->ndim; axis++) {
            const coordinate *fold = view->folds[axis], *their_fold = theirs.folds[axis];
            if (fold ? !folds_agree(p, axis, base, fold, other, their_fold)
                     : their_fold && !folds_agree(p, axis, other, their_fold, base, NULL))
                return false;
        }
    }
    return true;
}

static void join_stencil(planner *p, int number)
{
    index_base *bases = program_bases(p->code), *base = &bases[number];
    index_view view = view_of(p, p->origins[number].index);
    for (int first = 0; first < number; first++) {
        if (bases[first].stencil != first || p->origins[first].source != p->origins[number].source)
            continue;
        index_view theirs = view_of(p, p->origins[first].index);
        if (memcmp(view.strides, theirs.strides, sizeof view.strides) == 0 &&
            have_same_terms(&view.rest, &theirs.rest) &&
            find_shifts(p, &view, view.rest.offset - theirs.rest.offset, base->shifts) &&
            agrees_with_stencil(p, number, &view, first)) {
            base->stencil = first;
            return;
        }
        memset(base->shifts, 0, sizeof base->shifts);
    }
}

/* The axis along which `other` lies one step before `base`, as a bit. */
static unsigned overlap_of(const index_base *base, const index_base *other, int wide_axis)
{
    unsigned axes = 0;
    for (int axis = 0; axis < AG_MAX_DIMS; axis++) {
        int gap = base->shifts[axis] - other->shifts[axis];
        if (axis == wide_axis || gap == 0)
            continue;
        if (gap != 1 || axes)
            return 0;
        axes = 1U << axis;
    }
    return axes;
}

static void find_stencils(planner *p)
{
    const index_base *bases = program_bases(p->code);
    int count = p->code->base_count, wide = p->code->wide_axis;
    for (int b = 0; b < count; b++)
        if (p->origins[b].source != NO_SOURCE && !p->origins[b].is_stored)
            join_stencil(p, b);
    for (int b = 0; b < count; b++)
        for (int other = bases[b].stencil; other < count; other++)
            if (bases[other].stencil == bases[b].stencil)
                p->origins[b].overlapped_axes |= overlap_of(&bases[b], &bases[other], wide);
}

void find_bases(planner *p)
{
    const group *fused = p->fused;
    for (int i = 0; i < fused->coordinate_count; i++)
        add_coordinate(p, &fused->coordinates[i]);
    for (int i = 0; i < fused->value_count; i++) {
        const group_value *value = &fused->values[i];
        if (!reads_elements(value->kind) && value->kind != GROUP_IOTA &&
            value->kind != GROUP_SELECT)
            continue;
        base_origin origin = {.index = &fused->indices[value->index], .source = NO_SOURCE};
        if (reads_elements(value->kind)) {
            origin.source = value->source + (value->kind == GROUP_DRAW ? GROUP_MAX_BUFFERS : 0);
            origin.bytes = ag_type(value->dtype)->bytes;
        }
        if (value->kind == GROUP_DRAW)
            origin.bytes =
                CHUNK_BYTES / draws_a_block(fused->draws[value->source].distribution, value->dtype);
        p->code->values[i].index = place_index(p, origin);
    }
    for (int i = 0; i < fused->store_count; i++) {
        const group_store *store = &fused->stores[i];
        base_origin origin = {.index = &fused->indices[store->index],
                              .source = store->buffer,
                              .bytes = ag_type(fused->buffers[store->buffer].dtype)->bytes,
                              .is_stored = true};
        p->code->stores[i] = (program_store){store->buffer, store->value, place_index(p, origin)};
    }
    find_stencils(p);
}

static int alignment_at(const planner *p, int base, int displacement)
{
    const base_origin *origin = &p->origins[base];
    const index_base *compiled = &program_bases(p->code)[base];
    int lead = compiled->is_contiguous ? p->code->stages[0].lead : 0;
    int64_t first = p->numbers[compiled->start] + displacement - lead;
    int64_t positions = CHUNK_BYTES / origin->bytes | first;
    for (int t = 0; t < origin->index->count; t++)
        if (!compiled->is_contiguous || compiled->variables[t] != p->code->wide_axis)
            positions |= origin->index->steps[t];
    return (int)(positions & -positions);
}

static int best_displacement(const planner *p, int base)
{
    int best = 0;
    for (int d = p->origins[base].lowest; d <= p->origins[base].highest; d++)
        if (alignment_at(p, base, d) > alignment_at(p, base, best))
            best = d;
    return best;
}

int base_alignment(const planner *p, int base)
{
    return alignment_at(p, base, best_displacement(p, base));
}

/* An alignment that no access could use stays out of the key. */
static int useful_alignment(const planner *p, int number)
{
    const program *code = p->code;
    const base_origin *origin = &p->origins[number];
    if (origin->source == NO_SOURCE)
        return 1;
    int alignment = base_alignment(p, number), span = origin->highest - origin->lowest + 1;
    if (!program_bases(code)[number].is_contiguous)
        return (int)min_i64(alignment, power_of_2_from(span));
    int width = stage_width(code, &code->stages[0]);
    return alignment >= min_i64(width, CHUNK_BYTES / origin->bytes) ? (int)min_i64(alignment, width)
                                                                    : 1;
}

void align_bases(planner *p)
{
    program *code = p->code;
    for (int b = 0; b < code->base_count; b++) {
        index_base *base = &program_bases(code)[b];
        base->alignment = useful_alignment(p, b);
        int moved = base->alignment > 1 ? best_displacement(p, b) : 0;
        if (moved == 0)
            continue;
        p->numbers[base->start] += moved;
        base->shifts[code->wide_axis] = (int8_t)(base->shifts[code->wide_axis] + moved);
        for (program_value *value = code->values; value < code->values + code->value_count; value++)
            if (reads_elements(value->kind) && value->index.base == b)
                value->index.displacement = (int16_t)(value->index.displacement - moved);
    }
}
