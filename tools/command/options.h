/* A subcommand's arguments, read by getopt_long from a table of its options. */
#ifndef COMMAND_OPTIONS_H
#define COMMAND_OPTIONS_H

#include "command.h"

/* Each sets one of `flag`, `text` and `take`. Like `take_operand`, `take` reports a wrong word and
 * returns an exit status. */
typedef struct command_option {
    const char *name;  /* such as "--json" or "-o" */
    const char *needs; /* its value, such as "a selector"; NULL for a flag */
    bool *flag;
    const char **text;
    int (*take)(void *data, const char *value);
} command_option;

#define DEVICE_OPTION(selector)                                                                    \
    {                                                                                              \
        "--device", "a selector", .text = (selector)                                               \
    }

typedef struct command_syntax {
    const command_option *options;               /* ended by an empty row */
    int (*take_operand)(void *data, char *word); /* NULL where there are none */
    bool starts_with_expression; /* so the first operand may begin with a dash, as `-x` does */
    void *data;                  /* for `take` and `take_operand` */
} command_syntax;

/* Takes options and operands in their order. argv[0] is the subcommand. Reports wrong usage, and
 * returns an exit status. */
int command_parse(int argc, char **argv, command_syntax syntax);

/* An option's value as a whole number. Reports a wrong one, and returns an exit status. */
int option_number(const char *option, const char *text, uint64_t least, uint64_t most,
                  uint64_t *number);

#endif
