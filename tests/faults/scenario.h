/* Small steps that between them use every domain, through the public API, and check its results. */
#ifndef FAULTS_SCENARIO_H
#define FAULTS_SCENARIO_H

#include "core/shared/macros.h"

#include <anygpu/anygpu.h>

enum { MAX_HELD = 24 };

/* What one attempt at a step holds. It is all released afterwards, however the attempt ends. */
typedef struct trial {
    const struct step *step;
    ag_queue *queue;
    ag_queue *other_queue;
    ag_event *event;
    ag_kernel *kernel;
    ag_recording *recording;
    const ag_pack *pack;
    void *pinned;
    ag_array *arrays[MAX_HELD];
    int array_count;
} trial;

typedef struct step {
    const char *group, *name;
    /* Passes on the first failure of a call. A wrong result ends the run. */
    ag_status (*run)(trial *t);
    /* What the step evaluates or compiles, and a text for the value that it must get. */
    const char *text, *expected;
    bool needs_no_queue, is_deferred;
    bool has_empty_cache; /* which also keeps it out of the process that runs are forked from */
    bool must_be_named;   /* on the command line, or it is left out */
} step;

/* Each ends with an entry that has no name. */
extern const step installed_pack_steps[], background_steps[], runtime_steps[], maths_steps[],
    schedule_steps[], kernel_steps[];

/* Of the inputs `x` and `v`, each a permutation of 0, 1, 2... */
enum { LENGTH = 64, LONG_LENGTH = 20000 };

/* Uploads the input of this name, with faults paused: see inputs.c. */
ag_array *input(trial *t, const char *name);

/* Evaluates a text, which may name inputs. */
ag_status evaluate(trial *t, const char *text, ag_array **out);

/* MAKE(t, y, ag_sqrt(x, &y)) declares y, which the trial holds; a failure must leave it NULL. */
#define MAKE(t, name, call)                                                                        \
    ag_array *name = NULL; /* NOLINT(bugprone-macro-parentheses): it is declared */                \
    TRY(hold(t, call, &(name)))
ag_status hold(trial *t, ag_status status, ag_array *const *made);

/* Passes on the status of a call that makes a handle, which is set only if it succeeded. */
#define MAKE_HANDLE(handle, call) TRY(check_handle(call, (void *const *)&(handle)))
ag_status check_handle(ag_status status, void *const *handle);

/* Downloads x, which must be close to the value of the text. */
ag_status expect_value(trial *t, const ag_array *x, const char *expected);

/* A step that is a text, and another for its value. */
ag_status run_expression(trial *t);
#define TEXT(group, name, value, same_value)                                                       \
    {                                                                                              \
        group, name, run_expression, .text = (value), .expected = (same_value)                     \
    }

/* Releases all but `queue`. */
void trial_release(trial *t);

#endif
