/* A sample's memory on a device, and what it should hold once the group has run. */
#ifndef TESTS_SAMPLE_MEMORY_H
#define TESTS_SAMPLE_MEMORY_H

#include "random_group.h"

#include <anygpu/anygpu.h>

typedef struct sample_memory {
    void *before[GROUP_MAX_BUFFERS], *expected[GROUP_MAX_BUFFERS];
    ag_array *arrays[GROUP_MAX_BUFFERS];
    ag_address addresses[GROUP_MAX_BUFFERS];
} sample_memory;

/* With small random integers. */
void sample_memory_fill(sample_memory *memory, sample *s, ag_queue *queue);
void sample_memory_free(sample_memory *memory, const sample *s);

/* Expects what the interpreter gives; or what the device holds now, and then starts again. */
void sample_memory_expect_interpreted(sample_memory *memory, const sample *s, ag_queue *queue);
void sample_memory_expect_and_refill(sample_memory *memory, const sample *s, ag_queue *queue);

bool sample_memory_is_as_expected(const sample_memory *memory, const sample *s);

#endif
