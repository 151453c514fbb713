/* Runs one group's cases on one queue, and keeps their verdicts.
 *
 * A case lasts until the next begins, and owns all that was allocated for it. A failure does not
 * stop it: the library refuses the NULL arrays that follow, and only the first failure is told. */
#ifndef CHECK_CHECKER_H
#define CHECK_CHECKER_H

#include "element.h"
#include "tools/command/command.h"

#include <regex.h>

#define PRINTF_LIKE(first) __attribute__((format(printf, first, (first) + 1)))

enum { MAX_FAILURES_TOLD = 25 };

typedef enum skip_reason { SKIP_NO_FLOAT64, SKIP_NO_ROOM, SKIP_REASONS } skip_reason;

typedef struct tally {
    int passed, failed, skipped[SKIP_REASONS];
    int matched; /* the cases that a filter let through */
    uint64_t kernels_compiled;
    double seconds;
    struct {
        double error, limit; /* the limit is 0 where every check was exact */
        const char *unit;
        char where[200];
    } worst; /* the error that came nearest to its limit, or went farthest over it */
    char *failures[MAX_FAILURES_TOLD];
} tally;

typedef struct checker {
    const char *group;
    ag_queue *queue;
    const ag_device *device;
    bool quick;            /* a group runs only its first few cases */
    const regex_t *filter; /* of the cases' names; NULL for all */
    uint64_t seed;
    tally *tally;

    char name[160];
    char servers[120]; /* the implementations that have run the case's steps */
    const char *part;
    bool in_case, case_failed, part_failed;
    uint64_t random_state;
    struct cleanup *cleanups;
} checker;

/* Returns false for a case that is filtered out, and, counting a skip, where the device lacks
 * `dtype`; AG_DTYPE_DEFAULT needs nothing. The case's random numbers depend on the seed and its
 * name alone. */
bool begin_case(checker *c, ag_dtype dtype, const char *format, ...) PRINTF_LIKE(3);
void end_case(checker *c);

/* The case that has just begun counts as skipped. */
void skip_case(checker *c, skip_reason reason);

/* Gives what follows a verdict of its own, until the next part. NULL goes back to the case's. */
void begin_part(checker *c, const char *name);

/* The trace of the checker's queue. */
ag_trace_fn note_step;

bool device_has(const checker *c, ag_dtype dtype);

/* The type that stands for `dtype` where promotion alone leads to it. */
ag_dtype narrowed(const checker *c, ag_dtype dtype);

bool flushes_subnormals(const checker *c, ag_dtype dtype);

/* These return whether all was well. */
bool expect(checker *c, bool condition, const char *format, ...) PRINTF_LIKE(3);
bool expect_ok(checker *c, ag_status status);
bool expect_status(checker *c, ag_status status, ag_status wanted);

/* Notes an error for the group's summary. The caller fails the case where this returns false. */
bool is_within(checker *c, double error, double limit, const char *unit);

/* Runs when the case ends, newest first. */
void defer(checker *c, void (*run)(checker *c, void *data), void *data);

/* These last as long as the case. Memory is zeroed, and a slot's array is released. */
void *allocate(checker *c, size_t count, size_t size);
char *format_text(checker *c, const char *format, ...) PRINTF_LIKE(2);
ag_array **array_slot(checker *c);

ag_queue_info queue_usage(checker *c);

uint64_t random_bits(checker *c);
int64_t random_below(checker *c, int64_t bound);
real random_between(checker *c, real low, real high);

#endif
