/* A parsed text: code for a stack machine. Once finished it never changes, so threads share it. */
#ifndef EXPR_SCRIPT_H
#define EXPR_SCRIPT_H

#include "core/ops/table/table.h"

#include <stdatomic.h>

enum { MAX_TEXT_BYTES = 1 << 20, MAX_NESTING = 200, MAX_VARIABLES = 10000 };
enum { NAME_BUCKETS = 256 };

typedef enum opcode {
    PUSH_CONSTANT,
    PUSH_VARIABLE,
    POP_VARIABLE,
    CALL,      /* replaces `count` arguments with the result */
    PACK,      /* replaces `count` items with a sequence */
    UNPACK,    /* replaces a value with its `count` items, the first on top */
    DUPLICATE, /* pushes the top `count` values again */
} opcode;

typedef struct instruction {
    opcode op;
    int position; /* in the text, for errors */
    int count;
    union {
        value constant;
        int variable;
        value_kind sequence_kind;
        struct {
            const function *function;
            uint8_t parameters[MAX_PARAMETERS]; /* that each argument goes to */
        };
    };
} instruction;

static inline int instruction_pops(const instruction *step)
{
    if (step->op == CALL || step->op == PACK)
        return step->count;
    return step->op == POP_VARIABLE || step->op == UNPACK;
}

/* Is bound once: a name that is bound again gets another variable. */
typedef struct variable {
    span name;       /* empty for a statement's value that has none */
    int position;    /* of what makes its value, or of an input's first use */
    int uses;        /* by PUSH_VARIABLE */
    int earlier;     /* the variable before it in its bucket, plus one */
    bool is_input;   /* comes from the caller's arguments */
    value otherwise; /* an input's value where no argument has its name, as for `pi` */
} variable;

typedef struct script {
    atomic_int references;
    uint64_t serial; /* that no other script has */
    bool assigns;    /* to elements, so that arrays may change */
    instruction *code;
    variable *variables;
    int code_count, variable_count;
    int stack_size;
    int result;                    /* the variable that has the last statement's value */
    uint16_t latest[NAME_BUCKETS]; /* variable, plus one, by the hash of its name */
    size_t length;
    char text[];
} script;

/* Parses the text, or finds it in the cache. The caller releases the script. */
ag_status script_get(const char *text, script **found);

/* The same without the cache. */
ag_status script_parse(const char *text, size_t length, script **parsed);

void script_release(script *s);

/* An empty script, and the steps by which the parser builds it. */
ag_status script_new(const char *text, size_t length, script **made);
ag_status script_emit(script *s, const instruction *next);
ag_status script_add_variable(script *s, const variable *next, int *index);
void script_finish(script *s);

/* The latest variable of this name, or -1. */
int script_find_variable(const script *s, span name);

/* The memory that it takes, at most. */
size_t script_bytes(const script *s);

/* Adds the line, the column and a picture of the place to this thread's message. */
void script_locate_error(const script *s, int position);

/* Passes `status` through, having located it if it is a failure. */
static inline ag_status script_locate(const script *s, int position, ag_status status)
{
    if (status != AG_OK)
        script_locate_error(s, position);
    return status;
}

#endif
