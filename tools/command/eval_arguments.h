/* What the command line of `anygpu eval` asks for. */
#ifndef COMMAND_EVAL_ARGUMENTS_H
#define COMMAND_EVAL_ARGUMENTS_H

#include "files/inputs.h"
#include "files/outputs.h"

typedef struct eval_input {
    const char *name;
    input_file file; /* its path is NULL for a number */
    ag_number number;
} eval_input;

typedef struct eval_output {
    const char *name; /* NULL for the value of the last statement */
    int file;         /* an index of `files`; only an archive has several outputs */
} eval_output;

typedef struct eval_request {
    const char *text, *selector;
    read_options reading;
    write_options writing;
    bool explains, wants_help;
    int input_count, output_count, file_count;
    eval_input *inputs;
    eval_output *outputs;
    output_file *files;
} eval_request;

/* The name that an output has in an archive. */
const char *eval_output_key(const eval_output *output);

/* Reports wrong usage, and returns an exit status. The request points into argv. */
int eval_request_parse(eval_request *r, int argc, char **argv);

/* Follows every eval_request_parse. */
void eval_request_free(eval_request *request);

#endif
