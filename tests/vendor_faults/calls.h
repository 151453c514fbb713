/* What the shim must know of a vendor's function, going by its name. */
#ifndef VENDOR_FAULTS_CALLS_H
#define VENDOR_FAULTS_CALLS_H

#include <stdbool.h>

typedef struct vendor_library {
    const char *prefix;
    const char *name; /* as messages give it; NULL where they give the function's */
    int out_of_memory, fault;
} vendor_library;

typedef enum call_role {
    PLAIN,     /* when it fails, it has done nothing */
    UNFAILING, /* returns no error code */
    RELEASES,  /* has done its work, whatever it returns */
    SELECTS,   /* makes a device current; it needs no memory, and fails only on a dead driver */
    RESTORES,  /* undoes that, or ends a capture, whatever it returns */
    PASSES_ON, /* a wait that needs no memory, and returns the errors of earlier work */
    WAITS,     /* one that may also run out of memory, before it has waited */
    AIDS_WAIT, /* a step that a wait may need */
} call_role;

typedef struct call_rule {
    const char *pattern;
    call_role role;
    int passing;       /* the change in the handles that must all be gone in the end */
    int lasting;       /* and in those that may stay, as modules do */
    int out_of_memory; /* where it is not the library's usual code */
    int code_argument; /* where the code is written, if a handle is returned; else 0 */
} call_rule;

/* NULL for a function that is no GPU vendor's. */
const vendor_library *library_of(const char *function);
const call_rule *rule_of(const char *function);

#endif
