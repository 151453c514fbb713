#include "checker.h"

#include "progress.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct cleanup {
    void (*run)(checker *c, void *data);
    void *data;
    struct cleanup *older;
} cleanup;

static void *or_give_up(void *memory)
{
    if (!memory)
        _exit(command_failed("out of host memory; try --jobs 1"));
    return memory;
}

void defer(checker *c, void (*run)(checker *c, void *data), void *data)
{
    cleanup *newest = or_give_up(malloc(sizeof *newest));
    *newest = (cleanup){run, data, c->cleanups};
    c->cleanups = newest;
}

static void free_memory(checker *c, void *memory)
{
    (void)c;
    free(memory);
}

void *allocate(checker *c, size_t count, size_t size)
{
    void *memory = or_give_up(calloc(count + 1, size));
    defer(c, free_memory, memory);
    return memory;
}

char *format_text(checker *c, const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    defer(c, free_memory, or_give_up(length < 0 ? NULL : text));
    return text;
}

static void release_slot(checker *c, void *slot)
{
    (void)c;
    ag_array_release(*(ag_array **)slot);
}

ag_array **array_slot(checker *c)
{
    ag_array **slot = allocate(c, 1, sizeof *slot);
    defer(c, release_slot, slot);
    return slot;
}

bool device_has(const checker *c, ag_dtype dtype)
{
    return !is_double(dtype) || (c->device->features & AG_FEATURE_FLOAT64);
}

ag_dtype narrowed(const checker *c, ag_dtype dtype)
{
    return device_has(c, dtype) ? dtype : is_complex(dtype) ? AG_C64 : AG_F32;
}

bool flushes_subnormals(const checker *c, ag_dtype dtype)
{
    return facts_of(dtype)->exponent == FLT_MAX_EXP &&
           !(c->device->features & AG_FEATURE_SUBNORMALS);
}

void begin_part(checker *c, const char *name)
{
    c->tally->passed += c->part && !c->part_failed;
    c->part = name;
    c->part_failed = false;
}

void end_case(checker *c)
{
    begin_part(c, NULL);
    while (c->cleanups) {
        cleanup *newest = c->cleanups;
        c->cleanups = newest->older;
        newest->run(c, newest->data);
        free(newest);
    }
    c->tally->passed += c->in_case && !c->case_failed;
    c->in_case = c->case_failed = false;
}

bool begin_case(checker *c, ag_dtype dtype, const char *format, ...)
{
    end_case(c);
    *c->servers = '\0';
    int used = dtype ? snprintf(c->name, sizeof c->name, "%s ", ag_dtype_name(dtype)) : 0;
    va_list args;
    va_start(args, format);
    vsnprintf(c->name + used, sizeof c->name - used, format, args);
    va_end(args);

    if (c->filter && regexec(c->filter, c->name, 0, NULL, 0) != 0)
        return false;
    c->tally->matched += c->filter != NULL;
    progress_show("%s, case %d: %s", c->group, c->tally->passed + c->tally->failed + 1, c->name);
    c->random_state = c->seed;
    for (const char *letter = c->name; *letter; letter++)
        c->random_state = random_bits(c) + (unsigned char)*letter;
    c->in_case = device_has(c, dtype);
    if (!c->in_case)
        skip_case(c, SKIP_NO_FLOAT64);
    return c->in_case;
}

void skip_case(checker *c, skip_reason reason)
{
    c->in_case = false;
    c->tally->skipped[reason]++;
}

void note_step(void *data, const char *step, const char *implementation)
{
    (void)step;
    checker *c = data;
    size_t used = strlen(c->servers);
    if (!strstr(c->servers, implementation))
        snprintf(c->servers + used, sizeof c->servers - used, "%s%s", used ? "; " : " [run by ",
                 implementation);
}

static void write_place(const checker *c, char *text, size_t size)
{
    snprintf(text, size, "%s%s%s", c->name, c->part ? ": " : "", c->part ? c->part : "");
}

bool expect(checker *c, bool condition, const char *format, ...)
{
    bool *failed = c->part ? &c->part_failed : &c->case_failed;
    if (condition || *failed)
        return condition;
    *failed = true;
    int number = c->tally->failed++;
    if (number >= MAX_FAILURES_TOLD)
        return false;

    char place[256], reason[2048], message[sizeof place + sizeof reason + sizeof c->servers + 3];
    write_place(c, place, sizeof place);
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    snprintf(message, sizeof message, "%s: %s%s%s", place, reason, c->servers,
             *c->servers ? "]" : "");
    c->tally->failures[number] = or_give_up(strdup(message));
    return false;
}

bool expect_ok(checker *c, ag_status status)
{
    return expect(c, status == AG_OK, "%s", ag_error_message());
}

bool expect_status(checker *c, ag_status status, ag_status wanted)
{
    return expect(c, status == wanted, "gave status %d, not %d (%s)", status, wanted,
                  status ? ag_error_message() : "no error");
}

/* The 1 keeps a half type's single ULP from hiding the errors of the wider types. */
static double badness(double error, double limit)
{
    return error / (limit + 1) + (error > limit);
}

bool is_within(checker *c, double error, double limit, const char *unit)
{
    tally *t = c->tally;
    if (isnan(error))
        error = INFINITY;
    if (badness(error, limit) > badness(t->worst.error, t->worst.limit)) {
        t->worst.error = error;
        t->worst.limit = limit;
        t->worst.unit = unit;
        write_place(c, t->worst.where, sizeof t->worst.where);
    }
    return error <= limit;
}

ag_queue_info queue_usage(checker *c)
{
    ag_queue_info usage = {.size = sizeof usage};
    expect_ok(c, ag_queue_describe(c->queue, &usage));
    return usage;
}

/* SplitMix64. */
uint64_t random_bits(checker *c)
{
    uint64_t z = c->random_state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

int64_t random_below(checker *c, int64_t bound)
{
    return (int64_t)(random_bits(c) % (uint64_t)bound);
}

real random_between(checker *c, real low, real high)
{
    return low + (high - low) * (real)random_bits(c) * 0x1p-64L;
}
