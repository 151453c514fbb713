/* One run of a step, in a process of its own, and all that is checked of it. */
#ifndef FAULTS_RUN_H
#define FAULTS_RUN_H

#include "scenario.h"
#include "sweep.h"

typedef struct fault_plan {
    const fault_kind *kind;
    unsigned point; /* from 1; 0 for no fault */
    bool persists;
} fault_plan;

typedef struct run_report {
    unsigned points, faults;
    ag_status status; /* of the attempt that met the faults */
    size_t held;
    char site[200];     /* of the first fault */
    char failure[1500]; /* empty if all was well */
} run_report;

run_report run_apart(const step *s, fault_plan chosen);

/* With no fault, in this process. Ends it if the step fails. A retired path is a chain of calls at
 * the end of which later runs have no point. */
void run_here(const step *s, const fault_kind *kind, bool retires_paths);

#endif
