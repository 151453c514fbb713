/* Chooses the terms that are kept in memory: those that no job can compute for another, those that
 * cost more to compute again, and those that keep a job within its limits. */
#include "lower_terms.h"

#include "core/shared/cost.h"

/* What a reduction may add to the program of its argument: a finish, and the position. */
enum { FINISH_NODES = 12, FINISH_SCALARS = 4 };

enum { SEVERAL_USERS = NO_TERM - 1, JOB_BITS = 64 };

static term *argument(const term_graph *g, const term *t, int a)
{
    return &g->terms[t->value.args[a]];
}

/* Whether a job can read it as it is. */
static bool is_in_memory(const term *t)
{
    return t->value.kind == GROUP_LOAD && !has_coordinates(&t->source.index);
}

static bool is_leaf(const term *t)
{
    return t->is_kept || t->value.kind == GROUP_SCALAR || is_in_memory(t);
}

static void find_users(term_graph *g)
{
    for (int i = 0; i < g->count; i++) {
        term *t = &g->terms[i];
        t->user = NO_TERM;
        for (int a = 0; a < t->value.arg_count; a++) {
            term *arg = argument(g, t, a);
            arg->user = arg->user == NO_TERM || arg->user == i ? i : SEVERAL_USERS;
        }
    }
    for (int s = 0; s < g->fused->store_count; s++)
        g->terms[g->stored[s]].user = SEVERAL_USERS;
}

/* A reduction's job also takes the chain of operations with scalars that is its only use. */
static void keep_reduction(term_graph *g, int reduction)
{
    int last = reduction, nodes = 1, scalars = 0;
    g->terms[last].reduction = reduction;
    while (g->terms[last].user >= 0) {
        term *next = &g->terms[g->terms[last].user];
        bool joins = next->value.kind == GROUP_APPLY;
        for (int a = 0; joins && a < next->value.arg_count; a++) {
            joins = next->value.args[a] == last || argument(g, next, a)->value.kind == GROUP_SCALAR;
            scalars += next->value.args[a] != last;
        }
        if (!joins || scalars > FINISH_SCALARS || ++nodes + scalars > FINISH_NODES)
            break;
        next->reduction = reduction;
        last = g->terms[last].user;
    }
    g->terms[last].is_kept = true;
}

static void keep_results_of_jobs(term_graph *g)
{
    for (int i = 0; i < g->count; i++) {
        term *t = &g->terms[i];
        if (t->value.kind == GROUP_REDUCE) {
            keep_reduction(g, i);
        } else if (t->value.kind == TERM_GATHER) {
            term *indices = argument(g, t, 0);
            t->is_kept = true;
            indices->is_kept |= !is_in_memory(indices) || indices->source.place == NO_PLACE;
        }
    }
}

/* A stored term is read back from its output, where that has the layout of a temporary. */
static void keep_in_outputs(term_graph *g)
{
    for (int s = 0; s < g->fused->store_count; s++) {
        term *t = &g->terms[g->stored[s]];
        bool is_computed = t->is_kept || !is_leaf(t) || is_draw(t);
        if (is_computed && t->store == NO_STORE && !has_coordinates(store_index(g, s)) &&
            index_axes(g->fused, store_index(g, s)) == t->value.axes) {
            t->is_kept = true;
            t->store = s;
        }
    }
}

static axis_set own_cut_axes(const term_graph *g, const term *t)
{
    if (t->value.kind == GROUP_SELECT)
        return index_axes(g->fused, &t->source.index);
    return t->value.kind == GROUP_LOAD ? coordinate_axes(g->fused, &t->source.index) : 0;
}

static bool cuts_reduced_axes(const term_graph *g, const term *t)
{
    return !t->is_kept && t->cut_axes & reduced_axes(g->fused);
}

/* A reduction's job cannot be cut along its reduced axes. What would cut it is kept: where two such
 * terms of its own size meet, or else where the cut arises. */
