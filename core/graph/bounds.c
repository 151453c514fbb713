/* Bounds on pending values, from their types and from the work that makes them. */
#include "lazy.h"
#include "repeat.h"
#include "work.h"

#include <math.h>

enum { DEEPEST = 6 }; /* of the nodes that are looked at */

/* Past this a double cannot tell neighbouring integers apart, so such a bound is left open. */
#define LARGEST_BOUND 0x1p52

static const interval open_bounds = {-INFINITY, INFINITY};

static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static double greater(double a, double b)
{
    return a > b ? a : b;
}

static interval bounds_of_type(ag_dtype dtype)
{
    const ag_type_info *type = ag_type(dtype);
    double values = type->bytes < 8 ? (double)(1LL << 8 * type->bytes) : INFINITY;
    return type->kind == 'b'   ? (interval){0, 1}
           : type->kind == 'u' ? (interval){0, values - 1}
           : type->kind == 'i' ? (interval){-values / 2, values / 2 - 1}
                               : open_bounds;
}

/* A call whose graph rests on a number is repeated only for the same number. */
static interval bounds_of_scalar(pending_work *w, const node *n)
{
    formula_list *formulas = w->outline ? &w->outline->formulas : NULL;
    for (int i = 0; formulas && i < formulas->use_count; i++)
        if (formulas->uses[i].scalar == n->scalar)
            formulas_pin(formulas, formulas->uses[i].formula);
    const ag_scalar *x = &w->scalars[n->scalar];
    const ag_type_info *type = ag_type(n->dtype);
    int spare_bits = type->bytes < 8 ? 64 - 8 * type->bytes : 0;
    double value = n->dtype == AG_F32   ? x->f32[0]
                   : n->dtype == AG_F64 ? x->f64[0]
                   : type->kind == 'i' ? (double)((int64_t)(x->bits[0] << spare_bits) >> spare_bits)
                   : type->kind == 'u' ? (double)x->bits[0]
                                       : NAN;
    return value > -LARGEST_BOUND && value < LARGEST_BOUND ? (interval){value, value}
                                                           : bounds_of_type(n->dtype);
}

/* A real number loses its fraction, and a NaN becomes 0. */
static interval bounds_of_cast(interval x, ag_dtype from, ag_dtype to)
{
    interval all = bounds_of_type(to);
    if (to == AG_BOOL || dtype_is_inexact(to) || x.least < greater(all.least, -LARGEST_BOUND) ||
        x.greatest > lesser(all.greatest, LARGEST_BOUND))
        return all;
    if (dtype_is_inexact(from))
        x = (interval){lesser((double)(int64_t)x.least, 0),
                       greater((double)(int64_t)x.greatest, 0)};
    return x;
}

static interval bounds_of_node(pending_work *w, int id, int depth);

static interval bounds_of_map(pending_work *w, const node *n, int depth)
{
    const operand *inputs = node_inputs(&w->list, n);
    interval all = bounds_of_type(n->dtype);
#define INPUT(i) bounds_of_node(w, inputs[i].node, depth + 1)
    if (n->op == AG_OP_CAST)
        return bounds_of_cast(INPUT(0), w->list.nodes[inputs->node].dtype, n->dtype);
    bool is_whole = !dtype_is_inexact(n->dtype);
    if (n->op != AG_OP_MINIMUM && n->op != AG_OP_MAXIMUM && n->op != AG_OP_WHERE &&
        !(is_whole && (n->op == AG_OP_REMAINDER || n->op == AG_OP_BITWISE_AND)))
        return all;
    interval a = INPUT(n->input_count - 2), b = INPUT(n->input_count - 1);
#undef INPUT
    switch (n->op) {
    case AG_OP_MINIMUM:
        return (interval){lesser(a.least, b.least), lesser(a.greatest, b.greatest)};
    case AG_OP_MAXIMUM:
        return (interval){greater(a.least, b.least), greater(a.greatest, b.greatest)};
    case AG_OP_WHERE:
        return (interval){lesser(a.least, b.least), greater(a.greatest, b.greatest)};
    case AG_OP_REMAINDER:
        return b.least > 0 ? (interval){0, b.greatest - 1} : all;
    default:
        return b.least >= 0   ? (interval){0, b.greatest}
               : a.least >= 0 ? (interval){0, a.greatest}
                              : all;
    }
}

static interval bounds_of_node(pending_work *w, int id, int depth)
{
    if (id == IOTA)
        return open_bounds;
    const node *n = &w->list.nodes[id];
    if (n->kind == NODE_SCALAR)
        return bounds_of_scalar(w, n);
    if (n->kind == NODE_MAP && depth < DEEPEST)
        return bounds_of_map(w, n, depth);
    if (n->kind == NODE_COPY && depth < DEEPEST)
        return bounds_of_node(w, node_inputs(&w->list, n)->node, depth + 1);
    if (n->kind == NODE_REDUCE && (n->op == AG_REDUCE_ARGMIN || n->op == AG_REDUCE_ARGMAX)) {
        int64_t terms = operand_size(node_inputs(&w->list, n)) / node_size(n);
        return (interval){0, (double)(terms - 1)};
    }
    const node *job = n->kind == NODE_RESULT ? &w->list.nodes[n->result.job] : NULL;
    if (job && job->op == AG_DOMAIN_SEARCH)
        return (interval){0, (double)((const ag_search_job *)node_job(&w->list, job))->length};
    return bounds_of_type(n->dtype);
}

interval graph_bounds(graph *g, lazy *x)
{
    if (!x)
        return open_bounds;
    bool is_pending = x->storage && x->storage->node != NO_NODE;
    return is_pending ? bounds_of_node(g->work, x->storage->node, 0) : bounds_of_type(x->dtype);
}
