/* What the stand-in driver enforces. A breach is told on stderr, and ends the process with the
 * rule's number as its status. Touching device memory from the host is a segmentation fault. */
#ifndef DRIVER_RULES_H
#define DRIVER_RULES_H

typedef enum rule {
    RULE_ORDER = 40, /* commands that share memory have a barrier between them */
    RULE_LIFETIME,   /* nothing is freed, reset or destroyed while a command needs it */
    RULE_ADDRESS,    /* copies and kernel arguments stay within live allocations */
    RULE_EVENT,      /* an event is signalled once, by someone, and visibly to the host */
    RULE_THREADS,    /* one thread at a time uses a list, or sets up and launches a kernel */
    RULE_KERNEL,  /* modules are SPIR-V, built with the right flags; launches have every argument */
    RULE_CONTEXT, /* a list uses only the memory, events and kernels of its own context */
    RULE_STAND_IN, /* the stand-in itself could not go on */
} rule;

#endif
