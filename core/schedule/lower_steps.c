#include "lower_steps.h"

#include "core/base/dtype.h"
#include "core/base/simplify.h"
#include "core/runtime/dispatch.h"
#include "core/runtime/queue.h"
#include "core/runtime/trace.h"

#include <stdlib.h>
#include <string.h>

typedef enum step_kind {
    STEP_ELEMENTWISE,
    STEP_ORDERED_REDUCTION,
    STEP_GATHER,
    STEP_RANDOM,
} step_kind;

/* An elementwise job's inputs, scalar sources and nodes follow its step in memory. */
typedef struct step {
    size_t bytes; /* with all that follows */
    step_kind kind;
    int scalar; /* a reduction's identity, or a draw's seed and stream */
    int operand_count;
    int places[1 + AG_MAX_INPUTS]; /* the output's, then the inputs' */
    uint32_t last_uses;            /* a bit for each operand whose temporary then goes back */
    uint64_t acquired_bytes;
    union {
        ag_elementwise_job elementwise;
        ag_gather_job gather;
        ag_random_job random;
    };
} step;

struct lowering {
    const group_plan *order;
    int step_count, temporary_count;
    size_t step_bytes;
    _Alignas(step) unsigned char steps[];
};

bool job_size_fits(const ag_device *info, job_size size, int ndim)
{
    /* Each array passes a buffer, an offset and strides, and each axis an extent and a divisor. */
    size_t arrays = size.inputs + 1, scalars = size.scalars + 1, axes = ndim ? ndim : 1;
    size_t argument_bytes = 8 * (arrays * (2 + axes) + 2 * axes + 8) + scalars * sizeof(ag_scalar);
    uint32_t most_bytes = info ? info->max_argument_bytes : 0;
    return size.nodes <= AG_MAX_NODES && size.inputs <= AG_MAX_INPUTS &&
           size.scalars <= AG_MAX_SCALARS && (!most_bytes || argument_bytes <= most_bytes);
}

void draft_begin(job_draft *draft)
{
    draft->reduction = AG_REDUCE_NONE;
    draft->reduced_ndim = draft->identity = draft->first_node = 0;
    draft->size = (job_size){0};
}

int draft_node(job_draft *draft, ag_node node)
{
    if (draft->size.nodes < AG_MAX_NODES)
        draft->nodes[draft->size.nodes] = node;
    return draft->size.nodes++ - draft->first_node;
}

static bool is_same_operand(const placed_operand *a, const placed_operand *b)
{
    return a->place == b->place && a->offset == b->offset &&
           memcmp(a->strides, b->strides, sizeof a->strides) == 0;
}

int draft_input(job_draft *draft, const placed_operand *input)
{
    int count = draft->size.inputs;
    for (int i = 0; i < count && i < AG_MAX_INPUTS; i++)
        if (is_same_operand(&draft->inputs[i], input))
            return draft->input_nodes[i];
    int node = draft_node(draft, (ag_node){AG_OP_INPUT, input->dtype, {draft->size.inputs++}});
    if (count < AG_MAX_INPUTS) {
        draft->inputs[count] = *input;
        draft->input_nodes[count] = node;
    }
    return node;
}

int draft_scalar(job_draft *draft, ag_dtype dtype, scalar_source source)
{
    if (draft->size.scalars < AG_MAX_SCALARS)
        draft->scalars[draft->size.scalars] = source;
    return draft_node(draft, (ag_node){AG_OP_SCALAR, dtype, {draft->size.scalars++}});
}

void draft_reduce(job_draft *draft, const group_value *reduction, const placed_operand *position)
{
    draft->reduction = reduction->op;
    draft->identity = reduction->source;
    if (position && draft->size.inputs++ < AG_MAX_INPUTS)
        draft->inputs[draft->size.inputs - 1] = *position;
    draft->first_node = draft->size.nodes;
    draft_node(draft, (ag_node){AG_OP_INPUT, reduction->dtype, {0}});
}

