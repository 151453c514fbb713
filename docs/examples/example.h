/* What the examples share. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <anygpu/anygpu.h>
#include <stdio.h>
#include <stdlib.h>

/* A real program may do better than to exit. */
static inline void must(ag_status status)
{
    if (status != AG_OK) {
        fprintf(stderr, "%s\n", ag_error_message());
        exit(EXIT_FAILURE);
    }
}

/* Prints how far a result is from the known one, and gives main's status. NaN fails. */
static inline int verdict(const ag_queue *queue, double error, double allowed)
{
    printf("on %s the error is %.2g, where %.2g is allowed\n", ag_queue_device(queue)->id, error,
           allowed);
    return error <= allowed ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The value of an expression that gives one float32. */
static inline float measure(ag_queue *queue, const char *text, int arg_count, const ag_arg *args)
{
    ag_array *result = NULL;
    float value;
    must(ag_eval(queue, text, arg_count, args, &result));
    must(ag_download(result, &value, sizeof value));
    ag_array_release(result);
    return value;
}

#endif
