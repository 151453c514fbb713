/* Running an expression in both forms, on the selected device under the disguise. */
#ifndef TESTS_BYTECODE_FORMS_H
#define TESTS_BYTECODE_FORMS_H

#include "disguise.h"
#include "tests/support/support.h"

typedef struct subject {
    ag_queue *queue;
    disguise *disguise;
    int bytecode_steps, specialised_steps; /* as the trace tells them */
} subject;

/* The subject must not move while its queue is open. */
void open_subject(subject *s, ag_compile_policy policy);

/* Opens a subject that compiles eagerly, and returns a queue on the CPU. It must come first. */
ag_queue *open_subject_and_cpu(subject *s);

/* Every element has the same bits, or is a NaN in both: compilers are free to choose which NaN an
 * operation gives. Returns how many real numbers are different NaNs. */
int64_t assert_same_bits(const ag_array *bytecode, const ag_array *specialised, const char *what);

/* Evaluates the text in each form, and passes the results to assert_same_bits. Afterwards
 * `disguise->launches` counts those of the bytecode. */
int64_t assert_forms_agree(subject *s, const char *text, int arg_count, const ag_arg *args);

#endif