static void keep_pieces_of_reductions(term_graph *g)
{
    for (int i = 0; i < g->count; i++) {
        term *t = &g->terms[i];
        t->cut_axes = own_cut_axes(g, t);
        for (int a = 0; a < t->value.arg_count && t->value.kind != GROUP_REDUCE; a++)
            t->cut_axes |= argument(g, t, a)->is_kept ? 0 : argument(g, t, a)->cut_axes;
    }
    unsigned under_reduction = ++g->walk;
    for (int i = g->count - 1; i >= 0; i--) {
        term *t = &g->terms[i];
        if (t->value.kind != GROUP_REDUCE) {
            if (t->visit != under_reduction || !cuts_reduced_axes(g, t))
                continue;
            int meeting = 0;
            for (int a = 0; a < t->value.arg_count; a++)
                meeting += cuts_reduced_axes(g, argument(g, t, a)) &&
                           argument(g, t, a)->value.axes == t->value.axes;
            t->is_kept = meeting > 1 || own_cut_axes(g, t) & reduced_axes(g->fused);
            if (t->is_kept)
                continue;
        }
        for (int a = 0; a < t->value.arg_count; a++)
            argument(g, t, a)->visit = under_reduction;
    }
}

/* About what one element costs to compute, in float32 additions. Looks only so far. */
static double cost_of_program(term_graph *g, int root)
{
    enum { MOST_TERMS = 64 };
    double cost = 0, per_byte = operations_per_byte(g->device);
    uint64_t places_read = 0;
    int count = 0;
    g->walk_stack[count++] = root;
    g->terms[root].visit = ++g->walk;
    for (int i = 0; i < count && i < MOST_TERMS; i++) {
        const term *t = &g->terms[g->walk_stack[i]];
        if (t->is_kept || t->value.kind == GROUP_LOAD) {
            uint64_t place = t->is_kept ? 0 : UINT64_C(1) << (t->source.place + 1);
            bool is_cached = t->value.axes != g->terms[root].value.axes || places_read & place;
            cost += is_cached ? LOAD_COST : per_byte * ag_type(t->value.dtype)->bytes;
            places_read |= place;
            continue;
        }
        if (t->value.kind == GROUP_APPLY)
            cost += operation_cost(t->value.op, argument(g, t, 0)->value.dtype);
        for (int a = 0; a < t->value.arg_count; a++) {
            if (argument(g, t, a)->visit != g->walk)
                g->walk_stack[count++] = t->value.args[a];
            argument(g, t, a)->visit = g->walk;
        }
    }
    return cost;
}

/* The axes that each job runs along. */
typedef struct job_table {
    axis_set axes[JOB_BITS];
    int count;
} job_table;

static uint64_t add_job(job_table *jobs, axis_set axes)
{
    int bit = jobs->count++ % JOB_BITS;
    jobs->axes[bit] = axes;
    return UINT64_C(1) << bit;
}

static bool is_worth_keeping(term_graph *g, int number, const job_table *jobs)
{
    const term *t = &g->terms[number];
    double points = box_points(&t->needed, t->value.axes), evaluations = 0, passes = 1;
    for (uint64_t bits = t->jobs; bits; bits &= bits - 1, passes++)
        evaluations += box_points(&t->needed, jobs->axes[__builtin_ctzll(bits)] | t->value.axes);
    if (evaluations <= points)
        return false;
    double bytes = passes * bytes_of(t, &t->needed) + launch_bytes(g->device);
    double repeats = evaluations - (passes - 1) * points;
    return cost_of_program(g, number) * (evaluations - points) >
           bytes * operations_per_byte(g->device) + repeats * LOAD_COST;
}

static void use_in_jobs(term *t, uint64_t jobs, axis_set user_axes)
{
    t->may_be_worth_keeping |= (t->jobs && t->jobs != jobs) || t->value.axes != user_axes;
    t->jobs |= jobs;
}

/* Users come first, so a term is weighed where jobs first share it or repeat it along an axis. */
static void keep_costly_terms(term_graph *g, double limit)
{
    job_table jobs = {.count = 0};
    for (int s = 0; s < g->fused->store_count; s++) {
        axis_set axes = index_axes(g->fused, store_index(g, s));
        if (g->terms[g->stored[s]].store != s)
            use_in_jobs(&g->terms[g->stored[s]], add_job(&jobs, axes), axes);
    }
    for (int i = g->count - 1; i >= 0; i--) {
        term *t = &g->terms[i];
        if (!t->is_needed)
            continue;
        if (t->may_be_worth_keeping && !t->is_kept && t->value.arg_count)
            t->is_kept = fits_in_slabs(g, t, limit) && is_worth_keeping(g, i, &jobs);
        axis_set axes = t->value.axes | (t->reduction == NO_TERM ? 0 : reduced_axes(g->fused));
        uint64_t bits = t->is_kept ? add_job(&jobs, axes) : t->jobs;
        for (int a = 0; a < t->value.arg_count; a++)
            if (t->reduction == NO_TERM || argument(g, t, a)->reduction != t->reduction)
                use_in_jobs(argument(g, t, a), bits, axes);
            else
                argument(g, t, a)->jobs = bits;
    }
}

