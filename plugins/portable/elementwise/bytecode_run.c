/* Launching a job as bytecode. Parts of one that is too long are computed beforehand, into scratch
 * memory. Only the last launch writes the output, which may therefore be an input. */
#include "bytecode.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHORT_FINISH = 8, /* so many nodes always fit beside a reduction of one input */
    INTERPRETING = 4, /* about what it multiplies the cost of a job by */
};

/* AG_DECLINED if it does not fit. */
static ag_status launch_whole(ag_context *context, const planned_job *plan)
{
    bytecode b;
    b.machine = interpreter_for(context->info, plan->form, plan->job);
    bytecode_lay_out(&b, plan);
    if (!bytecode_assemble(&b, plan))
        return AG_DECLINED;

    /* A buffer that the kernel will not touch must still be one. */
    const ag_operand *output = plan->partials ? plan->partials : &plan->job->output;
    ag_argument arguments[2 + AG_MAX_INPUTS];
    arguments[0] = VALUE_ARGUMENT(b.parameters);
    arguments[1] = BUFFER_ARGUMENT(output->at.buffer);
    for (int i = 0; i < AG_MAX_INPUTS; i++) {
        bool is_read = i < b.input_count && b.inputs[i]->at.buffer;
        arguments[2 + i] = BUFFER_ARGUMENT((is_read ? b.inputs[i] : output)->at.buffer);
    }
    module_recipe recipe = interpreter_recipe(&b.machine);
    void *kernel;
    TRY(core->kernel_find(context, &recipe, BYTECODE_KERNEL, &kernel));
    group_line line = {b.groups, b.machine.group_size,
                       INTERPRETING * job_cost(plan->job) / (double)b.groups};
    return launch_in_slices(context, kernel, line, &b.parameters.first_group, arguments,
                            ARRAY_LENGTH(arguments));
}

typedef struct node_set {
    uint64_t words[AG_MAX_NODES / 64];
} node_set;

static void set_add(node_set *set, int node)
{
    set->words[node / 64] |= (uint64_t)1 << node % 64;
}

static bool set_has(const node_set *set, int node)
{
    return set->words[node / 64] >> node % 64 & 1;
}

static int count_common(const node_set *a, const node_set *b)
{
    int count = 0;
    for (size_t w = 0; w < ARRAY_LENGTH(a->words); w++)
        count += __builtin_popcountll(a->words[w] & b->words[w]);
    return count;
}

/* A map, some of whose nodes have become inputs. */
typedef struct splitter {
    const planned_job *plan;
    ag_node nodes[AG_MAX_NODES];
    ag_operand operands[AG_MAX_NODES]; /* of each node that is an input */
    ag_scratch *scratches[AG_MAX_NODES];
    node_set needs[AG_MAX_NODES], inputs; /* what each node is made from, and itself */

    /* The part that was last extracted. */
    ag_elementwise_job part;
    ag_node part_nodes[AG_MAX_NODES];
    ag_operand part_inputs[AG_MAX_INPUTS];
} splitter;

static void find_needs(splitter *s)
{
    for (int i = 0; i < s->plan->job->map.count; i++) {
        const ag_node *node = &s->nodes[i];
        s->needs[i] = (node_set){{0}};
        set_add(&s->needs[i], i);
        if (node->op == AG_OP_INPUT)
            set_add(&s->inputs, i);
        for (int k = 0; k < operation_of(node->op)->arity; k++)
            for (size_t w = 0; w < ARRAY_LENGTH(s->inputs.words); w++)
                s->needs[i].words[w] |= s->needs[node->args[k]].words[w];
    }
}

/* Leaves room for a reduction's positions. */
static bool has_few_inputs(const splitter *s, int node)
{
    return count_common(&s->needs[node], &s->inputs) < AG_MAX_INPUTS;
}

/* Makes `part` the job, with a map that ends at this node. */
static void extract(splitter *s, int last)
{
    uint16_t places[AG_MAX_NODES];
    int count = 0, input_count = 0;
    for (int i = 0; i <= last; i++) {
        if (!set_has(&s->needs[last], i))
            continue;
        ag_node node = s->nodes[i];
        for (int k = 0; k < operation_of(node.op)->arity; k++)
            node.args[k] = places[node.args[k]];
        if (node.op == AG_OP_INPUT) {
            node.args[0] = input_count;
            s->part_inputs[input_count++] = s->operands[i];
        }
        places[i] = count;
        s->part_nodes[count++] = node;
    }
    s->part = *s->plan->job;
    s->part.map = (ag_program){s->part_nodes, count};
    s->part.inputs = s->part_inputs;
    s->part.input_count = input_count;
}

static ag_status launch_rest(ag_context *context, splitter *s, int last)
{
    const ag_elementwise_job *job = s->plan->job;
    if (!has_few_inputs(s, last))
        return AG_DECLINED;
    extract(s, last);
    if (finds_position(job->reduction))
        s->part_inputs[s->part.input_count++] = job->inputs[job->input_count - 1];
    planned_job rest = *s->plan;
    rest.job = &s->part;
    return launch_whole(context, &rest);
}

