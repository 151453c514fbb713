/* What the engine and a module that was built for the host know of each other. It is read before
 * the module's source, so it includes nothing. */
#ifndef STANDINS_KERNEL_ABI_H
#define STANDINS_KERNEL_ABI_H

enum { STANDIN_MAX_PARAMETERS = 64, STANDIN_MAX_WAVE_SIZE = 64, STANDIN_LANE_BYTES = 256 };

typedef struct standin_triple {
    unsigned x, y, z;
} standin_triple;

/* The running thread's number in its group. A wave is a run of these. */
#define STANDIN_THREAD_NUMBER(state)                                                               \
    (((state).thread.z * (state).group_size.y + (state).thread.y) * (state).group_size.x +         \
     (state).thread.x)

/* A module's one copy of this says which thread is running. */
typedef struct standin_state {
    standin_triple thread, group, group_size, group_count;
    void (*barrier)(int site);
    unsigned wave_size;
    /* All lanes of a wave meet, each with up to STANDIN_LANE_BYTES. Returns an array of what they
     * brought, by lane, which lasts until the caller's next meeting. */
    const void *(*meet_wave)(int site, const void *value, unsigned bytes);
    char *local_memory, *local_memory_end; /* of all the module's kernels */
} standin_state;

typedef struct standin_signature {
    void (*function)(void);
    void (*call)(void (*function)(void), void **arguments);
    int parameter_count;
    struct {
        unsigned bytes;
        int is_pointer;
    } parameters[STANDIN_MAX_PARAMETERS];
} standin_signature;

/* A module's one export, standin_describe, fills in a signature for each kernel. */
typedef standin_state *standin_describe_function(standin_signature *signatures);

#endif