static bool fits_one_job(const term_graph *g, program_size size)
{
    const job_size spared = {size.job.nodes + FINISH_NODES, size.job.inputs + 1,
                             size.job.scalars + FINISH_SCALARS};
    return size.boxes <= g->most_boxes && job_size_fits(g->device, spared, g->fused->ndim);
}

static program_size measure(term_graph *g, int number)
{
    const term *t = &g->terms[number];
    const box whole = box_along(&t->needed, t->value.axes);
    return measure_boxes(g, number, true, NULL, &whole);
}

/* Counts what the arguments share once for each of them. */
static program_size bound_size(const term_graph *g, const term *t)
{
    program_size size = {{1, 0, 0}, 1};
    for (int a = 0; a < t->value.arg_count; a++) {
        const term *arg = argument(g, t, a);
        const program_size part = arg->is_kept ? (program_size){{1, 1, 0}, 1} : arg->size;
        size.job.nodes += part.job.nodes;
        size.job.inputs += part.job.inputs;
        size.job.scalars += part.job.scalars;
        size.boxes *= part.boxes;
    }
    return size;
}

static term *largest_argument(const term_graph *g, const term *t)
{
    bool has_many_boxes = t->size.boxes > g->most_boxes;
    term *largest = NULL;
    for (int a = 0; a < t->value.arg_count; a++) {
        term *arg = argument(g, t, a);
        if (arg->is_needed && !is_leaf(arg) &&
            (!largest || (has_many_boxes ? arg->size.boxes > largest->size.boxes
                                         : arg->size.job.nodes > largest->size.job.nodes)))
            largest = arg;
    }
    return largest;
}

static bool has_program(const term *t)
{
    return t->is_needed && t->reduction == NO_TERM && t->value.kind != TERM_GATHER;
}

/* Grows programs from their loads, and ends each where it would grow too large. */
static bool split_programs(term_graph *g)
{
    bool has_split = false;
    for (int i = 0; i < g->count; i++) {
        term *t = &g->terms[i];
        if (!has_program(t))
            continue;
        t->size = bound_size(g, t);
        if (t->value.kind == GROUP_APPLY && fits_one_job(g, t->size))
            continue;
        t->size = measure(g, i);
        for (term *arg; !fits_one_job(g, t->size) && (arg = largest_argument(g, t));) {
            arg->is_kept = has_split = true;
            t->size = measure(g, i);
        }
    }
    return has_split;
}

static bool all_programs_fit(term_graph *g)
{
    for (int i = 0; i < g->count; i++) {
        const term *t = &g->terms[i];
        int root = t->is_needed && t->value.kind == GROUP_REDUCE ? t->value.args[0] : i;
        bool is_root = root == i ? t->is_kept && has_program(t) : !g->terms[root].is_kept;
        if (is_root && !fits_one_job(g, measure(g, root)))
            return false;
    }
    for (int s = 0; s < g->fused->store_count; s++)
        if (!g->terms[g->stored[s]].is_kept && !fits_one_job(g, measure(g, g->stored[s])))
            return false;
    return true;
}

/* The boxes of a wrapped store multiply those of its term. */
static void keep_terms_of_wrapped_stores(term_graph *g)
{
    for (int s = 0; s < g->fused->store_count; s++) {
        term *t = &g->terms[g->stored[s]];
        const view output = {NO_PLACE, t->value.dtype, *store_index(g, s)};
        if (!is_leaf(t) && has_coordinates(&output.index)) {
            const box whole = box_along(&g->domain, index_axes(g->fused, &output.index));
            t->is_kept =
                measure_boxes(g, g->stored[s], true, &output, &whole).boxes > g->most_boxes;
        }
    }
}

void plan_terms(term_graph *g)
{
    double limit = temporary_limit(g);
    find_needed_boxes(g, &g->domain);
    find_users(g);
    keep_results_of_jobs(g);
    keep_in_outputs(g);
    keep_pieces_of_reductions(g);
    keep_costly_terms(g, limit);
    keep_terms_of_wrapped_stores(g);
    /* A term that one program gives up is one more input of the others that use it. */
    while (!all_programs_fit(g) && split_programs(g))
        continue;
    choose_slabs(g, limit);
}
