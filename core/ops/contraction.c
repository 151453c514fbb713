#include "contraction.h"

#include "arrays.h"

#include <math.h>

/* A bit for each label. */
typedef uint64_t label_set;

typedef struct contraction {
    graph *g;
    ag_dtype dtype;
    const labelling *result;
    int64_t lengths[MAX_LABELS];
} contraction;

static label_set set_of(const labelling *axes)
{
    label_set set = 0;
    for (int d = 0; d < axes->ndim; d++)
        set |= 1UL << axes->labels[d];
    return set;
}

static double size_of(const contraction *c, label_set set)
{
    double size = 1;
    for (; set; set &= set - 1)
        size *= (double)c->lengths[__builtin_ctzl(set)];
    return size;
}

/* Appends those of `from` that are in the set and not yet in the list. Gives how many. */
static int append_labels(labelling *list, const labelling *from, label_set set)
{
    const int before = list->ndim;
    for (int d = 0; d < from->ndim && list->ndim < AG_MAX_DIMS; d++)
        if ((set & ~set_of(list)) >> from->labels[d] & 1)
            list->labels[list->ndim++] = from->labels[d];
    return list->ndim - before;
}

/* A view with these axes. One that the factor has twice is a diagonal, and one that it lacks has a
 * length of 1. */
static lazy *arrange(const contraction *c, const factor *f, const labelling *axes)
{
    if (!f->x)
        return NULL;
    ag_array view = *f->x;
    view.ndim = axes->ndim;
    for (int d = 0; d < axes->ndim; d++) {
        view.shape[d] = 1;
        view.strides[d] = 0;
        for (int own = 0; own < f->axes.ndim; own++)
            if (f->axes.labels[own] == axes->labels[d] && f->x->shape[own] != 1) {
                view.shape[d] = f->x->shape[own];
                view.strides[d] += f->x->strides[own];
            }
    }
    return lazy_view(c->g, &view);
}

static factor sum_all_but(const contraction *c, const factor *f, label_set kept)
{
    factor sum = {0};
    int axes[AG_MAX_DIMS], count = 0;
    for (int d = 0; d < f->axes.ndim; d++)
        if (!(kept >> f->axes.labels[d] & 1))
            axes[count++] = d;
    append_labels(&sum.axes, &f->axes, kept);
    const ag_reduce_options along = {sizeof along, axes, count, .dtype = f->x ? f->x->dtype : 0};
    sum.x = count ? lazy_reduce(c->g, REDUCE_SUM, f->x, &along) : f->x;
    return sum;
}

/* This fuses, and needs no copies. */
static factor multiply_and_sum(const contraction *c, const factor *a, const factor *b,
                               label_set kept)
{
    graph *g = c->g;
    const bool b_leads = b->axes.ndim > a->axes.ndim;
    const label_set all = set_of(&a->axes) | set_of(&b->axes);
    factor terms = {0};
    append_labels(&terms.axes, c->result, all & ~kept ? 0 : all);
    append_labels(&terms.axes, b_leads ? &b->axes : &a->axes, all);
    append_labels(&terms.axes, b_leads ? &a->axes : &b->axes, all);
    const ag_dtype dtype = dtype_is_half(c->dtype) ? AG_F32 : c->dtype;
    terms.x = APPLY(MULTIPLY, lazy_cast(g, arrange(c, a, &terms.axes), dtype),
                    arrange(c, b, &terms.axes));
    return sum_all_but(c, &terms, kept);
}

static lazy *as_matrices(const contraction *c, const factor *f, const labelling *batch,
                         const labelling *rows, const labelling *columns)
{
    labelling axes = *batch;
    append_labels(&axes, rows, UINT64_MAX);
    append_labels(&axes, columns, UINT64_MAX);
    int64_t shape[AG_MAX_DIMS];
    for (int d = 0; d < batch->ndim; d++)
        shape[d] = c->lengths[batch->labels[d]];
    shape[batch->ndim] = (int64_t)size_of(c, set_of(rows));
    shape[batch->ndim + 1] = (int64_t)size_of(c, set_of(columns));
    return lazy_reshape(c->g, lazy_cast(c->g, arrange(c, f, &axes), c->dtype), batch->ndim + 2,
                        shape);
}

