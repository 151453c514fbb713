#include "sample_memory.h"

#include "core/runtime/array.h"
#include "core/runtime/dispatch.h"
#include "tests/support/support.h"

#include <stdlib.h>

static int64_t words_of(const sample *s, int buffer)
{
    return s->memory_bytes[buffer] / 8 + 1;
}

static void upload(sample_memory *memory, const sample *s, ag_queue *queue)
{
    for (int b = 0; b < s->fused.buffer_count; b++) {
        int64_t words = words_of(s, b);
        assert_ok(ag_upload(queue, memory->before[b], 8 * words, AG_I64, AG_SHAPE(words),
                            &memory->arrays[b]));
    }
    for (int b = 0; b < s->fused.buffer_count; b++)
        memory->addresses[b] = array_address(memory->arrays[s->memory[b]]);
}

void sample_memory_fill(sample_memory *memory, sample *s, ag_queue *queue)
{
    *memory = (sample_memory){0};
    for (int b = 0; b < s->fused.buffer_count; b++) {
        int64_t words = words_of(s, b), *wide = memory->before[b] = malloc(8 * words);
        int32_t *narrow = memory->before[b];
        for (int64_t i = 0; i < words; i++)
            wide[i] = sample_pick(s, 41) - 10;
        for (int64_t i = 0; s->buffers[b].dtype == AG_I32 && i < 2 * words; i++)
            narrow[i] = (int32_t)sample_pick(s, 41) - 10;
        memory->expected[b] = memcpy(malloc(8 * words), wide, 8 * words);
    }
    upload(memory, s, queue);
}

void sample_memory_free(sample_memory *memory, const sample *s)
{
    for (int b = 0; b < s->fused.buffer_count; b++) {
        ag_array_release(memory->arrays[b]);
        free(memory->before[b]);
        free(memory->expected[b]);
    }
}

static int64_t *draw_on_host(ag_queue *queue, const sample *s, const group_draw *draw)
{
    const uint64_t *words = s->scalars[draw->scalar].bits;
    ag_array *numbers = NULL;
    assert_ok(ag_empty(queue, AG_I64, AG_SHAPE(draw->count), &numbers));
    const ag_random_job job = {sizeof job,  draw->distribution,    AG_I64,    words[0],
                               words[1],    draw->offset,          draw->low, draw->span,
                               draw->count, array_address(numbers)};
    assert_ok(dispatch(queue, AG_DOMAIN_RANDOM, &job));
    int64_t *elements = malloc(draw->count * sizeof *elements);
    assert_ok(ag_download(numbers, elements, draw->count * sizeof *elements));
    ag_array_release(numbers);
    return elements;
}

void sample_memory_expect_interpreted(sample_memory *memory, const sample *s, ag_queue *queue)
{
    int64_t *drawn[GROUP_MAX_DRAWS];
    for (int d = 0; d < s->fused.draw_count; d++)
        drawn[d] = draw_on_host(queue, s, &s->draws[d]);
    sample_interpret(s, memory->before, (const int64_t *const *)drawn, memory->expected);
    for (int d = 0; d < s->fused.draw_count; d++)
        free(drawn[d]);
}

void sample_memory_expect_and_refill(sample_memory *memory, const sample *s, ag_queue *queue)
{
    for (int b = 0; b < s->fused.buffer_count; b++)
        assert_ok(ag_download(memory->arrays[b], memory->expected[b], 8 * words_of(s, b)));
    upload(memory, s, queue);
}

bool sample_memory_is_as_expected(const sample_memory *memory, const sample *s)
{
    bool is_same = true;
    for (int b = 0; b < s->fused.buffer_count; b++) {
        size_t bytes = 8 * words_of(s, b);
        void *held = malloc(bytes);
        is_same &= ag_download(memory->arrays[b], held, bytes) == AG_OK &&
                   memcmp(held, memory->expected[b], bytes) == 0;
        free(held);
    }
    return is_same;
}
