#include "generator.h"

#include "queue.h"

#include <anygpu/random.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With the MPI rank, these tell apart the generators of a run that has one ANYGPU_SEED. */
static _Atomic uint64_t queues_opened;
static uint64_t forks_made;
static uint64_t lineage; /* a hash of the forks that led to this process; 0 in the first */

/* Output `n` of the SplitMix64 sequence that starts from `state`. */
static uint64_t mix(uint64_t state, uint64_t n)
{
    uint64_t z = state + (n + 1) * UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

/* Both words are scrambled, so that no draw with a seed and a stream of its own meets them. */
static generator generator_from(uint64_t seed, uint64_t process, uint64_t queue_number)
{
    uint64_t state = mix(mix(mix(seed, 0), process), queue_number);
    return (generator){.is_seeded = true, .seed = mix(state, 0), .stream = mix(state, 1)};
}

/* Among all the processes of an MPI job, or 0 outside one. */
static uint64_t world_rank(void)
{
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
        "PALS_RANKID",          "SLURM_PROCID"};
    for (size_t i = 0; i < ARRAY_LENGTH(variables); i++) {
        const char *rank = getenv(variables[i]);
        if (rank && *rank)
            return strtoull(rank, NULL, 10);
    }
    return 0;
}

ag_status generator_init(generator *g)
{
    *g = (generator){0};
    const char *text = getenv("ANYGPU_SEED");
    if (!text || !*text)
        return AG_OK;
    char *end;
    errno = 0;
    uint64_t seed = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno)
        return FAIL(AG_ERR_ARGUMENT,
                    "ANYGPU_SEED is '%.80s'; set it to an integer from 0 to 2^64 - 1", text);
    *g = generator_from(seed, lineage + world_rank(), queues_opened++);
    return AG_OK;
}

ag_status ag_queue_seed(ag_queue *queue, uint64_t seed)
{
    REQUIRE(queue);
    TRY(queue_check_unrecorded(queue, "ag_queue_seed", "call it before the replay"));
    TRY(queue_enter(queue));
    queue->generator = generator_from(seed, 0, 0);
    return queue_leave(queue, AG_OK);
}

static ag_status seed_from_system(generator *g)
{
    uint64_t words[2];
    if (getentropy(words, sizeof words) != 0)
        return FAIL(AG_ERR_UNSUPPORTED,
                    "the system gave no random seed (%s); set ANYGPU_SEED or call ag_queue_seed",
                    strerror(errno));
    *g = (generator){.is_seeded = true, .seed = words[0], .stream = words[1]};
    return AG_OK;
}

ag_status generator_take(ag_queue *queue, int count, ag_scalar *key)
{
    generator *g = &queue->generator;
    TRY(queue_enter(queue));
    ag_status status = g->is_seeded ? AG_OK : seed_from_system(g);
    *key = (ag_scalar){{g->seed, g->stream}};
    g->stream += count;
    return queue_leave(queue, status);
}

void generators_after_fork(bool in_child)
{
    forks_made++;
    if (in_child)
        lineage = mix(lineage, forks_made);
}

void generator_diverge(generator *g)
{
    g->seed = mix(g->seed, lineage);
}