/* The operation that is made from nearest to half of what is left. */
static int choose_cut(const splitter *s, int last)
{
    int total = count_common(&s->needs[last], &s->needs[last]), best = last, least_gap = INT32_MAX;
    for (int i = 0; i < last; i++) {
        if (!set_has(&s->needs[last], i) || operation_of(s->nodes[i].op)->arity == 0)
            continue;
        int gap = abs(2 * count_common(&s->needs[i], &s->needs[i]) - total);
        if (gap < least_gap && has_few_inputs(s, i)) {
            best = i;
            least_gap = gap;
        }
    }
    return best;
}

static bool varies_along(const ag_elementwise_job *job, int axis)
{
    for (int i = 0; i < job->input_count; i++)
        if (job->inputs[i].strides[axis] != 0)
            return true;
    return false;
}

/* Computes a node and makes it an input: in the order in which the job will read it, and broadcast
 * where all its own inputs are. */
static ag_status cut(ag_context *context, splitter *s, int node)
{
    const kernel_form *form = s->plan->form;
    ag_elementwise_job *part = &s->part;
    extract(s, node);
    part->reduction = AG_REDUCE_NONE;
    part->reduced_ndim = 0;
    part->output = (ag_operand){.dtype = s->nodes[node].dtype};
    int64_t size = 1;
    for (int i = part->ndim - 1; i >= 0; i--) {
        int axis = form->layout == LAYOUT_ACROSS ? (i + form->kept_ndim) % part->ndim : i;
        if (varies_along(part, axis))
            part->output.strides[axis] = size;
        else
            part->shape[axis] = 1;
        size *= part->shape[axis];
    }
    uint64_t bytes = (uint64_t)size * ag_type(part->output.dtype)->bytes;
    TRY(host->scratch_acquire(context, bytes, &s->scratches[node]));
    part->output.at.buffer = s->scratches[node]->buffer;
    s->operands[node] = part->output;
    s->nodes[node] = (ag_node){AG_OP_INPUT, part->output.dtype, {0}};
    return host->elementwise(context, part);
}

static void release_unless_needed(ag_context *context, splitter *s, const node_set *needed)
{
    for (int i = 0; i < s->plan->job->map.count; i++) {
        if (set_has(needed, i))
            continue;
        host->scratch_release(context, s->scratches[i]);
        s->scratches[i] = NULL;
    }
}

static ag_status cut_until_it_fits(ag_context *context, splitter *s)
{
    int last = s->plan->job->map.count - 1;
    find_needs(s);
    ag_status status = AG_DECLINED;
    while (status == AG_DECLINED && operation_of(s->nodes[last].op)->arity > 0) {
        TRY(cut(context, s, choose_cut(s, last)));
        find_needs(s);
        release_unless_needed(context, s, &s->needs[last]);
        status = launch_rest(context, s, last);
    }
    return status;
}

static ag_status split_map(ag_context *context, const planned_job *plan)
{
    const ag_elementwise_job *job = plan->job;
    splitter *s = calloc(1, sizeof *s);
    if (!s)
        return FAIL_NO_MEMORY();
    s->plan = plan;
    memcpy(s->nodes, job->map.nodes, job->map.count * sizeof *s->nodes);
    for (int i = 0; i < job->map.count; i++)
        if (s->nodes[i].op == AG_OP_INPUT)
            s->operands[i] = job->inputs[s->nodes[i].args[0]];
    ag_status status = cut_until_it_fits(context, s);
    release_unless_needed(context, s, &(node_set){{0}});
    free(s);
    return status;
}

/* Reduces into scratch memory, and runs the finish as a map of that. */
static ag_status split_finish(ag_context *context, const planned_job *plan)
{
    const ag_elementwise_job *job = plan->job;
    ag_dtype dtype = finds_position(job->reduction) ? AG_I64 : reduced_type(job);
    const ag_node reduced = {AG_OP_INPUT, dtype, {0}};
    ag_elementwise_job reduction = *job, finish = *job;
    reduction.finish = (ag_program){&reduced, 1};
    finish.reduction = AG_REDUCE_NONE;
    finish.ndim = plan->form->kept_ndim;
    finish.reduced_ndim = 0;
    finish.inputs = &reduction.output;
    finish.input_count = 1;
    finish.map = job->finish;

    ag_scratch *scratch;
    TRY(operand_scratch(context, dtype, finish.ndim, job->shape, &reduction.output, &scratch));
    planned_job first = *plan;
    first.job = &reduction;
    ag_status status = bytecode_run(context, &first);
    if (status == AG_OK)
        status = host->elementwise(context, &finish);
    host->scratch_release(context, scratch);
    return status;
}

ag_status bytecode_run(ag_context *context, const planned_job *plan)
{
    ag_status status = launch_whole(context, plan);
    if (status != AG_DECLINED)
        return status;
    bool has_long_finish =
        plan->job->reduction && !plan->partials && plan->job->finish.count > SHORT_FINISH;
    return has_long_finish ? split_finish(context, plan) : split_map(context, plan);
}
