/* The help of `anygpu eval`, with the list of functions. */
#ifndef COMMAND_EVAL_HELP_H
#define COMMAND_EVAL_HELP_H

/* Describes only the functions whose name or topic is `subject`, if there are any. It may be NULL.
 */
void print_eval_help(const char *subject);

#endif