/* The first step gets just its own room, as most lowerings have no other. */
static ag_status append_step(step_list *list, step_kind kind, size_t extra_bytes, step **added)
{
    size_t used = list->jobs ? list->jobs->step_bytes : 0, bytes = sizeof(step) + extra_bytes;
    if (!list->jobs || used + bytes > list->capacity) {
        size_t capacity = 2 * used + bytes;
        lowering *grown = realloc(list->jobs, sizeof *grown + capacity);
        if (!grown)
            return FAIL_NO_MEMORY();
        if (!used)
            *grown = (lowering){.order = list->order};
        list->jobs = grown;
        list->capacity = capacity;
    }
    step *s = *added = (step *)(list->jobs->steps + used);
    s->bytes = bytes;
    s->kind = kind;
    s->operand_count = 0;
    s->last_uses = 0;
    s->acquired_bytes = list->acquired_bytes;
    list->acquired_bytes = 0;
    list->jobs->step_bytes += bytes;
    list->jobs->step_count++;
    return AG_OK;
}

/* Until it is bound, a buffer only has to differ from a ramp's, which is NULL. */
static ag_address add_address(step_list *list, step *s, const placed_operand *x)
{
    static char unbound;
    s->places[s->operand_count++] = x->place;
    if (x->place == NO_PLACE)
        return (ag_address){NULL, x->offset};
    if (x->place - FIRST_TEMPORARY >= list->jobs->temporary_count)
        list->jobs->temporary_count = x->place - FIRST_TEMPORARY + 1;
    return (ag_address){&unbound, x->offset * ag_type(x->dtype)->bytes};
}

static void add_operand(step_list *list, step *s, const placed_operand *x, ag_operand *operand)
{
    operand->at = add_address(list, s, x);
    operand->dtype = x->dtype;
    memcpy(operand->strides, x->strides, sizeof operand->strides);
}

ag_status steps_add_elementwise(step_list *list, const job_draft *draft)
{
    const job_size size = draft->size;
    if (!job_size_fits(NULL, size, draft->ndim))
        return FAIL(AG_ERR_UNSUPPORTED, "a fused group could not be split into jobs");
    size_t scalar_bytes = size.scalars * sizeof(scalar_source);
    size_t node_bytes = size.nodes * sizeof(ag_node);
    step *s;
    TRY(append_step(list, STEP_ELEMENTWISE,
                    size.inputs * sizeof(ag_operand) + scalar_bytes + node_bytes, &s));
    ag_operand *inputs = (ag_operand *)(s + 1);
    memcpy(inputs + size.inputs, draft->scalars, scalar_bytes);
    memcpy((char *)(inputs + size.inputs) + scalar_bytes, draft->nodes, node_bytes);

    int map_count = draft->reduction ? draft->first_node : size.nodes;
    ag_elementwise_job *job = &s->elementwise;
    *job = (ag_elementwise_job){
        .size = sizeof *job,
        .ndim = draft->ndim,
        .input_count = size.inputs,
        .scalar_count = size.scalars,
        .map.count = map_count,
        .reduction = draft->reduction,
        .reduced_ndim = draft->reduced_ndim,
        .finish.count = size.nodes - map_count,
    };
    memcpy(job->shape, draft->shape, sizeof job->shape);
    s->scalar = draft->identity;
    add_operand(list, s, &draft->output, &job->output);
    for (int i = 0; i < size.inputs; i++)
        add_operand(list, s, &draft->inputs[i], &inputs[i]);
    if (list->order && job->reduced_ndim) {
        s->kind = STEP_ORDERED_REDUCTION;
        return AG_OK;
    }
    simplify_elementwise(job, inputs);
    return AG_OK;
}

/* Drops extents of 1, and merges the axes that both operands run through evenly. */
static void simplify_gather(ag_gather_job *job)
{
    int64_t *from = job->source.strides, *by = job->indices.strides;
    int count = 0;
    for (int d = 0; d < job->ndim; d++) {
        int64_t length = job->shape[d];
        if (length == 1)
            continue;
        if (count && from[count - 1] == from[d] * length && by[count - 1] == by[d] * length)
            length *= job->shape[--count];
        job->shape[count] = length;
        from[count] = from[d];
        by[count++] = by[d];
    }
    job->shape[0] = count ? job->shape[0] : 1;
    job->ndim = count ? count : 1;
}

ag_status steps_add_gather(step_list *list, const ag_gather_job *job, const placed_operand *output,
                           const placed_operand *source, const placed_operand *indices)
{
    step *s;
    TRY(append_step(list, STEP_GATHER, 0, &s));
    s->gather = *job;
    s->gather.output = add_address(list, s, output);
    add_operand(list, s, source, &s->gather.source);
    add_operand(list, s, indices, &s->gather.indices);
    simplify_gather(&s->gather);
    return AG_OK;
}