/* Each factor's axes keep their order, and the larger decides that of the summed ones, so that it
 * seldom needs a copy. */
static factor multiply_as_matrices(const contraction *c, const factor *a, const factor *b,
                                   label_set kept)
{
    const label_set left = set_of(&a->axes), right = set_of(&b->axes);
    labelling batch = {0}, rows = {0}, columns = {0}, summed = {0};
    append_labels(&batch, c->result, left & right);
    append_labels(&batch, &a->axes, left & right & kept);
    append_labels(&rows, &a->axes, ~right);
    append_labels(&columns, &b->axes, ~left);
    append_labels(&summed, size_of(c, left) >= size_of(c, right) ? &a->axes : &b->axes, ~kept);
    factor product = {.axes = batch};
    append_labels(&product.axes, &rows, UINT64_MAX);
    append_labels(&product.axes, &columns, UINT64_MAX);
    int64_t shape[AG_MAX_DIMS];
    for (int d = 0; d < product.axes.ndim; d++)
        shape[d] = c->lengths[product.axes.labels[d]];
    lazy *first = as_matrices(c, a, &batch, &rows, &summed);
    product.x = lazy_matmul(c->g, first, as_matrices(c, b, &batch, &summed, &columns));
    product.x = lazy_reshape(c->g, product.x, product.axes.ndim, shape);
    return product;
}

/* The one whose own axes come first in the result goes first, which spares a transposed copy. */
static factor contract_pair(const contraction *c, const factor *a, const factor *b, label_set kept)
{
    graph *g = c->g;
    const label_set left = set_of(&a->axes), right = set_of(&b->axes);
    if (__builtin_popcountl((left | right) & kept) > AG_MAX_DIMS)
        return (factor){.x = REFUSE(AG_ERR_SHAPE, "a partial product would have more than %d axes",
                                    AG_MAX_DIMS)};
    const bool is_plain = a->axes.ndim + b->axes.ndim == 3 && !(left & right & kept);
    if (!(left & right & ~kept) || !(is_plain || (left & ~right && right & ~left)))
        return multiply_and_sum(c, a, b, kept);
    labelling own = {0};
    bool swaps = append_labels(&own, c->result, left ^ right) && right >> own.labels[0] & 1;
    return multiply_as_matrices(c, swaps ? b : a, swaps ? a : b, kept);
}

/* In multiplications. An element that is written counts as several. */
static double cost_of_pair(const contraction *c, label_set both, label_set kept)
{
    enum { COST_OF_A_RESULT = 8 };
    if (__builtin_popcountl(both & kept) > AG_MAX_DIMS)
        return INFINITY;
    return size_of(c, both) + COST_OF_A_RESULT * size_of(c, both & kept);
}

/* The labels of the result, and of the factors that are not in `members`. */
static label_set needed_beyond(const contraction *c, int count, const factor *factors,
                               uint64_t members)
{
    label_set needed = set_of(c->result);
    for (int i = 0; i < count; i++)
        needed |= members >> i & 1 ? 0 : set_of(&factors[i].axes);
    return needed;
}

/* Contracts the pair that shrinks most, of those that share a label if there are any. */
static void contract_greedily(const contraction *c, int count, factor *factors)
{
    int best[2] = {0, 1};
    double least = INFINITY;
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count; j++) {
            const label_set a = set_of(&factors[i].axes), b = set_of(&factors[j].axes);
            const label_set made = (a | b) & needed_beyond(c, count, factors, 1UL << i | 1UL << j);
            double growth = a & b ? size_of(c, made) - size_of(c, a) - size_of(c, b)
                                  : 0x1p64 * size_of(c, made);
            if (growth < least && __builtin_popcountl(made) <= AG_MAX_DIMS) {
                least = growth;
                best[0] = i;
                best[1] = j;
            }
        }
    const label_set kept = needed_beyond(c, count, factors, 1UL << best[0] | 1UL << best[1]);
    factors[best[0]] = contract_pair(c, &factors[best[0]], &factors[best[1]], kept);
    factors[best[1]] = factors[count - 1];
}

