/* Runs each step of the scenario again and again, with a fault at its first point, then its second,
 * and so on until a run meets none: first the one fault alone, then with every later point failing
 * too. A program describes a kind of fault, and its injector calls fault_strikes at each point.
 *
 * Each run is a process, forked from one that has run the earlier steps with no fault. So a step
 * meets only the first uses that are its own, and a run costs little. The fork bypasses
 * pthread_atfork, so a driver must have no threads and no shared mappings: or pass --cold. */
#ifndef FAULTS_SWEEP_H
#define FAULTS_SWEEP_H

#include <anygpu/anygpu.h>

#define STATUS_BIT(status) (1U << (status))

typedef struct fault_kind {
    const char *name;  /* "host allocation" */
    unsigned statuses; /* those that a step may fail with, as STATUS_BITs */
    /* Whether a fault may end the queue. One that fails its next wait is then replaced. */
    bool may_end_queue;
    /* The rest may be NULL. */
    void (*watch)(ag_queue *queue);          /* told of each run's queue, before the step */
    void (*check_attempt)(ag_status status); /* as the step that met the faults returns */
    /* These are asked once a run has released everything. The count is of things that the process
     * still holds, and may not exceed that of a run with no fault. */
    const char *(*find_leak)(void);
    size_t (*count_held)(void);
} fault_kind;

/* Counts a point, and says whether it is to fail. `site` names it in reports, and is copied. */
bool fault_strikes(const fault_kind *kind, const char *site);

/* While it is paused, no point counts. Returns how it was. */
bool faults_pause(bool paused);
bool faults_are_paused(void);

/* Ends the run as failed. */
_Noreturn void run_fails(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define EXPECT(condition) ((condition) ? (void)0 : run_fails("%s is false", #condition))

/* A program's main, which prints TAP. The device is DEVICE_SELECTOR's.
 *
 *     PROGRAM [--cold | --brief] [--at N] [[-]STEP | [-]GROUP]...
 *
 * Steps and groups are added or removed in order, from none, or from all if the first is a removal.
 * --cold starts each run in a process that has not used anygpu. --brief passes over the points that
 * an earlier step reached by the same chain of calls. --at takes only that point. */
int sweep_main(int argc, char **argv, const fault_kind *const *kinds, size_t kind_count);

#endif
