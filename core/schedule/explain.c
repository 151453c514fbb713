/* A group or a fused job in the trace: what was fused into it, why it ends there, and who ran it.
 */
#include "core/runtime/queue.h"
#include "core/runtime/trace.h"
#include "core/shared/text.h"
#include "steps.h"

/* Stands in for the queue's trace while a group's public jobs run. */
typedef struct listener {
    int job_count;
    char step[TRACE_STEP_BYTES], implementation[TRACE_STEP_BYTES];
} listener;

static void listen(void *data, const char *job, const char *implementation)
{
    listener *l = data;
    bool is_copy = strncmp(job, "copy ", strlen("copy ")) == 0;
    if (l->job_count++ > 0 && is_copy)
        return;
    snprintf(l->step, sizeof l->step, "%s", job);
    snprintf(l->implementation, sizeof l->implementation, "%s", implementation);
}

static const char *name_of_value(const group *g, const group_value *v)
{
    switch (v->kind) {
    case GROUP_APPLY:
        return trace_operation_name(v->op);
    case GROUP_REDUCE:
        return trace_reduction_name(v->op);
    case GROUP_DRAW:
        return trace_distribution_name(g->draws[v->source].distribution);
    default:
        return NULL;
    }
}

static void describe_indexing(const group *g, char *text)
{
    static const char *const folds[] = {[FOLD_CLAMP] = "clamped",
                                        [FOLD_WRAP] = "wrapped",
                                        [FOLD_REFLECT] = "reflected",
                                        [FOLD_SYMMETRIC] = "mirrored"};
    unsigned seen = 0;
    for (const coordinate *c = g->coordinates; c < g->coordinates + g->coordinate_count; c++) {
        unsigned bit = c->value >= 0 ? 1U << ARRAY_LENGTH(folds) : 1U << c->mode;
        if (!(seen & bit))
            text_append(text, TRACE_STEP_BYTES, ", %s",
                        c->value >= 0 ? "gathered" : folds[c->mode]);
        seen |= bit;
    }
}

static void list_operations(const group *g, char *text)
{
    int listed = 0;
    for (const group_value *v = g->values; v < g->values + g->value_count; v++)
        trace_list_name(text, name_of_value(g, v), &listed);
}

static void describe_group(const group *g, char *text)
{
    int read = 0;
    for (int b = 0; b < g->buffer_count; b++)
        read += !g->buffers[b].is_written;
    text_append(text, TRACE_STEP_BYTES, "fused %s %s",
                ag_type(g->buffers[g->stores[0].buffer].dtype)->name,
                shape_format(g->ndim, g->shape).text);
    list_operations(g, text);
    text_append(text, TRACE_STEP_BYTES, "; reads %d array%s", read, read == 1 ? "" : "s");
    describe_indexing(g, text);
    text_append(text, TRACE_STEP_BYTES, "; writes %d", g->buffer_count - read);
}

ag_status explain_group(ag_queue *queue, step *s, const group_arguments *arguments)
{
    static const char *const endings[] = {
        [STORED_FOR_JOB] = "a later step reads it from memory",
        [STORED_FOR_GATHER] = "it is indexed by an array",
        [STORED_FOR_ASSIGNMENT] = "it is assigned to",
        [STORED_AS_REDUCTION] = "the reduction must finish first",
        [STORED_FOR_REUSE] = "storing it is cheaper than computing it again",
        [STORED_FOR_SIZE] = "one kernel can hold no more",
        [STORED_FOR_INDEXING] = "a view of it cannot be followed",
        [STORED_FOR_OVERLAP] = "it overlaps what is written next",
    };
    listener l = {.implementation = "portable"};
    ag_trace_fn *trace = queue->trace;
    void *data = queue->trace_data;
    bool is_fused;
    queue->trace = listen;
    queue->trace_data = &l;
    ag_status status = run_group(queue, s, arguments, &is_fused);
    queue->trace = trace;
    queue->trace_data = data;
    if (status != AG_OK || (!is_fused && l.job_count == 0))
        return status;

    if (l.job_count != 1) {
        l.step[0] = '\0';
        describe_group(s->fused, l.step);
    }
    if (endings[s->reason])
        text_append(l.step, sizeof l.step, "; ends because %s", endings[s->reason]);
    if (l.job_count > 1)
        text_append(l.implementation, sizeof l.implementation, ", in %d jobs", l.job_count);
    trace(data, l.step, l.implementation);
    return AG_OK;
}

ag_status explain_fused_job(ag_queue *queue, schedule *all, step *s,
                            const schedule_arguments *given)
{
    static const struct {
        int which;
        const char *words;
    } ends[] = {{0, "fused with its first input"},
                {1, "fused with its second input"},
                {MIDDLE, "transformed back after"},
                {EPILOGUE, "fused with its result"}};
    listener l = {0};
    ag_trace_fn *trace = queue->trace;
    void *data = queue->trace_data;
    bool is_fused;
    queue->trace = NULL;
    queue->remark = NULL;
    ag_status status = run_fused_job(queue, all, s, given, &is_fused);
    queue->trace = listen;
    queue->trace_data = &l;
    if (!is_fused)
        queue->remark = "unfused";
    trace_job(queue, s->domain, s->job, "portable");
    queue->trace = trace;
    queue->trace_data = data;
    for (size_t i = 0; i < ARRAY_LENGTH(ends); i++) {
        const step *end = s->fusion->ends[ends[i].which];
        if (!end)
            continue;
        text_append(l.step, sizeof l.step, "; %s", ends[i].words);
        list_operations(end->fused, l.step);
    }
    if (status == AG_OK)
        trace(data, l.step, l.implementation);
    return status;
}
