/* The help of `anygpu eval`, with the list of functions. */
#ifndef COMMAND_EVAL_HELP_H
#define COMMAND_EVAL_HELP_H

void print_eval_help(void);

#endif
