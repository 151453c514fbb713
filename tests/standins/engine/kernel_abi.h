/* What the engine and a module that was built for the host know of each other. It is read before
 * the module's source, so it includes nothing. */
#ifndef STANDINS_KERNEL_ABI_H
#define STANDINS_KERNEL_ABI_H

enum { STANDIN_MAX_PARAMETERS = 64 };

typedef struct standin_triple {
    unsigned x, y, z;
} standin_triple;

/* A module's one copy of this says which thread is running. */
typedef struct standin_state {
    standin_triple thread, group, group_size, group_count;
    void (*barrier)(int site);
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
