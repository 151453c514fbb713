/* Whole programs on anygpu's public API. programs.py has their sizes, and the peers' versions. */
#ifndef NATIVE_PROGRAMS_H
#define NATIVE_PROGRAMS_H

#include <anygpu/anygpu.h>

typedef struct program program;

/* Makes the arrays of the named program, at size n. Release it even where this fails. */
ag_status program_start(ag_queue *queue, const char *name, int64_t n, program **started);

/* From now on it replays a recording, and must be given even numbers of iterations. */
ag_status program_record(program *s);

/* Enqueues so many iterations. */
ag_status program_advance(program *s, int iterations);

/* A new reference to the array of that name, or NULL. */
ag_array *program_array(const program *s, const char *name);

void program_release(program *s);

#endif