ag_status steps_add_random(step_list *list, const group_draw *draw, int64_t first, int64_t count,
                           const placed_operand *output)
{
    step *s;
    TRY(append_step(list, STEP_RANDOM, 0, &s));
    s->scalar = draw->scalar;
    s->random = (ag_random_job){
        .size = sizeof s->random,
        .distribution = draw->distribution,
        .dtype = draw->dtype,
        .offset = draw->offset + first,
        .low = draw->low,
        .span = draw->span,
        .count = count,
        .output = add_address(list, s, output),
    };
    return AG_OK;
}

/* A temporary's number is used again after its last use, by a step that acquires it anew. */
static ag_status mark_last_uses(lowering *jobs)
{
    struct {
        step *user;
        uint32_t bit;
    } *latest = calloc(jobs->temporary_count, sizeof *latest);
    if (!latest)
        return FAIL_NO_MEMORY();
    for (size_t at = 0; at < jobs->step_bytes;) {
        step *s = (step *)(jobs->steps + at);
        for (int i = 0; i < s->operand_count; i++) {
            int t = s->places[i] - FIRST_TEMPORARY;
            if (t < 0)
                continue;
            if (latest[t].user && !(i == 0 && s->acquired_bytes))
                latest[t].user->last_uses &= ~latest[t].bit;
            latest[t].user = s;
            latest[t].bit = 1U << i;
            s->last_uses |= latest[t].bit;
        }
        at += s->bytes;
    }
    free(latest);
    return AG_OK;
}

ag_status steps_end(step_list *list, ag_status status, lowering **made)
{
    if (status == AG_OK && list->jobs->temporary_count)
        status = mark_last_uses(list->jobs);
    if (status != AG_OK) {
        free(list->jobs);
        return status;
    }
    lowering *trimmed = list->capacity > list->jobs->step_bytes
                            ? realloc(list->jobs, lowering_bytes(list->jobs))
                            : NULL;
    *made = trimmed ? trimmed : list->jobs;
    return AG_OK;
}

void lowering_free(lowering *jobs)
{
    free(jobs);
}

int lowering_job_count(const lowering *jobs)
{
    return jobs->step_count;
}

size_t lowering_bytes(const lowering *jobs)
{
    return sizeof *jobs + jobs->step_bytes;
}

/* One run of a lowering. */
typedef struct binding {
    ag_queue *queue;
    const lowering *jobs;
    const group_arguments *arguments;
    block **temporaries;
} binding;

static void bind_address(const binding *b, int place, ag_address *address)
{
    if (place >= FIRST_TEMPORARY) {
        address->buffer = b->temporaries[place - FIRST_TEMPORARY]->memory.buffer;
    } else if (place != NO_PLACE) {
        address->buffer = b->arguments->buffers[place].buffer;
        address->offset += b->arguments->buffers[place].offset;
    }
}

/* Whether the job only copies, between equal layouts. */
static bool is_move(const ag_elementwise_job *job)
{
    return job->map.count == 1 && job->input_count == 1 && !job->reduction &&
           job->inputs->at.buffer &&
           memcmp(job->inputs->strides, job->output.strides, job->ndim * sizeof(int64_t)) == 0;
}

static ag_status run_move(const binding *b, const ag_elementwise_job *job)
{
    const ag_address to = job->output.at, from = job->inputs->at;
    if (to.buffer == from.buffer && to.offset == from.offset)
        return AG_OK;
    if (job->ndim > 1 || job->output.strides[0] != 1)
        return dispatch_locked(b->queue, AG_DOMAIN_ELEMENTWISE, job);
    return dispatch_copy_locked(b->queue, to, from,
                                (uint64_t)job->shape[0] * ag_type(job->output.dtype)->bytes);
}

static ag_status reduce_in_order(const binding *b, const ag_elementwise_job *job)
{
    ag_queue *queue = b->queue;
    queue->remark = NULL;
    queue->depth++;
    ag_status status = queue->portable->group_reduce(&queue->context, b->jobs->order, job);
    queue->depth--;
    if (status == AG_OK && queue->trace && queue->depth == 0)
        trace_job(queue, AG_DOMAIN_ELEMENTWISE, job, "portable");
    return status;
}

/* A reduction changes none of its inputs, so it can always start again. */
static ag_status run_ordered_reduction(const binding *b, const ag_elementwise_job *job)
{
    ag_status status = reduce_in_order(b, job);
    if (status != AG_ERR_NO_MEMORY)
        return status;
    queue_reclaim(b->queue);
    return reduce_in_order(b, job);
}

