/* A transform as a list of launches. */
#ifndef FFT_STEPS_H
#define FFT_STEPS_H

#include "chain.h"
#include "modules.h"

/* One launch, but for where its arrays are. */
typedef struct step {
    fft_pass pass;
    fft_module module;
    const char *kernel;
    double scale;
} step;

/* What the work that is fused into a chain asks of a step. */
typedef struct step_needs {
    bool is_tuned;           /* even on a plan for the generic kernel, which is then of one pass */
    bool is_order_free;      /* of the reduction, whose totals a group can then join */
    end_reduction reduction; /* of the output, as rows of signals */
} step_needs;

int count_steps(const fft_transform *t);

/* The number of the step that meets the response or the middle, or -1. */
int find_turn(const fft_transform *t);

/* Whether the step stores each value where it loaded one. */
bool may_run_in_place(const fft_transform *t, int number);

/* The complex values that the step stores, unless it stores the transform's result as reals. */
int64_t count_stored(const fft_transform *t, int number);

/* A form that is asked to reduce has no terms if it cannot. */
step describe_step(const fft_transform *t, int number, step_needs needs);

/* tuned.c. Completes a step whose lines are described, for the tuned kernel. */
void choose_tuned_form(const fft_transform *t, const fft_radices *radices, step_needs needs,
                       step *s);

/* For the last step, if the chain has this epilogue. */
step_needs needs_of_epilogue(const end_offer *epilogue);

/* The terms that one thread adds, in a step that reduces. */
int64_t terms_a_split(const step *s);

#endif