enum { MOST_SEARCHED = 8 };

/* The cheapest way to contract a subset of the factors: `first` of them, and then the rest. */
typedef struct subproduct {
    label_set labels;
    double cost;
    unsigned first;
} subproduct;

static void search_orders(const contraction *c, int count, const factor *factors, subproduct *best)
{
    for (unsigned all = 1; all < 1U << count; all++) {
        const unsigned lowest = all & -all;
        const label_set kept = needed_beyond(c, count, factors, all);
        if (all == lowest) {
            best[all] = (subproduct){.labels = set_of(&factors[__builtin_ctz(all)].axes)};
            continue;
        }
        best[all] = (subproduct){(best[lowest].labels | best[all ^ lowest].labels) & kept, INFINITY,
                                 lowest};
        for (unsigned rest = all ^ lowest; rest; rest = (rest - 1) & (all ^ lowest)) {
            const subproduct *a = &best[all ^ rest], *b = &best[rest];
            double cost = a->cost + b->cost + cost_of_pair(c, a->labels | b->labels, kept);
            if (cost < best[all].cost) {
                best[all].cost = cost;
                best[all].first = all ^ rest;
            }
        }
    }
}

static factor contract_subset(const contraction *c, const factor *factors, const subproduct *best,
                              unsigned all)
{
    if (!best[all].first)
        return factors[__builtin_ctz(all)];
    const factor a = contract_subset(c, factors, best, best[all].first);
    const factor b = contract_subset(c, factors, best, all ^ best[all].first);
    return contract_pair(c, &a, &b, best[all].labels);
}

static ag_status measure_factors(contraction *c, int count, const factor *factors)
{
    for (int label = 0; label < MAX_LABELS; label++)
        c->lengths[label] = 1;
    for (int i = 0; i < count; i++) {
        lazy *x = factors[i].x;
        c->dtype = dtype_promote(c->dtype, x->dtype);
        for (int d = 0; d < x->ndim; d++) {
            int64_t *length = &c->lengths[factors[i].axes.labels[d]];
            if (x->shape[d] != 1 && *length != 1 && *length != x->shape[d])
                return FAIL(AG_ERR_SHAPE, "axis %d of operand %d, of shape %s, must be %lld long",
                            d, i, shape_format(x->ndim, x->shape).text, (long long)*length);
            *length = x->shape[d] == 1 ? *length : x->shape[d];
        }
    }
    c->dtype = dtype_on_device(c->g->queue->context.info, c->dtype);
    return AG_OK;
}

/* Takes its diagonals, and drops its axes of length 1. */
static factor simplify_factor(const contraction *c, const factor *f)
{
    label_set long_ones = 0;
    for (int d = 0; d < f->axes.ndim; d++)
        long_ones |= (label_set)(f->x->shape[d] != 1) << f->axes.labels[d];
    factor simple = {0};
    append_labels(&simple.axes, &f->axes, long_ones);
    simple.x = lazy_cast(c->g, arrange(c, f, &simple.axes), c->dtype);
    return simple;
}

lazy *lazy_contract(graph *g, int count, factor *factors, const labelling *result)
{
    contraction c = {g, AG_BOOL, result, {0}};
    if (g->status != AG_OK || !graph_check(g, measure_factors(&c, count, factors)))
        return NULL;
    for (int i = 0; i < count; i++)
        factors[i] = simplify_factor(&c, &factors[i]);
    for (int i = 0; i < count; i++)
        factors[i] = sum_all_but(&c, &factors[i], needed_beyond(&c, count, factors, 1UL << i));
    for (; count > MOST_SEARCHED; count--)
        contract_greedily(&c, count, factors);
    subproduct best[1 << MOST_SEARCHED];
    search_orders(&c, count, factors, best);
    const factor whole = contract_subset(&c, factors, best, (1U << count) - 1);
    return lazy_cast(g, arrange(&c, &whole, result), c.dtype);
}