static ag_status run_elementwise(const binding *b, const step *s)
{
    ag_elementwise_job job = s->elementwise;
    ag_operand inputs[AG_MAX_INPUTS];
    ag_scalar scalars[AG_MAX_SCALARS];
    const ag_operand *stored = (const ag_operand *)(s + 1);
    const scalar_source *sources = (const scalar_source *)(stored + job.input_count);
    bind_address(b, s->places[0], &job.output.at);
    for (int i = 0; i < job.input_count; i++) {
        inputs[i] = stored[i];
        bind_address(b, s->places[1 + i], &inputs[i].at);
    }
    for (int i = 0; i < job.scalar_count; i++)
        scalars[i] = sources[i].scalar == LITERAL ? (ag_scalar){{sources[i].literal}}
                                                  : b->arguments->scalars[sources[i].scalar];
    job.inputs = inputs;
    job.scalars = scalars;
    job.map.nodes = (const ag_node *)(sources + job.scalar_count);
    if (job.reduction) {
        job.identity = b->arguments->scalars[s->scalar];
        job.finish.nodes = job.map.nodes + job.map.count;
    }
    if (b->queue->is_rehearsing)
        return is_move(&job) ? REHEARSED
                             : b->queue->portable->general.elementwise(&b->queue->context, &job);
    if (s->kind == STEP_ORDERED_REDUCTION)
        return run_ordered_reduction(b, &job);
    return is_move(&job) ? run_move(b, &job)
                         : dispatch_locked(b->queue, AG_DOMAIN_ELEMENTWISE, &job);
}

static ag_status run_gather(const binding *b, const step *s)
{
    ag_gather_job job = s->gather;
    bind_address(b, s->places[0], &job.output);
    bind_address(b, s->places[1], &job.source.at);
    bind_address(b, s->places[2], &job.indices.at);
    return dispatch_locked(b->queue, AG_DOMAIN_GATHER, &job);
}

static ag_status run_random(const binding *b, const step *s)
{
    ag_random_job job = s->random;
    bind_address(b, s->places[0], &job.output);
    job.seed = b->arguments->scalars[s->scalar].bits[0];
    job.stream = b->arguments->scalars[s->scalar].bits[1];
    return dispatch_locked(b->queue, AG_DOMAIN_RANDOM, &job);
}

static ag_status run_steps(const binding *b)
{
    for (size_t at = 0; at < b->jobs->step_bytes;) {
        const step *s = (const step *)(b->jobs->steps + at);
        if (s->acquired_bytes)
            TRY(queue_acquire(b->queue, s->acquired_bytes,
                              &b->temporaries[s->places[0] - FIRST_TEMPORARY]));
        TRY(s->kind == STEP_GATHER   ? run_gather(b, s)
            : s->kind == STEP_RANDOM ? run_random(b, s)
                                     : run_elementwise(b, s));
        for (uint32_t bits = s->last_uses; bits; bits &= bits - 1) {
            block **done = &b->temporaries[s->places[__builtin_ctz(bits)] - FIRST_TEMPORARY];
            pool_release(b->queue, *done);
            *done = NULL;
        }
        at += s->bytes;
    }
    return AG_OK;
}

ag_status lowering_run(ag_queue *queue, const lowering *jobs, const group_arguments *arguments)
{
    block *few[64];
    size_t count = jobs->temporary_count;
    const binding b = {queue, jobs, arguments,
                       count <= ARRAY_LENGTH(few) ? few : malloc(count * sizeof(block *))};
    if (!b.temporaries)
        return FAIL_NO_MEMORY();
    for (size_t t = 0; t < count; t++)
        b.temporaries[t] = NULL;
    ag_status status = run_steps(&b);
    for (size_t t = 0; status != AG_OK && t < count; t++)
        if (b.temporaries[t])
            pool_release(queue, b.temporaries[t]);
    if (b.temporaries != few)
        free((void *)b.temporaries);
    return status;
}

void lowering_rehearse(ag_queue *queue, const lowering *jobs, const group_arguments *arguments)
{
    const step *first = (const step *)jobs->steps;
    block *none = NULL;
    if (jobs->step_count > 0 && jobs->temporary_count == 0 && first->kind == STEP_ELEMENTWISE)
        run_elementwise(&(binding){queue, jobs, arguments, &none}, first);
}
