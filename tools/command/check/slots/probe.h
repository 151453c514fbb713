/* Stands in for the core, and calls a plugin's slots itself to hold them to plugin.h.
 *
 * It runs in a process of its own, so that a slot that crashes or hangs can be named too. It prints
 * each rule as it begins, and stops at the first that is broken, since the rest build on it. */
#ifndef CHECK_SLOTS_PROBE_H
#define CHECK_SLOTS_PROBE_H

#include "tools/command/check/checker.h"

#include <anygpu/plugin.h>

/* These start the lines that it prints. */
#define RULE_LINE "rule "
#define BREACH_LINE "breach "

enum { SECONDS_FOR_A_RULE = 120 };

/* Ends the process. */
_Noreturn void probe_plugin(const char *path, uint32_t index);

typedef struct probe {
    ag_plugin slots;
    uint32_t index;
    ag_device info;
    void *device, *queue;
} probe;

void probe_memory(const probe *p);
void probe_events(const probe *p);
void probe_kernels(const probe *p);
void probe_native_handles(const probe *p);

/* "slot: what it must do" */
void rule(const char *text);
_Noreturn void breach(const char *format, ...) PRINTF_LIKE(1);
#define demand(condition, ...) ((condition) ? (void)0 : breach(__VA_ARGS__))

/* A failure must have left a message, which is returned. */
const char *demand_status(const char *slot, ag_status status, ag_status wanted);

#define CALL(p, slot, ...) demand_status(#slot, (p)->slots.slot(__VA_ARGS__), AG_OK)

/* Bytes that differ from place to place and from seed to seed. They last until the process ends. */
unsigned char *pattern(size_t count, int seed);

/* These wait. */
void *filled_buffer(const probe *p, const void *data, size_t bytes);
void demand_contents(const probe *p, void *queue, ag_address from, const void *wanted,
                     size_t bytes);

void demand_same(const unsigned char *got, const unsigned char *wanted, size_t bytes);

#endif
