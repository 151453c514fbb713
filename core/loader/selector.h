/* The grammar of DEVICE_SELECTOR, which docs/devices.md describes. */
#ifndef LOADER_SELECTOR_H
#define LOADER_SELECTOR_H

#include "core/base/error.h"

enum { NO_INDEX = -1 };

/* A field that is empty or zero matches anything. */
typedef struct term {
    bool removes;
    char backend[48];
    uint32_t vendor_id; /* which names_resolve sets, in place of the backend */
    ag_device_type type;
    int64_t index;
    bool is_rank; /* the index is taken modulo the matches */
    char name[128];
    char pci_address[16]; /* as ag_device has it */
    char uuid[33];        /* its first hexadecimal digits */
} term;

typedef struct selector {
    const char *text;
    const char *origin; /* for messages: "DEVICE_SELECTOR" */
    term *terms;        /* at least one does not remove; the caller frees them */
    size_t count;
} selector;

/* NULL and blank text are unset. */
bool selector_is_set(const char *text);

/* A selector that is unset, or that only removes, gets a term that matches every device. */
ag_status selector_parse(const char *text, const char *origin, selector *parsed);

#endif
