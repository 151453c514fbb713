/* A queue's recent launches of maps. Loops repeat their jobs on other arrays, and to plan a small
 * job again is half of what its call costs beyond the driver. */
#include "parameters.h"

#include "core/shared/hash.h"
#include "plugins/portable/families.h"

#include <stdlib.h>
#include <string.h>

enum { RECENT_LAUNCHES = 32, MOST_NODES = 24, MOST_WORDS = 48 };

typedef struct recent_launch {
    uint64_t outline; /* 0 for none */
    packed_launch launch;
    uint64_t words[MOST_WORDS];
    ag_node nodes[MOST_NODES];
} recent_launch;

/* What the nodes and the packed operands leave unsaid: the counts, and which inputs are ramps. */
static uint64_t outline_of(const ag_elementwise_job *job)
{
    uint64_t ramps = 0;
    for (int i = 0; i < job->input_count; i++)
        ramps = ramps << 1 | !job->inputs[i].at.buffer;
    return ramps << 40 | (uint64_t)job->map.count << 24 | job->scalar_count << 16 |
           job->input_count << 8 | job->ndim;
}

static recent_launch *place_of(recent_launch *all, const ag_elementwise_job *job, uint64_t outline)
{
    uint64_t result;
    memcpy(&result, &job->map.nodes[job->map.count - 1], sizeof result);
    return &all[hash_word(hash_word(outline, result), job->shape[0]) % RECENT_LAUNCHES];
}

void remember_launch(ag_context *context, const packed_launch *launch,
                     const ag_elementwise_job *job)
{
    if (job->map.count > MOST_NODES ||
        PARAMETER_WORDS(job->input_count + 1, job->ndim, job->scalar_count) > MOST_WORDS)
        return;
    portable_state *state = core->queue_state(context);
    if (!state->recent_launches)
        state->recent_launches = calloc(RECENT_LAUNCHES, sizeof(recent_launch));
    if (!state->recent_launches)
        return;
    uint64_t outline = outline_of(job);
    recent_launch *recent = place_of(state->recent_launches, job, outline);
    recent->outline = outline;
    recent->launch = *launch;
    recent->launch.words =
        memcpy(recent->words, launch->words, launch->word_count * sizeof(uint64_t));
    memcpy(recent->nodes, job->map.nodes, job->map.count * sizeof(ag_node));
}

ag_status repeat_launch(ag_context *context, const ag_elementwise_job *job)
{
    recent_launch *all = core->queue_state(context)->recent_launches;
    uint64_t outline = outline_of(job), words[MOST_WORDS];
    const recent_launch *recent = all ? place_of(all, job, outline) : NULL;
    if (!recent || recent->outline != outline ||
        memcmp(recent->nodes, job->map.nodes, job->map.count * sizeof(ag_node)) != 0 ||
        memcmp(recent->words, words, pack_operands(words, job) * sizeof *words) != 0)
        return AG_DECLINED;
    return launch_packed(context, &recent->launch, job, NULL);
}

void portable_elementwise_trim(ag_context *context)
{
    portable_state *state = core->queue_state(context);
    free(state->recent_launches);
    state->recent_launches = NULL;
}
