/* Random expressions over random arrays. A seed always gives the same one. */
#ifndef TESTS_BYTECODE_RANDOM_CASE_H
#define TESTS_BYTECODE_RANDOM_CASE_H

#include "tests/support/support.h"

enum { MOST_ARRAYS = 6, TEXT_BYTES = 1 << 14 };

typedef struct random_case {
    char text[TEXT_BYTES];
    ag_arg args[MOST_ARRAYS];
    int arg_count;
} random_case;

/* Neighbouring seeds feature different operations and types, and any 1200 in a row all of them. */
void random_case_make(random_case *c, ag_queue *queue, ag_queue *cpu, uint64_t seed);
void random_case_free(random_case *c);

#endif
