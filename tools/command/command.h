/* What the subcommands of `anygpu` share. */
#ifndef COMMAND_COMMAND_H
#define COMMAND_COMMAND_H

#include "core/shared/macros.h"

#include <anygpu/anygpu.h>
#include <stdio.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

/* Each takes the arguments from its own name on, and returns the exit status. */
int devices_main(int argc, char **argv);
int eval_main(int argc, char **argv);
int check_main(int argc, char **argv);
int bench_main(int argc, char **argv);
int precompile_main(int argc, char **argv);
int cache_main(int argc, char **argv);

/* As fprintf, for what holds names, paths or a driver's words: a terminal would obey their control
 * characters, so those and broken UTF-8 become `?`. The three reports below do the same. */
void command_show(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Both print "anygpu: " and the message to stderr, and return the exit status of their name. */
int command_failed(const char *format, ...) __attribute__((format(printf, 1, 2)));
int command_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));

void command_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Reports the library's message for a call that took a selector, and returns the exit status. */
int command_selector_failed(ag_status status);

/* Writes text as a quoted JSON string, with U+FFFD for each byte of broken UTF-8. */
void json_string(FILE *stream, const char *text);

/* Seconds on a steady clock. */
double seconds_now(void);

/* Takes the count that ag_pack_count_stale gives, and the pack's path. */
#define STALE_PACK_ADVICE                                                                          \
    "it lacks %zu of this release's modules; run `anygpu precompile --rebuild %s`"

#endif
